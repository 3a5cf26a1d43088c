//! Asks the user's index whether a release exists, and fetches no release for that.

use pep440_rs::VersionSpecifiers;
use pep508_rs::PackageName;

use super::installer::{Installer, Platform, WheelTarget, listed_versions, run_on_requirement};
use crate::pins::exact_version;
use crate::process::{ToolFailure, run_tool};

/// More Pythons to ask about. pip lists only the wheels for one Python, and a release without an
/// sdist may have none for ours.
const PYTHONS: [&str; 3] = ["3.14", "3.11", "3.8"];

/// Whether the index has a matching release. Returns `None` if there is no installer, or if the
/// index is out of reach or doesn't have the library at all.
pub(crate) fn is_published(name: &PackageName, wanted: &VersionSpecifiers) -> Option<bool> {
    // A local build, such as `2.1.0+cpu`, comes from an index of its own.
    let wanted = match exact_version(wanted) {
        Some(version) => format!("=={}", version.clone().without_local()).parse().ok()?,
        None => wanted.clone(),
    };
    let installer = Installer::find().ok()?;
    match installer {
        Installer::Pip(..) => ask_pip(&installer, name, &wanted),
        Installer::Uv(_) => ask_uv(&installer, name, &wanted),
    }
}

fn ask_pip(pip: &Installer, name: &PackageName, wanted: &VersionSpecifiers) -> Option<bool> {
    const LIST: [&str; 6] =
        ["index", "versions", "--pre", "--ignore-requires-python", "--retries=0", "--timeout=10"];
    let mut own = pip.command();
    own.args(LIST);
    let others = PYTHONS
        .map(|python| pip.for_wheels(&LIST, WheelTarget { python, platform: Platform::Linux }));
    for (at, mut command) in [own].into_iter().chain(others).enumerate() {
        let listing = run_tool(command.arg(name.as_ref())).unwrap_or_default();
        let versions = listed_versions(&listing).unwrap_or_default();
        if versions.is_empty() && at == 0 {
            return None;
        }
        if versions.iter().any(|version| wanted.contains(version)) {
            return Some(true);
        }
    }
    Some(false)
}

/// uv cannot list releases, but its refusal tells a missing one from one that has no wheel for us.
fn ask_uv(uv: &Installer, name: &PackageName, wanted: &VersionSpecifiers) -> Option<bool> {
    let target = WheelTarget { python: PYTHONS[0], platform: Platform::Linux };
    let mut command = uv.for_wheels(&["compile", "--no-deps"], target);
    command.env("UV_HTTP_RETRIES", "0");
    let Err(error) = run_on_requirement(&mut command, &format!("{name}{wanted}")) else {
        return Some(true);
    };
    let said =
        Vec::from_iter(error.downcast_ref::<ToolFailure>()?.stderr.split_whitespace()).join(" ");
    if said.contains("no usable wheels") || said.contains("no wheels with") {
        return Some(true);
    }
    let is_missing = said.contains("there is no version of") || said.contains("Because only ");
    is_missing.then_some(false)
}
