//! From pin files to the releases that a file may run under.
//!
//! The entry point is [`Project::load`]. A script or a notebook with pins of its own then goes
//! through [`Project::for_document`]. No tool is run, and a bad line costs only itself: it becomes
//! a [`FileProblem`], and the rest of its file still counts.
//!
//! # Stages
//!
//! 1. **Find.** `project` picks the folders that count, the Python and the environment. `folder`
//!    finds each folder's pin files by name, and ranks them: locks first, then requirements files,
//!    then manifests.
//! 2. **Parse.** `formats` has one parser for each format. It gives *groups* of [`Requirement`]s
//!    that are installed together, such as a project's main dependencies or one extra.
//! 3. **Drop stale locks.** `stale` removes each locked release that the manifest contradicts.
//! 4. **Merge.** The groups of one rank form a *layer*. For each library, `merge` lets the first
//!    layer that names it decide, which gives a [`Pin`]. If that does not tell which release runs,
//!    the pin has a [`PinDoubt`].
//! 5. **Join forks.** If a lock has different releases for different Pythons, and no Python is
//!    chosen, `forks` widens the pin to their range.
//!
//! For example, `shop>=1.2` in pyproject.toml and `shop 1.4.0` in uv.lock give the pin `==1.4.0`.
//! With `shop>=2` the lock would be stale, so the pin would be `>=2`, with a problem at that line.
//!
//! `change` goes the other way: it edits a pin's line when a project migrates.
//! `python_change` does so for the lines that name its Python.

mod change;
mod cutoff;
mod doubt;
mod environment;
mod folder;
mod forks;
mod formats;
mod layer;
mod lock_origin;
mod marker;
mod merge;
mod pin;
mod pixi_environment;
mod problem;
mod project;
mod python;
mod python_change;
mod requirement;
mod resolver_inputs;
mod specifiers;
mod stale;
mod strategy;
#[cfg(test)]
mod tests;
mod toml_item;

pub(crate) use change::PinChange;
pub(crate) use cutoff::Cutoffs;
pub(crate) use doubt::PinDoubt;
pub(crate) use environment::{Environment, Installed};
pub(crate) use folder::affects_pins;
pub(crate) use pin::Pin;
pub(crate) use problem::FileProblem;
pub(crate) use project::{PinSettings, Project};
pub(crate) use python::{Python, parse_python_version};
pub(crate) use python_change::{PythonChange, VERSION_FILE};
pub(crate) use requirement::{Requirement, RequirementEntry, normalize_name, requirement_name};
pub(crate) use resolver_inputs::ResolverInputs;
pub(crate) use specifiers::{exact_version, intersection, lowest_version, series, union};
pub(crate) use strategy::Strategy;
pub(crate) use toml_item::{Toml, TomlItem};
