//! What one release has at one path.

use serde::{Deserialize, Serialize};

use super::{ApiPath, Overload, Signature, Type};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Symbol {
    pub(crate) kind: Kind,
    pub(crate) status: Status,
}

impl Symbol {
    pub(crate) fn new(kind: Kind) -> Self {
        Self { kind, status: Status::Present }
    }

    pub(crate) fn attribute(value: Type) -> Self {
        Self::new(Kind::Attribute(Attribute { value, only_on_instances: false }))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Status {
    #[default]
    Present,
    /// Exists only on some platforms, or with some optional packages or settings.
    Uncertain,
    Deprecated(Notice),
    /// Exists but only raises. With [`Trigger::Access`] it is as good as absent, but has advice.
    Tombstone(Notice),
}

impl Status {
    pub(crate) fn notice(&self) -> Option<&Notice> {
        match self {
            Self::Deprecated(notice) | Self::Tombstone(notice) => Some(notice),
            Self::Present | Self::Uncertain => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub(crate) trigger: Trigger,
    /// The name that the library recommends, as the library spells it. Not checked to exist.
    pub(crate) replacement: Option<String>,
}

/// What makes a deprecated name warn, or a tombstone raise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Trigger {
    /// Importing or naming it at this path. Other paths to the same object are unaffected.
    /// For a parameter, which can't be accessed, it stands for passing a true value.
    Access,
    /// Calling the object, or anything reached through it, by any path.
    #[default]
    Call,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Module(Module),
    /// The same object as the one at another path, which may be in another library.
    Alias(ApiPath),
    Class(Class),
    Function(Function),
    /// A variable, a property or an instance attribute.
    Attribute(Attribute),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Module {
    /// It may have names that we don't know.
    pub(crate) is_open: bool,
    /// It may have submodules that we don't know, as a namespace that others install into does.
    pub(crate) has_open_path: bool,
    /// Its `__all__`. Without one, `import *` binds every name that has no leading underscore.
    pub(crate) exports: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Class {
    /// Direct bases by name, so that another library's are looked up at that library's pin.
    pub(crate) bases: Vec<ApiPath>,
    /// Only if the class itself names one. A metaclass may add members to users' subclasses.
    pub(crate) metaclass: Option<ApiPath>,
    /// The class may have members that we don't know, for instance from an unknown base.
    pub(crate) is_open: bool,
    /// Instances may have attributes that we don't know: `__getattr__`, or computed `setattr`.
    pub(crate) has_open_instances: bool,
    /// Direct subclasses in the same library. A value declared as this class may be any of them.
    pub(crate) subclasses: Vec<ApiPath>,
    /// The shortest public path to the class, where that differs from where it is defined.
    pub(crate) public_path: Option<ApiPath>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Function {
    pub(crate) binding: Binding,
    /// Includes `self` or `cls`. `None` where nothing is known, as for most compiled functions.
    pub(crate) signature: Option<Signature>,
    /// The result whatever the arguments are; for `async def`, an awaitable.
    pub(crate) returns: Type,
    /// Results that depend on the arguments. If none can match a call, `returns` holds.
    pub(crate) overloads: Vec<Overload>,
}

impl Function {
    /// Makes a method into what `name = instance.method` gives.
    pub(crate) fn bind(&mut self) {
        if std::mem::replace(&mut self.binding, Binding::Static) != Binding::Static {
            self.signature.iter_mut().for_each(Signature::drop_receiver);
        }
        self.overloads.clear();
        self.returns.rewrite(&mut |part| {
            if *part == Type::Receiver {
                *part = Type::Unknown;
            }
        });
    }
}

/// What Python passes first when the function is reached through a class or an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Binding {
    /// The instance, if there is one. Every plain `def` is like this, in a class or not.
    #[default]
    Instance,
    Class,
    Static,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attribute {
    /// For a member of a class, the type when read from an instance.
    pub(crate) value: Type,
    /// Assigned to `self` or merely declared, so that reading it from the class fails.
    pub(crate) only_on_instances: bool,
}
