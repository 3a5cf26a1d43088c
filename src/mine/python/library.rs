//! Lays a standard library out like an installed distribution, which the reader can open.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use pep440_rs::Version;
use tempfile::TempDir;

use super::conda::Interpreter;
use super::settings::{Settings, is_among};
use crate::mine::ReleaseFiles;
use crate::process::run_tool;
use crate::source::decode_python;

/// Prints the modules that are built in, then those of every platform, which Python 3.10 lists.
const LIST_MODULES: &str = "import sys; print(*sys.builtin_module_names); \
    print(*getattr(sys, 'stdlib_module_names', ()))";

pub(super) struct StandardLibrary {
    pub(super) files: ReleaseFiles,
    _folder: TempDir,
}

impl StandardLibrary {
    pub(super) fn of(interpreter: &Interpreter, settings: &Settings) -> Result<Self> {
        let mut files = BTreeMap::new();
        add_sources(&interpreter.library, "", settings, &mut files)?;
        for name in module_names(interpreter, settings)? {
            let has_source = files.contains_key(&format!("{name}.py"))
                || files.contains_key(&format!("{name}/__init__.py"));
            // The reader takes an empty binary for a module that may have any name.
            if !has_source && !is_among(&name, &settings.left_out) {
                files.insert(format!("{name}.so"), String::new());
            }
        }
        let (files, folder) = lay_out(&interpreter.version, &files)?;
        Ok(Self { files, _folder: folder })
    }

    /// The modules to import. Compiled ones come first, as they warn only on their first import.
    pub(super) fn importable(&self, settings: &Settings) -> Vec<String> {
        let mut modules = self.files.modules();
        modules.retain(|module| {
            !module.name.ends_with("__main__") && !is_among(&module.name, &settings.never_imported)
        });
        modules.sort_by_key(|module| module.compiled.is_none());
        modules.into_iter().map(|module| module.name).collect()
    }
}

/// Writes files, by their paths from site-packages, to a folder that lasts as long as its handle.
pub(super) fn lay_out(
    version: &Version,
    files: &BTreeMap<String, String>,
) -> Result<(ReleaseFiles, TempDir)> {
    let folder = tempfile::tempdir()?;
    let info = folder.path().join("python.dist-info");
    fs::create_dir(&info)?;
    fs::write(info.join("METADATA"), format!("Name: python\nVersion: {version}\n"))?;
    fs::write(info.join("RECORD"), Vec::from_iter(files.keys().map(String::as_str)).join("\n"))?;
    for (name, text) in files {
        let path = folder.path().join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    Ok((ReleaseFiles::from_installed(&info)?, folder))
}

/// The compiled modules of this build, and the modules that other builds have.
fn module_names(interpreter: &Interpreter, settings: &Settings) -> Result<Vec<String>> {
    let listed = run_tool(Command::new(&interpreter.program).args(["-I", "-c", LIST_MODULES]))?;
    let mut names: Vec<String> = listed.split_whitespace().map(str::to_owned).collect();
    if listed.lines().nth(1).is_none_or(str::is_empty) {
        names.extend(settings.not_always_built.iter().cloned());
    }
    for entry in fs::read_dir(interpreter.library.join("lib-dynload"))? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        names.extend(file.split_once('.').map(|(name, _)| name.to_owned()));
    }
    Ok(names)
}

/// Adds the Python files below `folder`, whose own path from the library's root is `prefix`.
fn add_sources(
    folder: &Path,
    prefix: &str,
    settings: &Settings,
    files: &mut BTreeMap<String, String>,
) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{prefix}{file}");
        let module = name.trim_end_matches(".py").replace('/', ".");
        if file.contains('-') || is_among(&module, &settings.left_out) {
            continue;
        }
        if path.is_dir() {
            add_sources(&path, &format!("{name}/"), settings, files)?;
        } else if file.ends_with(".py") {
            let text = decode_python(&fs::read(&path)?);
            let text = text.with_context(|| format!("cannot read {}", path.display()))?;
            let respell = |text: String, (old, new): (&String, &String)| text.replace(old, new);
            files.insert(name, settings.respelled.iter().fold(text, respell));
        }
    }
    Ok(())
}
