//! Loads an sdist into memory, under the same limits as a wheel.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::read::GzDecoder;
use ignore::WalkBuilder;

use crate::mine::files::{FileContent, SOURCE_LIMIT_GB, is_source, require_inside_archive};
use crate::source::{Archive, MAX_FILES, PYTHON_LIMIT_MB, ReadError, ReadLimit, read_stream};

/// A tar file has no index, so the files that we don't need are unpacked too, and dropped.
const UNPACKED_LIMIT_GB: u64 = 4;
/// For the headers of one file in a tar file, which are loaded whole.
const HEADER_LIMIT: u64 = 1 << 20;
/// Besides Python's, the files whose text is needed.
const DESCRIPTIONS: [&str; 5] =
    ["PKG-INFO", "pyproject.toml", "setup.cfg", "top_level.txt", "requires.txt"];

#[derive(Default)]
pub(super) struct SdistContents {
    /// By their paths from the project's folder. A file whose text isn't needed is empty.
    pub(super) files: BTreeMap<String, FileContent>,
    /// Links are not followed, so what they lead to is unknown.
    pub(super) links: Vec<String>,
    entries: usize,
    loaded_bytes: u64,
}

impl SdistContents {
    /// Loads an archive, or the folder into which uv has unpacked one.
    pub(super) fn load(path: &Path) -> Result<Self> {
        let mut contents = Self::default();
        match path.extension().and_then(|ending| ending.to_str()) {
            _ if path.is_dir() => contents.add_folder(path)?,
            Some("zip") => contents.add_zip(path)?,
            Some("gz" | "tgz") => contents.add_tar(path)?,
            _ => bail!("it is neither a .tar.gz nor a .zip file"),
        }
        Ok(contents)
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        Some(String::from_utf8_lossy(self.files.get(name)?.as_ref().ok()?).into_owned())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        for entry in WalkBuilder::new(folder).standard_filters(false).build() {
            let entry = entry?;
            let name = entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
            self.count_entry(&name)?;
            match entry.file_type() {
                Some(kind) if kind.is_dir() => {}
                Some(kind) if kind.is_file() => {
                    self.add(&name, entry.metadata()?.len(), File::open(entry.path())?)?;
                }
                _ => self.add_link(&name),
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, path: &Path) -> Result<()> {
        let mut archive = Archive::open(path)?;
        let members = archive.members()?;
        let sources = members.iter().filter(|member| is_source(&member.name));
        Archive::require_size(sources, "Python", SOURCE_LIMIT_GB)?;
        for member in &members {
            self.count_entry(&member.name)?;
            if !member.name.ends_with('/') {
                self.add(below_top(&member.name), member.size, archive.read(member.index)?)?;
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, path: &Path) -> Result<()> {
        let limit = ReadLimit::new(HEADER_LIMIT);
        let stream = limit.apply_to(GzDecoder::new(BufReader::new(File::open(path)?)));
        let (mut archive, mut unpacked) = (tar::Archive::new(stream), 0_u64);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
            self.count_entry(&name)?;
            let (kind, size) = (entry.header().entry_type(), entry.size());
            unpacked = unpacked.saturating_add(size).max(entry.raw_file_position());
            ensure!(
                unpacked <= UNPACKED_LIMIT_GB << 30,
                "it unpacks to more than the limit of {UNPACKED_LIMIT_GB} GB"
            );
            limit.set(size + HEADER_LIMIT);
            if kind.is_file() {
                self.add(below_top(&name), size, &mut entry)?;
            } else if kind.is_symlink() || kind.is_hard_link() || kind.is_gnu_sparse() {
                self.add_link(below_top(&name));
            }
            io::copy(&mut entry, &mut io::sink())?;
            limit.set(HEADER_LIMIT);
        }
        Ok(())
    }

    fn count_entry(&mut self, name: &str) -> Result<()> {
        self.entries += 1;
        ensure!(self.entries <= MAX_FILES, "it has more than the limit of {MAX_FILES} files");
        self.count_bytes(name.len() as u64)?;
        require_inside_archive(name)
    }

    fn count_bytes(&mut self, size: u64) -> Result<()> {
        self.loaded_bytes = self.loaded_bytes.saturating_add(size);
        ensure!(
            self.loaded_bytes <= SOURCE_LIMIT_GB << 30,
            "its Python files unpack to more than the limit of {SOURCE_LIMIT_GB} GB"
        );
        Ok(())
    }

    fn add(&mut self, name: &str, size: u64, stream: impl Read) -> Result<()> {
        let mut content = Ok(Vec::new());
        if is_source(name) || DESCRIPTIONS.contains(&name.rsplit('/').next().unwrap_or(name)) {
            self.count_bytes(size)?;
            content = match size > PYTHON_LIMIT_MB << 20 {
                true => Err(ReadError::TooLarge(PYTHON_LIMIT_MB)),
                false => read_stream(stream, PYTHON_LIMIT_MB),
            };
        }
        self.files.insert(name.to_owned(), content.map_err(|error| error.to_string()));
        Ok(())
    }

    fn add_link(&mut self, name: &str) {
        self.links.push(name.to_owned());
        self.files.insert(name.to_owned(), Err("it is a link".to_owned()));
    }
}

/// An archive has all its files in one folder, `NAME-VERSION`.
fn below_top(name: &str) -> &str {
    name.trim_start_matches("./").split_once('/').map_or("", |(_, rest)| rest)
}
