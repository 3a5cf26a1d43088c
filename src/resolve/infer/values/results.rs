//! What a library's functions and attributes give, by their stored types.

use super::hints;
use super::lenders::{Reach, nearest_lender};
use crate::lifecycle::{ApiPath, Found, Kind, Parameter, Symbols, Type, quirks, stdlib};
use crate::resolve::access::{ClassOrigin, moved_class};
use crate::resolve::arguments::CallArguments;
use crate::resolve::callee::Callee;
use crate::resolve::infer::value::{Value, WrapperKind};
use crate::resolve::{Access, Evaluator, LibraryId, Owner, World, idioms};

/// A call of a library's function, or without arguments the reading of an attribute.
pub(super) struct ApiCall<'a, 'w> {
    pub(super) access: &'a Access,
    pub(super) receiver: &'a Value<'w>,
    pub(super) arguments: Option<&'a CallArguments<Value<'w>>>,
}

/// The call for which a stored type is turned into a value.
struct TypeContext<'a, 'w> {
    call: &'a ApiCall<'a, 'w>,
    /// The parameters that the arguments go to.
    parameters: &'a [Parameter],
    /// How exact the classes in the result are.
    origin: ClassOrigin,
    /// The release from which the type is borrowed.
    source: Option<(LibraryId, &'a World<'a>)>,
}

impl<'a, 'w> ApiCall<'a, 'w> {
    pub(super) fn reading(access: &'a Access, receiver: &'a Value<'w>) -> Self {
        Self { access, receiver, arguments: None }
    }

    /// Whether the result may be an object of another library, whatever the function declares.
    fn may_give_foreign_object(&self, function: &ApiPath) -> bool {
        let is_native = |value: &Value| match value {
            Value::Instance(class, _) => class.top_level() == function.top_level(),
            _ => value.builtin_class().is_some(),
        };
        let first = self.arguments.and_then(|arguments| arguments.at(0));
        quirks().delegates_to_argument(function)
            && !first.is_some_and(|value| value.alternatives().iter().all(is_native))
    }

    /// How exact the result's class is. A function may return an object like one that it was given,
    /// whatever it declares.
    fn origin(&self) -> ClassOrigin {
        fn is_plain(value: &Value) -> bool {
            match value {
                Value::Tuple(items) | Value::List(items) => items.iter().all(is_plain),
                _ => value.builtin_class().is_some() || value.is_none(),
            }
        }
        fn may_be_subclass(value: &Value) -> bool {
            match value {
                Value::Tuple(items) | Value::List(items) | Value::Union(items) => {
                    items.iter().any(may_be_subclass)
                }
                Value::Wrapped(_, inner) => may_be_subclass(inner),
                Value::Instance(class, origin) => {
                    *origin >= ClassOrigin::Declared && !stdlib::has_path(class)
                }
                _ => matches!(value, Value::OwnInstance(_)),
            }
        }
        let passed = match self.arguments {
            Some(all) if all.values().any(may_be_subclass) => ClassOrigin::Declared,
            Some(all) if !all.is_complete() || !all.values().all(is_plain) => ClassOrigin::Derived,
            _ => ClassOrigin::Returned,
        };
        passed.max(self.access.origin()).min(ClassOrigin::Declared)
    }
}

impl<'w> Evaluator<'w> {
    /// The result of calling a library's function, or of reading its attribute.
    pub(super) fn result_of(&mut self, call: &ApiCall<'_, 'w>, found: &Found<'w>) -> Value<'w> {
        if call.arguments.is_some() && call.may_give_foreign_object(&found.path) {
            return Value::Unknown;
        }
        let result = self.result_in(self.world, None, call, call.access, found);
        let is_untyped = |kind: &Kind| match kind {
            Kind::Function(function) => {
                function.returns == Type::Unknown && function.overloads.is_empty()
            }
            Kind::Attribute(attribute) => attribute.value == Type::Unknown,
            _ => true,
        };
        // Each Python has types from stubs of its own time, so none borrows from another.
        if result != Value::Unknown
            || stdlib::has_path(&found.path)
            || !found.kind.is_some_and(is_untyped)
        {
            return result;
        }
        let Some(library) = self.world.context.library_of(&found.path) else { return result };
        let pinned = self.world;
        let typed_kind = |other: &World<'w>| {
            let kind = match other.symbol_in(library.id, &found.path).map(|symbol| &symbol.kind) {
                // The symbol has moved, so it is looked up as the code does.
                None | Some(Kind::Alias(_)) => {
                    let access = call.access.moved(library.id, pinned, other)?;
                    &other.symbol_in(library.id, &access.look_up(other).found()?.path)?.kind
                }
                Some(kind) => kind,
            };
            let is_alike =
                found.kind.map(std::mem::discriminant) == Some(std::mem::discriminant(kind));
            (is_alike && !is_untyped(kind)).then_some(kind)
        };
        let lender = nearest_lender(pinned, library.id, Reach::Recent, typed_kind);
        let Some((other, kind)) = lender else { return result };
        let borrowed = Found { kind: Some(kind), ..found.clone() };
        self.result_in(pinned, Some((library.id, &other)), call, call.access, &borrowed)
    }

