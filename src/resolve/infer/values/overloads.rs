//! Overload resolution: which of a library function's result types a call gets.

use crate::lifecycle::{Function, Literal, Overload, Parameter, Symbols, Type, stdlib};
use crate::resolve::Evaluator;
use crate::resolve::arguments::CallArguments;
use crate::resolve::binding::is_spelled;
use crate::resolve::infer::value::{Value, WrapperKind};
use crate::syntax::ParameterKind;

/// Whether an argument has a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TypeMatch {
    No,
    Maybe,
    Yes,
}

impl<'w> Evaluator<'w> {
    /// Overload resolution: the result types of the overloads that may match, up to the first that
    /// surely does.
    pub(super) fn return_types<'f>(
        &mut self,
        function: &'f Function,
        is_bound: Option<bool>,
        arguments: &CallArguments<Value<'w>>,
    ) -> Vec<&'f Type> {
        let Some(is_bound) = is_bound else { return vec![&function.returns] };
        let mut types = Vec::new();
        for overload in &function.overloads {
            let fit = self.fit_overload(overload, &function.overloads, is_bound, arguments);
            types.extend((fit != TypeMatch::No).then_some(&overload.returns));
            if fit == TypeMatch::Yes {
                break;
            }
        }
        if types.is_empty() { vec![&function.returns] } else { types }
    }

    fn fit_overload(
        &mut self,
        overload: &Overload,
        all: &[Overload],
        is_bound: bool,
        arguments: &CallArguments<Value<'w>>,
    ) -> TypeMatch {
        let parameters = overload.parameters.get(usize::from(is_bound)..).unwrap_or_default();
        let has = |kind| parameters.iter().any(|(parameter, _)| parameter.kind == kind);
        let positions =
            parameters.iter().filter(|(p, _)| p.kind <= ParameterKind::Ordinary).count();
        let takes =
            |keyword: &str| parameters.iter().any(|(parameter, _)| parameter.is_named(keyword));
        // A keyword that no overload takes has its own finding, and the code after it is still
        // checked.
        let suits_another = |keyword: &str| {
            let takes_it =
                |p: &Parameter| p.is_named(keyword) || p.kind == ParameterKind::DoubleStar;
            all.iter().any(|other| other.parameters.iter().any(|(p, _)| takes_it(p)))
        };
        if arguments.positional.len() > positions && !has(ParameterKind::Star)
            || !has(ParameterKind::DoubleStar)
                && arguments.keywords.iter().any(|(name, _)| !takes(name) && suits_another(name))
        {
            return TypeMatch::No;
        }
        let mut fit = if arguments.is_complete() { TypeMatch::Yes } else { TypeMatch::Maybe };
        for (position, (parameter, expected)) in
            parameters.iter().enumerate().filter(|(_, (p, _))| !p.is_variadic())
        {
            // A type that every overload has is no reason to prefer one of them.
            let is_common = |other: &Overload| {
                other.parameters.iter().any(|(p, t)| p.name == parameter.name && t == expected)
            };
            fit = fit.min(match arguments.bound_to(position, &parameter.name, parameter.kind) {
                Some(passed) => match self.fit(&passed.value, expected) {
                    TypeMatch::Maybe if all.len() > 1 && all.iter().all(is_common) => {
                        TypeMatch::Yes
                    }
                    fit => fit,
                },
                None if parameter.default.is_none() && arguments.is_complete() => TypeMatch::No,
                None => default_fit(parameter, expected),
            });
        }
        fit
    }

    /// Whether a value has a type. That is only sure if all of its alternatives agree.
    fn fit(&mut self, value: &Value<'w>, expected: &Type) -> TypeMatch {
        let mut fits = value.alternatives().iter().map(|one| {
            expected
                .alternatives()
                .iter()
                .map(|option| self.fit_one(one, option))
                .max()
                .unwrap_or(TypeMatch::Maybe)
        });
        let first = fits.next().unwrap_or(TypeMatch::Maybe);
        if fits.all(|fit| fit == first) { first } else { TypeMatch::Maybe }
    }

    fn fit_one(&mut self, value: &Value<'w>, expected: &Type) -> TypeMatch {
        let from_bool = |is_fit| if is_fit { TypeMatch::Yes } else { TypeMatch::No };
        let builtin = value.builtin_class();
        let is_known = builtin.is_some()
            || value.is_none()
            || matches!(value, Value::OwnInstance(_))
            || matches!(value, Value::Instance(class, _) if !stdlib::has_path(class));
        match (expected, value) {
            (Type::Literal(wanted), Value::Constant(literal, _)) => from_bool(wanted == literal),
            (Type::Literal(wanted), Value::Plain(_))
                if Value::Constant(wanted.clone(), None).builtin_class() == builtin =>
            {
                TypeMatch::Maybe
            }
            (Type::Instance(class), Value::Wrapped(WrapperKind::Sequence, _))
                if class.module() == "builtins" =>
            {
                if matches!(class.name(), "list" | "tuple" | "object") {
                    TypeMatch::Maybe
                } else {
                    TypeMatch::No
                }
            }
            (
                Type::Sequence(item) | Type::Iterable(item),
                Value::Wrapped(WrapperKind::Sequence, own),
            ) => self.fit(own, item),
            (Type::Callable(_), Value::OwnFunction(..)) => TypeMatch::Yes,
            (Type::Callable(_), _) if builtin.is_some() => TypeMatch::No,
            (Type::None | Type::Literal(_), Value::OwnFunction(..)) => TypeMatch::No,
            (Type::Instance(class), Value::OwnFunction(..)) if class.module() == "builtins" => {
                from_bool(class.name() == "object")
            }
            _ if !is_known => TypeMatch::Maybe,
            (Type::None | Type::Literal(Literal::None), _) => from_bool(value.is_none()),
            (Type::Literal(_), _) => TypeMatch::No,
            (Type::Instance(class), _) if class.as_str() == "builtins:object" => TypeMatch::Yes,
            (Type::Instance(class), _) if class.module() == "builtins" && builtin.is_some() => {
                let widens = matches!(
                    (builtin, class.name()),
                    (Some("bool"), "int") | (Some("int"), "float" | "complex")
                );
                from_bool(widens || builtin == Some(class.name()))
            }
            (Type::Instance(class), _) => {
                let found = if stdlib::has_path(class) { None } else { self.world.follow(class) };
                match self.is_instance(value, found.as_ref().map_or(class, |found| &found.path)) {
                    Some(true) => TypeMatch::Yes,
                    // A class that we know nothing of may be a protocol.
                    _ if found.is_none() && class.module() != "builtins" && !value.is_none() => {
                        TypeMatch::Maybe
                    }
                    None if builtin.is_none() && !value.is_none() => TypeMatch::Maybe,
                    _ => TypeMatch::No,
                }
            }
            (
                Type::Sequence(item) | Type::Iterable(item),
                Value::List(items) | Value::Tuple(items),
            ) => self.fit(&Value::union(items.iter().cloned()), item),
            (Type::Unknown | Type::Argument(_), _) => TypeMatch::Maybe,
            _ if value.is_none() || matches!(builtin, Some("int" | "bool" | "float" | "slice")) => {
                TypeMatch::No
            }
            _ => TypeMatch::Maybe,
        }
    }
}

/// Whether an omitted parameter's default matches its type. An overload with
/// `inplace: Literal[True] = False` is not meant for calls that omit `inplace`.
fn default_fit(parameter: &Parameter, expected: &Type) -> TypeMatch {
    match (parameter.default.as_deref(), expected) {
        (Some(default), Type::Literal(literal))
            if default != "..." && !is_spelled(literal, default) =>
        {
            TypeMatch::No
        }
        _ => TypeMatch::Yes,
    }
}
