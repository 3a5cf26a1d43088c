//! What one file says, with its names still unresolved.

mod binding;
mod class_making;
mod code;
mod condition;
mod decorating;
mod effects;
mod events;
mod expr;
mod function;
mod hooks;
mod imports;
mod keywords;
mod loops;
mod parameter;
mod scan;
mod statements;
mod targets;
mod template;
mod usage;
mod wrapper;

use std::collections::{BTreeMap, BTreeSet};

use crate::lifecycle::ApiPath;
use crate::mine::docstring::DocFacts;
use crate::mine::needs::ModuleScan;

pub(super) use class_making::ClassMaking;
pub(super) use code::{BodySummary, Delegation, Passing};
pub(super) use condition::{Condition, ParameterTest, TestKind};
pub(super) use decorating::{DecoratorOutline, DecoratorResult};
pub(super) use effects::Effects;
pub(super) use events::{BodyEvent, EventKind};
pub(super) use expr::{Call, Expr};
pub(super) use function::FunctionOutline;
pub(super) use hooks::{
    HookAnswer, HookBinding, HookFactory, HookOutline, HookValue, NameGuard, Reference,
};
pub(super) use keywords::Destination;
pub(super) use parameter::ParameterOutline;
pub(super) use template::Template;
pub(super) use usage::{ListedKeys, ObjectUsage, Slot};
pub(super) use wrapper::Wrapper;

#[derive(Default)]
pub(super) struct ModuleOutline {
    pub(super) scope: ScopeOutline,
    pub(super) star_imports: Vec<StarImport>,
    /// Everything assigned or added to `__all__`.
    pub(super) exports: Option<Vec<Expr>>,
    /// The warnings and exceptions that importing the module causes.
    pub(super) events: Vec<BodyEvent>,
    /// Calls made for their effect, which may add to the classes that they are given.
    pub(super) calls: Vec<Call>,
    /// Calls whose result is assigned, or is a decorator.
    pub(super) value_calls: Vec<Call>,
    /// Calls inside functions that are made for their effect, and may be given a class.
    pub(super) inner_calls: Vec<Call>,
    /// The imports inside functions, by the name that each binds.
    pub(super) inner_imports: Vec<(String, DefinitionKind)>,
    /// The variables that are given a tuple or a frozenset, to which nothing can be added.
    pub(super) frozen_tables: BTreeSet<String>,
    /// The values that the module stores in attributes and tables.
    pub(super) stored_values: Vec<Expr>,
    pub(super) effects: Effects,
    /// Each binding of the module's `__getattr__`.
    pub(super) hooks: Vec<HookBinding>,
    pub(super) hook_factories: BTreeMap<String, HookFactory>,
    /// The names that an `except` clause imports, each with the module and the name it takes.
    pub(super) fallbacks: Vec<(String, ApiPath, String)>,
    pub(super) needs: Option<ModuleScan>,
    pub(super) is_package: bool,
    pub(super) is_stub: bool,
    /// The module is compiled, unreadable or broken.
    pub(super) is_unknown: bool,
}

impl ModuleOutline {
    pub(super) fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    /// Whether the outline is of the code that runs, and not of a stub or an unknown module.
    pub(super) fn is_source(&self) -> bool {
        !self.is_unknown && !self.is_stub
    }
}

pub(super) type ScopeOutline = BTreeMap<String, Definition>;

pub(super) struct Definition {
    pub(super) kind: DefinitionKind,
    pub(super) context: BindingContext,
    /// Another branch has a competing definition, so the name may mean something else.
    pub(super) is_ambiguous: bool,
    /// The offset in the file. Of two bindings, the later one wins.
    pub(super) offset: u32,
}

/// When a statement runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BindingContext {
    Always,
    Sometimes,
    /// In an `except` clause, so only when the usual way failed.
    Fallback,
    /// Under `if TYPE_CHECKING`.
    TypeChecking,
    /// The statement ran, but the name was then deleted or bound again.
    Superseded,
}

pub(super) enum DefinitionKind {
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
    pub(super) context: BindingContext,
    /// Whether the import is in an `except` clause. `context` doesn't tell that under
    /// `if TYPE_CHECKING`.
    pub(super) is_fallback: bool,
    pub(super) offset: u32,
}

pub(super) struct ClassOutline {
    pub(super) bases: Vec<Expr>,
    pub(super) metaclass: Option<Expr>,
    pub(super) decorators: Vec<Expr>,
    pub(super) scope: ScopeOutline,
    pub(super) doc: Option<DocFacts>,
    /// The annotated assignments of its body, in order, even those that a later `def` replaces.
    pub(super) fields: Vec<ClassField>,
    /// The class's body binds names through `locals()` or the like.
    pub(super) is_dynamic: bool,
    pub(super) code: BodySummary,
}

pub(super) struct ClassField {
    pub(super) name: String,
    pub(super) annotation: Expr,
    pub(super) value: Option<Expr>,
}

impl ClassOutline {
    pub(super) fn methods(&self) -> impl Iterator<Item = (&str, &FunctionOutline)> {
        self.scope.iter().filter_map(|(name, definition)| match &definition.kind {
            DefinitionKind::Function(function) => Some((name.as_str(), &**function)),
            _ => None,
        })
    }
}
