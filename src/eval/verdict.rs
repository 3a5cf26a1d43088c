//! What the checker says of an answer, at the task's release.

use std::collections::HashMap;
use std::fs;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::tasks::{Program, Task};
use crate::check::Rule;
use crate::pins::{Requirement, exact_version, normalize_name};
use crate::source::Document;
use crate::workspace::{Diagnostic, Knowledge, Options, Workspace};

/// An answer with several faults gets the first of them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Valid,
    Removed,
    TooNew,
    Invented,
    Deprecated,
    /// It is empty or does not compile.
    Broken,
    Unknown,
}

impl Verdict {
    pub(crate) const ALL: [Self; 7] = [
        Self::Valid,
        Self::Removed,
        Self::TooNew,
        Self::Invented,
        Self::Deprecated,
        Self::Broken,
        Self::Unknown,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Removed => "removed",
            Self::TooNew => "too new",
            Self::Invented => "invented",
            Self::Deprecated => "deprecated",
            Self::Broken => "broken",
            Self::Unknown => "unknown",
        }
    }

    fn of(rule: Rule) -> Option<Self> {
        match rule {
            Rule::Removed => Some(Self::Removed),
            Rule::NotYetAdded => Some(Self::TooNew),
            Rule::UnknownApi | Rule::InvalidCall => Some(Self::Invented),
            Rule::Deprecated => Some(Self::Deprecated),
            _ => None,
        }
    }
}

/// Each program is checked as a script with inline pins. So one workspace serves every release,
/// and neither the user's project nor their environment has a say.
pub(crate) struct Checker {
    workspace: Workspace,
    folder: TempDir,
    by_import_name: OnceLock<HashMap<String, String>>,
}

/// The checker, set up for one task whose release it knows.
pub(crate) struct Judge<'a> {
    checker: &'a Checker,
    library: String,
    /// The PEP 723 block that goes before each program.
    header: String,
    in_reference: Vec<Diagnostic>,
}

/// The findings in a program, each with whether it lies in the answer.
struct Checked {
    findings: Vec<(Verdict, Diagnostic, bool)>,
    /// Whether the absence of findings means anything.
    is_conclusive: bool,
}

impl Checker {
    pub(crate) fn new() -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        // This ends the search for a configuration.
        fs::write(folder.path().join("versicode.toml"), "")?;
        let workspace = Workspace::new(Options::default());
        Ok(Self { workspace, folder, by_import_name: OnceLock::new() })
    }

    /// `None` if nothing is known of the task's release.
    pub(crate) fn judge(&self, task: &Task) -> Option<Judge<'_>> {
        let Requirement { name, specifier, .. } = task.pin()?;
        let library = self.distribution(name)?;
        let others = task.setup.requirements.iter().filter_map(|text| text.parse().ok());
        let others = others.map(|other: Requirement| format!("{}{}", other.name, other.specifier));
        let pins: Vec<_> = [format!("{library}{specifier}")].into_iter().chain(others).collect();
        let python = task.setup.python.iter().map(|series| format!("=={series}.*"));
        let python: String = python.map(|text| format!("# requires-python = {text:?}\n")).collect();
        let header = format!("# /// script\n{python}# dependencies = {pins:?}\n# ///\n\n");
        let mut judge = Judge { checker: self, library, header, in_reference: Vec::new() };
        let findings = judge.check(&task.program(task.reference()))?.findings;
        judge.in_reference = findings.into_iter().map(|(_, finding, _)| finding).collect();
        // A range's newest release may be years younger than the task, and so not the one meant.
        (exact_version(&specifier).is_some() || judge.flaws().is_empty()).then_some(judge)
    }

    /// Some tasks give the name that is imported rather than the distribution's.
    fn distribution(&self, name: String) -> Option<String> {
        if self.workspace.known(&name).history.is_some() {
            return Some(name);
        }
        let index = self.by_import_name.get_or_init(|| {
            let mut index = HashMap::new();
            for distribution in self.workspace.known_names() {
                let known = self.workspace.known(&distribution);
                let newest = known.history.iter().filter_map(|history| history.releases().last());
                let names = newest.flat_map(|release| &release.import_names);
                index.extend(names.map(|name| (normalize_name(name), distribution.clone())));
            }
            index
        });
        index.get(&name).cloned()
    }
}

impl Judge<'_> {
    /// The errors in the task's own reference.
    pub(crate) fn flaws(&self) -> Vec<String> {
        let errors = self.in_reference.iter().filter(|finding| finding.rule != Rule::Deprecated);
        errors.map(|finding| finding.message.clone()).collect()
    }

    /// The verdict on a program that compiles, and the findings behind it.
    pub(crate) fn verdict(&self, program: &Program) -> (Verdict, Vec<String>) {
        let Some(Checked { mut findings, is_conclusive }) = self.check(program) else {
            return (Verdict::Unknown, Vec::new());
        };
        // A fault in the code around the answer is the task's, unless the answer brought it about.
        findings.retain(|(_, finding, is_in_answer)| {
            *is_in_answer || self.in_reference.iter().all(|own| own.message != finding.message)
        });
        let silent = if is_conclusive { Verdict::Valid } else { Verdict::Unknown };
        let verdict = findings.iter().map(|(verdict, ..)| *verdict).min().unwrap_or(silent);
        let mut messages: Vec<_> = findings.into_iter().map(|(_, one, _)| one.message).collect();
        messages.dedup();
        (verdict, messages)
    }

    fn check(&self, program: &Program) -> Option<Checked> {
        let Checker { workspace, folder, .. } = self.checker;
        // An answer may not silence the checker. Each replacement keeps the length.
        let code = program.code.replace("versicode:", "versicode ").replace('\r', "\n");
        let document = Document::new(folder.path().join("answer.py"), self.header.clone() + &code);
        let knowledge = workspace.document_scope(&document).libraries.knowledge(&self.library);
        let is_known = matches!(knowledge, Knowledge::Exact | Knowledge::Series);
        if !is_known && knowledge != Knowledge::Partial {
            return None;
        }
        let in_answer = |range: text_size::TextRange| {
            let offset =
                |at: text_size::TextSize| usize::from(at).saturating_sub(self.header.len());
            program.answer_overlaps(offset(range.start())..offset(range.end()))
        };
        let diagnostics = workspace.check(&document).ok()?.diagnostics.into_iter();
        let findings = diagnostics.filter_map(|finding| {
            let is_in_answer = in_answer(finding.place.range);
            Some((Verdict::of(finding.rule)?, finding, is_in_answer))
        });
        let imports = workspace.imports(&document).ok()?.1;
        let known = workspace.known(&self.library);
        let mut releases = known.history.iter().flat_map(|history| history.releases());
        let is_used =
            releases.any(|one| one.import_names.iter().any(|name| imports.contains(name)));
        Some(Checked { findings: findings.collect(), is_conclusive: is_known && is_used })
    }
}
