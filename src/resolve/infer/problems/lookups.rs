//! The problems of looking a name up: it is missing, or deprecated.

use std::rc::Rc;

use text_size::TextRange;

use super::uses::common;
use crate::lifecycle::{Found, Kind, Lookup, Status, Symbols, Trigger, rare_kinds, stdlib};
use crate::resolve::access::ClassOrigin;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::infer::values::stars::StarRuns;
use crate::resolve::summary::{Term, TermId, Use, UseRole};
use crate::resolve::{Access, Aspect, Evaluator, Owner, Problem, Reason, UseState};

impl<'w> Evaluator<'w> {
    /// The problems of looking a name up on each object that the owner may be.
    pub(super) fn examine_members(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
        term: &'w Term,
    ) -> Vec<Problem> {
        let mut members = self.judged_members(module, term);
        let count = members.len();
        members.retain(|member| count == 1 || !self.is_unlikely(member));
        let problems = members.iter().map(|one| Vec::from_iter(self.examine_member(used, one)));
        let mut problems = common(problems.collect());
        // If the likely classes never had the name, the receiver probably has an unlikely one.
        if members.len() < count {
            problems
                .iter_mut()
                .for_each(|problem| problem.unproved_because = Some(Reason::UnknownData));
        }
        if let [problem @ Problem { unproved_because: None, aspect: Aspect::Name, .. }] =
            &mut problems[..]
            && let Term::Attribute { object, .. } = *term
            && matches!(problem.access.owner, Owner::Members { on_instance: true, .. })
            && self.is_handed_out(module, object, &problem.access)
        {
            problem.unproved_because = Some(Reason::SetElsewhere);
        }
        problems
    }

    /// Whether the receiver's class is that of a rare kind of data, for which the code has no
    /// marker.
    fn is_unlikely(&mut self, member: &MemberLookup) -> bool {
        let MemberLookup::Library { receiver: Value::Instance(class, _), .. } = member else {
            return false;
        };
        rare_kinds().iter().any(|kind| {
            kind.classes.contains(class)
                && !self.is_shown_nearby(&kind.shown_by)
                && (self.is_shown_nearby(&kind.common_by)
                    || !self.is_shown_elsewhere(&kind.shown_by))
        })
    }

    /// Whether the object is an argument for another package's code, which may add methods to it.
    fn is_handed_out(&mut self, module: &'w SourceModule, object: TermId, access: &Access) -> bool {
        let owner = self.taint_of_access(access);
        module.summary.callees_given(object).any(|callee| match self.value(module, callee) {
            Value::External(dotted) => !stdlib::is_within_module(&dotted),
            Value::Api(api) if api.access.is_standard() => false,
            Value::OwnFunction(..) | Value::OwnClass(_) => false,
            other => self.library_taint(&other).as_ref() != Some(&owner),
        })
    }

