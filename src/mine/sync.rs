//! Fetches and reads the releases that pins need.
//!
//! A sync first works out the releases of every pin, and then fetches and reads them all. Both
//! steps run in parallel, and each release is in the store as soon as it has been read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};
use pep508_rs::PackageName;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::prefetch;
use super::catalog::{Catalog, Eligible, End, cached, targets};
use super::installer::Download;
use super::refusal::Refusal;
use super::{Installer, ReleaseReading, is_covered, read_release};
use crate::lifecycle::{History, HistoryFile, Store, bundled_history};
use crate::pins::{exact_version, series};
use crate::process::ToolFailure;

/// The fewest and the most jobs at once. Some wait for the network, and each reading takes memory.
const JOBS: (usize, usize) = (4, 8);
/// A start of pip that is shared by fewer releases costs more than it gains by running beside
/// another.
const SMALLEST_BATCH: usize = 4;
/// For this long, the index is not asked again whether a range has a newer release.
const RANGE_FRESHNESS: Duration = Duration::from_secs(60 * 60);

/// One pin to sync. Its parts are parsed types, so no text from a project reaches the installer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct SyncRequest {
    pub(crate) name: PackageName,
    pub(crate) specifier: VersionSpecifiers,
    /// The series of the project's Python.
    pub(crate) python: Version,
}

impl SyncRequest {
    /// The key under which the store records a finished sync.
    pub(crate) fn key(&self, goal: SyncGoal) -> String {
        let pin = match exact_version(&self.specifier) {
            Some(version) => version.to_string(),
            None => format!("{} on {}", self.specifier, self.python),
        };
        match goal {
            SyncGoal::Pinned => pin,
            SyncGoal::History => format!("history of {pin}"),
        }
    }

