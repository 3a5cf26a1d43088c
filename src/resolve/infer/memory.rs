//! What has been evaluated, and what each result rests on.

use std::ops::BitOrAssign;

use rustc_hash::FxHashMap;

use super::guards::Reach;
use super::value::Value;
use crate::resolve::summary::TermId;

/// A module's number, and one of its terms.
pub(super) type TermKey = (usize, TermId);
/// A module's number, and one of its steps.
pub(super) type StepKey = (usize, u32);

/// The parameters that an evaluation has read. Several share a bit, which costs only time.
#[derive(Clone, Copy, Default)]
pub(super) struct Inputs(u64);

impl Inputs {
    /// What rests on a guess counts as resting on everything.
    pub(super) const ALL: Self = Self(u64::MAX);

    pub(super) fn of(parameter: TermId) -> Self {
        Self(1 << (parameter.0 % u64::BITS))
    }

    pub(super) fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0 || self.0 == Self::ALL.0
    }
}

impl BitOrAssign for Inputs {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Default)]
pub(super) struct Memory<'w> {
    /// The parameters that are supposed to have the arguments of one call.
    pub(super) supposed: Inputs,
    /// The value assumed for each term that is being evaluated, and whether anything relied on it.
    pub(super) guesses: FxHashMap<TermKey, (Value<'w>, bool)>,
    values: FxHashMap<TermKey, (Value<'w>, Inputs)>,
    reaches: FxHashMap<StepKey, (Reach, Inputs)>,
    /// The keys of both in order, so that what rests on a guess can be forgotten.
    trail: Vec<Key>,
}

enum Key {
    Term(TermKey),
    Step(StepKey),
}

impl<'w> Memory<'w> {
    pub(super) fn value(&self, key: TermKey) -> Option<&(Value<'w>, Inputs)> {
        self.values.get(&key)
    }

    pub(super) fn reach(&self, key: StepKey) -> Option<&(Reach, Inputs)> {
        self.reaches.get(&key)
    }

    pub(super) fn keep_value(&mut self, key: TermKey, value: Value<'w>, inputs: Inputs) {
        self.values.insert(key, (value, inputs));
        self.trail.push(Key::Term(key));
    }

    pub(super) fn keep_reach(&mut self, key: StepKey, reach: Reach, inputs: Inputs) {
        self.reaches.insert(key, (reach, inputs));
        self.trail.push(Key::Step(key));
    }

    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    /// What is unknown stays so, since a better guess only adds alternatives.
    pub(super) fn forget_since(&mut self, mark: usize) {
        for key in self.trail.drain(mark..) {
            match key {
                Key::Term(key) if matches!(self.values.get(&key), Some((Value::Unknown, _))) => {}
                Key::Term(key) => drop(self.values.remove(&key)),
                Key::Step(key) => drop(self.reaches.remove(&key)),
            }
        }
    }
}
