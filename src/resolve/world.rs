//! The choice of releases under which code is evaluated.

use std::cell::RefCell;
use std::fmt;

use pep440_rs::Version;

use super::context::Context;
use super::pinned_library::LibraryId;
use super::project::LibraryPin;
use crate::lifecycle::{
    ApiPath, Kind, Lookup, Module, ReleaseIndex, Status, Symbol, Symbols, stdlib,
};
use crate::pins::series;

/// Stands for a module that exists, though no history has it.
static UNREAD_MODULE: Symbol = Symbol {
    kind: Kind::Module(Module { is_open: true, has_open_path: true, exports: None }),
    status: Status::Present,
};

/// The releases under which code is evaluated: every library at its pin, except at most one.
pub(crate) struct World<'c> {
    pub(crate) context: &'c Context<'c>,
    /// The library that is not at its pin, and its release.
    moved: Option<(LibraryId, ReleaseIndex)>,
    /// Whether the moved release only stands in for the pinned one. Tests of the version then still
    /// see the pinned version.
    keeps_version: bool,
    /// The libraries whose symbols were asked for so far.
    consulted: RefCell<Vec<LibraryId>>,
}

impl<'c> World<'c> {
    pub(crate) fn pinned(context: &'c Context<'c>) -> Self {
        Self { context, moved: None, keeps_version: true, consulted: RefCell::default() }
    }

    /// The world in which the project pins this release instead.
    pub(crate) fn at(context: &'c Context<'c>, library: LibraryId, release: ReleaseIndex) -> Self {
        Self { keeps_version: false, ..Self::witness(context, library, release) }
    }

    /// The world in which another of the read releases stands for a library's pin.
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

    /// Whether the library's release here has no name that its history lacks.
    pub(crate) fn is_fully_known(&self, library: LibraryId) -> bool {
        self.is_moved(library) || self.context.library(library).is_fully_known
    }

    /// The other read releases that stand for the library's release here.
    pub(crate) fn witnesses(&self, library: LibraryId) -> &[ReleaseIndex] {
        if self.is_moved(library) { &[] } else { &self.context.library(library).witnesses }
    }

    fn is_moved(&self, library: LibraryId) -> bool {
        !self.keeps_version && self.moved.is_some_and(|(moved, _)| moved == library)
    }

    /// `import name`, for a name that is a library's own outermost one in some release.
    pub(super) fn import(&self, import_name: &str) -> Lookup<'_> {
        if let Some(found) = self.follow(&ApiPath::new(import_name)) {
            return Lookup::Found(found);
        }
        let Some(library) = self.context.library_named(import_name) else { return Lookup::Unknown };
        match self.release(library.id) {
            Some(release) if library.lacks(release, import_name) => Lookup::Absent(None),
            _ => Lookup::Unknown,
        }
    }

    /// What the library's `__version__` says; `None` if that isn't known.
    pub(super) fn version(&self, library: LibraryId) -> Option<&'c Version> {
        let pinned = self.context.library(library);
        match (self.moved, pinned.pin()) {
            (Some((moved, release)), _) if moved == library && !self.keeps_version => {
                Some(&pinned.history().release(release).version)
            }
            (_, LibraryPin::Declared { version, .. }) => Some(version),
            (_, LibraryPin::Dependency { .. }) => None,
        }
    }

    /// The read releases of Python that the project may be running here. It is empty if the patch
    /// release is known.
    pub(super) fn possible_pythons(&self) -> Vec<ReleaseIndex> {
        let Some(python) = self.context.python() else { return Vec::new() };
        match self.context.project.python_version() {
            _ if self.is_moved(python.id) => Vec::new(),
            Some(version) if version.release().len() > 2 => Vec::new(),
            Some(version) => {
                let history = python.history();
                let is_in_series =
                    |&at: &usize| series(&history.release(at).version) == series(&version);
                (0..history.releases().len()).filter(is_in_series).collect()
            }
            None => python.allowed_releases(),
        }
    }

    /// What `sys.version_info` may say here. It is empty if nothing is known.
    pub(super) fn python_versions(&self) -> Vec<Version> {
        let python = self.context.python();
        if let Some(python) = python
            && self.is_moved(python.id)
        {
            return Vec::from_iter(self.version(python.id).cloned());
        }
        if let Some(version) = self.context.project.python_version() {
            return vec![version];
        }
        let Some(python) = python else { return Vec::new() };
        let allowed = python.allowed_releases().into_iter();
        let mut versions: Vec<_> =
            allowed.map(|at| python.history().release(at).version.clone()).collect();
        versions.dedup_by_key(|version| series(version));
        versions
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

    fn stored_symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        let library = self.context.library_of(path)?;
        if !self.consulted.borrow().contains(&library.id) {
            self.consulted.borrow_mut().push(library.id);
        }
        library.history().symbol(self.release(library.id)?, path)
    }
}

impl Symbols for World<'_> {
    /// A library's aliases and bases end where Python begins. What the library lacks then depends on
    /// its own release alone.
    fn leads(&self, start: &ApiPath, to: &ApiPath) -> bool {
        !stdlib::has_path(to) || stdlib::has_path(start)
    }

    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        match self.stored_symbol(path) {
            None if path.is_module() && self.context.leads_to_guest(path) => Some(&UNREAD_MODULE),
            stored => stored,
        }
    }
}

impl fmt::Display for World<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((library, release)) = self.moved else { return out.write_str("pins") };
        let history = self.context.library(library).history();
        write!(out, "{} {}", history.distribution(), history.release(release).version)
    }
}
