//! Decides whether all of a module's names are known, and finds those that it doesn't bind.

use std::ops::Bound;

use super::hooks::Served;
use super::{Linked, Linker};
use crate::lifecycle::{ApiPath, Kind, Module, Status, Symbol, Trigger, Type, directly_under};
use crate::mine::docstring::DocFacts;
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::messages::{self, is_identifier};
use crate::mine::reader::outline::{
    BindingContext, ClassOutline, Condition, DefinitionKind, EventKind, Expr, FunctionOutline,
    ModuleOutline, ParameterTest, TestKind,
};

impl Linker<'_> {
    /// Whether the module makes names on demand. If so, the names that it shows to type checkers
    /// really exist.
    pub(super) fn is_lazy(&self, module: &ApiPath) -> bool {
        self.modules.get(module).is_some_and(|outline| {
            outline.effects.replaces_module || outline.scope.contains_key("__getattr__")
        })
    }

    /// Whether running the module may bind names that reading it doesn't show.
    pub(super) fn has_unseen_names(&self, module: &ApiPath) -> bool {
        self.modules
            .get(module)
            .is_none_or(|outline| !outline.is_source() || outline.effects.edits_globals)
            || self.starred_open.contains(module)
            || self.opened.contains(module)
            || self.filled.contains(module)
    }

    pub(super) fn module(&self, path: &ApiPath, outline: &ModuleOutline) -> Vec<Linked> {
        let exports = self.exports(path);
        let mut extra = Vec::new();
        let (mut sees_through, mut serves_unlisted) = (true, false);
        let mut served = Served::default();
        if let Some(hook) = outline.scope.get("__getattr__") {
            let tested = match &hook.kind {
                DefinitionKind::Function(function) => self.served_names(path, function, &mut extra),
                _ => None,
            };
            served = self.served(path, outline);
            for (name, status) in &mut extra {
                if let Status::Deprecated(notice) = status
                    && let Some(other) = served.names.get(name).and_then(|one| one.status.notice())
                {
                    notice.replacement = notice.replacement.take().or(other.replacement.clone());
                }
            }
            if tested.is_some() && outline.hooks.len() <= 1 {
                (served.is_open, served.delegate) = (false, None);
            }
            sees_through = !served.is_open;
            extra.extend(served.names.iter().map(|(name, one)| (name.clone(), one.status.clone())));
            extra.extend(tested.into_iter().flatten().map(|name| (name, Status::Present)));
        }
        if outline.effects.replaces_module {
            let shown = outline.scope.values().map(|definition| definition.context);
            let mut shown = shown.chain(outline.star_imports.iter().map(|star| star.context));
            let is_new_module =
                |value: &Expr| matches!(value, Expr::Call(call) if call.is_given_own_name());
            sees_through &= shown.any(|context| context == BindingContext::TypeChecking)
                && outline.stored_values.iter().any(is_new_module);
            let mut methods = self.stored_classes(path, outline).flat_map(ClassOutline::methods);
            serves_unlisted = methods.any(|(_, method)| method.serves_by_spelling);
            extra.extend(self.lazy_candidates(path, outline).map(|name| (name, Status::Uncertain)));
        }
        // A hook is there to serve what `__all__` lists and no statement binds.
        let listed = if outline.scope.contains_key("__getattr__") {
            Status::Present
        } else {
            Status::Uncertain
        };
        extra.extend(exports.iter().flatten().map(|name| (name.clone(), listed.clone())));

        let is_open = self.has_unseen_names(path) || !sees_through || serves_unlisted;
        let delegate = if is_open { None } else { served.delegate.take() };
        let on_demand = served.names.iter().filter(|(name, one)| {
            let is_bound = self
                .entries
                .get(&path.child(name))
                .is_some_and(|entry| entry.context() < BindingContext::TypeChecking);
            !is_bound
                && !self.modules.contains_key(&path.submodule(name))
                && one.target.as_ref().is_some_and(|target| self.is_foreign(target))
        });
        let module = Module {
            is_open: is_open || delegate.is_some(),
            delegate: delegate.map(|(module, _)| module),
            imported_on_demand: on_demand.map(|(name, _)| name.clone()).collect(),
            is_loaded: None,
            has_open_path: outline.is_unknown
                || outline.effects.edits_path
                || outline.effects.replaces_module && !sees_through,
            exports,
        };
        let status = self.status_of(path, &outline.events, Trigger::Access, path.name());
        let mut linked =
            vec![Linked::new(path.clone(), Symbol { kind: Kind::Module(module), status })];
        for (name, status) in extra {
            if is_identifier(&name) && !self.modules.contains_key(&path.submodule(&name)) {
                let symbol = match served.names.get(&name).and_then(|one| one.target.clone()) {
                    Some(target) if target != path.child(&name) => {
                        Symbol { kind: Kind::Alias(target), status }
                    }
                    _ => Symbol { status, ..Symbol::attribute(Type::Unknown) },
                };
                let presence = Presence::Supplied;
                linked.push(Linked { presence, ..Linked::new(path.child(&name), symbol) });
            }
        }
        linked
    }

    /// The submodules that a lazy package may import when they are asked for.
    pub(super) fn lazy_submodules(&self, path: &ApiPath, outline: &ModuleOutline) -> Vec<ApiPath> {
        if !outline.is_package || !self.is_lazy(path) {
            return Vec::new();
        }
        let served = self.served(path, outline);
        let is_unknown = served.is_open || outline.effects.replaces_module;
        let submodules = directly_under(&self.modules, path.submodule("")).map(|(one, _)| one);
        submodules
            .filter(|one| is_unknown || served.names.contains_key(one.name()))
            .cloned()
            .collect()
    }

    /// Adds the deprecations in docstrings that a call attaches, as in `add_doc(shop.total, "...")`.
    pub(super) fn attach_docstrings(
        &self,
        path: &ApiPath,
        outline: &ModuleOutline,
        draft: &mut SurfaceDraft,
    ) {
        for call in &outline.calls {
            if let [(None, Expr::Name(name)), (None, text)] = &call.arguments[..]
                && messages::has_any(call.callee.last_name(), &["doc"])
                && let Some(text) = text.as_str()
                && let Some(target) = self.resolve(path, name)
                && let Some(facts) = DocFacts::of(text, target.name())
                && facts.deprecation.is_some()
            {
                // The name may only be an import for type checkers, and get its object elsewhere.
                let written = name
                    .rsplit_once('.')
                    .and_then(|(owner, last)| Some(self.resolve(path, owner)?.child(last)));
                for documented in written.into_iter().chain([target]) {
                    draft.docs.entry(documented).or_default().deprecation =
                        facts.deprecation.clone();
                }
            }
        }
    }

    /// The names that a module's `__getattr__` answers to, if it tests each against constants.
    ///
    /// The names that warn, or raise with advice, are added to `notable`.
    fn served_names(
        &self,
        module: &ApiPath,
        hook: &FunctionOutline,
        notable: &mut Vec<(String, Status)>,
    ) -> Option<Vec<String>> {
        let names = |when: &Condition, is_negated: bool| -> Option<Vec<String>> {
            let Condition::If(tests) = when else { return None };
            let table = |test: &ParameterTest| match &test.check {
                TestKind::Among(table) if test.is_negated == is_negated => {
                    self.strings(module, table)
                }
                _ => None,
            };
            Some(tests.iter().map(table).collect::<Option<Vec<_>>>()?.concat())
        };
        let (mut served, mut is_complete, mut allowed) = (Vec::new(), true, None);
        for event in &hook.events {
            let affected = names(&event.when, false).or_else(|| allowed.clone());
            match &event.action {
                EventKind::Return => {
                    is_complete &= affected.is_some();
                    served.extend(affected.into_iter().flatten());
                }
                EventKind::Raise(_) if names(&event.when, true).is_some() => {
                    allowed = allowed.or(names(&event.when, true));
                }
                action => {
                    let Some(message) = self.announcement(module, action) else { continue };
                    for name in affected.into_iter().flatten() {
                        let notice = messages::notice(Trigger::Access, &message, &name);
                        notable.push(match action {
                            EventKind::Raise(_) => (name, Status::Tombstone(notice)),
                            _ => (name, Status::Deprecated(notice)),
                        });
                    }
                }
            }
        }
        is_complete.then_some(served)
    }

    /// The names that a lazy package may serve: the strings in its own tables, and whatever its
    /// submodules export.
    fn lazy_candidates(
        &self,
        package: &ApiPath,
        outline: &ModuleOutline,
    ) -> impl Iterator<Item = String> {
        let values = outline.scope.values().filter_map(|definition| match &definition.kind {
            DefinitionKind::Variable { value, .. } => value.as_ref(),
            _ => None,
        });
        let mut pending: Vec<&Expr> =
            values.chain(outline.calls.iter().flat_map(|c| c.values())).collect();
        pending.extend(&outline.stored_values);
        let mut names = Vec::new();
        while let Some(value) = pending.pop() {
            match value {
                Expr::Items(items) | Expr::Joined(items) => pending.extend(items),
                Expr::Dict(pairs) => pending.extend(pairs.iter().flat_map(|(k, v)| [k, v])),
                other => names.extend(other.as_str().map(str::to_owned)),
            }
        }
        let prefix = package.submodule("");
        let below =
            self.modules.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let below = below.take_while(|(path, _)| path.as_str().starts_with(prefix.as_str()));
        names.extend(below.filter_map(|(path, _)| self.exports(path)).flatten());
        // The object that takes the module's place has attributes of its own.
        for class in self.stored_classes(package, outline) {
            let attributes = class.methods().flat_map(|(_, method)| &method.attributes);
            names.extend(attributes.map(|one| &one.name).chain(class.scope.keys()).cloned());
        }
        names.into_iter()
    }

    /// The classes of the objects that a module stores, with their bases. One may take its place.
    fn stored_classes(
        &self,
        module: &ApiPath,
        outline: &ModuleOutline,
    ) -> impl Iterator<Item = &ClassOutline> {
        let values = outline.stored_values.iter();
        let paths = values.filter_map(|value| self.resolve(module, value.head()?));
        let lineages = paths.flat_map(|path| self.lineage(&path, 0));
        lineages.filter_map(|path| self.class_at(&path)).collect::<Vec<_>>().into_iter()
    }

    /// The names that a module imports from compiled code, each with the Python definition that it
    /// imports if that fails.
    pub(super) fn python_fallbacks(
        &self,
        path: &ApiPath,
        outline: &ModuleOutline,
    ) -> Vec<(ApiPath, ApiPath)> {
        let fallback = |(name, module, imported): &(String, ApiPath, String)| {
            let name = path.child(name);
            let usual = self.outline(&self.follow(&name, 0)?)?;
            let fallback = self.attribute(module, imported, 0)?;
            (usual.is_stub || usual.is_unknown).then_some((name, fallback))
        };
        outline.fallbacks.iter().filter_map(fallback).collect()
    }
}
