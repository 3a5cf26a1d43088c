//! A folder in the download cache that lasts only as long as it is in use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::lifecycle::cache_folder;

const PREFIX: &str = ".partial-";

pub(super) struct ScratchFolder {
    folder: TempDir,
    _lock: Option<fs::File>,
}

impl ScratchFolder {
    pub(super) fn new() -> Result<Self> {
        let downloads = downloads_folder();
        let writable = || format!("cannot write to {}", downloads.display());
        fs::create_dir_all(&downloads).with_context(writable)?;
        let _lock = join_downloaders(&downloads);
        let folder = TempDir::with_prefix_in(PREFIX, &downloads).with_context(writable)?;
        Ok(Self { folder, _lock })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(super) fn downloads_folder() -> PathBuf {
    cache_folder().join("downloads")
}

/// Takes the shared lock that is held for each scratch folder. A process that finds itself alone
/// first removes those that killed processes left. On a file system without locks, they stay.
fn join_downloaders(downloads: &Path) -> Option<fs::File> {
    let lock = fs::File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(downloads.join(".lock"))
        .ok()?;
    if lock.try_lock().is_ok() {
        for entry in fs::read_dir(downloads).ok()?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        lock.unlock().ok()?;
    }
    lock.lock_shared().ok()?;
    Some(lock)
}
