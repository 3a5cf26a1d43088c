//! One file a format. Each reads what it can, and reports the rest as problems.

pub(super) mod conda_environment;
pub(super) mod conda_lock;
pub(super) mod conda_spec;
pub(super) mod install_commands;
mod listings;
mod pip_line;
pub(super) mod pipfile;
pub(super) mod pipfile_lock;
pub(super) mod pixi;
pub(super) mod pixi_lock;
mod poetry;
pub(super) mod poetry_lock;
pub(super) mod pylock;
pub(super) mod pyproject;
pub(super) mod requirements;
pub(super) mod script;
pub(super) mod setup_cfg;
pub(super) mod setup_py;
pub(super) mod uv;
pub(super) mod uv_lock;
mod yaml;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pep440_rs::VersionSpecifiers;
use pep508_rs::MarkerTree;
use text_size::TextRange;

use super::merge::{Group, Role};
use super::stale::Origin;
use super::{Cutoffs, Doubt, Entry, Problem, Requirement, Strategy, Toml, TomlItem};
use crate::source::{Document, Files, Place, ReadError};

/// Gives `None` for a file that has the format's name but declares no project.
pub(super) type Format = fn(&mut Reader, &Arc<Document>) -> Option<Declared>;

/// What one file declares.
#[derive(Default)]
pub(super) struct Declared {
    pub(super) path: PathBuf,
    pub(super) groups: Vec<Group>,
    pub(super) requires_python: Option<VersionSpecifiers>,
    /// The PEP 503 name of the distribution that the file describes.
    pub(super) own_name: Option<String>,
    pub(super) cutoffs: Cutoffs,
    /// For a script.
    pub(super) strategy: Option<Strategy>,
    /// For a lock file.
    pub(super) origin: Option<Origin>,
}

impl Declared {
    fn for_python(requires_python: Option<&str>) -> Self {
        let requires_python = requires_python.and_then(|text| poetry::constraint(text).ok());
        Self { requires_python, ..Self::default() }
    }

    fn add(&mut self, role: Role, entries: Vec<Entry>) {
        if !entries.is_empty() {
            self.groups.push(Group { entries, role });
        }
    }

    /// Adds a locked release, given where it is installed by default and where it can be.
    fn add_conditional(&mut self, entry: Entry, by_default: MarkerTree, at_all: MarkerTree) {
        if by_default != at_all {
            self.add(Role::Alternative, vec![entry.clone().under(at_all)]);
        }
        self.add(Role::Main, vec![entry.under(by_default)]);
    }

    /// Puts overrides in place of all else that is said of their libraries.
    fn replace(&mut self, overrides: Vec<Entry>) {
        let is_replaced = |entry: &Entry| {
            overrides.iter().any(|other| other.requirement.name == entry.requirement.name)
        };
        for group in &mut self.groups {
            group.entries.retain(|entry| !is_replaced(entry));
        }
        self.add(Role::Main, overrides);
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Role, &Entry)> {
        self.groups.iter().flat_map(|group| group.entries.iter().map(|entry| (group.role, entry)))
    }

    pub(super) fn has_requirements(&self) -> bool {
        self.entries().next().is_some()
    }

    /// Gives its main groups another role.
    pub(super) fn in_role(mut self, role: Role) -> Self {
        let main = self.groups.iter_mut().filter(|group| group.role == Role::Main);
        main.for_each(|group| group.role = role);
        self
    }
}

pub(super) struct Reader<'f> {
    pub(super) files: &'f Files,
    /// See [`super::Settings::extras`].
    pub(super) extras: &'f [String],
    pub(super) problems: Vec<Problem>,
}

impl<'f> Reader<'f> {
    pub(super) fn new(files: &'f Files) -> Self {
        Self { files, extras: &[], problems: Vec::new() }
    }

