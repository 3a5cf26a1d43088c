//! Doubts about code that watches the program itself: its text, its warnings or its calls.

use text_size::TextRange;

use crate::lifecycle::quirks;
use crate::migrate::code::{MentionKind, last_name, member_of};
use crate::migrate::context::FileContext;
use crate::source::Edit;
use crate::syntax::{Node, NodeKind, Token};

/// The names by which code reads the text, the compiled form or the lines of a function.
const SOURCE_READERS: [&str; 6] =
    ["__code__", "f_lineno", "get_instructions", "getsource", "getsourcelines", "tb_lineno"];

/// The names by which code gets annotations without evaluating them.
const ANNOTATION_READERS: [&str; 4] = ["__annotations__", "fields", "get_annotations", "signature"];

/// Doubts edits that the file may notice, though the new code does the same.
pub(super) fn doubt_of_observers(file: &FileContext, edits: &[Edit]) -> Option<&'static str> {
    if edits.iter().any(|edit| is_echoed(file, edit)) {
        return Some("The f-string shows this code's own text.");
    }
    let names = &file.names;
    if SOURCE_READERS.iter().any(|one| names.has_name(one))
        || names.uses("__file__").iter().any(|used| is_opened(*used))
    {
        return Some("The file reads the code of functions.");
    }
    if SOURCE_READERS.iter().any(|one| file.others.may_apply(one)) {
        return Some("Another file may read the code of this one's functions.");
    }
    let reads_annotations = |one: &&str| names.has_name(one) || file.others.may_apply(one);
    if edits.iter().any(|edit| is_kept_as_text(file, edit))
        && ANNOTATION_READERS.iter().any(reads_annotations)
    {
        return Some("The annotation is kept as text, which the project may read.");
    }
    let records = names.has_name("catch_warnings")
        && file.mentions().has(MentionKind::Keyword, "record")
        || file.mentions().has(MentionKind::Replaced, "showwarning");
    records.then_some("The file records warnings, and the old code may give one.")
}

/// Whether the edit is inside `f"{code=}"`, which prints the code itself.
fn is_echoed(file: &FileContext, edit: &Edit) -> bool {
    let echoes =
        |node: Node| node.kind() == NodeKind::Interpolation && node.has_token(Token::Equal);
    let start = TextRange::empty(edit.range.start());
    file.root.covering(start).is_some_and(|node| echoes(node) || node.ancestors().any(echoes))
}

/// Whether the edit is in an annotation, under `from __future__ import annotations`.
fn is_kept_as_text(file: &FileContext, edit: &Edit) -> bool {
    let is_annotation = |node: Node| node.kind() == NodeKind::Type;
    let postpones = |statement: Node| {
        statement.kind() == NodeKind::FutureImportStatement
            && statement.text().contains("annotations")
    };
    file.root
        .covering(edit.range)
        .is_some_and(|node| is_annotation(node) || node.ancestors().any(is_annotation))
        && file.root.children().any(postpones)
}

/// Names a file with a class that takes over calls of this function, and so sees how it is called.
pub(super) fn file_dispatching(file: &FileContext, function: &str) -> Option<String> {
    let hooks = quirks().dispatch_hooks.get(function.split('.').next()?)?;
    hooks.iter().find_map(|hook| file.file_mentioning(MentionKind::Member, hook, &[]))
}

/// Whether a use of `__file__` is in `open(__file__)` or `Path(__file__).read_text()`.
fn is_opened(path: Node) -> bool {
    let Some(call) = path.parent().and_then(Node::parent) else { return false };
    call.callee().and_then(last_name) == Some("open")
        || matches!(member_of(call), Some("open" | "read_text" | "read_bytes"))
}
