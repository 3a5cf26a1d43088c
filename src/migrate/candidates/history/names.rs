//! Finds the successors of a module's attribute.

use super::exports::public_names;
use super::links::{Link, defining_releases, nearest_usable, renames_of};
use crate::check::{Cause, moved_home};
use crate::lifecycle::{ApiPath, Found, Kind, Status, Symbols, stdlib};
use crate::migrate::code::prefixes;
use crate::migrate::context::LibraryContext;
use crate::migrate::fix::Successor;
use crate::patterns::Applicability;
use crate::pins::normalize_name;
use crate::resolve::{Access, World, is_within};

const MAX_SUCCESSORS: usize = 2;

/// A package is only taken for a copy if it repeats this many class names. Fewer may be chance.
const MIN_COPIED_CLASSES: usize = 5;

/// Full names, best first, that work under the pin in place of a module's attribute.
pub(crate) fn name_successors(
    libraries: &LibraryContext,
    cause: &Cause,
    dotted: &str,
) -> Vec<Successor> {
    let search = || search_names(libraries, cause, dotted);
    libraries.searches.successors(libraries.world, cause, Some(dotted), search)
}

/// Tries the linked names first, then a new object of the same name, then the library's own advice.
fn search_names(libraries: &LibraryContext, cause: &Cause, dotted: &str) -> Vec<Successor> {
    let package = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    // A name that no history knows counts as usable. It is Python's, or from a package that the
    // project lacks.
    let is_usable = |name: &str| {
        libraries.is_usable(name) != Some(false)
            && name.contains('.')
            && (is_for_tests(dotted) || !is_for_tests(name))
            && !is_in_a_copy(libraries, cause, name, dotted)
    };
    let mut found = nearest_usable(dotted, is_usable, |name| linked_names(libraries, cause, name));
    let home = moved_home(&cause.world(libraries.world.context), cause.library, dotted);
    let home = home.filter(|name| is_usable(name));
    if found.is_empty() && home.is_none() {
        found.extend(new_namesake(libraries, cause, dotted).filter(|(_, name)| is_usable(name)));
    }
    // The library's advice is about the marked name, and not about a longer one that starts with
    // it.
    let is_marked_name = dotted.rsplit('.').next() == Some(&cause.problem.access.name);
    let advised = match &cause.suggestion {
        Some(name) if is_marked_name && stdlib::is_builtin(name) => {
            Some(format!("builtins.{name}"))
        }
        Some(name) if is_marked_name => Some(name.clone()),
        _ => None,
    };
    let last = |name: &str| name.rsplit('.').next().map(str::to_owned);
    found.sort_by_key(|(link, name)| {
        (
            *link,
            Some(name) != advised.as_ref(),
            last(name) != last(dotted),
            name.matches('.').count(),
            name.len(),
        )
    });
    found.truncate(MAX_SUCCESSORS);
    let has_moved = home.is_some();
    found.extend(home.map(|name| (Link::SameNameAndSignature, name)));
    if found.is_empty() {
        found.extend(advised.filter(|name| is_usable(name)).map(|name| (Link::Recommended, name)));
    }
    let successor = |(link, name): (Link, String)| {
        if libraries.is_usable(&name).is_some() {
            return link.successor(name);
        }
        let module = name.rsplit_once('.').map(|(module, _)| module.to_owned());
        let Successor { name, mut offer, .. } = link.successor(name);
        let distribution = normalize_name(&package(&name));
        if name.starts_with(&format!("{}_", package(dotted))) {
            offer = match (libraries.is_declared)(&distribution) {
                true => offer.limited(
                    Applicability::Unsafe,
                    format!("The pinned release of {distribution} was not read."),
                ),
                false => offer.needing(&distribution),
            };
        } else if !stdlib::is_module(&package(&name)) {
            offer = offer.needing(&package(&name));
        }
        Successor { name, offer, modules: Vec::from_iter(module) }
    };
    let mut successors: Vec<_> = found.into_iter().map(successor).collect();
    if has_moved {
        // Of several new homes, one that the project has comes first.
        successors.sort_by_key(|one| one.offer.applicability == Applicability::Display);
    }
    successors
}

