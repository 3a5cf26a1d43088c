//! `versicode migrate`.

use std::collections::BTreeSet;
use std::env;
use std::sync::{Arc, LazyLock};

use anyhow::{anyhow, ensure};
use pep440_rs::Version;

use super::fixing::{self, Rewriting};
use super::output::{Format, note, one_line, print, print_sorted_json, printable};
use super::project::{Inputs, Overrides, WorkingFolder, library_hint};
use super::{CommandStatus, findings, gaps};
use crate::check::Severity;
use crate::migrate::Applicability;
use crate::mine::{Installer, is_published, wheel_supply};
use crate::pins::Requirement;
use crate::source::Document;
use crate::wording::counted;
use crate::workspace::Workspace;
use crate::workspace::migration::{Migration, MigrationFiles, Remedied, check_targets};
use crate::workspace::reports::MigrationReport;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The release to move to, as in `--to name==1.2.3` (repeatable)
    #[arg(long, value_name = "SPEC", required_unless_present = "from")]
    to: Vec<Requirement>,
    /// The release that the code was written for, where the pin has already moved (repeatable)
    #[arg(long, value_name = "SPEC")]
    from: Vec<Requirement>,
    #[command(flatten)]
    rewriting: Rewriting,
    /// Do not ask the package index whether an unknown release exists [env: VERSICODE_OFFLINE=1]
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    overrides: Overrides,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<CommandStatus> {
    let Arguments { inputs, to, from, rewriting, overrides, output_format, .. } = arguments;
    let here = WorkingFolder::get()?;
    let workspace = Workspace::new(overrides.options());
    let mut files = fixing::read(&here, inputs, overrides)?;
    let unverified = arguments.require_releases(&here, &workspace, &files)?;
    if !inputs.is_stdin() {
        workspace.add_bystanders(&mut files, to);
    }
    let mut migration = rewriting.plan(inputs, overrides, &files, to, from)?;
    migration.notes.extend(unverified);
    migration.notes.extend(arguments.unfit_pins(&workspace, &files));
    migration.notes.extend(gaps::undecided(&here, migration.undecided.iter()));
    migration.notes.extend(about_checked_only(&migration, &files.checked_only));
    migration.notes.extend(to.iter().filter_map(|pin| about_spelling(&workspace, pin)));
    let unchecked = Vec::from_iter(migration.unchecked.iter().map(|one| here.describe(one)));

    let _held = rewriting.hold_interrupts(inputs);
    let is_json = *output_format == Format::Json;
    let takes_stdout = rewriting.diff || inputs.is_stdin();
    if !(is_json && takes_stdout) {
        rewriting.carry_out(&here, inputs, &migration)?;
    }
    if !takes_stdout && let Err(cause) = migration.remember() {
        let starts = BTreeSet::from_iter(migration.records.iter().flat_map(|one| one.starts()));
        let flags = Vec::from_iter(starts.iter().map(|pin| format!("--from {pin}"))).join(" ");
        migration.notes.push(format!(
            "cannot note in the cache where the code came from ({cause}); \
             add `{flags}` when you run this again"
        ));
    }
    if is_json {
        let diff = takes_stdout.then(|| fixing::diff(&here, &migration));
        print_sorted_json(&MigrationReport::new(&migration, diff, &|path| here.show(path)))?;
    } else if takes_stdout {
        as_text(&here, &migration, rewriting).lines().for_each(note);
    } else {
        print(&as_text(&here, &migration, rewriting))?;
    }
    migration.notes.iter().for_each(|text| note(format_args!("note: {}", one_line(text))));
    note(summary(&migration, rewriting));
    if !unchecked.is_empty() {
        note("The migration is not complete, since not everything could be checked:");
        unchecked.iter().for_each(|text| note(format_args!("  {}", one_line(text))));
    }
    let has_errors = migration.left.iter().any(|left| left.diagnostic.severity == Severity::Error);
    Ok(if has_errors || !unchecked.is_empty() {
        CommandStatus::Errors
    } else {
        CommandStatus::Clean
    })
}

impl Arguments {
    fn is_offline(&self) -> bool {
        self.offline
            || env::var("VERSICODE_OFFLINE").is_ok_and(|one| !matches!(&*one, "" | "0" | "false"))
    }

    /// A note for each pin that cannot follow a move to another Python.
    fn unfit_pins(&self, workspace: &Workspace, files: &MigrationFiles) -> Vec<String> {
        let installer = LazyLock::new(|| {
            if self.is_offline() {
                return None;
            }
            note("Asking the package index which pins have a wheel for that Python.");
            Installer::find().ok()
        });
        let ask_index = |pin: &Requirement, python: &Version| {
            wheel_supply(installer.as_ref()?, &pin.name.parse().ok()?, &pin.specifier, python)
        };
        workspace.pins_unfit_for_python(&self.to, files, &ask_index)
    }

    /// Refuses a release that doesn't exist, and gives a note for each that cannot be confirmed.
    fn require_releases(
        &self,
        here: &WorkingFolder,
        workspace: &Workspace,
        files: &MigrationFiles,
    ) -> anyhow::Result<Vec<String>> {
        let ask_index = |pin: &Requirement| {
            if self.is_offline() {
                return None;
            }
            note(format_args!("Asking the package index whether there is {pin}."));
            is_published(&pin.name.parse().ok()?, &pin.specifier)
        };
        let scope = files.scopes.first().cloned();
        let scope = scope.unwrap_or_else(|| workspace.folder_scope(here.path()));
        let mut notes = Vec::new();
        for (flag, pins) in [("--to", &self.to), ("--from", &self.from)] {
            let refusal = |cause| anyhow!("`{flag}`: {cause}");
            if !pins.is_empty() {
                check_targets(pins).map_err(refusal)?;
            }
            notes.extend(workspace.require_releases(&scope, pins, &ask_index).map_err(refusal)?);
        }
        for Requirement { name, .. } in &self.from {
            let is_pinned = |one| workspace.document_scope(one).libraries.choice(name).is_some();
            ensure!(
                self.to.iter().any(|pin| pin.name == *name)
                    || files.documents.iter().any(is_pinned),
                "`--from`: {name} is not pinned{}; add `--to {name}==VERSION`",
                library_hint(workspace, name)
            );
        }
        Ok(notes)
    }
}

fn about_checked_only(migration: &Migration, checked_only: &[Arc<Document>]) -> Option<String> {
    if checked_only.is_empty() {
        return None;
    }
    let paths = BTreeSet::from_iter(checked_only.iter().map(|document| document.path()));
    let left = migration.left.iter().filter(|one| paths.contains(one.diagnostic.place.path()));
    let (files, left) = (counted(paths.len(), "file"), left.count());
    let rest = match left {
        0 => "nothing is left there".to_owned(),
        _ => {
            format!("that leaves {} there, so migrate the whole project", counted(left, "finding"))
        }
    };
    Some(format!(
        "the pin also governs {files} outside the given paths, checked but not changed; {rest}"
    ))
}

fn about_spelling(workspace: &Workspace, Requirement { name, .. }: &Requirement) -> Option<String> {
    let hint = library_hint(workspace, name);
    let is_doubtful = workspace.known(name).history.is_none() && !hint.is_empty();
    is_doubtful.then(|| format!("{name} is not in the database{hint}"))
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
