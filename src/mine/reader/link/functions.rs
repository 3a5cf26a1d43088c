//! Builds a function's signature, and marks what its body deprecates.

use super::{Linker, NameEntry};
use crate::lifecycle::{
    ApiPath, Forward, Function, Kind, Literal, Notice, Overload, Parameter, Signature, Status,
    Symbol, Trigger, Type,
};
use crate::mine::messages::{self, has_any};
use crate::mine::reader::outline::{
    BindingContext, BodyEvent, Condition, Destination, EventKind, Expr, FunctionOutline,
    ParameterOutline, ParameterTest, TestKind,
};
use crate::syntax::ParameterKind;

/// A function's description while its decorators are applied, innermost first.
pub(super) struct Decorated {
    pub(super) function: Function,
    pub(super) signature: Signature,
    pub(super) status: Status,
    pub(super) is_property: bool,
}

impl Decorated {
    pub(super) fn into_symbol(self) -> Symbol {
        let Self { function, signature, mut status, is_property } = self;
        if !is_property {
            let function = Function { signature: Some(signature), ..function };
            return Symbol { kind: Kind::Function(function), status };
        }
        if let Status::Deprecated(notice) | Status::Tombstone(notice) = &mut status {
            notice.trigger = Trigger::Access;
        }
        Symbol { status, ..Symbol::attribute(function.returns) }
    }
}

