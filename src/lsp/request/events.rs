//! What the handlers and the threads tell the loop.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use crate::lsp::state::applied::AppliedMigration;
use crate::lsp::state::by_uri::ByUri;
use crate::lsp::state::snapshot::Snapshot;
use crate::lsp::threads::queries::Query;
use crate::lsp::threads::worker::JobResult;
use crate::workspace::migration::Leftovers;

#[derive(Clone)]
pub(crate) struct Events(pub(crate) mpsc::UnboundedSender<Event>);

/// A request that needs the diagnostics of a document or a cell.
pub(crate) struct DiagnosticsRequest {
    pub(crate) uri: Uri,
    /// Whether the editor will show the answer.
    pub(crate) is_pull: bool,
    pub(crate) reply: oneshot::Sender<Vec<lsp::Diagnostic>>,
}

pub(crate) enum Event {
    /// The editor has sent `initialize`, with these workspace folders and settings.
    Started(Vec<PathBuf>, Value),
    Opened(lsp::TextDocumentItem),
    Edited(lsp::VersionedTextDocumentIdentifier, Vec<lsp::TextDocumentContentChangeEvent>),
    NotebookOpened(lsp::NotebookDocument, Vec<lsp::TextDocumentItem>),
    NotebookEdited(Uri, lsp::NotebookDocumentCellChanges),
    Closed(Uri),
    /// The text of this document or cell is not known, since a message about it was too large.
    Lost(Uri),
    /// These files have changed, and perhaps others.
    DiskChanged(Vec<PathBuf>),
    Saved(Uri),
    Configured(Value),
    /// The user has accepted the offer to sync automatically.
    SyncAllowed,
    FoldersChanged {
        added: Vec<PathBuf>,
        removed: Vec<PathBuf>,
    },
    DiagnosticsWanted(DiagnosticsRequest),
    SnapshotWanted(oneshot::Sender<Snapshot>),
    Queried(Query),
    /// The diagnostics of the files on disk, and the files in which all that a migration left is
    /// now fixed.
    WorkspaceChecked(ByUri, BTreeSet<PathBuf>),
    Migrated(AppliedMigration),
    Left(Leftovers),
    /// The migration with this id was undone.
    Undone(String),
    /// The user wants to see no more of what migrations have left.
    Dismissed,
    JobFinished(JobResult),
}

impl Events {
    pub(crate) fn send(&self, event: Event) {
        // The loop only ends together with the server.
        let _ = self.0.send(event);
    }
}
