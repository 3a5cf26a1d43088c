//! What the commands that read a project have in common.

use std::env;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail};
use pep440_rs::Version;
use rayon::prelude::*;

use super::output::{note, one_line};
use crate::check::closest;
use crate::pins::{Requirement, RequirementEntry, parse_python_version};
use crate::source::{Columns, Document, Files, Place, normalize};
use crate::workspace::migration::Unchecked;
use crate::workspace::{
    ANALYSIS_STACK_BYTES, DiscoveredFiles, FileError, Options, Scope, Workspace,
};

/// Whether `VERSICODE_OFFLINE` forbids any use of the network that wasn't asked for.
pub(super) fn is_offline() -> bool {
    env::var("VERSICODE_OFFLINE").is_ok_and(|one| !matches!(&*one, "" | "0" | "false"))
}

/// Options that override what the project's files say.
#[derive(clap::Args)]
pub(super) struct Overrides {
    /// Use this pin instead of the project's, as in `--pin name==1.2.3` (repeatable)
    #[arg(long = "pin", value_name = "SPEC")]
    pins: Vec<Requirement>,
    /// The Python to judge the code and evaluate markers for, as in 3.12
    #[arg(long, value_name = "VERSION", value_parser = python_version)]
    python_version: Option<Version>,
}

impl Overrides {
    pub(super) fn options(&self) -> Options {
        // A later `--pin` for a library replaces an earlier one.
        let pins = self.pins.iter().enumerate();
        let last = pins.filter(|(at, pin)| self.pins[at + 1..].iter().all(|p| p.name != pin.name));
        let pins = last
            .map(|(_, pin)| RequirementEntry { requirement: pin.clone(), place: None })
            .collect();
        Options { pins, python: self.python_version.clone(), ..Options::default() }
    }

    /// A misspelt `--pin` would otherwise change nothing, and look like a clean result.
    pub(super) fn note_unknown_pins(&self, workspace: &Workspace) {
        for Requirement { name, .. } in &self.pins {
            if workspace.known(name).history.is_none() {
                let hint = library_hint(workspace, name);
                note(format_args!(
                    "note: `--pin` names {name}, which is not in the database{hint}"
                ));
            }
        }
    }
}

/// The end of a message about an unknown library: a known one that is close, or nothing.
pub(super) fn library_hint(workspace: &Workspace, name: &str) -> String {
    let known = workspace.known_names();
    let close = closest(name, known.iter().map(String::as_str));
    close.map(|close| format!(" (did you mean `{close}`?)")).unwrap_or_default()
}

fn python_version(text: &str) -> Result<Version, &'static str> {
    parse_python_version(text).ok_or("write a version such as 3.12")
}

/// The code that a command works on.
#[derive(clap::Args)]
pub(super) struct Inputs {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Read standard input as if it were this file
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    #[arg(skip)]
    stdin: OnceLock<Arc<Document>>,
}

/// The results for the files that could be analysed.
pub(super) struct Analysed<T> {
    pub(super) results: Vec<T>,
    pub(super) scopes: Vec<Arc<Scope>>,
    pub(super) failures: usize,
    /// The files and folders that could not be read. Each has had its warning.
    pub(super) skipped: Vec<Unchecked>,
}

impl Inputs {
    /// Analyses every file on all cores. One that fails is noted, and does not stop the rest.
    pub(super) fn analyse<T: Send>(
        &self,
        here: &WorkingFolder,
        mut workspace: Workspace,
        analyse: impl Fn(&Workspace, &Arc<Document>) -> Result<T, FileError> + Sync,
    ) -> anyhow::Result<Analysed<T>> {
        let found = self.find(here, &mut workspace)?;
        found.errors.iter().for_each(|error| warn(error));
        let mut scopes: Vec<_> = found.folders.iter().map(|f| workspace.folder_scope(f)).collect();
        dedup_scopes(&mut scopes);
        scopes.iter().try_for_each(|scope| here.require_valid_configuration(scope))?;

        let one = |path: &PathBuf| analyse(&workspace, &workspace.read_code(path)?);
        let pool = rayon::ThreadPoolBuilder::new().stack_size(ANALYSIS_STACK_BYTES).build()?;
        let outcomes: Vec<_> = pool.install(|| found.code.par_iter().map(one).collect());
        show_notes(&workspace);
        let (mut results, mut skipped) = (Vec::new(), Vec::new());
        for (path, outcome) in found.code.iter().zip(outcomes) {
            match outcome {
                Ok(result) => results.push(result),
                Err(error) => skipped.push(Unchecked::file(path, &error)),
            }
        }
        skipped.iter().for_each(|one| warn(&here.describe(one)));
        let failures = skipped.len();
        skipped.splice(..0, found.errors.into_iter().map(Unchecked::Search));
        if results.is_empty() && failures > 0 {
            bail!("no file could be checked");
        }
        Ok(Analysed { results, scopes, failures, skipped })
    }

