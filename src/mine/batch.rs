//! Downloads many wheels with few starts of pip, each of which costs more than a usual download.

use anyhow::Result;
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::catalog::usual_target;
use super::installer::Installer;
use super::refusal::{Refusal, explained};
use crate::pins::normalize_name;
use crate::process::ToolFailure;

/// Puts into the download cache those of these releases that have a wheel for the Python. They must
/// be of different libraries. The rest are left to a `Catalog`, which also finds out what is wrong,
/// so this fails only if the index is out of reach.
pub(super) fn prefetch(
    pip: &Installer,
    mut releases: Vec<(&PackageName, &Version)>,
    python: &str,
) -> Result<()> {
    let mut was_unreachable = false;
    while !releases.is_empty() {
        let Err(error) = pip.fetch_together(&releases, usual_target(python)) else { break };
        let culprit = error.downcast_ref().and_then(|failure| culprit(failure, &releases));
        // With one index of several out of reach, a missing release looks like this too.
        let is_unreachable = Refusal::of(&error) == Some(Refusal::Unreachable);
        if is_unreachable && (was_unreachable || releases.len() == 1) {
            return Err(explained(error));
        }
        was_unreachable = is_unreachable;
        let Some(culprit) = culprit else { break };
        releases.remove(culprit);
    }
    Ok(())
}

/// pip stops at the first release that it cannot get, and names it in its last error.
fn culprit(failure: &ToolFailure, releases: &[(&PackageName, &Version)]) -> Option<usize> {
    let line = failure.stderr.lines().rfind(|line| line.starts_with("ERROR:"))?;
    let names = |word: &str| {
        let name = word.split_once("==").map(|(name, _)| name).or(word.split('\'').nth(1))?;
        releases.iter().position(|(own, _)| own.as_ref() == normalize_name(name))
    };
    line.split_whitespace().find_map(names)
}
