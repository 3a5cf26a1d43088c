//! The editor at the other end, and what it can do.

use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types as lsp;

use super::markup::MarkupFormat;
use crate::lsp::errors::{in_editor_terms, without_links};
use crate::lsp::system;
use crate::source::Columns;

pub(crate) struct Editor {
    pub(crate) client: Client,
    pub(crate) columns: Columns,
    /// Whether the editor pulls the diagnostics of open files, so that they are not pushed.
    pub(crate) pulls: bool,
    pub(crate) can_refresh: bool,
    pub(crate) refreshes_lenses: bool,
    pub(crate) shows_progress: bool,
    pub(crate) shows_documents: bool,
    /// Whether a message may have buttons.
    pub(crate) asks_questions: bool,
    pub(crate) shows_disabled_actions: bool,
    /// Whether an edit may name the version of the text that it is for.
    pub(crate) takes_versioned_edits: bool,
    pub(crate) refuses_edits: bool,
    pub(crate) hover_format: MarkupFormat,
    pub(crate) documentation_format: MarkupFormat,
    /// Whether a completion says that it is deprecated with a flag, which is older than tags.
    pub(crate) flags_deprecated: bool,
    /// The editor's process id, unless the server cannot see that process, as in a container.
    process: Option<i32>,
    /// Whether the server offers to answer requests for diagnostics.
    pub(crate) offers_pull: bool,
    pub(crate) gives_settings: bool,
}

impl Editor {
    pub(crate) fn new(client: Client, params: &lsp::InitializeParams) -> Self {
        let can = params.capabilities.clone();
        let (workspace, window) =
            (can.workspace.unwrap_or_default(), can.window.unwrap_or_default());
        let document = can.text_document.unwrap_or_default();
        let item = document.completion.and_then(|one| one.completion_item).unwrap_or_default();
        let hover_formats = document.hover.and_then(|hover| hover.content_format);
        let encodings = can.general.and_then(|general| general.position_encodings);
        let counts_bytes =
            encodings.is_some_and(|all| all.contains(&lsp::PositionEncodingKind::UTF8));
        let can_refresh = workspace.diagnostics.and_then(|one| one.refresh_support) == Some(true);
        // Neovim 0.11 pulls only after an edit to the same buffer, so it would miss a changed pin.
        let is_neovim = params.client_info.as_ref().is_some_and(|info| info.name == "Neovim");
        let offers_pull = can_refresh || !is_neovim;
        Self {
            client,
            columns: if counts_bytes { Columns::Bytes } else { Columns::Utf16 },
            pulls: offers_pull && document.diagnostic.is_some(),
            can_refresh,
            refreshes_lenses: workspace.code_lens.and_then(|one| one.refresh_support) == Some(true),
            shows_progress: window.work_done_progress == Some(true),
            shows_documents: window.show_document.is_some_and(|one| one.support),
            asks_questions: window.show_message.is_some(),
            shows_disabled_actions: document.code_action.and_then(|one| one.disabled_support)
                == Some(true),
            takes_versioned_edits: workspace.workspace_edit.and_then(|one| one.document_changes)
                == Some(true),
            refuses_edits: workspace.apply_edit == Some(false),
            hover_format: MarkupFormat::among(hover_formats.as_deref()),
            documentation_format: MarkupFormat::among(item.documentation_format.as_deref()),
            flags_deprecated: item.deprecated_support == Some(true) && item.tag_support.is_none(),
            process: params.process_id.filter(|id| system::is_running(*id)),
            offers_pull,
            gives_settings: workspace.configuration == Some(true),
        }
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.process.is_some_and(|id| !system::is_running(id))
    }

    pub(crate) async fn show(&self, kind: lsp::MessageType, message: &str) {
        self.client.show_message(kind, without_links(&in_editor_terms(message))).await;
    }
}
