//! Asks the user's index whether a pin has a wheel for some Python, and installs nothing for that.

use std::env::consts;
use std::fs;

use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::PackageName;

use super::installer::{Installer, Platform, WheelTarget};
use super::is_published;
use crate::pins::lowest_version;
use crate::process::run_tool;

pub(crate) enum WheelSupply {
    Available,
    /// `next` is the nearest release that has one. Only pip can tell it.
    Missing {
        next: Option<Version>,
    },
}

/// Whether an allowed release has a wheel for this series of Python, on a machine like this one.
/// `None` if the index is out of reach, or has no such release at all.
pub(crate) fn wheel_supply(
    installer: &Installer,
    name: &PackageName,
    allowed: &VersionSpecifiers,
    python: &Version,
) -> Option<WheelSupply> {
    let platform = match (consts::OS, consts::ARCH) {
        ("windows", _) => Platform::Windows,
        ("macos", "aarch64") => Platform::MacosArm,
        ("macos", _) => Platform::MacosIntel,
        _ => Platform::Linux,
    };
    let target = WheelTarget { python: &python.to_string(), platform };
    let mut listed = Vec::new();
    if matches!(installer, Installer::Pip(..)) {
        listed = installer.versions(name, target, true).unwrap_or_default();
        if listed.iter().any(|version| allowed.contains(version)) {
            return Some(WheelSupply::Available);
        }
        // pip's list has neither pre-releases nor local builds.
        if lowest_version(allowed).is_some_and(|floor| floor.any_prerelease() || floor.is_local()) {
            return None;
        }
    } else {
        let input = tempfile::Builder::new().suffix(".txt").tempfile().ok()?;
        fs::write(&input, format!("{name}{allowed}")).ok()?;
        let mut command = installer.for_wheels(&["compile", "--no-deps"], target);
        if run_tool(command.arg(input.path()).env("UV_HTTP_RETRIES", "0")).is_ok() {
            return Some(WheelSupply::Available);
        }
    }
    listed.sort();
    let later = listed.iter().find(|one| lowest_version(allowed).is_none_or(|floor| *one > floor));
    let next = later.or(listed.last()).cloned();
    is_published(name, allowed)?.then_some(WheelSupply::Missing { next })
}
