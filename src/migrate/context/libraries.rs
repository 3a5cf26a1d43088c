//! The libraries of one draft: their pins, their rewrite rules, and where a migration starts.

use pep440_rs::Version;

use super::search_cache::SearchCache;
use crate::check::{Cause, Releases};
use crate::lifecycle::{ApiPath, ReleaseIndex, Status, Symbols};
use crate::migrate::code::prefixes;
use crate::patterns::{RewriteRule, Rulebook};
use crate::resolve::{LibraryId, World};

pub(crate) struct LibraryContext<'a, 'w> {
    /// The project at its pins, which in a migration are the target releases.
    pub(crate) world: &'w World<'w>,
    /// The releases that the code of the current finding was written for. For each library, the
    /// first entry that has it counts.
    pub(crate) starts: Vec<&'a Releases>,
    pub(crate) rulebook: &'a Rulebook,
    /// Whether the project declares a distribution.
    pub(crate) is_declared: &'a dyn Fn(&str) -> bool,
    pub(crate) searches: &'a SearchCache,
}

impl<'a, 'w> LibraryContext<'a, 'w> {
    /// The release of a library that a migration starts from.
    pub(crate) fn starting_release(&self, library: &str) -> Option<Version> {
        self.starts.iter().find_map(|releases| releases.get(library)).cloned()
    }

    /// Whether something holds under each known release that the library's pin allows.
    pub(crate) fn holds_wherever_allowed(
        &self,
        library: LibraryId,
        holds: impl Fn(&World) -> bool,
    ) -> bool {
        let context = self.world.context;
        let releases = context.library(library).allowed_releases();
        World::across(context, library, releases, holds).all(|answer| answer.value)
    }

    /// The releases in which to look for what the code meant, nearest first. In a migration, all
    /// releases on the side of the start come before those on the other side.
    pub(crate) fn releases_to_consult(&self, cause: &Cause) -> Vec<ReleaseIndex> {
        let library = self.world.context.library(cause.library);
        let start = self.starting_release(library.history().distribution());
        let version = |release| &library.history().release(release).version;
        let side = |other: &Version| other.cmp(version(cause.release));
        let mut releases = library.releases_from(cause.release);
        releases.sort_by_key(|&at| {
            start.as_ref().is_some_and(|start| {
                side(start) == side(version(at)).reverse() && at != cause.release
            })
        });
        releases
    }

    /// Whether each part of a dotted name exists, and is not deprecated, in every release that the
    /// pin allows. `None` if no history tells.
    pub(crate) fn is_usable(&self, dotted: &str) -> Option<bool> {
        let library = self.world.context.library_of(&ApiPath::new(dotted))?;
        if library.allowed_releases().is_empty() {
            return None;
        }
        let is_present = |prefix: &str, world: &World| {
            world.resolve_dotted(prefix).is_some_and(|found| *found.status == Status::Present)
        };
        let has_all = |world: &World| prefixes(dotted).all(|prefix| is_present(prefix, world));
        Some(self.holds_wherever_allowed(library.id, has_all))
    }

    /// The rules of the libraries that the file uses.
    pub(crate) fn rules(&self) -> Vec<&'a RewriteRule> {
        let libraries = self.world.context.libraries().into_iter();
        libraries.flat_map(|one| self.rulebook.rules(one.history().distribution())).collect()
    }
}
