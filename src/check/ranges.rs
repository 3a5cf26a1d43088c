//! Finds what fails in other releases than the one that judges the code.

use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::at_pins::pin_label;
use super::cause::Causes;
use super::diagnosis::Diagnosis;
use super::finding::{Finding, Rule, Severity};
use super::judgement::{Judgement, judge};
use crate::resolve::{Evaluator, LibraryId, LibraryPin, Prefilter, World};

/// Judges the uses of the library that fail in this world. `prefilter` skips the uses that can't.
pub(super) fn failures_in(
    evaluator: &mut Evaluator,
    world: &World,
    library: LibraryId,
    prefilter: &Prefilter,
    is_wanted: impl Fn(TextRange) -> bool,
) -> Vec<Judgement> {
    let mut judgements = Vec::new();
    for used in prefilter.suspects(world) {
        let mut problems = evaluator.problems(used);
        problems.retain(|problem| is_wanted(problem.range));
        if problems.iter().any(|problem| problem.state.fails()) {
            judgements.extend(judge(evaluator, world, used, problems, Some(library)));
        }
    }
    judgements.retain(Judgement::is_about_error);
    judgements
}

/// Findings for code that has no error at the pins, but fails in another release that a pin allows.
pub(super) fn outside_range(
    evaluator: &mut Evaluator,
    world: &World,
    at_pins: &[Finding],
    causes: &mut Causes,
) -> Vec<Finding> {
    let context = world.context;
    let errors =
        at_pins.iter().filter(|finding| finding.rule.default_severity() == Severity::Error);
    let mut marked: FxHashSet<_> = errors.map(|finding| finding.range).collect();
    let mut findings = Vec::new();
    for library in world.consulted().into_iter().map(|id| context.library(id)) {
        let LibraryPin::Declared { range: Some(allowed), .. } = library.pin() else { continue };
        let prefilter = evaluator.prefilter(library.id);
        let history = library.history();
        // What fails in only some of the allowed Pythons is no error in any of them.
        let is_python = context.python().is_some_and(|python| python.id == library.id);
        let others = history.indices().filter(|&release| {
            (is_python || Some(release) != library.release)
                && allowed.contains(&history.release(release).version)
        });
        let new_changes = |other: &World| {
            let is_new = |range| !marked.contains(&range);
            let all =
                failures_in(&mut Evaluator::new(other), other, library.id, &prefilter, is_new);
            let upheld = all.into_iter().filter_map(Judgement::upheld);
            let changes = Vec::from_iter(upheld.filter(|one| one.is_change));
            marked.extend(changes.iter().map(|change| change.range));
            changes
        };
        for answer in World::across(context, library.id, others, new_changes) {
            let version = &history.release(answer.release).version;
            for change in answer.value {
                let remark =
                    format!(", but the pin allows {version} ({})", pin_label(library.pin()));
                // Advice for that release may not suit the rest of the range.
                let change = Diagnosis { rule: Rule::OutsideRange, advice: None, ..change };
                causes.insert((change.range, change.rule), change.cause.clone());
                findings.push(change.into_finding(context, &remark));
            }
        }
    }
    findings
}
