//! Doubts about a name that a rewrite removes, but that lives on in strings, patches or fields.

use text_size::{TextRange, TextSize};

use super::observers::file_dispatching;
use crate::check::Cause;
use crate::lifecycle::Kind;
use crate::migrate::code::{MentionKind, last_name, words};
use crate::migrate::context::{FileContext, FixContext, THIS_FILE, file_name};
use crate::resolve::{Aspect, Owner};
use crate::source::Edit;
use crate::syntax::{Node, NodeKind};

/// Names the first place where a word that the edits remove is still referred to.
pub(super) fn doubt_of_leftovers(
    cx: &mut FixContext,
    cause: Option<&Cause>,
    edits: &[Edit],
) -> Option<String> {
    if let Some(note) = cause.and_then(|cause| replaced_callee(cx, cause)) {
        return Some(note);
    }
    let written: Vec<_> = edits.iter().flat_map(|edit| words(&edit.text)).collect();
    if cause.is_none_or(|one| matches!(one.problem.aspect, Aspect::Name | Aspect::Call))
        && let Some(note) = replaced_name(&cx.file, &written)
    {
        return Some(note);
    }
    let mut gone: Vec<_> = edits.iter().flat_map(|edit| words_in(&cx.file, edit.range)).collect();
    gone.retain(|word| !written.contains(&word.text()));
    // A name that moves is still written, but no longer looked up where it was.
    let moved = cause.filter(|one| one.problem.aspect == Aspect::Name);
    gone.extend(moved.and_then(|one| cx.file.root.covering(one.problem.range)));
    gone.into_iter().find_map(|word| {
        let whole = if word.kind() == NodeKind::StringContent { word.parent()? } else { word };
        let parent = whole.parent()?;
        match parent.kind() {
            NodeKind::Attribute if parent.attribute_name() == Some(word) => {
                leftover_attribute(cx, parent, &written, edits)
            }
            NodeKind::KeywordArgument | NodeKind::Pair if parent.first_child() == Some(whole) => {
                leftover_keyword(cx, word, cause, edits)
            }
            NodeKind::KeywordArgument if whole != word => {
                let place = cx.file.mention_here(MentionKind::Text, word.text(), edits)?;
                Some(in_a_string(word.text(), &place))
            }
            NodeKind::Subscript if whole != word => leftover_key(&cx.file, word, edits),
            _ => None,
        }
    })
}

/// Doubts a change of arguments if the callee may be replaced. A mock sees how each argument is
/// passed.
fn replaced_callee(cx: &FixContext, cause: &Cause) -> Option<String> {
    if matches!(cause.problem.aspect, Aspect::Name | Aspect::Call) {
        return None;
    }
    let (file, access) = (&cx.file, &cause.problem.access);
    if matches!(access.owner, Owner::Module(_))
        && let Some(place) = file_dispatching(file, &access.owner_name(cx.libraries.world))
    {
        return Some(format!("A class in {place} may take over the call, and see the change."));
    }
    let callee = last_name(file.call_at(cause.problem.range)?.callee()?)?;
    let place = (file.file_mentioning(MentionKind::Target, callee, &[]))
        .or_else(|| file.file_mentioning(MentionKind::Patched, callee, &[]))?;
    Some(format!("Code in {place} may replace `{callee}` with something that sees the change."))
}

/// Doubts new names that the project gives a meaning of its own, by a patch or a registration.
fn replaced_name(file: &FileContext, written: &[&str]) -> Option<String> {
    let mut names = written.iter().filter(|word| word.starts_with(char::is_alphabetic));
    names.find_map(|name| {
        let place = file.file_mentioning(MentionKind::Replaced, name, &[])?;
        Some(format!("`{name}` is set in {place}."))
    })
}

/// Doubts the removal of `from a.b import c`. That also loads `a.b`, which code that only imports
/// `a` may rely on.
pub(crate) fn doubt_of_unloading(file: &FileContext, module: &str) -> Option<String> {
    let (parent, name) = module.rsplit_once('.')?;
    let pair = format!("{}.{name}", parent.rsplit('.').next()?);
    let place = file.file_mentioning(MentionKind::Attribute, &pair, &[])?;
    Some(format!("Code in {place} uses `{module}`, which may no longer be loaded."))
}

/// The names and the one-word strings in a range.
fn words_in<'a>(file: &FileContext<'a>, range: TextRange) -> Vec<Node<'a>> {
    let (mut nodes, mut start) = (Vec::new(), range.start());
    for word in words(&file.source()[range]) {
        let own = TextRange::at(start, TextSize::of(word));
        nodes.extend(file.root.covering(own).filter(|node| node.range() == own));
        start = own.end();
    }
    nodes
}

