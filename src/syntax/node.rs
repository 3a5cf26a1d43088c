//! A parsed file, and nodes that know their text.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use text_size::{TextRange, TextSize};

static PYTHON: LazyLock<tree_sitter::Language> =
    LazyLock::new(|| tree_sitter_python::LANGUAGE.into());

/// tree-sitter measures and validates a kind's name on each call, so the names are looked up once.
static KIND_NAMES: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    (0..PYTHON.node_kind_count() as u16)
        .map(|id| PYTHON.node_kind_for_id(id).unwrap_or(""))
        .collect()
});

thread_local! {
    static PARSER: RefCell<tree_sitter::Parser> = RefCell::new({
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&PYTHON).expect("the grammar matches the tree-sitter library");
        parser
    });
}

/// Python source and its syntax tree. Broken code parses too, with `ERROR` nodes.
#[derive(Clone)]
pub(crate) struct Tree {
    text: Arc<str>,
    tree: tree_sitter::Tree,
}

impl Tree {
    pub(crate) fn parse(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        let tree = PARSER
            .with_borrow_mut(|parser| parser.parse(text.as_bytes(), None))
            .expect("a parser with a language and no time limit returns a tree");
        Self { text, tree }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { raw: self.tree.root_node(), source: &self.text }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    raw: tree_sitter::Node<'t>,
    source: &'t str,
}

impl<'t> Node<'t> {
    fn wrap(self, raw: tree_sitter::Node<'t>) -> Self {
        Self { raw, ..self }
    }

    /// The grammar's name for the node, such as `call`; for a token, its spelling.
    pub(crate) fn kind(self) -> &'static str {
        KIND_NAMES.get(usize::from(self.raw.kind_id())).copied().unwrap_or("ERROR")
    }

    pub(crate) fn text(self) -> &'t str {
        self.source.get(self.raw.byte_range()).unwrap_or("")
    }

    pub(crate) fn range(self) -> TextRange {
        let offset = |byte: usize| TextSize::new(byte as u32);
        TextRange::new(offset(self.raw.start_byte()), offset(self.raw.end_byte()))
    }

    /// Whether only indentation stands before it on its line.
    pub(crate) fn starts_line(self) -> bool {
        let before = self.source.get(..self.raw.start_byte()).unwrap_or("");
        before.trim_end_matches([' ', '\t']).ends_with('\n')
    }

    /// Whether it is, or holds, a syntax error.
    pub(crate) fn has_error(self) -> bool {
        self.raw.has_error()
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|raw| self.wrap(raw))
    }

    /// Every child, with punctuation, keywords and comments.
    pub(crate) fn tokens(self) -> impl Iterator<Item = Self> + use<'t> {
        let mut cursor = self.raw.walk();
        let mut more = cursor.goto_first_child();
        std::iter::from_fn(move || {
            let child = more.then(|| self.wrap(cursor.node()))?;
            more = cursor.goto_next_sibling();
            Some(child)
        })
    }

    /// The named children, without comments and line continuations.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> + use<'t> {
        self.tokens().filter(|child| {
            child.raw.is_named() && !matches!(child.kind(), "comment" | "line_continuation")
        })
    }

    pub(crate) fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.raw.parent().map(|raw| self.wrap(raw))
    }

    /// The nodes that hold this one, from the inside out.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> + use<'t> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The smallest named node below this one that has all of the range.
    pub(crate) fn covering(self, range: TextRange) -> Option<Self> {
        let raw =
            self.raw.named_descendant_for_byte_range(range.start().into(), range.end().into());
        raw.map(|raw| self.wrap(raw))
    }

    /// This node and the named nodes below it, in source order, without recursion.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> + use<'t> {
        let mut cursor = self.raw.walk();
        let mut more = true;
        std::iter::from_fn(move || {
            let node = more.then(|| self.wrap(cursor.node()))?;
            if !cursor.goto_first_child() {
                while more && !cursor.goto_next_sibling() {
                    more = cursor.goto_parent();
                }
            }
            Some(node)
        })
        .filter(|node| node.raw.is_named())
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}
