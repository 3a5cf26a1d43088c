//! Workflow commands, which GitHub Actions shows as annotations.

use super::paths::{portable_path, repository_top};
use crate::check::Severity;
use crate::cli::output::one_line;
use crate::cli::project::WorkingFolder;
use crate::source::Columns;
use crate::workspace::Diagnostic;

pub(in crate::cli) fn github(here: &WorkingFolder, diagnostics: &[Diagnostic]) -> String {
    let top = repository_top(here.path());
    let annotation = |Diagnostic { place, rule, severity, message, .. }: &Diagnostic| {
        let level = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Information => "notice",
        };
        let file = escape_property(&portable_path(top, place.path()));
        let location = place.location(Columns::Characters);
        let [line, end_line] = [location.start.line + 1, location.end.line + 1];
        let [column, end_column] = [location.start.column + 1, location.end.column + 1];
        let region = match location.cell {
            // A cell's lines are not those of the notebook's JSON.
            Some(_) => "line=1".to_owned(),
            // GitHub takes columns only within one line.
            None if line != end_line => format!("line={line},endLine={end_line}"),
            None => format!("line={line},endLine={line},col={column},endColumn={end_column}"),
        };
        // The job's log shows only the text, so it repeats the place.
        let text = escape(&format!("{}:{column}: {message}", here.show_line(place)));
        format!("::{level} title=versicode ({rule}),file={file},{region}::{text}\n")
    };
    diagnostics.iter().map(annotation).collect()
}

/// Keeps text from a user's file from starting a command of its own.
fn escape(text: &str) -> String {
    one_line(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
        .replace("##[", r"##\[")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
