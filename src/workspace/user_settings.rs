//! The user's own settings. They hold what a repository must not decide, such as using the network.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::lifecycle::write_atomically;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UserSettings {
    /// Whether `check` and the server fetch what the pins need without being told to.
    pub(crate) sync: Option<bool>,
}

impl UserSettings {
    pub(crate) fn read() -> Result<Self> {
        let Some(path) = path() else { return Ok(Self::default()) };
        let read = || anyhow::Ok(toml::from_str(&text_of(&path)?)?);
        read().with_context(|| format!("cannot read your settings in {}", path.display()))
    }

    /// Sets `sync = true`, and keeps the rest of the file. Gives its path.
    pub(crate) fn save_sync() -> Result<PathBuf> {
        let path = path().context("there is no folder for your settings")?;
        let save = || {
            let mut document: DocumentMut = text_of(&path)?.parse()?;
            document["sync"] = toml_edit::value(true);
            // The file may be a link into a folder of dotfiles.
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            anyhow::Ok(write_atomically(&real, document.to_string().as_bytes())?)
        };
        save().with_context(|| format!("cannot change your settings in {}", path.display()))?;
        Ok(path)
    }
}

/// A relative path would start in the repository, so it doesn't count.
fn path() -> Option<PathBuf> {
    let folder = etcetera::choose_base_strategy().ok()?.config_dir();
    folder.is_absolute().then(|| folder.join("versicode").join("versicode.toml"))
}

fn text_of(path: &Path) -> io::Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        other => other,
    }
}