impl Linker<'_> {
    pub(super) fn function(&self, path: &ApiPath, outline: &FunctionOutline) -> Decorated {
        let scope = path.parent().unwrap_or_else(|| path.clone());

        let mut signature = Signature {
            parameters: outline.parameters.iter().map(parameter).collect(),
            is_exact: !self.is_declaration(path, outline),
            forward: outline.keywords.destination.as_ref().and_then(|to| self.forward(&scope, to)),
        };
        for (name, default) in &outline.keywords.taken {
            if signature.parameter(name).is_none() {
                signature.accept_keyword(name).default =
                    Some(spelled(default.as_ref().unwrap_or(&Expr::Other)));
            }
        }
        let warns_for_others = warns_for_others(path.name(), outline);
        if !warns_for_others {
            self.mark_parameters(&scope, outline, &mut signature);
        }
        self.add_checked_choices(&scope, outline, &mut signature);
        if path.name() == "__init__" {
            self.add_class_choices(&scope, &mut signature);
            self.mark_stored_parameters(&scope, outline, &mut signature);
        }

        let mut function = Function {
            returns: self.result(path, outline, 0),
            is_coroutine: outline.is_async && !outline.is_generator,
            ..Function::default()
        };
        self.add_overloads(path, outline, &mut function);
        let events = if warns_for_others { &[][..] } else { &outline.events };
        let mut status = self.status_of(&scope, events, Trigger::Call, path.name());
        if status == Status::Present && scope.is_module() && feigns_absence(path.name(), outline) {
            status = Status::Tombstone(Notice::default());
        }
        let mut decorated = Decorated { function, signature, status, is_property: false };
        for decorator in outline.decorators.iter().rev() {
            self.decorate(&scope, decorator, path.name(), &mut decorated);
        }
        // In a stub, the last overload stands in for the function, but may alone be deprecated.
        if outline.is_overload() && !outline.overloads.is_empty() {
            decorated.status = Status::Present;
        }
        decorated
    }

    /// Whether the `def` may be only a declaration, so that something else runs in its place.
    fn is_declaration(&self, path: &ApiPath, outline: &FunctionOutline) -> bool {
        let context = self.entries.get(path).map_or(BindingContext::Always, NameEntry::context);
        let Some(module) = self.outline(path) else { return true };
        if context == BindingContext::TypeChecking || outline.is_overload() || module.is_stub {
            return true;
        }
        let Some(class) = path.parent().filter(|scope| !scope.is_module()) else {
            return module.effects.edits_globals;
        };
        // Where the branch doesn't run, a base's method does.
        if matches!(context, BindingContext::Sometimes | BindingContext::Fallback) {
            return true;
        }
        let has_receiver =
            outline.parameters.first().is_some_and(|p| matches!(&*p.name, "self" | "cls"));
        if !outline.is_empty && (has_receiver || outline.has_decorator("staticmethod")) {
            return false;
        }
        let mut bases = self.class_at(&class).into_iter().flat_map(|class| &class.bases);
        let is_abstract = outline.has_decorator("abstractmethod")
            || bases.any(|base| base.last_name() == "Protocol");
        is_abstract || !self.has_plain_bases(&class)
    }

    fn forward(&self, scope: &ApiPath, destination: &Destination) -> Option<Forward> {
        Some(match destination {
            Destination::Super => Forward::Super,
            Destination::Rejected => Forward::Rejected,
            Destination::Method(name) => Forward::Method(name.clone()),
            Destination::Named(name) => {
                Forward::Callable(self.resolve(&ApiPath::new(scope.module()), name)?)
            }
        })
    }

    fn add_overloads(&self, path: &ApiPath, outline: &FunctionOutline, function: &mut Function) {
        let declared = outline.overloads.iter().chain(Some(outline).filter(|o| o.is_overload()));
        let overload = |outline: &FunctionOutline| {
            let typed = |one: &ParameterOutline| {
                let annotation = one.annotation.as_ref();
                (
                    parameter(one),
                    annotation.map_or(Type::Unknown, |a| self.annotation(path, a, None)),
                )
            };
            let parameters = outline.parameters.iter().map(typed).collect();
            Overload { parameters, returns: self.result(path, outline, 0) }
        };
        let overloads: Vec<Overload> = declared.map(overload).collect();
        if !overloads.is_empty() {
            function.returns = Type::union(overloads.iter().map(|one| one.returns.clone()));
        }
        if overloads.iter().any(|one| one.returns != function.returns) {
            function.overloads = overloads;
        }
    }

    fn mark_parameters(
        &self,
        scope: &ApiPath,
        outline: &FunctionOutline,
        signature: &mut Signature,
    ) {
        for event in &outline.events {
            let (announced, is_removal) = match &event.action {
                EventKind::Call(call) => (self.deprecations(scope, call), false),
                action => {
                    let message = self.announcement(scope, action);
                    (
                        message.map(|message| (Condition::Always, message)).into_iter().collect(),
                        true,
                    )
                }
            };
            for (when, message) in announced {
                let Condition::If(tests) = event.when.and(when) else { continue };
                for test in &tests {
                    let found = signature.parameters.iter_mut().find(|p| p.name == test.parameter);
                    let Some(parameter) = found else { continue };
                    let notice = messages::notice(Trigger::Call, &message, &test.parameter);
                    self.mark(scope, outline, test, parameter, notice, is_removal);
                }
            }
        }
        for parameter in &mut signature.parameters {
            let declared = outline.parameters.iter().find(|p| p.name == parameter.name);
            let default = declared.and_then(|declared| declared.default.as_ref());
            let spelling = default.map_or("", |d| d.as_str().unwrap_or_else(|| d.last_name()));
            // A default that is named like `DEPRECATED` marks a parameter whose warning comes
            // later, in another method.
            let is_marker = !spelling.ends_with("Warning")
                && !spelling.contains(' ')
                && !has_any(spelling, &["message", "msg"]);
            if has_any(spelling, &["deprecat"]) && is_marker && parameter.status == Status::Present
            {
                parameter.status = Status::Deprecated(Notice::default());
            }
        }
    }

    pub(super) fn mark(
        &self,
        scope: &ApiPath,
        outline: &FunctionOutline,
        test: &ParameterTest,
        parameter: &mut Parameter,
        mut notice: Notice,
        is_removal: bool,
    ) {
        let declared = outline.parameters.iter().map(|p| (&p.name, &p.default));
        let defaults = declared.chain(outline.keywords.taken.iter().map(|(n, d)| (n, d)));
        let default = defaults
            .filter(|(name, _)| **name == test.parameter)
            .find_map(|(_, default)| default.as_ref());
        match holds_by_default(&test.check, parameter, default) {
            Some(holds) if holds == test.is_negated => {
                let has_wider =
                    parameter.status.notice().is_some_and(|n| n.trigger == Trigger::Call);
                if test.check == TestKind::Truthy
                    && !holds
                    && !parameter.is_variadic()
                    && !has_wider
                {
                    notice.trigger = Trigger::Access;
                }
                parameter.status =
                    if is_removal { Status::Tombstone(notice) } else { Status::Deprecated(notice) };
            }
            Some(_) => parameter.deprecated_to_omit |= !is_removal && !parameter.is_variadic(),
            None => {
                let (TestKind::Among(table), false) = (&test.check, test.is_negated) else {
                    return;
                };
                for value in self.strings(scope, table).into_iter().flatten() {
                    let choices = parameter.choices.get_or_insert_default();
                    if is_removal {
                        choices.rejected.push(value);
                    } else {
                        choices.deprecated.push((value, notice.clone()));
                    }
                }
            }
        }
    }
}

