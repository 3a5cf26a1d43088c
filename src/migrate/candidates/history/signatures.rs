//! Rewrites of a call's arguments that follow from how its signature changed.

use crate::check::Cause;
use crate::lifecycle::{Parameter, ReleaseIndex, Status, parameter_named};
use crate::migrate::candidates::argument::{PassedArgument, argument_at};
use crate::migrate::candidates::keywords::{DEFAULT_MAY_MATTER, with_keywords};
use crate::migrate::context::{FileContext, FixContext};
use crate::migrate::edit::{Fragment, Layout, minimal_edits, requoted};
use crate::migrate::fix::{Offer, Rewrite};
use crate::patterns::Applicability;
use crate::resolve::{Aspect, UseState, World};
use crate::source::Edit;
use crate::syntax::{Argument, Node, NodeKind, ParameterKind};

/// Two keywords whose normalised Levenshtein similarity is above this were probably named for one
/// thing.
const ALIKE: f64 = 0.6;

const ONLY_A_MESSAGE: &str =
    "Only the library's message suggests it, so check that the value means the same.";

/// The callee's parameters as they change, starting at the release that has the problem.
type Signatures<'w> = Vec<&'w [Parameter]>;

/// Compares the signature at the pin with those up to the nearest release in which the call works.
pub(crate) fn by_signature(cx: &FixContext, cause: &Cause) -> Option<Rewrite> {
    let (context, problem) = (cx.libraries.world.context, &cause.problem);
    let here = cause.world(context);
    let states = problem.timeline(&here, cause.library);
    let nearest = |is: fn(&UseState) -> bool| {
        cx.libraries.releases_to_consult(cause).into_iter().find(|&at| is(&states[at]))
    };
    let working = nearest(|state| *state == UseState::Works).or(nearest(UseState::runs))?;
    let end = if working > cause.release { states.len() - 1 } else { 0 };
    let look = |world: &World| {
        problem.access.moved(cause.library, &here, world)?.parameters(world).map(drop)
    };
    // The two sides of `working` are searched apart, so that it is among the releases.
    let changes = |releases| World::across(context, cause.library, releases, look);
    let near = changes(between(cause.release, working)).map(|answer| answer.release);
    let mut releases = Vec::from_iter(near.filter(|&release| release != working));
    let count = releases.len() + 1;
    releases.extend(changes(between(working, end)).map(|answer| answer.release));
    let worlds = Vec::from_iter(releases.iter().map(|&at| World::at(context, cause.library, at)));
    let parameters = |world| problem.access.moved(cause.library, &here, world)?.parameters(world);
    // `to_working` stops at that release, and `to_end` goes on to the end of the history.
    let to_working: Signatures = worlds[..count].iter().filter_map(parameters).collect();
    let to_end: Signatures = worlds.iter().filter_map(parameters).collect();
    match &problem.aspect {
        Aspect::Parameter(name) => {
            let passed = argument_at(&cx.file, problem.range, name)?;
            let renamed =
                renamed_keyword(&cx.file, &to_working, name, &passed, cause.suggestion.as_deref());
            // Passing `None` asks for nothing, and the new parameter may not accept it.
            let says_something = passed.value.kind() != NodeKind::None;
            if says_something
                && renamed
                    .as_ref()
                    .is_some_and(|one| one.offer.applicability > Applicability::Display)
            {
                return renamed;
            }
            by_position(&cx.file, &to_working, name, &passed)
                .or_else(|| dropped_default(&cx.file, &to_end, name, &passed))
                .or(renamed)
        }
        Aspect::Value(name, _) => {
            let old = argument_at(&cx.file, problem.range, name)?.value;
            let new = requoted(cause.suggestion.as_ref()?, cx.file.quote_at(old));
            let offer = Offer::safe(format!("Replace with `{new}`"))
                .limited(Applicability::Display, ONLY_A_MESSAGE);
            Some(Rewrite { offer, edits: vec![Edit::new(old.range(), new)] })
        }
        // A call that only warns keeps what it does now, whatever the positions once meant.
        Aspect::Positional if problem.state.warns() => {
            let call = cx.file.call_at(problem.range)?;
            let Rewrite { offer, edits } = by_keywords(&vec![*to_working.first()?], call)?;
            let is_other = by_keywords(&to_working, call).is_some_and(|one| one.edits != edits);
            let doubt = "Other releases give these positions to other parameters.";
            Some(Rewrite { offer: offer.doubted(is_other.then_some(doubt)), edits })
        }
        Aspect::Positional | Aspect::Repeated(_) => {
            let call = cx.file.call_at(problem.range)?;
            let Rewrite { offer, edits } = by_keywords(&to_working, call)?;
            let doubt = doubt_of_sentinels(to_working.last()?, &to_end, call);
            Some(Rewrite { offer: offer.doubted(doubt), edits })
        }
        Aspect::Omitted(name) => {
            let Rewrite { offer, edits } =
                old_default(&cx.file, &to_working, name, cx.file.call_at(problem.range)?)?;
            let mut defaults =
                to_end[to_working.len() - 1..].iter().filter_map(|all| parameter_named(all, name));
            let nearest = defaults.next()?;
            let doubt = if working > cause.release {
                Some("It is a later release's default, which this one may not take.")
            } else if defaults.any(|one| one.default.is_some() && one.default != nearest.default) {
                Some("Earlier releases had another default.")
            } else {
                None
            };
            Some(Rewrite { offer: offer.doubted(doubt), edits })
        }
        Aspect::Name | Aspect::Call => None,
    }
}

