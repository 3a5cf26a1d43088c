//! Nodes that know their text.

use text_size::{TextRange, TextSize};

/// A tree is a list of these in source order, each followed by its descendants.
pub(super) struct Entry {
    kind: &'static str,
    /// Its role in its parent, or nothing.
    field: &'static str,
    pub(super) range: TextRange,
    parent: u32,
    /// The position after its last descendant.
    end: u32,
    is_named: bool,
    pub(super) has_error: bool,
}

/// Collects the entries of a tree.
#[derive(Default)]
pub(super) struct Entries {
    all: Vec<Entry>,
    innermost_open: u32,
}

impl Entries {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { all: Vec::with_capacity(capacity), innermost_open: 0 }
    }

    /// Starts a child of the innermost open node.
    pub(super) fn open(
        &mut self,
        kind: &'static str,
        field: &'static str,
        range: TextRange,
        is_named: bool,
    ) {
        let parent = std::mem::replace(&mut self.innermost_open, self.all.len() as u32);
        self.all.push(Entry { kind, field, range, parent, end: 0, is_named, has_error: false });
    }

    /// Ends the innermost open node.
    pub(super) fn close(&mut self) -> &mut Entry {
        let end = self.all.len() as u32;
        let entry = &mut self.all[self.innermost_open as usize];
        (entry.end, self.innermost_open) = (end, entry.parent);
        entry
    }

    /// One module of the statements of several, each given with its offset.
    pub(super) fn joined(modules: &[(TextSize, &[Entry])], length: TextSize) -> Vec<Entry> {
        let mut entries = Self::with_capacity(modules.iter().map(|(_, one)| one.len()).sum());
        let start = modules.first().map_or(length, |(_, first)| first[0].range.start());
        entries.open("module", "", TextRange::new(start, length), true);
        for (offset, module) in modules {
            let shift = entries.all.len() as u32 - 1;
            entries.all.extend(module[1..].iter().map(|entry| Entry {
                range: entry.range + *offset,
                parent: if entry.parent == 0 { 0 } else { entry.parent + shift },
                end: entry.end + shift,
                ..*entry
            }));
        }
        entries.close();
        entries.all
    }

    pub(super) fn finish(self) -> Vec<Entry> {
        self.all
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    entries: &'t [Entry],
    source: &'t str,
    index: u32,
}

impl<'t> Node<'t> {
    pub(super) fn root(entries: &'t [Entry], source: &'t str) -> Self {
        Self { entries, source, index: 0 }
    }

    fn entry(self) -> &'t Entry {
        &self.entries[self.index as usize]
    }

    /// The grammar's name for the node, such as `call`; for a token, its spelling.
    pub(crate) fn kind(self) -> &'static str {
        self.entry().kind
    }

    pub(crate) fn text(self) -> &'t str {
        self.source.get(std::ops::Range::<usize>::from(self.range())).unwrap_or("")
    }

    pub(crate) fn range(self) -> TextRange {
        self.entry().range
    }

    /// Whether only indentation stands before it on its line.
    pub(crate) fn starts_line(self) -> bool {
        let before = self.source.get(..self.range().start().into()).unwrap_or("");
        before.trim_end_matches([' ', '\t']).ends_with('\n')
    }

    /// Whether it is, or holds, a syntax error.
    pub(crate) fn has_error(self) -> bool {
        self.entry().has_error
    }

    #[inline]
    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.tokens().find(|child| child.entry().field == name)
    }

    /// Every child, with punctuation, keywords and comments.
    pub(crate) fn tokens(self) -> impl Iterator<Item = Self> + use<'t> {
        let (mut index, end) = (self.index + 1, self.entry().end);
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index = child.entry().end;
            Some(child)
        })
    }

    /// The named children, without comments.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> + use<'t> {
        self.tokens().filter(|child| child.entry().is_named && child.kind() != "comment")
    }

    pub(crate) fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self { index: self.entry().parent, ..self })
    }

    /// The nodes that hold this one, from the inside out.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> + use<'t> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The smallest named node below this one that has all of the range.
    pub(crate) fn covering(self, range: TextRange) -> Option<Self> {
        let below = &self.entries[self.index as usize + 1..self.entry().end as usize];
        let started = below.partition_point(|entry| entry.range.start() <= range.start());
        let last = Self { index: self.index + started as u32, ..self };
        let covers = |node: &Self| {
            let end = node.range().end();
            node.entry().is_named && range.start() < end && range.end() <= end
        };
        [last].into_iter().chain(last.ancestors()).find(|node| *node == self || covers(node))
    }

    /// This node and the named nodes below it, in source order.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> + use<'t> {
        let all = (self.index..self.entry().end).map(move |index| Self { index, ..self });
        all.filter(|node| node.entry().is_named)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry(), other.entry())
    }
}

/// One line a node, for a comparison of the two parsers.
#[cfg(test)]
pub(super) fn outline(entries: &[Entry], source: &str) -> Vec<String> {
    let nodes = (1..entries.len() as u32).map(|index| Node { entries, source, index });
    // The parsers share out comments differently, and tree-sitter has two spellings of annotations.
    let is_compared = |node: &Node| {
        node.kind() != "comment" && node.ancestors().all(|outer| outer.kind() != "type")
    };
    let line = |node: Node| {
        let Entry { kind, field, range, is_named, .. } = node.entry();
        let has_block = node.descendants().any(|inner| inner.kind() == "block");
        let (depth, text) = (node.ancestors().count(), if has_block { "" } else { node.text() });
        let start = (!has_block).then(|| range.start());
        format!("{depth} {field}:{kind} {is_named} {start:?} {text:.60}")
    };
    nodes.filter(is_compared).map(line).collect()
}
