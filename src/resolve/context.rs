//! The libraries and project modules that the analysis of one file has met so far.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;
use text_size::TextRange;
use tracing::trace;

use super::pinned_library::{LibraryId, PinnedLibrary};
use super::project::{Library, ProjectView, is_within};
use super::summaries::Summaries;
use super::summary::{Summary, Term, TermId, UseId};
use crate::lifecycle::{ApiPath, stdlib};
use crate::source::Digest;
use crate::syntax::Tree;

/// The most parts that a library's import name can have. It is one more than in
/// `opentelemetry.exporter.otlp.proto.grpc`.
pub(super) const MAX_NAMESPACE_DEPTH: usize = 6;

/// One of the project's modules. Its `id` is its number within one `Context`.
pub(super) struct SourceModule {
    pub(super) id: usize,
    pub(super) path: Arc<Path>,
    pub(super) summary: Arc<Summary>,
}

/// What all evaluations of one file share, whatever their releases. Libraries and modules are
/// loaded when they are first asked for.
pub(crate) struct Context<'p> {
    pub(super) project: &'p dyn ProjectView,
    summaries: &'p Summaries,
    libraries: FrozenVec<Box<PinnedLibrary>>,
    library_ids: RefCell<FxHashMap<String, Option<LibraryId>>>,
    python: OnceCell<Option<LibraryId>>,
    /// Stands for Python where the project gives none.
    any_python: Option<Arc<Library>>,
    /// The checked file comes first.
    modules: FrozenVec<Box<SourceModule>>,
    module_ids: RefCell<FxHashMap<Arc<Path>, usize>>,
}

impl<'p> Context<'p> {
    pub(crate) fn new(
        path: &Path,
        tree: &Tree,
        project: &'p dyn ProjectView,
        summaries: &'p Summaries,
    ) -> Self {
        let path = Arc::from(path);
        let file = SourceModule { id: 0, summary: summaries.checked(&path, tree), path };
        Self {
            project,
            summaries,
            libraries: FrozenVec::new(),
            library_ids: RefCell::default(),
            python: OnceCell::new(),
            any_python: None,
            module_ids: RefCell::new([(file.path.clone(), 0)].into_iter().collect()),
            modules: FrozenVec::from(vec![Box::new(file)]),
        }
    }

    /// For describing names, which needs Python's history but no particular release.
    pub(crate) fn with_any_python(self, any_python: Option<Arc<Library>>) -> Self {
        Self { any_python, ..self }
    }

    /// The checked file's uses of names and calls, in the order in which Python meets them.
    pub(crate) fn uses(&self) -> std::ops::Range<UseId> {
        0..self.file().summary.uses.len()
    }

    /// The start of the first code that is nested too deeply to check.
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

    /// Whether one of the libraries met so far may set this name in another.
    pub(super) fn is_patched_by_a_library(&self, path: &ApiPath) -> bool {
        self.libraries.iter().any(|library| {
            let mut releases = library.release.iter().chain(library.witnesses.last());
            releases.any(|&release| library.history().patches(release, path))
        })
    }

    /// The library with this import name, if it has a pin and a history.
    pub(crate) fn library_named(&self, import_name: &str) -> Option<&PinnedLibrary> {
        let known = self.library_ids.borrow().get(import_name).copied();
        let id = known.unwrap_or_else(|| {
            let library = if stdlib::is_within_module(import_name) {
                self.standard_module(import_name)
            } else {
                self.project.library(import_name)
            };
            let id = library.map(|library| self.register(library));
            self.library_ids.borrow_mut().insert(import_name.to_owned(), id);
            id
        });
        Some(self.library(id?))
    }

    /// Python, if the project's version is known and has a history.
    pub(crate) fn python(&self) -> Option<&PinnedLibrary> {
        let id = self.python.get_or_init(|| Some(self.library_named("builtins")?.id));
        Some(self.library((*id)?))
    }

    /// Python, if this is one of its top-level modules, and nothing near the file replaces it.
    fn standard_module(&self, name: &str) -> Option<Arc<Library>> {
        if !stdlib::is_module(name) {
            return None;
        }
        let python = self.project.library(name).or_else(|| self.any_python.clone())?;
        let mut suppliers = stdlib::named_suppliers(name).iter();
        if self.has_own_module(name) || suppliers.any(|supplier| self.shows_supplier(supplier)) {
            return None;
        }
        Some(python)
    }

    fn has_own_module(&self, name: &str) -> bool {
        self.project.find_module(&self.file().path, 0, name).is_some()
    }

    /// Whether the checked file can only run where this distribution is present.
    fn shows_supplier(&self, supplier: &str) -> bool {
        let SourceModule { path, summary, .. } = self.file();
        let is_import = |&import: &TermId| matches!(summary.term(import), Term::Import { name, .. } if **name == *supplier);
        let file_name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        stdlib::runs_with(file_name) == Some(supplier)
            || summary.imports.iter().any(is_import)
            || self.has_own_module(supplier)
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

    /// Gives a library its number. A library with several import names gets only one.
    fn register(&self, library: Arc<Library>) -> LibraryId {
        let name = library.history.distribution();
        let known = self.libraries.iter().find(|known| known.history().distribution() == name);
        if let Some(known) = known {
            return known.id;
        }
        let id = LibraryId(self.libraries.len());
        trace!("{id} is {name}");
        self.libraries.push(Box::new(PinnedLibrary::new(id, library)));
        id
    }

    /// The project's other modules that were read so far, each with the digest of its code.
    pub(crate) fn modules_read(&self) -> Vec<(Arc<Path>, Digest)> {
        let others = self.modules.iter().skip(1);
        others.map(|module| (module.path.clone(), module.summary.digest)).collect()
    }

    /// The checked file.
    pub(super) fn file(&self) -> &SourceModule {
        &self.modules[0]
    }

    pub(super) fn module(&self, path: &Arc<Path>) -> &SourceModule {
        let next = self.modules.len();
        let id = *self.module_ids.borrow_mut().entry(path.clone()).or_insert(next);
        if id == next {
            let summary = self.summaries.imported(path, self.project);
            self.modules.push(Box::new(SourceModule { id, path: path.clone(), summary }));
        }
        &self.modules[id]
    }
}

impl PartialEq for SourceModule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}
