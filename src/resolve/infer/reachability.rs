//! Whether a place runs under the pins, by the guards in its module and on the way to it.

use text_size::TextRange;

use super::Evaluator;
use super::guards::{Reach, Start};
use super::value::{Definition, Subject};
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::summary::{Name, Place, Step, Term};
use crate::resolve::{Aspect, LibraryId, Problem, Reason, UseId};

/// Guards around the calls of a function are looked for this many callers up.
const MAX_CALLERS: usize = 3;

/// What a guard has to be about, if it is to excuse something.
#[derive(Clone)]
pub(super) struct Hazard {
    /// `None` stands for any.
    libraries: Option<Vec<LibraryId>>,
    /// The name that is looked up, and the parameter that is passed.
    names: Vec<Name>,
    concerns_python: bool,
    pub(super) failures: Failures,
}

impl Hazard {
    /// Every guard bears on this one.
    pub(super) const ANY: Self = Self {
        libraries: None,
        names: Vec::new(),
        concerns_python: true,
        failures: Failures::all(),
    };

    pub(super) fn with_failures(&self, failures: Failures) -> Self {
        Self { failures, ..self.clone() }
    }

    pub(super) fn concerns(&self, subject: &Subject) -> bool {
        match (subject, &self.libraries) {
            (Subject::Python, _) => self.concerns_python,
            (Subject::Any | Subject::Typing, _) | (_, None) => true,
            (Subject::Library(library), Some(libraries)) => libraries.contains(library),
            (Subject::Names(names), _) => names.iter().any(|name| self.names.contains(name)),
        }
    }

    pub(super) fn guard_on(&self, reach: &Reach) -> Option<Reason> {
        if reach.is_blocked {
            return Some(Reason::Unreachable);
        }
        if reach.doubts.contains(&Subject::Typing) {
            return Some(Reason::TypeChecking);
        }
        reach.doubts.iter().any(|subject| self.concerns(subject)).then_some(Reason::UndecidedGuard)
    }
}

impl<'w> Evaluator<'w> {
    pub(super) fn hazard_of(&self, problem: &Problem, failures: Failures) -> Hazard {
        let libraries = Some(problem.libraries(self.world));
        let mut names = vec![problem.access.name.clone()];
        if let Aspect::Parameter(name) = &problem.aspect {
            names.push(name.clone());
        }
        Hazard { libraries, names, concerns_python: true, failures }
    }

    /// The guard that a module has around one of its places.
    pub(super) fn guard_in(
        &mut self,
        module: &'w Module,
        place: Place,
        hazard: &Hazard,
    ) -> Option<Reason> {
        if module.summary.is_stub {
            return Some(Reason::Stub);
        }
        if place.caught.intersects(hazard.failures) {
            return Some(if place.stops_on_failure {
                Reason::HandlerStops
            } else {
                Reason::Handled
            });
        }
        self.steps = 0;
        if let Some(reason) = hazard.guard_on(&self.reach(module, place.guard, Start::Module)) {
            return Some(reason);
        }
        let function = place.function.map(|id| Definition { module, id });
        for set_up in function.map(|test| self.set_up_for(test)).unwrap_or_default() {
            if let Some(reason) = hazard.guard_on(&self.way_through(set_up)) {
                return Some(reason);
            }
        }
        self.guard_of_helpers(module, place, hazard)
    }

    /// Like [`Self::guard_in`], for a call or an import. It takes more to silence all that they run.
    pub(super) fn guard_on_the_way(
        &mut self,
        module: &'w Module,
        place: Place,
        hazard: &Hazard,
    ) -> Option<Reason> {
        let caught = if place.stops_on_failure { Failures::empty() } else { place.caught };
        let hazard = Hazard { concerns_python: false, ..hazard.clone() };
        match self.guard_in(module, Place { caught, ..place }, &hazard)? {
            // A program that stops under some other release still means to run the rest.
            Reason::UndecidedGuard if place.is_top_level => None,
            reason => Some(reason),
        }
    }

    /// The guard around all that leads to a place of the checked file: its callers or its importers.
    pub(super) fn guard_elsewhere(&mut self, place: Place, hazard: &Hazard) -> Option<Reason> {
        let file = self.world.context.file();
        if let Some(reason) = self.guard_of_indirect_calls(file, place, hazard) {
            return Some(reason);
        }
        if let Some(guard) = self.guard_of_callers(file, place, hazard, MAX_CALLERS) {
            return Some(Reason::GuardedCallers(guard));
        }
        self.guard_of_imports(place, hazard).map(Reason::GuardedImports)
    }

    /// The condition or the `try` that keeps a use of the checked file from being judged.
    pub(crate) fn deciding_guard(&mut self, used: UseId) -> Option<TextRange> {
        let file = self.world.context.file();
        let (summary, used) = (&file.summary, &file.summary.uses[used]);
        let is_blocked = self.reach(file, used.place.guard, Start::Module).is_blocked;
        let mut guard = used.place.guard;
        while let Some(at) = guard {
            let (before, step) = &summary.steps[at as usize];
            self.steps = 0;
            let reach = self.reach(file, guard, Start::Step(*before));
            guard = *before;
            if !reach.is_blocked && (is_blocked || reach.doubts.is_empty()) {
                continue;
            }
            let (Step::Holds(term, _)
            | Step::Loads(term, _)
            | Step::Survives(term)
            | Step::Handles(term)
            | Step::Runs(term)) = *step
            else {
                return None;
            };
            if let Term::Raises { uses, .. } = summary.term(term) {
                return Some(summary.uses[*uses.last()?].range);
            }
            let is_before = |range: TextRange| range.end() <= used.range.start();
            let span = summary.spans.iter().rfind(|&&(range, one)| one == term && is_before(range));
            return Some(span?.0);
        }
        None
    }
}
