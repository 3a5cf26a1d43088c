//! The reason why a use that has no problem is still not known to work.

use std::rc::Rc;

use text_size::TextRange;

use crate::lifecycle::{Found, Lookup, Status, stdlib};
use crate::resolve::callee::Callee;
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::summary::{ArgumentTerm, TermId, Use};
use crate::resolve::{Access, Aspect, Evaluator, Owner, Reason, UseState, World};

/// Why a lookup in a library is not known to succeed.
pub(super) fn gap_in(world: &World, access: &Access, lookup: &Lookup) -> Option<Reason> {
    match (lookup, &access.owner) {
        (Lookup::Found(found), _) if *found.status == Status::Uncertain => Some(Reason::Platform),
        (Lookup::Found(Found { kind: None, path, .. }), Owner::Module(parent))
            if path.is_module() && !stdlib::is_module(path.top_level()) =>
        {
            Some(Reason::UnknownModule(format!("{}.{}", parent.spelled, access.name)))
        }
        (Lookup::Found(_), _) | (_, Owner::SearchPath) => None,
        (Lookup::Absent(_), _) => Some(Reason::SetElsewhere),
        // Python gives these to every module and object.
        _ if access.name.starts_with("__") => Some(Reason::NotFromLibrary),
        (_, Owner::Module(module) | Owner::Package(module)) => {
            let is_dropped = matches!(world.import(&module.spelled), Lookup::Absent(_));
            Some(if is_dropped {
                Reason::FollowsFailure
            } else {
                Reason::UnknownModule(module.spelled.to_string())
            })
        }
        (_, Owner::Members { classes, .. }) if classes.is_empty() => Some(Reason::NotFromLibrary),
        (_, Owner::Members { .. }) => Some(Reason::OpenClass),
    }
}

/// Why no library judges what is done with an object.
fn gap_outside_libraries(world: &World, object: &Value) -> Reason {
    let Some(first) = object.objects().next() else {
        return if *object == Value::Never {
            Reason::FollowsFailure
        } else {
            Reason::UnknownObject
        };
    };
    match first {
        Value::External(dotted) => match dotted.split('.').next().unwrap_or_default() {
            "builtins" if !dotted.split('.').nth(1).is_some_and(stdlib::is_builtin) => {
                Reason::UnknownObject
            }
            top if stdlib::is_module(top) && world.context.python().is_none() => {
                Reason::UnknownPython
            }
            top if stdlib::is_module(top) => Reason::NotFromLibrary,
            top => Reason::NoData(top.to_owned()),
        },
        Value::Unknown | Value::Tainted(_) | Value::Missing(_) => Reason::UnknownObject,
        _ if object.objects().count() > 1 => Reason::OtherAlternative,
        Value::Instance(..) | Value::SomeClass(_) | Value::Api(_) => Reason::InexactSignature,
        _ => Reason::NotFromLibrary,
    }
}

impl Evaluator<'_> {
    /// Why a look-up is not known to succeed, if it isn't. Its accesses to libraries are added to
    /// `accesses`.
    pub(super) fn gap_in_lookup(
        &mut self,
        term: TermId,
        accesses: &mut Vec<Rc<Access>>,
    ) -> Option<Reason> {
        let file = self.world.context.file();
        let Some((owner, _)) = file.summary.underlying(term).lookup() else {
            let value = self.value(file, term);
            match self.with_history(value) {
                Value::Api(api) => accesses.push(api.access.clone()),
                Value::Module(_) => {}
                other => return Some(gap_outside_libraries(self.world, &other)),
            }
            return None;
        };
        let members = self.judged_members(file, file.summary.underlying(term));
        let mut gaps = Vec::new();
        for member in &members {
            if let MemberLookup::Library { access, lookup, .. } = member {
                accesses.push(access.clone());
                gaps.extend(gap_in(self.world, access, lookup));
            }
        }
        if accesses.is_empty() {
            // The owner may be a shared namespace, in which a library starts at this name.
            let is_library = matches!(self.value(file, term), Value::Module(_) | Value::Api(_));
            let owner = self.operand(file, owner);
            return (!is_library).then(|| gap_outside_libraries(self.world, &owner));
        }
        let is_mixed = !gaps.is_empty() && gaps.len() < members.len();
        if is_mixed { Some(Reason::OtherAlternative) } else { gaps.pop() }
    }

    /// The parts of a call that are not known to work. The callee's accesses to libraries are added
    /// to `accesses`.
    pub(super) fn gaps_in_call(
        &mut self,
        used: &Use,
        callee: TermId,
        written: &[ArgumentTerm],
        accesses: &mut Vec<Rc<Access>>,
    ) -> Vec<(TextRange, Reason)> {
        let (file, range) = (self.world.context.file(), used.range);
        let function = self.value(file, callee);
        let function = self.judged_callee(file, callee, function, written);
        let apis: Vec<_> = function.objects().filter_map(|one| self.called_api(one)).collect();
        if apis.is_empty() {
            return vec![(range, gap_outside_libraries(self.world, &function))];
        }
        let arguments = self.argument_values(file, used, written);
        let (name, mut gaps) = (range, Vec::new());
        for api in &apis {
            let callee =
                api.found.as_ref().and_then(|one| Callee::new(self.world, &api.access, one));
            let Some(callee) = callee.filter(|callee| callee.function.signature.is_some()) else {
                gaps.push((range, Reason::InexactSignature));
                continue;
            };
            let has_alternatives = function.objects().count() > 1;
            let may_be_subclass = api.access.origin().may_be_library_subclass();
            let mut faults = Vec::new();
            for (aspect, range) in callee.aspects(&arguments, range) {
                let state = callee.state(&aspect, &arguments);
                if aspect.follows_from(faults.iter().map(|(aspect, state)| (aspect, state))) {
                    continue;
                }
                if state.warns() || state.fails() {
                    faults.push((aspect.clone(), state.clone()));
                }
                let reason = match (state, &aspect) {
                    (UseState::Warns(_) | UseState::Fails(_), _) if has_alternatives => {
                        Reason::OtherAlternative
                    }
                    (UseState::Fails(_), _) if may_be_subclass => Reason::OtherAlternative,
                    // The aspect works, or it or the whole call has a finding.
                    (UseState::Works | UseState::Warns(_) | UseState::Fails(_), _) => continue,
                    (UseState::Varies, _) => Reason::Platform,
                    (UseState::Unknown, Aspect::Value(name, _)) if callee.has_choices(name) => {
                        Reason::UnknownValues
                    }
                    (UseState::Unknown, Aspect::Value(..)) => continue,
                    (UseState::Unknown, Aspect::Omitted(_)) if !arguments.is_complete() => continue,
                    (UseState::Unknown, Aspect::Parameter(_)) if callee.takes_any_keyword() => {
                        Reason::OpenKeywords
                    }
                    (UseState::Unknown, Aspect::Positional) => {
                        gaps.push((name, Reason::InexactSignature));
                        continue;
                    }
                    (UseState::Unknown, _) => Reason::InexactSignature,
                };
                gaps.push((range, reason));
            }
        }
        accesses.extend(apis.iter().map(|api| api.access.clone()));
        gaps
    }
}
