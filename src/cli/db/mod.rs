//! `versicode db`: the lifecycle database.

mod build;

use clap::{Args, Subcommand};

use super::Outcome;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build libraries' histories from the releases that libraries.toml lists
    Build(build::Arguments),
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    match &arguments.command {
        Command::Build(arguments) => build::run(arguments),
    }
}
