//! Guards in other modules: around the imports of a module, and around the uses of its functions.

use std::path::Path;

use super::Evaluator;
use super::guards::Start;
use super::raises::failures_of;
use super::reachability::Hazard;
use super::search::{is_test, is_test_apart, stem};
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::summary::{Name, Place, Term};
use crate::resolve::{Reason, Sign};

/// Guards are looked for this many importers up.
const MAX_IMPORTERS: usize = 3;

/// The last part of the name by which a module is imported.
fn import_name(path: &Path) -> &str {
    match stem(path) {
        "__init__" => path.parent().map_or("", stem),
        name => name,
    }
}

impl<'w> Evaluator<'w> {
    /// Whether no import lets the checked file run up to this place.
    pub(super) fn has_guarded_imports(&mut self, place: Place, hazard: &Hazard) -> bool {
        let file = self.world.context.file();
        let packages = self.packages_of(file);
        let refuses_to_load = |package: &&'w Module| {
            self.reach(package, package.summary.end, Start::Module).is_blocked
        };
        if packages.iter().any(refuses_to_load) {
            return true;
        }
        // A handler around the import doesn't cover a later call, unless the import always fails.
        let own = if place.function.is_none() { hazard.failures } else { Failures::empty() };
        let hazard = hazard.with_failures(own | self.failures_on_import());
        self.is_only_imported_under_guards(file, &hazard, &mut Vec::new())
    }

    /// `chain` has the modules whose importers are being looked for.
    fn is_only_imported_under_guards(
        &mut self,
        module: &'w Module,
        hazard: &Hazard,
        chain: &mut Vec<usize>,
    ) -> bool {
        if chain.len() >= MAX_IMPORTERS || is_test(&module.path) || module.summary.is_script() {
            return false;
        }
        chain.push(module.id);
        let is_guarded = self.are_imports_guarded(module, hazard, chain).unwrap_or_else(|| {
            // Nothing names it, so it is loaded from outside, if its package is.
            let package = self.packages_of(module).into_iter().next();
            package
                .is_some_and(|package| self.is_only_imported_under_guards(package, hazard, chain))
        });
        chain.pop();
        is_guarded
    }

    /// `None` if no import speaks for or against it.
    fn are_imports_guarded(
        &mut self,
        module: &'w Module,
        hazard: &Hazard,
        chain: &mut Vec<usize>,
    ) -> Option<bool> {
        let name = import_name(&module.path);
        let mut verdict = None;
        for path in self.search(Sign::Imports, name).iter() {
            // A package's own modules run only once the package has.
            let is_inside = stem(&module.path) == "__init__"
                && module.path.parent().is_some_and(|folder| path.starts_with(folder));
            if is_inside {
                continue;
            }
            let importer = self.world.context.module(path);
            if chain.contains(&importer.id) || importer.summary.is_stub {
                continue;
            }
            for place in self.imports_of(importer, module) {
                match self.guard_of_import(importer, place, hazard, chain) {
                    None => return Some(false),
                    // Users may still import a public module that only annotations or tests need.
                    Some(Reason::TypeChecking) if !name.starts_with('_') => {}
                    Some(_) if is_test_apart(path, &module.path) => {}
                    Some(_) => verdict = Some(true),
                }
            }
        }
        verdict
    }

    fn guard_of_import(
        &mut self,
        importer: &'w Module,
        place: Place,
        hazard: &Hazard,
        chain: &mut Vec<usize>,
    ) -> Option<Reason> {
        match self.guard_in(importer, place, hazard) {
            // A program that stops under some other release still means to run its imports.
            Some(Reason::UndecidedGuard) if place.is_top_level => {}
            Some(reason) => return Some(reason),
            None => {}
        }
        if self.has_guarded_callers(importer, place, hazard, 1) {
            return Some(Reason::GuardedCallers);
        }
        let passed_on = if place.function.is_none() { hazard.failures } else { Failures::empty() };
        self.is_only_imported_under_guards(importer, &hazard.with_failures(passed_on), chain)
            .then_some(Reason::GuardedImports)
    }

    /// The places where one module imports another.
    fn imports_of(&mut self, importer: &'w Module, module: &Module) -> Vec<Place> {
        let wanted = import_name(&module.path);
        let mut places = Vec::new();
        for used in &importer.summary.uses {
            let (Term::Import { name, .. }
            | Term::Submodule { name, .. }
            | Term::Imported { name, .. }) = importer.summary.term(used.term)
            else {
                continue;
            };
            self.steps = 0;
            if **name == *wanted
                && self.own_module_behind(importer, used.term).as_ref() == Some(&module.path)
            {
                places.push(used.place);
            }
        }
        places
    }

    /// The ways in which importing the checked file is sure to fail.
    fn failures_on_import(&mut self) -> Failures {
        if let Some(known) = self.failures_on_import {
            return known;
        }
        let file = self.world.context.file();
        let mut failures = Failures::empty();
        for used in file.summary.uses.iter().filter(|used| used.place.is_top_level) {
            self.steps = 0;
            for problem in self.examine(file, used) {
                if problem.state.fails()
                    && (problem.doubt.is_none() || problem.has_history(self.world))
                {
                    failures |= failures_of(file, used, &problem) & Failures::ANY_IMPORT;
                }
            }
        }
        *self.failures_on_import.insert(failures)
    }

    /// Whether other modules use a module's function or class only under guards; `None` if none does.
    pub(super) fn are_outside_uses_guarded(
        &mut self,
        module: &'w Module,
        name: &Name,
        is_guarded: &mut dyn FnMut(&mut Self, &'w Module, Place) -> bool,
    ) -> Option<bool> {
        if !module.summary.exports.contains_key(name) {
            return None;
        }
        let importers = self.search(Sign::Imports, import_name(&module.path));
        let mut verdict = None;
        for path in self.search(Sign::Mentions, name).iter() {
            if *path == module.path
                || is_test_apart(path, &module.path)
                || importers.binary_search(path).is_err()
            {
                continue;
            }
            let user = self.world.context.module(path);
            let imports = self.imports_of(user, module);
            if imports.is_empty() || user.summary.is_stub || !user.summary.names.contains(name) {
                continue;
            }
            let mut places: Vec<_> =
                user.summary.mentions_of(name).iter().map(|one| one.place).collect();
            // It is imported under another name, or only to be passed on.
            if places.is_empty() {
                places = imports;
            }
            if !places.into_iter().all(|place| is_guarded(self, user, place)) {
                return Some(false);
            }
            verdict = Some(true);
        }
        verdict
    }
}
