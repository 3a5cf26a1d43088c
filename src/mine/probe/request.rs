//! Runs the Python half of the probe on an installed release.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Serialize;

use super::Examples;
use crate::mine::files::ModuleFiles;
use crate::process::{program, run_tool};

pub(super) const SCRIPTS: [(&str, &str); 7] = [
    ("__init__.py", include_str!("versicode_probe/__init__.py")),
    ("__main__.py", include_str!("versicode_probe/__main__.py")),
    ("bytecode.py", include_str!("versicode_probe/bytecode.py")),
    ("examples.py", include_str!("versicode_probe/examples.py")),
    ("modules.py", include_str!("versicode_probe/modules.py")),
    ("objects.py", include_str!("versicode_probe/objects.py")),
    ("watch.py", include_str!("versicode_probe/watch.py")),
];

/// Importing a module with one of these names runs a program.
const PROGRAMS: [&str; 3] = ["__main__", "conftest", "setup"];

pub(in crate::mine) type NamesByModule = BTreeMap<String, BTreeSet<String>>;

#[derive(Serialize)]
pub(super) struct ProbeRequest<'a> {
    pub(super) site_packages: &'a Path,
    pub(super) import_names: Vec<String>,
    pub(super) modules: Vec<&'a str>,
    /// The names that earlier releases had in each compiled module. The module may still answer for
    /// them, although `dir` does not list them.
    pub(super) earlier_names: &'a NamesByModule,
    pub(super) examples: &'a Examples,
    pub(super) is_audit: bool,
    /// The folder in which compiled code is cached.
    pub(super) bytecode: PathBuf,
}

/// Importing this module ended the interpreter.
#[derive(Debug, thiserror::Error)]
#[error("importing {0} ended the probe; add it to `skip`")]
pub(super) struct FatalImport(pub(super) String);

impl ProbeRequest<'_> {
    /// Runs the probe, and returns its report as JSON.
    pub(super) fn send(&self, python: &Path) -> Result<Vec<u8>> {
        let home = tempfile::tempdir()?;
        let package = home.path().join("versicode_probe");
        fs::create_dir(&package)?;
        for (name, text) in SCRIPTS {
            fs::write(package.join(name), text)?;
        }
        let [request, report, progress] =
            ["request", "report", "progress"].map(|name| home.path().join(name));
        fs::write(&request, serde_json::to_vec(self)?)?;
        // A bare environment keeps secrets from the library, and the report the same everywhere.
        let mut command = Command::new(python);
        command
            .args(["-S", "-m", "versicode_probe"])
            .args([&request, &report, &progress])
            .env_clear()
            .envs([("HOME", home.path()), ("PYTHONPATH", home.path())])
            .envs([("PYTHONHASHSEED", "0"), ("LC_ALL", "C.UTF-8"), ("PATH", "/usr/bin:/bin")])
            .env("OMP_NUM_THREADS", "1");
        match self.is_audit {
            // An audited environment must not be changed, but its distributions import one another,
            // so the bytecode is cached elsewhere.
            true => command.env("PYTHONPYCACHEPREFIX", &self.bytecode),
            false => command.env("PYTHONDONTWRITEBYTECODE", "1"),
        };
        let outcome = run_tool(&mut command);
        let unfinished = fs::read_to_string(progress).unwrap_or_default();
        if !unfinished.is_empty() {
            return Err(FatalImport(unfinished).into());
        }
        outcome?;
        fs::read(&report).context("the library ended the probe")
    }
}

pub(super) fn importable<'a>(modules: &'a [ModuleFiles]) -> impl Iterator<Item = &'a str> {
    let may_import = |module: &&ModuleFiles| {
        let last = module.name.rsplit('.').next().unwrap_or_default();
        (module.source.is_some() || module.compiled.is_some())
            && !module.is_in_tests()
            && !PROGRAMS.contains(&last)
    };
    modules.iter().filter(may_import).map(|module| module.name.as_str())
}

pub(super) fn interpreter(version: &str) -> Result<PathBuf> {
    let advice = || format!("this release is probed under python{version}; put it on PATH");
    let mut command = Command::new(program(&format!("python{version}")).with_context(advice)?);
    // pyenv's shims run only the selected version.
    command.env("PYENV_VERSION", version).args(["-c", "import sys; print(sys.executable)"]);
    Ok(run_tool(&mut command).with_context(advice)?.trim().into())
}
