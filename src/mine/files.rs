//! The files of one release, in a wheel or installed in a folder.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

use super::editable;
use crate::lifecycle::digest;

const MAX_FILES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;
const MAX_SOURCE_BYTES: u64 = 1024 * 1024 * 1024;

pub(crate) struct ReleaseFiles {
    /// The fields of METADATA or PKG-INFO.
    metadata: String,
    /// Paths with `/`, as if from site-packages, and where each one's bytes are.
    files: Vec<(String, Place)>,
    wheel: Option<Mutex<ZipArchive<BufReader<File>>>>,
}

enum Place {
    InWheel(usize),
    OnDisk(PathBuf),
}

impl ReleaseFiles {
    /// Nothing is unpacked: each file is read from the archive into memory.
    pub(crate) fn from_wheel(path: &Path) -> Result<Self> {
        let mut wheel = ZipArchive::new(BufReader::new(File::open(path)?))?;
        ensure!(wheel.len() <= MAX_FILES, "it has more than {MAX_FILES} files");
        let (mut files, mut source_bytes) = (Vec::new(), 0u64);
        for index in 0..wheel.len() {
            let entry = wheel.by_index_raw(index)?;
            let name = entry.name()?.replace('\\', "/");
            if name.starts_with('/') || name.split('/').any(|part| part == "..") {
                bail!("its path {name:?} leads out of the archive");
            }
            if name.ends_with(".py") || name.ends_with(".pyi") {
                source_bytes = source_bytes.saturating_add(entry.size());
            }
            files.push((installed_name(&name).to_owned(), Place::InWheel(index)));
        }
        ensure!(source_bytes <= MAX_SOURCE_BYTES, "it has more than 1 GiB of Python source");
        let mut release = Self::sorted(String::new(), files, Some(Mutex::new(wheel)));
        let is_metadata = |name: &&str| {
            name.split_once('/').is_some_and(|(a, b)| a.ends_with(".dist-info") && b == "METADATA")
        };
        let name = release.names().find(is_metadata).context("it has no METADATA file")?;
        release.metadata = String::from_utf8_lossy(&release.read(name)?).into_owned();
        Ok(release)
    }

    /// `info` is the distribution's `.dist-info` or `.egg-info` folder.
    pub(crate) fn from_installed(info: &Path) -> Result<Self> {
        let text = |name: &str| {
            fs::read(info.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let metadata = text("METADATA").or_else(|_| text("PKG-INFO"))?;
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
                sources.extend(editable::follow(&path, &top_level));
            } else {
                files.push((name, Place::OnDisk(path)));
            }
        }
        let found = sources.iter().flat_map(|source| editable::files_of(source, MAX_FILES));
        files.extend(found.map(|(name, path)| (name, Place::OnDisk(path))));
        ensure!(files.len() <= MAX_FILES, "it has more than {MAX_FILES} files");
        Ok(Self::sorted(metadata, files, None))
    }

    /// The packages and modules that it installs. Inside a shared namespace they are dotted.
    pub(crate) fn import_names(&self) -> Vec<String> {
        import_names(&self.modules())
    }

    /// The Python files of an installation.
    pub(crate) fn code_on_disk(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(|(name, place)| match place {
            Place::OnDisk(path) if name.ends_with(".py") || name.ends_with(".pyi") => Some(&**path),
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
        mut files: Vec<(String, Place)>,
        wheel: Option<Mutex<ZipArchive<BufReader<File>>>>,
    ) -> Self {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Self { metadata, files, wheel }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        let found = self.files.binary_search_by(|(other, _)| other.as_str().cmp(name));
        let place = &self.files[found.ok().context("it is missing")?].1;
        let mut bytes = Vec::new();
        match (place, &self.wheel) {
            (Place::InWheel(index), Some(wheel)) => {
                let mut wheel = wheel.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                wheel.by_index(*index)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            }
            (Place::OnDisk(path), _) if path.is_file() => {
                File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            }
            _ => bail!("it is missing"),
        }
        ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than 16 MiB");
        Ok(bytes)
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
                kept.is_compiled |= later.is_compiled;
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
    pub(super) is_compiled: bool,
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
            is_compiled,
        })
    }

    /// A library's own tests are bulky and are no API, so they are neither read nor imported.
    pub(super) fn is_in_tests(&self) -> bool {
        let packages = self.name.split('.').rev().skip(usize::from(!self.is_package));
        packages.into_iter().any(|part| part == "tests")
    }
}

/// Installers move the contents of `NAME.data/purelib` and `platlib` to the top.
fn installed_name(name: &str) -> &str {
    match name.splitn(3, '/').collect::<Vec<_>>()[..] {
        [data, "purelib" | "platlib", rest] if data.ends_with(".data") => rest,
        _ => name,
    }
}
