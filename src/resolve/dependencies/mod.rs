//! Follows an import or a call of the project into its dependencies, to what fails there.
//!
//! No dependency's code is read here. Each release's history has its *needs*: what a module surely
//! runs when it is loaded, and a function when it is called. From an [`EntryPoint`], `walk` goes
//! through these, from library to library. `judge` looks each need up under the pins, with the
//! rules that hold for the project's own code. A need that fails is a [`DependencyFailure`].
//!
//! The result depends on the pins and not on any file, so all files of a project share it.
//! `workspace` keeps it, and words each failure as a [`Breakage`].

mod judge;
mod walk;

pub(in crate::resolve) use judge::entered;
pub(crate) use walk::{WalkMemory, failures_behind};