/// Doubts the removal of an attribute that is also named in a string, or set from outside.
fn leftover_attribute<'a>(
    cx: &mut FixContext<'a, '_>,
    attribute: Node<'a>,
    written: &[&str],
    edits: &[Edit],
) -> Option<String> {
    let (object, name) = (attribute.attribute_object()?, last_name(attribute)?);
    let module = cx.matcher.evaluator.dotted_name(object.range());
    let mut in_string = cx.file.file_mentioning(MentionKind::Reflected, name, edits);
    if in_string.is_none() && cx.file.mentions().computes_names {
        in_string = cx.file.mention_here(MentionKind::Text, name, edits);
    }
    if let Some(place) = in_string {
        return Some(in_a_string(name, &place));
    }
    let patched = |name: &str| {
        let place = cx.file.file_mentioning(MentionKind::Patched, name, edits)?;
        Some(format!("`{name}` is set in {place}."))
    };
    let Some(module) = module else {
        return patched(name).or_else(|| written.iter().find_map(|new| patched(new)));
    };
    // A test may replace the whole module under the name that this file has for it.
    if let Some(alias) = object.identifier()
        && let Some(place) = cx.file.file_mentioning(MentionKind::Target, alias, edits)
    {
        return Some(in_a_string(alias, &place));
    }
    let owners = [module.rsplit('.').next(), last_name(object)];
    owners.into_iter().flatten().find_map(|owner| {
        let pair = format!("{owner}.{name}");
        if let Some(place) = cx.file.file_mentioning(MentionKind::Path, &pair, edits) {
            return Some(in_a_string(&pair, &place));
        }
        patched(&pair).or_else(|| written.iter().find_map(|new| patched(&format!("{owner}.{new}"))))
    })
}

/// Doubts the removal of a keyword that is also named elsewhere. An instance often keeps what its
/// class was called with, and hands it out by name.
fn leftover_keyword(
    cx: &FixContext,
    word: Node,
    cause: Option<&Cause>,
    edits: &[Edit],
) -> Option<String> {
    let name = word.text();
    let callee = match cause {
        Some(cause) => Some(&*cause.problem.access.name),
        None => word.ancestors().find_map(Node::callee).and_then(last_name),
    };
    let makes_instance = match cause.map(|cause| &cause.problem.access) {
        Some(access) if matches!(access.owner, Owner::Module(_)) => {
            let found = access.look_up(cx.libraries.world).found();
            found.is_some_and(|found| matches!(found.kind, Some(Kind::Class(_))))
        }
        _ => callee.is_some_and(|one| one == "__init__" || one.starts_with(char::is_uppercase)),
    };
    let written = word.ancestors().find_map(Node::callee).and_then(last_name);
    if written == Some("partial") {
        return Some(format!("A call of the partial function may pass `{name}` again."));
    }
    if !makes_instance {
        let others = cx.file.others;
        let place = cx.file.mention_here(MentionKind::Text, name, edits).or_else(|| {
            let (quoting, calling) =
                (others.mentioning(MentionKind::Text, name), others.with_word(callee?));
            quoting.iter().find(|path| calling.contains(path)).map(|path| file_name(path))
        });
        return place.map(|place| in_a_string(name, &place));
    }
    if let Some(place) = cx.file.file_mentioning(MentionKind::Text, name, edits) {
        return Some(in_a_string(name, &place));
    }
    if cx.file.mentions().has_unseen_keys {
        return Some(format!("Settings that this file loads or unpacks may name `{name}` too."));
    }
    let initializer = word.ancestors().find(|one| one.kind() == NodeKind::FunctionDefinition);
    let is_own_parameter = callee == Some("__init__")
        && initializer.is_some_and(|one| !cx.file.names.bindings_in(name, one.range()).is_empty());
    if is_own_parameter {
        return Some(format!("`{name}` is also a parameter of this class."));
    }
    let place = (cx.file.file_mentioning(MentionKind::Field, name, edits))
        .or_else(|| cx.file.file_mentioning(MentionKind::Keyword, name, edits))?;
    Some(format!("`{name}` is also an attribute or a keyword in {place}."))
}

/// Doubts the removal of a subscript's string key. A setting may be made in many ways, so any other
/// use of the word counts.
fn leftover_key(file: &FileContext, word: Node, edits: &[Edit]) -> Option<String> {
    let name = word.text();
    let is_name = !file.names.uses(name).is_empty() || file.names.binding_count(name) > 0;
    let kinds = [MentionKind::Text, MentionKind::Keyword, MentionKind::Attribute];
    let own = kinds.into_iter().find_map(|kind| file.mention_here(kind, name, edits));
    let place = match own {
        Some(place) => place,
        None if is_name => THIS_FILE.to_owned(),
        None => file_name(file.others.with_word(name).first()?),
    };
    Some(format!("`{name}` is also used elsewhere in {place}."))
}

fn in_a_string(name: &str, place: &str) -> String {
    format!("`{name}` is also in a string in {place}, which stays as it is.")
}
