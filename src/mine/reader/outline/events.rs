//! The warnings and exceptions in a body, each with the test of a parameter that leads to it.

use rustc_hash::FxHashMap;

use super::effects::targets;
use super::keywords::KeyUse;
use super::{Call, Expr, ParameterOutline};
use crate::mine::messages::has_any;
use crate::syntax::{Argument, Node, ParameterKind};

const MAX_DEPTH: usize = 8;
/// Stands for the parameter in a test of the class of `self`, or of one of its attributes.
const OWN_TYPE: &str = "type(self)";

#[derive(Clone)]
pub(in crate::mine::reader) struct Event {
    pub(in crate::mine::reader) when: When,
    pub(in crate::mine::reader) action: Action,
}

#[derive(Clone)]
pub(in crate::mine::reader) enum Action {
    /// A call that may warn: by its name, as a private helper, or about a keyword passed on to it.
    Call(Call),
    Raise(Expr),
    Return,
}

#[derive(Clone, PartialEq)]
pub(in crate::mine::reader) enum When {
    Always,
    /// When any of these holds.
    If(Vec<Test>),
    /// Under some other condition.
    Sometimes,
}

#[derive(Clone, PartialEq)]
pub(in crate::mine::reader) struct Test {
    /// A parameter, a keyword in `**kwargs`, or `self.name`.
    pub(in crate::mine::reader) parameter: String,
    pub(in crate::mine::reader) check: Check,
    pub(in crate::mine::reader) is_negated: bool,
}

#[derive(Clone, PartialEq)]
pub(in crate::mine::reader) enum Check {
    Truthy,
    /// The keyword is in `**kwargs`.
    Given,
    /// It equals one of these items, or is in this table.
    Among(Expr),
}

impl When {
    fn negated(&self) -> Self {
        match self {
            Self::If(tests) if tests.len() == 1 => {
                Self::If(vec![Test { is_negated: !tests[0].is_negated, ..tests[0].clone() }])
            }
            _ => Self::Sometimes,
        }
    }

    /// Both at once, if that can still be said as a test of one parameter.
    pub(in crate::mine::reader) fn and(&self, inner: Self) -> Self {
        let (outer, tests) = match (self, &inner) {
            (Self::Always, _) => return inner,
            (_, Self::Always) => return self.clone(),
            (Self::If(outer), Self::If(tests)) => (outer, tests),
            _ => return Self::Sometimes,
        };
        // Such a test only picks the objects on which a stored argument has a meaning.
        let is_stored =
            |test: &Test| test.parameter.starts_with("self.") || test.parameter == OWN_TYPE;
        if outer.iter().all(|test| test.parameter == OWN_TYPE) && tests.iter().all(is_stored) {
            return inner;
        }
        if tests.iter().chain(outer).any(|test| test.parameter != outer[0].parameter) {
            return Self::Sometimes;
        }
        let is_membership = |test: &Test| matches!(test.check, Check::Among(_));
        match (&outer[..], &tests[..]) {
            (
                [Test { check: Check::Among(first), is_negated: true, .. }],
                [second @ Test { check: Check::Among(more), is_negated: true, .. }],
            ) => {
                let mut tables = match first {
                    Expr::Joined(tables) => tables.clone(),
                    table => vec![table.clone()],
                };
                tables.push(more.clone());
                let check = Check::Among(Expr::Joined(tables));
                Self::If(vec![Test { check, ..second.clone() }])
            }
            _ if tests.iter().all(|test| is_membership(test) && !test.is_negated) => inner,
            ([first], _) if !is_membership(first) && !first.is_negated => inner,
            _ => Self::Sometimes,
        }
    }
}

pub(super) fn of(body: Node, parameters: &[ParameterOutline]) -> Vec<Event> {
    let named = |name: &'_ str| Subject::Parameter(name.to_owned());
    let mut walker = Walker {
        keywords: parameters.iter().find(|p| p.kind == ParameterKind::DoubleStar).map(|p| &*p.name),
        subjects: parameters.iter().map(|p| (p.name.as_str(), named(&p.name))).collect(),
        texts: FxHashMap::default(),
        events: Vec::new(),
    };
    walker.block(body, When::Always, 0);
    walker.events
}

/// What a variable holds.
enum Subject {
    Parameter(String),
    /// `table.get(parameter)`
    Entry {
        table: Expr,
        parameter: String,
    },
}

struct Walker<'a> {
    keywords: Option<&'a str>,
    /// The variables that still hold what the caller passed.
    subjects: FxHashMap<&'a str, Subject>,
    /// Variables that hold messages.
    texts: FxHashMap<&'a str, Expr>,
    events: Vec<Event>,
}

