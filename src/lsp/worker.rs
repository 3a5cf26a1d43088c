//! The thread that reads the disk and analyses, so that the loop never waits for either.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::gen_lsp_types::Uri;

use super::session::Event;
use super::settings::Settings;
use crate::source::Document;
use crate::workspace::{ANALYSIS_STACK_BYTES, Diagnostic, FileError, Options, Workspace};

/// A job has at most one document to check, so that an edit never waits for all the others.
pub(super) struct Job {
    pub(super) open: Vec<Arc<Document>>,
    pub(super) settings: Arc<Settings>,
    pub(super) changed: Vec<PathBuf>,
    pub(super) looks_at_disk: bool,
    pub(super) target: Option<Target>,
    pub(super) query: Option<Query>,
}

/// Work that takes no longer than one check. It runs once the target's result is on its way.
pub(super) struct Query {
    /// The file or folder that it is about, which decides the environment.
    pub(super) path: PathBuf,
    pub(super) work: Box<dyn FnOnce(&Workspace) + Send>,
}

/// One for each environment that the editor has chosen.
#[derive(Default)]
struct Workspaces(BTreeMap<Option<PathBuf>, Workspace>);

pub(super) struct Target {
    pub(super) uri: Uri,
    pub(super) document: Arc<Document>,
    pub(super) is_code: bool,
}

#[derive(Default)]
pub(super) struct Done {
    /// Whether the changes may bear on documents other than the target.
    pub(super) affects_others: bool,
    /// Whether files or libraries have changed outside the editor.
    pub(super) has_news: bool,
    pub(super) notes: Vec<String>,
    /// The target's diagnostics, with those in its project's pin files.
    pub(super) checked: Option<(Uri, Vec<Diagnostic>)>,
}

/// The thread ends when the returned sender is dropped.
pub(super) fn start(events: UnboundedSender<Event>) -> io::Result<mpsc::Sender<Job>> {
    let (jobs, inbox) = mpsc::channel::<Job>();
    let work = move || {
        let mut workspaces = Workspaces::default();
        for mut job in inbox {
            let done = catch_unwind(AssertUnwindSafe(|| workspaces.run(&job)));
            // The panic is on stderr, which editors keep as the server's log.
            let done = done.unwrap_or_else(|_| {
                workspaces = Workspaces::default();
                let failed = |Target { uri, document, .. }| {
                    (uri, vec![Diagnostic::unchecked(&document, &FileError::Panicked)])
                };
                Done { checked: job.target.take().map(failed), ..Done::default() }
            });
            let _ = events.send(Event::Done(done));
            if let Some(Query { path, work }) = job.query.take() {
                let _ = catch_unwind(AssertUnwindSafe(|| work(workspaces.at(&path, &job))));
            }
        }
    };
    thread::Builder::new().name("analysis".into()).stack_size(ANALYSIS_STACK_BYTES).spawn(work)?;
    Ok(jobs)
}

impl Workspaces {
    fn run(&mut self, job: &Job) -> Done {
        let mut done = Done::default();
        self.0.retain(|environment, _| environment.as_ref().is_none_or(|e| job.settings.names(e)));
        for workspace in self.0.values_mut() {
            let on_disk = if job.looks_at_disk { workspace.changes_on_disk() } else { Vec::new() };
            let changed = [&job.changed[..], &on_disk].concat();
            let has_new_data = job.looks_at_disk && workspace.update_libraries();
            done.has_news |= has_new_data || !on_disk.is_empty();
            done.affects_others |= workspace.update(&job.open, &changed) || done.has_news;
        }
        done.checked = job.target.as_ref().map(|target| {
            (target.uri.clone(), check(self.at(target.document.path(), job), target))
        });
        done.notes = self.0.values().flat_map(Workspace::take_notes).collect();
        done
    }

    fn at(&mut self, path: &Path, job: &Job) -> &Workspace {
        let environment = job.settings.environment_of(path).map(Path::to_owned);
        self.0.entry(environment.clone()).or_insert_with(|| {
            let options = Options { never_waits: true, environment, ..Options::default() };
            let mut workspace = Workspace::new(options);
            workspace.update(&job.open, &[]);
            workspace
        })
    }
}

fn check(workspace: &Workspace, Target { document, is_code, .. }: &Target) -> Vec<Diagnostic> {
    if workspace.is_foreign(document.path()) {
        return Vec::new();
    }
    let mut diagnostics = workspace.folder_scope(document.folder()).pin_diagnostics();
    match is_code.then(|| workspace.check(document)) {
        Some(Ok(report)) => diagnostics.extend(report.diagnostics),
        Some(Err(error)) => diagnostics.push(Diagnostic::unchecked(document, &error)),
        None => {}
    }
    diagnostics
}
