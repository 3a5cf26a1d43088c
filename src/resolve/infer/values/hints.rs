//! Annotations, and what `isinstance` proves.

use crate::lifecycle::stdlib;
use crate::resolve::access::ClassOrigin;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::value::{Value, WrapperKind};
use crate::resolve::summary::TermId;
use crate::resolve::{Evaluator, idioms};

/// The built-in classes whose instances can choose an overload.
const PLAIN_CLASSES: [&str; 10] =
    ["bool", "bytes", "complex", "dict", "float", "int", "list", "slice", "str", "tuple"];

/// An instance of a built-in class, or `Unknown` if the class isn't one that is tracked.
pub(super) fn plain<'w>(class: &str) -> Value<'w> {
    PLAIN_CLASSES.into_iter().find(|known| *known == class).map_or(Value::Unknown, Value::Plain)
}

/// The values that an annotation, or the second argument of `isinstance`, stands for.
pub(super) fn instance_of<'w>(hint: &Value<'w>) -> Value<'w> {
    match (hint, hint.library_class()) {
        (_, Some(class)) => Value::Instance(class.clone(), ClassOrigin::Declared),
        (Value::OwnClass(class), _) => Value::OwnInstance(*class),
        (Value::Wrapped(WrapperKind::Hint, inner), _) => Value::clone(inner),
        (Value::Tuple(options) | Value::Union(options), _) => {
            Value::union(options.iter().map(instance_of))
        }
        (Value::External(dotted), _) => {
            dotted.strip_prefix("builtins.").map_or(Value::Unknown, plain)
        }
        _ if hint.is_none() => Value::NONE,
        _ => Value::Unknown,
    }
}

/// `type(instance)`
pub(super) fn class_of<'w>(instance: &Value<'w>) -> Value<'w> {
    match instance {
        Value::Instance(class, _) => Value::SomeClass(class.clone()),
        Value::OwnInstance(class) => Value::OwnClass(*class),
        _ => Value::Unknown,
    }
}

/// Whether `|` on this value makes a union of types.
pub(super) fn is_hint(value: &Value) -> bool {
    value.library_class().is_some()
        || value.is_none()
        || matches!(
            value,
            Value::OwnClass(_) | Value::External(_) | Value::Wrapped(WrapperKind::Hint, _)
        )
}

/// A generic class of Python's with its arguments, such as `list[Model]`.
pub(super) fn generic<'w>(dotted: &str, index: &Value<'w>) -> Value<'w> {
    let arguments = match index {
        Value::Tuple(items) => items,
        single => std::slice::from_ref(single),
    };
    let (Some((module, name)), Some(first), Some(last)) =
        (dotted.rsplit_once('.'), arguments.first(), arguments.last())
    else {
        return Value::Unknown;
    };
    let is_standard =
        matches!(module, "builtins" | "collections" | "collections.abc" | "contextlib");
    if !is_standard && !idioms::is_typing_module(module) {
        return Value::Unknown;
    }
    let all = || arguments.iter().map(instance_of);
    let described = match name.to_ascii_lowercase().as_str() {
        "generic" | "protocol" => return Value::External(dotted.into()),
        "optional" => Value::union([instance_of(first), Value::NONE]),
        "union" => Value::union(all()),
        "annotated" | "classvar" | "final" | "required" | "notrequired" => instance_of(first),
        "type" => instance_of(first).map_objects(class_of),
        "tuple" if *last != Value::Plain("ellipsis") => Value::Tuple(all().collect()),
        "list" | "tuple" | "sequence" | "mutablesequence" | "deque" => {
            instance_of(first).wrapped(WrapperKind::Sequence)
        }
        "set" | "frozenset" | "collection" | "iterable" | "iterator" | "generator"
        | "asynciterable" | "asynciterator" | "asyncgenerator" => {
            instance_of(first).wrapped(WrapperKind::Iterable)
        }
        "dict" | "mapping" | "mutablemapping" | "defaultdict" | "ordereddict" => {
            instance_of(last).wrapped(WrapperKind::Mapping)
        }
        "awaitable" | "coroutine" => instance_of(last).wrapped(WrapperKind::Awaitable),
        "callable" => instance_of(last).wrapped(WrapperKind::Callable),
        other if other.ends_with("contextmanager") => {
            instance_of(first).wrapped(WrapperKind::ContextManager)
        }
        _ => Value::Unknown,
    };
    described.wrapped(WrapperKind::Hint)
}

