//! Whether a migration can go where it is asked to.

use pep440_rs::{Version, VersionSpecifiers};

use super::python::require_python;
use crate::lifecycle::{Coverage, History, stdlib};
use crate::pins::{Requirement, exact_version, intersection, lowest_version};
use crate::workspace::{Scope, Workspace};

/// Without the index, a version that is this far past the one before it is taken for a typo.
const MAX_STEPS: [u64; 3] = [1, 5, 10];

/// Why a migration can't go to these releases, if it can't.
pub(crate) fn check_targets(pins: &[Requirement]) -> Result<(), String> {
    for (at, Requirement { name, specifier, .. }) in pins.iter().enumerate() {
        if specifier.is_empty() {
            return Err(format!("`{name}` names no release; write `{name}==VERSION`"));
        }
        if intersection(specifier, specifier).is_none() {
            return Err(format!("no release can fit `{}`; correct it", pins[at]));
        }
        if pins[..at].iter().any(|other| other.name == *name) {
            return Err(format!("{name} is named twice; keep one"));
        }
    }
    if pins.is_empty() { Err("Name a release to migrate to".to_owned()) } else { Ok(()) }
}

impl Workspace {
    /// Refuses a release that doesn't exist. `ask_index` is called only if neither the database nor
    /// the environment tells, and gives `None` if the index doesn't either. The result has a note
    /// for each release that is then let through.
    pub(crate) fn require_releases(
        &self,
        scope: &Scope,
        pins: &[Requirement],
        ask_index: &dyn Fn(&Requirement) -> Option<bool>,
    ) -> Result<Vec<String>, String> {
        let mut notes = Vec::new();
        for pin in pins {
            notes.extend(self.require_release(scope, pin, ask_index)?);
        }
        Ok(notes)
    }

    fn require_release(
        &self,
        scope: &Scope,
        pin: &Requirement,
        ask_index: &dyn Fn(&Requirement) -> Option<bool>,
    ) -> Result<Option<String>, String> {
        let Requirement { name, specifier, .. } = pin;
        let history = self.known(name).history.clone();
        if name == stdlib::DISTRIBUTION {
            return require_python(pin, history.as_deref()).map(|()| None);
        }
        let is_installed =
            scope.project.installed(name).is_some_and(|one| specifier.contains(&one.version));
        if is_installed || history.as_ref().is_some_and(|history| has(history, specifier)) {
            return Ok(None);
        }
        let version = exact_version(specifier).or(lowest_version(specifier));
        let known = history.as_deref().zip(version);
        let hint = known.map(|(history, version)| nearby(history, version)).unwrap_or_default();
        match ask_index(pin) {
            Some(true) => Ok(None),
            Some(false) => Err(format!("the index has no release that fits `{pin}`{hint}")),
            None if known.is_none_or(|(history, version)| is_likely(history, version)) => {
                Ok(Some(format!(
                    "it is unverified that `{pin}` exists, since no index has confirmed it{hint}"
                )))
            }
            None => Err(format!(
                "no release that fits `{pin}` is known{hint}. If there is one, install it, \
                 or run `versicode db sync --pin \"{pin}\"` first"
            )),
        }
    }
}

/// Whether the history has a release that fits. A patch between two read releases of one series
/// counts too.
fn has(history: &History, specifier: &VersionSpecifiers) -> bool {
    let Some(version) = exact_version(specifier) else {
        return history.releases().any(|release| specifier.contains(&release.version));
    };
    match history.coverage(version) {
        Coverage::Exact(_) => true,
        Coverage::WithinSeries(..) => {
            version.release().len() <= 3 && !version.any_prerelease() && !version.is_post()
        }
        _ => false,
    }
}

/// Whether a version lies among the read ones, or is a short step past one of them.
fn is_likely(history: &History, version: &Version) -> bool {
    let parts = |one: &Version| [0, 1, 2].map(|at| one.release().get(at).copied().unwrap_or(0));
    let known = || history.releases().map(|release| parts(&release.version));
    let wanted = parts(version);
    let Some(before) = known().rfind(|known| *known <= wanted) else { return true };
    let Some(at) = (0..3).find(|&at| before[at] != wanted[at]) else { return true };
    let is_among = known().any(|later| later > wanted && later[0] == wanted[0] && at < 2)
        || known().any(|later| later > wanted && later[..2] == wanted[..2]);
    is_among || wanted[at] - before[at] <= MAX_STEPS[at] && !(at == 1 && has_ended(history, wanted))
}

/// Whether the last series of this major release is known. A built history has it once it has
/// a later major release, and a synced one only what a project has asked for.
fn has_ended(history: &History, [major, ..]: [u64; 3]) -> bool {
    let built = history.releases().filter(|release| release.date.is_some());
    let majors = Vec::from_iter(built.map(|release| release.version.release()[0]));
    majors.contains(&major) && majors.iter().any(|&later| later > major)
}

/// The end of a message: the read releases on both sides.
fn nearby(history: &History, version: &Version) -> String {
    let versions = || history.releases().map(|release| &release.version);
    match (versions().rfind(|one| *one < version), versions().find(|one| *one > version)) {
        (Some(before), Some(after)) => format!("; the nearest known ones are {before} and {after}"),
        (Some(before), None) => format!("; the newest known one is {before}"),
        (None, Some(after)) => format!("; the oldest known one is {after}"),
        (None, None) => String::new(),
    }
}
