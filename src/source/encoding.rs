//! Bytes to text: strictly for Python source, leniently for the files that people save beside it.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::bytes::Regex;

use super::with_plain_newlines;

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// The declaration of PEP 263. It counts on line 2 only below a blank line or a comment.
static CODING_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let first_line = r"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??";
    Regex::new(&format!(r"(?-u)\A{first_line}[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"))
        .expect("the pattern is valid")
});

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum DecodeError {
    #[error("it declares the unknown encoding `{0}`; correct its `coding` line")]
    UnknownEncoding(String),
    #[error("it is not valid {0}; save it as UTF-8, or name its encoding in a `coding` line")]
    Malformed(String),
    #[error("it has null bytes, so it is binary or UTF-16, which Python refuses; save it as UTF-8")]
    NullBytes,
}

/// Decodes source as Python does: UTF-8, unless a `coding` line says otherwise.
///
/// The result has no byte order mark and is ready for the parser: a lone `\r` has become `\n`.
pub(crate) fn decode_python(bytes: &[u8]) -> Result<String, DecodeError> {
    if bytes.contains(&0) {
        return Err(DecodeError::NullBytes);
    }
    let (bytes, name) = match bytes.strip_prefix(UTF8_BOM) {
        Some(rest) => (rest, "UTF-8"),
        None => (bytes, declared_encoding(bytes).unwrap_or("UTF-8")),
    };
    decode_as(name, bytes).map(with_plain_newlines)
}

/// Decodes a pin file, a configuration file or a notebook, however it was saved.
///
/// Byte order marks and `coding` lines count, as in pip. Other bytes that are not UTF-8 are read
/// as Windows-1252: they are nearly always in comments, and must not cost the rest of the file.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => decode_utf32(rest, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, rest @ ..] => decode_utf32(rest, u32::from_be_bytes),
        // These look at a byte order mark first, and fall back on the order that they name.
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => {
            encoding_rs::UTF_16LE.decode(bytes).0.into_owned()
        }
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => encoding_rs::UTF_16BE.decode(bytes).0.into_owned(),
        _ => {
            let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes);
            decode_as(declared_encoding(bytes).unwrap_or("UTF-8"), bytes)
                .unwrap_or_else(|_| encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned())
        }
    };
    with_plain_newlines(text)
}

/// How a text was turned into the bytes of a file.
#[derive(Clone, Copy)]
pub(super) enum Codec {
    Web(&'static Encoding),
    Latin1,
    Utf16(fn(u16) -> [u8; 2]),
    Utf32(fn(u32) -> [u8; 4]),
}

impl Codec {
    /// The codec that gives these bytes from this text, and the length of their byte order mark.
    pub(super) fn between(bytes: &[u8], text: &str) -> Option<(Self, usize)> {
        let declared =
            declared_encoding(bytes).and_then(|name| web_encoding(&plain_spelling(name)));
        let mut codecs = [Some(encoding_rs::UTF_8), declared, Some(encoding_rs::WINDOWS_1252)]
            .into_iter()
            .flatten()
            .map(Self::Web)
            .chain([Self::Latin1, Self::Utf16(u16::to_le_bytes), Self::Utf16(u16::to_be_bytes)])
            .chain([Self::Utf32(u32::to_le_bytes), Self::Utf32(u32::to_be_bytes)]);
        codecs.find_map(|codec| {
            let mark = codec
                .encode("\u{feff}")
                .filter(|mark| bytes.starts_with(mark))
                .map_or(0, |mark| mark.len());
            let (saved, encoded) = (&bytes[mark..], codec.encode(text)?);
            let is_same =
                |(saved, own): (&u8, &u8)| saved == own || (*saved, *own) == (b'\r', b'\n');
            (saved.len() == encoded.len() && saved.iter().zip(&encoded).all(is_same))
                .then_some((codec, mark))
        })
    }

    /// `None` if the encoding lacks one of the characters.
    pub(super) fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Web(encoding) => {
                let (bytes, _, has_errors) = encoding.encode(text);
                (!has_errors).then(|| bytes.into_owned())
            }
            Self::Latin1 => text.chars().map(|character| u8::try_from(character).ok()).collect(),
            Self::Utf16(bytes) => Some(text.encode_utf16().flat_map(bytes).collect()),
            Self::Utf32(bytes) => Some(text.chars().flat_map(|one| bytes(one.into())).collect()),
        }
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(CODING_LINE.captures(bytes)?.get(1)?.as_bytes()).ok()
}

