//! Finds what a release's code surely asks of other distributions and of Python.
//!
//! A need becomes an error in the user's code, so it counts only if it is proved to run: whenever
//! its module is loaded, or whenever its function is called. Code in a branch, a loop or a guarded
//! `try` has none, and neither has code after a possible `return`.
//!
//! | File | Job |
//! |---|---|
//! | `certain` | Which blocks and operands of a piece of code surely run |
//! | `bindings` | The names of a scope that have only one meaning |
//! | `scan` | One file's needs, with its global names still unresolved |
//! | `patches` | What one file may set in other modules, which may make up for what they lack |
//! | `link` | Resolves names through the release's own modules |
//! | `standard` | Drops what every release of Python meets |
//! | `prune` | Drops the modules and functions that lead to no need |

mod bindings;
mod certain;
mod link;
mod patches;
mod prune;
mod scan;
mod standard;

pub(super) use link::link;
pub(super) use scan::ModuleScan;