/// Whether a name lies in a package that `near` is not in, and that has classes of its own under
/// the library's main names. That is a copy of another major release, and the two don't mix.
fn is_in_a_copy(libraries: &LibraryContext, cause: &Cause, name: &str, near: &str) -> bool {
    let world = cause.world(libraries.world.context);
    let history = world.context.library(cause.library).history();
    let top = ApiPath::new(name.split('.').next().unwrap_or_default());
    let class = |path: &ApiPath| {
        world.follow(path).filter(|found| matches!(found.kind, Some(Kind::Class(_))))
    };
    prefixes(name).filter(|package| !is_within(near, package)).any(|package| {
        let package = ApiPath::new(package);
        let members = history.children(cause.release, &package);
        let (same, other): (Vec<_>, Vec<_>) = members
            .filter_map(|(path, _)| Some(class(path)?.path == class(&top.child(path.name()))?.path))
            .partition(|is_same| *is_same);
        other.len() >= MIN_COPIED_CLASSES && other.len() > same.len()
    })
}

/// The names that are one link away from `dotted`: the other names of its object, and the names of
/// what that was renamed to or from.
fn linked_names(libraries: &LibraryContext, cause: &Cause, dotted: &str) -> Vec<(Link, String)> {
    let context = libraries.world.context;
    let library = context.library(cause.library);
    let mut links = Vec::new();
    for (world, release, path) in
        defining_releases(libraries, cause, |world| object_at(world, dotted))
    {
        let same = public_names(libraries, &world, cause.library, release, &path, dotted);
        links.extend(same.into_iter().map(|name| (Link::SameObject, name)));
        for (link, other) in renames_of(libraries, cause.library, &path) {
            let mut releases = library.releases_from(cause.release).into_iter();
            let Some(release) = releases.find(|&at| library.history().symbol(at, &other).is_some())
            else {
                continue;
            };
            let world = World::at(context, cause.library, release);
            let kind = world.symbol(&other).map(|symbol| &symbol.kind);
            let is_class = matches!(kind, Some(Kind::Class(_)));
            let link = if is_class { link.max(Link::Subclass) } else { link };
            let names = public_names(libraries, &world, cause.library, release, &other, dotted);
            links.extend(names.into_iter().map(|name| (link, name)));
        }
    }
    links
}

/// The only object with the same last name that appeared when the old one disappeared.
fn new_namesake(libraries: &LibraryContext, cause: &Cause, dotted: &str) -> Option<(Link, String)> {
    let (home, _, old) =
        defining_releases(libraries, cause, |world| object_at(world, dotted)).pop()?;
    let (here, name) = (cause.world(libraries.world.context), dotted.rsplit('.').next()?);
    let history = libraries.world.context.library(cause.library).history();
    let modules = libraries.searches.public_modules(history, cause.release);
    let bound = modules.iter().filter_map(|module| here.follow(&module.child(name)));
    let mut new: Vec<Found> =
        bound.filter(|found| home.symbol(&found.bound_at).is_none()).collect();
    new.sort_by_key(|found| found.bound_at.as_str().len());
    let first = new.first().filter(|first| new.iter().all(|other| other.path == first.path))?;
    let new_name = first.bound_at.dotted();
    let is_same = is_exception(&home, &old) && is_exception(&here, &first.path)
        || names_and_defaults(&home, dotted)
            .is_some_and(|old| Some(old) == names_and_defaults(&here, &new_name));
    Some((if is_same { Link::SameNameAndSignature } else { Link::Recommended }, new_name))
}

/// The name and the default of each parameter of a callee.
fn names_and_defaults(world: &World, callee: &str) -> Option<Vec<(String, Option<String>)>> {
    let parameters = Access::named(world, callee)?.parameters(world)?;
    Some(parameters.iter().map(|one| (one.name.clone(), one.default.clone())).collect())
}

fn is_exception(world: &World, class: &ApiPath) -> bool {
    let is_root =
        |name: &str| ["Error", "Exception", "Warning"].iter().any(|end| name.ends_with(end));
    world
        .ancestry(class)
        .iter()
        .any(|(base, _)| base.module() == "builtins" && is_root(base.name()))
}

/// Whether a name is in a module that helps with tests.
fn is_for_tests(dotted: &str) -> bool {
    dotted.split('.').any(|part| part.starts_with("test") || part.ends_with("testing"))
}

/// Where a module's attribute is defined, and its status.
fn object_at(world: &World, dotted: &str) -> Option<(ApiPath, Status)> {
    let (owner, _) = dotted.rsplit_once('.')?;
    world.resolve_dotted(owner).filter(|owner| owner.path.is_module())?;
    world.resolve_dotted(dotted).map(|found| (found.path, found.status.clone()))
}
