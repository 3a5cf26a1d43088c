//! From patches to the editor's edits.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use tower_lsp_server::gen_lsp_types::{
    self as lsp, ApplyWorkspaceEditRequest, TextEdit, Uri, WorkspaceEdit,
};
use tower_lsp_server::jsonrpc::Result;

use super::diagnostics;
use crate::lsp::errors::failure;
use crate::lsp::state::snapshot::Snapshot;
use crate::source::{Document, Files, Patch, json_patch};
use crate::workspace::migration::Migration;

pub(crate) type FileEdit = (Arc<Document>, Patch);

/// The edit for these patches. `None` if it would change nothing, or if a part cannot be made.
pub(crate) fn workspace_edit<'a>(
    now: &Snapshot,
    changes: impl IntoIterator<Item = (&'a Arc<Document>, &'a Patch)>,
) -> Option<WorkspaceEdit> {
    let mut by_uri: BTreeMap<Uri, Vec<TextEdit>> = BTreeMap::new();
    for (document, patch) in changes {
        // Half of a fix would break the code, so one failure drops the whole edit.
        let (document, patch) = as_the_editor_has_it(now, document, patch)?;
        for edit in patch.edits() {
            let location = diagnostics::location(&now.open, &document.place(edit.range))?;
            let edit = TextEdit { range: location.range, new_text: edit.text.clone() };
            by_uri.entry(location.uri).or_default().push(edit);
        }
    }
    if by_uri.is_empty() {
        return None;
    }
    if !now.editor.takes_versioned_edits {
        return Some(WorkspaceEdit {
            changes: Some(by_uri.into_iter().collect()),
            ..WorkspaceEdit::default()
        });
    }
    let versioned = |(uri, edits): (Uri, Vec<TextEdit>)| {
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
            version: now.open.version(&uri),
            text_document_identifier: lsp::TextDocumentIdentifier { uri },
        };
        lsp::TextDocumentEdit { text_document, edits: edits.into_iter().map(Into::into).collect() }
            .into()
    };
    Some(WorkspaceEdit {
        document_changes: Some(by_uri.into_iter().map(versioned).collect()),
        ..WorkspaceEdit::default()
    })
}

pub(crate) fn of_migration(now: &Snapshot, migration: &Migration) -> Option<WorkspaceEdit> {
    workspace_edit(now, migration.changes.values().map(|(document, patch)| (document, patch)))
}

/// The edit for changes that took a while to plan. `advice` is for a file that has changed since.
pub(crate) fn of_unchanged(
    now: &Snapshot,
    changes: &[FileEdit],
    advice: &str,
) -> Result<Option<WorkspaceEdit>> {
    for (document, patch) in changes {
        let name = now.show(document.path());
        if !now.read(document.path()).is_ok_and(|current| current.text() == document.text()) {
            return Err(failure(format!("{name} changed meanwhile; {advice}.")));
        }
        if as_the_editor_has_it(now, document, patch).is_none() {
            return Err(failure(format!(
                "{name} cannot be edited as JSON; open it as a notebook."
            )));
        }
    }
    Ok(workspace_edit(now, changes.iter().map(|(document, patch)| (document, patch))))
}

/// Asks the editor to apply `edit`, which was made from `changes`.
pub(crate) async fn apply(
    now: &Snapshot,
    label: &str,
    changes: &[FileEdit],
    edit: &WorkspaceEdit,
) -> Result<()> {
    // An editor would take the whole edit, and then save only a part of it.
    for (document, _) in changes {
        if fs::metadata(document.path()).is_ok_and(|file| file.permissions().readonly()) {
            let name = now.show(document.path());
            return Err(failure(format!("Nothing is changed: {name} is read-only.")));
        }
    }
    let params = lsp::ApplyWorkspaceEditParams {
        label: Some(label.to_owned()),
        edit: edit.clone(),
        metadata: None,
    };
    let answer = now.editor.client.send_request::<ApplyWorkspaceEditRequest>(params).await;
    let refusal = |reason| failure(format!("The editor did not apply the edit: {reason}"));
    let answer = answer.map_err(|error| refusal(error.message.into_owned()))?;
    if !answer.applied {
        return Err(refusal(answer.failure_reason.unwrap_or("it gave no reason".to_owned())));
    }
    Ok(())
}

/// Only an open notebook has cells that an edit can name. Any other is edited as JSON.
fn as_the_editor_has_it(
    now: &Snapshot,
    document: &Arc<Document>,
    patch: &Patch,
) -> Option<FileEdit> {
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
