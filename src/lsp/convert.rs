//! Between the protocol's types and ours.

use std::path::PathBuf;

use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::documents::Documents;
use crate::check::{Rule, Severity};
use crate::source::{Place, Position, normalize};
use crate::workspace::Diagnostic;

/// `None` for a document that is not a local file.
pub(super) fn path(uri: &Uri) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path())?.ok()?;
    Some(normalize(&path))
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
        code_description: None,
        source: Some("versicode".to_owned()),
        message: lsp::Message::String(found.message),
        tags: match found.rule {
            Rule::Deprecated => Some(vec![lsp::DiagnosticTag::Deprecated]),
            Rule::UnusedIgnore => Some(vec![lsp::DiagnosticTag::Unnecessary]),
            _ => None,
        },
        related_information: pin,
        data: found.need.map(|need| serde_json::json!(need)),
    };
    Some((uri, diagnostic))
}

fn location(open: &Documents, place: &Place) -> Option<lsp::Location> {
    let found = place.location(open.columns);
    let position = |at: Position| lsp::Position { line: at.line, character: at.column };
    let range = lsp::Range { start: position(found.start), end: position(found.end) };
    Some(lsp::Location { uri: open.uri_of(place.path(), found.cell)?, range })
}
