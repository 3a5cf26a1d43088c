//! SARIF 2.1.0, which code scanning services read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::paths::{portable_path, repository_top};
use crate::check::{Rule, Severity};
use crate::cli::output::one_line;
use crate::cli::project::WorkingFolder;
use crate::source::{Columns, Place};
use crate::workspace::Diagnostic;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// The name of the folder that paths start from.
const ROOT: &str = "%SRCROOT%";
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(in crate::cli) fn sarif(here: &WorkingFolder, diagnostics: &[Diagnostic]) -> Value {
    let top = repository_top(here.path());
    let rules = Rule::ALL.map(|rule| {
        json!({
            "id": rule.name(),
            "shortDescription": {"text": description(rule)},
            "defaultConfiguration": {"level": level(rule.default_severity())},
        })
    });
    let mut run = json!({
        "tool": {
            "driver": {"name": "versicode", "version": env!("CARGO_PKG_VERSION"), "rules": rules},
        },
        "columnKind": "unicodeCodePoints",
        "results": diagnostics.iter().map(|one| result(top, one)).collect::<Vec<_>>(),
    });
    if let Ok(root) = Url::from_directory_path(top) {
        run["originalUriBaseIds"] = json!({ROOT: {"uri": root.as_str()}});
    }
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn result(top: &Path, diagnostic: &Diagnostic) -> Value {
    let Diagnostic { place, rule, severity, library, symbol, message, pin, .. } = diagnostic;
    let cell = place.location(Columns::Characters).cell;
    let in_cell = cell.map(|cell| format!("cell {cell}, line {}: ", place.line()));
    let pin = pin.iter().map(|pin| {
        json!({"physicalLocation": physical_location(top, pin), "message": {"text": "the pin"}})
    });
    json!({
        "ruleId": rule.name(),
        "level": level(*severity),
        "message": {"text": in_cell.unwrap_or_default() + &escape(&one_line(message))},
        "locations": [{"physicalLocation": physical_location(top, place)}],
        "relatedLocations": pin.collect::<Vec<_>>(),
        "properties": {"library": library, "symbol": symbol},
    })
}

fn physical_location(top: &Path, place: &Place) -> Value {
    let location = place.location(Columns::Characters);
    let region = match location.cell {
        // A cell's lines are not those of the notebook's JSON.
        Some(_) => json!({"startLine": 1}),
        None => json!({
            "startLine": location.start.line + 1,
            "startColumn": location.start.column + 1,
            "endLine": location.end.line + 1,
            "endColumn": location.end.column + 1,
        }),
    };
    let uri = utf8_percent_encode(&portable_path(top, place.path()), ESCAPED_IN_URI).to_string();
    json!({"artifactLocation": {"uri": uri, "uriBaseId": ROOT}, "region": region})
}

/// Even in plain text, SARIF reads braces as placeholders and brackets as links.
fn escape(message: &str) -> String {
    let without_links = message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    without_links.replace('{', "{{").replace('}', "}}")
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information => "note",
    }
}

fn description(rule: Rule) -> &'static str {
    match rule {
        Rule::Removed => "The API is gone in the pinned release",
        Rule::NotYetAdded => "The API first appears in a release after the pinned one",
        Rule::UnknownApi => "The API is in no known release",
        Rule::InvalidCall => "The call does not fit the signature in the pinned release",
        Rule::Deprecated => "The API is deprecated in the pinned release",
        Rule::ChangedBehaviour => {
            "The code does something else than under the release it comes from"
        }
        Rule::OutsideRange => "The API fails in another release that the pin allows",
        Rule::InvalidPin => "A line of a pin file cannot be read or contradicts another",
        Rule::NoData => "The pinned release of an imported library is not fully known",
        Rule::UnusedIgnore => "A suppression suppresses nothing",
    }
}
