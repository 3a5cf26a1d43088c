//! Splits text into words, and dotted names into their prefixes.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A name as Python compares it. `ﬂoat`, with a ligature, is `float`.
pub(crate) fn normalized(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { String::from_iter(name.nfkc()).into() }
}

/// Splits text into names and numbers. Every other character is a word by itself.
pub(crate) fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(end.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

/// The words of a string literal as it is written. In `\nname`, both `nname` and `name` count.
pub(super) fn words_of_string(text: &str) -> Vec<&str> {
    let mut all = words(text);
    let escaped = all.windows(2).filter(|pair| pair[0] == "\\");
    let rests: Vec<_> = escaped.filter_map(|pair| pair[1].get(1..)).collect();
    all.extend(rests);
    all
}

/// `a`, `a.b` and `a.b.c` for `a.b.c`.
pub(crate) fn prefixes(dotted: &str) -> impl DoubleEndedIterator<Item = &str> {
    dotted.match_indices('.').map(|(at, _)| &dotted[..at]).chain([dotted])
}
