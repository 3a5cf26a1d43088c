//! What `migrate` and `check --fix` have in common: planning the edits, and writing or showing them.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, ensure};
use similar::TextDiff;

use super::output::{note, print_exactly};
use super::project::{Inputs, Overrides, WorkingFolder, show_notes};
use crate::migrate::Applicability;
use crate::pins::Requirement;
use crate::source::{Document, Patch, decode_text, patched_bytes, save};
use crate::wording::counted;
use crate::workspace::Workspace;
use crate::workspace::migration::{Goal, Migration};

#[derive(clap::Args)]
pub(super) struct Rewriting {
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    pub(super) diff: bool,
    /// Also apply the fixes that are equivalent only for ordinary use
    #[arg(long)]
    unsafe_fixes: bool,
}

impl Rewriting {
    pub(super) fn plan(
        &self,
        here: &WorkingFolder,
        inputs: &Inputs,
        overrides: &Overrides,
        pins: &[Requirement],
    ) -> anyhow::Result<Migration> {
        let read =
            inputs.analyse(here, Workspace::new(overrides.options()), |_, one| Ok(one.clone()))?;
        let least = if self.unsafe_fixes { Applicability::Unsafe } else { Applicability::Safe };
        let workspace = Workspace::new(overrides.options());
        let mut migration = workspace.migrate(
            &read.results,
            &read.scopes,
            &Goal { pins, least, goes_on: &|_| true },
        );
        show_notes(&workspace);
        for (path, error) in &migration.failures {
            note(format_args!("warning: skipped {}: {error}", here.show(path)));
        }
        // The code goes back to standard output even if it is unchanged, and no file is touched.
        if let ([document], true) = (&read.results[..], inputs.is_stdin()) {
            ensure!(
                !document.is_notebook(),
                "a notebook on standard input cannot be rewritten; name its file"
            );
            migration.changes.retain(|path, _| path == document.path());
            migration.pins.retain(|(place, _)| place.path() == document.path());
            migration
                .changes
                .entry(document.path().to_owned())
                .or_insert((document.clone(), Patch::default()));
        }
        Ok(migration)
    }

    /// Pins are written last, so that a failure never leaves old code under a new pin.
    pub(super) fn carry_out(
        &self,
        here: &WorkingFolder,
        inputs: &Inputs,
        migration: &Migration,
    ) -> anyhow::Result<()> {
        if self.diff {
            return print_exactly(&diff(here, migration));
        }
        let mut changes = Vec::from_iter(migration.changes.values());
        changes
            .sort_by_key(|(one, _)| migration.pins.iter().any(|(pin, _)| pin.path() == one.path()));
        // Several links may lead to one file.
        let mut written = BTreeSet::new();
        for (document, patch) in changes {
            if inputs.is_stdin() {
                print_exactly(&patch.apply(document.text()))?;
            } else if written
                .insert(fs::canonicalize(document.path()).unwrap_or(document.path().to_owned()))
            {
                save(document, patch)
                    .with_context(|| format!("cannot write {}", here.show(document.path())))?;
            }
        }
        Ok(())
    }

    pub(super) fn summary(&self, migration: &Migration) -> String {
        let files: BTreeSet<_> = migration.fixed.iter().map(|(place, _)| place.path()).collect();
        let verb = if self.diff { "Would fix" } else { "Fixed" };
        format!(
            "{verb} {} in {}.",
            counted(migration.fixed.len(), "finding"),
            counted(files.len(), "file")
        )
    }
}

/// A sentence about the fixes that were held back, if there are any.
pub(super) fn unsafe_hint(migration: &Migration) -> String {
    match migration.held_back() {
        0 => String::new(),
        count => format!(" `--unsafe-fixes` would fix {count} more."),
    }
}

/// In the form that `git apply` takes.
pub(super) fn diff(here: &WorkingFolder, migration: &Migration) -> String {
    let of_file = |(document, patch): &(std::sync::Arc<Document>, Patch)| {
        let as_json = || {
            let bytes = fs::read(document.path()).ok()?;
            Some((decode_text(&bytes), decode_text(&patched_bytes(document, patch, &bytes).ok()?)))
        };
        let as_code = || (document.text().to_owned(), patch.apply(document.text()));
        let (old, new) = document.is_notebook().then(as_json).flatten().unwrap_or_else(as_code);
        let path = here.show(document.path()).replace('\\', "/");
        TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header(&format!("a/{path}"), &format!("b/{path}"))
            .to_string()
    };
    migration.changes.values().map(of_file).collect()
}
