//! Follows a decorator through its factories and helpers to what it puts around a definition.

use super::Linker;
use super::roles::DecoratorRole;
use crate::lifecycle::{ApiPath, quirks, stdlib};
use crate::mine::reader::outline::{
    BodyEvent, DecoratorOutline, DecoratorResult, DefinitionKind, Expr, FunctionOutline,
    ObjectUsage, Wrapper,
};

const MAX_DELEGATIONS: usize = 4;

/// One thing that a decorator may do. A scope says where the code's names are looked up.
pub(super) enum DecoratorLayer<'a> {
    /// A decorator of the standard library.
    Standard(ApiPath),
    Property,
    Wrapper(&'a Wrapper),
    /// The decorator runs this code on the definition.
    Usage(ApiPath, &'a ObjectUsage),
    /// Each call goes through a wrapper that always has these events.
    Events(ApiPath, &'a [BodyEvent]),
    /// The decorator may put anything in the definition's place.
    Unknown,
}

struct LayerTracer<'l, 'a> {
    linker: &'l Linker<'a>,
    layers: Vec<DecoratorLayer<'a>>,
    /// The functions being followed, each with whether it is called to make the decorator.
    open: Vec<(ApiPath, bool)>,
}

impl<'a> Linker<'a> {
    pub(super) fn layers(&self, scope: &ApiPath, decorator: &Expr) -> Vec<DecoratorLayer<'a>> {
        let mut tracer = LayerTracer { linker: self, layers: Vec::new(), open: Vec::new() };
        tracer.decorator(scope, decorator, false);
        tracer.layers
    }
}

pub(super) fn is_standard(path: &ApiPath) -> bool {
    stdlib::is_module(path.top_level()) || path.top_level() == "typing_extensions"
}

/// Whether data/quirks.toml says that this function changes neither names nor signatures.
pub(super) fn is_inert(path: &ApiPath) -> bool {
    quirks().inert.contains(&path.dotted())
}

impl<'a> LayerTracer<'_, 'a> {
    /// Adds the layers of a decorator. With `is_called`, `decorator` is a factory, which is called
    /// to make the real one.
    fn decorator(&mut self, scope: &ApiPath, decorator: &Expr, is_called: bool) {
        match decorator {
            Expr::Call(call) if decorator.last_name() == "partial" => {
                match call.positional().collect::<Vec<_>>()[..] {
                    [function] => self.decorator(scope, function, is_called),
                    _ => self.layers.push(DecoratorLayer::Unknown),
                }
            }
            Expr::Call(call) if !is_called => self.decorator(scope, &call.callee, true),
            Expr::Name(name) => {
                let mut path = self.linker.resolve_surely(scope, name);
                if path.is_none() && (name.starts_with("self.") || name.starts_with("cls.")) {
                    path = self.linker.function_named(scope, name).map(|(method, _)| method);
                }
                match path {
                    Some(path) => self.named(path, is_called),
                    None => self.layers.push(DecoratorLayer::Unknown),
                }
            }
            _ => self.layers.push(DecoratorLayer::Unknown),
        }
    }

    fn named(&mut self, path: ApiPath, is_called: bool) {
        let step = (path.clone(), is_called);
        if self.open.contains(&step) || is_inert(&path) {
            return;
        }
        if self.open.len() > MAX_DELEGATIONS {
            return self.layers.push(DecoratorLayer::Unknown);
        }
        self.open.push(step);
        let scope = path.parent().unwrap_or_else(|| path.clone());
        match self.linker.kind_at(&path) {
            Some(DefinitionKind::Function(function)) => self.function(&scope, function, is_called),
            Some(DefinitionKind::Variable { value: Some(value @ Expr::Call(_)), .. }) => {
                self.decorator(&scope, value, is_called);
            }
            Some(DefinitionKind::Class(_)) if is_called => {
                match self.linker.function_named(&path, "self.__call__") {
                    Some((_, call)) => self.function(&path, call, false),
                    None => self.layers.push(DecoratorLayer::Unknown),
                }
            }
            None if is_standard(&path) => self.layers.push(DecoratorLayer::Standard(path)),
            _ => self.layers.push(DecoratorLayer::Unknown),
        }
        self.open.pop();
    }

    fn function(&mut self, scope: &ApiPath, function: &'a FunctionOutline, is_called: bool) {
        self.layers.push(DecoratorLayer::Events(scope.clone(), &function.wrapper_events));
        // A decorator that is itself decorated may be anything but what its body shows.
        let is_plain = |d: &Expr| matches!(d.last_name(), "staticmethod" | "classmethod" | "wraps");
        if !function.decorators.iter().all(is_plain) {
            return self.layers.push(DecoratorLayer::Unknown);
        }
        match function.decorating.as_deref() {
            Some(decorating) if is_called => self.factory(scope, decorating),
            Some(decorating) => self.applied(scope, decorating),
            None => self.layers.push(DecoratorLayer::Unknown),
        }
    }

    /// Adds the layers of a function that is itself the decorator.
    fn applied(&mut self, scope: &ApiPath, decorating: &'a DecoratorOutline) {
        self.layers.push(DecoratorLayer::Usage(scope.clone(), &decorating.usage));
        if decorating.results.iter().all(makes_decorator) {
            self.layers.push(DecoratorLayer::Unknown);
        }
        for result in decorating.results.iter().chain(&decorating.rebindings) {
            match result {
                DecoratorResult::Same => {}
                DecoratorResult::Wrapper(wrapper) => {
                    self.layers.push(DecoratorLayer::Wrapper(wrapper))
                }
                // A decorator that works both as `@d` and as `@d(...)` is judged by both forms.
                DecoratorResult::Applied(inner) | DecoratorResult::Inner(inner) => {
                    self.applied(scope, inner)
                }
                DecoratorResult::Outer { value: Expr::Call(call), passes_first: true } => {
                    self.delegate(scope, &call.callee);
                }
                DecoratorResult::Decorated(value) | DecoratorResult::Outer { value, .. } => {
                    self.delegate(scope, value)
                }
                DecoratorResult::Unknown => self.layers.push(DecoratorLayer::Unknown),
            }
        }
    }

    /// Adds the layers of a function that returns the decorator.
    fn factory(&mut self, scope: &ApiPath, decorating: &'a DecoratorOutline) {
        let makes_one = decorating.results.iter().any(makes_decorator);
        if decorating.results.is_empty() {
            self.layers.push(DecoratorLayer::Unknown);
        }
        for result in &decorating.results {
            match result {
                DecoratorResult::Inner(inner) => self.applied(scope, inner),
                DecoratorResult::Outer { value, passes_first } if !(*passes_first && makes_one) => {
                    self.delegate(scope, value);
                }
                DecoratorResult::Decorated(decorator) if decorator.last_name() == "wraps" => {}
                DecoratorResult::Unknown | DecoratorResult::Decorated(_) => {
                    self.layers.push(DecoratorLayer::Unknown)
                }
                // This result belongs to the bare form `@d`, but the decorator is used as
                // `@d(...)`.
                _ if makes_one => {}
                _ => self.layers.push(DecoratorLayer::Unknown),
            }
        }
    }

    fn delegate(&mut self, scope: &ApiPath, decorator: &Expr) {
        match self.linker.role(scope, decorator) {
            DecoratorRole::Property => self.layers.push(DecoratorLayer::Property),
            _ => self.decorator(scope, decorator, false),
        }
    }
}

fn makes_decorator(result: &DecoratorResult) -> bool {
    matches!(result, DecoratorResult::Inner(_) | DecoratorResult::Outer { passes_first: false, .. })
}
