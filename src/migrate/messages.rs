//! Completes a finding's message with the replacement that its best fix would write.
//!
//! This runs in every check, so the fix is not spelled, graded or verified.

use super::candidates::{
    MarkedCode, by_argument_rules, by_signature, member_successors, name_successors, offer_of,
    rule_matches, rules_for_name,
};
use super::code::{MentionCache, OtherFiles};
use super::context::{FixContext, Fixer, LibraryContext};
use super::fix::Offer;
use crate::check::{self, Cause, Causes, CheckReport, Finding, Input, Releases, Rule};
use crate::lifecycle::{Lookup, Status};
use crate::patterns::{Applicability, Matcher, Pattern, PatternPart, RewriteRule, show_pattern};
use crate::resolve::{Access, Aspect, Owner};
use crate::source::Document;
use crate::syntax::AttributeExpr;

/// Checks a file, and names the replacements that only a rule or the history knows.
pub(crate) fn check_file(input: Input, document: &Document, start: &Releases) -> CheckReport {
    check::check_file_and(input, start, &|matcher, findings, causes| {
        let is_open = |one: &Finding| causes.get(&(one.range, one.rule)).is_some_and(lacks_advice);
        if findings.iter().any(is_open) {
            complete(input, document, matcher, findings, causes);
        }
    })
}

/// Adds the replacement to each message that has none.
fn complete(
    input: Input,
    document: &Document,
    matcher: Matcher,
    findings: &mut [Finding],
    causes: &Causes,
) {
    let Input { path, tree, project, summaries, rulebook } = input;
    let cache = MentionCache::default();
    let fixer = Fixer {
        project,
        summaries,
        rulebook,
        is_on: &|_| true,
        is_declared: &|_| true,
        origins: &[],
        others: OtherFiles::new(project, path, &cache, &Default::default),
        searches: Default::default(),
    };
    let (tree, mut plain) = (tree.repaired(), findings.to_vec());
    plain.retain(|one| one.dependency.is_none());
    let mut cx = FixContext::new(&fixer, document, tree.root(), &plain, matcher);
    for finding in findings {
        *finding = with_replacement(&mut cx, finding, causes.get(&(finding.range, finding.rule)));
    }
}

/// Whether the message has no advice yet. The checker gives its own on positional arguments, and
/// wherever the library recommends something.
fn lacks_advice(cause: &Cause) -> bool {
    cause.suggestion.is_none() && cause.problem.aspect != Aspect::Positional
}

/// The same finding, with a replacement in its message if it had none and one is known.
pub(super) fn with_replacement(
    cx: &mut FixContext,
    finding: &Finding,
    cause: Option<&Cause>,
) -> Finding {
    let mut finding = finding.clone();
    if let Some(cause) = cause
        && lacks_advice(cause)
        && let Some(advice) = replacement_advice(cx, &finding, cause)
    {
        finding.message += &format!("; {advice}");
    }
    finding
}

/// The end of a message, such as "use `numpy.prod`". Rules come first, as they do for fixes.
fn replacement_advice(cx: &mut FixContext, finding: &Finding, cause: &Cause) -> Option<String> {
    let access = &cause.problem.access;
    let is_about_a_name = matches!(cause.problem.aspect, Aspect::Name | Aspect::Call);
    let dotted = format!("{}.{}", access.owner_name(cx.libraries.world), access.name);
    let is_member = matches!(access.owner, Owner::Members { .. });
    if is_about_a_name && !is_member {
        let mut renaming = rules_for_name(cx, &dotted).into_iter();
        if let Some(rule) = renaming.find(|rule| suits(&cx.libraries, rule, access)) {
            return Some(format!("use `{}`", template_of(rule)?));
        }
    }
    let is_about_its_use = !is_about_a_name || &*access.name == "__call__";
    let mut matches = rule_matches(cx, MarkedCode { range: finding.range, is_about_its_use });
    matches.retain(|(rule, _)| suits(&cx.libraries, rule, access));
    if let Some((rule, matched)) = matches.first() {
        if let Some(template) = template_of(rule) {
            let code = show_pattern(cx.matcher.evaluator, template, matched);
            return Some(format!("write `{code}`"));
        }
        if is_about_a_name {
            return None;
        }
    }
    let is_applied = |offer: &Offer| offer.applicability > Applicability::Display;
    if !is_about_a_name {
        let by_rule = by_argument_rules(cx, &cause.problem).into_iter().next();
        let best = match by_rule {
            Some(rewrite) => rewrite,
            None => match by_signature(cx, cause) {
                Some(rewrite) if matches.is_empty() => rewrite,
                _ => return None,
            },
        };
        if !is_applied(&best.offer) {
            return None;
        }
        let title = best.offer.title;
        let (first, rest) = title.split_at_checked(1)?;
        return Some(first.to_lowercase() + rest);
    }
    let successors = match finding.rule {
        Rule::UnknownApi => return None,
        _ if is_member => member_successors(cx, cause),
        _ => name_successors(&cx.libraries, cause, &dotted),
    };
    let best = successors.into_iter().next().filter(|one| is_applied(&one.offer))?;
    Some(format!("use `{}`", best.name.trim_start_matches("builtins.")))
}

/// Whether a rule is in force, and writes nothing that the pinned release lacks.
fn suits(libraries: &LibraryContext, rule: &RewriteRule, old: &Access) -> bool {
    if offer_of(libraries, rule, String::new()).is_none() {
        return false;
    }
    let is_vouched_for = rule.needs.is_some() || rule.requires.is_some();
    if is_vouched_for {
        return true;
    }
    let Some(template) = template_of(rule) else { return true };
    let lacks = |member: &str| {
        let access = Access { name: member.into(), ..old.clone() };
        match access.look_up(libraries.world) {
            Lookup::Found(found) => {
                matches!(found.status, Status::Deprecated(_) | Status::Tombstone(_))
            }
            lookup => matches!(lookup, Lookup::Absent(_)),
        }
    };
    let is_member = matches!(old.owner, Owner::Members { .. });
    template.root().descendants().all(|node| {
        let Some(AttributeExpr { object, name }) = node.as_attribute() else { return true };
        if let PatternPart::Name(dotted) = template.part(node) {
            return libraries.is_usable(&dotted) != Some(false);
        }
        let is_on_capture = is_member && matches!(template.part(object), PatternPart::Capture(_));
        !(is_on_capture && lacks(name.text()))
    })
}

/// The rule's replacement; `None` if the rule is only shown.
fn template_of(rule: &RewriteRule) -> Option<&Pattern> {
    if rule.applicability == Applicability::Display {
        return None;
    }
    rule.expression()?.template.as_ref()
}
