//! The tests that hold for every kind of rewrite.

use super::arguments::{doubt_of_arguments, doubt_of_echoed_value, doubt_of_values};
use super::classes::doubt_of_receiver;
use super::leftovers::doubt_of_leftovers;
use super::observers::doubt_of_observers;
use super::owners::graded_for_owners;
use crate::check::{Cause, Finding, Rule};
use crate::migrate::context::{FileContext, FixContext};
use crate::migrate::fix::Rewrite;
use crate::patterns::Applicability;
use crate::syntax::{Node, NodeKind};

/// Makes a safe rewrite unsafe if there is any doubt about it.
pub(crate) fn graded(cx: &mut FixContext, rewrite: Rewrite, cause: Option<&Cause>) -> Rewrite {
    let Rewrite { offer, edits } = rewrite;
    let offer = graded_for_owners(cx, offer, &edits);
    if offer.applicability < Applicability::Safe {
        return Rewrite { offer, edits };
    }
    let doubt = (cause.and_then(|cause| doubt_of_receiver(cx, cause, &edits)))
        .or_else(|| cause.and_then(|cause| doubt_of_unmasking(&cx.file, cause)))
        .or_else(|| doubt_of_observers(&cx.file, &edits).map(str::to_owned))
        .or_else(|| doubt_of_spellings(&cx.file).map(str::to_owned))
        .or_else(|| doubt_of_arguments(&cx.file, &edits))
        .or_else(|| doubt_of_values(&cx.file, &edits))
        .or_else(|| cause.and_then(|cause| doubt_of_echoed_value(&cx.file, cause)))
        .or_else(|| doubt_of_leftovers(cx, cause, &edits));
    Rewrite { offer: offer.doubted(doubt), edits }
}

/// A statement that fails is better than one that quietly gives another result. So a fix that ends
/// a failure is doubted while the statement also has a change of behaviour or a deprecated
/// receiver.
fn doubt_of_unmasking(file: &FileContext, cause: &Cause) -> Option<String> {
    if !cause.problem.state.fails() {
        return None;
    }
    let marked = file.root.covering(cause.problem.range)?;
    let receiver = marked.parent().and_then(Node::attribute_object);
    let is_simple = |node: &Node| node.body().is_none();
    let around = marked
        .ancestors()
        .take_while(|node| !matches!(node.kind(), NodeKind::Block | NodeKind::Module));
    let statement = around.filter(is_simple).last()?;
    let may_differ = |finding: &Finding| match finding.rule {
        Rule::ChangedBehaviour => true,
        Rule::Deprecated => receiver.is_some_and(|one| one.range().contains_range(finding.range)),
        _ => false,
    };
    let note = "The statement would then run, but another finding in it may change its result.";
    file.findings_in(statement.range()).any(may_differ).then(|| note.to_owned())
}

/// Doubts a file in which one name may have two spellings, since inference takes those for two names.
/// Python normalises Unicode, and in `class A` it reads `__b` as `_A__b`.
fn doubt_of_spellings(file: &FileContext) -> Option<&'static str> {
    let names = &file.names;
    if file.disguised_names().iter().any(|one| names.has_name(one) || names.binding_count(one) > 0)
    {
        return Some("The file spells one name with different Unicode characters.");
    }
    let may_be_mangled =
        |name: &str| name.starts_with('_') && name.contains("__") && !name.ends_with("__");
    let note = "An imported name with two underscores means another inside a class.";
    names.imports.iter().any(|one| may_be_mangled(one.bound.text())).then_some(note)
}
