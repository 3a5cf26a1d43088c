//! The pins in force, and how well each is known.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pep440_rs::Version;

use super::{Anchor, ReleaseChange};
use crate::pins::{Pin, PinDoubt, Project};
use crate::source::Place;
use crate::workspace::release::Choice;
use crate::workspace::{Knowledge, Scope, Workspace};

pub(crate) struct ProjectStatus {
    pub(crate) project: Arc<Project>,
    /// The pin files, starting with the one that has the most pins.
    pub(crate) pin_files: Vec<PathBuf>,
    pub(crate) pins: Vec<PinStatus>,
    /// Names, each with the reason why it is not fully checked.
    pub(crate) unchecked: Vec<(String, &'static str)>,
}

pub(crate) struct PinStatus {
    pub(crate) name: String,
    pub(crate) specifier: String,
    pub(crate) place: Option<Place>,
    pub(crate) is_direct: bool,
    pub(crate) choice: Option<Choice>,
    pub(crate) knowledge: Knowledge,
    /// The known releases, newest first.
    pub(crate) releases: Vec<Version>,
    /// The Pythons that the newest release needs, if the project's is not among them.
    pub(crate) newest_needs_python: Option<String>,
}

impl PinStatus {
    pub(crate) fn newest(&self) -> Option<&Version> {
        self.releases.iter().find(|release| !release.any_prerelease()).or(self.releases.first())
    }

    /// The move to the newest known release. `None` if the project is there, or past it.
    pub(crate) fn upgrade(&self) -> Option<ReleaseChange> {
        let newest = self.newest()?;
        let is_newer = *newest > self.choice.as_ref()?.version;
        is_newer.then(|| ReleaseChange { library: self.name.clone(), release: newest.clone() })
    }
}

impl Workspace {
    pub(crate) fn status(&self, anchor: &Anchor) -> ProjectStatus {
        let scope = self.scope_of(anchor);
        let pins = self.pin_statuses(&scope);
        let mut counts = BTreeMap::new();
        for place in pins.iter().filter_map(|pin| pin.place.as_ref()) {
            *counts.entry(place.path().to_owned()).or_insert(0usize) += 1;
        }
        let mut pin_files = Vec::from_iter(counts.keys().cloned());
        pin_files.sort_by_key(|path| std::cmp::Reverse(counts[path]));
        let unchecked = match anchor.document() {
            Some(document) if !self.is_foreign(&anchor.path) => {
                self.check(&document).unwrap_or_default().unchecked
            }
            // An installed release is read as soon as some code imports it, so it is no gap.
            _ => {
                let direct = pins.iter().filter(|pin| pin.is_direct);
                let unread = direct.filter(|pin| pin.knowledge != Knowledge::Installed);
                unread.filter_map(|pin| Some((pin.name.clone(), pin.knowledge.gap()?))).collect()
            }
        };
        ProjectStatus { project: scope.project.clone(), pin_files, pins, unchecked }
    }

    /// Every valid pin of a scope, by name. An invalid one is among the project's problems instead.
    pub(crate) fn pin_statuses(&self, scope: &Scope) -> Vec<PinStatus> {
        scope.project.pins.keys().filter_map(|name| self.pin_status(scope, name)).collect()
    }

    /// The pins in force that a file has a line for, each placed on that line.
    pub(crate) fn pins_in(&self, anchor: &Anchor) -> Vec<PinStatus> {
        let scope = self.scope_of(anchor);
        let placed_here = |(name, pin): (&String, &Pin)| {
            let mut places = pin.place.iter().chain(pin.lines.iter().map(|(place, _)| place));
            let place = Some(places.find(|place| place.path() == anchor.path)?.clone());
            Some(PinStatus { place, ..self.pin_status(&scope, name)? })
        };
        scope.project.pins.iter().filter_map(placed_here).collect()
    }

    /// `None` without a pin, or with one that cannot be read.
    pub(crate) fn pin_status(&self, scope: &Scope, name: &str) -> Option<PinStatus> {
        let pin =
            scope.project.pins.get(name).filter(|pin| pin.doubt != Some(PinDoubt::Invalid))?;
        let known = self.known(name);
        let releases = || known.history.iter().flat_map(|history| history.releases().rev());
        let needed = releases().next().and_then(|newest| newest.requires_python.clone());
        Some(PinStatus {
            name: name.to_owned(),
            specifier: pin.specifier.to_string().replace(' ', ""),
            place: pin.place.clone(),
            is_direct: !pin.is_only_locked,
            choice: scope.libraries.choice(name).cloned(),
            knowledge: scope.libraries.knowledge(name),
            releases: releases().map(|release| release.version.clone()).collect(),
            newest_needs_python: needed.filter(|n| !scope.project.python.can_install(Some(n))),
        })
    }
}
