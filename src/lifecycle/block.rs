//! One unpacked block of a history, whose symbols are decoded one by one.
//!
//! Code uses few of a block's names, in few of their releases, and a decoded symbol takes many
//! times its bytes.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use minicbor::bytes::ByteSlice;
use minicbor::{Decode, Decoder, Encode};
use rustc_hash::FxHashMap;

use super::packing::decode;
use super::spans::{self, ValueSpan};
use super::{ApiPath, BodyFacts, Kind, SharedList, Status, Symbol, Type, quirks};

/// No block that we write comes near this, and a decoded path may take 50 times its bytes.
const MAX_ENTRIES: usize = 1 << 16;

/// Stands for a symbol with a variant that only a later versicode knows. It claims nothing.
pub(super) static UNDECODABLE: LazyLock<Symbol> =
    LazyLock::new(|| Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) });

/// A block is a sequence of these, sorted by path. A byte string has its length, so that a reader
/// can step over it.
#[derive(Encode, Decode)]
pub(super) struct StoredEntry<'a> {
    /// How many bytes of the path are those of the entry before (front coding).
    #[n(0)]
    pub(super) shared: u8,
    #[b(1)]
    pub(super) rest_of_path: &'a str,
    /// The encoded spans, in each of which the symbol is a byte string again.
    #[b(2)]
    pub(super) symbols: &'a ByteSlice,
    /// The encoded spans of the definition's code.
    #[b(3)]
    pub(super) bodies: Option<&'a ByteSlice>,
    /// The encoded spans of each subclass.
    #[b(4)]
    pub(super) subclasses: Option<&'a ByteSlice>,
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
    /// Where its [`StoredEntry`] starts in the block.
    start: usize,
    /// `None` if the spans can't be decoded.
    spans: OnceLock<Option<Box<EntrySpans>>>,
}

struct EntrySpans {
    symbols: Vec<ValueSpan<LazySymbol>>,
    subclasses: SharedList<ApiPath>,
}

struct LazySymbol {
    /// Where it is in the block.
    bytes: Range<usize>,
    decoded: OnceLock<Box<Symbol>>,
}

/// What a file has at one path, in all its releases.
#[derive(Clone, Copy)]
pub(super) struct PathEntry<'a> {
    plain: &'a [u8],
    lazy: &'a LazyEntry,
}

impl Block {
    /// `None` unless all of it is entries.
    pub(super) fn new(plain: Vec<u8>) -> Option<Self> {
        let (mut decoder, mut entries, mut path) = (Decoder::new(&plain), vec![], String::new());
        while decoder.position() < plain.len() {
            let start = decoder.position();
            let StoredEntry { shared, rest_of_path, .. } = decoder.decode().ok()?;
            if !path.is_char_boundary(shared.into()) || entries.len() == MAX_ENTRIES {
                return None;
            }
            path.replace_range(usize::from(shared).., rest_of_path);
            entries.push(LazyEntry { path: ApiPath::new(&*path), start, spans: OnceLock::new() });
        }
        let positions = entries.iter().map(|entry| entry.path.clone()).zip(0..).collect();
        Some(Self { plain, entries, positions })
    }

    pub(super) fn get(&self, path: &ApiPath) -> Option<PathEntry<'_>> {
        let lazy = &self.entries[*self.positions.get(path)? as usize];
        Some(PathEntry { plain: &self.plain, lazy })
    }

    pub(super) fn with_prefix(
        &self,
        prefix: &str,
    ) -> impl Iterator<Item = PathEntry<'_>> + use<'_> {
        let first = self.entries.partition_point(|entry| entry.path.as_str() < prefix);
        let later = &self.entries[first..];
        let count = later.partition_point(|entry| entry.path.as_str().starts_with(prefix));
        later[..count].iter().map(|lazy| PathEntry { plain: &self.plain, lazy })
    }

    #[cfg(test)]
    pub(super) fn decoded_symbols(&self) -> usize {
        let opened = self.entries.iter().filter_map(|entry| entry.spans.get()?.as_ref());
        let spans = opened.flat_map(|spans| &spans.symbols);
        spans.filter(|span| span.value.decoded.get().is_some()).count()
    }
}

impl<'a> PathEntry<'a> {
    pub(super) fn path(self) -> &'a ApiPath {
        &self.lazy.path
    }

    /// The symbol of one release, and the releases around it that have the same.
    pub(super) fn symbol(self, release: usize) -> (Option<&'a Symbol>, Range<usize>) {
        let Some(all) = self.spans() else { return (Some(&UNDECODABLE), 0..usize::MAX) };
        let (span, releases) = spans::find(&all.symbols, release);
        let Some(ValueSpan { value: lazy, .. }) = span else { return (None, releases) };
        let symbol = lazy.decoded.get_or_init(|| {
            let decoded = decode(&self.plain[lazy.bytes.clone()]);
            let mut symbol = decoded.unwrap_or_else(|| UNDECODABLE.clone());
            if let Kind::Class(class) = &mut symbol.kind {
                class.subclasses = all.subclasses.at(release);
            }
            quirks::amend(self.path(), &mut symbol);
            Box::new(symbol)
        });
        (Some(symbol), releases)
    }

    /// Whether any release has a symbol here. A path may have only a body.
    pub(super) fn has_symbol(self) -> bool {
        self.spans().is_none_or(|all| !all.symbols.is_empty())
    }

    pub(super) fn body(self, release: usize) -> Option<BodyFacts> {
        let all: Vec<ValueSpan<BodyFacts>> = decode(self.stored()?.bodies?)?;
        Some(spans::find(&all, release).0?.value.clone())
    }

    fn stored(self) -> Option<StoredEntry<'a>> {
        minicbor::decode(&self.plain[self.lazy.start..]).ok()
    }

    fn spans(self) -> Option<&'a EntrySpans> {
        let lazy = |bytes: &&ByteSlice| {
            let start = bytes.as_ptr().addr() - self.plain.as_ptr().addr();
            LazySymbol { bytes: start..start + bytes.len(), decoded: OnceLock::new() }
        };
        let open = || {
            let stored = self.stored()?;
            let symbols: Vec<ValueSpan<&ByteSlice>> = decode(stored.symbols)?;
            Some(Box::new(EntrySpans {
                symbols: symbols.iter().map(|span| span.map(lazy)).collect(),
                subclasses: stored
                    .subclasses
                    .map(|all| SharedList::stored(all))
                    .unwrap_or_default(),
            }))
        };
        self.lazy.spans.get_or_init(open).as_deref()
    }
}
