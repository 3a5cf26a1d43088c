//! What the project passes to its own functions.

use super::Evaluator;
use super::guards::Start;
use super::value::{Definition, Value};
use crate::resolve::context::Module;
use crate::resolve::summary::{Name, TermId};
use crate::resolve::{Problem, Sign, UseId};

/// The callers of a function with a common name are looked for in no more modules than this.
const MAX_CALLING_MODULES: usize = 12;

impl<'w> Evaluator<'w> {
    /// A type that comes from a function's callers proves nothing under a condition, which may be
    /// there to tell their arguments apart.
    pub(super) fn rests_on_other_inputs(&mut self, id: UseId, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let place = file.summary.uses[id].place;
        place.function.is_some()
            && self.reach(file, place.guard, Start::Function).is_conditional
            && Self::without_guesses(self.world).lacks(id, problem)
    }

    /// Whether this evaluator, which assumes something else, doesn't find the problem.
    pub(super) fn lacks(&mut self, used: UseId, problem: &Problem) -> bool {
        self.problems(used).iter().all(|same| same.range != problem.range)
    }

    /// The calls in the project whose callee has the name of a definition in `home`.
    pub(super) fn calls_named(
        &mut self,
        home: &'w Module,
        name: &Name,
    ) -> Vec<(&'w Module, TermId)> {
        let mut modules = vec![self.world.context.file(), home];
        let others = self.modules_with(Sign::Mentions, name).filter(|other| *other != home);
        modules.extend(others.take(MAX_CALLING_MODULES));
        modules.dedup();
        let mut calls = Vec::new();
        for module in modules {
            let mentions = module.summary.mentions_of(name);
            calls.extend(mentions.iter().filter_map(|mention| Some((module, mention.call?))));
        }
        calls
    }

    /// Each parameter's term, with each known value that it has by default or gets in some call.
    pub(super) fn passed_in_project(
        &mut self,
        definition: Definition<'w>,
    ) -> Vec<(TermId, Value<'w>)> {
        let (home, function) = (definition.module, definition.function());
        let mut given = Vec::new();
        for parameter in &function.parameters {
            given.extend(parameter.default.map(|term| (parameter.term, self.value(home, term))));
        }
        let name = definition.constructed().map_or(&function.name, |class| &class.class().name);
        for (module, call) in self.calls_named(home, name) {
            self.steps = 0;
            if let Some((is_bound, arguments)) = self.call_of(definition, module, call) {
                given.extend(self.given_parameters(definition, is_bound, &arguments));
            }
        }
        given
    }
}
