//! The problems of calling an object, or of passing it on to be called.

use std::rc::Rc;

use text_size::TextRange;

use super::arguments::unevaluated_arguments;
use super::uses::common;
use crate::lifecycle::{Kind, Lookup, MethodBinding, Trigger};
use crate::resolve::access::ClassOrigin;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::suppression_reasons::late_checks::LateCheckOutcome;
use crate::resolve::infer::value::{Api, Value};
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::problem::calling;
use crate::resolve::summary::{ArgumentTerm, Term, TermId, Use, UseRole};
use crate::resolve::{Access, Aspect, Evaluator, Owner, Problem, Reason, UseState};

impl<'w> Evaluator<'w> {
    /// The warning for a deprecated function that is passed on, or a deprecated class that is a
    /// base.
    pub(super) fn examine_passing(&mut self, module: &'w SourceModule, used: &Use) -> Vec<Problem> {
        let passed = self.value(module, used.term);
        let Value::Api(api) = self.with_history(passed) else { return Vec::new() };
        let is_class =
            api.found.as_ref().is_some_and(|found| matches!(found.kind, Some(Kind::Class(_))));
        let is_named = is_named(module, used.term) && is_class == (used.role == UseRole::Base);
        match self.examine_calling(used.range, &api) {
            Some(problem) if is_named && problem.state.warns() => vec![problem],
            _ => Vec::new(),
        }
    }

    /// The problem of calling an object at all, whatever the arguments are.
    fn examine_calling(&self, range: TextRange, api: &Api) -> Option<Problem> {
        let state = calling(self.world, api.found.as_ref()?);
        (state.warns() || state.fails())
            .then(|| Problem::new(range, &api.access, Aspect::Call, state))
    }

    /// The problems of a call that every possible callee has.
    pub(super) fn examine_call(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
        callee: TermId,
        written: &[ArgumentTerm],
    ) -> Vec<Problem> {
        if let Some(problem) = self.examine_owners(module, used, callee) {
            return vec![problem];
        }
        let function = self.callee(module, callee);
        let function = self.judged_callee(module, callee, function, written);
        let mut alternatives = Vec::new();
        let mut given = None;
        for one in function.objects().filter(|one| !matches!(one, Value::Missing(_))) {
            let Some(api) = self.called_api(one) else {
                alternatives.push(self.examine_uncallable(used, one).into_iter().collect());
                continue;
            };
            if self.is_plainly_right(module, used, &api, written) {
                return Vec::new();
            }
            let arguments =
                given.get_or_insert_with(|| Rc::new(self.argument_values(module, used, written)));
            // An object that a guard chose is deprecated only until the guard chooses another.
            let is_chosen = matches!(one, Value::Api(_)) && !is_named(module, callee);
            let whole = self
                .examine_calling(used.range, &api)
                .filter(|whole| whole.state.fails() || !is_chosen);
            let mut problems = self.examine_arguments(used.range, &api, arguments);
            for problem in problems.iter_mut().filter(|problem| problem.unproved_because.is_none())
            {
                if self
                    .late_check_outcome(module, used, problem)
                    .is_some_and(|outcome| outcome != LateCheckOutcome::Checked)
                {
                    problem.unproved_because = Some(Reason::CheckedLater);
                }
            }
            if let Some(whole) = whole {
                problems.retain(|part| part.state.fails() && whole.state.warns());
                problems.push(whole);
            }
            alternatives.push(problems);
        }
        common(alternatives)
    }

    /// Whether a call of Python's has no problem, whatever its arguments hold. Such calls are
    /// everywhere, and evaluating their arguments would cost more than the rest of a check.
    fn is_plainly_right(
        &mut self,
        module: &SourceModule,
        used: &Use,
        api: &Api<'w>,
        written: &[ArgumentTerm],
    ) -> bool {
        api.access.is_standard()
            && self.examine_calling(used.range, api).is_none()
            && unevaluated_arguments(&module.summary, written).is_some_and(|arguments| {
                self.examine_arguments(used.range, api, &Rc::new(arguments)).is_empty()
            })
    }

