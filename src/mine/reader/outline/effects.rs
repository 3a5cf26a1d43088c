//! The names that a piece of code may create other than by binding them.

use std::collections::BTreeSet;

use crate::syntax::Node;

#[derive(Default)]
pub(in crate::mine::reader) struct Effects {
    /// Attributes set on anything but `self`, and constant keys stored in dictionaries.
    pub(in crate::mine::reader) stored_attributes: BTreeSet<String>,
    pub(in crate::mine::reader) stored_keys: BTreeSet<String>,
    /// The objects, as spelled, on which attributes with computed names are set.
    pub(in crate::mine::reader) computed_targets: BTreeSet<String>,
    /// Declared with `global`.
    pub(super) global_names: BTreeSet<String>,
    /// It may bind any name in its module: `globals()`, `exec`.
    pub(in crate::mine::reader) edits_globals: bool,
    /// A function adds to `__all__`.
    pub(in crate::mine::reader) edits_exports: bool,
    /// It puts another object in its own place in `sys.modules`, or changes its class.
    pub(in crate::mine::reader) replaces_module: bool,
    /// It makes modules importable that have no file here.
    pub(in crate::mine::reader) edits_import_system: bool,
}

impl Effects {
    pub(super) fn of(code: Node) -> Self {
        let mut effects = Self::default();
        let (mut functions_end, mut harmless_end) = (code.range().start(), code.range().start());
        for node in code.descendants() {
            match node.kind() {
                "function_definition" => {
                    functions_end = functions_end.max(node.range().end());
                    // These only cache or list names that the module gives out anyway.
                    let name = node.field("name").map_or("", Node::text);
                    if matches!(name, "__getattr__" | "__dir__") {
                        harmless_end = harmless_end.max(node.range().end());
                    }
                }
                "subscript"
                    if node.text().starts_with("globals()[") && node.text().contains("__") =>
                {
                    harmless_end = harmless_end.max(node.range().end());
                }
                "subscript" if node.text() == "sys.modules[__name__]" => {
                    effects.edits_globals |= !effects.replaces_module;
                }
                "assignment" | "augmented_assignment" => {
                    for target in node.field("left").into_iter().flat_map(targets) {
                        effects.store(target);
                    }
                }
                "global_statement" => {
                    effects.global_names.extend(node.children().map(|n| n.text().to_owned()));
                }
                "call" if node.range().start() >= harmless_end => {
                    effects.call(node, node.range().start() >= functions_end);
                }
                _ => {}
            }
        }
        effects
    }

    fn store(&mut self, target: Node) {
        if let (Some(object), Some(name)) = (target.field("object"), target.field("attribute")) {
            match name.text() {
                "__dict__" => self.set_computed(object),
                "__class__" => self.replaces_module |= object.text().contains("modules["),
                name if object.text() != "self" => {
                    self.stored_attributes.insert(name.to_owned());
                }
                _ => {}
            }
        } else if let (Some(table), Some(key)) = (target.field("value"), target.field("subscript"))
        {
            match (table.text().rsplit('.').next(), key.string_value()) {
                (Some("modules"), _) if key.text() == "__name__" => self.replaces_module = true,
                (Some("modules"), _) => self.edits_import_system = true,
                (Some("__dict__"), _) => self.set_computed(table.field("object").unwrap_or(table)),
                (_, Some(key)) => drop(self.stored_keys.insert(key)),
                (_, None) => self.set_computed(table),
            }
        } else if target.text() == "__path__" {
            self.edits_import_system = true;
        }
    }

    fn call(&mut self, call: Node, is_outside_functions: bool) {
        let Some(function) = call.field("function") else { return };
        match function.text() {
            "globals" => self.edits_globals = true,
            "locals" | "vars" | "exec" if is_outside_functions => self.edits_globals = true,
            "setattr" | "object.__setattr__" => {
                if let [object, name, ..] = call.arguments()[..] {
                    match name.value().string_value() {
                        Some(name) => drop(self.stored_attributes.insert(name)),
                        None => self.set_computed(object.value()),
                    }
                }
            }
            name if name.starts_with("__all__.") => self.edits_exports |= !is_outside_functions,
            name if name.ends_with(".update") => {
                let table = name.trim_end_matches(".update");
                let object = table.trim_end_matches(".__dict__");
                self.computed_targets.insert(object.trim_start_matches("vars(").replace(')', ""));
            }
            name => {
                self.edits_import_system |= name.contains("meta_path.")
                    || name.starts_with("__path__.")
                    || name.ends_with("modules.setdefault")
                    || name.ends_with("declare_namespace");
            }
        }
    }

    fn set_computed(&mut self, object: Node) {
        self.computed_targets.insert(object.text().chars().take(80).collect());
    }
}

/// The parts of an assignment's left side.
pub(super) fn targets(left: Node) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), vec![left]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "attribute" | "subscript" => found.push(node),
            _ => pending.extend(node.children()),
        }
    }
    found
}
