//! `versicode eval report`.

use std::path::PathBuf;

use super::terminal::{ReportFormat, show};
use crate::cli::Outcome;
use crate::eval::report::Report;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A run's folder, or a JSON report
    path: PathBuf,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: ReportFormat,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    show(&Report::load(&arguments.path)?, arguments.output_format)?;
    Ok(Outcome::Clean)
}