fn decode_utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    let character = |&four| char::from_u32(unit(four)).unwrap_or(char::REPLACEMENT_CHARACTER);
    bytes.as_chunks().0.iter().map(character).collect()
}

fn plain_spelling(name: &str) -> String {
    let spelling = name.to_ascii_lowercase().replace('_', "-");
    // Emacs adds the line ending to the name.
    let bare = ["-unix", "-dos", "-mac"].iter().find_map(|ending| spelling.strip_suffix(ending));
    bare.unwrap_or(&spelling).to_owned()
}

fn decode_as(name: &str, bytes: &[u8]) -> Result<String, DecodeError> {
    let spelling = &plain_spelling(name);
    if let Some(encoding) = web_encoding(spelling) {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        return text.map(String::from).ok_or_else(|| DecodeError::Malformed(name.to_owned()));
    }
    // The other code pages extend ASCII by one character a byte. Latin-1 gets their letters wrong,
    // but keeps every column and every library name right.
    let families = ["cp", "ibm", "iso", "latin", "mac", "koi8", "kz", "ptcp", "hp-", "palmos"];
    if families.iter().any(|family| spelling.starts_with(family)) {
        return Ok(encoding_rs::mem::decode_latin1(bytes).into_owned());
    }
    Err(DecodeError::UnknownEncoding(name.to_owned()))
}

/// encoding_rs knows encodings by their names on the web, which differ a little from Python's.
fn web_encoding(spelling: &str) -> Option<&'static Encoding> {
    let squeezed = spelling.replace('-', "");
    let label = match squeezed.as_str() {
        "utf8sig" | "u8" | "utf" | "cp65001" => "utf-8",
        "cp932" | "mskanji" | "shiftjis" | "shiftjis2004" | "shiftjisx0213" => "shift_jis",
        "eucjp" | "ujis" | "eucjis2004" | "eucjisx0213" => "euc-jp",
        "cp936" | "ms936" | "euccn" => "gbk",
        "cp949" | "ms949" | "uhc" | "euckr" => "euc-kr",
        "cp950" | "ms950" | "big5hkscs" => "big5",
        "iso2022jp" => "iso-2022-jp",
        _ => spelling,
    };
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(label).or_else(|| find(&squeezed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_follows_its_mark_or_coding_line() {
        let cases: [(&[u8], &str); 6] = [
            (b"\xef\xbb\xbfx = '\xc3\xa9'", "x = 'é'"),
            (b"# -*- coding: latin-1 -*-\n'\xe9'", "'é'"),
            (b"#!/bin/python\r\n# vim: set fileencoding=cp1251 :\n'\xff'", "'я'"),
            (b"# coding=cp932\n'\x95\x5c'", "'表'"),
            (b"# coding: utf-8-unix\n'\xc3\xa9'", "'é'"),
            (b"a\rb\r\nc", "a\nb\r\nc"),
        ];
        for (bytes, ending) in cases {
            let text = decode_python(bytes).unwrap();
            assert!(text.ends_with(ending) && !text.starts_with('\u{feff}'), "{text}");
        }
    }

    #[test]
    fn source_that_python_refuses_is_refused() {
        let malformed = Err(DecodeError::Malformed("UTF-8".into()));
        assert_eq!(decode_python(b"x = 1\n# coding: latin-1\n'\xe9'"), malformed);
        assert_eq!(decode_python(b"\xff\xfex\0"), Err(DecodeError::NullBytes));
        let unknown = Err(DecodeError::UnknownEncoding("klingon".into()));
        assert_eq!(decode_python(b"# coding: klingon\n"), unknown);
    }

    #[test]
    fn other_text_is_read_in_every_unicode_form() {
        for text in ["\u{feff}ab==1 # é", "ab==1 # é"] {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), &little, &big] {
                assert_eq!(decode_text(bytes), "ab==1 # é");
            }
        }
        for unit in [u32::to_le_bytes, u32::to_be_bytes] {
            let bytes: Vec<u8> = "\u{feff}a==1".chars().flat_map(|c| unit(c.into())).collect();
            assert_eq!(decode_text(&bytes), "a==1");
        }
        assert_eq!(decode_text(b"a==1 # \xe9"), "a==1 # é");
    }
}
