//! Saying when something changed, no more exactly than the read releases show.

use pep440_rs::Version;

use crate::lifecycle::{History, ReleaseIndex, is_calendar_version, stdlib};

/// `in numpy 1.24`, for a change that release `before` lacks and release `after` has.
pub(crate) fn between(history: &History, before: ReleaseIndex, after: ReleaseIndex) -> String {
    phrase(
        stdlib::title(history.distribution()),
        &history.release(before).version,
        &history.release(after).version,
    )
}

fn phrase(library: &str, before: &Version, after: &Version) -> String {
    let parts =
        |version: &Version| [0, 1, 2].map(|at| version.release().get(at).copied().unwrap_or(0));
    let ([major, minor, micro], [next_major, next_minor, next_micro]) =
        (parts(before), parts(after));
    let is_next_series = (next_major, next_minor) == (major, minor + 1)
        || (next_major, next_minor) == (major + 1, 0)
        || is_calendar_version(before) && (minor, next_major, next_minor) == (12, major + 1, 1);
    if is_next_series {
        format!("in {library} {next_major}.{next_minor}")
    } else if (next_major, next_minor, next_micro) == (major, minor, micro + 1) {
        format!("in {library} {after}")
    } else {
        format!("between {library} {before} and {after}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_boundary_is_as_exact_as_the_read_releases() {
        for (before, after, expected) in [
            ("1.23.5", "1.24.0", "in lib 1.24"),
            ("1.5.3", "2.0.0", "in lib 2.0"),
            ("2.1.0", "2.1.1", "in lib 2.1.1"),
            ("2.1.0", "2.1.4", "between lib 2.1.0 and 2.1.4"),
            ("2022.12.0", "2023.1.0", "in lib 2023.1"),
            ("2022.3.0", "2022.6.0", "between lib 2022.3.0 and 2022.6.0"),
            ("0.18.15", "0.20.0", "between lib 0.18.15 and 0.20.0"),
        ] {
            assert_eq!(phrase("lib", &before.parse().unwrap(), &after.parse().unwrap()), expected);
        }
    }
}
