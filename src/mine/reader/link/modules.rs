//! Decides whether all of a module's names are known, and finds those that it doesn't bind.

use std::ops::Bound;

use super::{Linked, Linker};
use crate::lifecycle::{ApiPath, Kind, Module, Status, Symbol, Trigger, Type};
use crate::mine::draft::{Draft, Presence};
use crate::mine::messages::{self, is_identifier};
use crate::mine::reader::outline::{
    Action, Call, Check, Context, Expr, FunctionOutline, ModuleOutline, Test, What, When,
};

impl Linker<'_> {
    /// Whether it makes names on demand; then what it shows to type checkers is really there.
    pub(super) fn is_lazy(&self, module: &ApiPath) -> bool {
        self.modules.get(module).is_some_and(|outline| {
            outline.effects.replaces_module || outline.scope.contains_key("__getattr__")
        })
    }

    /// Whether running it may bind names that reading it doesn't show.
    pub(super) fn has_unseen_names(&self, module: &ApiPath) -> bool {
        self.modules.get(module).is_none_or(|outline| {
            outline.is_unknown || outline.is_stub || outline.effects.edits_globals
        }) || self.starred_open.contains(module)
    }

    pub(super) fn module(&self, path: &ApiPath, outline: &ModuleOutline) -> Vec<Linked> {
        let exports = self.exports(path);
        let mut extra = Vec::new();
        let mut sees_through = true;
        if let Some(hook) = outline.scope.get("__getattr__") {
            let served = match &hook.what {
                What::Function(function) => self.served_names(path, function, &mut extra),
                _ => None,
            };
            sees_through = served.is_some();
            extra.extend(served.into_iter().flatten().map(|name| (name, Status::Present)));
        }
        if outline.effects.replaces_module {
            let shown = outline.scope.values().map(|definition| definition.context);
            let mut shown = shown.chain(outline.star_imports.iter().map(|star| star.context));
            sees_through &= shown.any(|context| context == Context::TypeChecking);
            extra.extend(self.lazy_candidates(path, outline).map(|name| (name, Status::Uncertain)));
        }
        extra.extend(exports.iter().flatten().map(|name| (name.clone(), Status::Uncertain)));

        let module = Module {
            is_open: self.has_unseen_names(path)
                || !sees_through
                || self.is_filled_by_others(path, outline),
            has_open_path: outline.is_unknown || outline.effects.edits_import_system,
            exports,
        };
        let status = self.status_of(path, &outline.events, Trigger::Access, path.name());
        let mut linked =
            vec![Linked::new(path.clone(), Symbol { kind: Kind::Module(module), status })];
        for (name, status) in extra {
            if is_identifier(&name) && !self.modules.contains_key(&path.submodule(&name)) {
                let symbol = Symbol { status, ..Symbol::attribute(Type::Unknown) };
                let presence = Presence::Supplied;
                linked.push(Linked { presence, ..Linked::new(path.child(&name), symbol) });
            }
        }
        linked
    }

    /// Whether it leaves an empty `__all__` to be filled in, or hands itself to code that sets names.
    fn is_filled_by_others(&self, path: &ApiPath, outline: &ModuleOutline) -> bool {
        let decorators = outline.scope.values().flat_map(|definition| match &definition.what {
            What::Class(class) => &class.decorators[..],
            What::Function(function) => &function.decorators,
            _ => &[],
        });
        let mut callees = decorators.chain(outline.calls.iter().map(|call| &call.callee));
        let sets_module_names = |callee: &Expr| {
            let function = callee.head().and_then(|name| self.function_named(path, name));
            let effects = function.and_then(|(_, function)| function.effects.as_ref());
            effects.is_some_and(|e| {
                e.computed_targets.iter().any(|t| messages::has_any(t, &["mod", "globals"]))
            })
        };
        let passes_itself = |call: &Call| {
            call.values().any(|value| value.as_name() == Some("__name__"))
                && !call.callee.last_name().contains("ogger")
        };
        outline.exports.as_deref() == Some(&[Expr::Items(Vec::new())])
            || outline.calls.iter().any(passes_itself)
            || callees.any(sets_module_names)
    }

    /// The names that a module's `__getattr__` answers to, if it tests each against constants.
    ///
    /// Those that warn or raise with advice are added to `notable`.
    fn served_names(
        &self,
        module: &ApiPath,
        hook: &FunctionOutline,
        notable: &mut Vec<(String, Status)>,
    ) -> Option<Vec<String>> {
        let names = |when: &When, is_negated: bool| -> Option<Vec<String>> {
            let When::If(tests) = when else { return None };
            let table = |test: &Test| match &test.check {
                Check::Among(table) if test.is_negated == is_negated => self.strings(module, table),
                _ => None,
            };
            Some(tests.iter().map(table).collect::<Option<Vec<_>>>()?.concat())
        };
        let (mut served, mut is_complete, mut allowed) = (Vec::new(), true, None);
        for event in &hook.events {
            let affected = names(&event.when, false).or_else(|| allowed.clone());
            match &event.action {
                Action::Return => {
                    is_complete &= affected.is_some();
                    served.extend(affected.into_iter().flatten());
                }
                Action::Raise(_) if names(&event.when, true).is_some() => {
                    allowed = allowed.or(names(&event.when, true));
                }
                action => {
                    let Some(message) = self.announcement(module, action) else { continue };
                    for name in affected.into_iter().flatten() {
                        let notice = messages::notice(Trigger::Access, &message, &name);
                        notable.push(match action {
                            Action::Raise(_) => (name, Status::Tombstone(notice)),
                            _ => (name, Status::Deprecated(notice)),
                        });
                    }
                }
            }
        }
        is_complete.then_some(served)
    }

    /// A lazy package's own tables, and whatever its submodules export, bound what it serves.
    fn lazy_candidates(
        &self,
        package: &ApiPath,
        outline: &ModuleOutline,
    ) -> impl Iterator<Item = String> {
        let values = outline.scope.values().filter_map(|definition| match &definition.what {
            What::Variable { value, .. } => value.as_ref(),
            _ => None,
        });
        let mut pending: Vec<&Expr> =
            values.chain(outline.calls.iter().flat_map(|c| c.values())).collect();
        pending.extend(outline.patches.iter().map(|(_, value)| value));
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
        names.into_iter()
    }

    /// The names that a module imports from compiled code, each with the Python definition that it
    /// imports if that fails.
    pub(super) fn twins(&self, path: &ApiPath, outline: &ModuleOutline) -> Vec<(ApiPath, ApiPath)> {
        let twin = |(name, module, imported): &(String, ApiPath, String)| {
            let name = path.child(name);
            let usual = self.outline(&self.follow(&name, 0)?)?;
            let twin = self.attribute(module, imported, 0)?;
            (usual.is_stub || usual.is_unknown).then_some((name, twin))
        };
        outline.fallbacks.iter().filter_map(twin).collect()
    }

    /// Module-level code may add to classes and modules that are defined anywhere.
    pub(super) fn apply_side_effects(
        &self,
        path: &ApiPath,
        outline: &ModuleOutline,
        draft: &mut Draft,
    ) {
        draft.surface.assigned_names.extend(outline.effects.stored_attributes.iter().cloned());
        for (target, _) in &outline.patches {
            if let Some((owner, name)) = target.rsplit_once('.')
                && let Some(owner) = self.resolve(path, owner)
                && (self.class_at(&owner).is_some() || self.modules.contains_key(&owner))
            {
                let symbol = Symbol::attribute(Type::Unknown);
                draft.define(owner.child(name), symbol, Presence::Conditional, None);
            }
        }
        let mut changed: Vec<&str> =
            outline.effects.computed_targets.iter().map(String::as_str).collect();
        for call in &outline.calls {
            let callee = call.callee.as_name().unwrap_or_default();
            if !callee.contains("register") && callee != "setattr" {
                changed.extend(call.values().filter_map(Expr::as_name));
                let owner = callee.rsplit_once('.').map(|(owner, _)| owner);
                let is_class =
                    |name: &&str| self.resolve(path, name).is_some_and(|p| !p.is_module());
                changed.extend(owner.filter(is_class));
            }
        }
        for target in changed.into_iter().filter_map(|name| self.resolve(path, name)) {
            match draft.surface.symbols.get_mut(&target).map(|symbol| &mut symbol.kind) {
                Some(Kind::Module(module)) => module.is_open = true,
                Some(Kind::Class(class)) => class.is_open = true,
                _ => {}
            }
        }
    }
}
