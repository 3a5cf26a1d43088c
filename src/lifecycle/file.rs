//! The stored form of a history: each path with its spans, in blocks that are decoded on demand.
//!
//! A file is the line `versicode-history <format version>`, the compressed length of the index as
//! four little-endian bytes, the index, and the blocks. Each is postcard inside zstd.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{ApiPath, Kind, Release, Surface, Symbol};

const MAGIC: &str = "versicode-history ";
/// postcard has no field names, so any change to a stored type needs a new major version.
const FORMAT_VERSION: semver::Version = semver::Version::new(1, 0, 0);
/// Small enough that one look-up decodes little, large enough to compress well.
const BLOCK_BYTES: usize = 128 * 1024;
const MAX_DECODED_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FormatError {
    #[error("it is not a history file, or it is damaged")]
    Corrupt,
    #[error("it has format {0}, and this versicode reads format {FORMAT_VERSION}")]
    OtherFormat(semver::Version),
}

/// A run of consecutive releases, by position, in which a symbol is unchanged.
#[derive(Serialize, Deserialize)]
struct Span {
    releases: Range<usize>,
    symbol: Symbol,
}

type Entry = (ApiPath, Vec<Span>);

#[derive(Default, Serialize, Deserialize)]
struct Index {
    distribution: String,
    releases: Vec<Release>,
    /// Each block's first path, and its place after the index.
    blocks: Vec<(ApiPath, Range<usize>)>,
    /// Every path at which any release defines a class, ordered by the class's name.
    classes: Vec<ApiPath>,
    assigned_names: BTreeSet<String>,
}

pub(crate) struct HistoryFile {
    index: Index,
    bytes: Cow<'static, [u8]>,
    blocks_start: usize,
    decoded: Vec<OnceLock<Option<Vec<Entry>>>>,
}

/// Compares consecutive releases, which must be added oldest first.
#[derive(Default)]
pub(crate) struct HistoryWriter {
    index: Index,
    spans: BTreeMap<ApiPath, Vec<Span>>,
}

impl HistoryWriter {
    pub(crate) fn add(&mut self, surface: Surface) {
        let position = self.index.releases.len();
        self.index.releases.push(surface.release);
        self.index.assigned_names.extend(surface.assigned_names);
        for (path, symbol) in surface.symbols {
            let spans = self.spans.entry(path).or_default();
            match spans.last_mut() {
                Some(last) if last.releases.end == position && last.symbol == symbol => {
                    last.releases.end += 1;
                }
                _ => spans.push(Span { releases: position..position + 1, symbol }),
            }
        }
    }

    pub(crate) fn finish(self, distribution: &str) -> Vec<u8> {
        let Self { mut index, spans } = self;
        index.distribution = distribution.to_owned();
        let is_class = |span: &Span| matches!(span.symbol.kind, Kind::Class(_));
        let classes = spans.iter().filter(|(_, spans)| spans.iter().any(is_class));
        index.classes = classes.map(|(path, _)| path.clone()).collect();
        index.classes.sort_by(|a, b| a.name().cmp(b.name()));
        // A lone release goes to a local cache, where speed matters more than size.
        let level = if index.releases.len() > 1 { 19 } else { 3 };

        let mut blocks = Vec::new();
        let mut entries = spans.into_iter().peekable();
        while let Some((first, _)) = entries.peek() {
            let first = first.clone();
            let (mut block, mut size) = (Vec::new(), 0);
            while let Some(entry) = entries.next_if(|_| size < BLOCK_BYTES) {
                size += serialize(&entry).len();
                block.push(entry);
            }
            let start = blocks.len();
            blocks.extend(pack(&block, level));
            index.blocks.push((first, start..blocks.len()));
        }
        let index = pack(&index, level);
        let head = format!("{MAGIC}{FORMAT_VERSION}\n");
        let length = (index.len() as u32).to_le_bytes();
        [head.as_bytes(), &length, &index, &blocks].concat()
    }
}

