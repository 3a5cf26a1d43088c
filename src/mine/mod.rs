//! From a release's files to its API surface, and from surfaces to a history.

mod absences;
mod build;
mod catalog;
mod docstring;
mod draft;
mod editable;
mod files;
mod installer;
mod messages;
mod plan;
mod probe;
mod process;
mod published;
mod reader;
mod reading;
mod recipes;
mod sync;

use absences::keep_known_absences;
pub(crate) use build::{Build, Built, Progress};
pub(crate) use catalog::Catalog;
pub(crate) use draft::Mined;
pub(crate) use files::ReleaseFiles;
pub(crate) use installer::{Installer, programs};
pub(crate) use plan::plan_new_releases;
pub(crate) use probe::{Audit, Counts, Installation};
pub(crate) use published::is_published;
pub(crate) use reading::{Reading, is_covered, python_files, read_release};
pub(crate) use recipes::{Recipes, bundled_date};
pub(crate) use sync::{Need, Synced, Syncer};
