//! Collects the facts from which renames are found: each definition's fingerprint, and the target
//! of a definition that only forwards to another.

use rayon::prelude::*;

use super::roles::DecoratorRole;
use super::{Linker, NameEntry};
use crate::lifecycle::{ApiPath, Bodies, BodyFacts, Status};
use crate::mine::files::absolute_module;
use crate::mine::messages::has_any;
use crate::mine::reader::outline::{
    BindingContext, ClassOutline, DefinitionKind, Delegation, Expr, FunctionOutline,
    ParameterOutline, Passing,
};
use crate::syntax::ParameterKind;

/// Words in the names of decorators that only document or publish a definition, and do not change
/// its calls.
const DESCRIPTIVE: [&str; 9] =
    ["doc", "append", "substitut", "export", "module", "public", "dispatch", "final", "override"];

impl Linker<'_> {
    pub(in crate::mine::reader) fn bodies(&self) -> Bodies {
        let body =
            |(path, entry): (&ApiPath, &NameEntry)| Some((path.clone(), self.body(path, entry)?));
        self.entries.par_iter().filter_map(body).collect()
    }

    fn body(&self, path: &ApiPath, entry: &NameEntry) -> Option<BodyFacts> {
        let NameEntry::Defined(definition) = entry else { return None };
        let is_plain =
            !definition.is_ambiguous && definition.context < BindingContext::TypeChecking;
        let is_spelled = !path.name().starts_with("__") && !path.as_str().contains('#');
        if !is_plain || !is_spelled || self.outline(path)?.is_stub {
            return None;
        }
        let scope = path.parent()?;
        let (fingerprint, target) = match &definition.kind {
            DefinitionKind::Function(function) => (
                function.code.fingerprint(&self.active_decorators(&scope, &function.decorators)),
                self.function_target(&scope, function),
            ),
            DefinitionKind::Class(class) => (
                class.code.fingerprint(&self.active_decorators(&scope, &class.decorators)),
                self.class_target(path, class),
            ),
            DefinitionKind::Variable { value: Some(Expr::Call(call)), .. } => {
                let (_, target, decorator) = self.wrapping(&scope, call)?;
                let is_alike = target.parent()?.is_module() == scope.is_module();
                let is_old_name =
                    is_alike && self.role(&scope, &decorator) == DecoratorRole::Deprecates;
                (None, is_old_name.then_some(target))
            }
            _ => return None,
        };
        // A private target is the wrapper's implementation, and no new name for it.
        let is_public = |new: &ApiPath| !new.name().starts_with('_') && !new.as_str().contains('#');
        let forwards_to = target.filter(|target| is_public(target) && target != path);
        (fingerprint.is_some() || forwards_to.is_some())
            .then_some(BodyFacts { fingerprint, forwards_to })
    }

    /// The names of the decorators that may change what using the definition does.
    fn active_decorators<'d>(&self, scope: &ApiPath, decorators: &'d [Expr]) -> Vec<&'d str> {
        let name = |decorator: &'d Expr| match self.role(scope, decorator) {
            DecoratorRole::Property => Some("property"),
            DecoratorRole::Deprecates if has_any(decorator.last_name(), &["property"]) => {
                Some("property")
            }
            DecoratorRole::Deprecates | DecoratorRole::DeprecatesPositions => None,
            _ => Some(decorator.last_name()).filter(|name| !has_any(name, &DESCRIPTIVE)),
        };
        decorators.iter().filter_map(name).collect()
    }

    /// The definition that a function or method only forwards to, if it can be called with the same
    /// arguments.
    fn function_target(&self, scope: &ApiPath, old: &FunctionOutline) -> Option<ApiPath> {
        let call = old.code.delegation.as_deref()?;
        let (target, own) = if scope.is_module() {
            (self.called_from_module(scope, old, call)?, &old.parameters[..])
        } else {
            let (receiver, own) = old.parameters.split_first()?;
            let name = call.callee.strip_prefix(&receiver.name)?.strip_prefix('.')?;
            (self.follow(&self.class_member(scope, name, 0)?, 0)?, own)
        };
        let home = target.parent().filter(|home| home.is_module() == scope.is_module())?;
        let decorators = self.active_decorators(scope, &old.decorators);
        let fits = match self.kind_at(&target)? {
            DefinitionKind::Function(new) => {
                let others = self.active_decorators(&home, &new.decorators);
                let shares = |name| decorators.contains(&name) == others.contains(&name);
                let receivers = usize::from(!home.is_module() && !others.contains(&"staticmethod"));
                let gives_nothing = || new.returned.is_empty() && !new.is_generator;
                decorators.iter().all(|name| others.contains(name))
                    && shares("property")
                    && !decorators.contains(&"staticmethod")
                    && (call.is_returned || gives_nothing())
                    && old.is_async == call.is_awaited
                    && match &call.arguments {
                        Some(passed) => {
                            !decorators.contains(&"property")
                                && passes_unchanged(own, passed, new.parameters.get(receivers..))
                        }
                        None => decorators.contains(&"property"),
                    }
            }
            DefinitionKind::Class(_) => {
                let constructor = self.constructor_parameters(&target);
                decorators.is_empty()
                    && call.is_returned
                    && !old.is_async
                    && passes_unchanged(own, call.arguments.as_ref()?, constructor)
            }
            _ => false,
        };
        fits.then_some(target)
    }

    pub(super) fn called_from_module(
        &self,
        module: &ApiPath,
        caller: &FunctionOutline,
        call: &Delegation,
    ) -> Option<ApiPath> {
        if let Some((level, from, name)) = &call.import {
            let is_package = self.outline(module)?.is_package;
            let from = absolute_module(module.as_str(), is_package, *level, from.clone());
            return self.attribute(&from, name, 0);
        }
        let head = call.callee.split('.').next()?;
        let is_parameter = caller.parameters.iter().any(|parameter| parameter.name == head);
        if is_parameter { None } else { self.resolve(module, &call.callee) }
    }

    /// The base of a class that adds nothing to it but a warning.
    fn class_target(&self, path: &ApiPath, class: &ClassOutline) -> Option<ApiPath> {
        let scope = path.parent()?;
        let [Expr::Name(base)] = &class.bases[..] else { return None };
        let base = self.resolve(&scope, base).filter(|base| self.class_at(base).is_some())?;
        let mut warns =
            class.decorators.iter().any(|d| self.role(&scope, d) == DecoratorRole::Deprecates);
        for (name, definition) in class.scope.iter().filter(|(name, _)| *name != "__doc__") {
            let DefinitionKind::Function(method) = &definition.kind else { return None };
            let call = method.code.delegation.as_deref()?;
            let inherited =
                if name == "__init__" { self.constructor_parameters(&base) } else { None };
            if !matches!(name.as_str(), "__init__" | "__init_subclass__")
                || call.callee.strip_prefix("super.") != Some(name)
                || !passes_unchanged(
                    method.parameters.get(1..)?,
                    call.arguments.as_ref()?,
                    inherited,
                )
            {
                return None;
            }
            let status = self.function(&path.child(name), method).status;
            warns |= matches!(status, Status::Deprecated(_));
        }
        let is_plain = class.metaclass.is_none()
            && self.active_decorators(&scope, &class.decorators).is_empty();
        (warns && is_plain).then_some(base)
    }

    fn constructor_parameters(&self, class: &ApiPath) -> Option<&[ParameterOutline]> {
        self.function_named(class, "self.__init__")?.1.parameters.get(1..)
    }
}

