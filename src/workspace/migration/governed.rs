//! The code that runs under a pin, wherever in the project it is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::pins::Requirement;
use crate::workspace::{Found, Scope, Workspace};

impl Workspace {
    /// The files that are affected if these scopes' pins move.
    pub(crate) fn governed_by(&self, scopes: &[Arc<Scope>], pins: &[Requirement]) -> Found {
        let mut moved: Vec<(&Scope, &str)> = Vec::new();
        let mut tops = BTreeSet::new();
        for (scope, wanted) in scopes.iter().flat_map(|one| pins.iter().map(move |pin| (one, pin)))
        {
            let Some(pin) = scope.project.pins.get(&wanted.name) else { continue };
            let Some(place) = pin.place.as_ref().filter(|_| !pin.changes(wanted).is_empty()) else {
                continue;
            };
            // A pin file may be included from a folder beside its own.
            let root = scope.project.root.as_deref().unwrap_or(place.document.folder());
            let top = root.ancestors().find(|above| place.path().starts_with(above));
            // A container often has its pins in `/`, and all of the system below them.
            tops.extend(top.filter(|top| top.parent().is_some()).map(Path::to_owned));
            moved.push((scope, &wanted.name));
        }
        let is_governed =
            |scope: &Scope| moved.iter().any(|(own, name)| scope.shares_pin(own, name));
        let mut found = self.discover(&Vec::<PathBuf>::from_iter(tops));
        found.code.retain(|file| match self.read_code(file) {
            Ok(document) => is_governed(&self.document_scope(&document)),
            Err(_) => file.parent().is_some_and(|folder| is_governed(&self.folder_scope(folder))),
        });
        found
    }
}
