//! Expressions and annotations.

use super::lowerer::Lowerer;
use super::scope::{LexicalScope, ScopeKind};
use crate::lifecycle::Literal;
use crate::resolve::idioms;
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, Mention, Name, Term, TermId, UseRole};
use crate::syntax::{AttributeExpr, DictEntry, ForHead, Node, NodeKind, Token, Tree};

/// Longer literal containers and strings are data, whose content says nothing about an API.
const MAX_ITEMS: usize = 64;
const MAX_STRING_BYTES: usize = 200;

impl Lowerer {
    pub(super) fn expression(&mut self, node: Node) -> TermId {
        self.expression_as(node, UseRole::Read)
    }

    /// Lowers an expression. If it looks a name up, that use gets this role.
    pub(super) fn expression_as(&mut self, node: Node, role: UseRole) -> TermId {
        let term = self.nested(node, |this| this.term_of(node, role)).unwrap_or(TermId::UNKNOWN);
        if !self.is_muted && term != TermId::UNKNOWN {
            self.summary.spans.push((node.range(), term));
        }
        term
    }

    /// Lowers the parts of a node whose own value doesn't matter.
    pub(super) fn operands(&mut self, node: Node) {
        for child in node.children() {
            self.expression(child);
        }
    }

    pub(super) fn annotation(&mut self, node: Node, is_evaluated: bool) -> TermId {
        let was_in_annotation = std::mem::replace(&mut self.is_in_annotation, true);
        let term =
            self.muted_if(!is_evaluated || self.defers_annotations, |this| this.expression(node));
        self.is_in_annotation = was_in_annotation;
        term
    }

    /// `None` if the expression's value is unknown.
    fn term_of(&mut self, node: Node, role: UseRole) -> Option<TermId> {
        let term = match node.kind() {
            NodeKind::Identifier => return Some(self.variable(node, role)),
            NodeKind::Attribute => {
                let AttributeExpr { object, name } = node.as_attribute()?;
                return self.attribute(object, name, role);
            }
            NodeKind::Call => return self.call(node),
            NodeKind::Assignment => return self.assignment(node),
            NodeKind::AugmentedAssignment => return self.augmented_assignment(node),
            NodeKind::ParenthesizedExpression | NodeKind::Type => {
                return Some(self.expression_as(node.first_child()?, role));
            }
            NodeKind::String | NodeKind::ConcatenatedString => return self.string(node),
            NodeKind::None => return Some(TermId::NONE),
            NodeKind::Lambda => return self.lambda(node),
            NodeKind::BooleanOperator => return self.short_circuit(node),
            NodeKind::ComparisonOperator => return self.comparison(node),
            NodeKind::NamedExpression => {
                let named = node.as_named_expression()?;
                let value = self.expression(named.value);
                self.bind_walrus(named.name.text(), value);
                return Some(value);
            }
            NodeKind::True | NodeKind::False => {
                Term::Constant(Literal::Bool(node.kind() == NodeKind::True))
            }
            NodeKind::Integer => {
                node.text().parse().map_or(Term::Plain("int"), |n| Term::Constant(Literal::Int(n)))
            }
            NodeKind::Float => Term::Plain("float"),
            NodeKind::Ellipsis => Term::Plain("ellipsis"),
            NodeKind::Tuple | NodeKind::ExpressionList | NodeKind::PatternList => {
                self.items(node).map_or(Term::Plain("tuple"), Term::Tuple)
            }
            NodeKind::List | NodeKind::Set => {
                self.items(node).map_or(Term::Plain("list"), Term::List)
            }
            NodeKind::Dictionary => self.dictionary(node),
            NodeKind::Pair => {
                let entry = node.as_pair()?;
                self.expression(entry.key);
                return Some(self.expression(entry.value));
            }
            NodeKind::Subscript => self.subscript(node)?,
            NodeKind::Slice => self.slice(node),
            NodeKind::BinaryOperator => {
                let mut operands = node.children();
                let left = self.expression(operands.next()?);
                let right = Some(self.expression(operands.next()?));
                let operator = node.as_binary()?.operator;
                Term::Operator { name: idioms::binary_method(operator), left, right }
            }
            NodeKind::UnaryOperator => self.unary(node)?,
            NodeKind::NotOperator => Term::Not(self.expression(node.negated_operand()?)),
            NodeKind::ConditionalExpression => self.conditional(node)?,
            NodeKind::Await => Term::Awaited(self.expression(node.first_child()?)),
            NodeKind::Yield => {
                let mut value =
                    node.first_child().map_or(TermId::NONE, |value| self.expression(value));
                if node.has_token(Token::From) {
                    value = self.add(Term::Element(value));
                }
                self.scope().yields.push(value);
                return None;
            }
            NodeKind::ListComprehension
            | NodeKind::SetComprehension
            | NodeKind::DictionaryComprehension
            | NodeKind::GeneratorExpression => self.comprehension(node)?,
            _ => {
                self.operands(node);
                return None;
            }
        };
        Some(self.add(term))
    }

