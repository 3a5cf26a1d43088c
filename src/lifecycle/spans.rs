//! Run-length encoding of a fact over the releases of one file.

use std::ops::Range;

use minicbor::{Decode, Encode};

/// A run of consecutive releases, by position, in which a fact is unchanged.
#[derive(Encode, Decode)]
pub(super) struct ValueSpan<T> {
    #[n(0)]
    pub(super) releases: Range<usize>,
    #[n(1)]
    pub(super) value: T,
}

impl<T> ValueSpan<T> {
    pub(super) fn map<'a, U>(&'a self, convert: impl FnOnce(&'a T) -> U) -> ValueSpan<U> {
        ValueSpan { releases: self.releases.clone(), value: convert(&self.value) }
    }
}

/// Records the value of some releases that come after all that the spans have.
pub(super) fn extend<T: Clone + PartialEq>(
    spans: &mut Vec<ValueSpan<T>>,
    releases: Range<usize>,
    value: &T,
) {
    match spans.last_mut() {
        Some(last) if last.releases.end == releases.start && last.value == *value => {
            last.releases.end = releases.end;
        }
        _ => spans.push(ValueSpan { releases, value: value.clone() }),
    }
}

/// The span that has this release, if any, and the releases around it that give the same answer.
pub(super) fn find<T>(
    spans: &[ValueSpan<T>],
    release: usize,
) -> (Option<&ValueSpan<T>>, Range<usize>) {
    let at = spans.partition_point(|span| span.releases.end <= release);
    let next = spans.get(at);
    if let Some(span) = next.filter(|span| span.releases.contains(&release)) {
        return (Some(span), span.releases.clone());
    }
    let start = spans[..at].last().map_or(0, |span| span.releases.end);
    let end = next.map_or(usize::MAX, |span| span.releases.start);
    // The range has the release even if the spans of a forged file are out of order.
    (None, start.min(release)..end.max(release + 1))
}

pub(crate) fn overlap(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}
