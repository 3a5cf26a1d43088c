//! Chooses a release of each of a project's libraries, as an installer would.

use std::collections::{BTreeMap, BTreeSet};

use pep440_rs::{Version, VersionSpecifiers};

use super::histories::Histories;
use super::need::need_of;
use super::release::{Choice, Wishes};
use crate::lifecycle::{Coverage, History, Release};
use crate::pins::{Project, Python, Requirement, intersection, union};

#[derive(Default)]
pub(super) struct Resolution {
    pub(super) chosen: BTreeMap<String, Choice>,
    /// What the chosen releases of pinned libraries require of each library.
    pub(super) demands: BTreeMap<String, Vec<VersionSpecifiers>>,
}

impl Resolution {
    pub(super) fn of(project: &Project, histories: &Histories) -> Self {
        let Project { pins, python, .. } = project;
        let mut resolution = Self::default();
        for name in pins
            .keys()
            .chain(project.all_installed().map(|(name, _)| name))
            .collect::<BTreeSet<_>>()
        {
            let installed = project.installed(name).map(|installed| &installed.version);
            resolution.choose(project, histories, name, Choice::certain(pins.get(name), installed));
        }
        let mut open: Vec<_> = (pins.iter())
            .filter(|(name, pin)| pin.doubt.is_none() && !resolution.chosen.contains_key(*name))
            .filter_map(|(name, pin)| Some((name, pin, histories.get(name)?)))
            .collect();
        // A library goes before those that it depends on, since its release limits theirs.
        let newest = open.iter().filter_map(|(.., history)| history.releases().next_back());
        let needed: Vec<_> = newest.flat_map(|release| requirements(release, python)).collect();
        open.sort_by_cached_key(|(name, ..)| needed.iter().filter(|r| r.name == **name).count());
        let pythons = if open.is_empty() { Vec::new() } else { python.each_possible() };
        for (name, pin, history) in open {
            let is_synced = need_of(project, name)
                .is_some_and(|need| histories.store.completed(name, &need.key()).is_some());
            let wishes = Wishes {
                python,
                demands: resolution.demands.get(name).map_or(&[][..], Vec::as_slice),
                suits_other_pins: &|release| suits(project, &pythons, release),
                is_surveyed: is_synced || histories.known(name).is_curated(),
            };
            let choice = Choice::newest(pin, &history, &wishes);
            resolution.choose(project, histories, name, choice);
        }
        resolution
    }

    fn choose(
        &mut self,
        project: &Project,
        histories: &Histories,
        name: &str,
        choice: Option<Choice>,
    ) {
        let Some(choice) = choice else { return };
        // What is merely installed may be left over from something else.
        if project.pins.contains_key(name)
            && let Some(history) = histories.get(name)
        {
            for (dependency, allowed) in dependencies(&history, &choice.version, &project.python) {
                self.demands.entry(dependency).or_default().push(allowed);
            }
        }
        self.chosen.insert(name.to_owned(), choice);
    }
}

/// Whether, under one of these Pythons, the project's pins allow all that a release requires.
fn suits(project: &Project, pythons: &[Python], release: &Release) -> bool {
    let is_refused = |needed: &Requirement| {
        let pin = project.pins.get(&needed.name);
        pin.is_some_and(|pin| intersection(&pin.specifier, &needed.specifier).is_none())
    };
    let refused: Vec<_> = all_requirements(release).filter(is_refused).collect();
    refused.is_empty()
        || pythons.iter().any(|python| {
            python.can_install(release.requires_python.as_deref())
                && !refused.iter().any(|needed| python.meets(&needed.marker))
        })
}

/// What a version requires. If it was not read, that is whatever its neighbours allow.
fn dependencies(
    history: &History,
    version: &Version,
    python: &Python,
) -> Vec<(String, VersionSpecifiers)> {
    let requires = |index| requirements(history.release(index), python);
    let (before, after) = match history.coverage(version) {
        Coverage::Exact(at) => return requires(at).map(|r| (r.name, r.specifier)).collect(),
        Coverage::WithinSeries(a, b) | Coverage::BetweenSeries(a, b) => (a, Some(b)),
        Coverage::After(newest) => (newest, None),
        Coverage::Before => return Vec::new(),
    };
    let later: Vec<_> = after.into_iter().flat_map(requires).collect();
    let widen = |earlier: Requirement| {
        let later = later.iter().find(|later| later.name == earlier.name);
        let either = later.map(|later| union(&[earlier.specifier, later.specifier.clone()]));
        (earlier.name, either.unwrap_or_default())
    };
    requires(before).map(widen).collect()
}

pub(super) fn requirements(
    release: &Release,
    python: &Python,
) -> impl Iterator<Item = Requirement> {
    all_requirements(release).filter(|requirement| python.meets(&requirement.marker))
}

fn all_requirements(release: &Release) -> impl Iterator<Item = Requirement> {
    // Most lines are for extras, and parsing their markers is the slow part.
    let unconditional = release.requires.iter().filter(|line| !line.contains("extra =="));
    unconditional.filter_map(|line| line.parse().ok())
}
