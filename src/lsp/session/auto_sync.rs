//! Starts a sync when a saved file needs one, or offers to do so.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use tower_lsp_server::gen_lsp_types::{MessageActionItem, MessageType, Uri};

use super::data::Session;
use crate::lifecycle::cache_folder;
use crate::lsp::commands::sync;
use crate::lsp::request::context::RequestContext;
use crate::lsp::request::events::Event;
use crate::lsp::request::handle::ServerHandle;
use crate::mine::SyncRequest;
use crate::workspace::{Diagnostic, UserSettings};

const ALWAYS: &str = "Always";
const THIS_SESSION: &str = "In this session";
const NO: &str = "No";

impl Session {
    /// `None` if the user has not decided. The editor's setting outranks the user's file.
    pub(super) fn syncs_automatically(&self) -> Option<bool> {
        self.settings.auto_sync.or(self.user_sync)
    }

    pub(super) fn load_user_settings(&mut self) {
        match UserSettings::read() {
            Ok(settings) => self.user_sync = settings.sync,
            Err(error) => {
                self.user_sync = Some(false);
                self.warn(format!("versicode {error:#}"));
            }
        }
    }

    /// `found` are the diagnostics that an open document has just got.
    pub(super) fn sync_if_wanted(&mut self, uri: &Uri, found: &[Diagnostic]) {
        let choice = self.syncs_automatically();
        if choice == Some(false) || !self.open.is_code(uri) {
            return;
        }
        // A pin or an import that is being typed passes through names that nobody wants.
        let pins = found.iter().flat_map(|one| [&one.place].into_iter().chain(&one.pin));
        let mut paths = pins.map(|place| place.path()).chain(self.open.path(uri));
        if paths.any(|path| self.unsaved.contains(path)) {
            return;
        }
        let requests = BTreeSet::from_iter(found.iter().flat_map(|one| &one.sync_request));
        if choice.is_none() {
            if let Some(request) = requests.first() {
                self.offer_sync(request);
            }
            return;
        }
        let mut state = DefaultHasher::new();
        self.open.snapshot(uri).map(|document| document.code().clone()).hash(&mut state);
        requests.iter().for_each(|request| request.pin().hash(&mut state));
        found.iter().for_each(|one| one.message.hash(&mut state));
        if self.synced_states.insert(uri.clone(), state.finish()) != Some(state.finish()) {
            let now = RequestContext { server: self.server.clone(), snapshot: self.snapshot() };
            tokio::spawn(sync::automatically(now, uri.clone()));
        }
    }

    fn offer_sync(&mut self, request: &SyncRequest) {
        if self.editor.asks_questions && !self.has_offered_sync {
            self.has_offered_sync = true;
            tokio::spawn(offer(self.server.clone(), request.pin()));
        }
    }
}

async fn offer(server: ServerHandle, pin: String) {
    // The file records the offer for every editor and every later run.
    let folder = cache_folder();
    let record = fs::create_dir_all(&folder)
        .and_then(|()| fs::File::create_new(folder.join("sync-was-offered")));
    if record.is_err() {
        return;
    }
    let question = format!(
        "versicode has no data for {pin}, so the code that uses it is not checked. \
         Fetch such releases automatically, with your pip or uv? None of their code is run."
    );
    let button = |title: &str| MessageActionItem { title: title.to_owned(), ..Default::default() };
    let buttons = [ALWAYS, THIS_SESSION, NO].map(button).to_vec();
    let editor = &server.editor;
    let chosen = editor.client.show_message_request(MessageType::Info, question, Some(buttons));
    let Ok(Some(MessageActionItem { title, .. })) = chosen.await else { return };
    if title == ALWAYS {
        let (kind, said) = match UserSettings::save_sync() {
            Ok(path) => (MessageType::Info, format!("Saved `sync = true` in {}.", path.display())),
            Err(error) => (MessageType::Warning, format!("versicode {error:#}")),
        };
        editor.show(kind, &said).await;
    }
    if title == ALWAYS || title == THIS_SESSION {
        server.events.send(Event::SyncAllowed);
    }
}
