//! Closes scopes that the reader left open. A name that is spelled for such a scope but not
//! declared in it becomes uncertain, and every other is absent.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};

use super::spelling::{SourceSpelling, names_in_binary};
use super::table::ClosedScopes;
use crate::lifecycle::{ApiPath, Kind, Module, Status, Symbol, Symbols, Type};
use crate::mine::ReleaseFiles;
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::files::ModuleFiles;
use crate::source::decode_python;
use crate::syntax::Tree;

const BINARY_LIMIT_MB: u64 = 256;

/// A scope stays as it is if a file that spells its names is missing or unreadable.
pub(super) fn close(
    draft: &mut SurfaceDraft,
    closed: &ClosedScopes,
    files: &ReleaseFiles,
    modules: &[ModuleFiles],
) -> Result<()> {
    let Some(compiled) = compiled_names(&closed.binaries, files)? else { return Ok(()) };
    let mut spelled = compiled.clone();
    for table in &closed.tables {
        let module = modules.iter().find(|module| module.name == *table);
        let Some(table) = module.and_then(|module| spelling(files, module)) else { return Ok(()) };
        spelled.extend(table.strings);
    }

    let wanted = glob_set(&closed.modules)?;
    for module in modules.iter().filter(|module| wanted.is_match(&module.name)) {
        let path = ApiPath::new(module.name.as_str());
        // What a module takes from another library depends on that library's release.
        if draft.reexporting.contains(&path) {
            continue;
        }
        let Some(own) = spelling(files, module) else { continue };
        reveal(draft, &path, &compiled);
        for store in &own.stores {
            add_store(draft, &path, store);
        }
        for name in &closed.may_have {
            allow_import(draft, &path, name);
        }
        let stubs = draft.stubs.iter().flat_map(|stubs| stubs.children(&path));
        let declared: Vec<_> = stubs.map(|(path, _)| path.name().to_owned()).collect();
        for name in spelled.iter().chain(&own.strings).chain(&declared) {
            allow(draft, &path, name);
        }
        for name in other_endings(draft, &path, closed) {
            allow(draft, &path, &name);
        }
        if let Some(Symbol { kind: Kind::Module(found), .. }) = draft.surface.symbols.get_mut(&path)
        {
            (found.is_open, found.has_open_path) = (false, false);
        }
    }

    for path in closed.classes.iter().map(|class| ApiPath::new(class.as_str())) {
        let Some(Symbol { kind: Kind::Class(class), .. }) = draft.surface.symbols.get_mut(&path)
        else {
            continue;
        };
        class.is_open = false;
        for name in spelled.iter().chain(&closed.may_have) {
            allow(draft, &path, name);
        }
    }
    for path in &closed.metaclasses {
        let symbol = draft.surface.symbols.get_mut(path.as_str());
        if let Some(Symbol { kind: Kind::Class(metaclass), .. }) = symbol {
            metaclass.has_open_instances = false;
        }
    }
    Ok(())
}

fn glob_set(patterns: &[String]) -> Result<GlobSet> {
    let globs: Result<Vec<_>, _> = patterns.iter().map(|pattern| Glob::new(pattern)).collect();
    globs.and_then(GlobSet::new).context("its layout has an invalid pattern")
}

fn compiled_names(patterns: &[String], files: &ReleaseFiles) -> Result<Option<BTreeSet<String>>> {
    let mut names = BTreeSet::new();
    for pattern in patterns {
        let wanted = glob_set(std::slice::from_ref(pattern))?;
        let binaries: Vec<_> = files.names().filter(|name| wanted.is_match(name)).collect();
        if binaries.is_empty() {
            return Ok(None);
        }
        for binary in binaries {
            let Ok(bytes) = files.read_up_to(binary, BINARY_LIMIT_MB) else { return Ok(None) };
            names.append(&mut names_in_binary(&bytes));
        }
    }
    Ok(Some(names))
}

/// `None` unless the module is Python code that parses.
fn spelling(files: &ReleaseFiles, module: &ModuleFiles) -> Option<SourceSpelling> {
    if module.compiled.is_some() {
        return None;
    }
    let tree = Tree::parse(decode_python(&files.read(module.source?).ok()?).ok()?);
    (!tree.root().has_error()).then(|| SourceSpelling::of(&tree))
}

/// A name that the module shows only to type checkers is real if compiled code spells it too.
fn reveal(draft: &mut SurfaceDraft, module: &ApiPath, compiled: &BTreeSet<String>) {
    for name in compiled {
        if let Some(presence @ Presence::Hidden) = draft.presence.get_mut(&module.child(name)) {
            *presence = Presence::Conditional;
        }
    }
}

/// Allows an attribute that the module's code sets, taking the object for the module itself.
fn add_store(draft: &mut SurfaceDraft, module: &ApiPath, store: &[String]) {
    let Some((name, way)) = store.split_last() else { return };
    let owner = way.iter().try_fold(module.clone(), |owner, step| {
        let found = draft.surface.module_attribute(&owner, step).found()?;
        matches!(found.kind, Some(Kind::Module(_))).then_some(found.path)
    });
    if let Some(owner) = owner
        && !name.starts_with("__")
    {
        allow_import(draft, &owner, name);
    }
}

fn other_endings(draft: &SurfaceDraft, module: &ApiPath, closed: &ClosedScopes) -> Vec<String> {
    let mut names = Vec::new();
    for (ending, other) in &closed.endings {
        let children = draft.surface.children(module);
        let stems = children.filter_map(|(path, _)| path.name().strip_suffix(ending.as_str()));
        names.extend(stems.map(|stem| format!("{stem}{other}")));
    }
    names
}

/// Makes a name uncertain, unless the scope is known to have it.
fn allow(draft: &mut SurfaceDraft, scope: &ApiPath, name: &str) {
    let path = scope.child(name);
    let is_bound = draft.surface.symbol(&path).is_some();
    let is_submodule = scope.is_module() && draft.surface.symbol(&scope.submodule(name)).is_some();
    if is_submodule || is_bound && draft.presence(&path) != Presence::Hidden {
        return;
    }
    let symbol = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
    draft.set(path, symbol, Presence::Supplied);
}

/// Like [`allow`], for a name that may also be imported as a submodule.
fn allow_import(draft: &mut SurfaceDraft, package: &ApiPath, name: &str) {
    allow(draft, package, name);
    let unknown = Module { is_open: true, has_open_path: true, ..Module::default() };
    let symbol = Symbol { kind: Kind::Module(unknown), status: Status::Uncertain };
    draft.surface.symbols.entry(package.submodule(name)).or_insert(symbol);
}
