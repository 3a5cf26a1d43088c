//! Why an import is not fully checked.

use std::collections::BTreeSet;

use super::guesses::ever_has;
use super::libraries::Libraries;
use super::supply::Supply;
use super::{FileReport, Knowledge, Scope};
use crate::lifecycle::stdlib;
use crate::resolve::{LibraryPin, is_within};

const NO_PIN: &str = "Not checked (no pin found)";
pub(super) const UNKNOWN_NAMES: &str = "Partly checked (not all names known)";

/// The part of an imported path that stands for a library, and who supplies it.
pub(super) struct Imported<'a> {
    pub(super) import_name: &'a str,
    pub(super) supply: Supply,
}

impl Scope {
    /// Notes each of a file's imports that is not fully checked, in the summary and on its pin.
    pub(super) fn note_gaps(&self, imports: &BTreeSet<String>, report: &mut FileReport) {
        for Imported { import_name, supply } in self.libraries.origins(imports) {
            let heading = match supply {
                Supply::Current(library) if self.has_release_or_pin(&library) => {
                    self.gap_in_library(&library, report)
                }
                Supply::Current(library) => self.gap_in_dependency(&library, import_name, report),
                Supply::OtherReleases(library) => self.gap_in_moved(&library, import_name, report),
                Supply::Contested(rivals) => self.gap_in_contested(&rivals, import_name, report),
                Supply::Unknown => Some(self.libraries.heading_of_unknown(import_name)),
            };
            report.unchecked.extend(heading.map(|heading| (import_name.to_owned(), heading)));
        }
    }

    /// Notes each library's modules from which a file takes names that the data can't vouch for.
    pub(super) fn note_unknown_modules(
        &self,
        modules: Vec<(String, String)>,
        report: &mut FileReport,
    ) {
        for (library, module) in modules {
            if library == stdlib::DISTRIBUTION {
                continue;
            }
            let Some(choice) = self.libraries.choice(&library) else { continue };
            // Then the pin has its `no-data` for the whole release.
            if self.libraries.knowledge_in_use(&library).gap().is_some() {
                continue;
            }
            let message = format!(
                "not all names of `{module}` are known in {library} {}, \
                 so some that the code takes from it are not checked",
                choice.version
            );
            report.diagnostics.extend(self.no_data_because(&library, message));
            report.unchecked.push((module.clone(), UNKNOWN_NAMES));
            report.unknown_modules.push((library, module));
        }
    }

    fn has_release_or_pin(&self, library: &str) -> bool {
        self.project.pins.contains_key(library) || self.libraries.choice(library).is_some()
    }

    fn gap_in_dependency(
        &self,
        library: &str,
        import_name: &str,
        report: &mut FileReport,
    ) -> Option<&'static str> {
        let is_judged = self.libraries.library(library).is_some_and(|one| {
            let LibraryPin::Dependency { allowed } = &one.pin else { return true };
            one.history.releases().any(|release| allowed.contains(&release.version))
        });
        if is_judged {
            return Some("Partly checked (a dependency with no pin)");
        }
        match self.libraries.giver_in_any_release(import_name) {
            Some(former) if self.has_release_or_pin(&former) => {
                self.gap_in_moved(&former, import_name, report)
            }
            _ => Some(NO_PIN),
        }
    }

    fn gap_in_library(&self, library: &str, report: &mut FileReport) -> Option<&'static str> {
        let knowledge = self.libraries.knowledge_in_use(library);
        report.diagnostics.extend(self.no_data(library, knowledge));
        knowledge.gap()
    }

    fn gap_in_moved(
        &self,
        library: &str,
        import_name: &str,
        report: &mut FileReport,
    ) -> Option<&'static str> {
        if !self.has_release_or_pin(library) {
            return self.gap_in_dependency(library, import_name, report);
        }
        let is_known = matches!(
            self.libraries.knowledge_in_use(library),
            Knowledge::Exact | Knowledge::Series
        );
        if !is_known || self.libraries.imported(import_name).is_some() {
            return self.gap_in_library(library, report);
        }
        let message = format!(
            "`{import_name}` is not checked, since this release of {library} lacks it \
             and may leave it to a dependency; pin that too, or install it in the project's environment"
        );
        report.diagnostics.extend(self.no_data_because(library, message));
        Knowledge::None.gap()
    }

    fn gap_in_contested(
        &self,
        rivals: &[String],
        import_name: &str,
        report: &mut FileReport,
    ) -> Option<&'static str> {
        for rival in rivals {
            let message = format!(
                "`{import_name}` is not checked, since {} each install it",
                rivals.join(" and ")
            );
            report.diagnostics.extend(self.no_data_because(rival, message));
        }
        Some("Not checked (in several distributions)")
    }
}

impl Libraries {
    /// The import names that these dotted paths go through, each once.
    pub(super) fn origins<'a>(&self, imports: &'a BTreeSet<String>) -> Vec<Imported<'a>> {
        // `a.b.c` says more than `a.b`, which may be only a namespace.
        let is_longest =
            |path: &&String| imports.iter().all(|other| other == *path || !is_within(other, path));
        let paths = imports.iter().filter(is_longest);
        let mut origins: Vec<_> = paths.flat_map(|path| self.origins_of(path)).collect();
        origins.sort_by_key(|origin| origin.import_name);
        origins.dedup_by_key(|origin| origin.import_name);
        origins
    }

    /// The import names that one path goes through. A guest's module has two: its host's package,
    /// and itself.
    pub(super) fn origins_of<'a>(&self, path: &'a str) -> Vec<Imported<'a>> {
        let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
        let prefixes: Vec<_> = ends.map(|end| &path[..end]).collect();
        let mut origins: Vec<Imported> = Vec::new();
        for &import_name in &prefixes {
            let supply = match self.supply(import_name) {
                Supply::Unknown => match self.guess_unless_known(import_name) {
                    Some(guess) => Supply::Current(guess),
                    None => continue,
                },
                known => known,
            };
            if !origins.is_empty() && matches!(supply, Supply::Contested(_)) {
                continue;
            }
            origins.retain(|outer| !matches!(outer.supply, Supply::Contested(_)));
            origins.push(Imported { import_name, supply });
        }
        if origins.is_empty() {
            let outermost = prefixes.into_iter().find(|prefix| !self.is_namespace(prefix));
            let unknown = |import_name| Imported { import_name, supply: Supply::Unknown };
            origins.extend(outermost.map(unknown));
        }
        origins
    }

    /// Guesses a provider, unless a known library has the name: `flask.session` is Flask's own,
    /// whatever pin is named like it.
    fn guess_unless_known(&self, name: &str) -> Option<String> {
        let guess = self.guess_provider(name)?;
        let is_host =
            |one: &&String| self.import_names(one).iter().any(|package| is_within(name, package));
        let mut hosts = self.neighbours(name).filter(is_host).filter_map(|one| self.library(one));
        if hosts.any(|library| ever_has(&library.history, name)) {
            return None;
        }
        Some(guess)
    }

    fn heading_of_unknown(&self, import_name: &str) -> &'static str {
        // An unread pin may have any import name.
        if self.unread_pins().next().is_some() && !self.is_known_by_name(import_name) {
            return "Not checked (no data, or no pin)";
        }
        NO_PIN
    }
}
