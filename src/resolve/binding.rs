//! Binds the arguments of a call to a library's signature, and judges each aspect of the call.

use text_size::TextRange;

use super::arguments::{CallArguments, Passed};
use super::aspect::{Aspect, UseState};
use super::callee::Callee;
use super::units::counted_units;
use crate::lifecycle::{Choices, Literal, Parameter};
use crate::syntax::ParameterKind;

/// What binding needs to know of an argument's value.
#[derive(Clone, PartialEq)]
pub(super) enum ArgumentValue {
    Literal(Literal),
    /// The argument is a parameter of the calling function, and has this default there.
    Forwarded(Literal),
    /// The argument is one of these strings, of which there are several.
    OneOf(Vec<String>),
    /// The argument is an object that equals no literal.
    Object,
    Unknown,
}

impl<'w> Callee<'w> {
    /// The aspects of this call that can be judged, each with the range to mark.
    pub(super) fn aspects(
        &self,
        arguments: &CallArguments<ArgumentValue>,
        callee: TextRange,
    ) -> Vec<(Aspect, TextRange)> {
        let mut aspects = Vec::new();
        let by_position =
            self.positional_parameters().map(|p| p.name.as_str()).zip(&arguments.positional);
        let by_keyword = arguments.keywords.iter().map(|(name, passed)| (&**name, passed));
        for (name, passed) in by_position.chain(by_keyword) {
            aspects.push((Aspect::Parameter(name.into()), passed.range));
            let text = match &passed.value {
                ArgumentValue::Literal(Literal::Str(text)) => text,
                ArgumentValue::OneOf(texts) => &texts[0],
                _ => continue,
            };
            aspects.push((Aspect::Value(name.into(), text.as_str().into()), passed.value_range));
        }
        if self.is_bound.is_none() {
            return aspects;
        }
        let accepted =
            self.positional_parameters().take_while(|p| !p.deprecated_by_position).count();
        if let Some((first, last)) =
            arguments.positional.get(accepted).zip(arguments.positional.last())
        {
            aspects.push((Aspect::Positional, first.range.cover(last.range)));
        }
        for parameter in self.parameters().iter().filter(|parameter| !parameter.is_variadic()) {
            let name = || parameter.name.as_str().into();
            if parameter.default.is_none() || parameter.deprecated_to_omit {
                aspects.push((Aspect::Omitted(name()), callee));
            }
            if let Some(passed) = arguments.keyword(&parameter.name) {
                aspects.push((Aspect::Repeated(name()), passed.range));
            }
        }
        aspects
    }

    /// Whether one aspect of the call works in this release.
    pub(super) fn state(
        &self,
        aspect: &Aspect,
        arguments: &CallArguments<ArgumentValue>,
    ) -> UseState {
        let by_position = |name: &str| {
            let mut pairs = self.positional_parameters().zip(&arguments.positional);
            pairs.find(|(parameter, _)| parameter.name == name)
        };
        let bound = |name: &str| match arguments.keyword(name) {
            Some(passed) => self.recipient(name, 0).map(|(p, is_exact)| (p, passed, is_exact)),
            None => by_position(name)
                .map(|(p, passed)| (p, passed, self.is_exact()))
                .ok_or(UseState::Unknown),
        };
        let state = match aspect {
            Aspect::Name | Aspect::Call => Ok(UseState::Works),
            Aspect::Parameter(name) => {
                bound(name).map(|(p, passed, is_exact)| passing(p, passed).trusted(is_exact))
            }
            Aspect::Value(name, text) => {
                // Choices were observed by running the release, so any signature will do.
                let choices = match self.shared_choices(name) {
                    None => bound(name).map(|(parameter, ..)| parameter.choices.as_deref()),
                    shared => Ok(shared),
                };
                let passed = arguments.keyword(name).or_else(|| Some(by_position(name)?.1));
                choices.map(|choices| match (choices, passed.map(|one| &one.value)) {
                    (None, _) => UseState::Unknown,
                    (Some(choices), Some(ArgumentValue::OneOf(all))) => choosing_any(choices, all),
                    (Some(choices), _) => choosing(choices, text),
                })
            }
            _ if self.signature().is_none() || self.is_bound.is_none() => Ok(UseState::Unknown),
            Aspect::Positional => Ok(self.positions(arguments.positional.len())),
            Aspect::Repeated(name) => Ok(match by_position(name) {
                Some((parameter, _)) if parameter.kind == ParameterKind::Ordinary => self.failure(),
                _ => UseState::Works,
            }),
            Aspect::Omitted(name) => Ok(self.omitting(name, arguments)),
        };
        state.unwrap_or_else(|state| state)
    }

    /// The state of passing `count` arguments by position.
    fn positions(&self, count: usize) -> UseState {
        let named: Vec<_> = self.positional_parameters().take(count).collect();
        let rest = self.parameters().iter().find(|p| p.kind == ParameterKind::Star);
        match rest {
            None if count > named.len() => self.failure(),
            _ if named.iter().any(|parameter| parameter.deprecated_by_position) => {
                UseState::Warns(None)
            }
            Some(rest) if count > named.len() && rest.deprecated_by_position => {
                UseState::Warns(None)
            }
            // If a function takes both `*items` and a keyword `items`, a warning about that name is
            // for the keyword.
            Some(rest) if self.recipient(&rest.name, 0).is_ok() => UseState::Works,
            Some(rest) if count > named.len() => {
                UseState::of(&rest.status).trusted(self.is_exact())
            }
            _ => UseState::Works,
        }
    }

