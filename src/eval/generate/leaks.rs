//! Whether a text gives an answer away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The parts of `snake_case`, `CamelCase` and prose alike.
static PART: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Lu}+\p{Ll}*|\p{Ll}+|\p{N}+").expect("the pattern is valid"));
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+").expect("the pattern is valid"));
static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"`[^`]*`|\w+(\.\w+)*(\(\))?").expect("the pattern is valid"));

const STAND_IN: &str = "this API";

/// Where the name stands as a whole word.
pub(super) fn occurrences(text: &str, name: &str) -> Vec<Range<usize>> {
    WORD.find_iter(text).filter(|word| word.as_str() == name).map(|word| word.range()).collect()
}

/// Case, separators and a plural don't hide a name: "shortest paths" gives `shortest_path` away.
pub(super) fn gives_away(text: &str, name: &str) -> bool {
    let parts = |text| PART.find_iter(text).map(|part| part.as_str().to_lowercase());
    let wanted: String = parts(name).collect();
    let parts: Vec<_> = parts(text).collect();
    let spells_it = |start: usize| {
        let mut spelled = String::new();
        parts[start..].iter().take(wanted.len()).any(|part| {
            spelled.push_str(part);
            spelled.trim_end_matches('s') == wanted.trim_end_matches('s')
        })
    };
    !occurrences(text, name).is_empty() || (0..parts.len()).any(spells_it)
}

/// Replaces the name where it is written as code. Where it is an ordinary word of the sentence,
/// the sentence would say nothing without it, so there is no description.
pub(super) fn without_name(summary: &str, name: &str) -> Option<String> {
    let description = QUOTED.replace_all(summary, |found: &regex::Captures| {
        let text = &found[0];
        let is_code = text.contains(['`', '.', '(', '_']);
        let last = text.trim_matches(['`', '(', ')']).rsplit('.').next();
        if is_code && last == Some(name) { STAND_IN } else { text }.to_owned()
    });
    (!gives_away(&description, name)).then(|| description.into_owned())
}
