//! A release's surface while the reader and the probe are still adding to it.

mod documented;
mod finish;
mod folders;
mod stubs;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};

use super::docstring::DocFacts;
use crate::lifecycle::{ApiPath, Kind, Release, Signature, Surface, Symbol, Type};

pub(crate) use finish::Mined;

pub(super) struct SurfaceDraft {
    pub(super) surface: Surface,
    /// The presence of each name that is not [`Presence::Certain`].
    pub(super) presence: BTreeMap<ApiPath, Presence>,
    pub(super) docs: BTreeMap<ApiPath, DocFacts>,
    pub(super) notes: Vec<String>,
    /// Modules that re-export all of another library's names, which depend on that library's
    /// release.
    pub(super) reexporting: BTreeSet<ApiPath>,
    /// Packages whose path is open only because code uses `sys.modules`. The probe sees what that
    /// code puts there.
    pub(super) registering_packages: BTreeSet<ApiPath>,
    /// Submodules that their package may import when they are asked for.
    pub(super) lazy_submodules: BTreeSet<ApiPath>,
    /// Classes whose real methods the reader did not see. It cannot know what they set on
    /// instances.
    pub(super) unread_classes: BTreeSet<ApiPath>,
    /// Names of compiled objects, each with the Python definition that is used where the compiled
    /// one is missing.
    pub(super) python_fallbacks: Vec<(ApiPath, ApiPath)>,
    pub(super) stubs: Option<Surface>,
}

/// How sure the reader is that a name exists. This decides what it means if the probe does not find
/// the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Certain,
    /// Bound in some branch, so perhaps only on other platforms.
    Conditional,
    /// Annotated in a class's body, but given no value there.
    Declared,
    /// Not bound by its scope's own statements, but by a method, a hook or a list of exports.
    Supplied,
    /// Not there at run time, but needed to resolve other names.
    Hidden,
}

impl SurfaceDraft {
    pub(super) fn new(release: Release) -> Self {
        Self {
            surface: Surface {
                release,
                symbols: BTreeMap::new(),
                assigned_names: BTreeSet::new(),
                bodies: BTreeMap::new(),
                needs: Default::default(),
            },
            presence: BTreeMap::new(),
            docs: BTreeMap::new(),
            notes: Vec::new(),
            reexporting: BTreeSet::new(),
            registering_packages: BTreeSet::new(),
            lazy_submodules: BTreeSet::new(),
            unread_classes: BTreeSet::new(),
            python_fallbacks: Vec::new(),
            stubs: None,
        }
    }

    pub(super) fn presence(&self, path: &ApiPath) -> Presence {
        self.presence.get(path).copied().unwrap_or(Presence::Certain)
    }

    /// Adds a definition. The first one for a path stands, with two exceptions: a hidden one is
    /// always replaced, and a supplied one is replaced by any that is not supplied.
    pub(super) fn define(
        &mut self,
        path: ApiPath,
        symbol: Symbol,
        presence: Presence,
        doc: Option<DocFacts>,
    ) {
        let earlier_presence = self.presence(&path);
        if let Some(earlier) = self.surface.symbols.get_mut(&path) {
            let replaces = match (earlier_presence, presence) {
                (Presence::Hidden, _) => true,
                (Presence::Supplied, new) => new != Presence::Supplied,
                _ => false,
            };
            if !replaces {
                // A lazy module's hook may deprecate a name that it also shows to type checkers.
                if earlier_presence == Presence::Conditional && symbol.status.notice().is_some() {
                    earlier.status = symbol.status;
                }
                // A slot, or a name that a class method sets, is on the class as well.
                if let Kind::Attribute(attribute) = &mut earlier.kind {
                    attribute.only_on_instances = false;
                }
                return;
            }
        }
        self.docs.extend(doc.map(|doc| (path.clone(), doc)));
        self.set(path, symbol, presence);
    }

    pub(super) fn set(&mut self, path: ApiPath, symbol: Symbol, presence: Presence) {
        match presence {
            Presence::Certain => self.presence.remove(&path),
            other => self.presence.insert(path.clone(), other),
        };
        self.surface.symbols.insert(path, symbol);
    }

    /// Makes the signature at `path` inexact, because code may put something else in the function's
    /// place.
    pub(super) fn doubt_signature(&mut self, path: &ApiPath) {
        let Some(symbol) = self.surface.symbols.get_mut(path) else { return };
        match &mut symbol.kind {
            Kind::Function(function) => {
                function.signature.iter_mut().for_each(Signature::give_up_exactness)
            }
            Kind::Alias(_) => symbol.kind = Symbol::attribute(Type::Unknown).kind,
            _ => {}
        }
    }

    /// Removes a name, and its members if it is a class.
    pub(super) fn remove(&mut self, path: &ApiPath) {
        let mut pending = vec![path.clone()];
        while let Some(path) = pending.pop() {
            pending.extend(self.surface.children(&path).map(|(child, _)| child.clone()));
            self.surface.symbols.remove(&path);
            self.presence.remove(&path);
            self.docs.remove(&path);
        }
    }

    pub(super) fn add_stubs(&mut self, stubs: Self) {
        self.stubs = Some(stubs.surface);
    }
}
