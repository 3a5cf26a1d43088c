//! Whether a place runs under the pins, by the guards in its module and on the way to it.

use text_size::TextRange;

use super::Evaluator;
use super::guards::Start;
use super::value::{Definition, Subject};
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::summary::{Name, Place, Step, Term};
use crate::resolve::{LibraryId, Problem, Reason, UseId};

/// Guards around the calls of a function are looked for this many callers up.
const MAX_CALLERS: usize = 3;

/// What a guard has to be about, if it is to excuse something.
#[derive(Clone)]
pub(super) struct Hazard {
    /// `None` stands for any.
    libraries: Option<Vec<LibraryId>>,
    name: Option<Name>,
    concerns_python: bool,
    pub(super) failures: Failures,
}

impl Hazard {
    /// Every guard bears on this one.
    pub(super) const ANY: Self =
        Self { libraries: None, name: None, concerns_python: true, failures: Failures::all() };

    pub(super) fn with_failures(&self, failures: Failures) -> Self {
        Self { failures, ..self.clone() }
    }

    fn concerns(&self, subject: &Subject) -> bool {
        match (subject, &self.libraries) {
            (Subject::Python, _) => self.concerns_python,
            (Subject::Any | Subject::Typing, _) | (_, None) => true,
            (Subject::Library(library), Some(libraries)) => libraries.contains(library),
            (Subject::Attribute(name), _) => self.name.as_ref() == Some(name),
        }
    }
}

impl<'w> Evaluator<'w> {
    pub(super) fn hazard_of(&self, problem: &Problem, failures: Failures) -> Hazard {
        let libraries = Some(problem.libraries(self.world));
        Hazard {
            libraries,
            name: Some(problem.access.name.clone()),
            concerns_python: true,
            failures,
        }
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
            return Some(Reason::Handled);
        }
        let mut ways = vec![(module, place.guard, Start::Module)];
        for set_up in
            place.function.map(|id| self.set_up_for(Definition { module, id })).unwrap_or_default()
        {
            ways.push((set_up.module, set_up.function().end, Start::Function));
        }
        for (module, guard, start) in ways {
            self.steps = 0;
            let reach = self.reach(module, guard, start);
            if reach.is_blocked {
                return Some(Reason::Unreachable);
            }
            if reach.doubts.contains(&Subject::Typing) {
                return Some(Reason::TypeChecking);
            }
            if reach.doubts.iter().any(|subject| hazard.concerns(subject)) {
                return Some(Reason::UndecidedGuard);
            }
        }
        None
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
        if let Some(module) = self.guard_of_callers(file, place, hazard, MAX_CALLERS) {
            return Some(Reason::GuardedCallers(module.path.clone()));
        }
        Some(Reason::GuardedImports(self.guard_of_imports(place, hazard)?.path.clone()))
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
