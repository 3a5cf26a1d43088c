//! Findings that a rewrite rule reports itself, for changes that no signature shows.

use pep440_rs::Version;
use text_size::{TextRange, TextSize};

use super::survey::pin_label;
use super::{Finding, Input, Rule};
use crate::patterns::{Lifetime, Match, Matcher, Pattern, RewriteRule};
use crate::resolve::Pin;
use crate::syntax::Node;

/// The rule under which to report a rewrite rule's pattern at a release, and what to say of it.
pub(crate) type Verdict<'a> = &'a dyn Fn(&RewriteRule, &Version) -> Option<(Rule, String)>;

/// Where a known finding is about the same code already, that one stands alone.
pub(crate) fn from_rules(
    input: Input,
    matcher: &mut Matcher,
    known: &[Finding],
    verdict: Verdict,
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let context = matcher.world.context;
    for library in matcher.world.consulted().into_iter().map(|id| context.library(id)) {
        let Pin::Declared { version, .. } = library.pin() else { continue };
        for rewrite in input.rulebook.rules(library.history().distribution()) {
            let Some((expression, (rule, event))) =
                rewrite.expression().zip(verdict(rewrite, version))
            else {
                continue;
            };
            for (range, matched) in
                occurrences(input.tree.root(), matcher, rewrite, &expression.pattern)
            {
                let is_about_it = |finding: &Finding| {
                    let holds = |node: Node| node.range().contains_range(finding.range);
                    holds(matched.node) && !matched.captured().any(holds)
                };
                // A statement in a class runs if the class's bases are looked up, or nothing is around it.
                let class = matched.node.enclosing_class().filter(|_| is_statement(matched.node));
                let is_top_level = class.and_then(Node::parent) == Some(input.tree.root());
                let guarded = class.map_or(range, Node::range);
                if known.iter().chain(&findings).any(is_about_it)
                    || !(is_top_level || matcher.evaluator.is_unguarded(guarded))
                {
                    continue;
                }
                let subject = expression.lifetime.what.clone();
                let subject = subject.unwrap_or_else(|| format!("`{}`", expression.pattern));
                let advice = expression.template.iter().map(|new| format!("; write `{new}`"));
                let (pin, advice) = (pin_label(library.pin()), advice.collect::<String>());
                findings.push(Finding {
                    rule,
                    range,
                    library: Some(rewrite.library.clone()),
                    symbol: Some(symbol(matcher, matched.node).unwrap_or(rewrite.id.clone())),
                    message: format!("{subject} {event} ({pin}){advice}"),
                });
            }
        }
    }
    findings
}

/// By the releases that the rule itself states.
pub(super) fn by_lifetime(rule: &RewriteRule, pinned: &Version) -> Option<(Rule, String)> {
    let (Lifetime { added, deprecated, removed, .. }, library) =
        (&rule.expression()?.lifetime, &rule.library);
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

/// Each match with the range to mark. A search of the text spares a walk through the whole tree.
fn occurrences<'t>(
    root: Node<'t>,
    matcher: &mut Matcher,
    rule: &RewriteRule,
    pattern: &Pattern,
) -> Vec<(TextRange, Match<'t>)> {
    let Some(key) = key_of(pattern.root()) else { return Vec::new() };
    let places = root.text().match_indices(key.text()).filter_map(|(at, word)| {
        let range =
            TextRange::at(TextSize::new(at as u32), TextSize::of(word)) + root.range().start();
        root.covering(range).filter(|node| node.range() == range)
    });
    let found = places.filter_map(|marked| {
        let around = [marked].into_iter().chain(marked.ancestors());
        let mut around =
            around.take_while(|node| key_of(*node) == Some(marked) && !node.has_error());
        Some((marked.range(), around.find_map(|node| matcher.find(rule, pattern, node))?))
    });
    found.collect()
}

/// The name to mark: the `c` of `a.b.c`, of a call or a subscript of that, or what a statement binds.
fn key_of(node: Node) -> Option<Node> {
    match node.kind() {
        "call" => key_of(node.field("function")?),
        "subscript" => key_of(node.field("value")?),
        "assignment" => key_of(node.field("left")?),
        "class_definition" => node.field("name"),
        "attribute" => node.field("attribute"),
        "identifier" => Some(node),
        _ => None,
    }
}

fn is_statement(node: Node) -> bool {
    matches!(node.kind(), "class_definition" | "assignment")
}

fn symbol(matcher: &mut Matcher, matched: Node) -> Option<String> {
    let named = matched.field("function").or(matched.field("value")).unwrap_or(matched);
    let access = matcher.evaluator.accesses_at(named.range()).into_iter().next()?;
    Some(format!("{}.{}", access.owner_name(matcher.world), access.name))
}
