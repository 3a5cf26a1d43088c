//! Finds the reasons why a rewrite that is right in itself may not be safe at one place.
//!
//! Each `doubt_of_...` function returns such a reason as a note for the user, or `None`. The first
//! doubt makes a safe fix unsafe. [`graded`] applies the tests that hold for every rewrite. The
//! tests that need a rule's captures or a pair of names are called where that rewrite is made.

mod arguments;
mod classes;
mod evaluation;
mod grade;
mod identity;
mod keywords;
mod leftovers;
mod observers;
mod owners;

pub(crate) use classes::doubt_of_captures;
pub(crate) use evaluation::doubt_of_evaluation;
pub(crate) use grade::graded;
pub(crate) use identity::graded_for_uses;
pub(crate) use keywords::doubt_of_method_keywords;
pub(crate) use leftovers::doubt_of_unloading;
