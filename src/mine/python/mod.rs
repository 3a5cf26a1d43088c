//! Mines Python itself, as a library whose releases are interpreters and not wheels.
//!
//! 1. `conda` installs the interpreter, and `library` lays its standard library out like an
//!    installed distribution.
//! 2. The reader and the probe treat that as they treat any release.
//! 3. `warnings` adds what only running shows: the imports, lazy names and compiled functions that
//!    warn, and the keywords that compiled functions refuse.
//! 4. The probe sees one build for one platform, so `portability` withdraws each claim that may be
//!    false elsewhere. It asks `typeshed`, which also gives the types of results.

mod conda;
mod library;
mod portability;
mod script;
mod settings;
mod typeshed;
mod warnings;

use std::path::Path;

use anyhow::{Result, ensure};
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::installer::Installer;
use super::probe::{self, NamesByModule};
use super::{Mined, reader};
use conda::Interpreter;
use library::StandardLibrary;
use settings::Settings;
use typeshed::Stubs;

pub(super) use conda::plan_interpreters;

pub(super) fn is_python(name: &PackageName) -> bool {
    name.as_ref() == "python"
}

/// Mines one interpreter. `data` is the folder that has python.toml.
pub(super) fn mine(
    version: &Version,
    data: &Path,
    installer: &Installer,
    may_run: bool,
) -> Result<Mined> {
    ensure!(may_run, "much of Python is compiled, so it must be imported; pass --probe");
    let settings = Settings::load(data)?;
    let interpreter = Interpreter::install(version)?;
    let library = StandardLibrary::of(&interpreter, &settings)?;
    let stubs = Stubs::for_series(&interpreter.series, &settings, installer)?;

    let modules = library.importable(&settings);
    let report = probe::probe_standard_library(
        &interpreter.program,
        &interpreter.library,
        library.files.import_names(),
        modules.iter().map(String::as_str).collect(),
    )?;
    let mut draft = reader::read(&library.files)?;
    probe::merge(&mut draft, &report);
    let (stub_files, _folder) = library::lay_out(version, &stubs.files)?;
    draft.add_stubs(reader::read(&stub_files)?);

    let mut names = NamesByModule::new();
    report.add_names_to(&mut names);
    warnings::observe(&interpreter, &modules, &names, &settings)?.apply(&mut draft.surface);
    let mut mined = draft.finish();
    // Python depends on nothing that a project pins.
    mined.surface.needs = Default::default();
    portability::withdraw_claims(&mut mined.surface, &stubs.declarations, &settings);
    Ok(mined)
}
