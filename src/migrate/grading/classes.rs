//! Doubts about the class or the module that a rewrite relies on, where inference doesn't prove it.

use text_size::TextRange;

use crate::check::Cause;
use crate::lifecycle::{ApiPath, Parameter, Status};
use crate::migrate::code::{MentionKind, is_reflective, member_of, words};
use crate::migrate::context::{FileContext, FixContext, LibraryContext};
use crate::patterns::{Match, Pattern, PatternPart, RewriteRule, is_short};
use crate::resolve::{Access, Aspect, ClassCertainty, Expectation, Owner, Problem};
use crate::source::Edit;
use crate::syntax::{AttributeExpr, Node, NodeKind, ParameterKind};

/// Doubts the object on which the finding's name is looked up.
pub(super) fn doubt_of_receiver(
    cx: &mut FixContext,
    cause: &Cause,
    edits: &[Edit],
) -> Option<String> {
    let problem = &cause.problem;
    let Owner::Members { .. } = problem.access.owner else {
        return doubt_of_module(cx, problem.range);
    };
    let marked = cx.file.root.covering(problem.range)?;
    let attribute = match problem.aspect {
        Aspect::Name | Aspect::Call => marked.parent(),
        _ => marked.ancestors().find_map(Node::callee),
    };
    let is_named = |one: &AttributeExpr| one.name.text() == &*problem.access.name;
    let Some(AttributeExpr { object, .. }) =
        attribute.and_then(Node::as_attribute).filter(is_named)
    else {
        return problem.access.is_declared().then(|| unproved("the receiver"));
    };
    if !matches!(problem.aspect, Aspect::Name | Aspect::Call)
        && let Some(class) = subclass_with_other_parameters(&cx.libraries, problem)
            .or_else(|| lookalike_with_other_parameters(&cx.libraries, problem))
    {
        return Some(format!("It may be a `{}`, whose parameters differ.", class.name()));
    }
    let member = Some(&*problem.access.name);
    let expected = Expectation { classes: &[], member, stays_receiver: true };
    // The new name may mean something else in a class of the project.
    let mut new_members = Vec::new();
    if problem.access.is_inherited() && problem.aspect == Aspect::Name {
        new_members.extend(edits.iter().flat_map(|edit| words(&edit.text)));
    }
    doubt_of_class(cx, object, &expected, &new_members)
}

/// A subclass in the library that the receiver may have, and whose method takes other arguments.
fn subclass_with_other_parameters(
    libraries: &LibraryContext,
    problem: &Problem,
) -> Option<ApiPath> {
    let (world, method) = (libraries.world, &problem.access);
    let by_position = problem.aspect == Aspect::Positional;
    let own = method.parameters(world)?;
    if method.is_exact() {
        return None;
    }
    let is_new = |one: &Parameter| {
        one.kind == ParameterKind::Ordinary
            && one.default.is_none()
            && own.iter().all(|other| other.name != one.name)
    };
    method.overriders(world).into_iter().find(|class| {
        let theirs = Access::exact_member(class, &method.name).parameters(world);
        theirs.map_or(by_position, |all| all.iter().any(is_new))
    })
}

/// The class that the receiver has for rare data, if the marked arguments may mean something else there.
fn lookalike_with_other_parameters(
    libraries: &LibraryContext,
    problem: &Problem,
) -> Option<ApiPath> {
    let (world, method) = (libraries.world, &problem.access);
    let class = &method.lookalike()?.may_be;
    let own = method.parameters(world)?;
    let theirs = Access::exact_member(class, &method.name).parameters(world)?;
    let differs = match &problem.aspect {
        Aspect::Value(..) => false,
        Aspect::Parameter(name) => {
            theirs.iter().any(|one| one.is_named(name) && one.status == Status::Present)
        }
        _ => !own.iter().map(|one| &one.name).eq(theirs.iter().map(|one| &one.name)),
    };
    differs.then(|| class.clone())
}

/// Doubts a module in a parameter, which may hold another than its default or its callers show.
fn doubt_of_module(cx: &mut FixContext, name: TextRange) -> Option<String> {
    let object = cx.file.root.covering(name)?.parent()?.attribute_object()?;
    let is_guessed = cx.prover.dotted_name(object.range()).is_none()
        && cx.matcher.evaluator.dotted_name(object.range()).is_some();
    is_guessed.then(|| format!("A caller may pass another module for `{}`.", object.text()))
}

