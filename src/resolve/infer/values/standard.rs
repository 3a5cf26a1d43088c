//! Python's standard library, as a library with a history.
//!
//! Its modules and most of its classes are values like any library's. Its functions, its variables
//! and the classes that annotations use stay `Value::External`, since inference knows many of them
//! by name. Their history is looked up when they are judged, or when their name says nothing.

use std::rc::Rc;

use pep440_rs::Version;

use super::attributes::MemberLookup;
use crate::lifecycle::{ApiPath, Found, Kind, Lookup, stdlib};
use crate::resolve::access::{ClassOrigin, ModuleName};
use crate::resolve::arguments::CallArguments;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::value::{Api, Value};
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, Name, Term, TermId};
use crate::resolve::{Access, Evaluator, Owner, idioms};

/// If the version of Python isn't known, it may be 3.x for any of these.
const PYTHON_MINORS: std::ops::RangeInclusive<u64> = 7..=15;

impl<'w> Evaluator<'w> {
    /// `sys.version_info`
    pub(super) fn version_info(&self) -> Value<'w> {
        let mut versions = self.world.python_versions();
        if versions.is_empty() {
            versions.extend(PYTHON_MINORS.map(|minor| Version::new([3, minor])));
        }
        Value::union(versions.into_iter().map(|one| Value::Version(Rc::new(one), Taint::Python)))
    }

    /// The value of a name in one of Python's modules. It keeps its meaning where this Python lacks
    /// it, so that annotations and the code after a finding are still understood.
    pub(super) fn standard_value(
        &mut self,
        module: &ModuleName,
        access: &Rc<Access>,
        lookup: Lookup<'w>,
        receiver: Value<'w>,
    ) -> Value<'w> {
        match lookup.found() {
            Some(Found { kind: Some(Kind::Module(_)), path, .. }) => {
                let spelled = [&module.spelled, ".", &access.name].concat().into();
                Value::Module(ModuleName { path, spelled })
            }
            Some(found @ Found { kind: Some(Kind::Class(_)), .. })
                if !idioms::has_hint_classes(&module.spelled) =>
            {
                Value::Api(Rc::new(Api { access: access.clone(), found: Some(found), receiver }))
            }
            _ => self.external_attribute(&module.spelled, &access.name),
        }
    }

    /// The function or class that Python's history has under a dotted name.
    fn standard_api(&mut self, dotted: &str) -> Option<Rc<Api<'w>>> {
        if !stdlib::is_within_module(dotted) {
            return None;
        }
        let access = Rc::new(Access::named(self.world, dotted)?);
        let Owner::Module(module) = &access.owner else { return None };
        let receiver = Value::Module(module.clone());
        let found = self.look_up(&access).found()?;
        Some(Rc::new(Api { access, found: Some(found), receiver }))
    }

    /// A value with Python's functions and classes as its history has them.
    pub(in crate::resolve) fn with_history(&mut self, value: Value<'w>) -> Value<'w> {
        if !value.alternatives().iter().any(|one| matches!(one, Value::External(_))) {
            return value;
        }
        Value::union(value.alternatives().iter().map(|one| match one {
            Value::External(dotted) => self.standard_api(dotted).map_or(one.clone(), Value::Api),
            _ => one.clone(),
        }))
    }

    /// What a call runs, for judging its arguments. `function` is the value of the term `callee`.
    pub(in crate::resolve) fn judged_callee(
        &mut self,
        module: &'w SourceModule,
        callee: TermId,
        function: Value<'w>,
        written: &[ArgumentTerm],
    ) -> Value<'w> {
        let is_keyword = |one: &ArgumentTerm| matches!(one.kind, ArgumentKind::Keyword(_));
        let term = module.summary.underlying(callee);
        match (term, self.builtin_member(module, term)) {
            (Term::Attribute { .. }, Some(member)) => self.value_of(member),
            // Built-in functions are called everywhere, and only their keywords have changed.
            (Term::Builtin(_), _) if !written.iter().any(is_keyword) => function,
            _ => self.with_history(function),
        }
    }

    /// The result of calling one of Python's functions that inference doesn't know by name.
    pub(super) fn standard_result(
        &mut self,
        dotted: &str,
        arguments: &CallArguments<Value<'w>>,
    ) -> Value<'w> {
        if dotted.starts_with("builtins.") || dotted.starts_with("typing.") {
            return Value::Unknown;
        }
        match self.standard_api(dotted) {
            Some(api) => self.call_library(&api, arguments),
            None => Value::Unknown,
        }
    }

    /// Like [`Self::members`], and also for built-in names and the members of built-in classes.
    pub(in crate::resolve) fn judged_members(
        &mut self,
        module: &'w SourceModule,
        term: &'w Term,
    ) -> Vec<MemberLookup<'w>> {
        match self.builtin_member(module, term) {
            Some(member) => vec![member],
            None => self.members(module, term),
        }
    }

    /// The look-up of a built-in name, or of a member that some Python gives a built-in class.
    fn builtin_member(
        &mut self,
        module: &'w SourceModule,
        term: &'w Term,
    ) -> Option<MemberLookup<'w>> {
        self.world.context.python()?;
        let (object, name) = match term {
            Term::Builtin(name) if idioms::is_newer_builtin(name) => {
                return self.builtin_name(name);
            }
            Term::Attribute { object, name } => (self.value(module, *object), name),
            _ => return None,
        };
        let mut classes = object.objects().map(|one| match one {
            Value::External(dotted) => Some((dotted.strip_prefix("builtins.")?, false)),
            _ => Some((one.builtin_class()?, true)),
        });
        let first = classes.next()??;
        if !classes.all(|other| other == Some(first)) {
            return None;
        }
        let (class, on_instance) = (ApiPath::new(["builtins:", first.0].concat()), first.1);
        if stdlib::class_has(class.as_str(), name) != Some(true) {
            return None;
        }
        // An annotation may be all that names the class, and a set is taken for a list.
        let origin = ClassOrigin::Declared;
        let owner = Owner::Members { classes: Rc::new([class]), on_instance, origin };
        Some(self.library_member(owner, name, &object))
    }

    fn builtin_name(&mut self, name: &Name) -> Option<MemberLookup<'w>> {
        let builtins @ Value::Module(_) = self.external("builtins") else { return None };
        Some(self.member(&builtins, name))
    }
}