    /// The problem of one look-up on one object, if it has one.
    fn examine_member(&mut self, used: &Use, member: &MemberLookup<'w>) -> Option<Problem> {
        let MemberLookup::Library { access, lookup, .. } = member else { return None };
        let is_called = used.role == UseRole::Callee;
        let on_instance = match &access.owner {
            Owner::Members { on_instance, .. } => Some(*on_instance),
            _ => None,
        };
        // An assignment never misses a name, but it runs a deprecated property's setter.
        let is_property =
            matches!(lookup, Lookup::Found(Found { kind: Some(Kind::Attribute(_)), .. }));
        if used.role == UseRole::Store && !(is_property && on_instance == Some(true)) {
            return None;
        }
        let state = match lookup {
            Lookup::Found(found) => return self.examine_found(used.range, access, found),
            // What raises when it is read from an instance can still be read from the class.
            Lookup::Absent(Some(_)) if on_instance == Some(false) && !is_called => return None,
            Lookup::Absent(notice) => {
                UseState::Fails(notice.and_then(|notice| notice.replacement.clone()))
            }
            Lookup::Unlisted if on_instance.is_some() && is_called => UseState::Fails(None),
            Lookup::Unlisted | Lookup::Unknown => return None,
        };
        let is_tombstone = matches!(lookup, Lookup::Absent(Some(_)));
        // Libraries set attributes on each other's objects, but seldom on each other's modules. So
        // for a module, only its own library's assignments count.
        let is_assigned = || {
            let mut libraries = self.world.context.libraries();
            libraries.retain(|one| {
                on_instance.is_some() && one.history().distribution() != stdlib::DISTRIBUTION
                    || self.taint_of_access(access) == Taint::Library(one.id)
            });
            libraries.iter().any(|library| library.history().assigns(&access.name))
        };
        let was_retired = || access.was_retired(self.world, &access.ancestry(self.world));
        let may_be_assigned = !is_tombstone && is_assigned() && !was_retired();
        if may_be_assigned && on_instance == Some(true) && !is_called {
            return None;
        }
        let unproved_because = match lookup {
            _ if access.origin() != ClassOrigin::Exact => Some(Reason::InexactClass),
            Lookup::Unlisted => Some(Reason::OpenClass),
            _ if access.name.starts_with('_') => Some(Reason::Private),
            _ if may_be_assigned => Some(Reason::SetElsewhere),
            // Other code often sets attributes on an instance, but seldom methods.
            _ if on_instance == Some(true) => (!is_called).then_some(Reason::SetElsewhere),
            _ => access.is_extensible(self.world).then_some(Reason::SetElsewhere),
        };
        Some(Problem { unproved_because, ..Problem::new(used.range, access, Aspect::Name, state) })
    }

    /// The warning for a name that exists, if merely naming it is deprecated.
    pub(super) fn examine_found(
        &self,
        range: TextRange,
        access: &Rc<Access>,
        found: &Found,
    ) -> Option<Problem> {
        let Status::Deprecated(notice) = found.status else { return None };
        let is_module = matches!(found.kind, Some(Kind::Module(_)));
        // The module's own finding covers everything in it.
        let is_covered = match &access.owner {
            Owner::Module(module) | Owner::Package(module) => self
                .world
                .symbol(&module.path)
                .is_some_and(|symbol| matches!(symbol.status, Status::Deprecated(_))),
            Owner::Members { .. } | Owner::SearchPath => false,
        };
        let warns = (notice.trigger == Trigger::Access || is_module) && !is_covered;
        warns.then(|| Problem::new(range, access, Aspect::Name, UseState::of(found.status)))
    }

    /// The problems of a name that only star imports can have bound.
    pub(super) fn examine_starred(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
        mut term: &'w Term,
    ) -> Vec<Problem> {
        let mut missing = Vec::new();
        while let Term::Starred { star, name, otherwise } = term {
            let star = module.summary.stars[*star as usize];
            term = module.summary.term(*otherwise);
            let runs = self.star_runs(module, star);
            if runs == StarRuns::Never {
                continue;
            }
            let source = self.value(module, star.module);
            let Value::Module(library_module) = &source else {
                if self.starred(&source, name).is_some() {
                    return Vec::new();
                }
                continue;
            };
            let member = self.member(&source, name);
            let found = self.examine_member(used, &member);
            if self.is_starred(library_module, name) {
                // An earlier star import may be the one that counts.
                let is_sure = runs == StarRuns::Always || !matches!(term, Term::Starred { .. });
                return if is_sure { Vec::from_iter(found) } else { Vec::new() };
            }
            let Some(absent) = found.filter(|problem| problem.state.fails()) else {
                return Vec::new();
            };
            missing.push(Problem { unproved_because: Some(Reason::StarImport), ..absent });
        }
        if matches!(term, Term::Builtin(name) if !stdlib::is_builtin(name)) {
            missing
        } else {
            Vec::new()
        }
    }

    /// Whether some other release has the member that this one lacks.
    pub(in crate::resolve) fn exists_elsewhere(&self, access: &Rc<Access>) -> bool {
        Problem::new(TextRange::default(), access, Aspect::Name, UseState::Fails(None))
            .has_history(self.world)
    }
}