impl<'a> Walker<'a> {
    fn block(&mut self, block: Node<'a>, mut when: When, depth: usize) {
        for statement in block.children() {
            let before = self.events.len();
            self.statement(statement, &when, depth);
            // After an early return, the rest runs only if that return's test failed.
            let returns =
                self.events[before..].iter().filter(|e| matches!(e.action, Action::Return));
            when = returns.fold(when, |when, early| when.and(early.when.negated()));
        }
    }

    fn statement(&mut self, node: Node<'a>, when: &When, depth: usize) {
        match node.kind() {
            "function_definition" | "class_definition" | "decorated_definition" => {}
            _ if depth > MAX_DEPTH => self.push(When::Sometimes, Action::Return),
            "expression_statement" => node.children().for_each(|n| self.statement(n, when, depth)),
            "call" => self.call(node, when),
            "assignment" | "augmented_assignment" => self.assignment(node, when),
            "return_statement" => {
                node.first_child().inspect(|value| self.call(*value, when));
                self.push(when.clone(), Action::Return);
            }
            "raise_statement" if *when != When::Sometimes => {
                let error = node.first_child().map_or(Expr::Other, |error| self.expand(error));
                self.push(when.clone(), Action::Raise(error));
            }
            "if_statement" if self.is_switch(node) => {
                let before = self.events.len();
                node.field("consequence")
                    .inspect(|block| self.block(*block, when.clone(), depth + 1));
                let added = self.events.split_off(before);
                self.events
                    .extend(added.into_iter().filter(|e| matches!(e.action, Action::Call(_))));
            }
            "if_statement" => self.branches(node, when, depth),
            kind if kind.ends_with("_statement") || kind.ends_with("_clause") => {
                let head = node.first_child().map_or("", Node::text);
                let runs = matches!(kind, "try_statement" | "with_statement")
                    && !(kind == "with_statement"
                        && (head.contains("warn") || head.contains("suppress")));
                for part in node.children() {
                    match part.kind() {
                        "block" if runs => self.block(part, when.clone(), depth + 1),
                        "block" => self.block(part, When::Sometimes, depth + 1),
                        _ => self.statement(part, &When::Sometimes, depth + 1),
                    }
                }
            }
            _ => {}
        }
    }

    /// A test of whether warnings are wanted, or were already given, says nothing about the call.
    fn is_switch(&self, statement: Node) -> bool {
        let Some(test) = statement.field("condition") else { return false };
        let is_parameter = |name: &str| self.subjects.contains_key(name);
        let mut names = test.descendants().filter_map(Node::identifier);
        statement.field("alternative").is_none()
            && has_any(test.text(), &["warnings_enabled", "warned", "caller"])
            && !names.any(is_parameter)
    }

    fn branches(&mut self, node: Node<'a>, when: &When, depth: usize) {
        let alternatives = node.children().filter(|part| part.kind().ends_with("_clause"));
        // Every test is read first, since a branch may then rebind what a later one tests.
        let clauses: Vec<_> = ([node].into_iter().chain(alternatives))
            .map(|clause| (clause, clause.field("condition").map(|test| self.test(test, 0))))
            .collect();
        let mut earlier_failed = When::Always;
        for (clause, test) in clauses {
            let test = test.unwrap_or(When::Always);
            let own = earlier_failed.and(test.clone());
            earlier_failed = earlier_failed.and(test.negated());
            if let Some(block) = clause.field("consequence").or_else(|| clause.field("body")) {
                self.block(block, when.and(own), depth + 1);
            }
        }
    }

    fn assignment(&mut self, node: Node<'a>, when: &When) {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return };
        self.call(right, when);
        let subject = self.subject(right);
        for name in targets(left).into_iter().filter_map(Node::identifier) {
            self.subjects.remove(name);
        }
        let Some(name) = left.identifier() else { return };
        if let Some(subject) = subject.filter(|_| *when == When::Always) {
            self.subjects.insert(name, subject);
        } else if right.text().contains(['"', '\''])
            && let value = Expr::of(right)
            && (value.as_str().is_some() || value.last_name() == "dedent")
        {
            self.texts.entry(name).or_insert(value);
        }
    }

