//! The one loop that owns the server's state.

use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{MissedTickBehavior, interval};
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::delivery::Delivery;
use super::documents::Documents;
use super::handlers::Editor;
use super::worker::{Done, Job, Target};
use super::{convert, sync};
use crate::mine::Need;
use crate::workspace::Diagnostic;

/// Many editors cannot watch files, so the few that the open documents rest on are looked at again.
const DISK_INTERVAL: Duration = Duration::from_millis(500);

/// A request that needs the diagnostics of a document or a cell.
pub(super) struct Question {
    pub(super) uri: Uri,
    /// Whether the editor will show the answer.
    pub(super) is_pull: bool,
    pub(super) reply: oneshot::Sender<Vec<lsp::Diagnostic>>,
}

pub(super) enum Event {
    Started(Editor),
    Opened(lsp::TextDocumentItem),
    Edited(lsp::VersionedTextDocumentIdentifier, Vec<lsp::TextDocumentContentChangeEvent>),
    NotebookOpened(lsp::NotebookDocument, Vec<lsp::TextDocumentItem>),
    NotebookEdited(Uri, lsp::NotebookDocumentCellChanges),
    Closed(Uri),
    /// These files have changed, and perhaps others.
    DiskChanged(Vec<PathBuf>),
    Saved(Uri),
    SyncAsked(Need),
    AutomaticSyncSet(bool),
    Asked(Question),
    Done(Done),
}

struct Session {
    editor: Editor,
    open: Documents,
    delivery: Delivery,
    /// The documents to check, the one that was edited last first.
    stale: VecDeque<Uri>,
    /// What the worker has yet to hear of.
    changed: Vec<PathBuf>,
    should_look_at_disk: bool,
    is_working: bool,
    /// Whether the editor may lack a result that is known.
    is_unsettled: bool,
    questions: Vec<Question>,
    /// The open files with edits that are not on disk.
    unsaved: BTreeSet<PathBuf>,
    /// What was synced without being asked for. Each is tried once.
    tried: BTreeSet<Need>,
}

/// Returns when the editor's process is gone.
pub(super) async fn run(mut inbox: mpsc::UnboundedReceiver<Event>, jobs: Sender<Job>) {
    let Some(Event::Started(editor)) = inbox.recv().await else {
        // The server is ending on its own, and may have replies left to write.
        return std::future::pending().await;
    };
    let mut session = Session::new(editor);
    let mut ticks = interval(DISK_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            Some(event) = inbox.recv() => session.handle(event).await,
            _ = ticks.tick() => {
                if session.editor.process.as_ref().is_some_and(|process| !process.exists()) {
                    return;
                }
                let has_documents = session.open.uris().next().is_some();
                session.should_look_at_disk |= has_documents && !session.is_working;
            }
        }
        // A burst of edits is checked once.
        while let Ok(event) = inbox.try_recv() {
            session.handle(event).await;
        }
        if !session.is_working {
            session.deliver().await;
            session.is_working = session.next_job().is_some_and(|job| jobs.send(job).is_ok());
        }
    }
}

impl Session {
    fn new(editor: Editor) -> Self {
        Self {
            open: Documents::new(editor.columns, editor.folder.clone()),
            editor,
            delivery: Delivery::default(),
            stale: VecDeque::new(),
            changed: Vec::new(),
            should_look_at_disk: false,
            is_working: false,
            is_unsettled: false,
            questions: Vec::new(),
            unsaved: BTreeSet::new(),
            tried: BTreeSet::new(),
        }
    }

    async fn handle(&mut self, event: Event) {
        match event {
            Event::Started(_) => {}
            Event::Opened(item) => {
                let uri = item.uri.clone();
                self.open.open(item);
                self.touch(&uri);
                self.should_look_at_disk = true;
            }
            Event::NotebookOpened(notebook, cells) => {
                let uri = notebook.uri.clone();
                self.open.open_notebook(notebook, cells);
                self.touch(&uri);
                self.should_look_at_disk = true;
            }
            Event::Edited(document, changes) => {
                self.open.edit(&document, changes);
                let uri = &document.text_document_identifier.uri;
                self.unsaved.extend(self.open.path(uri).map(PathBuf::from));
                self.touch(uri);
            }
            Event::NotebookEdited(uri, changes) => {
                self.open.edit_notebook(&uri, changes);
                self.unsaved.extend(self.open.path(&uri).map(PathBuf::from));
                self.touch(&uri);
            }
            Event::Closed(uri) => {
                // From now on the file on disk counts again.
                self.touch(&uri);
                self.unsaved.retain(|path| Some(&**path) != self.open.path(&uri));
                self.open.close(&uri);
                self.delivery.forget(&uri);
                self.stale.retain(|stale| *stale != uri);
                self.is_unsettled = true;
            }
            Event::DiskChanged(paths) => {
                self.changed.extend(paths);
                self.should_look_at_disk = true;
            }
            Event::Saved(uri) => {
                self.should_look_at_disk = true;
                let was_unsaved =
                    self.open.path(&uri).is_some_and(|path| self.unsaved.remove(path));
                if was_unsaved && self.editor.syncs_automatically {
                    self.check_all_again();
                }
            }
            Event::SyncAsked(need) => self.sync(need),
            Event::AutomaticSyncSet(is_on) => {
                self.editor.syncs_automatically = is_on;
                self.check_all_again();
            }
            Event::Asked(question) => self.questions.push(question),
            Event::Done(done) => self.finish(done).await,
        }
    }

