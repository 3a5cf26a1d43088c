//! What a release's code surely asks of other distributions and of Python, whatever the pins.

use std::collections::BTreeMap;

use minicbor::{Decode, Encode};

use super::ApiPath;
use super::packing::is_default;

/// One thing that runs whenever its module is loaded, or its function is called.
///
/// A path is a module that the code imports, and then the attributes that it reads in turn. So
/// `numpy:linalg.norm` needn't be where anything is defined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
#[cbor(flat)]
pub(crate) enum Need {
    /// `import module`, or `from module import name`.
    #[n(0)]
    Import(#[n(0)] ApiPath),
    #[n(1)]
    Read(#[n(0)] ApiPath),
    /// A read in an annotation, which Python puts off since 3.14.
    #[n(2)]
    Annotation(#[n(0)] ApiPath),
    #[n(3)]
    Call(#[n(0)] ApiPath, #[n(1)] CallShape),
    /// `self.name(...)`, which the receiver's class decides.
    #[n(4)]
    Method(#[n(0)] String, #[n(1)] CallShape),
    /// `super().name(...)`
    #[n(5)]
    Super(#[n(0)] String, #[n(1)] CallShape),
    #[n(6)]
    Python(#[n(0)] PythonFeature),
}

impl Need {
    pub(crate) fn path(&self) -> Option<&ApiPath> {
        match self {
            Self::Import(path) | Self::Read(path) | Self::Annotation(path) => Some(path),
            Self::Call(path, _) => Some(path),
            Self::Method(..) | Self::Super(..) | Self::Python(_) => None,
        }
    }
}

/// Something that only some releases of Python can do, and that is no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum PythonFeature {
    /// `list[int]`
    #[n(0)]
    GenericBuiltins,
    /// `int | None`
    #[n(1)]
    UnionOperator,
    /// The module makes its submodules with an import hook that has `find_module` and lacks
    /// `find_spec`. Only an import of such a submodule needs it.
    #[n(2)]
    FindModule,
}

/// The arguments of a call, without their values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub(crate) struct CallShape {
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) positional: u32,
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) keywords: Vec<String>,
    /// Whether `*` or `**` may add others.
    #[cbor(n(2), skip_if = "is_default")]
    pub(crate) is_open: bool,
}

/// A function or a method, with what each call of it runs.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Routine {
    /// Its name in its module, such as `Client.get`.
    #[n(0)]
    pub(crate) name: String,
    /// The lines count from that of the `def`, so that a routine stays the same when it moves.
    #[n(1)]
    pub(crate) needs: Vec<(u32, Need)>,
}

/// Facts about one file, in its order, each with its line.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FileFacts<T> {
    /// Whether the file is an `__init__.py`.
    pub(crate) is_package: bool,
    pub(crate) lines: Vec<(u32, T)>,
}

/// The needs of one release, by module. A module or a function that leads to none is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Needs {
    pub(crate) loading: BTreeMap<ApiPath, FileFacts<Need>>,
    pub(crate) routines: BTreeMap<ApiPath, FileFacts<Routine>>,
    /// The dotted names that the release may set in other distributions and in Python, by their
    /// top-level module. A last part of `*` stands for any name. They have no lines.
    pub(crate) patches: BTreeMap<ApiPath, FileFacts<String>>,
}
