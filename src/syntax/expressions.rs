//! Views of expressions.

use super::Node;

/// One argument of a call, or one base of a class.
#[derive(Clone, Copy)]
pub(crate) enum Argument<'t> {
    Positional(Node<'t>),
    Keyword { name: Node<'t>, value: Node<'t> },
    Star(Node<'t>),
    DoubleStar(Node<'t>),
}

impl<'t> Argument<'t> {
    pub(crate) fn value(self) -> Node<'t> {
        match self {
            Self::Positional(value)
            | Self::Keyword { value, .. }
            | Self::Star(value)
            | Self::DoubleStar(value) => value,
        }
    }

    pub(crate) fn keyword(self) -> Option<&'t str> {
        if let Self::Keyword { name, .. } = self { Some(name.text()) } else { None }
    }

    /// With its keyword or its stars.
    pub(crate) fn whole(self) -> Node<'t> {
        match self {
            Self::Positional(value) => value,
            _ => self.value().parent().unwrap_or(self.value()),
        }
    }
}

/// A comparison of exactly two operands.
#[derive(Clone, Copy)]
pub(crate) struct Comparison<'t> {
    pub(crate) left: Node<'t>,
    /// As Python spells it: `==`, `is not`, `not in` and so on.
    pub(crate) operator: &'static str,
    pub(crate) right: Node<'t>,
}

impl<'t> Node<'t> {
    pub(crate) fn unparenthesized(mut self) -> Self {
        while self.kind() == "parenthesized_expression"
            && let Some(inner) = self.first_child()
        {
            self = inner;
        }
        self
    }

    pub(crate) fn identifier(self) -> Option<&'t str> {
        (self.kind() == "identifier").then(|| self.text())
    }

    /// The parts of `a.b.c`; `None` if the expression is anything else.
    pub(crate) fn dotted_name(mut self) -> Option<Vec<&'t str>> {
        let mut parts = Vec::new();
        while self.kind() == "attribute" {
            parts.push(self.field("attribute")?.text());
            self = self.field("object")?;
        }
        parts.push(self.identifier()?);
        parts.reverse();
        Some(parts)
    }

    /// The arguments of a `call`, or the bases and keywords of a `class_definition`.
    pub(crate) fn arguments(self) -> Vec<Argument<'t>> {
        let Some(list) = self.field("arguments").or_else(|| self.field("superclasses")) else {
            return Vec::new();
        };
        if list.kind() == "generator_expression" {
            return vec![Argument::Positional(list)];
        }
        let argument = |node: Self| {
            Some(match node.kind() {
                "keyword_argument" => {
                    Argument::Keyword { name: node.field("name")?, value: node.field("value")? }
                }
                "list_splat" => Argument::Star(node.first_child()?),
                "dictionary_splat" => Argument::DoubleStar(node.first_child()?),
                _ => Argument::Positional(node),
            })
        };
        list.children().filter_map(argument).collect()
    }

    pub(crate) fn comparison(self) -> Option<Comparison<'t>> {
        if self.kind() != "comparison_operator" {
            return None;
        }
        let mut operands = self.children();
        let comparison = Comparison {
            left: operands.next()?,
            operator: self.field("operators")?.kind(),
            right: operands.next()?,
        };
        operands.next().is_none().then_some(comparison)
    }
}
