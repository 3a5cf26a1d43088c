//! What typeshed's stubs say of one series of Python. They come from mypy's wheels.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use pep440_rs::Version;
use serde::Deserialize;
use serde_json::{Value, json};

use super::conda::Interpreter;
use super::script;
use super::settings::Settings;
use crate::lifecycle::ApiPath;
use crate::mine::installer::{Installer, Platform, WheelTarget};

const FOLDER_IN_WHEEL: &str = "mypy/typeshed/stdlib/";
/// The Python that runs the script, and whose wheels of mypy are taken.
const SCRIPT_PYTHON: &str = "3.11";

#[derive(Deserialize)]
pub(super) struct Stubs {
    /// The stubs by their paths, with only the branches for this series on Linux.
    pub(super) files: BTreeMap<String, String>,
    pub(super) declarations: BTreeMap<ApiPath, Declaration>,
}

/// Where the stubs say that a name exists.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Declaration {
    Everywhere,
    /// On every platform, but perhaps only on instances of its class.
    Field,
    SomePlatforms,
    /// Linux has it in other series, and no platform has it in this one.
    OtherSeries,
}

impl Stubs {
    pub(super) fn for_series(
        series: &str,
        settings: &Settings,
        installer: &Installer,
    ) -> Result<Self> {
        let key = json!([series, settings.typeshed]);
        let request = || {
            let mut editions = Vec::new();
            for (oldest, mypy) in &settings.typeshed {
                editions.push(json!({"oldest": oldest, "files": download(mypy, installer)?}));
            }
            Ok(json!({"series": series, "editions": editions}))
        };
        let python = Interpreter::install(&format!("{SCRIPT_PYTHON}.0").parse()?)?.program;
        script::ask(&python, include_str!("typeshed.py"), &key, request)
            .context("cannot read typeshed's stubs")
    }
}

fn download(mypy: &Version, installer: &Installer) -> Result<Value> {
    let target = WheelTarget { python: SCRIPT_PYTHON, platform: Platform::Linux };
    let wheel = installer.fetch(&"mypy".parse()?, mypy, target)?.open()?;
    let mut files = BTreeMap::new();
    for name in wheel.names().filter(|name| name.ends_with(".pyi")) {
        if let Some(inner) = name.strip_prefix(FOLDER_IN_WHEEL) {
            files.insert(inner, String::from_utf8(wheel.read(name)?)?);
        }
    }
    Ok(json!(files))
}
