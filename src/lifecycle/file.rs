//! A history file that is open for look-ups. Each part is unpacked when it is first needed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use minicbor::Decode;

use super::block::{Block, PathEntry, UNDECODABLE};
use super::layout::{self, FORMAT_VERSION, FileIndex, PartRange};
use super::needs_table::NeedsTable;
use super::renames::{self, ReleaseView};
use super::{
    ApiPath, Bodies, FileFacts, FormatError, Need, Needs, Release, Rename, Routine, SharedList,
    Surface, Symbol, Symbols, format1, packing,
};
use crate::source::Digest;

/// One or more releases of a library.
pub(crate) struct HistoryFile {
    index: FileIndex,
    bytes: Cow<'static, [u8]>,
    parts_start: usize,
    dictionary: OnceLock<Vec<u8>>,
    /// `None` stands for a block that can't be decoded.
    blocks: Vec<OnceLock<Option<Block>>>,
    classes: OnceLock<Vec<ApiPath>>,
    assigned_names: OnceLock<BTreeSet<String>>,
    loading: NeedsTable,
    routines: NeedsTable,
    patches: NeedsTable,
}

/// One release in a history file, by its index.
struct ReleaseIn<'a>(&'a HistoryFile, usize);

impl Symbols for ReleaseIn<'_> {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        self.0.symbol(self.1, path).0
    }
}

impl HistoryFile {
    /// Checks the file's checksum and size limits, and decodes only its index.
    pub(crate) fn open(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, FormatError> {
        let bytes = bytes.into();
        let (version, rest) = layout::split_head(&bytes).ok_or(FormatError::Corrupt)?;
        if version.major == 1 {
            return Self::open(format1::convert(rest)?);
        }
        if version.major != FORMAT_VERSION.major {
            return Err(FormatError::OtherFormat(version));
        }
        // The bundled files are our own, and looking at all of one would page it in.
        let is_bundled = matches!(bytes, Cow::Borrowed(_));
        if !is_bundled && !layout::is_intact(&bytes) {
            return Err(FormatError::Corrupt);
        }
        let (index, parts) = layout::split_by_length(rest).ok_or(FormatError::Corrupt)?;
        if !packing::fit([index], &bytes) {
            return Err(FormatError::UnpacksTooFar);
        }
        let mut index: FileIndex = unpack(index).ok_or(FormatError::Corrupt)?;
        let requirements = SharedList::stored(&std::mem::take(&mut *index.requirements));
        for (at, release) in index.releases.iter_mut().enumerate() {
            release.requires = requirements.at(at);
        }
        let each: Option<Vec<_>> = index.parts().map(|part| parts.get(part.clone())).collect();
        let each = each.ok_or(FormatError::Corrupt)?;
        if !is_bundled && !packing::fit(each, &bytes) {
            return Err(FormatError::UnpacksTooFar);
        }
        Ok(Self {
            parts_start: bytes.len() - parts.len(),
            blocks: index.blocks.iter().map(|_| OnceLock::new()).collect(),
            classes: OnceLock::new(),
            assigned_names: OnceLock::new(),
            dictionary: OnceLock::new(),
            loading: NeedsTable::new(&index.needs.loading),
            routines: NeedsTable::new(&index.needs.routines),
            patches: NeedsTable::new(&index.needs.patches),
            index,
            bytes,
        })
    }

    /// The file's bytes after `tamper` has changed each unpacked part. The fuzzer uses this to get
    /// past the compression and the checksum.
    #[cfg(feature = "internals")]
    pub(crate) fn tampered(mut self, mut tamper: impl FnMut(&mut Vec<u8>)) -> Vec<u8> {
        let mut repack = |mut plain: Vec<u8>| {
            tamper(&mut plain);
            packing::compress(&plain, 1)
        };
        let (dictionary, mut parts) = (self.dictionary().to_vec(), Vec::new());
        self.index.dictionary = None;
        for part in self.index.parts() {
            let packed = &self.bytes[self.parts_start..][part.clone()];
            let plain = packing::decompress_with(packed, &dictionary);
            let start = parts.len();
            parts.extend(repack(plain.unwrap_or_default()));
            *part = start..parts.len();
        }
        layout::assemble(&repack(packing::encode(&self.index)), &parts)
    }

    pub(crate) fn distribution(&self) -> &str {
        &self.index.distribution
    }

    pub(super) fn digest(&self) -> Digest {
        Digest::of(layout::checksum(&self.bytes))
    }

    pub(crate) fn releases(&self) -> &[Release] {
        &self.index.releases
    }

    pub(super) fn assigns(&self, name: &str) -> bool {
        self.assigned_names().contains(name)
    }

    fn assigned_names(&self) -> &BTreeSet<String> {
        self.assigned_names.get_or_init(|| self.decode(&self.index.assigned_names))
    }

    pub(super) fn classes_named(&self, name: &str) -> impl Iterator<Item = &ApiPath> {
        let classes = self.classes.get_or_init(|| self.decode(&self.index.classes));
        let start = classes.partition_point(|path| path.name() < name);
        classes[start..].iter().take_while(move |path| path.name() == name)
    }

    /// The symbol of one release, and the releases around it that have the same.
    pub(super) fn symbol(&self, release: usize, path: &ApiPath) -> (Option<&Symbol>, Range<usize>) {
        let number = self.block_of(path.as_str());
        match self.block(number).map(|block| block.get(path)) {
            Some(Some(entry)) => entry.symbol(release),
            None if number < self.blocks.len() => (Some(&UNDECODABLE), 0..usize::MAX),
            _ => (None, 0..usize::MAX),
        }
    }

    pub(super) fn with_prefix(&self, prefix: ApiPath) -> impl Iterator<Item = PathEntry<'_>> {
        let first = self.block_of(prefix.as_str());
        let later = self.index.blocks.iter().skip(first + 1);
        let more = later.take_while(|(path, _)| path.as_str().starts_with(prefix.as_str())).count();
        (first..=first + more)
            .filter_map(|number| self.block(number))
            .flat_map(move |block| block.with_prefix(prefix.as_str()))
    }

