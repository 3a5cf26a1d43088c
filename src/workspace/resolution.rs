//! Chooses a release of each of a project's libraries, as an installer would.

use std::collections::{BTreeMap, BTreeSet};

use pep440_rs::{Version, VersionSpecifiers};

use super::histories::Histories;
use super::release::{Choice, Preferences};
use super::sync_request::sync_request_for;
use crate::lifecycle::{Coverage, History, Release};
use crate::mine::SyncGoal;
use crate::pins::{
    Pin, PinDoubt, Project, Python, Requirement, intersection, lowest_version, union,
};

#[derive(Default)]
pub(super) struct Resolution {
    pub(super) chosen: BTreeMap<String, Choice>,
    /// What the chosen releases of pinned libraries require of each library.
    pub(super) demands: BTreeMap<String, Vec<VersionSpecifiers>>,
    /// The libraries whose range doesn't tell a release, under the tool's settings.
    undecided: BTreeMap<String, PinDoubt>,
}

impl Resolution {
    pub(super) fn of(project: &Project, histories: &Histories) -> Self {
        let Project { pins, python, .. } = project;
        let mut resolution = Self::default();
        let installed_names = project.all_installed().map(|(name, _)| name);
        for name in BTreeSet::from_iter(pins.keys().chain(installed_names)) {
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
            let choice = resolution.within_range(project, histories, &pythons, pin, &history);
            resolution.choose(project, histories, name, choice);
        }
        resolution.move_stale(project, histories);
        for (name, pin) in pins.iter().filter(|(name, _)| !resolution.chosen.contains_key(*name)) {
            let doubt = match project.strategy.takes_lowest(pin) {
                true => lowest_version(&pin.specifier).is_none().then_some(PinDoubt::Unbounded),
                false => project.cutoffs.last_day(name).map(|_| PinDoubt::Undated),
            };
            resolution.undecided.extend(doubt.map(|doubt| (name.clone(), doubt)));
        }
        resolution
    }

    /// Why the project's files do not tell a library's release.
    pub(super) fn doubt(&self, project: &Project, name: &str) -> Option<PinDoubt> {
        project.pins.get(name)?.doubt.or(self.undecided.get(name).copied())
    }

    fn within_range(
        &self,
        project: &Project,
        histories: &Histories,
        pythons: &[Python],
        pin: &Pin,
        history: &History,
    ) -> Option<Choice> {
        let name = history.distribution();
        let is_synced = sync_request_for(project, name).is_some_and(|sync_request| {
            histories.store.completed(name, &sync_request.key(SyncGoal::Pinned)).is_some()
        });
        let preferences = Preferences {
            python: &project.python,
            demands: self.demands.get(name).map_or(&[][..], Vec::as_slice),
            suits_other_pins: &|release| suits(project, pythons, release),
            is_synced,
            has_newest: is_synced || histories.known(name).is_curated(),
            last_day: project.cutoffs.last_day(name),
        };
        match project.strategy.takes_lowest(pin) {
            true => Choice::lowest(pin, history, &preferences),
            false => Choice::newest(pin, history, &preferences),
        }
    }

    /// Locking again keeps the releases of a stale lock, but for those that a new release refuses.
    fn move_stale(&mut self, project: &Project, histories: &Histories) {
        for (name, pin) in project.pins.iter().filter(|(_, pin)| project.is_stale(pin)) {
            let (Some(choice), Some(demands)) = (self.chosen.get(name), self.demands.get(name))
            else {
                continue;
            };
            if demands.iter().all(|demand| demand.contains(&choice.version)) {
                continue;
            }
            self.chosen.remove(name);
            let free =
                Pin { specifier: VersionSpecifiers::empty(), forks: Vec::new(), ..pin.clone() };
            let pythons = project.python.each_possible();
            let choice = (histories.get(name)).and_then(|history| {
                self.within_range(project, histories, &pythons, &free, &history)
            });
            self.choose(project, histories, name, choice);
        }
    }

    fn choose(
        &mut self,
        project: &Project,
        histories: &Histories,
        name: &str,
        choice: Option<Choice>,
    ) {
        let Some(mut choice) = choice else { return };
        // What is merely installed may be left over from something else.
        if let Some(pin) = project.pins.get(name)
            && let Some(history) = histories.get(name)
        {
            choice.skip(pin, &history, project.cutoffs.last_day(name));
            let mut demands = dependencies(&history, &choice.version, &project.python);
            // What a stale lock's releases need of each other is met, or gives way.
            if project.is_stale(pin) && pin.specifier.contains(&choice.version) {
                demands.retain(|(name, _)| {
                    !project.pins.get(name).is_some_and(|pin| project.is_stale(pin))
                });
            }
            for (dependency, allowed) in demands {
                self.demands.entry(dependency).or_default().push(allowed);
            }
        }
        self.chosen.insert(name.to_owned(), choice);
    }
}

/// Whether, under one of these Pythons, the project's pins allow all that a release requires.
fn suits(project: &Project, pythons: &[Python], release: &Release) -> bool {
    let is_refused = |needed: &Requirement| {
        let pin = project.pins.get(&needed.name).filter(|pin| !project.is_stale(pin));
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
pub(super) fn dependencies(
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
