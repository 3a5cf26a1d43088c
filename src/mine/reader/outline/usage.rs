//! What a function does to the objects that it is given.

use super::loops::loop_table;
use super::targets::is_target;
use super::{Expr, Template};
use crate::syntax::{Argument, Node, NodeKind};

/// How many inner functions and aliases an object is followed through.
const MAX_DEPTH: usize = 3;
const MAX_NAMES: usize = 12;
/// Setting one of these changes which names an object has.
const STRUCTURAL: [&str; 3] = ["__bases__", "__class__", "__dict__"];
/// Methods of containers, strings and loggers, which only keep or show what they get.
const KEEPING: [&str; 12] = [
    "add",
    "append",
    "debug",
    "error",
    "format",
    "get",
    "index",
    "info",
    "insert",
    "pop",
    "setdefault",
    "warning",
];

#[derive(Default)]
pub(in crate::mine::reader) struct ObjectUsage {
    /// The attributes that the function sets on the object.
    pub(in crate::mine::reader) sets: Vec<String>,
    /// The tables whose strings it sets as attributes too.
    pub(in crate::mine::reader) listed_sets: Vec<Expr>,
    /// The function sets attributes whose names we can't tell.
    pub(in crate::mine::reader) sets_computed: bool,
    /// The patterns that some of the computed names follow.
    pub(in crate::mine::reader) templates: Vec<Template>,
    /// The computed names may be any at all, including those that the object has already.
    pub(in crate::mine::reader) overwrites: bool,
    /// The constant keys that the function stores in the object, if that is a dictionary.
    pub(in crate::mine::reader) keys: Vec<String>,
    /// The tables whose items it stores as keys too.
    pub(in crate::mine::reader) listed_keys: Vec<ListedKeys>,
    /// The function may store other keys, apart from what the callees in `passed_to` do.
    pub(in crate::mine::reader) stores_any_key: bool,
    /// Each callee that gets the object.
    pub(in crate::mine::reader) passed_to: Vec<(Expr, Slot)>,
    /// The function uses the object in a way that is not understood.
    pub(in crate::mine::reader) escapes: bool,
    /// How many aliases have been followed.
    followed: usize,
}

/// `for item in table: dictionary[item] = other.attribute`
pub(in crate::mine::reader) struct ListedKeys {
    pub(in crate::mine::reader) table: Expr,
    pub(in crate::mine::reader) attribute: Option<String>,
}

/// Which argument of a call.
#[derive(Clone, PartialEq)]
pub(in crate::mine::reader) enum Slot {
    Position(usize),
    Keyword(String),
}

impl ObjectUsage {
    /// What the body does to each of these variables, in the same order.
    pub(super) fn of(body: Node, names: &[&str], inner_functions: &[Node]) -> Vec<Self> {
        let mut all: Vec<_> = names.iter().map(|_| Self::default()).collect();
        for node in body.descendants() {
            let Some(name) = node.identifier() else { continue };
            if let Some(at) = names.iter().position(|one| *one == name) {
                let body = FunctionBody { node: body, inner_functions };
                all[at].note(node, &body, 0);
                all[at].note_keys(node, &body);
            }
        }
        all
    }

    fn follow(&mut self, name: &str, within: Node, body: &FunctionBody, depth: usize) {
        self.followed += 1;
        if depth >= MAX_DEPTH || self.followed > MAX_NAMES {
            self.escapes = true;
            return;
        }
        for node in within.descendants().filter(|node| node.identifier() == Some(name)) {
            self.note(node, body, depth + 1);
        }
    }

