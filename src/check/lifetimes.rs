//! Findings that a rewrite rule reports itself, for changes that no signature shows.

use pep440_rs::Version;

use super::survey::pin_label;
use super::{Finding, Input, Rule};
use crate::patterns::{Expression, Matcher};
use crate::resolve::Pin;
use crate::syntax::Node;

/// Where the history has a finding on the same name already, that one stands alone.
pub(super) fn from_rules(input: Input, matcher: &mut Matcher, known: &[Finding]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let context = matcher.world.context;
    for library in matcher.world.consulted().into_iter().map(|id| context.library(id)) {
        let Pin::Declared { version, .. } = library.pin() else { continue };
        let name = library.history().distribution();
        for rewrite in input.rulebook.rules(name) {
            let Some(expression) = rewrite.expression() else { continue };
            let Some((rule, claim)) = verdict(expression, name, version) else { continue };
            let Some(key) = key_of(expression.pattern.root()) else { continue };
            for (at, _) in input.tree.text().match_indices(key.text()) {
                let range = text_size::TextRange::at((at as u32).into(), key.range().len());
                let marked = input.tree.root().covering(range).filter(|node| node.range() == range);
                let around =
                    marked.into_iter().flat_map(|node| [node].into_iter().chain(node.ancestors()));
                let mut around =
                    around.take_while(|node| key_of(*node) == marked && !node.has_error());
                let Some(matched) =
                    around.find_map(|node| matcher.find(rewrite, &expression.pattern, node))
                else {
                    continue;
                };
                let is_its_own = |finding: &Finding| {
                    matched.node.range().contains_range(finding.range)
                        && matched
                            .captured()
                            .all(|node| !node.range().contains_range(finding.range))
                };
                if !known.iter().chain(&findings).any(is_its_own)
                    && matcher.evaluator.is_unguarded(range)
                {
                    let advice = expression.template.as_ref().map(|new| format!("; write `{new}`"));
                    findings.push(Finding {
                        rule,
                        range,
                        library: Some(name.to_owned()),
                        symbol: symbol(matcher, matched.node),
                        message: format!(
                            "{claim} ({}){}",
                            pin_label(library.pin()),
                            advice.unwrap_or_default()
                        ),
                    });
                }
            }
        }
    }
    findings
}

fn verdict(expression: &Expression, library: &str, pinned: &Version) -> Option<(Rule, String)> {
    let life = &expression.lifetime;
    let has_come = |version: &&Version| *version <= pinned;
    let (rule, event) = if let Some(added) = life.added.as_ref().filter(|added| !has_come(added)) {
        (Rule::NotYetAdded, format!("was added in {library} {added}"))
    } else if let Some(removed) = life.removed.as_ref().filter(has_come) {
        (Rule::Removed, format!("was removed in {library} {removed}"))
    } else {
        let deprecated = life.deprecated.as_ref().filter(has_come)?;
        let end =
            life.removed.iter().map(|removed| format!(" and is removed in {library} {removed}"));
        (
            Rule::Deprecated,
            format!("was deprecated in {library} {deprecated}{}", end.collect::<String>()),
        )
    };
    let subject = life.what.clone().unwrap_or_else(|| format!("`{}`", expression.pattern));
    Some((rule, format!("{subject} {event}")))
}

/// The name to mark: the `c` of `a.b.c`, or of a call or a subscript of that.
fn key_of(node: Node) -> Option<Node> {
    match node.kind() {
        "call" => node.field("function").filter(|callee| callee.kind() != "call").and_then(key_of),
        "subscript" => {
            node.field("value").filter(|value| value.kind() == "attribute").and_then(key_of)
        }
        "attribute" => node.field("attribute"),
        "identifier" => Some(node),
        _ => None,
    }
}

fn symbol(matcher: &mut Matcher, matched: Node) -> Option<String> {
    let named = matched.field("function").or(matched.field("value")).unwrap_or(matched);
    let access = matcher.evaluator.accesses_at(named.range()).into_iter().next()?;
    Some(format!("{}.{}", access.owner_name(matcher.world), access.name))
}
