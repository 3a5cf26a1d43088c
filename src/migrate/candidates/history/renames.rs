//! Rewrites that put a successor in place of a name.

use text_size::TextRange;

use super::members::member_successors;
use super::names::name_successors;
use crate::check::Cause;
use crate::migrate::context::FixContext;
use crate::migrate::edit::narrowed;
use crate::migrate::fix::{Offer, Rewrite, Successor};
use crate::migrate::grading::{doubt_of_method_keywords, graded_for_uses};
use crate::migrate::imports::spell;
use crate::resolve::Owner;
use crate::syntax::{Node, NodeKind};

/// Rewrites of the name at `range`, or of a longer one that starts with it.
pub(crate) fn by_other_names<'a>(
    cx: &mut FixContext<'a, '_>,
    cause: &Cause,
    range: TextRange,
) -> Vec<Rewrite> {
    let Some(marked) =
        cx.file.root.covering(range).filter(|node| node.kind() == NodeKind::Identifier)
    else {
        return Vec::new();
    };
    let attribute = marked.parent().filter(|parent| parent.attribute_name() == Some(marked));
    if let Owner::Members { .. } = cause.problem.access.owner {
        let Some(attribute) = attribute else { return Vec::new() };
        let rewrite = |Successor { name, offer, .. }| Rewrite {
            offer: offer.doubted(doubt_of_method_keywords(&cx.libraries, cause, &name, attribute)),
            edits: Vec::from_iter(narrowed(cx.file.source(), range, &name)),
        };
        return member_successors(cx, cause).into_iter().map(rewrite).collect();
    }
    let longer =
        |node: &Node<'a>| node.parent().filter(|parent| parent.attribute_object() == Some(*node));
    let mut rewrites = Vec::new();
    for node in std::iter::successors(Some(attribute.unwrap_or(marked)), longer) {
        let Some(dotted) = cx.matcher.evaluator.dotted_name(node.range()) else { break };
        let is_marked_name = dotted.ends_with(&*cause.problem.access.name);
        if !is_marked_name && cx.libraries.is_usable(&dotted) == Some(true) {
            continue;
        }
        for successor in name_successors(&cx.libraries, cause, &dotted) {
            let offer =
                graded_for_uses(cx, successor.offer, (&dotted, &successor.name), &[node], false);
            rewrites.extend(respelled(cx, node, Successor { offer, ..successor }));
        }
    }
    rewrites.sort_by_key(|rewrite| std::cmp::Reverse(rewrite.offer.applicability));
    rewrites
}

/// Replaces `node` with the successor, spelled as the file would.
fn respelled<'a>(
    cx: &mut FixContext<'a, '_>,
    node: Node<'a>,
    Successor { name, offer, modules }: Successor,
) -> Option<Rewrite> {
    let spelling = spell(cx, &name, node, &modules)?;
    let edits =
        narrowed(cx.file.source(), node.range(), &spelling.text).into_iter().chain(spelling.import);
    Some(Rewrite {
        offer: Offer { title: format!("Replace with `{}`", spelling.text), ..offer }
            .doubted(spelling.doubt),
        edits: edits.collect(),
    })
}
