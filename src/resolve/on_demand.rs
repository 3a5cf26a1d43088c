//! Old names that a library only imports from another distribution, which the project may lack.

use super::world::World;
use crate::lifecycle::{ApiPath, Kind, Lookup, Status, Symbol, Symbols};
use crate::pins::{normalize_name, requirement_name};

/// Looks a name up in a module. It is absent if it stands for one in a missing distribution.
pub(super) fn module_attribute<'w>(world: &'w World, module: &ApiPath, name: &str) -> Lookup<'w> {
    let lookup = world.module_attribute(module, name);
    if let Lookup::Found(found) = &lookup
        && let Status::Deprecated(notice) = found.status
        && is_home_missing(world, module, name) == Some(true)
    {
        return Lookup::Absent(Some(notice));
    }
    lookup
}

/// Where the module gets this name from, if it imports it on demand from another distribution.
pub(crate) fn imported_from<'w>(
    world: &'w World,
    module: &ApiPath,
    name: &str,
) -> Option<&'w ApiPath> {
    match (&world.symbol(module)?.kind, world.symbol(&module.child(name))?) {
        (Kind::Module(module), Symbol { kind: Kind::Alias(home), .. })
            if module.imported_on_demand.iter().any(|one| one == name) =>
        {
            Some(home)
        }
        _ => None,
    }
}

fn is_home_missing(world: &World, module: &ApiPath, name: &str) -> Option<bool> {
    let needed = normalize_name(imported_from(world, module, name)?.top_level());
    if !world.context.project.surely_lacks(&needed) {
        return Some(false);
    }
    let library = world.context.library_of(module)?;
    let release = library.history().release(world.release(library.id)?);
    let lines = release.requires.iter().filter(|line| requirement_name(line) == needed);
    let lines = Vec::from_iter(lines);
    // Only an extra or a family likeness shows that the distribution is named like its package.
    let is_named_so =
        !lines.is_empty() || needed.starts_with(&format!("{}-", library.history().distribution()));
    let is_optional = lines.iter().all(|line| line.contains("extra =="));
    Some(is_named_so && is_optional)
}
