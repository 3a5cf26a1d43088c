//! Findings that a rewrite rule reports itself, for changes that no signature shows.

use std::collections::BTreeSet;

use pep440_rs::Version;
use rustc_hash::FxHashMap;
use text_size::{TextRange, TextSize};

use super::at_pins::pin_label;
use super::finding::{Finding, Rule, Severity};
use super::input::Input;
use crate::lifecycle::stdlib;
use crate::patterns::{Expression, Lifetime, Match, Matcher, RewriteRule, show_pattern};
use crate::resolve::LibraryPin;
use crate::syntax::{Argument, Node, NodeKind};

/// Decides whether a rewrite rule reports its pattern at a release. If so, it gives the finding's
/// rule, and the event for the message, such as "was removed in numpy 2.0".
pub(crate) type RuleClassifier<'a> = &'a dyn Fn(&RewriteRule, &Version) -> Option<(Rule, String)>;

/// Reports the code that matches a rewrite rule which `classify` puts in force. Code that has a
/// `known` finding gets no second one, unless that is only a warning and the rule has an error.
pub(crate) fn from_rules(
    input: Input,
    matcher: &mut Matcher,
    known: &[Finding],
    classify: RuleClassifier,
) -> Vec<Finding> {
    let context = matcher.world.context;
    // The rules are indexed by the name that they mark, so that one walk over the file tries them
    // all.
    let mut in_force: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for library in matcher.world.consulted().into_iter().map(|id| context.library(id)) {
        let LibraryPin::Declared { version, .. } = library.pin() else { continue };
        for rewrite in input.rulebook.rules(library.history().distribution()) {
            if let Some(expression) = rewrite.expression()
                && let Some((rule, event)) = classify(rewrite, version)
                && let Some(key) = key_of(expression.pattern.root())
                && context.file_has_name(key.text())
            {
                let one = InForce { rewrite, expression, rule, event, pin: library.pin() };
                in_force.entry(key.text()).or_default().push(one);
            }
        }
    }
    if in_force.is_empty() {
        return Vec::new();
    }
    let tree = input.tree.repaired();
    let mut taken: BTreeSet<_> = known.iter().map(|one| mark(one.range, one.rule)).collect();
    let mut findings = Vec::new();
    for marked in tree.root().descendants() {
        for one in marked.identifier().and_then(|name| in_force.get(name)).into_iter().flatten() {
            let Some(matched) = one.match_around(marked, matcher) else { continue };
            if !has_finding(&matched, one.rule, &taken)
                && runs(matched.node, marked, matcher)
                && !one.is_about_replaced_value(marked, matcher)
            {
                taken.insert(mark(marked.range(), one.rule));
                findings.push(one.finding(marked.range(), &matched, matcher));
            }
        }
    }
    findings
}

/// A rule that has something to say at the pinned release.
struct InForce<'a> {
    rewrite: &'a RewriteRule,
    expression: &'a Expression,
    rule: Rule,
    event: String,
    pin: &'a LibraryPin,
}

impl InForce<'_> {
    fn match_around<'t>(&self, marked: Node<'t>, matcher: &mut Matcher) -> Option<Match<'t>> {
        let around = [marked].into_iter().chain(marked.ancestors());
        around
            .take_while(|node| key_of(*node) == Some(marked) && !node.has_error())
            .find_map(|node| matcher.find(self.rewrite, &self.expression.pattern, node))
    }

    /// Whether the pattern is about a keyword's string, and the file replaces that value before it
    /// is used.
    fn is_about_replaced_value(&self, marked: Node, matcher: &mut Matcher) -> bool {
        self.expression.pattern.root().arguments().into_iter().any(|argument| {
            let Argument::Keyword { name, .. } = argument else { return false };
            argument.value().kind() == NodeKind::String
                && matcher.evaluator.is_replaced(marked.range(), name.text())
        })
    }

    fn finding(&self, range: TextRange, matched: &Match, matcher: &mut Matcher) -> Finding {
        let Expression { pattern, template, lifetime } = self.expression;
        let mut written =
            |pattern| format!("`{}`", show_pattern(matcher.evaluator, pattern, matched));
        let subject = lifetime.what.clone().unwrap_or_else(|| written(pattern));
        let advice: String =
            template.iter().map(|new| format!("; write {}", written(new))).collect();
        let symbol = symbol(matcher, matched.node);
        Finding {
            dependency: None,
            rule: self.rule,
            range,
            library: Some(self.rewrite.library.clone()),
            symbol: Some(symbol.unwrap_or_else(|| self.rewrite.id.clone())),
            value: None,
            message: format!("{subject} {} ({}){advice}", self.event, pin_label(self.pin)),
        }
    }
}

