//! Which release of a library its errors are judged at, and how well that release is known.

use jiff::civil::Date;
use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};

use crate::lifecycle::{Coverage, History, Release, is_calendar_version, is_same_series};
use crate::pins::{Pin, PinDoubt, Python, exact_version, intersection, lowest_version, series};
use crate::resolve;

/// The release that a project runs, as far as its files tell.
#[derive(Clone)]
pub(crate) struct Choice {
    pub(crate) version: Version,
    /// How the release was chosen, such as `pinned`.
    pub(crate) reason: &'static str,
    /// These rule out the known releases in its range that the project's tool would never install.
    exclusions: Vec<VersionSpecifier>,
    /// The read releases around it, if `version` only stands for some release between them.
    pub(super) between: Option<[Version; 2]>,
}

/// What bears on the choice within a range, besides the range.
pub(super) struct Preferences<'a> {
    pub(super) python: &'a Python,
    /// What other libraries require of this one.
    pub(super) demands: &'a [VersionSpecifiers],
    pub(super) suits_other_pins: &'a dyn Fn(&Release) -> bool,
    /// Whether `db sync` has read both ends of this very range.
    pub(super) is_synced: bool,
    /// Whether the history was made with such a range in view, and so has its newest release.
    pub(super) has_newest: bool,
    /// The last day of publication that `exclude-newer` allows.
    pub(super) last_day: Option<Date>,
}

impl Choice {
    pub(super) fn new(version: &Version, reason: &'static str) -> Self {
        Self { version: version.clone(), reason, exclusions: Vec::new(), between: None }
    }

    /// The release as messages give it.
    pub(crate) fn release(&self) -> String {
        match &self.between {
            Some([older, newer]) => format!("{older} to {newer}"),
            None => self.version.to_string(),
        }
    }

    /// The release that is known without asking what an installer would pick.
    pub(super) fn certain(pin: Option<&Pin>, installed: Option<&Version>) -> Option<Self> {
        let exact = pin.filter(|pin| pin.doubt.is_none()).and_then(|p| exact_version(&p.specifier));
        let installed = installed.filter(|&v| pin.is_none_or(|pin| pin.specifier.contains(v)));
        let forked = pin.and_then(|pin| pin.forks.last());
        (exact.map(|version| Self::new(version, "pinned")))
            .or(installed.map(|version| Self::new(version, "installed")))
            .or(forked.map(|version| Self::new(version, "newest locked")))
    }

    /// What an installer would pick for a range, given what other libraries demand.
    pub(super) fn newest(pin: &Pin, history: &History, preferences: &Preferences) -> Option<Self> {
        let Preferences { python, demands, suits_other_pins, has_newest, last_day, .. } =
            *preferences;
        let mut candidates: Vec<&Release> =
            history.releases().filter(|release| pin.specifier.contains(&release.version)).collect();
        if let Some(last_day) = last_day {
            candidates.retain(|release| {
                date_of(history, &release.version).is_some_and(|date| date <= last_day)
            });
        }
        // A preference that no release meets is ignored, since the project runs somehow.
        let mut prefer = |preference: &dyn Fn(&Release) -> bool| {
            if candidates.iter().any(|release| preference(release)) {
                candidates.retain(|release| preference(release));
            }
        };
        let limits = || pin.limits.iter().chain(demands);
        prefer(&|release| !release.version.any_prerelease());
        limits().for_each(|limit| prefer(&|release| limit.contains(&release.version)));
        prefer(&|release| python.can_install(release.requires_python.as_deref()));
        let mut exact = limits().filter_map(exact_version);
        if let Some(version) = exact.find(|version| pin.specifier.contains(version)) {
            return Some(Self::new(version, "required"));
        }
        // This preference parses a release's requirements, so it is asked of as few as can be.
        let suited = candidates.iter().rfind(|release| suits_other_pins(release));
        let Some(newest) = suited.or(candidates.last()) else {
            if last_day.is_some() {
                return None;
            }
            let version = lowest_version(&pin.specifier)?;
            return Some(Self::new(version, "allowed from"));
        };
        // A series that was never read may have names that the newest known release lacks.
        let is_allowed = |version: &Version| {
            pin.specifier.contains(version) && limits().all(|limit| limit.contains(version))
        };
        if let Some(last_day) = last_day {
            let later = history.releases().map(|release| &release.version);
            let later: Vec<_> = later.filter(|version| **version > newest.version).collect();
            // A synced release has no date, so it may or may not be too new.
            let undated = later.iter().take_while(|version| date_of(history, version).is_none());
            let undated: Vec<_> = undated.filter(|version| is_allowed(version)).collect();
            if !undated.iter().all(|version| is_same_series(version, &newest.version)) {
                return None;
            }
            // Where a series' first release is not bundled, it may have come before that day.
            if let Some(&next) = later.iter().find(|version| date_of(history, version).is_some())
                && date_of(history, next) > Some(last_day)
                && unread_series_before(&newest.version, next).iter().any(is_allowed)
            {
                let older = undated.last().map_or(&newest.version, |version| **version);
                let between = Some([older.clone(), next.clone()]);
                return Some(Self { between, ..Self::new(&next_patch(older), "by date") });
            }
            // Any of the patches up to the next dated one may be the last before that day.
            let between = next_patch(&newest.version);
            let has_gap = later
                .first()
                .is_some_and(|next| series(next) == series(&newest.version) && between < **next);
            if has_gap && is_allowed(&between) {
                return Some(Self::new(&between, "about"));
            }
            if !undated.is_empty() {
                return Some(Self::new(&newest.version, "about"));
            }
        }
        let unread = unread_series_after(history, &newest.version, has_newest);
        Some(match unread.into_iter().find(is_allowed) {
            Some(version) => Self::new(&version, "allowed at least"),
            None => Self::new(&newest.version, "newest allowed"),
        })
    }