    pub(super) fn read(
        &mut self,
        path: &Path,
        format: impl FnOnce(&mut Reader, &Arc<Document>) -> Option<Declared>,
    ) -> Option<Declared> {
        match self.files.text(path) {
            Ok(document) => Some(Declared { path: path.to_owned(), ..format(self, &document)? }),
            Err(ReadError::Missing) => None,
            Err(error) => {
                let place = Document::new(path, "").place(TextRange::default());
                self.report(place, format!("this file cannot be read: {error}"));
                Some(Declared::default())
            }
        }
    }

    fn report(&mut self, place: Place, message: impl Into<String>) {
        self.problems.push(Problem { place, message: message.into() });
    }

    fn report_format(&mut self, place: Place, format: impl Display) {
        let message = format!("this lock has format {format}, so it is not used; update versicode");
        self.report(place, message);
    }

    /// Reports what a parser of TOML, YAML or JSON says.
    fn report_syntax(&mut self, place: Place, message: String) {
        let hint = place.pasting_hint();
        self.report(place, message + hint);
    }

    fn toml<'d>(&mut self, document: &'d Arc<Document>) -> Toml<'d> {
        let toml = Toml::parse(document);
        if let Some(Problem { place, message }) = toml.error.clone() {
            self.report_syntax(place, message);
        }
        toml
    }

    /// Reads a PEP 508 requirement.
    fn entry(&mut self, text: &str, place: Place) -> Option<Entry> {
        let requirement = text.parse().map_err(|message| self.report(place.clone(), message));
        Some(requirement.ok().or_else(|| Requirement::salvage(text))?.at(place))
    }

    /// Takes a requirement for `name` that a format has parsed in its own way.
    fn named(&mut self, name: &str, parsed: Result<Requirement, String>, place: Place) -> Entry {
        let requirement = parsed.unwrap_or_else(|message| {
            self.report(place.clone(), message);
            Requirement::doubtful(name, Doubt::Invalid)
        });
        requirement.at(place)
    }

    /// Reads a TOML array of PEP 508 requirements.
    fn array(&mut self, array: TomlItem) -> Vec<Entry> {
        let mut entries = Vec::new();
        for item in array.elements() {
            match item.text() {
                Some(text) if text.starts_with("-e ") => {
                    entries.extend(requirements::line(self, text, item.place()));
                }
                Some(text) => entries.extend(self.entry(text, item.place())),
                // Every group counts anyway, so one that includes another adds nothing.
                None if item.get("include-group").exists() => {}
                // uv applies such an override to the dependencies of one package alone.
                None if item.get("package").exists() => {}
                // After a syntax error, what is left of a value is no mistake of its own.
                None if self.problems.last().is_some_and(|last| {
                    last.place.path() == item.place().path()
                        && last.place.line() == item.place().line()
                }) => {}
                None => {
                    self.report(item.place(), "write a list of strings, as in `[\"name==1.2\"]`")
                }
            }
        }
        entries
    }

    /// Reads the name and the version of a package in a TOML lock file.
    fn locked(&mut self, package: TomlItem, is_release: bool) -> Option<Entry> {
        let Some(name) = package.get("name").text().filter(|name| !name.trim().is_empty()) else {
            // After a syntax error, a missing key is no mistake of its own.
            let place = package.place();
            if self.problems.last().is_none_or(|last| last.place.path() != place.path()) {
                self.report(place, "this package has no name; lock again");
            }
            return None;
        };
        let version = package.get("version");
        Some(match version.text().filter(|_| is_release) {
            Some(text) => self.locked_release(name, text, version.place()),
            None => Requirement::doubtful(name, Doubt::NotFromIndex).at(package.place()),
        })
    }

    fn locked_release(&mut self, name: &str, version: &str, place: Place) -> Entry {
        let parsed =
            version.parse().map_err(|_| format!("`{version}` is not a version; lock again"));
        self.named(name, parsed.map(|version| Requirement::exact(name, version)), place)
    }
}
