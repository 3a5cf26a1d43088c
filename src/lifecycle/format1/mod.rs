//! Converts a history of format 1, which teams may still have, to the current format.
//!
//! After its first line, such a file has an index and blocks of paths. An appendix may follow: the
//! renames, and the bodies that they were found from. The index and the two parts of the appendix
//! come after their lengths. Each is postcard inside zstd.

mod stored;

use std::collections::BTreeSet;
use std::ops::Range;

use postcard::de_flavors::{Flavor, Slice};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::layout::split_by_length;
use super::spans::ValueSpan;
use super::writer::{FAST_COMPRESSION, HistoryContents};
use super::{ApiPath, FormatError, packing};
use stored::converted;

/// The stack that decoding may use. It is enough for types that are nested a hundred deep, even in
/// a build without optimisation.
const STACK_BYTES: usize = 512 << 10;

#[derive(Deserialize)]
struct Index {
    distribution: String,
    releases: Vec<stored::Release>,
    /// Each block's first path, and its place after the index.
    blocks: Vec<(ApiPath, Range<usize>)>,
    _classes: Vec<ApiPath>,
    assigned_names: BTreeSet<String>,
}

/// `content` is the file without its first line.
pub(super) fn convert(content: &[u8]) -> Result<Vec<u8>, FormatError> {
    let (distribution, contents) = contents(content)?;
    Ok(contents.write(&distribution, FAST_COMPRESSION))
}

/// The distribution's name, and all that the file has of it.
pub(super) fn contents(content: &[u8]) -> Result<(String, HistoryContents), FormatError> {
    let (index, rest) = split_by_length(content).ok_or(FormatError::Corrupt)?;
    if !packing::fit([index], content) {
        return Err(FormatError::UnpacksTooFar);
    }
    let index: Index = unpack(index)?;
    let blocks = index.blocks.iter().map(|(_, place)| rest.get(place.clone()));
    let blocks: Vec<_> = blocks.collect::<Option<_>>().ok_or(FormatError::Corrupt)?;
    let appendix = match &rest[index.blocks.last().map_or(0, |(_, place)| place.end)..] {
        [] => None,
        bytes => Some(split_appendix(bytes).ok_or(FormatError::Corrupt)?),
    };
    if !packing::fit(blocks.iter().copied().chain(appendix.into_iter().flatten()), content) {
        return Err(FormatError::UnpacksTooFar);
    }

    let mut contents = HistoryContents {
        releases: converted(index.releases),
        assigned_names: index.assigned_names,
        ..HistoryContents::default()
    };
    for block in blocks {
        contents.symbols.extend(entries::<stored::Symbol, _>(block)?);
    }
    if let Some([renames, bodies]) = appendix {
        contents.renames = converted(unpack::<Vec<stored::Rename>>(renames)?);
        contents.bodies.extend(entries::<stored::BodyFacts, _>(bodies)?);
    }
    Ok((index.distribution, contents))
}

fn split_appendix(bytes: &[u8]) -> Option<[&[u8]; 2]> {
    let (renames, rest) = split_by_length(bytes)?;
    Some([renames, split_by_length(rest)?.0])
}

fn entries<Old: DeserializeOwned + Into<New>, New>(
    part: &[u8],
) -> Result<impl Iterator<Item = (ApiPath, Vec<ValueSpan<New>>)>, FormatError> {
    let span = |(releases, value): (Range<usize>, Old)| ValueSpan { releases, value: value.into() };
    let entries: Vec<(ApiPath, Vec<_>)> = unpack(part)?;
    Ok(entries.into_iter().map(move |(path, spans)| (path, spans.into_iter().map(span).collect())))
}

/// Fails on a type that is nested deeply enough to overflow the stack.
fn unpack<T: DeserializeOwned>(part: &[u8]) -> Result<T, FormatError> {
    let plain = packing::decompress(part).ok_or(FormatError::Corrupt)?;
    let bytes = StackBound { bytes: Slice::new(&plain), start: stack_position() };
    T::deserialize(&mut postcard::Deserializer::from_flavor(bytes)).or(Err(FormatError::Corrupt))
}

/// A source of bytes that fails once decoding uses too much stack. postcard has no limit on
/// recursion, but it asks for a byte at each level.
struct StackBound<'de> {
    bytes: Slice<'de>,
    start: usize,
}

impl<'de> Flavor<'de> for StackBound<'de> {
    type Remainder = &'de [u8];
    type Source = &'de [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        if stack_position().abs_diff(self.start) > STACK_BYTES {
            return Err(postcard::Error::DeserializeBadEncoding);
        }
        self.bytes.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'de [u8]> {
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<&'de [u8]> {
        self.bytes.finalize()
    }
}

fn stack_position() -> usize {
    let local = 0u8;
    (&raw const local).addr()
}
