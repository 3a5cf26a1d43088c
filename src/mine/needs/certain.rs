//! Which parts of a statement or an expression surely run when it does.

use crate::syntax::{Node, NodeKind, Token};

/// The block of a compound statement that surely runs, and whose failure is the statement's.
pub(super) fn certain_block(statement: Node) -> Option<Node> {
    match statement.kind() {
        NodeKind::IfStatement if fixed_condition(statement)? => statement.body(),
        NodeKind::IfStatement => statement.alternatives().next()?.body(),
        NodeKind::TryStatement => {
            let mut handlers = statement.children().filter(|c| c.kind() == NodeKind::ExceptClause);
            let passes_on = handlers.all(ends_in_raise) && !may_leave(statement);
            if passes_on { statement.body() } else { None }
        }
        // Any other context manager may swallow an exception.
        NodeKind::WithStatement => {
            let is_harmless = |value: Node| {
                value.callee().is_some_and(|callee| callee.text().ends_with("catch_warnings"))
            };
            if statement.with_items().all(|item| is_harmless(item.value)) {
                statement.body()
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The outcome of an `if` without `elif` that is the same in every imported module.
pub(super) fn fixed_condition(statement: Node) -> Option<bool> {
    if statement.alternatives().any(|clause| clause.kind() == NodeKind::ElifClause) {
        return None;
    }
    let condition = statement.as_if()?.condition.unparenthesized();
    if let Some(test) = condition.as_comparison() {
        let is_main = test.left.text() == "__name__"
            && test.operator == Token::EqualEqual
            && test.right.string_value().as_deref() == Some("__main__");
        return is_main.then_some(false);
    }
    let negated = condition.negated_operand();
    let name = negated.unwrap_or(condition).dotted_name()?;
    (name.last() == Some(&"TYPE_CHECKING")).then_some(negated.is_some())
}

fn ends_in_raise(handler: Node) -> bool {
    let last = handler.children().last().and_then(|block| block.children().last());
    last.is_some_and(|statement| statement.kind() == NodeKind::RaiseStatement)
}

/// Whether the code after a statement may be skipped with no error.
pub(super) fn may_leave(statement: Node) -> bool {
    let leaves = |node: Node| match node.kind() {
        NodeKind::ReturnStatement => true,
        NodeKind::WhileStatement => {
            node.as_while().is_some_and(|one| one.condition.text() == "True")
        }
        NodeKind::RaiseStatement => node.text().contains("Exit") || node.text().contains("Skip"),
        NodeKind::Call => node.callee().is_some_and(|callee| {
            let name = callee.attribute_name().unwrap_or(callee).text();
            matches!(name, "exit" | "_exit" | "quit" | "skip" | "importorskip")
                || name.starts_with("execv")
        }),
        _ => false,
    };
    any_in_scope(statement, leaves)
}

/// Whether a call of the function only makes a generator or a coroutine.
pub(super) fn is_deferred(function: Node) -> bool {
    let yields = |body| any_in_scope(body, |node| node.kind() == NodeKind::Yield);
    function.is_async() || function.body().is_some_and(yields)
}

/// Whether the test holds for a node or for one below it, outside of nested functions.
fn any_in_scope<'t>(top: Node<'t>, test: impl Fn(Node<'t>) -> bool) -> bool {
    let is_function =
        |node: Node| matches!(node.kind(), NodeKind::FunctionDefinition | NodeKind::Lambda);
    let is_nested = |node: Node<'t>| {
        node != top && node.ancestors().take_while(|outer| *outer != top).any(is_function)
    };
    !is_function(top) && top.descendants().any(|node| test(node) && !is_nested(node))
}

/// The operands that are evaluated whenever the expression is.
pub(super) fn certain_operands(expression: Node) -> impl Iterator<Item = Node> {
    let (parent, skipped, count) = match expression.kind() {
        NodeKind::Lambda => (expression, 0, 0),
        NodeKind::BooleanOperator => (expression, 0, 1),
        NodeKind::ConditionalExpression => (expression, 1, 1),
        NodeKind::ComparisonOperator => (expression, 0, 2),
        // Of a comprehension, only the first iterable is.
        kind if kind.is_comprehension() => match expression.children().nth(1) {
            Some(clause) => (clause, 1, 1),
            None => (expression, 0, 0),
        },
        _ => (expression, 0, usize::MAX),
    };
    parent.children().skip(skipped).take(count)
}
