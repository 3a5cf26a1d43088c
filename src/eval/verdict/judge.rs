//! Runs the checker on answers, and turns its findings into verdicts.

use std::fs;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::coverage::AnswerCoverage;
use super::usual_imports::UsualImports;
use super::{NoVerdict, UnknownCause, Verdict};
use crate::check::Rule;
use crate::eval::tasks::{FilledProgram, Task, is_blank};
use crate::lifecycle::stdlib;
use crate::mine::SyncRequest;
use crate::pins::{Requirement, exact_version, normalize_name};
use crate::source::{Document, with_plain_newlines};
use crate::workspace::{Diagnostic, Knowledge, Options, Scope, Workspace};

/// Checks each program as a script with inline pins. So one workspace serves every release, and
/// neither the user's project nor their environment has a say.
pub(crate) struct AnswerChecker {
    workspace: Workspace,
    folder: TempDir,
    distributions: Vec<String>,
}

/// The checker, set up for one task whose release it knows.
pub(crate) struct Judge<'a> {
    checker: &'a AnswerChecker,
    task: &'a Task,
    /// The PEP 723 block that goes before each program.
    header: String,
    /// The imports to supply. There are none unless the reference itself takes one for granted.
    usual_imports: UsualImports,
    coverage: AnswerCoverage,
    in_reference: Vec<Diagnostic>,
    can_follow_reference: OnceLock<bool>,
}

/// A task's pins, as the head of a script.
struct PinnedScript {
    pin: Requirement,
    header: String,
    scope: Arc<Scope>,
}

fn is_known(scope: &Scope, library: &str) -> bool {
    matches!(scope.libraries.knowledge(library), Knowledge::Exact | Knowledge::Series)
}

