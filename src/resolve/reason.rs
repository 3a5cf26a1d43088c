//! Why a use has no finding, though it isn't known to work.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::summary::Name;

/// The `Display` implementation below says what each variant means.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    // The code doesn't run under the pins, or expects to fail.
    Stub,
    TypeChecking,
    Handled,
    HandlerStops,
    Unreachable,
    UndecidedGuard,
    GuardedCallers(DistantGuard),
    GuardedImports(DistantGuard),
    CheckedLater,
    ReplacedValue,

    // The project supplies what the library lacks.
    Patched(Arc<Path>),
    MayBePatched(Arc<Path>),
    AddedValue(Arc<Path>),
    OwnSubclass(Name, Arc<Path>),

    // The object may be something other than it seems.
    InexactClass,
    OtherAlternative,
    OtherCallers,
    ContradictedAnnotation,
    UnknownData,
    StarImport,
    OtherStarImport,

    // The library's data proves nothing.
    /// Not all names of this module are known. The library's pin gets `no-data` for it.
    UnknownModule(String),
    OpenClass,
    SetElsewhere,
    Private,
    InexactSignature,
    OpenKeywords,
    UnknownValues,
    Platform,
    PartlyKnownRelease,
    OtherRelease,

    // No library's data applies to the use.
    NoLookup,
    UnknownObject,
    NotFromLibrary,
    UnknownPython,
    /// The imported package with this top-level name has no pin or no history.
    NoData(String),

    // The finding is reported elsewhere, or is switched off.
    FollowsFailure,
    Suppressed,
    RuleOff,
}

/// A guard around the calls of a function or the imports of a module.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DistantGuard {
    /// The module that has the guard.
    pub(super) module: Arc<Path>,
    /// See [`Reason::may_hide_failure`].
    pub(super) may_hide_failure: bool,
}

impl Reason {
    /// Whether the failure may still happen despite this reason. The user is then told that the use
    /// is undecided.
    pub(crate) fn may_hide_failure(&self) -> bool {
        match self {
            Self::UndecidedGuard | Self::HandlerStops | Self::OtherStarImport => true,
            Self::CheckedLater | Self::Platform | Self::MayBePatched(_) => true,
            Self::GuardedCallers(guard) | Self::GuardedImports(guard) => guard.may_hide_failure,
            _ => false,
        }
    }

    /// The name in JSON output. docs/reference/explain.md lists them all.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Stub => "stub",
            Self::TypeChecking => "type-checking",
            Self::Handled => "handled",
            Self::HandlerStops => "handler-stops",
            Self::Unreachable => "unreachable",
            Self::UndecidedGuard => "undecided-guard",
            Self::GuardedCallers(_) => "guarded-callers",
            Self::GuardedImports(_) => "guarded-imports",
            Self::CheckedLater => "checked-later",
            Self::ReplacedValue => "replaced-value",
            Self::Patched(_) | Self::MayBePatched(_) => "patched",
            Self::AddedValue(_) => "added-value",
            Self::OwnSubclass(..) => "own-subclass",
            Self::InexactClass => "inexact-class",
            Self::OtherAlternative => "other-alternative",
            Self::OtherCallers => "other-callers",
            Self::ContradictedAnnotation => "contradicted-annotation",
            Self::UnknownData => "unknown-data",
            Self::StarImport | Self::OtherStarImport => "star-import",
            Self::UnknownModule(_) => "unknown-module",
            Self::OpenClass => "open-class",
            Self::SetElsewhere => "set-elsewhere",
            Self::Private => "private",
            Self::InexactSignature => "inexact-signature",
            Self::OpenKeywords => "open-keywords",
            Self::UnknownValues => "unknown-values",
            Self::Platform => "platform",
            Self::PartlyKnownRelease => "partly-known-release",
            Self::OtherRelease => "other-release",
            Self::NoLookup => "no-lookup",
            Self::UnknownObject => "unknown-object",
            Self::NotFromLibrary => "not-from-library",
            Self::UnknownPython => "unknown-python",
            Self::NoData(_) => "no-data",
            Self::FollowsFailure => "follows-failure",
            Self::Suppressed => "suppressed",
            Self::RuleOff => "rule-off",
        }
    }

    /// The project's module that the reason points to, if any.
    pub(crate) fn module(&self) -> Option<&Path> {
        match self {
            Self::GuardedCallers(guard) | Self::GuardedImports(guard) => Some(&guard.module),
            Self::Patched(path)
            | Self::MayBePatched(path)
            | Self::AddedValue(path)
            | Self::OwnSubclass(_, path) => Some(path),
            _ => None,
        }
    }
}