    /// What uv picks for a range where it takes the lowest release. `None` without a lower bound.
    pub(super) fn lowest(pin: &Pin, history: &History, preferences: &Preferences) -> Option<Self> {
        // A limit that the pin can't meet is passed over, since the project runs somehow.
        let limits = pin.limits.iter().chain(preferences.demands);
        let range = limits.fold(pin.specifier.clone(), |range, limit| {
            intersection(&range, limit).unwrap_or(range)
        });
        let bound = lowest_version(&range)?;
        let known = || history.releases().filter(|release| range.contains(&release.version));
        let first = known().next();
        if first.is_some_and(|release| !(preferences.suits_other_pins)(release))
            && let Some(suited) = known().find(|release| (preferences.suits_other_pins)(release))
        {
            return Some(Self::new(&suited.version, "about"));
        }
        let is_allowed = range.contains(bound);
        let start = if is_allowed { bound.clone() } else { next_patch(bound) };
        // A bound need not be a release. A sync has then read the first one after it.
        let was_read = preferences.is_synced && lowest_version(&pin.specifier) == Some(bound);
        Some(match (Knowledge::of(history, &start), first) {
            (Knowledge::Partial | Knowledge::None, Some(first)) if was_read => {
                Self::new(&first.version, "lowest allowed")
            }
            _ if is_allowed => Self::new(bound, "lowest allowed"),
            _ if range.contains(&start) => Self::new(&start, "about"),
            _ => Self::new(first.map_or(bound, |first| &first.version), "about"),
        })
    }

    /// Records the releases in the range that can't be installed. If a lock has several versions,
    /// these are all other series. Otherwise they are the newer releases from after `last_day`.
    pub(super) fn skip(&mut self, pin: &Pin, history: &History, last_day: Option<Date>) {
        let is_skipped = |version: &Version| {
            if !pin.forks.is_empty() {
                return !pin.forks.iter().any(|fork| is_same_series(fork, version));
            }
            let is_early = |last_day| date_of(history, version).is_some_and(|d| d <= last_day);
            *version > self.version && !last_day.is_none_or(is_early)
        };
        let versions = history.releases().map(|release| release.version.clone());
        let (skipped, kept): (Vec<_>, Vec<_>) =
            versions.filter(|version| pin.specifier.contains(version)).partition(is_skipped);
        // One bound stands for the newest ones, of which there may be hundreds.
        let own = self.version.clone().without_local();
        let last = kept.into_iter().fold(own, Ord::max);
        let (between, later): (Vec<_>, Vec<_>) = skipped.into_iter().partition(|one| *one <= last);
        self.exclusions = between.into_iter().map(VersionSpecifier::not_equals_version).collect();
        if !later.is_empty() {
            self.exclusions.push(VersionSpecifier::less_than_equal_version(last));
        }
    }

