//! Completion of members and keywords.

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{
    CompletionItemKind as Kind, CompletionItemTag, Range, TextDocumentPositionParams,
};
use tower_lsp_server::jsonrpc::Result;

use super::convert;
use super::editor::Editor;
use super::markdown::{code, python_block};
use super::snapshot::Snapshot;
use crate::workspace::insight::{Completion, Completions, Sort};

pub(super) async fn at(now: &Snapshot, params: TextDocumentPositionParams) -> Result<Value> {
    let uri = &params.text_document.uri;
    let located = now.open.locate(uri, params.position).filter(|_| now.settings.completion);
    let Some((document, offset)) = located else { return Ok(Value::Null) };
    let anchor = now.anchor(Some(uri))?;
    let found = now.query(&anchor, move |all, anchor| all.complete(anchor.code.as_ref()?, offset));
    let Some(Completions { range, items }) = found.await? else { return Ok(Value::Null) };
    let range = convert::location(&now.open, &document.place(range)).map(|found| found.range);
    Ok(items.iter().filter_map(|one| Some(item(&now.editor, one, range?))).collect())
}

fn item(editor: &Editor, completion: &Completion, range: Range) -> Value {
    let Completion { name, insertion, sort, parameters, release, state } = completion;
    let kind = match sort {
        Sort::Module => Kind::Module,
        Sort::Class => Kind::Class,
        Sort::Function => Kind::Function,
        Sort::Method => Kind::Method,
        Sort::Attribute => Kind::Property,
        Sort::Keyword => Kind::Variable,
    };
    let mut notes = Vec::new();
    notes.extend(parameters.iter().map(|all| python_block(&format!("{name}({})", all.join(", ")))));
    if state.warns() {
        let advice = state.replacement().map(|other| format!("; use {}", code(other)));
        notes.push(format!("**Deprecated**{}", advice.unwrap_or_default()));
    }
    json!({
        "label": insertion,
        "kind": kind,
        "detail": release,
        "documentation": (!notes.is_empty())
            .then(|| editor.documentation_format.content(&notes.join("\n\n"))),
        "tags": state.warns().then_some([CompletionItemTag::Deprecated]),
        "deprecated": editor.flags_deprecated.then_some(state.warns()),
        "sortText": format!("{}{name}", u8::from(state.warns())),
        "filterText": name,
        "textEdit": {"range": range, "newText": insertion},
    })
}
