//! A use that raises or warns in one release, and how the same use fares in others.

use std::fmt;
use std::rc::Rc;

use text_size::TextRange;

use super::access::{Access, ClassOrigin, Owner};
use super::arguments::CallArguments;
use super::aspect::{Aspect, UseState};
use super::binding::ArgumentValue;
use super::callee::Callee;
use super::pinned_library::LibraryId;
use super::reason::Reason;
use super::summary::Name;
use super::world::World;
use crate::lifecycle::{Found, Kind, Lookup, ReleaseIndex, Status, Trigger};

/// Something that fails or warns if the use runs. `check` decides whether it becomes a finding.
#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) range: TextRange,
    /// The name that is used, or the callee.
    pub(crate) access: Rc<Access>,
    pub(crate) aspect: Aspect,
    /// [`UseState::Warns`] or [`UseState::Fails`].
    pub(crate) state: UseState,
    /// Why this release alone doesn't prove the problem, if it doesn't. It is then only reported if
    /// the use works in another release.
    pub(crate) unproved_because: Option<Reason>,
    pub(super) arguments: Rc<CallArguments<ArgumentValue>>,
}

/// Whether calling an object warns or raises, by its own status or by that of its own constructor.
pub(super) fn calling(world: &World, found: &Found) -> UseState {
    let on_call = |status: &Status| status.notice().is_some_and(|n| n.trigger == Trigger::Call);
    if on_call(found.status) {
        return UseState::of(found.status);
    }
    if matches!(found.kind, Some(Kind::Class(_)))
        && let Some(callee) = Callee::constructor(world, &found.path)
        && callee.found.bound_at.parent().as_ref() == Some(&found.path)
        && on_call(callee.found.status)
    {
        return UseState::of(callee.found.status);
    }
    UseState::Works
}

impl Problem {
    /// A problem without arguments, which this release alone doesn't prove.
    pub(super) fn new(
        range: TextRange,
        access: &Rc<Access>,
        aspect: Aspect,
        state: UseState,
    ) -> Self {
        let (access, arguments) = (access.clone(), Rc::default());
        Self {
            range,
            access,
            aspect,
            state,
            unproved_because: Some(Reason::InexactClass),
            arguments,
        }
    }

    /// The libraries whose releases can change the outcome: first the owner's, then those that its
    /// aliases and bases lead to.
    pub(crate) fn libraries(&self, world: &World) -> Vec<LibraryId> {
        world.libraries_behind(|world| drop(self.state_of(&self.access, world)))
    }

    /// The state of the same use in each release of a library, oldest first.
    pub(crate) fn timeline(&self, world: &World, library: LibraryId) -> Vec<UseState> {
        World::in_each_release(world.context, library, |other| {
            self.state_after(world, library, other)
        })
    }

    /// The state of the same use in one release of a library.
    pub(super) fn state_in(
        &self,
        world: &World,
        library: LibraryId,
        release: ReleaseIndex,
    ) -> UseState {
        self.state_after(world, library, &World::at(world.context, library, release))
    }

    /// The state of the same use once a library has moved to its release in `other`.
    fn state_after(&self, world: &World, library: LibraryId, other: &World) -> UseState {
        match self.access.moved(library, world, other) {
            Some(access) => self.state_of(&access, other),
            None if self.aspect == Aspect::Name => UseState::Fails(None),
            None => UseState::Unknown,
        }
    }

    /// Python, if its release can change the outcome.
    pub(super) fn python(&self, world: &World) -> Option<LibraryId> {
        let python = world.context.python()?.id;
        self.libraries(world).contains(&python).then_some(python)
    }