impl HistoryFile {
    /// Decodes the index alone.
    pub(crate) fn open(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, FormatError> {
        let bytes = bytes.into();
        let (version, rest) = split_head(&bytes).ok_or(FormatError::Corrupt)?;
        if version.major != FORMAT_VERSION.major {
            return Err(FormatError::OtherFormat(version));
        }
        let (length, rest) = rest.split_first_chunk().ok_or(FormatError::Corrupt)?;
        let (index, blocks) = rest
            .split_at_checked(u32::from_le_bytes(*length) as usize)
            .ok_or(FormatError::Corrupt)?;
        let index: Index = unpack(index).ok_or(FormatError::Corrupt)?;
        let end = index.blocks.last().map_or(0, |(_, place)| place.end);
        if end != blocks.len() {
            return Err(FormatError::Corrupt);
        }
        Ok(Self {
            blocks_start: bytes.len() - blocks.len(),
            decoded: index.blocks.iter().map(|_| OnceLock::new()).collect(),
            index,
            bytes,
        })
    }

    /// Tries every block, since a damaged one would read as a release without those names.
    pub(super) fn verified(self) -> Result<Self, FormatError> {
        let is_intact = |(_, place): &(ApiPath, Range<usize>)| {
            self.bytes[self.blocks_start..]
                .get(place.clone())
                .and_then(unpack::<Vec<Entry>>)
                .is_some()
        };
        if self.index.blocks.iter().all(is_intact) { Ok(self) } else { Err(FormatError::Corrupt) }
    }

    pub(crate) fn distribution(&self) -> &str {
        &self.index.distribution
    }

    pub(crate) fn releases(&self) -> &[Release] {
        &self.index.releases
    }

    pub(super) fn assigns(&self, name: &str) -> bool {
        self.index.assigned_names.contains(name)
    }

    pub(super) fn classes_named(&self, name: &str) -> impl Iterator<Item = &ApiPath> {
        let classes = &self.index.classes;
        let start = classes.partition_point(|path| path.name() < name);
        classes[start..].iter().take_while(move |path| path.name() == name)
    }

    pub(super) fn symbol(&self, release: usize, path: &ApiPath) -> Option<&Symbol> {
        let (found, spans) = self.entries_from(path.as_str()).next()?;
        (found == path).then(|| symbol_in(spans, release))?
    }

    pub(super) fn symbols_with_prefix(
        &self,
        release: usize,
        prefix: ApiPath,
    ) -> impl Iterator<Item = (&ApiPath, &Symbol)> {
        self.entries_from(prefix.as_str())
            .take_while(move |(path, _)| path.as_str().starts_with(prefix.as_str()))
            .filter_map(move |(path, spans)| Some((path, symbol_in(spans, release)?)))
    }

    /// The release at this position, as it was given to the writer.
    pub(crate) fn surface(&self, release: usize) -> Surface {
        let symbols = self.symbols_with_prefix(release, ApiPath::new(""));
        Surface {
            release: self.index.releases[release].clone(),
            symbols: symbols.map(|(p, s)| (p.clone(), s.clone())).collect(),
            assigned_names: self.index.assigned_names.clone(),
        }
    }

    fn entries_from(&self, start: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let blocks = &self.index.blocks;
        let first = blocks.partition_point(|(path, _)| path.as_str() <= start).saturating_sub(1);
        let entries = self.block(first);
        let skipped = entries.partition_point(|(path, _)| path.as_str() < start);
        let later = (first + 1..blocks.len()).flat_map(|number| self.block(number));
        entries[skipped..].iter().chain(later)
    }

    fn block(&self, number: usize) -> &[Entry] {
        let decode = || {
            let place = self.index.blocks[number].1.clone();
            unpack(self.bytes[self.blocks_start..].get(place)?)
        };
        let cell = self.decoded.get(number);
        cell.and_then(|cell| cell.get_or_init(decode).as_deref()).unwrap_or_default()
    }
}

fn symbol_in(spans: &[Span], release: usize) -> Option<&Symbol> {
    let span = spans.iter().find(|span| span.releases.contains(&release))?;
    Some(&span.symbol)
}

fn split_head(bytes: &[u8]) -> Option<(semver::Version, &[u8])> {
    let rest = bytes.strip_prefix(MAGIC.as_bytes())?;
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    let version = str::from_utf8(&rest[..end]).ok()?.parse().ok()?;
    Some((version, &rest[end + 1..]))
}

fn serialize(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the stored types have a postcard form")
}

fn pack(value: &impl Serialize, level: i32) -> Vec<u8> {
    zstd::bulk::compress(&serialize(value), level).expect("compressing in memory can't fail")
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok()??;
    let plain = zstd::bulk::decompress(bytes, size.min(MAX_DECODED_BYTES) as usize).ok()?;
    postcard::from_bytes(&plain).ok()
}