    fn note(&mut self, used: Node, body: &FunctionBody, depth: usize) {
        let Some(parent) = used.parent() else { return };
        let is = |part: Option<Node>| part == Some(used);
        match parent.kind() {
            NodeKind::Attribute if is(parent.attribute_object()) => self.attribute(parent),
            NodeKind::KeywordArgument if is(parent.as_keyword_argument().map(|one| one.value)) => {
                self.argument(used, parent, body, depth)
            }
            NodeKind::ArgumentList => self.argument(used, used, body, depth),
            NodeKind::Assignment if is(parent.bound_value()) => {
                if let Some(alias) = parent.bound_target().and_then(Node::identifier) {
                    self.follow(alias, body.node, body, depth);
                }
            }
            // What is done to the items counts too, since the object may be a `*args`.
            NodeKind::ForStatement if is(parent.bound_value()) => {
                match parent.bound_target().and_then(Node::identifier) {
                    Some(item) => self.follow(item, parent, body, depth),
                    None => self.escapes = true,
                }
            }
            NodeKind::ForStatement => {}
            NodeKind::Tuple | NodeKind::List | NodeKind::ExpressionList => {
                self.escapes |= parent.parent().is_some_and(|p| p.as_for().is_some());
            }
            NodeKind::AssertStatement
            | NodeKind::Assignment
            | NodeKind::Attribute
            | NodeKind::BinaryOperator
            | NodeKind::Call
            | NodeKind::ComparisonOperator
            | NodeKind::ElifClause
            | NodeKind::IfStatement
            | NodeKind::Interpolation
            | NodeKind::KeywordArgument
            | NodeKind::Lambda
            | NodeKind::NotOperator
            | NodeKind::Pair
            | NodeKind::ReturnStatement
            | NodeKind::Subscript
            | NodeKind::Type => {}
            NodeKind::BooleanOperator
            | NodeKind::ConditionalExpression
            | NodeKind::ParenthesizedExpression => {
                // The recursion is bounded, since each step up the tree counts towards the depth.
                match depth < MAX_DEPTH {
                    true => self.note(parent, body, depth + 1),
                    false => self.escapes = true,
                }
            }
            _ => self.escapes = true,
        }
    }

    /// Records the keys that a use may store. A dictionary can be changed through any alias, so few
    /// uses are harmless.
    fn note_keys(&mut self, used: Node, body: &FunctionBody) {
        let Some(parent) = used.parent() else { return };
        let is_harmless = match parent.kind() {
            // An attribute or a keyword with the same spelling is not this variable.
            NodeKind::Attribute if parent.attribute_name() == Some(used) => true,
            NodeKind::KeywordArgument
                if parent.as_keyword_argument().is_some_and(|one| one.name == used) =>
            {
                true
            }
            NodeKind::Subscript
                if parent.as_subscript().is_some_and(|one| one.object == used)
                    && is_target(parent) =>
            {
                self.store_key(parent).is_some()
            }
            NodeKind::ArgumentList | NodeKind::KeywordArgument => {
                let call = used.ancestors().find(|outer| outer.kind() == NodeKind::Call);
                call.and_then(Node::callee).is_some_and(|callee| {
                    let name = callee.attribute_name().unwrap_or(callee).text();
                    !KEEPING.contains(&name)
                        && !name.contains("setattr")
                        && body.inner_function(callee).is_none()
                })
            }
            _ => is_only_read(used),
        };
        self.stores_any_key |= !is_harmless;
    }

    /// Records the key of an assignment's target. Returns `None` if that may be any.
    fn store_key(&mut self, target: Node) -> Option<()> {
        let item = target.as_subscript()?;
        if let Some(key) = item.index.string_value() {
            self.keys.push(key);
            return Some(());
        }
        let table = loop_table(item.index, Some(item.object.text()))?;
        let attribute = target.parent()?.bound_value().and_then(Node::attribute_name);
        self.listed_keys.push(ListedKeys { table, attribute: attribute.map(|a| a.text().into()) });
        Some(())
    }

    fn attribute(&mut self, attribute: Node) {
        let name = attribute.attribute_name().map_or("", Node::text);
        if is_target(attribute) {
            self.set(Some(name.to_owned()));
        } else if name == "__dict__" {
            self.sets_computed |= !is_only_read(attribute);
        } else {
            self.sets_computed |= name == "__setattr__";
        }
    }

