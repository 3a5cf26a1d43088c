//! Rewrites from the rules that match an expression.

use text_size::TextRange;

use super::offer::offer_of;
use super::template::fill;
use crate::migrate::candidates::keywords::is_swallowed;
use crate::migrate::code::MentionKind;
use crate::migrate::context::{FileContext, FixContext};
use crate::migrate::edit::{concatenated, minimal_edits};
use crate::migrate::fix::Rewrite;
use crate::migrate::grading::graded_for_uses;
use crate::patterns::{
    Capture, ExpressionOutline, Match, Pattern, PatternPart, RewriteRule, is_short, show_pattern,
};
use crate::resolve::Access;
use crate::syntax::{Node, NodeKind};

/// A pattern is tried on at most this many nodes around a finding, since none is deeper.
pub(crate) const MAX_LEVELS: usize = 8;

const REFUSAL: &str = "It can't be written here without a risk of changing what the code does.";

/// The code that a finding marks, which a rule must be about.
#[derive(Clone, Copy)]
pub(crate) struct MarkedCode {
    pub(crate) range: TextRange,
    /// Whether the problem is with passing or calling this code, and not with the code itself.
    pub(crate) is_about_its_use: bool,
}

/// The rules whose whole pattern is this full name.
pub(crate) fn rules_for_name<'a>(cx: &FixContext<'a, '_>, dotted: &str) -> Vec<&'a RewriteRule> {
    let mut rules = cx.libraries.rules();
    rules.retain(|rule| {
        let name = rule.expression().and_then(|expression| expression.pattern.name());
        name.is_some_and(|name| cx.matcher.is_same_name(&name, dotted))
    });
    rules
}

/// What each rule for expressions makes of the code around the mark.
pub(crate) fn by_expression_rules(cx: &mut FixContext, mark: MarkedCode) -> Vec<Rewrite> {
    let matches = rule_matches(cx, mark);
    by_matches(cx, matches)
}

/// The rewrites of the rules that spell out these arguments of a call, and so know their positions.
pub(crate) fn by_rules_for_positions(cx: &mut FixContext, arguments: TextRange) -> Vec<Rewrite> {
    let call = cx.file.call_at(arguments);
    let mut matches = rule_matches(cx, MarkedCode { range: arguments, is_about_its_use: true });
    matches.retain(|(_, matched)| Some(matched.node) == call && !matched.splices(arguments));
    by_matches(cx, matches)
}

fn by_matches<'a>(
    cx: &mut FixContext<'a, '_>,
    matches: Vec<(&'a RewriteRule, Match<'a>)>,
) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    for (rule, matched) in matches {
        let template = rule.expression().and_then(|expression| expression.template.as_ref());
        rewrites.extend(by_template(cx, rule, template, &matched));
    }
    // A later rule may be able to do what an earlier one could not.
    rewrites.sort_by_key(|rewrite| rewrite.offer.note.as_deref() == Some(REFUSAL));
    rewrites
}

/// Each rule that matches around the mark, with its innermost match.
pub(crate) fn rule_matches<'a>(
    cx: &mut FixContext<'a, '_>,
    mark: MarkedCode,
) -> Vec<(&'a RewriteRule, Match<'a>)> {
    let marked = cx.file.root.covering(mark.range).into_iter();
    let around: Vec<_> = marked
        .flat_map(|node| [node].into_iter().chain(node.ancestors()))
        .take(MAX_LEVELS)
        .take_while(|node| !matches!(node.kind(), NodeKind::Block | NodeKind::Module))
        .filter(|node| node.kind() != NodeKind::ParenthesizedExpression)
        .map(|node| (node, ExpressionOutline::of(node)))
        .collect();
    let mut found = Vec::new();
    for rule in cx.libraries.rules() {
        let Some(expression) = rule.expression() else { continue };
        let pattern = &expression.pattern;
        let candidates = around.iter().filter(|(_, outline)| pattern.may_match(outline));
        let mut matches = candidates.filter_map(|&(node, _)| cx.matcher.find(rule, pattern, node));
        found.extend(matches.find(|matched| is_about(matched, mark)).map(|one| (rule, one)));
    }
    found
}

