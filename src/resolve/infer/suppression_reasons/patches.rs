//! Monkey patches: names and values that the project itself puts into a library.

use crate::lifecycle::Lookup;
use crate::resolve::access::ClassOrigin;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::definition::OwnDefinition;
use crate::resolve::infer::reachability::PathStart;
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::summary::{MonkeyPatch, Term, Use};
use crate::resolve::{Aspect, Evaluator, Occurrence, Owner, Problem};

/// Whether other modules may get hold of the receiver: it comes from one, or is passed to a
/// function.
fn is_shared((user, used): (&SourceModule, &Use)) -> bool {
    let summary = &user.summary;
    summary.receiver_of(used.term).is_none_or(|receiver| {
        !matches!(summary.underlying(receiver), Term::Call { .. })
            || summary.callees_given(receiver).next().is_some()
    })
}

impl<'w> Evaluator<'w> {
    /// The module that sets the name which the problem is about, if one does.
    pub(super) fn patching_module(
        &mut self,
        used: &Use,
        problem: &Problem,
    ) -> Option<&'w SourceModule> {
        let file = self.world.context.file();
        if self.has_callable_item(file, used, problem) {
            return Some(file);
        }
        let nearby = self.nearby_patches(file, used, problem);
        if let Some((module, _)) = nearby.into_iter().find(|one| self.may_run(*one)) {
            return Some(module);
        }
        self.modules_with(Occurrence::Defines, &problem.access.name).find(|&module| {
            self.refuel();
            let mut own = self.patches(module, (file, used), problem);
            // A function that wraps another when it is called changes no call elsewhere.
            own.retain(|(_, patch)| {
                !patch.is_temporary
                    && (problem.aspect == Aspect::Name || patch.point.function.is_none())
            });
            own.into_iter().any(|one| self.may_run(one)) && !self.stands_alone(module)
        })
    }

    /// Whether the receiver may give its items as attributes, and was made with a function of that
    /// name.
    fn has_callable_item(
        &mut self,
        module: &'w SourceModule,
        used: &Use,
        problem: &Problem,
    ) -> bool {
        let summary = &module.summary;
        let made = summary.receiver_of(used.term).map(|receiver| summary.underlying(receiver));
        let Some(Term::Call { arguments, .. }) = made else { return false };
        if !matches!(self.look_up(&problem.access), Lookup::Unlisted) {
            return false;
        }
        self.arguments(module, arguments).values().any(|argument| {
            let Value::Dict(entries) = argument else { return false };
            entries.keyword(&problem.access.name).is_some_and(|entry| {
                matches!(
                    entry.value,
                    Value::Api(_)
                        | Value::External(_)
                        | Value::OwnClass(_)
                        | Value::OwnFunction(..)
                )
            })
        })
    }

    fn may_run(&mut self, (module, patch): (&'w SourceModule, &MonkeyPatch)) -> bool {
        !self.reachability(module, patch.point.guard, PathStart::Module).is_blocked
    }

    /// The patches for a use in `user` that the checked file and its neighbours make, which needs
    /// no search of the project. Their guards aren't checked.
    pub(in crate::resolve) fn nearby_patches(
        &mut self,
        user: &SourceModule,
        used: &Use,
        problem: &Problem,
    ) -> Vec<(&'w SourceModule, &'w MonkeyPatch)> {
        let comes_later = |patch: &MonkeyPatch| {
            used.point.function.is_none() && patch.after.is_some_and(|at| used.range.end() <= at)
        };
        let neighbours = self.neighbours().into_iter();
        let mut all: Vec<_> =
            neighbours.flat_map(|module| self.patches(module, (user, used), problem)).collect();
        all.retain(|(module, patch)| *module != user || !comes_later(patch));
        all
    }

    /// The patches in one module that may set the name which the problem is about.
    fn patches(
        &mut self,
        module: &'w SourceModule,
        site: (&SourceModule, &Use),
        problem: &Problem,
    ) -> Vec<(&'w SourceModule, &'w MonkeyPatch)> {
        let mut found = Vec::new();
        let computed = (problem.aspect == Aspect::Name).then_some(None);
        for name in [Some(problem.access.name.clone())].into_iter().chain(computed) {
            for patch in module.summary.patches.get(&name).into_iter().flatten() {
                if self.is_patch_of(module, patch, site, problem, name.is_some()) {
                    found.push((module, patch));
                }
            }
        }
        found
    }

    /// Whether a patch may be of the problem's owner. `is_named` is false if the patch computes the
    /// name that it sets.
    fn is_patch_of(
        &mut self,
        module: &'w SourceModule,
        patch: &MonkeyPatch,
        site: (&SourceModule, &Use),
        problem: &Problem,
        is_named: bool,
    ) -> bool {
        let mut targets = vec![self.value(module, patch.object)];
        if is_named
            && let Term::Parameter { function, index } = *module.summary.underlying(patch.object)
        {
            let parameter = module.summary.functions[function].parameters[index].term;
            let passed = self.passed_in_project(OwnDefinition { module, id: function }).into_iter();
            targets.extend(passed.filter(|(term, _)| *term == parameter).map(|(_, value)| value));
        }
        let access = &problem.access;
        let is_here = module == self.world.context.file();
        // A method that another module sets on one object says nothing of how to call the class's.
        let may_be_this_object = is_here || is_named && problem.aspect == Aspect::Name;
        let is_ancestor = |class| access.ancestry(self.world).iter().any(|(path, _)| path == class);
        targets.iter().flat_map(Value::objects).any(|one| match (&access.owner, one) {
            (Owner::Module(owner) | Owner::Package(owner), Value::Module(patched)) => {
                owner.path == patched.path
            }
            (Owner::SearchPath, Value::Module(patched)) => {
                is_named && *patched.spelled == *access.name
            }
            (Owner::Module(_) | Owner::Package(_) | Owner::SearchPath, _) => false,
            (
                Owner::Members { on_instance, .. },
                Value::Unknown | Value::Tainted(_) | Value::Missing(_),
            ) => {
                // No release backs an invented name, so any object that gets it may be this one.
                let may_be_it = is_here
                    || problem.unproved_because.is_none()
                        && is_shared(site)
                        && !problem.has_history(self.world);
                is_named && *on_instance && problem.aspect == Aspect::Name && may_be_it
            }
            (Owner::Members { origin, .. }, Value::OwnClass(_) | Value::OwnInstance(_)) => {
                is_named && *origin == ClassOrigin::Inherited && may_be_this_object
            }
            (_, Value::Instance(class, _)) => may_be_this_object && is_ancestor(class),
            _ => one.library_class().is_some_and(is_ancestor),
        })
    }

    /// The module that adds a rejected string to a list, a set or a dictionary of a library.
    pub(super) fn module_adding_value(&mut self, problem: &Problem) -> Option<&'w SourceModule> {
        let Aspect::Value(_, text) = &problem.aspect else { return None };
        if !problem.state.fails() {
            return None;
        }
        let word =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').max_by_key(|w| w.len())?;
        let others = self.modules_with(Occurrence::Mentions, word);
        [self.world.context.file()].into_iter().chain(others).find(|&module| {
            self.refuel();
            module.summary.additions.get(text).into_iter().flatten().any(|&collection| {
                let members = self.members(module, module.summary.unchanged(collection));
                members.iter().any(|member| match member {
                    // An instance's own data, such as a table's columns, is no registry.
                    MemberLookup::Library { access, .. } => {
                        !matches!(access.owner, Owner::Members { on_instance: true, .. })
                    }
                    MemberLookup::Other(_) => false,
                })
            })
        })
    }
}
