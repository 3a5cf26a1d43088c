//! The protocol's methods. Each forwards its message before any `await`, which keeps their order.

use std::sync::{Arc, OnceLock};

use serde_json::json;
use tower_lsp_server::gen_lsp_types as lsp;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::{Client, LanguageServer};

use super::convert::{self, typed};
use super::editor::{self, Editor};
use super::events::{Event, Events};
use super::settings::SECTION;
use super::snapshot::Snapshot;
use super::{actions, commands, completion, hover, lenses};

pub(super) struct Handlers {
    pub(super) client: Client,
    pub(super) events: Events,
    pub(super) editor: OnceLock<Arc<Editor>>,
}

impl Handlers {
    fn editor(&self) -> Result<&Arc<Editor>> {
        self.editor.get().ok_or_else(Error::internal_error)
    }

    async fn snapshot(&self) -> Result<Snapshot> {
        self.editor()?.snapshot().await
    }

    pub(super) async fn cancel_progress(&self, params: lsp::WorkDoneProgressCancelParams) {
        self.editor.get().inspect(|editor| editor.tasks.cancel(&params.token));
    }
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        // Nearly every field is optional, and JSON reads them without a test at each level.
        let mut params = json!(params);
        let editor = Arc::new(Editor::new(self.client.clone(), self.events.clone(), &params));
        let settings = params["initializationOptions"].take();
        self.events.send(Event::Started(editor.clone(), editor::folders(&params), settings));
        typed(json!({
            "serverInfo": {"name": "versicode", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": self.editor.get_or_init(|| editor).server_capabilities(),
        }))
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        if let Some(editor) = self.editor.get() {
            editor.fetch_settings();
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        self.events.send(Event::Opened(params.text_document));
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        self.events.send(Event::Edited(params.text_document, params.content_changes));
    }

    async fn did_save(&self, params: lsp::DidSaveTextDocumentParams) {
        self.events.send(Event::Saved(params.text_document.uri));
    }

    async fn notebook_did_save(&self, params: lsp::DidSaveNotebookDocumentParams) {
        self.events.send(Event::Saved(params.notebook_document.uri));
    }

    async fn did_change_configuration(&self, params: lsp::DidChangeConfigurationParams) {
        match params.settings.get(SECTION) {
            Some(settings) => self.events.send(Event::Configured(settings.clone())),
            None => _ = self.editor.get().inspect(|editor| editor.fetch_settings()),
        }
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let [added, removed] = [params.event.added, params.event.removed]
            .map(|folders| folders.iter().filter_map(|one| convert::path(&one.uri)).collect());
        self.events.send(Event::FoldersChanged { added, removed });
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        typed(hover::at(&self.snapshot().await?, params.text_document_position_params).await?)
    }

    async fn completion(
        &self,
        params: lsp::CompletionParams,
    ) -> Result<Option<lsp::CompletionResponse>> {
        typed(completion::at(&self.snapshot().await?, params.text_document_position_params).await?)
    }

    async fn code_lens(&self, params: lsp::CodeLensParams) -> Result<Option<Vec<lsp::CodeLens>>> {
        typed(lenses::of(&self.snapshot().await?, &params.text_document.uri).await?)
    }

    async fn code_action(
        &self,
        params: lsp::CodeActionParams,
    ) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
        typed(actions::at(&self.snapshot().await?, params).await?)
    }

    async fn execute_command(
        &self,
        params: lsp::ExecuteCommandParams,
    ) -> Result<Option<lsp::LspAny>> {
        commands::run(&self.snapshot().await?, params).await.map(Some)
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.events.send(Event::Closed(params.text_document.uri));
    }

    async fn notebook_did_open(&self, params: lsp::DidOpenNotebookDocumentParams) {
        self.events
            .send(Event::NotebookOpened(params.notebook_document, params.cell_text_documents));
    }

    async fn notebook_did_change(&self, params: lsp::DidChangeNotebookDocumentParams) {
        if let Some(changes) = params.change.cells {
            self.events.send(Event::NotebookEdited(params.notebook_document.uri, changes));
        }
    }

    async fn notebook_did_close(&self, params: lsp::DidCloseNotebookDocumentParams) {
        self.events.send(Event::Closed(params.notebook_document.uri));
        for cell in params.cell_text_documents {
            self.events.send(Event::Closed(cell.uri));
        }
    }

    async fn did_change_watched_files(&self, params: lsp::DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| convert::path(&change.uri));
        self.events.send(Event::DiskChanged(paths.collect()));
    }

    async fn diagnostic(
        &self,
        params: lsp::DocumentDiagnosticParams,
    ) -> Result<lsp::DocumentDiagnosticReport> {
        let items = self.editor()?.diagnostics(params.text_document.uri, true).await?;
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
