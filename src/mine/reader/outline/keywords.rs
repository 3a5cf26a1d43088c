//! What a function does with its `**kwargs`.

use super::targets::is_target;
use super::{Expr, ParameterOutline};
use crate::syntax::{Argument, Node, NodeKind, ParameterKind};

#[derive(Default)]
pub(in crate::mine::reader) struct Keywords {
    /// The keywords that the body looks for by name, each with the default that it gives.
    pub(in crate::mine::reader) taken: Vec<(String, Option<Expr>)>,
    /// Where all other keywords go, if every use of the dictionary is understood.
    pub(in crate::mine::reader) destination: Option<Destination>,
}

pub(in crate::mine::reader) enum Destination {
    Super,
    Method(String),
    /// A dotted name outside the function.
    Named(String),
    Rejected,
}

impl Keywords {
    pub(super) fn of(
        function: Node,
        parameters: &[ParameterOutline],
        is_local: impl Fn(&str) -> bool,
    ) -> Self {
        let mut keywords = Self::default();
        let last = parameters.last().filter(|last| last.kind == ParameterKind::DoubleStar);
        let (Some(last), Some(body)) = (last, function.body()) else { return keywords };
        let name = last.name.as_str();
        let (mut uses, mut understood, mut may_have_returned) = (0, 0, false);
        for statement in body.children() {
            if rejects_leftovers(statement, name) && !may_have_returned && uses == understood {
                keywords.destination.get_or_insert(Destination::Rejected);
                return keywords;
            }
            let is_simple = matches!(
                statement.kind(),
                NodeKind::ExpressionStatement
                    | NodeKind::ReturnStatement
                    | NodeKind::Assignment
                    | NodeKind::Call
            );
            let always_runs = is_simple && !may_have_returned;
            for node in statement.descendants() {
                uses += usize::from(node.identifier() == Some(name) || node.text() == "locals");
                may_have_returned |= node.kind() == NodeKind::ReturnStatement;
                if let Some(by_key) = KeyUse::of(node, name) {
                    understood += 1;
                    if by_key.is_lookup && !is_stored(node) {
                        keywords.taken.push((by_key.key, by_key.default));
                    }
                } else if always_runs && keywords.destination.is_none() && splats(node, name) {
                    understood += 1;
                    keywords.destination = destination(node, function, parameters, &is_local);
                    uses += usize::from(keywords.destination.is_none());
                }
            }
        }
        if uses != understood {
            keywords.destination = None;
        }
        keywords
    }
}

/// A use of a dictionary with a constant key.
pub(super) struct KeyUse {
    pub(super) key: String,
    default: Option<Expr>,
    is_lookup: bool,
}

impl KeyUse {
    pub(super) fn of(node: Node, dictionary: &str) -> Option<Self> {
        let lookup =
            |key: Node, default| Some(Self { key: key.string_value()?, default, is_lookup: true });
        match node.kind() {
            NodeKind::Subscript => {
                let item = node.as_subscript().filter(|item| item.object.text() == dictionary)?;
                lookup(item.index, None)
            }
            NodeKind::ComparisonOperator => {
                let test = node.as_comparison().filter(|test| test.right.text() == dictionary)?;
                lookup(test.left, None)
            }
            NodeKind::Call => {
                let method = node.callee()?.text().strip_prefix(dictionary)?;
                let arguments = node.arguments();
                let default = arguments.get(1).map(|default| Expr::of(default.value()));
                let none = Expr::Literal(crate::lifecycle::Literal::None);
                let found = lookup(arguments.first()?.value(), default.or(Some(none)))?;
                let is_lookup = matches!(method, ".pop" | ".get");
                (is_lookup || method == ".setdefault").then_some(Self { is_lookup, ..found })
            }
            _ => None,
        }
    }
}

fn is_stored(subscript: Node) -> bool {
    let is_assigned = |parent: Node| parent.kind() != NodeKind::AugmentedAssignment;
    is_target(subscript) && subscript.parent().is_some_and(is_assigned)
}

fn splats(call: Node, name: &str) -> bool {
    let is_splat = |argument: &_| matches!(argument, Argument::DoubleStar(v) if v.text() == name);
    call.kind() == NodeKind::Call && call.arguments().iter().any(is_splat)
}

/// Whether the statement is like `if kwargs: raise TypeError(...)`.
fn rejects_leftovers(statement: Node, name: &str) -> bool {
    let Some(branch) = statement.as_if() else { return false };
    let length = format!("len({name})");
    let tests = [name.to_owned(), format!("{length} > 0"), format!("{length} != 0"), length];
    tests.iter().any(|spelling| spelling == branch.condition.text())
        && branch.body.children().any(|inner| inner.kind() == NodeKind::RaiseStatement)
}

fn destination(
    call: Node,
    function: Node,
    parameters: &[ParameterOutline],
    is_local: impl Fn(&str) -> bool,
) -> Option<Destination> {
    let callee = call.callee()?;
    if callee.attribute_object().is_some_and(|object| object.text().starts_with("super(")) {
        let is_same_method = callee.attribute_name()?.text() == function.as_function()?.name.text();
        return is_same_method.then_some(Destination::Super);
    }
    match callee.dotted_name()?[..] {
        ["self", method] => Some(Destination::Method(method.to_owned())),
        [head, ..] if is_local(head) || parameters.iter().any(|p| p.name == head) => None,
        ref parts => Some(Destination::Named(parts.join("."))),
    }
}
