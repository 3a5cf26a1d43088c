//! Fetches wheels through the user's own pip or uv, which know their index, proxy and credentials.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use pep440_rs::Version;
use pep508_rs::PackageName;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tracing::debug;

use super::ReleaseFiles;
use super::file_name::{IndexFile, WheelTags};
use super::scratch::{ScratchFolder, downloads_folder};
use super::uv::Uv;
use crate::process::{program, run_tool};

/// Settings for pip and uv. As environment variables, they outrank the user's configuration files.
const SETTINGS: [(&str, &str); 6] = [
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("PIP_NO_INPUT", "1"),
    // A quiet pip lists no releases.
    ("PIP_QUIET", "0"),
    // Nothing is installed in an environment, and pip refuses `--user` beside `--target`.
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_USER", "0"),
    // uv would fetch an interpreter just to choose a wheel for it.
    ("UV_PYTHON_DOWNLOADS", "never"),
];

/// Variables that are removed. They describe the user's own environments, and would refuse or
/// replace the release that we ask for.
const FOR_OTHER_ENVIRONMENTS: [&str; 5] =
    ["PIP_CONSTRAINT", "UV_CONSTRAINT", "UV_OVERRIDE", "UV_EXCLUDE", "UV_PYTHON"];

pub(crate) enum Installer {
    /// The program, and the arguments that make it pip.
    Pip(PathBuf, &'static [&'static str]),
    Uv(Uv),
}

/// Which of a release's wheels to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct WheelTarget<'a> {
    pub(super) python: &'a str,
    pub(super) platform: Platform,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Platform {
    #[default]
    Linux,
    MacosArm,
    MacosIntel,
    Windows,
}

impl WheelTarget<'_> {
    /// Whether a wheel may be the one for this target. Only the installer knows for sure.
    pub(super) fn may_take(self, WheelTags { python, abi, platform }: &WheelTags) -> bool {
        let digits = self.python.replace('.', "");
        let is_own = |tag: &str| tag.starts_with("py3") || tag.get(2..) == Some(&digits);
        let has = |word: &str| platform.contains(word);
        let fits_platform = match self.platform {
            Platform::Linux => has("linux") && has("x86_64") && !platform.starts_with("musl"),
            Platform::MacosArm => has("macosx") && (has("arm64") || has("universal2")),
            Platform::MacosIntel => has("macosx") && !platform.ends_with("arm64"),
            Platform::Windows => has("win_amd64"),
        };
        (abi == "abi3" || python.split('.').any(is_own)) && (platform == "any" || fits_platform)
    }
}

impl Platform {
    fn uv_name(self) -> &'static str {
        match self {
            Self::Linux => "x86_64-manylinux_2_36",
            Self::MacosArm => "aarch64-apple-darwin",
            Self::MacosIntel => "x86_64-apple-darwin",
            Self::Windows => "x86_64-pc-windows-msvc",
        }
    }

    /// pip extends a macOS tag, and `manylinux2014`, to older ones, but no other Linux tag.
    fn pip_tags(self) -> Vec<String> {
        let tags: &[&str] = match self {
            // Only an index other than PyPI may have wheels with the plain `linux` tag.
            Self::Linux => &["manylinux2014_x86_64", "linux_x86_64"],
            Self::MacosArm => &["macosx_15_0_arm64"],
            Self::MacosIntel => &["macosx_15_0_x86_64"],
            Self::Windows => &["win_amd64"],
        };
        let mut all = Vec::new();
        if self == Self::Linux {
            all.extend((5..=36).rev().map(|glibc| format!("manylinux_2_{glibc}_x86_64")));
        }
        all.extend(tags.iter().map(|&tag| tag.to_owned()));
        all
    }
}

/// A release in the download cache: a wheel from pip, or the files that uv unpacked from one.
pub(super) enum Download {
    Wheel(PathBuf),
    Unpacked { dist_info: PathBuf },
}

impl Download {
    pub(super) fn cached(
        name: &PackageName,
        version: &Version,
        target: WheelTarget,
    ) -> Option<Self> {
        Self::inside(&download_folder(name, version, target))
    }

    fn inside(folder: &Path) -> Option<Self> {
        fs::read_dir(folder).ok()?.find_map(|entry| {
            let path = entry.ok()?.path();
            match path.extension()?.to_str()? {
                "whl" => Some(Self::Wheel(path)),
                "dist-info" => Some(Self::Unpacked { dist_info: path }),
                _ => None,
            }
        })
    }

    /// Removes the download from the cache. If that fails, the next attempt reports the damage
    /// again.
    fn discard(&self) {
        let (Self::Wheel(path) | Self::Unpacked { dist_info: path }) = self;
        let _ = path.parent().map(fs::remove_dir_all);
    }

    /// Opens the download. If it is damaged, or is not this release, it is removed.
    pub(super) fn open_as(&self, name: &PackageName, version: &Version) -> Result<ReleaseFiles> {
        let files = self.open().and_then(|files| files.verified(name, version));
        files.inspect_err(|_| self.discard())
    }

