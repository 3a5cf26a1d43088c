//! The protocol's methods. Each forwards its message before any `await`, which keeps their order.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::gen_lsp_types as lsp;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::{Client, LanguageServer};

use super::convert;
use super::session::Event;
use crate::source::Columns;

/// What the editor said about itself.
pub(super) struct Editor {
    pub(super) client: Client,
    pub(super) columns: Columns,
    /// Whether it asks for the diagnostics of open files, so that they are not pushed.
    pub(super) pulls: bool,
    pub(super) can_refresh: bool,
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
                    "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true,
                },
                "notebookDocumentSync": {"notebookSelector": [{"cells": [{"language": "python"}]}]},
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

    async fn did_save(&self, _: lsp::DidSaveTextDocumentParams) {
        self.forward(Event::DiskChanged(Vec::new()));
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
        let (reply, answer) = oneshot::channel();
        self.forward(Event::Pulled(params.text_document.uri, reply));
        let items = answer.await.map_err(|_| Error::internal_error())?;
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
