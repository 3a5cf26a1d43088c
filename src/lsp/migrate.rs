//! The command that moves a project's code and pins to other releases, as one edit.

use std::collections::BTreeSet;
use std::fs;
use std::path::MAIN_SEPARATOR;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use similar::TextDiff;
use tower_lsp_server::gen_lsp_types::{self as lsp, MessageType, ProgressToken, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::convert::{failure, typed};
use super::markdown::without_links;
use super::snapshot::Snapshot;
use super::task::{self, Shown, Task};
use super::{edits, impact};
use crate::migrate::Applicability;
use crate::pins::Requirement;
use crate::source::{Document, Files, Patch};
use crate::wording::counted;
use crate::workspace::insight::Anchor;
use crate::workspace::migration::{Goal, Migration, check_targets};
use crate::workspace::{Workspace, is_code};

const APPLY: &str = "Migrate";
const APPLY_UNSAFE: &str = "Migrate with unsafe fixes";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Arguments {
    uri: Option<Uri>,
    to: Vec<String>,
    #[serde(default)]
    unsafe_fixes: bool,
    #[serde(default)]
    apply: bool,
    #[serde(default)]
    interactive: bool,
}

pub(super) async fn run(
    now: &Snapshot,
    arguments: Arguments,
    token: Option<ProgressToken>,
) -> Result<Value> {
    let (anchor, pins) = (now.anchor(arguments.uri.as_ref())?, targets(&arguments.to)?);
    if now.editor.refuses_edits && (arguments.apply || arguments.interactive) {
        return Err(failure("This editor takes no edits from a server; run `versicode migrate`."));
    }
    let goal = Vec::from_iter(pins.iter().map(Requirement::to_string)).join(", ");
    let least = if arguments.unsafe_fixes { Applicability::Unsafe } else { Applicability::Safe };
    let mut migration = plan(now, &anchor, &pins, least, token).await?;
    let mut applies = arguments.apply;
    if arguments.interactive {
        let choice = confirm(now, &goal, &migration).await?;
        applies = choice.is_some();
        if choice.as_deref() == Some(APPLY_UNSAFE) {
            migration = plan(now, &anchor, &pins, Applicability::Unsafe, None).await?;
        }
    }
    // The user may have typed meanwhile, or opened one of the files.
    let now = &now.editor.snapshot().await?;
    if let Some(path) = migration.changes.iter().find(|(_, (one, _))| has_changed(now, one)) {
        return Err(failure(format!("{} changed meanwhile; migrate again.", now.show(path.0))));
    }
    let edit = edits::of_migration(now, &migration);
    let is_applied = applies && edit.is_some();
    if is_applied {
        let params = typed(json!({"label": format!("Migrate to {goal}"), "edit": edit}))?;
        let answer = now.editor.client.send_request::<lsp::ApplyWorkspaceEditRequest>(params).await;
        let refusal = |reason| failure(format!("The editor did not apply the migration: {reason}"));
        let answer = answer.map_err(|error| refusal(error.message.into_owned()))?;
        if !answer.applied {
            return Err(refusal(answer.failure_reason.unwrap_or("it gave no reason".to_owned())));
        }
    }
    let message = summary(&goal, &migration, is_applied);
    let left = Vec::from_iter(migration.left.iter().map(|left| left.diagnostic.clone()));
    if arguments.interactive && is_applied {
        impact::show_list(now, "left", &with_notes(&message, &migration), &left).await;
    }
    Ok(json!({
        "message": message,
        "edit": edit,
        "diff": String::from_iter(migration.changes.values().map(|(one, patch)| diff(now, one, patch))),
        "applied": is_applied,
        "left": impact::findings(now, &left),
        "notes": migration.notes,
        "unsafeFixes": migration.held_back(),
    }))
}

fn targets(texts: &[String]) -> Result<Vec<Requirement>> {
    let parse = |text: &String| text.parse().map_err(|cause| failure(format!("`{text}`: {cause}")));
    let pins: Vec<Requirement> = texts.iter().map(parse).collect::<Result<_>>()?;
    check_targets(&pins).map_err(|cause| failure(format!("{cause}.")))?;
    Ok(pins)
}

async fn plan(
    now: &Snapshot,
    anchor: &Anchor,
    pins: &[Requirement],
    least: Applicability,
    token: Option<ProgressToken>,
) -> Result<Migration> {
    let workspace = now.fork(anchor).await?;
    let (editor, now, anchor, pins) = (&now.editor, now.clone(), anchor.clone(), pins.to_vec());
    let work =
        move |task: &Task| {
            let scope = workspace.scope_of(&anchor);
            if let Some(error) = scope.configuration_errors().first() {
                return Err(failure(format!("{}: {}", error.place, error.message)));
            }
            let (documents, mut notes) = documents(&now, &workspace, &anchor, &pins);
            let goes_on = &|document: &Document| {
                let done = documents.partition_point(|other| other.path() < document.path());
                task.count_files(done, documents.len())
            };
            let mut migration =
                workspace.migrate(&documents, &[scope], &Goal { pins: &pins, least, goes_on });
            let unknown = pins.iter().filter(|pin| workspace.known(&pin.name).history.is_none());
            notes.extend(unknown.map(|pin| {
                format!("there is no data for {}, so no code is changed for it", pin.name)
            }));
            notes.extend(
                migration
                    .failures
                    .iter()
                    .map(|(path, error)| format!("skipped {}: {error}", now.show(path))),
            );
            migration.notes.extend(notes);
            drop_unreachable(&now, &mut migration);
            migration.notes.iter_mut().for_each(|note| *note = without_links(note));
            Ok(migration)
        };
    task::run(editor, "Migrating", Shown::AtOnce(token), work).await?
}

/// The code that runs under the pins which move, by path, and a note for each unreadable file.
fn documents(
    now: &Snapshot,
    workspace: &Workspace,
    anchor: &Anchor,
    pins: &[Requirement],
) -> (Vec<Arc<Document>>, Vec<String>) {
    let own = workspace.scope_of(anchor);
    let (mut documents, mut notes) = (Vec::new(), Vec::new());
    for path in workspace.code_around(anchor, &now.texts) {
        match workspace.read_code(&path) {
            Ok(document) => {
                let scope = workspace.document_scope(&document);
                let moves = pins.iter().any(|pin| scope.shares_pin(&own, &pin.name));
                documents.extend(moves.then_some(document));
            }
            Err(error) => notes.push(format!("skipped {}: {error}", now.show(&path))),
        }
    }
    (documents, notes)
}

/// Drops the changes to notebooks whose cells the editor does not have, and to a file's other names.
fn drop_unreachable(now: &Snapshot, Migration { changes, notes, .. }: &mut Migration) {
    let is_open = |path: &_| now.open.uri_if_open(path).is_some();
    let open = changes.keys().filter(|path| is_open(path));
    let mut files = BTreeSet::from_iter(open.filter_map(|path| fs::canonicalize(path).ok()));
    changes.retain(|path, (document, _)| {
        if document.is_notebook() && !is_open(path) {
            notes.push(format!(
                "{} needs changes too; open it before you migrate, or run `versicode migrate`",
                now.show(path)
            ));
            return false;
        }
        is_open(path) || files.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone()))
    });
}