/// Doubts the classes that a rule requires of its captures, since inference may be wrong.
pub(crate) fn doubt_of_captures<'a>(
    cx: &mut FixContext<'a, '_>,
    rule: &RewriteRule,
    template: &Pattern,
    matched: &Match<'a>,
) -> Option<String> {
    let parts = || template.root().descendants();
    let members: Vec<_> = parts().filter_map(|one| Some(one.attribute_name()?.text())).collect();
    rule.classes().find_map(|(name, classes)| {
        let is_hole =
            |one: &Node| matches!(template.part(*one), PatternPart::Capture(own) if own == name);
        let holes: Vec<_> = parts().filter(is_hole).collect();
        matched.nodes_of(name).into_iter().find_map(|node| {
            let member = member_of(node);
            let stays_receiver = member.is_some()
                && !holes.is_empty()
                && holes.iter().all(|hole| member_of(*hole).is_some());
            doubt_of_class(cx, node, &Expectation { classes, member, stays_receiver }, &members)
        })
    })
}

/// Doubts that `object` has the expected class, with none of the members overridden. `new_members`
/// are the names that the rewrite looks up on it.
fn doubt_of_class<'a>(
    cx: &mut FixContext<'a, '_>,
    object: Node<'a>,
    expected: &Expectation,
    new_members: &[&str],
) -> Option<String> {
    let variable = object.identifier().filter(|name| is_global(&cx.file, name, object));
    let mut certainty = cx.prover.certainty(object.range(), expected);
    if variable.is_some_and(|name| may_be_rebound(&cx.file, name))
        || may_see_another_binding(&cx.file, object)
    {
        certainty = ClassCertainty::Unproved;
    }
    match certainty {
        ClassCertainty::Proved => None,
        ClassCertainty::UnlessOverridden => {
            let is_own = object.parent().is_some_and(|attribute| {
                let accesses = cx.matcher.evaluator.accesses_at(attribute.range());
                accesses.iter().any(|access| access.is_inherited())
            });
            let new: &[&str] = if is_own { new_members } else { &[] };
            expected.member.into_iter().chain(new.iter().copied()).find_map(|name| {
                let place = cx.file.file_mentioning(MentionKind::Member, name, &[])?;
                Some(format!("A class in {place} has its own `{name}`."))
            })
        }
        ClassCertainty::Unproved if is_short(object.text()) => {
            Some(unproved(&format!("`{}`", object.text())))
        }
        ClassCertainty::Unproved => Some(unproved("the object")),
    }
}

fn is_global<'a>(file: &FileContext<'a>, name: &str, place: Node<'a>) -> bool {
    let is_local =
        |bound: &Node| bound.ancestors().any(|one| one.kind() == NodeKind::FunctionDefinition);
    !file.names.bindings_at(name, place).iter().any(is_local)
}

/// Whether a variable of the module may be set where inference doesn't look.
fn may_be_rebound(file: &FileContext, name: &str) -> bool {
    is_reflective(&file.names) && file.names.is_quoted(name)
        || !file.others.mentioning(MentionKind::Patched, name).is_empty()
}

/// Whether a variable with several bindings may hold another than inference gives it. A generator
/// reads it late, a context manager may swallow an error, and `:=` binds it in passing.
fn may_see_another_binding<'a>(file: &FileContext<'a>, used: Node<'a>) -> bool {
    let Some(name) = used.identifier() else { return false };
    let bindings = file.names.bindings_at(name, used);
    let may_be_skipped = |bound: &Node| {
        bound.ancestors().any(|one| {
            one.kind() == NodeKind::WithStatement && one.range().end() <= used.range().start()
        })
    };
    let is_lazy = |one: Node| {
        one.kind() == NodeKind::GeneratorExpression
            && bindings.iter().any(|bound| bound.range().start() > one.range().end())
    };
    bindings.len() > 1
        && (file.names.is_volatile(name)
            || bindings.iter().any(may_be_skipped)
            || used.ancestors().any(is_lazy))
}

fn unproved(object: &str) -> String {
    format!("The class of {object} is only inferred or declared, and another may differ.")
}
