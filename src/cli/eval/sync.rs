//! `versicode eval sync`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::options::SelectionOptions;
use super::terminal::confirm;
use crate::cli::CommandStatus;
use crate::cli::db::sync::sync_all;
use crate::cli::output::{Format, note};
use crate::eval::past;
use crate::eval::verdict::AnswerChecker;
use crate::lifecycle::cache_folder;
use crate::wording::counted;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Runs, or task files, folders or zip files [default: the starter suite]
    #[arg(value_name = "RUN|TASKS")]
    paths: Vec<PathBuf>,
    /// Start without asking
    #[arg(short, long)]
    yes: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
    #[command(flatten)]
    selection: SelectionOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<CommandStatus> {
    let files: Vec<_> =
        arguments.paths.iter().map(|path| past::tasks(path)).collect::<Result<_>>()?;
    let (checker, mut needs) = (AnswerChecker::new()?, BTreeSet::new());
    arguments.selection.selection()?.read(&files, &mut |entry| {
        needs.extend(checker.needs(&entry.task));
        Ok(())
    })?;
    if needs.is_empty() {
        note("The database has the release of every task that names one.");
    } else {
        note(format_args!(
            "This fetches the wheels for {}, which may take hundreds of MB each, into {}.",
            counted(needs.len(), "pin"),
            cache_folder().display()
        ));
        if !arguments.yes {
            confirm()?;
        }
    }
    sync_all(&Vec::from_iter(needs), arguments.output_format)
}
