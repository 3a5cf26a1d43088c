//! The names that a module's `__getattr__` serves, and the objects that they stand for.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Linker;
use super::layers::is_standard;
use crate::lifecycle::{ApiPath, Literal, Notice, Status, Trigger};
use crate::mine::files::absolute_module;
use crate::mine::messages::{self, has_any, is_identifier};
use crate::mine::reader::outline::{
    Call, DefinitionKind, Expr, FunctionOutline, HookAnswer, HookBinding, HookOutline, HookValue,
    ModuleOutline, NameGuard, Reference,
};

#[derive(Default)]
pub(super) struct Served {
    pub(super) names: BTreeMap<String, ServedName>,
    /// The module that is asked for every other name, and whether that is deprecated.
    pub(super) delegate: Option<(ApiPath, bool)>,
    /// Whether the hook may serve names that are neither listed nor the delegate's.
    pub(super) is_open: bool,
}

#[derive(Default, PartialEq)]
pub(super) struct ServedName {
    pub(super) target: Option<ApiPath>,
    pub(super) status: Status,
}

impl Served {
    /// Adds a name. Of two answers for it, only what both share is kept.
    fn add(&mut self, name: String, new: ServedName) {
        match self.names.entry(name) {
            Entry::Vacant(free) => drop(free.insert(new)),
            Entry::Occupied(mut taken) => {
                let old = taken.get_mut();
                old.target.take_if(|target| Some(&*target) != new.target.as_ref());
                if old.status != new.status {
                    old.status = Status::Present;
                }
            }
        }
    }

    fn delegate_to(&mut self, module: Option<ApiPath>, is_deprecated: bool) {
        self.is_open |= self.delegate.is_some() || module.is_none();
        self.delegate = module.map(|module| (module, is_deprecated));
    }
}

