//! Plans a migration as a background task, and words its notes for the editor.

use std::collections::BTreeSet;
use std::mem;

use tower_lsp_server::gen_lsp_types::ProgressToken;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::errors::{failure, without_links};
use crate::lsp::present::edits::FileEdit;
use crate::lsp::present::markdown::shortened;
use crate::lsp::present::summaries::file_and_line;
use crate::lsp::request::context::RequestContext;
use crate::lsp::state::snapshot::Snapshot;
use crate::lsp::threads::task::{BackgroundTask, ShowProgress};
use crate::source::{Document, Place, identity};
use crate::workspace::Workspace;
use crate::workspace::insight::Anchor;
use crate::workspace::migration::{Migration, MigrationRequest, Route};

const PLACES_IN_NOTE: usize = 10;

pub(crate) struct Plan {
    /// Its changes and notes have been moved to the fields below.
    pub(crate) migration: Migration,
    pub(crate) changes: Vec<FileEdit>,
    pub(crate) route: Route,
    pub(crate) notes: Vec<String>,
}

pub(crate) async fn plan(
    now: &RequestContext,
    anchor: &Anchor,
    request: &MigrationRequest,
    token: Option<ProgressToken>,
) -> Result<Plan> {
    let workspace = now.fork(anchor).await?;
    let (snapshot, anchor, request) = (now.snapshot.clone(), anchor.clone(), request.clone());
    let work =
        move |task: &BackgroundTask| work_out(&snapshot, &workspace, &anchor, &request, task);
    now.server.tasks.run("Migrating", ShowProgress::AtOnce(token), work).await?
}

fn work_out(
    now: &Snapshot,
    workspace: &Workspace,
    anchor: &Anchor,
    request: &MigrationRequest,
    task: &BackgroundTask,
) -> Result<Plan> {
    let scope = workspace.scope_of(anchor);
    if let Some(error) = scope.configuration_errors().first() {
        return Err(failure(format!("{}: {}", error.place, error.message)));
    }
    // The index is not asked, since the server uses the network only to sync.
    let mut notes = workspace
        .require_releases(&scope, &[&request.to[..], &request.from].concat(), &|_| None)
        .map_err(|cause| failure(format!("Cannot migrate: {cause}.")))?;
    let files = workspace.files_around(anchor, &now.texts, &request.to);
    let mut migration = workspace.migrate(request, &files, &|document| {
        let done = files.documents.partition_point(|other| other.path() < document.path());
        task.count_files(done, files.documents.len())
    });
    let changes =
        once_for_each_file(now, mem::take(&mut migration.changes).into_values().collect());
    notes.append(&mut migration.notes);
    notes.extend(workspace.pins_unfit_for_python(&request.to, &files, &|_, _| None));
    notes.extend(migration.unchecked.iter().map(|one| one.message(|path| now.show(path))));
    notes.extend(about_undecided(now, &migration.undecided));
    let notes = notes.iter().map(|note| without_links(note)).collect();
    let route = Route::new(workspace, anchor, &now.texts, &request.to, &changes);
    Ok(Plan { migration, changes, route, notes })
}

fn about_undecided(now: &Snapshot, places: &[Place]) -> Option<String> {
    if places.is_empty() {
        return None;
    }
    let mut lines = Vec::from_iter(places.iter().map(|one| file_and_line(now, one)));
    lines.dedup();
    let lines = shortened(lines, PLACES_IN_NOTE).join(", ");
    Some(format!("not judged, though it may now fail: {lines}"))
}

/// Several links may lead to one file. It must be edited once, under the name that is open.
fn once_for_each_file(now: &Snapshot, mut changes: Vec<FileEdit>) -> Vec<FileEdit> {
    let is_open = |one: &Document| now.open.uri_if_open(one.path()).is_some();
    let real = |one: &Document| identity(one.path()).ok_or(one.path().to_owned());
    let open = changes.iter().filter(|(one, _)| is_open(one));
    let mut files = BTreeSet::from_iter(open.map(|(one, _)| real(one)));
    changes.retain(|(one, _)| is_open(one) || files.insert(real(one)));
    changes
}
