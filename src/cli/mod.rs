//! The command line.
//!
//! Each command has a file with its `Arguments` and its `run`. A command reads its arguments, asks
//! `workspace`, `mine` or `eval` to do the work, and prints the result. Work that another front
//! could use belongs in those layers, and so do the types of its JSON (`workspace::reports`).
//!
//! The commands share these files:
//!
//! | File | Its job |
//! |---|---|
//! | `project` | Paths, `--pin`, and running an analysis on every file |
//! | `findings`, `gaps` | The formats of findings, and notes on what was not checked |
//! | `fixing` | Writing or showing the edits of `migrate` and `check --fix` |
//! | `output` | Printing, which escapes control characters from the user's files |
//! | `status` | The exit status |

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
mod status;
mod syncing;

use std::process::ExitCode;

use clap::{ArgAction, CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::workspace::logging;
use output::note;
use status::CommandStatus;

/// Finds uses of library APIs that a Python project's pinned releases lack or deprecate.
#[derive(Parser)]
#[command(name = "versicode", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log what the analysis does on stderr; twice for more detail
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Logging")]
    verbose: u8,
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

/// Runs the `versicode` command with the process's arguments.
pub fn run() -> ExitCode {
    let Cli { command, verbose } = Cli::parse();
    logging::set_level(match verbose {
        0 => LevelFilter::OFF,
        1 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    });
    let outcome = match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Migrate(arguments) => migrate::run(&arguments),
        Command::Compat(arguments) => compat::run(&arguments),
        Command::Pins(arguments) => pins::run(&arguments),
        Command::Api(arguments) => api::run(&arguments),
        Command::Server(_) => server::run(),
        Command::Db(arguments) => db::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, Cli::command()),
    };
    match outcome {
        Ok(CommandStatus::Clean) => ExitCode::SUCCESS,
        Ok(CommandStatus::Errors) => ExitCode::from(1),
        Err(error) => {
            note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
