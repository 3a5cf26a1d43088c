//! A scope's broken dependencies and conflicting pins as diagnostics, with the fixes for them.

use std::collections::BTreeSet;
use std::sync::Arc;

use pep440_rs::VersionSpecifier;

use super::dependencies::{PinConflict, conflicts};
use super::diagnostic::PinFix;
use super::{Diagnostic, Scope};
use crate::check::{BrokenDependency, Rule, finding_of};
use crate::lifecycle::{ApiPath, stdlib};
use crate::pins::{PinChange, Requirement, exact_version, intersection, normalize_name, series};
use crate::resolve::{Breakage, EntryPoint, WayOut};
use crate::source::Digest;

/// Packages that a wheel often has by mistake, and that nobody imports.
const STRAY_PACKAGES: [&str; 7] =
    ["benchmarks", "docs", "examples", "scripts", "setup", "test", "tests"];

impl Scope {
    pub(super) fn follows_dependencies(&self) -> bool {
        !self.ignores_dependencies && self.config.severity(Rule::BrokenDependency).is_some()
    }

    pub(super) fn breakages(&self, entry: &EntryPoint) -> Arc<[Breakage]> {
        if !self.follows_dependencies() {
            return Arc::default();
        }
        self.breakages.behind(&self.libraries, entry)
    }

    pub(super) fn breakages_digest(&self) -> Digest {
        if !self.follows_dependencies() {
            return Digest::default();
        }
        self.breakages.digest(&self.libraries)
    }

    pub(super) fn conflicts(&self) -> &[PinConflict] {
        if self.ignores_dependencies {
            return &[];
        }
        self.conflicts.get_or_init(|| conflicts(&self.libraries))
    }

    /// The conflicts that the pins of `before` don't have.
    pub(super) fn new_conflicts<'s>(&'s self, before: &Self) -> Vec<&'s PinConflict> {
        self.conflicts().iter().filter(|one| !before.conflicts().contains(one)).collect()
    }

    pub(super) fn conflict_diagnostic(&self, conflict: &PinConflict) -> Option<Diagnostic> {
        let (place, message) = (conflict.place(&self.libraries)?, conflict.message.clone());
        self.on_pin(Rule::InvalidPin, &place, Some(&conflict.library), message)
    }

    /// What fails when a pinned package is imported, on its pin, whether or not any code does so.
    pub(crate) fn failing_imports(&self) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for (name, pin) in &self.project.pins {
            let Some(place) = &pin.place else { continue };
            let mut causes = BTreeSet::new();
            for module in self.main_modules(name) {
                for breakage in self.breakages(&EntryPoint::Import(module)).iter() {
                    let failure = &breakage.failure;
                    let finding = finding_of(breakage, place.range);
                    if causes.insert((failure.dependent.clone(), failure.provider.clone()))
                        && self.on_pin(finding.rule, place, None, String::new()).is_some()
                    {
                        diagnostics.extend(self.diagnostic(place.clone(), finding));
                    }
                }
            }
            if self.libraries.library(name).is_none()
                || self.libraries.knowledge_in_use(name).gap().is_some()
            {
                diagnostics.extend(self.no_data(name, self.libraries.knowledge_in_use(name)));
            }
        }
        diagnostics
    }

    /// The modules that a distribution is installed for.
    pub(super) fn main_modules(&self, distribution: &str) -> Vec<ApiPath> {
        let all = self.libraries.import_names(distribution);
        let namesake = all.iter().find(|name| normalize_name(name) == distribution);
        let is_main = |name: &&String| match namesake {
            Some(namesake) => *name == namesake,
            None => !name.starts_with('_') && !STRAY_PACKAGES.contains(&name.as_str()),
        };
        all.iter().filter(is_main).map(|name| ApiPath::new(name.as_str())).collect()
    }

    /// One fix for each way out.
    pub(super) fn pin_fixes(&self, broken: &BrokenDependency) -> Vec<PinFix> {
        broken.ways_out.iter().filter_map(|way| self.pin_fix(way, &broken.name)).collect()
    }

    fn pin_fix(&self, way: &WayOut, dependent: &str) -> Option<PinFix> {
        let (WayOut { library, release, bound }, pins) = (way, &self.project.pins);
        if library == stdlib::DISTRIBUTION {
            let [major, minor] = series(release);
            return Some(PinFix {
                title: format!("Use Python {major}.{minor}"),
                edits: Vec::new(),
                note: Some(format!("run `versicode migrate --to python=={major}.{minor}`")),
            });
        }
        let (own, bound) = (pins.get(library), bound.parse().ok()?);
        let specifier = match own.and_then(|pin| pin.declared()) {
            Some((_, allowed)) if exact_version(allowed).is_some() => {
                VersionSpecifier::equals_version(release.clone()).into()
            }
            Some((_, allowed)) if allowed.contains(release) => intersection(allowed, &bound)?,
            _ => bound,
        };
        let wanted = Requirement::new(library, specifier);
        let (title, changes) = match own {
            Some(pin) => (format!("Change the pin to {wanted}"), pin.changes(&wanted)),
            None => {
                let mut beside = pins.get(dependent).into_iter().chain(pins.values());
                let change = beside.find_map(|pin| pin.addition(&wanted));
                (format!("Add the pin {wanted}"), Vec::from_iter(change))
            }
        };
        let (mut edits, mut notes) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                PinChange::Edit(place, edit, _) => edits.push((place, edit)),
                PinChange::ByHand(note) => notes.push(note),
            }
        }
        // Editing only some of the lines would leave pins that contradict each other.
        if !notes.is_empty() {
            edits.clear();
        }
        Some(PinFix { title, edits, note: (!notes.is_empty()).then(|| notes.join("; ")) })
    }
}
