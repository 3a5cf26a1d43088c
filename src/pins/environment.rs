//! What is installed for a project, read from metadata. No interpreter is ever run.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pep440_rs::Version;

use super::{Requirement, normalize_name, parse_python_version, pixi_environment};
use crate::source::{Files, TEXT_LIMIT_MB, normalize, read_bytes};

/// The names under which a project keeps its own environment.
pub(super) const FOLDERS: [&str; 4] = [".venv", "venv", "env", ".conda"];

/// pixi keeps several environments, under `envs` in this folder.
pub(super) const PIXI_FOLDER: &str = ".pixi";

pub(crate) struct Environment {
    pub(crate) prefix: PathBuf,
    pub(crate) python: Option<Version>,
    /// The installed distributions, by PEP 503 name.
    pub(crate) installed: BTreeMap<String, Installed>,
}

pub(crate) struct Installed {
    pub(crate) version: Version,
    /// Its `.dist-info` or `.egg-info`, in `site-packages` unless an `.egg-link` leads to it.
    pub(crate) metadata: PathBuf,
}

impl Environment {
    pub(super) fn in_folder(files: &Files, folder: &Path, extras: &[String]) -> Option<Self> {
        let listing = files.list(folder);
        let has = |name: &str| listing.files.contains(name);
        let mut prefixes = Vec::new();
        let is_other_tools = ["poetry.lock", "pdm.lock", "pixi.lock"].into_iter().any(has);
        if has("uv.lock") || (has("pyproject.toml") && !is_other_tools) {
            let named = env::var_os("UV_PROJECT_ENVIRONMENT").filter(|path| !path.is_empty());
            prefixes.extend(named.map(|path| normalize(&folder.join(path))));
        }
        if listing.folders.contains(PIXI_FOLDER) {
            let all = folder.join(PIXI_FOLDER).join("envs");
            let names = files.list(&all);
            let name = pixi_environment::choose(extras, names.folders.iter().map(|name| &**name));
            prefixes.push(all.join(name));
        }
        let present = FOLDERS.iter().filter(|name| listing.folders.contains(**name));
        prefixes.extend(present.map(|name| folder.join(name)));
        prefixes.iter().find_map(|prefix| Self::read(files, prefix))
    }

    /// The environment that the user named, by its folder or its interpreter. An interpreter lies
    /// in the environment's root, or in `bin` or `Scripts` there.
    pub(super) fn chosen(files: &Files, path: &Path) -> Option<Self> {
        normalize(path).ancestors().take(3).find_map(|prefix| Self::read(files, prefix))
    }

    pub(super) fn activated(files: &Files) -> Option<Self> {
        // Conda activates `base` in every shell, so it says nothing about this project.
        let is_base = env::var_os("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base");
        // pre-commit activates an environment that holds nothing but the hook.
        let is_hook = env::var_os("PRE_COMMIT").is_some();
        for (variable, is_ignored) in [("VIRTUAL_ENV", is_hook), ("CONDA_PREFIX", is_base)] {
            if !is_ignored
                && let Some(prefix) = env::var_os(variable)
                && let Ok(prefix) = std::path::absolute(prefix)
                && let Some(environment) = Self::read(files, &normalize(&prefix))
            {
                return Some(environment);
            }
        }
        None
    }

    fn read(files: &Files, prefix: &Path) -> Option<Self> {
        let configuration = files.text(&prefix.join("pyvenv.cfg")).ok();
        let configured = configuration.and_then(|file| {
            let mut settings = file.text().lines().filter_map(|line| line.split_once('='));
            let (_, value) =
                settings.find(|(key, _)| matches!(key.trim(), "version" | "version_info"))?;
            parse_python_version(value)
        });
        // Windows has no folder for the version of Python.
        let mut candidates = vec![(None, prefix.join("Lib"))];
        for lib in [prefix.join("lib"), prefix.join("lib64")] {
            let listing = files.list(&lib);
            let versions =
                listing.folders.iter().map(|name| (parse_python_version(name), lib.join(name)));
            candidates.extend(versions.filter(|(version, _)| version.is_some()));
        }
        candidates.retain(|(_, folder)| files.list(folder).folders.contains("site-packages"));
        // Conda links python3.1 to python3.11, and an upgrade leaves the old folder behind.
        let series = configured.as_ref().map(|full| Version::new(full.release().iter().take(2)));
        let versions = candidates.iter().map(|(version, _)| version.clone());
        let chosen = versions.max_by_key(|version| (*version == series, version.clone()))?;
        let mut installed = BTreeMap::new();
        for (_, folder) in candidates.iter().filter(|(version, _)| *version == chosen) {
            installed.extend(distributions(files, &folder.join("site-packages")));
        }
        // On Windows, only conda's record of its packages tells the Python of its environment.
        let recorded = || {
            let packages = files.list(&prefix.join("conda-meta"));
            packages.files.iter().find_map(|name| parse_python_version(name))
        };
        let python = configured.or(chosen).or_else(recorded);
        Some(Self { prefix: prefix.to_owned(), python, installed })
    }
}

