//! How each event changes the main loop's state.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tower_lsp_server::gen_lsp_types::Uri;

use super::data::Session;
use crate::framing::MESSAGE_LIMIT_MB;
use crate::lsp::request::events::Event;
use crate::lsp::state::settings::Settings;
use crate::workspace::logging;
use crate::workspace::migration::Leftovers;

impl Session {
    pub(super) async fn handle(&mut self, event: Event) {
        match event {
            Event::Started(..) => {}
            Event::Opened(item) => {
                let uri = item.uri.clone();
                self.open.open(item);
                self.note_opened(uri).await;
            }
            Event::NotebookOpened(notebook, cells) => {
                let uri = notebook.uri.clone();
                self.open.open_notebook(notebook, cells);
                self.note_opened(uri).await;
            }
            Event::Edited(document, changes) => {
                self.open.edit(&document, changes);
                let uri = &document.text_document_identifier.uri;
                self.unsaved.extend(self.open.path(uri).map(PathBuf::from));
                self.project_changed |= !self.open.is_code(uri);
                self.mark_stale(uri);
            }
            Event::NotebookEdited(uri, changes) => {
                self.open.edit_notebook(&uri, changes);
                self.unsaved.extend(self.open.path(&uri).map(PathBuf::from));
                self.mark_stale(&uri);
            }
            Event::Closed(uri) => self.close(uri).await,
            Event::Lost(uri) => {
                // Later edits would apply to the wrong text.
                let uri = self.open.owner(&uri).unwrap_or(uri);
                self.warn(format!(
                    "versicode no longer checks {uri}: the editor sent more of it at once than the \
                     limit of {MESSAGE_LIMIT_MB} MB. Open it again when it is smaller."
                ));
                self.close(uri).await;
            }
            Event::DiskChanged(paths) => {
                self.changed.extend(paths);
                self.should_look_at_disk = true;
                self.note_project_changed();
            }
            Event::Saved(uri) => {
                self.note_project_changed();
                self.should_look_at_disk = true;
                let was_unsaved =
                    self.open.path(&uri).is_some_and(|path| self.unsaved.remove(path));
                if was_unsaved && self.syncs_automatically() != Some(false) {
                    self.check_all_again();
                }
            }
            Event::Configured(settings) => self.configure(&settings),
            Event::SyncAllowed => {
                self.user_sync = Some(true);
                self.check_all_again();
            }
            Event::FoldersChanged { added, removed } => {
                self.folders.retain(|folder| !removed.contains(folder) && !added.contains(folder));
                self.folders.extend(added);
                self.open.untitled_folder = self.folders.first().cloned();
                self.note_project_changed();
            }
            Event::SnapshotWanted(reply) => _ = reply.send(self.snapshot()),
            Event::Queried(query) => self.queries.push(query),
            Event::WorkspaceChecked(..) if !self.checks_closed_files() => {}
            Event::WorkspaceChecked(found, fixed) => {
                // A fixed file is still watched in this run, since its fix may be taken back.
                self.save_leftovers(&fixed);
                self.delivery.record_workspace(&self.open, found);
                self.needs_delivery = true;
            }
            Event::Migrated(applied) => self.applied.push(Arc::new(applied)),
            Event::Left(left) => self.change_leftovers(|all| all.add(left)),
            Event::Undone(id) => {
                self.applied.retain(|applied| applied.id != id);
                self.change_leftovers(|all| all.forget_migration(&id));
            }
            Event::Dismissed => self.change_leftovers(|all| *all = Leftovers::default()),
            Event::DiagnosticsWanted(request) => self.waiting_requests.push(request),
            Event::JobFinished(done) => self.finish(done).await,
        }
    }

    /// Notes that a document is opened or closed. It may hold a migration's edit that is not on
    /// disk.
    fn note_open_or_close(&mut self, uri: &Uri) {
        self.project_changed |= !self.left.is_empty() && !self.open.is_code(uri);
        self.mark_stale(uri);
    }

    async fn note_opened(&mut self, uri: Uri) {
        self.note_open_or_close(&uri);
        self.should_look_at_disk = true;
        if let Some(ours) = self.open.other_spelling(&uri) {
            self.delivery.respell(&self.editor, &self.open, ours, uri).await;
        }
    }

    async fn close(&mut self, uri: Uri) {
        // From now on the file on disk counts again.
        self.note_open_or_close(&uri);
        self.project_changed |= self.open.path(&uri).is_some_and(|path| self.unsaved.remove(path));
        let ours = self.open.other_spelling(&uri);
        self.open.close(&uri);
        self.delivery.forget(&uri);
        self.stale.retain(|stale| *stale != uri);
        self.needs_delivery = true;
        if let Some(ours) = ours {
            self.delivery.respell(&self.editor, &self.open, uri, ours).await;
        }
    }

    pub(super) fn configure(&mut self, changes: &Value) {
        let mut settings = Settings::clone(&self.settings);
        settings.update(changes).into_iter().for_each(|problem| self.warn(problem));
        if settings != *self.settings {
            logging::set_level(settings.log_level);
            self.settings = Arc::new(settings);
            self.note_project_changed();
            self.check_all_again();
        }
    }

    /// Notes that the text of an open document or cell has changed.
    fn mark_stale(&mut self, uri: &Uri) {
        let Some(owner) = self.open.owner(uri) else { return };
        self.revision += 1;
        self.changed.extend(self.open.path(&owner).map(PathBuf::from));
        self.stale.retain(|stale| *stale != owner);
        self.stale.push_front(owner);
    }
}
