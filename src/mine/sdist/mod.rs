//! Takes a release's sources from its sdist. The sdist is never built, and none of its code runs.
//!
//! `download` gets it through the user's installer, and `contents` loads it. What a wheel would
//! hold is then inferred: `layout` finds the packages that are installed, and `build_steps` those
//! to which a build may add something. No name is taken to be absent from these.

mod build_steps;
mod contents;
mod download;
mod layout;

use anyhow::{Context, Result};
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::ReleaseFiles;
use super::installer::Installer;
use contents::SdistContents;

pub(super) fn fetch(
    installer: &Installer,
    name: &PackageName,
    version: &Version,
) -> Result<ReleaseFiles> {
    let contents = download::fetch(installer, name, version)?;
    let mut files = ReleaseFiles::from_memory(
        metadata(&contents, name).context("its sdist has no PKG-INFO file")?,
        layout::installed_files(&contents, name)?,
    );
    files.unfinished_modules = build_steps::unfinished_modules(&contents, &files);
    Ok(files)
}

/// An older PKG-INFO lacks the requirements. setuptools wrote those to a file of their own, with
/// the unconditional ones first.
fn metadata(contents: &SdistContents, name: &PackageName) -> Option<String> {
    let metadata = contents.text("PKG-INFO")?;
    if metadata.contains("\nRequires-Dist:") {
        return Some(metadata);
    }
    let info = layout::egg_info(contents, name);
    let requires = info.and_then(|info| contents.text(&format!("{info}/requires.txt")));
    let requires = requires.unwrap_or_default();
    let plain = requires.lines().take_while(|line| !line.is_empty() && !line.starts_with('['));
    Some(plain.map(|line| format!("Requires-Dist: {line}\n")).chain([metadata]).collect())
}