    /// The code to sync for, and the folders with pins.
    pub(super) fn find_for_sync(
        &self,
        here: &WorkingFolder,
        workspace: &mut Workspace,
    ) -> anyhow::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let found = self.find(here, workspace)?;
        for folder in &found.folders {
            here.require_valid_configuration(&workspace.folder_scope(folder))?;
        }
        Ok((Vec::from_iter(found.code), Vec::from_iter(found.folders)))
    }

    pub(super) fn is_stdin(&self) -> bool {
        self.stdin_filename.is_some() || self.paths.iter().any(|path| path.as_os_str() == "-")
    }

    fn find(
        &self,
        here: &WorkingFolder,
        workspace: &mut Workspace,
    ) -> anyhow::Result<DiscoveredFiles> {
        if !self.is_stdin() {
            let paths: anyhow::Result<Vec<_>> =
                self.paths.iter().map(|p| here.existing(p)).collect();
            return Ok(workspace.discover(&paths?));
        }
        if self.paths.iter().any(|path| path.as_os_str() != "-" && path.as_os_str() != ".") {
            bail!("standard input cannot be checked together with other paths");
        }
        let path = here.absolute(self.stdin_filename.as_deref().unwrap_or(Path::new("-")));
        // A command may look for its files twice, and standard input can be read only once.
        let document = match self.stdin.get() {
            Some(document) => document.clone(),
            None => {
                let read = Files::code_from(&path, io::stdin());
                let read = read.context("cannot read standard input")?;
                self.stdin.get_or_init(|| read).clone()
            }
        };
        workspace.update(&[document], &[]);
        Ok(workspace.discover(&[path]))
    }
}

pub(super) fn dedup_scopes(scopes: &mut Vec<Arc<Scope>>) {
    scopes.sort_by_key(Arc::as_ptr);
    scopes.dedup_by_key(|scope| Arc::as_ptr(scope));
}

pub(super) fn show_notes(workspace: &Workspace) {
    workspace.take_notes().iter().for_each(|text| note(format_args!("note: {}", one_line(text))));
}

pub(super) fn warn(text: &str) {
    note(format_args!("warning: {}", one_line(text)));
}

/// Paths are given and shown relative to this.
pub(super) struct WorkingFolder(PathBuf);

impl WorkingFolder {
    pub(super) fn get() -> anyhow::Result<Self> {
        env::current_dir().map(Self).context("cannot find the working folder")
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn existing(&self, path: &Path) -> anyhow::Result<PathBuf> {
        // A link that leads nowhere is one unreadable file among the others.
        path.symlink_metadata().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(self.absolute(path))
    }

    pub(super) fn show(&self, path: &Path) -> String {
        let shared = self.0.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        // On another drive there is no relative path.
        let steps_up = if shared > 0 { self.0.components().count() - shared } else { 0 };
        let up = std::iter::repeat_n(Component::ParentDir, steps_up);
        let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
        if relative.as_os_str().is_empty() {
            ".".to_owned()
        } else {
            relative.display().to_string()
        }
    }

    pub(super) fn describe(&self, unchecked: &Unchecked) -> String {
        unchecked.message(|path| self.show(path))
    }

    /// For people: the path, and the cell if it is a notebook's.
    pub(super) fn show_file(&self, place: &Place) -> String {
        let cell = place.location(Columns::Bytes).cell;
        let cell = cell.map(|cell| format!(":cell {cell}")).unwrap_or_default();
        one_line(&self.show(place.path())) + &cell
    }

    pub(super) fn show_line(&self, place: &Place) -> String {
        format!("{}:{}", self.show_file(place), place.line())
    }

    /// Fails on an invalid configuration, since results under a part of it would mislead.
    pub(super) fn require_valid_configuration(&self, scope: &Scope) -> anyhow::Result<()> {
        let errors = scope.configuration_errors().iter();
        let lines: String = errors
            .map(|e| format!("\n  {}: {}", self.show_line(&e.place), one_line(&e.message)))
            .collect();
        anyhow::ensure!(lines.is_empty(), "the configuration is invalid{lines}");
        Ok(())
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        let path = normalize(&self.0.join(path));
        if path.starts_with(&self.0) { path } else { self.respelled(&path).unwrap_or(path) }
    }

    /// A shell may name this folder through a link, as /tmp is on macOS, or in another case.
    fn respelled(&self, path: &Path) -> Option<PathBuf> {
        let real = self.0.canonicalize().ok()?;
        let same =
            path.ancestors().find(|above| above.canonicalize().is_ok_and(|it| it == real))?;
        Some(normalize(&self.0.join(path.strip_prefix(same).ok()?)))
    }
}
