//! What inference knows of the object that an expression gives.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use pep440_rs::Version;

use crate::lifecycle::{ApiPath, Found, Kind, Literal};
use crate::resolve::access::{ModuleName, Origin};
use crate::resolve::arguments::Arguments;
use crate::resolve::context::Module;
use crate::resolve::summary::Name;
use crate::resolve::{Access, LibraryId};

/// A value with more alternatives than this is as good as unknown.
const MAX_ALTERNATIVES: usize = 12;
const MAX_SIZE: usize = 200;

#[derive(Clone, PartialEq)]
pub(super) enum Value<'w> {
    Unknown,
    /// There is none: computing it raises, or the code can't run.
    Never,
    /// Unknown, but it depends on versions or on features.
    Doubt(Subject),
    /// With a subject, it is settled by versions or features, so conditions may rely on it.
    Constant(Literal, Option<Subject>),
    /// A parsed version. It also acts as the tuple of its numbers.
    Version(Rc<Version>, Subject),
    /// An instance of this built-in class.
    Plain(&'w str),
    /// Something in Python or in a library without data, by its dotted name.
    External(Rc<str>),
    Module(ModuleName),
    /// A library's function or class, or another object of which a call warns or raises.
    Api(Rc<Api<'w>>),
    /// A member that the receiver's class doesn't list.
    Missing(Rc<Api<'w>>),
    Instance(ApiPath, Origin),
    /// A library's class, or a subclass of it.
    SomeClass(ApiPath),
    OwnModule(Rc<OwnModule>),
    /// One of the project's functions, with whether its first argument is bound.
    OwnFunction(Definition<'w>, bool),
    OwnClass(Definition<'w>),
    OwnInstance(Definition<'w>),
    /// `super()` in this class, with whether the receiver is an instance.
    Super(Definition<'w>, bool),
    Tuple(Rc<[Value<'w>]>),
    List(Rc<[Value<'w>]>),
    Dict(Rc<Arguments<Value<'w>>>),
    Wrapped(Wrapper, Rc<Value<'w>>),
    Union(Rc<[Value<'w>]>),
}

/// What gives the inner value of a [`Value::Wrapped`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrapper {
    Sequence,
    Iterable,
    Mapping,
    Awaitable,
    ContextManager,
    Callable,
    /// Using it as an annotation.
    Hint,
    /// It decorates a test, which runs if the inner value is true.
    TestMark,
}

/// What a condition tests, and so which findings it may excuse.
#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    Library(LibraryId),
    /// Whether some object has an attribute or a parameter of one of these names.
    Names(Rc<[Name]>),
    /// The version of Python.
    Python,
    /// `TYPE_CHECKING`
    Typing,
    Any,
}

pub(super) struct Api<'w> {
    pub(super) access: Rc<Access>,
    /// `None` for a [`Value::Missing`].
    pub(super) found: Option<Found<'w>>,
    /// The object or class of which it is a member.
    pub(super) receiver: Value<'w>,
}

/// A function or a class of the project, by its place in its module's summary.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Definition<'w> {
    pub(super) module: &'w Module,
    pub(super) id: usize,
}

/// A module of the project, with the import that found it: its submodules are found the same way.
#[derive(PartialEq)]
pub(super) struct OwnModule {
    pub(super) path: Option<Arc<Path>>,
    pub(super) importer: Arc<Path>,
    pub(super) level: usize,
    pub(super) dotted: String,
}

impl PartialEq for Api<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.access == other.access && self.receiver == other.receiver
    }
}

impl Subject {
    pub(super) fn name(name: &str) -> Self {
        Self::Names(Rc::new([name.into()]))
    }

    pub(super) fn join(self, other: &Self) -> Self {
        match (&self, other) {
            _ if self == *other => self,
            (Self::Names(own), Self::Names(others)) => {
                let new = others.iter().filter(|name| !own.contains(name));
                Self::Names(own.iter().chain(new).cloned().collect())
            }
            _ => Self::Any,
        }
    }
}

impl<'w> Value<'w> {
    pub(super) const NONE: Self = Self::Constant(Literal::None, None);

    pub(super) fn wrapped(self, wrapper: Wrapper) -> Self {
        Self::Wrapped(wrapper, Rc::new(self))
    }

    /// A flat union. One unknown alternative makes all of it unknown.
    pub(super) fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter().filter(|value| !matches!(value, Self::Never));
        let Some(first) = values.next() else { return Self::Never };
        match values.next() {
            Some(second) => Self::merged([first, second].into_iter().chain(values)),
            None => first,
        }
    }

    fn merged(values: impl Iterator<Item = Self>) -> Self {
        let mut flat: Vec<Self> = Vec::new();
        let mut is_unknown = false;
        let mut subject: Option<Subject> = None;
        for value in values {
            for one in value.alternatives() {
                if let Some(other) = one.subject() {
                    subject = Some(subject.map_or(other.clone(), |known| known.join(&other)));
                }
                is_unknown |=
                    matches!(one, Self::Unknown | Self::Doubt(_)) || flat.len() > MAX_ALTERNATIVES;
                if !is_unknown && !flat.contains(one) {
                    flat.push(one.clone());
                }
            }
        }
        // A list that is still empty says nothing against what is appended to it.
        if flat.iter().any(|one| matches!(one, Self::Wrapped(Wrapper::Sequence, _))) {
            flat.retain(|one| !matches!(one, Self::List(items) if items.is_empty()));
        }
        match flat.len() {
            _ if is_unknown => subject.map_or(Self::Unknown, Self::Doubt),
            0 => Self::Never,
            1 => flat.remove(0),
            _ => Self::Union(flat.into()),
        }
    }

    pub(super) fn alternatives(&self) -> &[Self] {
        match self {
            Self::Union(members) => members,
            Self::Never => &[],
            other => std::slice::from_ref(other),
        }
    }

    /// The alternatives that code can do something with: it tests for `None` first.
    pub(super) fn objects(&self) -> impl Iterator<Item = &Self> {
        self.alternatives().iter().filter(|one| !one.is_none())
    }

    /// Applies an operation to each object that this may be.
    pub(super) fn each(&self, operate: impl FnMut(&Self) -> Self) -> Self {
        match self {
            // A lone `None` is a placeholder for something that is assigned elsewhere.
            Self::Constant(Literal::None, None) => Self::Unknown,
            _ => Self::union(self.objects().map(operate)),
        }
    }

    /// Containers can double at every line, so the content of a big one is forgotten.
    pub(super) fn trimmed(self) -> Self {
        match self.builtin_class() {
            _ if self.size() <= MAX_SIZE => self,
            Some(class) => Self::Plain(class),
            None => Self::Unknown,
        }
    }

    fn size(&self) -> usize {
        1 + match self {
            Self::Tuple(items) | Self::List(items) | Self::Union(items) => {
                items.iter().map(Self::size).sum()
            }
            Self::Dict(entries) => entries.values().map(Self::size).sum(),
            Self::Wrapped(_, inner) => inner.size(),
            _ => 0,
        }
    }

    pub(super) fn is_none(&self) -> bool {
        matches!(self, Self::Constant(Literal::None, _))
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Constant(Literal::Str(text), _) => Some(text),
            _ => None,
        }
    }

    pub(super) fn integer(&self) -> Option<i64> {
        match self {
            Self::Constant(Literal::Int(number), _) => Some(*number),
            _ => None,
        }
    }

    /// The library class that it is, exactly or not.
    pub(super) fn library_class(&self) -> Option<&ApiPath> {
        match self {
            Self::Api(api) => api
                .found
                .as_ref()
                .filter(|f| matches!(f.kind, Some(Kind::Class(_))))
                .map(|f| &f.path),
            Self::SomeClass(path) => Some(path),
            _ => None,
        }
    }

    /// The built-in class of which it is an instance.
    pub(super) fn builtin_class(&self) -> Option<&'w str> {
        Some(match self {
            Self::Plain(class) => class,
            Self::Constant(Literal::Str(_), _) => "str",
            Self::Constant(Literal::Int(_), _) => "int",
            Self::Constant(Literal::Bool(_), _) => "bool",
            Self::Tuple(_) => "tuple",
            Self::List(_) => "list",
            Self::Dict(_) => "dict",
            _ => return None,
        })
    }

    /// The versions or features on which it depends, if any.
    pub(super) fn subject(&self) -> Option<Subject> {
        match self {
            Self::Doubt(subject) | Self::Version(_, subject) | Self::Constant(_, Some(subject)) => {
                Some(subject.clone())
            }
            Self::Tuple(items) | Self::List(items) | Self::Union(items) => subject_of(items.iter()),
            // The parts of a version, put together one by one.
            Self::Wrapped(Wrapper::Sequence, item) => {
                item.subject().filter(|subject| matches!(subject, Subject::Library(_)))
            }
            _ => None,
        }
    }

    /// The result of an operation on it that inference can't follow.
    pub(super) fn obscured(&self) -> Self {
        self.subject().map_or(Self::Unknown, Self::Doubt)
    }

    /// The same value, chosen by a test of this subject.
    pub(super) fn settled(self, subject: &Subject) -> Self {
        match self {
            Self::Constant(literal, None) => Self::Constant(literal, Some(subject.clone())),
            Self::Union(members) => {
                Self::union(members.iter().map(|one| one.clone().settled(subject)))
            }
            other => other,
        }
    }

    /// The same value where the library may have made a copy of it, of any class that it likes.
    pub(super) fn copied(&self) -> Self {
        Self::union(self.alternatives().iter().map(|one| match one {
            Self::Instance(class, Origin::Exact) => Self::Instance(class.clone(), Origin::Returned),
            other => other.clone(),
        }))
    }

    /// The same value where other code may have changed it, or a subclass replaced it.
    pub(super) fn loosened(&self) -> Self {
        Self::union(self.alternatives().iter().map(|one| match one {
            Self::Dict(_) => Self::Plain("dict"),
            Self::Instance(class, _) => Self::Instance(class.clone(), Origin::Declared),
            Self::Api(_) => one.library_class().cloned().map_or(Self::Unknown, Self::SomeClass),
            other => other.clone(),
        }))
    }
}

pub(super) fn subject_of<'a, 'w: 'a>(
    values: impl Iterator<Item = &'a Value<'w>>,
) -> Option<Subject> {
    values.filter_map(Value::subject).reduce(|all, one| all.join(&one))
}