impl<'w> Evaluator<'w> {
    /// The value of an annotated term. An informative value wins over its annotation.
    pub(super) fn declared(
        &mut self,
        module: &'w SourceModule,
        annotation: TermId,
        value: TermId,
    ) -> Value<'w> {
        let value = self.value(module, value);
        let is_informative = |one: &Value| match one {
            Value::Instance(..) | Value::OwnInstance(_) | Value::Constant(..) => true,
            Value::Dict(entries) => !entries.keywords.is_empty(),
            other => other.taint().is_some(),
        };
        if value.objects().next().is_some()
            && value.objects().all(is_informative)
            && !matches!(value, Value::Tainted(_))
        {
            return value;
        }
        match instance_of(&self.value(module, annotation)) {
            Value::Unknown | Value::Plain(_) if value.taint().is_some() => value,
            Value::Unknown if value != Value::NONE => value,
            Value::Wrapped(WrapperKind::Mapping, item)
                if *item == Value::Unknown && value.builtin_class().is_some() =>
            {
                value
            }
            Value::Plain("dict") if matches!(value, Value::Dict(_)) => value,
            described => self.with_contradictions(described, &value),
        }
    }

    /// Joins what an annotation describes with those of the actual objects that don't fit it.
    pub(super) fn with_contradictions(
        &mut self,
        declared: Value<'w>,
        actual: &Value<'w>,
    ) -> Value<'w> {
        let others: Vec<_> =
            actual.objects().filter(|one| self.contradicts(one, &declared)).cloned().collect();
        Value::union([declared].into_iter().chain(others))
    }

    /// Whether an object is known to have none of the library classes that an annotation names.
    pub(in crate::resolve) fn contradicts(
        &mut self,
        object: &Value<'w>,
        declared: &Value<'w>,
    ) -> bool {
        let is_container =
            matches!(object, Value::Wrapped(WrapperKind::Sequence | WrapperKind::Mapping, _))
                || matches!(object.builtin_class(), Some("list" | "dict" | "tuple" | "str"));
        declared.objects().next().is_some()
            && declared.objects().all(|option| match option {
                Value::Instance(class, _) => {
                    is_container || self.is_instance(object, class) == Some(false)
                }
                _ => false,
            })
    }

    /// The value in the branch where `isinstance(value, class)` gave `is_instance`.
    pub(super) fn narrowed(
        &mut self,
        module: &'w SourceModule,
        value: TermId,
        class: TermId,
        is_instance: bool,
    ) -> Value<'w> {
        let value = self.value(module, value);
        if !is_instance && value == Value::Unknown {
            return value;
        }
        let tested = instance_of(&self.value(module, class));
        let mut passes = |one: &Value<'w>| {
            tested.alternatives().iter().any(|option| match (option, one) {
                (Value::Instance(class, _), _) => self.is_instance(one, class) == Some(true),
                (Value::OwnInstance(class), Value::OwnInstance(own)) => {
                    self.mro(*own).own.iter().any(|(base, _)| base == class)
                }
                (Value::Plain(class), _) => one.builtin_class() == Some(class),
                _ => false,
            })
        };
        let failing: Vec<_> =
            value.alternatives().iter().filter(|one| !passes(one)).cloned().collect();
        let is_standard =
            |one: &Value| matches!(one, Value::Instance(class, _) if stdlib::has_path(class));
        match is_instance {
            // The test may be for a protocol that the value does fit, so its class is no longer
            // exact.
            false
                if tested.alternatives().iter().any(is_standard)
                    || tested == Value::Unknown
                    || matches!(tested, Value::OwnInstance(_)) =>
            {
                Value::union(failing).generalized()
            }
            false => Value::union(failing),
            true if failing.is_empty() => value,
            true => tested,
        }
    }
}
