//! What one release has at one path.

use minicbor::{Decode, Encode};

use super::packing::is_default;
use super::{ApiPath, Overload, SharedList, Signature, Status, Type};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Symbol {
    #[n(0)]
    pub(crate) kind: Kind,
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) status: Status,
}

impl Symbol {
    pub(crate) fn new(kind: Kind) -> Self {
        Self { kind, status: Status::Present }
    }

    pub(crate) fn attribute(value: Type) -> Self {
        Self::new(Kind::Attribute(Attribute { value, only_on_instances: false }))
    }

    /// Whether all that is known is that the name may exist, as for a string in a binary.
    pub(crate) fn is_guess(&self) -> bool {
        self.status == Status::Uncertain
            && matches!(&self.kind, Kind::Attribute(attribute) if attribute.value == Type::Unknown)
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub(crate) enum Kind {
    #[n(0)]
    Module(#[n(0)] Module),
    /// The same object as the one at another path, which may be in another library.
    #[n(1)]
    Alias(#[n(0)] ApiPath),
    #[n(2)]
    Class(#[n(0)] Class),
    #[n(3)]
    Function(#[n(0)] Function),
    /// A variable, a property or an instance attribute.
    #[n(4)]
    Attribute(#[n(0)] Attribute),
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Module {
    /// Whether the module may have names that aren't listed.
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) is_open: bool,
    /// Whether the module may have submodules that aren't listed, as a shared namespace does.
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) has_open_path: bool,
    /// The module's `__all__`. Without one, `import *` binds every name that has no leading
    /// underscore.
    #[n(2)]
    pub(crate) exports: Option<Vec<String>>,
    /// The names that the module imports from another distribution only when they are asked for,
    /// in order. Each is an alias.
    #[cbor(n(3), skip_if = "is_default")]
    pub(crate) imported_on_demand: Vec<String>,
    /// The module that is asked for every unlisted name, if only that makes this one open.
    #[n(4)]
    pub(crate) delegate: Option<ApiPath>,
    /// Whether importing the top-level package makes this submodule an attribute of its parent.
    /// Only the probe knows it, and only where the parent is loaded and can't load it on demand.
    #[n(5)]
    pub(crate) is_loaded: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Class {
    /// The direct bases. They are paths, so that another library's class is looked up at that
    /// library's pin.
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) bases: Vec<ApiPath>,
    /// The metaclass, if the class itself names one. A metaclass may add members to users'
    /// subclasses.
    #[n(1)]
    pub(crate) metaclass: Option<ApiPath>,
    /// The class may have members that we don't know, for instance from an unknown base.
    #[cbor(n(2), skip_if = "is_default")]
    pub(crate) is_open: bool,
    /// Instances may have attributes that we don't know: `__getattr__`, or computed `setattr`.
    #[cbor(n(3), skip_if = "is_default")]
    pub(crate) has_open_instances: bool,
    /// Direct subclasses in the same library. A value declared as this class may be any of them.
    #[cbor(skip)]
    pub(crate) subclasses: SharedList<ApiPath>,
    /// The shortest public path to the class, where that differs from where it is defined.
    #[n(4)]
    pub(crate) public_path: Option<ApiPath>,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Function {
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) binding: MethodBinding,
    /// The signature, with `self` or `cls`. `None` where nothing is known, as for most compiled
    /// functions.
    #[n(1)]
    pub(crate) signature: Option<Signature>,
    /// The result whatever the arguments are; for `async def`, an awaitable.
    #[cbor(n(2), skip_if = "is_default")]
    pub(crate) returns: Type,
    /// Results that depend on the arguments. If none can match a call, `returns` holds.
    #[cbor(n(3), skip_if = "is_default")]
    pub(crate) overloads: Vec<Overload>,
    /// Whether it is an `async def` that is no generator.
    #[cbor(n(4), skip_if = "is_default")]
    pub(crate) is_coroutine: bool,
}

impl Function {
    /// Makes a method into what `name = instance.method` gives.
    pub(crate) fn bind(&mut self) {
        if std::mem::replace(&mut self.binding, MethodBinding::Static) != MethodBinding::Static {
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum MethodBinding {
    /// The instance, if there is one. Every plain `def` is like this, in a class or not.
    #[default]
    #[n(0)]
    Instance,
    #[n(1)]
    Class,
    #[n(2)]
    Static,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Attribute {
    /// For a member of a class, the type when read from an instance.
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) value: Type,
    /// Whether the attribute is only assigned to `self` or declared, so that reading it from the
    /// class fails.
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) only_on_instances: bool,
}
