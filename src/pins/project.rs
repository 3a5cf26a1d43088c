//! Which folders' pin files count for a file, and with which Python and environment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pep440_rs::{Version, VersionSpecifiers};

use super::folder::Folder;
use super::formats::{self, PinReader};
use super::layer::{LayerKind, PinLayer};
use super::merge::merge;
use super::python::PythonSource;
use super::specifiers::intersection;
use super::{
    Cutoffs, Environment, FileProblem, Installed, Pin, Python, RequirementEntry, ResolverInputs,
    Strategy, forks, parse_python_version, stale,
};
use crate::lifecycle::stdlib;
use crate::source::{Document, Files};

/// Requirements files at or below a folder of these names only add to the project above.
const SIDE_FOLDERS: [&str; 20] = [
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "binder",
    "ci",
    "demo",
    "demos",
    "doc",
    "docs",
    "example",
    "examples",
    "notebooks",
    "samples",
    "scripts",
    "test",
    "testing",
    "tests",
    "tools",
    "tutorials",
];

/// What the command line and the configuration say.
#[derive(Default)]
pub(crate) struct PinSettings {
    pub(crate) command_line_pins: Vec<RequirementEntry>,
    pub(crate) python: Option<Version>,
    /// An environment, or its interpreter, to use in place of the one that would be found.
    pub(crate) environment: Option<PathBuf>,
    /// The folder of the configuration file. A project below it does not inherit its pins.
    pub(crate) configured_in: Option<PathBuf>,
    pub(crate) pins: Vec<RequirementEntry>,
    /// Pin files to read instead of those that would be found.
    pub(crate) requirements: Vec<PathBuf>,
    /// The normalised names of the extras, groups or pixi environment that it is installed with.
    pub(crate) extras: Vec<String>,
}

/// The pins that apply to the files of a folder, or to one script or notebook.
#[derive(Clone)]
pub(crate) struct Project {
    /// The folder of its main pin files, if it has any.
    pub(crate) root: Option<PathBuf>,
    /// The pin of each library, by PEP 503 name.
    pub(crate) pins: BTreeMap<String, Pin>,
    /// Every distribution that a pin file names, whatever its marker says.
    pub(crate) named: BTreeSet<String>,
    pub(crate) problems: Vec<FileProblem>,
    pub(crate) python: Python,
    pub(crate) environment: Option<Arc<Environment>>,
    pub(crate) cutoffs: Cutoffs,
    pub(crate) strategy: Strategy,
    pub(crate) resolver: ResolverInputs,
    /// The lock files that their manifests contradict.
    stale_locks: Vec<PathBuf>,
    /// The layers from [`PinSettings`], which also outrank a script's or a notebook's own pins.
    overrides: Vec<PinLayer>,
    /// The Python that a setting or `.python-version` names.
    chosen_python: Option<Python>,
}

