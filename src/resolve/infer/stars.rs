//! What `from module import *` binds.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::Evaluator;
use super::guards::Start;
use super::value::Value;
use crate::lifecycle::{Kind, Lookup, Symbols, stdlib};
use crate::resolve::access::ModuleName;
use crate::resolve::context::Module;
use crate::resolve::summary::{Name, Role, Star, Term, TermId, Use};
use crate::resolve::{Access, Owner};

/// Whether a star import runs under the pins.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runs {
    Never,
    Maybe,
    Always,
}

/// What the checked file's star imports do to a name that is meant for some object.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Starred {
    /// They leave it alone, or bind that very object.
    Harmless,
    Unknown,
    Shadowed,
}

impl<'w> Evaluator<'w> {
    /// `meant` is the object's full name.
    pub(crate) fn effect_of_stars(&mut self, name: &str, meant: &str) -> Starred {
        let file = self.world.context.file();
        let path = self.world.resolve_dotted(meant).map(|found| found.path);
        let is_meant = |value: &Value| match value {
            Value::External(dotted) => **dotted == *meant,
            Value::Module(module) => Some(&module.path) == path.as_ref(),
            Value::Api(api) => api.found.as_ref().is_some_and(|found| {
                Some(&found.path) == path.as_ref() || found.path.dotted() == meant
            }),
            _ => false,
        };
        let mut effect = Starred::Harmless;
        for star in &file.summary.stars {
            self.steps = 0;
            let source = self.value(file, star.module);
            match self.starred(&source, &name.into()) {
                Some(bound) if !is_meant(&bound) => return Starred::Shadowed,
                None if self.passes_on_anything(&source) => effect = Starred::Unknown,
                _ => {}
            }
        }
        effect
    }

    /// Like [`Self::may_bind_anything`], also through the star imports of the project's modules.
    fn passes_on_anything(&mut self, source: &Value<'w>) -> bool {
        let Value::OwnModule(own) = source else { return self.may_bind_anything(source) };
        let is_source = |path: &&Arc<Path>| path.extension().is_some_and(|ending| ending == "py");
        let Some(path) = own.path.as_ref().filter(is_source) else { return true };
        let module = self.world.context.module(path);
        module.summary.stars.iter().any(|star| {
            let source = self.value(module, star.module);
            self.limited(true, |this| this.passes_on_anything(&source))
        })
    }

    pub(super) fn runs(&mut self, module: &'w Module, star: Star) -> Runs {
        let reach = self.reach(module, star.guard, Start::Module);
        if reach.is_blocked {
            Runs::Never
        } else if reach.is_conditional || !reach.doubts.is_empty() {
            Runs::Maybe
        } else {
            Runs::Always
        }
    }

