//! `versicode pins`.

use super::Outcome;
use super::output::Format;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(long, value_enum, default_value_t)]
    output_format: Format,
}

pub(super) fn run(_arguments: &Arguments) -> anyhow::Result<Outcome> {
    anyhow::bail!("pin files are not read yet")
}
