//! How needs are stored: in tables of their own, so that other look-ups never unpack them.
//!
//! A table has an entry for each module, in blocks. Most releases only move a file's lines or
//! change a few, so an entry has each distinct fact once, in a *pool*. A release of the file is
//! then a list of steps, each to the next fact in the pool and to its line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use minicbor::bytes::{ByteSlice, ByteVec};
use minicbor::{Decode, Decoder, Encode};
use rustc_hash::FxHashMap;

use super::packing::{compress_each, decode, decompress, encode};
use super::spans::{self, ValueSpan};
use super::{ApiPath, FileFacts, Needs};

const BLOCK_BYTES: usize = 64 * 1024;

/// Each block of a table, with its first module and its bytes among the file's parts.
pub(super) type TableIndex = Vec<(ApiPath, Range<usize>)>;

#[derive(Default, Encode, Decode)]
pub(super) struct NeedsIndex {
    #[n(0)]
    pub(super) loading: TableIndex,
    #[n(1)]
    pub(super) routines: TableIndex,
    #[n(2)]
    pub(super) patches: TableIndex,
}

/// A block is a sequence of these, sorted by module.
#[derive(Encode, Decode)]
struct StoredModule<'a> {
    #[b(0)]
    module: &'a str,
    /// The encoded list of facts, each a byte string.
    #[b(1)]
    pool: &'a ByteSlice,
    /// The encoded spans, in each of which a [`StoredFile`] is a byte string.
    #[b(2)]
    spans: &'a ByteSlice,
}

#[derive(Encode, Decode)]
struct StoredFile {
    #[n(0)]
    is_package: bool,
    /// For each fact, how far its place in the pool is from the last one's, and then its line.
    #[n(1)]
    steps: Vec<i32>,
}

#[derive(Default)]
pub(super) struct NeedsWriter {
    loading: TableWriter,
    routines: TableWriter,
    patches: TableWriter,
}

impl NeedsWriter {
    pub(super) fn add(&mut self, needs: &Needs, release: usize) {
        self.loading.add(&needs.loading, release);
        self.routines.add(&needs.routines, release);
        self.patches.add(&needs.patches, release);
    }

    /// `append` adds a part to the file, and says where.
    pub(super) fn finish(
        self,
        level: i32,
        append: &mut impl FnMut(Vec<u8>) -> Range<usize>,
    ) -> NeedsIndex {
        let [loading, routines, patches] = [self.loading, self.routines, self.patches].map(|one| {
            let (firsts, blocks): (Vec<_>, Vec<_>) = one.blocks().into_iter().unzip();
            let parts = compress_each(&blocks, level, &[]).into_iter().map(&mut *append);
            firsts.into_iter().zip(parts).collect()
        });
        NeedsIndex { loading, routines, patches }
    }
}

#[derive(Default)]
struct TableWriter(BTreeMap<ApiPath, ModuleWriter>);

#[derive(Default)]
struct ModuleWriter {
    /// The place of each encoded fact.
    pool: FxHashMap<Vec<u8>, i32>,
    spans: Vec<ValueSpan<ByteVec>>,
}

impl TableWriter {
    fn add<T: Encode<()>>(&mut self, files: &BTreeMap<ApiPath, FileFacts<T>>, release: usize) {
        for (module, file) in files {
            let entry = self.0.entry(module.clone()).or_default();
            let (mut steps, mut last) = (Vec::new(), (0, 0));
            for (line, fact) in &file.lines {
                let unused = entry.pool.len() as i32;
                let next = (*entry.pool.entry(encode(fact)).or_insert(unused), *line as i32);
                steps.extend([next.0 - last.0, next.1 - last.1]);
                last = next;
            }
            let stored = encode(StoredFile { is_package: file.is_package, steps });
            spans::extend(&mut entry.spans, release..release + 1, &stored.into());
        }
    }

