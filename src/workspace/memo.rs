//! A cache that threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Computes each key's value once, while other keys stay available.
pub(super) struct Memo<Key, Value>(Mutex<FxHashMap<Key, Arc<OnceLock<Value>>>>);

impl<Key: Hash + Eq, Value: Clone> Memo<Key, Value> {
    /// `compute` must not wait on rayon's pool: its thread could take up a job that asks for the
    /// same key, and would then wait for itself.
    pub(super) fn get<Borrowed>(&self, key: &Borrowed, compute: impl FnOnce() -> Value) -> Value
    where
        Borrowed: Hash + Eq + ToOwned<Owned = Key> + ?Sized,
        Key: Borrow<Borrowed>,
    {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.get(key).cloned();
        let slot = known.unwrap_or_else(|| slots.entry(key.to_owned()).or_default().clone());
        drop(slots);
        slot.get_or_init(compute).clone()
    }
}

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
