//! Guards around the uses of a function or a class.

use super::Evaluator;
use super::importers::Ways;
use super::reachability::Hazard;
use super::search::{import_name, is_test_apart};
use super::value::{Definition, Value};
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::reason::DistantGuard;
use crate::resolve::summary::{Mention, Name, Place};
use crate::resolve::{Reason, Sign};

/// A function or a class whose uses are looked for.
struct Wanted<'w> {
    module: &'w Module,
    name: &'w Name,
    /// The class of a method.
    owner: Option<Definition<'w>>,
    hazard: Hazard,
    /// How many more callers up a guard may be.
    levels: usize,
}

fn has_parameter(module: &Module, place: Place, name: &Name) -> bool {
    let functions = &module.summary.functions;
    place.function.is_some_and(|id| functions[id].parameters.iter().any(|one| one.name == *name))
}

impl<'w> Evaluator<'w> {
    /// One of the guards, if the function around a place, or its class, is used
    /// somewhere and only under guards.
    pub(super) fn guard_of_callers(
        &mut self,
        module: &'w Module,
        place: Place,
        hazard: &Hazard,
        levels: usize,
    ) -> Option<DistantGuard> {
        let function = Definition { module, id: place.function? };
        let (owner, levels) = (function.enclosing_class(), levels.checked_sub(1)?);
        let name = &function.function().name;
        let wanted = Wanted { module, name, owner, hazard: hazard.clone(), levels };
        if let Some(guard) = self.ways_to(&wanted, function).guard() {
            return Some(guard);
        }
        // A handler around a constructor's call covers no later call of a method.
        let failures = function.constructed().map_or(Failures::empty(), |_| hazard.failures);
        let (name, hazard) = (&owner?.class().name, hazard.with_failures(failures));
        self.ways_to(&Wanted { name, owner: None, hazard, ..wanted }, function).guard()
    }

    fn ways_to(&mut self, wanted: &Wanted<'w>, from: Definition<'w>) -> Ways {
        let Wanted { module, name, .. } = *wanted;
        let mut mentions = module.summary.mentions_of(name).into_owned();
        // A nested function is no attribute, and a parameter of its name is something else.
        let may_be_it = |mention: &Mention| match mention.owner {
            Some(_) => wanted.owner.is_some() || from.function().parent.is_none(),
            None => !has_parameter(module, mention.place, name),
        };
        mentions.retain(|mention| mention.place.function != Some(from.id) && may_be_it(mention));
        let mut ways = self.ways_through(module, &mentions, wanted, Ways::Unknown);
        let is_importable = wanted.owner.is_some() || module.summary.exports.contains_key(name);
        if matches!(ways, Ways::Open) || !is_importable {
            return ways;
        }
        let is_used_here = matches!(ways, Ways::Guarded(_));
        let mut importers = self.search(Sign::Imports, import_name(&module.path)).to_vec();
        importers.retain(|path| *path != module.path && !is_test_apart(path, &module.path));
        // Nothing shows which object a method is called on, so only its own module's guards count.
        if importers.is_empty() || wanted.owner.is_some() && !is_used_here {
            return ways;
        }
        let mentioners = self.search(Sign::Mentions, name);
        for path in importers.iter().filter(|path| mentioners.binary_search(path).is_ok()) {
            let user = self.world.context.module(path);
            let imports = self.imports_of(user, module);
            if imports.is_empty() || !user.summary.names.contains(name) {
                continue;
            }
            let mut mentions = user.summary.mentions_of(name).into_owned();
            // It is imported only to be passed on.
            if mentions.is_empty() && wanted.owner.is_none() {
                mentions.extend(imports.into_iter().map(|place| Mention {
                    place,
                    owner: None,
                    call: None,
                }));
            }
            ways = self.ways_through(user, &mentions, wanted, ways);
            if matches!(ways, Ways::Open) {
                return ways;
            }
        }
        // A star import passes it on to users that we have not seen.
        let has_star = |path| !self.world.context.module(path).summary.stars.is_empty();
        if !is_used_here && matches!(ways, Ways::Guarded(_)) && importers.iter().any(has_star) {
            return Ways::Unknown;
        }
        ways
    }

    /// Any mention without a guard may be a use, but only a sure use under one counts for it.
    fn ways_through(
        &mut self,
        user: &'w Module,
        mentions: &[Mention],
        wanted: &Wanted<'w>,
        mut ways: Ways,
    ) -> Ways {
        for &Mention { place, owner, .. } in mentions {
            let guard = match self.guard_on_the_way(user, place, &wanted.hazard) {
                Some(Reason::TypeChecking) => continue,
                Some(reason) => Some((user, reason.leaves_doubt())),
                None => self
                    .guard_of_callers(user, place, &wanted.hazard, wanted.levels)
                    .map(|guard| (self.world.context.module(&guard.module), guard.leaves_doubt)),
            };
            let Some((module, leaves_doubt)) = guard else { return Ways::Open };
            let is_sure = match (owner.map(|owner| self.value(user, owner)), wanted.owner) {
                (None | Some(Value::OwnModule(_)), None) => true,
                (Some(Value::OwnInstance(class) | Value::OwnClass(class)), Some(definer)) => {
                    self.lineage(class).own.iter().any(|(base, _)| *base == definer)
                }
                _ => false,
            };
            if is_sure {
                ways.add(module, leaves_doubt);
            }
        }
        ways
    }
}
