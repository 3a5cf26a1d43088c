//! From a release's files to its API surface, and from surfaces to a history.
//!
//! # Stages
//!
//! 1. **Fetch.** `installer` downloads a wheel through the user's pip or uv, and `catalog` finds
//!    out which releases and wheels exist. `batch` gets many wheels with one start of pip, and `sdist`
//!    takes the sources where there is no wheel. [`ReleaseFiles`] opens a wheel or an installed
//!    release.
//! 2. **Read.** `reader` parses the Python files into a *draft* of the surface. It runs no code.
//!    From the same trees, `needs` finds what the release asks of other distributions.
//! 3. **Probe**, only on request. `probe` imports the release in a throwaway environment, and
//!    corrects the draft with what Python shows.
//! 4. **Finish.** `draft` adds what stubs and docstrings say, and derives the facts that need the
//!    whole surface. `lifecycle` then writes surfaces to a history file.
//!
//! # Entry points
//!
//! | To | Use | Stages |
//! |---|---|---|
//! | Learn the releases that a project's pin needs (`db sync`) | [`Syncer`] | All but the probe |
//! | Learn a release that is already installed | [`read_release`] | Read and finish |
//! | Build a history from data/libraries.toml (`db build`) | [`Build`] | All |
//! | Test the reader against Python (`db audit`) | [`Installation`] | Read, probe and compare |

mod absences;
mod batch;
mod build;
mod catalog;
mod docstring;
mod draft;
mod editable;
mod file_name;
mod files;
mod installer;
mod layout;
mod messages;
mod needs;
mod plan;
mod probe;
mod published;
mod python;
mod reader;
mod reading;
mod recipes;
mod refusal;
mod scratch;
mod sdist;
mod sync;
mod uv;
mod wheel_supply;

pub(crate) use build::{Build, BuildProgress, BuildSummary};
pub(crate) use catalog::Catalog;
pub(crate) use draft::Mined;
pub(crate) use files::ReleaseFiles;
pub(crate) use installer::Installer;
pub(crate) use plan::plan_new_releases;
pub(crate) use probe::{Audit, AuditCounts, Installation};
pub(crate) use published::is_published;
pub(crate) use reading::{ReleaseReading, is_covered, python_files, read_release};
pub(crate) use recipes::Recipes;
pub(crate) use sync::{SyncGoal, SyncMonitor, SyncRequest, Synced, Syncer};
pub(crate) use wheel_supply::{WheelSupply, wheel_supply};
