//! `versicode check`.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;

use super::output::{counted, note, print, print_json};
use super::project::{Analysed, Inputs, Overrides, WorkingFolder};
use super::{Outcome, findings};
use crate::check::Severity;
use crate::workspace::{Diagnostic, FileReport, Workspace, sort_diagnostics};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    overrides: Overrides,
    /// Exit with status 1 on warnings too
    #[arg(long)]
    error_on_warning: bool,
    /// How to print findings
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// With the line of code and the pin
    #[default]
    Full,
    /// One line a finding
    Concise,
    /// One array of findings
    Json,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let here = WorkingFolder::get()?;
    let workspace = Workspace::new(arguments.overrides.options());
    arguments.overrides.note_unknown_pins(&workspace);
    let mut analysed = arguments.inputs.analyse(&here, workspace, Workspace::check)?;
    let in_pin_files = analysed.scopes.iter().flat_map(|scope| scope.pin_diagnostics());
    let in_code = analysed.results.iter_mut().flat_map(|report| report.diagnostics.drain(..));
    let mut diagnostics: Vec<_> = in_pin_files.chain(in_code).collect();
    sort_diagnostics(&mut diagnostics);

    let each = diagnostics.iter();
    match arguments.output_format {
        Format::Full => print(&each.map(|one| findings::full(&here, one)).collect::<String>()),
        Format::Concise => {
            print(&each.map(|one| findings::concise(&here, one)).collect::<String>())
        }
        Format::Json => print_json(&each.map(|one| findings::json(&here, one)).collect::<Vec<_>>()),
    }?;
    summarize(&analysed, &diagnostics);

    let failing = if arguments.error_on_warning { Severity::Warning } else { Severity::Error };
    let fails = diagnostics.iter().any(|diagnostic| diagnostic.severity >= failing);
    Ok(if fails { Outcome::Errors } else { Outcome::Clean })
}

/// Says what was found, and what was not looked at, so that silence is not taken for a clean bill.
fn summarize(analysed: &Analysed<FileReport>, diagnostics: &[Diagnostic]) {
    let count = |severity| diagnostics.iter().filter(|one| one.severity == severity).count();
    note(format_args!(
        "Checked {}: {}, {}.",
        counted(analysed.results.len(), "file"),
        counted(count(Severity::Error), "error"),
        counted(count(Severity::Warning), "warning"),
    ));
    if analysed.failures > 0 {
        note(format_args!("Skipped {}.", counted(analysed.failures, "file")));
    }
    let mut by_reason: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (name, reason) in analysed.results.iter().flat_map(|report| &report.unchecked) {
        by_reason.entry(reason).or_default().insert(name.as_str());
    }
    for (reason, names) in by_reason {
        note(format_args!("{reason}: {}", Vec::from_iter(names).join(", ")));
    }
}
