//! The names that compiled code may add to the Python modules of its release.
//!
//! Compiled code may store a capsule in a package, or register itself under a second name. In both
//! cases the full dotted name is in the binary as a C string.

use memchr::memmem;

use crate::lifecycle::{ApiPath, Kind, Lookup, Status, Symbol, Symbols, Type};
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::messages::is_identifier;

/// The longest name that is looked for, which bounds the work for each match.
const MAX_LENGTH: usize = 200;

/// The dotted names in `package` with which the binary's strings end.
pub(super) fn spelled_names(binary: &[u8], package: &str) -> Vec<String> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
    let mut names = Vec::new();
    for start in memmem::find_iter(binary, &format!("{package}.")) {
        let rest = &binary[start..];
        let length = rest.iter().take(MAX_LENGTH).take_while(|byte| is_in_name(byte)).count();
        if rest.get(length) == Some(&0) {
            names.push(String::from_utf8_lossy(&rest[..length]).into_owned());
        }
    }
    names
}

/// Whether the binary was compiled from this Python file. Cython keeps its path, for tracebacks.
pub(super) fn is_compiled_from(binary: &[u8], source: &str) -> bool {
    memmem::find(binary, format!("{source}\0").as_bytes()).is_some()
}

/// Adds each of a compiled module's `spelled_names` as uncertain, if it would otherwise be absent.
pub(super) fn add_names(compiled: &ApiPath, spelled_names: &[String], draft: &mut SurfaceDraft) {
    for (module, name) in spelled_names.iter().filter_map(|dotted| dotted.rsplit_once('.')) {
        let (module, surface) = (ApiPath::new(module), &draft.surface);
        let is_absent = |lookup| matches!(lookup, Lookup::Absent(None));
        let (path, symbol) =
            if name == compiled.name() && is_absent(surface.submodule(&module, name)) {
                (module.submodule(name), Symbol::new(Kind::Alias(compiled.clone())))
            } else if is_identifier(name) && is_absent(surface.module_attribute(&module, name)) {
                (module.child(name), Symbol::attribute(Type::Unknown))
            } else {
                continue;
            };
        let symbol = Symbol { status: Status::Uncertain, ..symbol };
        draft.define(path, symbol, Presence::Supplied, None);
    }
}
