//! The abstract value of each kind of term.
//!
//! `terms` has the entry point, `Evaluator::value`. The other files each compute some kinds of
//! terms. `results` and `overloads` turn the types in a library's history into values, and
//! `versions` and `version_flags` are where taints come from.

pub(super) mod attributes;
mod builtins;
mod calls;
mod classes;
mod hints;
mod lenders;
mod modules;
mod operations;
mod overloads;
mod parameters;
mod results;
mod standard;
pub(super) mod stars;
mod terms;
pub(super) mod version_flags;
pub(super) mod versions;
