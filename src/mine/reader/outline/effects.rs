//! The names that a piece of code may create other than by binding them.

use std::collections::BTreeSet;

use text_size::TextRange;

use super::Template;
use super::targets::targets;
use super::usage::is_only_read;
use crate::syntax::{Argument, AttributeExpr, Node, NodeKind};

#[derive(Default)]
pub(in crate::mine::reader) struct Effects {
    /// Attributes set on anything but `self`, and constant keys stored in dictionaries.
    pub(in crate::mine::reader) stored_attributes: BTreeSet<String>,
    pub(in crate::mine::reader) stored_keys: BTreeSet<String>,
    /// The source text of each object on which attributes with computed names are set.
    pub(in crate::mine::reader) computed_targets: BTreeSet<String>,
    /// Some of the `computed_targets`, each with the pattern that the names follow.
    pub(in crate::mine::reader) templates: BTreeSet<(String, Template)>,
    /// The source text of an object, with an attribute that is set on it.
    pub(in crate::mine::reader) patches: BTreeSet<(String, String)>,
    /// The source text of each list, set or dictionary that something is added to.
    pub(in crate::mine::reader) changed_tables: BTreeSet<String>,
    /// Each loop variable, with a name that it stands for in turn.
    pub(in crate::mine::reader) aliases: BTreeSet<(String, String)>,
    /// The modules that the code takes from `sys.modules`, or replaces there, by a constant name.
    pub(in crate::mine::reader) taken_modules: BTreeSet<String>,
    /// The names that are declared with `global`.
    pub(super) global_names: BTreeSet<String>,
    /// The code may bind any name in its module, as with `globals()` or `exec`.
    pub(in crate::mine::reader) edits_globals: bool,
    /// A function adds to `__all__`.
    pub(in crate::mine::reader) edits_exports: bool,
    /// The module puts another object in its own place in `sys.modules`, or changes its own class.
    pub(in crate::mine::reader) replaces_module: bool,
    /// The code changes `__path__`, so submodules may be in other folders.
    pub(in crate::mine::reader) edits_path: bool,
    /// The code puts modules into `sys.modules` under computed names.
    pub(in crate::mine::reader) adds_modules: bool,
    /// The code installs an import hook, which may serve modules that have no file.
    pub(in crate::mine::reader) hooks_imports: bool,
}

impl Effects {
    pub(super) fn of(code: Node) -> Self {
        Self::apart_from(code, &[])
    }

    /// Leaves out the assignments to the `understood` targets.
    pub(super) fn apart_from(code: Node, understood: &[TextRange]) -> Self {
        let start = code.range().start();
        let mut scanner = EffectScanner {
            effects: Self::default(),
            namespaces: Vec::new(),
            is_in_function: false,
        };
        let (mut functions_end, mut hooks_end) = (start, start);
        for node in code.descendants() {
            let at = node.range().start();
            scanner.is_in_function = at < functions_end;
            match node.kind() {
                NodeKind::FunctionDefinition => {
                    functions_end = functions_end.max(node.range().end());
                    // A module's `__getattr__` only caches names that it gives out anyway.
                    if !scanner.is_in_function
                        && node.definition_name().is_some_and(|n| n.text() == "__getattr__")
                    {
                        hooks_end = node.range().end();
                    }
                }
                NodeKind::ClassDefinition if scanner.is_in_function => scanner.inner_class(node),
                _ if at < hooks_end => {}
                _ if understood.iter().any(|target| target.contains_range(node.range())) => {}
                NodeKind::Subscript => {
                    if let Some(item) = node.as_subscript()
                        && is_module_table(item.object)
                    {
                        scanner.module(node, Some(item.index));
                    }
                }
                NodeKind::ForStatement => scanner.loop_variable(node),
                NodeKind::Attribute
                    if !scanner.is_in_function && node.text().ends_with(".f_globals") =>
                {
                    scanner.effects.edits_globals = true;
                }
                NodeKind::Assignment
                    if node
                        .bound_target()
                        .is_some_and(|left| understood.contains(&left.range())) => {}
                NodeKind::Assignment | NodeKind::AugmentedAssignment => scanner.assignment(node),
                NodeKind::GlobalStatement => {
                    scanner
                        .effects
                        .global_names
                        .extend(node.children().map(|n| n.text().to_owned()));
                }
                NodeKind::Call => scanner.call(node),
                _ => {}
            }
        }
        scanner.effects
    }
}

struct EffectScanner<'t> {
    effects: Effects,
    /// Variables that hold `globals()`.
    namespaces: Vec<&'t str>,
    is_in_function: bool,
}

