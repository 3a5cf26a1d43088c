//! SARIF 2.1.0, which code scanning services read.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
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

#[derive(Serialize)]
pub(in crate::cli) struct SarifLog {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun {
    tool: SarifTool,
    column_kind: &'static str,
    results: Vec<SarifResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_uri_base_ids: Option<BTreeMap<&'static str, ArtifactLocation>>,
}

#[derive(Serialize)]
struct SarifTool {
    driver: ToolComponent,
}

#[derive(Serialize)]
struct ToolComponent {
    name: &'static str,
    version: &'static str,
    rules: Vec<ReportingDescriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportingDescriptor {
    id: &'static str,
    short_description: SarifMessage,
    default_configuration: ReportingConfiguration,
}

#[derive(Serialize)]
struct ReportingConfiguration {
    level: &'static str,
}

#[derive(Serialize)]
struct SarifMessage {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    level: &'static str,
    message: SarifMessage,
    locations: [SarifLocation; 1],
    related_locations: Vec<SarifLocation>,
    properties: PropertyBag,
}

#[derive(Serialize)]
struct PropertyBag {
    library: Option<String>,
    symbol: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifLocation {
    physical_location: PhysicalLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<SarifMessage>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: SarifRegion,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri_base_id: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum SarifRegion {
    Line { start_line: u32 },
    Exact { start_line: u32, start_column: u32, end_line: u32, end_column: u32 },
}

pub(in crate::cli) fn sarif(here: &WorkingFolder, diagnostics: &[Diagnostic]) -> SarifLog {
    let top = repository_top(here.path());
    let rules = Rule::ALL.map(|rule| ReportingDescriptor {
        id: rule.name(),
        short_description: SarifMessage { text: description(rule).to_owned() },
        default_configuration: ReportingConfiguration { level: level(rule.default_severity()) },
    });
    let driver = ToolComponent {
        name: "versicode",
        version: env!("CARGO_PKG_VERSION"),
        rules: rules.into(),
    };
    let root = Url::from_directory_path(top).ok();
    let root = root.map(|root| ArtifactLocation { uri: root.into(), uri_base_id: None });
    let run = SarifRun {
        tool: SarifTool { driver },
        column_kind: "unicodeCodePoints",
        results: diagnostics.iter().map(|one| result(top, one)).collect(),
        original_uri_base_ids: root.map(|root| [(ROOT, root)].into()),
    };
    SarifLog { schema: SCHEMA, version: "2.1.0", runs: [run] }
}

fn result(top: &Path, diagnostic: &Diagnostic) -> SarifResult {
    let Diagnostic { place, rule, severity, library, symbol, message, pin, .. } = diagnostic;
    let cell = place.location(Columns::Characters).cell;
    let in_cell = cell.map(|cell| format!("cell {cell}, line {}: ", place.line()));
    let other = diagnostic.dependency.as_ref().and_then(|one| one.pin.as_ref());
    let pin = pin.iter().chain(other).map(|pin| SarifLocation {
        physical_location: physical_location(top, pin),
        message: Some(SarifMessage { text: "the pin".to_owned() }),
    });
    SarifResult {
        rule_id: rule.name(),
        level: level(*severity),
        message: SarifMessage { text: in_cell.unwrap_or_default() + &escape(&one_line(message)) },
        locations: [SarifLocation {
            physical_location: physical_location(top, place),
            message: None,
        }],
        related_locations: pin.collect(),
        properties: PropertyBag { library: library.clone(), symbol: symbol.clone() },
    }
}

fn physical_location(top: &Path, place: &Place) -> PhysicalLocation {
    let location = place.location(Columns::Characters);
    let region = match location.cell {
        // A cell's lines are not those of the notebook's JSON.
        Some(_) => SarifRegion::Line { start_line: 1 },
        None => SarifRegion::Exact {
            start_line: location.start.line + 1,
            start_column: location.start.column + 1,
            end_line: location.end.line + 1,
            end_column: location.end.column + 1,
        },
    };
    let uri = utf8_percent_encode(&portable_path(top, place.path()), ESCAPED_IN_URI).to_string();
    PhysicalLocation {
        artifact_location: ArtifactLocation { uri, uri_base_id: Some(ROOT) },
        region,
    }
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
        Rule::BrokenDependency => "A dependency fails under another pin, or under this Python",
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
