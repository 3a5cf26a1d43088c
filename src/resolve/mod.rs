//! Scopes, types and guards: from code to references into libraries.

mod project;
mod summaries;

pub(crate) use project::{Library, Pin, Project};
pub(crate) use summaries::Summaries;
