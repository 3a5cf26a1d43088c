//! Rewrites from the rules that change one keyword, or one string value, of a call.

use super::offer::offer_of;
use super::template::fill;
use crate::lifecycle::{Ancestry, Kind, Parameter, Symbols};
use crate::migrate::candidates::argument::{PassedArgument, argument_at};
use crate::migrate::code::is_pure;
use crate::migrate::context::{FixContext, LibraryContext};
use crate::migrate::edit::{Fragment, minimal_edits};
use crate::migrate::fix::Rewrite;
use crate::patterns::{Keyword, RewriteRule, Shape};
use crate::resolve::{Access, Aspect, Problem, World, counted_units};
use crate::syntax::{Node, NodeKind, ParameterKind};

/// The rewrites of the rules for the parameter or the value that the problem is about.
pub(crate) fn by_argument_rules(cx: &mut FixContext, problem: &Problem) -> Vec<Rewrite> {
    let (Aspect::Parameter(name) | Aspect::Value(name, _)) = &problem.aspect else {
        return Vec::new();
    };
    let mut rewrites = Vec::new();
    for rule in cx.libraries.rules() {
        match &rule.shape {
            Shape::Arguments { callees, changes } => {
                let world = cx.libraries.world;
                let applies = |(old, new): &&(Keyword, Option<Keyword>)| {
                    let is_lacking =
                        |new: &Keyword| subclass_lacks(world, &problem.access, callees, &new.name);
                    old.name == **name && !new.as_ref().is_some_and(is_lacking)
                };
                let mut changes = changes.iter().filter(applies).peekable();
                if changes.peek().is_some()
                    && callees
                        .iter()
                        .any(|callee| is_callee(&cx.libraries, &problem.access, callee))
                    && let Some(passed) = argument_at(&cx.file, problem.range, name)
                {
                    let first = changes
                        .find_map(|(old, new)| by_keyword(cx, rule, &passed, old, new.as_ref()));
                    rewrites.extend(first);
                }
            }
            Shape::Values { parameters, changes, allows_count }
                if parameters.iter().any(|one| *one == **name) =>
            {
                if let Some(passed) = argument_at(&cx.file, problem.range, name) {
                    // The table is for every callee with such a parameter, and they differ.
                    let is_refused =
                        |new: &str| problem.state_with(cx.libraries.world, name, new).fails();
                    let rewrite =
                        by_value(cx, rule, passed.value, changes, *allows_count, is_refused);
                    rewrites.extend(rewrite);
                }
            }
            _ => {}
        }
    }
    rewrites
}

/// Replaces the argument with the keyword `new`, or removes it if there is none.
fn by_keyword<'a>(
    cx: &mut FixContext<'a, '_>,
    rule: &RewriteRule,
    passed: &PassedArgument<'a>,
    old: &Keyword,
    new: Option<&Keyword>,
) -> Option<Rewrite> {
    let matched = cx.matcher.find(rule, &old.value, passed.value)?;
    let title = match new {
        Some(new) if new.value.captures().is_empty() => {
            format!("Pass `{}={}` instead", new.name, new.value)
        }
        Some(new) => format!("Pass `{}` instead", new.name),
        None => format!("Remove the argument `{}`", old.name),
    };
    let offer = offer_of(&cx.libraries, rule, title)?;
    let change = match new {
        None => passed.removed(cx.file.source()).map(|edits| {
            let doubt = "The argument is no longer evaluated.";
            (edits, (!is_pure(&cx.file.names, passed.value)).then(|| doubt.to_owned()))
        }),
        Some(new) => fill(cx, rule, &new.value, &matched).and_then(|filled| {
            let edits = passed.replaced(cx.file.source(), &new.name, filled.fragments)?;
            Some(([edits, filled.imports].concat(), filled.doubt))
        }),
    };
    Some(match change {
        Some((edits, doubt)) => Rewrite { offer: offer.doubted(doubt), edits },
        None => Rewrite::advice(offer, "It can't be changed without touching the other arguments."),
    })
}

/// Replaces a string by the table `changes`. With `allows_count`, it has units with a number before
/// each, as in `"1H30T"`.
fn by_value(
    cx: &FixContext,
    rule: &RewriteRule,
    literal: Node,
    changes: &[(String, String)],
    allows_count: bool,
    is_refused: impl Fn(&str) -> bool,
) -> Option<Rewrite> {
    if literal.kind() != NodeKind::String {
        return None;
    }
    let value = literal.string_value()?;
    let units = if allows_count { counted_units(&value) } else { vec![&*value] };
    let (mut new, mut end) = (literal.text().to_owned(), literal.text().len());
    for unit in units.into_iter().rev() {
        end = literal.text()[..end].rfind(unit)?;
        if let Some((_, new_unit)) = changes.iter().find(|(old, _)| old == unit) {
            if is_refused(new_unit) {
                return None;
            }
            new.replace_range(end..end + unit.len(), new_unit);
        }
    }
    if new == literal.text() {
        return None;
    }
    let offer = offer_of(&cx.libraries, rule, format!("Replace with `{new}`"))?;
    Some(Rewrite {
        offer,
        edits: minimal_edits(cx.file.source(), literal.range(), &[Fragment::New(new)]),
    })
}

/// Whether the access reaches this function, this class's constructor, or this method.
fn is_callee(libraries: &LibraryContext, access: &Access, dotted: &str) -> bool {
    let world = libraries.world;
    let Some(wanted) = world.resolve_dotted(dotted) else { return false };
    let reached = access.look_up(world).found().map(|found| found.path);
    let has = |ancestry: Ancestry, class| ancestry.iter().any(|(path, _)| path == class);
    if let Some(Kind::Class(_)) = wanted.kind {
        return reached.is_some_and(|class| has(world.ancestry(&class), &wanted.path))
            || &*access.name == "__init__" && has(access.ancestry(world), &wanted.path);
    }
    let (owner, name) = dotted.rsplit_once('.').unwrap_or_default();
    match world.resolve_dotted(owner).filter(|owner| !owner.path.is_module()) {
        Some(class) => name == &*access.name && has(access.ancestry(world), &class.path),
        None => reached == Some(wanted.path),
    }
}

/// Whether the access reaches none of the callees itself, but a subclass that lacks the keyword.
fn subclass_lacks(world: &World, access: &Access, callees: &[String], keyword: &str) -> bool {
    let Some(reached) = access.look_up(world).found() else { return false };
    let is_reached =
        |dotted: &String| world.resolve_dotted(dotted).is_some_and(|one| one.path == reached.path);
    let takes = |one: &Parameter| one.is_named(keyword) || one.kind == ParameterKind::DoubleStar;
    matches!(reached.kind, Some(Kind::Class(_)))
        && !callees.iter().any(is_reached)
        && access.parameters(world).is_some_and(|all| !all.iter().any(takes))
}
