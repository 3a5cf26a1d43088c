//! How a file fares in each release of a library.

use text_size::TextRange;

use super::finding::Finding;
use super::input::Input;
use super::judgement::Judgement;
use super::ranges;
use super::suppressions::Suppressions;
use crate::lifecycle::ReleaseRange;
use crate::resolve::{Context, Evaluator, Reason, World};

/// How a file fares in a run of releases. It fits if it has no obstacle and nothing unproved.
#[derive(Default)]
pub(crate) struct ReleaseFit {
    pub(crate) releases: ReleaseRange,
    /// The errors that rule the releases out.
    pub(crate) obstacles: Vec<Finding>,
    /// The uses that the release's data rejects or doesn't list, without proving that they fail.
    pub(crate) unproved: Vec<TextRange>,
}

/// Gives results for all releases of the library with this import name, oldest first.
///
/// Guards and suppression comments count, and a name that no release has rules them all out. The
/// project must give the library some pin, at which the types of objects are inferred. Other
/// libraries stay at their pins.
pub(crate) fn fit_by_release(input: Input, import_name: &str) -> Vec<ReleaseFit> {
    let context = Context::new(input.path, input.tree, input.project, input.summaries);
    let Some(library) = context.library_named(import_name) else { return Vec::new() };
    let suppressions = Suppressions::read(input.tree);
    let pinned = World::pinned(&context);
    let prefilter = Evaluator::new(&pinned).prefilter(library.id);
    let mut in_none = Vec::new();
    let fit_in = |world: &World| {
        let mut evaluator = Evaluator::new(world);
        let mut fit = ReleaseFit::default();
        for judgement in
            ranges::failures_in(&mut evaluator, world, library.id, &prefilter, |_| true)
        {
            if may_fail(&judgement, &mut evaluator) {
                fit.unproved.push(judgement.range);
            }
            let Some(error) = judgement.upheld() else { continue };
            let fails_everywhere = error.fails_everywhere;
            let finding = error.into_finding(&context, "");
            in_none.extend(fails_everywhere.then(|| finding.clone()));
            fit.obstacles.push(finding);
        }
        let unlisted = prefilter.unlisted(world).into_iter();
        fit.unproved.extend(unlisted.filter_map(|used| evaluator.unlisted(used)));
        fit.unproved.sort_by_key(|range| (range.start(), range.end()));
        fit.unproved.dedup();
        fit
    };
    let answers = World::across(&context, library.id, library.history().indices(), fit_in);
    let mut fits = Vec::from_iter(
        answers.map(|one| ReleaseFit { releases: one.release..one.unchanged.end, ..one.value }),
    );
    // A use that no release accepts is an obstacle even in the releases that don't prove it.
    for ReleaseFit { obstacles, unproved, .. } in &mut fits {
        unproved.retain(|&range| {
            if obstacles.iter().any(|finding| finding.range == range) {
                return false;
            }
            let Some(finding) = in_none.iter().find(|finding| finding.range == range) else {
                return true;
            };
            obstacles.push(finding.clone());
            false
        });
        obstacles.retain(|finding| !suppressions.covers(finding));
    }
    fits
}

/// Whether a failure was dismissed only for want of proof.
fn may_fail(judgement: &Judgement, evaluator: &mut Evaluator) -> bool {
    if judgement.diagnosis.is_some() {
        return judgement.dismissal.as_ref().is_some_and(Reason::may_hide_failure);
    }
    let problems = evaluator.problems(judgement.used);
    // On a class of the project, a name that no release has is the project's own.
    let mut own =
        problems.iter().filter(|one| one.range == judgement.range && !one.access.is_inherited());
    own.any(|problem| {
        evaluator
            .suppression_reason(judgement.used, problem)
            .is_none_or(|one| one.may_hide_failure())
    })
}
