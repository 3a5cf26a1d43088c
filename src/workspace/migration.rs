//! Fixes and migrations of documents and their pins. Nothing here writes a file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pep440_rs::Version;
use rayon::prelude::*;
use text_size::TextRange;

use super::memo::Memo;
use super::{ANALYSIS_STACK_BYTES, Diagnostic, FileError, Scope, Workspace};
use crate::check::Finding;
use crate::migrate::{
    Applicability, Draft, Fix, Fixed, Fixer, MentionCache, Offer, OtherFiles, Remedies,
};
use crate::pins::{Entry, PinChange, Requirement};
use crate::source::{Document, Patch, Place};

/// A fix in one file can show a finding in another, so files are gone through again.
const MAX_PASSES: usize = 5;

/// A finding, and the ways to end it.
pub(crate) struct Remedied {
    pub(crate) diagnostic: Diagnostic,
    /// Best first. Their patches apply to the diagnostic's document.
    pub(crate) fixes: Vec<Fix>,
    /// The nearest release of the diagnostic's library in which the code works as it is.
    pub(crate) working_release: Option<Version>,
}

#[derive(Default)]
pub(crate) struct Migration {
    /// Code and pin files as they are now, each with its patch, by path.
    pub(crate) changes: BTreeMap<PathBuf, (Arc<Document>, Patch)>,
    /// In the documents as they are now.
    pub(crate) fixed: Vec<(Place, Offer)>,
    pub(crate) pins: Vec<(Place, Requirement)>,
    /// In the documents as they will be.
    pub(crate) left: Vec<Remedied>,
    /// What the user must do or know.
    pub(crate) notes: Vec<String>,
    pub(crate) failures: Vec<(PathBuf, FileError)>,
}

/// What to migrate to, and how boldly.
pub(crate) struct Goal<'a> {
    /// Without any, the code is fixed for its present pins.
    pub(crate) pins: &'a [Requirement],
    pub(crate) least: Applicability,
    /// Called before each file of each pass. Once it says no, the migration is incomplete.
    pub(crate) goes_on: &'a (dyn Fn(&Document) -> bool + Sync),
}

/// Why a migration can't go to these releases, if it can't.
pub(crate) fn check_targets(pins: &[Requirement]) -> Result<(), String> {
    for (at, Requirement { name, specifier, .. }) in pins.iter().enumerate() {
        if specifier.is_empty() {
            return Err(format!("`{name}` names no release; write `{name}==VERSION`"));
        }
        if pins[..at].iter().any(|other| other.name == *name) {
            return Err(format!("{name} is named twice; keep one"));
        }
    }
    if pins.is_empty() { Err("Name a release to migrate to".to_owned()) } else { Ok(()) }
}

/// What the files of one request have in common.
#[derive(Default)]
struct Shared<'a> {
    mentions: MentionCache,
    /// In a migration, the project under its old pins.
    start: Option<&'a Workspace>,
}

impl Workspace {
    /// The findings that touch a range, or all of them, each with its remedies.
    pub(crate) fn remedies(
        &self,
        document: &Arc<Document>,
        range: Option<TextRange>,
    ) -> Result<Vec<Remedied>, FileError> {
        let is_wanted = |_: &Scope, one: &Finding| {
            range.is_none_or(|range| range.intersect(one.range).is_some())
        };
        self.remedies_of(&Draft::new(document), &Shared::default(), &is_wanted)
    }

    /// Every fix in the document that is trusted at least so far.
    pub(crate) fn fix_all(
        &self,
        document: &Arc<Document>,
        least: Applicability,
    ) -> Result<Fixed, FileError> {
        self.with_fixer(document, &Shared::default(), |_, fixer| {
            fixer.fix_all(&Draft::new(document), least, &|_| true)
        })
    }

    /// The same files under other pins.
    pub(crate) fn with_pins(&self, pins: &[Requirement]) -> Self {
        let mut options = self.options.clone();
        options.pins.retain(|old| pins.iter().all(|new| new.name != old.requirement.name));
        options.pins.extend(pins.iter().map(|pin| Entry { requirement: pin.clone(), place: None }));
        Self {
            modules: Default::default(),
            index: self.index.clone(),
            cache: None,
            options,
            pin_files: self.pin_files.also_unsaved([]),
            sources: self.sources.also_unsaved([]),
            scopes: Memo::default(),
            histories: self.histories.clone(),
            installations: self.installations.clone(),
            summaries: Default::default(),
        }
    }

    /// Rewrites the documents, and the pins of these scopes and of the documents' own.
    pub(crate) fn migrate(
        &self,
        documents: &[Arc<Document>],
        scopes: &[Arc<Scope>],
        goal: &Goal,
    ) -> Migration {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(ANALYSIS_STACK_BYTES).build();
        let mut migration = match pool {
            Ok(pool) => pool.install(|| self.migrate_code(documents, goal)),
            Err(error) => {
                return Migration {
                    notes: vec![format!("cannot start threads: {error}")],
                    ..Default::default()
                };
            }
        };
        let own = documents.iter().map(|document| self.document_scope(document));
        let mut scopes: Vec<_> = scopes.iter().cloned().chain(own).collect();
        scopes.sort_by_key(Arc::as_ptr);
        scopes.dedup_by_key(|scope| Arc::as_ptr(scope));
        for pin in goal.pins {
            migration.move_pin(&scopes, pin);
        }
        migration
    }

