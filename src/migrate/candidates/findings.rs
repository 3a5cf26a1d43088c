//! Chooses the sources of rewrites for a finding, by what the finding is about.

use std::rc::Rc;

use super::history::{by_other_names, by_signature};
use super::imports::import_fixes;
use super::ranking::ranked;
use super::rules::{MarkedCode, by_argument_rules, by_expression_rules};
use crate::check::{Cause, Finding};
use crate::migrate::context::FixContext;
use crate::migrate::fix::{Fix, Rewrite, into_fixes};
use crate::migrate::grading::graded;
use crate::resolve::Aspect;

/// The graded candidates for a finding, best first. `cause` is `None` if a rewrite rule reported
/// it.
pub(crate) fn fixes_for(
    cx: &mut FixContext,
    finding: &Finding,
    cause: Option<&Cause>,
) -> Vec<Rc<Fix>> {
    if let Some(cause) = cause
        && matches!(cause.problem.aspect, Aspect::Name | Aspect::Call)
        && let Some(fixes) = import_fixes(cx, cause)
    {
        return fixes;
    }
    let rewrites = rewrites_for(cx, finding, cause);
    into_fixes(cx.file.source(), rewrites.into_iter().map(|rewrite| graded(cx, rewrite, cause)))
}

fn rewrites_for(cx: &mut FixContext, finding: &Finding, cause: Option<&Cause>) -> Vec<Rewrite> {
    let range = finding.range;
    let Some(cause) = cause else {
        return by_expression_rules(cx, MarkedCode { range, is_about_its_use: false });
    };
    if !matches!(cause.problem.aspect, Aspect::Name | Aspect::Call) {
        let mut by_rules = by_expression_rules(cx, MarkedCode { range, is_about_its_use: true });
        by_rules.extend(by_argument_rules(cx, &cause.problem));
        // Advice about the whole call yields to a rule for this very argument.
        by_rules.sort_by_key(|rewrite| rewrite.edits.is_empty());
        return ranked(by_rules, || Vec::from_iter(by_signature(cx, cause)));
    }
    let is_about_its_use = &*cause.problem.access.name == "__call__";
    let by_rules = by_expression_rules(cx, MarkedCode { range, is_about_its_use });
    ranked(by_rules, || by_other_names(cx, cause, range))
}
