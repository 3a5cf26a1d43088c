//! The graph of names that the history links to each other, and the search through it.

use std::collections::VecDeque;

use crate::check::Cause;
use crate::lifecycle::{ApiPath, ReleaseIndex, RenameEvidence, Status};
use crate::migrate::context::LibraryContext;
use crate::migrate::fix::{Offer, Successor};
use crate::patterns::Applicability;
use crate::resolve::{LibraryId, World};

/// A search follows the links of at most this many names.
const MAX_NAMES: usize = 12;

/// Why one name can stand for another, from the best reason to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Link {
    SameObject,
    /// One function only calls the other.
    Forwards,
    /// One class is a subclass of the other, and adds nothing.
    Subclass,
    SameBody,
    SameNameAndSignature,
    /// Only a message of the library, or a likeness, suggests the name.
    Recommended,
}

impl Link {
    /// A successor with the grade that this link deserves.
    pub(super) fn successor(self, name: String) -> Successor {
        let offer = Offer::safe(format!("Replace with `{}`", name.trim_start_matches("builtins.")));
        let offer = match self {
            Self::SameObject | Self::Forwards => offer,
            Self::Subclass => offer.limited(
                Applicability::Unsafe,
                "It is another class, which shows in `isinstance`, `except`, a `repr` or a pickle.",
            ),
            Self::SameBody => offer.limited(
                Applicability::Unsafe,
                "It has the same signature and body, but what it calls may have changed.",
            ),
            Self::SameNameAndSignature => offer.limited(
                Applicability::Unsafe,
                "It has the same name and signature, but it may have changed as it moved.",
            ),
            Self::Recommended => offer.limited(
                Applicability::Display,
                "Only a message or a likeness suggests it, so compare what the two take and give.",
            ),
        };
        Successor { name, offer, modules: Vec::new() }
    }
}

/// A breadth-first search from `start`, which stops at the first name that is linked to usable
/// ones. It returns those, each with the weakest link on the way to it.
pub(super) fn nearest_usable(
    start: &str,
    is_usable: impl Fn(&str) -> bool,
    linked: impl Fn(&str) -> Vec<(Link, String)>,
) -> Vec<(Link, String)> {
    let mut seen = vec![start.to_owned()];
    let mut pending = VecDeque::from([(Link::SameObject, start.to_owned())]);
    for _ in 0..MAX_NAMES {
        let Some((so_far, name)) = pending.pop_front() else { break };
        let mut next = linked(&name);
        next.sort();
        next.retain(|(_, name)| {
            let is_new = !seen.contains(name);
            seen.push(name.clone());
            is_new
        });
        let next = next.into_iter().map(|(link, name)| (link.max(so_far), name));
        let (usable, others): (Vec<_>, Vec<_>) = next.partition(|(_, name)| is_usable(name));
        if !usable.is_empty() {
            return usable;
        }
        pending.extend(others);
    }
    Vec::new()
}

/// Where `find` finds a name: in the nearest release that has it, and in the nearest where it isn't
/// deprecated. The second is needed because a deprecated name is often a stand-in that hides what
/// it was.
pub(super) fn defining_releases<'w>(
    libraries: &LibraryContext<'_, 'w>,
    cause: &Cause,
    find: impl Fn(&World) -> Option<(ApiPath, Status)>,
) -> Vec<(World<'w>, ReleaseIndex, ApiPath)> {
    let (context, mut found) = (libraries.world.context, Vec::new());
    for answer in World::across(context, cause.library, libraries.releases_to_consult(cause), find)
    {
        let release = answer.release;
        let world = World::at(context, cause.library, release);
        match answer.value {
            Some((path, Status::Deprecated(_))) if found.is_empty() => {
                found.push((world, release, path))
            }
            Some((path, Status::Present)) => {
                found.push((world, release, path));
                break;
            }
            _ => {}
        }
    }
    found
}

/// The definitions that the history records as the old or the new name of `path`.
pub(super) fn renames_of(
    libraries: &LibraryContext,
    library: LibraryId,
    path: &ApiPath,
) -> Vec<(Link, ApiPath)> {
    let renames = libraries.world.context.library(library).history().renames();
    let links = renames.filter_map(|rename| {
        let pairs = [(&rename.old, &rename.new), (&rename.new, &rename.old)];
        let (_, other) = pairs.into_iter().find(|(one, _)| *one == path)?;
        let link = match rename.evidence {
            RenameEvidence::Forwards => Link::Forwards,
            RenameEvidence::SameBody => Link::SameBody,
        };
        Some((link, other.clone()))
    });
    links.collect()
}
