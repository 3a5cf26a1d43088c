//! Deprecations and result types that docstrings state, in numpydoc, Sphinx or Google style.

use std::sync::LazyLock;

use regex::Regex;

use super::messages::{self, has_any, is_identifier};
use crate::lifecycle::{Notice, Trigger};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct DocFacts {
    pub(super) deprecation: Option<Notice>,
    pub(super) deprecated_parameters: Vec<(String, Notice)>,
    /// The type of the result as written. A tuple has one for each part.
    pub(super) returns: Vec<String>,
}

struct DocLine<'a> {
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
    /// Returns `None` if the docstring of `name` states nothing of interest.
    pub(super) fn of(doc: &str, name: &str) -> Option<Self> {
        let mut lines: Vec<_> = (doc.lines())
            .map(|line| DocLine { indent: line.len() - line.trim_start().len(), text: line.trim() })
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
            } else if let Some(inline) = line.text.strip_prefix(".. warning::") {
                let body = after.iter().take_while(|next| next.indent > line.indent);
                let words: Vec<_> = [inline].into_iter().chain(body.map(|l| l.text)).collect();
                let text = words.join(" ");
                if Some(line.indent) <= margin && says_whole_is_deprecated(name, text.trim()) {
                    facts.deprecation.get_or_insert(messages::notice(Trigger::Call, &text, name));
                }
            } else if line.text.starts_with(".. deprecated::") {
                let body = after.iter().take_while(|next| next.indent > line.indent);
                let inline = line.text.splitn(4, ' ').nth(3);
                let words: Vec<_> = inline.into_iter().chain(body.map(|next| next.text)).collect();
                let owner = lines[..at].iter().rev().find(|earlier| earlier.indent < line.indent);
                let text = words.join(" ");
                match owner {
                    Some(owner) if Some(line.indent) > margin => {
                        facts.parameter_directive(section, owner.text, &text)
                    }
                    _ if section.is_empty() && is_about_all_of(name, &text) => {
                        facts.deprecation = Some(messages::notice(Trigger::Call, &text, name));
                    }
                    _ => {}
                }
            }
        }
        (facts != Self::default()).then_some(facts)
    }

    /// `owner` is the line that the directive is indented under.
    fn parameter_directive(&mut self, section: &str, owner: &str, text: &str) {
        let names = match owner.strip_prefix(":param ") {
            Some(rest) => rest,
            None if section.ends_with("Parameters") => owner,
            None => return,
        };
        for name in names.split(':').next().unwrap_or_default().split(',').map(str::trim) {
            if is_identifier(name) && is_about_all_of(name, text) {
                let notice = messages::notice(Trigger::Call, text, name);
                self.deprecated_parameters.push((name.to_owned(), notice));
            }
        }
    }
}

/// Whether a `warning` directive opens by saying that `name` itself is deprecated.
fn says_whole_is_deprecated(name: &str, directive: &str) -> bool {
    let Some((subject, rest)) = directive.split_once(" is deprecated") else { return false };
    let is_named = !subject.contains([' ', '='])
        && subject.trim_end_matches(['`', '(', ')']).rsplit(['.', '`', '~']).next() == Some(name);
    let is_narrowed =
        [" for ", " when ", " if ", " on ", " with "].iter().any(|w| rest.starts_with(w));
    (is_named || matches!(subject, "This function" | "This method" | "This class")) && !is_narrowed
}

/// Whether a `deprecated` directive is about `name` as a whole. It is as often about one value, a
/// default or one way of calling.
fn is_about_all_of(name: &str, directive: &str) -> bool {
    let topic = directive.split(". ").next().unwrap_or_default().replace(['`', '*'], "");
    let topic = topic.replace(&format!("'{name}'"), name).replace(&format!("\"{name}\""), name);
    let narrowing = [
        "=",
        " '",
        "\"",
        "passing",
        "setting",
        "default",
        "value",
        "support",
        "position",
        "when ",
        "true",
        "false",
        "none",
        "will return",
        "will change",
        "behavio",
    ];
    let subject =
        topic.split(" is ").next().unwrap_or_default().split(" will ").next().unwrap_or_default();
    let is_named = subject.split(' ').count() <= 4
        && (messages::mentions(subject, name) || subject.starts_with("This "));
    let only_advises =
        topic.starts_with("Use ") || topic.contains("instead") && !topic.contains("deprecated");
    // The advice is to call a method of the same name on the result.
    let becomes_method = topic.starts_with("Append ") && topic.contains(&format!(" .{name}("));
    becomes_method
        || !has_any(&topic, &narrowing)
            && (topic.is_empty() || only_advises || is_named && messages::says_deprecated(&topic))
}

fn numpydoc_results(indent: usize, lines: &[DocLine]) -> Vec<String> {
    let end = lines.iter().position(|line| line.text.starts_with("---"));
    let section = &lines[..end.map_or(lines.len(), |underline| underline.saturating_sub(1))];
    let entries = section.iter().filter(|line| line.indent <= indent);
    let written =
        |line: &DocLine| line.text.split_once(" : ").map_or(line.text, |(_, t)| t).to_owned();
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
        let facts = DocFacts::of(DOC, "add").unwrap();
        let notice = Notice { trigger: Trigger::Call, replacement: Some("speed".into()) };
        assert_eq!(facts.deprecation, None);
        assert_eq!(facts.deprecated_parameters, [("fast".to_owned(), notice)]);
        assert_eq!(facts.returns, ["Money or None"]);
    }

    #[test]
    fn a_directive_in_the_summary_marks_the_function() {
        let facts =
            DocFacts::of("Adds up.\n\n    .. deprecated:: 2.0\n        Use `total`.\n    ", "add");
        assert_eq!(facts.unwrap().deprecation.unwrap().replacement.as_deref(), Some("total"));
        let narrow = "Adds up.\n\n    .. deprecated:: 2.0\n        The `fast` argument.\n    ";
        assert_eq!(DocFacts::of(narrow, "add"), None);
        let narrow =
            "Adds up.\n\n    .. deprecated:: 2.0\n        Returning a tuple is deprecated.\n    ";
        assert_eq!(DocFacts::of(narrow, "add"), None);
        let change = "Adds up.\n\n    .. deprecated:: 2.0\n        \
            It will return a `Sum` instead of a number. Use `set_option` to opt in.\n    ";
        assert_eq!(DocFacts::of(change, "add"), None);
    }
}
