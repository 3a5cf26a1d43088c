//! Finds a release's API by parsing its .py and .pyi files. Nothing is run.
//!
//! A wrong claim becomes a false error in a user's code, so **a claim needs proof, and whatever
//! isn't understood withdraws it**. There are two such claims. A module or class is *closed* if all
//! its names are known, and only then can a name be absent from it. A signature is *exact* if it
//! surely is the one that calls meet, and only then can a call be invalid.
//!
//! # Stages
//!
//! The reader works like a compiler and a linker.
//!
//! 1. **Outline.** `outline` reduces each file, on its own and in parallel, to what matters for an
//!    API: the names that it binds, and a summary of each function. Names stay as they are spelled,
//!    and the syntax tree is dropped.
//! 2. **Resolve.** `Linker::new` puts all outlines into one table of names. It expands `import *`
//!    to a fixed point, and finds the modules that other code writes into, and the names that are
//!    *ambiguous* because two definitions compete for them.
//! 3. **Define.** `Linker::define_all` makes a symbol of each name. It follows imports to aliases,
//!    applies decorators to signatures, turns annotations into types, and turns warnings and
//!    exceptions into deprecations and tombstones.
//! 4. **Withdraw.** It then runs an escape analysis on what metaclasses, class decorators and
//!    monkey patches do. A scope that reaches unknown code becomes *open*, and a function that may
//!    be replaced loses its exact signature.
//! 5. **Fingerprint.** `Linker::bodies` hashes each body, so that `lifecycle` can find renames.
//!
//! Stubs beside the sources go through stages 2 to 4 separately, and only add types. `compiled`
//! adds the names that binary modules may make. The result is a draft, which the probe may correct.
//!
//! # Main types
//!
//! | Type | What it is |
//! |---|---|
//! | `ModuleOutline` | One file: its scope, star imports, `__all__` and side effects |
//! | `Definition` | One binding of a name, with the `BindingContext` in which it runs |
//! | `FunctionOutline` | A `def`: its parameters, decorators, and what its body shows |
//! | `BodyEvent` | A call that may warn, a `raise` or a `return`, with its `Condition` |
//! | `ObjectUsage` | What a function does to one argument, for the escape analysis |
//! | `Expr` | The few kinds of expression that say something about an API |
//! | `Linker` | All outlines of a release, with the look-ups between them |
//! | `DecoratorLayer` | One thing that a decorator may do to a definition |
//! | `SurfaceDraft` | The symbols so far, with how sure it is that each exists |
//!
//! # Example
//!
//! A test runs this example and compares the last block. The library has two files:
//!
//! ```python
//! # shop/__init__.py
//! from ._cart import *
//! ```
//!
//! ```python
//! # shop/_cart.py
//! import warnings
//!
//! __all__ = ["total", "add_up"]
//!
//! def total(prices, fast=None):
//!     if fast is not None:
//!         warnings.warn("`fast` is deprecated", DeprecationWarning)
//!     return sum(prices)
//!
//! def add_up(prices):
//!     warnings.warn("Use `total` instead.", DeprecationWarning)
//!     return total(prices)
//! ```
//!
//! 1. The outline of `shop` has only a star import. That of `shop._cart` binds four names. `total`
//!    has a call of `warn` under the condition "`fast` is not `None`", and `add_up` has one under
//!    the condition `Always`.
//! 2. `__all__` is constant, so the star import binds exactly `total` and `add_up` in `shop`.
//! 3. Those two become aliases. The warning in `total` fires for every value of `fast` but its
//!    default, so it deprecates that parameter. The warning in `add_up` deprecates the function,
//!    and its message names the replacement.
//! 4. Nothing here can add or replace a name, so both modules stay closed, and both signatures
//!    exact.
//! 5. Without its warning, `add_up` only passes its argument on, so it forwards to `total`.
//!
//! ```text
//! shop: closed module
//! shop._cart: closed module
//! shop._cart:__all__: attribute
//! shop._cart:add_up: exact function (prices) [deprecated for total], forwards to shop._cart:total
//! shop._cart:total: exact function (prices, fast [deprecated])
//! shop._cart:warnings: alias of warnings
//! shop:add_up: alias of shop._cart:add_up
//! shop:total: alias of shop._cart:total
//! ```
//!
//! # Fixing a wrong fact
//!
//! `versicode api NAME` prints what a history says about a name. After any change in the reader's
//! output, raise `READER_REVISION` and rebuild the bundled data.
//!
//! | If | Look in |
//! |---|---|
//! | A name is missing or wrongly bound | `outline/binding`, `link/names`, `link/stars` |
//! | A name from a module's `__getattr__` is wrong | `outline/hooks`, `link/hooks` |
//! | A name from a loop or a metaclass's list is wrong | `outline/loops`, `link/listed_members` |
//! | A module is wrongly closed | `outline/effects`, `link/modules`, `link/patches` |
//! | A class is wrongly closed | `link/classes`, `link/class_building`, `link/changes` |
//! | A signature is wrongly exact | `outline/decorating`, `link/layers`, `link/decorators` |
//! | A deprecation is wrong or missing | `outline/events`, `link/warnings`, `link/roles` |
//! | A type is wrong | `link/annotations`, `link/inference` |

