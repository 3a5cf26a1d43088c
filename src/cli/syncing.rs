//! Syncing in a terminal: its progress, its notes, and `--sync` before another command.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::output::note;
use super::project::{Inputs, Overrides, WorkingFolder, is_offline};
use crate::mine::SyncMonitor;
use crate::workspace::{SyncExtent, SyncOptions, SyncResults, TriedSyncs, UserSettings, Workspace};

#[derive(clap::Args)]
pub(super) struct Syncing {
    /// Fetch and read what the pins need first. `sync = true` in your own settings makes this the default
    #[arg(long, overrides_with = "no_sync")]
    sync: bool,
    /// Fetch nothing, whatever your settings say [env: VERSICODE_OFFLINE=1]
    #[arg(long)]
    no_sync: bool,
}

impl Syncing {
    /// A pin that cannot be synced gets a warning here, and `no-data` from the command itself.
    pub(super) fn run(
        &self,
        here: &WorkingFolder,
        inputs: &Inputs,
        overrides: &Overrides,
    ) -> anyhow::Result<()> {
        let is_wanted =
            self.sync || !self.no_sync && !is_offline() && UserSettings::read()?.sync == Some(true);
        if !is_wanted {
            return Ok(());
        }
        let mut workspace = Workspace::new(overrides.options());
        let (code, _) = inputs.find_for_sync(here, &mut workspace)?;
        let options = SyncOptions { extent: SyncExtent::NotInstalled, ..SyncOptions::default() };
        let results =
            workspace.sync((&code, &[]), &options, &mut TriedSyncs::new(), &SyncProgress::new());
        note_outcomes(&results, "warning");
        Ok(())
    }
}

/// A bar on a terminal, and otherwise a line for each release.
pub(super) struct SyncProgress(ProgressBar);

impl SyncProgress {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:40} {bar:30} {pos}/{len} {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl SyncMonitor for SyncProgress {
    fn fetching(&self, name: &PackageName, version: &Version, done: usize, total: usize) {
        let Self(bar) = self;
        if bar.is_hidden() {
            return note(format_args!("Fetching {name} {version}"));
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(format!("{name} {version}"));
    }
}

/// `level` starts the line of each failure.
pub(super) fn note_outcomes(results: &SyncResults, level: &str) {
    for (request, synced) in results {
        synced.notes.iter().for_each(|text| note(format_args!("note: {text}")));
        if let Some(error) = &synced.error {
            note(format_args!("{level}: cannot sync {}: {error:#}", request.pin()));
        }
    }
}