    fn blocks(self) -> Vec<(ApiPath, Vec<u8>)> {
        let mut blocks: Vec<(ApiPath, Vec<u8>)> = Vec::new();
        for (module, entry) in self.0 {
            let mut pool = Vec::from_iter(entry.pool);
            pool.sort_by_key(|(_, place)| *place);
            let pool = Vec::from_iter(pool.into_iter().map(|(fact, _)| ByteVec::from(fact)));
            let (pool, spans) = (encode(pool), encode(entry.spans));
            let stored = encode(StoredModule {
                module: module.as_str(),
                pool: pool.as_slice().into(),
                spans: spans.as_slice().into(),
            });
            match blocks.last_mut() {
                Some((_, block)) if block.len() < BLOCK_BYTES => block.extend(stored),
                _ => blocks.push((module, stored)),
            }
        }
        blocks
    }
}

/// A table that is open for look-ups. Each block is unpacked when it is first needed.
pub(super) struct NeedsTable {
    index: TableIndex,
    /// `None` stands for a block that can't be decoded.
    blocks: Vec<OnceLock<Option<TableBlock>>>,
}

struct TableBlock {
    plain: Vec<u8>,
    /// Where each module's entry starts.
    starts: FxHashMap<ApiPath, usize>,
}

impl TableBlock {
    fn new(plain: Vec<u8>) -> Option<Self> {
        let (mut decoder, mut starts) = (Decoder::new(&plain), FxHashMap::default());
        while decoder.position() < plain.len() {
            let start = decoder.position();
            starts.insert(ApiPath::new(decoder.decode::<StoredModule>().ok()?.module), start);
        }
        Some(Self { plain, starts })
    }

    fn facts<T: for<'b> Decode<'b, ()>>(
        &self,
        module: &str,
        release: usize,
    ) -> Option<FileFacts<T>> {
        let stored: StoredModule =
            minicbor::decode(&self.plain[*self.starts.get(module)?..]).ok()?;
        let all: Vec<ValueSpan<&ByteSlice>> = decode(stored.spans)?;
        let file: StoredFile = decode(spans::find(&all, release).0?.value)?;
        let pool: Vec<&ByteSlice> = decode(stored.pool)?;
        let (mut lines, mut place, mut line) = (Vec::new(), 0_usize, 0_u32);
        // A forged file could otherwise repeat a large fact without end.
        let mut is_taken = vec![false; pool.len()];
        for [to_place, to_line] in file.steps.as_chunks().0 {
            place = place.checked_add_signed(*to_place as isize)?;
            line = line.checked_add_signed(*to_line)?;
            if !std::mem::replace(is_taken.get_mut(place)?, true) {
                // A kind of fact that only a later versicode knows is left out.
                lines.extend(decode(pool[place]).map(|fact| (line, fact)));
            }
        }
        Some(FileFacts { is_package: file.is_package, lines })
    }
}

impl NeedsTable {
    pub(super) fn new(index: &TableIndex) -> Self {
        Self { blocks: index.iter().map(|_| OnceLock::new()).collect(), index: index.clone() }
    }

    /// `parts` is the file after its index.
    pub(super) fn get<T: for<'b> Decode<'b, ()>>(
        &self,
        parts: &[u8],
        module: &str,
        release: usize,
    ) -> Option<FileFacts<T>> {
        let number = self.index.partition_point(|(first, _)| first.as_str() <= module);
        self.block(parts, number.checked_sub(1)?)?.facts(module, release)
    }

    pub(super) fn all<T: for<'b> Decode<'b, ()>>(
        &self,
        parts: &[u8],
        release: usize,
    ) -> BTreeMap<ApiPath, FileFacts<T>> {
        let mut all = BTreeMap::new();
        for block in (0..self.blocks.len()).filter_map(|number| self.block(parts, number)) {
            for module in block.starts.keys() {
                all.extend(block.facts(module.as_str(), release).map(|one| (module.clone(), one)));
            }
        }
        all
    }

    fn block(&self, parts: &[u8], number: usize) -> Option<&TableBlock> {
        let unpack = || TableBlock::new(decompress(parts.get(self.index[number].1.clone())?)?);
        self.blocks[number].get_or_init(unpack).as_ref()
    }
}