    /// Notes that the text of an open document or cell has changed.
    fn touch(&mut self, uri: &Uri) {
        let Some(owner) = self.open.owner(uri) else { return };
        self.changed.extend(self.open.path(&owner).map(PathBuf::from));
        self.stale.retain(|stale| *stale != owner);
        self.stale.push_front(owner);
    }

    fn next_job(&mut self) -> Option<Job> {
        let target = self.stale.pop_front().and_then(|uri| {
            Some(Target {
                document: self.open.snapshot(&uri)?,
                is_code: self.open.is_code(&uri),
                uri,
            })
        });
        let (changed, looks_at_disk) =
            (mem::take(&mut self.changed), mem::take(&mut self.should_look_at_disk));
        if target.is_none() && changed.is_empty() && !looks_at_disk {
            return None;
        }
        let open = self.open.uris().filter_map(|uri| self.open.snapshot(uri)).collect();
        Some(Job { open, changed, looks_at_disk, target })
    }

    async fn finish(&mut self, Done { affects_others, checked, notes }: Done) {
        self.is_working = false;
        for note in notes {
            self.editor.client.log_message(lsp::MessageType::Warning, note).await;
        }
        if affects_others {
            let is_fresh = |uri: &Uri| checked.as_ref().is_some_and(|(target, _)| target == uri);
            let others = self.open.uris().filter(|uri| !is_fresh(uri) && !self.stale.contains(uri));
            self.stale.extend(others.cloned().collect::<Vec<_>>());
        }
        // A result for text that has changed or closed since would mark the wrong places.
        let is_current =
            |(uri, _): &(Uri, _)| !self.stale.contains(uri) && self.open.path(uri).is_some();
        if let Some((uri, found)) = checked.filter(is_current) {
            found.iter().for_each(|diagnostic| self.sync_if_wanted(diagnostic));
            let found = found.into_iter().filter_map(|one| convert::diagnostic(&self.open, one));
            self.delivery.record(uri.clone(), found);
            self.is_unsettled = true;
            if self.open.is_code(&uri) {
                self.delivery.push(&self.editor, &self.open, self.open.parts(&uri)).await;
            }
        }
    }

    fn sync_if_wanted(&mut self, diagnostic: &Diagnostic) {
        // A pin that is being typed passes through names and versions that nobody wants.
        if self.editor.syncs_automatically
            && !self.unsaved.contains(diagnostic.place.path())
            && let Some(need) = &diagnostic.need
            && self.tried.insert(need.clone())
        {
            self.sync(need.clone());
        }
    }

    fn sync(&self, need: Need) {
        tokio::spawn(sync::run(self.editor.client.clone(), self.editor.shows_progress, need));
    }

    fn check_all_again(&mut self) {
        self.stale = self.open.uris().cloned().collect();
    }

    /// Sends what no pending work can change.
    async fn deliver(&mut self) {
        if !self.changed.is_empty() || (self.should_look_at_disk && !self.questions.is_empty()) {
            return;
        }
        for question in mem::take(&mut self.questions) {
            // A pin file's diagnostics come from every open document.
            let code = self.open.owner(&question.uri).filter(|owner| self.open.is_code(owner));
            if code.map_or(self.stale.is_empty(), |owner| !self.stale.contains(&owner)) {
                // The editor may have cancelled the request.
                let _ = question.reply.send(self.delivery.current(&question.uri));
                if question.is_pull {
                    self.delivery.note_pull(&self.open, &question.uri);
                }
                self.is_unsettled = true;
            } else {
                self.questions.push(question);
            }
        }
        if self.stale.is_empty() && mem::take(&mut self.is_unsettled) {
            self.delivery.settle(&self.editor, &self.open).await;
        }
    }
}
