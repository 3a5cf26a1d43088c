//! A history file that is open for look-ups. Each part is unpacked when it is first needed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use minicbor::Decode;

use super::block::Block;
use super::layout::{self, FORMAT_VERSION, FileIndex, PartRange, PathEntry, ValueSpan};
use super::renames::{self, ReleaseView};
use super::{
    ApiPath, Bodies, BodyFacts, FormatError, Release, Rename, Surface, Symbol, Symbols, format1,
    packing,
};
use crate::source::Digest;

/// One or more releases of a library.
pub(crate) struct HistoryFile {
    index: FileIndex,
    bytes: Cow<'static, [u8]>,
    parts_start: usize,
    blocks: Vec<OnceLock<Block>>,
    classes: OnceLock<Vec<ApiPath>>,
    assigned_names: OnceLock<BTreeSet<String>>,
    bodies: OnceLock<Vec<PathEntry<BodyFacts>>>,
}

/// One release in a history file, by its index.
struct ReleaseIn<'a>(&'a HistoryFile, usize);

impl Symbols for ReleaseIn<'_> {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        self.0.symbol(self.1, path)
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
        // A damaged block would read as a release without those names.
        if !is_bundled && !layout::is_intact(&bytes) {
            return Err(FormatError::Corrupt);
        }
        let (index, parts) = layout::split_by_length(rest).ok_or(FormatError::Corrupt)?;
        if !packing::fit([index], &bytes) {
            return Err(FormatError::UnpacksTooFar);
        }
        let mut index: FileIndex = unpack(index).ok_or(FormatError::Corrupt)?;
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
            bodies: OnceLock::new(),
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
        let mut parts = Vec::new();
        for part in self.index.parts() {
            let plain = packing::decompress(&self.bytes[self.parts_start..][part.clone()]);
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

    pub(super) fn symbol(&self, release: usize, path: &ApiPath) -> Option<&Symbol> {
        value_in(self.block(self.block_of(path.as_str()))?.get(path)?, release)
    }

    pub(super) fn symbols_with_prefix(
        &self,
        release: usize,
        prefix: ApiPath,
    ) -> impl Iterator<Item = (&ApiPath, &Symbol)> {
        let first = self.block_of(prefix.as_str());
        let later = self.index.blocks.iter().skip(first + 1);
        let more = later.take_while(|(path, _)| path.as_str().starts_with(prefix.as_str())).count();
        (first..=first + more)
            .filter_map(|number| self.block(number))
            .flat_map(move |block| block.with_prefix(prefix.as_str()))
            .filter_map(move |(path, spans)| Some((path, value_in(spans, release)?)))
    }

    /// The renames that the file's own releases show.
    pub(super) fn renames(&self) -> Vec<Rename> {
        self.decode(&self.index.renames)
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
        let decode =
            || self.index.bodies.iter().flat_map(|part| self.decode::<Vec<_>>(part)).collect();
        (self.bodies.get_or_init(decode).iter())
            .filter_map(|(path, spans)| Some((path.clone(), value_in(spans, release)?.clone())))
            .collect()
    }

    /// The release at this position, as it was given to the writer.
    pub(crate) fn surface(&self, release: usize) -> Surface {
        let symbols = self.symbols_with_prefix(release, ApiPath::new(""));
        Surface {
            release: self.index.releases[release].clone(),
            symbols: symbols.map(|(p, s)| (p.clone(), s.clone())).collect(),
            assigned_names: self.assigned_names().clone(),
            bodies: self.bodies(release),
        }
    }

    fn block_of(&self, path: &str) -> usize {
        self.index.blocks.partition_point(|(first, _)| first.as_str() <= path).saturating_sub(1)
    }

    fn block(&self, number: usize) -> Option<&Block> {
        let unpack = || packing::decompress(self.part(&self.index.blocks[number].1));
        Some(self.blocks.get(number)?.get_or_init(|| Block::new(unpack().unwrap_or_default())))
    }

    fn part(&self, range: &PartRange) -> &[u8] {
        &self.bytes[self.parts_start..][range.clone()]
    }

    fn decode<T: for<'b> Decode<'b, ()> + Default>(&self, range: &PartRange) -> T {
        unpack(self.part(range)).unwrap_or_default()
    }
}

fn unpack<T: for<'b> Decode<'b, ()>>(part: &[u8]) -> Option<T> {
    minicbor::decode(&packing::decompress(part)?).ok()
}

fn value_in<T>(spans: &[ValueSpan<T>], release: usize) -> Option<&T> {
    let span = spans.get(spans.partition_point(|span| span.releases.end <= release))?;
    span.releases.contains(&release).then_some(&span.value)
}
