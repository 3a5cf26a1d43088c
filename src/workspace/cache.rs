//! The checker's reports from earlier runs, one stored file for each checked one, and each
//! project's index of words.
//!
//! The checker does no I/O: a report follows from the binary, the code, the rules, and what the
//! project answered. An entry keeps the questions, and holds for as long as they get the same
//! answers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{env, fs};

use pep440_rs::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::index::KeysByCode;
use super::memo::Memo;
use crate::check::CheckReport;
use crate::lifecycle::cache_folder;
use crate::resolve::{Breakage, EntryPoint, Library, Occurrence, ProjectView};
use crate::source::{Digest, Document};
use crate::syntax::Tree;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Entries of files that were deleted or moved would otherwise pile up.
const DAYS_KEPT: u32 = 30;

pub(super) struct Cache {
    folder: PathBuf,
    /// Identifies the running binary, and so also the bundled data and the format of the entries.
    binary: Digest,
    modules: Memo<PathBuf, Digest>,
    is_prepared: Once,
}

/// One file in its project.
pub(super) struct FileToCheck<'a> {
    pub(super) document: &'a Document,
    pub(super) rules: Digest,
    pub(super) project: &'a dyn ProjectView,
    /// The code that [`ProjectView::parse_module`] would parse.
    pub(super) code_of: &'a dyn Fn(&Path) -> Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
struct CacheEntry {
    answers: BTreeMap<ProjectQuery, Digest>,
    report: CheckReport,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum ProjectQuery {
    Library(String),
    Distribution(String),
    Lacks(String),
    /// Stands for all the entry points behind which nothing fails.
    NoBreakages,
    Breakages(EntryPoint),
    Module {
        dotted: String,
        level: usize,
        importer: PathBuf,
    },
    Search(Occurrence, String),
    PythonVersion,
}

impl Cache {
    /// `None` if the running binary cannot be told from others.
    pub(super) fn open() -> Option<Self> {
        let path = env::current_exe().ok()?;
        let metadata = path.metadata().ok()?;
        let binary = (env!("CARGO_PKG_VERSION"), &path, metadata.len(), metadata.modified().ok()?);
        Some(Self {
            folder: cache_folder().join("results"),
            binary: Digest::of(format!("{binary:?}")),
            modules: Memo::default(),
            is_prepared: Once::new(),
        })
    }

    pub(super) fn report(
        &self,
        subject: &FileToCheck,
        check: impl FnOnce(&dyn ProjectView) -> CheckReport,
    ) -> CheckReport {
        let FileToCheck { document, project, .. } = *subject;
        let path = self.entry_for(document.path());
        let key = self.binary.and(subject.rules).and(Digest::of(&**document.code()));
        if let Some(entry) =
            load::<CacheEntry>(&path, key).filter(|entry| self.holds(entry, subject))
        {
            debug!("the cached report still holds");
            return entry.report;
        }
        let recorder = Recorder { project, answers: RefCell::default() };
        let report = check(&recorder);
        let entry = CacheEntry { answers: recorder.answers.into_inner(), report };
        self.keep(&path, key, &entry);
        entry.report
    }

    pub(super) fn index_of(&self, project: &Path) -> KeysByCode {
        load(&self.entry_for(project), self.binary).unwrap_or_default()
    }

    pub(super) fn keep_index(&self, project: &Path, index: &KeysByCode) {
        self.keep(&self.entry_for(project), self.binary, index);
    }

    fn entry_for(&self, path: &Path) -> PathBuf {
        self.folder.join(digest_of_path(path).to_string())
    }

    fn keep(&self, path: &Path, key: Digest, entry: &impl Serialize) {
        self.is_prepared.call_once(|| self.prepare());
        // A cache that cannot be written costs only time.
        let _ = save(path, key, entry);
    }

    fn holds(&self, entry: &CacheEntry, subject: &FileToCheck) -> bool {
        let read = |module: &Path| (subject.code_of)(module).map(|code| Digest::of(&*code));
        let digest = |module: &Path| self.modules.get(module, || read(module).unwrap_or_default());
        entry.report.modules.iter().all(|(module, then)| digest(module) == *then)
            && entry.answers.iter().all(|(query, then)| query.ask(subject.project) == *then)
    }

