//! What is particular to a move to another Python: the files that name it, and the pins that can't
//! follow.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use pep440_rs::{Version, VersionSpecifiers};
use rayon::prelude::*;

use super::{Migration, MigrationFiles};
use crate::lifecycle::{History, Release, stdlib};
use crate::mine::WheelSupply;
use crate::pins::{
    PinChange, Python, PythonChange, Requirement, VERSION_FILE, exact_version, lowest_version,
    series,
};
use crate::source::Document;
use crate::wording::counted;
use crate::workspace::{Scope, Workspace};

/// The version that a request such as `python==3.13` or `python>=3.10` moves to.
fn version_of(wanted: &Requirement) -> Option<&Version> {
    lowest_version(&wanted.specifier).filter(|version| version.release().len() > 1)
}

/// Refuses a Python that doesn't exist, as far as the history knows.
pub(super) fn require_python(
    wanted: &Requirement,
    history: Option<&History>,
) -> Result<(), String> {
    let Some(version) = version_of(wanted) else {
        return Err(format!("`{wanted}` names no series of Python; write one like `python==3.13`"));
    };
    let newest = history.and_then(|history| history.releases().next_back());
    match newest.map(|release| series(&release.version)) {
        Some(newest @ [major, minor]) if series(version) > newest => {
            Err(format!("no Python {version} is known; the newest known one is {major}.{minor}"))
        }
        _ => Ok(()),
    }
}

impl Workspace {
    /// Changes each line that names the Python of these scopes and documents.
    pub(super) fn move_python(
        &self,
        wanted: &Requirement,
        scopes: &[Arc<Scope>],
        documents: &[Arc<Document>],
        migration: &mut Migration,
    ) {
        let Some(version) = version_of(wanted) else { return };
        let change_for = |scope: &Scope| {
            let present = scope.project.python.known();
            let is_downgrade = present.is_some_and(|present| series(present) > series(version));
            PythonChange { wanted, version, is_downgrade }
        };
        let mut found = Vec::new();
        let mut starts = BTreeMap::new();
        for document in documents {
            let scope = self.document_scope(document);
            found.extend(change_for(&scope).in_script(document));
            starts.insert(document.folder(), scope);
        }
        for scope in scopes {
            let Some(root) = scope.project.root.as_deref() else { continue };
            found.extend(change_for(scope).in_project(&self.pin_files, root));
            starts.insert(root, scope.clone());
            if let Some(environment) = &scope.project.environment
                && let Some(own) = &environment.python
                && series(own) != series(version)
            {
                found.push(vec![PinChange::ByHand(format!(
                    "the environment has Python {own}; make it again with Python {version}"
                ))]);
            }
        }
        for (start, scope) in &starts {
            let Some((file, is_shared)) = self.version_file(start, scope) else { continue };
            let is_shared = is_shared && !starts.contains_key(file.folder());
            match change_for(scope).in_version_file(&file) {
                Some(changes) if is_shared && !changes.is_empty() => {
                    found.push(vec![PinChange::ByHand(format!(
                        "{} may serve other projects, so it is not edited; \
                         give this one a {VERSION_FILE} with {version}",
                        file.path().display()
                    ))]);
                }
                changes => found.extend(changes),
            }
        }
        if found.is_empty() {
            let note =
                format!("no file names the project's Python; write {version} in {VERSION_FILE}");
            migration.notes.push(note);
        }
        migration.change_pins(found.into_iter().flatten());
    }

    /// The nearest `.python-version`, and whether it lies outside the project and its repository.
    fn version_file(&self, start: &Path, scope: &Scope) -> Option<(Arc<Document>, bool)> {
        for folder in start.ancestors() {
            let listing = self.pin_files.list(folder);
            let is_repository = listing.folders.contains(".git");
            if listing.files.contains(VERSION_FILE) {
                let is_own = match &scope.project.root {
                    Some(root) => folder.starts_with(root),
                    None => is_repository,
                };
                return Some((self.pin_files.text(&folder.join(VERSION_FILE)).ok()?, !is_own));
            }
            if is_repository {
                break;
            }
        }
        None
    }

