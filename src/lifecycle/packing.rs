//! The parts of a history file, CBOR inside zstd, and the limits on what they may unpack to.

use std::cell::Cell;
use std::ops::RangeInclusive;

use minicbor::decode::Error as DecodeError;
use minicbor::{Decode, Decoder, Encode};
use rayon::prelude::*;
use zstd::bulk::{Compressor, Decompressor};
use zstd::dict::EncoderDictionary;

/// The most that one part may unpack to.
pub(super) const PART_LIMIT_MB: u64 = 32;
/// A file may unpack to this many times its size, which is far more than any bundled history does.
pub(super) const GROWTH_LIMIT: u64 = 200;
/// A file may always unpack to this much, however well it compresses.
const HARMLESS_BYTES: u64 = 4 << 20;
/// Types that are nested deeper are not decoded, since they might overflow the stack.
const MAX_NESTING: usize = 100;
/// The blocks are this many times as large as their dictionary.
const BYTES_PER_DICTIONARY_BYTE: usize = 32;
/// Each check of the library unpacks its dictionary. A smaller one than this gains nothing.
const DICTIONARY_BYTES: RangeInclusive<usize> = 16 << 10..=384 << 10;
/// Training looks at pieces of this size, and at no more than this many.
const SAMPLE_BYTES: usize = 8 << 10;
const MAX_SAMPLES: usize = 3000;

pub(super) fn encode(value: impl Encode<()>) -> Vec<u8> {
    minicbor::to_vec(value).expect("encoding in memory can't fail")
}

/// `None` unless the value takes up all the bytes. At an unknown variant inside an `Option`,
/// minicbor skips one item and may lose its place, which shows in where it ends.
pub(super) fn decode<'b, T: Decode<'b, ()>>(bytes: &'b [u8]) -> Option<T> {
    let mut decoder = Decoder::new(bytes);
    let value = decoder.decode().ok()?;
    (decoder.position() == bytes.len()).then_some(value)
}

/// The items of an array, without those that only a later versicode can decode.
pub(super) fn decode_known<'b, T: Decode<'b, ()>>(bytes: &'b [u8]) -> Option<Vec<T>> {
    let (mut decoder, mut items) = (Decoder::new(bytes), Vec::new());
    for _ in 0..decoder.array().ok()?? {
        let start = decoder.position();
        decoder.skip().ok()?;
        items.extend(decode(bytes.get(start..decoder.position())?));
    }
    Some(items)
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

/// An empty dictionary stands for none.
pub(super) fn compress_each(blocks: &[Vec<u8>], level: i32, dictionary: &[u8]) -> Vec<Vec<u8>> {
    if dictionary.is_empty() {
        return blocks.par_iter().map(|plain| compress(plain, level)).collect();
    }
    let dictionary = EncoderDictionary::copy(dictionary, level);
    let pack = |plain: &Vec<u8>| Compressor::with_prepared_dictionary(&dictionary)?.compress(plain);
    blocks.par_iter().map(|plain| pack(plain).expect("compressing in memory can't fail")).collect()
}

/// What the blocks have in common. `None` if they are too few for that to pay.
pub(super) fn train_dictionary(blocks: &[Vec<u8>]) -> Option<Vec<u8>> {
    let samples = Vec::from_iter(blocks.iter().flat_map(|block| block.chunks(SAMPLE_BYTES)));
    let size = samples.len() * SAMPLE_BYTES / BYTES_PER_DICTIONARY_BYTE;
    if size < *DICTIONARY_BYTES.start() {
        return None;
    }
    let step = samples.len().div_ceil(MAX_SAMPLES);
    let samples = Vec::from_iter(samples.into_iter().step_by(step));
    zstd::dict::from_samples(&samples, size.min(*DICTIONARY_BYTES.end())).ok()
}

pub(super) fn decompress(part: &[u8]) -> Option<Vec<u8>> {
    decompress_with(part, &[])
}

pub(super) fn decompress_with(part: &[u8], dictionary: &[u8]) -> Option<Vec<u8>> {
    let size = declared_size(part).filter(|&size| size <= PART_LIMIT_MB << 20)?;
    Decompressor::with_dictionary(dictionary).ok()?.decompress(part, size as usize).ok()
}

/// A field with its default value is left out.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Decodes a field through which a type contains itself.
pub(super) fn nested<'b, C, T: Decode<'b, C>>(
    decoder: &mut Decoder<'b>,
    context: &mut C,
) -> Result<T, DecodeError> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth == MAX_NESTING {
        return Err(DecodeError::message("a type is nested too deeply"));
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