/// Whether the function takes any call, only to raise `AttributeError` as a missing name would.
fn feigns_absence(name: &str, outline: &FunctionOutline) -> bool {
    let raises = |event: &BodyEvent| {
        event.when == Condition::Always
            && matches!(&event.action, EventKind::Raise(error) if error.last_name() == "AttributeError")
    };
    let kinds = outline.parameters.iter().map(|parameter| parameter.kind);
    !name.starts_with('_')
        && kinds.eq([ParameterKind::Star, ParameterKind::DoubleStar])
        && outline.decorators.is_empty()
        && outline.events.iter().any(raises)
}

/// Whether the function is a helper that announces its callers' deprecations, and is not itself
/// deprecated.
fn warns_for_others(name: &str, outline: &FunctionOutline) -> bool {
    let warnings = outline.events.iter().filter_map(|event| match &event.action {
        EventKind::Call(call) if has_any(call.callee.last_name(), &["warn"]) => {
            call.values().next()
        }
        _ => None,
    });
    let messages: Vec<_> = warnings.collect();
    let is_given = |message: &&Expr| {
        outline.parameters.iter().any(|p| message.as_name() == Some(p.name.as_str()))
    };
    let names_itself =
        |message: &&Expr| message.as_str().is_some_and(|text| messages::mentions(text, name));
    (has_any(name, &["deprecat", "warn"]) || messages.iter().any(is_given))
        && !messages.iter().any(names_itself)
}

/// Whether the parameter's default passes a test. Returns `None` unless the test tells the default
/// from every other value.
fn holds_by_default(
    check: &TestKind,
    parameter: &Parameter,
    default: Option<&Expr>,
) -> Option<bool> {
    match (check, default) {
        (TestKind::Given, _) => Some(false),
        (TestKind::Truthy, _) if parameter.kind == ParameterKind::Star => Some(false),
        (TestKind::Truthy, Some(Expr::Literal(Literal::None))) => Some(false),
        (TestKind::Truthy, Some(Expr::Literal(Literal::Bool(value)))) => Some(*value),
        (TestKind::Among(Expr::Items(items)), Some(default)) => match (&items[..], default) {
            ([Expr::Literal(Literal::Bool(tested))], Expr::Literal(Literal::Bool(value))) => {
                Some(tested == value)
            }
            ([tested @ Expr::Name(_)], Expr::Name(_)) => {
                (tested.last_name() == default.last_name()).then_some(true)
            }
            ([tested @ Expr::Literal(_)], _) => (tested == default).then_some(true),
            _ => None,
        },
        _ => None,
    }
}

fn parameter(outline: &ParameterOutline) -> Parameter {
    Parameter::new(&outline.name, outline.kind, outline.default.as_ref().map(spelled))
}

pub(super) fn spelled(default: &Expr) -> String {
    let is_plain = |text: &str| text.len() <= 30 && !text.contains(['\'', '\\', '\n', '\t', '{']);
    match default {
        Expr::Literal(Literal::None) => "None".to_owned(),
        Expr::Literal(Literal::Bool(value)) => if *value { "True" } else { "False" }.to_owned(),
        Expr::Literal(Literal::Int(value)) => value.to_string(),
        Expr::Literal(Literal::Str(text)) if is_plain(text) => format!("'{text}'"),
        _ => "...".to_owned(),
    }
}
