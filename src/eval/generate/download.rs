//! Gets a release's source files and its date, through the user's own pip or uv.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Release;
use crate::eval::monitor::Monitor;
use crate::eval::process::run_limited;
use crate::lifecycle::cache_folder;
use crate::mine::Installer;
use crate::mine::programs;

const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);
/// A wheel is looked for under these after the project's Python and the recipe's.
const OTHER_PYTHONS: [&str; 3] = ["3.12", "3.14", "3.8"];

/// The release with its files unpacked, a Python that it has a wheel for, and its date if known.
pub(super) fn unpacked(release: &Release, monitor: &Monitor) -> Result<Release> {
    let mut release = release.clone();
    if release.installed.is_none() {
        let (dist_info, python) = unpack_for_any_python(&release, monitor)?;
        (release.installed, release.python) = (Some(dist_info), Some(python));
    }
    release.date = release.date.take().or_else(|| upload_date(&release, monitor));
    Ok(release)
}

fn unpack_for_any_python(release: &Release, monitor: &Monitor) -> Result<(PathBuf, String)> {
    let own = release.python.iter().chain(release.bundled().map(|one| &one.python));
    let pythons: Vec<_> = own.map(String::as_str).chain(OTHER_PYTHONS).collect();
    let folder = |python: &str| {
        let name = format!("{}-{}-{python}", release.name(), release.version);
        cache_folder().join("eval/sources").join(name)
    };
    let cached =
        || pythons.iter().find_map(|&python| Some((dist_info(&folder(python))?, python.into())));
    let mut first_error = None;
    for python in &pythons {
        if cached().is_none() {
            monitor.go_on()?;
            first_error = first_error.or(unpack(release, python, &folder(python), monitor).err());
        }
    }
    cached().ok_or_else(|| first_error.unwrap_or_else(|| anyhow::anyhow!("it has no metadata")))
}

/// Takes only a wheel, and none of its dependencies, so nothing runs.
fn unpack(release: &Release, python: &str, folder: &Path, monitor: &Monitor) -> Result<()> {
    let parent = folder.parent().context("the cache has no folder")?;
    let writable = || format!("cannot write to {}", parent.display());
    fs::create_dir_all(parent).with_context(writable)?;
    let partial = tempfile::tempdir_in(parent).with_context(writable)?;
    let (program, arguments) = match Installer::find()? {
        Installer::Pip(program, arguments) => (program, arguments),
        Installer::Uv(program) => (program, &["pip"][..]),
    };
    let mut command = Command::new(program);
    command.args(arguments).args(["install", "--no-compile", "--target"]).arg(partial.path());
    command.arg(format!("{}=={}", release.name(), release.version));
    run(&mut command, python, "", monitor)?;
    // Another process may have got there first, and its folder serves as well.
    let moved = fs::rename(partial.path(), folder);
    if folder.is_dir() { Ok(()) } else { moved.with_context(writable) }
}

fn dist_info(folder: &Path) -> Option<PathBuf> {
    let mut paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    paths.find(|path| path.extension().is_some_and(|ending| ending == "dist-info"))
}

/// Only uv tells it, and only where the index does.
fn upload_date(release: &Release, monitor: &Monitor) -> Option<String> {
    let mut uv = Command::new(programs("uv").first()?);
    uv.args(["pip", "compile", "--format=pylock.toml", "-"]);
    let pin = format!("{}=={}", release.name(), release.version);
    let lock: toml::Table =
        run(&mut uv, release.python.as_ref()?, &pin, monitor).ok()?.parse().ok()?;
    let wheels = lock.get("packages")?.get(0)?.get("wheels")?.as_array()?.iter();
    Some(
        wheels.filter_map(|wheel| wheel.get("upload-time")?.as_datetime()?.date).min()?.to_string(),
    )
}

/// It runs in an empty folder, so that no repository can configure the installer.
fn run(installer: &mut Command, python: &str, input: &str, monitor: &Monitor) -> Result<String> {
    let empty = tempfile::tempdir()?;
    installer.args(["--no-deps", "--only-binary=:all:", "--python-version", python]);
    installer.env("PIP_DISABLE_PIP_VERSION_CHECK", "1").env("PIP_NO_INPUT", "1");
    installer.env("UV_PYTHON_DOWNLOADS", "never").current_dir(empty.path());
    let finished = run_limited(installer, input, TIME_LIMIT, &monitor.cancellation)?;
    ensure!(finished.succeeded(), "the installer {}", finished.complaint());
    Ok(finished.stdout)
}
