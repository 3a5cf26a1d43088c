//! Imports a release in a throwaway environment, and corrects what the reader found.
//!
//! `run` installs the release, and `request` starts the Python package `versicode_probe` on it.
//! That writes a `report` of every module and object that it saw. `merge` and `observations` then
//! apply the report to the reader's draft. `audit` only compares the two, to find the reader's
//! mistakes.

mod audit;
mod claims;
mod definition_paths;
mod describe;
mod examples;
mod merge;
mod observations;
mod report;
mod request;
mod run;
mod standard;

pub(crate) use audit::Installation;
pub(crate) use claims::{Audit, AuditCounts};
pub(super) use examples::Examples;
pub(super) use merge::merge;
pub(super) use request::NamesByModule;
pub(super) use run::Probe;
pub(super) use standard::probe_standard_library;
