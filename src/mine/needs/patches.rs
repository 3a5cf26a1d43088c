//! What a file may set in the modules that it imports, wherever and whenever it does so.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::bindings::imports;
use crate::mine::files::ModuleFiles;
use crate::syntax::{Node, NodeKind};

#[derive(Default)]
pub(super) struct Stores {
    /// Dotted names. A last part of `*` stands for any name.
    pub(super) patched: BTreeSet<String>,
    /// The attributes that are set on anything else, such as `self`.
    pub(super) attributes: BTreeSet<String>,
    /// The names of `global` statements.
    pub(super) globals: Vec<String>,
    /// Whether the file writes to `globals()` or the like, and so may rebind any name.
    pub(super) edits_globals: bool,
}

/// All that each name is imported as, in any scope.
type Imported<'t> = FxHashMap<&'t str, Vec<String>>;

impl Stores {
    pub(super) fn of(root: Node, module: &ModuleFiles) -> Self {
        let mut imported = Imported::default();
        for statement in root.descendants().filter(|node| node.kind().is_import()) {
            for (name, path) in imports(statement, module).into_iter().filter_map(|one| one.binds) {
                imported.entry(name).or_default().push(path.dotted());
            }
        }
        let mut stores = Self::default();
        for node in root.descendants() {
            match node.kind() {
                NodeKind::GlobalStatement => {
                    stores.globals.extend(node.children().map(|name| name.text().to_owned()));
                }
                NodeKind::Assignment => {
                    node.bound_target().into_iter().for_each(|one| stores.store(one, &imported));
                }
                NodeKind::Call => stores.call(node, &imported),
                NodeKind::Attribute if node.text().ends_with(".__dict__") => {
                    node.attribute_object()
                        .into_iter()
                        .for_each(|of| stores.set(of, "*", &imported));
                }
                _ => {}
            }
        }
        stores
    }

    fn store(&mut self, target: Node, imported: &Imported) {
        if let Some(attribute) = target.as_attribute() {
            self.set(attribute.object, attribute.name.text(), imported);
        } else if let Some(item) = target.as_subscript() {
            if is_module_table(item.object) {
                self.patched.extend(item.index.string_value());
            }
            self.edits_globals |= item.object.text() == "globals()";
        } else {
            target.children().for_each(|part| self.store(part, imported));
        }
    }

    fn call(&mut self, call: Node, imported: &Imported) {
        let Some(callee) = call.callee() else { return };
        let argument = |at: usize| call.arguments().get(at).map(|one| one.value());
        match callee.text() {
            "setattr" | "vars" => {
                let name = argument(1).and_then(Node::string_value);
                if let Some(object) = argument(0) {
                    self.set(object, name.as_deref().unwrap_or("*"), imported);
                }
            }
            "globals().update" => self.edits_globals = true,
            "sys.modules.setdefault" => {
                self.patched.extend(argument(0).and_then(Node::string_value))
            }
            _ => {}
        }
    }

    fn set(&mut self, object: Node, name: &str, imported: &Imported) {
        // `sys.modules["numpy"].float = float`
        if let Some(item) = object.as_subscript()
            && is_module_table(item.object)
        {
            self.patched.extend(item.index.string_value().map(|owner| format!("{owner}.{name}")));
            return;
        }
        let parts = object.dotted_name().unwrap_or_default();
        let Some(heads) = parts.first().and_then(|head| imported.get(head)) else {
            self.attributes.insert(name.to_owned());
            return;
        };
        for head in heads {
            self.patched.insert([&[head.as_str()], &parts[1..], &[name]].concat().join("."));
        }
    }
}

fn is_module_table(node: Node) -> bool {
    node.text().ends_with("sys.modules")
}
