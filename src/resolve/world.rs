//! The choice of releases under which code is evaluated.
//!
//! A history may have hundreds of releases, and few of them change what one question reads. So a
//! world notes the releases that agree with its own on all that it was asked, and
//! [`World::across`] skips those. Taking a release's index or version withdraws that knowledge,
//! since the caller may do anything with it.

use std::cell::RefCell;
use std::fmt;

use pep440_rs::Version;

use super::context::Context;
use super::pinned_library::LibraryId;
use super::project::LibraryPin;
use crate::lifecycle::{
    ApiPath, Kind, Lookup, Module, ReleaseIndex, ReleaseRange, Status, Symbol, Symbols, overlap,
    stdlib,
};
use crate::pins::series;

/// Stands for a module that exists, though no history has it.
static UNREAD_MODULE: Symbol = Symbol {
    kind: Kind::Module(Module {
        is_open: true,
        has_open_path: true,
        exports: None,
        imported_on_demand: Vec::new(),
        delegate: None,
        is_loaded: None,
    }),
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
    /// The releases of the moved library that would have given the same answers so far.
    unchanged: RefCell<ReleaseRange>,
}

/// The answer to a question in one release.
pub(crate) struct ReleaseAnswer<T> {
    pub(crate) release: ReleaseIndex,
    /// The releases around it, and itself, that give the same answer.
    pub(crate) unchanged: ReleaseRange,
    pub(crate) value: T,
}

impl<'c> World<'c> {
    pub(crate) fn pinned(context: &'c Context<'c>) -> Self {
        let unchanged = RefCell::new(0..usize::MAX);
        Self { context, moved: None, keeps_version: true, consulted: RefCell::default(), unchanged }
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

    /// Asks a question in these releases, in their order. It skips each release for which an
    /// earlier answer holds.
    pub(crate) fn across<T>(
        context: &'c Context<'c>,
        library: LibraryId,
        releases: impl IntoIterator<Item = ReleaseIndex>,
        ask: impl FnMut(&World<'c>) -> T,
    ) -> impl Iterator<Item = ReleaseAnswer<T>> {
        let count = context.library(library).history().releases().len();
        distinct_answers(count, releases, move |release| Self::at(context, library, release), ask)
    }

    /// Like [`across`](Self::across), for the other releases that stand for a library's pin.
    pub(crate) fn across_witnesses<T>(
        context: &'c Context<'c>,
        library: LibraryId,
        ask: impl FnMut(&World<'c>) -> T,
    ) -> impl Iterator<Item = ReleaseAnswer<T>> {
        let pinned = context.library(library);
        let (count, releases) = (pinned.history().releases().len(), pinned.witnesses.iter());
        let world_at = move |release| Self::witness(context, library, release);
        distinct_answers(count, releases.copied(), world_at, ask)
    }

    /// The answer to a question in each release of a library, oldest first.
    pub(crate) fn in_each_release<T: Clone>(
        context: &'c Context<'c>,
        library: LibraryId,
        ask: impl FnMut(&World<'c>) -> T,
    ) -> Vec<T> {
        let mut values = Vec::new();
        let releases = context.library(library).history().indices();
        for answer in Self::across(context, library, releases, ask) {
            values.resize(answer.unchanged.end, answer.value);
        }
        values
    }

    pub(crate) fn release(&self, library: LibraryId) -> Option<ReleaseIndex> {
        let release = self.untracked_release(library)?;
        self.holds_only_in(library, &(release..release + 1));
        Some(release)
    }

    /// Notes that what was worked out here may differ in the library's other releases.
    pub(crate) fn holds_only_in(&self, library: LibraryId, releases: &ReleaseRange) {
        if self.moved.is_some_and(|(moved, _)| moved == library) {
            self.unchanged.replace_with(|unchanged| overlap(unchanged, releases));
        }
    }

    /// The caller must tell [`holds_only_in`](Self::holds_only_in) how far its use of the index
    /// holds.
    pub(crate) fn untracked_release(&self, library: LibraryId) -> Option<ReleaseIndex> {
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
                self.holds_only_in(library, &(release..release + 1));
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
        let unchanged = self.unchanged.clone();
        let fresh = Self { consulted: RefCell::default(), unchanged, ..*self };
        ask(&fresh);
        self.unchanged.swap(&fresh.unchanged);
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
        self.symbol_in(library.id, path)
    }

    /// What one library stores at exactly this path.
    pub(super) fn symbol_in(&self, library: LibraryId, path: &ApiPath) -> Option<&'c Symbol> {
        let history = self.context.library(library).history();
        let (symbol, unchanged) = history.symbol_span(self.untracked_release(library)?, path);
        self.holds_only_in(library, &unchanged);
        symbol
    }

    /// What the last earlier release that had this path stored there.
    pub(super) fn earlier_symbol(&self, path: &ApiPath) -> Option<&'c Symbol> {
        let library = self.context.library_of(path)?;
        // All releases of a run without the symbol have the same one before them.
        let here = match self.symbol_in(library.id, path) {
            Some(_) => self.release(library.id)?,
            None => self.untracked_release(library.id)?,
        };
        library.history().symbols_before(here, path).next()
    }

    /// The names directly in a module or class, without inherited members and submodules.
    pub(crate) fn children(&self, scope: &ApiPath) -> Vec<(&'c ApiPath, &'c Symbol)> {
        self.listing(scope, scope.child(""))
    }

    pub(crate) fn submodules(&self, package: &ApiPath) -> Vec<(&'c ApiPath, &'c Symbol)> {
        self.listing(package, package.submodule(""))
    }

    fn listing(&self, scope: &ApiPath, prefix: ApiPath) -> Vec<(&'c ApiPath, &'c Symbol)> {
        let Some(library) = self.context.library_of(scope) else { return Vec::new() };
        let Some(release) = self.untracked_release(library.id) else { return Vec::new() };
        let (symbols, unchanged) = library.history().listing(release, prefix);
        self.holds_only_in(library.id, &unchanged);
        symbols
    }
}

fn distinct_answers<'c, T>(
    count: usize,
    releases: impl IntoIterator<Item = ReleaseIndex>,
    world_at: impl Fn(ReleaseIndex) -> World<'c>,
    mut ask: impl FnMut(&World<'c>) -> T,
) -> impl Iterator<Item = ReleaseAnswer<T>> {
    let mut is_answered = vec![false; count];
    releases.into_iter().filter_map(move |release| {
        if is_answered[release] {
            return None;
        }
        let world = world_at(release);
        let value = ask(&world);
        let unchanged = overlap(&world.unchanged.into_inner(), &(0..count));
        is_answered[unchanged.clone()].fill(true);
        Some(ReleaseAnswer { release, unchanged, value })
    })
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
