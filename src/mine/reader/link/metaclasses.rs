//! What a metaclass does to the classes that it makes.

use super::Linker;
use super::changes::Changes;
use crate::lifecycle::{ApiPath, stdlib};
use crate::mine::reader::outline::{ClassMaking, FunctionOutline};

impl Linker<'_> {
    pub(super) fn add_metaclass(&self, metaclass: &ApiPath, changes: &mut Changes) {
        let lineage = self.lineage(metaclass, 0);
        // `__new__` can call any method of the metaclass on the class that it has made.
        let has_new = lineage.iter().any(|meta| self.kind_at(&meta.child("__new__")).is_some());
        for meta in &lineage {
            let Some(outline) = self.class_at(meta) else {
                // The standard library's other metaclasses have a `__new__` of their own.
                let is_plain = matches!(meta.as_str(), "builtins:type" | "abc:ABCMeta");
                let is_known = stdlib::class_has(meta.as_str(), "").is_some();
                changes.escapes |= !is_known || has_new && !is_plain;
                continue;
            };
            for (name, method) in outline.methods() {
                match (name, &method.class_making) {
                    ("__new__", Some(making)) => {
                        self.add_class_making(meta, making, changes);
                        let mut others = Changes::default();
                        add_side_effects(method, &mut others);
                        for (name, decorator) in &making.wrapped {
                            if self.keeps_keywords(meta, decorator) {
                                others.sets.remove(name);
                            } else {
                                others.sets.insert(name.clone());
                            }
                        }
                        changes.sets.append(&mut others.sets);
                        changes.fills_module |= others.fills_module;
                    }
                    // These methods may make any class at all.
                    ("__new__" | "__prepare__" | "mro", _) => {
                        changes.escapes = true;
                        add_side_effects(method, changes);
                    }
                    _ if name == "__init__" || has_new && takes_the_class(name, method) => {
                        self.add_parameter(&meta.child(name), method, Some(0), changes, 0);
                    }
                    _ => {}
                }
            }
        }
    }

    fn add_class_making(&self, meta: &ApiPath, making: &ClassMaking, changes: &mut Changes) {
        for usage in &making.classes {
            self.add_usage(meta, usage, changes, 0);
        }
        let mut namespace = Changes::default();
        self.add_usage(meta, &making.namespace, &mut namespace, 0);
        changes.sets.append(&mut namespace.keys);
        changes.escapes |= namespace.escapes || namespace.stores_any_key;
    }
}

/// Adds the names that a method sets on any object, since that object may be the class or its
/// namespace.
fn add_side_effects(method: &FunctionOutline, changes: &mut Changes) {
    changes.fills_module |= method.fills_module;
    if let Some(effects) = &method.effects {
        changes.sets.extend(effects.stored_attributes.iter().cloned());
        changes.sets.extend(effects.stored_keys.iter().cloned());
    }
}

/// Whether a metaclass's method is one that `__new__` may call on the new class.
fn takes_the_class(name: &str, method: &FunctionOutline) -> bool {
    !name.starts_with("__") && !method.has_decorator("staticmethod") && !method.is_class_level(name)
}
