//! The new home of a name that moved to another distribution or package.

use super::timeline::UseTimeline;
use crate::lifecycle::{Symbols, quirks};
use crate::pins::normalize_name;
use crate::resolve::{LibraryId, Owner, Problem, World, imported_from, is_within};

/// The advice for a name that is now elsewhere, with its new name.
pub(super) fn advice(
    problem: &Problem,
    world: &World,
    timeline: &UseTimeline,
) -> Option<(String, Option<String>)> {
    let (Owner::Module(module) | Owner::Package(module)) = &problem.access.owner else {
        return None;
    };
    let name = &*problem.access.name;
    let shim_in = |release| {
        let other = World::at(world.context, timeline.library, release);
        let home = imported_from(&other, &module.path, name)?;
        // Where that distribution is pinned, its own history decides what is advised.
        let is_pinned = world.context.library_of(home).is_some();
        (!is_pinned && !home.is_private()).then(|| home.dotted())
    };
    let home = shim_in(timeline.here)
        .or_else(|| shim_in(timeline.nearest_running()?))
        .or_else(|| moved_home(world, timeline.library, &format!("{}.{name}", module.spelled)))?;
    let package = home.split('.').next()?;
    if package == module.path.top_level() {
        return Some((format!("use `{home}`"), Some(home)));
    }
    let distribution = normalize_name(package);
    Some((format!("use `{home}`, from {distribution}"), Some(home)))
}

/// The name's place in the package that took over its library's old contents, as data/quirks.toml
/// records it.
pub(crate) fn moved_home(world: &World, library: LibraryId, dotted: &str) -> Option<String> {
    let (package, rest) = dotted.split_once('.')?;
    let moved = quirks().moved.iter().find(|moved| moved.package == package)?;
    let history = world.context.library(library).history();
    let first = history.releases().position(|release| release.version >= moved.since)?;
    if world.release(library)? < first || moved.except.iter().any(|gone| is_within(rest, gone)) {
        return None;
    }
    World::at(world.context, library, first.checked_sub(1)?).resolve_dotted(dotted)?;
    let home = format!("{}.{rest}", moved.to);
    // A home in the same library can be checked.
    (!is_within(&home, package) || world.resolve_dotted(&home).is_some()).then_some(home)
}
