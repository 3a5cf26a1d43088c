//! Calls that leave out a parameter whose default has changed.

use std::collections::BTreeMap;

use text_size::TextRange;

use super::change::{BehaviourChange, ChangeEvidence};
use super::span::ReleaseSpan;
use crate::check::finding::{Finding, Rule};
use crate::lifecycle::{Parameter, RareDefault, Status, quirks, rare_defaults};
use crate::patterns::Rulebook;
use crate::resolve::{Access, World};
use crate::syntax::{Argument, Node, NodeKind, ParameterKind};
use crate::wording::counted;

/// Reports the changed defaults that `call` relies on. `range` is the callee's name.
pub(super) fn new_defaults(
    span: &ReleaseSpan,
    range: TextRange,
    call: Node,
    rulebook: &Rulebook,
) -> Option<BehaviourChange> {
    let arguments = call.arguments();
    let left_out =
        |release| span.at(release, |access, world| omitted(access.parameters(world)?, &arguments));
    let (before, after) = (left_out(span.first)?, left_out(span.last)?);
    let (mut defaults, mut clauses) = (Vec::new(), Vec::new());
    for (name, spelled) in &before {
        if after.get(name).is_none_or(|new| new == spelled) {
            continue;
        }
        let default_in = |access: &Access, world: &World| {
            omitted(access.parameters(world)?, &arguments)?.remove(name)
        };
        let value_at = |release| {
            let mut earlier =
                span.across((0..=release).rev(), default_in).map_while(|(_, one)| one);
            earlier.find(|default| !is_stand_in(default))
        };
        let (Some(old), Some(new)) = (value_at(span.first), value_at(span.last)) else {
            continue;
        };
        let is_announced = (span.across(span.releases(), default_in))
            .any(|(_, one)| one.is_some_and(|one| is_warning(&one)));
        if (is_announced && old != new || is_other_value(&old, &new))
            && !is_left_to_rules(span, name, rulebook)
        {
            clauses.push(format!("`{name}={new}` in place of `{old}`"));
            defaults.push((name.clone(), old));
        }
    }
    let symbol = format!("{}({})", span.name(), defaults.first()?.0);
    let message = format!(
        "`{}` has other defaults than in {}: {}",
        span.short_name(),
        span.starting_release(),
        clauses.join(", "),
    );
    if let Some(forced) = quirks().forced_defaults.get(&span.name()) {
        defaults.retain(|(name, _)| !forced.contains(name));
    }
    let advice = if defaults.is_empty() {
        "; the old value is refused, so check what relies on it"
    } else {
        "; pass the value that you mean"
    };
    let finding = span.finding(range, symbol, &message, advice);
    Some(BehaviourChange { finding, evidence: ChangeEvidence::Defaults(defaults), name: range })
}

/// Whether a rewrite rule for this move passes the parameter. Such a rule knows better which calls
/// need it.
fn is_left_to_rules(span: &ReleaseSpan, parameter: &str, rulebook: &Rulebook) -> bool {
    let history = span.world.context.library(span.library).history();
    let passes_it = |call: Node| {
        let callee = call.callee().and_then(Node::attribute_name);
        callee.is_some_and(|name| name.text() == &*span.access.name)
            && call.arguments().iter().any(|one| one.keyword() == Some(parameter))
    };
    rulebook.rules(history.distribution()).any(|rule| {
        let template = rule.expression().and_then(|one| one.template.as_ref());
        rule.from.as_ref().is_some_and(|from| from.contains(span.start))
            && rule.to.as_ref().is_some_and(|to| to.contains(&history.release(span.last).version))
            && template.is_some_and(|template| passes_it(template.root()))
    })
}

