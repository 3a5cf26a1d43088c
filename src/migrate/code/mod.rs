//! What Python code shows by its syntax alone, with no inference and no history.
//!
//! `names` indexes the file that is being fixed. `mentions` and `other_files` find where a name is
//! referred to in ways that the checker doesn't follow. `reflection` tells how a file gets at names
//! that it computes. The rest are small questions about nodes.

mod effects;
mod expressions;
mod faults;
mod import;
mod mentions;
mod names;
mod other_files;
mod precedence;
mod read_names;
mod reflection;
mod scopes;
mod words;

pub(crate) use effects::{is_deferred, is_inert, is_pure};
pub(crate) use expressions::{call_of, is_docstring, is_stored, last_name, member_of};
pub(crate) use faults::faults;
pub(crate) use import::ImportBinding;
pub(crate) use mentions::{MentionKind, Mentions};
pub(crate) use names::NameIndex;
pub(crate) use other_files::{MentionCache, OtherFiles, is_package};
pub(crate) use precedence::{has_bare_line_break, is_primary, takes_any_expression};
pub(crate) use reflection::{is_reflective, sets_variables};
pub(crate) use words::{normalized, prefixes, words};
