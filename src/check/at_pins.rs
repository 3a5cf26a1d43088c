//! The findings at the pinned releases.

use tracing::debug;

use super::cause::Causes;
use super::diagnosis::Diagnosis;
use super::finding::{Finding, Severity};
use super::judgement::{Judgement, judge};
use crate::resolve::{Evaluator, LibraryPin, Problem, Reason, UseId, World};

/// The findings of every use. Their causes are added to `causes`.
pub(super) fn findings(
    evaluator: &mut Evaluator,
    world: &World,
    causes: &mut Causes,
) -> Vec<Finding> {
    let context = world.context;
    let finding = |diagnosis: Diagnosis| {
        let remark = format!(" ({})", pin_label(context.library(diagnosis.cause.library).pin()));
        causes.insert((diagnosis.range, diagnosis.rule), diagnosis.cause.clone());
        diagnosis.into_finding(context, &remark)
    };
    let judgements = judge_at_pins(evaluator, world, context.uses());
    for judgement in judgements.iter().filter(|one| one.is_about_error()) {
        if judgement.dismissal.as_ref().is_some_and(Reason::may_hide_failure) {
            evaluator.note_undecided(judgement.range);
        }
    }
    judgements.into_iter().filter_map(Judgement::upheld).map(finding).collect()
}

/// Judges these uses, with the dismissed problems too.
pub(super) fn judge_at_pins(
    evaluator: &mut Evaluator,
    world: &World,
    uses: impl Iterator<Item = UseId>,
) -> Vec<Judgement> {
    let context = world.context;
    let mut judgements = Vec::new();
    for used in uses {
        let problems = evaluator.problems(used);
        judgements.extend(judge(evaluator, world, used, problems, None));
    }
    // If a pin stands for several read releases, a problem only counts if all of them have it. The
    // other releases are called witnesses.
    for library in world.consulted() {
        let hear = |world: &World| {
            let mut witness = Evaluator::new(world);
            for judgement in judgements.iter_mut().filter(|one| one.dismissal.is_none()) {
                if !agrees(&mut witness, world, judgement) {
                    debug!(%world, "dropped the problem at {:?} (other-release)", judgement.range);
                    judgement.dismissal = Some(Reason::OtherRelease);
                }
            }
        };
        World::across_witnesses(context, library, hear).for_each(drop);
    }
    judgements
}

/// Whether a witness release has a problem at the same range that is at least as grave.
fn agrees(witness: &mut Evaluator, world: &World, judgement: &Judgement) -> bool {
    let severity = judgement.diagnosis.as_ref().map(|one| one.rule.default_severity());
    let is_same = |problem: &Problem| {
        problem.range == judgement.range
            && (problem.state.fails() || severity != Some(Severity::Error))
    };
    world.context.with_callee(judgement.used).any(|used| {
        let problems = witness.problems(used);
        problems
            .iter()
            .any(|problem| is_same(problem) && witness.suppression_reason(used, problem).is_none())
    })
}

/// How a message names a pin, such as `pinned: 2.1.4`.
pub(crate) fn pin_label(pin: &LibraryPin) -> String {
    match pin {
        LibraryPin::Declared { label, .. } => label.clone(),
        LibraryPin::Dependency { allowed } if allowed.is_empty() => {
            "a dependency, at any version".to_owned()
        }
        LibraryPin::Dependency { allowed } => format!("a dependency, allowed: {allowed}"),
    }
}
