//! The table of strings that a loop's variable goes through, as in `for name in NAMES`.

use super::Expr;
use super::targets::{is_target, targets};
use crate::syntax::{Node, NodeKind};

const MAX_DEPTH: usize = 8;

/// What a table has for each name.
#[derive(Clone, Copy, PartialEq)]
enum Row {
    Name,
    /// A tuple that starts with the name.
    Tuple,
}

/// The table that `variable` takes its values from, in terms of names outside the function.
///
/// If the function reads the table from its parameter `namespace`, under the key `K`, the table
/// is spelled `self.K`.
pub(super) fn loop_table(variable: Node, namespace: Option<&str>) -> Option<Expr> {
    let name = variable.identifier()?;
    let mut outer = variable.ancestors().take_while(|node| !is_scope(*node));
    let (statement, head) = outer.find_map(|node| {
        let head = node.as_for()?;
        targets(head.target).iter().any(|one| one.text() == name).then_some((node, head))
    })?;
    if bindings(statement.body()?, name).next().is_some() {
        return None;
    }
    let row = match head.target.identifier() {
        Some(_) => Row::Name,
        None if head.target.first_child()?.identifier() == Some(name) => Row::Tuple,
        None => return None,
    };
    let function = variable.ancestors().find(|node| node.kind() == NodeKind::FunctionDefinition);
    TableReader { function, namespace }.table(head.iterable, row, 0)
}

struct TableReader<'a, 't> {
    function: Option<Node<'t>>,
    namespace: Option<&'a str>,
}

impl<'t> TableReader<'_, 't> {
    fn table(&self, node: Node<'t>, row: Row, depth: usize) -> Option<Expr> {
        if depth > MAX_DEPTH {
            return None;
        }
        let node = node.unparenthesized();
        match node.kind() {
            NodeKind::Identifier if self.is_local(node.text()) => {
                self.table(self.only_value(node.text())?, row, depth + 1)
            }
            NodeKind::Identifier | NodeKind::Attribute if row == Row::Name => {
                (!self.is_local(node.dotted_name()?[0])).then(|| Expr::of(node))
            }
            NodeKind::List | NodeKind::Tuple | NodeKind::Set | NodeKind::ExpressionList => {
                let item = |item| Some(Expr::string(name_in(item, row)?.string_value()?));
                node.children().map(item).collect::<Option<_>>().map(Expr::Items)
            }
            NodeKind::Dictionary if row == Row::Name => {
                let key = |pair: Node| Some(Expr::string(pair.as_pair()?.key.string_value()?));
                node.children().map(key).collect::<Option<_>>().map(Expr::Items)
            }
            NodeKind::BinaryOperator if matches!(Expr::of(node), Expr::Joined(_)) => {
                let sides = node.children().map(|side| self.table(side, row, depth + 1));
                sides.collect::<Option<_>>().map(Expr::Joined)
            }
            NodeKind::ListComprehension => {
                let [item, clause] = node.children().collect::<Vec<_>>()[..] else { return None };
                let [variable, source] = clause.children().collect::<Vec<_>>()[..] else {
                    return None;
                };
                if name_in(item, row)?.identifier()? != variable.identifier()? {
                    return None;
                }
                self.table(source, Row::Name, depth + 1)
            }
            NodeKind::Call => {
                let method = node.callee()?.as_attribute()?;
                match (method.name.text(), row) {
                    ("items", Row::Tuple) | ("keys", Row::Name) => {
                        self.table(method.object, Row::Name, depth + 1)
                    }
                    ("get", Row::Name) if Some(method.object.text()) == self.namespace => {
                        let [key, default] = node.arguments()[..] else { return None };
                        let key = key.value().string_value()?;
                        (Expr::of(default.value()) == Expr::Items(Vec::new()))
                            .then(|| Expr::Name(format!("self.{key}")))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn is_local(&self, name: &str) -> bool {
        self.function.is_some_and(|function| {
            let mut around = function.ancestors().chain([function]);
            around.any(|outer| {
                outer.kind() == NodeKind::FunctionDefinition
                    && (outer.parameters().iter().any(|one| one.name.text() == name)
                        || bindings(outer, name).next().is_some())
            })
        })
    }

    /// The value of a local variable that is assigned once, and never changed.
    fn only_value(&self, name: &str) -> Option<Node<'t>> {
        let function = self.function?;
        let [assignment] = bindings(function, name).collect::<Vec<_>>()[..] else { return None };
        let is_changed = |node: Node| {
            let is_method = node.attribute_object().is_some_and(|o| o.text() == name);
            let is_item = node.as_subscript().is_some_and(|item| item.object.text() == name);
            let is_view =
                node.attribute_name().is_some_and(|m| matches!(m.text(), "items" | "keys"));
            is_method && !is_view || is_item && is_target(node)
        };
        let is_plain = assignment.kind() == NodeKind::Assignment
            && assignment.bound_target()?.text() == name
            && function.parameters().iter().all(|one| one.name.text() != name)
            && !function.descendants().any(is_changed);
        if is_plain { assignment.bound_value() } else { None }
    }
}

fn name_in(item: Node, row: Row) -> Option<Node> {
    match row {
        Row::Name => Some(item),
        Row::Tuple if item.kind() == NodeKind::Tuple => item.first_child(),
        Row::Tuple => None,
    }
}

fn is_scope(node: Node) -> bool {
    matches!(node.kind(), NodeKind::FunctionDefinition | NodeKind::ClassDefinition)
}

/// The assignments, loops and imports in `code` that bind the name.
fn bindings<'t>(code: Node<'t>, name: &str) -> impl Iterator<Item = Node<'t>> {
    code.descendants().filter(move |node| {
        let bound = match node.kind() {
            NodeKind::Assignment | NodeKind::AugmentedAssignment | NodeKind::ForStatement => {
                node.bound_target()
            }
            NodeKind::ImportStatement | NodeKind::ImportFromStatement => Some(*node),
            _ => None,
        };
        bound.into_iter().flat_map(targets).any(|target| target.text() == name)
    })
}
