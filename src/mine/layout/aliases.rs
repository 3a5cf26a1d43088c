//! Modules that can be imported under a name which no file has.

use crate::lifecycle::{ApiPath, Kind, Symbol, Symbols, directly_under};
use crate::mine::draft::{Presence, SurfaceDraft};

/// Makes the submodules of each of `folders` importable from `package`.
pub(super) fn extend_path(draft: &mut SurfaceDraft, package: &ApiPath, folders: &[ApiPath]) {
    let mut pending = Vec::from_iter(folders.iter().map(|one| (package.clone(), one.clone())));
    while let Some((package, folder)) = pending.pop() {
        let submodules = directly_under(&draft.surface.symbols, folder.submodule(""));
        for target in submodules.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            let path = package.submodule(target.name());
            let alias = Symbol::new(Kind::Alias(target.clone()));
            // If both folders have the name, an import may give either module.
            if let Kind::Module(own) =
                &mut draft.surface.symbols.entry(path.clone()).or_insert(alias).kind
            {
                own.is_open = true;
                pending.push((path, target));
            }
        }
    }
}

/// Makes `module` stand for `target`, both in an import and as an attribute of its package.
pub(super) fn redirect(draft: &mut SurfaceDraft, module: &ApiPath, target: &ApiPath) {
    let surface = &draft.surface;
    let is_ours = surface.release.import_names.iter().any(|name| name == target.top_level());
    if is_ours && surface.symbol(target).is_none() {
        return;
    }
    let has_file = matches!(surface.symbol(module), Some(Symbol { kind: Kind::Module(_), .. }));
    if !has_file {
        draft.set(module.clone(), Symbol::new(Kind::Alias(target.clone())), Presence::Certain);
    }
    // The package binds the name to a lazy loader, which would hide the submodule.
    if let Some(package) = module.parent() {
        draft.remove(&package.child(module.name()));
    }
}