impl<'t> EffectScanner<'t> {
    fn is_namespace(&self, text: &str) -> bool {
        text == "globals()"
            || !self.is_in_function && matches!(text, "locals()" | "vars()")
            || self.namespaces.contains(&text)
    }

    /// Records that the code gets a module by name. `found` is the expression, and `key` the name.
    fn module(&mut self, found: Node, key: Option<Node>) {
        let Some(key) = key else { return };
        if key.text() == "__name__" {
            self.effects.edits_globals |= !self.effects.replaces_module;
        } else if found.kind() == NodeKind::Subscript {
            self.effects.taken_modules.extend(key.string_value());
        }
    }

    /// A class that a `__getattr__` makes may stand in for whatever that gives out.
    fn inner_class(&mut self, class: Node) {
        let is_hook =
            |outer: Node| outer.definition_name().is_some_and(|n| n.text() == "__getattr__");
        let Some(body) = class.body() else { return };
        if !class.ancestors().any(is_hook) {
            return;
        }
        for statement in body.children() {
            let defined = statement.undecorated().definition_name();
            let name = defined.or_else(|| statement.first_child()?.bound_target());
            self.effects.stored_attributes.extend(name.map(|name| name.text().to_owned()));
        }
    }

    fn loop_variable(&mut self, statement: Node) {
        let Some(head) = statement.as_for() else { return };
        let (left, items) = (head.target, head.iterable);
        if !matches!(
            items.kind(),
            NodeKind::List | NodeKind::Tuple | NodeKind::Set | NodeKind::ExpressionList
        ) {
            return;
        }
        let is_item = |node: &Node| {
            node.parent().is_some_and(|p| {
                matches!(
                    p.kind(),
                    NodeKind::List | NodeKind::Tuple | NodeKind::Set | NodeKind::ExpressionList
                )
            })
        };
        for variable in targets(left).into_iter().filter_map(Node::identifier) {
            for name in items.descendants().filter(is_item).filter_map(Node::dotted_name) {
                self.effects.aliases.insert((variable.to_owned(), name.join(".")));
            }
        }
    }

    /// Records `object.name = ...`.
    fn set(&mut self, object: Node, name: String) {
        if object.text() != "self" && object.dotted_name().is_some() {
            self.effects.patches.insert((object.text().to_owned(), name.clone()));
        }
        self.effects.stored_attributes.insert(name);
    }

    fn change_table(&mut self, table: Node) {
        if table.dotted_name().is_some_and(|parts| parts[0] != "self") {
            self.effects.changed_tables.insert(table.text().to_owned());
        }
    }

    fn assignment(&mut self, node: Node<'t>) {
        let Some(left) = node.bound_target() else { return };
        if node.kind() == NodeKind::AugmentedAssignment && left.kind() == NodeKind::Attribute {
            self.change_table(left);
        }
        if node.bound_value().is_some_and(|right| self.is_namespace(right.text())) {
            self.effects.edits_globals |= left.identifier().is_none();
            self.namespaces.push(left.text());
        }
        // Taking over a sibling's attributes makes no new names.
        if node.bound_value().is_some_and(|right| right.text().ends_with(".__dict__"))
            && left.text() == "self.__dict__"
        {
            return;
        }
        targets(left).into_iter().for_each(|target| self.store(target));
    }

    fn store(&mut self, target: Node) {
        if let Some(AttributeExpr { object, name }) = target.as_attribute() {
            match name.text() {
                "__dict__" => self.set_computed(target.text()),
                "__class__" if object.text().contains("modules[") => {
                    self.effects.replaces_module = true;
                    self.effects.edits_globals = true;
                }
                "__class__" => {}
                "__bases__" => self.set_computed(object.text()),
                name if object.text() != "self" => self.set(object, name.into()),
                _ => {}
            }
        } else if let Some(item) = target.as_subscript() {
            let (table, key) = (item.object, item.index);
            let is_modules = is_module_table(table);
            self.change_table(table);
            let holds_attributes =
                table.text().ends_with("__dict__") || self.is_namespace(table.text());
            match key.string_value() {
                _ if is_modules && key.text() == "__name__" => self.effects.replaces_module = true,
                Some(_) if is_modules => {}
                None if is_modules => self.effects.adds_modules |= !names_loaded_code(key),
                Some(key) if !holds_attributes => drop(self.effects.stored_keys.insert(key)),
                _ => self.set_computed(table.text()),
            }
        } else if target.text() == "__path__" {
            self.effects.edits_path = true;
        }
    }

