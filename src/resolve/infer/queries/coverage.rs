//! The uses that the checker could not judge, so that silence isn't taken for success.

use std::rc::Rc;

use text_size::TextRange;

use super::gaps::gap_in;
use crate::lifecycle::{Lookup, Status};
use crate::resolve::infer::guards::filter::GuardFilter;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::summary::{Use, UseId, UseRole};
use crate::resolve::{Access, Aspect, Evaluator, LibraryId, Owner, Problem, Reason, UseState};

/// The problem that a use would have if its name were missing.
fn missing(used: &Use, access: &Rc<Access>) -> Problem {
    Problem::new(used.range, access, Aspect::Name, UseState::Fails(None))
}

impl Evaluator<'_> {
    /// The modules in which the checked file looks up a name that may or may not be there.
    pub(crate) fn unknown_modules(&mut self) -> Vec<(LibraryId, String)> {
        let mut modules = std::mem::take(&mut self.unread_scopes);
        let is_unknown = |access: &Access, lookup: &Lookup| {
            !access.is_standard()
                && matches!(gap_in(self.world, access, lookup), Some(Reason::UnknownModule(_)))
        };
        if !self.lookups.iter().any(|(access, lookup)| is_unknown(access, lookup)) {
            return modules;
        }
        let file = self.world.context.file();
        for used in file
            .summary
            .uses
            .iter()
            .filter(|one| matches!(one.role, UseRole::Read | UseRole::Callee))
        {
            self.refuel();
            for member in self.members(file, file.summary.term(used.term)) {
                if let MemberLookup::Library { access, lookup, .. } = member
                    && let Some(Reason::UnknownModule(module)) =
                        gap_in(self.world, &access, &lookup)
                    && let Taint::Library(library) = self.taint_of_access(&access)
                    && !modules.contains(&(library, module.clone()))
                    && self.guard_in(file, used.point, &GuardFilter::ANY).is_none()
                {
                    modules.push((library, module));
                }
            }
        }
        modules
    }

    /// Notes a problem that only reading the pinned release itself could prove.
    pub(crate) fn note_unread_scope(&mut self, problem: &Problem) {
        if let Taint::Library(library) = self.taint_of_access(&problem.access) {
            let scope = (library, problem.access.owner_name(self.world));
            if !self.unread_scopes.contains(&scope) {
                self.unread_scopes.push(scope);
            }
        }
    }

    /// The uses that may fail, though they have no finding.
    pub(crate) fn undecided(&mut self) -> Vec<TextRange> {
        let mut ranges = std::mem::take(&mut self.undecided);
        // An uncertain member of a class is mostly one that the reader could not follow.
        let is_uncertain = |access: &Access, lookup: &Lookup| {
            matches!(access.owner, Owner::Module(_))
                && !access.is_standard()
                && matches!(lookup, Lookup::Found(found) if *found.status == Status::Uncertain)
        };
        if self.lookups.iter().any(|(access, lookup)| is_uncertain(access, lookup)) {
            let uses = self.world.context.uses();
            ranges.extend(uses.filter_map(|id| self.unguarded_lookup(id, is_uncertain)));
        }
        ranges
    }

    /// The range of a use whose name this release doesn't list, unless the name may be mere data.
    pub(crate) fn unlisted(&mut self, id: UseId) -> Option<TextRange> {
        let world = self.world;
        let used = &world.context.file().summary.uses[id];
        self.unguarded_lookup(id, |access, lookup| {
            let is_api = match access.owner {
                Owner::Members { .. } if access.is_inherited() => false,
                Owner::Members { .. } if used.role != UseRole::Callee || access.is_standard() => {
                    missing(used, &Rc::new(access.clone())).has_history(world)
                }
                _ => true,
            };
            matches!(lookup, Lookup::Absent(_) | Lookup::Unlisted) && is_api
        })
    }

    /// The range of a use whose every look-up passes `test`, if no reason would suppress its
    /// failure.
    fn unguarded_lookup(
        &mut self,
        id: UseId,
        test: impl Fn(&Access, &Lookup) -> bool,
    ) -> Option<TextRange> {
        let file = self.world.context.file();
        let used = &file.summary.uses[id];
        if !matches!(used.role, UseRole::Read | UseRole::Callee) {
            return None;
        }
        self.refuel();
        let mut failure = None;
        for member in self.members(file, file.summary.term(used.term)) {
            match member {
                MemberLookup::Library { access, lookup, .. } if test(&access, &lookup) => {
                    failure = Some(missing(used, &access));
                }
                _ => return None,
            }
        }
        if self.suppression_reason(id, &failure?).is_some() { None } else { Some(used.range) }
    }

    /// Notes an error that was dropped, though it may still happen.
    pub(crate) fn note_undecided(&mut self, range: TextRange) {
        self.undecided.push(range);
    }
}
