//! The names among which an unknown one was looked for.

use std::collections::BTreeSet;

use crate::lifecycle::Status;
use crate::resolve::{Aspect, LibraryId, Owner, Problem, World};

/// The usable public names of the module or class, or the keywords of the callee.
pub(super) fn names<'w>(problem: &Problem, world: &'w World) -> BTreeSet<&'w str> {
    let access = &problem.access;
    let scopes = match (&problem.aspect, &access.owner) {
        (Aspect::Parameter(_), _) => return problem.keywords(world).into_iter().collect(),
        (Aspect::Name, Owner::Module(module) | Owner::Package(module)) => vec![module.path.clone()],
        (Aspect::Name, _) => access.ancestry(world).into_iter().map(|(class, _)| class).collect(),
        _ => Vec::new(),
    };
    let mut names = BTreeSet::new();
    for scope in &scopes {
        let mut members = Vec::new();
        // An import statement can only name a submodule here.
        if !matches!(access.owner, Owner::Package(_)) {
            members.extend(world.children(scope));
        }
        if scope.is_module() {
            members.extend(world.submodules(scope));
        }
        let usable = members.into_iter().filter(|(_, symbol)| symbol.status == Status::Present);
        names.extend(usable.map(|(path, _)| path.name()).filter(|name| !name.starts_with('_')));
    }
    names
}

/// Whether the read releases around a library's pin have the same names there. If they don't, the
/// scope was being changed, and a name may have come and gone between them.
pub(super) fn is_unchanged_around_pin(
    problem: &Problem,
    world: &World,
    library: LibraryId,
) -> bool {
    world.witnesses(library).iter().all(|&release| {
        let other = World::witness(world.context, library, release);
        let moved = problem.moved(library, world, &other);
        moved.is_some_and(|moved| names(&moved, &other) == names(problem, world))
    })
}
