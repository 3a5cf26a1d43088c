//! What other releases would break in a project.

use std::collections::BTreeSet;
use std::sync::Arc;

use pep440_rs::{Operator, Version, VersionSpecifier};

use super::{Anchor, OnProgress};
use crate::check::Rule;
use crate::pins::Requirement;
use crate::resolve::{Context, EntryPoint, Evaluator, World};
use crate::source::{Document, Place};
use crate::workspace::migration::{Unchecked, without_repeats};
use crate::workspace::{Diagnostic, FileError, FileReport, Workspace, sort_diagnostics};

/// A library at another release.
#[derive(Clone, PartialEq)]
pub(crate) struct ReleaseChange {
    pub(crate) library: String,
    pub(crate) release: Version,
}

pub(crate) struct Impact {
    pub(crate) change: ReleaseChange,
    /// The findings that the code does not have at its present pins.
    pub(crate) findings: Vec<Diagnostic>,
    /// The code that could not be checked.
    pub(crate) unchecked: Vec<Unchecked>,
}

/// What the changes do to one file. `applies` has an item for each, and so has `findings` unless
/// the file is clean.
struct FileImpact {
    applies: Vec<bool>,
    findings: Vec<Vec<Diagnostic>>,
    unchecked: Vec<Unchecked>,
}

/// A range with one of its ends moved inwards.
pub(crate) enum Narrowing {
    Floor(Requirement),
    Ceiling(Requirement),
}

impl ReleaseChange {
    /// The requirement for this release, as in `numpy==2.0.0`.
    pub(crate) fn pin(&self) -> String {
        format!("{}=={}", self.library, self.release)
    }

    pub(crate) fn requirement(&self) -> Option<Requirement> {
        self.pin().parse().ok()
    }
}

impl Workspace {
    /// The impact of each change alone. No two changes may be to one library.
    pub(crate) fn impacts(
        &self,
        anchor: &Anchor,
        open: &[Arc<Document>],
        changes: &[ReleaseChange],
        on_progress: OnProgress,
    ) -> Vec<Impact> {
        let own = self.scope_of(anchor);
        let after = |all: &[ReleaseChange]| {
            self.with_pins(&Vec::from_iter(all.iter().filter_map(ReleaseChange::requirement)))
        };
        let (after_all, after_each) =
            (after(changes), Vec::from_iter(changes.chunks(1).map(after)));
        let found = self.found_around(anchor, open);
        let by_file = self.each_path(&Vec::from_iter(found.code), on_progress, |path| {
            let read = self.read_code(path);
            let scope = match &read {
                Ok(document) => self.document_scope(document),
                Err(_) => self.folder_scope(path.parent()?),
            };
            let applies =
                Vec::from_iter(changes.iter().map(|c| scope.shares_pin(&own, &c.library)));
            if !applies.contains(&true) {
                return None;
            }
            let compare = || {
                let document = &read?;
                let together = after_all.check_since(self, document)?;
                let unchecked = self.unchecked_in(document, &together);
                // Most files are clean after all the changes together, and need no closer look.
                // One release alone may still break a dependency whose next release would suit it.
                let entries = self.entry_points(document)?;
                let breaks = |after: &Self| {
                    let scope = after.document_scope(document);
                    entries.iter().any(|entry| !scope.breakages(entry).is_empty())
                };
                if !together.diagnostics.iter().any(is_about_a_use)
                    && !after_each.iter().any(breaks)
                {
                    return Ok((Vec::new(), unchecked));
                }
                let before = self.findings(document);
                let each = applies.iter().zip(&after_each).map(|(applies, after)| match applies {
                    true => Ok(gained(&before, after.check_since(self, document)?)),
                    false => Ok(Vec::new()),
                });
                Ok((each.collect::<Result<_, FileError>>()?, unchecked))
            };
            let failed = |cause: FileError| (Vec::new(), vec![Unchecked::file(path, &cause)]);
            let (findings, unchecked) = compare().unwrap_or_else(failed);
            Some(FileImpact { applies, findings, unchecked })
        });
        let impact = |(at, change): (usize, &ReleaseChange)| {
            let files = || by_file.iter().filter(|file| file.applies[at]);
            let mut findings: Vec<_> =
                files().filter_map(|file| file.findings.get(at)).flatten().cloned().collect();
            let moved = after_each[at].scope_of(anchor);
            let conflicts = moved.new_conflicts(&own).into_iter();
            findings.extend(conflicts.filter_map(|one| moved.conflict_diagnostic(one)));
            let obstacles = found.errors.iter().cloned().map(Unchecked::Search);
            let gaps = files().flat_map(|file| &file.unchecked);
            let gaps = gaps.filter(|gap| gap.concerns(&change.library)).cloned();
            sort_diagnostics(&mut findings);
            // The check took the release for the project's own.
            let [pinned, tried] = ["pinned", "tried"].map(|w| format!("({w}: {})", change.release));
            for one in &mut findings {
                one.message = one.message.replace(&pinned, &tried);
            }
            Impact {
                change: change.clone(),
                findings,
                unchecked: without_repeats(obstacles.chain(gaps)),
            }
        };
        changes.iter().enumerate().map(impact).collect()
    }

