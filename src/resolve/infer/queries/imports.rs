//! What the checked file imports.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lifecycle::{Symbols, stdlib};
use crate::resolve::Evaluator;
use crate::resolve::infer::value::Value;
use crate::resolve::summary::{Term, TermId};

/// What the checked file's star imports do to a name that is meant for some object.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StarEffect {
    /// The star imports don't bind the name, or bind it to that very object.
    Harmless,
    Unknown,
    /// A star import binds the name to another object.
    Shadowed,
}

impl<'w> Evaluator<'w> {
    /// What the star imports do to `name`, which is meant for the object with the full name
    /// `meant`.
    pub(crate) fn effect_of_stars(&mut self, name: &str, meant: &str) -> StarEffect {
        let file = self.world.context.file();
        let path = self.world.resolve_dotted(meant).map(|found| found.path);
        let is_meant = |value: &Value| match value {
            Value::External(dotted) => **dotted == *meant,
            Value::Module(module) => Some(&module.path) == path.as_ref(),
            Value::Api(api) => api.found.as_ref().is_some_and(|found| {
                Some(&found.path) == path.as_ref() || found.path.dotted() == meant
            }),
            _ => false,
        };
        let mut effect = StarEffect::Harmless;
        for star in &file.summary.stars {
            self.refuel();
            let source = self.value(file, star.module);
            match self.starred(&source, &name.into()) {
                Some(bound) if !is_meant(&bound) => return StarEffect::Shadowed,
                None if self.passes_on_anything(&source) => effect = StarEffect::Unknown,
                _ => {}
            }
        }
        effect
    }

    /// Like [`Self::may_bind_anything`], also through the star imports of the project's modules.
    fn passes_on_anything(&mut self, source: &Value<'w>) -> bool {
        let Value::OwnModule(own) = source else { return self.may_bind_anything(source) };
        let is_source = |path: &&Arc<Path>| path.extension().is_some_and(|ending| ending == "py");
        let Some(path) = own.path.as_ref().filter(is_source) else { return true };
        let module = self.world.context.module(path);
        module.summary.stars.iter().any(|star| {
            let source = self.value(module, star.module);
            self.with_fuel(true, |this| this.passes_on_anything(&source))
        })
    }

    /// Whether the checked file imports any of Python's modules, apart from `__future__`.
    pub(crate) fn imports_python(&self) -> bool {
        let summary = &self.world.context.file().summary;
        summary.imports.iter().any(|&import| match summary.term(import) {
            Term::Import { name, .. } => &**name != "__future__" && stdlib::is_module(name),
            _ => false,
        })
    }

    /// The dotted paths that the checked file imports from outside the project and Python.
    pub(crate) fn third_party_imports(&mut self) -> BTreeSet<String> {
        let file = self.world.context.file();
        // For each import: its path, and whether that is outside the project.
        let mut paths: FxHashMap<TermId, (String, bool)> = FxHashMap::default();
        for &import in &file.summary.imports {
            let (path, is_in_foreign) = match file.summary.term(import) {
                Term::Import { name, .. } if !stdlib::is_module(name) => (name.to_string(), false),
                Term::Submodule { package: parent, name }
                | Term::Imported { module: parent, name } => {
                    let Some((parent, is_foreign)) = paths.get(parent) else { continue };
                    (format!("{parent}.{name}"), *is_foreign)
                }
                _ => continue,
            };
            self.refuel();
            let is_foreign = is_in_foreign
                || match self.value(file, import) {
                    Value::External(dotted) => *dotted == *path,
                    Value::Module(module) => *module.spelled == *path,
                    _ => false,
                };
            paths.insert(import, (path, is_foreign));
        }
        paths.into_values().filter(|(_, is_foreign)| *is_foreign).map(|(path, _)| path).collect()
    }
}