    /// Makes the folder, and clears out old entries once a day.
    fn prepare(&self) {
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        let mark = self.folder.join("cleared");
        if fs::create_dir_all(&self.folder).is_err() || age(&mark).is_some_and(|age| age < DAY) {
            return;
        }
        let _ = fs::write(mark, "The time of this file is when old entries were last removed.\n");
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if age(&entry.path()).is_some_and(|age| age > DAYS_KEPT * DAY) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// The checksum covers the key too, so one test turns away stale, torn and foreign entries.
fn load<T: DeserializeOwned>(path: &Path, key: Digest) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (checksum, body) = postcard::take_from_bytes::<Digest>(&bytes).ok()?;
    if checksum != key.and(Digest::of(body)) {
        return None;
    }
    postcard::from_bytes(body).ok()
}

fn save(path: &Path, key: Digest, entry: &impl Serialize) -> anyhow::Result<()> {
    let body = postcard::to_stdvec(entry)?;
    let checksum = postcard::to_stdvec(&key.and(Digest::of(&body)))?;
    Ok(fs::write(path, [checksum, body].concat())?)
}

impl ProjectQuery {
    fn ask(&self, project: &dyn ProjectView) -> Digest {
        match self {
            Self::Library(name) => digest_of_library(project.library(name).as_deref()),
            Self::Distribution(name) => digest_of_library(project.distribution(name).as_deref()),
            Self::Lacks(name) => Digest::of([u8::from(project.surely_lacks(name))]),
            Self::NoBreakages => project.breakages_digest(),
            Self::Breakages(entry) => digest_of_breakages(&project.breakages(entry)),
            Self::Module { importer, level, dotted } => {
                digest_of_module(project.find_module(importer, *level, dotted).as_deref())
            }
            Self::Search(occurrence, name) => digest_of_paths(&project.search(*occurrence, name)),
            Self::PythonVersion => digest_of_version(project.python_version().as_ref()),
        }
    }
}

fn digest_of_library(library: Option<&Library>) -> Digest {
    library.map_or_else(Digest::default, |Library { history, pin, has_plugins, guests }| {
        history.digest().and(Digest::of(format!("{pin:?} {has_plugins} {guests:?}")))
    })
}

fn digest_of_breakages(breakages: &[Breakage]) -> Digest {
    Digest::of(format!("{breakages:?}"))
}

fn digest_of_module(module: Option<&Path>) -> Digest {
    module.map_or_else(Digest::default, digest_of_path)
}

fn digest_of_path(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}

fn digest_of_paths(paths: &[Arc<Path>]) -> Digest {
    paths.iter().fold(Digest::default(), |all, path| all.and(digest_of_path(path)))
}

fn digest_of_version(version: Option<&Version>) -> Digest {
    Digest::of(format!("{version:?}"))
}

/// A project view that records each query and its answer.
struct Recorder<'a> {
    project: &'a dyn ProjectView,
    answers: RefCell<BTreeMap<ProjectQuery, Digest>>,
}

impl Recorder<'_> {
    fn note(&self, query: ProjectQuery, answer: Digest) {
        self.answers.borrow_mut().insert(query, answer);
    }
}

impl ProjectView for Recorder<'_> {
    fn library(&self, import_name: &str) -> Option<Arc<Library>> {
        let library = self.project.library(import_name);
        self.note(
            ProjectQuery::Library(import_name.to_owned()),
            digest_of_library(library.as_deref()),
        );
        library
    }

    fn distribution(&self, name: &str) -> Option<Arc<Library>> {
        let library = self.project.distribution(name);
        self.note(
            ProjectQuery::Distribution(name.to_owned()),
            digest_of_library(library.as_deref()),
        );
        library
    }

    fn surely_lacks(&self, distribution: &str) -> bool {
        let lacks = self.project.surely_lacks(distribution);
        self.note(ProjectQuery::Lacks(distribution.to_owned()), Digest::of([u8::from(lacks)]));
        lacks
    }

    fn breakages(&self, entry: &EntryPoint) -> Arc<[Breakage]> {
        let breakages = self.project.breakages(entry);
        if breakages.is_empty() {
            self.note(ProjectQuery::NoBreakages, self.project.breakages_digest());
        } else {
            self.note(ProjectQuery::Breakages(entry.clone()), digest_of_breakages(&breakages));
        }
        breakages
    }

    fn find_module(&self, importer: &Path, level: usize, dotted: &str) -> Option<Arc<Path>> {
        let module = self.project.find_module(importer, level, dotted);
        let (importer, dotted) = (importer.to_owned(), dotted.to_owned());
        self.note(
            ProjectQuery::Module { importer, level, dotted },
            digest_of_module(module.as_deref()),
        );
        module
    }

    /// This is not recorded, since files share summaries and only the first would ask. The report
    /// lists its modules instead.
    fn parse_module(&self, module: &Path) -> Option<Tree> {
        self.project.parse_module(module)
    }

    fn search(&self, occurrence: Occurrence, name: &str) -> Arc<[Arc<Path>]> {
        let paths = self.project.search(occurrence, name);
        self.note(ProjectQuery::Search(occurrence, name.to_owned()), digest_of_paths(&paths));
        paths
    }

    fn python_version(&self) -> Option<Version> {
        let version = self.project.python_version();
        self.note(ProjectQuery::PythonVersion, digest_of_version(version.as_ref()));
        version
    }
}
