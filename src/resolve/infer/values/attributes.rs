//! `object.name`, for every kind of object.

use std::rc::Rc;

use super::results::ApiCall;
use super::versions;
use crate::lifecycle::{Found, Kind, Lookup, Trigger, stdlib};
use crate::resolve::access::{ClassOrigin, ModuleName};
use crate::resolve::arguments::CallArguments;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::value::{Api, Value, WrapperKind};
use crate::resolve::summary::{Name, Term, TermId};
use crate::resolve::{Access, Evaluator, Owner, idioms};

/// The outcome of looking a name up on one object.
pub(in crate::resolve) enum MemberLookup<'w> {
    /// The name is looked up in a library's module or class.
    Library { access: Rc<Access>, lookup: Lookup<'w>, receiver: Value<'w> },
    /// The look-up involves no library, and gives this value.
    Other(Value<'w>),
}

impl<'w> Evaluator<'w> {
    /// Looks a name up in a library, through the cache.
    pub(in crate::resolve) fn look_up(&mut self, access: &Rc<Access>) -> Lookup<'w> {
        let world = self.world;
        self.lookups.entry(access.clone()).or_insert_with(|| access.look_up(world)).clone()
    }

    /// For a term that looks a name up, the outcome on each object that its owner may be.
    pub(in crate::resolve) fn members(
        &mut self,
        module: &'w SourceModule,
        term: &'w Term,
    ) -> Vec<MemberLookup<'w>> {
        let Some((owner, name)) = term.lookup() else { return Vec::new() };
        let owner = match self.operand(module, owner) {
            Value::Unknown => self.item_by_attribute(module, owner, name).unwrap_or(Value::Unknown),
            known => known,
        };
        if owner == Value::NONE {
            return vec![MemberLookup::Other(Value::Unknown)];
        }
        let owner = without_sequences(owner, name);
        let look_up = |one| match term {
            Term::Submodule { .. } => self.submodule(one, name),
            _ => self.member(one, name),
        };
        let members: Vec<_> = owner.objects().map(look_up).collect();
        if members.len() < 2 {
            return members;
        }
        let is_borrowed: Vec<_> =
            members.iter().map(|one| self.is_borrowed(one, &members)).collect();
        let mut kept = Vec::new();
        for (member, is_borrowed) in members.into_iter().zip(is_borrowed) {
            if !is_borrowed {
                kept.push(member);
            }
        }
        kept
    }

    /// The item that `container.name` gives, if the attribute after it, `next`, shows that it is
    /// one.
    ///
    /// A container with `__getattr__` may give its items as attributes, but also anything else.
    /// `next` tells if it is a property of the items, or a member that they have only in other
    /// releases, and no built-in container has it.
    fn item_by_attribute(
        &mut self,
        module: &'w SourceModule,
        term: TermId,
        next: &Name,
    ) -> Option<Value<'w>> {
        let Value::Missing(api) = self.value(module, term) else { return None };
        let is_ordinary = |class| stdlib::class_has(class, next) != Some(false);
        if !matches!(self.attribute(&api.receiver, &"__getattr__".into()), Value::Api(_))
            || api.access.name.starts_with('_')
            || ["builtins:list", "builtins:dict"].into_iter().any(is_ordinary)
        {
            return None;
        }
        let key = CallArguments::implicit([Value::Plain("str")]);
        let item = self.call_method(&api.receiver, "__getitem__", &key).generalized();
        let is_telling = self.attribute(&item, next).objects().any(|one| match one {
            Value::Missing(member) => self.exists_elsewhere(&member.access),
            _ => matches!(one, Value::Instance(..)),
        });
        (is_telling && !self.exists_elsewhere(&api.access)).then_some(item)
    }

    /// Whether only a subclass of the receiver's class has the member, and inherits it from another
    /// alternative. That alternative then stands for both.
    fn is_borrowed(&self, member: &MemberLookup, alternatives: &[MemberLookup]) -> bool {
        let MemberLookup::Library {
            lookup: Lookup::Found(Found { kind: None, bound_at, .. }), ..
        } = member
        else {
            return false;
        };
        let inherits = |one: &MemberLookup| {
            let MemberLookup::Library { access, .. } = one else { return false };
            let class = bound_at.parent();
            access.ancestry(self.world).iter().any(|(path, _)| Some(path) == class.as_ref())
        };
        !inherits(member) && alternatives.iter().any(inherits)
    }

    /// The value of a term that looks a name up.
    pub(super) fn named(&mut self, module: &'w SourceModule, term: &'w Term) -> Value<'w> {
        let members = self.members(module, term);
        Value::union(members.into_iter().map(|member| self.value_of(member)))
    }

    /// The value of a term that isn't called. An unlisted member then comes from `__getattr__`.
    pub(in crate::resolve) fn operand(
        &mut self,
        module: &'w SourceModule,
        term: TermId,
    ) -> Value<'w> {
        let value = self.value(module, term);
        if !value.objects().any(|one| matches!(one, Value::Missing(_))) {
            return value;
        }
        value.map_objects(|one| match one {
            Value::Missing(api) if matches!(api.receiver, Value::Instance(..)) => {
                let name = CallArguments::implicit([Value::Plain("str")]);
                self.call_method(&api.receiver, "__getattr__", &name).generalized()
            }
            Value::Missing(_) => Value::Unknown,
            _ => one.clone(),
        })
    }

    /// The value of `object.name`.
    pub(in crate::resolve) fn attribute(&mut self, object: &Value<'w>, name: &Name) -> Value<'w> {
        let member = self.member(object, name);
        self.value_of(member)
    }

    pub(super) fn library_member(
        &mut self,
        owner: Owner,
        name: &Name,
        receiver: &Value<'w>,
    ) -> MemberLookup<'w> {
        let access = Rc::new(Access { owner, name: name.clone() });
        MemberLookup::Library { lookup: self.look_up(&access), access, receiver: receiver.clone() }
    }

    /// Looks a name up on one object, which is no union.
    pub(in crate::resolve) fn member(
        &mut self,
        object: &Value<'w>,
        name: &Name,
    ) -> MemberLookup<'w> {
        let members = |class: &_, on_instance, origin| Owner::Members {
            classes: Rc::new([Clone::clone(class)]),
            on_instance,
            origin,
        };
        if idioms::INTROSPECTION.contains(&&**name)
            && let Some(taint) = self.library_taint(object)
        {
            return MemberLookup::Other(Value::Tainted(taint));
        }
        let owner = match (object, object.library_class()) {
            (Value::Module(module), _) => Owner::Module(module.clone()),
            (Value::Instance(class, origin), _) => members(class, true, *origin),
            (Value::SomeClass(class), _) => members(class, false, ClassOrigin::Declared),
            (_, Some(class)) => members(class, false, ClassOrigin::Exact),
            (Value::OwnClass(_) | Value::OwnInstance(_) | Value::Super(..), _) => {
                return self.own_member(object, name);
            }
            (Value::OwnModule(own), _) => {
                return MemberLookup::Other(match self.export(own, name) {
                    Some(value) => value,
                    None if self.is_version_flag(name) => Value::Tainted(Taint::Any),
                    None => Value::Unknown,
                });
            }
            (Value::External(dotted), _) => {
                return MemberLookup::Other(self.external_attribute(dotted, name));
            }
            (Value::Version(version, taint), _) => {
                return MemberLookup::Other(versions::attribute(version, taint, name));
            }
            (Value::Unknown, _) if &**name == "__version__" => {
                return MemberLookup::Other(Value::Tainted(Taint::Any));
            }
            _ => return MemberLookup::Other(object.to_unknown()),
        };
        self.library_member(owner, name, object)
    }

    /// An attribute of something in Python, or in a library without data.
    pub(super) fn external_attribute(&mut self, dotted: &str, name: &str) -> Value<'w> {
        match (dotted, name) {
            ("sys", "version_info") => self.version_info(),
            ("sys", "version" | "hexversion")
            | ("platform", "python_version" | "python_version_tuple")
            | ("sysconfig", "get_python_version") => Value::Tainted(Taint::Python),
            (_, "__version__" | "VERSION") => Value::Tainted(Taint::Any),
            _ if !stdlib::is_within_module(dotted) && self.is_version_flag(name) => {
                Value::Tainted(Taint::Any)
            }
            _ => self.external(&[dotted, ".", name].concat()),
        }
    }

    /// The value that a look-up gives.
    pub(super) fn value_of(&mut self, member: MemberLookup<'w>) -> Value<'w> {
        let (access, lookup, receiver) = match member {
            MemberLookup::Library { access, lookup, receiver } => (access, lookup, receiver),
            MemberLookup::Other(value) => return value,
        };
        if let Owner::Module(module) | Owner::Package(module) = &access.owner
            && access.is_standard()
        {
            return self.standard_value(module, &access, lookup, receiver);
        }
        if let Owner::Module(module) = &access.owner
            && idioms::is_version_attribute(&access.name)
            && let Some(version) = self.own_version(module, &access.name, &lookup)
        {
            return version;
        }
        let flag = matches!(access.owner, Owner::Module(_)).then(|| access.name.clone());
        let value = match (lookup, &access.owner) {
            (Lookup::Found(found), _) => self.found_value(access, found, receiver),
            (Lookup::Absent(_) | Lookup::Unlisted, Owner::Members { .. }) => {
                Value::Missing(Rc::new(Api { access, found: None, receiver }))
            }
            (Lookup::Absent(_), _) => Value::Never,
            (Lookup::Unlisted | Lookup::Unknown, _) => Value::Unknown,
        };
        let is_opaque = matches!(value, Value::Unknown | Value::Plain(_) | Value::Instance(..));
        if is_opaque && flag.is_some_and(|name| self.is_version_flag(&name)) {
            return Value::Tainted(Taint::Any);
        }
        value
    }

    fn found_value(
        &mut self,
        access: Rc<Access>,
        found: Found<'w>,
        receiver: Value<'w>,
    ) -> Value<'w> {
        let matters_when_called = found.status.notice().is_some_and(|n| n.trigger == Trigger::Call);
        match (found.kind, &access.owner) {
            (Some(Kind::Module(_)), Owner::Module(parent) | Owner::Package(parent)) => {
                let spelled = [&parent.spelled, ".", &access.name].concat().into();
                Value::Module(ModuleName { path: found.path, spelled })
            }
            // A subclass may put another class there.
            (Some(Kind::Class(_)), _)
                if access.origin() != ClassOrigin::Exact && !matters_when_called =>
            {
                Value::SomeClass(found.path)
            }
            (Some(Kind::Function(_) | Kind::Class(_)), _) => {
                Value::Api(Rc::new(Api { access, found: Some(found), receiver }))
            }
            _ if matters_when_called => {
                Value::Api(Rc::new(Api { access, found: Some(found), receiver }))
            }
            (Some(Kind::Attribute(_)), owner) => {
                let value = self.result_of(&ApiCall::reading(&access, &receiver), &found);
                // Read from the class, a property is not its value; a manager or a constant is.
                match owner {
                    Owner::Members { on_instance: false, .. } => value.generalized(),
                    // Anybody may put an object of their own subclass in a module's variable.
                    Owner::Module(_) if matches!(value, Value::Instance(..)) => value.generalized(),
                    _ => value,
                }
            }
            (None, Owner::Module(_))
                if stdlib::has_path(&found.path)
                    || self.world.context.library_of(&found.path).is_none() =>
            {
                Value::External(found.path.dotted().into())
            }
            _ => Value::Unknown,
        }
    }
}

/// Drops the sequences from a union of objects and sequences, if lists lack the name: the code then
/// expects a single object. A sequence may be an array with names of its own, so the remaining
/// objects' classes are no longer exact.
pub(in crate::resolve) fn without_sequences<'w>(owner: Value<'w>, name: &str) -> Value<'w> {
    let is_sequence = |one: &&Value| matches!(one, Value::Wrapped(WrapperKind::Sequence, _));
    let is_mixed = owner.objects().any(|one| is_sequence(&one))
        && owner.objects().any(|one| !is_sequence(&one));
    if !is_mixed || stdlib::class_has("builtins:list", name) != Some(false) {
        return owner;
    }
    Value::union(owner.objects().filter(|one| !is_sequence(one)).map(Value::generalized))
}
