//! One requirement, as PEP 508 spells it.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};
use pep508_rs::MarkerTree;
use regex::Regex;

use super::PinDoubt;
use super::marker::parse_marker;
use crate::source::{Place, check_decoded};

/// Combining a specifier's clauses takes time that grows with their square.
const CLAUSE_LIMIT: usize = 200;

/// The file of an sdist. A version has a dot, which tells it from a commit or a date.
static SDIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Za-z0-9][\w.-]*?)-([0-9]+\.[\w.+!]+?)\.(?:tar\.(?:gz|bz2|xz)|tgz|zip)$")
        .expect("the pattern is valid")
});

/// pep508_rs's own parser of whole requirements panics on some half-typed names, and refuses the
/// relative paths that pip accepts. So only the versions and the markers are left to it.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?";
    Regex::new(&format!(r"(?s)^({name})[ \t]*(?:\[[\w \t,.-]*\])?[ \t]*(.*)$"))
        .expect("the pattern is valid")
});

#[derive(Clone)]
pub(crate) struct Requirement {
    /// The distribution's name, normalised as in PEP 503.
    pub(crate) name: String,
    pub(crate) specifier: VersionSpecifiers,
    pub(crate) marker: MarkerTree,
    pub(crate) doubt: Option<PinDoubt>,
}

/// A requirement and where it is written. One from the command line has no place.
#[derive(Clone)]
pub(crate) struct RequirementEntry {
    pub(crate) requirement: Requirement,
    pub(crate) place: Option<Place>,
}

impl Requirement {
    pub(crate) fn new(name: &str, specifier: VersionSpecifiers) -> Self {
        Self { name: normalize_name(name), specifier, marker: MarkerTree::TRUE, doubt: None }
    }

    pub(super) fn exact(name: &str, version: Version) -> Self {
        Self::new(name, VersionSpecifier::equals_version(version).into())
    }

    pub(super) fn doubtful(name: &str, doubt: PinDoubt) -> Self {
        Self { doubt: Some(doubt), ..Self::new(name, VersionSpecifiers::empty()) }
    }

    /// A requirement for a URL or a path. Only a wheel or an sdist tells its release, so any other
    /// is doubtful.
    pub(super) fn at_location(name: &str, location: &str) -> Self {
        match Self::from_file(location).filter(|file| file.name == normalize_name(name)) {
            Some(file) => file,
            None => Self::doubtful(name, PinDoubt::NotFromIndex),
        }
    }

    /// The release that the name of a wheel or an sdist gives.
    pub(super) fn from_file(location: &str) -> Option<Self> {
        let path = location.split(['#', '?', '[']).next()?;
        let file = path.rsplit(['/', '\\']).next()?;
        let file = percent_encoding::percent_decode_str(file).decode_utf8().ok()?;
        if let Some(stem) = file.strip_suffix(".whl") {
            return match stem.split('-').collect::<Vec<_>>()[..] {
                [name, version, _, _, _, ..] => Some(Self::exact(name, version.parse().ok()?)),
                _ => None,
            };
        }
        // GitLab names the archive of a branch in the same way.
        if path.contains("/-/archive/") {
            return None;
        }
        let (_, [name, version]) = SDIST.captures(&file)?.extract();
        Some(Self::exact(name, version.parse().ok()?))
    }

    /// Whether what lies at a URL or a path is a release. Any other archive may be of any commit.
    pub(super) fn is_release(location: &str) -> bool {
        Self::from_file(location).is_some()
    }

    /// A doubtful requirement for the library that an unreadable line names. It keeps a weaker file
    /// from deciding that library's pin.
    pub(super) fn salvage(text: &str) -> Option<Self> {
        let (_, [name, rest]) = PARTS.captures(text.trim())?.extract();
        let is_version = |c: char| c.is_ascii_digit() || "<>=!~^(;[".contains(c);
        rest.trim().starts_with(is_version).then(|| Self::doubtful(name, PinDoubt::Invalid))
    }

    pub(super) fn at(self, place: Place) -> RequirementEntry {
        RequirementEntry { requirement: self, place: Some(place) }
    }
}

impl RequirementEntry {
    /// Restricts the entry to where this marker holds too.
    pub(super) fn under(mut self, marker: MarkerTree) -> Self {
        self.requirement.marker.and(marker);
        self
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
        check_decoded(versions)?;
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

/// Splits a location from its marker. A URL may hold a `;`, so the one before a marker needs a
/// space on one side.
pub(super) fn split_location(text: &str) -> (&str, &str) {
    let (location, marker) = text.split_once("; ").or(text.split_once(" ;")).unwrap_or((text, ""));
    (location.trim(), marker)
}

/// The normalised name with which a requirement starts.
pub(crate) fn requirement_name(line: &str) -> String {
    let is_end = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
    normalize_name(line.trim_start().split(is_end).next().unwrap_or_default())
}

/// Lower case, with one `-` for each run of `-`, `_` and `.`, as in PEP 503.
pub(crate) fn normalize_name(name: &str) -> String {
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}
