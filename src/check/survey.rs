//! The findings at the pinned releases.

use super::explanation::{Explanation, explain};
use super::{Causes, Finding, Severity};
use crate::resolve::{Evaluator, LibraryId, Pin, Problem, UseId, World};

pub(super) fn at_pins(
    evaluator: &mut Evaluator,
    world: &World,
    causes: &mut Causes,
) -> Vec<Finding> {
    let context = world.context;
    let mut found: Vec<(UseId, Explanation)> = Vec::new();
    for used in context.uses() {
        let problems = evaluator.problems(used);
        found.extend(
            explained(evaluator, world, used, problems, None).into_iter().map(|one| (used, one)),
        );
    }
    // A pin that stands for several read releases has only what is wrong in all of them.
    for library in world.consulted().into_iter().map(|id| context.library(id)) {
        for &release in &library.witnesses {
            let world = World::witness(context, library.id, release);
            let mut witness = Evaluator::new(&world);
            found.retain(|(used, explanation)| {
                let is_error = explanation.rule.default_severity() == Severity::Error;
                let agrees = |problem: &Problem| {
                    problem.range == explanation.range && (problem.state.fails() || !is_error)
                };
                context.with_callee(*used).any(|used| {
                    witness
                        .problems(used)
                        .iter()
                        .any(|problem| agrees(problem) && !witness.is_excused(used, problem))
                })
            });
        }
    }
    let finding = |(_, explanation): (_, Explanation)| {
        let remark = format!(" ({})", pin_label(context.library(explanation.cause.library).pin()));
        causes.insert((explanation.range, explanation.rule), explanation.cause.clone());
        explanation.into_finding(context, &remark)
    };
    found.into_iter().map(finding).collect()
}

/// One explanation for each marked range. With a library, only changes in that one count.
pub(super) fn explained(
    evaluator: &mut Evaluator,
    world: &World,
    used: UseId,
    mut problems: Vec<Problem>,
    library: Option<LibraryId>,
) -> Vec<Explanation> {
    problems.sort_by_key(|problem| (problem.range.start(), problem.range.end()));
    let explain_range = |group: &[Problem]| {
        let explanations: Vec<_> =
            group.iter().map(|problem| explain(problem, world, library)).collect();
        // Of several possible receivers, those that never had the name aren't the ones meant.
        let is_certain = explanations.iter().all(Option::is_some);
        let candidates =
            explanations.into_iter().flatten().filter(|one| one.is_change || is_certain);
        let mildest = candidates.min_by_key(|one| (!one.is_change, one.rule.default_severity()))?;
        group.iter().all(|problem| !evaluator.is_excused(used, problem)).then_some(mildest)
    };
    problems.chunk_by(|a, b| a.range == b.range).filter_map(explain_range).collect()
}

pub(super) fn pin_label(pin: &Pin) -> String {
    match pin {
        Pin::Declared { label, .. } => label.clone(),
        Pin::Dependency { allowed } if allowed.is_empty() => {
            "a dependency, at any version".to_owned()
        }
        Pin::Dependency { allowed } => format!("a dependency, allowed: {allowed}"),
    }
}
