//! The answers to which distribution supplies a module. `providers` works them out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::memo::Memo;
use crate::resolve::Library;

pub(super) type NameSet = BTreeSet<String>;

#[derive(Default)]
pub(super) struct Providers {
    /// By top-level name, each distribution that puts something there in any known release.
    pub(super) by_top_level: OnceLock<BTreeMap<String, NameSet>>,
    pub(super) import_names: Memo<String, Arc<NameSet>>,
    pub(super) answers: Memo<String, Supply>,
    /// For each standard module, Python if it alone supplies that.
    pub(super) standard_modules: Memo<String, Option<Arc<Library>>>,
    /// The distributions that the project is known to have, even as dependencies of dependencies.
    pub(super) reached: OnceLock<NameSet>,
}

#[derive(Clone)]
pub(super) enum Supply {
    /// The release that the project runs has the name.
    Current(String),
    /// Only other releases of this distribution have it.
    OtherReleases(String),
    /// Several distributions install the name, and any of them may have written its files last.
    Contested(Vec<String>),
    /// It is no import name of a known distribution.
    Unknown,
}
