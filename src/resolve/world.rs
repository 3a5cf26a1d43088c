//! One release of each library.

use std::cell::RefCell;

use pep440_rs::Version;

use super::{Context, LibraryId, Pin};
use crate::lifecycle::{ApiPath, ReleaseIndex, Symbol, Symbols};

/// Every library at its pin, except at most one.
pub(crate) struct World<'c> {
    pub(crate) context: &'c Context<'c>,
    moved: Option<(LibraryId, ReleaseIndex)>,
    /// The moved release only stands in for the pinned one, whose version guards still see.
    keeps_version: bool,
    consulted: RefCell<Vec<LibraryId>>,
}

impl<'c> World<'c> {
    pub(crate) fn pinned(context: &'c Context<'c>) -> Self {
        Self { context, moved: None, keeps_version: true, consulted: RefCell::default() }
    }

    /// As if the project pinned this release.
    pub(crate) fn at(context: &'c Context<'c>, library: LibraryId, release: ReleaseIndex) -> Self {
        Self { keeps_version: false, ..Self::witness(context, library, release) }
    }

    /// With another of the read releases that stand for a library's pin.
    pub(crate) fn witness(
        context: &'c Context<'c>,
        library: LibraryId,
        release: ReleaseIndex,
    ) -> Self {
        Self { moved: Some((library, release)), ..Self::pinned(context) }
    }

    pub(crate) fn release(&self, library: LibraryId) -> Option<ReleaseIndex> {
        match self.moved {
            Some((moved, release)) if moved == library => Some(release),
            _ => self.context.library(library).release,
        }
    }

    /// What the library's `__version__` says; `None` if that isn't known.
    pub(super) fn version(&self, library: LibraryId) -> Option<&'c Version> {
        let pinned = self.context.library(library);
        match (self.moved, pinned.pin()) {
            (Some((moved, release)), _) if moved == library && !self.keeps_version => {
                Some(&pinned.history().release(release).version)
            }
            (_, Pin::Declared { version, .. }) => Some(version),
            (_, Pin::Dependency { .. }) => None,
        }
    }

    /// The libraries whose symbols a question needs, in the order in which it asks for them.
    pub(super) fn libraries_behind(&self, ask: impl FnOnce(&Self)) -> Vec<LibraryId> {
        let fresh = Self { consulted: RefCell::default(), ..*self };
        ask(&fresh);
        fresh.consulted.take()
    }

    /// The libraries whose symbols were asked for so far.
    pub(crate) fn consulted(&self) -> Vec<LibraryId> {
        self.consulted.borrow().clone()
    }
}

impl Symbols for World<'_> {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        let library = self.context.library_of(path)?;
        if !self.consulted.borrow().contains(&library.id) {
            self.consulted.borrow_mut().push(library.id);
        }
        library.history().symbol(self.release(library.id)?, path)
    }
}
