//! A project's libraries, each with its history and the release that the project runs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use pep440_rs::VersionSpecifiers;

use super::Workspace;
use super::histories::Histories;
use super::installed::{Installations, Outcome};
use super::memo::Memo;
use super::providers::Providers;
use super::release::{Choice, Knowledge};
use super::resolution::Resolution;
use crate::lifecycle::History;
use crate::mine::is_covered;
use crate::pins::{Installed, Project};
use crate::resolve::{Library, Pin};
use crate::source::Files;

/// Each answer is worked out when it is first needed.
pub(crate) struct Libraries {
    pub(super) project: Arc<Project>,
    pub(super) histories: Arc<Histories>,
    pub(super) files: Files,
    pub(super) providers: Providers,
    installations: Arc<Installations>,
    assumes_any_release: bool,
    resolution: OnceLock<Resolution>,
    loaded: Memo<String, Loaded>,
}

#[derive(Clone, Default)]
struct Loaded {
    library: Option<Arc<Library>>,
    is_being_read: bool,
}

impl Libraries {
    pub(super) fn new(workspace: &Workspace, project: Arc<Project>) -> Self {
        Self {
            project,
            histories: workspace.histories.clone(),
            files: workspace.pin_files.with_unsaved(std::iter::empty()),
            providers: Providers::default(),
            installations: workspace.installations.clone(),
            assumes_any_release: workspace.options.assumes_any_release,
            resolution: OnceLock::new(),
            loaded: Memo::default(),
        }
    }

    /// The release that errors are judged at.
    pub(crate) fn choice(&self, distribution: &str) -> Option<&Choice> {
        self.resolution().chosen.get(distribution)
    }

    /// How well the release is known, without reading anything from the environment.
    pub(crate) fn knowledge(&self, distribution: &str) -> Knowledge {
        let doubt = self.project.pins.get(distribution).and_then(|pin| pin.doubt);
        match (self.choice(distribution), self.histories.get(distribution)) {
            _ if self.installation_to_read(distribution).is_some() => Knowledge::Installed,
            (Some(choice), Some(history)) => Knowledge::of(&history, &choice.version),
            (None, _) => doubt.map_or(Knowledge::None, Knowledge::Undecided),
            (Some(_), None) => Knowledge::None,
        }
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
        self.load(distribution).library
    }

    /// The library that gives this import name.
    pub(super) fn imported(&self, import_name: &str) -> Option<Arc<Library>> {
        let library = self.library(&self.provider(import_name)?)?;
        let history = &library.history;
        let is_given = history.releases().any(|r| r.import_names.iter().any(|n| n == import_name));
        // A release with no code of its own gets the name from one of its dependencies.
        let is_hollow = match &library.pin {
            Pin::Declared { version, .. } => history
                .releases()
                .any(|release| release.version == *version && release.import_names.is_empty()),
            Pin::Dependency { .. } => false,
        };
        (is_given && !is_hollow).then_some(library)
    }

    /// Every distribution that the project's code may import.
    pub(super) fn candidates(&self) -> BTreeSet<String> {
        let Resolution { chosen, demands } = self.resolution();
        let assumed =
            if self.assumes_any_release { self.histories.names() } else { BTreeSet::new() };
        self.project
            .pins
            .keys()
            .chain(chosen.keys())
            .chain(demands.keys())
            .cloned()
            .chain(assumed)
            .collect()
    }

    fn load(&self, distribution: &str) -> Loaded {
        self.loaded.get(distribution, || {
            let Some(pin) = self.pin(distribution) else { return Loaded::default() };
            let known = self.histories.known(distribution);
            let (mut history, mut is_being_read) = (known.history.clone(), false);
            if let Some(installed) = self.installation_to_read(distribution) {
                let outcome =
                    self.installations.get(&self.histories, &self.files, distribution, installed);
                is_being_read = matches!(outcome, Outcome::Pending);
                if let Outcome::Read(file) = outcome {
                    let others = known.files.iter().map(|(_, file)| file.clone());
                    history =
                        History::merge([file].into_iter().chain(others).collect()).map(Arc::new);
                } else if installed.is_own_build(&self.files) {
                    history = None;
                }
            }
            let prefix = format!("{distribution}-");
            let has_plugins = self
                .resolution()
                .chosen
                .keys()
                .chain(self.project.pins.keys())
                .any(|name| name.starts_with(&prefix));
            Loaded {
                library: history.map(|history| Arc::new(Library { history, pin, has_plugins })),
                is_being_read,
            }
        })
    }

    fn pin(&self, distribution: &str) -> Option<Pin> {
        let declared = self.project.pins.get(distribution);
        // A few synced releases cannot speak for all that a requirement allows.
        let is_curated = || self.histories.known(distribution).is_curated();
        match (self.choice(distribution), self.resolution().demands.get(distribution)) {
            (Some(choice), _) => Some(choice.clone().into_pin(declared)),
            (None, Some(demands)) if declared.is_none() && is_curated() => {
                Some(Pin::Dependency { allowed: demands.iter().cloned().flatten().collect() })
            }
            _ => self
                .assumes_any_release
                .then(|| Pin::Dependency { allowed: VersionSpecifiers::empty() }),
        }
    }

    /// The installation of the chosen release, if the database cannot speak for it.
    fn installation_to_read(&self, distribution: &str) -> Option<&Installed> {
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
