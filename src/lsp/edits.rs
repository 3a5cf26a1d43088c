//! From patches to the editor's edits.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{ApplyWorkspaceEditRequest, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::convert::{self, failure, typed};
use super::snapshot::Snapshot;
use crate::source::{Document, Files, Patch, json_patch};
use crate::workspace::migration::Migration;

pub(super) type Change = (Arc<Document>, Patch);

/// `None` if it would change nothing, or if a part cannot be made.
pub(super) fn workspace_edit<'a>(
    now: &Snapshot,
    changes: impl IntoIterator<Item = (&'a Arc<Document>, &'a Patch)>,
) -> Option<Value> {
    let mut by_uri: BTreeMap<Uri, Vec<Value>> = BTreeMap::new();
    for (document, patch) in changes {
        // A part of a fix would break the code.
        let (document, patch) = as_the_editor_has_it(now, document, patch)?;
        for edit in patch.edits() {
            let location = convert::location(&now.open, &document.place(edit.range))?;
            let edit = json!({"range": location.range, "newText": edit.text});
            by_uri.entry(location.uri).or_default().push(edit);
        }
    }
    let versioned = |(uri, edits): (&Uri, &Vec<Value>)| json!({"textDocument": {"uri": uri, "version": now.open.version(uri)}, "edits": edits});
    (!by_uri.is_empty()).then(|| match now.editor.takes_versioned_edits {
        true => json!({"documentChanges": Vec::from_iter(by_uri.iter().map(versioned))}),
        false => json!({"changes": by_uri}),
    })
}

pub(super) fn of_migration(now: &Snapshot, migration: &Migration) -> Option<Value> {
    workspace_edit(now, migration.changes.values().map(|(document, patch)| (document, patch)))
}

/// The edit for changes that took a while to plan. `advice` is for a file that has changed since.
pub(super) fn of_unchanged(
    now: &Snapshot,
    changes: &[Change],
    advice: &str,
) -> Result<Option<Value>> {
    for (document, patch) in changes {
        let name = now.show(document.path());
        if !now.read(document.path()).is_ok_and(|current| current.text() == document.text()) {
            return Err(failure(format!("{name} changed meanwhile; {advice}.")));
        }
        if as_the_editor_has_it(now, document, patch).is_none() {
            return Err(failure(format!(
                "{name} cannot be edited as JSON; open it as a notebook, or run `versicode migrate`."
            )));
        }
    }
    Ok(workspace_edit(now, changes.iter().map(|(document, patch)| (document, patch))))
}

/// Has the editor make the edit of these changes.
pub(super) async fn apply(
    now: &Snapshot,
    label: &str,
    changes: &[Change],
    edit: &Value,
) -> Result<()> {
    // An editor would take the whole edit, and then save only a part of it.
    for (document, _) in changes {
        if fs::metadata(document.path()).is_ok_and(|file| file.permissions().readonly()) {
            let name = now.show(document.path());
            return Err(failure(format!("Nothing is changed: {name} is read-only.")));
        }
    }
    let params = typed(json!({"label": label, "edit": edit}))?;
    let answer = now.editor.client.send_request::<ApplyWorkspaceEditRequest>(params).await;
    let refusal = |reason| failure(format!("The editor did not apply the edit: {reason}"));
    let answer = answer.map_err(|error| refusal(error.message.into_owned()))?;
    if !answer.applied {
        return Err(refusal(answer.failure_reason.unwrap_or("it gave no reason".to_owned())));
    }
    Ok(())
}

/// Only an open notebook has cells that an edit can name. Any other is edited as JSON.
fn as_the_editor_has_it(now: &Snapshot, document: &Arc<Document>, patch: &Patch) -> Option<Change> {
    let path = document.path();
    if !document.is_notebook() || now.open.has_cells(path) {
        return Some((document.clone(), patch.clone()));
    }
    let json = match now.open.uri_if_open(path) {
        Some(uri) => now.open.snapshot(uri)?,
        None => Files::default().text(path).ok()?,
    };
    if Files::code_from(path, json.text().as_bytes()).ok()?.text() != document.text() {
        return None;
    }
    let patch = json_patch(json.text(), document, patch)?;
    Some((json, patch))
}
