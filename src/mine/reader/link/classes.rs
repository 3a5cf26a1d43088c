//! Builds a class, and finds the members that its body doesn't bind.

use std::collections::BTreeMap;

use super::decorators::Role;
use super::{Entry, Linked, Linker};
use crate::lifecycle::{ApiPath, Attribute, Class, Function, Kind, Status, Symbol, Type, stdlib};
use crate::mine::draft::Presence;
use crate::mine::messages::{has_any, is_identifier};
use crate::mine::reader::outline::{ClassOutline, Effects, Expr, FunctionOutline, What};

impl Linker<'_> {
    pub(super) fn class(
        &self,
        path: &ApiPath,
        outline: &ClassOutline,
        has_rival: bool,
    ) -> (Symbol, Vec<Linked>) {
        let scope = path.parent().unwrap_or_else(|| path.clone());
        let is_stub = self.outline(path).is_none_or(|module| module.is_stub);
        let sets_computed = |receiver: &str| {
            // These pass on names that were set some other way.
            let passes_on = |name| has_any(name, &["state", "copy", "__setattr__"]);
            let methods = outline.methods().filter(|(name, _)| !passes_on(name));
            methods
                .filter_map(|(_, m)| m.effects.as_ref())
                .any(|e| e.computed_targets.contains(receiver))
        };
        let has_hook =
            ["__getattr__", "__getattribute__"].iter().any(|m| outline.scope.contains_key(*m));
        let mut assigned = outline.methods().flat_map(|(_, method)| &method.attributes);
        let changes_class = assigned.any(|attribute| attribute.name == "__class__");
        let bases = outline.bases.iter().map(|base| self.base(&scope, base));
        let mut class = Class {
            bases: bases.filter(|base| base.as_str() != "builtins:object").collect(),
            metaclass: outline.metaclass.as_ref().map(|metaclass| self.base(&scope, metaclass)),
            is_open: has_rival || is_stub || outline.is_dynamic || sets_computed("cls"),
            has_open_instances: has_hook || changes_class || sets_computed("self"),
            ..Class::default()
        };
        let mut members = self.instance_attributes(path, outline);
        let mut status = Status::Present;
        let mut modifiers: Vec<&Effects> = Vec::new();
        // Decorators in the style of `dataclass` write a constructor, and a rival has its own.
        let mut hides_constructor = has_rival;
        for decorator in &outline.decorators {
            if self.role(&scope, decorator) == Role::Deprecates {
                status = Status::Deprecated(self.decorator_notice(&scope, decorator, path.name()));
                continue;
            }
            let name = decorator.head().unwrap_or_default();
            let is_standard =
                self.resolve(&scope, name).is_some_and(|p| stdlib::is_module(p.top_level()));
            match self.function_named(&scope, name) {
                Some((_, function)) if !function.wrapper.alters_arguments => {
                    modifiers.extend(function.effects.as_deref());
                    let delegates =
                        function.returned.iter().any(|value| matches!(value, Expr::Call(_)));
                    class.is_open |= delegates;
                    hides_constructor |= delegates || function.effects.is_some();
                }
                _ => {
                    class.is_open |= !is_standard;
                    hides_constructor = true;
                }
            }
        }
        for metaclass in class.metaclass.iter().flat_map(|metaclass| self.lineage(metaclass, 0)) {
            match self.class_at(&metaclass) {
                Some(meta) => {
                    modifiers.extend(meta.methods().filter_map(|(_, m)| m.effects.as_deref()))
                }
                None => class.is_open |= stdlib::class_has(metaclass.as_str(), "").is_none(),
            }
        }
        let class_level = outline.methods().filter(|(name, method)| is_class_level(name, method));
        for (_, method) in class_level {
            let names = method.attributes.iter().map(|attribute| &attribute.name);
            members.extend(names.map(|name| uncertain(path.child(name))));
        }
        for effects in modifiers {
            class.is_open |= !effects.computed_targets.is_empty();
            let names = effects.stored_attributes.iter().chain(&effects.stored_keys);
            members
                .extend(names.filter(|n| is_identifier(n)).map(|name| uncertain(path.child(name))));
        }
        if hides_constructor {
            let signature = self.dataclass_constructor(path).filter(|_| !has_rival);
            let constructor =
                Symbol::new(Kind::Function(Function { signature, ..Function::default() }));
            let linked = Linked::new(path.child("__init__"), constructor);
            members.push(Linked { presence: Presence::Supplied, ..linked });
        }
        if let Some(What::Variable { value: Some(slots), .. }) = self.what(&path.child("__slots__"))
        {
            let names = self.strings(path, slots).or(slots.as_str().map(|name| vec![name.into()]));
            class.is_open |= names.is_none();
            members.extend(names.iter().flatten().map(|name| uncertain(path.child(name))));
        }
        (Symbol { kind: Kind::Class(class), status }, members)
    }

    /// The classes that are only declared in a stub, or that another branch defines too.
    pub(super) fn unread_classes(&self) -> impl Iterator<Item = &ApiPath> {
        let is_unread = |(path, entry): &(&ApiPath, &Entry)| {
            matches!(entry, Entry::Defined(class) if matches!(class.what, What::Class(_))
                && (class.has_rival || self.outline(path).is_none_or(|module| module.is_stub)))
        };
        self.entries.iter().filter(is_unread).map(|(path, _)| path)
    }

    /// A base that can't be named gets a path that leads nowhere, which opens the class.
    fn base(&self, scope: &ApiPath, base: &Expr) -> ApiPath {
        let named = base.head().filter(|_| !matches!(base, Expr::Call(_)));
        let path = named.and_then(|name| self.resolve(scope, name));
        match path {
            Some(path) if matches!(path.module(), "typing" | "typing_extensions") => {
                let name = path.name();
                let real = [
                    format!("typing:{name}"),
                    format!("builtins:{}", name.to_lowercase()),
                    format!("collections.abc:{name}"),
                ];
                real.into_iter()
                    .find(|real| stdlib::class_has(real, "").is_some())
                    .map_or(path, ApiPath::new)
            }
            path => path.unwrap_or_else(|| ApiPath::new("?:?")),
        }
    }

    fn instance_attributes(&self, path: &ApiPath, outline: &ClassOutline) -> Vec<Linked> {
        let mut types: BTreeMap<&str, (Option<Type>, Vec<Type>)> = BTreeMap::new();
        for (name, method) in outline.methods().filter(|(name, m)| !is_class_level(name, m)) {
            let place = path.child(name);
            for attribute in &method.attributes {
                let (declared, assigned) = types.entry(&attribute.name).or_default();
                match &attribute.annotation {
                    Some(annotation) if declared.is_none() => {
                        *declared = Some(self.annotation(&place, annotation, None));
                    }
                    _ => assigned.push(self.infer(&place, &attribute.value, 0)),
                }
            }
        }
        let linked = |(name, (declared, assigned)): (&str, (Option<Type>, Vec<Type>))| {
            let value = declared.unwrap_or_else(|| Type::union(assigned));
            // Only None was seen because the real value is set from outside.
            let value = if value == Type::None { Type::Unknown } else { value };
            let kind = Kind::Attribute(Attribute { value, only_on_instances: true });
            Linked {
                presence: Presence::Supplied,
                ..Linked::new(path.child(name), Symbol::new(kind))
            }
        };
        types.into_iter().map(linked).collect()
    }
}

/// Whether the method's first parameter is the class.
fn is_class_level(name: &str, method: &FunctionOutline) -> bool {
    matches!(name, "__init_subclass__" | "__new__")
        || method.decorators.iter().any(|decorator| decorator.last_name() == "classmethod")
}

fn uncertain(path: ApiPath) -> Linked {
    let symbol = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
    Linked { presence: Presence::Supplied, ..Linked::new(path, symbol) }
}
