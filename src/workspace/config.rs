//! `versicode.toml`, or `[tool.versicode]` in pyproject.toml.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use pep440_rs::Version;
use text_size::TextRange;

use super::Options;
use crate::check::{Rule, Severity, closest};
use crate::patterns::Rulebook;
use crate::pins::{
    FileProblem, PinSettings, Requirement, RequirementEntry, Toml, TomlItem, normalize_name,
    parse_python_version,
};
use crate::source::{Document, Files, check_decoded, normalize};

pub(super) const OWN_FILE: &str = "versicode.toml";

const KEYS: [&str; 7] =
    ["exclude", "extras", "migrations", "pins", "python-version", "requirements", "rules"];

/// Links may make a loop of folders.
const RULE_FOLDER_DEPTH: usize = 3;

#[derive(Default)]
pub(super) struct Config {
    folder: Option<PathBuf>,
    exclude: Option<Gitignore>,
    requirements: Vec<PathBuf>,
    extras: Vec<String>,
    pins: Vec<RequirementEntry>,
    python: Option<Version>,
    /// `None` switches a rule off.
    rules: BTreeMap<Rule, Option<Severity>>,
    pub(super) rulebook: Rulebook,
    pub(super) errors: Vec<FileProblem>,
}

impl Config {
    /// The configuration in the folder or the nearest one above. Two are never merged.
    pub(super) fn nearest(files: &Files, folder: &Path) -> Self {
        folder.ancestors().find_map(|folder| Self::in_folder(files, folder)).unwrap_or_default()
    }

    pub(super) fn severity(&self, rule: Rule) -> Option<Severity> {
        *self.rules.get(&rule).unwrap_or(&Some(rule.default_severity()))
    }

