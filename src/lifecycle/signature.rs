//! How a function may be called.

use minicbor::{Decode, Encode};

use super::packing::is_default;
use super::{ApiPath, Notice, Status, Trigger, Type};
use crate::syntax::ParameterKind;

/// The calls that a function accepts once its decorators are applied.
///
/// Keywords that a decorator renames, or that the body takes out of `**kwargs`, are listed as
/// keyword-only parameters.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Signature {
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) parameters: Vec<Parameter>,
    /// False if the signature comes from a stub, or a decorator may change it. A call that doesn't
    /// fit an inexact signature may still work, but its deprecations still hold.
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) is_exact: bool,
    /// Where the keywords that `**kwargs` collects go. `None` if that is unknown: any may work.
    #[n(2)]
    pub(crate) forward: Option<Forward>,
}

pub(crate) fn parameter_named<'p>(
    parameters: &'p [Parameter],
    name: &str,
) -> Option<&'p Parameter> {
    parameters.iter().find(|one| one.is_named(name))
}

impl Signature {
    pub(crate) fn parameter(&self, name: &str) -> Option<&Parameter> {
        parameter_named(&self.parameters, name)
    }

    /// The parameter of this name, added as an optional keyword if there is none.
    pub(crate) fn accept_keyword(&mut self, name: &str) -> &mut Parameter {
        let at = self.parameters.iter().position(|p| p.is_named(name)).unwrap_or_else(|| {
            let kind = ParameterKind::KeywordOnly;
            let at = self.parameters.partition_point(|p| p.kind <= kind);
            self.parameters.insert(at, Parameter::new(name, kind, Some("...".to_owned())));
            at
        });
        &mut self.parameters[at]
    }

    /// Marks the signature as inexact, because a wrapper gets each call first. The wrapper may
    /// translate values too.
    pub(crate) fn give_up_exactness(&mut self) {
        self.is_exact = false;
        for choices in self.parameters.iter_mut().filter_map(|p| p.choices.as_mut()) {
            choices.is_closed = false;
        }
    }

    /// Removes `self` or `cls`, as binding the method to an object does.
    pub(crate) fn drop_receiver(&mut self) {
        if self.parameters.first().is_some_and(|first| !first.is_variadic()) {
            self.parameters.remove(0);
        }
        self.forward.take_if(|forward| matches!(forward, Forward::Super | Forward::Method(_)));
    }

    pub(crate) fn has(&self, kind: ParameterKind) -> bool {
        self.parameters.iter().any(|p| p.kind == kind)
    }
}

/// The only place to which a function passes its `**kwargs`.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
#[cbor(flat)]
pub(crate) enum Forward {
    /// The method of the same name in the receiver's next base: `super().method(**kwargs)`.
    #[n(0)]
    Super,
    /// Another method of the receiver.
    #[n(1)]
    Method(#[n(0)] String),
    /// A function, an unbound method or a class.
    #[n(2)]
    Callable(#[n(0)] ApiPath),
    /// The keywords go nowhere: the body raises if any is left over.
    #[n(3)]
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Parameter {
    #[n(0)]
    pub(crate) name: String,
    #[n(1)]
    pub(crate) kind: ParameterKind,
    /// A short literal as Python spells it, `...` for any other default, `None` if required.
    #[n(2)]
    pub(crate) default: Option<String>,
    /// The status is deprecated if passing the parameter warns, and a tombstone if that raises. For
    /// `*args`, it is about passing any.
    #[cbor(n(3), skip_if = "is_default")]
    pub(crate) status: Status,
    /// Passing it by position warns.
    #[cbor(n(4), skip_if = "is_default")]
    pub(crate) deprecated_by_position: bool,
    /// Leaving it out warns.
    #[cbor(n(5), skip_if = "is_default")]
    pub(crate) deprecated_to_omit: bool,
    #[n(6)]
    pub(crate) choices: Option<Box<Choices>>,
}

impl Parameter {
    pub(crate) fn new(name: &str, kind: ParameterKind, default: Option<String>) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            default,
            status: Status::Present,
            deprecated_by_position: false,
            deprecated_to_omit: false,
            choices: None,
        }
    }

    /// Whether the parameter's status holds only for a true value, as under `if parameter:`.
    pub(crate) fn needs_true_value(&self) -> bool {
        // A flag that is off by default can't tell `False` from being left out.
        self.status.notice().is_some_and(|notice| {
            notice.trigger == Trigger::Access || self.default.as_deref() == Some("False")
        })
    }

    pub(crate) fn is_variadic(&self) -> bool {
        matches!(self.kind, ParameterKind::Star | ParameterKind::DoubleStar)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.name == name && !self.is_variadic()
    }
}

/// What is known of the strings that a parameter takes. An unlisted string is unknown.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub(crate) struct Choices {
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) accepted: Vec<String>,
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) deprecated: Vec<(String, Notice)>,
    #[cbor(n(2), skip_if = "is_default")]
    pub(crate) rejected: Vec<String>,
    /// Every string that is neither accepted nor deprecated is rejected.
    #[cbor(n(3), skip_if = "is_default")]
    pub(crate) is_closed: bool,
    /// A number may stand before the string, as in `"15min"`.
    #[cbor(n(4), skip_if = "is_default")]
    pub(crate) allows_count: bool,
}

/// The result of the calls that fit these parameters.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Overload {
    /// The parameters with their types. `self` or `cls` is included, as in the signature.
    #[cbor(n(0), skip_if = "is_default")]
    pub(crate) parameters: Vec<(Parameter, Type)>,
    #[cbor(n(1), skip_if = "is_default")]
    pub(crate) returns: Type,
}
