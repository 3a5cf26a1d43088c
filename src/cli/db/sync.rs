//! `versicode db sync`.

use std::collections::BTreeSet;

use anyhow::ensure;
use clap::Args;
use serde::Serialize;

use crate::cli::CommandStatus;
use crate::cli::output::{Format, note, print, print_sorted_json, printable, table};
use crate::cli::project::{Inputs, Overrides, WorkingFolder};
use crate::cli::syncing::{SyncProgress, note_outcomes};
use crate::mine::{SyncGoal, SyncRequest, Synced, Syncer};
use crate::wording::counted;
use crate::workspace::reports::SyncReport;
use crate::workspace::{SyncExtent, SyncOptions, SyncResults, TriedSyncs, Workspace};

/// With more pins than this, `eval sync` fetches no releases that only date the changes.
const FEW_PINS: usize = 10;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    overrides: Overrides,
    /// Also sync the pins that the code does not import, and those that only a lock file names
    #[arg(long)]
    all: bool,
    /// Fetch the releases that date a library's changes even if it has no finding
    #[arg(long)]
    history: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<CommandStatus> {
    let (here, overrides) = (WorkingFolder::get()?, arguments.overrides.options());
    let given = BTreeSet::from_iter(overrides.pins.iter().map(|pin| pin.requirement.name.clone()));
    let mut workspace = Workspace::new(overrides);
    let (code, folders) = arguments.inputs.find_for_sync(&here, &mut workspace)?;
    let of_projects = folders.iter().map(|folder| workspace.folder_scope(folder));
    let (mut named, mut direct) = (Vec::new(), BTreeSet::new());
    for scope in of_projects {
        let all = scope.sync_requests(true).into_iter();
        named.extend(all.filter(|request| given.contains(request.name.as_ref())));
        direct.extend(scope.sync_requests(false));
    }
    let extent = if arguments.all { SyncExtent::All } else { SyncExtent::Imported };
    let options = SyncOptions { extent, named, wants_history: arguments.history };
    let results =
        workspace.sync((&code, &folders), &options, &mut TriedSyncs::new(), &SyncProgress::new());
    match direct.iter().filter(|request| !results.contains_key(request)).count() {
        0 if results.is_empty() => {
            note("The code imports no pinned library, so there is nothing to sync.")
        }
        0 => {}
        skipped => note(format_args!(
            "Skipped {} that the code does not import; `--all` syncs every pin.",
            counted(skipped, "pin")
        )),
    }
    report(&results, arguments.output_format)
}

/// Syncs these pins, whatever imports them.
pub(in crate::cli) fn sync_all(
    requests: &[SyncRequest],
    format: Format,
) -> anyhow::Result<CommandStatus> {
    let goal = if requests.len() <= FEW_PINS { SyncGoal::History } else { SyncGoal::Pinned };
    let synced = Syncer::default().sync(requests, goal, &SyncProgress::new());
    report(&requests.iter().cloned().zip(synced).collect(), format)
}

fn report(results: &SyncResults, format: Format) -> anyhow::Result<CommandStatus> {
    note_outcomes(results, "error");
    show(results, format)?;
    let failed = results.values().filter(|synced| synced.error.is_some()).count();
    ensure!(failed == 0, "{failed} of {} could not be synced", counted(results.len(), "pin"));
    Ok(CommandStatus::Clean)
}

#[derive(Serialize)]
struct SyncedPin {
    #[serde(flatten)]
    report: SyncReport,
    specifier: String,
}

fn show(results: &SyncResults, format: Format) -> anyhow::Result<()> {
    if format == Format::Json {
        let entry = |(sync_request, synced): (&SyncRequest, &Synced)| SyncedPin {
            report: SyncReport::new(sync_request, synced),
            specifier: sync_request.specifier.to_string().replace(' ', ""),
        };
        return print_sorted_json(&results.iter().map(entry).collect::<Vec<_>>());
    }
    let row = |(sync_request, synced): (&SyncRequest, &Synced)| {
        let read: BTreeSet<_> = synced.read.iter().collect();
        let read: Vec<_> = read.iter().map(ToString::to_string).collect();
        let result = match synced.error {
            Some(_) => "failed".to_owned(),
            None if read.is_empty() => "already known".to_owned(),
            None => format!("read {}", read.join(", ")),
        };
        [printable(&sync_request.pin()), result]
    };
    print(&table(&results.iter().map(row).collect::<Vec<_>>()))
}
