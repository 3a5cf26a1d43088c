//! A file and its syntax tree.

use std::sync::{Arc, OnceLock};

use text_size::TextRange;

use super::entries::Entry;
use super::node::Node;
use super::{pieces, repair, strict, tolerant};

/// One error can hide others from the parser, which then show in the repaired text.
const MAX_REPAIR_ROUNDS: usize = 3;

/// Python source and its syntax tree. Broken code parses too, with error nodes.
#[derive(Clone)]
pub(crate) struct Tree(Arc<Parses>);

/// Each parse is made on demand: the checker needs none for a file that it has summarised already,
/// and only the repaired one for a broken file.
#[derive(Default)]
struct Parses {
    text: Arc<str>,
    strict: OnceLock<Result<Vec<Entry>, Vec<usize>>>,
    tolerant: OnceLock<Vec<Entry>>,
    repaired: OnceLock<Option<Tree>>,
    /// The ranges that repairs blanked out to make this text.
    blanked: Vec<TextRange>,
}

impl Tree {
    pub(crate) fn parse(text: impl Into<Arc<str>>) -> Self {
        Self(Arc::new(Parses { text: text.into(), ..Parses::default() }))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn root(&self) -> Node<'_> {
        let text = self.text();
        let entries = match self.strict() {
            Ok(entries) => entries,
            // The file may have been cut into pieces in a wrong place, and be valid as a whole.
            Err(_) => self
                .0
                .tolerant
                .get_or_init(|| strict::parse(text).unwrap_or_else(|_| tolerant::parse(text))),
        };
        Node::root(entries, text)
    }

    /// The same tree without its broken statements and their blocks. Every offset stays valid.
    pub(crate) fn repaired(&self) -> Self {
        let repair = || {
            let rounds = std::iter::successors(self.repaired_once(), Self::repaired_once);
            rounds.take(MAX_REPAIR_ROUNDS).last()
        };
        self.0.repaired.get_or_init(repair).as_ref().unwrap_or(self).clone()
    }

    /// `None` if there is nothing to repair.
    fn repaired_once(&self) -> Option<Self> {
        let (text, mut blanked) = repair::repaired(self.text(), self.strict().err()?)?;
        blanked.extend(&self.0.blanked);
        Some(Self(Arc::new(Parses { text: text.into(), blanked, ..Parses::default() })))
    }

    /// The statements and blocks that [`Self::repaired`] lacks.
    pub(crate) fn blanked(&self) -> Vec<TextRange> {
        self.repaired().0.blanked.clone()
    }

    /// The offsets at which Python's grammar refuses the text. The tolerant parser accepts more.
    pub(crate) fn faults(&self) -> &[usize] {
        self.strict().err().map_or(&[], Vec::as_slice)
    }

    /// Whether the code is valid, and shallow enough to be walked by recursion.
    pub(crate) fn is_well_formed(&self) -> bool {
        self.strict().is_ok()
    }

    fn strict(&self) -> Result<&Vec<Entry>, &Vec<usize>> {
        self.0.strict.get_or_init(|| pieces::parse(self.text())).as_ref()
    }
}
