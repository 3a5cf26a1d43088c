//! Finds the function that a call of a library's object runs, and the parameter that takes each
//! keyword.

use super::access::{Access, ClassOrigin, Owner, class_at};
use super::aspect::UseState;
use super::world::World;
use crate::lifecycle::{
    Ancestry, ApiPath, Choices, Forward, Found, Function, Kind, MethodBinding, Parameter, Receiver,
    Signature, Symbols, quirks,
};
use crate::syntax::ParameterKind;

/// Keywords are followed through at most this many functions.
const MAX_FORWARDS: usize = 12;

/// A library's function, with what the way to it says about its receiver.
pub(super) struct Callee<'w> {
    world: &'w World<'w>,
    pub(super) found: Found<'w>,
    pub(super) function: &'w Function,
    /// Whether Python passes the first argument itself; `None` if that is unknown.
    pub(super) is_bound: Option<bool>,
    /// The classes in which `self.method` and `super().method` are looked up.
    receiver: Ancestry<'w>,
    /// A metaclass, a `__new__` or an inexact wrapper gets the call first, and may change its
    /// arguments.
    is_intercepted: bool,
}

impl<'w> Callee<'w> {
    /// The function that runs when the object that `access` found is called.
    pub(super) fn new(world: &'w World, access: &Access, found: &Found<'w>) -> Option<Self> {
        let Kind::Function(function) = found.kind? else {
            return Self::constructor(world, &found.path);
        };
        let receiver = access.ancestry(world);
        let is_method = found.path.qualified_name().contains('.');
        let is_bound = match (&access.owner, function.binding) {
            _ if &*access.name == "__new__" => Some(false),
            (_, MethodBinding::Static) => Some(false),
            (_, MethodBinding::Class) | (Owner::Members { on_instance: true, .. }, _) => Some(true),
            // A method that no ancestor has is the metaclass's.
            (Owner::Members { .. }, _) => {
                let class = found.bound_at.parent();
                Some(receiver.iter().all(|(path, _)| Some(path) != class.as_ref()))
            }
            _ => (!is_method).then_some(false),
        };
        Some(Self {
            world,
            found: found.clone(),
            function,
            is_bound,
            receiver,
            is_intercepted: false,
        })
    }

    /// The `__init__` or `__new__` that judges a call of the class. One that names parameters comes
    /// first, and then the nearer in method resolution order.
    pub(super) fn constructor(world: &'w World, class: &ApiPath) -> Option<Self> {
        let has_subclasses = !class_at(world, class)?.subclasses.is_empty();
        let receiver = world.ancestry(class);
        let method = |name| Self::method(world, &receiver, 0, name);
        let rank = |callee: &Self| (!callee.names_parameters(), callee.place_in_ancestry());
        let callee =
            [method("__init__"), method("__new__")].into_iter().flatten().min_by_key(rank)?;
        // `__new__` may choose a subclass, whose `__init__` then gets the arguments.
        let may_switch = has_subclasses
            && callee.found.bound_at.name() == "__init__"
            && method("__new__").is_some();
        Some(Self {
            is_intercepted: may_switch || has_calling_metaclass(world, &receiver),
            ..callee
        })
    }

    /// Looks a method up, without the first `skipped` classes of the ancestry.
    pub(super) fn method(
        world: &'w World,
        receiver: &Ancestry<'w>,
        skipped: usize,
        name: &str,
    ) -> Option<Self> {
        let found = world.member_in(receiver.get(skipped..)?, name, Receiver::Instance).found()?;
        let Kind::Function(function) = found.kind? else { return None };
        let is_bound = Some(function.binding != MethodBinding::Static || name == "__new__");
        Some(Self {
            world,
            found,
            function,
            is_bound,
            receiver: receiver.clone(),
            is_intercepted: false,
        })
    }

    fn names_parameters(&self) -> bool {
        self.parameters().iter().any(|parameter| !parameter.is_variadic())
    }

    fn place_in_ancestry(&self) -> Option<usize> {
        let class = self.found.bound_at.parent()?;
        self.receiver.iter().position(|(path, _)| *path == class)
    }