mod cache;
mod compiled;
mod link;
mod outline;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tracing::debug;

use super::draft::SurfaceDraft;
use super::files::{ModuleFiles, import_names};
use super::layout::Layout;
use super::recipes::bundled_layout;
use super::{ReleaseFiles, needs};
use crate::lifecycle::{ApiPath, Inspection, Kind, Release};
pub(super) use cache::OutlineCache;
use link::Linker;
use outline::ModuleOutline;

struct ReadModule {
    path: ApiPath,
    /// What importing the module runs, as far as we can see it.
    main: Arc<ModuleOutline>,
    /// A stub beside the source, which only adds types.
    stub: Option<Arc<ModuleOutline>>,
    /// The dotted names that occur in the module's compiled code.
    spelled_names: Vec<String>,
    note: Option<String>,
}

pub(super) fn read(files: &ReleaseFiles) -> Result<SurfaceDraft> {
    read_with(files, bundled_layout(files).unwrap_or(&Layout::default()), &OutlineCache::default())
}

pub(super) fn read_with(
    files: &ReleaseFiles,
    layout: &Layout,
    cache: &OutlineCache,
) -> Result<SurfaceDraft> {
    let modules = layout.modules(files);
    let version = files.metadata("Version").next().context("its metadata has no version")?;
    debug!(
        "reading {} {version}: {} modules",
        files.metadata("Name").next().unwrap_or("?"),
        modules.len()
    );
    let release = Release {
        version: version.parse().with_context(|| format!("its version {version:?} is invalid"))?,
        evidence: Inspection::Read,
        import_names: import_names(&modules),
        requires_python: files.metadata("Requires-Python").next().map(str::to_owned),
        requires: files.metadata("Requires-Dist").map(str::to_owned).collect(),
        date: None,
        has_needs: true,
    };
    let is_wanted = |module: &&ModuleFiles| !module.is_in_tests() || module.name.ends_with("tests");
    let read: Vec<_> =
        modules.par_iter().filter(is_wanted).map(|m| read_module(files, m, cache)).collect();

    let outlines = |pick: fn(&ReadModule) -> &ModuleOutline| -> BTreeMap<_, _> {
        read.iter().map(|module| (module.path.clone(), pick(module))).collect()
    };
    let mut draft = SurfaceDraft::new(release);
    let linker = Linker::new(outlines(|module| &module.main));
    linker.define_all(&mut draft, |_| true);
    draft.surface.bodies = linker.bodies();
    let scans = read.iter().filter_map(|one| Some((one.path.as_str(), one.main.needs.as_ref()?)));
    draft.surface.needs = needs::link(&modules, scans.collect(), &draft.surface);
    if read.iter().any(|module| module.stub.is_some()) {
        let mut stubs = SurfaceDraft::new(draft.surface.release.clone());
        Linker::new(outlines(|module| module.stub.as_ref().unwrap_or(&module.main)))
            .define_all(&mut stubs, |outline| outline.is_stub);
        draft.add_stubs(stubs);
    }
    draft.add_folders(&modules, files.names());
    for module in &read {
        compiled::add_names(&module.path, &module.spelled_names, &mut draft);
    }
    for name in &files.unfinished_modules {
        let symbol = draft.surface.symbols.get_mut(name.as_str());
        if let Some(Kind::Module(module)) = symbol.map(|symbol| &mut symbol.kind) {
            (module.is_open, module.has_open_path, module.delegate) = (true, true, None);
        }
    }
    layout.apply(&mut draft, files, &modules)?;
    draft.notes = read.into_iter().filter_map(|module| module.note).collect();
    Ok(draft)
}

fn read_module(files: &ReleaseFiles, module: &ModuleFiles, cache: &OutlineCache) -> ReadModule {
    let binary = module.compiled.and_then(|file| files.read(file).ok()).unwrap_or_default();
    let mut note = None;
    let mut outline = |file: Option<&str>| {
        let file = file?;
        if module.is_in_tests() {
            return None;
        }
        // Python prefers compiled code to the source beside it, which then may only describe it.
        let is_stub = file.ends_with(".pyi")
            || module.compiled.is_some() && !compiled::is_compiled_from(&binary, file);
        let outline =
            files.read(file).and_then(|bytes| cache.outline(file, &bytes, module, is_stub));
        outline.map_err(|e| note = Some(format!("{file} is unknown, since {e:#}"))).ok()
    };
    let (main, stub) = match (outline(module.source), outline(module.stub)) {
        (Some(source), stub) => (source, stub),
        (None, Some(stub)) => (stub, None),
        (None, None) => (Arc::new(ModuleOutline::unknown()), None),
    };
    let path = ApiPath::new(module.name.as_str());
    let spelled_names = compiled::spelled_names(&binary, path.top_level());
    ReadModule { path, main, stub, spelled_names, note }
}
