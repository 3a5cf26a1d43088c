//! Text, encodings, positions and notebooks.

mod encoding;
mod lines;

pub(crate) use encoding::{DecodeError, decode_python, decode_text};
pub(crate) use lines::{Columns, Lines, Position, with_plain_newlines};
