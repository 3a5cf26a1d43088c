//! What one need comes to under one choice of releases.

use std::rc::Rc;

use text_size::TextRange;

use crate::lifecycle::{
    ApiPath, CallShape, Found, Kind, Lookup, Need, PythonFeature, Reached, Receiver, Symbols,
};
use crate::pins::series;
use crate::resolve::access::{Access, ClassOrigin, ModuleName, Owner};
use crate::resolve::arguments::{CallArguments, Passed};
use crate::resolve::aspect::Aspect;
use crate::resolve::binding::ArgumentValue;
use crate::resolve::breakage::{EntryPoint, Fault, SelfClass};
use crate::resolve::callee::{Callee, origin_of_instances};
use crate::resolve::problem::calling;
use crate::resolve::world::World;

/// The first Python that doesn't evaluate an annotation at once.
const LAZY_ANNOTATIONS: [u64; 2] = [3, 14];

pub(super) enum NeedOutcome {
    /// With the function that then runs, if that is known.
    Met(Option<EntryPoint>),
    Fails(ApiPath, Fault),
    Unknown,
}

/// `holder` is the module or the function that has the need, and `receiver` is its `self`.
pub(super) fn judge(
    world: &World,
    need: &Need,
    holder: &ApiPath,
    receiver: Option<&SelfClass>,
) -> NeedOutcome {
    match (need, receiver) {
        (Need::Annotation(_), _) if python(world) >= Some(LAZY_ANNOTATIONS) => {
            NeedOutcome::Met(None)
        }
        (Need::Import(path) | Need::Read(path) | Need::Annotation(path), _) => {
            match reach(world, path) {
                Reached::Found(..) => NeedOutcome::Met(None),
                Reached::Missing(part) => NeedOutcome::Fails(part, Fault::Missing),
                Reached::Unknown => NeedOutcome::Unknown,
            }
        }
        (Need::Call(path, shape), _) => match reach(world, path) {
            Reached::Found(found, class) => {
                call(world, &access_of(path, class), &found, shape, path.clone())
            }
            Reached::Missing(part) => NeedOutcome::Fails(part, Fault::Missing),
            Reached::Unknown => NeedOutcome::Unknown,
        },
        (Need::Method(name, shape), Some(receiver)) if receiver.is_exact => {
            method(world, receiver, 0, name, shape)
        }
        (Need::Super(name, shape), Some(receiver)) => {
            let (ancestry, own) = (world.ancestry(&receiver.class), holder.parent());
            match ancestry.iter().position(|(class, _)| Some(class) == own.as_ref()) {
                Some(at) => method(world, receiver, at + 1, name, shape),
                None => NeedOutcome::Unknown,
            }
        }
        (Need::Method(..) | Need::Super(..), _) => NeedOutcome::Unknown,
        (Need::Python(feature), _) => match python(world).map(|python| has(python, *feature)) {
            Some(true) => NeedOutcome::Met(None),
            Some(false) => NeedOutcome::Fails(ApiPath::new("builtins"), Fault::Feature(*feature)),
            None => NeedOutcome::Unknown,
        },
    }
}

fn python(world: &World) -> Option<[u64; 2]> {
    world.version(world.context.python()?.id).map(series)
}

fn has(python: [u64; 2], feature: PythonFeature) -> bool {
    match feature {
        PythonFeature::GenericBuiltins => python >= [3, 9],
        PythonFeature::UnionOperator => python >= [3, 10],
        PythonFeature::FindModule => python < [3, 12],
    }
}

/// Like [`Symbols::reach`], but a library may also lack the outermost module.
fn reach<'w>(world: &'w World, path: &ApiPath) -> Reached<'w> {
    match world.import(path.top_level()) {
        Lookup::Absent(_) => Reached::Missing(ApiPath::new(path.top_level())),
        _ => world.reach(path),
    }
}

/// The last look-up of a path. `class` is what it reads from, unless that is a module.
fn access_of(path: &ApiPath, class: Option<ApiPath>) -> Access {
    let owner = match class {
        Some(class) => Owner::Members {
            classes: Rc::new([class]),
            on_instance: false,
            origin: ClassOrigin::Exact,
        },
        None => {
            let spelled = path.module().into();
            Owner::Module(ModuleName { path: ApiPath::new(path.module()), spelled })
        }
    };
    Access { owner, name: path.name().into() }
}

