//! The libraries and project modules that the analysis of one file has met so far.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;
use text_size::TextRange;

use super::summary::{Summary, UseId};
use super::{Library, Pin, Project, Summaries, is_within};
use crate::lifecycle::{ApiPath, Coverage, History, ReleaseIndex, stdlib};
use crate::source::Digest;
use crate::syntax::Tree;

/// An import name has at most so many parts, one more than in `opentelemetry.exporter.otlp.proto.grpc`.
pub(super) const MAX_NAMESPACE_DEPTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LibraryId(usize);

/// A library, and the read releases that stand for its pin.
pub(crate) struct PinnedLibrary {
    pub(crate) id: LibraryId,
    library: Arc<Library>,
    /// The release in which code is evaluated. `None` if nothing is known of the pinned one.
    pub(crate) release: Option<ReleaseIndex>,
    /// Other releases that must agree with any finding.
    pub(crate) witnesses: Vec<ReleaseIndex>,
    /// The pinned release has no name that these releases lack.
    pub(crate) is_fully_known: bool,
}

pub(super) struct Module {
    pub(super) id: usize,
    pub(super) path: Arc<Path>,
    pub(super) summary: Arc<Summary>,
}

pub(crate) struct Context<'p> {
    pub(super) project: &'p dyn Project,
    summaries: &'p Summaries,
    libraries: FrozenVec<Box<PinnedLibrary>>,
    library_ids: RefCell<FxHashMap<String, Option<LibraryId>>>,
    /// The checked file comes first.
    modules: FrozenVec<Box<Module>>,
    module_ids: RefCell<FxHashMap<Arc<Path>, usize>>,
}

impl PinnedLibrary {
    fn new(id: LibraryId, library: Arc<Library>) -> Self {
        let history = &library.history;
        let (mut releases, is_fully_known) = match &library.pin {
            Pin::Declared { version, .. } => match history.coverage(version) {
                Coverage::Exact(release) => (vec![release], true),
                Coverage::WithinSeries(older, newer) => (vec![newer, older], true),
                Coverage::BetweenSeries(older, newer) => (vec![newer, older], false),
                Coverage::After(newest) => (vec![newest], false),
                Coverage::Before => (Vec::new(), false),
            },
            Pin::Dependency { allowed } => {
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

    pub(crate) fn pin(&self) -> &Pin {
        &self.library.pin
    }
}

impl<'p> Context<'p> {
    pub(crate) fn new(
        path: &Path,
        tree: &Tree,
        project: &'p dyn Project,
        summaries: &'p Summaries,
    ) -> Self {
        let path = Arc::from(path);
        let file = Module { id: 0, summary: summaries.checked(&path, tree), path };
        Self {
            project,
            summaries,
            libraries: FrozenVec::new(),
            library_ids: RefCell::default(),
            module_ids: RefCell::new([(file.path.clone(), 0)].into_iter().collect()),
            modules: FrozenVec::from(vec![Box::new(file)]),
        }
    }

    /// The checked file's uses of names and calls, in the order in which Python meets them.
    pub(crate) fn uses(&self) -> std::ops::Range<UseId> {
        0..self.file().summary.uses.len()
    }

    pub(crate) fn first_too_deep(&self) -> Option<TextRange> {
        self.file().summary.too_deep
    }

    /// The statements that were skipped for a syntax error which no repair could take out.
    pub(crate) fn broken_statements(&self) -> &[TextRange] {
        &self.file().summary.broken
    }

    pub(crate) fn file_has_name(&self, name: &str) -> bool {
        self.file().summary.names.contains(name)
    }

    /// A use and, if it is a call, the lookup of its callee. One release may fail at the lookup
    /// and another at the call.
    pub(crate) fn with_callee(&self, used: UseId) -> impl Iterator<Item = UseId> {
        let uses = &self.file().summary.uses;
        let mut earlier =
            (0..used).rev().take_while(|&at| uses[at].range.start() >= uses[used].range.start());
        earlier.find(|&at| uses[at].range == uses[used].range).into_iter().chain([used])
    }

    pub(crate) fn library(&self, id: LibraryId) -> &PinnedLibrary {
        &self.libraries[id.0]
    }

    pub(crate) fn libraries(&self) -> Vec<&PinnedLibrary> {
        self.libraries.iter().collect()
    }

    pub(crate) fn library_named(&self, import_name: &str) -> Option<&PinnedLibrary> {
        let known = self.library_ids.borrow().get(import_name).copied();
        let id = known.unwrap_or_else(|| {
            let is_python = import_name.split('.').next().is_some_and(stdlib::is_module);
            let library = if is_python { None } else { self.project.library(import_name) };
            let id = library.map(|library| self.register(library));
            self.library_ids.borrow_mut().insert(import_name.to_owned(), id);
            id
        });
        Some(self.library(id?))
    }

    /// The library that installs the module in which this path lies.
    pub(crate) fn library_of(&self, path: &ApiPath) -> Option<&PinnedLibrary> {
        let module = path.module();
        let host = self.outermost_library(module)?;
        let guests = host.library.guests.iter().filter(|guest| is_within(module, guest));
        match guests.max_by_key(|guest| guest.len()) {
            Some(guest) => self.library_named(guest),
            None => Some(host),
        }
    }

    /// Whether this is a module that one distribution puts in another's package, or a folder on
    /// the way to one. It exists even if neither's history has it.
    pub(super) fn leads_to_guest(&self, path: &ApiPath) -> bool {
        let Some(host) = self.outermost_library(path.module()) else { return false };
        host.library.guests.iter().any(|guest| is_within(guest, path.as_str()))
    }

    fn outermost_library(&self, module: &str) -> Option<&PinnedLibrary> {
        let ends = (0..module.len()).filter(|&at| module.as_bytes()[at] == b'.');
        let ends = ends.chain([module.len()]);
        ends.take(MAX_NAMESPACE_DEPTH).find_map(|end| self.library_named(&module[..end]))
    }

    pub(super) fn distribution(&self, name: &str) -> Option<LibraryId> {
        Some(self.register(self.project.distribution(name)?))
    }

    /// One library may install several import names.
    fn register(&self, library: Arc<Library>) -> LibraryId {
        let name = library.history.distribution();
        let known = self.libraries.iter().find(|known| known.history().distribution() == name);
        known.map(|known| known.id).unwrap_or_else(|| {
            let id = LibraryId(self.libraries.len());
            self.libraries.push(Box::new(PinnedLibrary::new(id, library.clone())));
            id
        })
    }

    /// The project's other modules that were read so far, each with the digest of its code.
    pub(crate) fn modules_read(&self) -> Vec<(Arc<Path>, Digest)> {
        let others = self.modules.iter().skip(1);
        others.map(|module| (module.path.clone(), module.summary.digest)).collect()
    }

    pub(super) fn file(&self) -> &Module {
        &self.modules[0]
    }

    pub(super) fn module(&self, path: &Arc<Path>) -> &Module {
        let next = self.modules.len();
        let id = *self.module_ids.borrow_mut().entry(path.clone()).or_insert(next);
        if id == next {
            let summary = self.summaries.imported(path, self.project);
            self.modules.push(Box::new(Module { id, path: path.clone(), summary }));
        }
        &self.modules[id]
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}
