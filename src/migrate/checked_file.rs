//! Checks one draft of a file, and collects the candidate fixes for its findings.

use std::cell::OnceCell;
use std::rc::Rc;

use pep440_rs::Version;
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::candidates::{fixes_for, fixes_of_change};
use super::code::faults;
use super::context::{FixContext, Fixer};
use super::draft::FileDraft;
use super::fix::Fix;
use super::messages::with_replacement;
use super::origin::{CodeOrigin, OriginMap};
use crate::check::{self, BehaviourChange, Causes, Finding, Input, Releases, Rule};
use crate::patterns::Matcher;
use crate::resolve::{Context, Evaluator, World};
use crate::syntax::Tree;

/// A draft with its findings.
pub(super) struct CheckedFile {
    pub(super) draft: FileDraft,
    pub(super) tree: Tree,
    /// All findings of the rules that are on, in source order.
    pub(super) findings: Vec<Finding>,
    faults: OnceCell<Vec<TextSize>>,
    /// One case for each wanted finding.
    pub(super) cases: Vec<Case>,
}

/// A finding with its candidate fixes, which are not verified yet.
pub(super) struct Case {
    pub(super) finding: Finding,
    /// Best first. Findings that one edit ends together share their fix.
    pub(super) fixes: Vec<Rc<Fix>>,
    /// The nearest release in which the code works as it is.
    pub(super) working_release: Option<Version>,
}

/// The behaviour changes by their finding's range and rule, each with the origin that it is a
/// change from.
type ChangesByFinding<'o> = FxHashMap<(TextRange, Rule), (BehaviourChange, &'o CodeOrigin)>;

impl CheckedFile {
    pub(super) fn new(
        fixer: &Fixer,
        draft: FileDraft,
        is_wanted: &dyn Fn(&Finding) -> bool,
    ) -> Self {
        let document = &draft.document;
        let tree = Tree::parse(document.code().clone());
        let (project, summaries, rulebook) = (fixer.project, fixer.summaries, fixer.rulebook);
        let input = Input { path: document.path(), tree: &tree, project, summaries, rulebook };
        let context = Context::new(document.path(), &tree, project, summaries);
        let world = World::pinned(&context);
        let mut evaluator = Evaluator::new(&world);

        let (mut findings, causes) = check::examine(input, &world, &mut evaluator);
        // The code is right at these, so they have no fix and must not bear on any other's.
        let in_dependencies =
            Vec::from_iter(findings.extract_if(.., |one| one.dependency.is_some()));
        let mut matcher = Matcher { world: &world, evaluator: &mut evaluator };
        let maps = Vec::from_iter(fixer.origins.iter().map(|one| OriginMap::new(one, &draft)));
        let changes = add_changes(&maps, input, &mut matcher, &mut findings, &causes);
        findings.retain(|finding| (fixer.is_on)(finding.rule));
        findings.sort_by_key(|finding| finding.range.start());

        let wanted: Vec<_> = findings.iter().filter(|finding| is_wanted(finding)).collect();
        let mut cases = Vec::new();
        if !wanted.is_empty() {
            let repaired = tree.repaired();
            let mut cx = FixContext::new(fixer, document, repaired.root(), &findings, matcher);
            let rebound = changes.values().filter(|(change, _)| change.is_rebinding());
            let rebound = Vec::from_iter(rebound.map(|(change, _)| change.finding.range));
            for finding in wanted {
                let key = (finding.range, finding.rule);
                let (mut fixes, cause) = if let Some((change, origin)) = changes.get(&key) {
                    cx.libraries.starts = vec![&origin.releases];
                    (fixes_of_change(&mut cx, finding, &change.evidence, origin), None)
                } else {
                    let cause = causes.get(&key);
                    cx.libraries.starts = starts_of(finding, &maps, input);
                    (fixes_for(&mut cx, finding, cause), cause)
                };
                fixes.retain(|fix| !rebound.iter().any(|&range| misreads(fix, finding, range)));
                cases.push(Case {
                    finding: with_replacement(&mut cx, finding, cause),
                    fixes,
                    working_release: cause.and_then(|cause| cause.working_release(&context)),
                });
            }
        }
        drop(evaluator);
        for finding in in_dependencies.into_iter().filter(|one| is_wanted(one)) {
            let at =
                cases.partition_point(|one| one.finding.range.start() <= finding.range.start());
            cases.insert(at, Case { finding, fixes: Vec::new(), working_release: None });
        }
        Self { faults: OnceCell::new(), draft, tree, findings, cases }
    }

    /// The places where Python would refuse the code, in source order.
    pub(super) fn faults(&self) -> &[TextSize] {
        self.faults.get_or_init(|| faults(&self.tree))
    }
}

/// Adds findings for code that still runs but does something else, and returns the change behind
/// each.
fn add_changes<'o>(
    maps: &[OriginMap<'o>],
    input: Input,
    matcher: &mut Matcher,
    findings: &mut Vec<Finding>,
    causes: &Causes,
) -> ChangesByFinding<'o> {
    let mut changes = FxHashMap::default();
    for map in maps {
        // A deprecation holds for new code too.
        let is_old = |one: &Finding| one.rule == Rule::Deprecated || map.has(one, input);
        let (known, start) = ((&mut *findings, causes), &map.origin.releases);
        for change in check::add_behaviour_changes(input, matcher, known, start, &is_old) {
            changes.insert((change.finding.range, change.finding.rule), (change, map.origin));
        }
    }
    changes
}

/// The releases that the marked code was written for. The oldest origin that has the code comes
/// first, and the file's own pins come last.
fn starts_of<'o>(finding: &Finding, maps: &[OriginMap<'o>], input: Input) -> Vec<&'o Releases> {
    let Some((own, earlier)) = maps.split_last() else { return Vec::new() };
    let earlier = earlier.iter().filter(|map| map.has(finding, input));
    earlier.chain([own]).map(|map| &map.origin.releases).collect()
}

/// Whether the fix for another part of a call edits `arguments`, whose positions have changed their
/// meaning. Such a fix takes them for the wrong parameters, so it must wait until they have
/// keywords.
fn misreads(fix: &Fix, finding: &Finding, arguments: TextRange) -> bool {
    let is_inside = |range: TextRange| range.intersect(arguments).is_some();
    !is_inside(finding.range) && fix.patch.edits().iter().any(|edit| is_inside(edit.range))
}
