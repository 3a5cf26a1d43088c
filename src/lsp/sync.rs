//! Syncing a library from the editor. The server sees the result in the store, like any other.

use std::sync::{Mutex, PoisonError};
use std::thread;

use serde_json::json;
use tokio::sync::mpsc;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{self as lsp, MessageType, ProgressToken};

use crate::mine::{Need, Syncer};

pub(super) const COMMAND: &str = "versicode.sync";

/// Syncs go in turn, so that a project with many unknown libraries does not start them all at once.
static TURN: Mutex<()> = Mutex::new(());

/// The quick fix for a `no-data` diagnostic, which carries what to sync as its data.
pub(super) fn action(diagnostic: lsp::Diagnostic) -> Option<serde_json::Value> {
    let need: Need = serde_json::from_value(diagnostic.data.clone()?).ok()?;
    let title = format!("Fetch and read {}{} (versicode db sync)", need.name, need.specifier);
    Some(json!({
        "title": title,
        "kind": "quickfix",
        "diagnostics": [diagnostic],
        "command": {"title": title, "command": COMMAND, "arguments": [need]},
    }))
}

/// Runs beside everything else, and reports progress if the editor shows it.
pub(super) async fn run(client: Client, shows_progress: bool, need: Need) {
    let name = need.name.to_string();
    let token = ProgressToken::String(format!("versicode/sync/{}", client.next_request_id()));
    let progress = match shows_progress
        && client.create_work_done_progress(token.clone()).await.is_ok()
    {
        true => Some(
            client.progress(token, format!("Syncing {name}")).with_message("waiting").begin().await,
        ),
        false => None,
    };
    let (steps, mut inbox) = mpsc::unbounded_channel();
    let work = thread::spawn(move || {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Syncer::default().sync(&need, &|_| true, &|version| _ = steps.send(version.to_string()))
    });
    while let Some(version) = inbox.recv().await {
        if let Some(progress) = &progress {
            progress.report(format!("{name} {version}")).await;
        }
    }
    if let Some(progress) = progress {
        progress.finish().await;
    }
    // The channel has closed, so the thread is at its end.
    let Ok(synced) = work.join() else { return };
    for note in synced.notes {
        client.log_message(MessageType::Info, note).await;
    }
    if let Some(error) = synced.error {
        client
            .show_message(MessageType::Error, format!("versicode cannot sync {name}: {error:#}"))
            .await;
    }
}
