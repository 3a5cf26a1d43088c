//! `versicode compat`.

use serde_json::{Value, json};

use super::output::{Format, note, print, print_json, printable};
use super::project::{Inputs, Overrides, WorkingFolder};
use super::{Outcome, findings, gaps};
use crate::workspace::{Bound, Compatibility, Fit, Options, Workspace};

/// The text shows this many lines for each bound. JSON has them all.
const SHOWN_LINES: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    overrides: Overrides,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let here = WorkingFolder::get()?;
    let options = Options { assumes_any_release: true, ..arguments.overrides.options() };
    let workspace = Workspace::new(options);
    arguments.overrides.note_unknown_pins(&workspace);
    let analysed = arguments.inputs.analyse(&here, workspace, Workspace::compatibility)?;
    let mut whole = Compatibility::default();
    analysed.results.into_iter().for_each(|file| whole.add(file));

    let each = whole.libraries.iter();
    match arguments.output_format {
        Format::Text => {
            print(&each.map(|(name, fit)| text(&here, name, fit)).collect::<Vec<_>>().join("\n"))
        }
        Format::Json => {
            print_json(&each.map(|(name, fit)| json(&here, name, fit)).collect::<Vec<_>>())
        }
    }?;
    if whole.libraries.is_empty() {
        note("The code imports no library that versicode knows.");
    }
    gaps::note_names(whole.unchecked.iter());
    gaps::note_unreadable(&here, whole.unreadable.iter());
    gaps::note_undecided(&here, whole.undecided.iter());
    Ok(if whole.libraries.values().all(Fit::exists) { Outcome::Clean } else { Outcome::Errors })
}

fn text(here: &WorkingFolder, name: &str, fit: &Fit) -> String {
    let releases = fit.releases();
    let span = match releases[..] {
        [first, .., last] => format!("{first} to {last}"),
        _ => releases.iter().map(ToString::to_string).collect(),
    };
    let mut lines = vec![match specifier(fit) {
        _ if !fit.exists() => format!("{name}: no release fits; the closest is {span}"),
        bounds if bounds.is_empty() => format!("{name}: fits every known release, {span}"),
        bounds => format!("{name}{bounds}: fits {span}"),
    }];
    for (bound, release, obstacles) in fit.bounds() {
        lines.push(match bound {
            Bound::Lower => format!("  {release} is too old:"),
            Bound::Upper => format!("  {release} is too new:"),
            Bound::Gap => format!("  {release} does not fit:"),
            Bound::Conflict => format!("  {release} still fails:"),
        });
        let shown = obstacles.iter().take(SHOWN_LINES);
        lines.extend(
            shown.map(|one| format!("    {}: {}", here.show_line(&one.place), one.message)),
        );
        if obstacles.len() > SHOWN_LINES {
            lines.push(format!("    and {} more", obstacles.len() - SHOWN_LINES));
        }
    }
    printable(&lines.join("\n")) + "\n"
}

fn json(here: &WorkingFolder, name: &str, fit: &Fit) -> Value {
    let bounds = fit.bounds();
    let bounds = bounds.iter().map(|(bound, release, obstacles)| {
        let kind = match bound {
            Bound::Lower => "lower",
            Bound::Upper => "upper",
            Bound::Gap => "gap",
            Bound::Conflict => "conflict",
        };
        let findings: Vec<_> = obstacles.iter().map(|one| findings::json(here, one, &[])).collect();
        json!({"kind": kind, "release": release, "findings": findings})
    });
    json!({
        "library": name,
        "specifier": fit.exists().then(|| specifier(fit)),
        "fits": if fit.exists() { fit.releases() } else { Vec::new() },
        "known": fit.known().collect::<Vec<_>>(),
        "bounds": bounds.collect::<Vec<_>>(),
    })
}

fn specifier(fit: &Fit) -> String {
    fit.specifier().to_string().replace(' ', "")
}