/// Removes an argument that only repeats the parameter's default.
fn dropped_default(
    file: &FileContext,
    to_end: &Signatures,
    name: &str,
    passed: &PassedArgument,
) -> Option<Rewrite> {
    let value = requoted(passed.value.text(), '"');
    // Before a parameter is removed, it gets a sentinel default that shows whether it was passed.
    let is_stand_in =
        |default: &str| matches!(default, "..." | "None") || default.contains("deprecated");
    let defaults = to_end
        .iter()
        .filter_map(|all| parameter_named(all, name))
        .map(|one| one.default.as_deref());
    let mut defaults = defaults.map(|default| requoted(default.unwrap_or_default(), '"'));
    // The nearest real default tells which behaviour the pinned release has.
    let nearest = defaults.find(|default| *default == value || !is_stand_in(default))?;
    if nearest != value || value == "..." {
        return None;
    }
    // Once a parameter is gone, nothing shows which of its values the library kept.
    let is_the_default = |all: &&[Parameter]| {
        parameter_named(all, name).is_some_and(|one| {
            one.default.as_deref().is_some_and(|default| requoted(default, '"') == value)
        })
    };
    let is_proved = is_the_default(to_end.first()?)
        && to_end.iter().filter(|all| parameter_named(all, name).is_some()).all(is_the_default);
    let offer = Offer::safe(format!("Remove `{name}`, which is at its default"))
        .doubted((!is_proved).then_some(DEFAULT_MAY_MATTER));
    Some(Rewrite { offer, edits: passed.removed(file.source())? })
}

/// Follows a keyword through its renames, from the working release to the pinned one. Each rename
/// may lower the grade.
fn renamed_keyword(
    file: &FileContext,
    to_working: &Signatures,
    name: &str,
    passed: &PassedArgument,
    advised: Option<&str>,
) -> Option<Rewrite> {
    let mut offer = Offer::safe(String::new());
    let mut current = name;
    for pair in to_working.windows(2).rev() {
        let (far, near) = (pair[1], pair[0]);
        let Some((old, new)) = replacing_parameter(far, near, current) else { continue };
        let advises = |from: &str, to: &str| {
            let notices =
                to_working.iter().filter_map(|all| parameter_named(all, from)?.status.notice());
            notices.filter_map(|notice| notice.replacement.as_deref()).any(|advice| advice == to)
        };
        let is_advised = advised == Some(&new.name)
            || advises(&old.name, &new.name)
            || advises(&new.name, &old.name);
        let is_alike = old.name.contains(&new.name)
            || new.name.contains(&old.name)
            || strsim::normalized_levenshtein(&old.name, &new.name) > ALIKE;
        let is_positional =
            old.kind <= ParameterKind::Ordinary && new.kind <= ParameterKind::Ordinary;
        let is_required = old.default.is_none() && new.default.is_none();
        offer = match (is_advised, old.default == new.default) {
            (true, true) if is_positional && is_alike => offer,
            (true, true) => offer.limited(
                Applicability::Unsafe,
                "It took the old keyword's place, but may take other values.",
            ),
            (true, false) if is_positional && is_alike => offer.limited(
                Applicability::Unsafe,
                "It took the old keyword's place, but has another default.",
            ),
            (false, true) if is_positional && (is_alike || is_required) => offer.limited(
                Applicability::Unsafe,
                "It took the old keyword's place, but nothing says that it means the same.",
            ),
            (true, false) => offer.limited(Applicability::Display, ONLY_A_MESSAGE),
            (false, _) => return None,
        };
        current = &new.name;
    }
    if current == name {
        current = advised.filter(|advised| !advised.contains('.'))?;
        offer = offer.limited(Applicability::Display, ONLY_A_MESSAGE);
    }
    let offer = Offer { title: format!("Rename `{name}` to `{current}`"), ..offer };
    Some(Rewrite { offer, edits: passed.renamed(file.source(), current)? })
}

/// Drops the keyword of an argument that can now only be passed by position.
fn by_position(
    file: &FileContext,
    to_working: &Signatures,
    name: &str,
    passed: &PassedArgument,
) -> Option<Rewrite> {
    let at = to_working.last()?.iter().position(|one| one.is_named(name))?;
    let now = to_working.first()?.get(at)?;
    if now.kind != ParameterKind::PositionalOnly || now.name != name {
        return None;
    }
    let (item, key) = (passed.list.children().nth(at)?, passed.key?);
    let is_in_place =
        passed.list.kind() == NodeKind::ArgumentList && item.first_child() == Some(key);
    let edits = minimal_edits(file.source(), item.range(), &[Fragment::Old(passed.value.range())]);
    is_in_place.then(|| Rewrite { offer: Offer::safe(format!("Pass `{name}` by position")), edits })
}