fn has_changed(now: &Snapshot, document: &Document) -> bool {
    let (files, path) = (Files::default().with_unsaved(now.texts.iter().cloned()), document.path());
    let current = if is_code(path) { files.code(path) } else { files.text(path) };
    !current.is_ok_and(|current| current.text() == document.text())
}

/// The title of the button that the user chose.
async fn confirm(now: &Snapshot, goal: &str, migration: &Migration) -> Result<Option<String>> {
    let (client, message) =
        (&now.editor.client, with_notes(&summary(goal, migration, false), migration));
    let choices = [(APPLY, migration.changes.len()), (APPLY_UNSAFE, migration.held_back())];
    let choices = choices.iter().filter(|(_, effects)| *effects > 0);
    let buttons: Vec<_> = typed(choices.map(|(title, _)| json!({"title": title})).collect())?;
    if buttons.is_empty() {
        client.show_message(MessageType::Info, message).await;
        return Ok(None);
    }
    let chosen = client.show_message_request(MessageType::Info, message, Some(buttons)).await?;
    Ok(chosen.map(|button| button.title))
}

fn summary(goal: &str, migration: &Migration, is_applied: bool) -> String {
    let (changes, leaves) = if is_applied { ("changed", "left") } else { ("changes", "leaves") };
    let files = counted(migration.changes.len(), "file");
    let left = counted(migration.left.len(), "finding");
    let more = match migration.held_back() {
        0 => String::new(),
        count => format!(" Unsafe fixes would fix {count} more."),
    };
    format!("Migrating to {goal} {changes} {files} and {leaves} {left}.{more}")
}

fn with_notes(message: &str, migration: &Migration) -> String {
    migration.notes.iter().fold(message.to_owned(), |all, note| format!("{all} Note: {note}."))
}

fn diff(now: &Snapshot, document: &Document, patch: &Patch) -> String {
    let path = now.show(document.path()).replace(MAIN_SEPARATOR, "/");
    let new = patch.apply(document.text());
    let diff = TextDiff::from_lines(document.text(), &new);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
