//! Python syntax behind a small typed view, shared by the miner and the checker.
//!
//! Nodes have the kinds and fields of tree-sitter's Python grammar, whichever parser made them.

mod definitions;
mod expressions;
mod imports;
mod node;
mod pieces;
mod repair;
mod scan;
mod strict;
mod strings;
mod tolerant;
mod tree;

pub(crate) use definitions::{Parameter, ParameterKind};
pub(crate) use expressions::Argument;
pub(crate) use imports::ImportedName;
pub(crate) use node::Node;
pub(crate) use tree::Tree;
