//! Rules, and what they report.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use text_size::{TextRange, TextSize};

use crate::resolve::{DependencyLine, WayOut};

/// A kind of finding. A rule that describes a fix is a `patterns::RewriteRule`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Rule {
    Removed,
    NotYetAdded,
    UnknownApi,
    InvalidCall,
    BrokenDependency,
    Deprecated,
    ChangedBehaviour,
    OutsideRange,
    InvalidPin,
    NoData,
    UnusedIgnore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    Information,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(crate) rule: Rule,
    /// The marked code, in bytes.
    pub(crate) range: TextRange,
    /// The distribution whose pin the finding rests on, normalised as in PEP 503.
    pub(crate) library: Option<String>,
    /// A dotted name, or for a parameter `package.function(name)`.
    pub(crate) symbol: Option<String>,
    /// The string argument that the finding is about, if it is about one.
    pub(crate) value: Option<String>,
    pub(crate) message: String,
    pub(crate) dependency: Option<Box<BrokenDependency>>,
}

/// The distribution whose code fails because of the finding's library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BrokenDependency {
    pub(crate) name: String,
    pub(crate) line: DependencyLine,
    pub(crate) ways_out: Vec<WayOut>,
}

impl Finding {
    pub(super) fn order(&self) -> (TextSize, TextSize, Rule) {
        (self.range.start(), self.range.end(), self.rule)
    }
}

impl Rule {
    pub(crate) const ALL: [Self; 11] = [
        Self::Removed,
        Self::NotYetAdded,
        Self::UnknownApi,
        Self::InvalidCall,
        Self::BrokenDependency,
        Self::Deprecated,
        Self::ChangedBehaviour,
        Self::OutsideRange,
        Self::InvalidPin,
        Self::NoData,
        Self::UnusedIgnore,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::NotYetAdded => "not-yet-added",
            Self::UnknownApi => "unknown-api",
            Self::InvalidCall => "invalid-call",
            Self::BrokenDependency => "broken-dependency",
            Self::Deprecated => "deprecated",
            Self::ChangedBehaviour => "changed-behaviour",
            Self::OutsideRange => "outside-range",
            Self::InvalidPin => "invalid-pin",
            Self::NoData => "no-data",
            Self::UnusedIgnore => "unused-ignore",
        }
    }

    pub(crate) fn default_severity(self) -> Severity {
        match self {
            Self::Removed
            | Self::NotYetAdded
            | Self::UnknownApi
            | Self::InvalidCall
            | Self::BrokenDependency => Severity::Error,
            Self::Deprecated
            | Self::ChangedBehaviour
            | Self::OutsideRange
            | Self::InvalidPin
            | Self::UnusedIgnore => Severity::Warning,
            Self::NoData => Severity::Information,
        }
    }
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Information => "information",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Rule {
    /// A message that names the closest rule.
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|rule| rule.name() == name).ok_or_else(|| {
            match super::spelling::closest(name, Self::ALL.map(Self::name)) {
                Some(meant) => format!("there is no rule `{name}`; did you mean `{meant}`?"),
                None => format!("there is no rule `{name}`"),
            }
        })
    }
}