    pub(super) fn signature(&self) -> Option<&'w Signature> {
        self.function.signature.as_ref()
    }

    /// The parameters that the caller's arguments go to, so without a bound `self`.
    pub(super) fn parameters(&self) -> &'w [Parameter] {
        let all = self.signature().map_or(&[][..], |signature| &signature.parameters);
        match all.split_first() {
            Some((first, rest)) if self.is_bound == Some(true) && is_positional(first) => rest,
            _ => all,
        }
    }

    /// Whether some of the strings that a parameter takes are known.
    pub(super) fn has_choices(&self, name: &str) -> bool {
        self.parameters().iter().any(|one| one.name == name && one.choices.is_some())
    }

    /// The strings that a parameter takes, where they were only observed for another function.
    pub(super) fn shared_choices(&self, name: &str) -> Option<&'w Choices> {
        let source = quirks().source_of_values(&self.found.path, name)?;
        let Kind::Function(function) = self.world.resolve_dotted(source)?.kind? else {
            return None;
        };
        let parameters = &function.signature.as_ref()?.parameters;
        parameters.iter().find(|one| one.name == name)?.choices.as_deref()
    }

    pub(super) fn takes_any_keyword(&self) -> bool {
        self.signature().is_some_and(|signature| signature.has(ParameterKind::DoubleStar))
    }

    /// Whether the signature proves which calls fail.
    pub(super) fn is_exact(&self) -> bool {
        !self.is_intercepted && self.signature().is_some_and(|signature| signature.is_exact)
    }

    /// The state of a call that doesn't fit the signature.
    pub(super) fn failure(&self) -> UseState {
        if self.is_exact() { UseState::Fails(None) } else { UseState::Unknown }
    }

    /// The function that gets the keywords which this one's `**kwargs` collects.
    fn forwarded(&self) -> Option<Self> {
        let (world, receiver) = (self.world, &self.receiver);
        let next = match self.signature()?.forward.as_ref()? {
            Forward::Super => Self::method(
                world,
                receiver,
                self.place_in_ancestry()? + 1,
                self.found.bound_at.name(),
            )?,
            Forward::Method(name) => Self::method(world, receiver, 0, name)?,
            Forward::Callable(path) if !world.leads(&self.found.path, path) => return None,
            Forward::Callable(path) => {
                let found = world.follow(path)?;
                match found.kind? {
                    Kind::Function(function) => {
                        let class = found.bound_at.parent().filter(|parent| !parent.is_module());
                        let receiver =
                            class.map(|class| world.ancestry(&class)).unwrap_or_default();
                        Self {
                            world,
                            found,
                            function,
                            is_bound: None,
                            receiver,
                            is_intercepted: false,
                        }
                    }
                    _ => Self::constructor(world, &found.path)?,
                }
            }
            Forward::Rejected => return None,
        };
        Some(Self { is_intercepted: next.is_intercepted || !self.is_exact(), ..next })
    }

    /// The parameter that takes this keyword, and whether its signature is exact. If no parameter
    /// is known to take it, the error is the state of passing it. `hops` counts the functions that
    /// have passed it on.
    pub(super) fn recipient(
        &self,
        keyword: &str,
        hops: usize,
    ) -> Result<(&'w Parameter, bool), UseState> {
        let signature = self.signature().ok_or(UseState::Unknown)?;
        let takes = |p: &&Parameter| p.is_named(keyword) && p.kind != ParameterKind::PositionalOnly;
        if let Some(parameter) = self.parameters().iter().find(takes) {
            return Ok((parameter, self.is_exact()));
        }
        if !signature.has(ParameterKind::DoubleStar) || signature.forward == Some(Forward::Rejected)
        {
            return Err(self.failure());
        }
        let Some(next) = self.forwarded() else { return Err(UseState::Unknown) };
        if hops >= MAX_FORWARDS {
            return Err(UseState::Unknown);
        }
        next.recipient(keyword, hops + 1)
    }

    /// Every keyword that the callee is known to take, also through `**kwargs`.
    pub(super) fn keywords(self) -> Vec<&'w str> {
        let chain = std::iter::successors(Some(self), Self::forwarded).take(MAX_FORWARDS);
        let parameters = chain.flat_map(|callee| callee.parameters());
        let by_name =
            |p: &&Parameter| matches!(p.kind, ParameterKind::Ordinary | ParameterKind::KeywordOnly);
        parameters.filter(by_name).map(|parameter| parameter.name.as_str()).collect()
    }

    pub(super) fn positional_parameters(&self) -> impl Iterator<Item = &'w Parameter> + use<'w> {
        let all = if self.is_bound.is_some() { self.parameters() } else { &[] };
        all.iter().take_while(|parameter| is_positional(parameter))
    }
}

/// Whether calling the class gives an instance of exactly that class.
pub(super) fn origin_of_instances(world: &World, class: &ApiPath) -> ClassOrigin {
    let ancestry = world.ancestry(class);
    let chooses = world.member_in(&ancestry, "__new__", Receiver::Instance).found().is_some();
    if chooses || has_calling_metaclass(world, &ancestry) {
        ClassOrigin::Returned
    } else {
        ClassOrigin::Exact
    }
}

fn has_calling_metaclass(world: &World, ancestry: &Ancestry) -> bool {
    let metaclass = ancestry.iter().find_map(|(_, class)| (*class)?.metaclass.as_ref());
    metaclass.is_some_and(|class| {
        world.leads(&ancestry[0].0, class)
            && world.member(class, "__call__", Receiver::Instance).found().is_some()
    })
}

fn is_positional(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::PositionalOnly | ParameterKind::Ordinary)
}

impl Access {
    /// The parameters that a call's arguments go to; `None` without a signature.
    pub(crate) fn parameters<'w>(&self, world: &'w World) -> Option<&'w [Parameter]> {
        let callee = Callee::new(world, self, &self.look_up(world).found()?)?;
        let is_known = callee.is_bound.is_some() && callee.function.signature.is_some();
        is_known.then(|| callee.parameters())
    }
}
