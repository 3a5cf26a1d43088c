//! The parts of a history file, CBOR inside zstd, and the limits on what they may unpack to.

use std::cell::Cell;

use minicbor::{Decode, Decoder, Encode, decode};

/// The most that one part may unpack to.
pub(super) const PART_LIMIT_MB: u64 = 32;
/// A file may unpack to this many times its size, which is far more than any bundled history does.
pub(super) const GROWTH_LIMIT: u64 = 200;
/// A file may always unpack to this much, however well it compresses.
const HARMLESS_BYTES: u64 = 4 << 20;
/// Types that are nested deeper are not decoded, since they might overflow the stack.
const MAX_NESTING: usize = 100;

pub(super) fn encode(value: impl Encode<()>) -> Vec<u8> {
    minicbor::to_vec(value).expect("encoding in memory can't fail")
}

/// Whether these parts of a file are within the limits. It reads only their headers.
pub(super) fn fit<'p>(parts: impl IntoIterator<Item = &'p [u8]>, file: &[u8]) -> bool {
    let mut left = Some(HARMLESS_BYTES.max(file.len() as u64 * GROWTH_LIMIT));
    parts.into_iter().filter_map(declared_size).all(|size| {
        left = left.and_then(|left| left.checked_sub(size));
        left.is_some() && size <= PART_LIMIT_MB << 20
    })
}

fn declared_size(part: &[u8]) -> Option<u64> {
    zstd::zstd_safe::get_frame_content_size(part).ok()?
}

pub(super) fn compress(plain: &[u8], level: i32) -> Vec<u8> {
    zstd::bulk::compress(plain, level).expect("compressing in memory can't fail")
}

pub(super) fn decompress(part: &[u8]) -> Option<Vec<u8>> {
    let size = declared_size(part).filter(|&size| size <= PART_LIMIT_MB << 20)?;
    zstd::bulk::decompress(part, size as usize).ok()
}

/// A field with its default value is left out.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Decodes a field through which a type contains itself.
pub(super) fn nested<'b, C, T: Decode<'b, C>>(
    decoder: &mut Decoder<'b>,
    context: &mut C,
) -> Result<T, decode::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth == MAX_NESTING {
        return Err(decode::Error::message("a type is nested too deeply"));
    }
    DEPTH.set(depth + 1);
    let value = T::decode(decoder, context);
    DEPTH.set(depth);
    value
}

/// Stores a version as its text.
pub(super) mod version_text {
    use minicbor::decode::{Decoder, Error as DecodeError};
    use minicbor::encode::{Encoder, Error as EncodeError, Write};
    use pep440_rs::Version;

    pub(crate) fn encode<C, W: Write>(
        version: &Version,
        encoder: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), EncodeError<W::Error>> {
        encoder.str(&version.to_string())?.ok()
    }

    pub(crate) fn decode<C>(decoder: &mut Decoder, _: &mut C) -> Result<Version, DecodeError> {
        decoder.str()?.parse().map_err(DecodeError::message)
    }
}