    /// As in a requirements file.
    pub(crate) fn pin(&self) -> String {
        format!("{}{}", self.name, self.specifier).replace(' ', "")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SyncGoal {
    /// The release that a pin means, and the ends of a range.
    Pinned,
    /// Also the releases that tell when names came and went.
    History,
}

/// Follows a sync, from any of its threads.
pub(crate) trait SyncMonitor: Sync {
    /// `done` of `total` releases have been dealt with before this one.
    fn fetching(&self, name: &PackageName, version: &Version, done: usize, total: usize);

    fn is_cancelled(&self) -> bool {
        false
    }
}

impl<F: Fn(&PackageName, &Version) + Sync> SyncMonitor for F {
    fn fetching(&self, name: &PackageName, version: &Version, _: usize, _: usize) {
        self(name, version);
    }
}

#[derive(Default)]
pub(crate) struct Synced {
    /// The releases that were read now.
    pub(crate) read: Vec<Version>,
    pub(crate) notes: Vec<String>,
    /// Why the release that the pin means is still not known.
    pub(crate) error: Option<anyhow::Error>,
}

#[derive(Default)]
pub(crate) struct Syncer {
    store: Store,
    /// The installer is found on first use, since even finding it starts a process.
    installer: OnceLock<Result<Installer>>,
}

/// One pin during a sync.
struct PinSync<'a> {
    request: &'a SyncRequest,
    python: &'a str,
    /// The library's bundled and shared histories, which already tell when names came and went.
    curated: Option<History>,
    stored: Vec<Arc<HistoryFile>>,
    catalog: OnceLock<Catalog<'a>>,
    /// The release that the pin means, once that is known.
    meant: Option<Version>,
    /// The releases to read, starting with the one that is meant.
    wanted: Vec<Version>,
    /// The goals that are reached once those are read.
    reaches: Vec<SyncGoal>,
    synced: Synced,
}

/// A release to read, and the first of the pins that want it.
type WantedRelease<'s, 'a> = (&'s PinSync<'a>, &'s Version);
/// The notes on each release that was read, or why it wasn't.
type Readings = BTreeMap<(PackageName, Version), Result<Vec<String>, ReadingFailure>>;

#[derive(Clone)]
struct ReadingFailure {
    message: String,
    /// Whether another try may succeed.
    is_passing: bool,
}

impl From<anyhow::Error> for ReadingFailure {
    fn from(error: anyhow::Error) -> Self {
        let is_passing = match Refusal::of(&error) {
            Some(refusal) => refusal == Refusal::Unreachable,
            None => error.is::<ToolFailure>(),
        };
        Self { message: format!("{error:#}"), is_passing }
    }
}

impl Syncer {
    /// Gives one result for each request, in their order.
    pub(crate) fn sync(
        &self,
        requests: &[SyncRequest],
        goal: SyncGoal,
        monitor: &dyn SyncMonitor,
    ) -> Vec<Synced> {
        let pythons = Vec::from_iter(requests.iter().map(|request| request.python.to_string()));
        let work = || {
            let each = requests.par_iter().zip(&pythons).with_max_len(1);
            let pins: Vec<_> =
                each.map(|(request, python)| self.plan(request, python, goal, monitor)).collect();
            let readings = self.read_all(&pins, monitor);
            let mut reported = BTreeSet::new();
            pins.into_iter().map(|pin| self.finish(pin, &readings, &mut reported)).collect()
        };
        match rayon::ThreadPoolBuilder::new().num_threads(cores().clamp(JOBS.0, JOBS.1)).build() {
            Ok(pool) => pool.install(work),
            Err(_) => work(),
        }
    }

    fn plan<'a>(
        &'a self,
        request: &'a SyncRequest,
        python: &'a str,
        goal: SyncGoal,
        monitor: &dyn SyncMonitor,
    ) -> PinSync<'a> {
        let name = request.name.as_ref();
        let curated =
            bundled_history(name).into_iter().chain(self.store.shared(name).into_iter().flatten());
        let mut pin = PinSync {
            request,
            python,
            curated: History::merge(curated.collect()),
            stored: Vec::new(),
            catalog: OnceLock::new(),
            meant: exact_version(&request.specifier).map(|one| one.clone().without_local()),
            wanted: Vec::new(),
            reaches: Vec::new(),
            synced: Synced::default(),
        };
        let mut others = Vec::new();
        for (version, file) in self.store.synced(name) {
            match file {
                Ok(file) => pin.stored.push(file),
                Err(error) => {
                    pin.synced.notes.push(format!("{error}; reading that release again"));
                    others.push(version);
                }
            }
        }
        if monitor.is_cancelled() {
            return pin;
        }
        let age = |goal| self.store.completed(name, &request.key(goal));
        let wants_history =
            goal == SyncGoal::History && pin.curated.is_none() && age(SyncGoal::History).is_none();
        let is_fresh = age(SyncGoal::Pinned).is_some_and(|age| age < RANGE_FRESHNESS);
        if pin.meant.is_none() && (wants_history || !is_fresh) {
            match self.catalog(&pin).and_then(|catalog| ends(catalog, &request.specifier)) {
                Ok((meant, ends)) => {
                    pin.meant = Some(meant.without_local());
                    pin.reaches.push(SyncGoal::Pinned);
                    others.extend(ends);
                }
                Err(error) => pin.synced.error = Some(error),
            }
        }
        if let (Some(meant), true) = (&pin.meant, wants_history) {
            match self.catalog(&pin).and_then(|catalog| find_landmarks(catalog, meant)) {
                Ok(found) => {
                    pin.reaches.push(SyncGoal::History);
                    others.extend(found);
                }
                Err(error) => {
                    // No later try will find the past of a private library.
                    if Refusal::of(&error) == Some(Refusal::NoLibrary) {
                        pin.reaches.push(SyncGoal::History);
                    }
                    let note = format!("cannot list the other releases of {name}: {error:#}");
                    pin.synced.notes.push(note);
                }
            }
        }
        let others = BTreeSet::from_iter(others.into_iter().map(Version::without_local));
        let others = others.into_iter().filter(|version| Some(version) != pin.meant.as_ref());
        let all = pin.meant.iter().cloned().chain(others);
        pin.wanted = all.filter(|version| !pin.has(version)).collect();
        pin
    }

