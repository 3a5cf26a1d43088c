//! The user's uv, with those of their settings that say where releases come from.
//!
//! uv has no option that undoes a setting such as `override-dependencies`. So it gets a copy of the
//! user's configuration without the settings that choose releases or shape its output.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use tempfile::NamedTempFile;
use toml::{Table, Value};

/// A setting with one of these words in its name is about resolving or installing. Any other is
/// kept, so that one for the network that a later uv adds still applies.
const DROPPED_WORDS: [&str; 18] = [
    "binary",
    "build",
    "compile",
    "config-settings",
    "dependencies",
    "environments",
    "exclude",
    "fork",
    "hashes",
    "link-mode",
    "metadata",
    "no-cache",
    "prerelease",
    "reinstall",
    "resolution",
    "sources",
    "torch",
    "upgrade",
];
/// The same for the `[pip]` table, of which only a few settings are about the index.
const KEPT_FOR_PIP: [&str; 4] = ["index", "find-links", "keyring", "insecure"];
/// Settings whose values may be paths, which start at the file that has them.
const LOCATIONS: [&str; 5] = ["find-links", "index-url", "extra-index-url", "index", "url"];

/// Variables with the same effect as the dropped settings, and those that choose the configuration.
const DROPPED_VARIABLES: [&str; 13] = [
    "UV_COMPILE_BYTECODE",
    "UV_CONFIG_FILE",
    "UV_EXCLUDE_NEWER",
    "UV_LINK_MODE",
    "UV_NO_BINARY",
    "UV_NO_BUILD",
    "UV_NO_CONFIG",
    "UV_PRERELEASE",
    "UV_PROJECT",
    "UV_REQUIRE_HASHES",
    "UV_RESOLUTION",
    "UV_TORCH_BACKEND",
    "UV_WORKING_DIR",
];

/// Keeps `uv pip compile` from starting every interpreter in search of the target's own.
pub(super) const ANY_PYTHON: &str = "--python=any";

pub(crate) struct Uv {
    pub(super) program: PathBuf,
    settings: Table,
    settings_file: NamedTempFile,
}

impl Uv {
    pub(super) fn new(program: PathBuf) -> Result<Self> {
        let mut settings = Table::new();
        for path in configuration_files() {
            let read = || anyhow::Ok(fs::read_to_string(&path)?.parse::<Table>()?);
            let mut table = read().with_context(|| format!("cannot read {}", path.display()))?;
            keep_index_settings(&mut table, path.parent().unwrap_or(&path));
            merge(&mut settings, table);
        }
        Ok(Self { program, settings_file: write(&settings)?, settings })
    }

    /// Whether uv may use only what is in its cache.
    pub(super) fn is_offline(&self) -> bool {
        is_set("UV_OFFLINE") || self.settings.get("offline") == Some(&Value::Boolean(true))
    }

    /// Makes a command use only the settings for the index, or those in `replacement`.
    pub(super) fn configure(&self, command: &mut Command, replacement: Option<&NamedTempFile>) {
        command.arg("--config-file").arg(replacement.unwrap_or(&self.settings_file).path());
        for name in DROPPED_VARIABLES {
            command.env_remove(name);
        }
    }

    /// The same settings, with empty metadata for every release of a library. uv takes that instead
    /// of building an sdist to learn its requirements.
    pub(super) fn settings_with_metadata(&self, name: &str) -> Result<NamedTempFile> {
        let mut settings = self.settings.clone();
        let metadata = Table::from_iter([("name".to_owned(), Value::from(name))]);
        settings.insert("dependency-metadata".to_owned(), Value::Array(vec![metadata.into()]));
        write(&settings)
    }
}

/// Only its owner can read the file, which matters since an index's URL may hold a password.
fn write(settings: &Table) -> Result<NamedTempFile> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile();
    let file = file.context("cannot make a temporary file")?;
    fs::write(&file, toml::to_string(settings)?)?;
    Ok(file)
}

fn is_set(variable: &str) -> bool {
    let value = env::var(variable).unwrap_or_default().to_ascii_lowercase();
    matches!(value.as_str(), "1" | "true" | "t" | "yes" | "y" | "on")
}

/// The files that uv reads outside a project, the strongest first. A relative path is ignored, since
/// it may lead into an untrusted repository.
fn configuration_files() -> Vec<PathBuf> {
    if let Some(chosen) = env::var_os("UV_CONFIG_FILE").map(PathBuf::from)
        && chosen.is_absolute()
    {
        return vec![chosen];
    }
    if is_set("UV_NO_CONFIG") {
        return Vec::new();
    }
    let mut system = Vec::new();
    if cfg!(windows) {
        system.extend(env::var_os("PROGRAMDATA").map(PathBuf::from));
    } else {
        let folders = env::var_os("XDG_CONFIG_DIRS").unwrap_or_else(|| "/etc/xdg".into());
        system.extend(env::split_paths(&folders).chain(["/etc".into()]));
    }
    let user = Vec::from_iter(etcetera::choose_base_strategy().map(|base| base.config_dir()));
    let first_in = |folders: Vec<PathBuf>| {
        let mut files = folders.into_iter().map(|folder| folder.join("uv").join("uv.toml"));
        files.find(|file| file.is_absolute() && file.is_file())
    };
    [user, system].into_iter().filter_map(first_in).collect()
}

fn keep_index_settings(table: &mut Table, folder: &Path) {
    table.retain(|key, _| !DROPPED_WORDS.iter().any(|word| key.contains(word)));
    for (key, value) in table.iter_mut() {
        if let ("pip", Value::Table(pip)) = (key.as_str(), &mut *value) {
            pip.retain(|key, _| KEPT_FOR_PIP.iter().any(|word| key.contains(word)));
            keep_index_settings(pip, folder);
        } else if LOCATIONS.contains(&key.as_str()) {
            make_absolute(value, folder);
        }
    }
}

fn make_absolute(location: &mut Value, folder: &Path) {
    match location {
        Value::String(text) if !text.contains("://") && !text.starts_with(['$', '~']) => {
            *text = folder.join(&*text).to_string_lossy().into_owned();
        }
        Value::Array(all) => all.iter_mut().for_each(|one| make_absolute(one, folder)),
        Value::Table(index) => keep_index_settings(index, folder),
        _ => {}
    }
}

/// As uv does it: lists are joined, and otherwise the stronger value stays.
fn merge(stronger: &mut Table, weaker: Table) {
    for (key, value) in weaker {
        match (stronger.get_mut(&key), value) {
            (Some(Value::Table(kept)), Value::Table(more)) => merge(kept, more),
            (Some(Value::Array(kept)), Value::Array(more)) => kept.extend(more),
            (Some(_), _) => {}
            (None, value) => _ = stronger.insert(key, value),
        }
    }
}
