//! `versicode eval`: the benchmark.

mod compare;
mod generate;
mod trial;

use clap::{Args, Subcommand};

use super::Outcome;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say whether two runs really differ
    Compare(compare::Arguments),
    /// Build fresh tasks for this project's pins or for named releases
    Generate(generate::Arguments),
    /// Test command-line coding agents on a repository task
    Trial(trial::Arguments),
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    match &arguments.command {
        Command::Compare(arguments) => compare::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Trial(arguments) => trial::run(arguments),
    }
}
