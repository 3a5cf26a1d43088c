//! The code that runs under a pin, wherever in the project it is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{MigrationFiles, Unchecked};
use crate::lifecycle::stdlib;
use crate::pins::Requirement;
use crate::source::Document;
use crate::workspace::insight::Anchor;
use crate::workspace::{DiscoveredFiles, Scope, Workspace};

struct Governed {
    /// The documents, sorted by path.
    documents: Vec<Arc<Document>>,
    unchecked: Vec<Unchecked>,
}

impl Workspace {
    /// All the code of the anchor's project that is affected if these pins move.
    pub(crate) fn files_around(
        &self,
        anchor: &Anchor,
        open: &[Arc<Document>],
        pins: &[Requirement],
    ) -> MigrationFiles {
        let scope = self.scope_of(anchor);
        let moves = |other: &Scope| pins.iter().any(|pin| scope.shares_pin(other, &pin.name));
        let Governed { documents, unchecked } =
            self.read_governed(self.found_around(anchor, open), moves);
        MigrationFiles {
            documents,
            scopes: vec![scope],
            checked_only: Vec::new(),
            unread: unchecked,
        }
    }

    /// Adds the code that the user did not name, but that is affected if these pins move.
    pub(crate) fn add_bystanders(&self, files: &mut MigrationFiles, pins: &[Requirement]) {
        let Governed { documents, mut unchecked } =
            self.governed_by(&files.scopes, pins, &files.documents);
        unchecked.retain(|one| !files.unread.contains(one));
        files.unread.append(&mut unchecked);
        files.checked_only = documents;
    }

    /// The files that are affected if these scopes' pins move, except the `known` ones.
    fn governed_by(
        &self,
        scopes: &[Arc<Scope>],
        pins: &[Requirement],
        known: &[Arc<Document>],
    ) -> Governed {
        let mut moved: Vec<(&Scope, &str)> = Vec::new();
        let mut tops = BTreeSet::new();
        for (scope, wanted) in scopes.iter().flat_map(|one| pins.iter().map(move |pin| (one, pin)))
        {
            if wanted.name == stdlib::DISTRIBUTION {
                tops.extend(scope.project.root.clone().filter(|root| root.parent().is_some()));
                moved.push((scope, &wanted.name));
            }
            let Some(pin) = scope.project.pins.get(&wanted.name) else { continue };
            let Some(place) = &pin.place else { continue };
            if pin.changes(wanted).is_empty() {
                continue;
            }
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
        for document in known {
            found.code.remove(document.path());
        }
        self.read_governed(found, is_governed)
    }

    /// Reads those of the files whose scope is governed.
    fn read_governed(
        &self,
        found: DiscoveredFiles,
        is_governed: impl Fn(&Scope) -> bool,
    ) -> Governed {
        let mut unchecked = Vec::from_iter(found.errors.into_iter().map(Unchecked::Search));
        let mut documents = Vec::new();
        for path in found.code {
            match self.read_code(&path) {
                Ok(document) if is_governed(&self.document_scope(&document)) => {
                    documents.push(document)
                }
                Err(cause) if is_governed(&self.folder_scope(path.parent().unwrap_or(&path))) => {
                    unchecked.push(Unchecked::file(&path, &cause))
                }
                _ => {}
            }
        }
        Governed { documents, unchecked }
    }
}
