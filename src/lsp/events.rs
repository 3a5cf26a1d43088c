//! What the handlers and the threads tell the loop.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::delivery::ByUri;
use super::editor::Editor;
use super::left::Leftovers;
use super::queries::Query;
use super::snapshot::Snapshot;
use super::undo::Applied;
use super::worker::Done;

#[derive(Clone)]
pub(super) struct Events(pub(super) mpsc::UnboundedSender<Event>);

/// A request that needs the diagnostics of a document or a cell.
pub(super) struct Question {
    pub(super) uri: Uri,
    /// Whether the editor will show the answer.
    pub(super) is_pull: bool,
    pub(super) reply: oneshot::Sender<Vec<lsp::Diagnostic>>,
}

pub(super) enum Event {
    /// With its workspace folders and its first settings.
    Started(Arc<Editor>, Vec<PathBuf>, Value),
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
    FoldersChanged {
        added: Vec<PathBuf>,
        removed: Vec<PathBuf>,
    },
    Asked(Question),
    SnapshotWanted(oneshot::Sender<Snapshot>),
    Queried(Query),
    /// With the files in which all that a migration left has been fixed.
    Surveyed(ByUri, BTreeSet<PathBuf>),
    Migrated(Applied),
    Left(Leftovers),
    /// The migration with this id.
    Undone(String),
    /// The user wants to see no more of what migrations have left.
    Dismissed,
    Done(Done),
}

impl Events {
    pub(super) fn send(&self, event: Event) {
        // The loop only ends together with the server.
        let _ = self.0.send(event);
    }
}
