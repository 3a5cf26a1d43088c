//! What the analysis asks of the project around a file, since it does no I/O itself.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use pep440_rs::{Version, VersionSpecifiers};

use super::breakage::{Breakage, EntryPoint};
use super::occurrences::Occurrence;
use crate::lifecycle::{History, Release, ReleaseIndex};
use crate::pins::{normalize_name, requirement_name};
use crate::source::Digest;
use crate::syntax::Tree;

/// The project as one file sees it. The same questions come up for file after file, so an
/// implementation should cache its answers.
pub(crate) trait ProjectView {
    /// The library that installs this import name, if it has both a pin and a history.
    ///
    /// The name is top-level (`yaml`). If that gives `None`, longer ones (`google.protobuf`) are
    /// asked for, in case it is a shared namespace. So are a library's [guests](Library::guests).
    fn library(&self, import_name: &str) -> Option<Arc<Library>>;

    /// Like `library`(Self::library), by a distribution's name as code spells it (`PyYAML`).
    fn distribution(&self, name: &str) -> Option<Arc<Library>>;

    /// Whether nothing that the project installs can bring this distribution, by its normalised name.
    fn surely_lacks(&self, _distribution: &str) -> bool {
        false
    }

    /// What surely fails in the dependencies once the code enters them here.
    fn breakages(&self, _entry: &EntryPoint) -> Arc<[Breakage]> {
        Arc::default()
    }

    /// Changes whenever an entry point without [`breakages`](Self::breakages) may get one.
    fn breakages_digest(&self) -> Digest {
        Digest::default()
    }

    /// The project's own module that `importer` gets for `dotted` after `level` leading dots.
    ///
    /// `dotted` is empty in `from . import x`. The answer identifies the module: its file, a
    /// package's `__init__.py`, or the folder of a package without one. It shadows any library, so
    /// a mere folder must not be the answer for the name of a library.
    fn find_module(&self, importer: &Path, level: usize, dotted: &str) -> Option<Arc<Path>>;

    /// The source of a module that `find_module` gave; `None` for a folder or an unreadable file.
    fn parse_module(&self, module: &Path) -> Option<Tree>;

    /// The project's Python files in whose text the name occurs in this way, sorted by path.
    fn search(&self, occurrence: Occurrence, name: &str) -> Arc<[Arc<Path>]>;

    /// The Python that the code runs under, if it is known. It may lack a patch number.
    fn python_version(&self) -> Option<Version>;
}

/// A library's history, and which of its releases the project may run under.
pub(crate) struct Library {
    pub(crate) history: Arc<History>,
    pub(crate) pin: LibraryPin,
    /// Whether the project has a package that is named like a plugin of this library. A plugin may
    /// add names to the library's top level.
    pub(crate) has_plugins: bool,
    /// The modules that other distributions install inside its packages. Each is an import name.
    pub(crate) guests: Vec<String>,
}

impl Library {
    /// Whether installing this release surely doesn't give an import name that another one has.
    pub(crate) fn lacks(&self, release: ReleaseIndex, import_name: &str) -> bool {
        let here = self.history.release(release);
        let is_related =
            |given: &String| is_within(given, import_name) || is_within(import_name, given);
        // A release with no code of its own only installs other distributions, which may give the
        // name.
        if here.import_names.is_empty() || here.import_names.iter().any(is_related) {
            return false;
        }
        let has_it = |(_, other): &(usize, &Release)| {
            other.import_names.iter().any(|given| given == import_name)
        };
        let suppliers = self.history.releases().enumerate().filter(has_it);
        let Some((_, nearest)) = suppliers.min_by_key(|(at, _)| at.abs_diff(release)) else {
            return false;
        };
        // If the release has gained a dependency, that one may give the name now.
        possible_heirs(here, import_name).is_subset(&possible_heirs(nearest, import_name))
    }
}

/// The dependencies that might give an import name in the release's place: all that it always
/// requires, and those of its extras that are named like the module.
fn possible_heirs(release: &Release, import_name: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in release.requires.iter() {
        let name = requirement_name(line);
        if !line.contains("extra ==") || name.contains(&normalize_name(import_name)) {
            names.insert(name);
        }
    }
    names
}

/// Whether a dotted name is this package, or lies inside it.
pub(crate) fn is_within(name: &str, package: &str) -> bool {
    name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Which releases of a library the project may run under.
#[derive(Clone, Debug)]
pub(crate) enum LibraryPin {
    /// The project pins the library itself, or has it installed.
    Declared {
        /// The version that errors are judged at. It need not be one that the history has read.
        version: Version,
        /// An explicit range, for `outside-range`. `None` for an exact pin or a bare name.
        range: Option<VersionSpecifiers>,
        /// What messages put in brackets, such as `pinned: 2.1.4` or `installed: 2.1.4`.
        label: String,
    },
    /// The library is only a dependency of a pinned one. What is wrong in every allowed release is
    /// reported.
    Dependency { allowed: VersionSpecifiers },
}
