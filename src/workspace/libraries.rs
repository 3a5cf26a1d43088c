//! A project's libraries, each with its history and the release that the project runs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use pep440_rs::VersionSpecifiers;
use tracing::debug;

use super::histories::Histories;
use super::installed::{Installations, ReadingState};
use super::memo::Memo;
use super::options::Options;
use super::python_release::{JudgedPython, python_library};
use super::release::{Choice, Knowledge};
use super::resolution::Resolution;
use super::supply::{Providers, Supply};
use crate::lifecycle::{ApiPath, Coverage, History, Kind, stdlib};
use crate::mine::is_covered;
use crate::pins::{Installed, Pin, Project, Requirement, exact_version};
use crate::resolve::{Library, LibraryPin, is_within};
use crate::source::Files;

/// The libraries of one scope. Each answer is worked out when it is first needed.
pub(crate) struct Libraries {
    pub(super) project: Arc<Project>,
    pub(super) histories: Arc<Histories>,
    pub(super) files: Files,
    pub(super) providers: Providers,
    installations: Arc<Installations>,
    /// What came of reading each installed library. Finding out looks at all of its files, so the
    /// libraries that are derived from these share it.
    readings: Arc<Memo<String, ReadingState>>,
    /// What each installed library's metadata requires. It is shared likewise.
    pub(super) installed_requirements: Arc<Memo<String, Option<Arc<[Requirement]>>>>,
    assumes_any_release: bool,
    ignores_python: bool,
    resolution: OnceLock<Resolution>,
    python: OnceLock<Option<JudgedPython>>,
    loaded: Memo<String, Loaded>,
    lacking: Memo<String, bool>,
}

#[derive(Clone, Default)]
struct Loaded {
    library: Option<Arc<Library>>,
    is_being_read: bool,
}

impl Libraries {
    pub(super) fn new(
        project: Arc<Project>,
        files: Files,
        histories: Arc<Histories>,
        installations: Arc<Installations>,
        options: &Options,
    ) -> Self {
        Self {
            project,
            histories,
            files,
            providers: Providers::default(),
            installations,
            readings: Arc::default(),
            installed_requirements: Arc::default(),
            assumes_any_release: options.assumes_any_release,
            ignores_python: options.ignores_python,
            resolution: OnceLock::new(),
            python: OnceLock::new(),
            loaded: Memo::default(),
            lacking: Memo::default(),
        }
    }

    /// The libraries of the same project and environment under other pins.
    pub(super) fn with_project(&self, project: Arc<Project>) -> Self {
        let (histories, installations) = (self.histories.clone(), self.installations.clone());
        let files = self.files.also_unsaved([]);
        let other = Self::new(project, files, histories, installations, &Options::default());
        let installed_requirements = self.installed_requirements.clone();
        Self { readings: self.readings.clone(), installed_requirements, ..other }
    }

    /// The distributions that have a [`choice`](Self::choice).
    pub(super) fn chosen(&self) -> impl Iterator<Item = &str> {
        self.resolution().chosen.keys().map(String::as_str)
    }

    /// The release that errors are judged at.
    pub(crate) fn choice(&self, distribution: &str) -> Option<&Choice> {
        if distribution == stdlib::DISTRIBUTION {
            return Some(&self.judged_python()?.choice);
        }
        self.resolution().chosen.get(distribution)
    }

    fn judged_python(&self) -> Option<&JudgedPython> {
        let judge = || {
            let python = &self.project.python;
            if python.is_assumed() || self.ignores_python {
                return None;
            }
            JudgedPython::of(python, self.histories.get(stdlib::DISTRIBUTION)?)
        };
        self.python.get_or_init(judge).as_ref()
    }

    /// Python at the project's version, or else at any.
    pub(super) fn any_python(&self) -> Option<Arc<Library>> {
        if let Some(python) = self.judged_python() {
            return Some(python.library.clone());
        }
        let pin = LibraryPin::Dependency { allowed: VersionSpecifiers::empty() };
        Some(python_library(self.histories.get(stdlib::DISTRIBUTION)?, pin))
    }

