//! Asks the user's index whether a pin has a wheel for some Python, and installs nothing for that.

use std::env::consts;

use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::PackageName;

use super::installer::{Installer, Platform, WheelTarget, run_on_requirement};
use super::is_published;
use crate::pins::lowest_version;
use crate::process::{ToolFailure, run_tool};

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
        listed = with_wheels(installer, name, target)?;
        if listed.iter().any(|version| allowed.contains(version)) {
            return Some(WheelSupply::Available);
        }
    } else {
        let mut command = installer.for_wheels(&["compile", "--no-deps"], target);
        command.env("UV_HTTP_RETRIES", "0");
        if run_on_requirement(&mut command, &format!("{name}{allowed}")).is_ok() {
            return Some(WheelSupply::Available);
        }
    }
    listed.retain(|version| !version.any_prerelease());
    listed.sort();
    let later = listed.iter().find(|one| lowest_version(allowed).is_none_or(|floor| *one > floor));
    let next = later.or(listed.last()).cloned();
    is_published(name, allowed)?.then_some(WheelSupply::Missing { next })
}

/// The releases that have a wheel for the target. `pip index` also lists those with only an sdist,
/// so pip is asked for a release that can't exist, and its refusal lists the others.
fn with_wheels(pip: &Installer, name: &PackageName, target: WheelTarget) -> Option<Vec<Version>> {
    let mut command =
        pip.for_wheels(&["download", "--no-deps", "--retries=0", "--timeout=10"], target);
    let error = run_tool(command.arg(format!("{name}<0"))).err()?;
    let (_, rest) = error.downcast_ref::<ToolFailure>()?.stderr.split_once("(from versions:")?;
    let (listed, _) = rest.split_once(')')?;
    Some(listed.split(',').filter_map(|version| version.trim().parse().ok()).collect())
}