/// Names each positional argument from the first that no longer reaches its parameter.
fn by_keywords(to_working: &Signatures, call: Node) -> Option<Rewrite> {
    let arguments = call.arguments();
    let given: Vec<_> = arguments
        .iter()
        .filter(|one| matches!(one, Argument::Positional(_) | Argument::Star(_)))
        .collect();
    let (now, then) = (to_working.first()?, to_working.last()?.get(..given.len())?);
    let is_plain = |one: &Parameter| one.kind <= ParameterKind::Ordinary;
    if !then.iter().all(is_plain) || given.iter().any(|one| !matches!(one, Argument::Positional(_)))
    {
        return None;
    }
    let stays = |(then, now): &(&Parameter, &Parameter)| {
        let is_same = then.name == now.name
            || parameter_named(to_working[0], &then.name).is_none()
                && parameter_named(to_working[to_working.len() - 1], &now.name).is_none();
        is_plain(now) && !now.deprecated_by_position && is_same
    };
    let kept = then.iter().zip(*now).take_while(stays).count();
    let names: Vec<_> = then[kept..].iter().map(|one| &*one.name).collect();
    with_keywords(call, &names, now)
}

/// Doubts a call that passes parameters whose plain default has become a sentinel. A library does
/// that to tell `None` from no argument, or to refuse two arguments together. The call was written
/// for the parameters `then`.
fn doubt_of_sentinels(then: &[Parameter], to_end: &Signatures, call: Node) -> Option<String> {
    let (now, others) = to_end.split_first()?;
    let is_sentinel = |all: &[Parameter], name: &str| {
        Some(parameter_named(all, name)?.default.as_ref()? == "...")
    };
    let mut passed = Vec::new();
    for (at, argument) in call.arguments().into_iter().enumerate() {
        let name = match argument {
            Argument::Positional(_) => then.get(at).map(|one| one.name.as_str()),
            _ => argument.keyword(),
        };
        if let Some(name) = name
            && is_sentinel(now, name) == Some(true)
            && others.iter().any(|all| is_sentinel(all, name) == Some(false))
        {
            if argument.value().kind() == NodeKind::None {
                return Some(format!("`{name}=None` may no longer be the same as leaving it out."));
            }
            passed.push(name);
        }
    }
    let names = passed.join("` and `");
    (passed.len() > 1).then(|| format!("The library may now refuse `{names}` together."))
}

/// Passes what the parameter used to get when it was left out.
fn old_default(
    file: &FileContext,
    to_working: &Signatures,
    name: &str,
    call: Node,
) -> Option<Rewrite> {
    // `None` nearly always stands for a choice that the body made.
    let default = parameter_named(to_working.last()?, name)?
        .default
        .as_deref()
        .filter(|one| !matches!(*one, "..." | "None"))?;
    let argument = format!("{name}={}", requoted(default, file.quote_at(call)));
    let layout = Layout::of(file.source(), call.as_call()?.arguments)?;
    let offer = Offer::safe(format!("Pass `{argument}`, the old default"));
    Some(Rewrite { offer, edits: layout.with_last(argument) })
}

/// The releases from one to the other, both included.
fn between(from: ReleaseIndex, to: ReleaseIndex) -> impl Iterator<Item = ReleaseIndex> {
    (0..=from.abs_diff(to)).map(move |step| if to > from { from + step } else { from - step })
}

/// Pairs the parameter `name` of `far` with the new parameter of `near` that has taken its place.
fn replacing_parameter<'p>(
    far: &'p [Parameter],
    near: &'p [Parameter],
    name: &str,
) -> Option<(&'p Parameter, &'p Parameter)> {
    let is_live = |all: &[Parameter], name: &str| {
        parameter_named(all, name).is_some_and(|one| one.status == Status::Present)
    };
    let live = |all: &'p [Parameter]| {
        all.iter().filter(|one| one.status == Status::Present && !one.is_variadic())
    };
    if is_live(near, name) {
        return None;
    }
    let old = live(far).find(|one| one.name == name)?;
    // A place is the distance from the last earlier parameter that both signatures have.
    let before: Vec<_> = live(far).take_while(|one| one.name != name).collect();
    let anchor = before.iter().rposition(|one| is_live(near, &one.name));
    let distance = before.len() - anchor.map_or(0, |at| at + 1);
    let start = match anchor {
        Some(at) => live(near).position(|one| one.name == before[at].name)? + 1,
        None => 0,
    };
    let new = live(near).nth(start + distance).filter(|new| !is_live(far, &new.name))?;
    Some((old, new))
}
