//! What the parsers of all formats share: opening files, and reporting problems.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use text_size::TextRange;

use super::Declared;
use crate::pins::{
    FileProblem, PinDoubt, Requirement, RequirementEntry, ResolverInputs, Toml, TomlItem,
};
use crate::source::{Document, Files, Place, ReadError};

/// A format's parser. It returns `None` for a file that has the format's name but declares no
/// project.
pub(in crate::pins) type FormatParser = fn(&mut PinReader, &Arc<Document>) -> Option<Declared>;

pub(in crate::pins) struct PinReader<'f> {
    pub(in crate::pins) files: &'f Files,
    /// See [`crate::pins::PinSettings::extras`].
    pub(in crate::pins) extras: &'f [String],
    pub(in crate::pins) problems: Vec<FileProblem>,
    /// How many files were in an unsupported encoding. Such a file may hide pins, so a caller that
    /// drops other problems must keep these.
    pub(in crate::pins) undecodable_files: usize,
    pub(in crate::pins) resolver: ResolverInputs,
}

impl<'f> PinReader<'f> {
    pub(in crate::pins) fn new(files: &'f Files) -> Self {
        let (problems, resolver) = Default::default();
        Self { files, extras: &[], problems, undecodable_files: 0, resolver }
    }

    pub(in crate::pins) fn read(
        &mut self,
        path: &Path,
        format: impl FnOnce(&mut PinReader, &Arc<Document>) -> Option<Declared>,
    ) -> Option<Declared> {
        match self.open(path) {
            Ok(document) => Some(Declared { path: path.to_owned(), ..format(self, &document)? }),
            Err(ReadError::Missing) => None,
            Err(error) => {
                self.report_unreadable(path, &error);
                Some(Declared::default())
            }
        }
    }

    /// Reads a file that the project can do without. Only an unsupported encoding is reported.
    pub(in crate::pins) fn read_optional(&mut self, path: &Path) -> Option<Arc<Document>> {
        let opened = self.open(path);
        if let Err(error @ ReadError::Decode(_)) = &opened {
            self.report_unreadable(path, error);
        }
        opened.ok()
    }

    pub(super) fn open(&mut self, path: &Path) -> Result<Arc<Document>, ReadError> {
        let opened = self.files.text(path);
        if matches!(opened, Err(ReadError::Decode(_))) {
            self.undecodable_files += 1;
        }
        opened
    }

    fn report_unreadable(&mut self, path: &Path, error: &ReadError) {
        let place = Document::new(path, "").place(TextRange::default());
        self.report(place, format!("this file cannot be read: {error}"));
    }

    pub(super) fn report(&mut self, place: Place, message: impl Into<String>) {
        self.problems.push(FileProblem { place, message: message.into() });
    }

    pub(super) fn report_format(&mut self, place: Place, format: impl Display) {
        let message = format!("this lock has format {format}, so it is not used; update versicode");
        self.report(place, message);
    }

    /// Reports what a parser of TOML, YAML or JSON says.
    pub(super) fn report_syntax(&mut self, place: Place, message: String) {
        let hint = place.pasting_hint();
        self.report(place, message + hint);
    }

    pub(super) fn toml<'d>(&mut self, document: &'d Arc<Document>) -> Toml<'d> {
        let toml = Toml::parse(document);
        if let Some(FileProblem { place, message }) = toml.error.clone() {
            self.report_syntax(place, message);
        }
        toml
    }

    /// Reads a PEP 508 requirement.
    pub(super) fn entry(&mut self, text: &str, place: Place) -> Option<RequirementEntry> {
        let requirement = text.parse().map_err(|message| self.report(place.clone(), message));
        Some(requirement.ok().or_else(|| Requirement::salvage(text))?.at(place))
    }

    /// Makes an entry of a requirement that a format has parsed in its own way. An error is
    /// reported, and leaves a doubtful requirement for `name`.
    pub(super) fn named(
        &mut self,
        name: &str,
        parsed: Result<Requirement, String>,
        place: Place,
    ) -> RequirementEntry {
        let requirement = parsed.unwrap_or_else(|message| {
            self.report(place.clone(), message);
            Requirement::doubtful(name, PinDoubt::Invalid)
        });
        requirement.at(place)
    }

    /// Reads the name and the version of a package in a TOML lock file.
    pub(super) fn locked(
        &mut self,
        package: TomlItem,
        is_release: bool,
    ) -> Option<RequirementEntry> {
        let Some(name) = package.get("name").text().filter(|name| !name.trim().is_empty()) else {
            // A key may be missing because of a syntax error, which is already reported.
            let place = package.place();
            if self.problems.last().is_none_or(|last| last.place.path() != place.path()) {
                self.report(place, "this package has no name; lock again");
            }
            return None;
        };
        let version = package.get("version");
        Some(match version.text() {
            Some(text) if is_release => self.locked_release(name, text, version.place()),
            _ => Requirement::doubtful(name, PinDoubt::NotFromIndex).at(package.place()),
        })
    }

    pub(super) fn locked_release(
        &mut self,
        name: &str,
        version: &str,
        place: Place,
    ) -> RequirementEntry {
        let parsed =
            version.parse().map_err(|_| format!("`{version}` is not a version; lock again"));
        self.named(name, parsed.map(|version| Requirement::exact(name, version)), place)
    }
}
