//! Joins a project's files to the analysis. All that the fronts share is here, so a front only
//! reads its input, calls a method of [`Workspace`], and shows the result.
//!
//! # Checking a file
//!
//! 1. `discovery` finds the files to check.
//! 2. [`Workspace::document_scope`] gives a file's [`Scope`]: its `config`, its pins and its
//!    `libraries`. For each library, `resolution` chooses a release, `histories` or `installed`
//!    gives what is known of it, and `providers` says which imports are its own.
//! 3. `analysis` runs the checker, and answers its questions about the project from `modules` and
//!    the `index` of names. `cache` keeps the report for later runs.
//! 4. Each finding becomes a [`Diagnostic`], and `gaps` adds what could not be checked.
//!
//! # Other work
//!
//! | Module | What it gives |
//! |---|---|
//! | [`migration`] | Fixes, migrations, their undoing, and the findings that they leave |
//! | [`insight`] | Explanations, completions, the status of pins, and the impact of a release |
//! | `compat`, `timeline` | The releases that code fits, and the history of a name |
//! | `dependencies`, `broken` | What one dependency breaks in another, and the pins that end that |
//! | `sync` | The releases that some code needs, fetched and read |
//! | [`reports`] | These results as types that serialise to JSON |
//! | [`logging`] | The log behind `--verbose` and the server's `logLevel` |
//!
//! This layer reads projects and writes only to the cache and the user's settings. A front applies the patches.

mod analysis;
mod broken;
mod cache;
mod compat;
mod config;
mod dependencies;
mod diagnostic;
mod discovery;
mod gaps;
mod guesses;
mod histories;
mod imports;
mod index;
pub(crate) mod insight;
mod installed;
mod libraries;
pub(crate) mod logging;
mod memo;
pub(crate) mod migration;
mod modules;
mod options;
mod paths;
mod providers;
mod python_release;
mod release;
pub(crate) mod reports;
mod resolution;
mod search;
mod standard_modules;
mod supply;
mod sync;
mod sync_request;
mod timeline;
mod user_settings;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tracing::debug;

pub(crate) use analysis::{ANALYSIS_STACK_BYTES, FileReport};
pub(crate) use compat::{Bound, Compatibility, Fit};
pub(crate) use diagnostic::{Diagnostic, FileError, PinFix, sort_diagnostics};
pub(crate) use discovery::DiscoveredFiles;
pub(crate) use histories::{Known, Origin};
pub(crate) use options::Options;
pub(crate) use paths::is_code;
pub(crate) use release::Knowledge;
pub(crate) use sync::{SyncExtent, SyncOptions, SyncResults, TriedSyncs};
pub(crate) use timeline::{Span, Timeline};
pub(crate) use user_settings::UserSettings;

use crate::pins::{self, FileProblem, Project};
use crate::resolve::Summaries;
use crate::source::{Document, Files, ReadError};
use cache::Cache;
use config::Config;
use dependencies::{Breakages, PinConflict};
use histories::Histories;
use index::Index;
use installed::Installations;
use libraries::Libraries;
use memo::Memo;
use modules::KnownModules;
use paths::affects_scope;

/// Everything that has been read so far. Threads may share it. All paths are absolute.
pub(crate) struct Workspace {
    options: Options,
    /// The view of the disk that `scopes` came from. It is apart from `sources` so that an edit to
    /// code does not reload any pins.
    pin_files: Files,
    sources: Files,
    scopes: Memo<PathBuf, Arc<Scope>>,
    histories: Arc<Histories>,
    installations: Arc<Installations>,
    summaries: Summaries,
    modules: KnownModules,
    index: Arc<Index>,
    cache: Option<Cache>,
}

/// The configuration, pins and libraries that some files have in common.
pub(crate) struct Scope {
    config: Arc<Config>,
    pub(crate) project: Arc<Project>,
    pub(crate) libraries: Libraries,
    ignores_dependencies: bool,
    breakages: Arc<Breakages>,
    /// Those of the scripts and notebooks with their own pins, whose scopes last for one check.
    breakages_below: Memo<String, Arc<Breakages>>,
    conflicts: OnceLock<Vec<PinConflict>>,
}

impl Scope {
    /// Mistakes in the configuration. What could be read of it is in force.
    pub(crate) fn configuration_errors(&self) -> &[FileProblem] {
        &self.config.errors
    }
}

impl Workspace {
    pub(crate) fn new(options: Options) -> Self {
        Self {
            pin_files: Files::default(),
            sources: Files::default(),
            scopes: Memo::default(),
            histories: Arc::new(Histories::new(Arc::default())),
            installations: Arc::new(Installations::new(options.never_waits)),
            summaries: Summaries::default(),
            modules: KnownModules::default(),
            index: Arc::default(),
            cache: if options.caches_results { Cache::open() } else { None },
            options,
        }
    }

