//! Makes a surface that was probed in one Linux build true of every build on every platform.
//!
//! A module whose names depend on the build is open, and so are its classes. A name is absent from
//! an open scope only if the probe didn't see it and typeshed confines it to other series. A closed
//! scope stays closed, but gains as uncertain what typeshed declares for other platforms.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::{Settings, is_among};
use super::typeshed::Declaration;
use crate::lifecycle::{
    ApiPath, Kind, Lookup, Notice, Receiver, Signature, Status, Surface, Symbol, Symbols, Trigger,
    Type,
};

pub(super) fn withdraw_claims(
    surface: &mut Surface,
    declarations: &BTreeMap<ApiPath, Declaration>,
    settings: &Settings,
) {
    let with_names = BTreeSet::from_iter(surface.symbols.keys().filter_map(ApiPath::parent));
    for (path, symbol) in &mut surface.symbols {
        let is_shadowed = is_among(path.module(), &settings.shadowed);
        let varies = is_shadowed || is_among(path.module(), &settings.build_dependent);
        match &mut symbol.kind {
            Kind::Module(module) => {
                // The probe has seen each submodule that a package puts into `sys.modules`.
                module.has_open_path &= !with_names.contains(path);
                module.has_open_path |= is_shadowed;
                module.is_open |= varies || is_among(path.module(), &settings.extensible);
            }
            Kind::Class(class) => class.is_open |= varies,
            Kind::Function(function) if is_shadowed => {
                function.signature.iter_mut().for_each(Signature::give_up_exactness);
            }
            Kind::Attribute(attribute) if settings.replaceable.contains(&path.dotted()) => {
                attribute.value = Type::Unknown;
            }
            _ => {}
        }
    }
    // Several declarations may be of one name, as `os.path` is also `posixpath`. A doubt wins.
    let mut statuses = BTreeMap::new();
    let mut with_hooks = Vec::new();
    for (path, declaration) in declarations {
        let Some((scope, lookup)) = look_up(surface, path) else { continue };
        let name = path.name();
        if matches!(name, "__getattr__" | "__getattribute__") && path.module() != "builtins" {
            with_hooks.push(scope);
            continue;
        }
        if name.starts_with('_') && *declaration == Declaration::Everywhere || name.ends_with("__")
        {
            continue;
        }
        match (lookup, declaration) {
            // A module of another platform has no names, so it shows no absence either.
            (Lookup::Unlisted, Declaration::OtherSeries)
                if !name.starts_with('_') && with_names.contains(&scope) =>
            {
                let notice = Notice { trigger: Trigger::Access, ..Notice::default() };
                statuses.entry(scope.child(name)).or_insert(Status::Tombstone(notice));
            }
            (_, Declaration::OtherSeries) => {}
            (Lookup::Absent(_), Declaration::Field | Declaration::SomePlatforms)
            | (Lookup::Unlisted, _) => drop(statuses.insert(scope.child(name), Status::Uncertain)),
            _ => {}
        }
    }
    for (path, status) in statuses {
        let symbol = surface.symbols.entry(path).or_insert(Symbol::attribute(Type::Unknown));
        symbol.status = status;
    }
    for path in with_hooks {
        if let Some(Symbol { kind: Kind::Class(class), .. }) = surface.symbols.get_mut(&path) {
            class.has_open_instances = true;
        }
    }
}

/// The real scope of a name that the stubs declare, and what that scope has under the name.
fn look_up<'s>(surface: &'s Surface, declared: &ApiPath) -> Option<(ApiPath, Lookup<'s>)> {
    let scope = surface.resolve_dotted(&declared.parent()?.dotted())?;
    let lookup = match scope.kind? {
        Kind::Module(_) => surface.module_attribute(&scope.path, declared.name()),
        Kind::Class(_) => surface.member(&scope.path, declared.name(), Receiver::Instance),
        _ => return None,
    };
    Some((scope.path, lookup))
}
