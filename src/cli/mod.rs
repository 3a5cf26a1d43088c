//! The command line. Each command has a file with its `Arguments` and its `run`.

mod api;
mod check;
mod compat;
mod completions;
mod db;
mod eval;
mod explain;
mod findings;
mod fixing;
mod gaps;
mod migrate;
mod output;
mod pins;
mod project;
mod server;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::note;

/// Finds uses of library APIs that a Python project's pinned releases lack or deprecate.
#[derive(Parser)]
#[command(name = "versicode", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report uses of APIs that the pinned releases lack or deprecate
    Check(check::Arguments),
    /// Say why a place in the code has a finding or none
    Explain(explain::Arguments),
    /// Rewrite code and pins for other releases, newer or older
    Migrate(migrate::Arguments),
    /// Show which releases of each library the code fits, and the lines that set each bound
    Compat(compat::Arguments),
    /// Show the pins that apply to a file or folder, and where each came from
    Pins(pins::Arguments),
    /// Show the history of a name and its parameters
    Api(api::Arguments),
    /// Run the language server on standard input and output
    Server(server::Arguments),
    /// Show, fetch or build what is known about libraries
    Db(db::Arguments),
    /// Measure how often an assistant writes code that is right for the pinned release
    Eval(eval::Arguments),
    /// Print the completion script for a shell
    Completions(completions::Arguments),
}

/// How a command that did its job ended. One that could not returns an error, which is status 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// Status 0.
    Clean,
    /// Status 1: errors were found or left.
    Errors,
}

/// Runs the `versicode` command with the process's arguments.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Migrate(arguments) => migrate::run(&arguments),
        Command::Compat(arguments) => compat::run(&arguments),
        Command::Pins(arguments) => pins::run(&arguments),
        Command::Api(arguments) => api::run(&arguments),
        Command::Server(_) => server::run(),
        Command::Db(arguments) => db::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    match outcome {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Errors) => ExitCode::from(1),
        Err(error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
