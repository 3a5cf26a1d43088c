//! `versicode check`.

mod baseline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::ValueEnum;
use tracing::level_filters::LevelFilter;

use super::findings::{self, Statistics};
use super::fixing::{self, Rewriting};
use super::output::{note, print, print_json, print_sorted_json};
use super::project::{Analysed, Inputs, Overrides, WorkingFolder, warn};
use super::syncing::Syncing;
use super::{CommandStatus, gaps};
use crate::check::{Rule, Severity};
use crate::wording::counted;
use crate::workspace::migration::{MigrationFiles, Remedied, Unchecked};
use crate::workspace::reports::FindingReport;
use crate::workspace::{Diagnostic, FileReport, Options, Workspace, logging, sort_diagnostics};
use baseline::Baseline;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    overrides: Overrides,
    /// Apply the safe fixes, and report what is left
    #[arg(long, conflicts_with = "baseline")]
    fix: bool,
    #[command(flatten)]
    rewriting: Rewriting,
    #[command(flatten)]
    syncing: Syncing,
    /// Also report each pinned package that fails when it is imported, even if no code imports it
    #[arg(long)]
    dependencies: bool,
    /// Exit with status 1 on warnings too
    #[arg(long)]
    error_on_warning: bool,
    /// Count the findings by rule and by API, instead of listing them
    #[arg(long)]
    statistics: bool,
    /// Report only the findings that this file does not accept
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept the present errors and warnings in this file, for use with `--baseline`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "statistics"])]
    write_baseline: Option<PathBuf>,
    /// Check every file afresh, and store no results
    #[arg(long, short)]
    no_cache: bool,
    /// How to print findings
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: FindingFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum FindingFormat {
    /// With the line of code and the pin
    #[default]
    Full,
    /// One line a finding
    Concise,
    /// One array of findings
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

struct Checked {
    path: PathBuf,
    report: FileReport,
    /// The fixes. They are made only for JSON, since each must be verified first.
    remedied: Vec<Remedied>,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<CommandStatus> {
    if arguments.statistics
        && matches!(arguments.output_format, FindingFormat::Github | FindingFormat::Sarif)
    {
        bail!("`--statistics` prints text or JSON; leave it out, or choose another format");
    }
    let here = WorkingFolder::get()?;
    let accepted = arguments.baseline.as_deref().map(Baseline::read).transpose()?;
    let to_write = arguments.write_baseline.as_deref().map(Baseline::read_or_start).transpose()?;
    arguments.syncing.run(&here, &arguments.inputs, &arguments.overrides)?;
    let workspace = Workspace::new(Options {
        // A cached result would log nothing about its file.
        caches_results: !arguments.no_cache && logging::level() == LevelFilter::OFF,
        ..arguments.overrides.options()
    });
    arguments.overrides.note_unknown_pins(&workspace);
    let failing = if arguments.error_on_warning { Severity::Warning } else { Severity::Error };
    let Arguments { inputs, overrides, rewriting, .. } = arguments;
    if arguments.fix || rewriting.diff {
        // The check that follows says what could not be read.
        let files =
            MigrationFiles { unread: Vec::new(), ..fixing::read(&here, inputs, overrides)? };
        let migration = rewriting.plan(inputs, overrides, &files, &[], &[])?;
        let failures = migration.unchecked.iter().filter(|one| matches!(one, Unchecked::File(..)));
        failures.for_each(|one| warn(&here.describe(one)));
        let _held = rewriting.hold_interrupts(inputs);
        rewriting.carry_out(&here, inputs, &migration)?;
        note(rewriting.summary(&migration) + &fixing::unsafe_hint(&migration));
        // Standard output has the code, so there is no room for findings.
        if rewriting.diff || inputs.is_stdin() {
            let is_left = migration.left.iter().any(|left| left.diagnostic.severity >= failing);
            let is_due = rewriting.diff && !migration.fixed.is_empty();
            return Ok(if is_left || is_due {
                CommandStatus::Errors
            } else {
                CommandStatus::Clean
            });
        }
    }
    let wants_fixes =
        matches!(arguments.output_format, FindingFormat::Json) && !arguments.statistics;
    // With `--pin`, the code is still written for the project's own pins.
    let options = overrides.options();
    let start =
        (!options.pins.is_empty()).then(|| Workspace::new(Options { pins: Vec::new(), ..options }));
    let mut analysed = inputs.analyse(&here, workspace, |workspace, document| {
        let left = start.as_ref().map(|start| workspace.releases_left(start, document));
        let left = left.unwrap_or_default();
        let report = workspace.check_from(&left, document)?;
        let mut remedied = Vec::new();
        if wants_fixes
            && report.diagnostics.iter().any(|one| one.symbol.is_some() && one.dependency.is_none())
        {
            remedied =
                workspace.remedies_from(&left, true, document, &|_| true).unwrap_or_default();
        }
        Ok(Checked { path: document.path().to_owned(), report, remedied })
    })?;
    let in_pin_files = analysed.scopes.iter().flat_map(|scope| scope.pin_diagnostics());
    let scopes = if arguments.dependencies { &analysed.scopes[..] } else { &[] };
    let in_pin_files = in_pin_files.chain(scopes.iter().flat_map(|scope| scope.failing_imports()));
    let in_code = analysed.results.iter_mut().flat_map(|file| file.report.diagnostics.drain(..));
    let mut diagnostics: Vec<_> = in_pin_files.chain(in_code).collect();
    sort_diagnostics(&mut diagnostics);
    if let Some(baseline) = accepted {
        baseline.hide(&mut diagnostics, &checked_files(&analysed));
    }
    if let Some(baseline) = to_write {
        baseline.write(&here, &mut diagnostics, &checked_files(&analysed))?;
    }

    show(arguments, &here, &diagnostics, &analysed)?;
    summarize(&here, &analysed, &diagnostics);

    let fails = diagnostics.iter().any(|diagnostic| diagnostic.severity >= failing);
    Ok(if fails { CommandStatus::Errors } else { CommandStatus::Clean })
}

/// The paths of the checked code and of its pin files.
fn checked_files(analysed: &Analysed<Checked>) -> BTreeSet<PathBuf> {
    let pin_files = analysed.scopes.iter().flat_map(|scope| scope.files_of_pins());
    let code = analysed.results.iter().map(|file| file.path.as_path());
    code.chain(pin_files).map(Path::to_owned).collect()
}

fn show(
    arguments: &Arguments,
    here: &WorkingFolder,
    diagnostics: &[Diagnostic],
    analysed: &Analysed<Checked>,
) -> anyhow::Result<()> {
    let each = diagnostics.iter();
    let key = |one: &Diagnostic| (one.place.path().to_owned(), one.place.range.start(), one.rule);
    let mut fixes = BTreeMap::new();
    for one in analysed.results.iter().flat_map(|file| &file.remedied) {
        fixes.insert(key(&one.diagnostic), &one.fixes[..]);
    }
    let report = |one: &Diagnostic| {
        let fixes = fixes.get(&key(one)).copied().unwrap_or_default();
        FindingReport::new(one, fixes, &|path| here.show(path))
    };
    match arguments.output_format {
        FindingFormat::Json if arguments.statistics => print_json(&Statistics::of(diagnostics)),
        _ if arguments.statistics => print(&Statistics::of(diagnostics).text()),
        FindingFormat::Full => {
            print(&each.map(|one| findings::full(here, one)).collect::<String>())
        }
        FindingFormat::Concise => {
            print(&each.map(|one| findings::concise(here, one)).collect::<String>())
        }
        FindingFormat::Json => print_json(&each.map(report).collect::<Vec<_>>()),
        FindingFormat::Github => print(&findings::github(here, diagnostics)),
        FindingFormat::Sarif => print_sorted_json(&findings::sarif(here, diagnostics)),
    }
}

/// Says what was found and what was not checked, so that silence is not taken for a clean result.
fn summarize(here: &WorkingFolder, analysed: &Analysed<Checked>, diagnostics: &[Diagnostic]) {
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
    let reports = || analysed.results.iter().map(|file| &file.report);
    gaps::note_names(reports().flat_map(|report| &report.unchecked));
    gaps::note_python(reports().filter_map(|report| report.python_gap.as_deref()));
    let in_code =
        diagnostics.iter().filter(|one| one.rule == Rule::NoData && one.library.is_none());
    gaps::note_unreadable(here, in_code.map(|one| &one.place));
    gaps::note_undecided(here, reports().flat_map(|report| &report.undecided));
}
