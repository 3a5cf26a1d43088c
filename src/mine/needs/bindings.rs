//! The names that a scope binds. One that is bound in two ways, or only sometimes, means nothing.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::certain::{certain_block, fixed_condition};
use crate::lifecycle::ApiPath;
use crate::mine::files::{ModuleFiles, absolute_module};
use crate::syntax::{Node, NodeKind};

#[derive(Clone, PartialEq)]
pub(super) enum Meaning {
    Imported(ApiPath),
    /// A `def` or a `class`.
    Defined,
    Unknown,
}

#[derive(Default)]
pub(super) struct Bindings {
    /// Each name, with how many star imports come before it.
    pub(super) names: FxHashMap<String, (Meaning, usize)>,
    /// The modules of `import *`, each with whether that surely runs.
    pub(super) stars: Vec<(ApiPath, bool)>,
}

/// One name of an import statement.
pub(super) struct Import<'t> {
    pub(super) node: Node<'t>,
    /// What is imported.
    pub(super) path: ApiPath,
    /// The name that is bound, and to what. A star import has none.
    pub(super) binds: Option<(&'t str, ApiPath)>,
}

pub(super) fn imports<'t>(statement: Node<'t>, module: &ModuleFiles) -> Vec<Import<'t>> {
    let mut all = Vec::new();
    let Some(import) = statement.as_from_import() else {
        for one in statement.imported_names() {
            let path = ApiPath::new(one.name.module_name());
            let binds = match one.alias {
                Some(alias) => Some((alias.text(), path.clone())),
                None => one.name.first_child().map(|top| (top.text(), ApiPath::new(top.text()))),
            };
            all.push(Import { node: one.name, path, binds });
        }
        return all;
    };
    let from = import.module.map(Node::module_name);
    let source = absolute_module(&module.name, module.is_package, import.level, from);
    for one in import.names {
        let path = source.child(one.name.text());
        let binds = Some((one.alias.unwrap_or(one.name).text(), path.clone()));
        all.push(Import { node: one.name, path, binds });
    }
    if import.is_star {
        all.push(Import { node: statement, path: source, binds: None });
    }
    all
}

impl Bindings {
    pub(super) fn of(block: Node, module: &ModuleFiles) -> Self {
        let mut bindings = Self::default();
        bindings.add_block(block, true, module);
        bindings
    }

    pub(super) fn get(&self, name: &str) -> Option<&Meaning> {
        self.names.get(name).map(|(meaning, _)| meaning)
    }

    pub(super) fn bind(&mut self, name: &str, meaning: Meaning) {
        match self.names.entry(name.to_owned()) {
            Entry::Occupied(known) if known.get().0 == meaning => {}
            Entry::Occupied(mut known) => known.get_mut().0 = Meaning::Unknown,
            Entry::Vacant(place) => drop(place.insert((meaning, self.stars.len()))),
        }
    }

    fn add_block(&mut self, block: Node, is_certain: bool, module: &ModuleFiles) {
        let meant = |meaning| if is_certain { meaning } else { Meaning::Unknown };
        for statement in block.children() {
            if statement.kind().is_import() {
                for import in imports(statement, module) {
                    match import.binds {
                        Some((name, path)) => self.bind(name, meant(Meaning::Imported(path))),
                        None => self.stars.push((import.path, is_certain)),
                    }
                }
            } else if let Some(name) = statement.undecorated().definition_name() {
                self.bind(name.text(), meant(Meaning::Defined));
            } else if fixed_condition(statement).is_some() {
                if let Some(branch) = certain_block(statement) {
                    self.add_block(branch, is_certain, module);
                }
            } else {
                self.add_statement(statement, is_certain, module);
            }
        }
    }

    fn add_statement(&mut self, statement: Node, is_certain: bool, module: &ModuleFiles) {
        let certain = if is_certain { certain_block(statement) } else { None };
        let mut pending = vec![statement];
        while let Some(node) = pending.pop() {
            match node.kind() {
                NodeKind::Block => self.add_block(node, Some(node) == certain, module),
                NodeKind::AsPatternTarget | NodeKind::CasePattern => self.add_target(node),
                NodeKind::NamedExpression | NodeKind::TypeAliasStatement => {
                    node.first_child().into_iter().for_each(|name| self.add_target(name));
                    pending.extend(node.children());
                }
                _ => {
                    node.bound_target().into_iter().for_each(|target| self.add_target(target));
                    pending.extend(node.children());
                }
            }
        }
    }

    fn add_target(&mut self, target: Node) {
        match target.kind() {
            NodeKind::Identifier => self.bind(target.text(), Meaning::Unknown),
            NodeKind::Attribute | NodeKind::Subscript => {}
            _ => target.children().for_each(|part| self.add_target(part)),
        }
    }
}
