//! What a problem with Python's own library needs, beyond what any library's does.

use crate::lifecycle::{Literal, stdlib};
use crate::resolve::summary::{PathStep, Summary, Term, TermId, Use};
use crate::resolve::{Aspect, Evaluator, Owner, Problem, Reason, idioms};

/// The parts of a condition are searched to this depth for a test of the platform.
const MAX_DEPTH: usize = 6;

impl Evaluator<'_> {
    /// Withdraws the proof from a failure that this Python alone can't vouch for.
    pub(in crate::resolve) fn doubt_python(&mut self, problem: &mut Problem) {
        let doubt = match &problem.access.owner {
            Owner::Module(module) | Owner::Package(module) => (problem.aspect == Aspect::Name
                && stdlib::is_extensible(&module.spelled))
            .then_some(Reason::SetElsewhere),
            Owner::SearchPath => None,
            // Many of Python's objects take any attribute, and a library's class may wrap the
            // methods that it inherits.
            Owner::Members { classes, on_instance, .. } => {
                let is_exact = classes.iter().all(stdlib::has_path)
                    && !(*on_instance && problem.aspect == Aspect::Name);
                let found = self.look_up(&problem.access).found();
                let is_pythons = classes.iter().all(stdlib::has_path)
                    || found.is_some_and(|found| stdlib::has_path(&found.bound_at));
                (is_pythons && !is_exact).then_some(Reason::InexactClass)
            }
        };
        if problem.unproved_because.is_none() {
            problem.unproved_because = doubt;
        }
    }

    /// Whether the use fares better under another Python that the project may be running.
    pub(super) fn suits_another_python(&self, problem: &Problem) -> bool {
        let Some(python) = problem.python(self.world) else { return false };
        self.world.possible_pythons().into_iter().any(|release| {
            let state = problem.state_in(self.world, python, release);
            !(state.fails() || state.warns() && problem.state.warns())
        })
    }

    /// Whether the use is one that no Python that we read accepts, under a test of the platform or
    /// of the interpreter. Its history only shows CPython, and not on every platform.
    pub(super) fn may_suit_another_platform(&self, used: &Use, problem: &Problem) -> bool {
        if !problem.state.fails() || problem.python(self.world).is_none() {
            return false;
        }
        if stdlib::is_platform_only(&problem.access.to_string()) {
            return true;
        }
        let summary = &self.world.context.file().summary;
        let steps = std::iter::successors(used.point.guard, |&at| summary.steps[at as usize].0);
        let mut conditions = steps.filter_map(|at| match summary.steps[at as usize].1 {
            PathStep::Holds(term, _) | PathStep::Loads(term, _) | PathStep::Runs(term) => {
                Some(term)
            }
            _ => None,
        });
        conditions.any(|term| tests_platform(summary, term, MAX_DEPTH))
            && !problem.has_history(self.world)
    }
}

fn tests_platform(summary: &Summary, term: TermId, depth: usize) -> bool {
    let inside = |term: TermId| depth > 0 && tests_platform(summary, term, depth - 1);
    let is_platform = idioms::is_about_platforms;
    match summary.underlying(term) {
        Term::Constant(Literal::Str(text)) => is_platform(text),
        Term::Imported { name, .. } | Term::Starred { name, .. } => is_platform(name),
        Term::Function(id) => is_platform(&summary.functions[*id].name),
        Term::Attribute { object, name } => is_platform(name) || inside(*object),
        Term::Call { callee, arguments } => {
            inside(*callee) || arguments.iter().any(|one| inside(one.value))
        }
        Term::Compare { left, right, .. } | Term::And(left, right) | Term::Or(left, right) => {
            inside(*left) || inside(*right)
        }
        Term::Not(term) | Term::Subscript { object: term, .. } => inside(*term),
        Term::Choice { condition, .. } => inside(*condition),
        Term::Tuple(items) | Term::List(items) => items.iter().copied().any(inside),
        _ => false,
    }
}
