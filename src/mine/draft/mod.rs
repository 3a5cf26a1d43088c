//! A release's surface while the reader and the probe are still adding to it.

mod documented;
mod stubs;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};

use super::docstring::DocFacts;
use super::files::ModuleFiles;
use super::messages::is_identifier;
use crate::lifecycle::{ApiPath, Kind, Module, Release, Signature, Status, Surface, Symbol, Type};

pub(crate) struct Mined {
    pub(crate) surface: Surface,
    /// What could not be read, and why.
    pub(crate) notes: Vec<String>,
}

pub(super) struct Draft {
    pub(super) surface: Surface,
    /// Only what is not [`Presence::Certain`].
    pub(super) presence: BTreeMap<ApiPath, Presence>,
    pub(super) docs: BTreeMap<ApiPath, DocFacts>,
    pub(super) notes: Vec<String>,
    /// Modules that take all of another library's names, which depend on that one's release.
    pub(super) reexporting: BTreeSet<ApiPath>,
    /// Classes whose real methods the reader did not see, nor so what they set on instances.
    pub(super) unread_classes: BTreeSet<ApiPath>,
    /// Names for compiled objects, each with the Python definition that stands in for it elsewhere.
    pub(super) twins: Vec<(ApiPath, ApiPath)>,
    stubs: Option<Surface>,
}

/// How sure the reader is that a name exists, which decides what the probe's silence means.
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

impl Draft {
    pub(super) fn new(release: Release) -> Self {
        Self {
            surface: Surface {
                release,
                symbols: BTreeMap::new(),
                assigned_names: BTreeSet::new(),
                bodies: BTreeMap::new(),
            },
            presence: BTreeMap::new(),
            docs: BTreeMap::new(),
            notes: Vec::new(),
            reexporting: BTreeSet::new(),
            unread_classes: BTreeSet::new(),
            twins: Vec::new(),
            stubs: None,
        }
    }

    pub(super) fn presence(&self, path: &ApiPath) -> Presence {
        self.presence.get(path).copied().unwrap_or(Presence::Certain)
    }

    /// The first definition of a path stands, except that a real one replaces a supplied one.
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

    /// Code may put something else in the place of the function at `path`.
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

    /// Python imports any folder, even one that holds only data.
    pub(super) fn add_folders<'a>(
        &mut self,
        modules: &[ModuleFiles],
        files: impl Iterator<Item = &'a str>,
    ) {
        let with_code = modules.iter().filter(|module| !module.is_in_tests());
        let mut folders: BTreeSet<String> = with_code
            .flat_map(|module| {
                module.name.match_indices('.').map(|(end, _)| module.name[..end].to_owned())
            })
            .collect();
        let is_module = |name: &str| self.surface.symbols.contains_key(name);
        let holds_data = files.filter_map(|file| {
            let ends = file.match_indices('/').map(|(end, _)| file[..end].replace('/', "."));
            ends.into_iter().find(|folder| !is_module(folder))
        });
        let is_importable = |folder: &String| {
            folder
                .rsplit_once('.')
                .is_some_and(|(_, name)| is_identifier(name) && name != "__pycache__")
                && !folder.split('.').any(|part| part == "tests" || part.contains('-'))
                && is_module(folder.split('.').next().unwrap_or_default())
        };
        folders.extend(holds_data.filter(is_importable));
        for folder in folders {
            let is_inside = |package: &String| folder.starts_with(&format!("{package}."));
            // Other distributions may install into a folder that is outside all our packages.
            let is_shared = !self.surface.release.import_names.iter().any(is_inside);
            let module = Module { is_open: is_shared, has_open_path: is_shared, exports: None };
            let symbol = Symbol { kind: Kind::Module(module), status: Status::Present };
            self.surface.symbols.entry(ApiPath::new(folder)).or_insert(symbol);
        }
    }

    pub(super) fn finish(mut self) -> Mined {
        if let Some(stubs) = self.stubs.take() {
            stubs::overlay(&mut self.surface, &stubs);
        }
        documented::apply(&mut self.surface, &self.docs);
        tidy::tidy(&mut self);
        Mined { surface: self.surface, notes: self.notes }
    }
}
