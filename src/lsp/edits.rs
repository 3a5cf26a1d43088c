//! From patches to the editor's edits.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::Uri;

use super::convert;
use super::snapshot::Snapshot;
use crate::source::{Document, Patch};
use crate::workspace::migration::Migration;

/// `None` if it would change nothing. Every notebook among the documents must be open.
pub(super) fn workspace_edit<'a>(
    now: &Snapshot,
    changes: impl IntoIterator<Item = (&'a Arc<Document>, &'a Patch)>,
) -> Option<Value> {
    let mut by_uri: BTreeMap<Uri, Vec<Value>> = BTreeMap::new();
    for (document, patch) in changes {
        for edit in patch.edits() {
            // A part of a fix would break the code.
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
