//! What other releases would break in a project.

use std::sync::Arc;

use pep440_rs::{Operator, Version, VersionSpecifier};

use super::{Anchor, Watcher};
use crate::check::Rule;
use crate::pins::Requirement;
use crate::source::{Document, Place};
use crate::workspace::{Diagnostic, Workspace, sort_diagnostics};

/// A library at another release.
#[derive(Clone, PartialEq)]
pub(crate) struct Change {
    pub(crate) library: String,
    pub(crate) release: Version,
}

pub(crate) struct Impact {
    pub(crate) change: Change,
    /// Those that the code does not have at its present pins.
    pub(crate) findings: Vec<Diagnostic>,
}

/// A range with one of its ends moved inwards.
pub(crate) enum Narrowing {
    Floor(Requirement),
    Ceiling(Requirement),
}

impl Change {
    /// As a requirement spells it.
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
        changes: &[Change],
        watcher: Watcher,
    ) -> Vec<Impact> {
        let own = self.scope_of(anchor);
        let after = |all: &[Change]| {
            self.with_pins(&Vec::from_iter(all.iter().filter_map(Change::requirement)))
        };
        let (after_all, after_each) =
            (after(changes), Vec::from_iter(changes.chunks(1).map(after)));
        let by_file = self.each_file(&self.code_around(anchor, open), watcher, |document| {
            let scope = self.document_scope(document);
            let applies = |change: &Change| scope.shares_pin(&own, &change.library);
            // Most files are clean after all the changes together, and need no closer look.
            if !changes.iter().any(applies) || after_all.findings_since(self, document).is_empty() {
                return None;
            }
            let before = self.findings(document);
            let gained = |(change, after): (&Change, &Self)| match applies(change) {
                true => gained(&before, after.findings_since(self, document)),
                false => Vec::new(),
            };
            Some(changes.iter().zip(&after_each).map(gained).collect::<Vec<_>>())
        });
        let impact = |(at, change): (usize, &Change)| {
            let mut findings = by_file.iter().flat_map(|file| file[at].clone()).collect();
            sort_diagnostics(&mut findings);
            // The check took the release for the project's own.
            let [pinned, tried] = ["pinned", "tried"].map(|w| format!("({w}: {})", change.release));
            for one in &mut findings {
                one.message = one.message.replace(&pinned, &tried);
            }
            Impact { change: change.clone(), findings }
        };
        changes.iter().enumerate().map(impact).collect()
    }

    /// The findings that one document would gain under another pin.
    pub(crate) fn impact_on(&self, document: &Arc<Document>, pin: Requirement) -> Vec<Diagnostic> {
        gained(&self.findings(document), self.with_pins(&[pin]).findings_since(self, document))
    }

    /// The range that ends at a release in which the code at `place` works, and so clears its finding.
    pub(crate) fn narrowing(
        &self,
        place: &Place,
        Change { library, release }: &Change,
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

    /// With the changes of behaviour that a move from the pins of `start` brings.
    fn findings_since(&self, start: &Self, document: &Arc<Document>) -> Vec<Diagnostic> {
        [self.findings(document), self.changes_since(start, document)].concat()
    }

    /// The diagnostics that are about the use of a library.
    fn findings(&self, document: &Arc<Document>) -> Vec<Diagnostic> {
        let mut all = self.check(document).unwrap_or_default().diagnostics;
        all.retain(|one| !matches!(one.rule, Rule::NoData | Rule::InvalidPin | Rule::UnusedIgnore));
        all
    }
}

/// An error that becomes a warning is no loss.
fn gained(before: &[Diagnostic], mut after: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_as_bad = |old: &Diagnostic, new: &Diagnostic| {
        // A warning that has come true is news.
        let is_news = new.rule == Rule::ChangedBehaviour && old.severity == new.severity;
        old.place.range == new.place.range && old.severity >= new.severity && !is_news
    };
    after.retain(|new| !before.iter().any(|old| is_as_bad(old, new)));
    after
}
