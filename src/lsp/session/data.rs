//! The state that the main loop owns.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use tokio::task::AbortHandle;
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::delivery::Delivery;
use super::workspace_diagnostics;
use crate::lsp::request::context::RequestContext;
use crate::lsp::request::events::DiagnosticsRequest;
use crate::lsp::request::handle::ServerHandle;
use crate::lsp::state::applied::AppliedMigration;
use crate::lsp::state::by_uri::ByUri;
use crate::lsp::state::documents::Documents;
use crate::lsp::state::editor::Editor;
use crate::lsp::state::settings::Settings;
use crate::lsp::state::snapshot::Snapshot;
use crate::lsp::threads::queries::Query;
use crate::workspace::migration::{LeftoverStore, Leftovers};

pub(super) struct Session {
    pub(super) server: ServerHandle,
    pub(super) editor: Arc<Editor>,
    pub(super) settings: Arc<Settings>,
    pub(super) folders: Vec<PathBuf>,
    pub(super) open: Documents,
    /// Counts the changes to anything that a result may rest on.
    pub(super) revision: u64,
    /// Whether something has changed that bears on code lenses and on files that are not open.
    pub(super) project_changed: bool,
    pub(super) workspace_check: Option<AbortHandle>,
    pub(super) queries: Vec<Query>,
    pub(super) delivery: Delivery,
    /// The documents to check, the one that was edited last first.
    pub(super) stale: VecDeque<Uri>,
    /// The changed paths that the analysis thread has not been told of.
    pub(super) changed: Vec<PathBuf>,
    pub(super) should_look_at_disk: bool,
    pub(super) is_working: bool,
    /// Whether the editor may lack a result that is known.
    pub(super) needs_delivery: bool,
    pub(super) waiting_requests: Vec<DiagnosticsRequest>,
    /// The open files with edits that are not on disk.
    pub(super) unsaved: BTreeSet<PathBuf>,
    /// `sync` in the user's own settings, or their answer to the offer.
    pub(super) user_sync: Option<bool>,
    pub(super) has_offered_sync: bool,
    /// For each document, a hash of its code and findings when it was last synced automatically.
    pub(super) synced_states: BTreeMap<Uri, u64>,
    /// The migrations that can be undone, the oldest first.
    pub(super) applied: Vec<Arc<AppliedMigration>>,
    pub(super) left: Arc<Leftovers>,
    pub(super) left_store: Option<LeftoverStore>,
}

impl Session {
    pub(super) fn new(server: ServerHandle, folders: Vec<PathBuf>) -> Self {
        let editor = server.editor.clone();
        Self {
            server,
            open: Documents::new(editor.columns, folders.first().cloned()),
            left_store: folders.first().map(|folder| LeftoverStore::open(folder)),
            editor,
            settings: Arc::default(),
            folders,
            revision: 0,
            project_changed: false,
            workspace_check: None,
            queries: Vec::new(),
            delivery: Delivery::default(),
            stale: VecDeque::new(),
            changed: Vec::new(),
            should_look_at_disk: false,
            is_working: false,
            needs_delivery: false,
            waiting_requests: Vec::new(),
            unsaved: BTreeSet::new(),
            user_sync: None,
            has_offered_sync: false,
            synced_states: BTreeMap::new(),
            applied: Vec::new(),
            left: Arc::default(),
        }
    }

    /// Whether any file that is not open is checked.
    pub(super) fn checks_closed_files(&self) -> bool {
        self.settings.checks_workspace || !self.left.is_empty()
    }

    pub(super) fn warn(&self, message: String) {
        let editor = self.editor.clone();
        tokio::spawn(async move { editor.show(lsp::MessageType::Warning, &message).await });
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            editor: self.editor.clone(),
            settings: self.settings.clone(),
            folders: self.folders.clone(),
            // The texts are built first, so that every copy shares them.
            texts: self.open.snapshots().into(),
            open: Arc::new(self.open.clone()),
            left: self.left.clone(),
            applied: self.applied.clone(),
            revision: self.revision,
        }
    }

    pub(super) fn note_project_changed(&mut self) {
        self.revision += 1;
        self.project_changed = true;
    }

    /// Refreshes what depends on the whole project: code lenses and workspace diagnostics.
    pub(super) fn refresh_project(&mut self) {
        if self.editor.refreshes_lenses {
            let client = self.editor.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
        if let Some(outdated) = self.workspace_check.take() {
            outdated.abort();
        }
        if self.checks_closed_files() {
            let now = RequestContext { server: self.server.clone(), snapshot: self.snapshot() };
            let check = tokio::spawn(workspace_diagnostics::run(now));
            self.workspace_check = Some(check.abort_handle());
        } else {
            self.delivery.record_workspace(&self.open, ByUri::new());
            self.needs_delivery = true;
        }
    }

    pub(super) fn check_all_again(&mut self) {
        self.stale = self.open.uris().cloned().collect();
    }
}
