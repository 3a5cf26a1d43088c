//! Finds the successor of a member of a class.

use super::links::{Link, defining_releases, nearest_usable, renames_of};
use crate::check::Cause;
use crate::lifecycle::{Status, Symbols};
use crate::migrate::context::FixContext;
use crate::migrate::fix::Successor;
use crate::resolve::{Access, World};

/// Other members of the same class, best first.
pub(crate) fn member_successors(cx: &FixContext, cause: &Cause) -> Vec<Successor> {
    cx.libraries.searches.successors(cx.libraries.world, cause, None, || search_members(cx, cause))
}

/// Gives at most one member: the best of the linked names and of the library's own advice.
fn search_members(cx: &FixContext, cause: &Cause) -> Vec<Successor> {
    let (old, here) = (&cause.problem.access, cause.world(cx.libraries.world.context));
    let member = |world: &World, name: &str| {
        let renamed = Access { name: name.into(), ..(**old).clone() };
        let access = renamed.moved(cause.library, &here, world)?;
        access.look_up(world).found().map(|found| (found.path, found.status.clone()))
    };
    let is_usable = |name: &str| {
        let is_overridden = old.is_inherited() && cx.file.names.is_member(name);
        let is_present = |world: &World| {
            member(world, name).is_some_and(|(_, status)| status == Status::Present)
        };
        !is_overridden && cx.libraries.holds_wherever_allowed(cause.library, is_present)
    };
    let linked = |name: &str| {
        let mut links = Vec::new();
        for (world, release, path) in
            defining_releases(&cx.libraries, cause, |world| member(world, name))
        {
            let history = cx.libraries.world.context.library(cause.library).history();
            let siblings = path.parent().filter(|parent| !parent.is_module());
            let siblings = siblings.iter().flat_map(|class| history.children(release, class));
            let same = siblings
                .filter(|(other, _)| world.follow(other).is_some_and(|found| found.path == path));
            links.extend(same.map(|(other, _)| (Link::SameObject, other.clone())));
            links.extend(renames_of(&cx.libraries, cause.library, &path));
        }
        links.retain(|(_, path)| {
            path.qualified_name().contains('.') && !path.name().starts_with('_')
        });
        links.into_iter().map(|(link, path)| (link, path.name().to_owned())).collect()
    };
    let mut found = nearest_usable(&old.name, is_usable, linked);
    let advised = cause.suggestion.as_ref().and_then(|name| name.rsplit('.').next());
    if let Some(name) = advised
        && is_usable(name)
    {
        found.push((Link::Recommended, name.to_owned()));
    }
    Vec::from_iter(found.into_iter().min().map(|(link, name)| link.successor(name)))
}