    fn call(&mut self, call: Node) {
        let Some(function) = call.callee().map(Node::text) else { return };
        if self.is_namespace(call.text()) {
            // If the namespace is assigned or passed on, that statement decides whether it is
            // edited.
            let is_handed_on = call.parent().is_some_and(|parent| {
                matches!(
                    parent.kind(),
                    NodeKind::Assignment | NodeKind::ArgumentList | NodeKind::KeywordArgument
                )
            });
            self.effects.edits_globals |= !is_handed_on && !is_only_read(call);
        }
        let only_reads =
            ["dict", "iter", "len", "list", "set", "sorted", "tuple"].contains(&function);
        // An import looks at the namespace only to find the package.
        let keeps_namespace = only_reads || function == "__import__";
        if !keeps_namespace && (call.text().contains("s()") || !self.namespaces.is_empty()) {
            let passes = |argument: &Argument| {
                !matches!(argument, Argument::DoubleStar(_))
                    && self.is_namespace(argument.value().text())
            };
            self.effects.edits_globals |= call.arguments().iter().any(passes);
        }
        let (object, name) = function.rsplit_once('.').unwrap_or(("", function));
        if ["add", "append", "extend", "insert", "setdefault", "update"].contains(&name)
            && let Some(table) = call.callee().and_then(Node::attribute_object)
        {
            self.change_table(table);
        }
        let first = || call.arguments().first().map(|argument| argument.value());
        if matches!(name, "import_module" | "__import__") || object.ends_with("sys.modules") {
            self.module(call, first());
        }
        if call.text().contains("__all__") && !only_reads && name != "extend" {
            self.effects.edits_exports |=
                call.arguments().iter().any(|a| a.value().text() == "__all__");
        }
        match (object, name) {
            ("", "exec") => self.effects.edits_globals |= !self.is_in_function,
            ("", "setattr") | ("object", "__setattr__") => {
                if let [object, name, ..] = call.arguments()[..] {
                    let template = Template::of(name.value());
                    let owner = || object.value().text().to_owned();
                    self.effects.templates.extend(template.map(|template| (owner(), template)));
                    match name.value().string_value() {
                        Some(name) => self.set(object.value(), name),
                        None => self.set_computed(&format!("{}.__dict__", object.value().text())),
                    }
                }
            }
            ("__all__", _) => self.effects.edits_exports |= self.is_in_function || name == "insert",
            (hooks, "append" | "extend" | "insert") if hooks.ends_with("meta_path") => {
                self.effects.hooks_imports = true
            }
            ("__path__", _) => self.effects.edits_path = true,
            ("self.__dict__", "update") if call.text().ends_with(".__dict__)") => {}
            (table, "update" | "setdefault") if table.ends_with("sys.modules") => {
                match first().and_then(Node::string_value) {
                    Some(module) => drop(self.effects.taken_modules.insert(module)),
                    None => {
                        self.effects.adds_modules |= !first().is_some_and(is_saved_module_table)
                    }
                }
            }
            (table, "update" | "setdefault") => self.set_computed(table),
            _ => self.effects.edits_path |= name == "declare_namespace",
        }
    }

    /// Records a store under a computed key. `target` is a dictionary, which may hold an object's
    /// attributes.
    fn set_computed(&mut self, target: &str) {
        self.effects.edits_globals |= self.is_namespace(target);
        if target == "self" || target == "cls" {
            // A method that fills its own mapping sets no attributes.
            return;
        }
        let object = target.strip_prefix("vars(").and_then(|inner| inner.strip_suffix(')'));
        let object = object.unwrap_or(target.trim_end_matches(".__dict__"));
        self.effects.computed_targets.insert(object.chars().take(80).collect());
    }
}

/// Whether a key of `sys.modules` is that of code which a function loads for its caller, and so
/// names no part of the library.
fn names_loaded_code(key: Node) -> bool {
    let is_function = |outer: &Node| outer.kind() == NodeKind::FunctionDefinition;
    let Some(function) = key.ancestors().find(is_function) else { return false };
    let has = |words: &[&str]| words.iter().any(|word| function.text().contains(word));
    key.dotted_name().is_some()
        && has(&["spec_from_file_location(", "module_from_spec(", "exec("])
        && !has(&["__package__", "__name__ +", "{__name__}", "spec_from_loader(", "ModuleSpec("])
        && !has(&[
            &format!("{} = f", key.text()),
            &format!("{} = \"", key.text()),
            &format!("{} = '", key.text()),
        ])
}

/// Whether the function around this variable gave it a copy of `sys.modules`, to put back later.
fn is_saved_module_table(variable: Node) -> bool {
    let saving = format!("{} = sys.modules.copy()", variable.text());
    let mut around = variable.ancestors();
    around
        .any(|outer| outer.kind() == NodeKind::FunctionDefinition && outer.text().contains(&saving))
}

fn is_module_table(table: Node) -> bool {
    table.text() == "modules" || table.text().ends_with("sys.modules")
}
