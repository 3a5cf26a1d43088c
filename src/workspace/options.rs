//! What a front may choose about a workspace.

use std::path::PathBuf;

use pep440_rs::Version;

use crate::pins::RequirementEntry;

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) pins: Vec<RequirementEntry>,
    pub(crate) python: Option<Version>,
    /// The environment that an editor has chosen, or its interpreter. It is read, and never run.
    pub(crate) environment: Option<PathBuf>,
    /// Lets a known library that has no usable pin be at any release, rather than unchecked.
    pub(crate) assumes_any_release: bool,
    /// Leaves the standard library unchecked, so that only the libraries' findings count.
    pub(crate) ignores_python: bool,
    /// Leaves out what the libraries do to each other, so that only the code's own faults count.
    pub(crate) ignores_dependencies: bool,
    /// Reads installed libraries in the background, and does without them meanwhile.
    pub(crate) never_waits: bool,
    /// Keeps each file's findings on disk for later runs. It is for a workspace that is never
    /// updated.
    pub(crate) caches_results: bool,
}
