//! The command that says why a place has a finding or none.

use serde::Deserialize;
use serde_json::{Value, json};
use text_size::{TextRange, TextSize};
use tower_lsp_server::gen_lsp_types::{Position, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::convert::failure;
use super::markdown::{code, message};
use super::snapshot::Snapshot;
use crate::workspace::insight::{Account, Related};

#[derive(Deserialize)]
pub(super) struct Arguments {
    uri: Uri,
    position: Position,
}

pub(super) async fn run(now: &Snapshot, Arguments { uri, position }: Arguments) -> Result<Value> {
    let anchor = now.anchor(Some(&uri))?;
    let located = now.open.locate(&uri, position).filter(|_| anchor.code.is_some());
    let (document, offset) =
        located.ok_or_else(|| failure("Put the cursor in an open Python file."))?;
    let region = region_at(document.text(), offset);
    let accounts =
        now.query(&anchor, move |workspace, _| workspace.explain(&document, region)).await?;
    let accounts =
        accounts.map_err(|cause| failure(format!("This file is not checked: {cause}.")))?;
    let sections: Vec<_> = accounts.iter().map(|account| section(now, account)).collect();
    Ok(json!({"markdown": sections.join("\n")}))
}

/// One character of the word at the cursor, or else the code of its line.
fn region_at(text: &str, offset: TextSize) -> TextRange {
    let (before, after) = text.split_at_checked(offset.into()).unwrap_or((text, ""));
    let is_part = |c: &char| c.is_alphanumeric() || *c == '_';
    if let Some(next) = after.chars().next().filter(is_part) {
        return TextRange::at(offset, TextSize::of(next));
    }
    if let Some(last) = before.chars().next_back().filter(is_part) {
        return TextRange::new(TextSize::of(before) - TextSize::of(last), TextSize::of(before));
    }
    let head = before.rsplit('\n').next().unwrap_or_default();
    let tail = after.lines().next().unwrap_or_default();
    TextRange::new(
        TextSize::of(before) - TextSize::of(head),
        TextSize::of(before) + TextSize::of(tail),
    )
}

fn section(now: &Snapshot, account: &Account) -> String {
    let show = |related: &Related| match related {
        Related::Line(place) => format!("{}:{}", now.show(place.path()), place.line()),
        Related::File(path) => now.show(path),
    };
    let name = account.place.text().trim().lines().next().unwrap_or_default();
    let mut text = format!("# Line {} {}\n\n", account.place.line(), code(name));
    for (label, fact) in account.facts(&show) {
        text += &format!("- **{label}:** {}\n", message(&fact));
    }
    text
}
