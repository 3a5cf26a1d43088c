//! The one place where the analysis gets what is known about a library.

use std::sync::Arc;

use super::memo::Memo;
use crate::lifecycle::{History, bundled_history, bundled_names};

#[derive(Default)]
pub(super) struct Histories {
    merged: Memo<String, Option<Arc<History>>>,
}

impl Histories {
    /// Every known release of a distribution. This is asked of every pinned and installed one.
    pub(super) fn get(&self, distribution: &str) -> Option<Arc<History>> {
        let merge = || History::merge(bundled_history(distribution).into_iter().collect());
        self.merged.get(distribution, || merge().map(Arc::new))
    }

    /// The distributions that have a history.
    pub(super) fn names(&self) -> Vec<String> {
        bundled_names().map(str::to_owned).collect()
    }
}
