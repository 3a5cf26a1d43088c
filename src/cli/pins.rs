//! `versicode pins`.

use std::path::PathBuf;

use anyhow::Context;

use super::CommandStatus;
use super::output::{Format, print, print_sorted_json, printable, table};
use super::project::{Overrides, WorkingFolder, show_notes};
use crate::pins::PinDoubt;
use crate::workspace::insight::PinStatus;
use crate::workspace::reports::PinsReport;
use crate::workspace::{Knowledge, Scope, Workspace, is_code};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A file or a folder
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    /// How to print the pins
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<CommandStatus> {
    let here = WorkingFolder::get()?;
    let path = here.existing(&arguments.path)?;
    let workspace = Workspace::new(arguments.overrides.options());
    arguments.overrides.note_unknown_pins(&workspace);
    let scope = match path.parent() {
        Some(folder) if !path.is_dir() => {
            if is_code(&path) || path.extension().is_none() {
                let document = workspace
                    .read_code(&path)
                    .with_context(|| format!("cannot read {}", here.show(&path)))?;
                workspace.document_scope(&document)
            } else {
                workspace.folder_scope(folder)
            }
        }
        _ => workspace.folder_scope(&path),
    };
    here.require_valid_configuration(&scope)?;
    let pins = workspace.pin_statuses(&scope);
    match arguments.output_format {
        Format::Text => print(&text(&here, &scope, &pins))?,
        Format::Json => {
            print_sorted_json(&PinsReport::new(&scope, &pins, &|path| here.show(path)))?
        }
    }
    show_notes(&workspace);
    Ok(CommandStatus::Clean)
}

fn text(here: &WorkingFolder, scope: &Scope, pins: &[PinStatus]) -> String {
    let project = &scope.project;
    let mut rows = vec![["Library", "Pin", "From", "Judged at", "Data"].map(String::from)];
    rows.extend(pins.iter().map(|pin| {
        let (name, choice) = (&pin.name, pin.choice.as_ref());
        let open = scope.libraries.open_modules(name).join(", ");
        let data = match pin.knowledge {
            Knowledge::Exact if !open.is_empty() => {
                &format!("this release, but not all names of {open}")
            }
            Knowledge::Exact => "this release",
            Knowledge::Series => "its series",
            Knowledge::Partial => "other series only",
            Knowledge::Installed => "from the environment",
            Knowledge::None => "none",
            Knowledge::Undecided(PinDoubt::Differs) => "unused: the pin files differ",
            Knowledge::Undecided(PinDoubt::Undated) => "unused: no dates for exclude-newer",
            Knowledge::Undecided(PinDoubt::Unbounded) => "unused: no lower bound",
            Knowledge::Undecided(_) => "unused: not from an index",
        };
        [
            name.clone(),
            if pin.specifier.is_empty() { "any".to_owned() } else { pin.specifier.clone() },
            pin.place.as_ref().map_or("--pin".to_owned(), |place| here.show_line(place)),
            choice.map_or("-".to_owned(), |choice| {
                format!("{} ({})", choice.release(), choice.reason)
            }),
            data.to_owned(),
        ]
    }));
    let mut lines = vec![String::new()];
    if rows.len() == 1 {
        rows.clear();
        lines[0] =
            "No pins found. Add a requirements.txt or a pyproject.toml, or pass --pin.".into();
    }
    lines.push(format!("Python: {} ({})", project.python.version, project.python.source));
    lines.push(match (scope.libraries.python_gap(), project.python.range()) {
        (Some(reason), _) => format!("Standard library: not checked ({reason})"),
        (None, Some(range)) => format!("Standard library: checked, for all of {range}"),
        (None, None) => "Standard library: checked".to_owned(),
    });
    let prefix = project.environment.as_ref().map(|environment| here.show(&environment.prefix));
    lines.push(format!("Environment: {}", prefix.as_deref().unwrap_or("none")));
    for problem in &project.problems {
        lines.push(format!("Problem at {}: {}", here.show_line(&problem.place), problem.message));
    }
    table(&rows) + &printable(&lines.join("\n")) + "\n"
}
