//! The values of string literals.

use super::Node;

impl Node<'_> {
    /// The value of a `str` literal or of adjacent ones; `None` if any part is computed or bytes.
    pub(crate) fn string_value(self) -> Option<String> {
        let node = self.unparenthesized();
        match node.kind() {
            "string" => node.single_string_value(),
            "concatenated_string" => node.children().map(Node::single_string_value).collect(),
            _ => None,
        }
    }

    fn single_string_value(self) -> Option<String> {
        let mut value = String::new();
        let mut is_raw = false;
        for part in self.children() {
            match part.kind() {
                "string_start" if part.text().contains(['b', 'B']) => return None,
                "string_start" => is_raw = part.text().contains(['r', 'R']),
                "string_content" if is_raw => value.push_str(part.text()),
                "string_content" => unescape_into(&mut value, part.text()),
                "string_end" => {}
                _ => return None,
            }
        }
        Some(value)
    }
}

/// Numeric and named escapes stay as written: no API name or option is spelled with them.
fn unescape_into(value: &mut String, text: &str) {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            value.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('\n') | None => {}
            Some(quoted @ ('\\' | '\'' | '"')) => value.push(quoted),
            Some(other) => value.extend(['\\', other]),
        }
    }
}
