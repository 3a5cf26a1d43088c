//! The functions of Python and of test runners that pass values on or detect features.

use std::rc::Rc;

use super::attributes::Member;
use super::conditions::Truth;
use super::value::{Subject, Value, Wrapper};
use super::{Evaluator, hints, versions};
use crate::lifecycle::{Attribute, Kind, Literal, Lookup, Status};
use crate::resolve::arguments::Arguments;
use crate::resolve::context::Module;
use crate::resolve::summary::{Argument, ArgumentKind, Name};
use crate::resolve::{Access, Owner, idioms};

impl<'w> Evaluator<'w> {
    /// A call that is recognised by the callee's last name, wherever that comes from.
    pub(super) fn idiom(
        &mut self,
        module: &'w Module,
        name: &str,
        written: &[Argument],
        arguments: &Arguments<Value<'w>>,
    ) -> Option<Value<'w>> {
        if let Some(outcome) = idioms::runs_when(name) {
            let is_condition = |argument: &&Argument| match &argument.kind {
                ArgumentKind::Keyword(keyword) => &**keyword == "condition",
                kind => *kind == ArgumentKind::Positional,
            };
            let runs = match written.iter().find(is_condition) {
                // The condition may be source code in a string.
                Some(condition) if self.value(module, condition.value).text().is_none() => {
                    self.holds(module, condition.value, outcome)
                }
                _ => Truth::Doubtful(Subject::Any),
            };
            return Some(runs.into_value().wrapped(Wrapper::TestMark));
        }
        if idioms::NEVER_PASSES.contains(&name) {
            return Some(Value::Doubt(Subject::Any).wrapped(Wrapper::TestMark));
        }
        let first = arguments.at(0)?;
        if idioms::reads_metadata(name) && first.subject().is_none() {
            let library = match first.text() {
                Some(text) => self.world.context.distribution(text),
                None if name == "distribution" => return None,
                None => None,
            };
            let text =
                library.map_or(Value::Doubt(Subject::Any), |library| self.version_text(library));
            return Some(if name == "version" {
                text
            } else {
                versions::parse(&text).unwrap_or(text)
            });
        }
        idioms::parses_versions(name).then(|| versions::parse(first))?
    }

    pub(super) fn builtin(
        &mut self,
        dotted: &str,
        arguments: &Arguments<Value<'w>>,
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
        let mut element = |value: &Value<'w>| value.each(|one| self.element(one));
        Some(match name {
            "hasattr" => match arguments.at(1)?.text() {
                Some(name) => self.has_attribute(first, &name.into()).into_value(),
                None => Value::Doubt(self.library_behind(first)?),
            },
            "all" | "any" => Value::Doubt(element(first).subject()?),
            "getattr" => {
                self.attribute_or(first, &arguments.at(1)?.text()?.into(), arguments.at(2))
            }
            "callable" if first.subject().is_some() || matches!(first, Value::Api(_)) => {
                self.truth(first).into_value()
            }
            "dir" | "vars" => Value::Doubt(self.library_behind(first)?),
            "inspect.signature" | "inspect.getfullargspec" | "inspect.getargspec" => {
                Value::Doubt(self.library_behind(first).unwrap_or(Subject::Any))
            }
            "importlib.util.find_spec" | "pkgutil.find_loader" => match first.text() {
                Some(dotted) => self.find_spec(dotted)?,
                None => Value::Doubt(Subject::Any),
            },
            "importlib.metadata.distribution" | "importlib.metadata.metadata" => {
                Value::Doubt(Subject::Any)
            }
            "int" => to_integer(first).unwrap_or(Value::Plain("int")),
            "str" => versions::as_text(first).unwrap_or(Value::Plain("str")),
            "len" => Value::Plain("int"),
            "range" => Value::Plain("int").wrapped(Wrapper::Sequence),
            "bool" => self.truth(first).into_value(),
            "map" if *first == Value::External("builtins.int".into()) => Value::List(
                versions::parts(arguments.at(1)?)?.iter().map(to_integer).collect::<Option<_>>()?,
            ),
            "tuple" | "list" if first.subject().is_some() => Value::Tuple(versions::parts(first)?),
            "tuple" | "list" | "sorted" | "reversed" | "iter" => match element(first) {
                Value::Unknown if name == "list" || name == "sorted" => Value::Plain("list"),
                item => item.wrapped(Wrapper::Sequence),
            },
            "next" | "random.choice" if arguments.positional.len() == 1 => element(first),
            "typing.TypeVar" => {
                hints::instance_of(&arguments.keyword("bound")?.value).wrapped(Wrapper::Hint)
            }
            "typing.NewType" => hints::instance_of(arguments.at(1)?).wrapped(Wrapper::Hint),
            "enumerate" => Value::Tuple([Value::Plain("int"), element(first)].into())
                .wrapped(Wrapper::Iterable),
            "zip" if arguments.is_complete() => {
                Value::Tuple(arguments.positional.iter().map(|one| element(&one.value)).collect())
                    .wrapped(Wrapper::Iterable)
            }
            "type" if arguments.positional.len() == 1 => first.each(hints::class_of),
            "copy.copy" | "copy.deepcopy" => first.loosened(),
            "typing.cast" | "typing_extensions.cast" => {
                self.with_contradictions(hints::instance_of(first), arguments.at(1)?)
            }
            "contextlib.closing" | "contextlib.nullcontext" => {
                first.clone().wrapped(Wrapper::ContextManager)
            }
            "asyncio.run" => first.each(super::operations::awaited),
            _ => return None,
        })
    }

    pub(super) fn builtin_method(
        &mut self,
        module: &'w Module,
        object: &Value<'w>,
        name: &str,
        written: &[Argument],
    ) -> Option<Value<'w>> {
        if let Some(Value::Constant(Literal::Str(text), Some(subject))) = versions::as_text(object)
        {
            let arguments = self.arguments(module, written);
            let result = versions::text_method(
                &text,
                &subject,
                name,
                &arguments.values().collect::<Vec<_>>(),
            );
            return Some(result.unwrap_or(Value::Doubt(subject)));
        }
        let item = match object {
            Value::Wrapped(Wrapper::Mapping, item) => Value::clone(item),
            Value::Dict(entries) if entries.is_complete() && !entries.keywords.is_empty() => {
                Value::union(entries.values().map(Value::loosened))
            }
            _ => return None,
        };
        Some(match name {
            "values" => item.wrapped(Wrapper::Iterable),
            "items" => Value::Tuple([Value::Unknown, item].into()).wrapped(Wrapper::Iterable),
            "get" => Value::union([
                item,
                written.get(1).map_or(Value::NONE, |default| self.value(module, default.value)),
            ]),
            _ => return None,
        })
    }

    /// The library to which an object belongs, as the subject of a test of that object.
    pub(super) fn library_behind(&self, value: &Value) -> Option<Subject> {
        let path = match value {
            Value::Module(module) => &module.path,
            Value::Instance(class, _) | Value::SomeClass(class) => class,
            Value::Api(api) | Value::Missing(api) => return Some(self.subject_of(&api.access)),
            _ => return None,
        };
        Some(Subject::Library(self.world.context.library_of(path)?.id))
    }

    pub(super) fn subject_of(&self, access: &Access) -> Subject {
        let library = match &access.owner {
            Owner::Module(module) | Owner::Package(module) => {
                self.world.context.library_of(&module.path)
            }
            Owner::SearchPath => self.world.context.library_named(&access.name),
            Owner::Members { classes, .. } => {
                classes.iter().find_map(|class| self.world.context.library_of(class))
            }
        };
        library.map_or_else(|| Subject::name(&access.name), |library| Subject::Library(library.id))
    }

    fn has_attribute(&mut self, object: &Value<'w>, name: &Name) -> Truth {
        let unsure = || Truth::Doubtful(Subject::name(name));
        let truths = object.objects().map(|one| {
            let Member::Library { access, lookup, .. } = self.member(one, name) else {
                return unsure();
            };
            let subject = self.subject_of(&access);
            let is_member = matches!(access.owner, Owner::Members { .. });
            match lookup {
                Lookup::Found(found) => match found.kind {
                    _ if *found.status == Status::Uncertain => Truth::Doubtful(subject),
                    None | Some(Kind::Attribute(Attribute { only_on_instances: true, .. }))
                        if is_member =>
                    {
                        Truth::Doubtful(subject)
                    }
                    _ => Truth::Known(true, subject),
                },
                Lookup::Absent(_) if !is_member => Truth::Known(false, subject),
                Lookup::Absent(_) | Lookup::Unlisted if is_member => {
                    // A name that no release has is a test for some other class.
                    if self.exists_elsewhere(&access) {
                        Truth::Known(false, subject)
                    } else {
                        unsure()
                    }
                }
                _ if is_member => unsure(),
                _ => Truth::Doubtful(subject),
            }
        });
        truths.reduce(|all, one| if all == one { all } else { unsure() }).unwrap_or_else(unsure)
    }

    fn attribute_or(
        &mut self,
        object: &Value<'w>,
        name: &Name,
        default: Option<&Value<'w>>,
    ) -> Value<'w> {
        let value = object.each(|one| self.attribute(one, name));
        match (self.has_attribute(object, name), default) {
            (Truth::Known(true, subject), Some(_)) => super::conditions::as_feature(value, subject),
            (Truth::Known(false, subject), Some(default)) => default.clone().settled(&subject),
            (Truth::Doubtful(subject), Some(_)) if value.subject().is_none() => {
                Value::Doubt(subject)
            }
            _ => value,
        }
    }

    fn find_spec(&mut self, dotted: &str) -> Option<Value<'w>> {
        let mut parts = dotted.split('.');
        let mut module = self.external(parts.next()?);
        let subject = self.library_behind(&module)?;
        for part in parts {
            let member = self.submodule(&module, &part.into());
            module = match self.value_of(member) {
                Value::Never => return Some(Value::NONE.settled(&subject)),
                found @ Value::Module(_) => found,
                _ => return Some(Value::Doubt(subject)),
            };
        }
        Some(module)
    }
}

fn to_integer<'w>(value: &Value<'w>) -> Option<Value<'w>> {
    let number = value.integer().or_else(|| value.text()?.parse().ok())?;
    Some(Value::Constant(Literal::Int(number), value.subject()))
}