/// Replaces the matched code with the rule's template. A rule without one only gives its note as
/// advice.
fn by_template<'a>(
    cx: &mut FixContext<'a, '_>,
    rule: &RewriteRule,
    template: Option<&Pattern>,
    matched: &Match<'a>,
) -> Option<Rewrite> {
    let Some(template) = template else {
        return Some(Rewrite {
            offer: offer_of(&cx.libraries, rule, rule.note.clone()?)?,
            edits: Vec::new(),
        });
    };
    let title = format!("Replace with `{}`", show_pattern(cx.matcher.evaluator, template, matched));
    let mut offer = offer_of(&cx.libraries, rule, title)?;
    // A subclass in this file may define the member that the template calls.
    let is_own_member =
        |node: Node| node.attribute_name().is_some_and(|name| cx.file.names.is_member(name.text()));
    let may_be_overridden = template.root().descendants().any(is_own_member) && {
        let callee = matched.node.callee().unwrap_or(matched.node);
        cx.matcher.evaluator.accesses_at(callee.range()).iter().any(|access| access.is_inherited())
    };
    let class = matched.node.as_class().map(|class| class.name);
    let is_refused = may_be_overridden
        || class.is_some_and(|name| cx.file.names.is_attribute(name.text()))
        || names_swallowed_keyword(cx, template, matched) == Some(true);
    let filled = match fill(cx, rule, template, matched) {
        Some(filled) if !is_refused => filled,
        _ => return Some(Rewrite::advice(offer, REFUSAL)),
    };
    let new = concatenated(cx.file.source(), &filled.fragments);
    if is_short(&new) {
        offer.title = format!("Replace with `{new}`");
    }
    let user = class.and_then(|name| cx.file.file_mentioning(MentionKind::Field, name.text(), &[]));
    offer = offer.doubted(user.map(|place| format!("Code in {place} may use this class.")));
    match (rule.expression()?.pattern.name(), template.name()) {
        (Some(old), Some(new)) => {
            offer = graded_for_uses(cx, offer, (&old, &new), &[matched.node], false)
        }
        (Some(old), None) if is_tested_for_identity(&cx.file, &old) => {
            offer = offer.doubted(Some("It makes a new object each time, which `is` tells apart."));
        }
        _ => {}
    }
    let edits =
        [minimal_edits(cx.file.source(), matched.node.range(), &filled.fragments), filled.imports]
            .concat();
    Some(Rewrite { offer: offer.doubted(filled.doubt), edits })
}

/// Whether a positional argument would get its old parameter's name, which the new callee only
/// swallows in its `**kwargs`.
fn names_swallowed_keyword<'a>(
    cx: &mut FixContext<'a, '_>,
    template: &Pattern,
    matched: &Match<'a>,
) -> Option<bool> {
    let (callee, world) = (template.root().callee()?, cx.libraries.world);
    let access = match template.part(callee) {
        PatternPart::Name(dotted) => Access::named(world, &dotted)?,
        _ => {
            let PatternPart::Capture(_) = template.part(callee.attribute_object()?) else {
                return None;
            };
            let old = cx.matcher.evaluator.accesses_at(matched.node.callee()?.range());
            Access { name: callee.attribute_name()?.text().into(), ..(**old.first()?).clone() }
        }
    };
    let parameters = access.parameters(world)?;
    let mut spliced = matched.captures.values().flat_map(|capture| match capture {
        Capture::Many(items) => &items[..],
        _ => &[],
    });
    Some(spliced.any(|item| {
        item.node.parent().is_some_and(|parent| parent.kind() == NodeKind::ArgumentList)
            && item.keyword.as_ref().is_some_and(|name| is_swallowed(parameters, name))
    }))
}

/// Whether any code of the project asks if an object is the one with this name.
fn is_tested_for_identity(file: &FileContext, dotted: &str) -> bool {
    let name = dotted.rsplit('.').next().unwrap_or(dotted);
    file.mentions().has(MentionKind::Identified, name)
        || !file.others.mentioning(MentionKind::Identified, name).is_empty()
}

/// Whether the mark is on the pattern's own part, and not inside code that the pattern only
/// captures.
fn is_about(matched: &Match, mark: MarkedCode) -> bool {
    let carries = |node: Node| {
        node.range().contains_range(mark.range)
            && !(mark.is_about_its_use && node.range().end() == mark.range.end())
    };
    !matched.captured().any(carries)
}
