//! The results of calls.

use std::rc::Rc;

use super::results::ApiCall;
use super::version_flags;
use crate::lifecycle::{Kind, quirks, stdlib};
use crate::resolve::access::ClassOrigin;
use crate::resolve::arguments::{CallArguments, Passed};
use crate::resolve::callee::origin_of_instances;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::definition::OwnDefinition;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::value::{Api, Value, WrapperKind, joined_taint};
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, FunctionStyle, Term, TermId};
use crate::resolve::{Access, Evaluator, Owner, idioms};

impl<'w> Evaluator<'w> {
    /// Evaluates the arguments of a call, and expands `*` and `**` as far as their values are
    /// known.
    pub(in crate::resolve) fn arguments(
        &mut self,
        module: &'w SourceModule,
        written: &[ArgumentTerm],
    ) -> CallArguments<Value<'w>> {
        let mut all = CallArguments::default();
        for &ArgumentTerm { ref kind, value, range, value_range } in written {
            let passed = |value| Passed { value, range, value_range };
            match (kind, self.value(module, value)) {
                (ArgumentKind::Keyword(name), value) => {
                    all.set_keyword(name.clone(), passed(value))
                }
                (ArgumentKind::DoubleStar, value) => spread_keywords(&mut all, &value, range),
                _ if all.has_more_positional => {}
                (ArgumentKind::Positional, value) => all.positional.push(passed(value)),
                (ArgumentKind::Star, Value::Tuple(items)) => {
                    all.positional.extend(items.iter().cloned().map(passed))
                }
                (ArgumentKind::Star, _) => all.has_more_positional = true,
            }
        }
        all
    }

    /// The value of a call. An unknown result is tainted if the arguments name a library and a
    /// version.
    pub(super) fn call(
        &mut self,
        module: &'w SourceModule,
        callee: TermId,
        written: &[ArgumentTerm],
    ) -> Value<'w> {
        let result = self.result_of_call(module, callee, written);
        let is_opaque = |one: &Value| {
            matches!(one, Value::Unknown | Value::Plain(_) | Value::Constant(_, None))
        };
        if result != Value::Never
            && result.alternatives().iter().all(is_opaque)
            && let Some(taint) = self.required_library(&module.summary, written)
        {
            return Value::Tainted(taint);
        }
        result
    }

    fn result_of_call(
        &mut self,
        module: &'w SourceModule,
        callee: TermId,
        written: &[ArgumentTerm],
    ) -> Value<'w> {
        let function = self.value(module, callee);
        let underlying = module.summary.underlying(callee);
        if let Term::Attribute { object, name } = underlying {
            let object = self.value(module, *object);
            if let Some(result) = self.builtin_method(module, &object, name, written) {
                return result;
            }
        }
        let name = match (underlying, &function) {
            (Term::Attribute { name, .. } | Term::Imported { name, .. }, _) => &**name,
            (_, Value::External(dotted)) => dotted.rsplit('.').next().unwrap_or_default(),
            (_, Value::OwnClass(class)) => &class.class().name,
            _ => "",
        };
        // For most callees the arguments only matter if they are about versions, so evaluating them
        // can be skipped.
        let has_version = || version_flags::may_pass_version(&module.summary, written);
        match function {
            Value::Unknown if !idioms::is_idiom(name) && !has_version() => return function,
            Value::OwnFunction(own, _) => {
                let is_function = |one: &ArgumentTerm| {
                    matches!(module.summary.term(one.value), Term::Function(_))
                };
                let decorates = written.iter().any(is_function);
                let result = self.own_result(own);
                let is_vague = result == Value::Unknown && module == self.world.context.file();
                if !decorates && !is_vague && result.taint().is_none() && !has_version() {
                    return returned_by(own, result);
                }
            }
            _ => {}
        }
        let arguments = self.arguments(module, written);
        let is_own = matches!(function, Value::OwnFunction(..));
        let idiom = if is_own { None } else { self.idiom(module, name, written, &arguments) };
        idiom.unwrap_or_else(|| self.apply(&function, &arguments))
    }

    /// The result of calling a value with these arguments.
    fn apply(&mut self, function: &Value<'w>, arguments: &CallArguments<Value<'w>>) -> Value<'w> {
        // If only some of the possible receivers have the method, the code is meant for those.
        let has_some = function.objects().any(|one| !matches!(one, Value::Missing(_)));
        let result = function.map_objects(|one| match one {
            Value::Missing(_) if has_some => Value::Never,
            Value::Api(api) | Value::Missing(api) => self.call_library(api, arguments),
            Value::SomeClass(class) => Value::Instance(class.clone(), ClassOrigin::Declared),
            Value::OwnClass(class) => Value::OwnInstance(*class),
            Value::OwnFunction(function, is_bound) => {
                self.call_own(*function, *is_bound, arguments)
            }
            Value::Instance(..) | Value::OwnInstance(_) => {
                self.call_method(one, "__call__", arguments)
            }
            Value::Wrapped(WrapperKind::Callable, result) => Value::clone(result),
            Value::External(dotted) => match self.builtin(dotted, arguments) {
                Some(result) => result,
                None => self.standard_result(dotted, arguments),
            },
            // A call such as `get_version()` gives the version that its callee was evaluated to.
            Value::Version(..) | Value::Constant(_, Some(_)) => one.clone(),
            _ => one.to_unknown(),
        });
        let taint = match result {
            Value::Unknown | Value::Plain(_) => self.taint_of_call(function, arguments),
            // A helper may take a version apart in a way that we can't follow.
            _ if matches!(function, Value::OwnFunction(..)) && has_unknown_numbers(&result) => {
                arguments.values().find_map(version_flags::version_taint)
            }
            // The object's fields may hold the outcome of a version test.
            Value::OwnInstance(_) if arguments.values().any(version_flags::is_outcome) => {
                joined_taint(arguments.values())
            }
            // An object that is made from nothing but a version is one itself.
            Value::Instance(..) | Value::OwnInstance(_) if arguments.values().count() == 1 => {
                let is_class =
                    matches!(function, Value::OwnClass(_)) || function.library_class().is_some();
                let is_version = |one: &&Value| {
                    is_class && (one.text().is_some() || matches!(one, Value::Version(..)))
                };
                arguments.at(0).filter(is_version).and_then(version_flags::version_taint)
            }
            _ => None,
        };
        taint.map_or(result, Value::Tainted)
    }

    /// The taint of a call whose result can't be computed.
    fn taint_of_call(&self, function: &Value, arguments: &CallArguments<Value>) -> Option<Taint> {
        if let Value::Api(api) = function
            && matches!(api.access.owner, Owner::Module(_))
            && self.is_version_flag(&api.access.name)
        {
            return Some(Taint::Any);
        }
        // An option that merely quotes a version, as a program's description does, decides nothing.
        let options = arguments.keywords.iter().map(|(_, passed)| &passed.value);
        let versions = options.filter(|value| version_flags::version_taint(value).is_some());
        joined_taint(arguments.positional.iter().map(|passed| &passed.value).chain(versions))
    }

    /// Calls a special method, as an operator or a statement does.
    pub(super) fn call_method(
        &mut self,
        object: &Value<'w>,
        name: &str,
        arguments: &CallArguments<Value<'w>>,
    ) -> Value<'w> {
        match self.attribute(object, &name.into()) {
            method @ (Value::Api(_) | Value::OwnFunction(..)) => self.apply(&method, arguments),
            _ => Value::Unknown,
        }
    }

    pub(super) fn call_library(
        &mut self,
        api: &Rc<Api<'w>>,
        arguments: &CallArguments<Value<'w>>,
    ) -> Value<'w> {
        let call =
            ApiCall { access: &api.access, receiver: &api.receiver, arguments: Some(arguments) };
        match &api.found {
            Some(found) if stdlib::has_path(&found.path) && hides_result(api, arguments) => {
                Value::Unknown
            }
            Some(_) if self.may_give_scalar(&api.access, arguments) => Value::Unknown,
            Some(found) if matches!(found.kind, Some(Kind::Class(_))) => {
                Value::Instance(found.path.clone(), origin_of_instances(self.world, &found.path))
            }
            Some(found) if matches!(found.kind, Some(Kind::Function(_))) => {
                self.result_of(&call, found)
            }
            Some(_) => Value::Unknown,
            None if api.access.is_standard() => Value::Unknown,
            None => self.result_elsewhere(&call),
        }
    }

    /// Whether a method may reduce its receiver to one item, which its declared result omits.
    fn may_give_scalar(&self, access: &Access, arguments: &CallArguments<Value>) -> bool {
        quirks().scalar_results.iter().any(|quirk| {
            if !quirk.methods.iter().any(|name| **name == *access.name) {
                return false;
            }
            let reduces =
                arguments.values().next().is_some_and(|first| match first.builtin_class() {
                    Some(class) => class == "str",
                    None => quirk.for_functions,
                });
            reduces && access.ancestry(self.world).iter().any(|(path, _)| *path == quirk.class)
        })
    }

    /// The result of one of the project's functions, whatever the arguments are.
    pub(in crate::resolve) fn own_result(&mut self, function: OwnDefinition<'w>) -> Value<'w> {
        self.value(function.module, function.function().result)
    }

    /// The result of one call of a function of the project.
    fn call_own(
        &mut self,
        definition: OwnDefinition<'w>,
        is_bound: bool,
        arguments: &CallArguments<Value<'w>>,
    ) -> Value<'w> {
        let function = definition.function();
        let mut result = self.own_result(definition);
        // Some results can be told only from the arguments of this very call: that of a helper such
        // as `at_least("2.1")`, of a decorator, and of a function that transforms an object.
        let is_informative = |value: &Value| match value {
            Value::OwnFunction(..) => true,
            Value::Instance(..) => result == Value::Unknown,
            other => other.taint().is_some() || result.taint().is_some(),
        };
        if arguments.is_complete() && arguments.values().any(is_informative) {
            let given = self.passed_to_parameters(definition, is_bound, arguments);
            result = match self.value_assuming(definition.module, given.clone(), function.result) {
                // A wrapper's result depends on the function that it closes over.
                Value::OwnFunction(wrapper, _)
                    if wrapper.module == definition.module
                        && arguments
                            .values()
                            .all(|one| *one != Value::OwnFunction(wrapper, false)) =>
                {
                    self.value_assuming(wrapper.module, given, wrapper.function().result)
                        .wrapped(WrapperKind::Callable)
                }
                other => other,
            };
        }
        returned_by(definition, result)
    }
}

