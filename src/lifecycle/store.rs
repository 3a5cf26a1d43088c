//! The histories that are kept on disk: synced releases, installed ones, and a team's shared files.
//!
//! Each release is a file of its own that is replaced whole, so two processes need no lock.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use pep440_rs::Version;
use sha2::{Digest, Sha256};

use super::{FormatError, HistoryFile, cache_folder, write_atomically};

/// Raise this when the reader finds something new, so that what it read before is read again.
const READER_REVISION: u32 = 8;
const ENDING: &str = ".history";
const FILE_LIMIT_MB: u64 = 256;

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("skipped {}: {source}", path.display())]
    Format { path: PathBuf, source: FormatError },
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

pub(crate) type LoadedHistory = Result<Arc<HistoryFile>, StoreError>;

/// Reads and writes the histories that aren't bundled.
#[derive(Clone)]
pub(crate) struct Store {
    root: PathBuf,
    shared_folders: Vec<PathBuf>,
}

impl Default for Store {
    /// The store in the cache folder, with the shared folders that `VERSICODE_HISTORIES` names.
    fn default() -> Self {
        let generation = format!("{}-{READER_REVISION}", env!("CARGO_PKG_VERSION"));
        let shared = env::var_os("VERSICODE_HISTORIES").unwrap_or_default();
        Self {
            root: cache_folder().join("read").join(generation),
            shared_folders: env::split_paths(&shared).flat_map(std::path::absolute).collect(),
        }
    }
}

impl Store {
    /// The distributions that are shared or synced.
    pub(crate) fn names(&self) -> Vec<String> {
        let shared = self.shared_folders.iter().flat_map(|folder| history_stems(folder));
        shared.chain(entries(&self.root.join("synced"))).collect()
    }

    /// The shared folders that are not there.
    pub(crate) fn missing_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.shared_folders.iter().filter(|folder| !folder.is_dir())
    }

    /// What `db build` wrote in the shared folders.
    pub(crate) fn shared(&self, name: &str) -> Vec<LoadedHistory> {
        let paths = self.shared_folders.iter().map(|folder| folder.join(format!("{name}{ENDING}")));
        paths.filter_map(load).collect()
    }

    pub(crate) fn synced(&self, name: &str) -> Vec<(Version, LoadedHistory)> {
        let versions = history_stems(&self.synced_folder(name)).flat_map(|stem| stem.parse());
        let release = |version| Some((load(self.synced_path(name, &version))?, version));
        versions.filter_map(release).map(|(file, version)| (version, file)).collect()
    }

    pub(crate) fn save_synced(
        &self,
        name: &str,
        version: &Version,
        bytes: &[u8],
    ) -> Result<(), StoreError> {
        save(&self.synced_path(name, version), bytes)?;
        self.announce()
    }

    /// How long ago every release that a pin needs was synced, if ever.
    pub(crate) fn completed(&self, name: &str, pin: &str) -> Option<Duration> {
        let written = fs::metadata(self.completion_path(name, pin)).ok()?.modified().ok()?;
        Some(written.elapsed().unwrap_or_default())
    }

    pub(crate) fn save_completed(&self, name: &str, pin: &str) -> Result<(), StoreError> {
        save(&self.completion_path(name, pin), pin.as_bytes())?;
        self.announce()
    }

    /// A file that changes whenever any process has synced something.
    pub(crate) fn news_path(&self) -> PathBuf {
        self.root.join("updated")
    }

    /// Changes whenever a shared or a synced history does.
    pub(crate) fn stamp(&self) -> String {
        let shared = self.shared_folders.iter().flat_map(|folder| {
            history_stems(folder).map(|stem| folder.join(format!("{stem}{ENDING}")))
        });
        let stamp = |path: PathBuf| {
            let file = fs::metadata(&path).ok();
            format!("{path:?} {:?}", file.map(|file| (file.len(), file.modified().ok())))
        };
        shared.chain([self.news_path()]).map(stamp).collect()
    }

    /// The history that was read from an installation, if its files are still in the same `state`.
    pub(crate) fn installed(&self, metadata: &Path, state: &str) -> Option<LoadedHistory> {
        load(self.installed_folder(metadata).join(format!("{state}{ENDING}")))
    }

    pub(crate) fn save_installed(
        &self,
        metadata: &Path,
        state: &str,
        bytes: &[u8],
    ) -> Result<(), StoreError> {
        let folder = self.installed_folder(metadata);
        // An editable package has a new state at each save, so old states are removed. One that
        // can't be removed does no harm.
        for old in history_stems(&folder) {
            let _ = fs::remove_file(folder.join(old + ENDING));
        }
        save(&folder.join(format!("{state}{ENDING}")), bytes)
    }

    /// Tells other processes that something was synced.
    fn announce(&self) -> Result<(), StoreError> {
        save(&self.news_path(), format!("{:?}", SystemTime::now()).as_bytes())
    }

    fn synced_folder(&self, name: &str) -> PathBuf {
        self.root.join("synced").join(name)
    }

    fn synced_path(&self, name: &str, version: &Version) -> PathBuf {
        self.synced_folder(name).join(format!("{version}{ENDING}"))
    }

    fn completion_path(&self, name: &str, pin: &str) -> PathBuf {
        self.synced_folder(name).join(digest(pin.as_bytes()) + ".complete")
    }

    /// The folder is named after the installation's place, so that a private build never stands in
    /// for a release.
    fn installed_folder(&self, metadata: &Path) -> PathBuf {
        self.root.join("installed").join(digest(metadata.as_os_str().as_encoded_bytes()))
    }
}

/// A short hash that is fit for a file's name.
pub(crate) fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

fn history_stems(folder: &Path) -> impl Iterator<Item = String> + use<> {
    entries(folder).filter_map(|name| Some(name.strip_suffix(ENDING)?.to_owned()))
}

/// `None` if there is no such file.
fn load(path: PathBuf) -> Option<LoadedHistory> {
    let metadata = fs::metadata(&path).ok()?;
    if metadata.len() > FILE_LIMIT_MB << 20 {
        let cause = io::Error::other(format!("it is larger than the limit of {FILE_LIMIT_MB} MB"));
        return Some(Err(StoreError::Io { action: "read", path, cause }));
    }
    if !metadata.is_file() {
        return Some(Err(StoreError::Format { path, source: FormatError::Corrupt }));
    }
    Some(match fs::read(&path) {
        Ok(bytes) => HistoryFile::open(bytes)
            .map(Arc::new)
            .map_err(|source| StoreError::Format { path, source }),
        Err(cause) => Err(StoreError::Io { action: "read", path, cause }),
    })
}

fn save(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let failed = |cause| StoreError::Io { action: "write", path: path.to_owned(), cause };
    write_atomically(path, bytes).map_err(failed)
}
