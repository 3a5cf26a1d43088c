//! The one loop that owns the server's state.

mod auto_sync;
mod changes;
mod data;
mod delivery;
mod jobs;
mod leftovers;
mod workspace_diagnostics;

use std::mem;
use std::sync::OnceLock;
use std::sync::mpsc::Sender;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::yield_now;
use tokio::time::{MissedTickBehavior, interval};

use self::data::Session;
use crate::lsp::request::events::Event;
use crate::lsp::request::handle::ServerHandle;
use crate::lsp::threads::worker::CheckJob;

/// Many editors cannot watch files, so the few that the open documents rest on are looked at again.
const DISK_INTERVAL: Duration = Duration::from_millis(500);

/// The main loop. It returns when the editor's process is gone.
pub(crate) async fn run(
    mut inbox: mpsc::UnboundedReceiver<Event>,
    jobs: Sender<CheckJob>,
    server: &OnceLock<ServerHandle>,
) {
    let (folders, settings) = loop {
        match inbox.recv().await {
            Some(Event::Started(folders, settings)) => break (folders, settings),
            Some(_) => {}
            None => return,
        }
    };
    let Some(server) = server.get() else { return };
    let mut session = Session::new(server.clone(), folders);
    session.configure(&settings);
    session.load_user_settings();
    session.load_leftovers();
    let mut revision_at_tick = session.revision;
    let mut ticks = interval(DISK_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let is_idle = !session.is_working && session.stale.is_empty();
        tokio::select! {
            Some(event) = inbox.recv() => session.handle(event).await,
            () = yield_now(), if is_idle && session.delivery.has_backlog() => {
                session.delivery.push_some_backlog(&session.editor, &session.open).await;
            }
            _ = ticks.tick() => {
                if session.editor.is_gone() {
                    return;
                }
                let has_marks =
                    session.checks_closed_files() || session.open.uris().next().is_some();
                session.should_look_at_disk |= has_marks && !session.is_working;
                // Work on the whole project waits for a pause in the typing.
                let is_quiet = revision_at_tick == session.revision;
                revision_at_tick = session.revision;
                if is_quiet && mem::take(&mut session.project_changed) {
                    session.refresh_project();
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
