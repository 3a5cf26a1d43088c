//! Follows one look-up through the releases of a move.

use pep440_rs::Version;
use text_size::TextRange;

use crate::check::at_pins::pin_label;
use crate::check::finding::{Finding, Rule};
use crate::check::input::Releases;
use crate::lifecycle::{Coverage, History, Parameter, ReleaseIndex};
use crate::resolve::{Access, LibraryId, LibraryPin, World};
use crate::syntax::ParameterKind;

/// One look-up, with the read releases from the start to the pin.
pub(super) struct ReleaseSpan<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) access: &'a Access,
    pub(super) library: LibraryId,
    pub(super) start: &'a Version,
    /// The read release that stands for the start. In a downgrade it is newer than `last`.
    pub(super) first: ReleaseIndex,
    /// The read release that stands for the pin.
    pub(super) last: ReleaseIndex,
}

impl<'a> ReleaseSpan<'a> {
    /// `None` unless the name exists, and its library has moved.
    pub(super) fn of(
        world: &'a World<'a>,
        access: &'a Access,
        start: &'a Releases,
    ) -> Option<Self> {
        let library = world.context.library_of(&access.look_up(world).found()?.bound_at)?;
        let LibraryPin::Declared { version: pinned, .. } = library.pin() else { return None };
        let history = library.history();
        let start = start.get(history.distribution())?;
        let (first, last) = (
            nearest_read_release(history, start, pinned)?,
            nearest_read_release(history, pinned, start)?,
        );
        let has_moved = first != last && first.cmp(&last) == start.cmp(pinned);
        has_moved.then_some(Self { world, access, library: library.id, start, first, last })
    }

    /// Asks about the look-up as one release has it.
    pub(super) fn at<T>(
        &self,
        release: ReleaseIndex,
        ask: impl FnOnce(&Access, &World) -> Option<T>,
    ) -> Option<T> {
        let other = World::at(self.world.context, self.library, release);
        ask(&self.access.moved(self.library, self.world, &other)?, &other)
    }

    /// The releases from the one end to the other, oldest first.
    pub(super) fn releases(&self) -> std::ops::RangeInclusive<ReleaseIndex> {
        self.first.min(self.last)..=self.first.max(self.last)
    }

    /// Asks about the look-up in these releases, and gives each answer with the first release that
    /// has it. A release that changes nothing may be skipped.
    pub(super) fn across<T>(
        &self,
        releases: impl Iterator<Item = ReleaseIndex>,
        ask: impl Fn(&Access, &World) -> Option<T>,
    ) -> impl Iterator<Item = (ReleaseIndex, Option<T>)> {
        let ask =
            move |other: &World| ask(&self.access.moved(self.library, self.world, other)?, other);
        let answers = World::across(self.world.context, self.library, releases, ask);
        answers.map(|answer| (answer.release, answer.value))
    }

    /// The callee's parameters in one release.
    pub(super) fn parameters_at(&self, release: ReleaseIndex) -> Option<Vec<Parameter>> {
        self.at(release, known_parameters)
    }

    /// The callee's parameters, as they change in the releases of the move that have them.
    pub(super) fn signatures(&self) -> impl Iterator<Item = Vec<Parameter>> {
        self.across(self.releases(), known_parameters).filter_map(|(_, parameters)| parameters)
    }

    /// The full name that is looked up. A constructor goes by its class's name.
    pub(super) fn name(&self) -> String {
        let owner = self.access.owner_name(self.world);
        match &*self.access.name {
            "__init__" => owner,
            name => format!("{owner}.{name}"),
        }
    }

    /// The last part of the name.
    pub(super) fn short_name(&self) -> String {
        self.name().rsplit('.').next().unwrap_or_default().to_owned()
    }

    /// The start as a message names it, such as `pandas 1.5.3`.
    pub(super) fn starting_release(&self) -> String {
        let history = self.world.context.library(self.library).history();
        format!("{} {}", history.distribution(), self.start)
    }

    pub(super) fn finding(
        &self,
        range: TextRange,
        symbol: String,
        claim: &str,
        advice: &str,
    ) -> Finding {
        let library = self.world.context.library(self.library);
        Finding {
            dependency: None,
            rule: Rule::ChangedBehaviour,
            range,
            library: Some(library.history().distribution().to_owned()),
            symbol: Some(symbol),
            value: None,
            message: format!("{claim} ({}){advice}", pin_label(library.pin())),
        }
    }
}

/// `None` also for a compiled function of which only some keywords were observed.
fn known_parameters(access: &Access, world: &World) -> Option<Vec<Parameter>> {
    let is_observed = |one: &Parameter| {
        one.kind == ParameterKind::KeywordOnly && one.default.as_deref() == Some("...")
    };
    Some(access.parameters(world)?.to_vec()).filter(|all| !all.iter().all(is_observed))
}

/// The read release that stands for a version. If the version lies between two, it is the one
/// towards the other end of the move, so that only a change which surely lies on the way counts.
pub(super) fn nearest_read_release(
    history: &History,
    version: &Version,
    other_end: &Version,
) -> Option<ReleaseIndex> {
    match history.coverage(version) {
        Coverage::Exact(release) | Coverage::After(release) => Some(release),
        Coverage::WithinSeries(older, newer) | Coverage::BetweenSeries(older, newer) => {
            Some(if other_end > version { newer } else { older })
        }
        Coverage::Before => None,
    }
}
