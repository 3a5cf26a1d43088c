//! A walk along the tokens that puts each into the innermost open node.

use std::sync::OnceLock;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::syntax::node::{Entries, Entry};

/// The builder recurses, so a deeper tree is left to tree-sitter.
pub(super) const MAX_DEPTH: usize = 400;

/// By the kind of a keyword or a sign.
static SPELLINGS: [OnceLock<String>; 256] = [const { OnceLock::new() }; 256];

pub(super) struct Builder<'a> {
    source: &'a str,
    /// Those that are yet to be taken.
    tokens: &'a [Token],
    entries: Entries,
    taken_to: TextSize,
    depth: usize,
    is_too_deep: bool,
}

fn is_layout(token: &Token) -> bool {
    use TokenKind::{Dedent, EndOfFile, Indent, Newline, NonLogicalNewline};
    matches!(token.kind(), Newline | NonLogicalNewline | Indent | Dedent | EndOfFile)
}

fn own_range(start: TextSize, end: TextSize) -> text_size::TextRange {
    text_size::TextRange::new(start.to_u32().into(), end.max(start).to_u32().into())
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a str, tokens: &'a [Token]) -> Self {
        let mut entries = Entries::with_capacity(tokens.len() * 3 / 2 + 1);
        let first = tokens.iter().find(|token| !is_layout(token));
        let start = first.map_or(TextSize::of(source), Token::start);
        entries.open("module", "", own_range(start, start), true);
        Self { source, tokens, entries, taken_to: start, depth: 0, is_too_deep: false }
    }

    pub(super) fn finish(mut self) -> Option<Vec<Entry>> {
        self.take_before(TextSize::of(self.source));
        self.take_comments(0);
        self.entries.close();
        (!self.is_too_deep).then(|| self.entries.finish())
    }

    /// The next token of code.
    pub(super) fn peek(&self) -> Option<Token> {
        self.tokens.iter().find(|token| !is_layout(token) && !token.kind().is_comment()).copied()
    }

    pub(super) fn is_at(&self, kind: TokenKind) -> bool {
        self.peek().is_some_and(|token| token.kind() == kind)
    }

    /// Whether the next tokens, up to the end of this range, are one pair of brackets and its content.
    pub(super) fn is_one_bracket(&self, range: TextRange) -> bool {
        let mut depth = 0;
        let mut within = self.tokens.iter().filter(|token| token.start() >= range.start());
        let closing = within.find(|token| {
            match token.kind() {
                TokenKind::Lpar | TokenKind::Lsqb => depth += 1,
                TokenKind::Rpar | TokenKind::Rsqb => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        closing.is_some_and(|token| token.end() == range.end())
    }

    /// Takes the comments before the next code, as long as they start at this column or later.
    pub(super) fn take_comments(&mut self, column: usize) {
        while let Some((token, rest)) = self.tokens.split_first() {
            if token.kind().is_comment() && (column == 0 || self.column(token.start()) >= column) {
                self.leaf("comment", "", token.range(), true);
            } else if !is_layout(token) {
                return;
            }
            self.tokens = rest;
        }
    }

    pub(super) fn column(&self, offset: TextSize) -> usize {
        let before = &self.source.as_bytes()[..offset.into()];
        before.iter().rev().take_while(|&&byte| byte != b'\n').count()
    }

    /// Passes the next token of code, for the caller to make nodes of it.
    pub(super) fn advance(&mut self) -> Option<Token> {
        self.take_comments(0);
        let token = *self.tokens.split_off_first()?;
        self.taken_to = token.end();
        Some(token)
    }

    pub(super) fn take(&mut self, field: &'static str) {
        let Some(token) = self.advance() else { return };
        let text = || &self.source[token.range()];
        let (kind, is_named) = match token.kind() {
            TokenKind::Name => ("identifier", true),
            TokenKind::Complex if text().contains(['.', 'e', 'E']) => ("float", true),
            TokenKind::Int | TokenKind::Complex => ("integer", true),
            TokenKind::Float => ("float", true),
            TokenKind::True => ("true", true),
            TokenKind::False => ("false", true),
            TokenKind::None => ("none", true),
            TokenKind::Ellipsis => ("ellipsis", true),
            kind => (SPELLINGS[kind as usize].get_or_init(|| text().to_owned()).as_str(), false),
        };
        self.leaf(kind, field, token.range(), is_named);
    }

    /// Takes the next token, and calls it a node of this kind.
    pub(super) fn take_as(&mut self, kind: &'static str, is_named: bool) {
        if let Some(token) = self.advance() {
            self.leaf(kind, "", token.range(), is_named);
        }
    }

    pub(super) fn take_while(&mut self, is_wanted: impl Fn(Token) -> bool) {
        while self.peek().is_some_and(&is_wanted) {
            self.take("");
        }
    }

    pub(super) fn take_before(&mut self, offset: TextSize) {
        self.take_while(|token| token.start() < offset);
    }

    pub(super) fn take_through(&mut self, kind: TokenKind) {
        self.take_while(|token| token.kind() != kind);
        self.take("");
    }

    /// Takes what stands before something, but for the parentheses around it. Says if it has any.
    pub(super) fn approach(&mut self, next: &impl Ranged) -> bool {
        loop {
            match self.peek().filter(|token| token.start() < next.start()) {
                Some(token) if token.kind() == TokenKind::Lpar => return true,
                Some(_) => self.take(""),
                None => return false,
            }
        }
    }

    pub(super) fn name(&mut self, name: &impl Ranged, field: &'static str) {
        self.take_before(name.start());
        self.take(field);
    }

    pub(super) fn leaf(
        &mut self,
        kind: &'static str,
        field: &'static str,
        range: TextRange,
        is_named: bool,
    ) {
        self.entries.open(kind, field, own_range(range.start(), range.end()), is_named);
        self.entries.close();
        self.taken_to = range.end();
    }

    /// A node of all that `fill` takes.
    pub(super) fn group(
        &mut self,
        kind: &'static str,
        field: &'static str,
        fill: impl FnOnce(&mut Self),
    ) {
        self.open(kind, field, true);
        if self.depth <= MAX_DEPTH && !self.is_too_deep {
            fill(self);
        } else {
            self.is_too_deep = true;
        }
        self.close();
    }

    /// A node of all the tokens of `whole`. `fill` makes the nodes within it.
    pub(super) fn node(
        &mut self,
        whole: &impl Ranged,
        kind: &'static str,
        field: &'static str,
        fill: impl FnOnce(&mut Self),
    ) {
        self.approach(whole);
        self.group(kind, field, |this| {
            fill(this);
            this.take_before(whole.end());
        });
    }

    pub(super) fn open(&mut self, kind: &'static str, field: &'static str, is_named: bool) {
        self.take_comments(0);
        let start = self.tokens.first().map_or(self.taken_to, Token::start);
        self.entries.open(kind, field, own_range(start, start), is_named);
        self.depth += 1;
    }

    pub(super) fn close(&mut self) {
        let entry = self.entries.close();
        entry.range = own_range(u32::from(entry.range.start()).into(), self.taken_to);
        self.depth -= 1;
    }
}
