//! What one of a project's dependencies breaks in another.
//!
//! `resolve` follows an import or a call through the libraries' stored needs. This folder gives it
//! the releases, keeps its results for all files, and says what to do about them.
//!
//! | File | Job |
//! |---|---|
//! | `metadata` | What the chosen releases require, and the pins that this forbids |
//! | `installation` | The releases that an installer would add to the pins, and the failures under them |
//! | `doubts` | Why an installer may take other releases than those |
//! | `ways_out` | The nearest releases at which a failure is gone |
//! | `messages` | The wording |
//! | `breakages` | All of that for one set of pins, worked out once for each entry point |

mod breakages;
mod doubts;
mod installation;
mod messages;
mod metadata;
mod ways_out;

pub(super) use breakages::{Breakages, UnpinnedToFetch};
pub(super) use metadata::{PinConflict, conflicts};