/// Thins out the findings about defaults that only matter to a rare kind of data, and names that
/// kind in their messages. Of the calls with no sign of such data around them, only the file's
/// first is reported.
pub(super) fn condense(changes: &mut Vec<BehaviourChange>, known: &[Finding], root: Node) {
    for rare in rare_defaults() {
        let is_affected = |change: &BehaviourChange| {
            matches!(&change.evidence, ChangeEvidence::Defaults(defaults) if defaults.len() == 1)
                && is_about(&change.finding, rare)
        };
        if !changes.iter().any(is_affected) {
            continue;
        }
        for change in changes.iter_mut().filter(|change| is_affected(change)) {
            change.finding.message += &format!(", if {}", rare.matters_if);
        }
        let signs = root.descendants().filter(|node| is_sign(*node, &rare.shown_by));
        let signs = Vec::from_iter(signs.map(Node::range));
        let is_unlikely = |change: &mut BehaviourChange| {
            let scope = function_around(change.name, root).unwrap_or(root).range();
            is_affected(change) && !signs.iter().any(|&sign| scope.contains_range(sign))
        };
        let unlikely = Vec::from_iter(changes.extract_if(.., is_unlikely));
        let others = unlikely.len().saturating_sub(1);
        // The code of another origin may have the finding already.
        if let Some(mut first) = unlikely.into_iter().next()
            && !known.iter().any(|one| is_about(one, rare))
        {
            if others > 0 {
                let others = counted(others, "more call");
                first.finding.message += &format!(". The same goes for {others} in this file");
            }
            changes.push(first);
        }
    }
}

fn is_about(finding: &Finding, RareDefault { library, parameter, .. }: &RareDefault) -> bool {
    finding.rule == Rule::ChangedBehaviour
        && finding.library.as_ref() == Some(library)
        && finding.symbol.as_ref().is_some_and(|one| one.ends_with(&format!("({parameter})")))
}

fn is_sign(node: Node, signs: &[String]) -> bool {
    let word = match node.kind() {
        NodeKind::String => node.string_value(),
        NodeKind::Attribute => node.attribute_name().map(|name| name.text().to_owned()),
        NodeKind::Call => node.callee().and_then(Node::identifier).map(str::to_owned),
        _ => None,
    };
    word.is_some_and(|word| signs.contains(&word))
}

fn function_around(range: TextRange, root: Node) -> Option<Node> {
    root.covering(range)?.ancestors().find(|node| node.kind() == NodeKind::FunctionDefinition)
}

/// The defaults that a call relies on, by name. `None` if it unpacks its arguments.
fn omitted(parameters: &[Parameter], arguments: &[Argument]) -> Option<BTreeMap<String, String>> {
    if arguments.iter().any(|one| matches!(one, Argument::Star(_) | Argument::DoubleStar(_))) {
        return None;
    }
    let by_position = arguments.iter().filter(|one| one.keyword().is_none()).count();
    let mut defaults = BTreeMap::new();
    for (at, Parameter { name, kind, default, status, .. }) in parameters.iter().enumerate() {
        let is_passed = at < by_position && *kind != ParameterKind::KeywordOnly
            || arguments.iter().any(|one| one.keyword() == Some(name));
        if let Some(default) = default
            && !is_passed
            && *status == Status::Present
        {
            defaults.insert(name.clone(), default.clone());
        }
    }
    Some(defaults)
}

/// Whether a default is a sentinel, which only shows whether the argument was passed. A library
/// uses one just before a change, so it stands for the earlier default.
fn is_stand_in(default: &str) -> bool {
    matches!(default, "..." | "None") || is_warning(default)
}

fn is_warning(default: &str) -> bool {
    default.trim_matches(['"', '\'']) == "warn"
}

/// Whether two defaults are different numbers or booleans. Another string proves nothing, since it
/// is often a new name for the same choice.
fn is_other_value(old: &str, new: &str) -> bool {
    if let (Ok(old), Ok(new)) = (old.parse::<f64>(), new.parse::<f64>()) {
        return old != new;
    }
    matches!((old, new), ("True", "False") | ("False", "True"))
}
