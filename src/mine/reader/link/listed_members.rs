//! The members that a metaclass adds for the items of a list, and the methods that it wraps.

use super::Linker;
use crate::lifecycle::{ApiPath, Kind, Parameter, Signature, Symbol, Type};
use crate::mine::draft::{Presence, SurfaceDraft};
use crate::mine::reader::outline::{ClassMaking, Expr, ListedKeys};
use crate::syntax::ParameterKind;

impl<'a> Linker<'a> {
    pub(super) fn apply_class_makings(&self, draft: &mut SurfaceDraft) {
        if !self.entries.keys().any(|path| path.name() == "__new__" && self.making(path).is_some())
        {
            return;
        }
        for class in self.entries.keys().filter(|path| self.class_at(path).is_some()) {
            for meta in self.metaclasses(class) {
                let Some(making) = self.making(&meta.child("__new__")) else { continue };
                for (method, _) in &making.wrapped {
                    if let Some(Symbol { kind: Kind::Function(function), .. }) =
                        draft.surface.symbols.get_mut(&class.child(method))
                    {
                        function.signature.iter_mut().for_each(keep_only_keywords);
                    }
                }
                for listed in &making.listed {
                    add_members(class, self.listed_members(class, &meta, listed), draft);
                }
            }
        }
    }

    /// The `__new__` at `path`, if it does more to some classes than to others.
    fn making(&self, path: &ApiPath) -> Option<&'a ClassMaking> {
        let (_, method) = self.function_named(&path.parent()?, "__new__")?;
        let making = method.class_making.as_deref()?;
        let is_own = self.entries.contains_key(path);
        (is_own && !(making.listed.is_empty() && making.wrapped.is_empty())).then_some(making)
    }

    /// The metaclasses that the class and its bases name, with their own bases.
    fn metaclasses(&self, class: &ApiPath) -> Vec<ApiPath> {
        let named = |path: &ApiPath| {
            Some(self.base(&path.parent()?, self.class_at(path)?.metaclass.as_ref()?))
        };
        let lineage = self.lineage(class, 0);
        let mut all: Vec<_> =
            lineage.iter().filter_map(named).flat_map(|meta| self.lineage(&meta, 0)).collect();
        all.sort();
        all.dedup();
        all
    }

    /// Returns `None` unless every item of the list is known.
    fn listed_members(
        &self,
        class: &ApiPath,
        meta: &ApiPath,
        listed: &ListedKeys,
    ) -> Option<Vec<(String, Symbol)>> {
        let (scope, table) = match listed.table.as_name() {
            Some(name) => match name.strip_prefix("self.") {
                Some(own) if !self.entries.contains_key(&class.child(own)) => {
                    return Some(Vec::new());
                }
                Some(own) => self.constant(class, own)?,
                None => self.constant(&ApiPath::new(meta.module()), name)?,
            },
            None => (meta.clone(), &listed.table),
        };
        let Expr::Items(items) = table else { return None };
        items.iter().map(|item| self.listed_member(&scope, item, listed)).collect()
    }

    /// An item is a string, or an instance of a subclass of `str` that is made from one.
    fn listed_member(
        &self,
        scope: &ApiPath,
        item: &Expr,
        listed: &ListedKeys,
    ) -> Option<(String, Symbol)> {
        let (scope, item) = match item {
            Expr::Name(name) => self.constant(scope, name)?,
            written => (scope.clone(), written),
        };
        let unknown = || Symbol::attribute(Type::Unknown);
        let Expr::Call(call) = item else { return Some((item.as_str()?.to_owned(), unknown())) };
        let class = self.resolve_surely(&scope, call.callee.as_name()?)?;
        if !self.lineage(&class, 0).iter().any(|base| base.as_str() == "builtins:str") {
            return None;
        }
        let name = call.values().next()?.as_str()?;
        let method = listed.attribute.as_ref().and_then(|held| self.held_function(&class, held));
        Some((name.to_owned(), method.unwrap_or_else(unknown)))
    }

    /// The function in an instance's attribute, as in `self.listener = self._make_listener()`.
    fn held_function(&self, class: &ApiPath, attribute: &str) -> Option<Symbol> {
        let assigned = self.class_at(class)?.methods().flat_map(|(_, method)| &method.attributes);
        let [only] = assigned.filter(|one| one.name == attribute).collect::<Vec<_>>()[..] else {
            return None;
        };
        let Expr::Call(call) = &only.value else { return None };
        let (path, maker) = self.function_named(class, call.callee.as_name()?)?;
        Some(self.function(&path, maker.made.as_deref()?).into_symbol())
    }

    /// Whether this decorator's wrapper hands every keyword on.
    pub(super) fn keeps_keywords(&self, meta: &ApiPath, decorator: &str) -> bool {
        let function = self.function_named(&ApiPath::new(meta.module()), decorator);
        function.is_some_and(|(_, one)| one.keeps_keywords && one.decorators.is_empty())
    }
}

fn add_members(class: &ApiPath, members: Option<Vec<(String, Symbol)>>, draft: &mut SurfaceDraft) {
    let Some(Symbol { kind: Kind::Class(known), .. }) = draft.surface.symbols.get_mut(class) else {
        return;
    };
    known.is_open |= members.is_none();
    for (name, symbol) in members.into_iter().flatten() {
        draft.remove(&class.child(&name));
        draft.set(class.child(&name), symbol, Presence::Conditional);
    }
}

/// Leaves only the claim about keywords, since the wrapper may add arguments or drop positional
/// ones.
fn keep_only_keywords(signature: &mut Signature) {
    for parameter in signature.parameters.iter_mut().skip(1).filter(|one| !one.is_variadic()) {
        parameter.default.get_or_insert_with(|| "...".to_owned());
    }
    if !signature.has(ParameterKind::Star) {
        let at = signature.parameters.partition_point(|one| one.kind < ParameterKind::Star);
        signature.parameters.insert(at, Parameter::new("args", ParameterKind::Star, None));
    }
}