impl Project {
    pub(crate) fn load(files: &Files, start: &Path, settings: &PinSettings) -> Self {
        let mut reader = PinReader { extras: &settings.extras, ..PinReader::new(files) };
        let mut folders = pin_folders(&mut reader, start, settings);
        let root = folders.last().map(|(path, _)| path.to_path_buf());
        let workspace =
            root.as_deref().and_then(|root| formats::uv::workspace_of(&mut reader, root));
        if let (Some(workspace), Some((path, member))) = (workspace, folders.last_mut()) {
            let read =
                |reader: &mut PinReader, lock: &_| formats::uv_lock::read_for(reader, lock, path);
            if let Some(lock) = reader.read(&workspace.join("uv.lock"), read) {
                member.add_lock(lock);
            }
        }

        let top = workspace.or(root.as_deref());
        let mut own_folders = in_repository(files, start);
        own_folders.retain(|folder| top.is_none_or(|top| folder.starts_with(top)));
        let own = || {
            own_folders
                .iter()
                .find_map(|folder| Environment::in_folder(files, folder, &settings.extras))
        };
        let activated = || Environment::activated(files);
        // Without a project, an environment in some folder above may be anyone's.
        let found =
            || if top.is_some() { own().or_else(activated) } else { activated().or_else(own) };
        let chosen = settings.environment.as_deref();
        let environment = chosen.and_then(|path| Environment::chosen(files, path)).or_else(found);

        let required = folders.iter().flat_map(|(_, folder)| folder.requires_python());
        let required = required
            .fold(VersionSpecifiers::empty(), |all, one| intersection(&all, one).unwrap_or(all));
        let chosen_python = (settings.python.clone())
            .map(|version| Python::exactly(version, PythonSource::Settings))
            .or_else(|| version_file(&mut reader, start, top, &required));
        let installed = environment.as_ref().and_then(|environment| environment.python.clone());
        let python = (chosen_python.clone())
            .or(installed.map(|version| Python::exactly(version, PythonSource::Environment)))
            .map(|python| python.supporting(required.clone()))
            .unwrap_or_else(|| Python::within(required));

        let mut overrides = vec![PinLayer::of(settings.command_line_pins.clone())];
        let configured_in = settings.configured_in.as_deref();
        if configured_in.is_some_and(|folder| top.is_none_or(|top| folder.starts_with(top))) {
            overrides.push(PinLayer::of(settings.pins.clone()));
        }
        let (python, chosen_python) = match pinned_python(&overrides) {
            Some(pinned) => (pinned.clone(), Some(pinned)),
            None => (python, chosen_python),
        };

        let own_names: Vec<_> = folders.iter().flat_map(|(_, f)| f.own_names()).collect();
        // uv's settings need no project, since scripts obey them too.
        let (of_uv, strategy) = formats::uv::preferences(&mut reader, top.unwrap_or(start));
        let strategy = Strategy::of_variable().or(strategy).unwrap_or_default();
        let of_uv = of_uv.with_variable();
        let cutoffs =
            folders.iter().flat_map(|(_, f)| f.cutoffs()).fold(of_uv.clone(), Cutoffs::or);
        let PinReader { mut problems, mut resolver, .. } = reader;
        let stale_locks = folders
            .iter_mut()
            .flat_map(|(_, f)| f.unlock(&python, &of_uv, &mut problems))
            .collect();
        let layers: Vec<_> = folders.into_iter().flat_map(|(_, f)| f.into_layers()).collect();
        let layers: Vec<_> = overrides.iter().chain(&layers).collect();
        let mut pins = merge(layers.iter().copied(), &python, environment.as_ref(), &mut problems);
        forks::widen(&mut pins, &layers, &python);
        resolver.add_constraints(&layers, &python);
        pins.retain(|name, _| !own_names.contains(name) && name != stdlib::DISTRIBUTION);
        let named = names_in(&layers).collect();
        // Several files may include the same one.
        problems.sort_by(|a, b| a.place.key().cmp(&b.place.key()));
        problems.dedup_by(|a, b| a.place.key() == b.place.key());
        let environment = environment.map(|mut environment| {
            environment.installed.retain(|name, _| !own_names.contains(name));
            Arc::new(environment)
        });
        Self {
            root,
            pins,
            named,
            problems,
            python,
            environment,
            cutoffs,
            strategy,
            resolver,
            stale_locks,
            overrides,
            chosen_python,
        }
    }

    /// Whether a pin is from an outdated lock. It then gives way to other libraries' requirements.
    pub(crate) fn is_stale(&self, pin: &Pin) -> bool {
        let is_in = |lock: &PathBuf| pin.place.as_ref().is_some_and(|at| at.path() == lock);
        self.stale_locks.iter().any(is_in)
    }

    pub(crate) fn installed(&self, distribution: &str) -> Option<&Installed> {
        self.environment.as_ref()?.installed.get(distribution)
    }

    pub(crate) fn all_installed(&self) -> impl Iterator<Item = (&String, &Installed)> {
        self.environment.iter().flat_map(|environment| &environment.installed)
    }

    /// The project as a script or a notebook with pins of its own sees it. Returns `None` for any
    /// other file.
    pub(crate) fn for_document(&self, files: &Files, document: &Arc<Document>) -> Option<Self> {
        let mut reader = PinReader::new(files);
        let mut project;
        let own_layers;
        if let Some(mut script) = formats::script::read(&mut reader, document) {
            // A script runs in an environment of its own, with nothing from the project.
            let required = script.requires_python.take().unwrap_or_default();
            let allowed = required.to_string();
            let chosen = self.chosen_python.clone().filter(|p| p.can_install(Some(&allowed)));
            let chosen = chosen.map(|python| python.supporting(required.clone()));
            let python = pinned_python(&self.overrides).or(chosen);
            let python = python.unwrap_or_else(|| Python::within(required));
            let (pins, named, problems) = Default::default();
            project = Self { pins, named, problems, python, environment: None, ..self.clone() };
            project.resolver = ResolverInputs::default();
            project.cutoffs = script.cutoffs.clone().or(project.cutoffs).with_variable();
            project.strategy = Strategy::of_variable().or(script.strategy).unwrap_or(self.strategy);
            let mut lock = formats::script::read_lock(&mut reader, document).unwrap_or_default();
            let files = &mut [&mut lock, &mut script];
            project.stale_locks =
                stale::unlock(files, &project.python, &project.cutoffs, &mut reader.problems);
            own_layers = vec![
                PinLayer { groups: lock.groups, kind: LayerKind::Lock },
                PinLayer { groups: script.groups, kind: LayerKind::Requirements },
            ];
        } else {
            let commands = formats::install_commands::read(&mut reader, document, &self.pins);
            if commands.is_empty() && reader.problems.is_empty() {
                return None;
            }
            project = self.clone();
            // Each command replaces what earlier ones installed.
            own_layers = commands.into_iter().rev().map(PinLayer::of).collect();
        }
        project.problems.append(&mut reader.problems);
        let layers: Vec<_> = self.overrides.iter().chain(&own_layers).collect();
        let mut pins = merge(layers.iter().copied(), &project.python, None, &mut project.problems);
        forks::widen(&mut pins, &layers, &project.python);
        pins.remove(stdlib::DISTRIBUTION);
        project.pins.extend(pins);
        project.resolver.add_constraints(&layers, &project.python);
        project.resolver.overridden.append(&mut reader.resolver.overridden);
        project.resolver.unfollowed.append(&mut reader.resolver.unfollowed);
        project.named.extend(names_in(&layers));
        Some(project)
    }
}

