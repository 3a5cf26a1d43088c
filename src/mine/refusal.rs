//! What the failure of pip or uv means.

use anyhow::Error;

use crate::process::ToolFailure;

/// Words with which pip and uv report that no file fits.
const NO_MATCH: [&str; 3] =
    ["No matching distribution", "requires a different Python", "No solution found"];
/// Words with which they report an index that is out of reach.
const UNREACHABLE: [&str; 4] =
    ["Retrying", "Could not fetch URL", "Failed to fetch", "error sending request"];

/// Why the index gives no release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the index has no such library")]
    NoLibrary,
    #[error("the index has no such release")]
    NoRelease,
    #[error("the index has neither a wheel nor an sdist of it that can be read")]
    NoFile,
    #[error("the index cannot be reached, or refuses access")]
    Unreachable,
}

impl Refusal {
    /// The cause, if the installer's words prove one. pip's words don't tell a missing release from
    /// one that lacks a wheel, and uv's do.
    pub(super) fn of(error: &Error) -> Option<Self> {
        if let Some(known) = error.downcast_ref() {
            return Some(*known);
        }
        let said = stderr(error)?;
        let says = |words: &str| said.contains(words);
        if UNREACHABLE.into_iter().any(says)
            || says("authentication credentials")
            || says("Forbidden")
        {
            Some(Self::Unreachable)
        } else if says("there is no version of") {
            Some(Self::NoRelease)
        } else if says("was not found in the package registry") || says("not found in the provided")
        {
            Some(Self::NoLibrary)
        } else {
            None
        }
    }
}

/// An error in our own words. The installer's are kept only where they may help, since it says "no
/// matching distribution" whatever the cause.
pub(super) fn explained(error: Error) -> Error {
    match (Refusal::of(&error), error.downcast_ref::<ToolFailure>()) {
        (Some(Refusal::Unreachable), Some(failure)) => {
            let mut lines = failure.stderr.lines().map(str::trim);
            match lines.rfind(|line| UNREACHABLE.iter().any(|words| line.contains(words))) {
                Some(line) => Error::msg(line.to_owned()).context(Refusal::Unreachable),
                None => Refusal::Unreachable.into(),
            }
        }
        (Some(refusal), Some(_)) => refusal.into(),
        _ => error,
    }
}

pub(super) fn is_no_match(error: &Error) -> bool {
    let says_so = stderr(error).is_some_and(|said| NO_MATCH.iter().any(|it| said.contains(it)));
    says_so && !is_hopeless(error)
}

/// Whether another wheel would only fail in the same way, and slowly.
pub(super) fn is_hopeless(error: &Error) -> bool {
    let Some(ToolFailure { status, stderr, .. }) = error.downcast_ref() else { return true };
    status.code().is_none()
        || stderr.contains("Operation cancelled")
        || Refusal::of(error) == Some(Refusal::Unreachable)
}

/// uv wraps its lines, so all white space is made alike.
fn stderr(error: &Error) -> Option<String> {
    Some(Vec::from_iter(error.downcast_ref::<ToolFailure>()?.stderr.split_whitespace()).join(" "))
}
