//! What a decorator's inner functions do to the calls that pass through them.

use super::{Event, When, events};
use crate::syntax::{Argument, Node, Parameter, ParameterKind};

#[derive(Clone, Default)]
pub(in crate::mine::reader) struct Wrapper {
    /// It adds, drops or renames arguments, so the decorated signature no longer holds.
    pub(in crate::mine::reader) alters_arguments: bool,
    /// Keywords that it accepts for itself.
    pub(in crate::mine::reader) own_keywords: Vec<String>,
    /// What it does on every call.
    pub(in crate::mine::reader) events: Vec<Event>,
}

impl Wrapper {
    pub(super) fn of(decorator: Node, inner_functions: &[Node]) -> Self {
        let mut wrapper = Self::default();
        if inner_functions.is_empty() {
            return wrapper;
        }
        let outer: Vec<_> = inner_functions.iter().chain([&decorator]).collect();
        for inner in inner_functions {
            let Some(body) = inner.field("body") else { continue };
            if inner.kind() == "class_definition" {
                wrapper.alters_arguments = true;
                continue;
            }
            let parameters = inner.parameters();
            let named = |kind| parameters.iter().find(|p| p.kind == kind).map(|p| p.name.text());
            let (star, double_star) =
                (named(ParameterKind::Star), named(ParameterKind::DoubleStar));
            let enclosing =
                outer.iter().filter(|o| **o != inner && o.range().contains_range(inner.range()));
            let given: Vec<_> =
                enclosing.flat_map(|o| o.parameters()).map(|p| p.name.text()).collect();
            let is_wrapped = |node: &Node| {
                node.field("function").is_some_and(|callee| given.contains(&callee.text()))
            };
            let calls: Vec<_> = body.descendants().filter(is_wrapped).collect();
            let holds_another = inner_functions.iter().any(|other| {
                other.kind() != "lambda" && body.range().contains_range(other.range())
            });
            let Some(keywords) = double_star else {
                wrapper.alters_arguments |= star.is_some() || !calls.is_empty() && !holds_another;
                continue;
            };
            wrapper.alters_arguments |=
                calls.iter().any(|call| changes_arguments(*call, &parameters, body))
                    || star.is_none()
                    || body
                        .descendants()
                        .any(|node| may_change(node, keywords, &given) || rebinds(node, star));
            let own = parameters.iter().filter(|p| p.kind == ParameterKind::KeywordOnly);
            wrapper.own_keywords.extend(own.map(|parameter| parameter.name.text().to_owned()));
            let always = events::of(body, &[]).into_iter().filter(|e| e.when == When::Always);
            wrapper.events.extend(always);
        }
        wrapper
    }
}

/// Whether the call passes on other arguments than the wrapper was given.
fn changes_arguments(call: Node, parameters: &[Parameter], body: Node) -> bool {
    let arguments = call.arguments();
    let passed = arguments.iter().filter(|a| matches!(a, Argument::Positional(_))).count();
    let received = parameters.iter().filter(|p| p.kind < ParameterKind::Star).count();
    let is_own = |name: Node| parameters.iter().any(|p| p.name.text() == name.text());
    let is_new_keyword =
        |a: &Argument| matches!(a, Argument::Keyword { name, .. } if !is_own(*name));
    // Arguments that were bound to a signature have been checked, however they are then rebuilt.
    let were_bound = body.text().contains(".bind(");
    let passes_rest = arguments.iter().any(|argument| {
        matches!(argument, Argument::DoubleStar(rest)
            if were_bound || is_own(*rest) || rest.kind() == "dictionary_comprehension")
    });
    passed > received
        || passed < received && !were_bound
        || !passes_rest
        || arguments.iter().any(is_new_keyword)
}

/// `given` names what the enclosing functions were given, the decorated function among them.
fn may_change(node: Node, keywords: &str, given: &[&str]) -> bool {
    let is_keywords = |node: Option<Node>| node.is_some_and(|node| node.text() == keywords);
    match node.kind() {
        "attribute" if is_keywords(node.field("object")) => {
            let method = node.field("attribute").map_or("", Node::text);
            !matches!(method, "get" | "items" | "keys" | "values")
        }
        "assignment" => node
            .field("left")
            .is_some_and(|left| is_keywords(Some(left)) || is_keywords(left.field("value"))),
        "delete_statement" => node.text().contains(keywords),
        // A helper that is handed the dictionary can edit it, unless its job is to make the call.
        "call" => {
            let arguments = node.arguments();
            let plain = || arguments.iter().filter(|a| !matches!(a, Argument::DoubleStar(_)));
            let makes_the_call =
                arguments.first().is_some_and(|a| given.contains(&a.value().text()))
                    && arguments.last().is_some_and(|last| is_keywords(Some(last.value())))
                    && plain().any(|argument| argument.value().text() == "args");
            !makes_the_call && plain().any(|argument| is_keywords(Some(argument.value())))
        }
        // A filter may drop keywords.
        "dictionary_comprehension" => {
            node.text().contains(keywords) && node.children().any(|n| n.kind() == "if_clause")
        }
        _ => false,
    }
}

fn rebinds(node: Node, name: Option<&str>) -> bool {
    node.kind() == "assignment" && node.field("left").map(Node::text) == name
}
