//! Adds what stubs say about types to what the sources or the probe found.

use crate::lifecycle::{ApiPath, Kind, Receiver, Status, Surface, Symbol, Symbols, Type};

pub(super) fn overlay(surface: &mut Surface, stubs: &Surface) {
    for (module, _) in stubs.symbols.iter().filter(|(path, _)| path.is_module()) {
        for (path, declared) in stubs.children(module) {
            let Some(real) = surface.module_attribute(module, path.name()).found() else {
                continue;
            };
            let real = real.path;
            // A stub that deprecates one path to an object says nothing about its other paths.
            let is_old_path = declared.status != Status::Present && real != *path;
            if !matches!(declared.kind, Kind::Class(_)) {
                if !is_old_path {
                    refine(surface, &real, declared);
                }
                continue;
            }
            let members: Vec<_> =
                surface.children(&real).map(|(member, _)| member.clone()).collect();
            // Stubs often keep a compiled class's methods in a base that exists only for them.
            let ancestry = stubs.ancestry(path);
            for member in members {
                let found = stubs.member_in(&ancestry, member.name(), Receiver::Instance).found();
                if let Some(declared) = found.and_then(|found| stubs.symbol(&found.path)) {
                    refine(surface, &member, declared);
                }
            }
        }
    }
}

fn refine(surface: &mut Surface, path: &ApiPath, declared: &Symbol) {
    let Some(real) = surface.symbols.get_mut(path) else { return };
    match (&mut real.kind, &declared.kind) {
        (Kind::Function(function), Kind::Function(stub)) => {
            if function.returns == Type::Unknown && function.overloads.is_empty() {
                function.returns = stub.returns.clone();
                function.overloads = stub.overloads.clone();
            }
            if function.signature.is_none() && stub.overloads.is_empty() {
                function.signature = stub.signature.clone();
            }
        }
        (Kind::Attribute(attribute), Kind::Attribute(stub)) if attribute.value == Type::Unknown => {
            attribute.value = stub.value.clone();
        }
        _ => return,
    }
    if real.status == Status::Present && matches!(declared.status, Status::Deprecated(_)) {
        real.status = declared.status.clone();
    }
}
