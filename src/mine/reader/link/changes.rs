//! An escape analysis: what code may do to a class or a module that is passed to it.

use std::collections::BTreeSet;

use super::Linker;
use super::layers::{DecoratorLayer, is_standard};
use crate::lifecycle::{ApiPath, Kind, Status, Symbol, Symbols, Type};
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::messages::is_identifier;
use crate::mine::reader::outline::{
    DefinitionKind, Expr, FunctionOutline, ObjectUsage, Slot, Template,
};
use crate::syntax::ParameterKind;

/// How many functions an object is followed through.
const MAX_CALL_DEPTH: usize = 4;

#[derive(Default)]
pub(super) struct Changes {
    /// The attributes that may be added or replaced.
    pub(super) sets: BTreeSet<String>,
    /// Some code sets attributes whose names we can't tell.
    pub(super) sets_computed: bool,
    /// The patterns that some of the computed names follow.
    pub(super) templates: BTreeSet<Template>,
    /// The computed names may replace any attribute that the object has.
    pub(super) overwrites: bool,
    /// The constant keys that may be stored in the object, if it is a dictionary.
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
    pub(super) fn apply(&self, target: &ApiPath, draft: &mut SurfaceDraft) {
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

    /// The names that may be replaced: the constant ones, and each own or inherited method that
    /// fits a template.
    pub(super) fn names(&self, target: &ApiPath, draft: &SurfaceDraft) -> Vec<String> {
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
    pub(super) fn add_usage(
        &self,
        scope: &ApiPath,
        usage: &ObjectUsage,
        changes: &mut Changes,
        depth: usize,
    ) {
        changes.sets.extend(usage.sets.iter().cloned());
        for table in &usage.listed_sets {
            let names = self.strings(&ApiPath::new(scope.module()), table);
            changes.sets_computed |= names.is_none();
            changes.overwrites |= names.is_none();
            changes.sets.extend(names.into_iter().flatten());
        }
        changes.sets_computed |= usage.sets_computed;
        changes.templates.extend(usage.templates.iter().cloned());
        changes.overwrites |= usage.overwrites;
        changes.keys.extend(usage.keys.iter().cloned());
        changes.stores_any_key |= usage.stores_any_key || !usage.listed_keys.is_empty();
        changes.escapes |= usage.escapes;
        for (callee, slot) in &usage.passed_to {
            self.add_argument(scope, callee, slot, changes, depth + 1);
        }
    }

    /// Adds what a call does to the object, which is passed as the argument in `slot`.
    pub(super) fn add_argument(
        &self,
        scope: &ApiPath,
        callee: &Expr,
        slot: &Slot,
        changes: &mut Changes,
        depth: usize,
    ) {
        if depth > MAX_CALL_DEPTH {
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

    /// Adds what the function at `path` does to the object, which is passed to its parameter at
    /// position `at`.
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
                    self.add_usage(&scope, &parameter.usage, changes, depth);
                }
            }
            _ => changes.escapes = true,
        }
    }

    pub(super) fn add_layers(
        &self,
        layers: &[DecoratorLayer],
        changes: &mut Changes,
        depth: usize,
    ) {
        for layer in layers {
            match layer {
                DecoratorLayer::Standard(path) => add_standard(path, changes),
                DecoratorLayer::Usage(scope, usage) => {
                    self.add_usage(scope, usage, changes, depth);
                }
                DecoratorLayer::Events(..) => {}
                DecoratorLayer::Property | DecoratorLayer::Wrapper(_) | DecoratorLayer::Unknown => {
                    changes.escapes = true
                }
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
        let DefinitionKind::Variable { value: Some(Expr::Call(call)), .. } =
            self.kind_at(variable)?
        else {
            return None;
        };
        let class = self.resolve(&variable.parent()?, call.callee.as_name()?)?;
        self.class_at(&class).is_some().then_some(class)
    }
}

/// Adds what a function of the standard library does to its argument. Only those named here change
/// it.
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
