//! Checks the files of the workspace folders that are not open.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tower_lsp_server::jsonrpc::Result;

use super::convert;
use super::delivery::{ByUri, by_uri};
use super::documents::Documents;
use super::events::Event;
use super::snapshot::Snapshot;
use super::task::{self, Shown, Task};
use crate::source::Columns;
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
        forks.push((anchor.path.clone(), now.fork(&anchor).await?.with_cached_results()));
    }
    let forks: Arc<[(_, Workspace)]> = forks.into();
    let (own, folders, columns) = (forks.clone(), now.folders.clone(), now.open.columns);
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
        marks(all, columns)
    };
    let found = task::run(&now.editor, "Checking the workspace", Shown::IfSlow, check).await?;
    now.editor.events.send(Event::Surveyed(found));
    loop {
        sleep(DISK_INTERVAL).await;
        let own = forks.clone();
        let look =
            move |_: &Task| own.iter().flat_map(|(_, fork)| fork.changes_on_disk()).collect();
        let changed: Vec<_> = task::run(&now.editor, "", Shown::Never, look).await?;
        if !changed.is_empty() {
            now.editor.events.send(Event::DiskChanged(changed));
            return Ok(());
        }
    }
}

/// A notebook on disk has no URIs for its cells, so its marks go on the file and name their cell.
fn marks(found: Vec<Diagnostic>, columns: Columns) -> ByUri {
    let nothing_open = Documents::new(columns, None);
    by_uri(found.into_iter().filter_map(|mut one| {
        if let Some(cell) = one.place.location(columns).cell {
            one.message = format!("cell {cell}: {}", one.message);
        }
        convert::diagnostic(&nothing_open, one)
    }))
}
