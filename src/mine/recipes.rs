//! data/libraries.toml: which releases are bundled, and how each is built.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use pep440_rs::Version;
use pep508_rs::PackageName;
use serde::{Deserialize, Serialize};
use toml_edit::{Array, DocumentMut, Value};

use super::ReleaseFiles;
use super::installer::{Platform, WheelTarget};
use super::layout::Layout;
use crate::lifecycle::write_atomically;

pub(crate) struct Recipes {
    pub(super) folder: PathBuf,
    pub(crate) libraries: BTreeMap<PackageName, Recipe>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Recipe {
    /// The oldest release to consider.
    pub(super) from: Option<Version>,
    pub(super) max_releases: Option<usize>,
    /// Releases that stay when a later patch or `max_releases` would drop them.
    pub(super) keep: Vec<Version>,
    /// The platforms whose wheels to try, in order; Linux if there are none.
    pub(super) platforms: Vec<Platform>,
    /// The library is too heavy to import, so it is only read.
    pub(super) read_only: bool,
    /// Optional packages without which some of its modules can't be imported.
    pub(super) companions: Vec<String>,
    /// Modules that the probe must not import, with their submodules.
    pub(super) skip: Vec<String>,
    /// Platform-specific names. A module that has one of them may have any of them.
    pub(super) platform_names: Vec<String>,
    pub(super) layout: Layout,
    pub(super) releases: Vec<PlannedRelease>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlannedRelease {
    pub(super) version: Version,
    /// The oldest Python that the release has a wheel for.
    pub(super) python: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) platform: Option<Platform>,
    /// The day of its upload. Dependencies and companions are the newest of that day.
    pub(super) date: String,
    /// The release can't be installed from wheels alone, so it is only read.
    #[serde(default, rename = "read-only", skip_serializing_if = "std::ops::Not::not")]
    pub(super) read_only: bool,
    /// The release has no wheel, so its sources are read from the sdist.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) sdist: bool,
}

impl PlannedRelease {
    /// The probe runs on Linux.
    pub(super) fn can_be_probed(&self) -> bool {
        !self.read_only && !self.sdist && self.target().platform == Platform::Linux
    }

    pub(super) fn target(&self) -> WheelTarget<'_> {
        WheelTarget { python: &self.python, platform: self.platform.unwrap_or_default() }
    }
}

static BUNDLED: LazyLock<BTreeMap<String, Recipe>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/libraries.toml")).expect("the recipes are valid")
});

/// The layout of the bundled library of which these files are a build. Nothing is known of releases
/// from before its history.
pub(super) fn bundled_layout(files: &ReleaseFiles) -> Option<&'static Layout> {
    let name: PackageName = files.metadata("Name").next()?.parse().ok()?;
    let version: Version = files.metadata("Version").next()?.parse().ok()?;
    let is_build = |recipe: &&Recipe| recipe.layout.builds.contains(&name);
    let recipe = BUNDLED.get(name.as_ref()).or_else(|| BUNDLED.values().find(is_build))?;
    recipe.from.as_ref().is_none_or(|from| version >= *from).then_some(&recipe.layout)
}

impl Recipes {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        let path = folder.join("libraries.toml");
        let text = fs::read_to_string(&path).with_context(|| {
            format!("cannot read {}; name the folder that has it with --data", path.display())
        })?;
        let libraries =
            toml::from_str(&text).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { folder: folder.to_owned(), libraries })
    }

    pub(super) fn get(&self, name: &PackageName) -> Result<&Recipe> {
        let path = self.folder.join("libraries.toml");
        let advice = || format!("{} has no [{name}] table; add one", path.display());
        self.libraries.get(name).with_context(advice)
    }

    /// Rewrites one library's `releases`, and keeps the rest of the file as it is.
    pub(super) fn set_releases(
        &mut self,
        name: &PackageName,
        releases: Vec<PlannedRelease>,
    ) -> Result<()> {
        let path = self.folder.join("libraries.toml");
        let mut document: DocumentMut = fs::read_to_string(&path)?.parse()?;
        let mut lines = Array::new();
        for release in &releases {
            let table = toml::to_string(release)?.parse::<DocumentMut>()?.into_table();
            lines.push_formatted(Value::from(table.into_inline_table()).decorated("\n  ", ""));
        }
        lines.set_trailing_comma(true);
        lines.set_trailing("\n");
        let is_name = |key: &str| key.parse().is_ok_and(|key: PackageName| key == *name);
        for (_, table) in document.iter_mut().filter(|(key, _)| is_name(key)) {
            table["releases"] = toml_edit::value(lines.clone());
        }
        write_atomically(&path, document.to_string().as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
        self.libraries.entry(name.clone()).or_default().releases = releases;
        Ok(())
    }
}