    fn set(&mut self, name: Option<String>) {
        match name.filter(|name| !STRUCTURAL.contains(&name.as_str())) {
            Some(name) if self.sets.contains(&name) => {}
            Some(name) => self.sets.push(name),
            None => self.sets_computed = true,
        }
    }

    /// Records that the object is an argument of a call. `whole` is the argument with its keyword.
    fn argument(&mut self, used: Node, whole: Node, body: &FunctionBody, depth: usize) {
        let Some(call) = whole.parent().and_then(Node::parent) else { return };
        // Without a callee, these are the bases of a class.
        let Some(callee) = call.callee() else { return };
        let arguments = call.arguments();
        let Some(at) = arguments.iter().position(|argument| argument.value() == used) else {
            self.escapes = true;
            return;
        };
        let name = callee.attribute_name().unwrap_or(callee).text();
        if matches!(name, "setattr" | "__setattr__") {
            if at == 0 {
                let name = arguments.get(1).map(|name| name.value());
                if let Some(table) = name.and_then(|name| loop_table(name, None)) {
                    return self.listed_sets.push(table);
                }
                self.templates.extend(name.and_then(Template::of));
                self.overwrites |= name.is_none_or(|name| Expr::of(name).as_str().is_none());
                self.set(name.and_then(Node::string_value));
            }
            return;
        }
        if name == "vars" {
            self.sets_computed |= !is_only_read(call);
            return;
        }
        if callee.kind() == NodeKind::Attribute && KEEPING.contains(&name) {
            return;
        }
        let slot = match arguments[at] {
            Argument::Keyword { name, .. } => Slot::Keyword(name.text().to_owned()),
            _ => Slot::Position(at),
        };
        let Some(inner) = body.inner_function(callee) else {
            let passing = (Expr::of(callee), slot);
            if !self.passed_to.contains(&passing) {
                self.passed_to.push(passing);
            }
            return;
        };
        let parameters = inner.parameters();
        let parameter = match &slot {
            Slot::Position(at) => parameters.get(*at).map(|parameter| parameter.name.text()),
            Slot::Keyword(name) => Some(name.as_str()),
        };
        match (parameter, inner.body()) {
            (Some(parameter), Some(within)) => self.follow(parameter, within, body, depth),
            _ => self.escapes = true,
        }
    }
}

struct FunctionBody<'a, 't> {
    node: Node<'t>,
    inner_functions: &'a [Node<'t>],
}

impl<'t> FunctionBody<'_, 't> {
    fn inner_function(&self, callee: Node) -> Option<Node<'t>> {
        let is_callee = |f: &Node| f.definition_name().is_some_and(|n| n.text() == callee.text());
        self.inner_functions.iter().copied().find(is_callee)
    }
}

/// Whether the expression around this dictionary surely leaves it as it is.
pub(super) fn is_only_read(table: Node) -> bool {
    let Some(parent) = table.parent() else { return true };
    match parent.kind() {
        NodeKind::Subscript => !is_target(parent),
        NodeKind::Attribute => parent.attribute_name().is_some_and(|method| {
            matches!(method.text(), "copy" | "get" | "items" | "keys" | "pop" | "values")
        }),
        NodeKind::ArgumentList => parent.parent().and_then(Node::callee).is_some_and(|f| {
            let readers = ["dict", "frozenset", "iter", "len", "list", "set", "sorted", "tuple"];
            readers.contains(&f.text()) || f.text().ends_with(".update")
        }),
        kind => matches!(
            kind,
            NodeKind::BinaryOperator
                | NodeKind::ComparisonOperator
                | NodeKind::DictionarySplat
                | NodeKind::ForInClause
                | NodeKind::ForStatement
                | NodeKind::ListSplat
        ),
    }
}
