//! Modules that can be imported under a name which no file has.

use crate::lifecycle::{ApiPath, Kind, Symbol, Symbols, directly_under};
use crate::mine::draft::{Presence, SurfaceDraft};

/// Makes the submodules of each of `folders` importable from `package`.
pub(super) fn extend_path(draft: &mut SurfaceDraft, package: &ApiPath, folders: &[ApiPath]) {
    for folder in folders {
        let submodules = directly_under(&draft.surface.symbols, folder.submodule(""));
        for target in submodules.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            let path = package.submodule(target.name());
            draft.surface.symbols.entry(path).or_insert(Symbol::new(Kind::Alias(target)));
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
