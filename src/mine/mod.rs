//! From a release's files to its API surface, and from surfaces to a history.

mod absences;
mod build;
mod docstring;
mod draft;
mod files;
mod installer;
mod messages;
mod plan;
mod probe;
mod process;
mod reader;
mod recipes;

pub(crate) use absences::keep_known_absences;
pub(crate) use build::{Build, Built, Progress};
pub(crate) use draft::Mined;
pub(crate) use files::ReleaseFiles;
pub(crate) use installer::Installer;
pub(crate) use plan::plan_new_releases;
pub(crate) use recipes::Recipes;
