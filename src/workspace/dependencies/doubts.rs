//! Why an installer may not take the releases under which a failure was found.

use pep440_rs::Version;

use super::installation::FullInstall;
use super::ways_out::is_same_pair;
use crate::lifecycle::{Coverage, stdlib};
use crate::pins::Pin;
use crate::resolve::{DependencyFailure, EntryPoint};
use crate::workspace::resolution::requirements;

/// A project that names no Python may well run one as old as this, and then gets older releases.
const OLDEST_LIKELY_PYTHON: [u64; 2] = [3, 8];

impl FullInstall {
    /// What may lead to other releases of the `open` libraries, and no sync would settle.
    pub(super) fn unfollowed_input(
        &self,
        entry: &EntryPoint,
        failure: &DependencyFailure,
        open: &[&String],
    ) -> Option<String> {
        let project = &self.own.project;
        if open.is_empty() {
            return None;
        }
        if let Some(input) = project.resolver.unfollowed.first() {
            return Some(format!("`{input}`"));
        }
        if project.pins.values().any(Pin::is_for_conda) {
            return Some("conda's own metadata".to_owned());
        }
        if let Some(release) = open.iter().find_map(|name| self.unread_cap(name)) {
            return Some(format!("the metadata of {release}"));
        }
        let fails_under_old_python = || {
            let older = self.moved(stdlib::DISTRIBUTION, &Version::new(OLDEST_LIKELY_PYTHON));
            let runs = older.runs_on(&failure.dependent, &Version::new(OLDEST_LIKELY_PYTHON));
            !runs || older.failures(entry).iter().flatten().any(|one| is_same_pair(one, failure))
        };
        (project.python.is_assumed() && !fails_under_old_python())
            .then(|| format!("an older Python than the assumed {}", project.python.version))
    }

    /// A chosen release that was not read, and has a neighbour that forbids this library's pick.
    fn unread_cap(&self, name: &str) -> Option<String> {
        let libraries = self.libraries();
        let picked = &libraries.choice(name)?.version;
        libraries.chosen().find_map(|other| {
            let (history, version) =
                (libraries.histories.get(other)?, &libraries.choice(other)?.version);
            let Coverage::WithinSeries(before, after) = history.coverage(version) else {
                return None;
            };
            let mut required = [before, after]
                .into_iter()
                .flat_map(|at| requirements(history.release(at), &libraries.project.python));
            let is_capped = required.any(|one| one.name == name && !one.specifier.contains(picked));
            is_capped.then(|| format!("{other} {version}"))
        })
    }
}
