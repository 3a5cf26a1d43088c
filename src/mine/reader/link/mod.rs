//! Turns outlines into symbols, resolving the names between them. `reader/mod.rs` describes the
//! steps.

mod ambiguity;
mod annotations;
mod bodies;
mod changes;
mod choices;
mod class_building;
mod classes;
mod dataclasses;
mod decorators;
mod functions;
mod hooks;
mod inference;
mod layers;
mod listed_members;
mod metaclasses;
mod modules;
mod names;
mod parameter_decorators;
mod patches;
mod roles;
mod stand_ins;
mod stars;
mod stored_parameters;
mod variables;
mod warnings;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::outline::{BindingContext, Definition, DefinitionKind, ModuleOutline, ScopeOutline};
use crate::lifecycle::{ApiPath, Kind, Symbol, Type};
use crate::mine::docstring::DocFacts;
use crate::mine::draft::{Presence, SurfaceDraft};

/// How many aliases, helpers or type aliases one look-up may pass through.
const MAX_DEPTH: usize = 24;

pub(super) struct Linker<'a> {
    modules: BTreeMap<ApiPath, &'a ModuleOutline>,
    /// Every name in a module or a class.
    entries: BTreeMap<ApiPath, NameEntry<'a>>,
    /// Modules that take an unknown set of names by `import *`.
    starred_open: FxHashSet<ApiPath>,
    /// The modules in `starred_open` whose names come from another library.
    starred_foreign: FxHashSet<ApiPath>,
    /// Modules in which code may set names that we can't tell.
    opened: FxHashSet<ApiPath>,
    /// Modules into which code from elsewhere writes names, perhaps into `__all__` too.
    filled: FxHashSet<ApiPath>,
    /// Variables whose list, set or dictionary is added to somewhere.
    changed_tables: FxHashSet<ApiPath>,
    /// Names that an import may bind to something else.
    ambiguous: FxHashSet<ApiPath>,
}

#[derive(Clone)]
enum NameEntry<'a> {
    Defined(&'a Definition),
    Starred { from: ApiPath, context: BindingContext, offset: u32, is_guess: bool },
}

impl NameEntry<'_> {
    fn is_guess(&self) -> bool {
        matches!(self, Self::Starred { is_guess: true, .. })
    }

    fn offset(&self) -> u32 {
        match self {
            Self::Defined(Definition { offset, .. }) | Self::Starred { offset, .. } => *offset,
        }
    }

    fn context(&self) -> BindingContext {
        match self {
            Self::Defined(definition) => definition.context,
            Self::Starred { context, .. } => *context,
        }
    }
}

struct Linked {
    path: ApiPath,
    symbol: Symbol,
    presence: Presence,
    doc: Option<DocFacts>,
}

impl Linked {
    fn new(path: ApiPath, symbol: Symbol) -> Self {
        Self { path, symbol, presence: Presence::Certain, doc: None }
    }
}

impl<'a> Linker<'a> {
    pub(super) fn new(modules: BTreeMap<ApiPath, &'a ModuleOutline>) -> Self {
        let mut entries = BTreeMap::new();
        let mut scopes: Vec<(ApiPath, &ScopeOutline)> =
            modules.iter().map(|(path, module)| (path.clone(), &module.scope)).collect();
        while let Some((path, scope)) = scopes.pop() {
            for (name, definition) in scope {
                if let DefinitionKind::Class(class) = &definition.kind {
                    scopes.push((path.child(name), &class.scope));
                }
                entries.insert(path.child(name), NameEntry::Defined(definition));
            }
        }
        let mut linker = Self {
            modules,
            entries,
            starred_open: FxHashSet::default(),
            starred_foreign: FxHashSet::default(),
            opened: FxHashSet::default(),
            filled: FxHashSet::default(),
            changed_tables: FxHashSet::default(),
            ambiguous: FxHashSet::default(),
        };
        linker.expand_star_imports();
        linker.find_changed();
        // A star import of a module that has just been opened is incomplete too.
        linker.expand_star_imports();
        linker.find_ambiguous();
        linker
    }