    /// The state of a parameter that the call may leave out.
    fn omitting(&self, name: &str, arguments: &CallArguments<ArgumentValue>) -> UseState {
        let mut parameters = self.parameters().iter().enumerate();
        let Some((position, parameter)) = parameters.find(|(_, p)| p.is_named(name)) else {
            // A bare `*args, **kwargs` passes the call on to what may well require it.
            let all = self.parameters();
            let only_forwards = all.len() > 1 && all.iter().all(Parameter::is_variadic);
            return if only_forwards { UseState::Unknown } else { UseState::Works };
        };
        // The old name of a renamed parameter is listed as a deprecated keyword.
        let may_be_renamed = |(keyword, _): &(_, _)| {
            self.recipient(AsRef::<str>::as_ref(keyword), 0)
                .is_ok_and(|(p, _)| p.status.notice().is_some())
        };
        if arguments.bound_to(position, name, parameter.kind).is_some() {
            UseState::Works
        } else if !arguments.is_complete() || arguments.keywords.iter().any(may_be_renamed) {
            UseState::Unknown
        } else if parameter.deprecated_to_omit {
            UseState::Warns(None)
        } else if parameter.default.is_none() {
            self.failure()
        } else {
            UseState::Works
        }
    }
}

/// The state of passing this argument. A function notices an argument by comparing it with the
/// default, so passing the default itself is harmless.
fn passing(parameter: &Parameter, passed: &Passed<ArgumentValue>) -> UseState {
    let state = UseState::of(&parameter.status);
    match (parameter.default.as_deref().filter(|default| *default != "..."), &passed.value) {
        (Some(default), ArgumentValue::Literal(literal)) if is_spelled(literal, default) => {
            UseState::Works
        }
        // Only the callers of the calling function can pass something else.
        (Some(default), ArgumentValue::Forwarded(literal)) if is_spelled(literal, default) => {
            UseState::Unknown
        }
        (_, value) if parameter.needs_true_value() && may_be_false(value) => {
            if state.warns() {
                UseState::Works
            } else {
                UseState::Unknown
            }
        }
        (
            Some(_),
            ArgumentValue::Unknown | ArgumentValue::Forwarded(_) | ArgumentValue::OneOf(_),
        ) => state.trusted(false),
        _ => state,
    }
}

fn may_be_false(value: &ArgumentValue) -> bool {
    match value {
        ArgumentValue::Literal(literal) | ArgumentValue::Forwarded(literal) => !literal.is_truthy(),
        ArgumentValue::Object => false,
        ArgumentValue::Unknown | ArgumentValue::OneOf(_) => true,
    }
}

/// Whether `spelling` is Python code for this literal.
pub(super) fn is_spelled(literal: &Literal, spelling: &str) -> bool {
    match literal {
        Literal::None => spelling == "None",
        Literal::Bool(value) => spelling == if *value { "True" } else { "False" },
        Literal::Int(value) => spelling.parse() == Ok(*value),
        Literal::Str(text) => {
            spelling.starts_with(['"', '\'']) && spelling.trim_matches(['"', '\'']) == text
        }
    }
}

/// The state of passing one of these strings. Code may choose the one that its release takes, so
/// they must all fail, or at least warn.
fn choosing_any(choices: &Choices, texts: &[String]) -> UseState {
    let states = Vec::from_iter(texts.iter().map(|text| choosing(choices, text)));
    if states.iter().all(UseState::fails) {
        UseState::Fails(None)
    } else if states.iter().all(|one| one.fails() || one.warns()) {
        UseState::Warns(None)
    } else if states.iter().all(|one| *one == UseState::Works) {
        UseState::Works
    } else {
        UseState::Unknown
    }
}

/// The state of passing `text` for a parameter with these choices.
pub(super) fn choosing(choices: &Choices, text: &str) -> UseState {
    let units = if choices.allows_count { counted_units(text) } else { vec![text] };
    let [text] = units[..] else {
        let states = Vec::from_iter(units.iter().map(|unit| choosing(choices, unit)));
        // The library's advice is for one unit, and so not for the whole string.
        return if states.iter().any(UseState::fails) {
            UseState::Fails(None)
        } else if states.contains(&UseState::Unknown) {
            UseState::Unknown
        } else if states.iter().any(UseState::warns) {
            UseState::Warns(None)
        } else {
            UseState::Works
        };
    };
    if let Some((_, notice)) = choices.deprecated.iter().find(|(value, _)| value == text) {
        UseState::Warns(notice.replacement.clone())
    } else if choices.accepted.iter().any(|value| value == text) {
        UseState::Works
    } else if choices.is_closed || choices.rejected.iter().any(|value| value == text) {
        UseState::Fails(None)
    } else {
        UseState::Unknown
    }
}