    /// Why the standard library is not checked, if it isn't.
    pub(crate) fn python_gap(&self) -> Option<String> {
        if self.judged_python().is_some() {
            return None;
        }
        let version = &self.project.python.version;
        if self.project.python.is_assumed() {
            return Some(format!(
                "Python {version} is only assumed; name one in .python-version or requires-python"
            ));
        }
        Some(format!("no data for Python {}", self.project.python.series()))
    }

    /// How well the release is known, without reading anything from the environment.
    pub(crate) fn knowledge(&self, distribution: &str) -> Knowledge {
        if distribution == stdlib::DISTRIBUTION {
            return self.judged_python().map_or(Knowledge::None, |_| Knowledge::Series);
        }
        let doubt = self.resolution().doubt(&self.project, distribution);
        match (self.choice(distribution), self.histories.get(distribution)) {
            _ if self.installation_to_read(distribution).is_some() => Knowledge::Installed,
            (Some(choice), Some(history)) => Knowledge::of(&history, &choice.version),
            (None, _) => doubt.map_or(Knowledge::None, Knowledge::Undecided),
            (Some(_), None) => Knowledge::None,
        }
    }

    /// The top-level modules of a release that was read, whose names are not all known.
    pub(crate) fn open_modules(&self, distribution: &str) -> Vec<String> {
        let known = self.choice(distribution).zip(self.histories.get(distribution));
        let Some((choice, history)) = known else { return Vec::new() };
        let Coverage::Exact(release) = history.coverage(&choice.version) else { return Vec::new() };
        let is_open = |name: &&String| {
            let symbol = history.symbol(release, &ApiPath::new(name.as_str()));
            !name.starts_with('_')
                && matches!(symbol.map(|one| &one.kind), Some(Kind::Module(module)) if module.is_open)
        };
        history.release(release).import_names.iter().filter(is_open).cloned().collect()
    }

    /// How well the release is known to the analysis of code that imports it.
    pub(super) fn knowledge_in_use(&self, distribution: &str) -> Knowledge {
        match (self.knowledge(distribution), self.load(distribution), self.choice(distribution)) {
            (Knowledge::Installed, Loaded { is_being_read: true, .. }, _) => Knowledge::Installed,
            (Knowledge::Installed, Loaded { library: Some(library), .. }, Some(choice)) => {
                Knowledge::of(&library.history, &choice.version)
            }
            (Knowledge::Installed, ..) => Knowledge::None,
            (other, ..) => other,
        }
    }

    /// A distribution that has both a history and something to judge it at.
    pub(super) fn library(&self, distribution: &str) -> Option<Arc<Library>> {
        if distribution == stdlib::DISTRIBUTION {
            let is_judged = self.assumes_any_release || self.judged_python().is_some();
            return if is_judged { self.any_python() } else { None };
        }
        self.load(distribution).library
    }

    /// The library that gives this import name, or that surely lacks it in this release alone.
    pub(super) fn imported(&self, import_name: &str) -> Option<Arc<Library>> {
        if stdlib::is_module(import_name) {
            return self.standard_module(import_name);
        }
        match self.supply(import_name) {
            Supply::Current(name) => self.library(&name).filter(|library| {
                let mut given = library.history.releases().flat_map(|r| &r.import_names);
                given.any(|given| is_within(import_name, given))
            }),
            Supply::OtherReleases(name) => self.library(&name).filter(|library| {
                let releases = self.possible_releases(&name, &library.history);
                releases.into_iter().all(|release| library.lacks(release, import_name))
            }),
            Supply::Contested(_) | Supply::Unknown => None,
        }
    }

    /// Whether a lock or an environment lists all that is installed and leaves the distribution
    /// out, or every pin is of a curated library that doesn't need it.
    pub(super) fn surely_lacks(&self, distribution: &str) -> bool {
        self.lacking.get(distribution, || self.proves_absence(distribution))
    }

    fn proves_absence(&self, distribution: &str) -> bool {
        let Project { pins, .. } = &*self.project;
        if self.assumes_any_release
            || self.reaches(distribution)
            || self.candidates().contains(distribution)
        {
            return false;
        }
        let is_locked = pins.values().any(|pin| pin.is_only_locked)
            && !pins.values().any(|pin| self.project.is_stale(pin));
        let is_installed = pins.keys().all(|name| self.project.installed(name).is_some());
        let is_understood = |(name, pin): (&String, &Pin)| {
            !pin.has_extras(name)
                && self.choice(name).is_some()
                && self.histories.known(name).is_curated()
        };
        is_locked || is_installed || pins.iter().all(is_understood)
    }

