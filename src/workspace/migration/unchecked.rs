//! What a migration or an impact could not check, so that neither is taken for complete.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check::Rule;
use crate::lifecycle::stdlib;
use crate::source::{Document, Place};
use crate::syntax::Tree;
use crate::workspace::{Diagnostic, FileReport, Knowledge, Scope, Workspace};

#[derive(Clone, PartialEq)]
pub(crate) enum Unchecked {
    /// The search for code met an obstacle, which the message names.
    Search(String),
    /// This file can't be read or analysed, for this cause.
    File(PathBuf, String),
    /// A syntax error or deep nesting hides some of this file's code.
    Code(PathBuf),
    /// The code takes a name from this module of the target that may or may not be there.
    Names { library: String, module: String },
    /// A target that the database knows in part, or not at all.
    Release(String, Knowledge),
}

impl Unchecked {
    pub(crate) fn file(path: &Path, cause: &impl Display) -> Self {
        Self::File(path.to_owned(), cause.to_string())
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path, _) | Self::Code(path) => Some(path),
            Self::Search(_) | Self::Names { .. } | Self::Release(..) => None,
        }
    }

    /// Whether this gap matters to a move of this library.
    pub(crate) fn concerns(&self, moved: &str) -> bool {
        // Python's open modules lack only what depends on the platform, which no move changes.
        !matches!(self, Self::Names { library, .. }
            if library != moved || library == stdlib::DISTRIBUTION)
    }

    /// A short name for a list. `show` spells a path as the front does.
    pub(crate) fn name(&self, show: impl Fn(&Path) -> String) -> String {
        match self {
            Self::Search(_) => "some folders".to_owned(),
            Self::File(path, _) | Self::Code(path) => show(path),
            Self::Names { module, .. } => format!("some names of {module}"),
            Self::Release(pin, _) => pin.clone(),
        }
    }

    /// A full message, which gives the cause and says what to do.
    pub(crate) fn message(&self, show: impl Fn(&Path) -> String) -> String {
        let name = self.name(show);
        let sync = format!("`versicode db sync --pin \"{name}\"` reads it");
        match self {
            Self::Search(message) => message.clone(),
            Self::File(_, cause) => format!("skipped {name}: {cause}"),
            Self::Code(_) => {
                format!("{name} has a syntax error or deep nesting; correct or exclude it")
            }
            Self::Names { library, module } => format!(
                "not all names of `{module}` are known in this release of {library}, and the code \
                 takes some that may be gone; run it to see"
            ),
            Self::Release(pin, _) if pin == stdlib::DISTRIBUTION => {
                "there is no data for this Python, so no code is changed for it".to_owned()
            }
            Self::Release(_, Knowledge::Partial) => format!(
                "{name} is known only from other releases, so some changes may be missed; {sync}"
            ),
            Self::Release(..) => {
                format!("there is no data for {name}, so no code is changed for it; {sync}")
            }
        }
    }
}

/// Drops repeated gaps, since many files may take names from one module.
pub(crate) fn without_repeats(all: impl IntoIterator<Item = Unchecked>) -> Vec<Unchecked> {
    let mut distinct = Vec::new();
    for one in all {
        if one.path().is_some() || !distinct.contains(&one) {
            distinct.push(one);
        }
    }
    distinct
}

impl Workspace {
    /// What a check of the document has passed over.
    pub(crate) fn unchecked_in(
        &self,
        document: &Arc<Document>,
        report: &FileReport,
    ) -> Vec<Unchecked> {
        let is_gap = |one: &Diagnostic| one.rule == Rule::NoData && one.library.is_none();
        let has_gap = match self.document_scope(document).config.severity(Rule::NoData) {
            Some(_) => report.diagnostics.iter().any(is_gap),
            // Switching the rule off hides the mark, and not the gap.
            None => has_syntax_error(document),
        };
        let names = report.unknown_modules.iter().cloned();
        let mut all =
            Vec::from_iter(names.map(|(library, module)| Unchecked::Names { library, module }));
        if has_gap {
            all.push(Unchecked::Code(document.path().to_owned()));
        }
        all
    }

    /// The undecided uses in a report under other pins, except those that are undecided under these
    /// pins too.
    pub(super) fn newly_undecided(&self, report: FileReport) -> Vec<Place> {
        let mut places = report.undecided;
        if let Some(Ok(before)) = places.first().map(|place| self.check(&place.document)) {
            places.retain(|new| before.undecided.iter().all(|old| old.range != new.range));
        }
        places
    }

    /// The releases of these libraries that some document is not fully checked against.
    pub(super) fn unchecked_releases(
        &self,
        libraries: &[&str],
        documents: &[Arc<Document>],
    ) -> Vec<Unchecked> {
        let gap = |name: &str, scope: Arc<Scope>| {
            let knowledge = scope.libraries.knowledge_in_use(name);
            knowledge.gap()?;
            let specifier = scope.project.pins.get(name).map(|pin| pin.specifier.to_string());
            Some(Unchecked::Release(format!("{name}{}", specifier.unwrap_or_default()), knowledge))
        };
        let scopes = || documents.iter().map(|document| self.document_scope(document));
        libraries.iter().filter_map(|name| scopes().find_map(|scope| gap(name, scope))).collect()
    }
}

pub(super) fn has_syntax_error(document: &Document) -> bool {
    Tree::parse(document.code().clone()).root().has_error()
}
