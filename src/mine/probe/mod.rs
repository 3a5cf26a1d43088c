//! Imports a release in a throwaway environment, and corrects what the reader found.

mod audit;
mod claims;
mod describe;
mod homes;
mod merge;
mod observations;
mod report;
mod request;
mod run;

pub(crate) use audit::Installation;
pub(crate) use claims::{Audit, Counts};
pub(super) use merge::merge;
pub(super) use request::NamesByModule;
pub(super) use run::{Examples, Probe};
