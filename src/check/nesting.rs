//! Says where code is nested too deeply to check, so that it does not pass for clean.

use text_size::{TextRange, TextSize};

use super::{Finding, Rule};
use crate::syntax::Tree;

/// `resolve` follows a tree at least this deep.
const CHECKED_DEPTH: usize = 200;

/// The first such place in a file.
pub(super) fn too_deep(tree: &Tree) -> Option<Finding> {
    let tree = tree.repaired();
    let mut pending = vec![(tree.root(), 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth >= CHECKED_DEPTH {
            let first = node.text().chars().next().map_or(0.into(), TextSize::of);
            let message = format!(
                "this code is nested past the limit of {CHECKED_DEPTH} levels, so mistakes in it \
                 may be missed; split it into several statements"
            );
            let range = TextRange::at(node.range().start(), first);
            return Some(Finding {
                rule: Rule::NoData,
                range,
                library: None,
                symbol: None,
                message,
            });
        }
        // A level takes a byte, which rules out most nodes.
        let long = node.children().filter(|child| depth + 1 + child.text().len() >= CHECKED_DEPTH);
        let start = pending.len();
        pending.extend(long.map(|child| (child, depth + 1)));
        pending[start..].reverse();
    }
    None
}
