//! A finding as the fronts show it.

use std::sync::Arc;

use text_size::TextRange;

use super::release::Choice;
use super::sync_request::sync_request_for;
use super::{Knowledge, Scope};
use crate::check::{BrokenDependency, Finding, Rule, Severity};
use crate::mine::SyncRequest;
use crate::pins::{FileProblem, PinDoubt};
use crate::resolve::DependencyLine;
use crate::source::{Document, Edit, Files, Place, ReadError};

#[derive(Clone)]
pub(crate) struct Diagnostic {
    pub(crate) place: Place,
    pub(crate) rule: Rule,
    pub(crate) severity: Severity,
    pub(crate) library: Option<String>,
    pub(crate) symbol: Option<String>,
    /// The argument, if the finding is about the string that a parameter gets.
    pub(crate) value: Option<String>,
    pub(crate) message: String,
    /// The pin that the finding rests on.
    pub(crate) pin: Option<Place>,
    /// For `no-data`, the sync that would help.
    pub(crate) sync_request: Option<SyncRequest>,
    pub(crate) dependency: Option<Arc<FailingDependency>>,
}

/// The distribution whose code fails because of the diagnostic's library.
pub(crate) struct FailingDependency {
    pub(crate) name: String,
    pub(crate) line: DependencyLine,
    pub(crate) pin: Option<Place>,
    /// The line in the project's environment, if it is installed there.
    pub(crate) code: Option<Place>,
    pub(crate) fixes: Vec<PinFix>,
}

impl FailingDependency {
    /// As in `flask/helpers.py:16 in flask 2.0.3`.
    pub(crate) fn location(&self) -> String {
        let DependencyLine { release, file, number } = &self.line;
        format!("{file}:{number} in {} {release}", self.name)
    }
}

/// A change of one pin that ends a `broken-dependency`.
pub(crate) struct PinFix {
    pub(crate) title: String,
    /// Each edit, with a place in its file. There are none if the user has to act.
    pub(crate) edits: Vec<(Place, Edit)>,
    /// What the user has to do, such as the command that updates a lock file.
    pub(crate) note: Option<String>,
}

/// Why a file could not be checked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("versicode failed on it; please report this as a bug")]
    Panicked,
}

impl Diagnostic {
    /// Says at the top of a file why it has no findings, where there is no summary to say so.
    pub(crate) fn unchecked(document: &Arc<Document>, cause: &FileError) -> Self {
        Self::about(
            document.place(TextRange::default()),
            Rule::NoData,
            Severity::Information,
            format!("this file is not checked: {cause}"),
        )
    }

    fn about(place: Place, rule: Rule, severity: Severity, message: String) -> Self {
        Self {
            place,
            rule,
            severity,
            library: None,
            symbol: None,
            value: None,
            message,
            pin: None,
            sync_request: None,
            dependency: None,
        }
    }
}

/// Sorts by place, and drops repeats: many files report on the same pin.
pub(crate) fn sort_diagnostics(diagnostics: &mut Vec<Diagnostic>) {
    fn key(diagnostic: &Diagnostic) -> impl Ord {
        (diagnostic.place.key(), diagnostic.rule, &diagnostic.message)
    }
    diagnostics.sort_by(|a, b| key(a).cmp(&key(b)));
    diagnostics.dedup_by(|a, b| key(a) == key(b));
}

impl Scope {
    /// The mistakes in the pin files and the configuration.
    pub(crate) fn pin_diagnostics(&self) -> Vec<Diagnostic> {
        let configuration = self.config.errors.iter().map(|error| {
            Diagnostic::about(
                error.place.clone(),
                Rule::InvalidPin,
                Severity::Error,
                error.message.clone(),
            )
        });
        let problems = self.project.problems.iter().filter_map(|problem| self.invalid_pin(problem));
        let conflicts = self.conflicts().iter().filter_map(|one| self.conflict_diagnostic(one));
        configuration.chain(problems).chain(conflicts).collect()
    }

    pub(super) fn invalid_pin(&self, problem: &FileProblem) -> Option<Diagnostic> {
        self.on_pin(Rule::InvalidPin, &problem.place, None, problem.message.clone())
    }

