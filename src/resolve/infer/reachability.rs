//! Whether a place runs under the pins, by the guards in its module and around its callers.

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
    pub(super) failures: Failures,
}

impl Hazard {
    /// Every guard bears on this one.
    pub(super) const ANY: Self = Self { libraries: None, name: None, failures: Failures::all() };

    pub(super) fn with_failures(&self, failures: Failures) -> Self {
        Self { failures, ..self.clone() }
    }

    fn concerns(&self, subject: &Subject) -> bool {
        match (subject, &self.libraries) {
            (Subject::Any | Subject::Python | Subject::Typing, _) | (_, None) => true,
            (Subject::Library(library), Some(libraries)) => libraries.contains(library),
            (Subject::Attribute(name), _) => self.name.as_ref() == Some(name),
        }
    }
}

impl<'w> Evaluator<'w> {
    pub(super) fn hazard_of(&self, problem: &Problem, failures: Failures) -> Hazard {
        let libraries = Some(problem.libraries(self.world));
        Hazard { libraries, name: Some(problem.access.name.clone()), failures }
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
        self.steps = 0;
        let reach = self.reach(module, place.guard, Start::Module);
        if reach.is_blocked {
            return Some(Reason::Unreachable);
        }
        if reach.doubts.contains(&Subject::Typing) {
            return Some(Reason::TypeChecking);
        }
        let is_doubtful = reach.doubts.iter().any(|subject| hazard.concerns(subject));
        is_doubtful.then_some(Reason::UndecidedGuard)
    }

    /// The guard around all that leads to a place of the checked file: its callers or its importers.
    pub(super) fn guard_elsewhere(&mut self, place: Place, hazard: &Hazard) -> Option<Reason> {
        if self.has_guarded_callers(self.world.context.file(), place, hazard, MAX_CALLERS) {
            return Some(Reason::GuardedCallers);
        }
        self.has_guarded_imports(place, hazard).then_some(Reason::GuardedImports)
    }

    /// Whether the function around a place, or its class, is used somewhere and only under guards.
    pub(super) fn has_guarded_callers(
        &mut self,
        module: &'w Module,
        place: Place,
        hazard: &Hazard,
        levels: usize,
    ) -> bool {
        let Some(id) = place.function.filter(|_| levels > 0) else { return false };
        let function = Definition { module, id };
        let class = function.enclosing_class().map(|class| &class.class().name);
        [&function.function().name].into_iter().chain(class).any(|name| {
            let mut is_guarded = |this: &mut Self, module, place| {
                this.guard_in(module, place, hazard).is_some()
                    || this.has_guarded_callers(module, place, hazard, levels - 1)
            };
            let mentions = module.summary.mentions_of(name);
            let mut outside = mentions.iter().filter(|one| one.place.function != Some(id));
            let is_used_here = outside.clone().next().is_some();
            if !outside.all(|mention| is_guarded(self, module, mention.place)) {
                return false;
            }
            self.are_outside_uses_guarded(module, name, &mut is_guarded).unwrap_or(is_used_here)
        })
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
