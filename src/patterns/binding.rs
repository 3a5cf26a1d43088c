//! Pairs the arguments of a call with those of a pattern, whether passed by position or by name.

use super::captures::{Attempt, Capture, Spliced};
use super::pattern::PatternPart;
use crate::lifecycle::{ApiPath, Parameter};
use crate::resolve::{Access, Evaluator, World};
use crate::syntax::{Argument, Node, ParameterKind};

/// An argument that no part of the pattern has taken yet.
struct UnmatchedArgument<'t> {
    argument: Argument<'t>,
    /// The position, unless the argument has a keyword or follows a `*`.
    position: Option<usize>,
    /// The keyword, or the name of the parameter at this position.
    name: Option<String>,
}

/// Matches the arguments of the pattern's call `wanted` with those of `call`.
///
/// `names` come from [`positional_names`]. `match_value` compares one argument of the pattern with
/// its partner in the code. The arguments that are left over go to the starred captures.
pub(super) fn bind_arguments<'t>(
    attempt: &mut Attempt<'_, 't>,
    wanted: Node,
    call: Node<'t>,
    names: &[String],
    mut match_value: impl FnMut(&mut Attempt<'_, 't>, Node, Node<'t>) -> Option<()>,
) -> Option<()> {
    let (wanted, written) = (wanted.arguments(), call.arguments());
    let count = positional_count(call);
    let mut left: Vec<_> = (written.iter().enumerate())
        .map(|(at, &argument)| {
            let position = (at < count).then_some(at);
            let name = argument.keyword().or(position.and_then(|at| Some(&**names.get(at)?)));
            UnmatchedArgument { argument, position, name: name.map(str::to_owned) }
        })
        .collect();
    let is_complete = left.iter().all(|one| one.position.is_some() || one.name.is_some());

    // `star` and `rest` are the names of the captures `*$star` and `**$rest`.
    let (mut star, mut rest, mut next_position) = (None, None, 0);
    for argument in wanted {
        let pattern = argument.value();
        let capture = match attempt.pattern.part(pattern) {
            PatternPart::Capture(name) => Some(name),
            _ => None,
        };
        let (position, name) = match argument {
            Argument::Star(_) => {
                star = Some(capture?);
                continue;
            }
            Argument::DoubleStar(_) => {
                rest = Some(capture?);
                continue;
            }
            Argument::Keyword { name, .. } => (None, Some(name.text())),
            Argument::Positional(_) => {
                next_position += 1;
                // If the rule lists this name for `**$rest`, the name has this position only in
                // another release.
                let mut listed = attempt.conditions.keywords.values().flatten();
                let name = names.get(next_position - 1);
                let name = name.filter(|name| !listed.any(|keyword| keyword == *name));
                (Some(next_position - 1), name.map(String::as_str))
            }
        };
        let is_meant = |one: &UnmatchedArgument| {
            position.is_some() && one.position == position
                || name.is_some() && one.name.as_deref() == name
        };
        if let Some(at) = left.iter().position(is_meant) {
            match_value(attempt, pattern, left.remove(at).argument.value())?;
        } else {
            // The default only applies if no argument of unknown name may be the missing one.
            let is_named =
                |one: &UnmatchedArgument| one.name.is_some() || one.position < Some(next_position);
            if !is_complete || !left.iter().all(is_named) {
                return None;
            }
            let default = attempt.conditions.defaults.get(capture?)?.clone();
            attempt.captures.insert(capture?.to_owned(), Capture::Default(default));
        }
    }

    let allowed = rest.and_then(|rest| attempt.conditions.keywords.get(rest));
    let (mut by_position, mut by_keyword) = (Vec::new(), Vec::new());
    for UnmatchedArgument { argument, position, name } in left {
        let node = argument.whole();
        let is_positional = matches!(argument, Argument::Positional(_) | Argument::Star(_));
        let is_next = position.unwrap_or(count) == next_position;
        if star.is_some() && is_positional && is_next {
            next_position += usize::from(position.is_some());
            by_position.push(Spliced { node, keyword: None });
            continue;
        }
        let is_allowed = match (&name, allowed) {
            (Some(name), Some(allowed)) => allowed.contains(name),
            (Some(_), None) => true,
            (None, allowed) => !is_positional && allowed.is_none(),
        };
        if !is_allowed || rest.is_none() {
            return None;
        }
        let keyword = if is_positional { name } else { None };
        by_keyword.push(Spliced { node, keyword });
    }
    for (name, items) in [(star, by_position), (rest, by_keyword)] {
        attempt.captures.extend(name.map(|name| (name.to_owned(), Capture::Many(items))));
    }
    Some(())
}

/// The names of the callee's positional parameters. They come from the nearest release whose
/// signature fits the call, or else from the one that fits it best.
pub(super) fn positional_names(
    pinned: &World,
    evaluator: &mut Evaluator,
    call: Node,
) -> Option<Vec<String>> {
    let (context, callee) = (pinned.context, call.callee()?.range());
    let count = positional_count(call);
    let dotted = evaluator.dotted_name(callee);
    let access = evaluator.accesses_at(callee).into_iter().next();
    let owner = dotted.clone().or_else(|| Some(access.as_ref()?.owner_name(pinned)))?;
    let library = context.library_of(&ApiPath::new(owner))?;
    let names_in = |world: &World| {
        let access = match (&dotted, &access) {
            (Some(dotted), _) => Access::named(world, dotted),
            (_, access) => access.as_ref()?.moved(library.id, pinned, world),
        };
        let parameters = access?.parameters(world)?;
        let positional = parameters.iter().take_while(|one| one.kind <= ParameterKind::Ordinary);
        let names: Vec<_> = positional.map(|one| one.name.clone()).collect();
        let takes = |keyword| parameters.iter().any(|one: &Parameter| one.is_named(keyword));
        let keywords = call.arguments().into_iter().filter_map(Argument::keyword);
        let misfits = keywords.filter(|keyword| !takes(keyword)).count();
        // A stub that takes anything says nothing.
        (!names.is_empty()).then_some(((count > names.len(), misfits), names))
    };
    let releases = library.releases_from(library.release?);
    let candidates = || {
        let answers = World::across(context, library.id, releases.iter().copied(), names_in);
        answers.filter_map(|answer| answer.value)
    };
    let fitting = candidates().find(|(misfit, _)| *misfit == (false, 0));
    fitting.or_else(|| candidates().min_by_key(|(misfit, _)| *misfit)).map(|(_, names)| names)
}

/// The number of arguments before the first one that has a keyword or a star.
fn positional_count(call: Node) -> usize {
    call.arguments().iter().take_while(|one| matches!(one, Argument::Positional(_))).count()
}
