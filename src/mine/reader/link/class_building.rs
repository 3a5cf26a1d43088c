//! What decorators, metaclasses, bases and descriptors do to a class while it is built.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::changes::Changes;

use super::layers::DecoratorLayer;
use super::{Linker, NameEntry};
use crate::lifecycle::{ApiPath, quirks, stdlib};
use crate::mine::draft::SurfaceDraft;
use crate::mine::reader::outline::{ClassOutline, DefinitionKind};

/// The standard library's decorators that give back the class.
const KEEP_THE_CLASS: [&str; 12] = [
    "dataclass",
    "dataclass_transform",
    "deprecated",
    "disjoint_base",
    "final",
    "global_enum",
    "register",
    "runtime_checkable",
    "total_ordering",
    "type_check_only",
    "unique",
    "verify",
];

impl Linker<'_> {
    pub(super) fn apply_class_building(&self, draft: &mut SurfaceDraft) {
        let changes = |(path, _): (&ApiPath, &NameEntry)| {
            let class = self.class_at(path)?;
            Some((path.clone(), self.own_changes(path, class), self.inherited_changes(path)))
        };
        let all: Vec<_> = self.entries.par_iter().filter_map(changes).collect();
        let overwritten: FxHashSet<_> =
            all.iter().filter(|(_, own, _)| own.overwrites).map(|(path, ..)| path).collect();
        for (path, own, inherited) in &all {
            own.apply(path, draft);
            // The base with the hook already has these names, so only overrides need marking.
            for name in inherited.names(path, draft) {
                draft.doubt_signature(&path.child(&name));
            }
            if self.lineage(path, 0).iter().any(|class| overwritten.contains(class)) {
                // A computed name may replace any ordinary method. Special ones are set by name.
                let methods = self.class_at(path).into_iter().flat_map(ClassOutline::methods);
                for (name, _) in methods.filter(|(name, _)| !name.starts_with("__")) {
                    draft.doubt_signature(&path.child(name));
                }
            }
        }
    }

    fn own_changes(&self, path: &ApiPath, class: &ClassOutline) -> Changes {
        let mut changes = Changes::default();
        let Some(scope) = path.parent() else { return changes };
        for decorator in &class.decorators {
            let named = decorator.head().and_then(|name| self.resolve_surely(&scope, name));
            let named = named.map(|named| named.dotted()).unwrap_or_default();
            if quirks().adds_members.contains(&named) {
                changes.sets_computed = true;
                continue;
            }
            if quirks().fills_placeholders.contains(&named) {
                let placeholders = class.methods().filter(|(_, method)| method.is_empty);
                changes.sets.extend(placeholders.map(|(name, _)| name.to_owned()));
                continue;
            }
            let layers = self.layers(&scope, decorator);
            let is_replaced = layers.iter().any(|layer| match layer {
                DecoratorLayer::Standard(decorator) => !KEEP_THE_CLASS.contains(&decorator.name()),
                DecoratorLayer::Usage(..) | DecoratorLayer::Events(..) => false,
                DecoratorLayer::Unknown | DecoratorLayer::Property | DecoratorLayer::Wrapper(_) => {
                    true
                }
            });
            changes.escapes |= is_replaced;
            self.add_layers(&layers, &mut changes, 0);
            if is_replaced {
                changes.sets.extend(class.methods().map(|(name, _)| name.to_owned()));
            }
        }
        if self.is_ambiguous(path) {
            changes.sets.extend(class.methods().map(|(name, _)| name.to_owned()));
        }
        self.add_hooks(path, class, &mut changes);

        // Class methods and descriptors pass the class around in ordinary use, so only their
        // writes count, and not that it escapes.
        let mut lesser = Changes::default();
        for (name, method) in class.methods().filter(|(name, m)| m.is_class_level(name)) {
            self.add_parameter(&path.child(name), method, Some(0), &mut lesser, 0);
        }
        changes.overwrites |= lesser.overwrites;
        for descriptor in class.scope.keys().filter_map(|name| self.class_of(&path.child(name))) {
            for (hook, owner) in [("self.__set_name__", 1), ("self.__get__", 2)] {
                if let Some((hook, method)) = self.function_named(&descriptor, hook) {
                    self.add_parameter(&hook, method, Some(owner), &mut lesser, 0);
                }
            }
        }
        changes.sets.append(&mut lesser.sets);
        changes.templates.append(&mut lesser.templates);
        changes.sets_computed |= lesser.sets_computed;
        changes
    }

    fn inherited_changes(&self, path: &ApiPath) -> Changes {
        let mut changes = Changes::default();
        for base in self.lineage(path, 0).iter().skip(1) {
            if let Some(class) = self.class_at(base) {
                self.add_hooks(base, class, &mut changes);
            } else if base.module() == "enum" {
                // An enum's constructor builds its members; calling the class looks one up instead.
                changes.sets.extend(["__init__", "__new__"].map(String::from));
                let names = self.class_at(path).into_iter().flat_map(|class| &class.scope);
                let members =
                    names.filter(|(_, one)| matches!(one.kind, DefinitionKind::Variable { .. }));
                changes.sets.extend(members.map(|(name, _)| name.clone()));
            }
        }
        // An unknown base's metaclass decides how a function from outside the class binds.
        if !self.has_plain_bases(path) {
            let names = self.class_at(path).into_iter().flat_map(|class| class.scope.keys());
            let is_borrowed = |name: &&String| {
                self.function_named(path, name)
                    .is_some_and(|(home, _)| home.parent().as_ref() != Some(path))
            };
            changes.sets.extend(names.filter(is_borrowed).cloned());
        }
        changes
    }

    /// What the class's `__init_subclass__` and its metaclass do to each subclass.
    pub(super) fn add_hooks(&self, path: &ApiPath, class: &ClassOutline, changes: &mut Changes) {
        let hook = path.child("__init_subclass__");
        match self.kind_at(&hook) {
            Some(DefinitionKind::Function(method)) => {
                self.add_parameter(&hook, method, Some(0), changes, 0)
            }
            other => changes.escapes |= other.is_some(),
        }
        if let (Some(metaclass), Some(scope)) = (&class.metaclass, path.parent()) {
            self.add_metaclass(&self.base(&scope, metaclass), changes);
        }
    }

    /// Whether each base is a known class, so that methods bind in the usual way.
    pub(super) fn has_plain_bases(&self, class: &ApiPath) -> bool {
        self.lineage(class, 0).iter().all(|path| match (self.class_at(path), path.parent()) {
            (Some(outline), Some(scope)) => outline.bases.iter().all(|base| {
                let base = self.base(&scope, base);
                self.class_at(&base).is_some() || stdlib::class_has(base.as_str(), "").is_some()
            }),
            _ => true,
        })
    }
}