    /// What a call may run. Where the library gave the receiver, a method that its declared class
    /// lacks is that of one of the library's subclasses.
    pub(in crate::resolve) fn callee(
        &mut self,
        module: &'w SourceModule,
        term: TermId,
    ) -> Value<'w> {
        let function = self.under_unknown_stars(module, term);
        if function != Value::Unknown {
            return function;
        }
        let members = self.members(module, module.summary.underlying(term));
        let [MemberLookup::Library { access, lookup: Lookup::Found(_), receiver }] = &members[..]
        else {
            return function;
        };
        let Value::Instance(class, origin @ (ClassOrigin::Returned | ClassOrigin::Derived)) =
            receiver
        else {
            return function;
        };
        if Access::member(class, &access.name, ClassOrigin::Exact)
            .look_up(self.world)
            .found()
            .is_some()
        {
            return function;
        }
        let subclasses = access.overriders(self.world).into_iter();
        let method = |subclass| self.attribute(&Value::Instance(subclass, *origin), &access.name);
        Value::union(subclasses.map(method))
    }

    /// The problem of a call such as `Owner.method()`, if every call through `Owner` warns or
    /// raises.
    fn examine_owners(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
        mut callee: TermId,
    ) -> Option<Problem> {
        // `Class.method(instance)` makes no instance, so a warning of the constructor isn't met.
        let takes_instance = is_unbound_method(&self.value(module, callee));
        while let Term::Attribute { object, .. } = *module.summary.term(callee) {
            if let Value::Api(api) = self.value(module, object)
                && let Some(notice) = api.found.as_ref()?.status.notice()
                && notice.trigger == Trigger::Call
            {
                // The owner's own name is marked if it is spelled in this expression.
                let is_spelled_here = matches!(module.summary.term(object), Term::Attribute { .. });
                let is_owner =
                    |other: &&Use| other.term == object && other.range.end() <= used.range.start();
                let range = match module.summary.uses.iter().rfind(is_owner) {
                    Some(owner) if is_spelled_here => owner.range,
                    _ => used.range,
                };
                let problem = self.examine_calling(range, &api)?;
                let counts = problem.state.fails() || is_named(module, object) && !takes_instance;
                return counts.then_some(problem);
            }
            callee = object;
        }
        None
    }

    /// The library's function or class that calling this object runs.
    pub(in crate::resolve) fn called_api(&mut self, callee: &Value<'w>) -> Option<Rc<Api<'w>>> {
        let method = match *callee {
            Value::Api(ref api) => return Some(api.clone()),
            Value::Instance(..) | Value::OwnInstance(_) => {
                self.attribute(callee, &"__call__".into())
            }
            Value::OwnClass(class) => {
                let mro = self.mro(class);
                let is_replaced =
                    mro.own.iter().any(|(own, _)| own.class().is_decorated || own.class().is_open);
                if is_replaced || mro.defines("__new__") {
                    return None;
                }
                self.attribute(&Value::OwnInstance(class), &"__init__".into())
            }
            _ => return None,
        };
        if let Value::Api(api) = method { Some(api) } else { None }
    }

    /// The problem of calling an instance whose class has no `__call__`.
    fn examine_uncallable(&mut self, used: &Use, callee: &Value<'w>) -> Option<Problem> {
        let Value::Instance(..) = callee else { return None };
        let Value::Missing(api) = self.attribute(callee, &"__call__".into()) else { return None };
        Some(Problem::new(used.range, &api.access, Aspect::Name, UseState::Fails(None)))
    }
}

fn is_unbound_method(callee: &Value) -> bool {
    let Value::Api(api) = callee else { return false };
    let kind = api.found.as_ref().and_then(|found| found.kind);
    matches!(kind, Some(Kind::Function(function)) if function.binding == MethodBinding::Instance)
        && matches!(api.access.owner, Owner::Members { on_instance: false, .. })
}

/// Whether the code spells the library's name itself, with no choice between alternatives.
pub(in crate::resolve) fn is_named(module: &SourceModule, term: TermId) -> bool {
    matches!(
        module.summary.underlying(term),
        Term::Attribute { .. } | Term::Imported { .. } | Term::Starred { .. }
    )
}
