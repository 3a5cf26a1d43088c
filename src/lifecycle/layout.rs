//! How the parts of a history are laid out in its file.
//!
//! A file has these, in order:
//!
//! 1. The line `versicode-history <format version>`.
//! 2. The index, after its length in four little-endian bytes.
//! 3. The other parts. The index says where each is.
//! 4. A checksum of all that: XXH3, in eight little-endian bytes.
//!
//! The index and each part are CBOR inside zstd. The blocks of a large file share a zstd
//! dictionary.

use std::ops::Range;

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};
use xxhash_rust::xxh3::xxh3_64;

use super::needs_table::NeedsIndex;
use super::packing::{GROWTH_LIMIT, PART_LIMIT_MB};
use super::{ApiPath, Release};

const MAGIC: &str = "versicode-history ";
/// A new field or variant needs only a new minor version, since a reader skips what it doesn't
/// know.
pub(super) const FORMAT_VERSION: semver::Version = semver::Version::new(2, 1, 0);

#[derive(Debug, thiserror::Error)]
pub(crate) enum FormatError {
    #[error("it is not a history file, or it is damaged")]
    Corrupt,
    #[error("it has format {0}, and this versicode reads formats 1 and 2")]
    OtherFormat(semver::Version),
    #[error(
        "it unpacks to more than the limit of {GROWTH_LIMIT} times its size, \
         or {PART_LIMIT_MB} MB a part"
    )]
    UnpacksTooFar,
}

/// The bytes of a part, counted from the end of the index.
pub(super) type PartRange = Range<usize>;

#[derive(Encode, Decode)]
pub(super) struct FileIndex {
    #[n(0)]
    pub(super) distribution: String,
    #[n(1)]
    pub(super) releases: Vec<Release>,
    /// Each block of symbols, with its first path.
    #[n(2)]
    pub(super) blocks: Vec<(ApiPath, PartRange)>,
    /// Every path at which any release defines a class, ordered by the class's name.
    #[n(3)]
    pub(super) classes: PartRange,
    #[n(4)]
    pub(super) assigned_names: PartRange,
    #[n(5)]
    pub(super) renames: PartRange,
    /// The encoded spans of each requirement, which the releases don't have themselves.
    #[n(6)]
    pub(super) requirements: ByteVec,
    #[n(7)]
    pub(super) dictionary: Option<PartRange>,
    #[cbor(n(8), default)]
    pub(super) needs: NeedsIndex,
}

impl FileIndex {
    pub(super) fn parts(&mut self) -> impl Iterator<Item = &mut PartRange> {
        let NeedsIndex { loading, routines, patches } = &mut self.needs;
        let tables = [&mut self.blocks, loading, routines, patches];
        let blocks = tables.into_iter().flatten().map(|(_, part)| part);
        let others = [&mut self.classes, &mut self.assigned_names, &mut self.renames];
        blocks.chain(others).chain(&mut self.dictionary)
    }
}

pub(super) fn assemble(index: &[u8], parts: &[u8]) -> Vec<u8> {
    let head = format!("{MAGIC}{FORMAT_VERSION}\n");
    let length = (index.len() as u32).to_le_bytes();
    let mut bytes = [head.as_bytes(), &length, index, parts].concat();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// The last bytes of a file, which stand for all of it.
pub(super) fn checksum(file: &[u8]) -> &[u8] {
    file.last_chunk::<8>().map_or(&[], |checksum| checksum)
}

pub(super) fn is_intact(file: &[u8]) -> bool {
    (file.split_last_chunk()).is_some_and(|(content, sum)| xxh3_64(content).to_le_bytes() == *sum)
}

pub(super) fn split_by_length(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}

pub(super) fn split_head(bytes: &[u8]) -> Option<(semver::Version, &[u8])> {
    let rest = bytes.strip_prefix(MAGIC.as_bytes())?;
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    let version = str::from_utf8(&rest[..end]).ok()?.parse().ok()?;
    Some((version, &rest[end + 1..]))
}
