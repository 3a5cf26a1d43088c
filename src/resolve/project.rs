//! What the analysis asks of the project around a file, since it does no I/O itself.

use std::path::Path;
use std::sync::Arc;

use pep440_rs::{Version, VersionSpecifiers};

use crate::lifecycle::History;
use crate::syntax::Tree;

/// The surroundings of one file. The same questions come up for file after file: cache the answers.
pub(crate) trait Project {
    /// The library that installs this import name, if it has both a pin and a history.
    ///
    /// The name is top-level (`yaml`). If that gives `None`, longer ones (`google.protobuf`) are
    /// asked for, in case it is a shared namespace.
    fn library(&self, import_name: &str) -> Option<Arc<Library>>;

    /// Like [`library`](Self::library), by a distribution's name as code spells it (`PyYAML`).
    fn distribution(&self, name: &str) -> Option<Arc<Library>>;

    /// The project's own module that `importer` gets for `dotted` after `level` leading dots.
    ///
    /// `dotted` is empty in `from . import x`. The answer identifies the module: its file, a
    /// package's `__init__.py`, or the folder of a package without one. It shadows any library, so
    /// a mere folder must not be the answer for the name of a library.
    fn find_module(&self, importer: &Path, level: usize, dotted: &str) -> Option<Arc<Path>>;

    /// The source of a module that `find_module` gave; `None` for a folder or an unreadable file.
    fn parse_module(&self, module: &Path) -> Option<Tree>;

    /// The Python that the code runs under, if it is known. It may lack a patch number.
    fn python_version(&self) -> Option<Version>;
}

/// A library's history, and which of its releases the project may run under.
pub(crate) struct Library {
    pub(crate) history: Arc<History>,
    pub(crate) pin: Pin,
    /// The project has a package named as its plugins are, which may add names to its top level.
    pub(crate) has_plugins: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Pin {
    Declared {
        /// The version that errors are judged at. It need not be one that the history has read.
        version: Version,
        /// An explicit range, for `outside-range`. `None` for an exact pin or a bare name.
        range: Option<VersionSpecifiers>,
        /// What messages put in brackets, such as `pinned: 2.1.4` or `installed: 2.1.4`.
        label: String,
    },
    /// Only a dependency of a pinned library. What is wrong in every allowed release is reported.
    Dependency { allowed: VersionSpecifiers },
}