    fn read_all(&self, pins: &[PinSync], monitor: &dyn SyncMonitor) -> Readings {
        let batches = batches(pins);
        let (total, readings) = (batches.iter().map(Vec::len).sum(), Mutex::new(Readings::new()));
        let lock = || readings.lock().unwrap_or_else(PoisonError::into_inner);
        let pip = Installer::likely_pip();
        // Threads take the batches in order, so the pinned releases come first.
        batches.iter().par_bridge().for_each(|batch| {
            if monitor.is_cancelled() {
                return;
            }
            for (pin, version) in batch {
                monitor.fetching(&pin.request.name, version, lock().len(), total);
            }
            let failure = pip.as_ref().and_then(|pip| prefetch_batch(pip, batch).err());
            let failure = failure.map(ReadingFailure::from);
            batch.par_iter().with_max_len(1).for_each(|&(pin, version)| {
                let reading = match &failure {
                    _ if monitor.is_cancelled() => return,
                    Some(failure) if !pin.has_downloaded(version) => Err(failure.clone()),
                    _ => self.read(pin, version).map_err(ReadingFailure::from),
                };
                lock().insert((pin.request.name.clone(), version.clone()), reading);
            });
        });
        readings.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, pin: &PinSync<'_>, version: &Version) -> Result<Vec<String>> {
        let name = &pin.request.name;
        let files = match (cached(name, version, pin.python), pin.catalog.get()) {
            (Some((files, _)), _) => files,
            (None, Some(catalog)) => catalog.fetch(version)?,
            (None, None) => Catalog::new(self.installer()?, name, pin.python).fetch(version)?,
        };
        let ReleaseReading { bytes, notes } =
            read_release(name.as_ref(), &files, pin.curated.as_ref())?;
        self.store.save_synced(name.as_ref(), version, &bytes)?;
        Ok(notes)
    }

    /// Of several pins that wanted one release, only the first reports that it was read.
    fn finish(
        &self,
        PinSync { request, meant, wanted, mut reaches, mut synced, .. }: PinSync,
        readings: &Readings,
        reported: &mut BTreeSet<(PackageName, Version)>,
    ) -> Synced {
        let name = &request.name;
        for version in wanted {
            let key = (name.clone(), version.clone());
            match readings.get(&key) {
                Some(Ok(_)) if !reported.insert(key) => {}
                Some(Ok(notes)) => {
                    synced
                        .notes
                        .extend(notes.iter().map(|note| format!("{name} {version}: {note}")));
                    synced.read.push(version);
                }
                Some(Err(ReadingFailure { message, is_passing })) => {
                    if Some(&version) == meant.as_ref() {
                        reaches.retain(|goal| *goal != SyncGoal::Pinned);
                        synced.error = Some(anyhow!("{message}"));
                    } else {
                        // The other releases only date the changes.
                        synced.notes.push(format!("skipped {name} {version}: {message}"));
                    }
                    if *is_passing {
                        reaches.clear();
                    }
                }
                None => reaches.clear(),
            }
        }
        for goal in reaches {
            if let Err(error) = self.store.save_completed(name.as_ref(), &request.key(goal)) {
                synced.error.get_or_insert(error.into());
            }
        }
        synced
    }

    fn installer(&self) -> Result<&Installer> {
        let installer = self.installer.get_or_init(Installer::find);
        installer.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn catalog<'p, 'a>(&'a self, pin: &'p PinSync<'a>) -> Result<&'p Catalog<'a>> {
        let (installer, request) = (self.installer()?, pin.request);
        Ok(pin.catalog.get_or_init(|| Catalog::new(installer, &request.name, pin.python)))
    }
}

impl PinSync<'_> {
    fn has(&self, version: &Version) -> bool {
        let mut stored = self.stored.iter().flat_map(|file| file.releases());
        stored.any(|release| release.version == *version)
            || self.curated.as_ref().is_some_and(|history| is_covered(history, version))
    }

