//! The language server.
//!
//! `handlers` forward each message to the one loop in `session`, which owns all state. The loop
//! gives snapshots to the thread in `worker`, and its results go out through `delivery`.
//!
//! Any other request takes a `snapshot` of that state. It runs short work on the worker's thread,
//! between checks, and long work as a `task` on a thread of its own.

mod actions;
mod commands;
mod completion;
mod convert;
mod delivery;
mod documents;
mod editor;
mod edits;
mod evaluate;
mod forecasts;
mod handlers;
mod history;
mod hover;
mod impact;
mod lenses;
mod markdown;
mod migrate;
mod pin_actions;
mod rule_pages;
mod session;
mod settings;
mod snapshot;
mod status;
mod survey;
mod sync;
mod task;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tokio::sync::mpsc;
use tower_lsp_server::{LspService, Server};

use handlers::Handlers;

/// Requests that wait for an analysis must not hold up the edits behind them.
const CONCURRENT_MESSAGES: usize = 256;

/// Serves on stdio until the editor says so or dies. Gives whether it asked for a shutdown first.
pub(crate) fn serve() -> std::io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (events, inbox) = mpsc::unbounded_channel();
    let jobs = worker::start(events.clone())?;
    let is_shut_down = Arc::new(AtomicBool::new(false));
    let handlers = |client| Handlers {
        client,
        events,
        is_shut_down: is_shut_down.clone(),
        editor: OnceLock::new(),
    };
    let (service, socket) = LspService::build(handlers)
        .custom_method("window/workDoneProgress/cancel", Handlers::cancel_progress)
        .finish();
    let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    runtime.block_on(async {
        tokio::select! {
            () = server.concurrency_level(CONCURRENT_MESSAGES).serve(service) => {}
            () = session::run(inbox, jobs) => {}
        }
    });
    // An ordinary shutdown would wait for a read of stdin, which the editor may keep open.
    runtime.shutdown_background();
    Ok(is_shut_down.load(Ordering::Relaxed))
}
