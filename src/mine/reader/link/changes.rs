//! What code may do to a class or a module that it is handed.

use std::collections::BTreeSet;

use super::Linker;
use super::layers::{Layer, is_standard};
use crate::lifecycle::{ApiPath, Kind, Status, Symbol, Symbols, Type};
use crate::mine::draft::{Draft, Presence};
use crate::mine::messages::is_identifier;
use crate::mine::reader::outline::{Expr, FunctionOutline, Handling, Slot, Template, What};
use crate::syntax::ParameterKind;

/// How many functions an object is followed through.
const MAX_HANDOVERS: usize = 4;

#[derive(Default)]
pub(super) struct Changes {
    /// The attributes that may be added or replaced.
    pub(super) sets: BTreeSet<String>,
    /// Some code sets attributes whose names we can't tell.
    pub(super) sets_computed: bool,
    /// What some of those names look like.
    pub(super) templates: BTreeSet<Template>,
    /// Those may replace anything that the object has.
    pub(super) overwrites: bool,
    /// The constant keys that may be stored in the object, should it be a dictionary.
    pub(super) keys: BTreeSet<String>,
    pub(super) stores_any_key: bool,
    /// The object reaches code that is not understood.
    pub(super) escapes: bool,
    /// Some code looks up a module's namespace, to write in it.
    pub(super) fills_module: bool,
    /// The parameters that have been followed.
    seen: BTreeSet<(ApiPath, usize)>,
}

impl Changes {
    pub(super) fn apply(&self, target: &ApiPath, draft: &mut Draft) {
        match draft.surface.symbols.get_mut(target).map(|symbol| &mut symbol.kind) {
            Some(Kind::Module(module)) => module.is_open |= self.sets_computed || self.escapes,
            Some(Kind::Class(class)) => {
                let sets = |name| self.sets.contains(name);
                class.is_open |= self.sets_computed || self.escapes || sets("__slots__");
                class.has_open_instances |= sets("__getattr__") || sets("__getattribute__");
            }
            _ => return,
        }
        for name in &self.names(target, draft) {
            let symbol = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
            draft.doubt_signature(&target.child(name));
            draft.define(target.child(name), symbol, Presence::Supplied, None);
        }
    }

    /// The constant names that are set, and the methods, inherited ones too, that a template fits.
    pub(super) fn names(&self, target: &ApiPath, draft: &Draft) -> Vec<String> {
        let mut names: Vec<_> = self.sets.iter().filter(|n| is_identifier(n)).cloned().collect();
        if self.templates.is_empty() {
            return names;
        }
        for (class, _) in draft.surface.ancestry(target) {
            for (path, member) in draft.surface.children(&class) {
                // `__{}__` is for operators, and must not make the constructor inexact.
                if matches!(member.kind, Kind::Function(_) | Kind::Alias(_))
                    && !path.name().starts_with("__")
                    && self.templates.iter().any(|template| template.fits(path.name()))
                {
                    names.push(path.name().to_owned());
                }
            }
        }
        names
    }
}

impl<'a> Linker<'a> {
    pub(super) fn add_handling(
        &self,
        scope: &ApiPath,
        handling: &Handling,
        changes: &mut Changes,
        depth: usize,
    ) {
        changes.sets.extend(handling.sets.iter().cloned());
        changes.sets_computed |= handling.sets_computed;
        changes.templates.extend(handling.templates.iter().cloned());
        changes.overwrites |= handling.overwrites;
        changes.keys.extend(handling.keys.iter().cloned());
        changes.stores_any_key |= handling.stores_any_key;
        changes.escapes |= handling.escapes;
        for (callee, slot) in &handling.passed_to {
            self.add_handover(scope, callee, slot, changes, depth + 1);
        }
    }

