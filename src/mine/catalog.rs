//! Asks the user's index which releases of a library exist, and fetches the files of any of them.

use std::fs;
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::PackageName;
use percent_encoding::percent_decode_str;
use tempfile::NamedTempFile;

use super::file_name::IndexFile;
use super::installer::{
    Download, Installer, Platform, WheelTarget, listed_versions, run_on_requirement,
};
use super::refusal::{Refusal, explained, is_hopeless, is_no_match};
use super::uv::{ANY_PYTHON, Uv};
use super::{ReleaseFiles, sdist};
use crate::process::run_tool;

/// The Pythons that a wheel is looked for under, after the project's own.
const PYTHONS: [&str; 10] =
    ["3.12", "3.10", "3.8", "3.14", "3.11", "3.13", "3.9", "3.7", "3.6", "3.15"];
/// The Pythons that uv is asked about, oldest first.
const RESOLVING_PYTHONS: [&str; 4] = ["3.8", "3.10", "3.12", "3.14"];
const OTHER_PLATFORMS: [Platform; 3] =
    [Platform::Windows, Platform::MacosArm, Platform::MacosIntel];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Oldest,
    Newest,
}

/// Which releases a search may find.
#[derive(Clone, Copy, Default)]
pub(super) struct Eligible {
    /// Only those that support the project's Python.
    pub(super) must_install: bool,
    pub(super) takes_prereleases: bool,
}

pub(crate) struct Catalog<'a> {
    installer: &'a Installer,
    name: &'a PackageName,
    python: &'a str,
    /// The versions that pip listed: all, and those for the project's Python.
    listings: [OnceLock<Vec<Version>>; 2],
    /// The files that pip saw while it listed them.
    files: OnceLock<Vec<IndexFile>>,
    /// Where the last wheel was found. The next release most likely has one there too.
    last_target: Mutex<Option<WheelTarget<'a>>>,
}

impl<'a> Catalog<'a> {
    pub(crate) fn new(installer: &'a Installer, name: &'a PackageName, python: &'a str) -> Self {
        let (listings, files, last_target) = Default::default();
        Self { installer, name, python, listings, files, last_target }
    }

    /// Finds the release at one end of a range.
    pub(super) fn find(
        &self,
        range: &VersionSpecifiers,
        end: End,
        eligible: Eligible,
    ) -> Result<Option<Version>> {
        let found = match self.installer {
            Installer::Pip(..) => self.listing(eligible.must_install),
            Installer::Uv(uv) => self.resolutions(uv, range, end, eligible),
        };
        let found = found.map_err(explained)?.into_iter().filter(|version| {
            range.contains(version) && (eligible.takes_prereleases || !version.any_prerelease())
        });
        Ok(if end == End::Newest { found.max() } else { found.min() })
    }

    /// Whether the files seen so far show that a release has no wheel for the project's Python.
    pub(super) fn lacks_usual_wheel(&self, version: &Version) -> bool {
        !self.may_have_wheel(version, usual_target(self.python))
    }

    /// Fetches a release to read. The reader needs only the sources, so a wheel for any Python or
    /// platform will do, or else the sdist.
    pub(super) fn fetch(&self, version: &Version) -> Result<ReleaseFiles> {
        let last = self.last_target();
        let others = targets(self.python).filter(|target| Some(*target) != last);
        match self.fetch_wheel(version, last.into_iter().chain(others)) {
            Ok((files, _)) => Ok(files),
            Err(error) if Refusal::of(&error) == Some(Refusal::NoFile) => self.fetch_sdist(version),
            Err(error) => Err(error),
        }
    }

    /// The wheel that is nearest to the project's Python, and the Python that it is for.
    pub(crate) fn fetch_to_run(&self, version: &Version) -> Result<(ReleaseFiles, &'a str)> {
        let fetched = self.fetch_wheel(version, targets(self.python));
        let fetched = fetched.or_else(|error| match cached(self.name, version, self.python) {
            Some(found) => Ok(found),
            None if Refusal::of(&error) == Some(Refusal::NoFile) => Err(anyhow!(
                "found no wheel; if it has only an sdist, install it in the project's environment"
            )),
            None => Err(error),
        });
        let (files, target) = fetched?;
        self.remember(target);
        Ok((files, target.python))
    }

    /// The day on which a release was published, if uv is on PATH and the index tells.
    pub(crate) fn upload_date(&self, version: &Version) -> Option<String> {
        let target = self.last_target().unwrap_or(usual_target(self.python));
        Installer::uv().ok()?.upload_date(self.name, version, target).ok()
    }

