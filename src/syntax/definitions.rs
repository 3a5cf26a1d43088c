//! Views of `def`, `lambda` and `class`.

use serde::{Deserialize, Serialize};

use super::Node;

/// In the order in which Python requires them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum ParameterKind {
    PositionalOnly,
    Ordinary,
    /// `*args`
    Star,
    KeywordOnly,
    /// `**kwargs`
    DoubleStar,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter<'t> {
    pub(crate) name: Node<'t>,
    pub(crate) kind: ParameterKind,
    pub(crate) annotation: Option<Node<'t>>,
    pub(crate) default: Option<Node<'t>>,
}

impl<'t> Node<'t> {
    /// The class in whose own body this statement or expression stands.
    pub(crate) fn enclosing_class(self) -> Option<Self> {
        let block = self.ancestors().find(|node| node.kind() == "block")?;
        block.parent().filter(|parent| parent.kind() == "class_definition")
    }

    /// The parameters of a `function_definition` or a `lambda`.
    pub(crate) fn parameters(self) -> Vec<Parameter<'t>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        let mut plain_kind = ParameterKind::Ordinary;
        for node in self.field("parameters").into_iter().flat_map(Node::children) {
            let head = match node.kind() {
                "positional_separator" => {
                    for earlier in &mut parameters {
                        earlier.kind = ParameterKind::PositionalOnly;
                    }
                    continue;
                }
                "keyword_separator" => {
                    plain_kind = ParameterKind::KeywordOnly;
                    continue;
                }
                "default_parameter" | "typed_default_parameter" => node.field("name"),
                "typed_parameter" => node.first_child(),
                _ => Some(node),
            };
            let Some(head) = head else { continue };
            let (name, kind) = match head.kind() {
                "list_splat_pattern" => {
                    plain_kind = ParameterKind::KeywordOnly;
                    (head.first_child(), ParameterKind::Star)
                }
                "dictionary_splat_pattern" => (head.first_child(), ParameterKind::DoubleStar),
                _ => (Some(head), plain_kind),
            };
            parameters.extend(name.map(|name| Parameter {
                name,
                kind,
                annotation: node.field("type"),
                default: node.field("value"),
            }));
        }
        parameters
    }

    /// The decorator expressions of a `decorated_definition`, outermost first.
    pub(crate) fn decorators(self) -> impl Iterator<Item = Self> + use<'t> {
        self.children().filter(|child| child.kind() == "decorator").filter_map(Node::first_child)
    }

    pub(crate) fn is_async(self) -> bool {
        self.tokens().next().is_some_and(|t| t.kind() == "async")
    }

    /// The docstring of a `module` or a `block`.
    pub(crate) fn docstring(self) -> Option<String> {
        let first = self.first_child()?;
        match first.kind() {
            "expression_statement" => first.first_child()?.string_value(),
            _ => first.string_value(),
        }
    }
}
