//! Fixes and migrations of documents and their pins. Nothing here writes to a project.
//!
//! Every front migrates in the same steps:
//!
//! 1. [`check_targets`] and `Workspace::require_releases` refuse a release that cannot exist.
//! 2. `governed` collects the [`MigrationFiles`]: a whole project, or named files and the other
//!    code under the same pins.
//! 3. `Workspace::migrate` turns a [`MigrationRequest`] into a [`Migration`].
//! 4. The front applies the patches, and calls [`Migration::remember`].
//!
//! A front that keeps running can then track the [`Leftovers`], and offer a [`reversal()`].

mod fixes;
mod git;
mod governed;
mod leftover_store;
mod leftovers;
mod origins;
mod passes;
mod python;
mod record;
mod request;
mod result;
mod reversal;
mod targets;
mod unchecked;

pub(crate) use fixes::Remedied;
pub(crate) use leftover_store::LeftoverStore;
pub(crate) use leftovers::{Leftovers, Route};
pub(crate) use request::{MigrationFiles, MigrationRequest};
pub(crate) use result::Migration;
pub(crate) use reversal::{Reversal, reversal};
pub(crate) use targets::check_targets;
pub(crate) use unchecked::{Unchecked, without_repeats};
