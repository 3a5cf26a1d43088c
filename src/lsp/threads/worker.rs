//! The thread that checks the open documents, so that the loop never waits for that or for the
//! disk.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{io, mem, thread};

use tower_lsp_server::gen_lsp_types::Uri;

use super::queries;
use super::queries::{Query, WorkspaceView};
use crate::lsp::state::settings::Settings;
use crate::source::Document;
use crate::workspace::migration::Leftovers;
use crate::workspace::{ANALYSIS_STACK_BYTES, Diagnostic, FileError, Options, Workspace};

/// A job has at most one document to check, so that an edit never waits for all the others.
pub(crate) struct CheckJob {
    pub(crate) open: Vec<Arc<Document>>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) left: Arc<Leftovers>,
    pub(crate) changed: Vec<PathBuf>,
    pub(crate) looks_at_disk: bool,
    pub(crate) target: Option<CheckTarget>,
    /// The queries to pass to the query thread once the target's result is sent.
    pub(crate) queries: Vec<Query>,
}

pub(crate) struct CheckTarget {
    pub(crate) uri: Uri,
    pub(crate) document: Arc<Document>,
    pub(crate) is_code: bool,
}

#[derive(Default)]
pub(crate) struct JobResult {
    /// Whether the changes may bear on documents other than the target.
    pub(crate) affects_others: bool,
    /// Whether files or libraries have changed outside the editor.
    pub(crate) project_changed: bool,
    pub(crate) notes: Vec<String>,
    /// The diagnostics of the target and of its project's pin files.
    pub(crate) checked: Option<(Uri, Vec<Diagnostic>)>,
}

#[derive(Default)]
struct Workspaces {
    /// A workspace for each environment that the editor has chosen, with the generation of its
    /// views.
    all: BTreeMap<Option<PathBuf>, (Workspace, u64)>,
    last_generation: u64,
}

/// The thread ends when the returned sender is dropped.
pub(crate) fn start(
    on_done: impl Fn(JobResult) + Send + 'static,
) -> io::Result<mpsc::Sender<CheckJob>> {
    let ((jobs, inbox), queries) = (mpsc::channel::<CheckJob>(), queries::start()?);
    let work = move || {
        let mut workspaces = Workspaces::default();
        for mut job in inbox {
            on_done(workspaces.run(&job));
            for query in mem::take(&mut job.queries) {
                let (workspace, generation) = workspaces.at(&query.path, &job);
                let (workspace, open) = (workspace.fork(&job.open), job.open.clone());
                let _ = queries.send((query, WorkspaceView { workspace, generation, open }));
            }
        }
    };
    thread::Builder::new().name("analysis".into()).stack_size(ANALYSIS_STACK_BYTES).spawn(work)?;
    Ok(jobs)
}

impl Workspaces {
    fn run(&mut self, job: &CheckJob) -> JobResult {
        let mut done = catch_unwind(AssertUnwindSafe(|| self.update(job))).unwrap_or_else(|_| {
            self.all.clear();
            JobResult { affects_others: true, ..JobResult::default() }
        });
        if let Some(target @ CheckTarget { uri, document, .. }) = &job.target {
            let check = || check(self.at(document.path(), job).0, target, &job.left);
            let found = catch_unwind(AssertUnwindSafe(check)).unwrap_or(Err(FileError::Panicked));
            let found = found.unwrap_or_else(|cause| {
                // The panic's own message on stderr does not name the file.
                if matches!(cause, FileError::Panicked) {
                    done.notes.push(format!("{}: {cause}", document.path().display()));
                }
                vec![Diagnostic::unchecked(document, &cause)]
            });
            done.checked = Some((uri.clone(), found));
        }
        done.notes.extend(self.all.values().flat_map(|(workspace, _)| workspace.take_notes()));
        done
    }

    fn update(&mut self, job: &CheckJob) -> JobResult {
        let mut done = JobResult::default();
        self.all.retain(|chosen, _| chosen.as_ref().is_none_or(|one| job.settings.names(one)));
        for (workspace, generation) in self.all.values_mut() {
            let on_disk = if job.looks_at_disk { workspace.changes_on_disk() } else { Vec::new() };
            let changed = [&job.changed[..], &on_disk].concat();
            // A request that follows a sync must see its result.
            if (job.looks_at_disk || !job.queries.is_empty()) && workspace.update_libraries() {
                self.last_generation += 1;
                (*generation, done.project_changed) = (self.last_generation, true);
            }
            done.project_changed |= !on_disk.is_empty();
            done.affects_others |= workspace.update(&job.open, &changed) || done.project_changed;
        }
        done
    }

    fn at(&mut self, path: &Path, job: &CheckJob) -> (&Workspace, u64) {
        let environment = job.settings.environment_of(path).map(Path::to_owned);
        let (workspace, generation) = self.all.entry(environment.clone()).or_insert_with(|| {
            let options = Options { never_waits: true, environment, ..Options::default() };
            let mut workspace = Workspace::new(options);
            workspace.update(&job.open, &[]);
            self.last_generation += 1;
            (workspace, self.last_generation)
        });
        (workspace, *generation)
    }
}

fn check(
    workspace: &Workspace,
    target: &CheckTarget,
    left: &Leftovers,
) -> Result<Vec<Diagnostic>, FileError> {
    let CheckTarget { document, is_code, .. } = target;
    #[cfg(debug_assertions)]
    super::faults::inject(document.path().file_name().unwrap_or_default());
    if workspace.is_foreign(document.path()) {
        return Ok(Vec::new());
    }
    let mut diagnostics = workspace.folder_scope(document.folder()).pin_diagnostics();
    if *is_code {
        let report = workspace.check(document)?;
        let on_imports = workspace.unchecked_imports(document, &report);
        diagnostics.extend(report.diagnostics.into_iter().chain(on_imports));
        left.complete(workspace, document, &mut diagnostics)?;
    }
    Ok(diagnostics)
}
