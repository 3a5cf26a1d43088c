//! The editor's settings. No file of a project can change them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tracing::level_filters::LevelFilter;

use crate::lsp::uris;
use crate::workspace::logging;

pub(crate) const SECTION: &str = "versicode";

#[derive(Clone, PartialEq)]
pub(crate) struct Settings {
    /// `None` leaves it to the user's own settings.
    pub(crate) auto_sync: Option<bool>,
    pub(crate) completion: bool,
    pub(crate) code_lens: bool,
    pub(crate) checks_workspace: bool,
    pub(crate) log_level: LevelFilter,
    environment: Option<PathBuf>,
    /// The environment of each folder that has its own.
    environments: BTreeMap<PathBuf, PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            auto_sync: None,
            completion: true,
            code_lens: true,
            checks_workspace: false,
            // `versicode server -v` has set this already.
            log_level: logging::level(),
            environment: None,
            environments: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// Takes the values that are given and valid. Gives a message for each that is not valid.
    pub(crate) fn update(&mut self, changes: &Value) -> Vec<String> {
        if changes.get("autoSync").is_some_and(Value::is_null) {
            self.auto_sync = None;
        }
        let given = changes.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let problem = |(key, value): (&String, &Value)| {
            let wanted = self.set(key, value).err()?;
            Some(format!("The setting {SECTION}.{key} must be {wanted}, so {value} is ignored."))
        };
        given.filter_map(problem).collect()
    }

    /// The interpreter or environment that the editor has chosen for a file or a folder.
    pub(crate) fn environment_of(&self, path: &Path) -> Option<&Path> {
        let own = path.ancestors().find_map(|folder| self.environments.get(folder));
        own.or(self.environment.as_ref()).map(PathBuf::as_path)
    }

    pub(crate) fn names(&self, environment: &Path) -> bool {
        self.environments.values().chain(&self.environment).any(|named| named == environment)
    }

    /// The error says what the value should be. An editor keeps keys of its own in the section.
    fn set(&mut self, key: &str, value: &Value) -> Result<(), &'static str> {
        let switch = value.as_bool().ok_or("true or false");
        match key {
            "autoSync" => self.auto_sync = Some(switch?),
            "completion" => self.completion = switch?,
            "codeLens" => self.code_lens = switch?,
            "diagnosticMode" => {
                self.checks_workspace = match value.as_str() {
                    Some("openFiles") => false,
                    Some("workspace") => true,
                    _ => return Err("\"openFiles\" or \"workspace\""),
                }
            }
            "logLevel" => {
                self.log_level = match value.as_str() {
                    Some("off") => LevelFilter::OFF,
                    Some("debug") => LevelFilter::DEBUG,
                    Some("trace") => LevelFilter::TRACE,
                    _ => return Err("\"off\", \"debug\" or \"trace\""),
                }
            }
            "environment" => self.environment = environment(value).ok_or("an absolute path")?,
            "environments" => {
                let wanted = "an object from folders' URIs to absolute paths";
                self.environments = environments(value).ok_or(wanted)?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn environment(value: &Value) -> Option<Option<PathBuf>> {
    match value.as_str()? {
        "" => Some(None),
        path => Path::new(path).is_absolute().then(|| Some(path.into())),
    }
}

fn environments(value: &Value) -> Option<BTreeMap<PathBuf, PathBuf>> {
    let mut by_folder = BTreeMap::new();
    // Lua encodes an empty table as a list.
    if value.as_array().is_none_or(|list| !list.is_empty()) {
        for (uri, path) in value.as_object()? {
            by_folder.extend(uris::to_path(&uri.parse().ok()?).zip(environment(path)?));
        }
    }
    Some(by_folder)
}
