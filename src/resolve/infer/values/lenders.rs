//! The release from which a type is borrowed, where the one that judges the code doesn't have it.
//!
//! It is chosen by version and not by index, so that it stays the same when releases are read in
//! between.

use pep440_rs::Version;

use crate::lifecycle::ReleaseIndex;
use crate::resolve::{LibraryId, World};

/// A type that a library stopped declaring counts for this many series.
const RECENT_SERIES: u64 = 4;

/// How far back a lender may be. Any later release may lend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Recent,
    Any,
}

/// The nearest release on each side that has something, with what it has.
pub(super) struct Lenders<'w, T> {
    world: &'w World<'w>,
    library: LibraryId,
    earlier: Option<(ReleaseIndex, T)>,
    later: Option<(ReleaseIndex, T)>,
}

impl<'w, T> Lenders<'w, T> {
    pub(super) fn find(
        world: &'w World<'w>,
        library: LibraryId,
        ask: impl Fn(&World<'w>) -> Option<T>,
    ) -> Self {
        let mut lenders = Self { world, library, earlier: None, later: None };
        let Some(here) = world.untracked_release(library) else { return lenders };
        let first_in = |releases: &mut dyn Iterator<Item = ReleaseIndex>| {
            let mut answers = World::across(world.context, library, releases, &ask);
            answers.find_map(|answer| Some((answer.release, answer.value?)))
        };
        let all = world.context.library(library).history().indices();
        lenders.earlier = first_in(&mut (0..here).rev());
        lenders.later = first_in(&mut (here + 1..all.end));
        // Any release between the two has the same ones.
        let start = lenders.earlier.as_ref().map_or(0, |(release, _)| release + 1);
        let end = lenders.later.as_ref().map_or(all.end, |(release, _)| *release);
        world.holds_only_in(library, &(start..end));
        lenders
    }

    /// The one whose version is nearer. Of two that are as near, the later one.
    pub(super) fn nearest(self, reach: Reach) -> Option<(World<'w>, T)> {
        let Self { world, library, earlier, later } = self;
        let history = world.context.library(library).history();
        let numbers = |release| numbers(&history.release(release).version);
        let (release, value) = match (earlier, later) {
            (None, later) => later?,
            (Some(earlier), None) if reach == Reach::Any => earlier,
            (Some(earlier), later) => {
                let (here, then) = (numbers(world.release(library)?), numbers(earlier.0));
                let is_nearer = later.as_ref().is_none_or(|(release, _)| {
                    distance(then, here) < distance(here, numbers(*release))
                });
                let is_in_reach = reach == Reach::Any || is_recent(then, here);
                if is_nearer && is_in_reach { earlier } else { later? }
            }
        };
        Some((World::at(world.context, library, release), value))
    }
}

fn numbers(version: &Version) -> [u64; 3] {
    [0, 1, 2].map(|at| version.release().get(at).copied().unwrap_or(0))
}

/// The step in the first number that differs. The numbers after it start anew.
fn distance(older: [u64; 3], newer: [u64; 3]) -> [u64; 3] {
    let mut distance = [0; 3];
    if let Some(at) = (0..3).find(|&at| older[at] != newer[at]) {
        distance[at] = older[at].abs_diff(newer[at]);
    }
    distance
}

fn is_recent(then: [u64; 3], now: [u64; 3]) -> bool {
    match distance(then, now) {
        [0, series, _] => series <= RECENT_SERIES,
        [1, ..] => now[1] < RECENT_SERIES,
        _ => false,
    }
}