    fn variable(&mut self, node: Node, role: UseRole) -> TermId {
        let name = self.name(node.text());
        let term = self.read(&name);
        let may_be_starred = !self.summary.stars.is_empty()
            && matches!(self.summary.underlying(term), Term::Unbound | Term::Starred { .. });
        if may_be_starred || idioms::is_newer_builtin(&name) && self.is_unbound(term) {
            self.record(term, role, node);
        }
        self.mention(name, None);
        term
    }

    fn is_unbound(&self, term: TermId) -> bool {
        matches!(self.summary.underlying(term), Term::Unbound)
    }

    fn mention(&mut self, name: Name, owner: Option<TermId>) {
        if !self.is_muted {
            self.mentions.push((name, Mention { point: self.point(), owner, call: None }));
        }
    }

    fn attribute(&mut self, owner: Node, attribute: Node, role: UseRole) -> Option<TermId> {
        let object = self.expression(owner);
        let name = self.name(attribute.text());
        if &*name == "__dict__" && owner.text() == "self" {
            self.set_attribute(object, None, TermId::UNKNOWN);
        }
        let term = self.add(Term::Attribute { object, name: name.clone() });
        // Two attributes are not judged. After a half-typed `np.`, the parser takes the next line's
        // first word for one. And Python normalises some non-ASCII letters in names, which this
        // doesn't.
        let is_continued = || {
            attribute.parent().is_some_and(|whole| whole.text().contains('\\'))
                || attribute.ancestors().any(is_bracketed)
        };
        if attribute.starts_line() && !is_continued() || !name.is_ascii() {
            return None;
        }
        self.record(term, role, attribute);
        let tracked = owner.identifier().and_then(|owner| self.tracked_attribute(owner, &name));
        self.mention(name, Some(object));
        Some(tracked.map_or(term, |key| self.value_of(&key)))
    }

    /// Lowers a dotted name in a `case` pattern.
    pub(super) fn dotted_name(&mut self, node: Node) -> TermId {
        let mut parts = node.children();
        let first = parts.next().map_or(TermId::UNKNOWN, |first| self.expression(first));
        parts.fold(first, |object, part| {
            let name = self.name(part.text());
            let term = self.add(Term::Attribute { object, name });
            self.record(term, UseRole::Read, part);
            term
        })
    }

    fn string(&mut self, node: Node) -> Option<TermId> {
        // The tolerant parser reads Python 2's backquotes as a string, though they hold code.
        if node.text().starts_with('`') && !self.is_muted {
            self.summary.broken.push(node.range());
        }
        let is_short = node.text().len() <= MAX_STRING_BYTES;
        let text = if is_short { node.string_value() } else { None };
        let term = match text {
            Some(quoted) if self.is_in_annotation => {
                let tree = Tree::parse(quoted.trim());
                return Some(self.annotation(tree.root().first_child()?.first_child()?, false));
            }
            Some(text) => Term::Constant(Literal::Str(text)),
            None if node.kind() == NodeKind::ConcatenatedString => {
                self.operands(node);
                Term::Plain("str")
            }
            None if node.first_child()?.text().contains(['b', 'B']) => Term::Plain("bytes"),
            None => {
                let fields = node.children().filter(|part| part.kind() == NodeKind::Interpolation);
                let parts =
                    fields.flat_map(Node::children).map(|part| self.expression(part)).collect();
                // An f-string depends on its fields as `"..." % fields` does.
                let (left, right) =
                    (self.add(Term::Plain("str")), Some(self.add(Term::Tuple(parts))));
                Term::Operator { name: "mod", left, right }
            }
        };
        Some(self.add(term))
    }

    /// Lowers the items of a tuple, a list or a set. `None` if a `*` hides their positions, or if
    /// there are too many.
    fn items(&mut self, node: Node) -> Option<Box<[TermId]>> {
        let mut has_splat = false;
        let lower = |item: Node| {
            has_splat |= item.kind().is_splat();
            self.expression(item)
        };
        let items: Box<[_]> = node.children().map(lower).collect();
        (!has_splat && items.len() <= MAX_ITEMS).then_some(items)
    }

    fn dictionary(&mut self, node: Node) -> Term {
        let mut values = Vec::new();
        let mut entry = |item: Node| {
            let Some(DictEntry { key, value }) = item.as_pair() else {
                let value = self.expression(item.first_child()?);
                let range = item.range();
                return Some(ArgumentTerm {
                    kind: ArgumentKind::DoubleStar,
                    value,
                    range,
                    value_range: range,
                });
            };
            let name = key.string_value();
            if name.is_none() {
                self.expression(key);
            }
            let term = self.expression(value);
            values.push(term);
            let kind = ArgumentKind::Keyword(self.name(&name?));
            Some(ArgumentTerm { kind, value: term, range: key.range(), value_range: value.range() })
        };
        let entries: Vec<_> = node.children().map(&mut entry).collect();
        if entries.len() > MAX_ITEMS {
            return Term::Plain("dict");
        }
        entries.into_iter().collect::<Option<_>>().map_or(Term::Table(values.into()), Term::Dict)
    }

