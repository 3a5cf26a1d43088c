//! Fixes all the files of a migration, pass after pass, and then lists what is left.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::fixes::Remedied;
use super::origins::Move;
use super::record::Record;
use super::request::{MigrationFiles, MigrationRequest};
use super::result::Migration;
use super::unchecked::{Unchecked, has_syntax_error, without_repeats};
use crate::check::{Finding, Rule};
use crate::lifecycle::stdlib;
use crate::migrate::{self, Applicability, CodeOrigin, FileDraft, Fixed, Fixer, MentionCache};
use crate::pins::{Requirement, RequirementEntry};
use crate::source::Document;
use crate::workspace::memo::Memo;
use crate::workspace::{ANALYSIS_STACK_BYTES, FileError, Scope, Workspace};

/// A fix in one file can show a finding in another, so files are gone through again.
const MAX_PASSES: usize = 5;

impl Workspace {
    /// A workspace with the same files, but with these pins in place of the project's.
    pub(crate) fn with_pins(&self, pins: &[Requirement]) -> Self {
        let mut options = self.options.clone();
        options.pins.retain(|old| pins.iter().all(|new| new.name != old.requirement.name));
        options.pins.extend(
            pins.iter().map(|pin| RequirementEntry { requirement: pin.clone(), place: None }),
        );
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

    /// Plans the changes to code and pins. `goes_on` is called before each file of each pass. Once
    /// it gives `false`, the migration is incomplete.
    pub(crate) fn migrate(
        &self,
        request: &MigrationRequest,
        files: &MigrationFiles,
        goes_on: &(dyn Fn(&Document) -> bool + Sync),
    ) -> Migration {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(ANALYSIS_STACK_BYTES).build();
        let mut migration = match pool {
            Ok(pool) => pool.install(|| self.migrate_code(request, files, goes_on)),
            Err(error) => {
                return Migration {
                    notes: vec![format!("cannot start threads: {error}")],
                    unchecked: files.unread.clone(),
                    ..Default::default()
                };
            }
        };
        migration.unchecked.splice(..0, files.unread.iter().cloned());
        let own = files.documents.iter().map(|document| self.document_scope(document));
        let mut scopes: Vec<_> = files.scopes.iter().cloned().chain(own).collect();
        scopes.sort_by_key(Arc::as_ptr);
        scopes.dedup_by_key(|scope| Arc::as_ptr(scope));
        for pin in &request.to {
            if pin.name == stdlib::DISTRIBUTION {
                self.move_python(pin, &scopes, &files.documents, &mut migration);
            } else {
                migration.move_pin(&scopes, pin);
            }
        }
        let target = self.with_pins(&request.to);
        let of_folders = scopes.iter().filter_map(|scope| scope.project.root.as_deref());
        let of_folders = of_folders.map(|root| [self, &target].map(|one| one.folder_scope(root)));
        let of_files =
            files.documents.iter().map(|d| [self, &target].map(|one| one.document_scope(d)));
        let mut conflicts = BTreeSet::new();
        for [before, after] in of_folders.chain(of_files) {
            conflicts.extend(after.new_conflicts(&before).iter().map(|one| one.message.clone()));
        }
        migration.notes.extend(conflicts);
        migration
    }

    fn migrate_code(
        &self,
        request: &MigrationRequest,
        files: &MigrationFiles,
        goes_on: &(dyn Fn(&Document) -> bool + Sync),
    ) -> Migration {
        let named = &files.documents[..];
        let (mut migration, mentions) = (Migration::default(), MentionCache::default());
        let libraries = request.to.iter().chain(&request.from).map(|pin| &*pin.name);
        let libraries = Vec::from_iter(BTreeSet::from_iter(libraries));
        let is_wanted = |scope: &Scope, finding: &Finding| match &finding.library {
            _ if libraries.is_empty() => true,
            _ if finding.dependency.as_ref().is_some_and(|one| {
                libraries.contains(&&*one.name) || !scope.project.pins.contains_key(&one.name)
            }) =>
            {
                true
            }
            Some(name) if name == stdlib::DISTRIBUTION => libraries.contains(&&**name),
            // A library that is not pinned itself moves with those that require it.
            Some(name) => libraries.contains(&&**name) || !scope.project.pins.contains_key(name),
            None => finding.rule == Rule::NoData,
        };
        let documents = [named, &files.checked_only].concat();
        let mut target = self.with_pins(&request.to);
        let origins =
            Move { start: self, target: &target, libraries: &libraries, from: &request.from }
                .origins(&documents, &mut migration.notes);
        let mut drafts: Vec<_> = documents.iter().map(FileDraft::new).collect();
        for _ in 0..MAX_PASSES {
            let fix = |(draft, origins): (&FileDraft, &Vec<CodeOrigin>)| {
                let all = |scope: &Scope, fixer: &Fixer| {
                    migrate::fix_all(fixer, draft, request.least, &|one| is_wanted(scope, one))
                };
                if !goes_on(&draft.document) {
                    return Fixed::default();
                }
                target.with_fixer(&draft.document, origins, &mentions, all).unwrap_or_default()
            };
            let pass: Vec<Fixed> =
                drafts[..named.len()].par_iter().zip(&origins).map(fix).collect();
            if pass.iter().all(|fixed| fixed.patch.is_empty()) {
                break;
            }
            for ((original, draft), fixed) in named.iter().zip(&mut drafts).zip(pass) {
                let offers = draft.origins(fixed.offers).into_iter();
                migration.fixed.extend(offers.map(|(range, offer)| (original.place(range), offer)));
                *draft = draft.patched(&fixed.patch);
            }
            target = self.with_pins(&request.to);
            target.sources =
                target.sources.also_unsaved(drafts.iter().map(|one| one.document.clone()));
        }
        let review = |(draft, origins): (&FileDraft, &Vec<CodeOrigin>)| {
            if !goes_on(&draft.document) {
                return Ok(Default::default());
            }
            let left = target.remedies_of(draft, origins, &mentions, &is_wanted)?;
            // After `check --fix`, the check itself tells what it passes over.
            if libraries.is_empty() {
                return Ok((left, Vec::new(), Vec::new()));
            }
            let report = target.check(&draft.document)?;
            let mut gaps = target.unchecked_in(&draft.document, &report);
            gaps.retain(|gap| libraries.iter().any(|name| gap.concerns(name)));
            Ok::<_, FileError>((left, gaps, self.newly_undecided(report)))
        };
        let reviews: Vec<_> = drafts.par_iter().zip(&origins).map(review).collect();
        let mut unchecked = Vec::new();
        for (at, (draft, review)) in drafts.into_iter().zip(reviews).enumerate() {
            let (document, path) = (&documents[at], documents[at].path().to_owned());
            let failed = |error| (Vec::new(), vec![Unchecked::file(&path, &error)], Vec::new());
            let (left, gaps, undecided) = review.unwrap_or_else(failed);
            unchecked.extend(gaps);
            migration.undecided.extend(undecided);
            if request.least == Applicability::Safe && at < named.len() {
                migration.unsafe_fixes += count_unsafe_fixes(&draft, &left);
            }
            if !left.is_empty() || !draft.patch.is_empty() {
                let targets = target.releases_of(document);
                migration.records.extend(Record::new(document, &draft, &origins[at], targets));
            }
            migration.left.extend(left);
            if !draft.patch.is_empty() {
                migration.changes.insert(path, (document.clone(), draft.patch));
            }
        }
        unchecked.extend(target.unchecked_releases(&libraries, &documents));
        migration.unchecked = without_repeats(unchecked);
        migration.fixed.sort_by(|(a, _), (b, _)| a.key().cmp(&b.key()));
        migration
    }
}

fn count_unsafe_fixes(draft: &FileDraft, left: &[Remedied]) -> usize {
    let best = left.iter().filter_map(|left| left.fixes.first());
    let count = best.filter(|fix| fix.offer.applicability == Applicability::Unsafe).count();
    // No fix is applied to a file with a syntax error.
    if count > 0 && has_syntax_error(&draft.document) { 0 } else { count }
}
