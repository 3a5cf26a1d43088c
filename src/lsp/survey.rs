//! Checks the files of the workspace folders that are not open.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::convert;
use super::documents::Documents;
use super::session::Event;
use super::snapshot::Snapshot;
use super::task::{self, Shown, Task};
use crate::workspace::insight::Anchor;
use crate::workspace::{Diagnostic, Workspace};

/// Every file of the workspace is looked at this often, since many editors cannot watch files.
const DISK_INTERVAL: Duration = Duration::from_secs(2);

/// Reports once, and then waits for a change on disk, which makes the session start it again.
pub(super) async fn run(mut now: Snapshot) -> Result<()> {
    // These marks show when a file is closed, and then its unsaved code is gone.
    let pin_files = now.open.uris().filter(|uri| !now.open.is_code(uri));
    now.texts = pin_files.filter_map(|uri| now.open.snapshot(uri)).collect();
    let mut forks = Vec::new();
    for folder in &now.folders {
        let anchor = Anchor { path: folder.clone(), code: None };
        forks.push((anchor.path.clone(), now.fork(&anchor).await?));
    }
    let forks: Arc<[(_, Workspace)]> = forks.into();
    let (own, folders) = (forks.clone(), now.folders.clone());
    let check = move |task: &Task| {
        let mut all = Vec::new();
        for (folder, workspace) in own.iter() {
            let found = workspace.check_folder(folder, &|done, all| task.count_files(done, all));
            // A workspace folder inside this one may have another environment.
            let inner =
                || folders.iter().filter(|other| *other != folder && other.starts_with(folder));
            let is_own =
                |one: &Diagnostic| !inner().any(|other| one.place.path().starts_with(other));
            all.extend(found.into_iter().filter(is_own));
        }
        all
    };
    let found = task::run(&now.editor, "Checking the workspace", Shown::IfSlow, check).await?;
    now.editor.tell_session(Event::Surveyed(found));
    loop {
        sleep(DISK_INTERVAL).await;
        let own = forks.clone();
        let look =
            move |_: &Task| own.iter().flat_map(|(_, fork)| fork.changes_on_disk()).collect();
        let changed: Vec<_> = task::run(&now.editor, "", Shown::Never, look).await?;
        if !changed.is_empty() {
            now.editor.tell_session(Event::DiskChanged(changed));
            return Ok(());
        }
    }
}

/// A notebook on disk has no URIs for its cells, so its marks go on the file and name their cell.
pub(super) fn marks(
    open: &Documents,
    found: Vec<Diagnostic>,
) -> impl Iterator<Item = (Uri, lsp::Diagnostic)> {
    found.into_iter().filter_map(|mut one| {
        let path = one.place.path().to_owned();
        if let Some(cell) = one.place.location(open.columns).cell {
            one.message = format!("cell {cell}: {}", one.message);
        }
        Some((open.uri_of(&path, None)?, convert::diagnostic(open, one)?.1))
    })
}
