//! The editor's state at the moment of a request.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::oneshot;
use tower_lsp_server::gen_lsp_types::Uri;
use tower_lsp_server::jsonrpc::Result;

use super::convert::{self, failure};
use super::documents::Documents;
use super::editor::Editor;
use super::events::Event;
use super::left::Leftovers;
use super::queries::Query;
use super::settings::Settings;
use super::undo::Applied;
use crate::source::{Document, Files, ReadError};
use crate::workspace::insight::Anchor;
use crate::workspace::{FileError, Workspace, is_code};

#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) editor: Arc<Editor>,
    pub(super) settings: Arc<Settings>,
    pub(super) folders: Vec<PathBuf>,
    pub(super) open: Arc<Documents>,
    /// Those of the open documents.
    pub(super) texts: Arc<[Arc<Document>]>,
    pub(super) left: Arc<Leftovers>,
    /// The migrations that can be undone, the oldest first.
    pub(super) applied: Vec<Arc<Applied>>,
    /// Two snapshots with the same one give the same results.
    pub(super) revision: u64,
}

impl Snapshot {
    /// The file or folder that a request names, or else the first workspace folder.
    pub(super) fn anchor(&self, uri: Option<&Uri>) -> Result<Anchor> {
        if let Some(owner) = uri.and_then(|uri| self.open.owner(uri))
            && let Some(document) = self.open.snapshot(&owner)
        {
            let path = document.path().to_owned();
            return Ok(Anchor { path, code: self.open.is_code(&owner).then_some(document) });
        }
        let path = uri.and_then(convert::path).or_else(|| self.folders.first().cloned());
        let path = path.ok_or_else(|| failure("Open a folder or a file of the project first."))?;
        Ok(Anchor { path, code: None })
    }

    /// Runs short work on a workspace that has the open documents.
    pub(super) async fn query<T: Send + 'static>(
        &self,
        anchor: &Anchor,
        work: impl FnOnce(&Workspace, &Anchor) -> T + Send + 'static,
    ) -> Result<T> {
        let ((reply, answer), anchor) = (oneshot::channel(), anchor.clone());
        let path = anchor.path.clone();
        let work = Box::new(move |workspace: &Workspace| {
            // The editor may have cancelled the request while it waited.
            if !reply.is_closed() {
                let _ = reply.send(work(workspace, &anchor));
            }
        });
        self.editor.events.send(Event::Queried(Query { path, work }));
        answer.await.map_err(|_| failure(FileError::Panicked))
    }

    /// A workspace of its own, for long work.
    pub(super) async fn fork(&self, anchor: &Anchor) -> Result<Workspace> {
        let texts = self.texts.clone();
        self.query(anchor, move |workspace, _| workspace.fork(&texts)).await
    }

    /// A file as the editor has it, or else as it is on disk.
    pub(super) fn read(&self, path: &Path) -> std::result::Result<Arc<Document>, ReadError> {
        let files = Files::default().with_unsaved(self.texts.iter().cloned());
        if is_code(path) { files.code(path) } else { files.text(path) }
    }

    /// A path as the user knows it: from its workspace folder, if it is in one.
    pub(super) fn show(&self, path: &Path) -> String {
        let within = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
        within.unwrap_or(path).display().to_string()
    }
}
