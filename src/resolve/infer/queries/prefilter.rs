//! Picks the few uses that may fail in other releases, so that only those are evaluated there.
//!
//! Inference is the costly part. It runs once, and each look-up that it led to is then repeated in
//! the other releases.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use text_size::TextRange;

use crate::lifecycle::Lookup;
use crate::resolve::arguments::CallArguments;
use crate::resolve::binding::ArgumentValue;
use crate::resolve::callee::Callee;
use crate::resolve::infer::problems::arguments::{as_argument_value, unevaluated_arguments};
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::problem::calling;
use crate::resolve::summary::{Term, Use, UseId, UseRole};
use crate::resolve::{Access, Evaluator, LibraryId, World};

/// The checked file's uses that have to do with one library.
pub(crate) struct Prefilter<'w> {
    world: &'w World<'w>,
    library: LibraryId,
    by_access: FxHashMap<Rc<Access>, Vec<FilteredUse>>,
    /// The uses of objects that only exist in other releases. They are always evaluated again.
    unresolved: Vec<UseId>,
}

/// The arguments, if a use is a call.
type ArgumentsIfCalled = Option<CallArguments<ArgumentValue>>;

struct FilteredUse {
    used: UseId,
    arguments: ArgumentsIfCalled,
}

impl<'w> Evaluator<'w> {
    pub(crate) fn prefilter(&mut self, library: LibraryId) -> Prefilter<'w> {
        let world = self.world;
        let mut prefilter =
            Prefilter { world, library, by_access: FxHashMap::default(), unresolved: Vec::new() };
        for (id, used) in world.context.file().summary.uses.iter().enumerate() {
            self.refuel();
            match self.accesses(used) {
                None => prefilter.unresolved.push(id),
                Some(accesses) => {
                    for (access, arguments) in accesses {
                        let sites = prefilter.by_access.entry(access).or_default();
                        sites.push(FilteredUse { used: id, arguments });
                    }
                }
            }
        }
        let concerns = |access: &Access| {
            world.libraries_behind(|world| drop(access.look_up(world))).contains(&library)
        };
        prefilter.by_access.retain(|access, _| concerns(access));
        prefilter
    }

    /// The look-ups in libraries that a use makes. `None` if only evaluating the use in another
    /// release can tell what it refers to.
    fn accesses(&mut self, used: &Use) -> Option<Vec<(Rc<Access>, ArgumentsIfCalled)>> {
        let file = self.world.context.file();
        if let Some(access) = self.outermost_import(file, used) {
            return Some(vec![(access, None)]);
        }
        match (used.role, file.summary.underlying(used.term)) {
            (UseRole::Passed | UseRole::Base | UseRole::Store, _) => Some(Vec::new()),
            (_, Term::Starred { .. } | Term::Builtin(_)) => None,
            (_, Term::Call { callee, arguments }) => {
                // `Owner.method()` also fails where calls through `Owner` only raise.
                let owner = match *file.summary.term(*callee) {
                    Term::Attribute { object, .. } => self.value(file, object),
                    _ => Value::Unknown,
                };
                let unknown = CallArguments { has_more_keywords: true, ..CallArguments::default() };
                let through = if let Value::Api(api) = owner {
                    Some((api.access.clone(), Some(unknown)))
                } else {
                    None
                };
                let function = self.value(file, *callee);
                let callee = self.judged_callee(file, *callee, function, arguments);
                if callee == Value::Never {
                    return None;
                }
                let mut call = |one: &Value<'w>| {
                    let api = if let Value::Missing(api) = one {
                        api.clone()
                    } else {
                        self.called_api(one)?
                    };
                    let given = match unevaluated_arguments(&file.summary, arguments) {
                        Some(written) if api.access.is_standard() => written,
                        _ => self.arguments(file, arguments).map(as_argument_value),
                    };
                    Some((api.access.clone(), Some(given)))
                };
                Some(callee.objects().filter_map(&mut call).chain(through).collect())
            }
            (
                _,
                term @ (Term::Attribute { .. } | Term::Submodule { .. } | Term::Imported { .. }),
            ) => {
                let members = self.judged_members(file, term);
                if members.is_empty() {
                    return None;
                }
                let access = |member| match member {
                    MemberLookup::Library { access, .. } => Some((access, None)),
                    MemberLookup::Other(_) => None,
                };
                Some(members.into_iter().filter_map(access).collect())
            }
            _ => Some(Vec::new()),
        }
    }
}

impl Prefilter<'_> {
    /// The uses of names that the library's release in `other` doesn't list.
    pub(crate) fn unlisted(&self, other: &World) -> Vec<UseId> {
        let is_listed = |access: &Access| {
            let moved = access.moved(self.library, self.world, other);
            moved.is_some_and(|moved| moved.look_up(other).found().is_some())
        };
        let unlisted = self.by_access.iter().filter(|(access, _)| !is_listed(access));
        unlisted.flat_map(|(_, sites)| sites).map(|site| site.used).collect()
    }

    /// The uses that may fail with the library's release in `other`, in order.
    pub(crate) fn suspects(&self, other: &World) -> Vec<UseId> {
        let uses = &self.world.context.file().summary.uses;
        let mut suspects = self.unresolved.clone();
        for (access, sites) in &self.by_access {
            let moved = access.moved(self.library, self.world, other);
            let lookup = moved.as_ref().map_or(Lookup::Absent(None), |moved| moved.look_up(other));
            let is_called = sites.iter().any(|site| site.arguments.is_some());
            let found = if is_called { lookup.clone().found() } else { None };
            let only_raises = found.as_ref().is_some_and(|found| calling(other, found).fails());
            let callee =
                moved.zip(found).and_then(|(moved, found)| Callee::new(other, &moved, &found));
            let rejects = |callee: &Callee, arguments: &CallArguments<ArgumentValue>| {
                let aspects = callee.aspects(arguments, TextRange::default());
                aspects.iter().any(|(aspect, _)| callee.state(aspect, arguments).fails())
            };
            let may_fail = |site: &&FilteredUse| match (&lookup, &site.arguments) {
                (Lookup::Absent(_), _) => true,
                (Lookup::Unlisted, _) => uses[site.used].role != UseRole::Read,
                (_, Some(arguments)) => {
                    only_raises || callee.as_ref().is_some_and(|callee| rejects(callee, arguments))
                }
                (_, None) => false,
            };
            suspects.extend(sites.iter().filter(may_fail).map(|site| site.used));
        }
        suspects.sort_unstable();
        suspects.dedup();
        suspects
    }
}
