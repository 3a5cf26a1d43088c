//! The thread that reads the disk and analyses, so that the loop never waits for either.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::{io, thread};

use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::gen_lsp_types::Uri;

use super::session::Event;
use crate::source::Document;
use crate::workspace::{ANALYSIS_STACK_BYTES, Diagnostic, FileError, Options, Workspace};

/// A job has at most one document to check, so that an edit never waits for all the others.
pub(super) struct Job {
    pub(super) open: Vec<Arc<Document>>,
    pub(super) changed: Vec<PathBuf>,
    pub(super) looks_at_disk: bool,
    pub(super) target: Option<Target>,
}

pub(super) struct Target {
    pub(super) uri: Uri,
    pub(super) document: Arc<Document>,
    pub(super) is_code: bool,
}

pub(super) struct Done {
    /// Whether the changes may bear on documents other than the target.
    pub(super) affects_others: bool,
    pub(super) notes: Vec<String>,
    /// The target's diagnostics, with those in its project's pin files.
    pub(super) checked: Option<(Uri, Vec<Diagnostic>)>,
}

/// The thread ends when the returned sender is dropped.
pub(super) fn start(events: UnboundedSender<Event>) -> io::Result<mpsc::Sender<Job>> {
    let (jobs, inbox) = mpsc::channel::<Job>();
    let work = move || {
        let fresh = || Workspace::new(Options { never_waits: true, ..Options::default() });
        let mut workspace = fresh();
        for job in inbox {
            let done = catch_unwind(AssertUnwindSafe(|| run(&mut workspace, &job)));
            // The panic is on stderr, which editors keep as the server's log.
            let done = done.unwrap_or_else(|_| {
                workspace = fresh();
                let failed = |Target { uri, document, .. }| {
                    (uri, vec![Diagnostic::unchecked(&document, &FileError::Panicked)])
                };
                Done { affects_others: false, checked: job.target.map(failed), notes: Vec::new() }
            });
            let _ = events.send(Event::Done(done));
        }
    };
    thread::Builder::new().name("analysis".into()).stack_size(ANALYSIS_STACK_BYTES).spawn(work)?;
    Ok(jobs)
}

fn run(workspace: &mut Workspace, job: &Job) -> Done {
    let on_disk = if job.looks_at_disk { workspace.changes_on_disk() } else { Vec::new() };
    let changed = [&job.changed[..], &on_disk].concat();
    let has_new_data = job.looks_at_disk && workspace.update_libraries();
    let affects_others =
        workspace.update(&job.open, &changed) || has_new_data || !on_disk.is_empty();
    let checked = job.target.as_ref().map(|target| (target.uri.clone(), check(workspace, target)));
    Done { affects_others, checked, notes: workspace.take_notes() }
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