    /// Fails with [`Refusal::NoFile`] if the release may exist, but has no wheel for any target.
    fn fetch_wheel(
        &self,
        version: &Version,
        targets: impl Iterator<Item = WheelTarget<'a>>,
    ) -> Result<(ReleaseFiles, WheelTarget<'a>)> {
        let mut targets = targets.peekable();
        if let Some(&first) = targets.peek()
            && let Some(download) = Download::cached(self.name, version, first)
            && let Ok(files) = download.open_as(self.name, version)
        {
            return Ok((files, first));
        }
        self.require_release(version)?;
        let mut targets = targets.filter(|target| self.may_have_wheel(version, *target)).peekable();
        if targets.peek().is_none() {
            bail!(Refusal::NoFile);
        }
        let fetch = |target| match self.installer.fetch_files(self.name, version, target) {
            Ok(files) => Ok((files, target)),
            Err(error) => Err(explained(error)),
        };
        let (files, target) = first_success(targets, fetch)
            .map_err(|error| if is_no_match(&error) { Refusal::NoFile.into() } else { error })?;
        self.remember(target);
        Ok((files, target))
    }

    fn fetch_sdist(&self, version: &Version) -> Result<ReleaseFiles> {
        let is_sdist = |file: &IndexFile| file.version == *version && file.tags.is_none();
        if self.files.get().is_some_and(|files| !files.iter().any(is_sdist)) {
            bail!(Refusal::NoFile);
        }
        let files = sdist::fetch(self.installer, self.name, version).map_err(explained);
        let files = files
            .map_err(|error| if is_no_match(&error) { Refusal::NoFile.into() } else { error })?;
        files.verified(self.name, version)
    }

    /// Has pip list the library's files. That one start saves one for each wheel that isn't there.
    fn require_release(&self, version: &Version) -> Result<()> {
        if matches!(self.installer, Installer::Uv(_)) {
            return Ok(());
        }
        // A pip that is too old to list releases can still download them.
        if self.files.get().is_none()
            && let Err(error) = self.listing(false)
            && Refusal::of(&error).is_some()
        {
            return Err(explained(error));
        }
        match self.files.get() {
            Some(files) if files.iter().all(|file| file.version != *version) => {
                bail!(Refusal::NoRelease)
            }
            _ => Ok(()),
        }
    }

    fn may_have_wheel(&self, version: &Version, target: WheelTarget) -> bool {
        let Some(files) = self.files.get() else { return true };
        let own = files.iter().filter(|file| file.version == *version);
        own.filter_map(|file| file.tags.as_ref()).any(|tags| target.may_take(tags))
    }

