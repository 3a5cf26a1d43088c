//! New text that is made partly of old text, and the smallest edits that give it.

use text_size::{TextRange, TextSize};

use crate::source::Edit;

#[derive(Clone)]
pub(super) enum Piece {
    Old(TextRange),
    New(String),
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Self::New(text.to_owned())
    }
}

pub(super) fn joined(source: &str, pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Old(range) => source[*range].to_owned(),
        Piece::New(text) => text.clone(),
    };
    pieces.iter().map(text).collect()
}

/// The edits that turn `whole` into the pieces. Old text that is still in order stays untouched.
pub(super) fn edits(source: &str, whole: TextRange, pieces: &[Piece]) -> Vec<Edit> {
    let (mut edits, mut pending, mut done) = (Vec::new(), String::new(), whole.start());
    for piece in pieces.iter().chain([&Piece::Old(TextRange::empty(whole.end()))]) {
        match piece {
            Piece::Old(range) if done <= range.start() && range.end() <= whole.end() => {
                let gap = TextRange::new(done, range.start());
                edits.extend(narrowed(source, gap, &std::mem::take(&mut pending)));
                done = range.end();
            }
            Piece::Old(range) => pending += &source[*range],
            Piece::New(text) => pending += text,
        }
    }
    edits
}

/// The edit without the whole words that stay at either end; `None` if nothing changes.
pub(super) fn narrowed(source: &str, range: TextRange, new: &str) -> Option<Edit> {
    let (old, new) = (words(&source[range]), words(new));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old_rest, new_rest) = (&old[head..], &new[head..]);
    let tail = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let length = |words: &[&str]| words.iter().map(|word| TextSize::of(*word)).sum::<TextSize>();
    let start = range.start() + length(&old[..head]);
    let changed = TextRange::at(start, length(&old_rest[..old_rest.len() - tail]));
    (old != new).then(|| Edit::new(changed, new_rest[..new_rest.len() - tail].concat()))
}

/// Names and numbers, and each other character by itself.
pub(super) fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(end.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

/// The words of a string as it is written. One that follows an escape such as `\n` is also given
/// without that letter.
pub(super) fn words_of_string(text: &str) -> Vec<&str> {
    let mut all = words(text);
    let escaped = all.windows(2).filter(|pair| pair[0] == "\\");
    let rests: Vec<_> = escaped.filter_map(|pair| pair[1].get(1..)).collect();
    all.extend(rests);
    all
}

/// The line that holds the offset, without its line end.
pub(super) fn line_at(source: &str, offset: TextSize) -> TextRange {
    let (before, after) = source.split_at(offset.into());
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let length = after.find(['\r', '\n']).unwrap_or(after.len());
    TextRange::new(TextSize::new(start as u32), offset + TextSize::new(length as u32))
}

pub(super) fn indentation_at(source: &str, offset: TextSize) -> &str {
    let line = &source[line_at(source, offset)];
    &line[..line.len() - line.trim_start().len()]
}

/// The line end that the text uses.
pub(super) fn newline(source: &str) -> &'static str {
    let is_crlf = source.find('\n').is_some_and(|at| source[..at].ends_with('\r'));
    if is_crlf { "\r\n" } else { "\n" }
}
