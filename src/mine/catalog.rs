//! Asks the user's index which releases of a library exist, and fetches any wheel of one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs;

use anyhow::{Error, Result};
use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::PackageName;

use super::ReleaseFiles;
use super::installer::{Installer, Platform, Target};
use super::process::run;

/// The Pythons that a wheel is looked for under, after the project's own.
const PYTHONS: [&str; 7] = ["3.12", "3.10", "3.8", "3.14", "3.7", "3.6", "3.15"];
/// The Pythons that uv is asked about, oldest first.
const RESOLVING_PYTHONS: [&str; 4] = ["3.8", "3.10", "3.12", "3.14"];
const OTHER_PLATFORMS: [Platform; 3] =
    [Platform::Windows, Platform::MacosArm, Platform::MacosIntel];

/// Words with which pip and uv report an index that is out of reach.
const NETWORK_TROUBLE: [&str; 5] =
    ["Retrying", "Could not fetch URL", "Failed to fetch", "error sending request", "cannot write"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Oldest,
    Newest,
}

pub(super) struct Catalog<'a> {
    installer: &'a Installer,
    name: &'a PackageName,
    python: &'a str,
    /// What pip listed, for the project's Python alone or for any.
    listings: RefCell<BTreeMap<bool, Vec<Version>>>,
    /// Where the last wheel was found. The next release most likely has one there too.
    last_target: Cell<Option<Target<'a>>>,
}

impl<'a> Catalog<'a> {
    pub(super) fn new(installer: &'a Installer, name: &'a PackageName, python: &'a str) -> Self {
        Self { installer, name, python, listings: RefCell::default(), last_target: Cell::new(None) }
    }

    /// A final release at one end of a range. With `must_install`, one for the project's Python.
    pub(super) fn find(
        &self,
        range: &VersionSpecifiers,
        end: End,
        must_install: bool,
    ) -> Result<Option<Version>> {
        let found = match self.installer {
            Installer::Pip(..) => self.listing(must_install)?,
            Installer::Uv(_) => self.resolutions(range, end, must_install)?,
        };
        let found = found
            .into_iter()
            .filter(|version| range.contains(version) && !version.any_prerelease());
        Ok(if end == End::Newest { found.max() } else { found.min() })
    }

    /// The reader needs only the sources, so a wheel for any Python or platform will do.
    pub(super) fn fetch(&self, version: &Version) -> Result<ReleaseFiles> {
        let cached = self.targets().find(|target| self.installer.has(self.name, version, *target));
        let mut first_error = None;
        let last = self.last_target.get();
        let others = self.targets().filter(|target| Some(*target) != last);
        for target in cached.into_iter().chain(last).chain(others) {
            let was_cached = self.installer.has(self.name, version, target);
            let error = match self.installer.fetch(self.name, version, target) {
                Ok(download) => match download.open() {
                    Ok(files) => {
                        self.last_target.set(Some(target));
                        return Ok(files);
                    }
                    Err(error) => {
                        download.discard();
                        // A cached copy may have been damaged, but a fresh one is as published.
                        if was_cached { continue } else { return Err(error) }
                    }
                },
                Err(error) if is_network_trouble(&error) => return Err(error),
                Err(error) => error,
            };
            first_error.get_or_insert(error);
        }
        let advice =
            "found no wheel; if it has only an sdist, install it in the project's environment";
        Err(first_error.map_or(Error::msg(advice), |error| error.context(advice)))
    }

    fn targets(&self) -> impl Iterator<Item = Target<'a>> + use<'a> {
        let own = self.python;
        let pythons =
            [own].into_iter().chain(PYTHONS.into_iter().filter(move |python| *python != own));
        let linux = pythons.map(|python| Target { python, platform: Platform::Linux });
        linux.chain(OTHER_PLATFORMS.map(|platform| Target { python: own, platform }))
    }

    fn listing(&self, must_install: bool) -> Result<Vec<Version>> {
        if let Some(known) = self.listings.borrow().get(&must_install) {
            return Ok(known.clone());
        }
        let mut versions = Vec::new();
        for target in self.targets().filter(|target| !must_install || target.python == self.python)
        {
            match self.installer.listed_versions(self.name, target, must_install) {
                Ok(found) => versions = found,
                Err(error) if is_network_trouble(&error) => return Err(error),
                Err(_) => continue,
            }
            break;
        }
        self.listings.borrow_mut().insert(must_install, versions.clone());
        Ok(versions)
    }

    /// uv cannot list releases, but it tells which one it would pick.
    fn resolutions(
        &self,
        range: &VersionSpecifiers,
        end: End,
        must_install: bool,
    ) -> Result<Vec<Version>> {
        let input = tempfile::Builder::new().suffix(".txt").tempfile()?;
        fs::write(&input, format!("{}{range}", self.name))?;
        let resolution =
            if end == End::Newest { "--resolution=highest" } else { "--resolution=lowest" };
        // The first answer counts, so the Python that sees furthest towards that end goes first.
        let mut pythons = if must_install { vec![self.python] } else { RESOLVING_PYTHONS.to_vec() };
        if end == End::Newest {
            pythons.reverse();
        }
        let linux = pythons.into_iter().map(|python| Target { python, platform: Platform::Linux });
        for target in
            linux.chain(self.targets().filter(|target| target.platform != Platform::Linux))
        {
            let arguments = ["compile", "--no-deps", "--no-header", "--no-annotate", resolution];
            match run(self.installer.for_wheels(&arguments, target).arg(input.path())) {
                Ok(pins) => {
                    let version = |line: &str| line.split_once("==")?.1.trim().parse().ok();
                    return Ok(pins.lines().filter_map(version).collect());
                }
                Err(error) if is_network_trouble(&error) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(Vec::new())
    }
}

/// Another target would only fail in the same way, and slowly.
fn is_network_trouble(error: &Error) -> bool {
    let message = format!("{error:#}");
    NETWORK_TROUBLE.iter().any(|words| message.contains(words))
}
