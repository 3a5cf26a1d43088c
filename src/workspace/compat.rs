//! The releases of each library that some code fits.

use std::collections::BTreeMap;
use std::sync::Arc;

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};
use serde::Serialize;

use super::gaps::UNKNOWN_NAMES;
use super::{Diagnostic, FileError, Workspace, sort_diagnostics};
use crate::check::{self, Rule};
use crate::lifecycle::{Coverage, History, stdlib};
use crate::source::{Document, Place};

/// What rules out each release, for each imported library. Reports on several files add up.
#[derive(Default)]
pub(crate) struct Compatibility {
    pub(crate) libraries: BTreeMap<String, Fit>,
    /// The imported names that were not fully checked, each with a heading that says why.
    pub(crate) unchecked: Vec<(String, &'static str)>,
    /// The code that a syntax error or its depth hides.
    pub(crate) unreadable: Vec<Place>,
    /// The uses that fail if they run, where we can't tell whether they do.
    pub(crate) undecided: Vec<Place>,
}

pub(crate) struct Fit {
    history: Arc<History>,
    /// The findings that rule out each release, in the order of the history's releases. A run of
    /// releases shares them.
    obstacles: Vec<Vec<Arc<Diagnostic>>>,
    /// The uses that may fail in each release, though that isn't proved, in the same order.
    unproved: Vec<Vec<Place>>,
}

/// Why the fitting releases end where they do.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Bound {
    Lower,
    Upper,
    /// Releases between the bounds that do not fit.
    Gap,
    /// What still fails in the closest releases, when none fits.
    Conflict,
}

impl Workspace {
    pub(crate) fn compatibility(
        &self,
        document: &Arc<Document>,
    ) -> Result<Compatibility, FileError> {
        self.analyse(document, |scope, input| {
            let report = check::check_file(input);
            let unreadable = report.findings.iter().filter(|one| one.rule == Rule::NoData);
            let modules = report
                .unknown_modules
                .into_iter()
                .filter(|(library, _)| library != stdlib::DISTRIBUTION);
            let mut whole = Compatibility {
                libraries: BTreeMap::new(),
                unchecked: modules.map(|(_, module)| (module, UNKNOWN_NAMES)).collect(),
                unreadable: unreadable.map(|one| document.place(one.range)).collect(),
                undecided: report.undecided.iter().map(|&range| document.place(range)).collect(),
            };
            let origins = scope.libraries.origins(&report.imports).into_iter();
            let python = report.imports_python.then_some("builtins");
            for import_name in origins.map(|one| one.import_name).chain(python) {
                let Some(library) = input.project.library(import_name) else {
                    whole.unchecked.push((import_name.to_owned(), "Not checked (no data)"));
                    continue;
                };
                if whole.libraries.contains_key(library.history.distribution()) {
                    continue;
                }
                let (mut obstacles, mut unproved) = (Vec::new(), Vec::new());
                for fit in check::fit_by_release(input, import_name) {
                    let located = |f: check::Finding| scope.diagnostic(document.place(f.range), f);
                    let found = fit.obstacles.into_iter().filter_map(located).map(Arc::new);
                    obstacles.resize(fit.releases.end, Vec::from_iter(found));
                    let places = fit.unproved.into_iter().map(|range| document.place(range));
                    unproved.resize(fit.releases.end, Vec::from_iter(places));
                }
                whole.add_fit(Fit { history: library.history.clone(), obstacles, unproved });
            }
            whole
        })
    }
}

impl Compatibility {
    pub(crate) fn add(&mut self, other: Self) {
        self.unchecked.extend(other.unchecked);
        self.unreadable.extend(other.unreadable);
        self.undecided.extend(other.undecided);
        other.libraries.into_values().for_each(|fit| self.add_fit(fit));
    }

    fn add_fit(&mut self, fit: Fit) {
        let name = fit.history.distribution().to_owned();
        let empty = || Fit {
            history: fit.history.clone(),
            obstacles: fit.history.releases().map(|_| Vec::new()).collect(),
            unproved: fit.history.releases().map(|_| Vec::new()).collect(),
        };
        let known = self.libraries.entry(name).or_insert_with(empty);
        // Two projects may know different releases of a library, so they are matched by version.
        let outcomes = fit.obstacles.into_iter().zip(fit.unproved);
        for (release, (obstacles, unproved)) in fit.history.releases().zip(outcomes) {
            if let Coverage::Exact(at) = known.history.coverage(&release.version) {
                known.obstacles[at].extend(obstacles);
                known.unproved[at].extend(unproved);
            }
        }
    }
}

