//! One unpacked block of a history, whose entries are decoded one by one.
//!
//! Code uses few of a block's names, and a decoded entry takes many times its bytes.

use std::ops::Range;
use std::sync::OnceLock;

use minicbor::{Decode, Decoder, Encode};
use rustc_hash::FxHashMap;

use super::layout::ValueSpan;
use super::{ApiPath, Status, Symbol, Type, quirks};

/// A block is a sequence of these, sorted by path.
#[derive(Encode, Decode)]
pub(super) struct StoredEntry<'a> {
    #[n(0)]
    pub(super) path: &'a str,
    /// The encoded spans. A byte string has its length, so that a reader can step over it.
    #[cbor(n(1), with = "minicbor::bytes")]
    pub(super) spans: &'a [u8],
}

pub(super) struct Block {
    plain: Vec<u8>,
    /// The entries, sorted by path.
    entries: Vec<LazyEntry>,
    /// The index of each path in `entries`. Paths share long prefixes, which makes a binary search
    /// slow.
    positions: FxHashMap<ApiPath, u32>,
}

struct LazyEntry {
    path: ApiPath,
    /// Where its [`StoredEntry`] is in the block.
    bytes: Range<usize>,
    spans: OnceLock<Vec<ValueSpan<Symbol>>>,
}

impl Block {
    pub(super) fn new(plain: Vec<u8>) -> Self {
        let (mut decoder, mut entries, mut start) = (Decoder::new(&plain), Vec::new(), 0);
        while let Ok(StoredEntry { path, .. }) = decoder.decode() {
            let bytes = start..decoder.position();
            start = bytes.end;
            entries.push(LazyEntry { path: ApiPath::new(path), bytes, spans: OnceLock::new() });
        }
        let positions = entries.iter().map(|entry| entry.path.clone()).zip(0..).collect();
        Self { plain, entries, positions }
    }

    pub(super) fn get(&self, path: &ApiPath) -> Option<&[ValueSpan<Symbol>]> {
        Some(self.spans(&self.entries[*self.positions.get(path)? as usize]))
    }

    pub(super) fn with_prefix(
        &self,
        prefix: &str,
    ) -> impl Iterator<Item = (&ApiPath, &[ValueSpan<Symbol>])> + use<'_> {
        let first = self.entries.partition_point(|entry| entry.path.as_str() < prefix);
        let later = &self.entries[first..];
        let count = later.partition_point(|entry| entry.path.as_str().starts_with(prefix));
        later[..count].iter().map(|entry| (&entry.path, self.spans(entry)))
    }

    fn spans<'a>(&self, entry: &'a LazyEntry) -> &'a [ValueSpan<Symbol>] {
        entry.spans.get_or_init(|| {
            let stored = minicbor::decode::<StoredEntry>(&self.plain[entry.bytes.clone()]);
            let spans = stored.and_then(|stored| minicbor::decode(stored.spans));
            let mut spans: Vec<ValueSpan<Symbol>> = spans.unwrap_or_else(|_| vec![undecodable()]);
            spans.iter_mut().for_each(|span| quirks::amend(&entry.path, &mut span.value));
            spans
        })
    }
}

/// Stands for an entry with a variant that only a later versicode knows. It claims nothing.
fn undecodable() -> ValueSpan<Symbol> {
    let value = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
    ValueSpan { releases: 0..usize::MAX, value }
}
