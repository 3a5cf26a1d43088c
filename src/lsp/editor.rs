//! What the editor can do, and what the server offers it in return.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};
use tower_lsp_server::jsonrpc::{Error, Result};

use super::events::{Event, Events, Question};
use super::forecasts::Forecasts;
use super::settings::SECTION;
use super::snapshot::Snapshot;
use super::task::Tasks;
use super::{actions, commands, convert, markdown, system};
use crate::source::{Columns, normalize};

pub(super) struct Editor {
    pub(super) client: Client,
    pub(super) columns: Columns,
    /// Whether it asks for the diagnostics of open files, so that they are not pushed.
    pub(super) pulls: bool,
    pub(super) can_refresh: bool,
    pub(super) refreshes_lenses: bool,
    pub(super) shows_progress: bool,
    pub(super) shows_documents: bool,
    pub(super) shows_disabled_actions: bool,
    /// Whether an edit may name the version of the text that it is for.
    pub(super) takes_versioned_edits: bool,
    pub(super) refuses_edits: bool,
    pub(super) hover_format: markdown::Format,
    pub(super) documentation_format: markdown::Format,
    /// Whether a completion says that it is deprecated with a flag, which is older than tags.
    pub(super) flags_deprecated: bool,
    /// Its id, unless the server cannot see it, as from inside a container.
    process: Option<i32>,
    pub(super) tasks: Tasks,
    pub(super) forecasts: Forecasts,
    offers_pull: bool,
    gives_settings: bool,
    pub(super) events: Events,
}

impl Editor {
    /// `params` are those of `initialize`.
    pub(super) fn new(client: Client, events: Events, params: &Value) -> Self {
        let can = &params["capabilities"];
        let encodings = can["general"]["positionEncodings"].as_array();
        let counts_bytes = encodings.is_some_and(|all| all.contains(&json!("utf-8")));
        let can_refresh = can["workspace"]["diagnostics"]["refreshSupport"] == true;
        // Neovim 0.11 pulls only after an edit to the same buffer, so it would miss a changed pin.
        let offers_pull = can_refresh || params["clientInfo"]["name"] != "Neovim";
        let process = params["processId"].as_i64().and_then(|id| id.try_into().ok());
        let item = &can["textDocument"]["completion"]["completionItem"];
        Self {
            client,
            columns: if counts_bytes { Columns::Bytes } else { Columns::Utf16 },
            pulls: offers_pull && can["textDocument"]["diagnostic"].is_object(),
            can_refresh,
            refreshes_lenses: can["workspace"]["codeLens"]["refreshSupport"] == true,
            shows_progress: can["window"]["workDoneProgress"] == true,
            shows_documents: can["window"]["showDocument"]["support"] == true,
            shows_disabled_actions: can["textDocument"]["codeAction"]["disabledSupport"] == true,
            takes_versioned_edits: can["workspace"]["workspaceEdit"]["documentChanges"] == true,
            refuses_edits: can["workspace"]["applyEdit"] == false,
            hover_format: markdown::Format::among(&can["textDocument"]["hover"]["contentFormat"]),
            documentation_format: markdown::Format::among(&item["documentationFormat"]),
            flags_deprecated: item["deprecatedSupport"] == true && item["tagSupport"].is_null(),
            process: process.filter(|id| system::is_running(*id)),
            tasks: Tasks::default(),
            forecasts: Forecasts::default(),
            offers_pull,
            gives_settings: can["workspace"]["configuration"] == true,
            events,
        }
    }

    pub(super) fn server_capabilities(&self) -> Value {
        let pull = json!({
            "identifier": "versicode", "interFileDependencies": true,
            "workspaceDiagnostics": false,
        });
        json!({
            "positionEncoding": if self.columns == Columns::Bytes { "utf-8" } else { "utf-16" },
            "textDocumentSync": {
                "openClose": true, "save": true,
                "change": lsp::TextDocumentSyncKind::Incremental,
            },
            "notebookDocumentSync": {
                "notebookSelector": [{"cells": [{"language": "python"}]}], "save": true,
            },
            "hoverProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "codeLensProvider": {},
            "codeActionProvider": {"codeActionKinds": actions::KINDS},
            "executeCommandProvider": {
                "commands": commands::ALL, "workDoneProgress": self.shows_progress,
            },
            "diagnosticProvider": self.offers_pull.then_some(pull),
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        })
    }

    pub(super) fn is_gone(&self) -> bool {
        self.process.is_some_and(|id| !system::is_running(id))
    }

    pub(super) async fn show(&self, kind: lsp::MessageType, message: &str) {
        self.client.show_message(kind, markdown::without_links(message)).await;
    }

    /// Its state as it is now.
    pub(super) async fn snapshot(&self) -> Result<Snapshot> {
        let (reply, answer) = oneshot::channel();
        self.events.send(Event::SnapshotWanted(reply));
        answer.await.map_err(|_| Error::internal_error())
    }

    /// The diagnostics for the text as it is now.
    pub(super) async fn diagnostics(
        &self,
        uri: Uri,
        is_pull: bool,
    ) -> Result<Vec<lsp::Diagnostic>> {
        let (reply, answer) = oneshot::channel();
        self.events.send(Event::Asked(Question { uri, is_pull, reply }));
        answer.await.map_err(|_| Error::internal_error())
    }

    /// Nothing waits for the answer, so an editor that gives none holds nothing up.
    pub(super) fn fetch_settings(self: &Arc<Self>) {
        let editor = self.clone();
        let item = lsp::ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        let fetch = async move {
            let answers = editor.client.configuration(vec![item]).await.unwrap_or_default();
            answers
                .into_iter()
                .for_each(|settings| editor.events.send(Event::Configured(settings)));
        };
        if self.gives_settings {
            tokio::spawn(fetch);
        }
    }
}

/// The workspace folders in the parameters of `initialize`.
pub(super) fn folders(params: &Value) -> Vec<PathBuf> {
    let listed = params["workspaceFolders"].as_array().filter(|folders| !folders.is_empty());
    let uris = match listed {
        Some(folders) => folders.iter().map(|folder| &folder["uri"]).collect(),
        None if params["rootUri"].is_null() => {
            let path = params["rootPath"].as_str().map(PathBuf::from);
            return Vec::from_iter(
                path.filter(|path| path.is_absolute()).as_deref().map(normalize),
            );
        }
        None => vec![&params["rootUri"]],
    };
    uris.into_iter().filter_map(|uri| convert::path(&uri.as_str()?.parse().ok()?)).collect()
}
