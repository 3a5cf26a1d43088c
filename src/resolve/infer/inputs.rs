//! Whether a function's callers bear out the class that a finding takes a parameter for.

use super::Evaluator;
use super::guards::Start;
use super::memory::Inputs;
use super::value::{Definition, Value};
use crate::resolve::access::Origin;
use crate::resolve::summary::{Term, TermId};
use crate::resolve::{Problem, Sign, UseId};

/// The callers of a function with a common name are looked for in no more modules than this.
const MAX_CALLING_MODULES: usize = 12;

impl<'w> Evaluator<'w> {
    /// A type that comes from a function's callers proves nothing under a condition, which may be
    /// there to tell their arguments apart.
    pub(super) fn rests_on_other_inputs(&mut self, id: UseId, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let place = file.summary.uses[id].place;
        if place.function.is_none()
            || !self.reach(file, place.guard, Start::Function).is_conditional
        {
            return false;
        }
        let mut strict = Self { follows_arguments: false, ..Self::new(self.world) };
        strict.problems(id).iter().all(|same| same.range != problem.range)
    }

    /// Whether the project passes something for an annotated parameter that ends the problem.
    pub(super) fn contradicts_annotation(&mut self, used: UseId, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let Some(id) = file.summary.uses[used].place.function else { return false };
        if problem.access.origin() != Origin::Declared || !problem.state.fails() {
            return false;
        }
        let function = Definition { module: file, id };
        let mut passed = self.passed_for_annotated(function);
        // What the constructor is given may be in `self`.
        let constructor =
            function.enclosing_class().and_then(|class| class.class().members.get("__init__"));
        if let Some(&Term::Function(id)) = constructor.map(|&term| file.summary.origin(term)) {
            passed.extend(self.passed_for_annotated(Definition { module: file, id }));
        }
        passed.into_iter().any(|(parameter, value)| {
            let mut other = Self::new(self.world);
            other.memory.keep_value((file.id, parameter), value, Inputs::default());
            other.problems(used).iter().all(|same| same.range != problem.range)
        })
    }

    /// Each annotated parameter's term, with each known object of another class that it is given.
    fn passed_for_annotated(&mut self, definition: Definition<'w>) -> Vec<(TermId, Value<'w>)> {
        let (file, function) = (definition.module, definition.function());
        let is_annotated = |term| matches!(file.summary.term(term), Term::Declared { .. });
        if !function.parameters.iter().any(|parameter| is_annotated(parameter.term)) {
            return Vec::new();
        }
        let mut given = Vec::new();
        for parameter in &function.parameters {
            given.extend(parameter.default.map(|term| (parameter.term, self.value(file, term))));
        }
        let name = definition.constructed().map_or(&function.name, |class| &class.class().name);
        let others = self.modules_with(Sign::Mentions, name).take(MAX_CALLING_MODULES);
        for module in [file].into_iter().chain(others) {
            for call in module.summary.mentions_of(name).iter().filter_map(|mention| mention.call) {
                self.steps = 0;
                if let Some((is_bound, arguments)) = self.call_of(definition, module, call) {
                    given.extend(self.given_parameters(definition, is_bound, &arguments));
                }
            }
        }
        let mut passed = Vec::new();
        for (term, value) in given.into_iter().filter(|(term, _)| is_annotated(*term)) {
            let declared = self.value(file, term);
            for one in value.objects() {
                if self.contradicts(one, &declared) && !passed.contains(&(term, one.clone())) {
                    passed.push((term, one.clone()));
                }
            }
        }
        passed
    }
}
