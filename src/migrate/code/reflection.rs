//! The ways in which Python code gets at variables and modules by names that it computes.

use super::expressions::{is_stored, last_name, member_of};
use super::names::NameIndex;
use super::words::words;
use crate::syntax::{Node, NodeKind};

/// The name under which any module may run.
pub(super) const MAIN: &str = "__main__";

/// The attributes that give the variables of a function's module or of a running frame.
const SCOPE_ATTRIBUTES: [&str; 3] = ["__globals__", "f_globals", "f_locals"];

/// The functions that load or find a module, each with the position of the argument that says which.
const LOADERS: [(&str, usize); 13] = [
    ("__import__", 0),
    ("exec", 0),
    ("find_spec", 0),
    ("getmodule", 0),
    ("import_module", 0),
    ("import_string", 0),
    ("load_module", 0),
    ("locate", 0),
    ("resolve_name", 0),
    ("run_module", 0),
    ("run_path", 0),
    ("SourceFileLoader", 1),
    ("spec_from_file_location", 1),
];

/// The words of which a file has one if [`computed_modules`] finds anything in it, apart from
/// an import of [`MAIN`].
pub(super) fn signs_of_loading() -> impl Iterator<Item = &'static str> {
    LOADERS.map(|(name, _)| name).into_iter().chain(SCOPE_ATTRIBUTES).chain(["modules"])
}

/// Whether the code can get at one of its own variables by a name that it computes or reads.
pub(crate) fn is_reflective(names: &NameIndex) -> bool {
    let is_bare_call = |used: &Node| call_with(*used).is_some_and(|one| one.arguments().is_empty());
    let is_own_name = |used: &Node| {
        let call = used.parent().and_then(Node::parent);
        call.and_then(Node::callee).and_then(last_name).and_then(loader_argument).is_some()
    };
    ["eval", "exec", "globals", "locals"].iter().any(|builtin| !names.uses(builtin).is_empty())
        || ["vars", "dir"].iter().any(|builtin| names.uses(builtin).iter().any(is_bare_call))
        || has_module_table(names)
        || has_scope_attribute(names)
        || names.uses("__name__").iter().any(is_own_name)
        || imports_main(names)
}

/// Whether the code may bind a variable or a built-in by a name that is no identifier in it.
pub(crate) fn sets_variables(names: &NameIndex) -> bool {
    let calls = |builtin| names.uses(builtin).iter().filter_map(|used| call_with(*used));
    let may_be_changed = |scope: Node| {
        scope.parent().is_some_and(|parent| match parent.kind() {
            NodeKind::Subscript => is_stored(parent),
            NodeKind::Attribute => {
                matches!(member_of(scope), Some("update" | "setdefault" | "__setitem__"))
            }
            kind => matches!(kind, NodeKind::ArgumentList | NodeKind::Assignment),
        })
    };
    calls("exec").any(|call| call.arguments().len() == 1)
        || calls("globals").any(may_be_changed)
        || calls("vars")
            .chain(calls("locals"))
            .any(|call| call.arguments().is_empty() && may_be_changed(call))
        || has_module_table(names) && (names.has_name("setattr") || names.has_name("__dict__"))
        || has_scope_attribute(names)
        || names.has_name("__builtins__")
        || names.is_member("__prepare__")
}

/// Whether the code may go through all the names of another module.
pub(super) fn lists_names(names: &NameIndex) -> bool {
    ["vars", "dir"].iter().flat_map(|one| names.uses(one)).any(|used| call_with(*used).is_some())
        || ["__dict__", "getmembers"].iter().any(|one| names.has_name(one))
        || has_scope_attribute(names)
}

/// One entry for each place that gets a module without spelling its name. It has a part of the
/// module's path, if one is spelled.
pub(super) fn computed_modules(root: Node, names: &NameIndex) -> Vec<Option<String>> {
    let name_given = |node| {
        if let Some(subscript) = Node::as_subscript(node) {
            let is_table = last_name(subscript.object) == Some("modules") && !is_stored(node);
            return (is_table && has_module_table(names)).then(|| node.children().nth(1))?;
        }
        let position = loader_argument(names.original_name(node.callee()?)?)?;
        let name = node.arguments().get(position)?.value();
        // A search for a module's name finds its spelling in a string, but not its file's.
        let is_spelled =
            name.string_value().is_some_and(|text| text != MAIN && !text.ends_with(".py"));
        (!is_spelled).then_some(name)
    };
    let package = |name: Node| {
        if let Some(path) = name.string_value().filter(|text| text.ends_with(".py")) {
            return path.rsplit(['/', '\\']).next().map(str::to_owned);
        }
        let first = name
            .descendants()
            .find(|one| matches!(one.kind(), NodeKind::StringContent | NodeKind::Identifier))?;
        match words(first.text())[..] {
            [package, "." | "/", ..] => Some(package.to_owned()),
            _ => None,
        }
    };
    let mut all = Vec::from_iter(root.descendants().filter_map(name_given).map(package));
    all.extend((has_scope_attribute(names) || imports_main(names)).then_some(None));
    all
}

pub(super) fn imports_main(names: &NameIndex) -> bool {
    names.imports.iter().any(|one| one.package() == MAIN)
}

fn loader_argument(function: &str) -> Option<usize> {
    LOADERS.iter().find(|(name, _)| *name == function).map(|&(_, position)| position)
}

fn has_module_table(names: &NameIndex) -> bool {
    names.imports.iter().any(|one| match &*one.full {
        "sys" => names.attributes.contains_key(&*format!("{}.modules", one.bound.text())),
        full => full == "sys.modules",
    }) || names.attributes.contains_key("sys.modules")
}

fn has_scope_attribute(names: &NameIndex) -> bool {
    SCOPE_ATTRIBUTES.iter().any(|one| names.is_attribute(one))
}

fn call_with(callee: Node) -> Option<Node> {
    callee.parent().filter(|call| call.callee() == Some(callee))
}