fn distributions(files: &Files, site_packages: &Path) -> BTreeMap<String, Installed> {
    let listing = files.list(site_packages);
    let mut found: BTreeMap<String, Vec<Installed>> = BTreeMap::new();
    // pip renames what it is about to delete, and on Windows often cannot finish.
    for entry in listing.folders.iter().chain(&listing.files).filter(|e| !e.starts_with('~')) {
        let (stem, ending) = entry.rsplit_once('.').unwrap_or_default();
        let metadata = match ending {
            "dist-info" | "egg-info" => Some(site_packages.join(entry)),
            "egg-link" => linked_metadata(files, &site_packages.join(entry), stem),
            _ => None,
        };
        let Some(metadata) = metadata else { continue };
        let named = if ending == "dist-info" { stem.split_once('-') } else { None };
        let named =
            named.and_then(|(name, version)| Some((name.to_owned(), version.parse().ok()?)));
        let headers = || {
            let paths = [metadata.join("METADATA"), metadata.join("PKG-INFO"), metadata.clone()];
            let file = paths.iter().find_map(|path| files.text(path).ok())?;
            let header = |wanted: &str| {
                let mut fields = file.text().lines().filter_map(|line| line.split_once(':'));
                Some(fields.find(|(key, _)| key.eq_ignore_ascii_case(wanted))?.1.trim())
            };
            Some((header("Name")?.to_owned(), header("Version")?.parse().ok()?))
        };
        if let Some((name, version)) = named.or_else(headers) {
            found.entry(normalize_name(&name)).or_default().push(Installed { version, metadata });
        }
    }
    // A broken upgrade leaves the metadata of two releases, and either may be the real one.
    found.retain(|_, all| all.iter().all(|one| one.version == all[0].version));
    found.into_iter().map(|(name, mut all)| (name, all.swap_remove(0))).collect()
}

/// `setup.py develop` leaves the metadata beside the sources, and a link to their folder.
fn linked_metadata(files: &Files, link: &Path, name: &str) -> Option<PathBuf> {
    let folder =
        normalize(&link.parent()?.join(files.text(link).ok()?.text().lines().next()?.trim()));
    let is_own = |entry: &&String| {
        entry
            .strip_suffix(".egg-info")
            .is_some_and(|stem| normalize_name(stem) == normalize_name(name))
    };
    Some(folder.join(files.list(&folder).folders.iter().find(is_own)?))
}

impl Installed {
    /// Whether it was built from sources outside an index, and so may differ from the release.
    pub(crate) fn is_own_build(&self, files: &Files) -> bool {
        let read = |name| files.text(&self.metadata.join(name)).ok();
        let is_linked =
            self.metadata.parent().is_some_and(|folder| !folder.ends_with("site-packages"));
        let is_direct = read("direct_url.json").is_some_and(|file| {
            let origin: serde_json::Value = serde_json::from_str(file.text()).unwrap_or_default();
            !origin["url"].as_str().is_some_and(Requirement::is_release)
        });
        // Conda builds every package from a folder, and says so.
        let is_from_conda = || read("INSTALLER").is_some_and(|file| file.text().contains("conda"));
        is_linked || (is_direct && !is_from_conda())
    }

    /// What its metadata requires without extras. `None` if that can't be read.
    pub(crate) fn requirements(&self) -> Option<Arc<[Requirement]>> {
        let bytes = read_bytes(&self.metadata.join("METADATA"), TEXT_LIMIT_MB).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let head = text.lines().take_while(|line| !line.is_empty());
        let lines = head.filter_map(|line| line.strip_prefix("Requires-Dist:"));
        Some(lines.filter(|line| !line.contains("extra ==")).flat_map(str::parse).collect())
    }

    /// The top-level packages and modules that it installed.
    pub(crate) fn top_level_names(&self, files: &Files) -> Vec<String> {
        let list = ["top_level.txt", "RECORD"].map(|name| self.metadata.join(name));
        let Some(list) = list.iter().find_map(|path| files.text(path).ok()) else {
            return Vec::new();
        };
        let tops = list.text().lines().filter_map(|line| line.split(['/', '\\', ',']).next());
        let mut names: Vec<String> = tops
            .filter_map(|top| match top.split_once('.') {
                None => Some(top),
                Some((name, _)) => {
                    [".py", ".so", ".pyd"].iter().any(|e| top.ends_with(e)).then_some(name)
                }
            })
            .filter(|name| !name.is_empty() && *name != "__pycache__")
            .map(str::to_owned)
            .collect();
        names.dedup();
        names
    }
}
