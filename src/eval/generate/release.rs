//! One release of a library, and what the checker says about code under it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use pep440_rs::Version;
use text_size::TextRange;

use crate::check::{Finding, Rule};
use crate::eval::monitor::{Monitor, Progress};
use crate::eval::python::Interpreter;
use crate::eval::snippet::{self, Pinned};
use crate::lifecycle::{ApiPath, Found, History, HistoryFile, Kind, Status, Symbol, Symbols};
use crate::mine::{
    Catalog, Installer, ReleaseFiles, SyncRequest, Syncer, is_covered, read_release,
};
use crate::pins::{Requirement, RequirementEntry, parse_python_version, series};
use crate::syntax::Tree;
use crate::workspace::{Options, Workspace};

/// A library that tasks are wanted for.
pub(crate) struct WantedLibrary {
    pub(crate) need: SyncRequest,
    /// A pin that replaces the project's own.
    pub(crate) pin: Option<Requirement>,
}

#[derive(Clone)]
pub(crate) struct LibraryRelease {
    pub(super) history: Arc<History>,
    pub(super) version: Version,
    /// The series of Python to try first for running the release's code.
    pub(super) python: Option<String>,
    /// Its `.dist-info` folder, if the project's environment has it.
    installed: Option<PathBuf>,
    pub(super) date: Option<String>,
}

/// A use of one of the library's functions, classes or attributes.
pub(super) struct LibraryReference {
    /// The range of the last name alone, without what precedes its dot.
    pub(super) range: TextRange,
    /// Whether another name in the same scope is the same object, and so would be just as right.
    pub(super) has_synonym: bool,
}

impl LibraryRelease {
    /// Syncs the library, and takes the release that `check` would judge `folder` at.
    pub(crate) fn of(wish: &WantedLibrary, folder: &Path, monitor: &Monitor) -> Result<Self> {
        let name = wish.need.name.as_ref();
        let note = |text: String| (monitor.progress)(Progress::Note(&text));
        let fetching = |version: &Version| note(format!("Fetching {name} {version}."));
        let synced = Syncer::default().sync(&wish.need, &|_| true, &fetching);
        let pins =
            wish.pin.iter().map(|pin| RequirementEntry { requirement: pin.clone(), place: None });
        let workspace = Workspace::new(Options { pins: pins.collect(), ..Options::default() });
        let scope = workspace.folder_scope(folder);
        let unknown = || synced.error.unwrap_or_else(|| anyhow!("no release of it is known"));
        let Some(choice) = scope.libraries.choice(name) else { return Err(unknown()) };
        let version = choice.version.clone().without_local();
        let installed = scope.project.installed(name).filter(|one| one.version == choice.version);
        let installed = installed.map(|one| one.metadata.clone());
        let known = workspace.known(name).history.clone();
        let history = match (known.filter(|history| is_covered(history, &version)), &installed) {
            (Some(history), _) => history,
            // The release is on no index, as is common for a company's own library.
            (None, Some(dist_info)) => history_of_installed(name, dist_info)?,
            (None, None) => return Err(unknown()),
        };
        let python = scope.project.python.known().cloned();
        let python = python.or_else(|| parse_python_version(&Interpreter::any()?.version));
        let python = python.map(|python| Version::new(series(&python)).to_string());
        Ok(Self { installed, python, ..Self::new(history, version) })
    }

    pub(super) fn new(history: Arc<History>, version: Version) -> Self {
        let date = history.date(&version).map(str::to_owned);
        Self { history, version, python: None, installed: None, date }
    }

    /// Fetches the release's files. Also returns the release with a Python that it has a wheel for,
    /// and with its date if that is known.
    pub(super) fn fetched(&self) -> Result<(ReleaseFiles, Self)> {
        let (name, installer) = (self.name().parse()?, Installer::find());
        let python = self.python.as_deref().context("there is no Python on PATH")?;
        let catalog = installer.as_ref().map(|installer| Catalog::new(installer, &name, python));
        let (files, python) = match (&self.installed, &catalog) {
            (Some(dist_info), _) => (ReleaseFiles::from_installed(dist_info)?, python),
            (None, Ok(catalog)) => catalog.fetch_to_run(&self.version)?,
            (None, Err(error)) => bail!("{error:#}"),
        };
        let date = self.date.clone().or_else(|| catalog.ok()?.upload_date(&self.version));
        Ok((files, Self { python: Some(python.to_owned()), date, ..self.clone() }))
    }

    pub(super) fn name(&self) -> &str {
        self.history.distribution()
    }

    pub(super) fn provides(&self, import_name: &str) -> bool {
        snippet::provides(&self.history, import_name)
    }

    /// The last known release of an earlier minor series, and the first of a later one.
    pub(super) fn neighbours(&self) -> [Option<Self>; 2] {
        let versions = || self.history.releases().map(|release| &release.version);
        let before = versions().rfind(|other| series(other) < series(&self.version));
        let after = versions().find(|other| series(other) > series(&self.version));
        [before, after].map(|version| Some(Self::new(self.history.clone(), version?.clone())))
    }

    /// The errors and deprecations in the code. Other libraries go unchecked.
    pub(super) fn findings(&self, tree: &Tree) -> Vec<Finding> {
        let mut findings = self.pinned().findings(tree);
        findings.retain(|finding| finding.rule != Rule::UnusedIgnore);
        findings
    }

    /// The uses of the library in the code, in source order.
    pub(super) fn references(&self, tree: &Tree) -> Vec<LibraryReference> {
        let mut references = self.pinned().uses(tree, |range, name, found| {
            (tree.text()[range] == *name && !matches!(found.kind, Some(Kind::Module(_))))
                .then(|| LibraryReference { range, has_synonym: self.has_synonym(found) })
        });
        references.sort_by_key(|reference| reference.range.start());
        references
    }

    fn pinned(&self) -> Pinned {
        Pinned::new([(self.history.clone(), self.version.clone())])
    }

    fn has_synonym(&self, found: &Found) -> bool {
        let Some(scope) = found.bound_at.parent() else { return false };
        self.history.children(self.nearest(), &scope).any(|(path, symbol)| {
            path.name() != found.bound_at.name()
                && !path.name().starts_with('_')
                && symbol.status == Status::Present
                && self.follow(path).is_some_and(|other| other.path == found.path)
        })
    }

    /// The position in the history of this release, or of the one before it.
    fn nearest(&self) -> usize {
        self.history.releases().rposition(|one| one.version <= self.version).unwrap_or(0)
    }
}

fn history_of_installed(name: &str, dist_info: &Path) -> Result<Arc<History>> {
    let reading = read_release(name, &ReleaseFiles::from_installed(dist_info)?, None)?;
    let history = History::merge(vec![Arc::new(HistoryFile::open(reading.bytes)?)]);
    history.map(Arc::new).context("its installation has no release")
}

impl Symbols for LibraryRelease {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        self.history.symbol(self.nearest(), path)
    }
}

impl fmt::Display for LibraryRelease {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.name(), self.version)
    }
}
