//! `versicode eval compare`.

use std::path::PathBuf;

use serde::Serialize;

use crate::cli::Outcome;
use crate::cli::output::{Format, note, print, print_json, printable, table};
use crate::eval::compare::{Comparison, Results, Side, Verdict, compare};
use crate::wording::counted;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The results of `eval run`, `eval score` or `eval trial`
    a: PathBuf,
    /// The results to subtract from those
    b: PathBuf,
    /// A metric such as EM@1, or a trial's outcome such as success. Needed if there are several
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// The smallest difference that matters, from 0 to 1
    #[arg(long, default_value_t = 0.05, value_name = "SIZE", value_parser = margin)]
    margin: f64,
    /// How to print the comparison
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

#[derive(Serialize)]
struct Report {
    metric: String,
    #[serde(flatten)]
    comparison: Comparison,
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let size = text.parse().ok().filter(|size| 0.0 < *size && *size < 1.0);
    size.ok_or("write a number between 0 and 1, such as 0.05 for five points")
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (a, b) = (Results::read(&arguments.a)?, Results::read(&arguments.b)?);
    let metric = arguments.metric.clone().map_or_else(|| a.only_metric(), Ok)?;
    let mut notes = Vec::new();
    let (a, b) = (a.observations(&metric, &mut notes)?, b.observations(&metric, &mut notes)?);
    let mut comparison = compare(&a, &b, arguments.margin)?;
    comparison.notes.extend(notes);
    comparison.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    let report = Report { metric, comparison };
    match arguments.output_format {
        Format::Text => print(&text(arguments, &report))?,
        Format::Json => print_json(&report)?,
    }
    Ok(Outcome::Clean)
}

fn text(arguments: &Arguments, Report { metric, comparison }: &Report) -> String {
    let Comparison { difference, interval: [low, high], p_value, method, .. } = *comparison;
    let unit = if comparison.paired { "task" } else { "result" };
    let row = |name: &str, path: &PathBuf, side: &Side| {
        let mean = format!("{:.1}%", 100.0 * side.mean);
        [name.to_owned(), path.display().to_string(), mean, counted(side.count, unit)]
    };
    let sides = [row("A", &arguments.a, &comparison.a), row("B", &arguments.b, &comparison.b)];
    let verdict = match (comparison.more_needed, comparison.detectable_difference) {
        (Some(more), Some(size)) => format!(
            "The runs are too small to tell. To detect a difference of {:.1} points, \
             each side needs about {}.",
            100.0 * size,
            counted(more, &format!("more {unit}"))
        ),
        _ if comparison.verdict == Verdict::Equivalent => {
            format!("Any difference is smaller than {:.1} points.", 100.0 * arguments.margin)
        }
        _ => format!("They differ: A is {}.", if difference > 0.0 { "higher" } else { "lower" }),
    };
    let p = if p_value < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p_value:.3}") };
    let [difference, low, high] = [difference, low, high].map(|share| 100.0 * share);
    format!(
        "{}\n{}, A minus B: {difference:+.1} points (95% interval {low:+.1} to {high:+.1}), {p}\n\
         Method: {method}\n{verdict}\n",
        table(&sides),
        printable(metric),
    )
}
