//! Syncing libraries from the editor. The server sees the result in the store, like any other.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pep440_rs::Version;
use pep508_rs::PackageName;
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{MessageType, ProgressToken, Uri};
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::errors::{failure, without_links};
use crate::lsp::present::markdown::shortened;
use crate::lsp::request::context::RequestContext;
use crate::lsp::state::editor::Editor;
use crate::lsp::threads::task::{BackgroundTask, ShowProgress};
use crate::mine::{SyncMonitor, SyncRequest};
use crate::pins::normalize_name;
use crate::workspace::insight::Anchor;
use crate::workspace::reports::SyncReport;
use crate::workspace::{SyncExtent, SyncOptions, SyncResults, TriedSyncs, Workspace};

const TITLE: &str = "Syncing libraries";
/// A message names at most this many libraries, and as many failures.
const NAMED: usize = 8;

/// What has been tried in this run, so that an automatic sync reports no failure twice. Holding it
/// also makes syncs go in turn.
static TRIED: Mutex<TriedSyncs> = Mutex::new(TriedSyncs::new());

#[derive(Deserialize)]
pub(crate) struct Arguments {
    uri: Option<Uri>,
    libraries: Option<Vec<String>>,
    #[serde(default)]
    interactive: bool,
    /// The one library to sync, as the quick fix passes it.
    #[serde(flatten)]
    sync_request: Option<SyncRequest>,
}

#[derive(Serialize)]
pub(crate) struct SyncAnswer {
    message: String,
    libraries: Vec<SyncReport>,
}

impl SyncMonitor for BackgroundTask {
    fn fetching(&self, name: &PackageName, version: &Version, done: usize, total: usize) {
        self.report(format!("{name} {version}"), done, total);
    }

    fn is_cancelled(&self) -> bool {
        BackgroundTask::is_cancelled(self)
    }
}

pub(crate) async fn run(
    now: &RequestContext,
    Arguments { uri, libraries, interactive, sync_request }: Arguments,
    token: Option<ProgressToken>,
) -> Result<SyncAnswer> {
    let anchor = match now.anchor(uri.as_ref()) {
        Ok(anchor) => anchor,
        // One pin can be synced without a project, and no code is looked for in an empty path.
        Err(_) if sync_request.is_some() => Anchor { path: PathBuf::new(), code: None },
        Err(error) => return Err(error),
    };
    let (mut workspace, texts) = (now.fork(&anchor).await?, now.texts.clone());
    let work = move |task: &BackgroundTask| {
        let options = options(&workspace, &anchor, libraries, sync_request)?;
        let found = workspace.found_around(&anchor, &texts);
        let (code, folders) = (Vec::from_iter(found.code), Vec::from_iter(found.folders));
        let mut ever_tried = TRIED.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tried = TriedSyncs::new();
        let results = workspace.sync((&code, &folders), &options, &mut tried, task);
        ever_tried.extend(tried);
        Ok(results)
    };
    let results: Result<_> = now.server.tasks.run(TITLE, ShowProgress::AtOnce(token), work).await?;
    let answer = answer(&now.editor, results?).await;
    if interactive {
        answer.show(&now.editor).await;
    }
    Ok(answer)
}

/// Syncs what one open file needs, and speaks only if something was read or has failed.
pub(crate) async fn automatically(now: RequestContext, uri: Uri) -> Result<()> {
    let anchor = now.anchor(Some(&uri))?;
    let mut workspace = now.fork(&anchor).await?;
    let work = move |task: &BackgroundTask| {
        let options = SyncOptions { extent: SyncExtent::Unknown, ..SyncOptions::default() };
        let mut tried = TRIED.lock().unwrap_or_else(PoisonError::into_inner);
        workspace.sync((&[anchor.path], &[]), &options, &mut tried, task)
    };
    let results = now.server.tasks.run(TITLE, ShowProgress::IfSlow, work).await?;
    let answer = answer(&now.editor, results).await;
    if answer.libraries.iter().any(|one| one.error.is_some() || !one.read.is_empty()) {
        answer.show(&now.editor).await;
    }
    Ok(())
}

fn options(
    workspace: &Workspace,
    anchor: &Anchor,
    libraries: Option<Vec<String>>,
    sync_request: Option<SyncRequest>,
) -> Result<SyncOptions> {
    let extent = SyncExtent::Named;
    if let Some(request) = sync_request {
        return Ok(SyncOptions { extent, named: vec![request], wants_history: false });
    }
    let Some(libraries) = libraries else { return Ok(SyncOptions::default()) };
    let pins = workspace.scope_of(anchor).sync_requests(true);
    let pin_of = |name: &String| {
        let name = normalize_name(name);
        let pin = pins.iter().find(|pin| pin.name.as_ref() == name).cloned();
        pin.ok_or_else(|| failure(format!("This project pins no release of {name}.")))
    };
    let named = libraries.iter().map(pin_of).collect::<Result<_>>()?;
    Ok(SyncOptions { extent, named, wants_history: true })
}

async fn answer(editor: &Editor, results: SyncResults) -> SyncAnswer {
    let (mut libraries, mut read, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for (request, synced) in results {
        let mut report = SyncReport::new(&request, &synced);
        for note in synced.notes {
            editor.client.log_message(MessageType::Info, note).await;
        }
        if let Some(error) = &mut report.error {
            *error = without_links(error);
            failures.push(format!(
                "Cannot sync {}: {}.",
                request.pin(),
                error.trim_end_matches('.')
            ));
        }
        if !report.read.is_empty() {
            let versions = BTreeSet::from_iter(&report.read).into_iter().map(Version::to_string);
            read.push(format!("{} {}", report.name, Vec::from_iter(versions).join(", ")));
        }
        libraries.push(report);
    }
    let mut sentences = shortened(failures, NAMED);
    if !read.is_empty() {
        sentences.insert(0, format!("Read {}.", shortened(read, NAMED).join("; ")));
    }
    let message = if !sentences.is_empty() {
        sentences.join(" ")
    } else if libraries.is_empty() {
        "The code imports no pinned library, so there is nothing to sync.".to_owned()
    } else {
        "Every pinned release was known already.".to_owned()
    };
    SyncAnswer { message, libraries }
}

impl SyncAnswer {
    async fn show(&self, editor: &Editor) {
        let has_failed = self.libraries.iter().any(|one| one.error.is_some());
        let kind = if has_failed { MessageType::Warning } else { MessageType::Info };
        editor.show(kind, &self.message).await;
    }
}