    fn subscript(&mut self, node: Node) -> Option<Term> {
        let mut parts = node.children();
        let object = self.expression(parts.next()?);
        let indices: Box<[_]> = parts.map(|index| self.expression(index)).collect();
        let index = if indices.len() == 1 { indices[0] } else { self.add(Term::Tuple(indices)) };
        Some(Term::Subscript { object, index })
    }

    fn slice(&mut self, node: Node) -> Term {
        let mut bounds = [TermId::NONE; 3];
        let mut position = 0;
        for token in node.tokens() {
            match token.as_token() {
                Some(Token::Colon) => position += 1,
                _ => bounds[position.min(2)] = self.expression(token),
            }
        }
        match bounds {
            [start, stop, TermId::NONE] => Term::Slice { start, stop },
            _ => Term::Plain("slice"),
        }
    }

    fn unary(&mut self, node: Node) -> Option<Term> {
        let unary = node.as_unary()?;
        let left = self.expression(unary.operand);
        let name = match (unary.operator, self.summary.term(left)) {
            (Token::Minus, Term::Constant(Literal::Int(number))) => {
                return Some(Term::Constant(Literal::Int(-number)));
            }
            (Token::Minus, _) => "neg",
            (Token::Plus, _) => "pos",
            _ => "invert",
        };
        Some(Term::Operator { name, left, right: None })
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self, node: Node) -> Option<TermId> {
        let mut tokens = node.tokens().filter(|token| token.kind() != NodeKind::Comment);
        let mut left = self.expression(tokens.next()?);
        let mut all = None;
        while let Some((operator, operand)) = tokens.next().zip(tokens.next()) {
            let right = self.expression(operand);
            let operator = operator.as_token().unwrap_or(Token::Unknown);
            let link = self.add(Term::Compare { operator, left, right });
            all = Some(all.map_or(link, |earlier| self.add(Term::And(earlier, link))));
            left = right;
        }
        all
    }

    fn short_circuit(&mut self, node: Node) -> Option<TermId> {
        let both = node.as_boolean()?;
        let (first, second, is_and) = (both.left, both.right, both.operator == Token::And);
        let left = self.expression(first);
        let (evaluated, right) = self.branch((first, left), is_and, |this| this.expression(second));
        let (skipped, ()) = self.branch((first, left), !is_and, |_| ());
        let (term, then, otherwise) = match is_and {
            true => (Term::And(left, right), evaluated, skipped),
            false => (Term::Or(left, right), skipped, evaluated),
        };
        self.merge(left, then, otherwise);
        Some(self.add(term))
    }

    fn conditional(&mut self, node: Node) -> Option<Term> {
        let mut parts = node.children();
        let (first, test, second) = (parts.next()?, parts.next()?, parts.next()?);
        let condition = self.expression(test);
        let (if_true, then) = self.branch((test, condition), true, |this| this.expression(first));
        let (if_false, otherwise) =
            self.branch((test, condition), false, |this| this.expression(second));
        self.merge(condition, if_true, if_false);
        Some(Term::Choice { condition, then, otherwise })
    }

    fn comprehension(&mut self, node: Node) -> Option<Term> {
        let first = node.children().find(|clause| clause.kind() == NodeKind::ForInClause)?;
        let (body, iterable) = (node.body()?, first.as_for()?.iterable);
        let iterable = self.expression(iterable);
        let variable = self.add(Term::Element(iterable));
        let guard = self.guard;
        self.scopes.push(LexicalScope::new(ScopeKind::Comprehension));
        for clause in node.children().filter(|clause| *clause != body) {
            if let Some(ForHead { target, iterable: source }) = clause.as_for() {
                let element = if clause == first {
                    variable
                } else {
                    let source = self.expression(source);
                    self.add(Term::Element(source))
                };
                self.bind_target(target, element);
            } else if let Some(test) = clause.first_child() {
                let condition = self.expression(test);
                self.assume((test, condition), true);
            }
        }
        let element = self.expression(body);
        self.close_scope();
        self.guard = guard;
        Some(match node.kind() {
            NodeKind::DictionaryComprehension => Term::Mapping(element),
            _ => Term::Comprehension { iterable, variable, element },
        })
    }
}

/// Whether a line may end anywhere inside this node.
fn is_bracketed(node: Node) -> bool {
    let has_brackets = matches!(
        node.kind(),
        NodeKind::ArgumentList
            | NodeKind::ParenthesizedExpression
            | NodeKind::List
            | NodeKind::Tuple
            | NodeKind::Set
            | NodeKind::Dictionary
            | NodeKind::ListComprehension
            | NodeKind::SetComprehension
            | NodeKind::DictionaryComprehension
    );
    has_brackets && !node.has_error()
}
