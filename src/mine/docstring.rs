//! Deprecations and result types that docstrings state, in numpydoc, Sphinx or Google style.

use std::sync::LazyLock;

use regex::Regex;

use super::messages::{self, has_any, is_identifier};
use crate::lifecycle::{Notice, Trigger};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct DocFacts {
    pub(super) deprecation: Option<Notice>,
    pub(super) deprecated_parameters: Vec<(String, Notice)>,
    /// The type of the result as written; several for a tuple.
    pub(super) returns: Vec<String>,
}

struct Line<'a> {
    indent: usize,
    text: &'a str,
}

static SPHINX_RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^:returns?:\s+(?:An?|The)\s+(?:new\s+)?(:[\w:]+:`[^`]+`)(?: object| instance)?\.?$",
    )
    .expect("the pattern is valid")
});

impl DocFacts {
    /// `None` if it states nothing of interest.
    pub(super) fn of(doc: &str) -> Option<Self> {
        let mut lines: Vec<_> = (doc.lines())
            .map(|line| Line { indent: line.len() - line.trim_start().len(), text: line.trim() })
            .collect();
        let rest = lines.iter().skip(1).filter(|line| !line.text.is_empty());
        // Templates are filled in at odd depths, so a section's underline is the surest guide.
        let underline = rest.clone().find(|line| line.text.starts_with("---"));
        let margin = underline.map(|line| line.indent).or(rest.map(|line| line.indent).min());
        lines.first_mut()?.indent = margin.unwrap_or(0);
        lines.retain(|line| !line.text.is_empty());

        let mut facts = Self::default();
        let mut section = "";
        for (at, line) in lines.iter().enumerate() {
            let after = &lines[at + 1..];
            if after.first().is_some_and(|next| next.text.starts_with("---")) {
                section = line.text;
                if section == "Returns" {
                    facts.returns = numpydoc_results(line.indent, &after[1..]);
                }
            } else if let Some(written) = line.text.strip_prefix(":rtype:") {
                facts.returns = vec![written.trim().to_owned()];
            } else if line.text.starts_with(":return")
                && let Some(found) = SPHINX_RESULT.captures(line.text)
            {
                facts.returns = vec![found[1].to_owned()];
            } else if line.text.starts_with(".. deprecated::") {
                let body = after.iter().take_while(|next| next.indent > line.indent);
                let inline = line.text.splitn(4, ' ').nth(3);
                let words: Vec<_> = inline.into_iter().chain(body.map(|next| next.text)).collect();
                let owner = lines[..at].iter().rev().find(|earlier| earlier.indent < line.indent);
                facts.directive(
                    section,
                    owner.filter(|_| Some(line.indent) > margin),
                    &words.join(" "),
                );
            }
        }
        (facts != Self::default()).then_some(facts)
    }

    /// `owner` is the line that the directive is indented under.
    fn directive(&mut self, section: &str, owner: Option<&Line>, text: &str) {
        let notice = messages::notice(Trigger::Call, text, "");
        let Some(owner) = owner else {
            // In a summary, a directive may still be about one way of calling the function.
            let narrowing = ["parameter", "argument", "keyword", "passing", "support", "option"];
            let topic = text.split(". ").next().unwrap_or_default();
            let is_narrow =
                has_any(topic, &narrowing) || has_any(topic, &["default", "behav", "="]);
            if section.is_empty() && !is_narrow {
                self.deprecation = Some(notice);
            }
            return;
        };
        let names = match owner.text.strip_prefix(":param ") {
            Some(rest) => rest,
            None if section.ends_with("Parameters") => owner.text,
            None => return,
        };
        for name in names.split(':').next().unwrap_or_default().split(',').map(str::trim) {
            if is_identifier(name) && is_about_whole_parameter(text, name) {
                self.deprecated_parameters.push((name.to_owned(), notice.clone()));
            }
        }
    }
}

/// Directives under a parameter are as often about one of its values, or about its default.
fn is_about_whole_parameter(text: &str, name: &str) -> bool {
    let topic = text.split(". ").next().unwrap_or_default().replace(['`', '*'], "");
    let topic = topic.replace(&format!("'{name}'"), name).replace(&format!("\"{name}\""), name);
    let narrowing = ["=", "'", "\"", "passing", "default", "value", "support", "position", "when "];
    let subjects = ["this keyword", "this parameter", "this argument", "this option"];
    let first_words = topic.split(' ').take(3).collect::<Vec<_>>().join(" ");
    !has_any(&topic, &narrowing)
        && (topic.is_empty()
            || topic.starts_with("Use ")
            || has_any(&topic, &subjects)
            || messages::mentions(&first_words, name) && messages::says_deprecated(&topic))
}

fn numpydoc_results(indent: usize, lines: &[Line]) -> Vec<String> {
    let end = lines.iter().position(|line| line.text.starts_with("---"));
    let section = &lines[..end.map_or(lines.len(), |underline| underline.saturating_sub(1))];
    let entries = section.iter().filter(|line| line.indent <= indent);
    let written =
        |line: &Line| line.text.split_once(" : ").map_or(line.text, |(_, t)| t).to_owned();
    let results: Vec<_> = entries.map(written).collect();
    // With an optional part, the result is sometimes a tuple and sometimes not.
    if results.iter().any(|result| result.contains("optional")) { Vec::new() } else { results }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOC: &str = "Adds up.

    Parameters
    ----------
    fast : bool
        Whether to hurry.

        .. deprecated:: 1.2
            Use `speed` instead.
    unit : str
        .. deprecated:: 1.3
            The unit 'oz' is deprecated.

    Returns
    -------
    total : Money or None
        The sum.

    Notes
    -----
    None.
    ";

    #[test]
    fn a_directive_under_a_parameter_marks_that_parameter_but_not_for_one_value() {
        let facts = DocFacts::of(DOC).unwrap();
        let notice = Notice { trigger: Trigger::Call, replacement: Some("speed".into()) };
        assert_eq!(facts.deprecation, None);
        assert_eq!(facts.deprecated_parameters, [("fast".to_owned(), notice)]);
        assert_eq!(facts.returns, ["Money or None"]);
    }

    #[test]
    fn a_directive_in_the_summary_marks_the_function() {
        let facts = DocFacts::of("Adds up.\n\n    .. deprecated:: 2.0\n        Use `total`.\n    ");
        assert_eq!(facts.unwrap().deprecation.unwrap().replacement.as_deref(), Some("total"));
        let narrow = "Adds up.\n\n    .. deprecated:: 2.0\n        The `fast` argument.\n    ";
        assert_eq!(DocFacts::of(narrow), None);
    }
}