    /// The findings that one document would gain under another pin.
    pub(crate) fn impact_on(&self, document: &Arc<Document>, pin: Requirement) -> Vec<Diagnostic> {
        let after = self.with_pins(&[pin]).check_since(self, document);
        gained(&self.findings(document), after.unwrap_or_default())
    }

    /// The range that ends at a release in which the code at `place` works, and so clears its
    /// finding.
    pub(crate) fn narrowing(
        &self,
        place: &Place,
        ReleaseChange { library, release }: &ReleaseChange,
    ) -> Option<Narrowing> {
        let scope = self.document_scope(&place.document);
        let allowed = &scope.project.pins.get(library)?.specifier;
        let bounded = |bound: VersionSpecifier, replaced: [Operator; 2]| {
            let kept = allowed.iter().filter(|clause| !replaced.contains(clause.operator()));
            let specifier = kept.cloned().chain([bound]).collect();
            let pin = Requirement { specifier, ..library.parse().ok()? };
            let left = self.with_pins(std::slice::from_ref(&pin)).findings(&place.document);
            left.iter()
                .all(|one| one.place.range != place.range || one.rule == Rule::Deprecated)
                .then_some(pin)
        };
        let floor = VersionSpecifier::greater_than_equal_version(release.clone());
        let floor = bounded(floor, [Operator::GreaterThan, Operator::GreaterThanEqual]);
        floor.map(Narrowing::Floor).or_else(|| {
            let history = self.known(library).history.clone()?;
            let next = history.releases().find(|later| later.version > *release)?;
            let ceiling = VersionSpecifier::less_than_version(next.version.clone());
            bounded(ceiling, [Operator::LessThan, Operator::LessThanEqual]).map(Narrowing::Ceiling)
        })
    }

    fn entry_points(&self, document: &Arc<Document>) -> Result<BTreeSet<EntryPoint>, FileError> {
        self.analyse(document, |_, input| {
            let context = Context::new(input.path, input.tree, input.project, input.summaries);
            let world = World::pinned(&context);
            Evaluator::new(&world).entry_points().into_iter().map(|(.., entry)| entry).collect()
        })
    }

    /// Checks a document, including the changes of behaviour since the pins of `start`.
    fn check_since(&self, start: &Self, document: &Arc<Document>) -> Result<FileReport, FileError> {
        self.check_from(&self.releases_left(start, document), document)
    }

    fn findings(&self, document: &Arc<Document>) -> Vec<Diagnostic> {
        let mut all = self.check(document).unwrap_or_default().diagnostics;
        all.retain(is_about_a_use);
        all
    }
}

fn is_about_a_use(one: &Diagnostic) -> bool {
    !matches!(one.rule, Rule::NoData | Rule::InvalidPin | Rule::UnusedIgnore)
}

/// The findings that are new or more severe than before. An error that becomes a warning is left
/// out.
fn gained(before: &[Diagnostic], after: FileReport) -> Vec<Diagnostic> {
    let mut after = after.diagnostics;
    let is_as_bad = |old: &Diagnostic, new: &Diagnostic| {
        // A change of behaviour counts even where the old release already warned of it.
        let is_news = new.rule == Rule::ChangedBehaviour && old.severity == new.severity;
        old.place.range == new.place.range && old.severity >= new.severity && !is_news
    };
    after.retain(|new| is_about_a_use(new) && !before.iter().any(|old| is_as_bad(old, new)));
    after
}
