//! A `def`, and what its body shows about how it may be called.

use super::code::bare;
use super::keywords::Keywords;
use super::scan::{AttributeOutline, BodyScan};
use super::{
    BodyEvent, BodySummary, Call, ClassMaking, DecoratorOutline, DecoratorResult, Effects, Expr,
    ObjectUsage, ParameterOutline, events, wrapper,
};
use crate::mine::docstring::DocFacts;
use crate::syntax::{Node, NodeKind, ParameterKind};

pub(in crate::mine::reader) struct FunctionOutline {
    pub(in crate::mine::reader) parameters: Vec<ParameterOutline>,
    pub(in crate::mine::reader) decorators: Vec<Expr>,
    pub(in crate::mine::reader) annotation: Option<Expr>,
    /// PEP 695 type parameters.
    pub(in crate::mine::reader) type_parameters: Vec<String>,
    pub(in crate::mine::reader) is_async: bool,
    pub(in crate::mine::reader) is_generator: bool,
    pub(in crate::mine::reader) overloads: Vec<FunctionOutline>,
    pub(in crate::mine::reader) doc: Option<DocFacts>,
    pub(in crate::mine::reader) events: Vec<BodyEvent>,
    pub(in crate::mine::reader) keywords: Keywords,
    /// Each returned expression, with local variables replaced by their only value.
    pub(in crate::mine::reader) returned: Vec<Expr>,
    /// Attributes set on the first parameter.
    pub(in crate::mine::reader) attributes: Vec<AttributeOutline>,
    /// The function's side effects. They are only collected if it sets something in a way that may
    /// matter.
    pub(in crate::mine::reader) effects: Option<Box<Effects>>,
    /// How it would treat a function, if it were used as a decorator.
    pub(in crate::mine::reader) decorating: Option<Box<DecoratorOutline>>,
    /// What its inner functions do on every call. This matters if they wrap a decorated function.
    pub(in crate::mine::reader) wrapper_events: Vec<BodyEvent>,
    /// The function finds a module or a caller's frame, and sets names that we can't tell.
    pub(in crate::mine::reader) fills_module: bool,
    /// Its body does nothing, or only raises `NotImplementedError`.
    pub(in crate::mine::reader) is_empty: bool,
    /// The call that is its whole body, if the function takes `**kwargs` and so accepts any call.
    pub(in crate::mine::reader) only_call: Option<Box<Call>>,
    pub(in crate::mine::reader) raises_import_error: bool,
    /// The function is a `__getattr__` that tests how a name starts or ends, and so serves unlisted
    /// names.
    pub(in crate::mine::reader) serves_by_spelling: bool,
    /// Present for a `__new__` that makes a class in the usual way.
    pub(in crate::mine::reader) class_making: Option<Box<ClassMaking>>,
    /// The inner function that a static method always returns.
    pub(in crate::mine::reader) made: Option<Box<FunctionOutline>>,
    /// As a decorator, it always returns a wrapper that hands each keyword on.
    pub(in crate::mine::reader) keeps_keywords: bool,
    pub(in crate::mine::reader) code: BodySummary,
}

impl FunctionOutline {
    pub(super) fn of(node: Node, decorators: Vec<Expr>) -> Self {
        let mut parameters: Vec<_> = (node.parameters().iter())
            .map(|parameter| ParameterOutline {
                name: parameter.name.text().to_owned(),
                kind: parameter.kind,
                annotation: parameter.annotation.map(Expr::of),
                default: parameter.default.map(Expr::of),
                default_text: parameter.default.map(|value| value.text().replace('"', "'")),
                usage: ObjectUsage::default(),
            })
            .collect();
        let name = node.definition_name().map_or("", Node::text);
        let body = node.body().unwrap_or(node);
        let first = parameters.first().map_or("", |first| &first.name);
        // In `__new__`, and in other factories, the instance is a local variable.
        let receiver = if first == "cls" && body.text().contains("self.") { "self" } else { first };
        let scan = BodyScan::of(body, receiver);
        let sets_things = scan.stores_elsewhere
            || ["setattr", "__dict__", ".update("].iter().any(|word| body.text().contains(word));

        let effects: Option<Box<Effects>> = (sets_things
            || receiver != "self" && !scan.assigned_attributes.is_empty())
        .then(|| Effects::of(body).into());
        let may_decorate = !scan.returned.is_empty() && (first != "self" || name == "__call__");
        let decorating = may_decorate.then(|| DecoratorOutline::of(node, &scan.inner_functions));
        let is_of_use = |one: &DecoratorOutline| {
            one.results.iter().any(|r| !matches!(r, DecoratorResult::Unknown))
        };
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let usages = ObjectUsage::of(body, &names, &scan.inner_functions);
        for (parameter, usage) in parameters.iter_mut().zip(usages) {
            parameter.usage = usage;
        }
        let inner = returned_function(&scan);
        let is_static = decorators.iter().any(|one| one.last_name() == "staticmethod");
        let made = match inner {
            Some((inner, false)) if is_static => Some(Box::new(Self::of(inner, Vec::new()))),
            _ => None,
        };
        let keeps_keywords = match (inner, &parameters[..]) {
            (Some((inner, _)), [wrapped]) => wrapper::keeps_keywords(inner, &wrapped.name),
            _ => false,
        };
        Self {
            annotation: node.as_function().and_then(|function| function.returns).map(Expr::of),
            type_parameters: node.type_parameter_names().map(str::to_owned).collect(),
            is_async: node.is_async(),
            is_generator: scan.is_generator,
            overloads: Vec::new(),
            doc: body.docstring().and_then(|doc| DocFacts::of(&doc, name)),
            events: events::of(body, &parameters),
            keywords: Keywords::of(node, &parameters, |name| scan.locals.contains_key(name)),
            returned: scan.returned.iter().map(|node| scan.value(*node, &parameters)).collect(),
            attributes: scan.attributes(&parameters),
            fills_module: fills_module(body, effects.as_deref()),
            effects,
            decorating: decorating.filter(is_of_use).map(Box::new),
            wrapper_events: wrapper::constant_events(&scan.inner_functions),
            is_empty: body.children().all(does_nothing),
            only_call: only_call(body, &parameters),
            raises_import_error: body.text().contains("raise ImportError"),
            serves_by_spelling: name == "__getattr__" && tests_spelling(body, &parameters),
            class_making: match name {
                "__new__" => ClassMaking::of(node, &scan).map(Box::new),
                _ => None,
            },
            made,
            keeps_keywords,
            code: BodySummary::of_function(node, body),
            parameters,
            decorators,
        }
    }

