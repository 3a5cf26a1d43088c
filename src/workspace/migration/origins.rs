//! Which releases each file was written for: by `--from`, by an earlier migration's record, by git,
//! and by its pins.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use pep440_rs::Version;

use super::git::Repository;
use super::record::Record;
use crate::check::Releases;
use crate::lifecycle::{Coverage, stdlib};
use crate::migrate::CodeOrigin;
use crate::pins::{Requirement, exact_version};
use crate::source::{Document, Files, Patch, decode_text};
use crate::workspace::Workspace;

/// How many changes of a pin file are searched for the one that moved a pin.
const MAX_COMMITS: usize = 100;

/// A move from the project's present pins to the target pins.
pub(super) struct Move<'a> {
    pub(super) start: &'a Workspace,
    pub(super) target: &'a Workspace,
    /// The libraries that the user named.
    pub(super) libraries: &'a [&'a str],
    /// What the user says the code was written for.
    pub(super) from: &'a [Requirement],
}

/// The last state of a repository in which a library had another pin.
struct Earlier {
    repository: Repository,
    revision: String,
    release: Version,
}

impl Workspace {
    /// The release of each library that a document is judged at.
    pub(super) fn releases_of(&self, document: &Arc<Document>) -> Releases {
        let libraries = &self.document_scope(document).libraries;
        let chosen = |name: String| Some((name.clone(), libraries.choice(&name)?.version.clone()));
        let names = libraries.candidates().into_iter().chain([stdlib::DISTRIBUTION.to_owned()]);
        names.filter_map(chosen).collect()
    }

    /// The releases that a document has under the pins of `start`, and not under these.
    pub(crate) fn releases_left(&self, start: &Self, document: &Arc<Document>) -> Releases {
        let (mut releases, now) = (start.releases_of(document), self.releases_of(document));
        releases.retain(|name, release| now.get(name) != Some(&*release));
        releases
    }
}

