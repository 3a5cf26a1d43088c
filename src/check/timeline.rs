//! How one use fares in each release of a library, and when that changed.

use super::boundary;
use crate::lifecycle::{History, ReleaseIndex, ReleaseRange, stdlib};
use crate::pins::series;
use crate::resolve::{LibraryId, UseState};

/// The state of one use in every release of one library.
pub(super) struct UseTimeline<'a> {
    pub(super) library: LibraryId,
    pub(super) history: &'a History,
    /// One state for each release, oldest first.
    pub(super) states: Vec<UseState>,
    /// The release in which the use has the problem.
    pub(super) here: ReleaseIndex,
}

impl UseTimeline<'_> {
    fn last_before(
        &self,
        end: ReleaseIndex,
        is: impl Fn(&UseState) -> bool,
    ) -> Option<ReleaseIndex> {
        self.states[..end].iter().rposition(is)
    }

    fn first_after(
        &self,
        start: ReleaseIndex,
        is: impl Fn(&UseState) -> bool,
    ) -> Option<ReleaseIndex> {
        Some(start + 1 + self.states[start + 1..].iter().position(is)?)
    }

    /// The releases around this one, and itself, of which the timeline says the same.
    pub(super) fn alike(&self) -> ReleaseRange {
        let state = &self.states[self.here];
        if !state.fails() && !state.warns() {
            return self.here..self.here + 1;
        }
        let start = self.last_before(self.here, |other| other != state).map_or(0, |at| at + 1);
        start..self.first_after(self.here, |other| other != state).unwrap_or(self.states.len())
    }

    /// The nearest release that runs the use, earlier ones first.
    pub(super) fn nearest_running(&self) -> Option<ReleaseIndex> {
        self.last_before(self.here, UseState::runs)
            .or_else(|| self.first_after(self.here, UseState::runs))
    }

    /// Whether the nearest release on either side that may have the name has it only in some
    /// installations. The same may then be true of this release.
    pub(super) fn varies_nearby(&self) -> bool {
        let may_run = |state: &UseState| state.runs() || *state == UseState::Varies;
        let nearest = [self.last_before(self.here, may_run), self.first_after(self.here, may_run)];
        nearest.into_iter().flatten().any(|at| self.states[at] == UseState::Varies)
    }

    /// Whether a late patch of an older Python gained the use, which the next series got in a patch
    /// of its own.
    fn is_backport(&self, release: ReleaseIndex) -> bool {
        let series_of = |at| series(&self.history.release(at).version);
        self.history.distribution() == stdlib::DISTRIBUTION
            && release.checked_sub(1).is_some_and(|before| {
                series_of(before) == series_of(release) && self.states[before].fails()
            })
    }

    /// When the use stopped running, as a phrase such as "in numpy 1.24". The next three are alike.
    pub(super) fn when_lost(&self) -> Option<String> {
        if self.last_before(self.here, UseState::runs).is_some_and(|at| self.is_backport(at)) {
            return None;
        }
        let last = self.last_before(self.here, UseState::runs)?;
        let failing = self.first_after(last, UseState::fails).unwrap_or(self.here);
        Some(boundary::between(self.history, last, failing))
    }

    pub(super) fn when_gained(&self) -> Option<String> {
        let first = self.first_after(self.here, UseState::runs)?;
        let failing = self.last_before(first, UseState::fails).unwrap_or(self.here);
        Some(boundary::between(self.history, failing, first))
    }

    pub(super) fn when_deprecated(&self) -> Option<String> {
        let last = self.last_before(self.here, |state| !state.warns())?;
        (self.states[last] != UseState::Unknown)
            .then(|| boundary::between(self.history, last, last + 1))
    }

    pub(super) fn when_removed_later(&self) -> Option<String> {
        let next = self.first_after(self.here, |state| !state.warns())?;
        self.states[next].fails().then(|| boundary::between(self.history, next - 1, next))
    }
}
