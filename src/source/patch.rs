//! Changes to a text.

use text_size::{TextRange, TextSize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub(crate) range: TextRange,
    pub(crate) text: String,
}

/// Edits of one text that don't overlap, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Patch(Vec<Edit>);

impl Edit {
    pub(crate) fn new(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub(crate) fn insert(offset: TextSize, text: impl Into<String>) -> Self {
        Self::new(TextRange::empty(offset), text)
    }
}

impl Patch {
    /// Equal edits count once. `None` if any others overlap.
    pub(crate) fn new(all: impl IntoIterator<Item = Edit>) -> Option<Self> {
        let mut sorted = Vec::from_iter(all);
        sorted.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
        let mut edits: Vec<Edit> = Vec::new();
        for edit in sorted {
            let mut alike = edits.iter().rev().take_while(|earlier| earlier.range == edit.range);
            if !alike.any(|earlier| *earlier == edit) {
                edits.push(edit);
            }
        }
        let is_apart = edits.windows(2).all(|pair| pair[0].range.end() <= pair[1].range.start());
        is_apart.then_some(Self(edits))
    }

    pub(crate) fn edits(&self) -> &[Edit] {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn apply(&self, text: &str) -> String {
        self.apply_within(text, TextRange::up_to(TextSize::of(text)))
    }

    /// What becomes of one part of the text. Edits that leave that part are passed over.
    pub(crate) fn apply_within(&self, text: &str, part: TextRange) -> String {
        let (mut result, mut done) = (String::new(), part.start());
        for edit in self.0.iter().filter(|edit| part.contains_range(edit.range)) {
            result += &text[TextRange::new(done, edit.range.start())];
            result += &edit.text;
            done = edit.range.end();
        }
        result + &text[TextRange::new(done, part.end())]
    }
}