    pub(super) fn define_all(
        &self,
        draft: &mut SurfaceDraft,
        is_wanted: fn(&ModuleOutline) -> bool,
    ) {
        let is_in_wanted = |path: &ApiPath| self.outline(path).is_some_and(is_wanted);
        let names = self.entries.par_iter().filter(|(path, _)| is_in_wanted(path));
        let modules = self.modules.par_iter().filter(|(_, outline)| is_wanted(outline));
        let linked: Vec<Linked> = (names.flat_map_iter(|(path, entry)| self.link(path, entry)))
            .chain(modules.flat_map_iter(|(path, outline)| self.module(path, outline)))
            .collect();
        draft.reexporting.extend(self.starred_foreign.iter().cloned());
        draft.unread_classes.extend(self.unread_classes().cloned());
        for Linked { path, symbol, presence, doc } in linked {
            draft.define(path, symbol, presence, doc);
        }
        self.apply_class_makings(draft);
        self.apply_class_building(draft);
        for (path, outline) in self.modules.iter().filter(|(_, outline)| is_wanted(outline)) {
            self.apply_patches(path, outline, draft);
            self.apply_stand_ins(path, outline, draft);
            self.attach_docstrings(path, outline, draft);
            draft.lazy_submodules.extend(self.lazy_submodules(path, outline));
            draft.python_fallbacks.extend(self.python_fallbacks(path, outline));
        }
    }

    /// The symbol at `path`, and for a class the members that its body doesn't bind.
    fn link(&self, path: &ApiPath, entry: &NameEntry) -> Vec<Linked> {
        let scope = path.parent().unwrap_or_else(|| path.clone());
        let mut linked = Linked::new(path.clone(), Symbol::attribute(Type::Unknown));
        linked.presence = match entry.context() {
            BindingContext::Always => Presence::Certain,
            BindingContext::Superseded => Presence::Hidden,
            BindingContext::TypeChecking if scope.is_module() && !self.is_lazy(&scope) => {
                Presence::Hidden
            }
            _ if entry.is_guess() => Presence::Supplied,
            _ => Presence::Conditional,
        };
        let definition = match entry {
            NameEntry::Defined(definition) => Some(*definition),
            NameEntry::Starred { .. } => None,
        };
        let is_ambiguous = self.is_ambiguous(path);
        let mut more = Vec::new();
        match definition.map(|definition| &definition.kind) {
            Some(DefinitionKind::Class(class)) => {
                (linked.symbol, more) = self.class(path, class, is_ambiguous);
                linked.doc = class.doc.clone();
            }
            Some(DefinitionKind::Function(function)) if !is_ambiguous => {
                linked.symbol = self.function(path, function).into_symbol();
                linked.doc = function.doc.clone();
            }
            _ if is_ambiguous => {}
            Some(DefinitionKind::Variable { annotation, value }) => {
                self.variable(&mut linked, &scope, annotation.as_ref(), value.as_ref());
            }
            _ => {
                if let Some(target) = self.follow(path, 0).filter(|target| target != path) {
                    linked.symbol = Symbol::new(Kind::Alias(target));
                }
            }
        }
        more.insert(0, linked);
        more
    }

    /// Whether the name may be bound to something else than its entry says.
    fn is_ambiguous(&self, path: &ApiPath) -> bool {
        self.ambiguous.contains(path)
            || matches!(self.entries.get(path), Some(NameEntry::Defined(one)) if one.is_ambiguous)
    }

    /// The outline of the module that holds `path`.
    fn outline(&self, path: &ApiPath) -> Option<&'a ModuleOutline> {
        self.modules.get(path.module()).copied()
    }

    fn kind_at(&self, path: &ApiPath) -> Option<&'a DefinitionKind> {
        match self.entries.get(path)? {
            NameEntry::Defined(definition) => Some(&definition.kind),
            NameEntry::Starred { .. } => None,
        }
    }
}
