//! Text, encodings, positions, notebooks and archives, and the limits on reading them.

mod allowance;
mod archive;
mod controls;
mod digest;
mod document;
mod encoding;
mod files;
mod lines;
mod magics;
mod non_finite;
mod notebook;
mod patch;
mod save;
mod transaction;

pub(crate) use allowance::Allowance;
pub(crate) use archive::{Archive, MAX_FILES};
pub(crate) use controls::{inert_json, is_control};
pub(crate) use digest::Digest;
pub(crate) use document::{Document, Place, range_within};
pub(crate) use encoding::{DecodeError, decode_python, decode_text};
pub(crate) use files::{
    Files, Listing, PYTHON_LIMIT_MB, ReadError, TEXT_LIMIT_MB, normalize, read_bytes, read_stream,
};
pub(crate) use lines::{Columns, Lines, Position, with_plain_newlines};
pub(crate) use non_finite::WithoutNonFinite;
pub(crate) use notebook::json_patch;
pub(crate) use patch::{Edit, Patch};
pub(crate) use save::{SaveFailure, patched_bytes, replace, save_all};
pub(crate) use transaction::identity;
