//! The project's own classes, and what they inherit from libraries.

use std::rc::Rc;

use super::attributes::MemberLookup;
use crate::lifecycle::{ApiPath, Lookup, Symbols, stdlib};
use crate::resolve::access::ClassOrigin;
use crate::resolve::infer::definition::{Mro, OwnDefinition};
use crate::resolve::infer::value::Value;
use crate::resolve::summary::{FunctionStyle, Name, Term, TermId};
use crate::resolve::{Evaluator, Owner};

/// A longer walk through bases is taken for a cycle.
const MAX_BASES: usize = 200;
/// Stands for a base of which nothing is known. No library or table has this path.
const UNKNOWN_BASE: &str = "builtins:?";

#[derive(PartialEq)]
enum Base<'w> {
    Own(OwnDefinition<'w>),
    Foreign(ApiPath),
}

/// The value of `super()` in this method.
pub(super) fn super_in(method: OwnDefinition<'_>) -> Value<'_> {
    let on_instance = method.function().style != FunctionStyle::ClassMethod;
    method.enclosing_class().map_or(Value::Unknown, |class| Value::Super(class, on_instance))
}

impl<'w> Evaluator<'w> {
    pub(in crate::resolve) fn mro(&mut self, class: OwnDefinition<'w>) -> Rc<Mro<'w>> {
        let key = (class.module.id, class.id);
        if let Some(known) = self.mros.get(&key) {
            return known.clone();
        }
        // Each class keeps its last place in a depth-first walk, as in `Symbols::ancestry`.
        let (mut order, mut pending) = (Vec::new(), vec![Base::Own(class)]);
        for step in 0.. {
            let Some(mut base) = pending.pop() else { break };
            if step >= MAX_BASES {
                (base, pending) = (Base::Foreign(ApiPath::new(UNKNOWN_BASE)), Vec::new());
            }
            if let Base::Own(own) = base {
                let bases = own.class().bases.iter().rev();
                pending.extend(bases.filter_map(|&term| as_base(&self.value(own.module, term))));
            }
            order.retain(|seen| *seen != base);
            order.push(base);
        }
        let (mut own, mut foreign) = (Vec::new(), Vec::new());
        for base in order {
            match base {
                Base::Own(class) => own.push((class, !foreign.is_empty())),
                Base::Foreign(path) => foreign.push(path),
            }
        }
        let mro = Rc::new(Mro { own, foreign: foreign.into() });
        self.mros.insert(key, mro.clone());
        mro
    }

    /// A member of one of the project's classes, of its instances, or of `super()`.
    pub(super) fn own_member(&mut self, object: &Value<'w>, name: &Name) -> MemberLookup<'w> {
        let (class, on_instance, skipped) = match *object {
            Value::OwnInstance(class) => (class, true, 0),
            Value::OwnClass(class) => (class, false, 0),
            Value::Super(class, on_instance) => (class, on_instance, 1),
            _ => return MemberLookup::Other(Value::Unknown),
        };
        let receiver = if on_instance { Value::OwnInstance(class) } else { Value::OwnClass(class) };
        if &**name == "__class__" {
            return MemberLookup::Other(Value::OwnClass(class));
        }
        let mro = self.mro(class);
        let own = mro.own.get(skipped..).unwrap_or_default();
        let owner = Owner::Members {
            classes: mro.foreign.clone(),
            on_instance,
            origin: ClassOrigin::Inherited,
        };
        let defined = own.iter().find_map(|&(class, is_late)| {
            Some((class, *class.class().members.get(name)?, is_late))
        });

        let mut values = Vec::new();
        if let Some((definer, term, is_late)) = defined {
            // A foreign class that comes earlier in the order may have the name too.
            if is_late
                && !matches!(
                    self.library_member(owner.clone(), name, &receiver),
                    MemberLookup::Library { lookup: Lookup::Absent(_) | Lookup::Unlisted, .. }
                )
            {
                return MemberLookup::Other(Value::Unknown);
            }
            let is_declared = matches!(definer.module.summary.term(term), Term::Declared { .. });
            let may_be_field = !is_declared && !mro.foreign.is_empty();
            let value = self.value(definer.module, term);
            for one in value.alternatives() {
                values.push(self.bind_member(one, on_instance, may_be_field));
            }
            if is_declared {
                let declared = Value::union(values);
                let assigned = definer.class().assigned.get(name);
                let actual =
                    assigned.map_or(Value::Never, |&term| self.value(definer.module, term));
                let actual = Value::union([actual, self.assigned_outside(class, name)]);
                return MemberLookup::Other(self.with_contradictions(declared, &actual));
            }
        }
        if skipped == 0 {
            for (class, _) in own {
                if let Some(&term) = class.class().assigned.get(name) {
                    values.push(self.value(class.module, term).generalized());
                }
            }
        }
        let is_open = skipped == 0 && own.iter().any(|(class, _)| class.class().is_open);
        if defined.is_some() || !values.is_empty() {
            // A property's setter may convert what it is given.
            if defined.is_none_or(|(definer, term, _)| !is_function(definer, term)) {
                values.push(self.assigned_outside(class, name));
            }
            return MemberLookup::Other(Value::union(values));
        }
        match self.library_member(owner, name, &receiver) {
            MemberLookup::Library { lookup: Lookup::Absent(_) | Lookup::Unlisted, .. }
                if is_open =>
            {
                MemberLookup::Other(Value::Unknown)
            }
            member => member,
        }
    }

    /// What the checked file, or the class's own module, assigns to this attribute of the class's
    /// instances from outside the class.
    fn assigned_outside(&mut self, class: OwnDefinition<'w>, name: &Name) -> Value<'w> {
        let mut modules = vec![self.world.context.file(), class.module];
        modules.dedup();
        let mut values = Vec::new();
        for module in modules {
            for patch in module.summary.patches.get(&Some(name.clone())).into_iter().flatten() {
                let objects = self.value(module, patch.object);
                if !patch.is_temporary
                    && objects.objects().any(|one| *one == Value::OwnInstance(class))
                {
                    values.push(self.value(module, patch.value).generalized());
                }
            }
        }
        Value::union(values)
    }

    /// What reading a class's variable through the class or an instance gives.
    fn bind_member(
        &mut self,
        value: &Value<'w>,
        on_instance: bool,
        may_be_field: bool,
    ) -> Value<'w> {
        match *value {
            Value::OwnFunction(function, _) => match function.function().style {
                FunctionStyle::Property if on_instance => self.own_result(function).generalized(),
                FunctionStyle::Property => Value::Unknown,
                FunctionStyle::Static => value.clone(),
                FunctionStyle::ClassMethod => Value::OwnFunction(function, true),
                _ => Value::OwnFunction(function, on_instance),
            },
            // A library's base class may turn such objects into fields that hold something else.
            Value::Instance(..) | Value::OwnInstance(_) if may_be_field => Value::Unknown,
            Value::Instance(..) | Value::OwnInstance(_) => {
                match self.member(value, &"__get__".into()) {
                    MemberLookup::Library { lookup: Lookup::Found(_), .. }
                    | MemberLookup::Other(Value::OwnFunction(..)) => Value::Unknown,
                    _ => value.generalized(),
                }
            }
            _ => value.generalized(),
        }
    }

    /// Whether an object is an instance of a library's class; `None` if that is unknown.
    pub(in crate::resolve) fn is_instance(
        &mut self,
        object: &Value<'w>,
        class: &ApiPath,
    ) -> Option<bool> {
        let bases = match *object {
            Value::Instance(ref own, _) => Rc::from([own.clone()]),
            Value::OwnInstance(own) => self.mro(own).foreign.clone(),
            _ => return None,
        };
        let ancestry: Vec<_> = bases.iter().flat_map(|base| self.world.ancestry(base)).collect();
        let is_known = |(path, class): &(ApiPath, Option<_>)| {
            class.is_some() || path.as_str() != UNKNOWN_BASE && stdlib::is_module(path.top_level())
        };
        let is_listed = ancestry.iter().any(|(path, _)| path == class);
        // Many of Python's classes are abstract, and count classes that don't inherit from them.
        if !is_listed && stdlib::has_path(class) && class.module() != "builtins" {
            return None;
        }
        (is_listed || ancestry.iter().all(is_known)).then_some(is_listed)
    }
}

fn is_function(class: OwnDefinition, member: TermId) -> bool {
    matches!(class.module.summary.underlying(member), Term::Function(_))
}

/// The base class that a value stands for; `None` for one that adds no members.
fn as_base<'w>(value: &Value<'w>) -> Option<Base<'w>> {
    let path = match (value, value.library_class()) {
        (Value::OwnClass(class), _) => return Some(Base::Own(*class)),
        (Value::Api(_), Some(path)) => path.clone(),
        (Value::External(dotted), _) => match dotted.rsplit_once('.') {
            Some(("builtins", "object") | ("abc", "ABC") | (_, "Generic" | "Protocol")) => {
                return None;
            }
            Some((module, name)) => ApiPath::new(module).child(name),
            None => ApiPath::new(UNKNOWN_BASE),
        },
        _ => ApiPath::new(UNKNOWN_BASE),
    };
    Some(Base::Foreign(path))
}
