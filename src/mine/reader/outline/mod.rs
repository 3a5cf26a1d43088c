//! What one file says, with its names still unresolved.

mod class_making;
mod code;
mod decorating;
mod effects;
mod events;
mod expr;
mod function;
mod handling;
mod keywords;
mod statements;
mod template;
mod wrapper;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use class_making::ClassMaking;
pub(super) use code::{Code, Delegation, Passing};
pub(super) use decorating::{Decorating, Gives};
pub(super) use effects::Effects;
pub(super) use events::{Action, Check, Event, Test, When};
pub(super) use expr::{Call, Expr};
pub(super) use function::{FunctionOutline, ParameterOutline};
pub(super) use handling::{Handling, Slot};
pub(super) use keywords::Destination;
pub(super) use statements::absolute_module;
pub(super) use template::Template;
pub(super) use wrapper::Wrapper;

use crate::lifecycle::ApiPath;
use crate::mine::docstring::DocFacts;

#[derive(Default)]
pub(super) struct ModuleOutline {
    pub(super) scope: Scope,
    pub(super) star_imports: Vec<StarImport>,
    /// Everything assigned or added to `__all__`.
    pub(super) exports: Option<Vec<Expr>>,
    /// Warnings and exceptions that importing it always causes.
    pub(super) events: Vec<Event>,
    /// Calls made for their effect, which may add to the classes that they are given.
    pub(super) calls: Vec<Call>,
    /// Calls whose result is assigned, or is a decorator.
    pub(super) value_calls: Vec<Call>,
    /// Calls inside functions that are made for their effect, and may be given a class.
    pub(super) inner_calls: Vec<Call>,
    /// The imports inside functions, by the name that each binds.
    pub(super) inner_imports: Vec<(String, What)>,
    /// The variables that are given a tuple or a frozenset, to which nothing can be added.
    pub(super) frozen_tables: BTreeSet<String>,
    /// The values that it stores in attributes and tables.
    pub(super) stored_values: Vec<Expr>,
    pub(super) effects: Effects,
    /// The names that an `except` clause imports, each with the module and the name it takes.
    pub(super) fallbacks: Vec<(String, ApiPath, String)>,
    pub(super) is_package: bool,
    pub(super) is_stub: bool,
    /// It is compiled, unreadable or broken.
    pub(super) is_unknown: bool,
}

impl ModuleOutline {
    pub(super) fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    /// Whether it is the code that runs, and not a stub or an unknown module.
    pub(super) fn is_source(&self) -> bool {
        !self.is_unknown && !self.is_stub
    }
}

pub(super) type Scope = BTreeMap<String, Definition>;

pub(super) struct Definition {
    pub(super) what: What,
    pub(super) context: Context,
    /// Another branch defines the name too, so this may not be what it means.
    pub(super) has_rival: bool,
    /// Its place in the file: of two bindings, the later wins.
    pub(super) offset: u32,
}

/// When a statement runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Context {
    Always,
    Sometimes,
    /// In an `except` clause, so only when the usual way failed.
    Fallback,
    /// Under `if TYPE_CHECKING`.
    TypeChecking,
    /// It ran, but the name was then deleted or bound again.
    Superseded,
}

pub(super) enum What {
    Module(ApiPath),
    /// `from module import name`.
    Imported {
        module: ApiPath,
        name: String,
    },
    Function(Box<FunctionOutline>),
    Class(Box<ClassOutline>),
    Variable {
        annotation: Option<Expr>,
        value: Option<Expr>,
    },
}

pub(super) struct StarImport {
    pub(super) module: ApiPath,
    pub(super) context: Context,
    /// It is in an `except` clause, which `context` doesn't tell under `if TYPE_CHECKING`.
    pub(super) is_fallback: bool,
    pub(super) offset: u32,
}

pub(super) struct ClassOutline {
    pub(super) bases: Vec<Expr>,
    pub(super) metaclass: Option<Expr>,
    pub(super) decorators: Vec<Expr>,
    pub(super) scope: Scope,
    pub(super) doc: Option<DocFacts>,
    /// The annotated assignments of its body, in order, even those that a later `def` replaces.
    pub(super) fields: Vec<Field>,
    /// Its body binds names through `locals()` or the like.
    pub(super) is_dynamic: bool,
    pub(super) code: Code,
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) annotation: Expr,
    pub(super) value: Option<Expr>,
}

impl ClassOutline {
    pub(super) fn methods(&self) -> impl Iterator<Item = (&str, &FunctionOutline)> {
        self.scope.iter().filter_map(|(name, definition)| match &definition.what {
            What::Function(function) => Some((name.as_str(), &**function)),
            _ => None,
        })
    }
}
