//! The files of one release, in a wheel, from an sdist, or installed in a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::editable;
use super::scratch::ScratchFolder;
use crate::lifecycle::{ApiPath, digest};
use crate::pins::normalize_name;
use crate::source::{Archive, MAX_FILES, PYTHON_LIMIT_MB, TEXT_LIMIT_MB, read_bytes, read_stream};

pub(super) const SOURCE_LIMIT_GB: u64 = 1;

pub(crate) struct ReleaseFiles {
    /// The fields of METADATA or PKG-INFO.
    metadata: String,
    /// Paths with `/`, as if from site-packages, and where each one's bytes are.
    files: Vec<(String, FileLocation)>,
    wheel: Option<Mutex<Archive>>,
    /// The modules of an sdist to which its build may add names or submodules.
    pub(super) unfinished_modules: Vec<String>,
    /// The folder that holds the files, if it goes when they do.
    _scratch: Option<ScratchFolder>,
}

/// A file's bytes, or why they were not read.
pub(super) type FileContent = Result<Vec<u8>, String>;

enum FileLocation {
    InWheel(usize),
    OnDisk(PathBuf),
    InMemory(FileContent),
}

impl ReleaseFiles {
    /// Nothing is unpacked: each file is read from the archive into memory.
    pub(crate) fn from_wheel(path: &Path) -> Result<Self> {
        let wheel = Archive::open(path)?;
        let members = wheel.members()?;
        let sources = members.iter().filter(|member| is_source(&member.name));
        Archive::require_size(sources, "Python", SOURCE_LIMIT_GB)?;
        let mut files = Vec::new();
        for member in &members {
            let name = &member.name;
            require_inside_archive(name)?;
            files.push((installed_name(name).to_owned(), FileLocation::InWheel(member.index)));
        }
        let mut release = Self::sorted(String::new(), files, Some(Mutex::new(wheel)));
        let is_metadata = |name: &&str| {
            name.split_once('/').is_some_and(|(a, b)| a.ends_with(".dist-info") && b == "METADATA")
        };
        let name = release.names().find(is_metadata).context("it has no METADATA file")?;
        let metadata = release.read(name).context("its METADATA cannot be read")?;
        release.metadata = String::from_utf8_lossy(&metadata).into_owned();
        Ok(release)
    }

    /// `info` is the distribution's `.dist-info` or `.egg-info` folder.
    pub(crate) fn from_installed(info: &Path) -> Result<Self> {
        let text = |name: &str| {
            let bytes = read_bytes(&info.join(name), TEXT_LIMIT_MB);
            bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let metadata = text("METADATA").or_else(|error| text("PKG-INFO").map_err(|_| error));
        let metadata = metadata.context("its METADATA cannot be read")?;
        let site_packages = info.parent().context("it is not inside a folder")?;
        let top_level = text("top_level.txt").unwrap_or_default();
        let top_level: Vec<_> = top_level
            .split_whitespace()
            .filter(|name| !name.contains("..") && !name.starts_with('/'))
            .collect();
        let (mut files, mut sources) = (Vec::new(), Vec::new());
        let record = text("RECORD");
        if record.is_err() && !top_level.is_empty() {
            sources = editable::in_folder(site_packages, &top_level);
        }
        // An ordinary release may have a `.pth` file too, for other purposes.
        let is_editable =
            text("direct_url.json").is_ok_and(|origin| origin.contains("\"editable\""));
        for line in record.unwrap_or_default().lines() {
            let name = line.split(',').next().unwrap_or_default().replace('\\', "/");
            let path = site_packages.join(&name);
            if name.starts_with('/') || name.contains("..") {
                continue;
            }
            if is_editable && editable::is_redirection(&name) {
                // Opening a pipe would wait for ever.
                if path.is_file() {
                    sources.extend(editable::follow(&path, &top_level));
                }
            } else {
                files.push((name, FileLocation::OnDisk(path)));
            }
        }
        let found = sources.iter().flat_map(|source| editable::files_of(source, MAX_FILES));
        files.extend(found.map(|(name, path)| (name, FileLocation::OnDisk(path))));
        ensure!(files.len() <= MAX_FILES, "it has more than the limit of {MAX_FILES} files");
        Ok(Self::sorted(metadata, files, None))
    }

    /// `files` has each path as if from site-packages.
    pub(super) fn from_memory(metadata: String, files: Vec<(String, FileContent)>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name, FileLocation::InMemory(bytes)));
        Self::sorted(metadata, files.collect(), None)
    }

    pub(super) fn inside(self, scratch: ScratchFolder) -> Self {
        Self { _scratch: Some(scratch), ..self }
    }

    /// Refuses files whose metadata names another release than the one that was asked for.
    pub(super) fn verified(self, name: &PackageName, version: &Version) -> Result<Self> {
        let [own_name, own_version] =
            ["Name", "Version"].map(|field| self.metadata(field).next().unwrap_or_default());
        let public = own_version.parse().map(Version::without_local).ok();
        ensure!(
            normalize_name(own_name) == name.as_ref()
                && public == Some(version.clone().without_local()),
            "the installer gave {own_name} {own_version} instead; \
             look for an override in its settings"
        );
        Ok(self)
    }

    /// The packages and modules that the release installs. Inside a shared namespace, their names
    /// are dotted.
    pub(crate) fn import_names(&self) -> Vec<String> {
        import_names(&self.modules())
    }

    /// The Python files of an installation.
    pub(crate) fn code_on_disk(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(|(name, place)| match place {
            FileLocation::OnDisk(path) if is_source(name) => Some(&**path),
            _ => None,
        })
    }

    /// A hash that changes when an installation's metadata, its list of files or its code does.
    pub(crate) fn state(&self) -> String {
        let stamp =
            |path: &Path| fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
        let stamps: Vec<_> = self.code_on_disk().map(stamp).collect();
        let names: Vec<_> = self.names().collect();
        digest(format!("{}{names:?}{stamps:?}", self.metadata).as_bytes())
    }

    fn sorted(
        metadata: String,
        mut files: Vec<(String, FileLocation)>,
        wheel: Option<Mutex<Archive>>,
    ) -> Self {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Self { metadata, files, wheel, unfinished_modules: Vec::new(), _scratch: None }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.read_up_to(name, PYTHON_LIMIT_MB)
    }

    pub(super) fn read_up_to(&self, name: &str, limit_mb: u64) -> Result<Vec<u8>> {
        let found = self.files.binary_search_by(|(other, _)| other.as_str().cmp(name));
        let place = &self.files[found.ok().context("it is missing")?].1;
        match (place, &self.wheel) {
            (FileLocation::InWheel(index), Some(wheel)) => {
                let mut wheel = wheel.lock().unwrap_or_else(PoisonError::into_inner);
                Ok(read_stream(wheel.read(*index)?, limit_mb)?)
            }
            (FileLocation::OnDisk(path), _) => Ok(read_bytes(path, limit_mb)?),
            (FileLocation::InMemory(content), _) => content.clone().map_err(anyhow::Error::msg),
            (FileLocation::InWheel(_), None) => bail!("it is missing"),
        }
    }

    /// The values of a metadata field, such as `Requires-Dist`.
    pub(super) fn metadata(&self, field: &str) -> impl Iterator<Item = &str> {
        let head = self.metadata.lines().take_while(|line| !line.is_empty());
        head.filter_map(move |line| {
            let (name, value) = line.split_once(':')?;
            name.eq_ignore_ascii_case(field).then(|| value.trim())
        })
    }

    /// Each importable module, with the files that make it up.
    pub(super) fn modules(&self) -> Vec<ModuleFiles<'_>> {
        let mut found: Vec<_> = self.names().filter_map(ModuleFiles::of_file).collect();
        // A package hides a plain module of the same name.
        found.sort_by(|a, b| (&a.name, !a.is_package).cmp(&(&b.name, !b.is_package)));
        found.dedup_by(|later, kept| {
            if later.name == kept.name && later.is_package == kept.is_package {
                kept.source = kept.source.or(later.source);
                kept.stub = kept.stub.or(later.stub);
                kept.compiled = kept.compiled.or(later.compiled);
            }
            later.name == kept.name
        });
        found
    }
}

