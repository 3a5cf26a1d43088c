//! The facts that follow from a whole surface, once nothing more will be added to it.

use std::collections::BTreeMap;

use super::{Presence, SurfaceDraft};
use crate::lifecycle::{
    ApiPath, Class, Kind, Notice, Receiver, Status, Surface, Symbols, Trigger, Type, stdlib,
};

pub(super) fn tidy(draft: &mut SurfaceDraft) {
    settle_types(&mut draft.surface);
    drop_inherited_attributes(draft);
    drop_hidden(draft);
    lift_statuses(&mut draft.surface);
    deprecate_like_fallbacks(draft);
    relate_classes(&mut draft.surface);
}

/// Points every type and base at the class's definition, so that hidden aliases can be dropped.
fn settle_types(surface: &mut Surface) {
    let paths: Vec<_> = surface.symbols.keys().cloned().collect();
    for path in paths {
        let Some(mut kind) = surface.symbol(&path).map(|symbol| symbol.kind.clone()) else {
            continue;
        };
        let mut settle = |part: &mut Type| {
            let Type::Instance(class) = part else { return };
            let is_ours = surface.symbol(&ApiPath::new(class.module())).is_some();
            match surface.follow(class) {
                Some(found) if matches!(found.kind, Some(Kind::Class(_)) | None) => {
                    *class = found.path
                }
                None if !is_ours
                    && (class.top_level() == "builtins"
                        || !stdlib::is_module(class.top_level())) => {}
                _ => *part = Type::Unknown,
            }
        };
        match &mut kind {
            Kind::Attribute(attribute) => attribute.value.rewrite(&mut settle),
            Kind::Function(function) => {
                function.returns.rewrite(&mut settle);
                for overload in &mut function.overloads {
                    overload.returns.rewrite(&mut settle);
                    overload.parameters.iter_mut().for_each(|(_, one)| one.rewrite(&mut settle));
                }
            }
            Kind::Class(class) => {
                for base in class.bases.iter_mut().chain(&mut class.metaclass) {
                    *base = surface.follow(base).map_or_else(|| base.clone(), |found| found.path);
                }
            }
            _ => continue,
        }
        surface.symbols.entry(path).and_modify(|symbol| symbol.kind = kind);
    }
}

/// Drops instance attributes that a base already has. `self.name = ...` in a subclass sets the
/// base's attribute or property.
fn drop_inherited_attributes(draft: &mut SurfaceDraft) {
    let surface = &draft.surface;
    let is_inherited = |path: &ApiPath| {
        let ancestry = surface.ancestry(&path.parent()?);
        surface.member_in(ancestry.get(1..)?, path.name(), Receiver::Class).found().map(drop)
    };
    let is_assigned = |path: &ApiPath| {
        let kind = surface.symbol(path).map(|symbol| &symbol.kind);
        matches!(kind, Some(Kind::Attribute(attribute)) if attribute.only_on_instances)
    };
    let supplied = draft.presence.iter().filter(|(_, presence)| **presence == Presence::Supplied);
    let inherited =
        supplied.map(|(path, _)| path).filter(|p| is_assigned(p) && is_inherited(p).is_some());
    for path in inherited.cloned().collect::<Vec<_>>() {
        draft.remove(&path);
    }
}

/// Removes hidden names. A hidden class or function may still be a base or have an alias, so it
/// only becomes a tombstone.
fn drop_hidden(draft: &mut SurfaceDraft) {
    for (path, _) in draft.presence.iter().filter(|(_, presence)| **presence == Presence::Hidden) {
        match draft.surface.symbols.get_mut(path) {
            Some(symbol) if matches!(symbol.kind, Kind::Class(_) | Kind::Function(_)) => {
                symbol.status =
                    Status::Tombstone(Notice { trigger: Trigger::Access, replacement: None });
            }
            _ => drop(draft.surface.symbols.remove(path)),
        }
    }
}

