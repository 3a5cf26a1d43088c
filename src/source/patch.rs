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

    fn growth(&self) -> i64 {
        self.text.len() as i64 - i64::from(u32::from(self.range.len()))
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

    /// Whether the two were made apart and can't both be applied, or only in an unknown order.
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        let clash = |a: &Edit, b: &Edit| a != b && a.range.intersect(b.range).is_some();
        self.0.iter().any(|a| other.0.iter().any(|b| clash(a, b)))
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

    /// Where an offset of the patched text comes from. New text comes from the start of its edit.
    pub(crate) fn origin(&self, offset: TextSize) -> TextSize {
        let mut growth = 0;
        for (edit, written) in self.0.iter().zip(self.written()) {
            if offset < written.end() {
                return shifted(offset.min(written.start()), -growth);
            }
            growth += edit.growth();
        }
        shifted(offset, -growth)
    }

    pub(crate) fn origin_of(&self, range: TextRange) -> TextRange {
        TextRange::new(self.origin(range.start()), self.origin(range.end()))
    }

    /// Whether any of this range of the patched text is new.
    pub(crate) fn wrote(&self, range: TextRange) -> bool {
        self.written().any(|new| new.intersect(range).is_some_and(|both| !both.is_empty()))
    }

    /// One patch that does this and then `later`, which applies to `patched`, the result of this.
    pub(crate) fn then(&self, patched: &str, later: &Self) -> Self {
        let earlier = self.written().zip(self.0.iter().map(Edit::growth));
        let mut spans: Vec<_> = earlier.chain(later.0.iter().map(|edit| (edit.range, 0))).collect();
        spans.sort_by_key(|(range, _)| range.start());
        let (mut edits, mut growth) = (Vec::new(), 0);
        let mut spans = spans.into_iter().peekable();
        while let Some((mut span, own_growth)) = spans.next() {
            let start = shifted(span.start(), -growth);
            growth += own_growth;
            while let Some((next, more)) = spans.next_if(|(next, _)| next.start() <= span.end()) {
                (span, growth) = (span.cover(next), growth + more);
            }
            let range = TextRange::new(start, shifted(span.end(), -growth));
            edits.push(Edit::new(range, later.apply_within(patched, span)));
        }
        Self(edits)
    }

    /// Each edit's range in the patched text.
    fn written(&self) -> impl Iterator<Item = TextRange> {
        self.0.iter().scan(0, |growth, edit| {
            let start = shifted(edit.range.start(), *growth);
            *growth += edit.growth();
            Some(TextRange::at(start, TextSize::of(&edit.text)))
        })
    }
}

fn shifted(offset: TextSize, by: i64) -> TextSize {
    TextSize::new((i64::from(u32::from(offset)) + by) as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each cut keeps some bytes, drops some, and adds some.
    fn patch_of(text: &str, cuts: &[(u32, u32, String)]) -> Patch {
        let mut at = 0;
        let edits = cuts.iter().map_while(|(kept, dropped, added)| {
            let range = TextRange::at((at + kept).into(), (*dropped).into());
            at = u32::from(range.end()) + 1;
            (range.end() <= TextSize::of(text)).then(|| Edit::new(range, added))
        });
        Patch::new(edits).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn two_patches_joined_do_what_they_do_in_turn(
            first in prop::collection::vec((0..4u32, 0..4u32, "[A-Z]{0,3}"), 0..6),
            second in prop::collection::vec((0..4u32, 0..4u32, "[0-9]{0,3}"), 0..6),
        ) {
            let text = "abcdefghijklmnopqrst";
            let first = patch_of(text, &first);
            let patched = first.apply(text);
            let second = patch_of(&patched, &second);
            prop_assert_eq!(first.then(&patched, &second).apply(text), second.apply(&patched));
        }
    }
}
