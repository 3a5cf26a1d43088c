//! `versicode completions`.

use crate::cli::Outcome;

#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_: &Arguments) -> anyhow::Result<Outcome> {
    anyhow::bail!("this command is not written yet")
}
