//! The advice at the end of a message. Whatever it names exists in the release that judges the
//! code.

use super::finding::Rule;
use super::spelling::closest;
use super::timeline::UseTimeline;
use super::{moved, scope};
use crate::lifecycle::{Found, Status, Symbols, quirks, stdlib};
use crate::resolve::{Access, Aspect, Owner, Problem, UseState, World};

/// Returns the advice, with the name or the quoted value that it suggests, if any.
pub(super) fn advice_for(
    problem: &Problem,
    world: &World,
    timeline: &UseTimeline,
    rule: Rule,
) -> Option<(String, Option<String>)> {
    // The library's advice is often only in the releases that still warned.
    let (earlier, later) = timeline.states.split_at(timeline.here);
    let states = [&problem.state].into_iter().chain(earlier.iter().rev()).chain(later);
    let mut recommended = Vec::new();
    if rule != Rule::NotYetAdded {
        recommended.extend(states.filter_map(UseState::replacement));
    }
    let mut recommended = recommended.into_iter();
    let replacement = match &problem.aspect {
        Aspect::Name | Aspect::Call => {
            recommended.find_map(|name| resolved(name, &problem.access, world))
        }
        Aspect::Parameter(old) if has_partial_advice(&problem.access, old, world) => None,
        Aspect::Parameter(old) => recommended.find_map(|name| {
            let is_keyword = name != &**old && problem.keywords(world).contains(&name);
            if is_keyword { Some(name.to_owned()) } else { resolved(name, &problem.access, world) }
        }),
        Aspect::Value(parameter, _) => recommended
            .find(|text| problem.state_with(world, parameter, text) == UseState::Works)
            .map(|text| format!("{text:?}")),
        Aspect::Positional => return Some((by_keyword(problem, world, timeline)?, None)),
        Aspect::Omitted(_) | Aspect::Repeated(_) => None,
    };
    if replacement.is_none()
        && problem.aspect == Aspect::Name
        && rule != Rule::NotYetAdded
        && let Some(advice) = moved::advice(problem, world, timeline)
    {
        return Some(advice);
    }
    match replacement {
        Some(name) => Some((format!("use `{name}`"), Some(name))),
        None if rule == Rule::UnknownApi => {
            let name = respelled(problem, world)?;
            let full = match problem.aspect {
                Aspect::Parameter(_) => name.clone(),
                _ => format!("{}.{name}", problem.access.owner_name(world)),
            };
            Some((format!("did you mean `{name}`?"), Some(full)))
        }
        None => None,
    }
}

/// Turns a name from a library's message into a full name that exists and isn't deprecated itself.
fn resolved(name: &str, access: &Access, world: &World) -> Option<String> {
    let name = name.trim_start_matches('.').trim_end_matches("()");
    let is_good = |found: Found| *found.status == Status::Present;
    let owner = access.owner_name(world);
    let (qualifier, last) = name.rsplit_once('.').unwrap_or(("", name));
    let class = owner.rsplit('.').next().unwrap_or_default();
    if let Owner::Members { .. } = access.owner
        && (qualifier.is_empty() || qualifier == class || qualifier == owner)
        && last != &*access.name
        && (Access { name: last.into(), ..access.clone() })
            .look_up(world)
            .found()
            .is_some_and(is_good)
    {
        return Some(format!("{class}.{last}"));
    }
    let package = owner.split('.').next().unwrap_or_default();
    // Messages use abbreviations such as `np.`, which stand for the package.
    let unabbreviated =
        name.split_once('.').filter(|(first, _)| first.len() <= 3).map(|(_, rest)| rest);
    // In `skimage.draw`, the advice `draw.disk` means that module and not its submodule `draw`.
    let beside = (qualifier == class).then(|| format!("{owner}.{last}"));
    let spellings = [
        Some(name.to_owned()),
        beside,
        Some(format!("{owner}.{name}")),
        Some(format!("{package}.{name}")),
        unabbreviated.map(|rest| format!("{package}.{rest}")),
    ];

    if stdlib::is_builtin(name) && name == &*access.name {
        return Some(name.to_owned());
    }
    let own = format!("{owner}.{}", access.name);
    let is_private = |dotted: &str| dotted.replace(".__", "").contains("._");
    // Neither the old name nor its own module is a replacement.
    let in_library = spellings.into_iter().flatten().find(|dotted| {
        !is_private(dotted)
            && *dotted != own
            && *dotted != owner
            && world.resolve_dotted(dotted).is_some_and(is_good)
    });
    in_library.or_else(|| stdlib::is_builtin(name).then(|| name.to_owned()))
}

/// Advises keywords for the positional arguments that fail or warn, if the callee takes them.
fn by_keyword(problem: &Problem, world: &World, timeline: &UseTimeline) -> Option<String> {
    let here = problem.filled_by_position(timeline.library, world, world);
    let kept = here.iter().take_while(|(_, is_deprecated)| !is_deprecated).count();
    let filled = match problem.state.fails() {
        true => {
            let other = World::at(world.context, timeline.library, timeline.nearest_running()?);
            problem.filled_by_position(timeline.library, world, &other)
        }
        false => here,
    };
    let keywords = problem.keywords(world);
    let names: Vec<_> = filled.iter().skip(kept).map(|(name, _)| name.as_str()).collect();
    let is_possible = !names.is_empty() && names.iter().all(|name| keywords.contains(name));
    is_possible.then(|| format!("pass `{}` by keyword", names.join("`, `")))
}

/// The existing name that an unknown one is closest to.
fn respelled(problem: &Problem, world: &World) -> Option<String> {
    let name = match &problem.aspect {
        Aspect::Parameter(name) => name,
        _ => &problem.access.name,
    };
    closest(name, scope::names(problem, world)).map(str::to_owned)
}

/// Whether the library's advice for a parameter is wrong for some values. Rewrite rules know which.
fn has_partial_advice(callee: &Access, parameter: &str, world: &World) -> bool {
    let symbol = format!("{}.{}({parameter})", callee.owner_name(world), callee.name);
    quirks().partial_advice.contains(&symbol)
}
