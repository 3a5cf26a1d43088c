//! Doubts about the way in which the old code reaches a library's module or class.
//!
//! A rewrite spells the new name through the file's imports. That loses whatever the old way did.

use crate::migrate::code::{MentionKind, is_inert, sets_variables};
use crate::migrate::context::{FileContext, FixContext};
use crate::migrate::fix::Offer;
use crate::patterns::Applicability;
use crate::source::Edit;
use crate::syntax::{Node, NodeKind};

/// Grades edits that touch the `a` of an `a.b`, where inference takes `a` for a module or a class.
pub(super) fn graded_for_owners(cx: &mut FixContext, mut offer: Offer, edits: &[Edit]) -> Offer {
    for edit in edits {
        for owner in owners_in(cx.file.root, edit) {
            if cx.matcher.evaluator.dotted_name(owner.range()).is_none() {
                continue;
            }
            if !is_inert(owner) {
                let note = "The code that gives the module would no longer run.";
                return offer.limited(Applicability::Display, note);
            }
            offer = offer.doubted(doubt_of_path(&cx.file, owner));
        }
    }
    offer
}

/// The objects of attributes that the edit changes or removes.
fn owners_in<'a>(root: Node<'a>, edit: &Edit) -> Vec<Node<'a>> {
    let Some(around) = root.covering(edit.range) else { return Vec::new() };
    if matches!(around.kind(), NodeKind::Module | NodeKind::Block) {
        return Vec::new();
    }
    let is_changed =
        |one: &Node| one.range().intersect(edit.range).is_some_and(|both| !both.is_empty());
    let attributes = around.descendants().chain(around.ancestors().take(1));
    attributes.filter_map(Node::attribute_object).filter(is_changed).collect()
}

/// Only a variable, or a path from an import, surely holds what inference says. And only so long as
/// no other code sets it.
fn doubt_of_path<'a>(file: &FileContext<'a>, owner: Node<'a>) -> Option<String> {
    let unsure = || Some("Other code may put another module in this one's place.".to_owned());
    let Some(path) = owner.unparenthesized().dotted_name() else { return unsure() };
    let is_import = |bound: &Node| !file.names.imports_in(bound.range()).is_empty();
    let bindings = file.names.bindings_at(path[0], owner);
    if path.len() > 1 && !bindings.is_empty() && !bindings.iter().any(is_import)
        || sets_variables(&file.names) && file.names.is_quoted(path[0])
    {
        return unsure();
    }
    path.iter().find_map(|name| {
        let place = file.file_mentioning(MentionKind::Replaced, name, &[])?;
        Some(format!("`{name}` is set in {place}."))
    })
}