fn call(
    world: &World,
    access: &Access,
    found: &Found,
    shape: &CallShape,
    subject: ApiPath,
) -> NeedOutcome {
    if calling(world, found).fails() {
        return NeedOutcome::Fails(subject, Fault::Raises);
    }
    let Some(callee) = Callee::new(world, access, found) else { return NeedOutcome::Met(None) };
    match mismatch(&callee, shape) {
        // The constructor may be inherited from a third library, which is then the one at fault.
        Some(fault) if callee.found.path.top_level() != subject.top_level() => {
            NeedOutcome::Fails(callee.found.path.clone(), fault)
        }
        Some(fault) => NeedOutcome::Fails(subject, fault),
        None => NeedOutcome::Met(entered(world, access, found)),
    }
}

/// A call of the method that comes first after `skipped` classes of the receiver's ancestry.
fn method(
    world: &World,
    receiver: &SelfClass,
    skipped: usize,
    name: &str,
    shape: &CallShape,
) -> NeedOutcome {
    let ancestry = world.ancestry(&receiver.class);
    if let Lookup::Absent(_) = world.member_in(&ancestry[skipped..], name, Receiver::Instance) {
        let is_foreign = |class: &&ApiPath| class.top_level() != receiver.class.top_level();
        return match ancestry[skipped..].iter().map(|(class, _)| class).find(is_foreign) {
            Some(base) => NeedOutcome::Fails(base.child(name), Fault::Missing),
            None => NeedOutcome::Unknown,
        };
    }
    // The class is an explicit argument of `__new__`.
    let callee =
        if name == "__new__" { None } else { Callee::method(world, &ancestry, skipped, name) };
    let Some(callee) = callee else { return NeedOutcome::Unknown };
    let path = callee.found.path.clone();
    match mismatch(&callee, shape) {
        Some(fault) => NeedOutcome::Fails(path, fault),
        None if callee.is_exact() => {
            NeedOutcome::Met(Some(EntryPoint::Call(path, Some(receiver.clone()))))
        }
        None => NeedOutcome::Met(None),
    }
}

/// Why the arguments don't bind, if they surely don't.
fn mismatch(callee: &Callee, shape: &CallShape) -> Option<Fault> {
    // Python's compiler takes many more, but a forged history must not fill the memory.
    let positional = (0..shape.positional.min(255)).map(|_| ArgumentValue::Unknown);
    let (mut arguments, range) = (CallArguments::implicit(positional), TextRange::default());
    for keyword in &shape.keywords {
        let passed = Passed { value: ArgumentValue::Unknown, range, value_range: range };
        arguments.set_keyword(keyword.as_str().into(), passed);
    }
    (arguments.has_more_positional, arguments.has_more_keywords) = (shape.is_open, shape.is_open);
    let mut aspects = callee.aspects(&arguments, range).into_iter().map(|(aspect, _)| aspect);
    match aspects.find(|aspect| callee.state(aspect, &arguments).fails())? {
        Aspect::Parameter(name) => Some(Fault::Keyword(name.to_string())),
        Aspect::Positional | Aspect::Repeated(_) => Some(Fault::TooManyPositional),
        Aspect::Omitted(name) => Some(Fault::Omitted(name.to_string())),
        Aspect::Name | Aspect::Call | Aspect::Value(..) => None,
    }
}

/// The function that surely runs when what `access` found is called.
pub(in crate::resolve) fn entered(
    world: &World,
    access: &Access,
    found: &Found,
) -> Option<EntryPoint> {
    // Without an exact signature, a wrapper or a patch may stand in for the function.
    let callee = Callee::new(world, access, found).filter(Callee::is_exact)?;
    let receiver = match (found.kind?, &access.owner) {
        (Kind::Class(_), _) if origin_of_instances(world, &found.path) != ClassOrigin::Exact => {
            return None;
        }
        (Kind::Class(_), _) => Some(SelfClass { class: found.path.clone(), is_exact: true }),
        (_, Owner::Members { classes, on_instance, origin }) => {
            let may_be_overridden = match origin {
                ClassOrigin::Exact | ClassOrigin::Inherited => false,
                ClassOrigin::Returned => !access.overriders(world).is_empty(),
                ClassOrigin::Derived | ClassOrigin::Declared => true,
            };
            match &classes[..] {
                _ if may_be_overridden => return None,
                [class] if *on_instance => {
                    Some(SelfClass { class: class.clone(), is_exact: access.is_exact() })
                }
                _ => None,
            }
        }
        _ => None,
    };
    Some(EntryPoint::Call(callee.found.path.clone(), receiver))
}
