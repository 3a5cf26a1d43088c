//! The history of the name at a position.

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use crate::resolve::{Context, Evaluator, Referent, World};
use crate::source::Document;
use crate::syntax::Tree;
use crate::workspace::{Timeline, Workspace};

pub(crate) struct Described {
    pub(crate) range: TextRange,
    pub(crate) timeline: Timeline,
    /// If the position is on a keyword of a call, that keyword. The timeline is then the callee's.
    pub(crate) keyword: Option<String>,
}

impl Workspace {
    /// `None` unless a known release of some library has the name.
    pub(crate) fn describe(&self, document: &Arc<Document>, offset: TextSize) -> Option<Described> {
        let range = word_at(document.code(), offset);
        if range.is_empty() {
            return None;
        }
        let described = self.analyse(document, |scope, input| {
            let eager = with_evaluated_annotations(document.code()).map(Tree::parse);
            let tree = eager.as_ref().unwrap_or(input.tree);
            let context = Context::new(input.path, tree, input.project, input.summaries)
                .with_any_python(scope.libraries.any_python());
            let world = World::pinned(&context);
            let (timeline, keyword) = match Evaluator::new(&world).referent_at(range)? {
                Referent::Module(name) => (scope.timeline(&name).ok(), None),
                Referent::Name(access) => (scope.timeline_of(&world, &access), None),
                Referent::Keyword(callee, name) => (scope.timeline_of(&world, &callee), Some(name)),
            };
            Some(Described { range, timeline: timeline?, keyword })
        });
        described.ok()?
    }
}

/// The identifier that touches an offset, or else the empty range there.
pub(super) fn word_at(text: &str, offset: TextSize) -> TextRange {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) = text.split_at_checked(offset.into()).unwrap_or((text, ""));
    let start = TextSize::of(before.trim_end_matches(is_part));
    TextRange::new(start, TextSize::of(text) - TextSize::of(after.trim_start_matches(is_part)))
}

/// The checker skips annotations that Python never evaluates, but a reader asks about them too.
pub(super) fn with_evaluated_annotations(code: &str) -> Option<String> {
    const IMPORT: &str = "from __future__ import annotations";
    code.contains(IMPORT).then(|| code.replacen(IMPORT, &format!("{:1$}", "pass", IMPORT.len()), 1))
}
