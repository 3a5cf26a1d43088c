//! Doubts about arguments that a rewrite keeps, but passes in another way.

use text_size::TextRange;

use crate::check::Cause;
use crate::lifecycle::quirks;
use crate::migrate::code::{MentionKind, call_of, last_name};
use crate::migrate::context::FileContext;
use crate::resolve::Aspect;
use crate::source::Edit;
use crate::syntax::{Argument, Node, NodeKind};

/// Doubts edits that give an argument another keyword, or take its keyword away.
pub(super) fn doubt_of_arguments(file: &FileContext, edits: &[Edit]) -> Option<String> {
    edits.iter().find_map(|edit| {
        let around = file.root.covering(edit.range)?;
        let mut lists = [around].into_iter().chain(around.ancestors()).take(3);
        let call = lists.find(|one| one.kind() == NodeKind::ArgumentList)?.parent()?;
        let arguments = call.arguments();
        let is_rekeyed = |one: &&Argument| {
            let head = TextRange::new(one.whole().range().start(), one.value().range().start());
            let keeps_value = edit.range.end() <= head.end();
            let is_keyword = !head.is_empty() || edit.text.ends_with('=');
            keeps_value && is_keyword && edit.range.intersect(head).is_some()
        };
        let argument = arguments.iter().find(is_rekeyed)?;
        if may_be_none(file, argument.value()) {
            return Some("The argument may be None, which may now mean something else.".into());
        }
        if let Some(doubt) = argument.keyword().and_then(|old| doubt_of_forwarding(file, call, old))
        {
            return Some(doubt);
        }
        let is_unpacked = |one: &Argument| matches!(one, Argument::DoubleStar(_));
        (!is_unpacked(argument) && arguments.iter().any(is_unpacked))
            .then(|| "The keywords that the call unpacks may have either name.".into())
    })
}

/// A library's function often hands its keywords to a method of its own name, and a class of the
/// project may define that with the old keyword.
fn doubt_of_forwarding(file: &FileContext, call: Node, keyword: &str) -> Option<String> {
    let path = call.callee()?.dotted_name()?;
    let (first, name) = (path.first()?, path.last()?);
    file.names.imports.iter().find(|one| one.bound.text() == *first)?;
    let place = file.file_mentioning(MentionKind::Member, name, &[])?;
    Some(format!("A method `{name}` in {place} may get `{keyword}` from this call."))
}

/// Doubts edits of a literal that is passed to a class. An instance often keeps a keyword's value,
/// so code that reads it back would see the new one.
pub(super) fn doubt_of_values(file: &FileContext, edits: &[Edit]) -> Option<String> {
    edits.iter().find_map(|edit| {
        let around = file.root.covering(edit.range)?;
        let mut nodes = [around].into_iter().chain(around.ancestors()).take(3);
        let argument = nodes.find(|one| one.kind() == NodeKind::KeywordArgument)?;
        let parts = argument.as_keyword_argument()?;
        let (name, value) = (parts.name.text(), parts.value);
        let callee = last_name(argument.parent()?.parent()?.callee()?)?;
        let is_literal = matches!(
            value.kind(),
            NodeKind::String | NodeKind::None | NodeKind::True | NodeKind::False
        );
        if !is_literal
            || !value.range().contains_range(edit.range)
            || !callee.starts_with(char::is_uppercase)
        {
            return None;
        }
        let place = file.file_mentioning(MentionKind::Field, name, edits)?;
        Some(format!("Code in {place} may read `{name}` back, and get the new value."))
    })
}

/// Doubts a new string for a parameter that the call's result keeps, unless that result only gets
/// one method called.
pub(super) fn doubt_of_echoed_value(file: &FileContext, cause: &Cause) -> Option<String> {
    let Aspect::Value(name, _) = &cause.problem.aspect else { return None };
    if !quirks().echoed_parameters.iter().any(|one| *one == **name) {
        return None;
    }
    let call = file.call_at(cause.problem.range);
    let member = call.and_then(Node::parent).and_then(Node::attribute_name);
    let is_used_up =
        member.is_some_and(|one| !one.text().starts_with('_') && call_of(one).is_some());
    (!is_used_up).then(|| format!("Code may read `{name}` back, and get the new value."))
}

/// Whether the value is `None`, or a variable that is set to `None` or has it as a default.
fn may_be_none<'a>(file: &FileContext<'a>, value: Node<'a>) -> bool {
    let has_none = |node: Node| match node.kind() {
        NodeKind::ConditionalExpression => node.children().any(|one| one.kind() == NodeKind::None),
        kind => kind == NodeKind::None,
    };
    let is_given_none = |name: &Node| {
        let Some(binder) = name.parent() else { return false };
        let named = binder.as_named_expression().map(|named| named.value);
        named.or(binder.parameter_default()).or(binder.bound_value()).is_some_and(has_none)
    };
    let bindings = value.identifier().map(|name| file.names.bindings_at(name, value));
    has_none(value) || bindings.unwrap_or_default().iter().any(is_given_none)
}
