//! Gets an sdist through pip or uv. Both build one just to learn its metadata, so each is asked in
//! a way in which two things stop that, and either would be enough.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use pep440_rs::Version;
use pep508_rs::PackageName;
use tracing::debug;
use url::Url;

use super::contents::SdistContents;
use crate::mine::installer::{Installer, run_on_requirement};
use crate::mine::refusal::Refusal;
use crate::mine::scratch::ScratchFolder;
use crate::mine::uv::{ANY_PYTHON, Uv};
use crate::process::{ToolFailure, run_tool};

const COPY_ARCHIVE: &str = include_str!("copy_archive.py");

pub(super) fn fetch(
    installer: &Installer,
    name: &PackageName,
    version: &Version,
) -> Result<SdistContents> {
    debug!("fetching the sdist of {name} {version}");
    let (scratch, pin) = (ScratchFolder::new()?, format!("{name}=={version}"));
    let path = match installer {
        Installer::Pip(..) => with_pip(installer, &pin, scratch.path())?,
        Installer::Uv(uv) => {
            let url = locate_with_uv(installer, uv, name, &pin)?;
            match url.to_file_path() {
                Ok(path) if url.scheme() == "file" => path,
                _ => unpack_with_uv(installer, name, url, scratch.path())?,
            }
        }
    };
    SdistContents::load(&path).context("cannot read its sdist")
}

/// pip is told to expect a hash that no file has, and it checks that before it unpacks anything. As
/// it opens the archive for that check, our script copies it and ends the process.
fn with_pip(pip: &Installer, pin: &str, scratch: &Path) -> Result<PathBuf> {
    let about = run_tool(pip.command().arg("debug"))?;
    let python = about.lines().find_map(|line| line.strip_prefix("sys.executable: "));
    let python = python.context("pip does not say which Python runs it")?;
    let copied = scratch.join("copied");
    let mut command = Installer::Pip(python.into(), &["-c", COPY_ARCHIVE]).command();
    // pip gets no chance to remove its temporary files.
    command.arg(&copied).env("TMPDIR", scratch);
    command.args(["download", "--no-deps", "--no-binary=:all:", "--ignore-requires-python"]);
    command.args(["--require-hashes", "--requirement"]);
    run_on_requirement(&mut command, &format!("{pin} --hash=sha256:{}", "0".repeat(64)))?;
    let archive = fs::read_dir(copied).ok().and_then(|mut files| files.next()?.ok());
    Ok(archive.context("pip opened no sdist")?.path())
}

/// With `--no-deps` uv needs no metadata, and the settings give it some in any case.
fn locate_with_uv(installer: &Installer, uv: &Uv, name: &PackageName, pin: &str) -> Result<Url> {
    let settings = uv.settings_with_metadata(name.as_ref())?;
    // uv ignores an upper bound on Python, so a new one fits every release.
    let subcommand = ["compile", "--no-deps", "--format=pylock.toml", "--python-version=3.14"];
    let mut command = installer.for_index(&subcommand, Some(&settings));
    command.arg(ANY_PYTHON);
    let lock: toml::Table = run_on_requirement(&mut command, pin)?.parse()?;
    let sdist = (|| lock.get("packages")?.get(0)?.get("sdist"))().context(Refusal::NoFile)?;
    let text = |key: &str| sdist.get(key)?.as_str();
    let url = match text("url") {
        Some(url) => url.parse().ok(),
        None => text("path").and_then(|path| Url::from_file_path(path).ok()),
    };
    url.context("uv gave no address for its sdist")
}

/// uv unpacks an archive into its cache before it looks for the project in it. It is told to look
/// in a folder that isn't there, and to build nothing, so it always fails after that.
fn unpack_with_uv(
    uv: &Installer,
    name: &PackageName,
    mut url: Url,
    scratch: &Path,
) -> Result<PathBuf> {
    url.set_fragment(Some(&format!("subdirectory=absent-{:x}", fastrand::u128(..))));
    let mut command = uv.for_index(&["compile", "--no-deps", "--no-build"], None);
    command.env_remove("UV_NO_CACHE").arg("--cache-dir").arg(scratch);
    let outcome = run_on_requirement(&mut command, &format!("{name} @ {url}"));
    let entries = WalkBuilder::new(scratch).standard_filters(false).build().flatten();
    let metadata = entries.filter(|entry| entry.file_name() == "PKG-INFO");
    let top = metadata.min_by_key(|entry| entry.depth());
    match top.as_ref().and_then(|entry| entry.path().parent()) {
        Some(folder) if is_unpacked(&outcome) => Ok(folder.to_owned()),
        _ => outcome.and(Err(Refusal::NoFile.into())),
    }
}

/// Any other failure may have left only a part of the files.
fn is_unpacked(outcome: &Result<String>) -> bool {
    let Err(error) = outcome else { return true };
    let Some(ToolFailure { stderr, .. }) = error.downcast_ref() else { return false };
    let said = Vec::from_iter(stderr.split_whitespace()).join(" ");
    said.contains("has no subdirectory") || said.contains("is disabled")
}
