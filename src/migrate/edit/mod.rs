//! Makes the smallest edits that give some new text, and keeps the author's layout and comments.
//!
//! New code is built as a list of [`Fragment`]s, each either new text or a range of the old text.
//! [`minimal_edits`] then leaves the old ranges untouched wherever it can, so that fixes which are
//! nested in each other don't overlap.

mod chains;
mod fragments;
mod ignore;
mod layout;
mod lines;
mod spacing;
mod trace;

pub(crate) use chains::{gap_of, refitted, without_comments};
pub(crate) use fragments::{Fragment, bracketed, concatenated, minimal_edits, narrowed, requoted};
pub(crate) use ignore::ignore_on_its_line;
pub(crate) use layout::{Layout, ListItem};
pub(crate) use lines::{indentation_at, line_at, newline};
pub(crate) use spacing::spaced;
pub(crate) use trace::Trace;
