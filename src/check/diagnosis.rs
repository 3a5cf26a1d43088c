//! Which rule a problem falls under, by how the same use fares in the other releases.

use text_size::TextRange;

use super::cause::Cause;
use super::claims::MessageNames;
use super::finding::{Finding, Rule};
use super::timeline::UseTimeline;
use super::{advice, boundary, claims, scope};
use crate::resolve::{Aspect, Context, LibraryId, Problem, Reason, UseState, World};

/// A finding before it is known whether it will be reported.
pub(super) struct Diagnosis {
    pub(super) rule: Rule,
    pub(super) range: TextRange,
    pub(super) cause: Cause,
    pub(super) symbol: String,
    /// The first part of the message: what is wrong, without the pin.
    pub(super) claim: String,
    /// The last part of the message: what to write instead.
    pub(super) advice: Option<String>,
    /// Whether some release differs, which shows that the code does mean this name.
    pub(super) is_change: bool,
    /// Whether every read release rejects the use, though not each one need prove it.
    pub(super) fails_everywhere: bool,
}

impl Diagnosis {
    /// `remark` stands between the claim and the advice, and names the pin.
    pub(super) fn into_finding(self, context: &Context, remark: &str) -> Finding {
        let advice = self.advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        Finding {
            dependency: None,
            rule: self.rule,
            range: self.range,
            library: Some(context.library(self.cause.library).history().distribution().to_owned()),
            symbol: Some(self.symbol),
            value: match &self.cause.problem.aspect {
                Aspect::Value(_, text) => Some(text.to_string()),
                _ => None,
            },
            message: format!("{}{remark}{advice}", self.claim),
        }
    }
}

/// Gives the reason for silence if the history doesn't confirm the problem. With `only`, no other
/// library's history counts.
pub(super) fn diagnose(
    problem: &Problem,
    world: &World,
    only: Option<LibraryId>,
) -> Result<Diagnosis, Reason> {
    let mut libraries = problem.libraries(world);
    let is_fully_known = libraries.iter().all(|&id| world.is_fully_known(id));
    libraries.retain(|&id| only.is_none_or(|only| only == id));
    let timeline = |library| {
        let history = world.context.library(library).history();
        let here = world.untracked_release(library)?;
        let timeline =
            UseTimeline { library, history, here, states: problem.timeline(world, library) };
        world.holds_only_in(library, &timeline.alike());
        Some(timeline)
    };
    let timelines: Vec<_> = libraries.into_iter().filter_map(timeline).collect();
    let differs = |timeline: &&UseTimeline| {
        if problem.state.fails() {
            timeline.nearest_running().is_some()
        } else {
            timeline.states.iter().any(|state| !state.warns())
        }
    };
    let changed = timelines.iter().find(differs);
    let timeline = changed.or(timelines.first()).ok_or(Reason::NotFromLibrary)?;
    let names = MessageNames::of(problem, world);
    // With several libraries, only one at a time was tried at its other releases.
    let fails_everywhere = timelines.len() == 1 && timeline.states.iter().all(UseState::fails);
    let (rule, claim) = if problem.state.warns() {
        (Rule::Deprecated, claims::deprecation(problem, timeline, &names))
    } else if timelines.iter().any(UseTimeline::varies_nearby) {
        return Err(Reason::Platform);
    } else if changed.is_some() {
        claims::change(problem, timeline, &names).ok_or(Reason::OtherRelease)?
    } else if problem.aspect == Aspect::Call {
        let library = timeline.history.distribution();
        (Rule::Removed, format!("{} only raises in this release of {library}", names.subject))
    } else {
        let last_open = problem.last_open_release(world, timeline.library);
        if last_open.is_none()
            && let Some(doubt) = &problem.unproved_because
        {
            return Err(doubt.clone());
        }
        let is_unchanged =
            |one: &UseTimeline| scope::is_unchanged_around_pin(problem, world, one.library);
        if !is_fully_known || !timelines.iter().all(is_unchanged) {
            return Err(Reason::PartlyKnownRelease);
        }
        match (last_open, &problem.aspect) {
            (Some(last), Aspect::Parameter(name)) => {
                let when = boundary::between(timeline.history, last, last + 1);
                let claim = format!(
                    "{} has no parameter `{name}`, and stopped taking any keyword {when}",
                    names.object
                );
                (Rule::UnknownApi, claim)
            }
            _ => claims::mistake(problem, timeline, &names, fails_everywhere),
        }
    };
    let (advice, suggestion) = advice::advice_for(problem, world, timeline, rule).unzip();
    let (library, release) = (timeline.library, timeline.here);
    Ok(Diagnosis {
        rule,
        range: problem.range,
        cause: Cause {
            problem: problem.clone(),
            library,
            release,
            suggestion: suggestion.flatten(),
        },
        claim,
        advice,
        symbol: names.symbol,
        is_change: changed.is_some() || problem.state.warns(),
        fails_everywhere,
    })
}
