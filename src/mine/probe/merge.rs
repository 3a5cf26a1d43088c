//! Corrects the reader's draft with what importing the release showed.
//!
//! The probe decides which names exist and which share an object. Of an object that the reader
//! also found, the reader's description stands, since only it sees bodies and annotations.

use std::collections::BTreeMap;

use super::definition_paths::DefinitionPaths;
use super::report::{AccessError, Object, ObjectId, ProbeReport, ProbedModule};
use super::{describe, observations};
use crate::lifecycle::{
    ApiPath, Inspection, Kind, Module, Status, Surface, Symbol, Symbols, Trigger, Type,
};
use crate::mine::docstring::DocFacts;
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::messages;

/// The interpreter sets these names, so they depend on Python's version and not on the library's.
const IMPLICIT: &str = "__annotations__ __builtins__ __cached__ __dict__ __doc__ __file__ __loader__ \
    __module__ __name__ __package__ __path__ __spec__ __warningregistry__ __weakref__";

struct Merger<'a> {
    draft: &'a mut SurfaceDraft,
    /// The draft as the reader left it.
    read: &'a Surface,
    report: &'a ProbeReport,
    definition_paths: &'a DefinitionPaths<'a>,
    /// Classes whose members are still to be merged.
    classes: Vec<(ApiPath, &'a BTreeMap<String, ObjectId>)>,
}

pub(in crate::mine) fn merge(draft: &mut SurfaceDraft, report: &ProbeReport) {
    let read = draft.surface.clone();
    let definition_paths = DefinitionPaths::choose(&read, report);
    let mut merger = Merger {
        draft,
        read: &read,
        report,
        definition_paths: &definition_paths,
        classes: Vec::new(),
    };
    for (path, module) in &report.modules {
        merger.module(path, module);
    }
    for (id, home) in
        definition_paths.unbound.iter().filter_map(|id| Some((*id, definition_paths.of(*id)?)))
    {
        merger.bind(home, id);
        merger.draft.presence.insert(home.clone(), Presence::Hidden);
    }
    while let Some((path, members)) = merger.classes.pop() {
        merger.scope(&path, members);
    }
    observations::apply(draft, report, &definition_paths);
    draft.surface.release.evidence = Inspection::Probed;
}

