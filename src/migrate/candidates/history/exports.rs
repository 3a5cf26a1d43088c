//! Finds the public names under which a library exports one object.

use crate::lifecycle::{ApiPath, Kind, ReleaseIndex, Symbols, quirks};
use crate::migrate::code::prefixes;
use crate::migrate::context::LibraryContext;
use crate::resolve::{LibraryId, World, is_within};

/// The public names of the object that is defined at `path`. The modules on the way to `near` or to
/// the definition are searched in full, and all others only for those two last names.
pub(super) fn public_names(
    libraries: &LibraryContext,
    world: &World,
    library: LibraryId,
    release: ReleaseIndex,
    path: &ApiPath,
    near: &str,
) -> Vec<String> {
    // A library may re-export an object of another library.
    let context = libraries.world.context;
    let owner = context.library_of(path).and_then(|one| Some((one.id, world.release(one.id)?)));
    let (library, release) = owner.unwrap_or((library, release));
    let history = context.library(library).history();
    let is_top_level = !path.qualified_name().contains('.');
    let mut found = Vec::new();
    if !path.is_private() && is_top_level {
        found.push(path.clone());
    }
    let old_name = near.rsplit('.').next().unwrap_or_default();
    let mut incidental = Vec::new();
    for module in libraries.searches.public_modules(history, release).iter() {
        let is_close =
            prefixes(near).chain(prefixes(path.module())).any(|prefix| prefix == module.as_str());
        let mut candidates = if is_close {
            history.children(release, module).map(|(path, _)| path.clone()).collect()
        } else {
            vec![module.child(old_name), module.child(path.name())]
        };
        candidates.retain(|other| {
            !other.is_private() && world.follow(other).is_some_and(|found| found.path == *path)
        });
        // Most modules import a name only to use it. One exports it if it lists it in `__all__`, is
        // a package above the definition, or is at the top level.
        let is_listed = |name: &str| match world.symbol(module).map(|symbol| &symbol.kind) {
            Some(Kind::Module(own)) => own.exports.iter().flatten().any(|listed| listed == name),
            _ => false,
        };
        let is_above = is_within(path.module(), module.as_str()) || !module.as_str().contains('.');
        for other in candidates {
            if is_listed(other.name()) || is_above {
                found.push(other);
            } else if history.submodules(release, module).next().is_some() {
                incidental.push(other);
            }
        }
    }
    // For a private definition, any package that imports it may be the intended way to it.
    if path.is_private() {
        found.append(&mut incidental);
    }
    let is_off_limits = |name: &String| {
        let mut internal = quirks().internal.iter();
        internal.any(|package| is_within(name, package) && !is_within(near, package))
    };
    found.iter().map(ApiPath::dotted).filter(|name| !is_off_limits(name)).collect()
}