    /// What a method that this release lacks gives in the nearest one that has it, so that the code
    /// after one finding is still checked.
    pub(super) fn result_elsewhere(&mut self, call: &ApiCall<'_, 'w>) -> Value<'w> {
        let Owner::Members { classes, .. } = &call.access.owner else { return Value::Unknown };
        let context = self.world.context;
        let Some(library) = classes.iter().find_map(|class| context.library_of(class)) else {
            return Value::Unknown;
        };
        let pinned = self.world;
        let method = |other: &World<'w>| {
            let access = call.access.moved(library.id, pinned, other)?;
            let kind = access.look_up(other).found()?.kind;
            matches!(kind, Some(Kind::Function(_))).then_some(access)
        };
        let lender = nearest_lender(pinned, library.id, Reach::Any, method);
        let Some((other, access)) = lender else { return Value::Unknown };
        let Some(found) = access.look_up(&other).found() else { return Value::Unknown };
        self.result_in(&other, Some((library.id, &other)), call, &access, &found)
    }

    /// The result that `found` declares. `source` is the release that it is borrowed from, if any.
    fn result_in(
        &mut self,
        world: &World,
        source: Option<(LibraryId, &World)>,
        call: &ApiCall<'_, 'w>,
        access: &Access,
        found: &Found,
    ) -> Value<'w> {
        let origin = call.origin().max(if source.is_some() {
            ClassOrigin::Derived
        } else {
            ClassOrigin::Exact
        });
        let mut context = TypeContext { call, parameters: &[], origin, source };
        match (found.kind, call.arguments) {
            (Some(Kind::Attribute(attribute)), None) => self.typed(&attribute.value, &context),
            (Some(Kind::Function(function)), Some(arguments)) => {
                let Some(callee) = Callee::new(world, access, found) else { return Value::Unknown };
                context.parameters = callee.parameters();
                let types = self.return_types(function, callee.is_bound, arguments);
                Value::union(types.into_iter().map(|returned| self.typed(returned, &context)))
            }
            _ => Value::Unknown,
        }
    }

    /// Turns a stored type into a value.
    fn typed(&mut self, stored: &Type, context: &TypeContext<'_, 'w>) -> Value<'w> {
        let mut wrapped = |inner, wrapper| self.typed(inner, context).wrapped(wrapper);
        match stored {
            Type::Unknown => Value::Unknown,
            Type::None => Value::NONE,
            Type::Literal(literal) => Value::Constant(literal.clone(), None)
                .builtin_class()
                .map_or(Value::NONE, Value::Plain),
            // An item of an array of several dimensions is really another array.
            Type::Sequence(inner) => {
                self.typed(inner, context).generalized().wrapped(WrapperKind::Sequence)
            }
            Type::Iterable(inner) => wrapped(inner, WrapperKind::Iterable),
            Type::Mapping(inner) => wrapped(inner, WrapperKind::Mapping),
            Type::Awaitable(inner) => wrapped(inner, WrapperKind::Awaitable),
            Type::ContextManager(inner) => wrapped(inner, WrapperKind::ContextManager),
            Type::Callable(inner) => wrapped(inner, WrapperKind::Callable),
            Type::Instance(class) => self.stored_instance(class, context),
            Type::Receiver => match context.call.receiver {
                // `with` gives the very object. Any other method may give a copy.
                same if context.call.access.name.ends_with("enter__") => same.clone(),
                Value::Instance(..) | Value::OwnInstance(_) => context.call.receiver.copied(),
                class => hints::instance_of(class),
            },
            Type::Class(inner) => self.typed(inner, context).map_objects(hints::class_of),
            Type::Argument(name) => context.argument(name).copied(),
            Type::InstanceOfArgument(name) => hints::instance_of(&context.argument(name)),
            Type::Union(members) => {
                Value::union(members.iter().map(|one| self.typed(one, context)))
            }
            Type::Tuple(items) => {
                Value::Tuple(items.iter().map(|one| self.typed(one, context)).collect())
            }
        }
    }

    fn stored_instance(&mut self, class: &ApiPath, context: &TypeContext) -> Value<'w> {
        if class.module() == "builtins" {
            return hints::plain(class.name());
        }
        if stdlib::has_path(class)
            && (!context.call.access.is_standard() || idioms::has_hint_classes(class.module()))
        {
            return Value::Unknown;
        }
        let path = match context.source {
            Some((library, source)) => moved_class(class, library, source, self.world),
            None => Some(class.clone()),
        };
        match path.and_then(|path| self.world.follow(&path)) {
            Some(Found { kind: Some(Kind::Class(_)), path, .. }) => {
                Value::Instance(path, context.origin)
            }
            _ => Value::Unknown,
        }
    }
}

impl<'w> TypeContext<'_, 'w> {
    /// The value that the call passes for a parameter.
    fn argument(&self, name: &str) -> Value<'w> {
        let Some(arguments) = self.call.arguments else { return Value::Unknown };
        let passed = match self.parameters.iter().enumerate().find(|(_, p)| p.name == name) {
            Some((position, parameter)) => arguments.bound_to(position, name, parameter.kind),
            None => arguments.keyword(name),
        };
        passed.map_or(Value::Unknown, |passed| passed.value.clone())
    }
}
