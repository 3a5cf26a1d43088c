//! Turns the surfaces of a library's releases into the bytes of a history file.

use std::collections::{BTreeMap, BTreeSet};

use minicbor::Encode;
use minicbor::bytes::ByteVec;

use super::block::StoredEntry;
use super::layout::{FileIndex, assemble};
use super::needs_table::NeedsWriter;
use super::packing::{compress, compress_each, encode, train_dictionary};
use super::renames::{self, ReleaseView};
use super::shared_list::item_spans;
use super::spans::{self, ValueSpan};
use super::{ApiPath, BodyFacts, Kind, Release, Rename, Surface, Symbol};

/// The size of an unpacked block. It is small enough that one look-up unpacks little, and large
/// enough to compress well.
const BLOCK_BYTES: usize = 128 * 1024;
pub(super) const FAST_COMPRESSION: i32 = 3;
const BEST_COMPRESSION: i32 = 19;

type Spans<T> = BTreeMap<ApiPath, Vec<ValueSpan<T>>>;

/// All that a history file holds, decoded.
#[derive(Default)]
pub(super) struct HistoryContents {
    pub(super) releases: Vec<Release>,
    pub(super) symbols: Spans<Symbol>,
    pub(super) assigned_names: BTreeSet<String>,
    pub(super) renames: Vec<Rename>,
    pub(super) bodies: Spans<BodyFacts>,
    pub(super) needs: NeedsWriter,
}

/// Builds a history file from releases, which must be added oldest first. A symbol that stays the
/// same is stored once (run-length encoding).
#[derive(Default)]
pub(crate) struct HistoryWriter {
    contents: HistoryContents,
    previous: Option<Surface>,
}

impl HistoryWriter {
    pub(crate) fn add(&mut self, surface: Surface) {
        let all = &mut self.contents;
        let position = all.releases.len();
        all.releases.push(surface.release.clone());
        all.assigned_names.extend(surface.assigned_names.iter().cloned());
        extend_spans(&mut all.symbols, &surface.symbols, position);
        extend_spans(&mut all.bodies, &surface.bodies, position);
        all.needs.add(&surface.needs, position);
        let side = ReleaseView { symbols: &surface, bodies: &surface.bodies };
        all.renames.extend(renames::within(side));
        if let Some(previous) = &self.previous {
            let before = ReleaseView { symbols: previous, bodies: &previous.bodies };
            all.renames.extend(renames::between(before, side));
        }
        self.previous = Some(surface);
    }

    pub(crate) fn finish(self, distribution: &str) -> Vec<u8> {
        // A lone release goes to a local cache, where speed matters more than size.
        let level =
            if self.contents.releases.len() > 1 { BEST_COMPRESSION } else { FAST_COMPRESSION };
        self.contents.write(distribution, level)
    }
}

impl HistoryContents {
    pub(super) fn write(self, distribution: &str, level: i32) -> Vec<u8> {
        let (first_paths, blocks): (Vec<_>, Vec<_>) = self.blocks().into_iter().unzip();
        let dictionary = if level > FAST_COMPRESSION { train_dictionary(&blocks) } else { None };
        let blocks = compress_each(&blocks, level, dictionary.as_deref().unwrap_or_default());

        let Self { releases, symbols, assigned_names, renames, needs, .. } = self;
        let is_class = |span: &ValueSpan<Symbol>| matches!(span.value.kind, Kind::Class(_));
        let classes = symbols.iter().filter(|(_, spans)| spans.iter().any(is_class));
        let mut classes: Vec<_> = classes.map(|(path, _)| path).collect();
        classes.sort_by(|a, b| a.name().cmp(b.name()));
        let requires = (releases.iter().enumerate())
            .map(|(at, release)| ValueSpan { releases: at..at + 1, value: &release.requires });
        let requirements = encode(item_spans(requires)).into();

        let mut parts = Vec::new();
        let mut append = |packed: Vec<u8>| {
            parts.extend(&packed);
            parts.len() - packed.len()..parts.len()
        };
        let index = FileIndex {
            distribution: distribution.to_owned(),
            releases,
            requirements,
            dictionary: dictionary.map(|plain| append(compress(&plain, level))),
            blocks: first_paths.into_iter().zip(blocks.into_iter().map(&mut append)).collect(),
            classes: append(pack(&classes, level)),
            assigned_names: append(pack(&assigned_names, level)),
            renames: append(pack(renames::distinct(renames), level)),
            needs: needs.finish(level, &mut append),
        };
        assemble(&pack(&index, level), &parts)
    }

    /// The encoded blocks, each with its first path.
    fn blocks(&self) -> Vec<(ApiPath, Vec<u8>)> {
        let mut blocks: Vec<(ApiPath, Vec<u8>)> = Vec::new();
        let mut previous = "";
        for path in BTreeSet::from_iter(self.symbols.keys().chain(self.bodies.keys())) {
            let entry = self.entry(path, previous);
            match blocks.last_mut() {
                // A huge entry starts a block, so that a look-up of its neighbours doesn't unpack it.
                Some((_, block)) if block.len().max(entry.len()) < BLOCK_BYTES => {
                    block.extend(entry);
                }
                _ => blocks.push((path.clone(), self.entry(path, ""))),
            }
            previous = path.as_str();
        }
        blocks
    }

    fn entry(&self, path: &ApiPath, previous: &str) -> Vec<u8> {
        let symbols = self.symbols.get(path).map_or(&[][..], Vec::as_slice);
        let subclasses = item_spans(symbols.iter().filter_map(|span| match &span.value.kind {
            Kind::Class(class) => Some(span.map(|_| &class.subclasses)),
            _ => None,
        }));
        let subclasses = (!subclasses.is_empty()).then(|| encode(subclasses));
        let symbols = symbols.iter().map(|span| span.map(|one| ByteVec::from(encode(one))));
        let symbols = encode(Vec::from_iter(symbols));
        let bodies = self.bodies.get(path).map(encode);

        let path = path.as_str();
        let same = path.bytes().zip(previous.bytes()).take_while(|(a, b)| a == b).count();
        let shared = path.floor_char_boundary(same.min(u8::MAX.into()));
        encode(StoredEntry {
            shared: shared as u8,
            rest_of_path: &path[shared..],
            symbols: symbols.as_slice().into(),
            bodies: bodies.as_deref().map(Into::into),
            subclasses: subclasses.as_deref().map(Into::into),
        })
    }
}

fn pack(value: impl Encode<()>, level: i32) -> Vec<u8> {
    compress(&encode(value), level)
}

fn extend_spans<T: Clone + PartialEq>(
    all: &mut Spans<T>,
    values: &BTreeMap<ApiPath, T>,
    position: usize,
) {
    for (path, value) in values {
        spans::extend(all.entry(path.clone()).or_default(), position..position + 1, value);
    }
}
