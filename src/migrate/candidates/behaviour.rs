//! Fixes for changes of behaviour.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::findings::fixes_for;
use super::keywords::{DEFAULT_MAY_MATTER, is_swallowed, with_keywords};
use super::ranking::ranked;
use super::rules::{MAX_LEVELS, by_rules_for_positions};
use crate::check::{Cause, ChangeEvidence, Finding};
use crate::lifecycle::{Parameter, parameter_named};
use crate::migrate::code::call_of;
use crate::migrate::context::{FileContext, FixContext};
use crate::migrate::edit::{Fragment, Layout, requoted};
use crate::migrate::fix::{Fix, Offer, Rewrite, into_fixes};
use crate::migrate::grading::graded;
use crate::migrate::origin::CodeOrigin;
use crate::patterns::Applicability;
use crate::syntax::{Argument, Node};

const MAY_BE_MIGRATED: &str = "An earlier migration may have written this, so check it yourself.";

const NEW_MEANING: &str = "Check that it means what the name did before.";

const OLD_DEFAULT: &str = "Check that this release still takes it, and whether you need it.";

/// The candidates for code that still runs, but does something else than under `origin`'s releases.
pub(crate) fn fixes_of_change(
    cx: &mut FixContext,
    finding: &Finding,
    evidence: &ChangeEvidence,
    origin: &CodeOrigin,
) -> Vec<Rc<Fix>> {
    let Some(marked) = cx.file.root.covering(finding.range) else { return Vec::new() };
    let (grade, note) = match evidence {
        ChangeEvidence::Defaults(defaults) => {
            return into_fixes(cx.file.source(), old_defaults(&cx.file, marked, defaults));
        }
        ChangeEvidence::Positions { cause, lost, .. } => {
            let by_rules = by_rules_for_positions(cx, finding.range);
            let rewrites = ranked(by_rules, || Vec::from_iter(old_positions(cx, cause, lost)));
            return into_fixes(
                cx.file.source(),
                rewrites.into_iter().map(|one| graded(cx, one, Some(cause))),
            );
        }
        ChangeEvidence::Keyword(cause) => return fixes_for(cx, finding, Some(cause)),
        ChangeEvidence::Meaning => (Applicability::Unsafe, NEW_MEANING),
        ChangeEvidence::Rule if !origin.is_certain && is_result_of_a_rule(cx, marked, origin) => {
            (Applicability::Display, MAY_BE_MIGRATED)
        }
        ChangeEvidence::Rule => return fixes_for(cx, finding, None),
    };
    let limited = |fix: Rc<Fix>| {
        Rc::new(Fix { offer: fix.offer.clone().limited(grade, note), ..Fix::clone(&fix) })
    };
    fixes_for(cx, finding, None).into_iter().map(limited).collect()
}

/// Sends positional arguments to the `lost` parameters again, which they were written for.
fn old_positions(cx: &FixContext, cause: &Cause, lost: &[Parameter]) -> Option<Rewrite> {
    let call = cx.file.call_at(cause.problem.range)?;
    let now = cause.problem.access.parameters(cx.libraries.world)?;
    let names = Vec::from_iter(lost.iter().map(|one| one.name.as_str()));
    let Some(Rewrite { mut offer, edits }) = with_keywords(call, &names, now) else {
        return without_default_arguments(&cx.file, call, lost, now);
    };
    // A keyword that is gone needs a second fix, and only an exact signature would ask for that.
    let is_gone = |name: &&str| parameter_named(now, name).is_none();
    if names.iter().any(is_gone) && !cause.problem.has_exact_signature(cx.libraries.world) {
        offer = offer.limited(Applicability::Display, "The signature no longer has that keyword.");
    }
    Some(Rewrite { offer, edits })
}

/// Names the `lost` positional arguments, and drops those that only `**kwargs` would take. `None`
/// unless each dropped argument repeats its default.
fn without_default_arguments(
    file: &FileContext,
    call: Node,
    lost: &[Parameter],
    now: &[Parameter],
) -> Option<Rewrite> {
    let arguments = call.arguments();
    if arguments.iter().any(|one| matches!(one, Argument::Star(_))) {
        return None;
    }
    let given = arguments.iter().filter(|one| matches!(one, Argument::Positional(_)));
    let (mut keywords, mut dropped) = (FxHashMap::default(), Vec::new());
    for (argument, parameter) in given.rev().zip(lost.iter().rev()) {
        let Parameter { name, default, .. } = parameter;
        let is_dropped = is_swallowed(now, name);
        if is_dropped {
            let default = default.as_deref().filter(|default| *default != "...")?;
            if requoted(default, '"') != requoted(argument.value().text(), '"') {
                return None;
            }
            dropped.insert(0, name.as_str());
        }
        keywords.insert(argument.whole().range(), (!is_dropped).then_some(name));
    }
    let rewritten = |item| match keywords.get(&item) {
        Some(name) => Some(vec![Fragment::New(format!("{}=", (*name)?)), Fragment::Old(item)]),
        None => Some(vec![Fragment::Old(item)]),
    };
    let edits = Layout::of(file.source(), call.as_call()?.arguments)?.edits(rewritten);
    let title = format!("Remove `{}`, at its default, and name the rest", dropped.join("`, `"));
    Some(Rewrite {
        offer: Offer::safe(title).limited(Applicability::Unsafe, DEFAULT_MAY_MATTER),
        edits,
    })
}

/// Passes the old defaults explicitly. It is only shown, since the call may not depend on them.
fn old_defaults(
    file: &FileContext,
    marked: Node,
    defaults: &[(String, String)],
) -> Option<Rewrite> {
    if defaults.is_empty() {
        return None;
    }
    let call = call_of(marked)?;
    let argument = |(name, value): &(String, String)| {
        format!("{name}={}", requoted(value, file.quote_at(call)))
    };
    let arguments = Vec::from_iter(defaults.iter().map(argument)).join(", ");
    let offer = Offer::safe(format!("Pass `{arguments}`, as before"));
    let edits = Layout::of(file.source(), call.as_call()?.arguments)?.with_last(arguments);
    Some(Rewrite { offer: offer.limited(Applicability::Display, OLD_DEFAULT), edits })
}

/// Whether a rule for code from this origin writes such code. Where one rule's result is another's
/// pattern, a second migration would otherwise take it a step too far.
fn is_result_of_a_rule<'a>(
    cx: &mut FixContext<'a, '_>,
    marked: Node<'a>,
    origin: &CodeOrigin,
) -> bool {
    for rule in cx.libraries.rules() {
        let start = rule.from.as_ref().zip(origin.releases.get(&rule.library));
        let Some(template) = rule.expression().and_then(|one| one.template.as_ref()) else {
            continue;
        };
        let writes_name = template.root().descendants().any(|one| one.text() == marked.text());
        if !writes_name || !start.is_some_and(|(from, start)| from.contains(start)) {
            continue;
        }
        let mut around = [marked].into_iter().chain(marked.ancestors()).take(MAX_LEVELS);
        if around.any(|node| cx.matcher.find(rule, template, node).is_some()) {
            return true;
        }
    }
    false
}
