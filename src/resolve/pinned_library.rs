//! A library of the project, with the read releases that stand for its pin.

use std::fmt;
use std::sync::Arc;

use pep440_rs::VersionSpecifiers;

use super::project::{Library, LibraryPin};
use crate::lifecycle::{Coverage, History, ReleaseIndex};

/// A library's number within one `Context`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LibraryId(pub(super) usize);

/// A library, and the read releases that stand for its pin.
pub(crate) struct PinnedLibrary {
    pub(crate) id: LibraryId,
    pub(super) library: Arc<Library>,
    /// The release in which code is evaluated. `None` if nothing is known of the pinned one.
    pub(crate) release: Option<ReleaseIndex>,
    /// Other releases that stand for the pin, oldest first. A problem is only reported if they have it too.
    pub(crate) witnesses: Vec<ReleaseIndex>,
    /// Whether the pinned release is known to have no name that these releases lack.
    pub(crate) is_fully_known: bool,
}

impl PinnedLibrary {
    pub(super) fn new(id: LibraryId, library: Arc<Library>) -> Self {
        let history = &library.history;
        let (mut releases, is_fully_known) = match &library.pin {
            LibraryPin::Declared { version, .. } => match history.coverage(version) {
                Coverage::Exact(release) => (vec![release], true),
                Coverage::WithinSeries(older, newer) => (vec![newer, older], true),
                Coverage::BetweenSeries(older, newer) => (vec![newer, older], false),
                Coverage::After(newest) => (vec![newest], false),
                Coverage::Before => (Vec::new(), false),
            },
            LibraryPin::Dependency { allowed } => {
                let is_allowed = |&at: &usize| allowed.contains(&history.release(at).version);
                ((0..history.releases().len()).filter(is_allowed).collect(), false)
            }
        };
        Self { id, release: releases.pop(), witnesses: releases, is_fully_known, library }
    }

    pub(crate) fn history(&self) -> &History {
        &self.library.history
    }

    pub(super) fn has_plugins(&self) -> bool {
        self.library.has_plugins
    }

    pub(super) fn lacks(&self, release: ReleaseIndex, import_name: &str) -> bool {
        self.library.lacks(release, import_name)
    }

    pub(crate) fn pin(&self) -> &LibraryPin {
        &self.library.pin
    }
}

impl fmt::Display for LibraryId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "library#{}", self.0)
    }
}

impl PinnedLibrary {
    /// Every release, sorted by its distance from `start`. Of two at the same distance, the older
    /// comes first.
    pub(crate) fn releases_from(&self, start: ReleaseIndex) -> Vec<ReleaseIndex> {
        let mut releases = Vec::from_iter(0..self.history().releases().len());
        releases.sort_by_key(|release| release.abs_diff(start));
        releases
    }

    /// The read releases that stand for all that the pin allows.
    pub(crate) fn allowed_releases(&self) -> Vec<ReleaseIndex> {
        let is_in_range = |at: &ReleaseIndex| match self.pin() {
            LibraryPin::Declared { range: Some(range), .. } => {
                range.contains(&self.history().release(*at).version)
            }
            _ => false,
        };
        let is_allowed = |at: &ReleaseIndex| {
            self.release == Some(*at) || self.witnesses.binary_search(at).is_ok() || is_in_range(at)
        };
        (0..self.history().releases().len()).filter(is_allowed).collect()
    }

    /// Whether every release that the pin allows is among these.
    pub(crate) fn allows_only(&self, releases: &VersionSpecifiers) -> bool {
        if let LibraryPin::Declared { version, range: None, .. } = self.pin() {
            return releases.contains(version);
        }
        self.allowed_releases()
            .into_iter()
            .all(|at| releases.contains(&self.history().release(at).version))
    }
}
