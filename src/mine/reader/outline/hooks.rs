//! What a module's `__getattr__` gives out, and for which names.

use std::collections::BTreeMap;

use super::code::bare;
use super::imports::imported;
use super::scan::BodyScan;
use super::targets::is_target;
use super::{Call, DefinitionKind, Expr};
use crate::lifecycle::ApiPath;
use crate::mine::files::ModuleFiles;
use crate::mine::messages::has_any;
use crate::syntax::{Node, NodeKind, Token};

const MAX_DEPTH: usize = 16;

/// The names in a factory's tables that only take its arguments apart or put them together.
const RESHAPING: [&str; 9] =
    ["dict", "frozenset", "items", "keys", "list", "rsplit", "set", "split", "tuple"];

/// One statement that binds a module's `__getattr__`.
pub(in crate::mine::reader) enum HookBinding {
    Defined(HookOutline),
    /// The hook is the result of this call, or a part of it.
    Made(Call),
    Unknown,
}

#[derive(Default)]
pub(in crate::mine::reader) struct HookOutline {
    /// One for each `return`.
    pub(in crate::mine::reader) answers: Vec<HookAnswer>,
    /// The hook imports a module by a computed name, and takes an attribute from it.
    pub(in crate::mine::reader) imports_by_name: bool,
    /// That computed name is used as it is, so it may be that of another library.
    pub(in crate::mine::reader) imports_absolutely: bool,
    pub(in crate::mine::reader) may_warn: bool,
}

pub(in crate::mine::reader) struct HookAnswer {
    pub(in crate::mine::reader) guard: NameGuard,
    pub(in crate::mine::reader) value: HookValue,
    /// A call before the `return` that is named like a warning.
    pub(in crate::mine::reader) warning: Option<Call>,
}

/// What is known to hold where the hook returns.
#[derive(Clone)]
pub(in crate::mine::reader) enum NameGuard {
    /// The name is in one of these tables.
    Among(Vec<Expr>),
    /// This variable from outside the hook is true.
    Truthy(String),
    Nothing,
}

pub(in crate::mine::reader) enum HookValue {
    Object(Reference),
    /// `getattr(object, name)`
    AttributeOf(Reference),
    /// `function(name)`
    Asked(String),
    /// `function()`
    ResultOf(String),
    Other,
}

#[derive(Clone)]
pub(in crate::mine::reader) enum Reference {
    /// A dotted name of the module.
    Global(String),
    /// What the hook itself imports: a module, or a name from one.
    Import(ApiPath, Option<String>),
}

/// A function that returns a hook.
pub(in crate::mine::reader) struct HookFactory {
    pub(in crate::mine::reader) hook: HookOutline,
    /// Each table that the hook can see, with the factory's parameters that it is made of.
    pub(in crate::mine::reader) tables: BTreeMap<String, Vec<String>>,
}

/// Every binding of `__getattr__` in the module's own scope.
pub(super) fn bindings(root: Node, module: &ModuleFiles) -> Vec<HookBinding> {
    let is_own = |name: &Node| {
        let is_inner = |outer: Node| outer.kind().is_definition() && !defines(outer, *name);
        name.identifier() == Some("__getattr__") && !name.ancestors().any(is_inner)
    };
    let binding = |name: Node| {
        let parent = name.parent()?;
        if defines(parent, name) {
            let is_plain = parent.parent()?.kind() != NodeKind::DecoratedDefinition;
            let hook = if is_plain { HookOutline::of(parent, module) } else { None };
            return Some(hook.map_or(HookBinding::Unknown, HookBinding::Defined));
        }
        if parent.kind() == NodeKind::Assignment && !is_target(name) {
            return None;
        }
        let assignment = name.ancestors().find(|outer| outer.kind() == NodeKind::Assignment);
        Some(match assignment.and_then(Node::bound_value).map(Expr::of) {
            Some(Expr::Call(call)) if is_target(name) => HookBinding::Made(*call),
            _ => HookBinding::Unknown,
        })
    };
    root.descendants().filter(is_own).filter_map(binding).collect()
}

fn defines(definition: Node, name: Node) -> bool {
    definition.undecorated().definition_name() == Some(name)
}

/// The module's functions that return a hook.
pub(super) fn factories(root: Node, module: &ModuleFiles) -> BTreeMap<String, HookFactory> {
    let factory = |node: Node| {
        if node.kind() != NodeKind::FunctionDefinition || !node.text().contains("AttributeError") {
            return None;
        }
        Some((node.definition_name()?.text().to_owned(), HookFactory::of(node, module)?))
    };
    root.children().filter_map(factory).collect()
}

