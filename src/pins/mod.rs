//! From pin files to the releases that a file may run under.
//!
//! `formats` reads single files, `folder` finds and ranks the files of one folder, `merge` settles
//! what they say about each name, and `project` picks the folders that count for a file. `stale`
//! and `forks` are the two cases in which a lock does not simply decide.

mod change;
mod cutoff;
mod environment;
mod folder;
mod forks;
mod formats;
mod marker;
mod merge;
mod project;
mod python;
mod requirement;
mod specifiers;
mod stale;
mod strategy;
#[cfg(test)]
mod tests;
mod toml_item;

pub(crate) use change::PinChange;
pub(crate) use cutoff::Cutoffs;
pub(crate) use environment::{Environment, Installed};
pub(crate) use folder::affects_pins;
pub(crate) use merge::{Doubt, Pin};
pub(crate) use project::{Project, Settings};
pub(crate) use python::{Python, parse_python_version};
pub(crate) use requirement::{Entry, Requirement, normalize_name};
pub(crate) use specifiers::{exact_version, intersection, lowest_version, series, union};
pub(crate) use strategy::Strategy;
pub(crate) use toml_item::{Toml, TomlItem};

use crate::source::Place;

/// A part of a file that cannot be read, or that contradicts another. The rest still counts.
#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) place: Place,
    pub(crate) message: String,
}
