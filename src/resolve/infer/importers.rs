//! Guards around the imports of a module.

use std::path::Path;

use super::Evaluator;
use super::guards::Start;
use super::raises::failures_of;
use super::reachability::Hazard;
use super::search::{import_name, is_test, is_test_apart, stem};
use crate::lifecycle::Literal;
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::reason::DistantGuard;
use crate::resolve::summary::{Place, Term};
use crate::resolve::{Reason, Sign};

/// Guards are looked for this many importers up.
const MAX_IMPORTERS: usize = 3;

/// What the ways to a module or a function show.
pub(super) enum Ways {
    /// Nothing in the project leads there.
    Unknown,
    /// One of them has no guard.
    Open,
    /// All have guards, and this is one of those that leave the most doubt.
    Guarded(DistantGuard),
}

impl Ways {
    pub(super) fn guard(self) -> Option<DistantGuard> {
        if let Self::Guarded(guard) = self { Some(guard) } else { None }
    }

    pub(super) fn add(&mut self, module: &Module, leaves_doubt: bool) {
        if leaves_doubt || !matches!(self, Self::Guarded(_)) {
            *self = Self::Guarded(DistantGuard { module: module.path.clone(), leaves_doubt });
        }
    }
}

/// Whether a string such as `"shop.views"` names the module, for a framework to load.
fn is_named_in_string(importer: &Module, path: &Path) -> bool {
    let dotted = format!(".{}.", import_name(path));
    importer.summary.terms.iter().any(|term| match term {
        Term::Constant(Literal::Str(text)) => {
            !text.contains(' ') && format!("{text}.").replace(':', ".").contains(&dotted)
        }
        _ => false,
    })
}

impl<'w> Evaluator<'w> {
    /// The guard that keeps every import from running the checked file up to this place.
    pub(super) fn guard_of_imports(
        &mut self,
        place: Place,
        hazard: &Hazard,
    ) -> Option<DistantGuard> {
        let file = self.world.context.file();
        for package in self.packages_of(file) {
            if self.reach(package, package.summary.end, Start::Module).is_blocked {
                return Some(DistantGuard { module: package.path.clone(), leaves_doubt: false });
            }
        }
        // A handler around the import doesn't cover a later call, unless the import always fails.
        let own = if place.function.is_none() { hazard.failures } else { Failures::empty() };
        let hazard = hazard.with_failures(own | self.failures_on_import());
        self.guard_of_module(file, &hazard, &mut Vec::new())
    }

    /// `chain` has the modules whose importers are being looked for.
    fn guard_of_module(
        &mut self,
        module: &'w Module,
        hazard: &Hazard,
        chain: &mut Vec<usize>,
    ) -> Option<DistantGuard> {
        if chain.len() >= MAX_IMPORTERS || is_test(&module.path) || module.summary.is_script() {
            return None;
        }
        chain.push(module.id);
        let guard = match self.ways_to_module(module, hazard, chain) {
            // It is loaded from outside, if its package is.
            Ways::Unknown => {
                let package = self.packages_of(module).into_iter().next();
                package.and_then(|package| self.guard_of_module(package, hazard, chain))
            }
            known => known.guard(),
        };
        chain.pop();
        guard
    }

    fn ways_to_module(
        &mut self,
        module: &'w Module,
        hazard: &Hazard,
        chain: &mut Vec<usize>,
    ) -> Ways {
        let name = import_name(&module.path);
        let mut ways = Ways::Unknown;
        for path in self.search(Sign::Imports, name).iter() {
            // A package's own modules run only once the package has.
            let is_inside = stem(&module.path) == "__init__"
                && module.path.parent().is_some_and(|folder| path.starts_with(folder));
            if is_inside {
                continue;
            }
            let importer = self.world.context.module(path);
            if chain.contains(&importer.id) {
                continue;
            }
            let places = self.imports_of(importer, module);
            if places.is_empty() && is_named_in_string(importer, &module.path) {
                return Ways::Open;
            }
            let mut reasons = Vec::new();
            for place in places {
                match self.guard_of_import(importer, place, hazard, chain) {
                    Some(reason) => reasons.push(reason),
                    None => return Ways::Open,
                }
            }
            // The fallback imports the same file under another name.
            if reasons.contains(&Reason::Handled) && reasons.contains(&Reason::UndecidedGuard) {
                return Ways::Open;
            }
            // Users may still import a public module that only annotations or tests need.
            reasons.retain(|reason| *reason != Reason::TypeChecking || name.starts_with('_'));
            if !reasons.is_empty() && !is_test_apart(path, &module.path) {
                // A handler hides that the module never loads, which may not be what is meant.
                let is_doubtful = |one: &Reason| *one == Reason::Handled || one.leaves_doubt();
                ways.add(importer, reasons.iter().any(is_doubtful));
            }
        }
        ways
    }

    fn guard_of_import(
        &mut self,
        importer: &'w Module,
        place: Place,
        hazard: &Hazard,
        chain: &mut Vec<usize>,
    ) -> Option<Reason> {
        if let Some(reason) = self.guard_on_the_way(importer, place, hazard) {
            return Some(reason);
        }
        if let Some(guard) = self.guard_of_callers(importer, place, hazard, 1) {
            return Some(Reason::GuardedCallers(guard));
        }
        let passed_on = if place.function.is_none() { hazard.failures } else { Failures::empty() };
        let guard = self.guard_of_module(importer, &hazard.with_failures(passed_on), chain);
        guard.map(Reason::GuardedImports)
    }

    /// The places where one module imports another.
    pub(super) fn imports_of(&mut self, importer: &'w Module, module: &Module) -> Vec<Place> {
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
}
