//! The warnings and exceptions in a body, each with the test of a parameter that leads to it.

use rustc_hash::FxHashMap;

use super::condition::{Condition, OWN_TYPE, ParameterTest, TestKind};
use super::keywords::KeyUse;
use super::targets::targets;
use super::{Call, Expr, ParameterOutline};
use crate::mine::messages::has_any;
use crate::syntax::{Argument, Node, NodeKind, ParameterKind, Token};

const MAX_DEPTH: usize = 8;

#[derive(Clone)]
pub(in crate::mine::reader) struct BodyEvent {
    pub(in crate::mine::reader) when: Condition,
    pub(in crate::mine::reader) action: EventKind,
}

#[derive(Clone)]
pub(in crate::mine::reader) enum EventKind {
    /// A call that may warn: by its name, as a private helper, or about a keyword passed on to it.
    Call(Call),
    Raise(Expr),
    Return,
}

pub(super) fn of(body: Node, parameters: &[ParameterOutline]) -> Vec<BodyEvent> {
    let named = |name: &'_ str| TrackedValue::Parameter(name.to_owned());
    let mut walker = Walker {
        keywords: parameters.iter().find(|p| p.kind == ParameterKind::DoubleStar).map(|p| &*p.name),
        subjects: parameters.iter().map(|p| (p.name.as_str(), named(&p.name))).collect(),
        texts: FxHashMap::default(),
        events: Vec::new(),
    };
    walker.block(body, Condition::Always, 0);
    walker.events
}

/// What a variable holds.
enum TrackedValue {
    Parameter(String),
    /// The result of `table.get(parameter)`.
    Entry {
        table: Expr,
        parameter: String,
    },
}

struct Walker<'a> {
    keywords: Option<&'a str>,
    /// The variables that still hold what the caller passed.
    subjects: FxHashMap<&'a str, TrackedValue>,
    /// Variables that hold messages.
    texts: FxHashMap<&'a str, Expr>,
    events: Vec<BodyEvent>,
}

impl<'a> Walker<'a> {
    fn block(&mut self, block: Node<'a>, mut when: Condition, depth: usize) {
        for statement in block.children() {
            let before = self.events.len();
            self.statement(statement, &when, depth);
            // After an early return, the rest runs only if that return's test failed.
            let returns =
                self.events[before..].iter().filter(|e| matches!(e.action, EventKind::Return));
            when = returns.fold(when, |when, early| when.and(early.when.negated()));
        }
    }

