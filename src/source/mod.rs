//! Text, encodings, positions and notebooks.

mod digest;
mod document;
mod encoding;
mod files;
mod lines;
mod magics;
mod notebook;
mod patch;
mod save;

pub(crate) use digest::Digest;
pub(crate) use document::{Document, Place, range_within};
pub(crate) use encoding::{DecodeError, decode_python, decode_text};
pub(crate) use files::{Files, Listing, ReadError, normalize};
pub(crate) use lines::{Columns, Lines, Position, with_plain_newlines};
pub(crate) use patch::{Edit, Patch};
pub(crate) use save::{patched_bytes, save};
