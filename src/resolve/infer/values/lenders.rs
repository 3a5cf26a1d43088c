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

/// The release nearest by version in which `ask` has an answer, with that answer. Of two that are
/// as near, the later one.
pub(super) fn nearest_lender<'w, T>(
    world: &'w World<'w>,
    library: LibraryId,
    reach: Reach,
    ask: impl Fn(&World<'w>) -> Option<T>,
) -> Option<(World<'w>, T)> {
    let here = world.untracked_release(library)?;
    let history = world.context.library(library).history();
    let count = history.releases().len();
    let at = |release| numbers(&history.release(release).version);
    let first_in = |releases: &mut dyn Iterator<Item = ReleaseIndex>| {
        let mut answers = World::across(world.context, library, releases, &ask);
        answers.find_map(|answer| Some((answer.release, answer.value?)))
    };
    let later = first_in(&mut (here + 1..count));
    let next = later.as_ref().map(|(release, _)| *release);
    let may_lend = |then, now| {
        (reach == Reach::Any || is_recent(at(then), at(now)))
            && next.is_none_or(|next| distance(at(then), at(now)) < distance(at(now), at(next)))
    };
    let earlier = first_in(&mut (0..here).rev().take_while(|&then| may_lend(then, here)));
    let has_other_lender = |&now: &ReleaseIndex| match &earlier {
        Some((then, _)) => !may_lend(*then, now),
        // Distances start anew in each major release.
        None => at(now)[0] != at(here)[0],
    };
    let stop = next.unwrap_or(count);
    world.holds_only_in(library, &(here..(here + 1..stop).find(has_other_lender).unwrap_or(stop)));
    let (release, value) = earlier.or(later)?;
    Some((World::at(world.context, library, release), value))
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
