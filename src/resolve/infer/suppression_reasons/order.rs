//! Tries each suppression reason in turn.

use tracing::debug;

use super::late_checks::LateCheckOutcome;
use crate::resolve::context::SourceModule;
use crate::resolve::failure::Failures;
use crate::resolve::infer::guards::raises::failures_of;
use crate::resolve::summary::{Term, TermId, Use, UseId, UseRole};
use crate::resolve::{Aspect, Evaluator, Owner, Problem, Reason};

impl Evaluator<'_> {
    /// The reason why a problem of the checked file is no finding, if there is one.
    pub(crate) fn suppression_reason(&mut self, id: UseId, problem: &Problem) -> Option<Reason> {
        let reason = self.first_reason(id, problem)?;
        debug!(
            file = %self.checked_path(),
            world = %self.world,
            "dropped {problem} ({})",
            reason.name()
        );
        Some(reason)
    }

    /// The reasons that the file itself shows come first, since the others search the project.
    fn first_reason(&mut self, id: UseId, problem: &Problem) -> Option<Reason> {
        let file = self.world.context.file();
        let used = &file.summary.uses[id];
        self.refuel();
        if self.suits_another_python(problem) {
            return Some(Reason::OtherRelease);
        }
        let mut failures = failures_of(file, used, problem);
        failures.set(Failures::WARNING, problem.state.warns());
        let filter = self.guard_filter_for(problem, failures);
        if let Some(reason) = self.guard_in(file, used.point, &filter) {
            return Some(reason);
        }
        if self.may_suit_another_platform(used, problem) {
            return Some(Reason::Platform);
        }
        if repeats_import(file, used, problem) {
            return Some(Reason::FollowsFailure);
        }
        if self.late_check_outcome(file, used, problem) == Some(LateCheckOutcome::Replaced) {
            return Some(Reason::ReplacedValue);
        }
        if self.may_be_from_other_star(file, used) {
            return Some(Reason::OtherStarImport);
        }
        if self.depends_on_callers(id, problem) {
            return Some(Reason::OtherCallers);
        }
        if used.role != UseRole::Store
            && let Some(module) = self.patching_module(used, problem)
        {
            let patches = &module.summary.patches;
            let is_computed = patches.contains_key(&None)
                && !patches.contains_key(&Some(problem.access.name.clone()));
            let reason = if is_computed { Reason::MayBePatched } else { Reason::Patched };
            return Some(reason(module.path.clone()));
        }
        if let Some(module) = self.module_adding_value(problem) {
            return Some(Reason::AddedValue(module.path.clone()));
        }
        if let Some(class) = self.own_subclass_for(used, problem) {
            return Some(Reason::OwnSubclass(
                class.class().name.clone(),
                class.module.path.clone(),
            ));
        }
        if self.may_suit_the_data(problem) || self.may_suit_a_lookalike(problem) {
            return Some(Reason::UnknownData);
        }
        if self.may_mean_namesake(problem) || self.contradicts_annotation(id, problem) {
            return Some(Reason::ContradictedAnnotation);
        }
        self.guard_elsewhere(used.point, &filter)
    }
}

/// Whether `a.b` has its finding at an `import a.b` already.
fn repeats_import(file: &SourceModule, used: &Use, problem: &Problem) -> bool {
    let (Owner::Module(module), Term::Attribute { .. }, Aspect::Name) =
        (&problem.access.owner, file.summary.term(used.term), &problem.aspect)
    else {
        return false;
    };
    let spelled: Vec<_> = module.spelled.split('.').chain([&*problem.access.name]).collect();
    file.summary.dotted_imports.iter().any(|&import| parts_of(file, import).starts_with(&spelled))
}

/// `a`, `b` and `c` for `import a.b.c`.
fn parts_of(module: &SourceModule, mut import: TermId) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Term::Submodule { package, name } = module.summary.term(import) {
        parts.push(&**name);
        import = *package;
    }
    if let Term::Import { name, .. } = module.summary.term(import) {
        parts.push(name);
    }
    parts.reverse();
    parts
}