    /// `path` must lie in the folder that this configuration is for.
    pub(super) fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let matches = |patterns: &Gitignore| {
            patterns.matched_path_or_any_parents(path, is_folder).is_ignore()
        };
        self.exclude.as_ref().is_some_and(matches)
    }

    pub(super) fn pin_settings(&self, options: &Options) -> PinSettings {
        PinSettings {
            command_line_pins: options.pins.clone(),
            python: options.python.clone().or(self.python.clone()),
            environment: options.environment.clone(),
            configured_in: self.folder.clone(),
            pins: self.pins.clone(),
            requirements: self.requirements.clone(),
            extras: self.extras.clone(),
        }
    }

    fn in_folder(files: &Files, folder: &Path) -> Option<Self> {
        let listing = files.list(folder);
        let name = [OWN_FILE, "pyproject.toml"].into_iter().find(|n| listing.files.contains(*n))?;
        let (path, is_own) = (folder.join(name), name == OWN_FILE);
        let mut config = Self { folder: Some(folder.to_owned()), ..Self::default() };
        let document = match files.text(&path) {
            Ok(document) => document,
            Err(error) => {
                let place = Document::new(path, "").place(TextRange::default());
                config.errors.push(FileProblem {
                    place,
                    message: format!("cannot read this file: {error}"),
                });
                return is_own.then_some(config);
            }
        };
        let toml = Toml::parse(&document);
        let table = if is_own { toml.root() } else { toml.root().get("tool.versicode") };
        for (key, value) in table.entries() {
            if let Err(problem) = config.set(files, folder, key, value) {
                config.errors.push(problem);
            }
        }
        // Errors that follow from broken syntax would mislead. A broken pyproject.toml is
        // reported as a pin file.
        if let Some(error) = &toml.error {
            config.errors = if is_own { vec![error.clone()] } else { Vec::new() };
        }
        config.errors.iter_mut().for_each(|error| error.message += error.place.pasting_hint());
        table.exists().then_some(config)
    }

    fn set(
        &mut self,
        files: &Files,
        folder: &Path,
        key: &str,
        value: TomlItem,
    ) -> Result<(), FileProblem> {
        match key {
            "exclude" => {
                let mut patterns = GitignoreBuilder::new(folder);
                for (pattern, item) in strings(value)? {
                    let pattern =
                        pattern.strip_prefix('.').filter(|p| p.starts_with('/')).unwrap_or(pattern);
                    patterns
                        .add_line(None, pattern)
                        .map_err(|error| item.problem(error.to_string()))?;
                }
                self.exclude =
                    Some(patterns.build().map_err(|error| value.problem(error.to_string()))?);
            }
            "extras" => {
                self.extras =
                    strings(value)?.iter().map(|(name, _)| normalize_name(name)).collect();
            }
            "requirements" => {
                for (name, item) in strings(value)? {
                    let path = normalize(&folder.join(name));
                    files
                        .text(&path)
                        .map_err(|e| item.problem(format!("cannot read `{name}`: {e}")))?;
                    self.requirements.push(path);
                }
            }
            "pins" if value.is_table() => {
                for (name, item) in value.entries() {
                    let versions = string(item)?.trim();
                    let is_bare = versions.starts_with(|c: char| c.is_ascii_digit());
                    self.add_pin(
                        &format!("{name}{}{versions}", if is_bare { "==" } else { " " }),
                        item,
                    )?;
                }
            }
            "pins" => {
                strings(value)?.into_iter().try_for_each(|(pin, item)| self.add_pin(pin, item))?
            }
            "python-version" => {
                let version = value.text().and_then(parse_python_version);
                self.python = Some(
                    version.ok_or(value.problem("write a version in quotes, as in `\"3.12\"`"))?,
                );
            }
            "rules" if value.is_table() => {
                for (name, level) in value.entries() {
                    let rule = name.parse().map_err(|message: String| level.problem(message))?;
                    self.rules.insert(rule, severity(level)?);
                }
            }
            "rules" => {
                return Err(value.problem("write a table, as in `{ deprecated = \"error\" }`"));
            }
            "migrations" => {
                for (name, item) in strings(value)? {
                    for path in rule_files(files, normalize(&folder.join(name)), RULE_FOLDER_DEPTH)
                    {
                        let unreadable = |e| item.problem(format!("cannot read `{name}`: {e}"));
                        self.rulebook
                            .add(&files.text(&path).map_err(unreadable)?, &mut self.errors);
                    }
                }
            }
            _ => {
                let help = match closest(key, KEYS) {
                    _ if key == "sync" => {
                        "only your own settings can switch it on, and not a project's".to_owned()
                    }
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None if key == "tool" => {
                        format!("in {OWN_FILE}, write the settings without a heading")
                    }
                    None => format!("the settings are {}", KEYS.join(", ")),
                };
                return Err(value.problem(format!("there is no setting `{key}`; {help}")));
            }
        }
        Ok(())
    }

    fn add_pin(&mut self, text: &str, item: TomlItem) -> Result<(), FileProblem> {
        let requirement: Requirement =
            text.parse().map_err(|message: String| item.problem(message))?;
        self.pins.push(RequirementEntry { requirement, place: Some(item.place()) });
        Ok(())
    }
}

/// The file itself, or the TOML files in a folder and those below it.
fn rule_files(files: &Files, path: PathBuf, depth: usize) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path];
    }
    let listing = files.list(&path);
    let own = listing.files.iter().filter(|name| name.ends_with(".toml"));
    let mut names = Vec::from_iter(own);
    if depth > 1 {
        names.extend(&listing.folders);
    }
    names.into_iter().flat_map(|name| rule_files(files, path.join(name), depth - 1)).collect()
}

fn severity(level: TomlItem) -> Result<Option<Severity>, FileProblem> {
    match level.text().map(str::to_ascii_lowercase).as_deref() {
        Some("error") => Ok(Some(Severity::Error)),
        Some("warning" | "warn") => Ok(Some(Severity::Warning)),
        Some("information" | "info") => Ok(Some(Severity::Information)),
        Some("ignore" | "off") => Ok(None),
        _ => Err(level
            .problem("a rule's level is \"error\", \"warning\", \"information\" or \"ignore\"")),
    }
}

fn string(item: TomlItem<'_>) -> Result<&str, FileProblem> {
    let text = item.text().ok_or_else(|| item.problem("write a string in quotes here"))?;
    check_decoded(text).map_err(|message| item.problem(message))?;
    Ok(text)
}

fn strings(list: TomlItem<'_>) -> Result<Vec<(&str, TomlItem<'_>)>, FileProblem> {
    list.elements().map(|item| Ok((string(item)?, item))).collect()
}
