//! Finds the uses of libraries in a file that fail or warn under some choice of releases.
//!
//! This layer does no I/O. It asks a [`ProjectView`] for the project's other modules and for the
//! libraries' histories. It words no finding either: `check` does that.
//!
//! # Stages
//!
//! 1. **Lower.** `lower` walks a syntax tree once, and makes the module's `Summary`. Each
//!    expression becomes a *term*, with its variables replaced by what was assigned to them. Each
//!    point at which a library could raise or warn becomes a *use*, with the *guard* (the path
//!    condition) under which it runs. A summary depends on the module's text alone, so
//!    [`Summaries`] keeps it across files, pins and releases.
//! 2. **Evaluate.** An [`Evaluator`] gives terms abstract *values* in one [`World`], which is one
//!    release of each library. It only evaluates what a question needs. `infer` says how.
//! 3. **Examine.** [`Evaluator::problems`] takes the value at a use, looks the name up in the
//!    library's history, and binds a call's arguments to the signature. What fails or warns is a
//!    [`Problem`].
//! 4. **Suppress.** [`Evaluator::suppression_reason`] looks for a [`Reason`] why the problem can't
//!    happen or is expected, such as a version test, a handler or a monkey patch. This may search
//!    the whole project, so it is asked last.
//!
//! `check` drives the last two stages. In between, it asks how the same use fares in the library's
//! other releases ([`Problem::timeline`]), which gives the rule. A problem with a rule and without
//! a reason is a finding.
//!
//! # Main types
//!
//! | Type | What it is |
//! |---|---|
//! | `Summary` | One module's terms, guards, uses, functions and classes |
//! | [`Context`] | The checked file, and the modules and libraries that were loaded for it |
//! | [`World`] | A context with one release of each library: the pins, or all but one of them |
//! | [`Evaluator`] | The inference engine for one world, with its caches |
//! | `Value` | What is known of the object that a term gives |
//! | [`Access`] | A name and its [`Owner`] in a library. It can be looked up in any world |
//! | `Callee` | A library's function as an access reaches it. It binds arguments |
//! | [`Aspect`] | One thing about a use that can be wrong: its name, a keyword, a value... |
//! | [`UseState`] | What an aspect does in one release: it works, warns, fails or is unknown |
//! | [`Problem`] | An access and an aspect that warn or fail, with the range to mark |
//! | [`Reason`] | Why a use has no finding, though it isn't known to work |
//!
//! # Example
//!
//! The project pins `numpy==1.26.4`, which has neither `int` nor `float`. A test runs this example
//! and compares each block below.
//!
//! ```python
//! import numpy as np
//! if np.__version__ < "1.20":
//!     a = np.int
//! b = np.float
//! ```
//!
//! Lowering gives this summary. The variable `np` is gone, since each read of it is `t4`. After the
//! `if`, `a` is `t10`, which joins the two branches.
//!
//! ```text
//! terms
//!   t3 = import numpy
//!   t4 = alias of t3
//!   t5 = t4.__version__
//!   t6 = "1.20"
//!   t7 = t5 < t6
//!   t8 = t4.int
//!   t9 = unbound
//!   t10 = t8 if t7 else t9
//!   t11 = t4.float
//! guards
//!   g0 = t7 is true
//!   g1 = t7 is false
//! uses
//!   u0 = read t3 at 7..12
//!   u1 = read t5 at 25..36
//!   u2 = read t8 at 58..61 when g0
//!   u3 = read t11 at 69..74
//! exports
//!   a = t10
//!   b = t11
//!   np = t4
//! ```
//!
//! At the pins, the terms have these values. `<library#0>` is a *taint*: it says that the value is
//! derived from the version of that library, here NumPy. `never` means that there is no value.
//!
//! ```text
//! t4 = module numpy
//! t5 = "1.26.4" <library#0>
//! t7 = False <library#0>
//! t11 = never
//! ```
//!
//! `u2` and `u3` each look a name up in the value of `t4`, and this release has neither. But the
//! guard of `u2` needs `t7` to be true, so that use never runs.
//!
//! ```text
//! u2: numpy.int at 58..61: look-up fails; reason to drop it: unreachable
//! u3: numpy.float at 69..74: look-up fails; reason to drop it: none
//! ```
//!
//! `check` sees that `numpy.float` runs up to 1.23, and reports `u3` as `removed`.
//!
//! # Fixing a wrong finding
//!
//! `versicode explain FILE:LINE` prints the value and the reason at a use. For more, the `debug`
//! level of the log has each problem and the reason that drops it, and the `trace` level has each
//! summary and the value at each use.
//!
//! | If | Look in |
//! |---|---|
//! | A term, a use or a guard is wrong in the summary | `lower` |
//! | The value is wrong | `infer/values` |
//! | A test of a version gives the wrong answer | `infer/values/versions` |
//! | The value is right, but the problem is wrong or missing | `infer/problems`, `access`, `binding` |
//! | The problem is real, but the code never runs | `infer/guards` |
//! | The problem is real, but the project makes it work | `infer/suppression_reasons` |
//! | The failure is inside a dependency | `dependencies`, and `mine/needs` for its facts |
//! | A test runner's or a packaging tool's spelling isn't recognised | data/idioms.toml |

mod access;
mod arguments;
mod aspect;
mod binding;
mod breakage;
mod callee;
mod context;
mod dependencies;
mod failure;
mod idioms;
mod infer;
mod library_idioms;
mod lower;
mod occurrences;
mod on_demand;
mod pinned_library;
mod problem;
mod project;
mod reason;
mod summaries;
mod summary;
#[cfg(test)]
mod tests;
mod units;
mod world;

pub(crate) use access::{Access, Owner};
pub(crate) use aspect::{Aspect, UseState};
pub(crate) use breakage::{Breakage, DependencyFailure, DependencyLine, EntryPoint, Fault, WayOut};
pub(crate) use context::Context;
pub(crate) use dependencies::{WalkMemory, failures_behind};
pub(crate) use infer::{
    Candidate, ClassCertainty, Evaluator, Expectation, LibraryCall, Prefilter, Referent,
    StarEffect, UseDescription, import_name,
};
pub(crate) use lower::MAX_NESTING;
pub(crate) use occurrences::{Occurrence, each_occurrence};
pub(crate) use on_demand::imported_from;
pub(crate) use pinned_library::LibraryId;
pub(crate) use problem::Problem;
pub(crate) use project::{Library, LibraryPin, ProjectView, is_within};
pub(crate) use reason::Reason;
pub(crate) use summaries::Summaries;
pub(crate) use summary::UseId;
pub(crate) use units::counted_units;
pub(crate) use world::World;
