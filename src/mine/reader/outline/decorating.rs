//! What a function gives back if it is used as a decorator, or called to make one.

use super::targets::targets;
use super::{Expr, ObjectUsage, Wrapper};
use crate::syntax::{Argument, Node, NodeKind};

/// How many inner functions and local variables a result is followed through.
const MAX_DEPTH: usize = 6;
/// Bounds the work on a function whose variables are assigned from one another.
const MAX_STEPS: usize = 200;

#[derive(Default)]
pub(in crate::mine::reader) struct DecoratorOutline {
    /// Everything that the function may return.
    pub(in crate::mine::reader) results: Vec<DecoratorResult>,
    /// What the function assigns to its first parameter, before it returns or wraps that.
    pub(in crate::mine::reader) rebindings: Vec<DecoratorResult>,
    /// What the function does to its first argument.
    pub(in crate::mine::reader) usage: ObjectUsage,
}

pub(in crate::mine::reader) enum DecoratorResult {
    /// The function's first argument, unchanged.
    Same,
    /// An inner function that hands every call on to the first argument.
    Wrapper(Wrapper),
    /// The result of applying this outside decorator to the first argument or to a wrapper.
    Decorated(Expr),
    /// The result of calling an inner function on the first argument.
    Applied(DecoratorOutline),
    /// Another inner function, which may be the decorator that this one makes.
    Inner(DecoratorOutline),
    /// A name from outside, or the result of calling one.
    Outer {
        value: Expr,
        /// Whether the call passes on this function's first argument as its own first.
        passes_first: bool,
    },
    Unknown,
}

impl DecoratorOutline {
    pub(super) fn of(function: Node, inner_functions: &[Node]) -> Self {
        Self::within(function, inner_functions, &[], 0)
    }

    /// `enclosing` has the variables of the functions around this one.
    fn within<'t>(
        function: Node<'t>,
        inner_functions: &[Node<'t>],
        enclosing: &[&'t str],
        depth: usize,
    ) -> Self {
        let Some(body) = function.body() else { return Self::default() };
        let parameters: Vec<_> = function.parameters().iter().map(|p| p.name.text()).collect();
        let is_method = depth == 0 && function.enclosing_class().is_some();
        let has_receiver = is_method && matches!(parameters.first(), Some(&("self" | "cls")));
        let first = parameters.get(usize::from(has_receiver)).copied().unwrap_or_default();
        let (bindings, returned) = bindings_and_results(function, body);
        let mut locals = [enclosing, &parameters[usize::from(has_receiver)..]].concat();
        locals.extend(bindings.iter().map(|(name, _)| *name));
        let mut tracer = ResultTracer { first, bindings, locals, inner_functions, steps: 0 };

        let mut decorating = Self::default();
        for value in returned {
            tracer.trace(value, &mut Vec::new(), depth, &mut decorating.results);
        }
        tracer.trace_variable(first, &mut Vec::new(), depth, &mut decorating.rebindings);
        if decorating.results.iter().any(|result| !matches!(result, DecoratorResult::Unknown)) {
            decorating.usage = ObjectUsage::of(body, &[first], inner_functions).remove(0);
        }
        decorating
    }
}

/// A variable, with the value or the `def` that is bound to it, if that is plain.
type LocalBinding<'t> = (&'t str, Option<Node<'t>>);

/// A function's own bindings and returned values, without those of functions inside it.
fn bindings_and_results<'t>(
    function: Node<'t>,
    body: Node<'t>,
) -> (Vec<LocalBinding<'t>>, Vec<Option<Node<'t>>>) {
    if function.kind() == NodeKind::Lambda {
        return (Vec::new(), vec![Some(body)]);
    }
    let (mut bindings, mut returned) = (Vec::new(), Vec::new());
    let mut inner_end = body.range().start();
    for node in body.descendants() {
        if node.range().start() < inner_end {
            continue;
        }
        match node.kind() {
            NodeKind::FunctionDefinition | NodeKind::ClassDefinition | NodeKind::Lambda => {
                inner_end = node.range().end();
                bindings.extend(node.definition_name().map(|name| (name.text(), Some(node))));
            }
            NodeKind::ReturnStatement => returned.push(node.first_child()),
            NodeKind::Yield => returned.push(None),
            NodeKind::Assignment
            | NodeKind::AugmentedAssignment
            | NodeKind::ForStatement
            | NodeKind::NamedExpression => {
                let named = node.as_named_expression().map(|named| named.name);
                let Some(left) = node.bound_target().or(named) else { continue };
                let is_plain = node.kind() == NodeKind::Assignment && left.identifier().is_some();
                let names = targets(left).into_iter().filter_map(Node::identifier);
                let value = if is_plain { node.bound_value() } else { None };
                bindings.extend(names.map(|name| (name, value)));
            }
            _ => {}
        }
    }
    (bindings, returned)
}

struct ResultTracer<'a, 't> {
    first: &'t str,
    bindings: Vec<LocalBinding<'t>>,
    locals: Vec<&'t str>,
    inner_functions: &'a [Node<'t>],
    steps: usize,
}

