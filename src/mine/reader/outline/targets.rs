//! What an assignment or a loop binds.

use crate::syntax::{Node, NodeKind};

/// The parts of an assignment's left side.
pub(super) fn targets(left: Node) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), vec![left]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            NodeKind::Identifier | NodeKind::Attribute | NodeKind::Subscript => found.push(node),
            _ => pending.extend(node.children()),
        }
    }
    found
}

/// Whether a statement assigns to this expression.
pub(super) fn is_target(node: Node) -> bool {
    node.parent().is_some_and(|parent| match parent.kind() {
        NodeKind::Assignment | NodeKind::AugmentedAssignment | NodeKind::ForStatement => {
            parent.bound_target() == Some(node)
        }
        kind => {
            matches!(kind, NodeKind::PatternList | NodeKind::TuplePattern | NodeKind::ListPattern)
        }
    })
}