impl HookFactory {
    fn of(function: Node, module: &ModuleFiles) -> Option<Self> {
        let body = function.body()?;
        let scan = BodyScan::of(body, "");
        let [Some(returned)] = scan.returned[..] else { return None };
        let is_returned = |inner: &Node| {
            let name = inner.definition_name().map(Node::text);
            inner.kind() == NodeKind::FunctionDefinition
                && inner.parameters().len() == 1
                && returned.children().chain([returned]).any(|part| part.identifier() == name)
        };
        let [inner] = body.children().filter(is_returned).collect::<Vec<_>>()[..] else {
            return None;
        };
        let parameters: Vec<_> = function.parameters().iter().map(|p| p.name.text()).collect();
        let mut tables = BTreeMap::new();
        for name in parameters.iter().filter(|name| !scan.locals.contains_key(*name)) {
            tables.insert((*name).to_owned(), vec![(*name).to_owned()]);
        }
        for (name, value) in scan.locals.iter().filter(|(name, _)| !parameters.contains(name)) {
            let sources = value.and_then(|value| made_of(value, &parameters));
            tables.extend(sources.map(|sources| ((*name).to_owned(), sources)));
        }
        for node in body.descendants() {
            let stored = node.as_subscript().map(|item| item.object);
            let grown = node.as_attribute().map(|method| (method.object, method.name.text()));
            match (stored, grown) {
                (Some(table), _) if is_target(node) => tables.remove(table.text()),
                (_, Some((table, "add" | "append" | "extend" | "setdefault" | "update"))) => {
                    tables.remove(table.text())
                }
                _ => None,
            };
        }
        Some(Self { hook: HookOutline::of(inner, module)?, tables })
    }
}

/// The parameters in an expression that can make no name but those, or the parts of those, that
/// they hold.
fn made_of(value: Node, parameters: &[&str]) -> Option<Vec<String>> {
    let clauses = value.descendants().filter(|node| node.kind() == NodeKind::ForInClause);
    let variables = clauses.filter_map(Node::first_child).flat_map(Node::descendants);
    let variables: Vec<_> = variables.filter_map(Node::identifier).collect();
    let mut sources = Vec::new();
    for node in value.descendants() {
        match node.identifier() {
            Some(name) if parameters.contains(&name) => sources.push(name.to_owned()),
            Some(name) if !variables.contains(&name) && !RESHAPING.contains(&name) => return None,
            None if node.kind() == NodeKind::String && node.string_value()? != "." => return None,
            _ => {}
        }
    }
    Some(sources)
}

impl HookOutline {
    fn of(function: Node, module: &ModuleFiles) -> Option<Self> {
        let body = function.body()?;
        let name = function.parameters().first()?.name.text();
        let scan = BodyScan::of(body, "");
        if scan.locals.contains_key(name) {
            return None;
        }
        let is_import = |node: &Node| {
            node.callee().is_some_and(|callee| callee.text().ends_with("import_module"))
        };
        let imports: Vec<_> = body.descendants().filter(is_import).collect();
        let is_absolute = |call: &Node| {
            let [argument] = call.arguments()[..] else { return false };
            matches!(argument.value().kind(), NodeKind::Identifier | NodeKind::Subscript)
        };
        let mut walker = HookWalker { name, module, scan: &scan, answers: Vec::new() };
        let start = HookState { guard: NameGuard::Nothing, imports: Vec::new(), warning: None };
        walker.block(body, start, 0);
        Some(Self {
            answers: walker.answers,
            imports_by_name: !imports.is_empty() && body.text().contains("getattr("),
            imports_absolutely: imports.iter().all(is_absolute),
            may_warn: body.descendants().any(is_warning),
        })
    }
}

#[derive(Clone)]
struct HookState<'t> {
    guard: NameGuard,
    imports: Vec<(&'t str, Reference)>,
    warning: Option<Node<'t>>,
}

struct HookWalker<'a, 't> {
    /// The hook's parameter.
    name: &'t str,
    module: &'a ModuleFiles<'a>,
    scan: &'a BodyScan<'t>,
    answers: Vec<HookAnswer>,
}

