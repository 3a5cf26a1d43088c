//! The imports and calls behind which one dependency breaks another.

use rustc_hash::FxHashSet;
use text_size::TextRange;
use tracing::debug;

use super::finding::{BrokenDependency, Finding, Rule};
use crate::resolve::{Breakage, Evaluator, ProjectView};

/// Marks the first use that reaches each cause, which is a pair of distributions.
pub(super) fn findings(evaluator: &mut Evaluator, project: &dyn ProjectView) -> Vec<Finding> {
    let (mut findings, mut causes) = (Vec::new(), FxHashSet::default());
    for (used, range, entry) in evaluator.entry_points() {
        for breakage in project.breakages(&entry).iter() {
            let failure = &breakage.failure;
            let cause = (failure.dependent.clone(), failure.provider.clone());
            if causes.contains(&cause) {
                continue;
            }
            if let Some(reason) = evaluator.reason_to_drop(used, failure) {
                debug!("dropped \"{}\" at {range:?} ({})", breakage.message, reason.name());
                continue;
            }
            causes.insert(cause);
            findings.push(finding_of(breakage, range));
        }
    }
    findings
}

pub(crate) fn finding_of(breakage: &Breakage, range: TextRange) -> Finding {
    let Breakage { failure, message, is_certain, ways_out } = breakage;
    Finding {
        rule: if *is_certain { Rule::BrokenDependency } else { Rule::NoData },
        range,
        library: Some(failure.provider.clone()),
        symbol: Some(failure.subject.dotted()),
        value: None,
        message: message.clone(),
        dependency: Some(Box::new(BrokenDependency {
            name: failure.dependent.clone(),
            line: failure.line.clone(),
            ways_out: ways_out.clone(),
        })),
    }
}