    pub(super) fn open(&self) -> Result<ReleaseFiles> {
        let (files, path) = match self {
            Self::Wheel(path) => (ReleaseFiles::from_wheel(path), path),
            Self::Unpacked { dist_info } => (ReleaseFiles::from_installed(dist_info), dist_info),
        };
        files.with_context(|| format!("cannot read {}", path.display()))
    }
}

impl Installer {
    /// pip where there is one, else uv, unless `VERSICODE_INSTALLER` says which.
    pub(crate) fn find() -> Result<Self> {
        match env::var("VERSICODE_INSTALLER").unwrap_or_default().as_str() {
            "pip" => Self::pip(),
            "uv" => Self::uv(),
            "" => Self::pip().or_else(|_| match program("uv") {
                Some(_) => Self::uv(),
                None => {
                    bail!("neither pip nor uv is on PATH; install one of them to fetch releases")
                }
            }),
            other => bail!("VERSICODE_INSTALLER is {other:?}; set it to `pip` or `uv`"),
        }
    }

    /// The pip that [`Self::find`] most likely gives. It has not been tried, since a start of pip
    /// takes longer than a download.
    pub(super) fn likely_pip() -> Option<Self> {
        match env::var("VERSICODE_INSTALLER").unwrap_or_default().as_str() {
            "" | "pip" => Self::pips().next(),
            _ => None,
        }
    }

    pub(super) fn pip() -> Result<Self> {
        let mut pips = Self::pips();
        let working = pips.find(|pip| run_tool(pip.command().arg("--version")).is_ok());
        working.context("pip is not on PATH; install it")
    }

    fn pips() -> impl Iterator<Item = Self> {
        const MODULE: &[&str] = &["-m", "pip"];
        let ways = [("pip", &[][..]), ("pip3", &[]), ("python3", MODULE), ("python", MODULE)];
        ways.into_iter().filter_map(|(name, arguments)| Some(Self::Pip(program(name)?, arguments)))
    }

    pub(crate) fn uv() -> Result<Self> {
        let uv = program("uv").context("uv is not on PATH; install it with `pip install uv`")?;
        Uv::new(uv).map(Self::Uv)
    }

    /// `pip`, or `uv pip`, for work that is apart from any of the user's environments.
    pub(crate) fn command(&self) -> Command {
        let (program, arguments) = match self {
            Self::Pip(program, arguments) => (program, *arguments),
            Self::Uv(uv) => (&uv.program, &["pip"][..]),
        };
        let mut command = Command::new(program);
        command.args(arguments).envs(SETTINGS);
        for name in FOR_OTHER_ENVIRONMENTS {
            command.env_remove(name);
        }
        command
    }

    /// A subcommand that considers only the target's wheels, so that no setup.py ever runs.
    pub(super) fn for_wheels(&self, subcommand: &[&str], target: WheelTarget) -> Command {
        let mut command = self.for_target(subcommand, target, None);
        command.arg("--only-binary=:all:");
        command
    }

    /// A subcommand for which only the user's settings for the index count. It may build an sdist.
    pub(super) fn for_index(
        &self,
        subcommand: &[&str],
        uv_settings: Option<&NamedTempFile>,
    ) -> Command {
        let mut command = self.command();
        command.args(subcommand).env("PIP_REQUIRE_HASHES", "0");
        if let Self::Uv(uv) = self {
            uv.configure(&mut command, uv_settings);
        }
        command
    }

    /// As [`Self::for_index`], for one Python and platform.
    pub(super) fn for_target(
        &self,
        subcommand: &[&str],
        target: WheelTarget,
        uv_settings: Option<&NamedTempFile>,
    ) -> Command {
        let mut command = self.for_index(subcommand, uv_settings);
        command.args(["--python-version", target.python]);
        match self {
            Self::Pip(..) => {
                command.args(target.platform.pip_tags().iter().map(|t| format!("--platform={t}")))
            }
            Self::Uv(_) => command
                .args(["--python-platform", target.platform.uv_name()])
                .env("MACOSX_DEPLOYMENT_TARGET", "15.0"),
        };
        command
    }

    /// The final releases that have a wheel for the target. Only pip can list them, and an old pip
    /// also lists those that have only an sdist.
    ///
    /// With `must_install`, only those whose `Requires-Python` allows the target.
    pub(super) fn versions(
        &self,
        name: &PackageName,
        target: WheelTarget,
        must_install: bool,
    ) -> Result<Vec<Version>> {
        let mut command = self.for_wheels(&["index", "versions"], target);
        command.args((!must_install).then_some("--ignore-requires-python"));
        listed_versions(&run_tool(command.arg(name.as_ref()))?)
    }

