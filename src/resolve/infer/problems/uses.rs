//! What goes wrong at one use, whether or not it can run.

use tracing::{debug, trace};

use crate::lifecycle::Lookup;
use crate::resolve::context::SourceModule;
use crate::resolve::summary::{Term, Use, UseId, UseRole};
use crate::resolve::{Aspect, Evaluator, Problem, UseState};

/// Logging follows a chain of plain copies for this many links.
const MAX_COPIES: usize = 16;

/// Keeps the problems that every alternative has, since any of them may be the real one.
pub(super) fn common(alternatives: Vec<Vec<Problem>>) -> Vec<Problem> {
    let is_shared = |one: &&Problem| {
        alternatives.iter().all(|all| all.iter().any(|other| other.range == one.range))
    };
    alternatives.iter().flatten().filter(is_shared).cloned().collect()
}

impl<'w> Evaluator<'w> {
    /// What goes wrong at one use of the checked file if it runs. [`Self::suppression_reason`]
    /// tells whether it does.
    pub(crate) fn problems(&mut self, used: UseId) -> Vec<Problem> {
        let problems = self.unlogged_problems(used);
        for problem in &problems {
            debug!(file = %self.checked_path(), world = %self.world, "found {problem}");
        }
        problems
    }

    /// Like [`Self::problems`], without logging them.
    pub(in crate::resolve) fn unlogged_problems(&mut self, used: UseId) -> Vec<Problem> {
        let file = self.world.context.file();
        self.refuel();
        self.examine(file, &file.summary.uses[used])
    }

    /// The problems of a use in any module. If the receiver may have several classes, several
    /// problems have the same range.
    pub(in crate::resolve) fn examine(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
    ) -> Vec<Problem> {
        let mut problems = self.examine_by_role(module, used);
        problems.iter_mut().for_each(|problem| self.doubt_python(problem));
        trace!(
            file = %module.path.display(),
            world = %self.world,
            "examined {used}: {}",
            self.examined_value(module, used)
        );
        problems
    }

    /// Prints the value that a use was judged on: its callee, its owner, or else its own term. It
    /// only reads the cache, so that logging can't change a result.
    pub(in crate::resolve) fn examined_value(&self, module: &SourceModule, used: &Use) -> String {
        let summary = &module.summary;
        let operand = match (used.role, summary.underlying(used.term)) {
            (UseRole::Passed | UseRole::Base, _) => used.term,
            (UseRole::Call, Term::Call { callee, .. }) => *callee,
            (_, term) => term.lookup().map_or(used.term, |(owner, _)| owner),
        };
        let mut term = operand;
        // A variable with one binding has no entry of its own if that binding's value is cached.
        for _ in 0..MAX_COPIES {
            if let Some((value, _)) = self.cache.value((module.id, term)) {
                return format!("{operand} = {value}");
            }
            match summary.term(term) {
                Term::Either(members) if members.len() == 1 => term = members[0],
                literal @ (Term::Constant(_) | Term::Plain(_)) => {
                    return format!("{operand} = {literal}");
                }
                _ => break,
            }
        }
        format!("{operand} was not evaluated")
    }

    fn examine_by_role(&mut self, module: &'w SourceModule, used: &Use) -> Vec<Problem> {
        if let Some(access) = self.outermost_import(module, used) {
            match self.look_up(&access) {
                Lookup::Absent(_) => {
                    let state = UseState::Fails(None);
                    return vec![Problem::new(used.range, &access, Aspect::Name, state)];
                }
                Lookup::Found(found) if access.is_standard() => {
                    return Vec::from_iter(self.examine_found(used.range, &access, &found));
                }
                _ => {}
            }
        }
        match (used.role, module.summary.underlying(used.term)) {
            (UseRole::Call, Term::Call { callee, arguments }) => {
                self.examine_call(module, used, *callee, arguments)
            }
            (UseRole::Passed | UseRole::Base, _) => self.examine_passing(module, used),
            (_, term @ Term::Starred { .. }) => self.examine_starred(module, used, term),
            (_, term) => self.examine_members(module, used, term),
        }
    }
}
