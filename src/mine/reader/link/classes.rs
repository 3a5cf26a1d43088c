//! Builds a class, and finds the members that its body doesn't bind.

use std::collections::BTreeMap;

use super::changes::Changes;
use super::layers::DecoratorLayer;
use super::roles::DecoratorRole;
use super::{Linked, Linker};
use crate::lifecycle::{
    ApiPath, Attribute, Class, Function, Kind, Status, Symbol, Trigger, Type, stdlib,
};
use crate::mine::draft::Presence;
use crate::mine::messages::{self, has_any};
use crate::mine::reader::outline::{ClassOutline, DefinitionKind, Expr};

const UNNAMED: &str = "?:?";

impl Linker<'_> {
    pub(super) fn class(
        &self,
        path: &ApiPath,
        outline: &ClassOutline,
        is_ambiguous: bool,
    ) -> (Symbol, Vec<Linked>) {
        let scope = path.parent().unwrap_or_else(|| path.clone());
        let is_stub = self.outline(path).is_none_or(|module| module.is_stub);
        let sets_computed = |receiver: &str| {
            // These methods only copy attributes that were set in some other way.
            let passes_on = |name| has_any(name, &["state", "copy", "__setattr__"]);
            let methods = outline.methods().filter(|(name, _)| !passes_on(name));
            methods
                .filter_map(|(_, m)| m.effects.as_ref())
                .any(|e| e.computed_targets.contains(receiver))
        };
        let sets_on_own_class =
            outline.methods().filter_map(|(_, m)| m.effects.as_ref()).any(|e| {
                ["self.__class__", "type(self)"].iter().any(|own| e.computed_targets.contains(*own))
            });
        let has_hook =
            ["__getattr__", "__getattribute__"].iter().any(|m| outline.scope.contains_key(*m));
        let mut assigned = outline.methods().flat_map(|(_, method)| &method.attributes);
        let changes_class = assigned.any(|attribute| attribute.name == "__class__");
        let mut on_instances = Changes::default();
        for (name, method) in outline.methods().filter(|(name, _)| *name == "__init__") {
            self.add_parameter(&path.child(name), method, Some(0), &mut on_instances, 0);
        }
        // A metaclass's instances are classes, which may have any names.
        let is_metaclass = self
            .lineage(path, 0)
            .iter()
            .any(|base| matches!(base.as_str(), "builtins:type" | "abc:ABCMeta"));
        let bases = outline.bases.iter().map(|base| self.base(&scope, base));
        let mut class = Class {
            bases: bases.filter(|base| base.as_str() != "builtins:object").collect(),
            metaclass: outline.metaclass.as_ref().map(|metaclass| self.base(&scope, metaclass)),
            is_open: is_ambiguous
                || is_stub
                || outline.is_dynamic
                || sets_computed("cls")
                || sets_on_own_class,
            has_open_instances: has_hook
                || changes_class
                || is_metaclass
                || on_instances.sets_computed
                || sets_computed("self"),
            ..Class::default()
        };
        // The competing definition may have other bases.
        class.bases.extend(is_ambiguous.then(|| ApiPath::new(UNNAMED)));
        // A base that has no name may share ancestors with the others, and so hide what they
        // inherit.
        class.bases.sort_by_key(|base| base.as_str() != UNNAMED);
        let mut members = self.instance_attributes(path, outline);
        let mut status = declared_status(path.name(), outline);
        // Decorators in the style of `dataclass` write a constructor, and a competing definition
        // has its own.
        let mut hides_constructor = is_ambiguous;
        for decorator in &outline.decorators {
            if self.role(&scope, decorator) == DecoratorRole::Deprecates {
                status = self.decorator_status(&scope, decorator, path.name());
                continue;
            }
            let writes_one = |layer: &DecoratorLayer| match layer {
                DecoratorLayer::Standard(decorator) => decorator.name() == "dataclass",
                DecoratorLayer::Usage(scope, usage) => {
                    let mut changes = Changes::default();
                    self.add_usage(scope, usage, &mut changes, 0);
                    changes.escapes
                        || changes.sets_computed
                        || ["__init__", "__dataclass_fields__"]
                            .iter()
                            .any(|name| changes.sets.contains(*name))
                }
                DecoratorLayer::Events(..) => false,
                DecoratorLayer::Property | DecoratorLayer::Wrapper(_) | DecoratorLayer::Unknown => {
                    true
                }
            };
            hides_constructor |= self.layers(&scope, decorator).iter().any(writes_one);
        }
        let class_level = outline.methods().filter(|(name, method)| method.is_class_level(name));
        for (_, method) in class_level {
            let names = method.attributes.iter().map(|attribute| &attribute.name);
            members.extend(names.map(|name| uncertain(path.child(name))));
        }
        if hides_constructor {
            let signature = if is_ambiguous { None } else { self.dataclass_constructor(path) };
            let constructor =
                Symbol::new(Kind::Function(Function { signature, ..Function::default() }));
            let linked = Linked::new(path.child("__init__"), constructor);
            members.push(Linked { presence: Presence::Supplied, ..linked });
        }
        if let Some(DefinitionKind::Variable { value: Some(slots), .. }) =
            self.kind_at(&path.child("__slots__"))
        {
            let names = self.strings(path, slots).or(slots.as_str().map(|name| vec![name.into()]));
            class.is_open |= names.is_none();
            members.extend(names.iter().flatten().map(|name| uncertain(path.child(name))));
        }
        (Symbol { kind: Kind::Class(class), status }, members)
    }

    /// The classes that are only declared in a stub, or that another branch defines too.
    pub(super) fn unread_classes(&self) -> impl Iterator<Item = &ApiPath> {
        let is_unread = |path: &&ApiPath| {
            self.class_at(path).is_some()
                && (self.is_ambiguous(path)
                    || self.outline(path).is_none_or(|module| module.is_stub))
        };
        self.entries.keys().filter(is_unread)
    }

    /// A base that can't be named gets a path that leads nowhere, which opens the class.
    pub(super) fn base(&self, scope: &ApiPath, base: &Expr) -> ApiPath {
        let named = if matches!(base, Expr::Call(_)) { None } else { base.head() };
        let path = named.and_then(|name| self.resolve_surely(scope, name));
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
            path => path.unwrap_or_else(|| ApiPath::new(UNNAMED)),
        }
    }

    fn instance_attributes(&self, path: &ApiPath, outline: &ClassOutline) -> Vec<Linked> {
        let mut types: BTreeMap<&str, (Option<Type>, Vec<Type>)> = BTreeMap::new();
        for (name, method) in outline.methods().filter(|(name, m)| !m.is_class_level(name)) {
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

/// The status that a class announces in an attribute of its own, which a framework's checks read.
/// One that is called removed can still be made, for old data, so it is only deprecated too.
fn declared_status(name: &str, class: &ClassOutline) -> Status {
    for (attribute, definition) in &class.scope {
        if let DefinitionKind::Variable { value: Some(Expr::Dict(rows)), .. } = &definition.kind
            && has_any(attribute, &["deprecat", "removed"])
        {
            let texts: Vec<_> = rows.iter().filter_map(|(_, text)| text.as_str()).collect();
            let is_about_it = |text: &&str| {
                let subject = text.split(" is ").next().and_then(|s| s.split(" has ").next());
                subject.is_some_and(|subject| subject.rsplit('.').next() == Some(name))
            };
            if texts.iter().any(is_about_it) {
                return Status::Deprecated(messages::notice(Trigger::Call, &texts.join(" "), name));
            }
        }
    }
    Status::Present
}

fn uncertain(path: ApiPath) -> Linked {
    let symbol = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
    Linked { presence: Presence::Supplied, ..Linked::new(path, symbol) }
}
