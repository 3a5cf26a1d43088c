//! One draft with its names and findings, and the project's other files around it.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::fixer::Fixer;
use crate::check::Finding;
use crate::migrate::code::{
    ImportBinding, MentionKind, Mentions, NameIndex, OtherFiles, is_reflective, normalized, words,
};
use crate::resolve::ProjectView;
use crate::source::{Document, Edit};
use crate::syntax::{Node, NodeKind};

/// How a note names the file that is being fixed.
pub(crate) const THIS_FILE: &str = "this file";

pub(crate) struct FileContext<'a> {
    pub(crate) document: &'a Document,
    pub(crate) root: Node<'a>,
    pub(crate) names: NameIndex<'a>,
    pub(crate) project: &'a dyn ProjectView,
    pub(crate) others: &'a OtherFiles<'a>,
    /// The draft's findings, in source order.
    findings: &'a [Finding],
    mentions: OnceCell<Mentions>,
    /// The quotation mark that most strings of the file have.
    usual_quote: OnceCell<char>,
    /// The plain names that the file also writes with other characters.
    disguised_names: OnceCell<Vec<String>>,
    /// The words of doctests and of a notebook's commands.
    words_in_commands: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> FileContext<'a> {
    pub(super) fn new(
        fixer: &'a Fixer<'a>,
        document: &'a Document,
        root: Node<'a>,
        findings: &'a [Finding],
    ) -> Self {
        Self {
            document,
            root,
            names: NameIndex::read(root),
            project: fixer.project,
            others: &fixer.others,
            findings,
            mentions: OnceCell::new(),
            usual_quote: OnceCell::new(),
            disguised_names: OnceCell::new(),
            words_in_commands: OnceCell::new(),
        }
    }

    pub(crate) fn source(&self) -> &'a str {
        self.document.code()
    }

    pub(crate) fn findings_in(&self, range: TextRange) -> impl Iterator<Item = &'a Finding> {
        let first = self.findings.partition_point(|one| one.range.start() < range.start());
        let near =
            self.findings[first..].iter().take_while(move |one| one.range.start() <= range.end());
        near.filter(move |one| range.contains_range(one.range))
    }

    pub(crate) fn has_finding_in(&self, range: TextRange) -> bool {
        self.findings_in(range).next().is_some()
    }

    /// Whether the import fails or warns, so that nothing new should rest on it.
    pub(crate) fn is_broken(&self, import: &ImportBinding) -> bool {
        import.parts().any(|part| self.has_finding_in(part))
    }

    /// The quotation mark for a new string at this place.
    pub(crate) fn quote_at(&self, place: Node) -> char {
        let quote = |string: Node| string.text().chars().next_back().unwrap_or('"');
        let is_string = |node: &Node| node.kind() == NodeKind::String;
        // Before Python 3.12, a field of an f-string can't have the string's own quotes.
        if let Some(around) = place.ancestors().find(is_string) {
            return if quote(around) == '"' { '\'' } else { '"' };
        }
        place.descendants().find(is_string).map(quote).unwrap_or_else(|| {
            *self.usual_quote.get_or_init(|| {
                let strings = &self.names.strings;
                let single = strings.iter().filter(|string| quote(**string) == '\'').count();
                if single * 2 > strings.len() { '\'' } else { '"' }
            })
        })
    }

    /// The innermost call around `range`; `None` if that is a call of `partial`.
    pub(crate) fn call_at(&self, range: TextRange) -> Option<Node<'a>> {
        let marked = self.root.covering(range)?;
        let call = marked.ancestors().find(|node| node.kind() == NodeKind::Call)?;
        // `partial` takes the function first, so the positions of its arguments are off by one.
        (!call.callee()?.text().ends_with("partial")).then_some(call)
    }

    /// Whether code that we can't rewrite may need what this identifier binds.
    pub(crate) fn is_exported(&self, bound: Node) -> bool {
        let is_definition = |node: &Node| node.kind().is_definition();
        let scope = bound.ancestors().find(is_definition).map(Node::kind);
        // A doctest and a notebook's commands use names where the syntax shows none.
        let runs_text = |(text, code): &(&str, &str)| {
            [">>>", "... "].iter().any(|start| text.trim_start().starts_with(start)) || text != code
        };
        let lines = self.document.text().lines().zip(self.source().lines()).filter(runs_text);
        let all_words = || lines.flat_map(|(text, _)| words(text)).collect();
        let (name, others) = (bound.text(), self.others);
        self.words_in_commands.get_or_init(all_words).contains(name)
            || self.names.is_quoted(name)
            || is_reflective(&self.names)
            || scope != Some(NodeKind::FunctionDefinition) && others.may_look_up(name)
    }

    /// The ASCII names that identifiers with other characters stand for, as `ﬂoat` does for `float`.
    pub(crate) fn disguised_names(&self) -> &[String] {
        self.disguised_names.get_or_init(|| {
            let names = self.root.descendants().filter_map(Node::identifier);
            let plain =
                names.filter(|name| !name.is_ascii()).map(|name| normalized(name).into_owned());
            plain.filter(|name| name.is_ascii()).collect()
        })
    }

    pub(crate) fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::read(self.root, &self.names))
    }

    /// Names a file that refers to the name in this way, for a note. Mentions that `edits` change
    /// don't count.
    pub(crate) fn file_mentioning(
        &self,
        kind: MentionKind,
        name: &str,
        edits: &[Edit],
    ) -> Option<String> {
        self.mention_here(kind, name, edits)
            .or_else(|| self.others.mentioning(kind, name).first().map(|path| file_name(path)))
    }

    /// Names a file that tests for a class. A test that has a finding counts too, since its own fix
    /// may be held back.
    pub(crate) fn file_testing(&self, class: &str) -> Option<String> {
        if self.mentions().has(MentionKind::Tested, class) {
            return Some(THIS_FILE.to_owned());
        }
        self.file_mentioning(MentionKind::Tested, class, &[])
    }

    /// Like [`Self::file_mentioning`], for this file only. A mention that has a finding will get a
    /// fix of its own, so it doesn't count unless it is a field.
    pub(crate) fn mention_here(
        &self,
        kind: MentionKind,
        name: &str,
        edits: &[Edit],
    ) -> Option<String> {
        let stays = |place: &TextRange| {
            edits.iter().all(|edit| edit.range.intersect(*place).is_none())
                && (kind == MentionKind::Field || !self.has_finding_in(*place))
        };
        self.mentions().places(kind, name).iter().any(stays).then(|| THIS_FILE.to_owned())
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
