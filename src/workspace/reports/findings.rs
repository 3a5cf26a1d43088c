//! Findings and their fixes for programs.

use serde::Serialize;

use super::places::ShowPath;
use crate::migrate::{Applicability, Fix};
use crate::source::{Columns, Place};
use crate::workspace::{Diagnostic, PinFix};

#[derive(Serialize)]
pub(crate) struct FindingReport {
    path: String,
    #[serde(flatten)]
    span: JsonRange,
    rule: &'static str,
    severity: &'static str,
    library: Option<String>,
    symbol: Option<String>,
    message: String,
    fixes: Vec<FixReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dependency: Option<DependencyReport>,
}

/// The line of another distribution that fails.
#[derive(Serialize)]
struct DependencyReport {
    name: String,
    version: String,
    file: String,
    line: u32,
}

/// Lines and columns count from 1, and columns in characters.
#[derive(Serialize)]
struct JsonRange {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    cell: Option<usize>,
}

#[derive(Serialize)]
struct FixReport {
    title: String,
    applicability: Applicability,
    note: Option<String>,
    rule_id: Option<String>,
    edits: Vec<EditReport>,
}

#[derive(Serialize)]
struct EditReport {
    /// Only for an edit of a pin file. Any other is in the finding's own file.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(flatten)]
    span: JsonRange,
    content: String,
}

impl FindingReport {
    pub(crate) fn new(diagnostic: &Diagnostic, fixes: &[Fix], show: ShowPath) -> Self {
        let fix = |Fix { offer, patch }: &Fix| FixReport {
            title: offer.title.clone(),
            applicability: offer.applicability,
            note: offer.note.clone(),
            rule_id: offer.rule_id.clone(),
            edits: (patch.edits().iter())
                .map(|edit| EditReport {
                    path: None,
                    span: span(&diagnostic.place.document.place(edit.range)),
                    content: edit.text.clone(),
                })
                .collect(),
        };
        let pin_fix = |PinFix { title, edits, note }: &PinFix| FixReport {
            title: title.clone(),
            // Which release a project should run is for the user to decide.
            applicability: Applicability::Display,
            note: note.clone(),
            rule_id: None,
            edits: (edits.iter())
                .map(|(pin, edit)| EditReport {
                    path: Some(show(pin.path())),
                    span: span(&pin.document.place(edit.range)),
                    content: edit.text.clone(),
                })
                .collect(),
        };
        let dependency = diagnostic.dependency.as_deref();
        let pin_fixes = dependency.into_iter().flat_map(|one| &one.fixes).map(pin_fix);
        Self {
            path: show(diagnostic.place.path()),
            span: span(&diagnostic.place),
            rule: diagnostic.rule.name(),
            severity: diagnostic.severity.name(),
            library: diagnostic.library.clone(),
            symbol: diagnostic.symbol.clone(),
            message: diagnostic.message.clone(),
            fixes: fixes.iter().map(fix).chain(pin_fixes).collect(),
            dependency: dependency.map(|one| DependencyReport {
                name: one.name.clone(),
                version: one.line.release.to_string(),
                file: one.line.file.clone(),
                line: one.line.number,
            }),
        }
    }
}

fn span(place: &Place) -> JsonRange {
    let location = place.location(Columns::Characters);
    JsonRange {
        line: location.start.line + 1,
        column: location.start.column + 1,
        end_line: location.end.line + 1,
        end_column: location.end.column + 1,
        cell: location.cell,
    }
}