    /// Every distribution that the project's code may import.
    pub(super) fn candidates(&self) -> BTreeSet<String> {
        let Resolution { chosen, demands, .. } = self.resolution();
        let assumed =
            if self.assumes_any_release { self.histories.names() } else { BTreeSet::new() };
        let named = self.project.pins.keys().chain(chosen.keys()).chain(demands.keys());
        named.cloned().chain(assumed).filter(|name| name != stdlib::DISTRIBUTION).collect()
    }

    fn load(&self, distribution: &str) -> Loaded {
        self.loaded.get(distribution, || {
            let Some(pin) = self.pin(distribution) else { return Loaded::default() };
            let known = self.histories.known(distribution);
            let (mut history, mut is_being_read) = (known.history.clone(), false);
            if let Some(installed) = self.installation_to_read(distribution) {
                let outcome = self.readings.get(distribution, || {
                    self.installations.get(&self.histories, &self.files, distribution, installed)
                });
                is_being_read = matches!(outcome, ReadingState::Pending);
                if let ReadingState::Read(file) = outcome {
                    let others = known.files.iter().map(|(_, file)| file.clone());
                    history =
                        History::merge([file].into_iter().chain(others).collect()).map(Arc::new);
                } else if installed.is_own_build(&self.files) {
                    history = None;
                }
            }
            let prefix = format!("{distribution}-");
            let mut names = self.resolution().chosen.keys().chain(self.project.pins.keys());
            let has_plugins = names.any(|name| name.starts_with(&prefix));
            let library = history.map(|history| {
                let mut guests = self.guests(distribution);
                if !known.is_curated() {
                    guests.extend(self.guess_guests(&history));
                }
                Arc::new(Library { history, pin, has_plugins, guests })
            });
            match &library {
                Some(library) => debug!(
                    distribution,
                    pin = ?library.pin,
                    releases = library.history.releases().len(),
                    curated = known.is_curated(),
                    "chose a history"
                ),
                None => debug!(distribution, is_being_read, "found no history"),
            }
            Loaded { library, is_being_read }
        })
    }

    fn pin(&self, distribution: &str) -> Option<LibraryPin> {
        let declared = self.project.pins.get(distribution);
        let known = self.histories.known(distribution);
        let is_read = |demand: &VersionSpecifiers| {
            let exact = known.history.as_ref().zip(exact_version(demand));
            exact.is_some_and(|(history, version)| is_covered(history, version))
        };
        // A few synced releases cannot speak for all that a range allows.
        let is_known =
            |demands: &[VersionSpecifiers]| known.is_curated() || demands.iter().any(is_read);
        match (self.choice(distribution), self.resolution().demands.get(distribution)) {
            (Some(choice), _) => Some(choice.clone().into_pin(declared)),
            (None, Some(demands)) if declared.is_none() && is_known(demands) => {
                Some(LibraryPin::Dependency {
                    allowed: demands.iter().cloned().flatten().collect(),
                })
            }
            _ => self
                .assumes_any_release
                .then(|| LibraryPin::Dependency { allowed: VersionSpecifiers::empty() }),
        }
    }

    /// The installation of the chosen release, if the database cannot speak for it.
    pub(super) fn installation_to_read(&self, distribution: &str) -> Option<&Installed> {
        let (installed, choice) =
            (self.project.installed(distribution)?, self.choice(distribution)?);
        let public = |version: &pep440_rs::Version| version.clone().without_local();
        let is_known =
            self.histories.get(distribution).is_some_and(|h| is_covered(&h, &choice.version));
        let is_chosen = public(&installed.version) == public(&choice.version);
        (is_chosen && (!is_known || installed.is_own_build(&self.files))).then_some(installed)
    }

    fn resolution(&self) -> &Resolution {
        self.resolution.get_or_init(|| Resolution::of(&self.project, &self.histories))
    }
}
