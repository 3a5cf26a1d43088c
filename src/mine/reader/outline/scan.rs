//! One pass over a function's body, for its variables, its results and the attributes that it sets.

use rustc_hash::FxHashMap;

use super::targets::targets;
use super::{Expr, ParameterOutline};
use crate::lifecycle::Literal;
use crate::syntax::{AttributeExpr, Node, NodeKind};

pub(in crate::mine::reader) struct AttributeOutline {
    pub(in crate::mine::reader) name: String,
    pub(in crate::mine::reader) annotation: Option<Expr>,
    pub(in crate::mine::reader) value: Expr,
    /// Whether the attribute is assigned the parameter of the same name.
    pub(in crate::mine::reader) stores_parameter: bool,
}

/// What one pass over a body finds.
#[derive(Default)]
pub(super) struct BodyScan<'t> {
    /// Each local variable, with its value if it is assigned just once.
    pub(super) locals: FxHashMap<&'t str, Option<Node<'t>>>,
    pub(super) returned: Vec<Option<Node<'t>>>,
    /// The attribute's name, and the assignment if it is the only target.
    pub(super) assigned_attributes: Vec<(&'t str, Option<Node<'t>>)>,
    pub(super) inner_functions: Vec<Node<'t>>,
    pub(super) stores_elsewhere: bool,
    pub(super) is_generator: bool,
}

impl<'t> BodyScan<'t> {
    pub(super) fn of(body: Node<'t>, receiver: &str) -> Self {
        let mut scan = Self::default();
        let mut inner_end = body.range().start();
        for node in body.descendants() {
            let is_own = node.range().start() >= inner_end;
            let mut bound = None;
            match node.kind() {
                NodeKind::FunctionDefinition | NodeKind::Lambda | NodeKind::ClassDefinition => {
                    inner_end = inner_end.max(node.range().end());
                    scan.inner_functions.push(node);
                    bound = node.definition_name();
                }
                NodeKind::ReturnStatement if is_own => scan.returned.push(node.first_child()),
                NodeKind::Yield if is_own => scan.is_generator = true,
                NodeKind::Assignment | NodeKind::AugmentedAssignment | NodeKind::ForStatement => {
                    bound = node.bound_target();
                }
                NodeKind::NamedExpression => {
                    bound = node.as_named_expression().map(|named| named.name)
                }
                NodeKind::AsPatternTarget => bound = Some(node),
                NodeKind::ImportStatement | NodeKind::ImportFromStatement => bound = Some(node),
                _ => {}
            }
            for target in bound.into_iter().flat_map(targets) {
                let is_only_target = node.kind() == NodeKind::Assignment && bound == Some(target);
                let whole = is_only_target.then_some(node);
                match (target.identifier(), target.as_attribute()) {
                    (Some(name), _) => {
                        let value = whole.and_then(Node::bound_value);
                        scan.locals.entry(name).and_modify(|known| *known = None).or_insert(value);
                    }
                    (_, Some(AttributeExpr { object, name })) if object.text() == receiver => {
                        scan.assigned_attributes.push((name.text(), whole));
                    }
                    _ => scan.stores_elsewhere = true,
                }
            }
        }
        scan
    }

    /// The expression in terms of the first parameter and of names outside the function.
    pub(super) fn value(&self, node: Option<Node>, parameters: &[ParameterOutline]) -> Expr {
        let Some(mut node) = node else { return Expr::Literal(Literal::None) };
        let is_later_parameter = |name: &str| parameters.iter().skip(1).any(|p| p.name == name);
        if !parameters.iter().any(|parameter| parameter.name == node.text())
            && let Some(Some(only_value)) = self.locals.get(node.text())
        {
            node = *only_value;
        }
        let mut value = Expr::of(node);
        value.replace_names(&|name| {
            let head = name.split('.').next()?;
            (self.locals.contains_key(head) || is_later_parameter(head)).then_some(Expr::Other)
        });
        value
    }

    pub(super) fn attributes(&self, parameters: &[ParameterOutline]) -> Vec<AttributeOutline> {
        let outline = |&(name, assignment): &(&str, Option<Node>)| {
            let assignment = assignment.and_then(Node::as_assignment);
            let right = assignment.and_then(|one| one.value);
            let passed = right.map(Node::text).filter(|name| !self.locals.contains_key(name));
            let parameter = parameters.iter().find(|p| Some(p.name.as_str()) == passed);
            let declared = assignment.and_then(|one| one.annotation).map(Expr::of);
            AttributeOutline {
                name: name.to_owned(),
                stores_parameter: parameter.is_some_and(|parameter| parameter.name == name),
                annotation: declared.or_else(|| parameter?.annotation.clone()),
                value: right.map_or(Expr::Other, |right| self.value(Some(right), parameters)),
            }
        };
        self.assigned_attributes.iter().map(outline).collect()
    }
}