impl<'t> ResultTracer<'_, 't> {
    /// `open` names the variables whose values are being traced.
    fn trace(
        &mut self,
        value: Option<Node<'t>>,
        open: &mut Vec<&'t str>,
        depth: usize,
        found: &mut Vec<DecoratorResult>,
    ) {
        self.steps += 1;
        let value = match value {
            Some(value) if depth < MAX_DEPTH && self.steps < MAX_STEPS => value.unparenthesized(),
            _ => return found.push(DecoratorResult::Unknown),
        };
        match value.kind() {
            NodeKind::Identifier if value.text() == self.first => found.push(DecoratorResult::Same),
            NodeKind::Identifier if self.bindings.iter().any(|(name, _)| *name == value.text()) => {
                self.trace_variable(value.text(), open, depth, found);
            }
            NodeKind::FunctionDefinition | NodeKind::Lambda => {
                self.inner_function(value, depth, found)
            }
            NodeKind::ConditionalExpression => {
                for branch in value.children().step_by(2) {
                    self.trace(Some(branch), open, depth + 1, found);
                }
            }
            NodeKind::Call => self.call(value, open, depth, found),
            _ => found.push(self.outer(value, false)),
        }
    }

    fn trace_variable(
        &mut self,
        variable: &'t str,
        open: &mut Vec<&'t str>,
        depth: usize,
        found: &mut Vec<DecoratorResult>,
    ) {
        if open.contains(&variable) {
            return;
        }
        open.push(variable);
        for at in 0..self.bindings.len() {
            let (name, value) = self.bindings[at];
            if name == variable {
                self.trace(value, open, depth, found);
            }
        }
        open.pop();
    }

    fn inner_function(&self, function: Node<'t>, depth: usize, found: &mut Vec<DecoratorResult>) {
        let Some(wrapper) = Wrapper::of(function, self.first) else {
            let is_plain = decorators(function).all(|decorator| decorator.last_name() == "wraps");
            let inner = || DecoratorResult::Inner(self.decorating(function, depth));
            return found.push(if is_plain { inner() } else { DecoratorResult::Unknown });
        };
        found.push(DecoratorResult::Wrapper(wrapper));
        found.extend(decorators(function).map(|decorator| self.decorated(decorator)));
    }

    fn decorating(&self, function: Node<'t>, depth: usize) -> DecoratorOutline {
        DecoratorOutline::within(function, self.inner_functions, &self.locals, depth + 2)
    }

    fn call(
        &mut self,
        call: Node<'t>,
        open: &mut Vec<&'t str>,
        depth: usize,
        found: &mut Vec<DecoratorResult>,
    ) {
        let Some(callee) = call.callee() else { return found.push(DecoratorResult::Unknown) };
        let arguments = call.arguments();
        let positional = |at: usize| match arguments.get(at) {
            Some(Argument::Positional(value)) => Some(*value),
            _ => None,
        };
        let passes_first = positional(0).is_some_and(|value| value.text() == self.first);
        let spelled = Expr::of(callee);
        let mut definitions = self.bindings.iter().filter(|(name, _)| *name == callee.text());
        match (spelled.last_name(), definitions.next(), definitions.next()) {
            (_, Some((_, Some(inner))), None)
                if passes_first && inner.kind() == NodeKind::FunctionDefinition =>
            {
                found.push(DecoratorResult::Applied(self.decorating(*inner, depth)));
            }
            ("cast", ..) => self.trace(positional(1), open, depth, found),
            ("update_wrapper", ..) => self.trace(positional(0), open, depth + 1, found),
            _ if callee.kind() == NodeKind::Call
                || positional(0).is_some_and(|value| self.is_inner_function(value)) =>
            {
                found.push(self.decorated(spelled));
                self.trace(positional(0), open, depth + 1, found);
            }
            _ => found.push(self.outer(call, passes_first)),
        }
    }

    fn is_inner_function(&self, name: Node) -> bool {
        self.bindings.iter().any(|(bound, value)| {
            *bound == name.text() && value.is_some_and(|v| v.kind() == NodeKind::FunctionDefinition)
        })
    }

    fn is_outer(&self, value: &Expr) -> bool {
        let head = value.head().and_then(|name| name.split('.').next());
        head.is_some_and(|head| !self.locals.contains(&head))
    }

    fn decorated(&self, decorator: Expr) -> DecoratorResult {
        if self.is_outer(&decorator) {
            DecoratorResult::Decorated(decorator)
        } else {
            DecoratorResult::Unknown
        }
    }

    fn outer(&self, node: Node, passes_first: bool) -> DecoratorResult {
        let value = Expr::of(node);
        if self.is_outer(&value) {
            DecoratorResult::Outer { value, passes_first }
        } else {
            DecoratorResult::Unknown
        }
    }
}

fn decorators(function: Node) -> impl Iterator<Item = Expr> {
    let decorated =
        function.parent().filter(|parent| parent.kind() == NodeKind::DecoratedDefinition);
    decorated.into_iter().flat_map(Node::decorators).map(Expr::of)
}