    fn call(&mut self, node: Node<'a>, when: &When) {
        let Some(function) = node.field("function").filter(|_| *when != When::Sometimes) else {
            return;
        };
        let name = function.field("attribute").unwrap_or(function).text().to_ascii_lowercase();
        let is_private = name.starts_with('_') && !name.starts_with("__");
        let passes_on = |argument: &Argument| {
            matches!(argument, Argument::Keyword { name, value }
                if name.text() == value.text() && self.parameter(*value).is_some())
        };
        let may_warn = is_private || name.contains("warn") || name.contains("deprecat");
        if (may_warn || *when == When::Always && node.arguments().iter().any(passes_on))
            && let Expr::Call(call) = self.expand(node)
        {
            self.push(when.clone(), Action::Call(*call));
        }
    }

    fn push(&mut self, when: When, action: Action) {
        self.events.push(Event { when, action });
    }

    fn expand(&self, node: Node) -> Expr {
        let mut value = Expr::of(node);
        value.replace_names(&|name| self.texts.get(name).cloned());
        value
    }

    fn subject(&self, node: Node) -> Option<Subject> {
        if let Some(by_key) = self.keywords.and_then(|keywords| KeyUse::of(node, keywords)) {
            return Some(Subject::Parameter(by_key.key));
        }
        if node.kind() != "call" {
            return self.parameter(node).map(Subject::Parameter);
        }
        let table = node.field("function")?.text().strip_suffix(".get")?;
        let parameter = self.parameter(node.arguments().first()?.value())?;
        Some(Subject::Entry { table: Expr::Name(table.to_owned()), parameter })
    }

    fn parameter(&self, node: Node) -> Option<String> {
        match self.subjects.get(node.identifier()?)? {
            Subject::Parameter(name) => Some(name.clone()),
            Subject::Entry { .. } => None,
        }
    }

    fn test(&self, node: Node, depth: usize) -> When {
        self.try_test(node.unparenthesized(), depth).unwrap_or(When::Sometimes)
    }

    fn try_test(&self, node: Node, depth: usize) -> Option<When> {
        let side =
            |name| Some(self.test(node.field(name).filter(|_| depth < MAX_DEPTH)?, depth + 1));
        match node.kind() {
            "not_operator" => Some(side("argument")?.negated()),
            "boolean_operator" => {
                match (node.field("operator")?.kind(), side("left")?, side("right")?) {
                    ("or", When::If(left), When::If(right)) => {
                        Some(When::If([left, right].concat()))
                    }
                    ("and", _, right)
                        if node.text().starts_with("isinstance(")
                            && node.text().contains("str)") =>
                    {
                        Some(right)
                    }
                    ("and", left, right) => Some(left.and(right)),
                    _ => None,
                }
            }
            "comparison_operator" => self.comparison(node),
            "call" if node.text().starts_with("isinstance(self") => {
                let parameter = OWN_TYPE.to_owned();
                Some(When::If(vec![Test { parameter, check: Check::Truthy, is_negated: false }]))
            }
            _ => self.check(node, Check::Truthy),
        }
    }

    fn comparison(&self, node: Node) -> Option<When> {
        let test = node.comparison()?;
        let right = Expr::of(test.right);
        let positive = match test.operator {
            "in" | "not in" if Some(test.right.text()) == self.keywords => {
                let parameter = test.left.string_value()?;
                When::If(vec![Test { parameter, check: Check::Given, is_negated: false }])
            }
            "in" | "not in" => self.check(test.left, Check::Among(right))?,
            ">" if test.right.text() == "0" && test.left.text().starts_with("len(") => {
                self.check(test.left, Check::Truthy)?
            }
            "==" | "!=" | "is" | "is not" => {
                self.check(test.left, Check::Among(Expr::Items(vec![right])))?
            }
            _ => return None,
        };
        let is_negative = matches!(test.operator, "not in" | "!=" | "is not");
        Some(if is_negative { positive.negated() } else { positive })
    }

    fn check(&self, mut node: Node, check: Check) -> Option<When> {
        if check == Check::Truthy && node.field("function").is_some_and(|f| f.text() == "len") {
            node = node.arguments().first()?.value();
        }
        let is_stored = node.field("object").is_some_and(|object| object.text() == "self");
        let stored = is_stored.then(|| Subject::Parameter(node.text().to_owned()));
        let computed = stored.or_else(|| self.subject(node));
        let test = match self.subjects.get(node.text()).or(computed.as_ref())? {
            Subject::Parameter(name) => Test { parameter: name.clone(), check, is_negated: false },
            // The entry is true, or is not None, just when the parameter is in the table.
            Subject::Entry { table, parameter } => Test {
                parameter: parameter.clone(),
                check: Check::Among(table.clone()),
                is_negated: check != Check::Truthy,
            },
        };
        Some(When::If(vec![test]))
    }
}
