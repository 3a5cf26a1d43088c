//! Turns the problems that `resolve` finds into findings, by comparing releases.
//!
//! `resolve` says that a use fails or warns in one release. This layer asks how the same use fares
//! in the library's other releases. That tells which rule it falls under, and what to say.
//!
//! # Stages
//!
//! [`check_file`] is the entry point. It runs these steps on an [`Input`]:
//!
//! 1. `at_pins` asks for the problems of each use at the pinned releases. `judgement` upholds or
//!    dismisses each, and `diagnosis` gives it a rule from its `timeline`. `claims` and `advice`
//!    word the message.
//! 2. `rule_findings` adds what only a rewrite rule knows, since no signature shows it.
//! 3. `ranges` adds what fails in other releases that a pin's range allows.
//! 4. `dependencies` adds the imports and calls behind which a library fails.
//! 5. `unchecked` marks the code that could not be checked.
//! 6. `suppressions` applies the `# versicode: ignore` comments.
//!
//! In a migration, `changes` then adds the code that still runs but does something else.
//! [`explain()`] and [`fit_by_release`] use the same steps to answer other questions.
//!
//! # Example
//!
//! Under `numpy==1.26.4`, the look-up in `np.float` fails. Its timeline shows that it runs up to
//! 1.23 and fails from 1.24 on, so the [`Finding`] has the rule `removed` and says "was removed in
//! numpy 1.24". Had only later releases run it, the rule would be `not-yet-added`, and had none,
//! `unknown-api`. The finding's [`Cause`] keeps the problem and the release, for `migrate`.

mod advice;
mod at_pins;
mod boundary;
mod cause;
mod changes;
mod claims;
mod dependencies;
mod diagnosis;
mod explain;
mod file;
mod finding;
mod fit;
mod input;
mod judgement;
mod moved;
mod ranges;
mod rule_findings;
mod scope;
mod spelling;
mod suppressions;
mod timeline;
mod unchecked;
mod unloaded;

pub(crate) use at_pins::pin_label;
pub(crate) use boundary::between;
pub(crate) use cause::{Cause, Causes};
pub(crate) use changes::{BehaviourChange, ChangeEvidence, add_behaviour_changes};
pub(crate) use dependencies::finding_of;
pub(crate) use explain::{Explanation, JudgingRelease, Silence, UseOutcome, explain};
pub(crate) use file::{CheckReport, check_file, check_file_and, examine};
pub(crate) use finding::{BrokenDependency, Finding, Rule, Severity};
pub(crate) use fit::fit_by_release;
pub(crate) use input::{Input, Releases};
pub(crate) use moved::moved_home;
pub(crate) use spelling::closest;
