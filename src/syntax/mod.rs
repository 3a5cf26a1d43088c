//! tree-sitter behind a small typed view, shared by the miner and the checker.

mod definitions;
mod expressions;
mod imports;
mod node;
mod repair;
mod strings;

pub(crate) use definitions::{Parameter, ParameterKind};
pub(crate) use expressions::Argument;

pub(crate) use node::{Node, Tree};
