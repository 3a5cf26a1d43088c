//! Checks files that are not open: those in which a migration has left something, and on request
//! all of the workspace folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tower_lsp_server::jsonrpc::Result;

use super::delivery::{ByUri, by_uri};
use super::documents::Documents;
use super::events::Event;
use super::snapshot::Snapshot;
use super::task::{self, Shown, Task};
use crate::workspace::insight::Anchor;
use crate::workspace::{Diagnostic, Workspace};

/// Every file of the workspace is looked at this often, since many editors cannot watch files.
const DISK_INTERVAL: Duration = Duration::from_secs(2);

struct Survey {
    now: Snapshot,
    folders: Vec<(PathBuf, Workspace)>,
    /// The files with something left, in groups that have one environment.
    files: Vec<(Vec<PathBuf>, Workspace)>,
}

/// Reports once, and then waits for a change on disk, which makes the session start it again.
pub(super) async fn run(now: Snapshot) -> Result<()> {
    let survey = Arc::new(Survey::new(now).await?);
    let (editor, own) = (&survey.now.editor, survey.clone());
    let check = move |task: &Task| {
        let mut found = own.check_folders(task);
        let fixed = own.check_files(task, &mut found);
        Event::Surveyed(own.marks(found), fixed)
    };
    editor.events.send(task::run(editor, "Checking the workspace", Shown::IfSlow, check).await?);
    loop {
        sleep(DISK_INTERVAL).await;
        let own = survey.clone();
        let changed = task::run(editor, "", Shown::Never, move |_| own.changes_on_disk()).await?;
        if !changed.is_empty() {
            editor.events.send(Event::DiskChanged(changed));
            return Ok(());
        }
    }
}

impl Survey {
    async fn new(mut now: Snapshot) -> Result<Self> {
        // These marks show when a file is closed, and then its unsaved code is gone.
        let others = now.open.uris().filter(|uri| !now.open.is_code(uri));
        now.texts = others.filter_map(|uri| now.open.unsaved(uri)).collect();
        let anchor = |path: &PathBuf| Anchor { path: path.clone(), code: None };
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for folder in now.folders.iter().filter(|_| now.settings.checks_workspace) {
            folders.push((folder.clone(), now.fork(&anchor(folder)).await?.with_cached_results()));
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for path in now.left.paths() {
            groups.entry(now.settings.environment_of(path)).or_default().push(path.clone());
        }
        for paths in groups.into_values() {
            let workspace = now.fork(&anchor(&paths[0])).await?;
            files.push((paths, workspace));
        }
        Ok(Self { now, folders, files })
    }

    fn check_folders(&self, task: &Task) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for (folder, workspace) in &self.folders {
            let found = workspace.check_folder(folder, &|done, all| task.count_files(done, all));
            // A workspace folder inside this one may have another environment.
            let others = self.now.folders.iter().filter(|other| *other != folder);
            let inner = Vec::from_iter(others.filter(|other| other.starts_with(folder)));
            let is_own =
                |one: &Diagnostic| !inner.iter().any(|other| one.place.path().starts_with(other));
            all.extend(found.into_iter().filter(is_own));
        }
        all
    }

    /// Gives the files in which everything is fixed.
    fn check_files(&self, task: &Task, found: &mut Vec<Diagnostic>) -> BTreeSet<PathBuf> {
        let mut fixed = BTreeSet::new();
        for (paths, workspace) in &self.files {
            for path in paths.iter().take_while(|_| !task.is_cancelled()) {
                let left = self.now.left.in_file(workspace, path);
                if left.is_empty() && !self.now.left.is_suspended(workspace, path) {
                    fixed.insert(path.clone());
                }
                found.extend(left);
            }
        }
        fixed
    }

    fn changes_on_disk(&self) -> Vec<PathBuf> {
        let of_folders = self.folders.iter().map(|(_, workspace)| workspace);
        let of_files = self.files.iter().map(|(_, workspace)| workspace);
        of_folders.chain(of_files).flat_map(Workspace::changes_on_disk).collect()
    }

    /// A notebook on disk has no URIs for its cells, so its marks go on the file and name their cell.
    fn marks(&self, found: Vec<Diagnostic>) -> ByUri {
        let columns = self.now.open.columns;
        let nothing_open = Documents::new(columns, None);
        by_uri(found.into_iter().filter_map(|mut one| {
            if let Some(cell) = one.place.location(columns).cell {
                one.message = format!("cell {cell}: {}", one.message);
            }
            self.now.left.mark(&nothing_open, one)
        }))
    }
}
