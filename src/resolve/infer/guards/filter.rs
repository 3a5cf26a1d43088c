//! Which guards count for a problem.

use crate::resolve::failure::Failures;
use crate::resolve::infer::reachability::Reachability;
use crate::resolve::infer::taint::Taint;
use crate::resolve::summary::Name;
use crate::resolve::{Aspect, Evaluator, LibraryId, Problem, Reason};

/// Says which guards count for a problem. A test of one library's version doesn't protect a use of
/// another library.
#[derive(Clone)]
pub(in crate::resolve) struct GuardFilter {
    /// The libraries whose tests count. `None` stands for all.
    pub(super) libraries: Option<Vec<LibraryId>>,
    /// The name that is looked up, and the parameter that is passed.
    pub(super) names: Vec<Name>,
    /// Whether a test of Python's version counts.
    pub(super) concerns_python: bool,
    /// The exceptions whose handlers count.
    pub(super) failures: Failures,
}

impl GuardFilter {
    /// The filter for which every guard counts.
    pub(in crate::resolve) const ANY: Self = Self {
        libraries: None,
        names: Vec::new(),
        concerns_python: true,
        failures: Failures::all(),
    };

    pub(in crate::resolve) fn with_failures(&self, failures: Failures) -> Self {
        Self { failures, ..self.clone() }
    }

    /// Whether a test with this taint counts.
    pub(super) fn concerns(&self, taint: &Taint) -> bool {
        match (taint, &self.libraries) {
            (Taint::Python, _) => self.concerns_python,
            (Taint::Any | Taint::Typing, _) | (_, None) => true,
            (Taint::Library(library), Some(libraries)) => libraries.contains(library),
            (Taint::Names(names), _) => names.iter().any(|name| self.names.contains(name)),
        }
    }

    /// The reason to drop the problem that a path gives, if any.
    pub(super) fn reason_for(&self, reach: &Reachability) -> Option<Reason> {
        if reach.is_blocked {
            return Some(Reason::Unreachable);
        }
        if reach.undecided.contains(&Taint::Typing) {
            return Some(Reason::TypeChecking);
        }
        reach.undecided.iter().any(|taint| self.concerns(taint)).then_some(Reason::UndecidedGuard)
    }
}

impl Evaluator<'_> {
    pub(in crate::resolve) fn guard_filter_for(
        &self,
        problem: &Problem,
        failures: Failures,
    ) -> GuardFilter {
        let libraries = Some(problem.libraries(self.world));
        let mut names = vec![problem.access.name.clone()];
        if let Aspect::Parameter(name) = &problem.aspect {
            names.push(name.clone());
        }
        GuardFilter { libraries, names, concerns_python: true, failures }
    }
}
