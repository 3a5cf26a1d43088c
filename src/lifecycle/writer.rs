//! Turns the surfaces of a library's releases into the bytes of a history file.

use std::collections::{BTreeMap, BTreeSet};

use minicbor::Encode;
use rayon::prelude::*;

use super::block::StoredEntry;
use super::layout::{FileIndex, ValueSpan, assemble};
use super::packing::{compress, encode};
use super::renames::{self, ReleaseView};
use super::{ApiPath, BodyFacts, Kind, Release, Rename, Surface, Symbol};

/// The size of an unpacked block. It is small enough that one look-up unpacks little, and large
/// enough to compress well.
const BLOCK_BYTES: usize = 128 * 1024;
/// Bodies are read all at once. They are only split to stay within the limit on a part.
const BODIES_PER_PART: usize = 50_000;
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
        let Self { releases, symbols, assigned_names, renames, bodies } = self;
        let is_class = |span: &ValueSpan<Symbol>| matches!(span.value.kind, Kind::Class(_));
        let classes = symbols.iter().filter(|(_, spans)| spans.iter().any(is_class));
        let mut classes: Vec<_> = classes.map(|(path, _)| path).collect();
        classes.sort_by(|a, b| a.name().cmp(b.name()));

        let mut parts = Vec::new();
        let mut append = |packed: Vec<u8>| {
            parts.extend(&packed);
            parts.len() - packed.len()..parts.len()
        };
        let blocks = blocks(&symbols).into_par_iter();
        let blocks: Vec<_> =
            blocks.map(|(first, plain)| (first, compress(&plain, level))).collect();
        let bodies = Vec::from_iter(bodies);
        let index = FileIndex {
            distribution: distribution.to_owned(),
            releases,
            blocks: blocks.into_iter().map(|(first, packed)| (first, append(packed))).collect(),
            classes: append(pack(&classes, level)),
            assigned_names: append(pack(&assigned_names, level)),
            renames: append(pack(&renames::distinct(renames), level)),
            bodies: bodies.chunks(BODIES_PER_PART).map(|some| append(pack(some, level))).collect(),
        };
        assemble(&pack(&index, level), &parts)
    }
}

fn pack(value: impl Encode<()>, level: i32) -> Vec<u8> {
    compress(&encode(value), level)
}

/// The encoded blocks, each with its first path.
fn blocks(symbols: &Spans<Symbol>) -> Vec<(ApiPath, Vec<u8>)> {
    let mut blocks: Vec<(ApiPath, Vec<u8>)> = Vec::new();
    for (path, spans) in symbols {
        let entry = encode(StoredEntry { path: path.as_str(), spans: &encode(spans) });
        match blocks.last_mut() {
            Some((_, block)) if block.len() < BLOCK_BYTES => block.extend(entry),
            _ => blocks.push((path.clone(), entry)),
        }
    }
    blocks
}

fn extend_spans<T: Clone + PartialEq>(
    all: &mut Spans<T>,
    values: &BTreeMap<ApiPath, T>,
    position: usize,
) {
    for (path, value) in values {
        let spans = all.entry(path.clone()).or_default();
        match spans.last_mut() {
            Some(last) if last.releases.end == position && last.value == *value => {
                last.releases.end += 1;
            }
            _ => spans.push(ValueSpan { releases: position..position + 1, value: value.clone() }),
        }
    }
}
