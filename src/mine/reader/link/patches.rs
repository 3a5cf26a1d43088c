//! Monkey patches: what a module's code does to other modules and to classes, and which modules are
//! filled from outside.

use super::changes::Changes;
use super::layers::{is_inert, is_standard};
use super::{Linker, NameEntry};
use crate::lifecycle::{ApiPath, Kind, Symbol, Type};
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::reader::outline::{
    BindingContext, Call, DefinitionKind, Expr, ModuleOutline, Slot,
};

impl Linker<'_> {
    /// Finds the tables and the modules whose own statements don't show all that is in them.
    pub(super) fn find_changed(&mut self) {
        let (mut tables, mut opened, mut filled) = (Vec::new(), Vec::new(), Vec::new());
        for (path, outline) in &self.modules {
            let effects = &outline.effects;
            let targets = |name: &String| self.targets(path, outline, name);
            tables.extend(effects.changed_tables.iter().flat_map(targets));
            opened.extend(effects.computed_targets.iter().flat_map(targets));
            opened.extend(effects.taken_modules.iter().map(|name| ApiPath::new(name.as_str())));
            opened.extend(self.filled_by_name(path, outline));
            if self.is_filled_by_others(path, outline) {
                filled.push(path.clone());
            } else if outline.calls.iter().any(|call| self.is_opaque(path, call))
                || self.may_fill_itself(path, outline)
            {
                opened.push(path.clone());
            }
        }
        self.changed_tables.extend(tables);
        self.opened.extend(opened.into_iter().filter(ApiPath::is_module));
        self.filled.extend(filled);
    }

    /// What a name may stand for anywhere in a file, inside functions and loops too.
    fn targets(&self, module: &ApiPath, outline: &ModuleOutline, dotted: &str) -> Vec<ApiPath> {
        let (head, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
        let aliases = outline.effects.aliases.iter().filter(|(alias, _)| alias == head);
        let aliased = aliases.filter_map(|(_, name)| self.resolve(module, name));
        let imports = outline.inner_imports.iter().filter(|(name, _)| name == head);
        let imported = imports.filter_map(|(_, kind)| match kind {
            DefinitionKind::Imported { module, name } => self.attribute(module, name, 0),
            DefinitionKind::Module(module) => Some(module.clone()),
            _ => None,
        });
        let descend = |start: ApiPath| {
            let mut names = rest.split('.').filter(|name| !name.is_empty());
            names.try_fold(start, |owner, name| self.attribute(&owner, name, 0))
        };
        aliased.chain(imported).filter_map(descend).chain(self.resolve(module, dotted)).collect()
    }

    /// Whether the module leaves an empty `__all__` to be filled in, or runs code that writes into
    /// modules.
    fn is_filled_by_others(&self, path: &ApiPath, outline: &ModuleOutline) -> bool {
        let mut changes = Changes::default();
        for (name, definition) in &outline.scope {
            let decorators = match &definition.kind {
                DefinitionKind::Class(class) => {
                    for base in self.lineage(&path.child(name), 0) {
                        if let Some(class) = self.class_at(&base) {
                            self.add_hooks(&base, class, &mut changes);
                        }
                    }
                    &class.decorators[..]
                }
                DefinitionKind::Function(function) => &function.decorators,
                _ => &[],
            };
            for decorator in decorators {
                self.add_layers(&self.layers(path, decorator), &mut changes, 0);
                let callable = decorator.head().and_then(|name| self.callable(path, name));
                changes.fills_module |= callable.is_some_and(|(_, f, _)| f.fills_module);
            }
        }
        for call in outline.calls.iter().chain(&outline.value_calls) {
            let callable = call.callee.head().and_then(|name| self.callable(path, name));
            if callable.as_ref().is_some_and(|(home, f, _)| self.only_makes_hook(home, f)) {
                continue;
            }
            changes.fills_module |= callable.is_some_and(|(_, f, _)| f.fills_module);
            for (slot, _) in slots(call).filter(|(_, value)| value.as_name().is_some()) {
                self.add_argument(path, &call.callee, &slot, &mut changes, 0);
            }
        }
        changes.fills_module || outline.exports.as_deref() == Some(&[Expr::Items(Vec::new())])
    }

    /// The modules whose names this module passes to code that writes into modules.
    fn filled_by_name(&self, path: &ApiPath, outline: &ModuleOutline) -> Vec<ApiPath> {
        let mut filled = Vec::new();
        for call in &outline.calls {
            for (slot, value) in slots(call) {
                let Some((module, _)) =
                    value.as_str().and_then(|name| self.modules.get_key_value(name))
                else {
                    continue;
                };
                let mut changes = Changes::default();
                self.add_argument(path, &call.callee, &slot, &mut changes, 0);
                if changes.fills_module {
                    filled.push(module.clone());
                }
            }
        }
        filled
    }

    /// Whether a call that is made for its effect may reach the module in a way that we can't see.
    fn is_opaque(&self, module: &ApiPath, call: &Call) -> bool {
        let callee = call.callee.head().and_then(|name| self.resolve(module, name));
        let is_unread = callee.is_some_and(|callee| {
            self.kind_at(&callee).is_none()
                && !is_standard(&callee)
                && !is_inert(&callee)
                && !callee.is_module()
        });
        is_unread && !self.only_starts_optional_package(module, call) || passes_own_name(call)
    }

    /// Whether the call is like `patcher.apply()`, in a module that also runs without importing
    /// `patcher`. Then the module's names can't depend on that package, and the call passes it
    /// nothing of the module.
    fn only_starts_optional_package(&self, module: &ApiPath, call: &Call) -> bool {
        let head = call.callee.as_name().and_then(|name| name.split('.').next());
        let Some(NameEntry::Defined(import)) =
            head.and_then(|h| self.entries.get(&module.child(h)))
        else {
            return false;
        };
        let (DefinitionKind::Module(from) | DefinitionKind::Imported { module: from, .. }) =
            &import.kind
        else {
            return false;
        };
        call.arguments.is_empty()
            && import.context == BindingContext::Sometimes
            && !import.is_ambiguous
            && !self.modules.contains_key(from.top_level())
            && self.outline(module).is_some_and(|outline| {
                outline.fallbacks.iter().all(|(name, ..)| Some(name.as_str()) != head)
            })
    }

    /// Whether computed attributes are set on the result of a function, which may be this module.
    fn may_fill_itself(&self, path: &ApiPath, outline: &ModuleOutline) -> bool {
        let is_function = |call: &Call| {
            call.callee.as_name().is_some_and(|name| self.function_named(path, name).is_some())
        };
        let holds_result = |name: &str| match outline.scope.get(name).map(|one| &one.kind) {
            Some(DefinitionKind::Variable { value: Some(Expr::Call(call)), .. }) => {
                is_function(call)
            }
            _ => false,
        };
        let mut changes = Changes::default();
        for call in &outline.calls {
            for (slot, value) in slots(call) {
                let is_result = match value {
                    Expr::Call(call) => is_function(call),
                    other => other.as_name().is_some_and(holds_result),
                };
                if is_result {
                    self.add_argument(path, &call.callee, &slot, &mut changes, 0);
                }
            }
        }
        changes.sets_computed
    }

    /// Applies a module's monkey patches, which may add to classes and modules that are defined
    /// anywhere.
    pub(super) fn apply_patches(
        &self,
        path: &ApiPath,
        outline: &ModuleOutline,
        draft: &mut SurfaceDraft,
    ) {
        let effects = &outline.effects;
        draft.surface.assigned_names.extend(effects.stored_attributes.iter().cloned());
        // A decorator that sets computed attributes may install a function as any class's method.
        let installs = |decorator: &Expr| {
            let function = decorator.head().and_then(|name| self.function_named(path, name));
            function.is_some_and(|(_, f)| {
                f.effects.as_ref().is_some_and(|e| !e.computed_targets.is_empty())
            })
        };
        for (name, definition) in &outline.scope {
            if let DefinitionKind::Function(function) = &definition.kind
                && function.parameters.first().is_some_and(|first| first.name == "self")
                && function.decorators.iter().any(installs)
            {
                draft.surface.assigned_names.insert(name.clone());
            }
        }
        let scopes = |name: &str| {
            let mut targets = self.targets(path, outline, name);
            targets.retain(|one| self.class_at(one).is_some() || self.modules.contains_key(one));
            targets
        };
        for (owner, name) in &effects.patches {
            let mut owners = scopes(owner);
            if owners.is_empty() {
                owners = self.classes_named(path, owner);
            }
            for patched in owners.iter().map(|owner| owner.child(name)) {
                draft.doubt_signature(&patched);
                draft.define(
                    patched,
                    Symbol::attribute(Type::Unknown),
                    Presence::Conditional,
                    None,
                );
            }
        }
        for target in effects.computed_targets.iter().flat_map(|name| scopes(name)) {
            open(&target, draft);
        }
        for (owner, template) in &effects.templates {
            let mut changes = Changes::default();
            changes.templates.insert(template.clone());
            scopes(owner).iter().for_each(|target| changes.apply(target, draft));
        }
        let for_effect = outline.calls.iter().map(|call| (call, true));
        let for_value =
            outline.value_calls.iter().chain(&outline.inner_calls).map(|call| (call, false));
        for (call, is_for_effect) in for_effect.chain(for_value) {
            for (slot, value) in slots(call) {
                for target in value.as_name().into_iter().flat_map(scopes) {
                    let mut changes = Changes::default();
                    self.add_argument(path, &call.callee, &slot, &mut changes, 0);
                    changes.escapes &= is_for_effect && call.callee.last_name() != "register";
                    changes.apply(&target, draft);
                }
            }
        }
        for call in &outline.calls {
            // `Class.method()`, where the method may be a base's or the metaclass's.
            let owner = call.callee.as_name().and_then(|name| name.rsplit_once('.'));
            let owner = owner.filter(|(_, method)| !method.contains("register"));
            let owners = owner.into_iter().flat_map(|(owner, _)| scopes(owner));
            owners.filter(|owner| !owner.is_module()).for_each(|class| open(&class, draft));
        }
        self.open_import_paths(path, outline, draft);
    }

    /// The classes that a name may mean if its imports can't be followed to the end.
    fn classes_named(&self, module: &ApiPath, name: &str) -> Vec<ApiPath> {
        let is_import = |path: &ApiPath| {
            matches!(self.entries.get(path), Some(NameEntry::Starred { .. }))
                || matches!(self.kind_at(path), Some(DefinitionKind::Imported { .. }))
        };
        if !is_import(&module.child(name))
            || self.resolve(module, name).is_some_and(|end| !is_import(&end))
        {
            return Vec::new();
        }
        let candidates = self.modules.keys().map(|module| module.child(name));
        candidates.filter(|path| self.class_at(path).is_some()).collect()
    }

    /// Marks the packages that may have unlisted submodules. Code that adds to `sys.modules` or
    /// hooks into imports is taken to do so for the packages around it.
    fn open_import_paths(&self, path: &ApiPath, outline: &ModuleOutline, draft: &mut SurfaceDraft) {
        let mut around = vec![path.clone()];
        if !outline.is_package {
            around.extend(path.parent());
        }
        let mut registering = Vec::new();
        for taken in outline.effects.taken_modules.iter().map(|name| ApiPath::new(name.as_str())) {
            registering.extend(if self.modules.contains_key(&taken) {
                Some(taken)
            } else {
                taken.parent()
            });
        }
        if outline.effects.adds_modules {
            registering.extend(around.clone());
        }
        for package in registering {
            if open_path(&package, draft) {
                draft.registering_packages.insert(package);
            }
        }

        let mut hooked = self.filled_by_name(path, outline);
        if outline.is_package && outline.calls.iter().any(passes_own_name) {
            hooked.push(path.clone());
        }
        if outline.effects.hooks_imports {
            hooked.extend(around);
        }
        for package in hooked {
            open_path(&package, draft);
            draft.registering_packages.remove(&package);
        }
    }
}

/// Returns whether the package's path was closed until now.
fn open_path(package: &ApiPath, draft: &mut SurfaceDraft) -> bool {
    match draft.surface.symbols.get_mut(package) {
        Some(Symbol { kind: Kind::Module(module), .. }) => {
            !std::mem::replace(&mut module.has_open_path, true)
        }
        _ => false,
    }
}

/// Whether the call gets the module's `__name__`, with which it can find the module and add names
/// or submodules. A logger doesn't.
fn passes_own_name(call: &Call) -> bool {
    call.is_given_own_name() && !call.callee.last_name().contains("ogger")
}

fn open(scope: &ApiPath, draft: &mut SurfaceDraft) {
    match draft.surface.symbols.get_mut(scope).map(|symbol| &mut symbol.kind) {
        Some(Kind::Module(module)) => module.is_open = true,
        Some(Kind::Class(class)) => class.is_open = true,
        _ => {}
    }
}

fn slots(call: &Call) -> impl Iterator<Item = (Slot, &Expr)> {
    call.arguments.iter().enumerate().map(|(at, (keyword, value))| {
        (keyword.clone().map_or(Slot::Position(at), Slot::Keyword), value)
    })
}