impl Fit {
    /// Whether the code fits any release. If not, the other methods describe the closest ones.
    pub(crate) fn exists(&self) -> bool {
        self.obstacles.iter().any(Vec::is_empty)
    }

    pub(crate) fn known(&self) -> impl DoubleEndedIterator<Item = &Version> {
        self.history.releases().map(|release| &release.version)
    }

    pub(crate) fn releases(&self) -> Vec<&Version> {
        self.best().into_iter().map(|at| self.version(at)).collect()
    }

    /// Whether some releases between the first and the last of [`Self::releases`] don't fit.
    pub(crate) fn has_gaps(&self) -> bool {
        self.best().windows(2).any(|pair| pair[0] + 1 != pair[1])
    }

    /// The uses that may fail in [`Self::releases`], in order, each with those releases.
    pub(crate) fn unproved(&self) -> Vec<(&Place, Vec<&Version>)> {
        let mut by_place = BTreeMap::new();
        for at in self.best() {
            for place in &self.unproved[at] {
                by_place.entry(place.key()).or_insert((place, Vec::new())).1.push(self.version(at));
            }
        }
        by_place.into_values().collect()
    }

    /// The fitting range as a pin file spells it, such as `>=1.2,<2`.
    pub(crate) fn specifier_text(&self) -> String {
        self.specifier().to_string().replace(' ', "")
    }

    /// The range has no bound on a side where the code fits as far as releases are known.
    pub(crate) fn specifier(&self) -> VersionSpecifiers {
        let best = self.best();
        let (first, last) = (best[0], best[best.len() - 1]);
        let series = |at| Version::new(self.version(at).release().iter().take(2));
        let mut clauses = Vec::new();
        if first > 0 {
            clauses.push(VersionSpecifier::greater_than_equal_version(self.version(first).clone()));
        }
        for gap in (first..last).filter(|at| !best.contains(at)) {
            clauses.push(match best.iter().any(|&at| series(at) == series(gap)) {
                true => VersionSpecifier::not_equals_version(self.version(gap).clone()),
                false => VersionSpecifier::not_equals_star_version(series(gap)),
            });
        }
        if last + 1 < self.obstacles.len() {
            clauses.push(VersionSpecifier::less_than_version(self.version(last + 1).clone()));
        }
        clauses.dedup();
        clauses.into_iter().collect()
    }

    /// The lines that set each bound, with the nearest release that they rule out.
    pub(crate) fn bounds(&self) -> Vec<(Bound, &Version, Vec<Diagnostic>)> {
        let best = self.best();
        let (first, last) = (best[0], best[best.len() - 1]);
        let mut edges = Vec::new();
        edges.extend(first.checked_sub(1).map(|below| (Bound::Lower, below)));
        for above in best.iter().map(|at| at + 1).filter(|at| !best.contains(at)) {
            edges.push((if above > last { Bound::Upper } else { Bound::Gap }, above));
        }
        edges.push((Bound::Conflict, last));
        let lines = |(bound, at): (Bound, usize)| {
            let lines = self.obstacles.get(at)?.iter().map(|line| Diagnostic::clone(line));
            let mut lines = Vec::from_iter(lines);
            let is_anyway = |line: &Diagnostic| {
                self.obstacles[last].iter().any(|o| o.place.key() == line.place.key())
            };
            lines.retain(|line| bound == Bound::Conflict || !is_anyway(line));
            sort_diagnostics(&mut lines);
            (!lines.is_empty()).then(|| (bound, self.version(at), lines))
        };
        edges.into_iter().filter_map(lines).collect()
    }

    /// The releases with the fewest obstacles. A history has at least one release.
    fn best(&self) -> Vec<usize> {
        let fewest = self.obstacles.iter().map(Vec::len).min();
        let mut best: Vec<_> = (0..self.obstacles.len())
            .filter(|&at| Some(self.obstacles[at].len()) == fewest)
            .collect();
        // Separate runs fail for different reasons, so only the newest is described.
        if !self.exists()
            && let Some(gap) = best.windows(2).rposition(|pair| pair[0] + 1 != pair[1])
        {
            best.drain(..=gap);
        }
        best
    }

    fn version(&self, at: usize) -> &Version {
        &self.history.release(at).version
    }
}