impl AnswerChecker {
    pub(crate) fn new() -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        // This ends the search for a configuration.
        fs::write(folder.path().join("versicode.toml"), "")?;
        let workspace = Workspace::new(Options {
            ignores_python: true,
            ignores_dependencies: true,
            ..Options::default()
        });
        let mut distributions = workspace.known_names();
        // A task about the standard library gets no verdict.
        distributions.retain(|name| name != stdlib::DISTRIBUTION);
        Ok(Self { distributions, workspace, folder })
    }

    /// Sets up the judge for a task. It is an error unless the task's release is fully known. With
    /// partial knowledge, an answer could be found wrong but never right, which would skew Valid@1.
    pub(crate) fn judge<'a>(&'a self, task: &'a Task) -> Result<Judge<'a>, NoVerdict> {
        let label = format!("{}{}", task.library.trim(), task.target.version.trim());
        let PinnedScript { pin, header, scope } = self.script(task).ok_or_else(|| {
            UnknownCause::NoVersion.with(format!("`{label}` is no release of a library"))
        })?;
        let history = self.workspace.known(&pin.name).history.clone();
        let history = match history {
            Some(history) if is_known(&scope, &pin.name) => history,
            _ => {
                return Err(
                    UnknownCause::UnknownRelease.with(format!("the database lacks {label}"))
                );
            }
        };
        let coverage = AnswerCoverage::new(&self.workspace, &scope);
        let (usual_imports, in_reference, can_follow_reference) = Default::default();
        let mut judge = Judge {
            checker: self,
            task,
            header,
            usual_imports,
            coverage,
            in_reference,
            can_follow_reference,
        };
        judge.in_reference = judge.findings(&judge.program(task.reference()))?;
        // A range's newest release may be years younger than the task, and so not the one meant.
        if exact_version(&pin.specifier).is_none()
            && let Some(flaw) = judge.flaws().first()
        {
            let reason =
                format!("at the newest release of {label}, the reference is wrong: {flaw}");
            return Err(UnknownCause::FlawedReference.with(reason));
        }
        judge.assume(UsualImports::of(&history))?;
        Ok(judge)
    }

    /// What to sync so that the task can be judged.
    pub(crate) fn needs(&self, task: &Task) -> Vec<SyncRequest> {
        let Some(PinnedScript { scope, .. }) = self.script(task) else { return Vec::new() };
        let mut needs = scope.sync_requests(true);
        needs.retain(|need| !is_known(&scope, need.name.as_ref()));
        needs
    }

    /// Returns `None` if the task's label has no version, or is for a module of the standard
    /// library.
    fn script(&self, task: &Task) -> Option<PinnedScript> {
        let mut pin = task.pin()?;
        match self.distribution(pin.name.clone()) {
            Some(known) => pin.name = known,
            None if stdlib::is_module(task.library.trim()) => return None,
            None => {}
        }
        let others: Vec<_> =
            task.setup.requirements.iter().filter_map(|text| text.parse().ok()).collect();
        let text = |one: &Requirement| format!("{}{}", one.name, one.specifier);
        let pins: Vec<_> = [&pin].into_iter().chain(&others).map(text).collect();
        let python = task.setup.python.iter().map(|series| format!("=={series}.*"));
        let python: String = python.map(|text| format!("# requires-python = {text:?}\n")).collect();
        let header = format!("# /// script\n{python}# dependencies = {pins:?}\n# ///\n\n");
        let scope = self.workspace.document_scope(&self.document(header.clone()));
        Some(PinnedScript { pin, header, scope })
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

    /// Many snippets leave their imports out. They are supplied if the reference is right with
    /// them.
    fn assume(&mut self, imports: UsualImports) -> Result<(), NoVerdict> {
        let missing = imports.missing_from(&self.task.program(self.task.reference()).code);
        if missing.is_empty() {
            return Ok(());
        }
        let known_flaws = self.flaws();
        self.usual_imports = imports;
        self.in_reference = self.findings(&self.program(self.task.reference()))?;
        let Some(flaw) = self.flaws().into_iter().find(|flaw| !known_flaws.contains(flaw)) else {
            return Ok(());
        };
        let lines = Vec::from_iter(missing.lines()).join("; ");
        Err(UnknownCause::FlawedReference
            .with(format!("after `{lines}`, the reference is wrong: {flaw}")))
    }

    /// The verdict on an answer, and the findings behind it.
    pub(crate) fn verdict(
        &self,
        answer: &str,
        compiles: bool,
    ) -> Result<(Verdict, Vec<String>), NoVerdict> {
        if !compiles || is_blank(answer) {
            // A broken answer counts only if a right answer would have counted too.
            if *self.can_follow_reference.get_or_init(|| self.follows_reference()) {
                return Ok((Verdict::Broken, Vec::new()));
            }
            return Err(
                UnknownCause::UnclearReference.with("the reference could not be judged either")
            );
        }
        let program = self.program(answer);
        let mut findings = self.findings(&program)?;
        // A fault in the code around the answer is the task's, unless the answer brought it about.
        findings.retain(|finding| {
            program.answer_overlaps(finding.place.range.into())
                || self.in_reference.iter().all(|own| own.message != finding.message)
        });
        if let Some(verdict) = findings.iter().filter_map(|one| Verdict::of(one.rule)).min() {
            let mut messages: Vec<_> =
                findings.into_iter().map(|finding| finding.message).collect();
            messages.dedup();
            return Ok((verdict, messages));
        }
        if self.coverage.finds_use(self.task, answer, &program)? {
            return Ok((Verdict::Valid, Vec::new()));
        }
        Ok((Verdict::LibraryUnused, vec![format!("does not use {}", self.task.library.trim())]))
    }

    fn follows_reference(&self) -> bool {
        let reference = self.task.reference();
        self.coverage.finds_use(self.task, reference, &self.program(reference)).unwrap_or(false)
    }

    fn program(&self, answer: &str) -> FilledProgram {
        let program = self.task.program(answer);
        let imports = self.usual_imports.missing_from(&program.code);
        program.below(&(self.header.clone() + &imports))
    }

    fn findings(&self, program: &FilledProgram) -> Result<Vec<Diagnostic>, NoVerdict> {
        // An answer may not silence the checker. The replacement keeps every offset.
        let document = self.checker.document(program.code.replace("versicode:", "versicode "));
        let checked = self.checker.workspace.check(&document);
        let failed =
            |error| UnknownCause::CheckerFailed.with(format!("the checker failed: {error}"));
        let mut findings = checked.map_err(failed)?.diagnostics;
        findings.retain(|finding| Verdict::of(finding.rule).is_some());
        Ok(findings)
    }
}