    /// A note for each pin that can't be installed under the Python among `to`, if there is one.
    /// `ask_index` is given a pin and that Python's series.
    pub(crate) fn pins_unfit_for_python(
        &self,
        to: &[Requirement],
        files: &MigrationFiles,
        ask_index: &(dyn Fn(&Requirement, &Version) -> Option<WheelSupply> + Sync),
    ) -> Vec<String> {
        let wanted = to.iter().find(|pin| pin.name == stdlib::DISTRIBUTION);
        let Some(version) = wanted.and_then(version_of) else { return Vec::new() };
        let series = Version::new(series(version));
        // Markers and a lock's forks may choose other releases under that Python.
        let target = self.with_pins(to);
        let roots = files.scopes.iter().filter_map(|scope| scope.project.root.as_deref());
        let own = files.documents.iter().map(|document| target.document_scope(document));
        let mut pins = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let scopes: Vec<_> = roots.map(|root| target.folder_scope(root)).chain(own).collect();
        for scope in scopes.iter().filter(|scope| seen.insert(Arc::as_ptr(scope))) {
            for (name, pin) in scope.project.pins.iter().filter(|(_, pin)| pin.doubt.is_none()) {
                let wanted = Requirement::new(name, pin.specifier.clone());
                let entry = (wanted, pin.is_for_conda(), &scope.project.python);
                pins.entry((name, pin.specifier.to_string())).or_insert(entry);
            }
        }
        let judge = |(pin, is_for_conda, python): &(Requirement, bool, &Python)| {
            let history = self.known(&pin.name).history.clone();
            let supply = if *is_for_conda { None } else { ask_index(pin, &series) };
            if let Some((reason, nearest)) = history.and_then(|known| refusal(pin, python, &known))
            {
                // A release that only allows this Python may still have no wheel for it.
                let advice = match (supply, nearest) {
                    (Some(WheelSupply::Missing { next: Some(next) }), _) => {
                        format!("; {next} is the nearest release with a wheel for it")
                    }
                    (_, Some(nearest)) => {
                        format!("; {nearest} is the nearest known release that allows it")
                    }
                    _ => String::new(),
                };
                return Some(Some(format!(
                    "`{pin}` has no release for Python {series}, since {reason}{advice}"
                )));
            }
            let WheelSupply::Missing { next } = supply? else { return Some(None) };
            let next = next.map(|next| format!("; {next} is the nearest release with one"));
            Some(Some(format!(
                "`{pin}` has no wheel for Python {series}{}",
                next.unwrap_or_default()
            )))
        };
        let verdicts: Vec<_> = Vec::from_iter(pins.values()).into_par_iter().map(judge).collect();
        let unverified = verdicts.iter().filter(|verdict| verdict.is_none()).count();
        let mut notes = Vec::from_iter(verdicts.into_iter().flatten().flatten());
        if unverified > 0 {
            notes.push(format!(
                "for {}, no index has confirmed a wheel for Python {series}",
                counted(unverified, "pin")
            ));
        }
        notes
    }
}

/// Why every release that the pin allows refuses this Python, with the nearest one that doesn't.
fn refusal(
    pin: &Requirement,
    python: &Python,
    history: &History,
) -> Option<(String, Option<Version>)> {
    let fits = |release: &&Release| python.can_install(release.requires_python.as_deref());
    let allowed = || history.releases().filter(|release| pin.specifier.contains(&release.version));
    if allowed().any(|release| fits(&release)) {
        return None;
    }
    let (first, last) = (allowed().next()?, allowed().next_back()?);
    let required: VersionSpecifiers = first.requires_python.as_ref()?.parse().ok()?;
    let is_too_new = lowest_version(&required).is_some_and(|floor| *floor > python.version);
    let (edge, mut beyond) = match is_too_new {
        true => (first, Vec::from_iter(history.releases().rev())),
        false => (last, Vec::from_iter(history.releases())),
    };
    beyond.drain(..=beyond.iter().position(|release| release.version == edge.version)?);
    // A range that reaches past the history may allow a release that fits.
    if beyond.is_empty() && exact_version(&pin.specifier).is_none() {
        return None;
    }
    let required = edge.requires_python.as_deref()?.replace(' ', "");
    let nearest = beyond.into_iter().find(fits).map(|release| release.version.clone());
    Some((format!("{} requires {required}", edge.version), nearest))
}
