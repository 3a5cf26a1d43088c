//! The `layout` table of a library in libraries.toml.

use std::collections::BTreeMap;

use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::PackageName;
use serde::Deserialize;

use crate::lifecycle::ApiPath;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(in crate::mine) struct Layout {
    /// Other distributions that are builds of the same code.
    pub(in crate::mine) builds: Vec<PackageName>,
    /// Top-level packages whose modules are imported under another package's name.
    pub(super) served_as: BTreeMap<String, String>,
    /// For a package, the others whose folders it adds to its `__path__`.
    pub(super) search_path: BTreeMap<ApiPath, Vec<ApiPath>>,
    pub(super) aliases: Vec<ModuleAliases>,
    pub(super) closed: Vec<ClosedScopes>,
}

impl Layout {
    /// The modules and classes to which compiled code adds names.
    pub(in crate::mine) fn compiled_scopes(&self) -> impl Iterator<Item = ApiPath> {
        let compiled = self.closed.iter().filter(|closed| !closed.binaries.is_empty());
        let scopes = compiled.flat_map(|closed| closed.modules.iter().chain(&closed.classes));
        scopes.map(|scope| ApiPath::new(scope.as_str()))
    }
}

/// Modules that stand for others, which may be in another library.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ModuleAliases {
    pub(super) releases: SeriesRange,
    pub(super) modules: BTreeMap<ApiPath, ApiPath>,
}

/// Scopes that have no names but those that the release spells.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ClosedScopes {
    pub(super) releases: SeriesRange,
    /// Globs of dotted names.
    pub(super) modules: Vec<String>,
    pub(super) classes: Vec<String>,
    /// Metaclasses that give their classes no name beyond those that are known.
    pub(super) metaclasses: Vec<String>,
    /// Globs of the compiled files that add names. Each must match a file.
    pub(super) binaries: Vec<String>,
    /// Other modules whose strings may be names in these scopes.
    pub(super) tables: Vec<String>,
    /// Names that are computed, or that only some builds or plugins add.
    pub(super) may_have: Vec<String>,
    /// A name with the first ending may also be served with the second in its place.
    pub(super) endings: BTreeMap<String, String>,
}

/// The releases for which a statement holds; by default, all.
#[derive(Clone, Default, Deserialize)]
pub(super) struct SeriesRange(VersionSpecifiers);

impl SeriesRange {
    /// A pre-release or a local build is laid out like its final release.
    pub(super) fn contains(&self, version: &Version) -> bool {
        self.0.contains(&version.only_release())
    }
}
