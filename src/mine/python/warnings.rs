//! What only running the standard library shows: which uses warn, and which keywords fail.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use super::conda::Interpreter;
use super::script;
use super::settings::Settings;
use crate::lifecycle::{
    ApiPath, Function, Kind, Notice, Parameter, Receiver, Signature, Status, Surface, Symbols,
    Trigger,
};
use crate::mine::messages;
use crate::mine::probe::NamesByModule;
use crate::syntax::ParameterKind;

#[derive(Deserialize)]
pub(super) struct Observations {
    /// The warning from importing each module, or from reading each lazy name. `None` for none.
    accesses: BTreeMap<ApiPath, Option<String>>,
    examples: Vec<ExampleRun>,
}

#[derive(Deserialize)]
struct ExampleRun {
    /// The dotted name of what was called or read.
    name: String,
    is_call: bool,
    /// The example's last keyword, which is then what the outcome is about.
    keyword: Option<String>,
    warning: Option<String>,
    is_refused: bool,
}

pub(super) fn observe(
    interpreter: &Interpreter,
    modules: &[String],
    names: &NamesByModule,
    settings: &Settings,
) -> Result<Observations> {
    let request = json!({"modules": modules, "names": names, "examples": settings.examples});
    let key = json!([interpreter.version, request]);
    script::ask(&interpreter.program, include_str!("observe.py"), &key, || Ok(request))
        .context("cannot run the examples")
}

impl Observations {
    pub(super) fn apply(&self, surface: &mut Surface) {
        for (path, warning) in &self.accesses {
            if let Some(symbol) = surface.symbols.get_mut(path) {
                symbol.status = status_after(warning.as_deref(), Trigger::Access, path.name());
            }
        }
        for run in &self.examples {
            run.apply(surface);
        }
    }
}

impl ExampleRun {
    fn apply(&self, surface: &mut Surface) -> Option<()> {
        let found = surface.resolve_dotted(&self.name)?;
        let (path, warning) = (found.path, self.warning.as_deref());
        let Some(keyword) = &self.keyword else {
            let trigger = if self.is_call { Trigger::Call } else { Trigger::Access };
            surface.symbols.get_mut(&path)?.status = status_after(warning, trigger, path.name());
            return Some(());
        };
        let signature = function_to_call(surface, &path)?.signature.get_or_insert_default();
        if self.is_refused && !signature.is_exact {
            *signature = Signature { parameters: any_arguments(), is_exact: true, forward: None };
        }
        let status = match signature.parameter(keyword) {
            _ if !self.is_refused => status_after(warning, Trigger::Call, keyword),
            // The signature refuses the keyword already.
            None if signature.is_exact && !signature.has(ParameterKind::DoubleStar) => return None,
            // A tombstone would also refuse it by position.
            Some(parameter) if parameter.kind != ParameterKind::KeywordOnly => return None,
            _ => Status::Tombstone(Notice::default()),
        };
        signature.accept_keyword(keyword).status = status;
        Some(())
    }
}

/// The parameters of a function that takes anything. An error needs an exact signature, and this one
/// claims nothing but the refusals that are added to it.
fn any_arguments() -> Vec<Parameter> {
    let kinds = [("args", ParameterKind::Star), ("kwargs", ParameterKind::DoubleStar)];
    kinds.map(|(name, kind)| Parameter::new(name, kind, None)).into()
}

/// The function at `path`, or the constructor of the class there. An inherited one is first copied
/// to the class, since its siblings may behave otherwise.
fn function_to_call<'s>(surface: &'s mut Surface, path: &ApiPath) -> Option<&'s mut Function> {
    let mut path = path.clone();
    if matches!(surface.symbol(&path)?.kind, Kind::Class(_)) {
        let constructor = |name| surface.member(&path, name, Receiver::Class).found();
        let found = constructor("__init__").or_else(|| constructor("__new__"))?;
        let symbol = surface.symbol(&found.path)?.clone();
        path = path.child(found.bound_at.name());
        surface.symbols.insert(path.clone(), symbol);
    }
    match &mut surface.symbols.get_mut(&path)?.kind {
        Kind::Function(function) => Some(function),
        _ => None,
    }
}

fn status_after(warning: Option<&str>, trigger: Trigger, subject: &str) -> Status {
    warning.map_or(Status::Present, |message| {
        Status::Deprecated(messages::notice(trigger, message, subject))
    })
}