    fn has_downloaded(&self, version: &Version) -> bool {
        let name = &self.request.name;
        targets(self.python).any(|target| Download::cached(name, version, target).is_some())
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Groups the wanted releases so that pip can take each group at once: for one Python, and with at
/// most one release of a library.
fn batches<'s, 'a>(pins: &'s [PinSync<'a>]) -> Vec<Vec<WantedRelease<'s, 'a>>> {
    let mut by_library = BTreeMap::<_, Vec<WantedRelease>>::new();
    for pin in pins {
        let own = by_library.entry(&pin.request.name).or_default();
        for version in &pin.wanted {
            if own.iter().all(|(_, other)| *other != version) {
                own.push((pin, version));
            }
        }
    }
    let mut rounds = BTreeMap::<_, Vec<WantedRelease>>::new();
    for (round, release) in by_library.into_values().flat_map(|all| all.into_iter().enumerate()) {
        rounds.entry((round, release.0.python)).or_default().push(release);
    }
    let split = |round: &Vec<WantedRelease<'s, 'a>>| {
        let size = round.len().div_ceil(cores().min(JOBS.1)).max(SMALLEST_BATCH);
        Vec::from_iter(round.chunks(size).map(<[_]>::to_vec))
    };
    rounds.values().flat_map(split).collect()
}

fn prefetch_batch(pip: &Installer, batch: &[WantedRelease]) -> Result<()> {
    let Some((first, _)) = batch.first() else { return Ok(()) };
    let is_worth_trying = |(pin, version): &&WantedRelease| {
        let lacks_wheel = pin.catalog.get().is_some_and(|one| one.lacks_usual_wheel(version));
        !lacks_wheel && !pin.has_downloaded(version)
    };
    let releases = batch.iter().filter(is_worth_trying);
    prefetch(
        pip,
        releases.map(|(pin, version)| (&pin.request.name, *version)).collect(),
        first.python,
    )
}

/// The release that an installer would pick for a range, and the range's ends. As for an installer,
/// pre-releases count only if nothing else fits.
fn ends(catalog: &Catalog, range: &VersionSpecifiers) -> Result<(Version, Vec<Version>)> {
    let mut eligible = Eligible::default();
    let mut newest = catalog.find(range, End::Newest, eligible)?;
    if newest.is_none() {
        eligible.takes_prereleases = true;
        newest = catalog.find(range, End::Newest, eligible)?;
    }
    let newest = newest.context("the index has no release that fits the pin")?;
    let mut ends = vec![newest.clone()];
    if range.iter().any(VersionSpecifier::has_lower_bound) {
        ends.extend(catalog.find(range, End::Oldest, eligible)?);
    }
    let installable =
        catalog.find(range, End::Newest, Eligible { must_install: true, ..eligible })?;
    Ok((installable.unwrap_or(newest), ends))
}

fn find_landmarks(catalog: &Catalog, version: &Version) -> Result<Vec<Version>> {
    let eligible = Eligible { takes_prereleases: version.any_prerelease(), must_install: false };
    let find = |(range, end): (Option<_>, _)| {
        catalog.find(&range.into_iter().collect(), end, eligible).transpose()
    };
    landmarks(version).into_iter().filter_map(find).collect()
}

/// The releases around a version at which names are most likely to have come or gone: its
/// neighbours, both sides of the nearest major releases, one further back, and the newest.
fn landmarks(version: &Version) -> [(Option<VersionSpecifier>, End); 7] {
    let [major, minor] = series(version);
    let below =
        |major, minor| Some(VersionSpecifier::less_than_version(Version::new([major, minor])));
    let from = |major, minor| {
        // A series' pre-releases come before its first final release.
        let start = Version::new([major, minor]).with_dev(version.any_prerelease().then_some(0));
        Some(VersionSpecifier::greater_than_equal_version(start))
    };
    let next_major = major.saturating_add(1);
    [
        (below(major, minor), End::Newest),
        (from(major, minor.saturating_add(1)), End::Oldest),
        (below(major, 0), End::Newest),
        (below(next_major, 0), End::Newest),
        (from(next_major, 0), End::Oldest),
        (below(major, minor / 2 + 1), End::Newest),
        (None, End::Newest),
    ]
}