    /// The object is an argument of a call.
    pub(super) fn add_handover(
        &self,
        scope: &ApiPath,
        callee: &Expr,
        slot: &Slot,
        changes: &mut Changes,
        depth: usize,
    ) {
        if depth > MAX_HANDOVERS {
            changes.escapes = true;
            return;
        }
        let Some(name) = callee.as_name() else {
            return self.add_layers(&self.layers(scope, callee), changes, depth);
        };
        let Some((path, function, is_bound)) = self.callable(scope, name) else {
            match self.resolve(scope, name).filter(is_standard) {
                Some(path) => add_standard(&path, changes),
                None => changes.escapes = true,
            }
            return;
        };
        let at = match slot {
            Slot::Position(at) => {
                let rest = function.parameters.iter().position(|p| p.kind == ParameterKind::Star);
                Some((at + usize::from(is_bound)).min(rest.unwrap_or(usize::MAX)))
            }
            Slot::Keyword(name) => function.parameters.iter().position(|p| p.name == *name),
        };
        self.add_parameter(&path, function, at, changes, depth);
    }

    /// The object is given to the parameter at this position of the function at `path`.
    pub(super) fn add_parameter(
        &self,
        path: &ApiPath,
        function: &FunctionOutline,
        at: Option<usize>,
        changes: &mut Changes,
        depth: usize,
    ) {
        changes.fills_module |= function.fills_module;
        let parameter = at.and_then(|at| Some((at, function.parameters.get(at)?)));
        match (parameter, path.parent()) {
            (Some((at, parameter)), Some(scope)) => {
                if changes.seen.insert((path.clone(), at)) {
                    self.add_handling(&scope, &parameter.handling, changes, depth);
                }
            }
            _ => changes.escapes = true,
        }
    }

    pub(super) fn add_layers(&self, layers: &[Layer], changes: &mut Changes, depth: usize) {
        for layer in layers {
            match layer {
                Layer::Standard(path) => add_standard(path, changes),
                Layer::Handling(scope, handling) => {
                    self.add_handling(scope, handling, changes, depth);
                }
                Layer::Events(..) => {}
                Layer::Property | Layer::Wrapper(_) | Layer::Unknown => changes.escapes = true,
            }
        }
    }

    /// The `def` that calling this name runs, and whether Python passes its first argument.
    pub(super) fn callable(
        &self,
        scope: &ApiPath,
        name: &str,
    ) -> Option<(ApiPath, &'a FunctionOutline, bool)> {
        if let Some((path, function)) = self.function_named(scope, name) {
            let has_receiver = matches!(name.split('.').next(), Some("self" | "super"));
            let is_bound = function.has_decorator("classmethod")
                || has_receiver && !function.has_decorator("staticmethod");
            return Some((path, function, is_bound));
        }
        let (class, method) = match self.resolve(scope, name) {
            Some(class) if self.class_at(&class).is_some() => (class, "__init__"),
            Some(variable) => (self.class_of(&variable)?, "__call__"),
            None => {
                let (variable, method) = name.rsplit_once('.')?;
                (self.class_of(&self.resolve(scope, variable)?)?, method)
            }
        };
        let (path, function) = self.function_named(&class, &format!("self.{method}"))?;
        Some((path, function, !function.has_decorator("staticmethod")))
    }

    /// The class that is called to make this variable's value.
    pub(super) fn class_of(&self, variable: &ApiPath) -> Option<ApiPath> {
        let What::Variable { value: Some(Expr::Call(call)), .. } = self.what(variable)? else {
            return None;
        };
        let class = self.resolve(&variable.parent()?, call.callee.as_name()?)?;
        self.class_at(&class).is_some().then_some(class)
    }
}

/// The standard library leaves its arguments alone, but for these.
fn add_standard(function: &ApiPath, changes: &mut Changes) {
    match function.name() {
        "total_ordering" => {
            changes.sets.extend(["__ge__", "__gt__", "__le__", "__lt__"].map(String::from));
        }
        "dataclass" => drop(changes.sets.insert("__dataclass_fields__".to_owned())),
        "__setitem__" | "setitem" | "update" => changes.stores_any_key = true,
        "global_enum" => changes.fills_module = true,
        "exec" | "map" | "partial" | "reduce" => changes.escapes = true,
        _ => {}
    }
}
