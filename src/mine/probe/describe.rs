//! Combines what the reader and the probe each know about one object.

use super::definition_paths::DefinitionPaths;
use super::report::{ProbedBinding, ProbedClass, ProbedFunction};
use crate::lifecycle::{
    ApiPath, Class, Function, Kind, MethodBinding, Parameter, Signature, Status, Surface, Symbol,
    Symbols, Trigger, stdlib,
};
use crate::mine::messages;
use crate::syntax::ParameterKind;

pub(super) fn function(read: &Surface, home: &ApiPath, probed: &ProbedFunction) -> Symbol {
    let read_at = |path: &ApiPath| match read.symbol(path)? {
        Symbol { kind: Kind::Function(function), status } if function.signature.is_some() => {
            Some((function.clone(), status.clone()))
        }
        _ => None,
    };
    let is_bound = probed.binding == ProbedBinding::Bound;
    let elsewhere = || {
        let (mut function, status) = read_at(probed.path.as_ref()?)?;
        if is_bound {
            function.bind();
        } else {
            function.signature.as_mut()?.give_up_exactness();
        }
        Some((function, status))
    };
    let (mut function, mut status) = read_at(home).or_else(elsewhere).unwrap_or_else(|| {
        let status = read.symbol(home).map(|symbol| symbol.status.clone());
        (Function::default(), status.unwrap_or_default())
    });
    function.binding = match probed.binding {
        ProbedBinding::Instance => MethodBinding::Instance,
        ProbedBinding::Class => MethodBinding::Class,
        ProbedBinding::Static | ProbedBinding::Bound => MethodBinding::Static,
    };
    let mut seen = signature(probed);
    if is_bound && let Some(seen) = &mut seen {
        seen.drop_receiver();
    }
    match (&mut function.signature, seen) {
        (Some(known), Some(seen)) => reconcile(known, seen),
        (known, seen) => *known = known.take().or(seen),
    }
    if let Some(message) = &probed.deprecation
        && status.notice().is_none_or(|notice| notice.replacement.is_none())
        && !matches!(status, Status::Tombstone(_))
    {
        status = Status::Deprecated(messages::notice(Trigger::Call, message, home.name()));
    }
    Symbol { kind: Kind::Function(function), status }
}

fn reconcile(known: &mut Signature, seen: Signature) {
    let is_shapeless = seen.has(ParameterKind::Star) && seen.has(ParameterKind::DoubleStar);
    let same_shape = |a: &Parameter, b: &Parameter| a.name == b.name && a.kind == b.kind;
    let is_all_known =
        seen.parameters.iter().all(|p| known.parameters.iter().any(|k| same_shape(k, p)));
    // A generated wrapper may supply an argument that the `def` requires.
    let is_supplied = |p: &Parameter| {
        p.default.is_none() && !p.is_variadic() && seen.parameter(&p.name).is_none()
    };
    if seen.is_exact && is_all_known && !known.parameters.iter().any(is_supplied) {
        // The function is not wrapped after all, whatever its decorators looked like.
        known.is_exact |= !is_shapeless || known.parameters.len() == seen.parameters.len();
        // One overload of a stub may require what the function doesn't.
        for parameter in known.parameters.iter_mut().filter(|p| p.default.is_none()) {
            parameter.default = seen.parameter(&parameter.name).and_then(|p| p.default.clone());
        }
    } else if seen.is_exact && !is_shapeless {
        *known = seen;
    } else {
        for parameter in seen.parameters.iter().filter(|p| !p.is_variadic() && p.default.is_some())
        {
            known.accept_keyword(&parameter.name);
        }
    }
}

pub(super) fn signature(probed: &ProbedFunction) -> Option<Signature> {
    let parameter = |(name, kind, default): &(String, String, Option<String>)| {
        let kind = match kind.as_str() {
            "POSITIONAL_ONLY" => ParameterKind::PositionalOnly,
            "VAR_POSITIONAL" => ParameterKind::Star,
            "KEYWORD_ONLY" => ParameterKind::KeywordOnly,
            "VAR_KEYWORD" => ParameterKind::DoubleStar,
            _ => ParameterKind::Ordinary,
        };
        let short = |text: &String| if text.len() <= 32 { text.clone() } else { "...".to_owned() };
        Parameter::new(name, kind, default.as_ref().map(short))
    };
    let parameters = probed.parameters.as_ref()?.iter().map(parameter).collect();
    Some(Signature { parameters, is_exact: probed.is_exact, forward: None })
}

/// Describes a class. `is_unread` says that the reader saw at most a declaration of it.
pub(super) fn class(
    read: Option<&Symbol>,
    is_unread: bool,
    probed: &ProbedClass,
    definition_paths: &DefinitionPaths,
    surface: &Surface,
) -> Symbol {
    let known = match read.map(|symbol| &symbol.kind) {
        Some(Kind::Class(class)) => Some(class),
        _ => None,
    };
    let is_foreign = |path: &ApiPath| {
        surface.symbol(&ApiPath::new(path.module())).is_none()
            && !stdlib::is_module(path.top_level())
    };
    let base = |id: &usize| {
        let seen = definition_paths.of(*id).cloned().unwrap_or_else(|| ApiPath::new("?:?"));
        // The path that the source uses is the one that works across the other library's releases.
        let mut written =
            known.iter().flat_map(|class| &class.bases).filter(|path| is_foreign(path));
        let same = written.find(|path| path.name() == seen.name() && is_foreign(&seen));
        same.cloned().unwrap_or(seen)
    };
    let has = |name: &str| probed.members.contains_key(name);
    let was_unseen = known.is_none() || is_unread;
    let class = Class {
        bases: probed.bases.iter().map(base).collect(),
        metaclass: probed
            .metaclass
            .and_then(|id| definition_paths.of(id))
            .filter(|m| m.name() != "type")
            .cloned(),
        has_open_instances: known.is_some_and(|class| class.has_open_instances)
            || has("__getattr__")
            || was_unseen
                && (has("__dict__") || has("__init__") && !has("__slots__") && has("__module__")),
        ..Class::default()
    };
    Symbol { kind: Kind::Class(class), status: read.map(|s| s.status.clone()).unwrap_or_default() }
}