    /// Says on a library's pin why the code that imports it is not fully checked.
    pub(super) fn no_data(&self, library: &str, knowledge: Knowledge) -> Option<Diagnostic> {
        let pin = self.project.pins.get(library)?;
        let release = match self.libraries.choice(library) {
            Some(Choice { between: Some([older, newer]), .. }) => {
                let message = format!(
                    "`exclude-newer` leaves some release between {library} {older} and {newer}, \
                     so only what is wrong in both is reported; \
                     write a lock file, or install it in the project's environment"
                );
                return self.no_data_because(library, message);
            }
            Some(choice) => format!("{library} {}", choice.version),
            None => format!("{library}{}", pin.specifier),
        };
        let message = match knowledge {
            Knowledge::Exact | Knowledge::Series | Knowledge::Undecided(PinDoubt::Invalid) => {
                return None;
            }
            Knowledge::Installed => format!("{release} is being read from the environment"),
            Knowledge::Partial => format!(
                "{release} is only partly known, so some mistakes are missed; \
                 run `versicode db sync`"
            ),
            Knowledge::None => {
                format!(
                    "there is no data for {release}, so it is not checked; run `versicode db sync`"
                )
            }
            Knowledge::Undecided(PinDoubt::NotFromIndex) => format!(
                "{library} is not checked, since a URL or a path names no release; \
                 install it in the project's environment, or name one in the `pins` setting"
            ),
            Knowledge::Undecided(PinDoubt::Undated) => format!(
                "{library} is not checked, since the release that `exclude-newer` leaves is not \
                 known; write a lock file, or install it in the project's environment"
            ),
            Knowledge::Undecided(PinDoubt::Unbounded) => format!(
                "{library} is not checked, since uv's `resolution` takes its lowest release; \
                 give it a lower bound, or write a lock file"
            ),
            Knowledge::Undecided(PinDoubt::Conflicting) => format!(
                "{library} is not checked, since uv may take the release of a conflicting extra \
                 or group; write a lock file, or install it in the project's environment"
            ),
            Knowledge::Undecided(PinDoubt::Differs) => format!(
                "{library} is not checked, since the pin files name different releases; \
                 install one in the project's environment, \
                 or choose a file with the `requirements` setting"
            ),
        };
        let sync_request = match knowledge {
            Knowledge::Installed => None,
            _ => sync_request_for(&self.project, library),
        };
        Some(Diagnostic {
            sync_request,
            ..self.on_pin(Rule::NoData, pin.place.as_ref()?, Some(library), message)?
        })
    }

    /// Says on a library's pin why some code is not checked, where no sync would help.
    pub(super) fn no_data_because(&self, library: &str, message: String) -> Option<Diagnostic> {
        let place = self.project.pins.get(library)?.place.as_ref()?;
        self.on_pin(Rule::NoData, place, Some(library), message)
    }

    /// Gives a finding its configured severity and its pin. `None` if the rule is switched off.
    pub(super) fn diagnostic(&self, place: Place, finding: Finding) -> Option<Diagnostic> {
        let Finding { rule, library, symbol, value, message, dependency, .. } = finding;
        let pin = library.as_ref().and_then(|name| self.project.pins.get(name)?.place.clone());
        let severity = self.config.severity(rule)?;
        Some(Diagnostic {
            place,
            rule,
            severity,
            library,
            symbol,
            value,
            message,
            pin,
            sync_request: None,
            dependency: dependency.map(|broken| Arc::new(self.failing_dependency(*broken))),
        })
    }

    fn failing_dependency(&self, broken: BrokenDependency) -> FailingDependency {
        let fixes = self.pin_fixes(&broken);
        let BrokenDependency { name, line, .. } = broken;
        let pin = self.project.pins.get(&name).and_then(|pin| pin.place.clone());
        FailingDependency { code: self.installed_line(&name, &line), name, line, pin, fixes }
    }

    fn installed_line(&self, distribution: &str, line: &DependencyLine) -> Option<Place> {
        let installed = self.project.installed(distribution)?;
        if installed.version.clone().without_local() != line.release {
            return None;
        }
        let file = Files::default().code(&installed.metadata.with_file_name(&line.file)).ok()?;
        let range = file.lines().line(line.number.checked_sub(1)?)?;
        Some(file.place_of(file.text()[range].trim()))
    }

    pub(super) fn on_pin(
        &self,
        rule: Rule,
        place: &Place,
        library: Option<&str>,
        message: String,
    ) -> Option<Diagnostic> {
        let after = place.document.text().get(place.range.end().into()..).unwrap_or("");
        let comment = after.lines().next().and_then(|rest| rest.split_once("# versicode: ignore["));
        let ignored =
            comment.and_then(|(_, rest)| rest.split_once(']')).map_or("", |(list, _)| list);
        if ignored.split(',').any(|name| name.trim() == rule.name()) {
            return None;
        }
        let plain = Diagnostic::about(place.clone(), rule, self.config.severity(rule)?, message);
        Some(Diagnostic { library: library.map(str::to_owned), ..plain })
    }
}
