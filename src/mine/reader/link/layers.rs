//! Follows a decorator through its factories and helpers to what it puts around a definition.

use super::Linker;
use super::decorators::Role;
use crate::lifecycle::{ApiPath, stdlib};
use crate::mine::reader::outline::{
    Decorating, Event, Expr, FunctionOutline, Gives, Handling, What, Wrapper,
};

const MAX_DELEGATIONS: usize = 4;

/// One thing that a decorator may do. A scope says where the code's names are looked up.
pub(super) enum Layer<'a> {
    /// A decorator of the standard library.
    Standard(ApiPath),
    Property,
    Wrapper(&'a Wrapper),
    /// It runs code on the definition.
    Handling(ApiPath, &'a Handling),
    /// Calls go through code that always does this.
    Events(ApiPath, &'a [Event]),
    /// It may put anything in the definition's place.
    Unknown,
}

struct Tracer<'l, 'a> {
    linker: &'l Linker<'a>,
    layers: Vec<Layer<'a>>,
    /// The functions being followed, each with whether it is called to make the decorator.
    open: Vec<(ApiPath, bool)>,
}

impl<'a> Linker<'a> {
    pub(super) fn layers(&self, scope: &ApiPath, decorator: &Expr) -> Vec<Layer<'a>> {
        let mut tracer = Tracer { linker: self, layers: Vec::new(), open: Vec::new() };
        tracer.decorator(scope, decorator, false);
        tracer.layers
    }
}

pub(super) fn is_standard(path: &ApiPath) -> bool {
    stdlib::is_module(path.top_level()) || path.top_level() == "typing_extensions"
}

impl<'a> Tracer<'_, 'a> {
    /// With `is_called`, the value of `decorator` is called to make the real one.
    fn decorator(&mut self, scope: &ApiPath, decorator: &Expr, is_called: bool) {
        match decorator {
            Expr::Call(call) if decorator.last_name() == "partial" => {
                match call.positional().collect::<Vec<_>>()[..] {
                    [function] => self.decorator(scope, function, is_called),
                    _ => self.layers.push(Layer::Unknown),
                }
            }
            Expr::Call(call) if !is_called => self.decorator(scope, &call.callee, true),
            Expr::Name(name) => {
                let method = || self.linker.function_named(scope, name).map(|(path, _)| path);
                match self.linker.resolve_surely(scope, name).or_else(|| {
                    method().filter(|_| name.starts_with("self.") || name.starts_with("cls."))
                }) {
                    Some(path) => self.named(path, is_called),
                    None => self.layers.push(Layer::Unknown),
                }
            }
            _ => self.layers.push(Layer::Unknown),
        }
    }

    fn named(&mut self, path: ApiPath, is_called: bool) {
        let step = (path.clone(), is_called);
        if self.open.contains(&step) {
            return;
        }
        if self.open.len() > MAX_DELEGATIONS {
            return self.layers.push(Layer::Unknown);
        }
        self.open.push(step);
        let scope = path.parent().unwrap_or_else(|| path.clone());
        match self.linker.what(&path) {
            Some(What::Function(function)) => self.function(&scope, function, is_called),
            Some(What::Variable { value: Some(value @ Expr::Call(_)), .. }) => {
                self.decorator(&scope, value, is_called);
            }
            Some(What::Class(_)) if is_called => {
                match self.linker.function_named(&path, "self.__call__") {
                    Some((_, call)) => self.function(&path, call, false),
                    None => self.layers.push(Layer::Unknown),
                }
            }
            None if is_standard(&path) => self.layers.push(Layer::Standard(path)),
            _ => self.layers.push(Layer::Unknown),
        }
        self.open.pop();
    }

    fn function(&mut self, scope: &ApiPath, function: &'a FunctionOutline, is_called: bool) {
        self.layers.push(Layer::Events(scope.clone(), &function.wrapper_events));
        // A decorator that is itself decorated may be anything but what its body shows.
        let is_plain = |d: &Expr| matches!(d.last_name(), "staticmethod" | "classmethod" | "wraps");
        match function.decorating.as_deref().filter(|_| function.decorators.iter().all(is_plain)) {
            Some(decorating) if is_called => self.factory(scope, decorating),
            Some(decorating) => self.applied(scope, decorating),
            None => self.layers.push(Layer::Unknown),
        }
    }

    /// The function is given the definition.
    fn applied(&mut self, scope: &ApiPath, decorating: &'a Decorating) {
        self.layers.push(Layer::Handling(scope.clone(), &decorating.handling));
        if decorating.results.iter().all(makes_decorator) {
            self.layers.push(Layer::Unknown);
        }
        for result in decorating.results.iter().chain(&decorating.rebindings) {
            match result {
                Gives::Same => {}
                Gives::Wrapper(wrapper) => self.layers.push(Layer::Wrapper(wrapper)),
                // A decorator that works both as `@d` and as `@d(...)` is judged by both forms.
                Gives::Applied(inner) | Gives::Inner(inner) => self.applied(scope, inner),
                Gives::Outer { value: Expr::Call(call), passes_first: true } => {
                    self.delegate(scope, &call.callee);
                }
                Gives::Decorated(value) | Gives::Outer { value, .. } => self.delegate(scope, value),
                Gives::Unknown => self.layers.push(Layer::Unknown),
            }
        }
    }

    /// What the function returns is given the definition.
    fn factory(&mut self, scope: &ApiPath, decorating: &'a Decorating) {
        let makes_one = decorating.results.iter().any(makes_decorator);
        if decorating.results.is_empty() {
            self.layers.push(Layer::Unknown);
        }
        for result in &decorating.results {
            match result {
                Gives::Inner(inner) => self.applied(scope, inner),
                Gives::Outer { value, passes_first } if !(*passes_first && makes_one) => {
                    self.delegate(scope, value);
                }
                Gives::Unknown | Gives::Decorated(_) => self.layers.push(Layer::Unknown),
                // This result is that of the bare form `@d`, and here it is `@d(...)`.
                _ if makes_one => {}
                _ => self.layers.push(Layer::Unknown),
            }
        }
    }

    fn delegate(&mut self, scope: &ApiPath, decorator: &Expr) {
        match self.linker.role(scope, decorator) {
            Role::Property => self.layers.push(Layer::Property),
            _ => self.decorator(scope, decorator, false),
        }
    }
}

fn makes_decorator(result: &Gives) -> bool {
    matches!(result, Gives::Inner(_) | Gives::Outer { passes_first: false, .. })
}
