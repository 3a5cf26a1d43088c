//! The errors that requests fail with, and how messages are made fit for an editor.

use std::sync::LazyLock;

use regex::Regex;
use tower_lsp_server::jsonrpc::{Error, ErrorCode};

const REQUEST_FAILED: i64 = -32803;

/// An error whose message is for the user.
pub(crate) fn failure(message: impl ToString) -> Error {
    let code = ErrorCode::ServerError(REQUEST_FAILED);
    Error {
        code,
        message: without_links(&in_editor_terms(&message.to_string())).into(),
        data: None,
    }
}

/// A notification is plain text, but VS Code makes links in it, and a link can run a command.
pub(crate) fn without_links(text: &str) -> String {
    text.replace("](", "] (")
}

/// Rewords advice to run a command, since an editor's extension puts no program on PATH.
pub(crate) fn in_editor_terms(text: &str) -> String {
    static REWORDINGS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let rewordings = [
            (r#"run `versicode db sync --pin "([^"]*)"`"#, "pin $1 and sync the libraries"),
            (r#"`versicode db sync --pin "([^"]*)"`"#, "syncing the libraries with the pin $1"),
            ("run `versicode db sync`", "sync the libraries"),
            ("`versicode db sync`", "syncing the libraries"),
            ("`versicode pins`", "the status"),
        ];
        rewordings.into_iter().filter_map(|(old, new)| Some((Regex::new(old).ok()?, new))).collect()
    });
    if !text.contains("`versicode ") {
        return text.to_owned();
    }
    REWORDINGS.iter().fold(text.to_owned(), |text, (old, new)| old.replace_all(&text, *new).into())
}