    /// What has gone wrong with the database or an installed library since this was last asked.
    pub(crate) fn take_notes(&self) -> Vec<String> {
        self.histories.notes.take()
    }

    pub(crate) fn known_names(&self) -> Vec<String> {
        Vec::from_iter(self.histories.names())
    }

    pub(crate) fn known(&self, distribution: &str) -> Arc<Known> {
        self.histories.known(distribution)
    }

    /// Takes up the releases that were synced or read meanwhile. Gives whether there were any.
    pub(crate) fn update_libraries(&mut self) -> bool {
        let is_outdated = self.histories.is_outdated();
        if is_outdated {
            self.histories = Arc::new(Histories::new(self.histories.notes.clone()));
        }
        let has_news = self.installations.take_news() || is_outdated;
        if has_news {
            self.scopes = Memo::default();
        }
        has_news
    }

    pub(crate) fn read_code(&self, path: &Path) -> Result<Arc<Document>, ReadError> {
        self.sources.code(path)
    }

    pub(crate) fn folder_scope(&self, folder: &Path) -> Arc<Scope> {
        let decides = |folder: &&Path| {
            let listing = self.pin_files.list(folder);
            listing.files.iter().chain(&listing.folders).any(|name| affects_scope(name))
        };
        self.scopes.get(folder, || {
            // Most folders have no say, and share the scope of one above.
            match folder.ancestors().find(decides).or(folder.ancestors().last()) {
                Some(above) if above != folder => self.folder_scope(above),
                _ => {
                    let config = Arc::new(Config::nearest(&self.pin_files, folder));
                    let settings = config.pin_settings(&self.options);
                    let project = Project::load(&self.pin_files, folder, &settings);
                    debug!(
                        folder = %folder.display(),
                        root = ?project.root,
                        pins = project.pins.len(),
                        python = %project.python.version,
                        "found a project"
                    );
                    self.new_scope(config, project, Arc::default())
                }
            }
        })
    }

    /// The scope of the document's folder, unless it is a script or a notebook with its own pins.
    pub(crate) fn document_scope(&self, document: &Arc<Document>) -> Arc<Scope> {
        let shared = self.folder_scope(document.folder());
        match shared.project.for_document(&self.pin_files, document) {
            Some(project) => {
                let breakages = shared.breakages_below.get(&Breakages::key(&project), Arc::default);
                self.new_scope(shared.config.clone(), project, breakages)
            }
            None => shared,
        }
    }

    /// Takes the editor's open documents, and forgets what came from the paths that have changed.
    ///
    /// Gives whether the findings in any other file may change.
    pub(crate) fn update(&mut self, open: &[Arc<Document>], changed: &[PathBuf]) -> bool {
        let is_stale = changed.iter().any(|path| self.bears_on_scopes(path));
        if is_stale {
            (self.pin_files, self.scopes) = Default::default();
            self.index.clear();
        }
        self.pin_files = self.pin_files.with_unsaved(open.iter().cloned());
        self.sources = self.sources.with_unsaved(open.iter().cloned());
        self.modules = KnownModules::default();
        changed.iter().for_each(|path| self.summaries.invalidate(path));
        let changes_a_search = self.index.update(open, changed);
        // A module that exists only in the editor may have come or gone.
        is_stale
            || changes_a_search
            || changed
                .iter()
                .any(|path| self.sources.has_seen(path) || (is_code(path) && !path.exists()))
    }

    /// The paths that matter and have changed on disk since they were read.
    pub(crate) fn changes_on_disk(&self) -> Vec<PathBuf> {
        let mut changes = self.pin_files.changes();
        changes.retain(|path| self.bears_on_scopes(path));
        // A name without an ending may be a package that has come or gone.
        let may_be_module = |path: &PathBuf| is_code(path) || path.extension().is_none();
        let in_code = self.sources.changes().into_iter().chain(self.index.changes_on_disk());
        changes.extend(in_code.filter(may_be_module));
        changes
    }

    fn bears_on_scopes(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
        let is_part_of_environment = name.ends_with("-info")
            || name == "site-packages"
            || pins::parse_python_version(name).is_some();
        self.pin_files.has_seen(path)
            || affects_scope(name)
            || is_part_of_environment
            || path.parent().is_some_and(|folder| folder.ends_with("requirements"))
    }

    fn new_scope(
        &self,
        config: Arc<Config>,
        project: Project,
        breakages: Arc<Breakages>,
    ) -> Arc<Scope> {
        let project = Arc::new(project);
        let libraries = Libraries::new(
            project.clone(),
            self.pin_files.with_unsaved(std::iter::empty()),
            self.histories.clone(),
            self.installations.clone(),
            &self.options,
        );
        Arc::new(Scope {
            config,
            project,
            libraries,
            ignores_dependencies: self.options.ignores_dependencies
                || self.options.assumes_any_release,
            breakages,
            breakages_below: Memo::default(),
            conflicts: OnceLock::new(),
        })
    }
}