/// A clause that can follow "because".
impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Stub => "a stub never runs",
            Self::TypeChecking => "code under `TYPE_CHECKING` never runs",
            Self::Handled => "the code around it expects it to fail or warn",
            Self::HandlerStops => "a handler expects it to fail, and then raises or exits",
            Self::Unreachable => "a guard keeps it from running under the pins",
            Self::UndecidedGuard => {
                "it is under a test or in a fallback that may never let it run under the pins"
            }
            Self::GuardedCallers(_) => "the project uses the function around it only under guards",
            Self::GuardedImports(_) => "the project imports this module only under guards",
            Self::CheckedLater => {
                "the constructor only stores this value, and the file does not show that it is checked"
            }
            Self::ReplacedValue => "the code replaces this value before the library checks it",
            Self::Patched(_) => "the project sets this name itself",
            Self::MayBePatched(_) => "the project sets names that it computes, and this may be one",
            Self::AddedValue(_) => "the project adds this value to a collection of the library",
            Self::OwnSubclass(class, _) => {
                return write!(out, "the object may be a `{class}`, which defines this name");
            }
            Self::InexactClass => {
                "no known release takes this, but the object may have a subclass that does"
            }
            Self::OtherAlternative => "it works for another class that the object may have",
            Self::OtherCallers => {
                "the object's class comes from the function's callers, \
                 and a condition may tell their arguments apart"
            }
            Self::ContradictedAnnotation => {
                "the project shows that it may be another kind of object than the annotation says"
            }
            Self::UnknownData => "it works for a kind of data that the object may hold",
            Self::StarImport => "no known release has this name, so it may come from elsewhere",
            Self::OtherStarImport => "another star import may bind this name",
            Self::UnknownModule(module) => {
                return write!(out, "not all names of `{module}` are known");
            }
            Self::OpenClass => "not all members of the class are known",
            Self::SetElsewhere => "other code may set this attribute",
            Self::Private => "no known release has this private name, so other code may set it",
            Self::InexactSignature => "the exact signature is not known",
            Self::OpenKeywords => "the keyword goes into a `**kwargs` that cannot be followed",
            Self::UnknownValues => "the values that the parameter takes are not all known",
            Self::Platform => {
                "this release or a neighbour may or may not have it: it is only listed, \
                 as in `__all__`, or depends on the platform or on optional packages"
            }
            Self::PartlyKnownRelease => {
                "no known release takes this, but the pinned one was not read; \
                 run `versicode db sync`"
            }
            Self::OtherRelease => "it works in another release that stands for the pin",
            Self::NoLookup => "no name is imported, called or taken from an object here when the code runs",
            Self::UnknownObject => "the object cannot be traced to a library",
            Self::NotFromLibrary => "it belongs to Python or to the project",
            Self::UnknownPython => {
                "the project's Python is only assumed, or has no data; `versicode pins` shows which"
            }
            Self::NoData(name) => {
                return write!(
                    out,
                    "`{name}` has no pin or no data; `versicode pins` shows which is missing"
                );
            }
            Self::FollowsFailure => "it rests on a name that fails earlier",
            Self::Suppressed => "a `versicode: ignore` comment suppresses the finding",
            Self::RuleOff => "the configuration switches the rule off",
        })
    }
}
