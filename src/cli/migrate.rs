//! `versicode migrate`.

use anyhow::anyhow;
use serde_json::json;

use super::fixing::{self, Rewriting};
use super::output::{Format, note, print, print_json, printable};
use super::project::{Inputs, Overrides, WorkingFolder, library_hint};
use super::{Outcome, findings};
use crate::check::Severity;
use crate::migrate::Applicability;
use crate::pins::Requirement;
use crate::source::Columns;
use crate::wording::counted;
use crate::workspace::Workspace;
use crate::workspace::migration::{Migration, Remedied, check_targets};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The release to move to, as in `--to name==1.2.3` (repeatable)
    #[arg(long, value_name = "SPEC", required = true)]
    to: Vec<Requirement>,
    #[command(flatten)]
    rewriting: Rewriting,
    #[command(flatten)]
    overrides: Overrides,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let Arguments { inputs, to, rewriting, overrides, output_format } = arguments;
    check_targets(to).map_err(|cause| anyhow!("`--to`: {cause}"))?;
    let here = WorkingFolder::get()?;
    let workspace = Workspace::new(overrides.options());
    let mut migration = rewriting.plan(&here, inputs, overrides, to)?;
    let unknown = to.iter().filter(|pin| workspace.known(&pin.name).history.is_none());
    migration.notes.extend(unknown.map(|Requirement { name, .. }| {
        let hint = library_hint(&workspace, name);
        format!("there is no data for {name}{hint}, so no code is changed for it; `versicode db sync` reads it")
    }));

    let is_json = *output_format == Format::Json;
    let takes_stdout = rewriting.diff || inputs.is_stdin();
    if !(is_json && takes_stdout) {
        rewriting.carry_out(&here, inputs, &migration)?;
    }
    if is_json {
        print_json(&as_json(
            &here,
            &migration,
            takes_stdout.then(|| fixing::diff(&here, &migration)),
        ))?;
    } else if takes_stdout {
        as_text(&here, &migration, rewriting).lines().for_each(note);
    } else {
        print(&as_text(&here, &migration, rewriting))?;
    }
    migration.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    note(summary(&migration, rewriting));
    let has_errors = migration.left.iter().any(|left| left.diagnostic.severity == Severity::Error);
    Ok(if has_errors { Outcome::Errors } else { Outcome::Clean })
}

/// The changes that deserve a second look, and then what is left.
fn as_text(here: &WorkingFolder, migration: &Migration, rewriting: &Rewriting) -> String {
    let mut text = String::new();
    for (place, pin) in &migration.pins {
        let verb = if rewriting.diff { "would pin" } else { "pinned" };
        text += &printable(&format!("{}: {verb} {pin}\n", here.show_line(place)));
    }
    for (place, offer) in
        migration.fixed.iter().filter(|(_, one)| one.applicability == Applicability::Unsafe)
    {
        text += &printable(&format!("{}: review: {}\n", here.show_line(place), offer.summary()));
    }
    for Remedied { diagnostic, fixes, .. } in &migration.left {
        text += &findings::concise(here, diagnostic);
        if let Some(fix) = fixes.first() {
            let label = if fix.offer.applicability == Applicability::Unsafe {
                "unsafe fix"
            } else {
                "help"
            };
            text += &printable(&format!("    {label}: {}\n", fix.offer.summary()));
        }
    }
    text
}

fn summary(migration: &Migration, rewriting: &Rewriting) -> String {
    let left =
        |severity| migration.left.iter().filter(|one| one.diagnostic.severity == severity).count();
    format!(
        "{} Left: {}, {}.{}",
        rewriting.summary(migration),
        counted(left(Severity::Error), "error"),
        counted(left(Severity::Warning), "warning"),
        fixing::unsafe_hint(migration),
    )
}

fn as_json(here: &WorkingFolder, migration: &Migration, diff: Option<String>) -> serde_json::Value {
    let fixed = migration.fixed.iter().map(|(place, offer)| {
        let location = place.location(Columns::Characters);
        json!({
            "path": here.show(place.path()),
            "cell": location.cell,
            "line": location.start.line + 1,
            "column": location.start.column + 1,
            "title": offer.title,
            "applicability": offer.applicability,
            "note": offer.note,
            "rule_id": offer.rule_id,
        })
    });
    let left = migration.left.iter().map(|one| findings::json(here, &one.diagnostic, &one.fixes));
    let pins = migration.pins.iter().map(|(place, pin)| {
        let (file, specifier) = (here.show(place.path()), pin.specifier.to_string());
        json!({"name": pin.name, "specifier": specifier, "file": file, "line": place.line()})
    });
    json!({
        "fixed": Vec::from_iter(fixed),
        "left": Vec::from_iter(left),
        "pins": Vec::from_iter(pins),
        "notes": migration.notes,
        "diff": diff,
    })
}
