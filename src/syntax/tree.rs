//! A parsed file.

use std::sync::{Arc, OnceLock};

use super::node::Entry;
use super::{Node, repair, strict, tolerant};

/// One error can hide others from the parser, which then show in the repaired text.
const MAX_REPAIR_ROUNDS: usize = 3;

/// Python source and its syntax tree. Broken code parses too, with `ERROR` nodes.
#[derive(Clone)]
pub(crate) struct Tree(Arc<Parsed>);

struct Parsed {
    text: Arc<str>,
    /// The offsets at which the strict parser found errors, in order.
    faults: Vec<usize>,
    /// The tolerant parser is slow, and the checker needs only the repaired tree, so it runs on demand.
    entries: OnceLock<Vec<Entry>>,
    repaired: OnceLock<Option<Tree>>,
}

impl Tree {
    pub(crate) fn parse(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        let (entries, faults) = match strict::parse(&text) {
            Ok(entries) => (entries.into(), Vec::new()),
            Err(faults) => (OnceLock::new(), faults),
        };
        Self(Arc::new(Parsed { text, faults, entries, repaired: OnceLock::new() }))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::root(self.0.entries.get_or_init(|| tolerant::parse(self.text())), self.text())
    }

    /// The same tree without its broken statements and their blocks. Every offset stays valid.
    pub(crate) fn repaired(&self) -> Self {
        let once = |tree: &Self| repair::repaired(tree.text(), &tree.0.faults).map(Self::parse);
        let repair = || std::iter::successors(once(self), once).take(MAX_REPAIR_ROUNDS).last();
        self.0.repaired.get_or_init(repair).as_ref().unwrap_or(self).clone()
    }
}
