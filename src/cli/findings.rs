//! The forms in which a finding is printed.

mod github;
mod paths;
mod sarif;
mod statistics;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;

pub(super) use github::github;
pub(super) use paths::portable_path;
pub(super) use sarif::sarif;
pub(super) use statistics::Statistics;

use super::output::printable;
use super::project::WorkingFolder;
use crate::check::Severity;
use crate::source::{Columns, Place};
use crate::workspace::Diagnostic;

/// Lines and columns count from 1, and columns in characters.
#[derive(Serialize)]
pub(super) struct JsonFinding<'d> {
    path: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    cell: Option<usize>,
    rule: &'static str,
    severity: &'static str,
    library: Option<&'d str>,
    symbol: Option<&'d str>,
    message: &'d str,
    fixes: [(); 0],
}

pub(super) fn json<'d>(here: &WorkingFolder, diagnostic: &'d Diagnostic) -> JsonFinding<'d> {
    let location = diagnostic.place.location(Columns::Characters);
    JsonFinding {
        path: here.show(diagnostic.place.path()),
        line: location.start.line + 1,
        column: location.start.column + 1,
        end_line: location.end.line + 1,
        end_column: location.end.column + 1,
        cell: location.cell,
        rule: diagnostic.rule.name(),
        severity: diagnostic.severity.name(),
        library: diagnostic.library.as_deref(),
        symbol: diagnostic.symbol.as_deref(),
        message: &diagnostic.message,
        fixes: [],
    }
}

pub(super) fn concise(here: &WorkingFolder, diagnostic: &Diagnostic) -> String {
    let Diagnostic { place, severity, rule, message, .. } = diagnostic;
    let column = place.location(Columns::Characters).start.column + 1;
    let line = format!("{}:{column}: {}[{rule}] {message}", here.show_line(place), severity.name());
    printable(&line).replace('\n', "\\n") + "\n"
}

pub(super) fn full(here: &WorkingFolder, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
    };
    let excerpt = |place: &Place, kind: AnnotationKind, label: Option<&'static str>| {
        let (lines, span) = place.excerpt();
        Snippet::source(lines.to_owned())
            .line_start(place.line() as usize)
            .path(printable(&here.show_file(place)))
            .annotation(kind.span(span).label(label))
    };
    let pin =
        diagnostic.pin.iter().map(|pin| excerpt(pin, AnnotationKind::Context, Some("the pin")));
    let group = (level.primary_title(&diagnostic.message).id(diagnostic.rule.name()))
        .element(excerpt(&diagnostic.place, AnnotationKind::Primary, None))
        .elements(pin);
    Renderer::styled().render(&[group]) + "\n\n"
}
