//! Runs the checker on documents, and answers its questions about the project.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use pep440_rs::Version;
use tracing::debug_span;

use super::cache::FileToCheck;
use super::modules::Modules;
use super::{Diagnostic, FileError, Scope, Workspace, is_code};
use crate::check::{self, Input, Releases};
use crate::migrate;
use crate::pins::normalize_name;
use crate::resolve::{Breakage, EntryPoint, Library, Occurrence, ProjectView};
use crate::source::{Digest, Document, Files, Place};
use crate::syntax::Tree;

/// The stack for a thread that analyses. The checker recurses into nested code, up to a limit.
pub(crate) const ANALYSIS_STACK_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct FileReport {
    /// The findings in the file, and `no-data` on the pins of what it imports.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The imported names that were not fully checked, each with a heading that says why.
    pub(crate) unchecked: Vec<(String, &'static str)>,
    /// Why the standard modules that the file imports were not checked, if they weren't.
    pub(crate) python_gap: Option<String>,
    /// Pairs of a library and a module, from which the file takes a name that may or may not exist.
    pub(crate) unknown_modules: Vec<(String, String)>,
    /// The uses that fail if they run, where we can't tell whether they do.
    pub(crate) undecided: Vec<Place>,
}

impl Workspace {
    pub(crate) fn check(&self, document: &Arc<Document>) -> Result<FileReport, FileError> {
        self.check_from(&Releases::new(), document)
    }

    /// As [`Self::check`], for code that was all written for the releases in `start`.
    pub(crate) fn check_from(
        &self,
        start: &Releases,
        document: &Arc<Document>,
    ) -> Result<FileReport, FileError> {
        self.in_project(document, |scope, project| {
            let check::CheckReport {
                findings,
                imports,
                imports_python,
                unknown_modules,
                undecided,
                ..
            } = self.report(start, document, scope, project);
            let problems = scope.project.problems.iter().rev();
            let own = problems.take_while(|problem| Arc::ptr_eq(&problem.place.document, document));
            let conflicts =
                scope.conflicts().iter().filter_map(|one| scope.conflict_diagnostic(one));
            let diagnostics = (findings.into_iter())
                .filter_map(|finding| scope.diagnostic(document.place(finding.range), finding))
                .chain(own.filter_map(|problem| scope.invalid_pin(problem)))
                .chain(conflicts.filter(|one| one.place.path() == document.path()));
            let mut report = FileReport {
                diagnostics: diagnostics.collect(),
                unchecked: Vec::new(),
                python_gap: if imports_python { scope.libraries.python_gap() } else { None },
                unknown_modules: Vec::new(),
                undecided: undecided.into_iter().map(|range| document.place(range)).collect(),
            };
            scope.note_gaps(&imports, &mut report);
            scope.note_unknown_modules(unknown_modules, &mut report);
            report
        })
    }

    fn report(
        &self,
        start: &Releases,
        document: &Document,
        scope: &Scope,
        project: &dyn ProjectView,
    ) -> check::CheckReport {
        let check = |project: &dyn ProjectView| {
            self.with_input(document, scope, project, |input| {
                migrate::check_file(input, document, start)
            })
        };
        // A cached report knows nothing of the releases that the code came from.
        let (Some(cache), true) = (&self.cache, start.is_empty()) else { return check(project) };
        let (rules, code_of) = (scope.config.rulebook.digest, &|module: &_| self.code_of(module));
        cache.report(&FileToCheck { document, rules, project, code_of }, check)
    }

    /// Parses a document and hands it to `work`. A panic costs only this one result.
    pub(super) fn analyse<T>(
        &self,
        document: &Arc<Document>,
        work: impl FnOnce(&Scope, Input) -> T,
    ) -> Result<T, FileError> {
        self.in_project(document, |scope, project| {
            self.with_input(document, scope, project, |input| work(scope, input))
        })
    }

    fn with_input<T>(
        &self,
        document: &Document,
        scope: &Scope,
        project: &dyn ProjectView,
        work: impl FnOnce(Input) -> T,
    ) -> T {
        let (path, tree) = (document.path(), &Tree::parse(document.code().clone()));
        let (summaries, rulebook) = (&self.summaries, &scope.config.rulebook);
        work(Input { path, tree, project, summaries, rulebook })
    }

    fn code_of(&self, module: &Path) -> Option<Arc<str>> {
        if !is_code(module) {
            return None;
        }
        Some(self.read_code(module).ok()?.code().clone())
    }

    /// Runs `work` on a document's project, inside a log span that names the file.
    pub(super) fn in_project<T>(
        &self,
        document: &Arc<Document>,
        work: impl FnOnce(&Scope, &dyn ProjectView) -> T,
    ) -> Result<T, FileError> {
        let _span = debug_span!("file", path = %document.path().display()).entered();
        Files::require_parsable_size(document)?;
        let analysis = || {
            let scope = self.document_scope(document);
            work(&scope, &ProjectOfFile { workspace: self, scope: &scope, document })
        };
        catch_unwind(AssertUnwindSafe(analysis)).map_err(|_| FileError::Panicked)
    }
}

struct ProjectOfFile<'a> {
    workspace: &'a Workspace,
    scope: &'a Scope,
    document: &'a Document,
}

impl ProjectView for ProjectOfFile<'_> {
    fn library(&self, import_name: &str) -> Option<Arc<Library>> {
        self.scope.libraries.imported(import_name)
    }

    fn distribution(&self, name: &str) -> Option<Arc<Library>> {
        self.scope.libraries.library(&normalize_name(name))
    }

    fn surely_lacks(&self, distribution: &str) -> bool {
        self.scope.libraries.surely_lacks(distribution)
    }

    fn breakages(&self, entry: &EntryPoint) -> Arc<[Breakage]> {
        self.scope.breakages(entry)
    }

    fn breakages_digest(&self) -> Digest {
        self.scope.breakages_digest()
    }

    fn find_module(&self, importer: &Path, level: usize, dotted: &str) -> Option<Arc<Path>> {
        let root = self.scope.project.root.as_deref();
        let modules =
            Modules { files: &self.workspace.sources, known: &self.workspace.modules, root };
        let is_taken = |top: &str| self.scope.libraries.has_module(top);
        modules.find(importer, level, dotted, is_taken)
    }

    fn parse_module(&self, module: &Path) -> Option<Tree> {
        self.workspace.code_of(module).map(Tree::parse)
    }

    fn search(&self, occurrence: Occurrence, name: &str) -> Arc<[Arc<Path>]> {
        self.workspace.search_area(
            &self.workspace.area_of(self.document, self.scope),
            occurrence,
            name,
        )
    }

    fn python_version(&self) -> Option<Version> {
        self.scope.project.python.known().cloned()
    }
}
