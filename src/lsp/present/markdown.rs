//! Wording for the user. Whatever comes from a file or a library stays plain text in Markdown.

use crate::check::Severity;
use crate::lsp::errors::in_editor_terms;
use crate::wording::counted;
use crate::workspace::Diagnostic;

pub(crate) fn code(text: &str) -> String {
    // Two fences with nothing between them would pair up with a later one.
    if text.is_empty() {
        return String::new();
    }
    let text = text.replace(char::is_control, " ");
    let (fence, pad) =
        ("`".repeat(longest_run(&text) + 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(crate) fn python_block(text: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    format!("{fence}python\n{text}\n{fence}")
}

pub(crate) fn plain(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    // Many renderers make a link of a bare address.
    let escaped: String = text.chars().map(escape).collect();
    escaped.replace("://", "\\://").replace("www.", "www\\.").replace('@', "\\@")
}

/// A diagnostic's message, which has names between backticks.
pub(crate) fn message(text: &str) -> String {
    let part = |(at, part)| if at % 2 == 1 { code(part) } else { plain(part) };
    in_editor_terms(text).split('`').enumerate().map(part).collect()
}

/// As in "2 new errors and 1 new warning", or "no new findings".
pub(crate) fn new_findings(findings: &[Diagnostic]) -> String {
    let errors = findings.iter().filter(|one| one.severity == Severity::Error).count();
    match (errors, findings.len() - errors) {
        (0, 0) => "no new findings".to_owned(),
        (_, 0) => counted(errors, "new error"),
        (0, others) => counted(others, "new warning"),
        (_, others) => {
            format!("{} and {}", counted(errors, "new error"), counted(others, "warning"))
        }
    }
}

/// Cuts a list to `limit` items. If it was longer, the last item says how many more there are.
pub(crate) fn shortened(mut items: Vec<String>, limit: usize) -> Vec<String> {
    if items.len() > limit {
        let rest = items.split_off(limit - 1);
        items.push(format!("and {} more", rest.len()));
    }
    items
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_backtick_or_fence_lets_text_out_of_its_code() {
        assert_eq!(message("`a``` <b> `[c](d)`"), r"`a` \<b\> `[c](d)`");
        assert_eq!(code("a`\n``b"), "``` a` ``b ```");
        assert_eq!(python_block("f(a='\n```\n')"), "````python\nf(a='\n```\n')\n````");
    }
}
