//! tree-sitter, for code that is half typed or written for Python 2.

use std::cell::RefCell;
use std::sync::LazyLock;

use text_size::{TextRange, TextSize};

use super::node::{Entries, Entry};

static PYTHON: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_python::LANGUAGE.into());

thread_local! {
    static PARSER: RefCell<tree_sitter::Parser> = RefCell::new({
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&PYTHON).expect("the grammar matches the tree-sitter library");
        parser
    });
}

pub(super) fn parse(text: &str) -> Vec<Entry> {
    let tree = PARSER
        .with_borrow_mut(|parser| parser.parse(text, None))
        .expect("a parser with a language and no time limit returns a tree");
    let mut entries = Entries::with_capacity(tree.root_node().descendant_count());
    let mut cursor = tree.walk();
    // The strict parser makes no node of a line continuation, or of an escape in a string.
    let is_kept = |kind: &str| kind != "line_continuation";
    loop {
        let node = cursor.node();
        let kind = PYTHON.node_kind_for_id(node.kind_id()).unwrap_or("ERROR");
        if is_kept(kind) {
            let field = cursor.field_id().and_then(|id| PYTHON.field_name_for_id(id.get()));
            let offset = |byte: usize| TextSize::new(byte as u32);
            let range = TextRange::new(offset(node.start_byte()), offset(node.end_byte()));
            entries.open(kind, field.unwrap_or(""), range, node.is_named());
        }
        if kind != "string_content" && cursor.goto_first_child() {
            continue;
        }
        loop {
            if is_kept(cursor.node().kind()) {
                entries.close().has_error = cursor.node().has_error();
            }
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return entries.finish();
            }
        }
    }
}