    fn last_target(&self) -> Option<WheelTarget<'a>> {
        *self.last_target.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, target: WheelTarget<'a>) {
        *self.last_target.lock().unwrap_or_else(PoisonError::into_inner) = Some(target);
    }

    fn listing(&self, must_install: bool) -> Result<Vec<Version>> {
        let known = &self.listings[usize::from(must_install)];
        if let Some(known) = known.get() {
            return Ok(known.clone());
        }
        let is_worth_asking = |target: &WheelTarget| {
            let mut wheels = self.files.get().into_iter().flatten().flat_map(|file| &file.tags);
            let has_wheels = self.files.get().is_none() || wheels.any(|tags| target.may_take(tags));
            *target == usual_target(self.python)
                || (has_wheels && (!must_install || target.python == self.python))
        };
        let targets = targets(self.python).filter(is_worth_asking);
        let versions = first_found(targets, |target| self.list(target, must_install))?;
        Ok(known.get_or_init(|| versions).clone())
    }

    /// The releases with an sdist, or with a wheel for the target. A listing builds nothing.
    fn list(&self, target: WheelTarget, must_install: bool) -> Result<Vec<Version>> {
        let log = NamedTempFile::new()?;
        let mut command = self.installer.for_target(&["index", "versions", "--pre"], target, None);
        command.args((!must_install).then_some("--ignore-requires-python"));
        let listing = run_tool(command.arg("--log").arg(log.path()).arg(self.name.as_ref()));
        let log = String::from_utf8_lossy(&fs::read(log.path())?).into_owned();
        let files = files_in_log(&log, self.name);
        if !files.is_empty() {
            self.files.get_or_init(|| files);
        } else if listing.as_ref().is_err_and(is_no_match) {
            // Only in its log does pip tell a missing page from one that it could not get.
            let mut failures = log.lines().filter_map(|line| line.split_once("Could not fetch"));
            return Err(match failures.find(|(_, cause)| !cause.contains(": 404 ")) {
                Some((_, cause)) => anyhow!("Could not fetch{cause}").context(Refusal::Unreachable),
                None => Refusal::NoLibrary.into(),
            });
        }
        listed_versions(&listing?)
    }

    /// uv cannot list releases, but it tells which one it would pick.
    fn resolutions(
        &self,
        uv: &Uv,
        range: &VersionSpecifiers,
        end: End,
        Eligible { must_install, takes_prereleases }: Eligible,
    ) -> Result<Vec<Version>> {
        let resolution =
            if end == End::Newest { "--resolution=highest" } else { "--resolution=lowest" };
        let prerelease =
            if takes_prereleases { "--prerelease=allow" } else { "--prerelease=disallow" };
        let subcommand =
            ["compile", "--no-deps", "--no-header", "--no-annotate", resolution, prerelease];
        let settings = uv.settings_with_metadata(self.name.as_ref())?;
        // The first answer counts, so the Python that sees furthest towards that end goes first.
        let mut pythons = if must_install { vec![self.python] } else { RESOLVING_PYTHONS.to_vec() };
        if end == End::Newest {
            pythons.reverse();
        }
        let others = targets(self.python).filter(|target| target.platform != Platform::Linux);
        first_found(pythons.into_iter().map(usual_target).chain(others), |target| {
            let mut command = self.installer.for_target(&subcommand, target, Some(&settings));
            command.arg(ANY_PYTHON);
            let pins = run_on_requirement(&mut command, &format!("{}{range}", self.name));
            let pins = pins.map_err(|error| match Refusal::of(&error) {
                Some(Refusal::NoLibrary) => explained(error),
                _ => error,
            })?;
            let version = |line: &str| line.split_once("==")?.1.trim().parse().ok();
            Ok(pins.lines().filter_map(version).collect())
        })
    }
}

/// The wheel that is tried first.
pub(super) fn usual_target(python: &str) -> WheelTarget<'_> {
    WheelTarget { python, platform: Platform::Linux }
}

/// Every wheel that is tried, the nearest to the project's Python first.
pub(super) fn targets(own: &str) -> impl Iterator<Item = WheelTarget<'_>> {
    let pythons = [own].into_iter().chain(PYTHONS.into_iter().filter(move |python| *python != own));
    let others = OTHER_PLATFORMS.map(|platform| WheelTarget { python: own, platform });
    pythons.map(usual_target).chain(others)
}

/// A release from the download cache. A damaged or wrong copy is removed, and counts as missing.
pub(super) fn cached<'a>(
    name: &PackageName,
    version: &Version,
    python: &'a str,
) -> Option<(ReleaseFiles, WheelTarget<'a>)> {
    targets(python).find_map(|target| {
        Some((Download::cached(name, version, target)?.open_as(name, version).ok()?, target))
    })
}

/// pip logs the address of each file that it takes or skips. The words around them don't matter.
fn files_in_log(log: &str, name: &PackageName) -> Vec<IndexFile> {
    let file = |word: &str| {
        let path = word.split(['#', '?']).next()?.trim_end_matches([',', ')', ':']);
        IndexFile::parse(&percent_decode_str(path.rsplit_once('/')?.1).decode_utf8_lossy(), name)
    };
    log.split_whitespace().filter_map(file).collect()
}

/// Like [`first_success`], but finding no release gives an empty list. Only an installer that
/// cannot work is an error.
fn first_found<'a>(
    targets: impl Iterator<Item = WheelTarget<'a>>,
    list: impl Fn(WheelTarget<'a>) -> Result<Vec<Version>>,
) -> Result<Vec<Version>> {
    first_success(targets, list)
        .or_else(|error| if is_no_match(&error) { Ok(Vec::new()) } else { Err(error) })
}

/// Tries each target in turn. If all fail, an error that says "no match" is preferred, since it
/// shows that the installer works.
fn first_success<'a, T>(
    targets: impl Iterator<Item = WheelTarget<'a>>,
    attempt: impl Fn(WheelTarget<'a>) -> Result<T>,
) -> Result<T> {
    let mut errors = Vec::new();
    for target in targets {
        match attempt(target) {
            Err(error) if !is_hopeless(&error) => errors.push(error),
            settled => return settled,
        }
    }
    Err(errors.into_iter().min_by_key(|error| !is_no_match(error)).context("there is no wheel")?)
}