/// Whether the declared result of one of Python's functions may mislead. An unknown result keeps the
/// taint of a version, and a library's class may return its own kind from an inherited method.
fn hides_result(api: &Api, arguments: &CallArguments<Value>) -> bool {
    !api.access.is_standard() || joined_taint(arguments.values()).is_some()
}

/// Whether a value is untainted, and may be a tuple or a list of numbers that are not all known.
fn has_unknown_numbers(value: &Value) -> bool {
    let is_unknown = |item: &Value| matches!(item, Value::Unknown | Value::Plain("int"));
    let has_one = |one: &Value| match one {
        Value::Tuple(items) | Value::List(items) => items.first().is_some_and(is_unknown),
        Value::Wrapped(WrapperKind::Sequence, item) => is_unknown(item),
        _ => false,
    };
    value.taint().is_none() && value.alternatives().iter().any(has_one)
}

/// What a caller gets if the body of one of the project's functions gives `result`.
fn returned_by<'w>(definition: OwnDefinition<'w>, result: Value<'w>) -> Value<'w> {
    let function = definition.function();
    match (function.style, result) {
        (FunctionStyle::ContextManager, Value::Wrapped(WrapperKind::Iterable, item)) => {
            Value::Wrapped(WrapperKind::ContextManager, item)
        }
        (FunctionStyle::ContextManager, _) => Value::Unknown,
        (_, result @ Value::Api(_)) if function.class.is_none() => result,
        (_, result) => result.generalized(),
    }
}

/// Adds the keywords that `**value` is sure to pass.
fn spread_keywords<'w>(
    all: &mut CallArguments<Value<'w>>,
    value: &Value<'w>,
    range: text_size::TextRange,
) {
    let as_dictionary = |one: &Value<'w>| match one {
        Value::Dict(entries) => Some(entries.clone()),
        _ => None,
    };
    let dictionaries: Option<Vec<_>> = value.alternatives().iter().map(as_dictionary).collect();
    let Some((first, others)) = dictionaries.as_deref().and_then(<[_]>::split_first) else {
        all.has_more_keywords = true;
        return;
    };
    all.has_more_keywords |= first.has_more_keywords || !others.is_empty();
    for (name, passed) in &first.keywords {
        let elsewhere = others.iter().map(|other| Some(other.keyword(name)?.value.clone()));
        let Some(mut values) = elsewhere.collect::<Option<Vec<_>>>() else { continue };
        values.push(passed.value.clone());
        // An entry that is written somewhere else is marked where it is passed.
        let place = |inner| if range.contains_range(inner) { inner } else { range };
        let passed = Passed {
            value: Value::union(values),
            range: place(passed.range),
            value_range: place(passed.value_range),
        };
        all.set_keyword(name.clone(), passed);
    }
}