/// The outermost packages and modules that have code of their own, so not shared namespaces.
pub(super) fn import_names(modules: &[ModuleFiles]) -> Vec<String> {
    let all: BTreeSet<&str> = modules.iter().map(|module| module.name.as_str()).collect();
    let is_outermost =
        |name: &&str| !name.match_indices('.').any(|(end, _)| all.contains(&name[..end]));
    all.iter().copied().filter(is_outermost).map(str::to_owned).collect()
}

pub(super) struct ModuleFiles<'a> {
    pub(super) name: String,
    pub(super) is_package: bool,
    pub(super) source: Option<&'a str>,
    pub(super) stub: Option<&'a str>,
    pub(super) compiled: Option<&'a str>,
}

impl<'a> ModuleFiles<'a> {
    fn of_file(file: &'a str) -> Option<Self> {
        let mut parts: Vec<&str> = file.split('/').collect();
        let (stem, endings) = parts.pop()?.split_once('.')?;
        let is_compiled = matches!(endings.rsplit('.').next(), Some("so" | "pyd"));
        let is_package = stem == "__init__";
        if !is_package {
            parts.push(stem);
        }
        let is_word = |part: &&str| part.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_module = !parts.is_empty() && parts.iter().all(|p| !p.is_empty() && is_word(p));
        (is_module && (is_compiled || matches!(endings, "py" | "pyi"))).then(|| Self {
            name: parts.join("."),
            is_package,
            source: (endings == "py").then_some(file),
            stub: (endings == "pyi").then_some(file),
            compiled: is_compiled.then_some(file),
        })
    }

    /// A library's own tests are bulky and are no API, so they are neither read nor imported.
    pub(super) fn is_in_tests(&self) -> bool {
        let packages = self.name.split('.').rev().skip(usize::from(!self.is_package));
        packages.into_iter().any(|part| part == "tests")
    }
}

pub(super) fn require_inside_archive(name: &str) -> Result<()> {
    let leads_out = name.starts_with('/') || name.split('/').any(|part| part == "..");
    ensure!(!leads_out, "its path {name:?} leads out of the archive");
    Ok(())
}

pub(super) fn is_source(name: &str) -> bool {
    name.ends_with(".py") || name.ends_with(".pyi")
}

/// Installers move the contents of `NAME.data/purelib` and `platlib` to the top.
fn installed_name(name: &str) -> &str {
    match name.splitn(3, '/').collect::<Vec<_>>()[..] {
        [data, "purelib" | "platlib", rest] if data.ends_with(".data") => rest,
        _ => name,
    }
}

/// The module that `from` names, after `level` dots, in an import that `importer` makes.
pub(super) fn absolute_module(
    importer: &str,
    is_package: bool,
    level: usize,
    from: Option<String>,
) -> ApiPath {
    let mut parts: Vec<_> = importer.split('.').map(str::to_owned).collect();
    let kept = (parts.len() + usize::from(is_package)).saturating_sub(level);
    parts.truncate(if level == 0 { 0 } else { kept });
    parts.extend(from);
    ApiPath::new(parts.join("."))
}
