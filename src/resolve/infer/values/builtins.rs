//! The functions of Python and of test runners that pass values on or detect features.

use std::rc::Rc;

use super::attributes::MemberLookup;
use super::operations::awaited;
use super::{hints, versions};
use crate::lifecycle::{Attribute, Kind, Literal, Lookup, Status, stdlib};
use crate::resolve::arguments::CallArguments;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::truth::{Truth, as_feature};
use crate::resolve::infer::value::{Value, WrapperKind};
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, Name};
use crate::resolve::{Access, Evaluator, Owner, idioms};

impl<'w> Evaluator<'w> {
    /// The result of a call that is recognised by the callee's last name, whichever module defines
    /// it. `None` for any other call.
    pub(super) fn idiom(
        &mut self,
        module: &'w SourceModule,
        name: &str,
        written: &[ArgumentTerm],
        arguments: &CallArguments<Value<'w>>,
    ) -> Option<Value<'w>> {
        if let Some(outcome) = idioms::runs_when(name) {
            let is_condition = |argument: &&ArgumentTerm| match &argument.kind {
                ArgumentKind::Keyword(keyword) => &**keyword == "condition",
                kind => *kind == ArgumentKind::Positional,
            };
            let runs = match written.iter().find(is_condition) {
                // The condition may be source code in a string.
                Some(condition) if self.value(module, condition.value).text().is_none() => {
                    self.holds(module, condition.value, outcome)
                }
                _ => Truth::Undecided(Taint::Any),
            };
            return Some(runs.into_value().wrapped(WrapperKind::TestMark));
        }
        if idioms::never_passes(name) {
            return Some(Value::Tainted(Taint::Any).wrapped(WrapperKind::TestMark));
        }
        let first = arguments.at(0)?;
        if idioms::reads_metadata(name) && first.taint().is_none() {
            let library = match first.text() {
                Some(text) => self.world.context.distribution(text),
                None if name == "distribution" => return None,
                None => None,
            };
            let text =
                library.map_or(Value::Tainted(Taint::Any), |library| self.version_text(library));
            return Some(if name == "version" {
                text
            } else {
                versions::parse(&text).unwrap_or(text)
            });
        }
        if idioms::parses_versions(name) { versions::parse(first) } else { None }
    }

    /// The result of calling one of Python's functions; `None` if it isn't modelled.
    pub(super) fn builtin(
        &mut self,
        dotted: &str,
        arguments: &CallArguments<Value<'w>>,
    ) -> Option<Value<'w>> {
        let name = dotted.strip_prefix("builtins.").unwrap_or(dotted);
        if name == "dict" {
            let is_literal = arguments.positional.is_empty() && !arguments.has_more_positional;
            return Some(if is_literal {
                Value::Dict(Rc::new(arguments.clone()))
            } else {
                Value::Plain("dict")
            });
        }
        let first = arguments.at(0)?;
        let mut element = |value: &Value<'w>| value.map_objects(|one| self.element(one));
        Some(match name {
            "hasattr" => match arguments.at(1)?.text() {
                Some(name) => self.has_attribute(first, &name.into()).into_value(),
                None => Value::Tainted(self.library_taint(first)?),
            },
            "all" | "any" => Value::Tainted(element(first).taint()?),
            "getattr" => {
                self.attribute_or(first, &arguments.at(1)?.text()?.into(), arguments.at(2))
            }
            "callable" if first.taint().is_some() || matches!(first, Value::Api(_)) => {
                self.truth(first).into_value()
            }
            "dir" | "vars" => Value::Tainted(self.library_taint(first)?),
            "inspect.signature" | "inspect.getfullargspec" | "inspect.getargspec" => {
                Value::Tainted(self.library_taint(first).unwrap_or(Taint::Any))
            }
            "importlib.util.find_spec" | "pkgutil.find_loader" => match first.text() {
                Some(dotted) => self.find_spec(dotted)?,
                None => Value::Tainted(Taint::Any),
            },
            "importlib.metadata.distribution" | "importlib.metadata.metadata" => {
                Value::Tainted(Taint::Any)
            }
            "int" => to_integer(first).unwrap_or(Value::Plain("int")),
            "str" => versions::as_text(first).unwrap_or(Value::Plain("str")),
            "len" => Value::Plain("int"),
            "range" => Value::Plain("int").wrapped(WrapperKind::Sequence),
            "bool" => self.truth(first).into_value(),
            "map" if *first == Value::External("builtins.int".into()) => Value::List(
                versions::parts(arguments.at(1)?)?.iter().map(to_integer).collect::<Option<_>>()?,
            ),
            "tuple" | "list" if first.taint().is_some() => Value::Tuple(versions::parts(first)?),
            "tuple" | "list" | "sorted" | "reversed" | "iter" => match element(first) {
                Value::Unknown if name == "list" || name == "sorted" => Value::Plain("list"),
                item => item.wrapped(WrapperKind::Sequence),
            },
            "next" | "random.choice" if arguments.positional.len() == 1 => element(first),
            "typing.TypeVar" => {
                hints::instance_of(&arguments.keyword("bound")?.value).wrapped(WrapperKind::Hint)
            }
            "typing.NewType" => hints::instance_of(arguments.at(1)?).wrapped(WrapperKind::Hint),
            "enumerate" => Value::Tuple([Value::Plain("int"), element(first)].into())
                .wrapped(WrapperKind::Iterable),
            "zip" if arguments.is_complete() => {
                Value::Tuple(arguments.positional.iter().map(|one| element(&one.value)).collect())
                    .wrapped(WrapperKind::Iterable)
            }
            "type" if arguments.positional.len() == 1 => first.map_objects(hints::class_of),
            "copy.copy" | "copy.deepcopy" => first.generalized(),

            "contextlib.closing" | "contextlib.nullcontext" => {
                first.clone().wrapped(WrapperKind::ContextManager)
            }
            "asyncio.run" => first.map_objects(awaited),
            _ if name.strip_suffix(".cast").is_some_and(idioms::is_typing_module) => {
                self.with_contradictions(hints::instance_of(first), arguments.at(1)?)
            }
            _ => return None,
        })
    }

    /// The result of a method of a string or of a dictionary; `None` for any other.
    pub(super) fn builtin_method(
        &mut self,
        module: &'w SourceModule,
        object: &Value<'w>,
        name: &str,
        written: &[ArgumentTerm],
    ) -> Option<Value<'w>> {
        if let Some(Value::Constant(Literal::Str(text), Some(taint))) = versions::as_text(object) {
            let arguments = self.arguments(module, written);
            let result =
                versions::text_method(&text, &taint, name, &arguments.values().collect::<Vec<_>>());
            return Some(result.unwrap_or(Value::Tainted(taint)));
        }
        let keeps_text = matches!(name, "strip" | "lstrip" | "rstrip" | "lower" | "upper");
        if keeps_text && object.builtin_class() == Some("str") {
            return Some(Value::Plain("str"));
        }
        let item = match object {
            Value::Wrapped(WrapperKind::Mapping, item) => Value::clone(item),
            Value::Dict(entries) if entries.is_complete() && !entries.keywords.is_empty() => {
                Value::union(entries.values().map(Value::generalized))
            }
            _ => return None,
        };
        Some(match name {
            "values" => item.wrapped(WrapperKind::Iterable),
            "items" => Value::Tuple([Value::Unknown, item].into()).wrapped(WrapperKind::Iterable),
            "get" => Value::union([
                item,
                written.get(1).map_or(Value::NONE, |default| self.value(module, default.value)),
            ]),
            _ => return None,
        })
    }

    /// The taint that a test of this object has: the library to which the object belongs, if any.
    pub(in crate::resolve) fn library_taint(&self, value: &Value) -> Option<Taint> {
        let path = match value {
            Value::Module(module) => &module.path,
            Value::Instance(class, _) | Value::SomeClass(class) => class,
            Value::Api(api) | Value::Missing(api) => {
                return Some(self.taint_of_access(&api.access));
            }
            _ => return None,
        };
        Some(Taint::Library(self.world.context.library_of(path)?.id))
    }

    /// The taint that a test for this name has: the owner's library, or else the name itself.
    pub(in crate::resolve) fn taint_of_access(&self, access: &Access) -> Taint {
        let library = match &access.owner {
            Owner::Module(module) | Owner::Package(module) => {
                self.world.context.library_of(&module.path)
            }
            Owner::SearchPath => self.world.context.library_named(&access.name),
            Owner::Members { classes, .. } => {
                classes.iter().find_map(|class| self.world.context.library_of(class))
            }
        };
        library.map_or_else(|| Taint::name(&access.name), |library| Taint::Library(library.id))
    }

    /// `hasattr(object, name)`
    fn has_attribute(&mut self, object: &Value<'w>, name: &Name) -> Truth {
        let unsure = || Truth::Undecided(Taint::name(name));
        let truths = object.objects().map(|one| {
            let MemberLookup::Library { access, lookup, .. } = self.member(one, name) else {
                return unsure();
            };
            let taint = self.taint_of_access(&access);
            let is_member = matches!(access.owner, Owner::Members { .. });
            match lookup {
                Lookup::Found(found) => match found.kind {
                    _ if *found.status == Status::Uncertain => Truth::Undecided(taint),
                    None | Some(Kind::Attribute(Attribute { only_on_instances: true, .. }))
                        if is_member =>
                    {
                        Truth::Undecided(taint)
                    }
                    _ => Truth::Known(true, taint),
                },
                // A name that no Python has is a test for some tool or other interpreter.
                Lookup::Absent(_) if access.is_standard() && !self.exists_elsewhere(&access) => {
                    unsure()
                }
                Lookup::Absent(_) if !is_member => Truth::Known(false, taint),
                Lookup::Absent(_) | Lookup::Unlisted if is_member => {
                    // A name that no release has is a test for some other class.
                    if self.exists_elsewhere(&access) {
                        Truth::Known(false, taint)
                    } else {
                        unsure()
                    }
                }
                _ if is_member => unsure(),
                _ => Truth::Undecided(taint),
            }
        });
        truths.reduce(|all, one| if all == one { all } else { unsure() }).unwrap_or_else(unsure)
    }

    /// `getattr(object, name, default)`
    fn attribute_or(
        &mut self,
        object: &Value<'w>,
        name: &Name,
        default: Option<&Value<'w>>,
    ) -> Value<'w> {
        let value = object.map_objects(|one| self.attribute(one, name));
        match (self.has_attribute(object, name), default) {
            (Truth::Known(true, taint), Some(_)) => as_feature(value, taint),
            (Truth::Known(false, taint), Some(default)) => default.clone().tainted_by(&taint),
            (Truth::Undecided(taint), Some(_)) if value.taint().is_none() => Value::Tainted(taint),
            _ => value,
        }
    }

    /// `importlib.util.find_spec(dotted)`. The module itself stands for its spec.
    fn find_spec(&mut self, dotted: &str) -> Option<Value<'w>> {
        let mut parts = dotted.split('.');
        let mut module = self.external(parts.next()?);
        let taint = self.library_taint(&module)?;
        if stdlib::is_within_module(dotted) {
            return Some(Value::Tainted(taint));
        }
        for part in parts {
            let member = self.submodule(&module, &part.into());
            module = match self.value_of(member) {
                Value::Never => return Some(Value::NONE.tainted_by(&taint)),
                found @ Value::Module(_) => found,
                _ => return Some(Value::Tainted(taint)),
            };
        }
        Some(module)
    }
}

fn to_integer<'w>(value: &Value<'w>) -> Option<Value<'w>> {
    let number = value.integer().or_else(|| value.text()?.parse().ok())?;
    Some(Value::Constant(Literal::Int(number), value.taint()))
}
