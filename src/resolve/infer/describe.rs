//! Values in words.

use super::Evaluator;
use super::value::{Value, Wrapper};
use crate::lifecycle::{ApiPath, Kind, Literal, stdlib};
use crate::resolve::Owner;
use crate::resolve::access::{Origin, class_at};

impl Evaluator<'_> {
    pub(super) fn describe(&self, value: &Value) -> String {
        match value {
            Value::Unknown => "an unknown object".to_owned(),
            Value::Never => "nothing, since it fails or never runs".to_owned(),
            Value::Missing(_) => "nothing that its class lists".to_owned(),
            Value::Doubt(_) => "an unknown value that depends on versions or features".to_owned(),
            Value::Constant(literal, None) => format!("`{}`", spelled(literal)),
            Value::Constant(literal, Some(_)) => format!("`{}` under the pins", spelled(literal)),
            Value::Version(version, _) => format!("the version {version}"),
            Value::Plain(_) | Value::Tuple(_) | Value::List(_) | Value::Dict(_) => {
                format!("an instance of `{}`", value.builtin_class().unwrap_or_default())
            }
            Value::External(dotted) => match dotted.strip_prefix("builtins.") {
                Some(name) if stdlib::is_builtin(name) => format!("the built-in `{name}`"),
                Some(_) => "a name that the module doesn't bind".to_owned(),
                None => format!("`{dotted}`"),
            },
            Value::Module(module) => format!("the module `{}`", module.spelled),
            Value::Api(api) => {
                let kind = match (api.found.as_ref().and_then(|one| one.kind), &api.access.owner) {
                    (Some(Kind::Class(_)), _) => "class",
                    (Some(Kind::Function(_)), Owner::Members { .. }) => "method",
                    (Some(Kind::Function(_)), _) => "function",
                    _ => "object",
                };
                format!("the {kind} `{}.{}`", api.access.owner_name(self.world), api.access.name)
            }
            Value::Instance(class, origin) => {
                let class = self.class_name(class);
                match origin {
                    Origin::Exact => format!("an instance of exactly `{class}`"),
                    Origin::Returned => {
                        format!("an instance of `{class}` or of one of the library's subclasses")
                    }
                    _ => format!("an instance of `{class}` or of any subclass"),
                }
            }
            Value::SomeClass(class) => {
                format!("the class `{}` or a subclass", self.class_name(class))
            }
            Value::OwnModule(own) => {
                format!("the project's module `{}{}`", ".".repeat(own.level), own.dotted)
            }
            Value::OwnFunction(own, _) => {
                format!("the project's function `{}`", own.function().name)
            }
            Value::OwnClass(own) => format!("the project's class `{}`", own.class().name),
            Value::OwnInstance(own) => {
                format!("an instance of the project's class `{}`", own.class().name)
            }
            Value::Super(own, _) => format!("the bases of `{}`", own.class().name),
            Value::Wrapped(wrapper, inner) => {
                let outer = match wrapper {
                    Wrapper::Sequence => "a sequence in which each item is",
                    Wrapper::Iterable => "an iterable in which each item is",
                    Wrapper::Mapping => "a mapping in which each value is",
                    Wrapper::Awaitable => "an awaitable that gives",
                    Wrapper::ContextManager => "a context manager that gives",
                    Wrapper::Callable => "a callable that gives",
                    Wrapper::Hint => "an annotation for",
                    Wrapper::TestMark => "a mark that runs a test on",
                };
                format!("{outer} {}", self.describe(inner))
            }
            Value::Union(members) => {
                Vec::from_iter(members.iter().map(|one| self.describe(one))).join(", or ")
            }
        }
    }

    fn class_name(&self, path: &ApiPath) -> String {
        let public = class_at(self.world, path).and_then(|class| class.public_path.as_ref());
        public.unwrap_or(path).dotted()
    }
}

fn spelled(literal: &Literal) -> String {
    match literal {
        Literal::None => "None".to_owned(),
        Literal::Bool(true) => "True".to_owned(),
        Literal::Bool(false) => "False".to_owned(),
        Literal::Int(number) => number.to_string(),
        Literal::Str(text) => format!("{text:?}"),
    }
}