    /// The state of this aspect and these arguments, if the name is looked up by `access` in
    /// `world`.
    pub(super) fn state_of(&self, access: &Access, world: &World) -> UseState {
        let is_name = matches!(self.aspect, Aspect::Name | Aspect::Call);
        match access.look_up(world) {
            Lookup::Found(found) if is_name => match calling(world, &found) {
                UseState::Works => UseState::of(found.status),
                state => state,
            },
            Lookup::Found(found) => Callee::new(world, access, &found)
                .map_or(UseState::Unknown, |callee| callee.state(&self.aspect, &self.arguments)),
            Lookup::Absent(notice) if is_name => {
                UseState::Fails(notice.and_then(|n| n.replacement.clone()))
            }
            Lookup::Unlisted if is_name && matches!(access.owner, Owner::Members { .. }) => {
                UseState::Fails(None)
            }
            _ => UseState::Unknown,
        }
    }

    /// Whether the use runs in some release of one of its libraries.
    pub(super) fn has_history(&self, world: &World) -> bool {
        let runs_in_some = |library| self.timeline(world, library).iter().any(UseState::runs);
        self.libraries(world).into_iter().any(runs_in_some)
    }

    /// The last earlier release in which the keyword went into a `**kwargs`. Only objects that the
    /// library made count, since anybody's subclass may still have a `**kwargs`.
    pub(crate) fn last_open_release(
        &self,
        world: &World,
        library: LibraryId,
    ) -> Option<ReleaseIndex> {
        if !matches!(self.aspect, Aspect::Parameter(_))
            || self.access.origin() > ClassOrigin::Derived
        {
            return None;
        }
        let is_open = |other: &World| {
            let access = self.access.moved(library, world, other);
            access.and_then(|access| callee(&access, other)).is_some_and(|callee| {
                callee.takes_any_keyword()
                    && callee.state(&self.aspect, &self.arguments) == UseState::Unknown
            })
        };
        let earlier = (0..world.release(library)?).rev();
        Some(World::across(world.context, library, earlier, is_open).find(|one| one.value)?.release)
    }

    /// The same problem in `to`, where `library` has another release. `None` if that release lacks
    /// the owner.
    pub(crate) fn moved(&self, library: LibraryId, from: &World, to: &World) -> Option<Self> {
        Some(Self { access: Rc::new(self.access.moved(library, from, to)?), ..self.clone() })
    }

    /// Whether both are about the arguments of one call.
    pub(crate) fn has_arguments_of(&self, other: &Self) -> bool {
        self.arguments == other.arguments
    }

    /// How the same call would fare with another string for this parameter.
    pub(crate) fn state_with(&self, world: &World, parameter: &Name, text: &str) -> UseState {
        let other = Self { aspect: Aspect::Value(parameter.clone(), text.into()), ..self.clone() };
        other.state_of(&self.access, world)
    }

    /// Whether the callee's signature proves which calls fail.
    pub(crate) fn has_exact_signature(&self, world: &World) -> bool {
        callee(&self.access, world).is_some_and(|callee| callee.is_exact())
    }

    /// The keywords that the callee takes.
    pub(crate) fn keywords<'w>(&self, world: &'w World) -> Vec<&'w str> {
        callee(&self.access, world).map(Callee::keywords).unwrap_or_default()
    }

    /// The parameters that the positional arguments go to in `other`, where `library` has another
    /// release. Each comes with whether passing it by position is deprecated.
    pub(crate) fn filled_by_position(
        &self,
        library: LibraryId,
        world: &World,
        other: &World,
    ) -> Vec<(String, bool)> {
        let access = self.access.moved(library, world, other);
        let callee = access.and_then(|access| callee(&access, other));
        let parameters = callee.iter().flat_map(Callee::positional_parameters);
        let filled = parameters.take(self.arguments.positional.len());
        filled.map(|parameter| (parameter.name.clone(), parameter.deprecated_by_position)).collect()
    }
}

fn callee<'w>(access: &Access, world: &'w World) -> Option<Callee<'w>> {
    Callee::new(world, access, &access.look_up(world).found()?)
}

/// For example: `numpy.float at 69..74: look-up fails`.
impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {:?}: {} {}", self.access, self.range, self.aspect, self.state)
    }
}