    /// The renames that the file's own releases show.
    pub(super) fn renames(&self) -> Vec<Rename> {
        let plain = packing::decompress(self.part(&self.index.renames)).unwrap_or_default();
        packing::decode_known(&plain).unwrap_or_default()
    }

    /// The renames between one of this file's releases and the next release, which another file
    /// has.
    pub(super) fn renames_towards(&self, release: usize, next: (&Self, usize)) -> Vec<Rename> {
        renames::between(
            ReleaseView { symbols: &ReleaseIn(self, release), bodies: &self.bodies(release) },
            ReleaseView { symbols: &ReleaseIn(next.0, next.1), bodies: &next.0.bodies(next.1) },
        )
    }

    fn bodies(&self, release: usize) -> Bodies {
        let entries = self.with_prefix(ApiPath::new(""));
        entries.filter_map(|entry| Some((entry.path().clone(), entry.body(release)?))).collect()
    }

    /// The release at this position, as it was given to the writer.
    pub(crate) fn surface(&self, release: usize) -> Surface {
        let symbol =
            |entry: PathEntry| Some((entry.path().clone(), entry.symbol(release).0?.clone()));
        Surface {
            release: self.index.releases[release].clone(),
            symbols: self.with_prefix(ApiPath::new("")).filter_map(symbol).collect(),
            assigned_names: self.assigned_names().clone(),
            bodies: self.bodies(release),
            needs: Needs {
                loading: self.loading.all(self.parts(), release),
                routines: self.routines.all(self.parts(), release),
                patches: self.patches.all(self.parts(), release),
            },
        }
    }

    pub(super) fn loading(&self, release: usize, module: &str) -> Option<FileFacts<Need>> {
        self.loading.get(self.parts(), module, release)
    }

    pub(super) fn routines(&self, release: usize, module: &str) -> Option<FileFacts<Routine>> {
        self.routines.get(self.parts(), module, release)
    }

    pub(super) fn patches(&self, release: usize, top_level: &str) -> Option<FileFacts<String>> {
        self.patches.get(self.parts(), top_level, release)
    }

    fn parts(&self) -> &[u8] {
        &self.bytes[self.parts_start..]
    }

    fn block_of(&self, path: &str) -> usize {
        self.index.blocks.partition_point(|(first, _)| first.as_str() <= path).saturating_sub(1)
    }

    fn block(&self, number: usize) -> Option<&Block> {
        let unpack = || {
            let packed = self.part(&self.index.blocks[number].1);
            Block::new(packing::decompress_with(packed, self.dictionary())?)
        };
        self.blocks.get(number)?.get_or_init(unpack).as_ref()
    }

    fn dictionary(&self) -> &[u8] {
        let unpack = || packing::decompress(self.part(self.index.dictionary.as_ref()?));
        self.dictionary.get_or_init(|| unpack().unwrap_or_default())
    }

    /// How many blocks were unpacked so far, and how many symbols were decoded.
    #[cfg(test)]
    pub(super) fn work_done(&self) -> (usize, usize) {
        let blocks = Vec::from_iter(self.blocks.iter().filter_map(|block| block.get()?.as_ref()));
        (blocks.len(), blocks.into_iter().map(Block::decoded_symbols).sum())
    }

    fn part(&self, range: &PartRange) -> &[u8] {
        &self.parts()[range.clone()]
    }

    fn decode<T: for<'b> Decode<'b, ()> + Default>(&self, range: &PartRange) -> T {
        unpack(self.part(range)).unwrap_or_default()
    }
}

fn unpack<T: for<'b> Decode<'b, ()>>(part: &[u8]) -> Option<T> {
    packing::decode(&packing::decompress(part)?)
}