/// The start and the end of a finding, and whether it is an error.
type MarkedRange = (TextSize, TextSize, bool);

fn mark(range: TextRange, rule: Rule) -> MarkedRange {
    (range.start(), range.end(), rule.default_severity() == Severity::Error)
}

/// Whether a finding as grave marks the matched code itself, and not merely something that it
/// captured.
fn has_finding(matched: &Match, rule: Rule, taken: &BTreeSet<MarkedRange>) -> bool {
    let (start, end, needs_error) = mark(matched.node.range(), rule);
    taken.range((start, start, false)..=(end, end, true)).any(|&(start, end, is_error)| {
        let holds = |node: Node| node.range().contains_range(TextRange::new(start, end));
        (is_error || !needs_error) && holds(matched.node) && !matched.captured().any(holds)
    })
}

/// Whether the matched code surely runs. A statement in a class does if the class is at the top
/// level, or its bases are surely looked up.
fn runs(matched: Node, marked: Node, matcher: &mut Matcher) -> bool {
    let class = if is_statement(matched) { matched.enclosing_class() } else { None };
    class.and_then(Node::parent).is_some_and(|parent| parent.kind() == NodeKind::Module)
        || matcher.evaluator.is_unguarded(class.unwrap_or(marked).range())
}

/// Classifies a rule by its own `added`, `deprecated` and `removed` releases.
pub(super) fn by_lifetime(rule: &RewriteRule, pinned: &Version) -> Option<(Rule, String)> {
    let (Lifetime { added, deprecated, removed, .. }, library) =
        (&rule.expression()?.lifetime, stdlib::title(&rule.library));
    let has_come = |version: &&Version| *version <= pinned;
    if let Some(added) = added.as_ref().filter(|added| !has_come(added)) {
        return Some((Rule::NotYetAdded, format!("was added in {library} {added}")));
    }
    if let Some(removed) = removed.as_ref().filter(has_come) {
        return Some((Rule::Removed, format!("was removed in {library} {removed}")));
    }
    let deprecated = deprecated.as_ref().filter(has_come)?;
    let end: String =
        removed.iter().map(|at| format!(" and is removed in {library} {at}")).collect();
    Some((Rule::Deprecated, format!("was deprecated in {library} {deprecated}{end}")))
}

/// The name to mark: the `c` of `a.b.c`, of a call or a subscript of that, or what a statement
/// binds.
fn key_of(node: Node) -> Option<Node> {
    match node.kind() {
        NodeKind::Call => key_of(node.callee()?),
        NodeKind::Subscript => key_of(node.as_subscript()?.object),
        NodeKind::Assignment => key_of(node.as_assignment()?.target),
        NodeKind::ClassDefinition => node.definition_name(),
        NodeKind::Attribute => node.attribute_name(),
        NodeKind::Identifier => Some(node),
        _ => None,
    }
}

fn is_statement(node: Node) -> bool {
    matches!(node.kind(), NodeKind::ClassDefinition | NodeKind::Assignment)
}

fn symbol(matcher: &mut Matcher, matched: Node) -> Option<String> {
    let indexed = matched.as_subscript().map(|subscript| subscript.object);
    let named = matched.callee().or(indexed).unwrap_or(matched);
    let access = matcher.evaluator.accesses_at(named.range()).into_iter().next()?;
    Some(format!("{}.{}", access.owner_name(matcher.world), access.name))
}