/// Whether a call that suits the `own` parameters means the same when made to the callee directly,
/// or else plainly fails there. `theirs` is `None` if the callee's parameters are unknown.
fn passes_unchanged(
    own: &[ParameterOutline],
    passed: &[(Passing, String)],
    theirs: Option<&[ParameterOutline]>,
) -> bool {
    let theirs = theirs.unwrap_or_default();
    let by_position = |at: usize| theirs.get(at).filter(|p| p.kind <= ParameterKind::Ordinary);
    let by_name = |name: &str| {
        let takes_name =
            |kind| matches!(kind, ParameterKind::Ordinary | ParameterKind::KeywordOnly);
        theirs.iter().find(|p| p.name == name && takes_name(p.kind))
    };
    let takes_any_keyword = theirs.iter().any(|p| p.kind == ParameterKind::DoubleStar);
    let is_kept = |(position, parameter): (usize, &ParameterOutline)| {
        let at = passed.iter().position(|(_, name)| *name == parameter.name)?;
        let other = match (&passed[at].0, parameter.kind) {
            (Passing::Star, ParameterKind::Star) => return Some(at == position),
            (Passing::DoubleStar, ParameterKind::DoubleStar) => return Some(true),
            (Passing::Position, kind) if kind <= ParameterKind::Ordinary && at == position => {
                let other = by_position(at)?;
                let is_taken = by_name(&parameter.name).is_some() || takes_any_keyword;
                Some(other).filter(|other| other.name == parameter.name || !is_taken)?
            }
            (Passing::Keyword(keyword), kind) if *keyword == parameter.name => {
                let keeps_place = by_position(position).is_some_and(|p| p.name == *keyword);
                if !keeps_place && kind != ParameterKind::KeywordOnly {
                    return None;
                }
                by_name(keyword)?
            }
            _ => return None,
        };
        Some(parameter.default.is_none() || parameter.default_text == other.default_text)
    };
    own.len() == passed.len() && own.iter().enumerate().all(|one| is_kept(one) == Some(true))
}
