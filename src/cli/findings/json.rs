//! Findings and their fixes for programs.

use serde::Serialize;

use crate::cli::project::WorkingFolder;
use crate::migrate::{Applicability, Fix};
use crate::source::{Columns, Place};
use crate::workspace::Diagnostic;

#[derive(Serialize)]
pub(in crate::cli) struct JsonFinding<'d> {
    path: String,
    #[serde(flatten)]
    span: Span,
    rule: &'static str,
    severity: &'static str,
    library: Option<&'d str>,
    symbol: Option<&'d str>,
    message: &'d str,
    fixes: Vec<JsonFix<'d>>,
}

/// Lines and columns count from 1, and columns in characters.
#[derive(Serialize)]
struct Span {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    cell: Option<usize>,
}

#[derive(Serialize)]
struct JsonFix<'d> {
    title: &'d str,
    applicability: Applicability,
    note: Option<&'d str>,
    rule_id: Option<&'d str>,
    edits: Vec<JsonEdit<'d>>,
}

#[derive(Serialize)]
struct JsonEdit<'d> {
    #[serde(flatten)]
    span: Span,
    content: &'d str,
}

pub(in crate::cli) fn json<'d>(
    here: &WorkingFolder,
    diagnostic: &'d Diagnostic,
    fixes: &'d [Fix],
) -> JsonFinding<'d> {
    let fix = |Fix { offer, patch }: &'d Fix| JsonFix {
        title: &offer.title,
        applicability: offer.applicability,
        note: offer.note.as_deref(),
        rule_id: offer.rule_id.as_deref(),
        edits: (patch.edits().iter())
            .map(|edit| JsonEdit {
                span: span(&diagnostic.place.document.place(edit.range)),
                content: &edit.text,
            })
            .collect(),
    };
    JsonFinding {
        path: here.show(diagnostic.place.path()),
        span: span(&diagnostic.place),
        rule: diagnostic.rule.name(),
        severity: diagnostic.severity.name(),
        library: diagnostic.library.as_deref(),
        symbol: diagnostic.symbol.as_deref(),
        message: &diagnostic.message,
        fixes: fixes.iter().map(fix).collect(),
    }
}

fn span(place: &Place) -> Span {
    let location = place.location(Columns::Characters);
    Span {
        line: location.start.line + 1,
        column: location.start.column + 1,
        end_line: location.end.line + 1,
        end_column: location.end.column + 1,
        cell: location.cell,
    }
}
