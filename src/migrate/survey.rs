//! One version of a file, checked, with untried fixes for its findings.

use std::cell::OnceCell;
use std::rc::Rc;

use pep440_rs::Version;
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use super::Fix;
use super::draft::Draft;
use super::engine::Fixer;
use super::site::Site;
use super::trace::Trace;
use crate::check::{self, Finding, Input, Rule};
use crate::patterns::{Matcher, RewriteRule};
use crate::resolve::{Context, Evaluator, World};
use crate::syntax::{Argument, Node, Tree};

pub(super) struct Survey {
    pub(super) draft: Draft,
    pub(super) tree: Tree,
    /// In source order.
    pub(super) findings: Vec<Finding>,
    faults: OnceCell<Vec<TextSize>>,
    /// One for each wanted finding.
    pub(super) cases: Vec<Case>,
}

pub(super) struct Case {
    pub(super) finding: Finding,
    /// Best first. Findings that one edit ends together share their fix.
    pub(super) fixes: Vec<Rc<Fix>>,
    pub(super) working_release: Option<Version>,
}

impl Survey {
    /// Where Python would refuse something that a rewrite could bring about.
    pub(super) fn faults(&self) -> &[TextSize] {
        self.faults.get_or_init(|| faults(&self.tree))
    }
}

impl Fixer<'_> {
    pub(super) fn survey(&self, draft: Draft, is_wanted: &dyn Fn(&Finding) -> bool) -> Survey {
        let document = &draft.document;
        let tree = Tree::parse(document.code().clone());
        let (project, summaries, rulebook) = (self.project, self.summaries, self.rulebook);
        let context = Context::new(document.path(), &tree, project, summaries);
        let world = World::pinned(&context);
        let mut evaluator = Evaluator::new(&world);
        let input = Input { path: document.path(), tree: &tree, project, summaries, rulebook };
        let (mut findings, causes) = check::examine(input, &world, &mut evaluator);
        let mut matcher = Matcher { world: &world, evaluator: &mut evaluator };
        self.add_silent_changes(&draft, input, &mut matcher, &mut findings);
        findings.retain(|finding| (self.is_on)(finding.rule));
        findings.sort_by_key(|finding| finding.range.start());
        let wanted: Vec<_> = findings.iter().filter(|finding| is_wanted(finding)).collect();
        let mut cases = Vec::new();
        if !wanted.is_empty() {
            let repaired = tree.repaired();
            let mut site = Site::new(self, document, repaired.root(), &findings, matcher);
            for finding in wanted {
                let cause = causes.get(&(finding.range, finding.rule));
                cases.push(Case {
                    finding: finding.clone(),
                    fixes: site.fixes(finding, cause),
                    working_release: cause.and_then(|cause| cause.working_release(&context)),
                });
            }
        }
        drop(evaluator);
        Survey { faults: OnceCell::new(), draft, tree, findings, cases }
    }

    /// Adds what the rules with `from` and `to` say still runs, but does something else.
    fn add_silent_changes(
        &self,
        draft: &Draft,
        input: Input,
        matcher: &mut Matcher,
        findings: &mut Vec<Finding>,
    ) {
        let mut find = |known: &[Finding], starts_at_target: bool| {
            check::from_rules(input, matcher, known, &|rule, target| {
                let event = self.crossing(rule, target)?;
                (rule.from.as_ref()?.contains(target) == starts_at_target).then_some(event)
            })
        };
        findings.extend(find(findings, true));
        // What a fix wrote is meant for the target already, so the other rules are not about it.
        let (others, trace) = (find(findings, false), Trace::new(&draft.patch));
        let key = |one: &Finding| (trace.origin(one.range.start()), one.symbol.clone());
        let original = draft.silent_changes.get_or_init(|| others.iter().map(key).collect());
        findings.extend(others.into_iter().filter(|one| {
            original.contains(&key(one)) || !trace.changed(with_arguments(input.tree, one.range))
        }));
    }

    fn crossing(&self, rule: &RewriteRule, target: &Version) -> Option<(Rule, String)> {
        rule.to.as_ref().filter(|to| to.contains(target))?;
        let start = (self.starting_release)(&rule.library)?;
        rule.from.as_ref().filter(|from| from.contains(&start))?;
        Some((Rule::Deprecated, format!("does not do what it did in {} {start}", rule.library)))
    }
}

/// A name, and the arguments if it is called.
fn with_arguments(tree: &Tree, name: TextRange) -> TextRange {
    let around = tree.root().covering(name).into_iter().flat_map(Node::ancestors);
    let calls_it = |call: &Node| {
        call.field("function").is_some_and(|callee| callee.range().end() == name.end())
    };
    around.take(2).find(calls_it).map_or(name, |call| name.cover_offset(call.range().end()))
}

fn faults(tree: &Tree) -> Vec<TextSize> {
    let is_faulty = |node: &Node| match node.kind() {
        "call" => {
            let arguments = node.arguments();
            let mut keywords = arguments.iter().filter_map(|one| one.keyword());
            let (mut seen, mut late) =
                (FxHashSet::default(), arguments.iter().skip_while(|one| one.keyword().is_none()));
            !keywords.all(|keyword| seen.insert(keyword))
                || late.any(|one| matches!(one, Argument::Positional(_)))
        }
        "dictionary" => {
            let (mut seen, mut keys) = (
                FxHashSet::default(),
                node.children().filter_map(|pair| pair.field("key")?.string_value()),
            );
            !keys.all(|key| seen.insert(key))
        }
        "block" => node.first_child().is_none(),
        _ => false,
    };
    let faulty = tree.root().descendants().filter(|node| is_faulty(node) || node.has_error());
    faulty.map(|node| node.range().start()).collect()
}