fn entries_of(layer: &PinLayer) -> impl Iterator<Item = &RequirementEntry> {
    layer.groups.iter().flat_map(|group| &group.entries)
}

fn names_in<'l>(layers: &'l [&PinLayer]) -> impl Iterator<Item = String> + 'l {
    layers.iter().flat_map(|layer| entries_of(layer)).map(|one| one.requirement.name.clone())
}

/// The Python that `--pin` or the `pins` setting names.
fn pinned_python(overrides: &[PinLayer]) -> Option<Python> {
    let mut all = overrides.iter().flat_map(entries_of).map(|entry| &entry.requirement);
    Some(Python::pinned(&all.find(|one| one.name == stdlib::DISTRIBUTION)?.specifier))
}

/// The nearest folder with pin files. If it only adds to a project above it, that project's folder
/// follows.
fn pin_folders<'p>(
    reader: &mut PinReader,
    start: &'p Path,
    settings: &PinSettings,
) -> Vec<(&'p Path, Folder)> {
    let is_side_folder = |path: &Path| {
        SIDE_FOLDERS
            .iter()
            .any(|name| path.file_name().is_some_and(|n| n.eq_ignore_ascii_case(name)))
    };
    let mut found: Vec<(&Path, Folder)> = Vec::new();
    let mut adds_to_next = false;
    for path in in_repository(reader.files, start) {
        let problems_before = reader.problems.len();
        let is_listed =
            settings.configured_in.as_deref() == Some(path) && !settings.requirements.is_empty();
        let here = match is_listed {
            true => Folder::read_listed(reader, &settings.requirements),
            false => Folder::read(reader, path).into_iter().collect(),
        };
        if !here.is_empty() {
            if !found.is_empty() && !adds_to_next {
                reader.problems.truncate(problems_before);
                break;
            }
            let is_last = is_listed || here.iter().any(|folder| folder.stands_alone);
            adds_to_next = here.iter().all(|folder| folder.inherits_pins);
            found.extend(here.into_iter().map(|folder| (path, folder)));
            if is_last {
                break;
            }
        }
        adds_to_next |= !found.is_empty() && is_side_folder(path);
    }
    found
}

/// A folder and those above it, up to the top of its repository if it is in one.
fn in_repository<'p>(files: &Files, start: &'p Path) -> Vec<&'p Path> {
    let mut folders = Vec::new();
    for folder in start.ancestors() {
        folders.push(folder);
        if files.list(folder).folders.contains(".git") {
            break;
        }
    }
    folders
}

/// Reads the nearest `.python-version`. A file above the project counts only if the project allows
/// its version.
fn version_file(
    reader: &mut PinReader,
    start: &Path,
    top: Option<&Path>,
    required: &VersionSpecifiers,
) -> Option<Python> {
    const NAME: &str = ".python-version";
    let files = reader.files;
    let has_file = |folder: &&Path| files.list(folder).files.contains(NAME);
    let folder = in_repository(files, start).into_iter().find(has_file)?;
    let version =
        reader.read_optional(&folder.join(NAME))?.text().lines().find_map(parse_python_version)?;
    let python = Python::exactly(version, PythonSource::VersionFile);
    let is_own = top.is_none_or(|top| folder.starts_with(top));
    (is_own || python.can_install(Some(&required.to_string()))).then_some(python)
}
