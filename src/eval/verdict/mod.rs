//! What the checker says of an answer, at the task's release.

mod sight;

use std::fs;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use text_size::TextSize;

use self::sight::Sight;
use super::tasks::{Program, Task, is_blank};
use crate::check::Rule;
use crate::pins::{Requirement, exact_version, normalize_name};
use crate::source::{Document, with_plain_newlines};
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
    distributions: Vec<String>,
}

/// The checker, set up for one task whose release it knows.
pub(crate) struct Judge<'a> {
    checker: &'a Checker,
    task: &'a Task,
    /// The PEP 723 block that goes before each program.
    header: String,
    sight: Sight,
    in_reference: Vec<Diagnostic>,
    can_follow_reference: OnceLock<bool>,
}

impl Checker {
    pub(crate) fn new() -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        // This ends the search for a configuration.
        fs::write(folder.path().join("versicode.toml"), "")?;
        let workspace = Workspace::new(Options::default());
        Ok(Self { distributions: workspace.known_names(), workspace, folder })
    }

    /// `None` unless the task's release is known. With only part of it, an answer could be found
    /// wrong but never right, which would skew the share.
    pub(crate) fn judge<'a>(&'a self, task: &'a Task) -> Option<Judge<'a>> {
        let Requirement { name, specifier, .. } = task.pin()?;
        let library = self.distribution(name)?;
        let others = task.setup.requirements.iter().filter_map(|text| text.parse().ok());
        let others = others.map(|other: Requirement| format!("{}{}", other.name, other.specifier));
        let pins: Vec<_> = [format!("{library}{specifier}")].into_iter().chain(others).collect();
        let python = task.setup.python.iter().map(|series| format!("=={series}.*"));
        let python: String = python.map(|text| format!("# requires-python = {text:?}\n")).collect();
        let header = format!("# /// script\n{python}# dependencies = {pins:?}\n# ///\n\n");
        let scope = self.workspace.document_scope(&self.document(header.clone()));
        if !matches!(scope.libraries.knowledge(&library), Knowledge::Exact | Knowledge::Series) {
            return None;
        }
        let sight = Sight::new(&self.workspace, &scope);
        let (in_reference, can_follow_reference) = Default::default();
        let mut judge =
            Judge { checker: self, task, header, sight, in_reference, can_follow_reference };
        judge.in_reference = judge.findings(&task.program(task.reference()))?;
        // A range's newest release may be years younger than the task, and so not the one meant.
        (exact_version(&specifier).is_some() || judge.flaws().is_empty()).then_some(judge)
    }

    fn document(&self, text: String) -> Arc<Document> {
        Document::new(self.folder.path().join("answer.py"), with_plain_newlines(text))
    }

    /// Some tasks give the name that is imported rather than the distribution's.
    fn distribution(&self, name: String) -> Option<String> {
        if self.distributions.contains(&name) {
            return Some(name);
        }
        // Opening a history costs memory, and an import name usually abbreviates its distribution.
        let is_abbreviated = |distribution: &&String| {
            let mut letters = distribution.chars();
            name.chars().all(|wanted| letters.any(|letter| letter == wanted))
        };
        let gives_it = |distribution: &&String| {
            let known = self.workspace.known(distribution);
            let releases = known.history.iter().flat_map(|history| history.releases());
            releases.flat_map(|one| &one.import_names).any(|given| normalize_name(given) == name)
        };
        self.distributions.iter().filter(is_abbreviated).find(gives_it).cloned()
    }
}

impl Judge<'_> {
    /// The errors in the task's own reference.
    pub(crate) fn flaws(&self) -> Vec<String> {
        let errors = self.in_reference.iter().filter(|finding| finding.rule != Rule::Deprecated);
        errors.map(|finding| finding.message.clone()).collect()
    }

    /// The verdict on an answer, and the findings behind it.
    pub(crate) fn verdict(&self, answer: &str, compiles: bool) -> (Verdict, Vec<String>) {
        let unless_unclear =
            |is_clear, verdict| (if is_clear { verdict } else { Verdict::Unknown }, Vec::new());
        if !compiles || is_blank(answer) {
            // It counts only where a right answer would have counted too.
            let is_clear = self
                .can_follow_reference
                .get_or_init(|| self.sight.follows(self.task, self.task.reference()));
            return unless_unclear(*is_clear, Verdict::Broken);
        }
        let program = self.task.program(answer);
        let Some(mut findings) = self.findings(&program) else {
            return (Verdict::Unknown, Vec::new());
        };
        // A fault in the code around the answer is the task's, unless the answer brought it about.
        findings.retain(|finding| {
            let range = finding.place.range.checked_sub(TextSize::of(&self.header));
            range.is_some_and(|range| program.answer_overlaps(range.into()))
                || self.in_reference.iter().all(|own| own.message != finding.message)
        });
        let Some(verdict) = findings.iter().filter_map(|one| Verdict::of(one.rule)).min() else {
            return unless_unclear(self.sight.follows(self.task, answer), Verdict::Valid);
        };
        let mut messages: Vec<_> = findings.into_iter().map(|finding| finding.message).collect();
        messages.dedup();
        (verdict, messages)
    }

    fn findings(&self, program: &Program) -> Option<Vec<Diagnostic>> {
        // An answer may not silence the checker. The replacement keeps every offset.
        let text = self.header.clone() + &program.code.replace("versicode:", "versicode ");
        let mut findings =
            self.checker.workspace.check(&self.checker.document(text)).ok()?.diagnostics;
        findings.retain(|finding| Verdict::of(finding.rule).is_some());
        Some(findings)
    }
}