impl Linker<'_> {
    pub(super) fn served(&self, module: &ApiPath, outline: &ModuleOutline) -> Served {
        let mut served = Served { is_open: outline.hooks.is_empty(), ..Served::default() };
        for binding in &outline.hooks {
            match binding {
                HookBinding::Defined(hook) => {
                    for answer in &hook.answers {
                        served.is_open |=
                            self.add_answer(module, hook, answer, &mut served).is_none();
                    }
                }
                HookBinding::Made(call) => {
                    served.is_open |= self.add_made(module, call, &mut served).is_none();
                }
                HookBinding::Unknown => served.is_open = true,
            }
        }
        if let Some((delegate, is_deprecated)) = served.delegate.clone() {
            for name in self.exports(module).into_iter().flatten() {
                let target = self.attribute(&delegate, &name, 0);
                let status = status(is_deprecated, target.as_ref());
                served.names.entry(name).or_insert(ServedName { target, status });
            }
        }
        served
    }

    /// Adds what one `return` serves. Returns `None` if that isn't known.
    fn add_answer(
        &self,
        module: &ApiPath,
        hook: &HookOutline,
        answer: &HookAnswer,
        served: &mut Served,
    ) -> Option<()> {
        let message = answer.warning.as_ref().and_then(|call| self.hook_warning(module, call));
        let NameGuard::Among(tables) = &answer.guard else {
            return match &answer.value {
                HookValue::Asked(function) => self.add_asked(module, function, served),
                HookValue::AttributeOf(object) => {
                    served.delegate_to(self.referenced_module(module, object), message.is_some());
                    Some(())
                }
                _ => None,
            };
        };
        for table in tables {
            let mut rows = self.rows(module, table, hook).unwrap_or_default();
            for name in self.strings(module, table)? {
                let mut one = self.answered(module, &answer.value, &name);
                if matches!(answer.value, HookValue::Other) {
                    one.target = rows.remove(&name).flatten();
                }
                if let Some(message) = &message {
                    let mut notice = messages::notice(Trigger::Access, message, &name);
                    notice.replacement = notice.replacement.or(public_name(one.target.as_ref()));
                    one.status = Status::Deprecated(notice);
                }
                served.add(name, one);
            }
        }
        Some(())
    }

    /// The message of a hook's warning, if that is about the name's going.
    fn hook_warning(&self, module: &ApiPath, call: &Call) -> Option<String> {
        let message = self.message(module, call);
        let advises = call.arguments.iter().any(|(key, _)| key.as_deref() == Some("replacement"));
        (advises || !self.deprecations(module, call).is_empty()).then_some(message)
    }

    fn answered(&self, module: &ApiPath, value: &HookValue, name: &str) -> ServedName {
        let target = match value {
            HookValue::Object(object) => self.referenced(module, object),
            HookValue::AttributeOf(object) => self
                .referenced_module(module, object)
                .and_then(|owner| self.attribute(&owner, name, 0)),
            HookValue::ResultOf(function) => {
                return self.result_of(module, function, name).unwrap_or_default();
            }
            HookValue::Asked(_) | HookValue::Other => None,
        };
        ServedName { target, status: Status::Present }
    }

    /// What a helper gives that only imports a name and returns it, or only raises.
    fn result_of(&self, module: &ApiPath, function: &str, name: &str) -> Option<ServedName> {
        let (path, helper) = self.function_named(module, function)?;
        let home = ApiPath::new(path.module());
        let status = self.status_of(&home, &helper.events, Trigger::Access, name);
        let target = match helper.code.delegation.as_deref() {
            Some(import) if import.is_returned && import.arguments.is_none() => {
                self.called_from_module(&home, helper, import)
            }
            _ => None,
        };
        Some(ServedName { target, status })
    }

    fn referenced(&self, module: &ApiPath, reference: &Reference) -> Option<ApiPath> {
        match reference {
            Reference::Global(dotted) => self.resolve_surely(module, dotted),
            Reference::Import(from, Some(name)) => self.attribute(from, name, 0),
            Reference::Import(imported, None) => Some(imported.clone()),
        }
    }

    fn referenced_module(&self, module: &ApiPath, reference: &Reference) -> Option<ApiPath> {
        let path = self.referenced(module, reference)?;
        if self.outline(&path).is_some() {
            return path.is_module().then_some(path);
        }
        let may_be_module = !path.name().starts_with(char::is_uppercase) && !is_standard(&path);
        may_be_module.then(|| ApiPath::new(path.dotted()))
    }

    /// Adds the names of another hook, to which this one passes its question.
    fn add_asked(&self, module: &ApiPath, function: &str, served: &mut Served) -> Option<()> {
        let variable = module.child(function);
        match self.kind_at(&variable)? {
            _ if self.is_ambiguous(&variable) => None,
            // An earlier binding of the hook, whose names are added anyway.
            DefinitionKind::Variable { value: Some(Expr::Name(name)), .. } => {
                (name == "__getattr__").then_some(())
            }
            DefinitionKind::Variable { value: Some(Expr::Call(call)), .. } => {
                self.add_made(module, call, served)
            }
            _ => None,
        }
    }

    /// Adds the names of the hook that a call of a factory makes.
    fn add_made(&self, module: &ApiPath, call: &Call, served: &mut Served) -> Option<()> {
        let (path, function) = self.function_named(module, call.callee.as_name()?)?;
        let factory = self.outline(&path)?.hook_factories.get(path.qualified_name())?;
        if call.positional().any(|value| *value == Expr::Other) {
            return None;
        }
        let argument = |parameter: &str| {
            let at = function.parameters.iter().position(|one| one.name == parameter)?;
            let by_keyword = call.arguments.iter().find(|(k, _)| k.as_deref() == Some(parameter));
            let passed = by_keyword.map(|(_, value)| value).or(call.positional().nth(at));
            passed.or(function.parameters[at].default.as_ref())
        };
        let (hook, nothing) = (&factory.hook, Expr::Literal(Literal::None));
        for answer in &hook.answers {
            match &answer.guard {
                NameGuard::Among(tables) => {
                    for table in tables {
                        for parameter in factory.tables.get(table.as_name()?)? {
                            let passed = argument(parameter)?;
                            if *passed == nothing {
                                continue;
                            }
                            let is_deprecated = hook.may_warn && has_any(parameter, &["deprecat"]);
                            for (name, target) in self.rows(module, passed, hook)? {
                                let status = status(is_deprecated, target.as_ref());
                                served.add(name, ServedName { target, status });
                            }
                        }
                    }
                }
                NameGuard::Truthy(parameter) if factory.tables.contains_key(parameter) => {
                    let passed = argument(parameter)?;
                    if *passed != nothing {
                        let is_module = hook.imports_by_name && hook.imports_absolutely;
                        let name = if is_module { passed.as_str() } else { None };
                        served.delegate_to(name.map(ApiPath::new), hook.may_warn);
                    }
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// The names in a constant table, each with the object that the table says it stands for.
    /// A row is `"Name": "module"`, `"Name": ("module", "Other")` or `".module.Name"`.
    fn rows(
        &self,
        module: &ApiPath,
        table: &Expr,
        hook: &HookOutline,
    ) -> Option<BTreeMap<String, Option<ApiPath>>> {
        let table = match table {
            Expr::Name(name) => self.constant(module, name)?.1,
            written => written,
        };
        let located = |from: &str, name: &str| self.imported_by_name(module, from, name, hook);
        let pair = |(key, value): &(Expr, Expr)| {
            let name = key.as_str().filter(|name| is_identifier(name))?;
            let target = match value {
                Expr::Items(parts) => match &parts[..] {
                    [from, other] => {
                        from.as_str().zip(other.as_str()).and_then(|(from, to)| located(from, to))
                    }
                    _ => None,
                },
                from => from.as_str().and_then(|from| located(from, name)),
            };
            // The strings of a list may be the names, and its key their module.
            let is_understood = target.is_some() || !matches!(value, Expr::Items(_));
            is_understood.then(|| (name.to_owned(), target))
        };
        let item = |item: &Expr| {
            let dotted = item.as_str()?;
            let name = dotted.rsplit('.').next().filter(|name| is_identifier(name))?;
            let from = dotted.strip_suffix(name)?;
            let from =
                if from.ends_with("..") || from == "." { from } else { from.trim_end_matches('.') };
            Some((name.to_owned(), located(from, name)))
        };
        match table {
            Expr::Dict(pairs) => pairs.iter().map(pair).collect(),
            Expr::Items(items) => items.iter().map(item).collect(),
            _ => None,
        }
    }

    /// What a hook of `module` gets if it imports `from` by name, and takes `name` from it.
    fn imported_by_name(
        &self,
        module: &ApiPath,
        from: &str,
        name: &str,
        hook: &HookOutline,
    ) -> Option<ApiPath> {
        let rest = from.trim_start_matches('.');
        let is_dotted = rest.is_empty() || rest.split('.').all(is_identifier);
        if !hook.imports_by_name || from.is_empty() || !is_dotted || !is_identifier(name) {
            return None;
        }
        let (level, is_package) = (from.len() - rest.len(), self.outline(module)?.is_package);
        let rest = (!rest.is_empty()).then(|| rest.to_owned());
        let owner = absolute_module(module.as_str(), is_package, level, rest);
        if !self.modules.contains_key(&owner) {
            let is_foreign = level == 0 && hook.imports_absolutely && self.is_foreign(&owner);
            return (is_foreign && owner.name() != name).then(|| owner.child(name));
        }
        let target = self.attribute(&owner, name, 0)?;
        let exists = self.entries.contains_key(&target)
            || self.modules.contains_key(&target)
            || self.outline(&target).is_none()
            || self.is_lazy(&owner);
        exists.then_some(target)
    }

    /// Whether the function returns a hook, and writes in no module itself.
    pub(super) fn only_makes_hook(&self, path: &ApiPath, function: &FunctionOutline) -> bool {
        self.outline(path).is_some_and(|one| one.hook_factories.contains_key(path.qualified_name()))
            && function.effects.as_ref().is_none_or(|effects| effects.computed_targets.is_empty())
    }

    /// Whether the path is in another distribution.
    pub(super) fn is_foreign(&self, path: &ApiPath) -> bool {
        !self.modules.contains_key(path.top_level())
            && self.outline(path).is_none()
            && !is_standard(path)
    }
}

fn status(is_deprecated: bool, target: Option<&ApiPath>) -> Status {
    if !is_deprecated {
        return Status::Present;
    }
    Status::Deprecated(Notice { trigger: Trigger::Access, replacement: public_name(target) })
}

fn public_name(target: Option<&ApiPath>) -> Option<String> {
    let is_public = |target: &&ApiPath| !target.is_private() && !target.as_str().contains('#');
    target.filter(is_public).map(ApiPath::dotted)
}
