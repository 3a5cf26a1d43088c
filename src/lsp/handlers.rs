//! The protocol's methods. Each forwards its message before any `await`, which keeps their order.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::gen_lsp_types as lsp;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::{Client, LanguageServer};

use super::session::{Event, Question};
use super::{convert, sync};
use crate::source::Columns;

/// The editor's setting. No file of a project can turn it on.
const AUTOMATIC_SYNC: &str = "autoSync";

/// What the editor said about itself.
pub(super) struct Editor {
    pub(super) client: Client,
    pub(super) columns: Columns,
    /// Whether it asks for the diagnostics of open files, so that they are not pushed.
    pub(super) pulls: bool,
    pub(super) can_refresh: bool,
    pub(super) shows_progress: bool,
    pub(super) syncs_automatically: bool,
    /// Its first workspace folder, whose pins apply to buffers without a file.
    pub(super) folder: Option<PathBuf>,
    /// A path that exists for as long as the editor runs, where the system has one.
    pub(super) process: Option<PathBuf>,
}

pub(super) struct Handlers {
    pub(super) client: Client,
    pub(super) events: mpsc::UnboundedSender<Event>,
    pub(super) is_shut_down: Arc<AtomicBool>,
}

impl Handlers {
    fn forward(&self, event: Event) {
        // The loop only ends together with the server.
        let _ = self.events.send(event);
    }

    /// The diagnostics for the text as it is now.
    async fn diagnostics(&self, uri: lsp::Uri, is_pull: bool) -> Result<Vec<lsp::Diagnostic>> {
        let (reply, answer) = oneshot::channel();
        self.forward(Event::Asked(Question { uri, is_pull, reply }));
        answer.await.map_err(|_| Error::internal_error())
    }
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        // Nearly every field is optional, and JSON reads them without a test at each level.
        let params = json!(params);
        let can = &params["capabilities"];
        let encodings = can["general"]["positionEncodings"].as_array();
        let (encoding, columns) = match encodings.is_some_and(|all| all.contains(&json!("utf-8"))) {
            true => ("utf-8", Columns::Bytes),
            false => ("utf-16", Columns::Utf16),
        };
        let can_refresh = can["workspace"]["diagnostics"]["refreshSupport"] == true;
        // Neovim 0.11 pulls only after an edit to the same buffer, so it would miss a changed pin.
        let offers_pull = can_refresh || params["clientInfo"]["name"] != "Neovim";
        let folder = params["workspaceFolders"][0]["uri"].as_str().or(params["rootUri"].as_str());
        let process =
            params["processId"].as_u64().map(|id| Path::new("/proc").join(id.to_string()));
        self.forward(Event::Started(Editor {
            client: self.client.clone(),
            columns,
            pulls: offers_pull && can["textDocument"]["diagnostic"].is_object(),
            can_refresh,
            shows_progress: can["window"]["workDoneProgress"] == true,
            syncs_automatically: params["initializationOptions"][AUTOMATIC_SYNC] == true,
            folder: folder.and_then(|uri| convert::path(&uri.parse().ok()?)),
            process: process.filter(|process| process.exists()),
        }));
        let pull = json!({
            "identifier": "versicode", "interFileDependencies": true,
            "workspaceDiagnostics": false,
        });
        let result = json!({
            "serverInfo": {"name": "versicode", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": {
                    "openClose": true, "save": true,
                    "change": lsp::TextDocumentSyncKind::Incremental,
                },
                "notebookDocumentSync": {
                    "notebookSelector": [{"cells": [{"language": "python"}]}], "save": true,
                },
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "executeCommandProvider": {"commands": [sync::COMMAND]},
                "diagnosticProvider": offers_pull.then_some(pull),
            },
        });
        serde_json::from_value(result).map_err(|_| Error::internal_error())
    }

    async fn shutdown(&self) -> Result<()> {
        self.is_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        self.forward(Event::Opened(params.text_document));
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        self.forward(Event::Edited(params.text_document, params.content_changes));
    }

    async fn did_save(&self, params: lsp::DidSaveTextDocumentParams) {
        self.forward(Event::Saved(params.text_document.uri));
    }

    async fn notebook_did_save(&self, params: lsp::DidSaveNotebookDocumentParams) {
        self.forward(Event::Saved(params.notebook_document.uri));
    }

    async fn did_change_configuration(&self, params: lsp::DidChangeConfigurationParams) {
        if let Some(is_on) = params.settings["versicode"][AUTOMATIC_SYNC].as_bool() {
            self.forward(Event::AutomaticSyncSet(is_on));
        }
    }

    async fn code_action(
        &self,
        params: lsp::CodeActionParams,
    ) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
        let lines = params.range.start.line..=params.range.end.line;
        let is_wanted =
            params.context.only.is_none_or(|only| only.contains(&lsp::CodeActionKind::QuickFix));
        let mut diagnostics = self.diagnostics(params.text_document.uri, false).await?;
        diagnostics.retain(|diagnostic| is_wanted && lines.contains(&diagnostic.range.start.line));
        serde_json::from_value(diagnostics.into_iter().filter_map(sync::action).collect())
            .map_err(|_| Error::internal_error())
    }

    async fn execute_command(
        &self,
        params: lsp::ExecuteCommandParams,
    ) -> Result<Option<lsp::LspAny>> {
        let params = json!(params);
        let need = serde_json::from_value(params["arguments"][0].clone())
            .ok()
            .filter(|_| params["command"] == sync::COMMAND);
        self.forward(Event::SyncAsked(
            need.ok_or(Error::invalid_params("run the command from its code action"))?,
        ));
        Ok(None)
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.forward(Event::Closed(params.text_document.uri));
    }

    async fn notebook_did_open(&self, params: lsp::DidOpenNotebookDocumentParams) {
        self.forward(Event::NotebookOpened(params.notebook_document, params.cell_text_documents));
    }

    async fn notebook_did_change(&self, params: lsp::DidChangeNotebookDocumentParams) {
        if let Some(changes) = params.change.cells {
            self.forward(Event::NotebookEdited(params.notebook_document.uri, changes));
        }
    }

    async fn notebook_did_close(&self, params: lsp::DidCloseNotebookDocumentParams) {
        self.forward(Event::Closed(params.notebook_document.uri));
    }

    async fn did_change_watched_files(&self, params: lsp::DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| convert::path(&change.uri));
        self.forward(Event::DiskChanged(paths.collect()));
    }

    async fn diagnostic(
        &self,
        params: lsp::DocumentDiagnosticParams,
    ) -> Result<lsp::DocumentDiagnosticReport> {
        let items = self.diagnostics(params.text_document.uri, true).await?;
        let report = lsp::RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: lsp::FullDocumentDiagnosticReport {
                result_id: None,
                items,
            },
        };
        Ok(report.into())
    }
}
