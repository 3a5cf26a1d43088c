//! The benchmark's version labels, of which many are not PEP 440.

use crate::pins::Requirement;

pub(super) fn requirement(library: &str, label: &str) -> Option<Requirement> {
    let clauses: Vec<_> = label.split(',').map(clause).collect();
    let requirement: Requirement =
        format!("{}{}", library.trim(), clauses.join(",")).parse().ok()?;
    requirement.doubt.is_none().then_some(requirement)
}

fn clause(text: &str) -> String {
    let text = text.replace(char::is_whitespace, "");
    let version = text.trim_start_matches(['=', '<', '>', '!', '~']);
    let operator = match &text[..text.len() - version.len()] {
        "" | "=" => "==",
        operator => operator,
    };
    let parts: Vec<_> = version.split('.').filter(|part| !part.is_empty()).collect();
    let wildcard = parts.iter().position(|part| matches!(*part, "x" | "X" | "*"));
    let fixed = parts[..wildcard.unwrap_or(parts.len())].join(".");
    let star = if wildcard.is_some() && matches!(operator, "==" | "!=") { ".*" } else { "" };
    format!("{operator}{fixed}{star}")
}
