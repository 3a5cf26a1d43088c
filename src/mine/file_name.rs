//! The names of wheels and sdists.

use pep440_rs::Version;
use pep508_rs::PackageName;

use crate::pins::normalize_name;

/// One of a library's files on an index.
pub(super) struct IndexFile {
    /// Without its local part, as in `2.1` for `2.1+cpu`.
    pub(super) version: Version,
    /// `None` for an sdist.
    pub(super) tags: Option<WheelTags>,
}

pub(super) struct WheelTags {
    pub(super) python: String,
    pub(super) abi: String,
    pub(super) platform: String,
}

impl IndexFile {
    /// `None` unless this is the name of a wheel or an sdist of the library.
    pub(super) fn parse(file_name: &str, library: &PackageName) -> Option<Self> {
        let (name, version, tags) = match file_name.strip_suffix(".whl") {
            Some(stem) => {
                let parts = Vec::from_iter(stem.split('-'));
                let [name, version, .., python, abi, platform] = parts[..] else { return None };
                let [python, abi, platform] = [python, abi, platform].map(str::to_owned);
                (name, version, Some(WheelTags { python, abi, platform }))
            }
            None => {
                let endings = [".tar.gz", ".tgz", ".zip", ".tar.bz2"];
                let stem = endings.iter().find_map(|ending| file_name.strip_suffix(ending))?;
                // In an old sdist's name, both the library and the version may have dashes.
                let mut dashes = stem.match_indices('-').map(|(at, _)| at);
                let end = dashes.find(|&at| normalize_name(&stem[..at]) == library.as_ref())?;
                (&stem[..end], &stem[end + 1..], None)
            }
        };
        if normalize_name(name) != library.as_ref() {
            return None;
        }
        Some(Self { version: version.parse::<Version>().ok()?.without_local(), tags })
    }
}