    pub(in crate::mine::reader) fn has_decorator(&self, name: &str) -> bool {
        self.decorators.iter().any(|decorator| decorator.last_name() == name)
    }

    pub(in crate::mine::reader) fn is_overload(&self) -> bool {
        self.has_decorator("overload")
    }

    /// Whether the first parameter of the method `name` is the class.
    pub(in crate::mine::reader) fn is_class_level(&self, name: &str) -> bool {
        matches!(name, "__init_subclass__" | "__new__") || self.has_decorator("classmethod")
    }

    /// Merges a later `def` of the same name if it continues this one, as a setter or an overload
    /// does. Returns any other.
    pub(super) fn absorb(&mut self, mut later: Self) -> Option<Self> {
        let is_accessor = |decorator: &Expr| {
            matches!(decorator.last_name(), "setter" | "deleter" | "expression" | "register")
        };
        if later.decorators.iter().any(is_accessor) {
            self.attributes.append(&mut later.attributes);
        } else if self.is_overload() {
            later.overloads = std::mem::take(&mut self.overloads);
            let earlier = std::mem::replace(self, later);
            self.overloads.push(earlier);
        } else {
            return Some(later);
        }
        None
    }
}

/// The `def` that the only `return` names, and whether it has `@wraps`. It has no other decorator.
fn returned_function<'t>(scan: &BodyScan<'t>) -> Option<(Node<'t>, bool)> {
    let [Some(returned)] = scan.returned[..] else { return None };
    let is_named = |f: &&Node| f.definition_name().is_some_and(|n| n.text() == returned.text());
    let [inner] = scan.inner_functions.iter().filter(is_named).collect::<Vec<_>>()[..] else {
        return None;
    };
    let decorated = inner.parent().filter(|outer| outer.kind() == NodeKind::DecoratedDefinition);
    let mut decorators = decorated.into_iter().flat_map(Node::decorators);
    let is_plain = inner.kind() == NodeKind::FunctionDefinition
        && scan.locals.get(returned.text()) == Some(&None)
        && decorators.all(|one| Expr::of(one).last_name() == "wraps");
    is_plain.then_some((*inner, decorated.is_some()))
}

fn fills_module(body: Node, effects: Option<&Effects>) -> bool {
    let ways_to_a_module = [
        "__globals__",
        "__import__(",
        "f_globals",
        "f_locals",
        "getmodule(",
        "import_module(",
        "sys.modules",
    ];
    let text = body.text();
    let writes = effects.is_some_and(|effects| !effects.computed_targets.is_empty())
        || text.contains("__all__")
        || text.contains("exec(");
    writes && ways_to_a_module.iter().any(|way| text.contains(way))
}

fn only_call(body: Node, parameters: &[ParameterOutline]) -> Option<Box<Call>> {
    if parameters.last()?.kind != ParameterKind::DoubleStar {
        return None;
    }
    let mut statements = body.children().filter(|statement| !does_nothing(*statement));
    match (Expr::of(bare(statements.next()?)), statements.next()) {
        (Expr::Call(call), None) => Some(call),
        _ => None,
    }
}

/// Whether the body tests how its last parameter starts or ends. A test for underscores doesn't
/// count, since it only refuses private names.
fn tests_spelling(body: Node, parameters: &[ParameterOutline]) -> bool {
    let Some(name) = parameters.last() else { return false };
    let tests = ["startswith", "endswith"].map(|method| format!("{}.{method}", name.name));
    body.descendants().any(|node| {
        node.callee().is_some_and(|callee| tests.iter().any(|test| test == callee.text()))
            && node.arguments().iter().any(|part| part.value().text().contains(char::is_alphabetic))
    })
}

fn does_nothing(statement: Node) -> bool {
    match statement.kind() {
        NodeKind::ExpressionStatement => statement.children().all(does_nothing),
        NodeKind::RaiseStatement => statement.text().contains("NotImplemented"),
        kind => matches!(
            kind,
            NodeKind::String
                | NodeKind::ConcatenatedString
                | NodeKind::PassStatement
                | NodeKind::Ellipsis
                | NodeKind::Comment
        ),
    }
}