    fn statement(&mut self, node: Node<'a>, when: &Condition, depth: usize) {
        match node.kind() {
            NodeKind::FunctionDefinition
            | NodeKind::ClassDefinition
            | NodeKind::DecoratedDefinition => {}
            _ if depth > MAX_DEPTH => self.push(Condition::Sometimes, EventKind::Return),
            NodeKind::ExpressionStatement => {
                node.children().for_each(|n| self.statement(n, when, depth))
            }
            NodeKind::Call => self.call(node, when),
            NodeKind::Assignment | NodeKind::AugmentedAssignment => self.assignment(node, when),
            NodeKind::ReturnStatement => {
                node.first_child().inspect(|value| self.call(*value, when));
                self.push(when.clone(), EventKind::Return);
            }
            NodeKind::RaiseStatement if *when != Condition::Sometimes => {
                let error = node.first_child().map_or(Expr::Other, |error| self.expand(error));
                self.push(when.clone(), EventKind::Raise(error));
            }
            NodeKind::IfStatement if self.is_switch(node) => {
                let before = self.events.len();
                node.body().inspect(|block| self.block(*block, when.clone(), depth + 1));
                let added = self.events.split_off(before);
                self.events
                    .extend(added.into_iter().filter(|e| matches!(e.action, EventKind::Call(_))));
            }
            NodeKind::IfStatement => self.branches(node, when, depth),
            kind if kind.is_statement() || kind.is_clause() => {
                let head = node.first_child().map_or("", Node::text);
                let runs = matches!(kind, NodeKind::TryStatement | NodeKind::WithStatement)
                    && !(kind == NodeKind::WithStatement
                        && (head.contains("warn") || head.contains("suppress")));
                for part in node.children() {
                    match part.kind() {
                        NodeKind::Block if runs => self.block(part, when.clone(), depth + 1),
                        NodeKind::Block => self.block(part, Condition::Sometimes, depth + 1),
                        _ => self.statement(part, &Condition::Sometimes, depth + 1),
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether an `if` only tests that warnings are on, or were not yet given. Such a test says
    /// nothing about the call.
    fn is_switch(&self, statement: Node) -> bool {
        let Some(test) = statement.as_if().map(|branch| branch.condition) else { return false };
        let is_parameter = |name: &str| self.subjects.contains_key(name);
        let mut names = test.descendants().filter_map(Node::identifier);
        statement.alternatives().next().is_none()
            && has_any(test.text(), &["warnings_enabled", "warned", "caller"])
            && !names.any(is_parameter)
    }

    fn branches(&mut self, node: Node<'a>, when: &Condition, depth: usize) {
        // Every test is read first, since a branch may then rebind what a later one tests.
        let clauses: Vec<_> = ([node].into_iter().chain(node.alternatives()))
            .map(|clause| (clause, clause.as_if().map(|branch| self.test(branch.condition, 0))))
            .collect();
        let mut earlier_failed = Condition::Always;
        for (clause, test) in clauses {
            let test = test.unwrap_or(Condition::Always);
            let own = earlier_failed.and(test.clone());
            earlier_failed = earlier_failed.and(test.negated());
            if let Some(block) = clause.body() {
                self.block(block, when.and(own), depth + 1);
            }
        }
    }

    fn assignment(&mut self, node: Node<'a>, when: &Condition) {
        let (Some(left), Some(right)) = (node.bound_target(), node.bound_value()) else { return };
        self.call(right, when);
        let subject = self.subject(right);
        for name in targets(left).into_iter().filter_map(Node::identifier) {
            self.subjects.remove(name);
        }
        let Some(name) = left.identifier() else { return };
        if let Some(subject) = subject
            && *when == Condition::Always
        {
            self.subjects.insert(name, subject);
        } else if right.text().contains(['"', '\''])
            && let value = Expr::of(right)
            && (value.as_str().is_some() || value.last_name() == "dedent")
        {
            self.texts.entry(name).or_insert(value);
        }
    }

    fn call(&mut self, node: Node<'a>, when: &Condition) {
        let Some(function) = node.callee() else { return };
        if *when == Condition::Sometimes {
            return;
        }
        let name = function.attribute_name().unwrap_or(function).text().to_ascii_lowercase();
        let is_private = name.starts_with('_') && !name.starts_with("__");
        let passes_on = |argument: &Argument| {
            matches!(argument, Argument::Keyword { name, value }
                if name.text() == value.text() && self.parameter(*value).is_some())
        };
        let may_warn = is_private || name.contains("warn") || name.contains("deprecat");
        if (may_warn || *when == Condition::Always && node.arguments().iter().any(passes_on))
            && let Expr::Call(call) = self.expand(node)
        {
            self.push(when.clone(), EventKind::Call(*call));
        }
    }

    fn push(&mut self, when: Condition, action: EventKind) {
        self.events.push(BodyEvent { when, action });
    }

    fn expand(&self, node: Node) -> Expr {
        let mut value = Expr::of(node);
        value.replace_names(&|name| self.texts.get(name).cloned());
        value
    }

    fn subject(&self, node: Node) -> Option<TrackedValue> {
        if let Some(by_key) = self.keywords.and_then(|keywords| KeyUse::of(node, keywords)) {
            return Some(TrackedValue::Parameter(by_key.key));
        }
        if node.kind() != NodeKind::Call {
            return self.parameter(node).map(TrackedValue::Parameter);
        }
        let table = node.callee()?.text().strip_suffix(".get")?;
        let parameter = self.parameter(node.arguments().first()?.value())?;
        Some(TrackedValue::Entry { table: Expr::Name(table.to_owned()), parameter })
    }

    fn parameter(&self, node: Node) -> Option<String> {
        match self.subjects.get(node.identifier()?)? {
            TrackedValue::Parameter(name) => Some(name.clone()),
            TrackedValue::Entry { .. } => None,
        }
    }

    fn test(&self, node: Node, depth: usize) -> Condition {
        self.try_test(node.unparenthesized(), depth).unwrap_or(Condition::Sometimes)
    }

    fn try_test(&self, node: Node, depth: usize) -> Option<Condition> {
        let side = |operand| (depth < MAX_DEPTH).then(|| self.test(operand, depth + 1));
        match node.kind() {
            NodeKind::NotOperator => Some(side(node.negated_operand()?)?.negated()),
            NodeKind::BooleanOperator => {
                let both = node.as_boolean()?;
                match (both.operator, side(both.left)?, side(both.right)?) {
                    (Token::Or, Condition::If(left), Condition::If(right)) => {
                        Some(Condition::If([left, right].concat()))
                    }
                    (Token::And, _, right)
                        if node.text().starts_with("isinstance(")
                            && node.text().contains("str)") =>
                    {
                        Some(right)
                    }
                    (Token::And, left, right) => Some(left.and(right)),
                    _ => None,
                }
            }
            NodeKind::ComparisonOperator => self.comparison(node),
            NodeKind::Call if node.text().starts_with("isinstance(self") => {
                let parameter = OWN_TYPE.to_owned();
                Some(Condition::If(vec![ParameterTest {
                    parameter,
                    check: TestKind::Truthy,
                    is_negated: false,
                }]))
            }
            _ => self.check(node, TestKind::Truthy),
        }
    }

    fn comparison(&self, node: Node) -> Option<Condition> {
        let test = node.as_comparison()?;
        let right = Expr::of(test.right);
        let positive = match test.operator {
            Token::In | Token::NotIn if Some(test.right.text()) == self.keywords => {
                let parameter = test.left.string_value()?;
                Condition::If(vec![ParameterTest {
                    parameter,
                    check: TestKind::Given,
                    is_negated: false,
                }])
            }
            Token::In | Token::NotIn => self.check(test.left, TestKind::Among(right))?,
            Token::Greater if test.right.text() == "0" && test.left.text().starts_with("len(") => {
                self.check(test.left, TestKind::Truthy)?
            }
            Token::EqualEqual | Token::NotEqual | Token::Is | Token::IsNot => {
                self.check(test.left, TestKind::Among(Expr::Items(vec![right])))?
            }
            _ => return None,
        };
        let is_negative = matches!(test.operator, Token::NotIn | Token::NotEqual | Token::IsNot);
        Some(if is_negative { positive.negated() } else { positive })
    }

    fn check(&self, mut node: Node, check: TestKind) -> Option<Condition> {
        if check == TestKind::Truthy && node.callee().is_some_and(|f| f.text() == "len") {
            node = node.arguments().first()?.value();
        }
        let is_stored = node.attribute_object().is_some_and(|object| object.text() == "self");
        let stored = is_stored.then(|| TrackedValue::Parameter(node.text().to_owned()));
        let computed = stored.or_else(|| self.subject(node));
        let test = match self.subjects.get(node.text()).or(computed.as_ref())? {
            TrackedValue::Parameter(name) => {
                ParameterTest { parameter: name.clone(), check, is_negated: false }
            }
            // The entry is true, or is not None, just when the parameter is in the table.
            TrackedValue::Entry { table, parameter } => ParameterTest {
                parameter: parameter.clone(),
                check: TestKind::Among(table.clone()),
                is_negated: check != TestKind::Truthy,
            },
        };
        Some(Condition::If(vec![test]))
    }
}
