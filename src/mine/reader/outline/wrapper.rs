//! Tells whether a decorator's inner function hands its calls on unchanged.

use super::targets::is_target;
use super::usage::is_only_read;
use super::{BodyEvent, Condition, events};
use crate::syntax::{Argument, Node, NodeKind, ParameterKind, ParameterNode};

pub(in crate::mine::reader) struct Wrapper {
    /// The names of the wrapper's parameters before `*args`.
    pub(in crate::mine::reader) leading: Vec<String>,
    /// The keywords that the wrapper accepts for itself.
    pub(in crate::mine::reader) own_keywords: Vec<String>,
}

impl Wrapper {
    /// Returns `None` unless `function` surely accepts exactly the calls that `wrapped` does.
    pub(super) fn of(function: Node, wrapped: &str) -> Option<Self> {
        let (body, parameters) = (function.body()?, function.parameters());
        let named = |kind| parameters.iter().find(|p| p.kind == kind).map(|p| p.name.text());
        let (star, keywords) = (named(ParameterKind::Star)?, named(ParameterKind::DoubleStar)?);
        let leading = || parameters.iter().filter(|p| p.kind < ParameterKind::Star);
        let is_call = |node: &Node| node.callee().is_some_and(|f| f.text() == wrapped);
        let calls: Vec<_> = body.descendants().filter(is_call).collect();
        let is_understood = |node: Node| match variable(node) {
            Some(name) if name == keywords => leaves_keywords(node, wrapped),
            Some(name) if name == star || name == wrapped => !is_target(node),
            _ => true,
        };
        let hands_on = !calls.is_empty()
            && calls.iter().all(|call| passes_all(*call, &parameters, body))
            && leading().all(|parameter| parameter.default.is_none())
            && body.descendants().all(is_understood);
        let own = parameters.iter().filter(|p| p.kind == ParameterKind::KeywordOnly);
        hands_on.then(|| Self {
            leading: leading().map(|parameter| parameter.name.text().to_owned()).collect(),
            own_keywords: own.map(|parameter| parameter.name.text().to_owned()).collect(),
        })
    }
}

/// Whether `function` only takes `*args, **kwargs`, and gives each keyword on to `wrapped`.
pub(super) fn keeps_keywords(function: Node, wrapped: &str) -> bool {
    let (Some(body), [star, keywords]) = (function.body(), &function.parameters()[..]) else {
        return false;
    };
    if star.kind != ParameterKind::Star || keywords.kind != ParameterKind::DoubleStar {
        return false;
    }
    let keywords = keywords.name.text();
    let is_call = |node: &Node| node.callee().is_some_and(|f| f.text() == wrapped);
    let calls: Vec<_> = body.descendants().filter(is_call).collect();
    let passes = |one: &Argument| matches!(one, Argument::DoubleStar(v) if v.text() == keywords);
    let removes_none = |used: Node| {
        let outer = used.parent().and_then(Node::parent);
        let is_stored = used.parent().is_some_and(|p| p.as_subscript().is_some() && is_target(p));
        let is_kept = outer.and_then(Node::callee).is_some_and(|f| f.text().ends_with(".append"));
        is_stored || is_kept || leaves_keywords(used, wrapped)
    };
    !calls.is_empty()
        && calls.iter().all(|call| call.arguments().iter().any(passes))
        && body.descendants().filter(|node| variable(*node) == Some(keywords)).all(removes_none)
}

/// The name that this node reads or binds. An attribute that is spelled like it is no variable.
fn variable<'t>(node: Node<'t>) -> Option<&'t str> {
    let is_attribute = node.parent().and_then(Node::attribute_name) == Some(node);
    if is_attribute { None } else { node.identifier() }
}

/// What the inner functions that take any keywords do on every call.
pub(super) fn constant_events(inner_functions: &[Node]) -> Vec<BodyEvent> {
    let takes_keywords = |function: &&Node| {
        function.parameters().iter().any(|p| p.kind == ParameterKind::DoubleStar)
    };
    let bodies = inner_functions.iter().filter(takes_keywords).filter_map(|f| f.body());
    bodies.flat_map(|body| events::of(body, &[])).filter(|e| e.when == Condition::Always).collect()
}

/// Whether the call passes on the arguments that the wrapper was given, and no others.
fn passes_all(call: Node, parameters: &[ParameterNode], body: Node) -> bool {
    let arguments = call.arguments();
    let passed = arguments.iter().filter(|a| matches!(a, Argument::Positional(_))).count();
    let received = parameters.iter().filter(|p| p.kind < ParameterKind::Star).count();
    let is_own = |name: Node| parameters.iter().any(|p| p.name.text() == name.text());
    // Arguments that were bound to a signature have been checked, however they are then rebuilt.
    let were_bound = body.text().contains(".bind(");
    let is_given = |argument: &Argument| match *argument {
        Argument::Positional(_) => true,
        Argument::Keyword { name, .. } => is_own(name),
        Argument::Star(rest) => were_bound || is_own(rest),
        Argument::DoubleStar(rest) => {
            were_bound || is_own(rest) || rest.kind() == NodeKind::DictionaryComprehension
        }
    };
    (passed == received || passed < received && were_bound)
        && arguments.iter().all(is_given)
        && arguments.iter().any(|argument| matches!(argument, Argument::Star(_)))
        && arguments.iter().any(|argument| matches!(argument, Argument::DoubleStar(_)))
}

/// Whether this use of `**kwargs` neither edits it nor gives the call to something else.
fn leaves_keywords(used: Node, wrapped: &str) -> bool {
    let Some(parent) = used.parent() else { return false };
    match parent.kind() {
        NodeKind::DictionarySplat => {
            let call =
                parent.parent().and_then(Node::parent).filter(|call| call.kind() == NodeKind::Call);
            call.is_none_or(|call| {
                let is_result =
                    call.parent().is_some_and(|p| p.kind() == NodeKind::ReturnStatement);
                !is_result || call.callee().is_some_and(|f| f.text() == wrapped)
            })
        }
        NodeKind::Attribute if parent.text().ends_with(".pop") => false,
        NodeKind::Subscript
            if parent.parent().is_some_and(|p| p.kind() == NodeKind::DeleteStatement) =>
        {
            false
        }
        // A filter may drop keywords.
        _ if used.ancestors().any(is_filtered_dictionary) => false,
        NodeKind::IfStatement
        | NodeKind::NotOperator
        | NodeKind::BooleanOperator
        | NodeKind::Interpolation => true,
        _ => is_only_read(used),
    }
}

fn is_filtered_dictionary(node: Node) -> bool {
    node.kind() == NodeKind::DictionaryComprehension
        && node.children().any(|n| n.kind() == NodeKind::IfClause)
}
