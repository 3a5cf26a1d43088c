//! A planned migration: its patches, and all that the user must be told.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::fixes::Remedied;
use super::record::{self, Record};
use super::unchecked::Unchecked;
use crate::migrate::Offer;
use crate::pins::{PinChange, Requirement};
use crate::source::{Document, Patch, Place};
use crate::workspace::Scope;

#[derive(Default)]
pub(crate) struct Migration {
    /// Code and pin files as they are now, each with its patch, by path.
    pub(crate) changes: BTreeMap<PathBuf, (Arc<Document>, Patch)>,
    /// The applied fixes, placed in the documents as they are now.
    pub(crate) fixed: Vec<(Place, Offer)>,
    pub(crate) pins: Vec<(Place, Requirement)>,
    /// The findings that remain, placed in the documents as they will be.
    pub(crate) left: Vec<Remedied>,
    /// What the user must do or know.
    pub(crate) notes: Vec<String>,
    /// What could not be checked, and so is missing from `left`.
    pub(crate) unchecked: Vec<Unchecked>,
    /// The uses that now fail if they run, where we can't tell whether they do. They are in the
    /// documents as they will be.
    pub(crate) undecided: Vec<Place>,
    /// What [`Self::remember`] saves for the next migration.
    pub(crate) records: Vec<Record>,
    /// How many of the findings that are left would go with unsafe fixes; 0 if those were applied.
    pub(crate) unsafe_fixes: usize,
}

impl Migration {
    /// Lets the next migration know where the code came from. Call it once the changes are made.
    pub(crate) fn remember(&self) -> io::Result<()> {
        record::save(&self.records)
    }

    /// A migration that only changes a pin in these scopes' files, and no code.
    pub(crate) fn of_pin(scopes: &[Arc<Scope>], wanted: &Requirement) -> Self {
        let mut migration = Self::default();
        migration.move_pin(scopes, wanted);
        migration
    }

    pub(super) fn move_pin(&mut self, scopes: &[Arc<Scope>], wanted: &Requirement) {
        let pins: Vec<_> =
            scopes.iter().filter_map(|scope| scope.project.pins.get(&wanted.name)).collect();
        if pins.is_empty() {
            self.notes.push(format!("{} is not pinned, so no pin is changed", wanted.name));
        }
        self.change_pins(pins.into_iter().flat_map(|pin| pin.changes(wanted)));
    }

    pub(super) fn change_pins(&mut self, changes: impl Iterator<Item = PinChange>) {
        for change in changes {
            match change {
                PinChange::ByHand(note) if !self.notes.contains(&note) => self.notes.push(note),
                PinChange::Edit(place, edit, written)
                    if self.pins.iter().all(|(done, _)| done.key() != place.key()) =>
                {
                    let unchanged = (place.document.clone(), Patch::default());
                    let (_, patch) =
                        self.changes.entry(place.path().to_owned()).or_insert(unchanged);
                    if let Some(both) = Patch::new(patch.edits().iter().cloned().chain([edit])) {
                        *patch = both;
                        self.pins.push((place, written));
                    }
                }
                _ => {}
            }
        }
    }
}
