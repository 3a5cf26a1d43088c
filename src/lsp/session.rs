//! The one loop that owns the server's state.

use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::{MissedTickBehavior, interval};
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::delivery::Delivery;
use super::documents::Documents;
use super::editor::Editor;
use super::settings::Settings;
use super::snapshot::Snapshot;
use super::worker::{Done, Job, Query, Target};
use super::{convert, survey, sync};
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
    /// With its workspace folders and its first settings.
    Started(Arc<Editor>, Vec<PathBuf>, Value),
    Opened(lsp::TextDocumentItem),
    Edited(lsp::VersionedTextDocumentIdentifier, Vec<lsp::TextDocumentContentChangeEvent>),
    NotebookOpened(lsp::NotebookDocument, Vec<lsp::TextDocumentItem>),
    NotebookEdited(Uri, lsp::NotebookDocumentCellChanges),
    Closed(Uri),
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
    Surveyed(Vec<Diagnostic>),
    Done(Done),
}

struct Session {
    editor: Arc<Editor>,
    settings: Arc<Settings>,
    folders: Vec<PathBuf>,
    open: Documents,
    /// Counts the changes to anything that a result may rest on.
    revision: u64,
    /// Whether something has changed that bears on code lenses and on files that are not open.
    has_news: bool,
    survey: Option<AbortHandle>,
    queries: VecDeque<Query>,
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
    let Some(Event::Started(editor, folders, settings)) = inbox.recv().await else {
        // The server is ending on its own, and may have replies left to write.
        return std::future::pending().await;
    };
    let mut session = Session::new(editor, folders);
    session.configure(&settings);
    let mut revision_at_tick = session.revision;
    let mut ticks = interval(DISK_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            Some(event) = inbox.recv() => session.handle(event).await,
            _ = ticks.tick() => {
                if session.editor.process.as_ref().is_some_and(|process| !process.exists()) {
                    return;
                }
                let has_marks =
                    session.settings.checks_workspace || session.open.uris().next().is_some();
                session.should_look_at_disk |= has_marks && !session.is_working;
                // Work on the whole project waits for a pause in the typing.
                let is_quiet = mem::replace(&mut revision_at_tick, session.revision) == session.revision;
                if is_quiet && mem::take(&mut session.has_news) {
                    session.announce();
                }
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
    fn new(editor: Arc<Editor>, folders: Vec<PathBuf>) -> Self {
        Self {
            open: Documents::new(editor.columns, folders.first().cloned()),
            editor,
            settings: Arc::default(),
            folders,
            revision: 0,
            has_news: false,
            survey: None,
            queries: VecDeque::new(),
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
            Event::Started(..) => {}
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
                self.has_news |= !self.open.is_code(uri);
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
                self.has_news |= self.open.path(&uri).is_some_and(|path| self.unsaved.remove(path));
                self.open.close(&uri);
                self.delivery.forget(&uri);
                self.stale.retain(|stale| *stale != uri);
                self.is_unsettled = true;
            }
            Event::DiskChanged(paths) => {
                self.changed.extend(paths);
                self.should_look_at_disk = true;
                self.note_news();
            }
            Event::Saved(uri) => {
                self.note_news();
                self.should_look_at_disk = true;
                let was_unsaved =
                    self.open.path(&uri).is_some_and(|path| self.unsaved.remove(path));
                if was_unsaved && self.settings.auto_sync {
                    self.check_all_again();
                }
            }
            Event::Configured(settings) => self.configure(&settings),
            Event::FoldersChanged { added, removed } => {
                self.folders.retain(|folder| !removed.contains(folder) && !added.contains(folder));
                self.folders.extend(added);
                self.open.untitled_folder = self.folders.first().cloned();
                self.note_news();
            }
            Event::SnapshotWanted(reply) => _ = reply.send(self.snapshot()),
            Event::Queried(query) => self.queries.push_back(query),
            Event::Surveyed(_) if !self.settings.checks_workspace => {}
            Event::Surveyed(found) => {
                self.delivery.record_survey(survey::marks(&self.open, found));
                self.is_unsettled = true;
            }
            Event::Asked(question) => self.questions.push(question),
            Event::Done(done) => self.finish(done).await,
        }
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            editor: self.editor.clone(),
            settings: self.settings.clone(),
            folders: self.folders.clone(),
            // The texts are built first, so that every copy shares them.
            texts: self.open.snapshots().into(),
            open: Arc::new(self.open.clone()),
            revision: self.revision,
        }
    }

    fn configure(&mut self, changes: &Value) {
        let mut settings = Settings::clone(&self.settings);
        for problem in settings.update(changes) {
            let client = self.editor.client.clone();
            tokio::spawn(
                async move { client.show_message(lsp::MessageType::Warning, problem).await },
            );
        }
        if settings != *self.settings {
            self.settings = Arc::new(settings);
            self.note_news();
            self.check_all_again();
        }
    }

    fn note_news(&mut self) {
        self.revision += 1;
        self.has_news = true;
    }

    /// Renews what rests on the whole project.
    fn announce(&mut self) {
        if self.editor.refreshes_lenses {
            let client = self.editor.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
        self.survey.take().inspect(AbortHandle::abort);
        if self.settings.checks_workspace {
            self.survey = Some(tokio::spawn(survey::run(self.snapshot())).abort_handle());
        } else {
            self.delivery.record_survey(std::iter::empty());
            self.is_unsettled = true;
        }
    }

    /// Notes that the text of an open document or cell has changed.
    fn touch(&mut self, uri: &Uri) {
        let Some(owner) = self.open.owner(uri) else { return };
        self.revision += 1;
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
        let (changed, query) = (mem::take(&mut self.changed), self.queries.pop_front());
        let looks_at_disk = mem::take(&mut self.should_look_at_disk) || query.is_some();
        if target.is_none() && changed.is_empty() && !looks_at_disk {
            return None;
        }
        let (open, settings) = (self.open.snapshots(), self.settings.clone());
        Some(Job { open, settings, changed, looks_at_disk, target, query })
    }

    async fn finish(&mut self, Done { affects_others, has_news, checked, notes }: Done) {
        self.is_working = false;
        if has_news {
            self.note_news();
        }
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
        if self.settings.auto_sync
            && !self.unsaved.contains(diagnostic.place.path())
            && let Some(need) = &diagnostic.need
            && self.tried.insert(need.clone())
        {
            tokio::spawn(sync::unasked(self.editor.clone(), need.clone()));
        }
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
                let _ = question.reply.send(self.delivery.current(&self.open, &question.uri));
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