/// Gives a class the status of its own constructor, and makes a tombstone of an object whose
/// `__call__` is one.
fn lift_statuses(surface: &mut Surface) {
    let lifted = |path: &ApiPath, kind: &Kind| match kind {
        Kind::Class(_) => ["__new__", "__init__"].into_iter().find_map(|method| {
            Some(&surface.symbol(&path.child(method))?.status)
                .filter(|s| s.notice().is_some_and(|notice| notice.trigger == Trigger::Call))
        }),
        Kind::Attribute(attribute) if path.parent()?.is_module() => {
            let Type::Instance(class) = &attribute.value else { return None };
            let status = match surface.member(class, "__call__", Receiver::Instance).found() {
                Some(call) => call.status,
                None => status_of_proxy(surface, class)?,
            };
            matches!(status, Status::Tombstone(_)).then_some(status)
        }
        _ => None,
    };
    let present = surface.symbols.iter().filter(|(_, symbol)| symbol.status == Status::Present);
    let changes: Vec<_> = present
        .filter_map(|(path, symbol)| Some((path.clone(), lifted(path, &symbol.kind)?.clone())))
        .collect();
    for (path, status) in changes {
        surface.symbols.entry(path).and_modify(|symbol| symbol.status = status);
    }
}

/// The status of the only method that a proxy class adds to its base, which is there to give the
/// object that the proxy stands for.
fn status_of_proxy<'a>(surface: &'a Surface, class: &ApiPath) -> Option<&'a Status> {
    let mut methods = surface.children(class).filter(|(path, member)| {
        matches!(member.kind, Kind::Function(_)) && path.name() != "__init__"
    });
    let (path, only) = methods.next()?;
    let is_proxy = surface.member(class, "__getattr__", Receiver::Instance).found().is_some();
    (is_proxy && path.name().starts_with("__") && methods.next().is_none()).then_some(&only.status)
}

/// Deprecates a compiled function if its Python fallback is deprecated, since the two warn alike.
fn deprecate_like_fallbacks(draft: &mut SurfaceDraft) {
    for (name, fallback) in &draft.python_fallbacks {
        let status = draft.surface.symbol(fallback).map(|fallback| fallback.status.clone());
        if let Some(status @ Status::Deprecated(Notice { trigger: Trigger::Call, .. })) = status
            && let Some(symbol) = draft.surface.symbols.get_mut(name)
            && symbol.status == Status::Present
        {
            symbol.status = status;
        }
    }
}

fn relate_classes(surface: &mut Surface) {
    let mut subclasses: BTreeMap<ApiPath, Vec<ApiPath>> = BTreeMap::new();
    let mut public_paths: BTreeMap<ApiPath, ApiPath> = BTreeMap::new();
    for (path, symbol) in &surface.symbols {
        if let Kind::Class(class) = &symbol.kind {
            for base in &class.bases {
                subclasses.entry(base.clone()).or_default().push(path.clone());
            }
        }
        let Some(found) = surface.follow(path) else { continue };
        let is_export = matches!(found.kind, Some(Kind::Class(_)))
            && path.qualified_name() == found.path.qualified_name()
            && symbol.status.notice().is_none_or(|notice| notice.trigger == Trigger::Call);
        if is_export {
            let rank = |p: &ApiPath| {
                // A package above the definition exports the class, while any other module merely
                // imports it.
                let is_elsewhere = !found.path.module().starts_with(p.module());
                (p.is_private(), is_elsewhere, p.module().matches('.').count())
            };
            let best = public_paths.entry(found.path.clone()).or_insert_with(|| path.clone());
            if rank(path) < rank(best) {
                *best = path.clone();
            }
        }
    }
    for (path, symbol) in &mut surface.symbols {
        if let Kind::Class(Class { subclasses: below, public_path, .. }) = &mut symbol.kind {
            *below = subclasses.remove(path).into_iter().flatten().collect();
            *public_path = public_paths.remove(path).filter(|public| public != path);
        }
    }
}
