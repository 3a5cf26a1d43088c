//! Code that changes an object: attributes that are set, and strings that are added.

use super::lowerer::Lowerer;
use super::names::last_name_text;
use crate::lifecycle::quirks;
use crate::resolve::idioms;
use crate::resolve::summary::{
    ArgumentKind, ArgumentTerm, ClassId, FunctionStyle, MonkeyPatch, Name, Term, TermId,
};
use crate::syntax::Node;

impl Lowerer {
    /// `object.name = value` in any spelling. A computed name is `None`.
    pub(super) fn set_attribute(&mut self, object: TermId, name: Option<Name>, value: TermId) {
        match (self.own_class(object), name) {
            (Some(class), Some(name)) => {
                let value = self.guarded(value);
                match self.summary.classes[class].assigned.get(&name) {
                    Some(&all) => {
                        if let Term::Either(values) = &mut self.summary.terms[all.0 as usize] {
                            values.push(value);
                        }
                    }
                    None => {
                        let all = self.add(Term::Either(vec![value]));
                        self.summary.classes[class].assigned.insert(name, all);
                    }
                }
            }
            (Some(class), None) => self.summary.classes[class].is_open = true,
            (None, name) => {
                // A read of the attribute may depend on both terms, and every cycle must pass
                // through a `Term::Either`.
                let [object, value] = [object, value].map(|one| self.add(Term::Either(vec![one])));
                self.patch(object, name, value, false);
            }
        }
    }

    fn patch(&mut self, object: TermId, name: Option<Name>, value: TermId, is_temporary: bool) {
        // In a loop, an earlier line may run after the patch.
        let is_in_loop = self.scopes[0].frames.iter().any(|frame| frame.loop_entries.is_some());
        let runs_in_order = self.function().is_none() && !is_in_loop;
        let last = if runs_in_order { self.summary.uses.last() } else { None };
        let patch = MonkeyPatch {
            object,
            value,
            point: self.point(),
            is_temporary,
            after: last.map(|used| used.range.end()),
        };
        self.summary.patches.entry(name).or_default().push(patch);
    }

    /// The class, if this is the `self` or `cls` of one of its methods.
    pub(super) fn own_class(&self, object: TermId) -> Option<ClassId> {
        let &Term::Parameter { function, index: 0 } = self.summary.underlying(object) else {
            return None;
        };
        let function = &self.summary.functions[function];
        if function.style == FunctionStyle::Static { None } else { function.class }
    }

    /// `sys.modules["a.b"] = value`, or a test's `patch("a.b", value)`.
    pub(super) fn set_by_path(&mut self, path: &str, is_temporary: bool) {
        let mut parts: Vec<_> = path.split('.').map(|part| self.name(part)).collect();
        let last = parts.pop();
        let owner = parts.into_iter().fold(None, |object, name| {
            Some(self.add(match object {
                Some(object) => Term::Attribute { object, name },
                None => Term::Import { level: 0, name },
            }))
        });
        // A top-level module has no owner, so it stands for itself.
        let outermost = || Some(self.add(Term::Import { level: 0, name: last.clone()? }));
        if let Some(owner) = owner.or_else(outermost) {
            self.patch(owner, last, TermId::UNKNOWN, is_temporary);
        }
    }

