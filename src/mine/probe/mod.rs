//! Imports a release in a throwaway environment, and corrects what the reader found.

mod describe;
mod homes;
mod merge;
mod observations;
mod report;
mod run;

pub(super) use merge::merge;
pub(super) use run::{Examples, Probe};