    fn migrate_code(&self, documents: &[Arc<Document>], goal: &Goal) -> Migration {
        let mut migration = Migration::default();
        let shared = Shared { start: (!goal.pins.is_empty()).then_some(self), ..Shared::default() };
        // A library that is not pinned itself moves with those that require it.
        let is_wanted = |scope: &Scope, finding: &Finding| {
            let is_moved = |name: &String| {
                goal.pins.iter().any(|pin| pin.name == *name)
                    || !scope.project.pins.contains_key(name)
            };
            goal.pins.is_empty() || finding.library.as_ref().is_some_and(is_moved)
        };
        let mut drafts: Vec<_> = documents.iter().map(Draft::new).collect();
        let mut target = self.with_pins(goal.pins);
        for _ in 0..MAX_PASSES {
            let fix = |draft: &Draft| {
                let all = |scope: &Scope, fixer: &Fixer| {
                    fixer.fix_all(draft, goal.least, &|one| is_wanted(scope, one))
                };
                (goal.goes_on)(&draft.document)
                    .then(|| target.with_fixer(&draft.document, &shared, all).ok())
                    .flatten()
                    .unwrap_or_default()
            };
            let pass: Vec<Fixed> = drafts.par_iter().map(fix).collect();
            if pass.iter().all(|fixed| fixed.patch.is_empty()) {
                break;
            }
            for ((original, draft), fixed) in documents.iter().zip(&mut drafts).zip(pass) {
                let offers = draft.origins(fixed.offers).into_iter();
                migration.fixed.extend(offers.map(|(range, offer)| (original.place(range), offer)));
                *draft = draft.patched(&fixed.patch);
            }
            target = self.with_pins(goal.pins);
            target.sources =
                target.sources.also_unsaved(drafts.iter().map(|one| one.document.clone()));
        }
        let unfinished = drafts.par_iter().filter(|draft| (goal.goes_on)(&draft.document));
        let left: Vec<_> = unfinished
            .map(|draft| (draft.document.path(), target.remedies_of(draft, &shared, &is_wanted)))
            .collect();
        for (path, outcome) in left {
            match outcome {
                Ok(left) => migration.left.extend(left),
                Err(error) => migration.failures.push((path.to_owned(), error)),
            }
        }
        let changed = documents.iter().zip(drafts).filter(|(_, draft)| !draft.patch.is_empty());
        migration.changes = changed
            .map(|(one, draft)| (one.path().to_owned(), (one.clone(), draft.patch)))
            .collect();
        migration.fixed.sort_by(|(a, _), (b, _)| a.key().cmp(&b.key()));
        migration
    }

    fn remedies_of(
        &self,
        draft: &Draft,
        shared: &Shared,
        is_wanted: &dyn Fn(&Scope, &Finding) -> bool,
    ) -> Result<Vec<Remedied>, FileError> {
        let document = &draft.document;
        self.with_fixer(document, shared, |scope, fixer| {
            let remedied = |Remedies { finding, fixes, working_release }| {
                let diagnostic = scope.diagnostic(document.place(finding.range), finding)?;
                Some(Remedied { diagnostic, fixes, working_release })
            };
            fixer
                .remedies(draft, &|one| is_wanted(scope, one))
                .into_iter()
                .filter_map(remedied)
                .collect()
        })
    }

    fn with_fixer<T>(
        &self,
        document: &Arc<Document>,
        shared: &Shared,
        work: impl FnOnce(&Scope, &Fixer) -> T,
    ) -> Result<T, FileError> {
        self.in_project(document, |scope, project| {
            let start = shared.start.map(|start| start.document_scope(document));
            let fixer = Fixer {
                project,
                summaries: &self.summaries,
                rulebook: &scope.config.rulebook,
                is_on: &|rule| scope.config.severity(rule).is_some(),
                is_declared: &|name| scope.project.pins.contains_key(name),
                starting_release: &|name| {
                    Some(start.as_ref()?.libraries.choice(name)?.version.clone())
                },
                others: OtherFiles::new(project, document.path(), &shared.mentions),
                searches: Default::default(),
            };
            work(scope, &fixer)
        })
    }
}

impl Migration {
    /// How many of the findings that are left have an unsafe fix.
    pub(crate) fn held_back(&self) -> usize {
        let best = self.left.iter().filter_map(|left| left.fixes.first());
        best.filter(|fix| fix.offer.applicability == Applicability::Unsafe).count()
    }

    /// Only the change of a pin, in the files of these scopes.
    pub(crate) fn of_pin(scopes: &[Arc<Scope>], wanted: &Requirement) -> Self {
        let mut migration = Self::default();
        migration.move_pin(scopes, wanted);
        migration
    }

    fn move_pin(&mut self, scopes: &[Arc<Scope>], wanted: &Requirement) {
        let pins: Vec<_> =
            scopes.iter().filter_map(|scope| scope.project.pins.get(&wanted.name)).collect();
        if pins.is_empty() {
            self.notes.push(format!("{} is not pinned, so no pin is changed", wanted.name));
        }
        for change in pins.into_iter().flat_map(|pin| pin.changes(wanted)) {
            match change {
                PinChange::ByHand(note) if !self.notes.contains(&note) => self.notes.push(note),
                PinChange::Edit(place, edit, written)
                    if self.pins.iter().all(|(done, _)| done.key() != place.key()) =>
                {
                    let unchanged = (place.document.clone(), Patch::default());
                    let (_, patch) =
                        self.changes.entry(place.path().to_owned()).or_insert(unchanged);
                    if let Some(both) = Patch::new(patch.edits().iter().cloned().chain([edit])) {
                        *patch = both;
                        self.pins.push((place, written));
                    }
                }
                _ => {}
            }
        }
    }
}