impl Merger<'_> {
    fn module(&mut self, path: &ApiPath, probed: &ProbedModule) {
        let read = self.read.symbol(path);
        let status = read.map(|symbol| symbol.status.clone()).unwrap_or_default();
        if let Some(real) = &probed.same_as {
            self.draft.remove(path);
            let alias = Symbol { kind: Kind::Alias(real.clone()), status };
            return self.draft.set(path.clone(), alias, Presence::Certain);
        }
        let known = match read.map(|symbol| &symbol.kind) {
            Some(Kind::Module(module)) => module.clone(),
            _ => Module::default(),
        };
        let is_open = probed.is_open || self.draft.reexporting.contains(path);
        // The probe sees at most one release of another distribution.
        let is_foreign = |delegate: &ApiPath| delegate.top_level() != path.top_level();
        let delegate = if is_open { None } else { known.delegate.filter(is_foreign) };
        let mut on_demand = known.imported_on_demand;
        on_demand.retain(|name| match probed.errors.get(name) {
            Some(error) => !messages::says_removed(&error.message),
            None => probed.names.contains_key(name),
        });
        let module = Module {
            is_open: is_open || delegate.is_some(),
            delegate,
            imported_on_demand: on_demand.clone(),
            is_loaded: self.is_loaded(path),
            has_open_path: known.has_open_path
                && probed.names.contains_key("__path__")
                && !self.draft.registering_packages.contains(path),
            exports: probed.exports.clone(),
        };
        self.draft.set(
            path.clone(),
            Symbol { kind: Kind::Module(module), status },
            Presence::Certain,
        );
        self.scope(path, &probed.names);
        for (name, message) in &probed.deprecations {
            if let Some(symbol) = self.draft.surface.symbols.get_mut(&path.child(name)) {
                symbol.status =
                    Status::Deprecated(messages::notice(Trigger::Access, message, name));
            }
        }
        for (name, error) in &probed.errors {
            if let Some(status) = status_after(error, name) {
                let symbol = Symbol { status, ..Symbol::attribute(Type::Unknown) };
                self.draft.set(path.child(name), symbol, Presence::Certain);
            }
        }
        for path in on_demand.iter().map(|name| path.child(name)) {
            // Only the reader knows the new home if that distribution wasn't installed.
            let Some(mut symbol) = self.read.symbol(&path).cloned() else { continue };
            if symbol.status == Status::Present && probed.deprecations.contains_key(path.name()) {
                symbol.status = self
                    .draft
                    .surface
                    .symbol(&path)
                    .map_or(symbol.status, |seen| seen.status.clone());
            }
            self.draft.set(path, symbol, Presence::Certain);
        }
    }

    /// Whether importing the top-level package loads this submodule. `None` if the parent isn't
    /// loaded either, or may give the name in some other way.
    fn is_loaded(&self, path: &ApiPath) -> Option<bool> {
        let (loaded, parent) = (self.report.loaded.get(path.top_level())?, path.parent()?);
        if parent.as_str() != path.top_level() && !loaded.contains(parent.as_str()) {
            return None;
        }
        if loaded.contains(path.as_str()) {
            return Some(true);
        }
        let Kind::Module(read) = &self.read.symbol(&parent)?.kind else { return None };
        let may_be_lazy = read.is_open
            || self.draft.lazy_submodules.contains(path)
            || self.read.symbol(&parent.child(path.name())).is_some();
        (!may_be_lazy).then_some(false)
    }

    fn scope(&mut self, scope: &ApiPath, names: &BTreeMap<String, ObjectId>) {
        for (path, _) in self.read.children(scope).filter(|(p, _)| !names.contains_key(p.name())) {
            // Whether a dataclass has slots, which put its fields on the class, can depend on
            // Python.
            let may_have_slots = names.contains_key("__dataclass_fields__");
            if !(may_have_slots && self.draft.presence(path) == Presence::Declared) {
                self.unseen(path, scope.is_module());
            }
        }
        for (name, id) in names {
            if messages::is_identifier(name) && !IMPLICIT.split_whitespace().any(|n| n == name) {
                self.bind(&scope.child(name), *id);
            }
        }
    }

    /// Handles a name that the reader found and the probe did not.
    fn unseen(&mut self, path: &ApiPath, is_in_module: bool) {
        let presence = self.draft.presence(path);
        let Some(symbol) = self.draft.surface.symbols.get_mut(path) else { return };
        match (presence, &mut symbol.kind) {
            (Presence::Hidden, _) => {}
            (Presence::Conditional, _) => symbol.status = Status::Uncertain,
            (Presence::Supplied, Kind::Attribute(_)) if !is_in_module => {}
            // A field of a model or a dataclass leaves the class, and appears on its instances.
            (_, Kind::Attribute(field)) if !is_in_module => field.only_on_instances = true,
            (_, Kind::Class(_)) => drop(self.draft.presence.insert(path.clone(), Presence::Hidden)),
            _ => self.draft.remove(path),
        }
    }

    fn bind(&mut self, path: &ApiPath, id: ObjectId) {
        let (report, definition_paths) = (self.report, self.definition_paths);
        let Some(object) = report.objects.get(id) else { return };
        let read = self.read.symbol(path);
        let instance = |class: ObjectId| {
            definition_paths.of(class).cloned().map_or(Type::Unknown, Type::Instance)
        };
        let written_target = match read.map(|symbol| &symbol.kind) {
            Some(Kind::Alias(target))
                if matches!(object, Object::Foreign { .. } | Object::Plain) =>
            {
                Some(target)
            }
            _ => None,
        };
        let (mut symbol, doc) = match (object, written_target.or(definition_paths.of(id))) {
            (_, Some(home)) if home != path => (Symbol::new(Kind::Alias(home.clone())), &None),
            (Object::Class(class), _) => {
                self.classes.push((path.clone(), &class.members));
                let is_unread = self.draft.unread_classes.contains(path);
                (describe::class(read, is_unread, class, definition_paths, self.read), &class.doc)
            }
            (Object::Function(function), _) => {
                (describe::function(self.read, path, function), &function.doc)
            }
            (Object::Property { class, doc, deprecation }, _) => {
                let mut symbol = as_attribute(read, class.map_or(Type::Unknown, instance));
                if let Some(message) = deprecation {
                    symbol.status =
                        Status::Deprecated(messages::notice(Trigger::Access, message, path.name()));
                }
                if let Status::Deprecated(notice) | Status::Tombstone(notice) = &mut symbol.status {
                    notice.trigger = Trigger::Access;
                }
                (symbol, doc)
            }
            (Object::Value { class, doc }, _) => match read {
                Some(function @ Symbol { kind: Kind::Function(_), .. }) => (function.clone(), doc),
                _ => (as_attribute(read, instance(*class)), doc),
            },
            _ => (as_attribute(read, Type::Unknown), &None),
        };
        if symbol.status == Status::Uncertain {
            symbol.status = Status::Present;
        }
        if !matches!(symbol.kind, Kind::Class(_))
            && matches!(read.map(|s| &s.kind), Some(Kind::Class(_)))
        {
            self.draft.remove(path);
        }
        if matches!(symbol.kind, Kind::Alias(_)) {
            self.draft.docs.remove(path);
        }
        self.draft.docs.extend(
            doc.as_deref()
                .and_then(|doc| DocFacts::of(doc, path.name()))
                .map(|doc| (path.clone(), doc)),
        );
        self.draft.set(path.clone(), symbol, Presence::Certain);
    }
}

/// Describes a name as an attribute. `seen` is the type of the value that the probe found. An
/// annotation wins over it, since it may allow more.
fn as_attribute(read: Option<&Symbol>, seen: Type) -> Symbol {
    let declared = match read.map(|symbol| &symbol.kind) {
        Some(Kind::Attribute(attribute)) => attribute.value.clone(),
        Some(Kind::Function(function)) => function.returns.clone(),
        _ => Type::Unknown,
    };
    let status = read.map(|symbol| symbol.status.clone()).unwrap_or_default();
    Symbol { status, ..Symbol::attribute(if declared == Type::Unknown { seen } else { declared }) }
}

/// The status of a name whose access raised `error`. Returns `None` if the name is simply absent.
fn status_after(error: &AccessError, name: &str) -> Option<Status> {
    let notice = messages::notice(Trigger::Access, &error.message, name);
    if messages::says_removed(&error.message) {
        Some(Status::Tombstone(notice))
    } else if !error.is_attribute_error || messages::has_any(&error.message, &["install"]) {
        // The name needs an optional package that the probe's environment lacks.
        Some(Status::Uncertain)
    } else {
        notice.replacement.is_some().then_some(Status::Tombstone(notice))
    }
}
