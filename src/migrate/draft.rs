//! A file on its way through a migration.

use std::sync::Arc;

use text_size::TextRange;

use super::trace::Trace;
use crate::source::{Document, Patch};

#[derive(Clone)]
pub(crate) struct Draft {
    pub(crate) document: Arc<Document>,
    /// What made it of the original.
    pub(crate) patch: Patch,
}

impl Draft {
    pub(crate) fn new(document: &Arc<Document>) -> Self {
        Self { document: document.clone(), patch: Patch::default() }
    }

    pub(crate) fn patched(&self, patch: &Patch) -> Self {
        Self {
            document: self.document.patched(patch),
            patch: Trace::new(&self.patch).then(self.document.text(), patch),
        }
    }

    /// The same items with their ranges in the original.
    pub(crate) fn origins<T>(&self, items: Vec<(TextRange, T)>) -> Vec<(TextRange, T)> {
        let trace = Trace::new(&self.patch);
        items.into_iter().map(|(range, item)| (trace.origin_of(range), item)).collect()
    }
}
