//! The nearest release of either side at which a failure is gone. Each is tried before it is named.

use std::sync::Arc;

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};

use super::installation::FullInstall;
use crate::lifecycle::{History, Release, ReleaseIndex, is_same_series, quirks, stdlib};
use crate::pins::{Pin, Project, Python, intersection, series};
use crate::resolve::{DependencyFailure, EntryPoint, WayOut};
use crate::workspace::resolution::requirements;

/// A trial follows the entry point anew, so only the likeliest releases of each side get one.
const MAX_TRIALS: usize = 6;

impl FullInstall {
    /// The ways out of the failures between the two libraries of `failure`. `all` has every
    /// failure behind the entry point.
    pub(super) fn ways_out(
        &self,
        entry: &EntryPoint,
        failure: &DependencyFailure,
        all: &[DependencyFailure],
    ) -> Vec<WayOut> {
        let (own, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|one| is_same_pair(one, failure));
        let search = |name: &str, may_help: &dyn Fn(&History, ReleaseIndex) -> bool| {
            let library = self.libraries().library(name)?;
            let (history, start) = (&*library.history, self.position(&library)?);
            let mut releases = Vec::from_iter(history.indices());
            // An older dependent only suits a provider that is too old.
            if name == failure.dependent && self.is_too_new(failure) {
                releases.retain(|&at| at > start);
            }
            releases.sort_by_key(|&at| at.abs_diff(start));
            let is_likely = |&at: &ReleaseIndex| {
                may_help(history, at) && self.allows(name, history.release(at), failure)
            };
            let works = |&at: &ReleaseIndex| {
                let trial = self.moved(name, &history.release(at).version);
                let is_known = |new: &DependencyFailure| {
                    others.iter().any(|old| is_same_pair(old, new) && old.subject == new.subject)
                };
                !trial.is_disputed(name)
                    && !trial.has_binary_break(failure)
                    && trial.failures(entry).is_some_and(|left| left.iter().all(is_known))
            };
            let found = releases.into_iter().filter(is_likely).take(MAX_TRIALS).find(works)?;
            let mut way = way_out(history, found, start);
            // A release that helps only by capping the provider says nothing of its neighbours.
            if name == failure.dependent && !self.keeps(history, found, failure) && found > start {
                let is_still_needed = own.iter().any(|one| one.is_also_in(history, found));
                if is_still_needed {
                    way.bound = format!("=={}", way.release);
                }
            }
            Some(way)
        };
        let meets_all =
            |_: &History, at: usize| own.iter().all(|one| one.is_met_in.get(at) == Some(&true));
        let needs_none = |history: &History, at| {
            history.release(at).has_needs
                // The same need may be met by another release that the installer then takes.
                && (self.unpinned.contains(&failure.provider) && !self.keeps(history, at, failure)
                    || own.iter().all(|one| !one.is_also_in(history, at)))
        };
        let ways = [search(&failure.provider, &meets_all), search(&failure.dependent, &needs_none)];
        ways.into_iter().flatten().collect()
    }

    /// Whether no later release of the provider is known to meet the need.
    fn is_too_new(&self, failure: &DependencyFailure) -> bool {
        let provider = self.libraries().library(&failure.provider);
        let position = provider.and_then(|provider| self.position(&provider));
        position.is_none_or(|at| !failure.is_met_in.iter().skip(at).any(|is_met| *is_met))
    }

    /// Whether a release of the dependent allows the present release of the provider.
    fn keeps(&self, history: &History, at: ReleaseIndex, failure: &DependencyFailure) -> bool {
        let Some(choice) = self.libraries().choice(&failure.provider) else { return true };
        requirements(history.release(at), &self.own.project.python)
            .all(|one| one.name != failure.provider || one.specifier.contains(&choice.version))
    }

    /// Whether the metadata of a release and of the project's other releases agree.
    fn allows(&self, name: &str, release: &Release, failure: &DependencyFailure) -> bool {
        let Project { pins, python, resolver, .. } = &*self.own.project;
        if name == stdlib::DISTRIBUTION {
            return failure.libraries.iter().all(|one| self.runs_on(one, &release.version));
        }
        let suits_pins = requirements(release, python).all(|needed| {
            let declared = pins.get(&needed.name).and_then(Pin::declared);
            declared.is_none_or(|(_, allowed)| intersection(allowed, &needed.specifier).is_some())
        });
        // The installer may find another release of a library that has a range.
        let is_met = |(by, allowed): &(String, VersionSpecifiers)| {
            allowed.contains(&release.version) || self.is_open(by)
        };
        let mut constraints = resolver.constraints.get(name).into_iter().flatten();
        suits_pins
            && constraints.all(|allowed| allowed.contains(&release.version))
            && !release.version.any_prerelease()
            && python.can_install(release.requires_python.as_deref())
            && self.demands_on(name).iter().all(is_met)
    }

    /// Whether the compiled code of one of the failure's libraries is known not to load.
    fn has_binary_break(&self, failure: &DependencyFailure) -> bool {
        let version = |name: &str| self.libraries().choice(name).map(|choice| &choice.version);
        quirks().binary_breaks.iter().any(|one| {
            let is_too_old = |name: &String| {
                version(name).zip(one.rebuilt.get(name)).is_some_and(|(own, first)| own < first)
            };
            version(&one.library) >= Some(&one.since) && failure.libraries.iter().any(is_too_old)
        })
    }

    pub(super) fn moved(&self, name: &str, version: &Version) -> Self {
        let mut project = Project::clone(&self.own.project);
        if name == stdlib::DISTRIBUTION {
            project.python = Python::of_series(version);
        } else {
            let exact = VersionSpecifier::equals_version(version.clone()).into();
            project.pins.insert(name.to_owned(), Pin::unwritten(exact));
        }
        Self::new(&self.own, Arc::new(project))
    }
}

pub(super) fn is_same_pair(one: &DependencyFailure, other: &DependencyFailure) -> bool {
    one.dependent == other.dependent && one.provider == other.provider
}

fn way_out(history: &History, found: ReleaseIndex, start: ReleaseIndex) -> WayOut {
    let version = |at| &history.release(at).version;
    let (release, [major, minor]) = (version(found).clone(), series(version(found)));
    let bound = if found > start || found + 1 == history.releases().len() {
        format!(">={release}")
    } else if is_same_series(&release, version(found + 1)) || (major, minor) == (0, 0) {
        format!("<={release}")
    } else if release.release().first() < version(found + 1).release().first()
        && release_is_dated(history, found)
    {
        format!("<{}", major + 1)
    } else {
        format!("<{major}.{}", minor + 1)
    };
    WayOut { library: history.distribution().to_owned(), release, bound }
}

/// Only a built history has dates, and only that surely has the last series of a major release.
fn release_is_dated(history: &History, at: ReleaseIndex) -> bool {
    history.release(at).date.is_some()
}
