//! Views of `def`, `lambda` and `class`.

use minicbor::{Decode, Encode};

use super::field::Field;
use super::kind::NodeKind;
use super::node::Node;
use super::token::Token;

/// The variants are in the order in which Python requires the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum ParameterKind {
    #[n(0)]
    PositionalOnly,
    #[n(1)]
    Ordinary,
    /// `*args`
    #[n(2)]
    Star,
    #[n(3)]
    KeywordOnly,
    /// `**kwargs`
    #[n(4)]
    DoubleStar,
}

#[derive(Clone, Copy)]
pub(crate) struct ParameterNode<'t> {
    pub(crate) name: Node<'t>,
    pub(crate) kind: ParameterKind,
    pub(crate) annotation: Option<Node<'t>>,
    pub(crate) default: Option<Node<'t>>,
}

#[derive(Clone, Copy)]
pub(crate) struct FunctionDef<'t> {
    pub(crate) name: Node<'t>,
    /// The annotation after `->`.
    pub(crate) returns: Option<Node<'t>>,
    pub(crate) body: Node<'t>,
}

#[derive(Clone, Copy)]
pub(crate) struct ClassDef<'t> {
    pub(crate) name: Node<'t>,
    pub(crate) body: Node<'t>,
}

impl<'t> Node<'t> {
    pub(crate) fn as_function(self) -> Option<FunctionDef<'t>> {
        Some(FunctionDef {
            name: self.of_kind(NodeKind::FunctionDefinition)?.field(Field::Name)?,
            returns: self.field(Field::ReturnType),
            body: self.body()?,
        })
    }

    pub(crate) fn as_class(self) -> Option<ClassDef<'t>> {
        let name = self.of_kind(NodeKind::ClassDefinition)?.field(Field::Name)?;
        Some(ClassDef { name, body: self.body()? })
    }

    /// The name of a `def` or a `class`. For a decorated one, call [`Self::undecorated`] first.
    pub(crate) fn definition_name(self) -> Option<Self> {
        match self.kind() {
            NodeKind::FunctionDefinition | NodeKind::ClassDefinition => self.field(Field::Name),
            _ => None,
        }
    }

    /// The `def` or `class` under the decorators. Any other node is given back as it is.
    pub(crate) fn undecorated(self) -> Self {
        match self.kind() {
            NodeKind::DecoratedDefinition => self.field(Field::Definition).unwrap_or(self),
            _ => self,
        }
    }

    /// The names that `def f[T, *Ts]` or `class A[T]` declares.
    pub(crate) fn type_parameter_names(self) -> impl Iterator<Item = &'t str> + use<'t> {
        let declared = self.field(Field::TypeParameters).into_iter().flat_map(Node::children);
        declared.filter_map(|one| one.descendants().find_map(Node::identifier))
    }

    /// The node that holds the parameters of a `def` or a `lambda`. `lambda: 0` has none.
    pub(crate) fn parameter_list(self) -> Option<Self> {
        self.field(Field::Parameters)
    }

    /// The default of a child of a [parameter list](Self::parameter_list).
    pub(crate) fn parameter_default(self) -> Option<Self> {
        match self.kind() {
            NodeKind::DefaultParameter | NodeKind::TypedDefaultParameter => {
                self.field(Field::Value)
            }
            _ => None,
        }
    }

    /// The class in whose own body this statement or expression stands.
    pub(crate) fn enclosing_class(self) -> Option<Self> {
        let block = self.ancestors().find(|node| node.kind() == NodeKind::Block)?;
        block.parent().filter(|parent| parent.kind() == NodeKind::ClassDefinition)
    }

    /// The parameters of a `def` or a `lambda`.
    pub(crate) fn parameters(self) -> Vec<ParameterNode<'t>> {
        let mut parameters: Vec<ParameterNode> = Vec::new();
        let mut plain_kind = ParameterKind::Ordinary;
        for node in self.parameter_list().into_iter().flat_map(Node::children) {
            let head = match node.kind() {
                NodeKind::PositionalSeparator => {
                    for earlier in &mut parameters {
                        earlier.kind = ParameterKind::PositionalOnly;
                    }
                    continue;
                }
                NodeKind::KeywordSeparator => {
                    plain_kind = ParameterKind::KeywordOnly;
                    continue;
                }
                NodeKind::DefaultParameter | NodeKind::TypedDefaultParameter => {
                    node.field(Field::Name)
                }
                NodeKind::TypedParameter => node.first_child(),
                _ => Some(node),
            };
            let Some(head) = head else { continue };
            let (name, kind) = match head.kind() {
                NodeKind::ListSplatPattern => {
                    plain_kind = ParameterKind::KeywordOnly;
                    (head.first_child(), ParameterKind::Star)
                }
                NodeKind::DictionarySplatPattern => (head.first_child(), ParameterKind::DoubleStar),
                _ => (Some(head), plain_kind),
            };
            let Some(name) = name else { continue };
            let (annotation, default) = (node.field(Field::Type), node.parameter_default());
            parameters.push(ParameterNode { name, kind, annotation, default });
        }
        parameters
    }

    /// The decorator expressions of a decorated definition, outermost first.
    pub(crate) fn decorators(self) -> impl Iterator<Item = Self> + use<'t> {
        self.children()
            .filter(|child| child.kind() == NodeKind::Decorator)
            .filter_map(Node::first_child)
    }

    pub(crate) fn is_async(self) -> bool {
        self.tokens().next().is_some_and(|first| first.as_token() == Some(Token::Async))
    }

    /// The docstring of a module or a block.
    pub(crate) fn docstring(self) -> Option<String> {
        let first = self.first_child()?;
        match first.kind() {
            NodeKind::ExpressionStatement => first.first_child()?.string_value(),
            _ => first.string_value(),
        }
    }
}
