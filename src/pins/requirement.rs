//! One requirement, as PEP 508 spells it.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};
use pep508_rs::MarkerTree;
use regex::Regex;

use super::Doubt;
use crate::source::Place;

/// The marker parser recurses into brackets, and its work can grow steeply with the clauses.
const MARKER_LIMIT: usize = 2000;
const BRACKET_LIMIT: usize = 100;
/// Where `and` and `or` mix, every second test with `in` or of `extra` may double the parser's work.
const FLAG_LIMIT: usize = 24;
/// Combining a specifier's clauses takes time that grows with their square.
const CLAUSE_LIMIT: usize = 200;

static CONNECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(?:and|or)\b|[()]").expect("the pattern is valid"));

/// pep508_rs's own parser of whole requirements panics on some half-typed names, and refuses the
/// relative paths that pip accepts. So only the versions and the markers are left to it.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?";
    Regex::new(&format!(r"(?s)^({name})[ \t]*(?:\[[\w \t,.-]*\])?[ \t]*(.*)$"))
        .expect("the pattern is valid")
});

#[derive(Clone)]
pub(crate) struct Requirement {
    /// Normalised as in PEP 503.
    pub(crate) name: String,
    pub(crate) specifier: VersionSpecifiers,
    pub(crate) marker: MarkerTree,
    pub(crate) doubt: Option<Doubt>,
}

/// A requirement and where it is written. One from the command line has no place.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) requirement: Requirement,
    pub(crate) place: Option<Place>,
}

impl Requirement {
    pub(super) fn new(name: &str, specifier: VersionSpecifiers) -> Self {
        Self { name: normalize_name(name), specifier, marker: MarkerTree::TRUE, doubt: None }
    }

    pub(super) fn exact(name: &str, version: Version) -> Self {
        Self::new(name, VersionSpecifier::equals_version(version).into())
    }

    pub(super) fn doubtful(name: &str, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..Self::new(name, VersionSpecifiers::empty()) }
    }

    /// Of all that a URL or a path can point to, only a wheel tells its release.
    pub(super) fn at_location(name: &str, location: &str) -> Self {
        match Self::from_wheel(location) {
            Some(wheel) => Self::new(name, wheel.specifier),
            None => Self::doubtful(name, Doubt::NotFromIndex),
        }
    }

    pub(super) fn from_wheel(location: &str) -> Option<Self> {
        let file = location.split(['#', '?', '[']).next()?.rsplit(['/', '\\']).next()?;
        let file = percent_encoding::percent_decode_str(file).decode_utf8().ok()?;
        match file.strip_suffix(".whl")?.split('-').collect::<Vec<_>>()[..] {
            [name, version, _, _, _, ..] => Some(Self::exact(name, version.parse().ok()?)),
            _ => None,
        }
    }

    /// Whether what lies at a URL or a path is a release. A source archive may be of any commit.
    pub(super) fn is_release(location: &str) -> bool {
        Self::from_wheel(location).is_some()
    }

    /// The library that a line which cannot be read is about, so that nothing else speaks for it.
    pub(super) fn salvage(text: &str) -> Option<Self> {
        let (_, [name, rest]) = PARTS.captures(text.trim())?.extract();
        let is_version = |c: char| c.is_ascii_digit() || "<>=!~^(;[".contains(c);
        rest.trim().starts_with(is_version).then(|| Self::doubtful(name, Doubt::Invalid))
    }

    pub(super) fn at(self, place: Place) -> Entry {
        Entry { requirement: self, place: Some(place) }
    }
}

/// The name and the versions, as in `name>=1.2,<2`.
impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.name, self.specifier.to_string().replace(' ', ""))
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let form = "write a name and a version, as in `name==1.2.3`";
        let Some((_, [name, rest])) = PARTS.captures(text).map(|parts| parts.extract()) else {
            return Err(format!("this is not a requirement; {form}"));
        };
        if let Some(location) = rest.strip_prefix('@') {
            let (location, marker) = split_location(location);
            let marker = parse_marker(marker)?;
            return Ok(Self { marker, ..Self::at_location(name, location) });
        }
        let (versions, marker) = rest.split_once(';').unwrap_or((rest, ""));
        if let Some(odd) = versions.chars().find(|c| !c.is_ascii()) {
            let code = u32::from(odd);
            return Err(format!("this has the character U+{code:04X}; retype the line in ASCII"));
        }
        if versions.split(',').count() > CLAUSE_LIMIT {
            return Err(format!("this is past the limit of {CLAUSE_LIMIT} clauses; shorten it"));
        }
        let versions = versions.trim();
        let versions =
            versions.strip_prefix('(').and_then(|v| v.strip_suffix(')')).unwrap_or(versions);
        let specifier = versions.trim().trim_end_matches(',').parse().map_err(|_| {
            let bare = versions.trim_start_matches(['=', ' ']);
            if bare.parse::<Version>().is_ok() {
                format!("an exact pin needs `==`; write `{name}=={bare}`")
            } else if versions.contains('#') {
                "a comment needs a space before its `#`".to_owned()
            } else if versions.starts_with(['<', '>', '=', '!', '~', '^']) {
                format!("`{versions}` is not a version specifier; write one like `>=1.2,<2`")
            } else {
                format!("this is not a requirement; {form}")
            }
        })?;
        Ok(Self { marker: parse_marker(marker)?, ..Self::new(name, specifier) })
    }
}

/// A URL may hold a `;`, so the one before a marker needs a space on one side.
pub(super) fn split_location(text: &str) -> (&str, &str) {
    let (location, marker) = text.split_once("; ").or(text.split_once(" ;")).unwrap_or((text, ""));
    (location.trim(), marker)
}

/// An empty marker is always true.
pub(super) fn parse_marker(text: &str) -> Result<MarkerTree, String> {
    if text.trim().is_empty() {
        return Ok(MarkerTree::TRUE);
    }
    if text.len() > MARKER_LIMIT || text.matches('(').count() > BRACKET_LIMIT {
        let limits = format!("{MARKER_LIMIT} characters or {BRACKET_LIMIT} brackets");
        return Err(format!("the marker is past the limit of {limits}; shorten it"));
    }
    if count_mixed_flags(text) > FLAG_LIMIT {
        let limit = format!("{FLAG_LIMIT} tests with `in` or of `extra`");
        return Err(format!("the marker is past the limit of {limit}; shorten it"));
    }
    // pep508_rs panics on this while it holds a lock that every later marker needs.
    let is_on_version = |at| {
        let key: &str = text[..at].trim_end();
        key.ends_with("_version") && !key.ends_with("platform_version")
    };
    if !text.match_indices("~=").all(|(at, _)| is_on_version(at)) {
        return Err("in a marker, `~=` works only on a version of Python; use `==`".to_owned());
    }
    text.parse::<MarkerTree>().map_err(|error| format!("the marker is invalid: {}", error.message))
}

/// The different tests that the parser cannot relate to each other, if `and` and `or` mix.
fn count_mixed_flags(marker: &str) -> usize {
    let has = |word| CONNECTIVE.find_iter(marker).any(|found| found.as_str() == word);
    if !(marker.contains("or") && has("or") && has("and")) {
        return 0;
    }
    let is_flag = |test: &&str| test.contains("extra") || !test.contains(['=', '<', '>']);
    let tests = CONNECTIVE.split(marker).map(str::trim).filter(|test| !test.is_empty());
    tests.filter(is_flag).collect::<BTreeSet<_>>().len()
}

/// Lower case, with one `-` for each run of `-`, `_` and `.`, as in PEP 503.
pub(crate) fn normalize_name(name: &str) -> String {
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}
