//! Finds a release's API by parsing its .py and .pyi files. Nothing is run.
//!
//! Each file becomes an outline on its own, so that no syntax tree is kept; linking then resolves
//! the names between outlines.

mod compiled;
mod link;
mod outline;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::ReleaseFiles;
use super::draft::Draft;
use super::files::{ModuleFiles, import_names};
use crate::lifecycle::{ApiPath, Inspection, Release};
use crate::source::decode_python;
use crate::syntax::Tree;
use link::Linker;
use outline::ModuleOutline;

struct ReadModule {
    path: ApiPath,
    /// What importing the module runs, as far as we can see it.
    main: ModuleOutline,
    /// A stub beside the source, which only adds types.
    stub: Option<ModuleOutline>,
    /// The dotted names in its compiled code.
    spelled_names: Vec<String>,
    note: Option<String>,
}

pub(super) fn read(files: &ReleaseFiles) -> Result<Draft> {
    let modules = files.modules();
    let version = files.metadata("Version").next().context("its metadata has no version")?;
    let release = Release {
        version: version.parse().with_context(|| format!("its version {version:?} is invalid"))?,
        evidence: Inspection::Read,
        import_names: import_names(&modules),
        requires_python: files.metadata("Requires-Python").next().map(str::to_owned),
        requires: files.metadata("Requires-Dist").map(str::to_owned).collect(),
    };
    let is_wanted = |module: &&ModuleFiles| !module.is_in_tests() || module.name.ends_with("tests");
    let read: Vec<_> =
        modules.par_iter().filter(is_wanted).map(|m| read_module(files, m)).collect();

    let outlines = |pick: fn(&ReadModule) -> &ModuleOutline| -> BTreeMap<_, _> {
        read.iter().map(|module| (module.path.clone(), pick(module))).collect()
    };
    let mut draft = Draft::new(release);
    let linker = Linker::new(outlines(|module| &module.main));
    linker.define_all(&mut draft, |_| true);
    draft.surface.bodies = linker.bodies();
    if read.iter().any(|module| module.stub.is_some()) {
        let mut stubs = Draft::new(draft.surface.release.clone());
        Linker::new(outlines(|module| module.stub.as_ref().unwrap_or(&module.main)))
            .define_all(&mut stubs, |outline| outline.is_stub);
        draft.add_stubs(stubs);
    }
    draft.add_folders(&modules, files.names());
    for module in &read {
        compiled::add_names(&module.path, &module.spelled_names, &mut draft);
    }
    draft.notes = read.into_iter().filter_map(|module| module.note).collect();
    Ok(draft)
}

fn read_module(files: &ReleaseFiles, module: &ModuleFiles) -> ReadModule {
    let mut note = None;
    let mut outline = |file: Option<&str>| {
        let file = file.filter(|_| !module.is_in_tests())?;
        let text = files.read(file).and_then(|bytes| Ok(decode_python(&bytes)?));
        let text = text.map_err(|e| note = Some(format!("{file} is unknown, since {e:#}"))).ok()?;
        // Python prefers compiled code to the source beside it, which then only describes it.
        let is_stub = file.ends_with(".pyi") || module.compiled.is_some();
        Some(ModuleOutline::of(&Tree::parse(text), module, is_stub))
    };
    let (main, stub) = match (outline(module.source), outline(module.stub)) {
        (Some(source), stub) => (source, stub),
        (None, Some(stub)) => (stub, None),
        (None, None) => (ModuleOutline::unknown(), None),
    };
    let path = ApiPath::new(module.name.as_str());
    let binary = module.compiled.and_then(|file| files.read(file).ok()).unwrap_or_default();
    let spelled_names = compiled::spelled_names(&binary, path.top_level());
    ReadModule { path, main, stub, spelled_names, note }
}
