//! Converts diagnostics and places to the protocol's types.

use serde::Serialize;
use serde_json::to_value;
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::rule_pages;
use crate::check::{Rule, Severity};
use crate::lsp::errors::in_editor_terms;
use crate::lsp::state::documents::Documents;
use crate::source::{Place, Position};
use crate::workspace::Diagnostic;
use crate::workspace::migration::Leftovers;

/// The diagnostic and the document or cell that it belongs to.
pub(crate) fn diagnostic(open: &Documents, found: Diagnostic) -> Option<(Uri, lsp::Diagnostic)> {
    let lsp::Location { uri, range } = location(open, &found.place)?;
    let library = found.library.unwrap_or_default();
    let mut links = vec![(found.pin.as_ref(), format!("the pin of {library}"))];
    if let Some(one) = &found.dependency {
        let (name, line) = (&one.name, one.location());
        links.push((one.pin.as_ref(), format!("the pin of {name}, which fails at {line}")));
        links.push((one.code.as_ref(), format!("the line of {name} that fails")));
    }
    let links = Vec::from_iter(links.into_iter().filter_map(|(place, message)| {
        Some(lsp::DiagnosticRelatedInformation { location: location(open, place?)?, message })
    }));
    let diagnostic = lsp::Diagnostic {
        range,
        severity: Some(match found.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Information => lsp::DiagnosticSeverity::Information,
        }),
        code: Some(lsp::Code::String(found.rule.name().to_owned())),
        code_description: rule_pages::uri(found.rule).map(|href| lsp::CodeDescription { href }),
        source: Some("versicode".to_owned()),
        message: lsp::Message::String(in_editor_terms(&found.message)),
        tags: match found.rule {
            Rule::Deprecated => Some(vec![lsp::DiagnosticTag::Deprecated]),
            Rule::UnusedIgnore => Some(vec![lsp::DiagnosticTag::Unnecessary]),
            _ => None,
        },
        related_information: (!links.is_empty()).then_some(links),
        data: found.sync_request.and_then(|sync_request| to_value(sync_request).ok()),
    };
    Some((uri, diagnostic))
}

/// The `data` of a diagnostic that a migration has left, by which a plugin can tell it from others.
#[derive(Serialize)]
struct LeftData {
    left: bool,
}

/// As [`diagnostic`], but marks a finding that a migration has left.
pub(crate) fn marked(
    open: &Documents,
    left: &Leftovers,
    found: Diagnostic,
) -> Option<(Uri, lsp::Diagnostic)> {
    let is_left = left.covers(&found);
    let (uri, mut mark) = diagnostic(open, found)?;
    if is_left {
        mark.data = to_value(LeftData { left: true }).ok();
    }
    Some((uri, mark))
}

/// A diagnostic in a command's result, which also says where it is.
#[derive(Serialize)]
pub(crate) struct LocatedDiagnostic {
    #[serde(flatten)]
    diagnostic: lsp::Diagnostic,
    uri: Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<usize>,
}

pub(crate) fn located(open: &Documents, found: &[Diagnostic]) -> Vec<LocatedDiagnostic> {
    let locate = |one: &Diagnostic| {
        let (uri, diagnostic) = diagnostic(open, one.clone())?;
        Some(LocatedDiagnostic { diagnostic, uri, cell: closed_cell(open, &one.place) })
    };
    found.iter().filter_map(locate).collect()
}

/// The number of a place's cell, if its notebook is not open and so has no URIs for cells.
fn closed_cell(open: &Documents, place: &Place) -> Option<usize> {
    if open.has_cells(place.path()) { None } else { place.location(open.columns).cell }
}

pub(crate) fn location(open: &Documents, place: &Place) -> Option<lsp::Location> {
    let found = place.location(open.columns);
    let uri = open.uri_of(place.path(), found.cell)?;
    let position = |Position { line, column }| lsp::Position {
        line,
        character: column + open.hidden_columns(&uri, line),
    };
    let range = lsp::Range { start: position(found.start), end: position(found.end) };
    Some(lsp::Location { uri, range })
}
