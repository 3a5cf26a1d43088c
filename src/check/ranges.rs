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
        for (index, release) in library.history().releases().enumerate() {
            // What fails in only some of the allowed Pythons is no error in any of them.
            let is_python = context.python().is_some_and(|python| python.id == library.id);
            if Some(index) == library.release && !is_python || !allowed.contains(&release.version) {
                continue;
            }
            let other = World::at(context, library.id, index);
            let is_new = |range| !marked.contains(&range);
            let all =
                failures_in(&mut Evaluator::new(&other), &other, library.id, &prefilter, is_new);
            for change in all.into_iter().filter_map(Judgement::upheld).filter(|one| one.is_change)
            {
                marked.insert(change.range);
                let remark = format!(
                    ", but the pin allows {} ({})",
                    release.version,
                    pin_label(library.pin())
                );
                // Advice for that release may not suit the rest of the range.
                let change = Diagnosis { rule: Rule::OutsideRange, advice: None, ..change };
                causes.insert((change.range, change.rule), change.cause.clone());
                findings.push(change.into_finding(context, &remark));
            }
        }
    }
    findings
}
