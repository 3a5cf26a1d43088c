//! Imports, and the names in modules.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::attributes::Member;
use super::value::{OwnModule, Value};
use crate::lifecycle::{ApiPath, Symbols, stdlib};
use crate::resolve::access::ModuleName;
use crate::resolve::context::{MAX_NAMESPACE_DEPTH, Module};
use crate::resolve::summary::{Name, Role, Term, TermId, Use};
use crate::resolve::{Access, Owner};

impl<'w> Evaluator<'w> {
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
            self.steps = 0;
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

    /// The lookup that an import makes of a library's outermost module, which a release may lack.
    pub(super) fn outermost_import(
        &mut self,
        module: &'w Module,
        used: &Use,
    ) -> Option<Rc<Access>> {
        let parent = match *module.summary.term(used.term) {
            _ if used.role != Role::Read => return None,
            Term::Import { .. } => None,
            Term::Submodule { package: parent, .. } | Term::Imported { module: parent, .. } => {
                Some(parent)
            }
            _ => return None,
        };
        if parent.is_some_and(|parent| !matches!(self.value(module, parent), Value::External(_))) {
            return None;
        }
        let Value::Module(imported) = self.value(module, used.term) else { return None };
        Some(Rc::new(Access { owner: Owner::SearchPath, name: (*imported.spelled).into() }))
    }

    pub(super) fn import(&mut self, importer: &Module, level: usize, name: &str) -> Value<'w> {
        // Python's own modules are never hidden by a file that merely sits beside the importer.
        let is_python = level == 0 && stdlib::is_module(name);
        let project = self.world.context.project;
        let path = if is_python { None } else { project.find_module(&importer.path, level, name) };
        if path.is_none() && level == 0 {
            return self.external(name);
        }
        let importer = importer.path.clone();
        Value::OwnModule(Rc::new(OwnModule { path, importer, level, dotted: name.to_owned() }))
    }

    /// A dotted name outside the project, whose parent is in no known library.
    pub(super) fn external(&mut self, dotted: &str) -> Value<'w> {
        let may_be_library =
            dotted.bytes().filter(|&byte| byte == b'.').count() < MAX_NAMESPACE_DEPTH;
        if !may_be_library || self.world.context.library_named(dotted).is_none() {
            return Value::External(dotted.into());
        }
        let path = ApiPath::new(dotted);
        let path = self.world.follow(&path).map_or(path, |found| found.path);
        Value::Module(ModuleName { path, spelled: dotted.into() })
    }

    pub(super) fn submodule(&mut self, package: &Value<'w>, name: &Name) -> Member<'w> {
        match package {
            Value::Module(module) => {
                self.library_member(Owner::Package(module.clone()), name, package)
            }
            Value::OwnModule(own) => {
                Member::Other(self.own_submodule(own, name).unwrap_or(Value::Unknown))
            }
            Value::External(dotted) => Member::Other(self.external(&format!("{dotted}.{name}"))),
            _ => Member::Other(Value::Unknown),
        }
    }

    /// A package often puts an object from a submodule under the submodule's own name.
    pub(super) fn aliased(&mut self, module: &'w Module, import: TermId) -> Value<'w> {
        let imported = self.value(module, import);
        let Term::Submodule { package, name } = module.summary.term(import) else {
            return imported;
        };
        let package = self.value(module, *package);
        match (&imported, self.attribute(&package, name)) {
            (Value::Module(_), Value::Module(_)) => imported,
            (Value::Module(_), _) => Value::Unknown,
            _ => imported,
        }
    }

    /// The project's module that an import runs. No name in that module is evaluated for this.
    pub(super) fn own_module_behind(
        &mut self,
        module: &'w Module,
        import: TermId,
    ) -> Option<Arc<Path>> {
        let imported = match module.summary.term(import) {
            Term::Imported { module: source, name } => match self.value(module, *source) {
                Value::OwnModule(package) => self.own_submodule(&package, name)?,
                _ => return None,
            },
            _ => self.value(module, import),
        };
        if let Value::OwnModule(own) = imported { own.path.clone() } else { None }
    }

    fn own_submodule(&mut self, package: &OwnModule, name: &str) -> Option<Value<'w>> {
        let OwnModule { importer, level, dotted, .. } = package;
        let dotted = if dotted.is_empty() { name.to_owned() } else { format!("{dotted}.{name}") };
        let Some(path) = self.world.context.project.find_module(importer, *level, &dotted) else {
            return self.in_other_portion(package, &dotted);
        };
        Some(Value::OwnModule(Rc::new(OwnModule {
            path: Some(path),
            importer: importer.clone(),
            level: *level,
            dotted,
        })))
    }

    /// A module that libraries may add to a namespace package, of which the project has a portion.
    fn in_other_portion(&mut self, package: &OwnModule, dotted: &str) -> Option<Value<'w>> {
        let own = package.path.as_ref().filter(|_| package.level == 0)?;
        if own.extension().is_none() {
            return Some(self.external(dotted));
        }
        let names = &self.world.context.module(own).summary.names;
        if !names.contains("extend_path") && !names.contains("declare_namespace") {
            return None;
        }
        match self.world.follow(&ApiPath::new(dotted)) {
            Some(found) => {
                Some(Value::Module(ModuleName { path: found.path, spelled: dotted.into() }))
            }
            None => Some(self.external(dotted)),
        }
    }

    /// What a module of the project has under this name, if anything is known to bind it.
    pub(super) fn export(&mut self, own: &OwnModule, name: &Name) -> Option<Value<'w>> {
        let Some(module) = own.path.as_ref().map(|path| self.world.context.module(path)) else {
            return self.own_submodule(own, name);
        };
        let summary = &module.summary;
        if let Some(&term) = summary.exports.get(name) {
            // In a package, `from . import name` binds the submodule.
            let is_circular = match summary.origin(term) {
                Term::Imported { module: source, name: imported } if imported == name => {
                    let source = self.value(module, *source);
                    matches!(source, Value::OwnModule(same) if same.path == own.path)
                }
                _ => false,
            };
            if !is_circular {
                return Some(self.value(module, term));
            }
        }
        self.own_submodule(own, name).or_else(|| self.exported_by_stars(module, name))
    }
}
