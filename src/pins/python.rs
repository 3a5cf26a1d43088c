//! The Python that a project runs under, which decides markers and what can be installed.

use std::env::consts;
use std::fmt;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};
use pep508_rs::{MarkerEnvironment, MarkerEnvironmentBuilder, MarkerTree};
use regex::Regex;

use super::specifiers::{exact_version, intersection, lowest_version, series};

/// The series that markers are evaluated for when nothing names one.
const ASSUMED: [u64; 2] = [3, 12];
/// A minor version a little past the newest Python 3. A later Python is only left out when a
/// release is chosen.
pub(super) const NEWEST_MINOR: u64 = 20;

/// Where the knowledge of a project's Python comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PythonSource {
    Settings,
    VersionFile,
    Environment,
    Range,
    Assumed,
}

impl PythonSource {
    /// How a finding's message names it, as in `pinned: 3.12`.
    pub(crate) fn label(self) -> &'static str {
        if self == Self::Environment { "installed" } else { "pinned" }
    }
}

impl fmt::Display for PythonSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Settings => "from the settings",
            Self::VersionFile => "from .python-version",
            Self::Environment => "from the environment",
            Self::Range => "the oldest that the project allows",
            Self::Assumed => "assumed",
        })
    }
}

#[derive(Clone)]
pub(crate) struct Python {
    /// The version that markers see, with two or three parts.
    pub(crate) version: Version,
    pub(crate) source: PythonSource,
    /// The versions that the project says it supports, whichever it runs under.
    supported: VersionSpecifiers,
    /// Every version that the project may be running under.
    possible: VersionSpecifiers,
    markers: MarkerEnvironment,
}

impl Python {
    pub(super) fn exactly(version: Version, source: PythonSource) -> Self {
        Self::new(version.clone(), source, VersionSpecifier::equals_star_version(version).into())
    }

    /// A Python that is only known by a range. Markers are evaluated for the oldest series in it.
    pub(super) fn within(possible: VersionSpecifiers) -> Self {
        let floor = lowest_version(&possible).filter(|floor| **floor >= Version::new([3, 1]));
        let (version, source) = match floor {
            Some(floor) => (Version::new(series(floor)), PythonSource::Range),
            None => (Version::new(ASSUMED), PythonSource::Assumed),
        };
        Self::new(version, source, possible.clone()).supporting(possible)
    }

    /// The Python of a pin such as `python==3.13` or `python>=3.10`.
    pub(super) fn pinned(specifier: &VersionSpecifiers) -> Self {
        match exact_version(specifier) {
            Some(version) if version.release().len() > 1 => {
                Self::exactly(version.only_release(), PythonSource::Settings)
            }
            _ => Self::within(specifier.clone()),
        }
    }

    /// The series of `version`, as if a setting named it.
    pub(crate) fn of_series(version: &Version) -> Self {
        Self::exactly(Version::new(series(version)), PythonSource::Settings)
    }

    pub(super) fn supporting(self, supported: VersionSpecifiers) -> Self {
        Self { supported, ..self }
    }

    /// Whether nothing in the project says which Python it is for.
    pub(crate) fn is_assumed(&self) -> bool {
        self.source == PythonSource::Assumed && lowest_version(&self.supported).is_none()
    }

    /// The supported versions, if they have a lower bound and span several series.
    pub(crate) fn range(&self) -> Option<&VersionSpecifiers> {
        let floor = Version::new(series(lowest_version(&self.supported)?));
        let others = VersionSpecifier::not_equals_star_version(floor).into();
        intersection(&self.supported, &others).map(|_| &self.supported)
    }

    fn new(version: Version, source: PythonSource, possible: VersionSpecifiers) -> Self {
        // A series stands for its latest patch, since that is what people install.
        let full = Version::new(version.release().iter().chain(&[99]).take(3)).to_string();
        let series = Version::new(version.release().iter().take(2)).to_string();
        let (sys_platform, platform_system, platform_machine) = match (consts::OS, consts::ARCH) {
            ("windows", "aarch64") => ("win32", "Windows", "ARM64"),
            ("windows", _) => ("win32", "Windows", "AMD64"),
            ("macos", "aarch64") => ("darwin", "Darwin", "arm64"),
            ("macos", machine) => ("darwin", "Darwin", machine),
            (_, machine) => ("linux", "Linux", machine),
        };
        let markers = MarkerEnvironmentBuilder {
            implementation_name: "cpython",
            implementation_version: &full,
            os_name: if cfg!(windows) { "nt" } else { "posix" },
            platform_machine,
            platform_python_implementation: "CPython",
            platform_release: "",
            platform_system,
            platform_version: "",
            python_full_version: &full,
            python_version: &series,
            sys_platform,
        };
        let markers = markers.try_into().expect("a printed version parses");
        Self { version, source, supported: VersionSpecifiers::empty(), possible, markers }
    }

    pub(crate) fn series(&self) -> Version {
        Version::new(self.version.release().iter().take(2))
    }

    /// Each series that the project may be running under.
    pub(crate) fn each_possible(&self) -> Vec<Self> {
        let each =
            (6..=NEWEST_MINOR).map(|minor| Self::exactly(Version::new([3, minor]), self.source));
        each.filter(|one| intersection(&one.possible, &self.possible).is_some()).collect()
    }

    /// The version, if the project runs under no other series.
    pub(crate) fn known(&self) -> Option<&Version> {
        let others = VersionSpecifier::not_equals_star_version(self.series()).into();
        intersection(&self.possible, &others).is_none().then_some(&self.version)
    }

    /// Whether a marker holds on this machine, with no extra asked for.
    pub(crate) fn meets(&self, marker: &MarkerTree) -> bool {
        marker.evaluate(&self.markers, &[])
    }

    /// Whether a release with this `Requires-Python` can be installed.
    pub(crate) fn can_install(&self, requires_python: Option<&str>) -> bool {
        let required = requires_python.and_then(|text| text.parse().ok());
        required.is_none_or(|required| intersection(&self.possible, &required).is_some())
    }
}

/// Reads `3.12`, `3.12.4`, and names such as `cpython-3.13t` or `pypy3.10-7.3.17`.
pub(crate) fn parse_python_version(text: &str) -> Option<Version> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:c?python|pypy)?[-@]?([23]\.[0-9]{1,3}(?:\.[0-9]{1,3})?)(?:$|[^0-9])")
            .expect("the pattern is valid")
    });
    VERSION.captures(text.trim())?[1].parse().ok()
}
