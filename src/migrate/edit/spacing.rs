//! Keeps new text from running into the token beside it.

use text_size::TextRange;

use crate::source::{Edit, Patch};

/// Adds a space wherever the patch would join two words, as in `return(np).int`.
pub(crate) fn spaced(source: &str, patch: Patch) -> Patch {
    let is_word = |one: Option<char>| one.is_some_and(|c| c == '_' || c.is_alphanumeric());
    let mut edits = Vec::new();
    for run in patch.edits().chunk_by(|a, b| a.range.end() == b.range.start()) {
        let whole = run[0].range.cover(run[run.len() - 1].range);
        let mut last = source[TextRange::up_to(whole.start())].chars().next_back();
        for Edit { range, text } in run {
            let gap = if is_word(last) && is_word(text.chars().next()) { " " } else { "" };
            last = text.chars().next_back().or(last);
            edits.push(Edit::new(*range, format!("{gap}{text}")));
        }
        if is_word(last)
            && is_word(source[usize::from(whole.end())..].chars().next())
            && let Some(edit) = edits.last_mut()
        {
            edit.text.push(' ');
        }
    }
    Patch::new(edits).unwrap_or(patch)
}