    pub(super) fn into_pin(self, pin: Option<&Pin>) -> resolve::LibraryPin {
        let is_range = |pin: &&Pin| {
            pin.doubt.is_none()
                && !pin.specifier.is_empty()
                && exact_version(&pin.specifier).is_none()
        };
        let label = format!("{}: {}", self.reason, self.release());
        resolve::LibraryPin::Declared {
            label,
            version: self.version,
            range: pin
                .filter(is_range)
                .map(|pin| pin.specifier.iter().cloned().chain(self.exclusions).collect()),
        }
    }
}

fn date_of(history: &History, version: &Version) -> Option<Date> {
    history.date(version)?.parse().ok()
}

fn next_patch(version: &Version) -> Version {
    let [major, minor] = series(version);
    Version::new([major, minor, version.release().get(2).unwrap_or(&0).saturating_add(1)])
}

/// The starts of the nearest and the farthest series that begin between two read releases.
fn unread_series_before(older: &Version, newer: &Version) -> Vec<Version> {
    let ([major, minor], [next_major, next_minor]) = (series(older), series(newer));
    // A calendar skips the months without a release.
    if is_calendar_version(older) {
        let start = Version::new([next_major, next_minor]);
        return Vec::from_iter((*older < start && start < *newer).then_some(start));
    }
    let nearest = match major == next_major {
        true => [major, minor.saturating_add(1)],
        false => [major.saturating_add(1), 0],
    };
    let starts = [nearest, [next_major, next_minor]].map(Version::new).into_iter();
    starts.filter(|start| older < start && start < newer).collect()
}

/// The starts of the next series, where the history skips them or may do so. Before 0.1 there are
/// two: the next minor release, and the next patch.
fn unread_series_after(history: &History, version: &Version, has_newest: bool) -> Vec<Version> {
    let [major, minor] = series(version);
    let later = history.releases().map(|release| &release.version).find(|later| *later > version);
    let is_skipped = match later.map(series) {
        // A calendar skips the months without a release.
        Some([same, next]) if same == major && !is_calendar_version(version) => {
            next.saturating_sub(minor) > 1
        }
        _ => !has_newest,
    };
    let mut starts =
        Vec::from_iter(is_skipped.then(|| Version::new([major, minor.saturating_add(1)])));
    let patch = next_patch(version);
    // The last read release before 0.1 is the last that there is, if the history is a built one.
    let is_patch_skipped = match later {
        Some(later) if series(later) == [0, 0] => patch < *later,
        _ => !has_newest,
    };
    if [major, minor] == [0, 0] && is_patch_skipped {
        starts.push(patch);
    }
    starts
}

/// How well the database knows the release that a project runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knowledge {
    /// Exactly this release was read.
    Exact,
    /// Releases of its own series were read, before and after it.
    Series,
    /// Only other series were read, so what is new in its own is not known.
    Partial,
    /// It is read from the project's environment when code imports it.
    Installed,
    None,
    /// The project's files do not say which release it is.
    Undecided(PinDoubt),
}

impl Knowledge {
    pub(super) fn of(history: &History, version: &Version) -> Self {
        match history.coverage(version) {
            Coverage::Exact(_) => Self::Exact,
            Coverage::WithinSeries(..) => Self::Series,
            Coverage::BetweenSeries(..) | Coverage::After(_) => Self::Partial,
            Coverage::Before => Self::None,
        }
    }

    /// The heading under which a library is listed as unchecked. `None` if it is fully checked.
    pub(super) fn gap(self) -> Option<&'static str> {
        match self {
            Self::Exact | Self::Series => None,
            Self::Partial => Some("Partly checked (release not read)"),
            Self::None | Self::Installed => Some("Not checked (no data)"),
            Self::Undecided(_) => Some("Not checked (release unclear)"),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Series => "series",
            Self::Partial => "partial",
            Self::Installed => "installed",
            Self::None => "none",
            Self::Undecided(_) => "undecided",
        }
    }
}
