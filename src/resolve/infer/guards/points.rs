//! Finds the guard that keeps a point from running, in its own module or on the paths that lead to
//! it.

use super::filter::GuardFilter;
use crate::resolve::context::SourceModule;
use crate::resolve::failure::Failures;
use crate::resolve::infer::definition::OwnDefinition;
use crate::resolve::infer::reachability::PathStart;
use crate::resolve::summary::ProgramPoint;
use crate::resolve::{Evaluator, Reason};

/// The search for guards goes up this many levels of callers.
const MAX_CALLERS: usize = 3;

impl<'w> Evaluator<'w> {
    /// The guard that a module has around one of its points: a handler, a condition, a test's
    /// set-up or a helper.
    pub(in crate::resolve) fn guard_in(
        &mut self,
        module: &'w SourceModule,
        point: ProgramPoint,
        filter: &GuardFilter,
    ) -> Option<Reason> {
        if module.summary.is_stub {
            return Some(Reason::Stub);
        }
        if point.caught.intersects(filter.failures) {
            return Some(if point.stops_on_failure {
                Reason::HandlerStops
            } else {
                Reason::Handled
            });
        }
        self.refuel();
        if let Some(reason) =
            filter.reason_for(&self.reachability(module, point.guard, PathStart::Module))
        {
            return Some(reason);
        }
        let function = point.function.map(|id| OwnDefinition { module, id });
        for set_up in function.map(|test| self.set_up_for(test)).unwrap_or_default() {
            if let Some(reason) = filter.reason_for(&self.reachability_of_return(set_up)) {
                return Some(reason);
            }
        }
        self.guard_of_helpers(module, point, filter)
    }

    /// Like [`Self::guard_in`], for a call or an import. Fewer guards count, since one here
    /// silences all the code that the call or import runs.
    pub(super) fn guard_on_call_or_import(
        &mut self,
        module: &'w SourceModule,
        point: ProgramPoint,
        filter: &GuardFilter,
    ) -> Option<Reason> {
        let caught = if point.stops_on_failure { Failures::empty() } else { point.caught };
        let python = self.world.context.python().map(|python| python.id);
        let concerns_python = filter.libraries.iter().flatten().any(|&one| Some(one) == python);
        let filter = GuardFilter { concerns_python, ..filter.clone() };
        match self.guard_in(module, ProgramPoint { caught, ..point }, &filter)? {
            // At the top level, a test that stops the program under other releases is no guard: the
            // rest is meant to run.
            Reason::UndecidedGuard if point.is_top_level => None,
            reason => Some(reason),
        }
    }

    /// The guard around all paths to a point of the checked file: its callers or its importers.
    pub(in crate::resolve) fn guard_elsewhere(
        &mut self,
        point: ProgramPoint,
        filter: &GuardFilter,
    ) -> Option<Reason> {
        let file = self.world.context.file();
        if let Some(reason) = self.guard_of_indirect_calls(file, point, filter) {
            return Some(reason);
        }
        if let Some(guard) = self.guard_of_callers(file, point, filter, MAX_CALLERS) {
            return Some(Reason::GuardedCallers(guard));
        }
        self.guard_of_imports(point, filter).map(Reason::GuardedImports)
    }
}
