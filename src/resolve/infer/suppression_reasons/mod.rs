//! Why a problem is no finding: it can't happen, it is expected, or the object may be another one.
//!
//! `order` has the entry point, `Evaluator::suppression_reason`. It asks `guards` and each file
//! here in turn. To add a reason, add a variant to `Reason`, a test for it in `order`, and a row to
//! docs/reference/explain.md.

mod annotations;
mod inputs;
pub(super) mod late_checks;
mod order;
mod patches;
mod python;
mod rare_kinds;
mod subclasses;
