//! The questions that other layers ask, apart from problems and the reasons to drop them.
//!
//! `check` uses `prefilter`, `coverage`, `library_calls`, and `explain` with `gaps`. Rewrite rules
//! and fixes use `references` and `certainty`, and hover and completion use `position`.

pub(super) mod certainty;
mod coverage;
mod entry_points;
pub(super) mod explain;
mod gaps;
pub(super) mod imports;
pub(super) mod library_calls;
pub(super) mod position;
pub(super) mod prefilter;
mod references;
mod unloaded;