    /// The day on which a release's first wheel for the target was published. Only uv tells it.
    pub(super) fn upload_date(
        &self,
        name: &PackageName,
        version: &Version,
        target: WheelTarget,
    ) -> Result<String> {
        let mut command =
            self.for_wheels(&["compile", "--no-deps", "--format=pylock.toml"], target);
        let lock = run_on_requirement(&mut command, &format!("{name}=={version}"))?;
        let lock: toml::Table = lock.parse()?;
        let wheels = (|| lock.get("packages")?.get(0)?.get("wheels")?.as_array())();
        let dates = wheels.into_iter().flatten();
        let date = dates.filter_map(|wheel| wheel.get("upload-time")?.as_datetime()?.date).min();
        Ok(date.context("the index gives no upload time")?.to_string())
    }

    /// Downloads a release into the cache, unless that already has it.
    pub(super) fn fetch(
        &self,
        name: &PackageName,
        version: &Version,
        target: WheelTarget,
    ) -> Result<Download> {
        if let Some(download) = Download::cached(name, version, target) {
            return Ok(download);
        }
        let scratch = ScratchFolder::new()?;
        let files = scratch.path().join("files");
        run_tool(&mut self.downloading(&[(name, version)], target, &files)?)?;
        keep(&files, &download_folder(name, version, target))
    }

    /// As [`Self::fetch`], but what uv unpacks lasts only as long as the result, since it is many
    /// times as large as a wheel.
    pub(super) fn fetch_files(
        &self,
        name: &PackageName,
        version: &Version,
        target: WheelTarget,
    ) -> Result<ReleaseFiles> {
        let Self::Uv(uv) = self else {
            return self.fetch(name, version, target)?.open_as(name, version);
        };
        let scratch = ScratchFolder::new()?;
        let files = scratch.path().join("files");
        let mut command = self.downloading(&[(name, version)], target, &files)?;
        // uv's own cache would keep a second copy.
        if !uv.is_offline() {
            command.arg("--cache-dir").arg(scratch.path().join("cache"));
        }
        run_tool(&mut command)?;
        let download = Download::inside(&files).context("the installer left no wheel")?;
        Ok(download.open_as(name, version)?.inside(scratch))
    }

    /// Downloads wheels of different libraries into the cache, with one start of pip. If one cannot
    /// be had, none is kept.
    pub(super) fn fetch_together(
        &self,
        releases: &[(&PackageName, &Version)],
        target: WheelTarget,
    ) -> Result<()> {
        let scratch = ScratchFolder::new()?;
        let files = scratch.path().join("files");
        run_tool(&mut self.downloading(releases, target, &files)?)?;
        for entry in fs::read_dir(&files)? {
            let file_name = entry?.file_name().to_string_lossy().into_owned();
            let is_it = |(name, version): &&(&PackageName, &Version)| {
                IndexFile::parse(&file_name, name).is_some_and(|file| file.version == **version)
            };
            let Some((name, version)) = releases.iter().find(is_it) else { continue };
            let own = scratch.path().join(format!("of-{name}"));
            fs::create_dir(&own)?;
            fs::rename(files.join(&file_name), own.join(&file_name))?;
            keep(&own, &download_folder(name, version, target))?;
        }
        Ok(())
    }

    fn downloading(
        &self,
        releases: &[(&PackageName, &Version)],
        target: WheelTarget,
        folder: &Path,
    ) -> Result<Command> {
        fs::create_dir(folder)?;
        let pins =
            Vec::from_iter(releases.iter().map(|(name, version)| format!("{name}=={version}")));
        debug!("fetching {} for Python {} on {:?}", pins.join(" "), target.python, target.platform);
        let (subcommand, destination) = match self {
            Self::Pip(..) => ("download", "--dest"),
            Self::Uv(_) => ("install", "--target"),
        };
        let mut command = self.for_wheels(&[subcommand, "--no-deps"], target);
        command.arg(destination).arg(folder).args(pins);
        Ok(command)
    }
}

/// Runs a command whose last argument is a requirements file with this one line.
pub(super) fn run_on_requirement(command: &mut Command, requirement: &str) -> Result<String> {
    let input = tempfile::Builder::new().suffix(".txt").tempfile()?;
    fs::write(&input, requirement)?;
    run_tool(command.arg(input.path()))
}

/// The versions in the output of `pip index versions`.
pub(super) fn listed_versions(listing: &str) -> Result<Vec<Version>> {
    let line = listing.lines().find_map(|line| line.strip_prefix("Available versions:"));
    let versions = line.context("pip listed no versions")?.split(',');
    Ok(versions.filter_map(|version| version.trim().parse().ok()).collect())
}

/// Moves a finished download to its place in the cache.
fn keep(finished: &Path, folder: &Path) -> Result<Download> {
    Download::inside(finished).context("the installer left no wheel")?;
    // If this fails because another process got there first, its download serves as well.
    let moved = fs::rename(finished, folder);
    Download::inside(folder).with_context(|| match moved {
        Ok(()) => format!("{} has gone", folder.display()),
        Err(error) => format!("cannot write to {}: {error}", folder.display()),
    })
}

fn download_folder(name: &PackageName, version: &Version, target: WheelTarget) -> PathBuf {
    let wheel = format!("{name}-{version}-{}-{}", target.python, target.platform.uv_name());
    downloads_folder().join(wheel)
}
