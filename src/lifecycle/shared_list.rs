//! A long list that changes a little in many releases, such as a base class's subclasses.
//!
//! Storing or decoding it whole for each release would grow with the square of a history's length.
//! So each item is stored once, with the releases that have it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use minicbor::Decode;

use super::packing::decode;
use super::spans::{ValueSpan, extend};

type ItemSpans<T> = Vec<ValueSpan<T>>;
type LazyItems<T> = LazyLock<ItemSpans<T>, Box<dyn FnOnce() -> ItemSpans<T> + Send>>;

/// The items that a list has in one release, in sorted order and without repeats.
pub(crate) struct SharedList<T> {
    all: Option<Arc<LazyItems<T>>>,
    release: usize,
}

impl<T> SharedList<T> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        let all = self.all.iter().flat_map(|all| all.iter());
        all.filter(|span| span.releases.contains(&self.release)).map(|span| &span.value)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The same list in the release at this position of its file.
    pub(super) fn at(&self, release: usize) -> Self {
        Self { all: self.all.clone(), release }
    }
}

impl<T: for<'b> Decode<'b, ()> + 'static> SharedList<T> {
    /// Takes what [`item_spans`] gave, encoded. It is decoded when an item is first asked for.
    pub(super) fn stored(bytes: &[u8]) -> Self {
        if bytes.is_empty() {
            return Self::default();
        }
        let bytes = bytes.to_vec();
        let all = LazyItems::new(Box::new(move || decode(&bytes).unwrap_or_default()));
        Self { all: Some(Arc::new(all)), release: 0 }
    }
}

/// Turns the lists of some runs of releases, oldest first, into the runs of each item.
pub(super) fn item_spans<'a, T: Ord + 'a>(
    lists: impl Iterator<Item = ValueSpan<&'a SharedList<T>>>,
) -> ItemSpans<&'a T> {
    let mut by_item = BTreeMap::new();
    for ValueSpan { releases, value: list } in lists {
        for item in list.iter() {
            extend(by_item.entry(item).or_default(), releases.clone(), &item);
        }
    }
    by_item.into_values().flatten().collect()
}

impl<T: Ord + Send + 'static> FromIterator<T> for SharedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        if items.is_empty() {
            return Self::default();
        }
        items.sort();
        items.dedup();
        let spans = items.into_iter().map(|value| ValueSpan { releases: 0..1, value }).collect();
        Self { all: Some(Arc::new(LazyItems::new(Box::new(|| spans)))), release: 0 }
    }
}

impl<T> Default for SharedList<T> {
    fn default() -> Self {
        Self { all: None, release: 0 }
    }
}

impl<T> Clone for SharedList<T> {
    fn clone(&self) -> Self {
        self.at(self.release)
    }
}

impl<T: PartialEq> PartialEq for SharedList<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: fmt::Debug> fmt::Debug for SharedList<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
