//! Remembers what other releases would break. Lenses, hovers and code actions ask again and again,
//! and each answer takes a check of the whole project.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tower_lsp_server::jsonrpc::{Error, Result};

use super::snapshot::Snapshot;
use super::task::{self, Shown};
use crate::workspace::insight::{Anchor, Change, Impact};

/// Files that are not open may change unnoticed.
const LIFETIME: Duration = Duration::from_secs(10);

type Outcome = Option<(Instant, Result<Arc<[Impact]>>)>;

#[derive(Default)]
pub(super) struct Forecasts(Mutex<Vec<Forecast>>);

struct Forecast {
    revision: u64,
    path: PathBuf,
    changes: Vec<Change>,
    outcome: watch::Receiver<Outcome>,
}

/// The work goes on when a caller stops waiting, until a later edit makes it useless.
pub(super) async fn get(
    now: &Snapshot,
    anchor: &Anchor,
    changes: Vec<Change>,
) -> Result<Arc<[Impact]>> {
    if changes.is_empty() {
        return Ok(Arc::default());
    }
    let mut outcome = subscribe(now, anchor, changes);
    let outcome = outcome.wait_for(Option::is_some).await.ok().and_then(|ready| ready.clone());
    outcome.ok_or_else(Error::internal_error)?.1
}

pub(super) async fn compute(
    now: &Snapshot,
    anchor: &Anchor,
    changes: Vec<Change>,
    shown: Shown,
) -> Result<Arc<[Impact]>> {
    let (workspace, anchor, texts) = (now.fork(anchor).await?, anchor.clone(), now.texts.clone());
    task::run(&now.editor, "Trying other releases", shown, move |task| {
        workspace
            .impacts(&anchor, &texts, &changes, &|done, all| task.count_files(done, all))
            .into()
    })
    .await
}

fn subscribe(now: &Snapshot, anchor: &Anchor, changes: Vec<Change>) -> watch::Receiver<Outcome> {
    let mut all = now.editor.forecasts.0.lock().unwrap_or_else(PoisonError::into_inner);
    all.retain(|one| {
        let is_young = one.outcome.borrow().as_ref().is_none_or(|(at, _)| at.elapsed() < LIFETIME);
        one.revision >= now.revision && is_young
    });
    let is_same = |one: &&Forecast| one.path == anchor.path && one.changes == changes;
    if let Some(known) = all.iter().find(is_same) {
        return known.outcome.clone();
    }
    let (sender, outcome) = watch::channel(None);
    all.push(Forecast {
        revision: now.revision,
        path: anchor.path.clone(),
        changes: changes.clone(),
        outcome: outcome.clone(),
    });
    let (now, anchor) = (now.clone(), anchor.clone());
    tokio::spawn(async move {
        tokio::select! {
            result = compute(&now, &anchor, changes, Shown::IfSlow) => {
                sender.send_replace(Some((Instant::now(), result)));
            }
            () = sender.closed() => {}
        }
    });
    outcome
}
