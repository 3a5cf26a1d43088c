//! The hot paths. Each gives a count, so that its work can't be optimised away.

use super::{Checker, path};
use crate::lifecycle::HistoryFile;
use crate::source::Document;
use crate::syntax::Tree;

/// The nodes of the tree that the checker would walk.
pub fn parse(code: &str) -> usize {
    Tree::parse(code).repaired().root().descendants().count()
}

pub fn findings(checker: &Checker, code: &str) -> usize {
    checker.0.check(&Document::new(path("a.py"), code)).unwrap().diagnostics.len()
}

/// The names in the oldest release, for which every block is decoded.
pub fn decode(history: &'static [u8]) -> usize {
    HistoryFile::open(history).unwrap().surface(0).symbols.len()
}