    /// The value of a name after a star import. `otherwise` is what it was before.
    pub(super) fn after_star(
        &mut self,
        module: &'w Module,
        star: Star,
        name: &Name,
        otherwise: TermId,
    ) -> Value<'w> {
        let source = self.value(module, star.module);
        let Some(bound) = self.starred(&source, name) else {
            let earlier = self.value(module, otherwise);
            let is_starred = matches!(module.summary.term(otherwise), Term::Starred { .. });
            let may_be_hidden = is_starred
                && matches!(earlier, Value::Api(_))
                && self.may_bind_anything(&source)
                && self.runs(module, star) != Runs::Never;
            return if may_be_hidden { Value::Unknown } else { earlier };
        };
        let runs = self.runs(module, star);
        if runs == Runs::Always {
            return bound;
        }
        let earlier = self.value(module, otherwise);
        let is_undefined = !stdlib::is_builtin(name)
            && matches!(&earlier, Value::External(dotted) if dotted.starts_with("builtins."));
        match runs {
            Runs::Never => earlier,
            _ if is_undefined => bound,
            _ => Value::union([bound, earlier]),
        }
    }

    /// What a library's star import gave a name, before others that may or may not bind it too.
    pub(super) fn under_unknown_stars(
        &mut self,
        module: &'w Module,
        mut term: TermId,
    ) -> Value<'w> {
        let mut value = self.value(module, term);
        while value == Value::Unknown
            && let Term::Starred { star, ref name, otherwise } = *module.summary.origin(term)
        {
            let source = self.value(module, module.summary.stars[star as usize].module);
            if self.starred(&source, name).is_some() {
                break;
            }
            (term, value) = (otherwise, self.value(module, otherwise));
        }
        value
    }

    /// Whether a use's name may come from a star import that the problem takes no account of.
    pub(super) fn may_be_from_other_star(&mut self, module: &'w Module, used: &Use) -> bool {
        let mut term = match *module.summary.origin(used.term) {
            Term::Call { callee, .. } if used.role == Role::Call => {
                return self.value(module, callee) != self.under_unknown_stars(module, callee);
            }
            _ if matches!(used.role, Role::Read | Role::Callee) => used.term,
            _ => return false,
        };
        while let Term::Starred { star, ref name, otherwise } = *module.summary.origin(term) {
            let star = module.summary.stars[star as usize];
            match self.value(module, star.module) {
                _ if self.runs(module, star) == Runs::Never => {}
                Value::Module(library) if self.is_starred(&library, name) => break,
                Value::Module(_) => {}
                _ => return true,
            }
            term = otherwise;
        }
        false
    }

    /// What the star imports of a module leave under a name that it doesn't bind itself.
    pub(super) fn exported_by_stars(
        &mut self,
        module: &'w Module,
        name: &Name,
    ) -> Option<Value<'w>> {
        let mut values = Vec::new();
        for &star in module.summary.stars.iter().rev() {
            let source = self.value(module, star.module);
            let Some(bound) = self.limited(None, |this| this.starred(&source, name)) else {
                continue;
            };
            let runs = self.runs(module, star);
            values.extend((runs != Runs::Never).then_some(bound));
            if runs == Runs::Always {
                break;
            }
        }
        (!values.is_empty()).then(|| Value::union(values))
    }

    /// Whether we don't know which names a star import of it binds.
    fn may_bind_anything(&self, source: &Value) -> bool {
        match source {
            Value::Module(module) => match self.world.symbol(&module.path).map(|one| &one.kind) {
                Some(Kind::Module(stored)) => stored.is_open && stored.exports.is_none(),
                _ => true,
            },
            Value::OwnModule(own) => own.path.is_none(),
            _ => true,
        }
    }

    /// What `from source import *` binds to this name, if it is known to bind it.
    pub(super) fn starred(&mut self, source: &Value<'w>, name: &Name) -> Option<Value<'w>> {
        match source {
            Value::Module(module) => {
                self.is_starred(module, name).then(|| self.attribute(source, name))
            }
            Value::OwnModule(own) => {
                let module = self.world.context.module(own.path.as_ref()?);
                let listed =
                    module.summary.exports.get("__all__").map(|&all| self.value(module, all));
                match listed {
                    Some(Value::Tuple(all) | Value::List(all))
                        if all.iter().all(|one| one.text() != Some(name)) =>
                    {
                        None
                    }
                    None if name.starts_with('_') => None,
                    None | Some(Value::Tuple(_) | Value::List(_)) => self.export(own, name),
                    // It may or may not hide an earlier binding, so a name that it has is unknown.
                    Some(_) => self.export(own, name).map(|value| match value {
                        Value::Module(_) | Value::Api(_) => value.loosened(),
                        own => own,
                    }),
                }
            }
            Value::Never => Some(Value::Never).filter(|_| !stdlib::is_builtin(name)),
            _ => None,
        }
    }

    pub(super) fn is_starred(&mut self, module: &ModuleName, name: &Name) -> bool {
        let Some(Kind::Module(stored)) = self.world.symbol(&module.path).map(|symbol| &symbol.kind)
        else {
            return false;
        };
        let is_exported = match &stored.exports {
            Some(exports) => exports.iter().any(|export| **export == **name),
            None => !name.starts_with('_') && self.world.symbol(&module.path.child(name)).is_some(),
        };
        let access =
            || Rc::new(Access { owner: Owner::Module(module.clone()), name: name.clone() });
        is_exported && matches!(self.look_up(&access()), Lookup::Found(_))
    }
}
