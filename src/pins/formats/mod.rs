//! One file a format. Each reads what it can, and reports the rest as problems.

pub(super) mod conda_environment;
mod conda_spec;
pub(super) mod install_commands;
mod listings;
mod pip_line;
pub(super) mod pipfile;
pub(super) mod pipfile_lock;
mod poetry;
pub(super) mod poetry_lock;
pub(super) mod pylock;
pub(super) mod pyproject;
pub(super) mod requirements;
pub(super) mod script;
pub(super) mod setup_cfg;
pub(super) mod setup_py;
pub(super) mod uv_lock;

use std::path::Path;
use std::sync::Arc;

use pep440_rs::VersionSpecifiers;
use pep508_rs::MarkerTree;
use text_size::TextRange;

use super::merge::{Group, Role};
use super::requirement::parse_marker;
use super::{Doubt, Entry, Problem, Requirement, Toml, TomlItem};
use crate::source::{Document, Files, Place, ReadError};

/// Gives `None` for a file that has the format's name but declares no project.
pub(super) type Format = fn(&mut Reader, &Arc<Document>) -> Option<Declared>;

/// What one file declares.
#[derive(Default)]
pub(super) struct Declared {
    pub(super) groups: Vec<Group>,
    pub(super) requires_python: Option<VersionSpecifiers>,
    /// The PEP 503 name of the distribution that the file describes.
    pub(super) own_name: Option<String>,
}

impl Declared {
    fn add(&mut self, role: Role, entries: Vec<Entry>) {
        self.groups.push(Group { entries, role });
    }

    /// A lock file may hold several releases of a library, for extras that exclude each other.
    fn locked(entries: impl Iterator<Item = Entry>, requires_python: Option<&str>) -> Self {
        let groups = entries.map(|entry| Group { entries: vec![entry], role: Role::Main });
        let requires_python = requires_python.and_then(|text| poetry::constraint(text).ok());
        Self { groups: groups.collect(), requires_python, own_name: None }
    }

    pub(super) fn in_role(mut self, role: Role) -> Self {
        self.groups.iter_mut().for_each(|group| group.role = role);
        self
    }
}

pub(super) struct Reader<'f> {
    pub(super) files: &'f Files,
    pub(super) problems: Vec<Problem>,
}

impl<'f> Reader<'f> {
    pub(super) fn new(files: &'f Files) -> Self {
        Self { files, problems: Vec::new() }
    }

    pub(super) fn read(&mut self, path: &Path, format: Format) -> Option<Declared> {
        match self.files.text(path) {
            Ok(document) => format(self, &document),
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

    /// Reads the version of a package in a lock file. It applies where any of the markers holds.
    fn locked<'t>(
        &mut self,
        package: TomlItem,
        is_release: bool,
        markers: impl Iterator<Item = &'t str>,
    ) -> Option<Entry> {
        let (name, version) = (package.get("name").text()?, package.get("version"));
        let Some(text) = version.text().filter(|_| is_release) else {
            let requirement = Requirement::doubtful(name, Doubt::NotFromIndex);
            return Some(
                Requirement { marker: any_of(markers), ..requirement }.at(package.place()),
            );
        };
        let parsed = text.parse().map_err(|_| format!("`{text}` is not a version; lock again"));
        let marker = any_of(markers);
        let parsed =
            parsed.map(|version| Requirement { marker, ..Requirement::exact(name, version) });
        Some(self.named(name, parsed, version.place()))
    }
}

/// Every extra counts as asked for. No marker, or one that cannot be read, is always true.
fn any_of<'t>(markers: impl Iterator<Item = &'t str>) -> MarkerTree {
    let parsed = markers.map(|marker| parse_marker(marker).unwrap_or(MarkerTree::TRUE));
    let either = |mut all: MarkerTree, one| {
        all.or(one);
        all
    };
    parsed.reduce(either).unwrap_or(MarkerTree::TRUE).simplify_extras_with(|_| true)
}