impl Move<'_> {
    /// Each document's origins, oldest first.
    pub(super) fn origins(
        &self,
        documents: &[Arc<Document>],
        notes: &mut Vec<String>,
    ) -> Vec<Vec<CodeOrigin>> {
        if self.libraries.is_empty() {
            return documents.iter().map(|_| Vec::new()).collect();
        }
        let stated = self.start.with_pins(self.from);
        let mut all = Vec::new();
        for document in documents {
            let record = Record::load(document.path()).unwrap_or_else(|note| {
                add_note(notes, note);
                None
            });
            all.push(self.known_origins(document, record, &stated));
        }
        for &library in self.libraries {
            if self.from.iter().all(|pin| pin.name != library) {
                self.add_from_git(library, documents, &mut all, notes);
            }
            // No change of behaviour is recorded for Python, so its start matters little.
            if library != stdlib::DISTRIBUTION {
                notes.extend(self.about_start(library, documents, &all));
            }
        }
        all
    }

    /// Why a library's changes of behaviour are not all looked for.
    fn about_start(
        &self,
        library: &str,
        documents: &[Arc<Document>],
        all: &[Vec<CodeOrigin>],
    ) -> Option<String> {
        let history = self.start.known(library).history.clone()?;
        let starts = documents.iter().zip(all).flat_map(|(document, origins)| {
            let scope = self.target.document_scope(document);
            let target = scope.libraries.choice(library).map(|choice| choice.version.clone());
            let releases = origins.iter().filter_map(|origin| origin.releases.get(library));
            releases.filter(move |&release| Some(release) != target.as_ref())
        });
        match starts.min() {
            Some(start) if matches!(history.coverage(start), Coverage::Before) => Some(format!(
                "{library} {start} is older than every known release, so most changes of behaviour \
                 since then are missed; `versicode db sync --pin \"{library}=={start}\"` reads it"
            )),
            None if !documents.is_empty() && self.from.iter().all(|pin| pin.name != library) => {
                Some(format!(
                    "no earlier release is known for {library}, so its changes of behaviour are not \
                     looked for; `--from {library}==VERSION` names the one that the code was written for"
                ))
            }
            _ => None,
        }
    }

    /// The origins that a record or `--from` gives. The last is always the present file under its
    /// present pins.
    fn known_origins(
        &self,
        document: &Arc<Document>,
        record: Option<Record>,
        stated: &Workspace,
    ) -> Vec<CodeOrigin> {
        let pinned = self.start.releases_of(document);
        let mut own = CodeOrigin::new(pinned.clone(), document.clone(), Patch::default());
        let (mut origins, mut is_as_left) = (Vec::new(), false);
        if let Some(record) = record {
            (origins, is_as_left) = (record.origins(document), record.describes(document));
            for origin in &mut origins {
                let is_unchanged = origin.patch.is_empty();
                origin.releases.retain(|name, release| {
                    if pinned.get(name) != Some(&*release) {
                        return pinned.get(name) == record.targets.get(name);
                    }
                    // The pin has not followed, as in a lock file, or it was put back.
                    if is_as_left {
                        own.releases.remove(name);
                    }
                    own.is_certain &= is_as_left || is_unchanged;
                    is_as_left
                });
            }
        }
        let mut stated = stated.releases_of(document);
        stated.retain(|name, _| self.from.iter().any(|pin| pin.name == *name));
        for (name, release) in stated {
            if is_as_left && origins.iter().any(|one| one.releases.get(&name) == Some(&release)) {
                continue;
            }
            for origin in origins.iter_mut().chain([&mut own]) {
                origin.releases.remove(&name);
            }
            let is_certain = own.is_certain && pinned.get(&name) == Some(&release);
            let mut origin =
                CodeOrigin::new([(name, release)].into(), document.clone(), Patch::default());
            origin.is_certain = is_certain;
            origins.push(origin);
        }
        origins.retain(|origin| !origin.releases.is_empty());
        origins.push(own);
        origins
    }

    /// Adds an origin from git to each document that has no earlier release of the library yet.
    fn add_from_git(
        &self,
        library: &str,
        documents: &[Arc<Document>],
        all: &mut [Vec<CodeOrigin>],
        notes: &mut Vec<String>,
    ) {
        let mut by_pin: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (at, (document, origins)) in documents.iter().zip(&*all).enumerate() {
            let mut earlier = origins.iter().rev().skip(1);
            let scope = self.start.document_scope(document);
            if let Some(place) = scope.project.pins.get(library).and_then(|pin| pin.place.as_ref())
                && !earlier.any(|origin| origin.releases.contains_key(library))
            {
                by_pin.entry((place.path().to_owned(), place.range.start())).or_default().push(at);
            }
        }
        for members in by_pin.into_values() {
            let Some(Earlier { repository, revision, release }) =
                self.earlier_pin(library, &documents[members[0]])
            else {
                continue;
            };
            let paths = Vec::from_iter(members.iter().map(|&at| documents[at].path()));
            for (&at, content) in members.iter().zip(repository.contents(&revision, &paths)) {
                let present = &documents[at];
                let Some(Ok(earlier)) = content.map(|it| Files::code_from(present.path(), &it[..]))
                else {
                    continue;
                };
                let releases = [(library.to_owned(), release.clone())].into();
                all[at].insert(0, CodeOrigin::by_comparison(releases, earlier, present));
            }
            let note = format!(
                "git has {library} {release} at {revision}, so the code that is unchanged since \
                 then counts as written for it; `--from {library}=={release}` takes all the code"
            );
            add_note(notes, note);
        }
    }

    fn earlier_pin(&self, library: &str, document: &Arc<Document>) -> Option<Earlier> {
        let scope = self.start.document_scope(document);
        let present = &scope.libraries.choice(library)?.version;
        let pin = scope.project.pins.get(library)?;
        let places = pin.place.iter().chain(pin.lines.iter().map(|(place, _)| place));
        let mut files: Vec<&Path> = places.map(|place| place.path()).collect();
        files.sort();
        files.dedup();
        let repository = Repository::around(pin.place.as_ref()?.path())?;

        // Where this migration moves the pin, any committed move was another migration.
        let mut revisions = vec!["HEAD".to_owned()];
        if self.target.releases_of(document).get(library) == Some(present) {
            let commits = repository.commits_changing(&files, MAX_COMMITS);
            revisions.extend(commits.iter().map(|commit| format!("{commit}^")));
        }
        for revision in revisions {
            let mut then = self.start.with_pins(&[]);
            let mut document = document.clone();
            for (&file, content) in files.iter().zip(repository.contents(&revision, &files)) {
                let content = content.unwrap_or_default();
                // A script or a notebook may have its own pins.
                if file == document.path() {
                    document = Files::code_from(file, &content[..]).ok()?;
                }
                let text = Document::new(file, decode_text(&content).ok()?);
                then.pin_files = then.pin_files.also_unsaved([text]);
            }
            let scope = then.document_scope(&document);
            let allowed = &scope.project.pins.get(library)?.specifier;
            let release = scope.libraries.choice(library)?.version.clone();
            if release == *present {
                continue;
            }
            // A range that allows the present release doesn't say which one ran.
            let has_moved = exact_version(allowed).is_some() || !allowed.contains(present);
            return has_moved.then_some(Earlier { repository, revision, release });
        }
        None
    }
}

fn add_note(notes: &mut Vec<String>, note: String) {
    if !notes.contains(&note) {
        notes.push(note);
    }
}
