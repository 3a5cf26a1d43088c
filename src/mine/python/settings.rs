//! data/python.toml: what the miner is told about the standard library.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pep440_rs::Version;
use serde::Deserialize;

/// The file explains each key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Settings {
    pub(super) left_out: Vec<String>,
    pub(super) never_imported: Vec<String>,
    pub(super) not_always_built: Vec<String>,
    pub(super) build_dependent: Vec<String>,
    pub(super) extensible: Vec<String>,
    pub(super) shadowed: Vec<String>,
    pub(super) replaceable: Vec<String>,
    pub(super) respelled: BTreeMap<String, String>,
    pub(super) examples: Vec<String>,
    /// By the oldest Python that they describe, the releases of mypy whose stubs are used.
    pub(super) typeshed: BTreeMap<Version, Version>,
}

impl Settings {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let path = folder.join("python.toml");
        let read = || Ok::<_, anyhow::Error>(toml::from_str(&fs::read_to_string(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

/// Whether a module is one of those listed, or inside one. An entry may end in `*`.
pub(super) fn is_among(module: &str, listed: &[String]) -> bool {
    listed.iter().any(|entry| match entry.strip_suffix('*') {
        Some(start) => module.starts_with(start),
        None => module.strip_prefix(entry).is_some_and(|r| r.is_empty() || r.starts_with('.')),
    })
}
