//! References, histories and pins together give findings.

mod finding;
mod spelling;

use std::collections::BTreeSet;
use std::path::Path;

pub(crate) use finding::{Finding, Rule, Severity};
pub(crate) use spelling::closest;

use crate::resolve::{Project, Summaries};
use crate::syntax::Tree;

/// One file in its project. Any number of threads may share the summaries.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    /// As [`Project::find_module`] would give it. In a `.pyi` file no annotation is evaluated.
    pub(crate) path: &'a Path,
    /// For a notebook, its code cells one after another, with magics blanked.
    pub(crate) tree: &'a Tree,
    pub(crate) project: &'a dyn Project,
    pub(crate) summaries: &'a Summaries,
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    /// In source order, with suppression comments applied. Every rule is on.
    pub(crate) findings: Vec<Finding>,
    /// The imported names that are neither the project's nor Python's, known to us or not. They
    /// are top-level, or dotted where [`Project::library`] knew one inside a namespace.
    pub(crate) imports: BTreeSet<String>,
}

pub(crate) fn check_file(_input: Input) -> Report {
    Report::default()
}

/// For each release in the history of the library with this import name, oldest first, the errors
/// that rule it out for this file. Code fits a release that has none.
///
/// Guards and suppression comments count, and code that fits no release sets no bound. The project
/// must give the library some pin, which is ignored; other libraries stay at theirs.
pub(crate) fn obstacles_by_release(_input: Input, _import_name: &str) -> Vec<Vec<Finding>> {
    Vec::new()
}
