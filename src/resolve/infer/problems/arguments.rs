//! The problems of a call's arguments.

use std::rc::Rc;

use text_size::TextRange;

use crate::lifecycle::Literal;
use crate::resolve::access::ClassOrigin;
use crate::resolve::arguments::{CallArguments, Passed};
use crate::resolve::binding::ArgumentValue;
use crate::resolve::callee::Callee;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::value::{Api, Value};
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, Summary, Term, Use};
use crate::resolve::{Access, Evaluator, Problem, Reason};

impl<'w> Evaluator<'w> {
    /// The arguments of a call, as far as binding them to a signature needs to know them.
    pub(in crate::resolve) fn argument_values(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
        written: &[ArgumentTerm],
    ) -> CallArguments<ArgumentValue> {
        let summary = &module.summary;
        let mut given = self.arguments(module, written).map(as_argument_value);
        let parameters =
            used.point.function.map_or(&[][..], |id| &summary.functions[id].parameters);
        let keywords = given.keywords.iter_mut().map(|(_, passed)| passed);
        for passed in given.positional.iter_mut().chain(keywords) {
            if passed.value == ArgumentValue::Unknown
                && let Some(argument) = written.iter().find(|one| one.range == passed.range)
                && let Some(own) = parameters.iter().find(|one| one.term == argument.value)
                && let Some(Term::Constant(default)) = own.default.map(|term| summary.term(term))
            {
                passed.value = ArgumentValue::Forwarded(default.clone());
            }
        }
        given
    }

    /// The problems of binding the arguments to one callee's signature.
    pub(super) fn examine_arguments(
        &mut self,
        range: TextRange,
        api: &Api<'w>,
        arguments: &Rc<CallArguments<ArgumentValue>>,
    ) -> Vec<Problem> {
        let callee =
            api.found.as_ref().and_then(|found| Callee::new(self.world, &api.access, found));
        let Some(callee) = callee else { return Vec::new() };
        let mut problems: Vec<Problem> = Vec::new();
        for (aspect, range) in callee.aspects(arguments, range) {
            let state = callee.state(&aspect, arguments);
            let has_cause =
                aspect.follows_from(problems.iter().map(|one| (&one.aspect, &one.state)));
            if (state.warns() || state.fails()) && !has_cause {
                let unproved_because =
                    (api.access.origin() != ClassOrigin::Exact).then_some(Reason::InexactClass);
                let arguments = arguments.clone();
                problems.push(Problem {
                    unproved_because,
                    arguments,
                    ..Problem::new(range, &api.access, aspect, state)
                });
            }
        }
        problems.retain(|problem| {
            !problem.state.fails()
                || !(self.suits_a_subclass(problem) || self.suits_a_sibling(problem))
        });
        problems
    }

    /// Whether the receiver may really have a subclass whose own method takes such a call.
    fn suits_a_subclass(&self, problem: &Problem) -> bool {
        let access = &problem.access;
        let suits = |class| {
            let member = Access::member(class, &access.name, ClassOrigin::Exact);
            !problem.state_of(&member, self.world).fails()
        };
        access.origin().may_be_library_subclass() && access.overriders(self.world).iter().any(suits)
    }

    /// Whether the call is right for another class that the library might have returned instead.
    fn suits_a_sibling(&self, problem: &Problem) -> bool {
        let access = &problem.access;
        let suits = |class| {
            problem
                .state_of(&Access::member(class, &access.name, ClassOrigin::Exact), self.world)
                .runs()
        };
        access.origin() == ClassOrigin::Returned
            && access.siblings(self.world).into_iter().any(suits)
    }
}

/// A call's arguments as they are written, if it has no `*` or `**`. Whatever is no literal counts
/// as an object, so these have every problem that the evaluated ones have, bar a variable's string.
pub(in crate::resolve) fn unevaluated_arguments(
    summary: &Summary,
    written: &[ArgumentTerm],
) -> Option<CallArguments<ArgumentValue>> {
    let mut all = CallArguments::default();
    for &ArgumentTerm { ref kind, value, range, value_range } in written {
        let value = match summary.underlying(value) {
            Term::Constant(literal) => ArgumentValue::Literal(literal.clone()),
            _ => ArgumentValue::Object,
        };
        let passed = Passed { value, range, value_range };
        match kind {
            ArgumentKind::Positional => all.positional.push(passed),
            ArgumentKind::Keyword(name) => all.set_keyword(name.clone(), passed),
            ArgumentKind::Star | ArgumentKind::DoubleStar => return None,
        }
    }
    Some(all)
}

/// Reduces a value to what binding needs to know of it.
pub(in crate::resolve) fn as_argument_value(value: &Value) -> ArgumentValue {
    match value {
        Value::Constant(literal, _) => ArgumentValue::Literal(literal.clone()),
        Value::Instance(..)
        | Value::OwnInstance(_)
        | Value::Api(_)
        | Value::OwnFunction(..)
        | Value::OwnClass(_) => ArgumentValue::Object,
        Value::Tuple(_) | Value::List(_) | Value::Dict(_) => ArgumentValue::Object,
        Value::Union(members) => {
            let text = |one: &Value| match one {
                Value::Constant(Literal::Str(text), None) => Some(text.clone()),
                _ => None,
            };
            let texts: Option<_> = members.iter().map(text).collect();
            texts.map_or(ArgumentValue::Unknown, ArgumentValue::OneOf)
        }
        _ => ArgumentValue::Unknown,
    }
}