impl<'t> HookWalker<'_, 't> {
    fn block(&mut self, block: Node<'t>, mut state: HookState<'t>, depth: usize) {
        if depth > MAX_DEPTH {
            return self.answer(None, &state);
        }
        for statement in block.children().map(bare) {
            match statement.kind() {
                NodeKind::ReturnStatement => self.answer(statement.first_child(), &state),
                NodeKind::ImportStatement | NodeKind::ImportFromStatement => {
                    for (name, kind) in imported(statement, self.module) {
                        let reference = match kind {
                            DefinitionKind::Module(module) => Reference::Import(module, None),
                            DefinitionKind::Imported { module, name } => {
                                Reference::Import(module, Some(name))
                            }
                            _ => continue,
                        };
                        state.imports.push((name, reference));
                    }
                }
                NodeKind::Assignment => {
                    let target = statement.bound_target().map(Node::text);
                    state.imports.retain(|(name, _)| Some(*name) != target);
                }
                NodeKind::Call if is_warning(statement) => state.warning = Some(statement),
                NodeKind::IfStatement => self.branches(statement, &mut state, depth),
                kind if kind.is_definition() => {}
                kind if kind.is_statement() || kind.is_clause() || kind == NodeKind::Block => {
                    self.block(statement, state.clone(), depth + 1);
                }
                _ => {}
            }
        }
    }

    fn branches(&mut self, statement: Node<'t>, state: &mut HookState<'t>, depth: usize) {
        for clause in [statement].into_iter().chain(statement.alternatives()) {
            let mut inner = state.clone();
            match (clause.as_if().map(|branch| self.guard(branch.condition, 0)), &state.guard) {
                (None | Some(NameGuard::Nothing), _) => {}
                (Some(NameGuard::Truthy(_)), NameGuard::Among(_) | NameGuard::Truthy(_)) => {}
                (Some(guard), _) => inner.guard = guard,
            }
            if let Some(body) = clause.body() {
                self.block(body, inner, depth + 1);
            }
        }
        let Some(branch) = statement.as_if() else { return };
        if let Some(test) = branch.condition.as_comparison()
            && test.operator == Token::NotIn
            && test.left.text() == self.name
            && branch.body.children().any(|one| one.kind() == NodeKind::RaiseStatement)
        {
            state.guard = self.table(test.right);
        }
        // Such a test is about who asks, and holds for a program.
        if has_any(branch.condition.text(), &["interactive", "caller"]) {
            let warning = branch.body.children().map(bare).find(|one| is_warning(*one));
            state.warning = warning.or(state.warning);
        }
    }

    fn guard(&self, test: Node, depth: usize) -> NameGuard {
        let test = test.unparenthesized();
        if let Some(both) = test.as_boolean().filter(|_| depth < MAX_DEPTH) {
            let sides = [both.left, both.right].map(|side| self.guard(side, depth + 1));
            return match (both.operator, sides) {
                (Token::Or, [NameGuard::Among(left), NameGuard::Among(right)]) => {
                    NameGuard::Among([left, right].concat())
                }
                (Token::And, [table @ NameGuard::Among(_), _] | [_, table]) => table,
                _ => NameGuard::Nothing,
            };
        }
        match (test.identifier(), test.as_comparison()) {
            (Some(variable), _) if self.is_outer(variable) => NameGuard::Truthy(variable.into()),
            (_, Some(test)) if test.left.text() == self.name => match test.operator {
                Token::In => self.table(test.right),
                Token::EqualEqual => {
                    NameGuard::Among(vec![Expr::Items(vec![Expr::of(test.right)])])
                }
                _ => NameGuard::Nothing,
            },
            _ => NameGuard::Nothing,
        }
    }

    fn table(&self, node: Node) -> NameGuard {
        let mut names = node.descendants().filter_map(Node::identifier);
        if names.all(|name| self.is_outer(name)) {
            NameGuard::Among(vec![Expr::of(node)])
        } else {
            NameGuard::Nothing
        }
    }

    fn is_outer(&self, variable: &str) -> bool {
        variable != self.name && !self.scan.locals.contains_key(variable)
    }

    fn answer(&mut self, value: Option<Node>, state: &HookState) {
        let warning = match state.warning.map(Expr::of) {
            Some(Expr::Call(call)) => Some(*call),
            _ => None,
        };
        let value = value.and_then(|value| self.value(value, state)).unwrap_or(HookValue::Other);
        self.answers.push(HookAnswer { guard: state.guard.clone(), value, warning });
    }

    fn value(&self, node: Node, state: &HookState) -> Option<HookValue> {
        let Some(callee) = node.callee() else {
            return self.reference(node, state).map(HookValue::Object);
        };
        let function = callee.identifier().filter(|name| self.is_outer(name))?;
        let arguments: Vec<_> = node.arguments().iter().map(|one| one.whole()).collect();
        match (function, &arguments[..]) {
            ("getattr", [object, name]) if name.text() == self.name => {
                self.reference(*object, state).map(HookValue::AttributeOf)
            }
            (_, [name]) if name.text() == self.name => Some(HookValue::Asked(function.into())),
            (_, []) => Some(HookValue::ResultOf(function.into())),
            _ => None,
        }
    }

    fn reference(&self, node: Node, state: &HookState) -> Option<Reference> {
        if let Some((_, import)) = state.imports.iter().rfind(|(name, _)| *name == node.text()) {
            return Some(import.clone());
        }
        let parts = node.dotted_name()?;
        self.is_outer(parts[0]).then(|| Reference::Global(parts.join(".")))
    }
}

fn is_warning(node: Node) -> bool {
    node.callee().is_some_and(|callee| {
        let name = callee.attribute_name().unwrap_or(callee).text();
        has_any(name, &["warn"]) && !has_any(name, &["maybe", "_if", "check", "filter", "catch"])
    })
}