    /// Notes what a call patches, if it is `setattr`, a test's helper, or a method that adds to a
    /// collection.
    pub(super) fn patching_call(
        &mut self,
        function: Node,
        callee: TermId,
        arguments: &[ArgumentTerm],
    ) {
        let owner = function.attribute_object().map_or("", last_name_text);
        if let Some(class) = quirks().registrars.get(last_name_text(function))
            && let Some(name) = arguments.first().and_then(|one| self.summary.text_of(one.value))
        {
            return self.set_by_path(&format!("{class}.{name}"), false);
        }
        let is_temporary = match (last_name_text(function), owner) {
            ("setdefault" | "update" | "__setitem__", "modules") => {
                return self.add_modules(arguments.first(), false);
            }
            ("dict", "patch") => return self.add_modules(arguments.get(1), true),
            ("setattr", "" | "builtins") | ("__setattr__", _) => false,
            ("object", "patch") => true,
            (helper, _) if idioms::patches_temporarily(helper) => true,
            (method, _) if idioms::ADDERS.contains(&method) => {
                return self.adding_call(owner, callee, arguments);
            }
            _ => return,
        };
        let Some(first) = arguments.first() else { return };
        let dotted = self.string_argument(arguments.get(1)).filter(|name| name.contains('.'));
        if let Some(path) = self.string_argument(Some(first)).or(dotted) {
            self.set_by_path(&path, is_temporary);
        } else if arguments.len() > 1 {
            for name in self.names_in(arguments[1].value) {
                match self.own_class(first.value) {
                    Some(_) => self.set_attribute(first.value, name, TermId::UNKNOWN),
                    None => {
                        let object = self.add(Term::Either(vec![first.value]));
                        self.patch(object, name, TermId::UNKNOWN, is_temporary);
                    }
                }
            }
        }
    }

    /// Notes the modules that a string or the keys of a dictionary name.
    fn add_modules(&mut self, named: Option<&ArgumentTerm>, is_temporary: bool) {
        for path in named.map(|one| self.texts_in(one.value)).unwrap_or_default() {
            self.set_by_path(&path, is_temporary);
        }
    }

    /// The strings that a term may be: one literal, or those that a loop runs over. `None` stands
    /// for an unknown string.
    fn names_in(&self, term: TermId) -> Vec<Option<Name>> {
        let text = |&term: &TermId| self.summary.text_of(term).map(Name::from);
        if let Term::Element(iterable) = *self.summary.underlying(term)
            && let Term::Tuple(items) | Term::List(items) = self.summary.underlying(iterable)
        {
            return items.iter().map(text).collect();
        }
        vec![text(&term)]
    }

    fn adding_call(&mut self, owner: &str, callee: TermId, arguments: &[ArgumentTerm]) {
        let Term::Attribute { object: collection, .. } = *self.summary.term(callee) else { return };
        match self.summary.underlying(collection) {
            Term::Attribute { object, name } if matches!(&**name, "__dict__" | "__path__") => {
                self.set_attribute(*object, None, TermId::UNKNOWN);
            }
            Term::Call { arguments: inner, .. } if inner.len() == 1 && owner == "vars" => {
                self.set_attribute(inner[0].value, None, TermId::UNKNOWN);
            }
            _ => arguments.iter().for_each(|one| self.note_additions(collection, one.value)),
        }
    }

    /// Notes the strings that go into a collection from another module. `added` is a string or a
    /// literal container.
    pub(super) fn note_additions(&mut self, collection: TermId, added: TermId) {
        let summary = &self.summary;
        // In a function, an imported name is still unbound.
        if !matches!(
            summary.underlying(collection),
            Term::Imported { .. } | Term::Attribute { .. } | Term::Unbound | Term::Changed { .. }
        ) {
            return;
        }
        for text in self.texts_in(added) {
            self.summary.additions.entry(text).or_default().push(collection);
        }
    }

    /// The string that a term is, or those that a literal container has as items or keys.
    fn texts_in(&self, term: TermId) -> Vec<Name> {
        let text = |&term: &TermId| self.summary.text_of(term).map(Name::from);
        let key = |entry: &ArgumentTerm| match &entry.kind {
            ArgumentKind::Keyword(key) => Some(key.clone()),
            _ => None,
        };
        match self.summary.underlying(term) {
            Term::List(items) | Term::Tuple(items) => items.iter().filter_map(text).collect(),
            Term::Dict(entries) => entries.iter().filter_map(key).collect(),
            _ => text(&term).into_iter().collect(),
        }
    }
}
