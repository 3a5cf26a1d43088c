//! Between the protocol's types and ours.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::documents::Documents;
use super::{markdown, rule_pages};
use crate::check::{Rule, Severity};
use crate::source::{Place, Position, normalize};
use crate::workspace::Diagnostic;

const REQUEST_FAILED: i64 = -32803;

/// Most fields of the protocol's types are optional, and JSON leaves them out with less noise.
pub(super) fn typed<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(failure)
}

/// An error whose message is for the user.
pub(super) fn failure(message: impl ToString) -> Error {
    let code = ErrorCode::ServerError(REQUEST_FAILED);
    Error { code, message: markdown::without_links(&message.to_string()).into(), data: None }
}

/// `None` for a document that is not a local file.
pub(super) fn path(uri: &Uri) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path())?.ok()?;
    Some(normalize(&path))
}

pub(super) fn uri(path: &Path) -> Option<Uri> {
    Uri::from_file_path(path).ok()
}

pub(super) fn position(position: lsp::Position) -> Position {
    Position { line: position.line, column: position.character }
}

/// The diagnostic and the document or cell that it belongs to.
pub(super) fn diagnostic(open: &Documents, found: Diagnostic) -> Option<(Uri, lsp::Diagnostic)> {
    let lsp::Location { uri, range } = location(open, &found.place)?;
    let pin = found.pin.and_then(|pin| location(open, &pin)).map(|location| {
        let message = format!("the pin of {}", found.library.unwrap_or_default());
        vec![lsp::DiagnosticRelatedInformation { location, message }]
    });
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
        message: lsp::Message::String(found.message),
        tags: match found.rule {
            Rule::Deprecated => Some(vec![lsp::DiagnosticTag::Deprecated]),
            Rule::UnusedIgnore => Some(vec![lsp::DiagnosticTag::Unnecessary]),
            _ => None,
        },
        related_information: pin,
        data: found.need.map(|need| json!(need)),
    };
    Some((uri, diagnostic))
}

/// A diagnostic in a command's result, which also says where it is.
pub(super) fn finding(open: &Documents, found: &Diagnostic) -> Option<Value> {
    let (uri, diagnostic) = diagnostic(open, found.clone())?;
    let mut finding = json!(diagnostic);
    finding["uri"] = json!(uri);
    if let Some(cell) = closed_cell(open, &found.place) {
        finding["cell"] = json!(cell);
    }
    Some(finding)
}

/// The number of a place's cell, if the editor has no URI for that.
pub(super) fn closed_cell(open: &Documents, place: &Place) -> Option<usize> {
    place.location(open.columns).cell.filter(|_| !open.has_cells(place.path()))
}

pub(super) fn location(open: &Documents, place: &Place) -> Option<lsp::Location> {
    let found = place.location(open.columns);
    let uri = open.uri_of(place.path(), found.cell)?;
    let position = |Position { line, column }| lsp::Position {
        line,
        character: column + open.hidden_columns(&uri, line),
    };
    let range = lsp::Range { start: position(found.start), end: position(found.end) };
    Some(lsp::Location { uri, range })
}
