//! The first part of a message, which says what is wrong and since when.

use super::finding::Rule;
use super::timeline::UseTimeline;
use crate::lifecycle::stdlib::title;
use crate::resolve::{Aspect, Owner, Problem, World};

/// The ways in which a message names what a problem is about.
pub(super) struct MessageNames {
    /// The name or the callee, in backquotes.
    pub(super) object: String,
    /// The thing that has the problem, as the subject of a sentence.
    pub(super) subject: String,
    /// The full name, for the finding's `symbol`.
    pub(super) symbol: String,
}

impl MessageNames {
    pub(super) fn of(problem: &Problem, world: &World) -> Self {
        let access = &problem.access;
        let mut full = access.owner_name(world);
        let mut short = match access.owner {
            Owner::Members { .. } => full.rsplit('.').next().unwrap_or_default().to_owned(),
            _ => full.clone(),
        };
        if access.owner == Owner::SearchPath {
            (full, short) = (access.name.to_string(), access.name.to_string());
        } else if &*access.name != "__init__" {
            (full, short) = (format!("{full}.{}", access.name), format!("{short}.{}", access.name));
        }
        let object = format!("`{short}`");
        let (subject, symbol) = match &problem.aspect {
            Aspect::Name | Aspect::Call => (object.clone(), full),
            Aspect::Parameter(name) => {
                (format!("the parameter `{name}` of {object}"), format!("{full}({name})"))
            }
            Aspect::Value(name, text) => {
                (format!("`{name}={text:?}` of {object}"), format!("{full}({name})"))
            }
            Aspect::Positional => (format!("passing this to {object} by position"), full),
            Aspect::Omitted(name) => {
                (format!("calling {object} without `{name}`"), format!("{full}({name})"))
            }
            Aspect::Repeated(name) => (
                format!("passing `{name}` to {object} after these positional arguments"),
                format!("{full}({name})"),
            ),
        };
        Self { object, subject, symbol }
    }
}

/// The claim for a use that warns.
pub(super) fn deprecation(
    problem: &Problem,
    timeline: &UseTimeline,
    names: &MessageNames,
) -> String {
    let claim = match timeline.when_deprecated() {
        Some(when) => format!("{} was deprecated {when}", names.subject),
        None => {
            format!("{} is deprecated in {}", names.subject, title(timeline.history.distribution()))
        }
    };
    match timeline.when_removed_later() {
        Some(when) if is_about_binding(problem) => format!("{claim} and fails {when}"),
        Some(when) => format!("{claim} and is removed {when}"),
        None => claim,
    }
}

/// The rule and the claim for a use that fails here, but runs in another release.
pub(super) fn change(
    problem: &Problem,
    timeline: &UseTimeline,
    MessageNames { subject, .. }: &MessageNames,
) -> Option<(Rule, String)> {
    Some(match (timeline.when_lost(), timeline.when_gained(), is_about_binding(problem)) {
        (Some(lost), None, false) => (Rule::Removed, format!("{subject} was removed {lost}")),
        (Some(lost), Some(back), false) => {
            (Rule::Removed, format!("{subject} was removed {lost} and came back {back}"))
        }
        (None, gained, false) => (Rule::NotYetAdded, format!("{subject} was added {}", gained?)),
        (Some(lost), None, true) => {
            (Rule::InvalidCall, format!("{subject} stopped working {lost}"))
        }
        (Some(lost), Some(back), true) => {
            (Rule::InvalidCall, format!("{subject} stopped working {lost} and works again {back}"))
        }
        (None, gained, true) => {
            (Rule::InvalidCall, format!("{subject} became possible {}", gained?))
        }
    })
}

/// The rule and the claim for a use that no release is known to accept. The claim speaks of all
/// releases only if all reject it.
pub(super) fn mistake(
    problem: &Problem,
    timeline: &UseTimeline,
    MessageNames { object, subject, .. }: &MessageNames,
    fails_everywhere: bool,
) -> (Rule, String) {
    let library = title(timeline.history.distribution());
    // A name that no known release has may be older than all of them.
    let known = format!("known release of {library} since {}", timeline.history.release(0).version);
    let (none, any) = if fails_everywhere {
        (format!("in no {known}"), format!("any {known}"))
    } else {
        (format!("not in this release of {library}"), format!("this release of {library}"))
    };
    match &problem.aspect {
        Aspect::Name | Aspect::Call => (Rule::UnknownApi, format!("{subject} is {none}")),
        Aspect::Parameter(name) => {
            (Rule::UnknownApi, format!("{object} has no parameter `{name}` in {any}"))
        }
        Aspect::Value(..) if fails_everywhere => {
            (Rule::UnknownApi, format!("{subject} is accepted by no {known}"))
        }
        Aspect::Value(..) => {
            (Rule::UnknownApi, format!("{subject} is not accepted by this release of {library}"))
        }
        Aspect::Positional => {
            (Rule::InvalidCall, format!("{object} takes fewer positional arguments in {library}"))
        }
        Aspect::Omitted(name) => {
            (Rule::InvalidCall, format!("{object} requires `{name}` in {library}"))
        }
        Aspect::Repeated(name) => (
            Rule::InvalidCall,
            format!("{object} gets `{name}` both by position and by keyword in {library}"),
        ),
    }
}

fn is_about_binding(problem: &Problem) -> bool {
    matches!(problem.aspect, Aspect::Positional | Aspect::Omitted(_) | Aspect::Repeated(_))
}
