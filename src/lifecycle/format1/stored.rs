//! The types of format 1, each with its conversion. postcard stores no names, so the order of their
//! fields and variants must never change.

use pep440_rs::Version;
use serde::Deserialize;

use crate::lifecycle::{self as new, ApiPath};
use crate::syntax;

pub(super) fn converted<Old: Into<New>, New>(all: Vec<Old>) -> Vec<New> {
    all.into_iter().map(Into::into).collect()
}

fn pairs<A, B>(all: Vec<(impl Into<A>, impl Into<B>)>) -> Vec<(A, B)> {
    all.into_iter().map(|(a, b)| (a.into(), b.into())).collect()
}

fn boxed<New>(old: impl Into<New>) -> Box<New> {
    Box::new(old.into())
}

#[derive(Deserialize)]
pub(super) struct Release {
    version: Version,
    evidence: Inspection,
    import_names: Vec<String>,
    requires_python: Option<String>,
    requires: Vec<String>,
}

impl From<Release> for new::Release {
    fn from(old: Release) -> Self {
        Self {
            version: old.version,
            evidence: old.evidence.into(),
            import_names: old.import_names,
            requires_python: old.requires_python,
            requires: old.requires.into_iter().collect(),
            date: None,
            has_needs: false,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Symbol {
    kind: Kind,
    status: Status,
}

impl From<Symbol> for new::Symbol {
    fn from(old: Symbol) -> Self {
        Self { kind: old.kind.into(), status: old.status.into() }
    }
}

#[derive(Deserialize)]
struct Module {
    is_open: bool,
    has_open_path: bool,
    exports: Option<Vec<String>>,
}

impl From<Module> for new::Module {
    fn from(old: Module) -> Self {
        Self {
            is_open: old.is_open,
            has_open_path: old.has_open_path,
            exports: old.exports,
            ..Self::default()
        }
    }
}

#[derive(Deserialize)]
struct Class {
    bases: Vec<ApiPath>,
    metaclass: Option<ApiPath>,
    is_open: bool,
    has_open_instances: bool,
    subclasses: Vec<ApiPath>,
    public_path: Option<ApiPath>,
}

impl From<Class> for new::Class {
    fn from(old: Class) -> Self {
        Self {
            bases: old.bases,
            metaclass: old.metaclass,
            is_open: old.is_open,
            has_open_instances: old.has_open_instances,
            subclasses: old.subclasses.into_iter().collect(),
            public_path: old.public_path,
        }
    }
}

#[derive(Deserialize)]
struct Function {
    binding: MethodBinding,
    signature: Option<Signature>,
    returns: Type,
    overloads: Vec<Overload>,
}

impl From<Function> for new::Function {
    fn from(old: Function) -> Self {
        Self {
            is_coroutine: false,
            binding: old.binding.into(),
            signature: old.signature.map(Into::into),
            returns: old.returns.into(),
            overloads: converted(old.overloads),
        }
    }
}

#[derive(Deserialize)]
struct Attribute {
    value: Type,
    only_on_instances: bool,
}

impl From<Attribute> for new::Attribute {
    fn from(old: Attribute) -> Self {
        Self { value: old.value.into(), only_on_instances: old.only_on_instances }
    }
}

#[derive(Deserialize)]
struct Signature {
    parameters: Vec<Parameter>,
    is_exact: bool,
    forward: Option<Forward>,
}

impl From<Signature> for new::Signature {
    fn from(old: Signature) -> Self {
        Self {
            parameters: converted(old.parameters),
            is_exact: old.is_exact,
            forward: old.forward.map(Into::into),
        }
    }
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    kind: ParameterKind,
    default: Option<String>,
    status: Status,
    deprecated_by_position: bool,
    deprecated_to_omit: bool,
    choices: Option<Choices>,
}

impl From<Parameter> for new::Parameter {
    fn from(old: Parameter) -> Self {
        Self {
            name: old.name,
            kind: old.kind.into(),
            default: old.default,
            status: old.status.into(),
            deprecated_by_position: old.deprecated_by_position,
            deprecated_to_omit: old.deprecated_to_omit,
            choices: old.choices.map(boxed),
        }
    }
}

#[derive(Deserialize)]
struct Choices {
    accepted: Vec<String>,
    deprecated: Vec<(String, Notice)>,
    rejected: Vec<String>,
    is_closed: bool,
    allows_count: bool,
}

impl From<Choices> for new::Choices {
    fn from(old: Choices) -> Self {
        Self {
            accepted: old.accepted,
            deprecated: pairs(old.deprecated),
            rejected: old.rejected,
            is_closed: old.is_closed,
            allows_count: old.allows_count,
        }
    }
}

#[derive(Deserialize)]
struct Overload {
    parameters: Vec<(Parameter, Type)>,
    returns: Type,
}

impl From<Overload> for new::Overload {
    fn from(old: Overload) -> Self {
        Self { parameters: pairs(old.parameters), returns: old.returns.into() }
    }
}

#[derive(Deserialize)]
struct Notice {
    trigger: Trigger,
    replacement: Option<String>,
}

impl From<Notice> for new::Notice {
    fn from(old: Notice) -> Self {
        Self { trigger: old.trigger.into(), replacement: old.replacement }
    }
}

#[derive(Deserialize)]
pub(super) struct Rename {
    old: ApiPath,
    new: ApiPath,
    evidence: RenameEvidence,
}

impl From<Rename> for new::Rename {
    fn from(old: Rename) -> Self {
        Self { old: old.old, new: old.new, evidence: old.evidence.into() }
    }
}

#[derive(Deserialize)]
pub(super) struct BodyFacts {
    fingerprint: Option<[u8; 6]>,
    forwards_to: Option<ApiPath>,
}

impl From<BodyFacts> for new::BodyFacts {
    fn from(old: BodyFacts) -> Self {
        Self { fingerprint: old.fingerprint, forwards_to: old.forwards_to }
    }
}

#[derive(Deserialize)]
enum Inspection {
    Read,
    Probed,
}

impl From<Inspection> for new::Inspection {
    fn from(old: Inspection) -> Self {
        match old {
            Inspection::Read => Self::Read,
            Inspection::Probed => Self::Probed,
        }
    }
}

#[derive(Deserialize)]
enum Kind {
    Module(Module),
    Alias(ApiPath),
    Class(Class),
    Function(Function),
    Attribute(Attribute),
}

impl From<Kind> for new::Kind {
    fn from(old: Kind) -> Self {
        match old {
            Kind::Module(inner) => Self::Module(inner.into()),
            Kind::Alias(inner) => Self::Alias(inner),
            Kind::Class(inner) => Self::Class(inner.into()),
            Kind::Function(inner) => Self::Function(inner.into()),
            Kind::Attribute(inner) => Self::Attribute(inner.into()),
        }
    }
}

#[derive(Deserialize)]
enum MethodBinding {
    Instance,
    Class,
    Static,
}

impl From<MethodBinding> for new::MethodBinding {
    fn from(old: MethodBinding) -> Self {
        match old {
            MethodBinding::Instance => Self::Instance,
            MethodBinding::Class => Self::Class,
            MethodBinding::Static => Self::Static,
        }
    }
}

#[derive(Deserialize)]
enum Forward {
    Super,
    Method(String),
    Callable(ApiPath),
    Rejected,
}

impl From<Forward> for new::Forward {
    fn from(old: Forward) -> Self {
        match old {
            Forward::Super => Self::Super,
            Forward::Method(inner) => Self::Method(inner),
            Forward::Callable(inner) => Self::Callable(inner),
            Forward::Rejected => Self::Rejected,
        }
    }
}

#[derive(Deserialize)]
enum ParameterKind {
    PositionalOnly,
    Ordinary,
    Star,
    KeywordOnly,
    DoubleStar,
}

impl From<ParameterKind> for syntax::ParameterKind {
    fn from(old: ParameterKind) -> Self {
        match old {
            ParameterKind::PositionalOnly => Self::PositionalOnly,
            ParameterKind::Ordinary => Self::Ordinary,
            ParameterKind::Star => Self::Star,
            ParameterKind::KeywordOnly => Self::KeywordOnly,
            ParameterKind::DoubleStar => Self::DoubleStar,
        }
    }
}

#[derive(Deserialize)]
enum Status {
    Present,
    Uncertain,
    Deprecated(Notice),
    Tombstone(Notice),
}

impl From<Status> for new::Status {
    fn from(old: Status) -> Self {
        match old {
            Status::Present => Self::Present,
            Status::Uncertain => Self::Uncertain,
            Status::Deprecated(inner) => Self::Deprecated(inner.into()),
            Status::Tombstone(inner) => Self::Tombstone(inner.into()),
        }
    }
}

#[derive(Deserialize)]
enum Trigger {
    Access,
    Call,
}

impl From<Trigger> for new::Trigger {
    fn from(old: Trigger) -> Self {
        match old {
            Trigger::Access => Self::Access,
            Trigger::Call => Self::Call,
        }
    }
}

#[derive(Deserialize)]
enum RenameEvidence {
    Forwards,
    SameBody,
}

impl From<RenameEvidence> for new::RenameEvidence {
    fn from(old: RenameEvidence) -> Self {
        match old {
            RenameEvidence::Forwards => Self::Forwards,
            RenameEvidence::SameBody => Self::SameBody,
        }
    }
}

#[derive(Deserialize)]
enum Type {
    Unknown,
    None,
    Instance(ApiPath),
    Receiver,
    Class(Box<Type>),
    Argument(String),
    InstanceOfArgument(String),
    Union(Vec<Type>),
    Tuple(Vec<Type>),
    Sequence(Box<Type>),
    Iterable(Box<Type>),
    Mapping(Box<Type>),
    Awaitable(Box<Type>),
    ContextManager(Box<Type>),
    Callable(Box<Type>),
    Literal(Literal),
}

impl From<Type> for new::Type {
    fn from(old: Type) -> Self {
        match old {
            Type::Unknown => Self::Unknown,
            Type::None => Self::None,
            Type::Instance(inner) => Self::Instance(inner),
            Type::Receiver => Self::Receiver,
            Type::Class(inner) => Self::Class(boxed(*inner)),
            Type::Argument(inner) => Self::Argument(inner),
            Type::InstanceOfArgument(inner) => Self::InstanceOfArgument(inner),
            Type::Union(inner) => Self::Union(converted(inner)),
            Type::Tuple(inner) => Self::Tuple(converted(inner)),
            Type::Sequence(inner) => Self::Sequence(boxed(*inner)),
            Type::Iterable(inner) => Self::Iterable(boxed(*inner)),
            Type::Mapping(inner) => Self::Mapping(boxed(*inner)),
            Type::Awaitable(inner) => Self::Awaitable(boxed(*inner)),
            Type::ContextManager(inner) => Self::ContextManager(boxed(*inner)),
            Type::Callable(inner) => Self::Callable(boxed(*inner)),
            Type::Literal(inner) => Self::Literal(inner.into()),
        }
    }
}

#[derive(Deserialize)]
enum Literal {
    None,
    Bool(bool),
    Int(i64),
    Str(String),
}

impl From<Literal> for new::Literal {
    fn from(old: Literal) -> Self {
        match old {
            Literal::None => Self::None,
            Literal::Bool(inner) => Self::Bool(inner),
            Literal::Int(inner) => Self::Int(inner),
            Literal::Str(inner) => Self::Str(inner),
        }
    }
}
