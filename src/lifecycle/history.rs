//! Every known release of one library.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pep440_rs::Version;

use super::block::PathEntry;
use super::{
    ApiPath, FileFacts, HistoryFile, Need, Release, Rename, Routine, Symbol, overlap, renames,
};
use crate::source::Digest;

/// A release's position in its [`History`], oldest first.
pub(crate) type ReleaseIndex = usize;

/// Consecutive releases of a [`History`].
pub(crate) type ReleaseRange = Range<ReleaseIndex>;

/// The releases of one or more history files, merged in version order.
pub(crate) struct History {
    files: Vec<Arc<HistoryFile>>,
    /// For each release, its file and its position there.
    places: Vec<(usize, usize)>,
    /// For each release, those around it that are consecutive in its file too.
    stretches: Vec<ReleaseRange>,
    renames: OnceLock<Vec<Rename>>,
    digest: OnceLock<Digest>,
}

/// Where a version lies among the releases that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    Exact(ReleaseIndex),
    /// The version is between two read releases of its own minor series, so it has what both agree
    /// on.
    WithinSeries(ReleaseIndex, ReleaseIndex),
    /// The version is between read releases of different series, so it may have names that neither
    /// has.
    BetweenSeries(ReleaseIndex, ReleaseIndex),
    /// The version is newer than the newest read release, which is this one.
    After(ReleaseIndex),
    /// The version is older than every read release, so nothing is known of it.
    Before,
}

/// Whether a version between these two has what both agree on. Before 0.1, any release may change
/// anything, so each is a series of its own.
pub(crate) fn is_same_series(one: &Version, other: &Version) -> bool {
    let series = |version: &Version| {
        let part = |at| version.release().get(at).copied().unwrap_or(0);
        let patch = if (part(0), part(1)) == (0, 0) { part(2) } else { 0 };
        (version.epoch(), part(0), part(1), patch)
    };
    series(one) == series(other)
}

/// Whether a version starts with a year and a month, so that gaps between its series are normal.
pub(crate) fn is_calendar_version(version: &Version) -> bool {
    matches!(version.release(), [2000..=2999, 1..=12, ..])
}

impl History {
    /// Merges the files. Of several that have the same release, the first counts. `None` if they
    /// have no release at all.
    pub(crate) fn merge(files: Vec<Arc<HistoryFile>>) -> Option<Self> {
        let mut places: Vec<_> = (files.iter().enumerate())
            .flat_map(|(number, file)| (0..file.releases().len()).map(move |at| (number, at)))
            .collect();
        let version = |&(file, at): &(usize, usize)| &files[file].releases()[at].version;
        places.sort_by_key(version);
        places.dedup_by_key(|place| version(place));
        let mut stretches = Vec::new();
        for stretch in places.chunk_by(|&(file, at), &next| next == (file, at + 1)) {
            let releases = stretches.len()..stretches.len() + stretch.len();
            stretches.resize(releases.end, releases);
        }
        (!places.is_empty()).then_some(Self {
            files,
            places,
            stretches,
            renames: OnceLock::new(),
            digest: OnceLock::new(),
        })
    }

    /// The distribution's name, normalised as in PEP 503.
    pub(crate) fn distribution(&self) -> &str {
        self.files[0].distribution()
    }

    pub(crate) fn digest(&self) -> Digest {
        let all =
            || self.files.iter().map(|file| file.digest()).fold(Digest::default(), Digest::and);
        *self.digest.get_or_init(all)
    }

    pub(crate) fn release(&self, index: ReleaseIndex) -> &Release {
        let (file, at) = self.place(index);
        &file.releases()[at]
    }

    pub(crate) fn releases(&self) -> impl DoubleEndedIterator<Item = &Release> + ExactSizeIterator {
        (0..self.places.len()).map(|index| self.release(index))
    }

    pub(crate) fn indices(&self) -> ReleaseRange {
        0..self.places.len()
    }

    /// The day on which exactly this version was published, if `db build` has read it.
    pub(crate) fn date(&self, version: &Version) -> Option<&str> {
        let Coverage::Exact(release) = self.coverage(version) else { return None };
        self.release(release).date.as_deref()
    }

    pub(crate) fn coverage(&self, version: &Version) -> Coverage {
        let version = version.clone().without_local();
        let is_older =
            |&(file, at): &(usize, usize)| self.files[file].releases()[at].version < version;
        let next = self.places.partition_point(is_older);
        if next == self.places.len() {
            return Coverage::After(next - 1);
        }
        if self.release(next).version == version {
            Coverage::Exact(next)
        } else if next == 0 {
            Coverage::Before
        } else if is_same_series(&self.release(next - 1).version, &self.release(next).version) {
            Coverage::WithinSeries(next - 1, next)
        } else {
            Coverage::BetweenSeries(next - 1, next)
        }
    }

    /// What is stored at exactly this path. [`Symbols`](super::Symbols) follows aliases and bases.
    pub(crate) fn symbol(&self, release: ReleaseIndex, path: &ApiPath) -> Option<&Symbol> {
        let (file, at) = self.place(release);
        file.symbol(at, path).0
    }

    /// Like [`symbol`](Self::symbol), with releases around this one that surely give the same.
    pub(crate) fn symbol_span(
        &self,
        release: ReleaseIndex,
        path: &ApiPath,
    ) -> (Option<&Symbol>, ReleaseRange) {
        let (file, at) = self.place(release);
        let (symbol, positions) = file.symbol(at, path);
        (symbol, self.range_of(release, &positions))
    }

    /// Each symbol that the releases before `end` have at this path, newest first.
    pub(crate) fn symbols_before(
        &self,
        mut end: ReleaseIndex,
        path: &ApiPath,
    ) -> impl Iterator<Item = &Symbol> {
        let previous = move || {
            let (symbol, releases) = self.symbol_span(end.checked_sub(1)?, path);
            end = releases.start;
            Some(symbol)
        };
        std::iter::from_fn(previous).flatten()
    }

    pub(crate) fn ever_has(&self, path: &ApiPath) -> bool {
        self.symbols_before(self.places.len(), path).next().is_some()
    }

    /// The names that any release has directly in a module or class. One may come several times.
    pub(crate) fn children_ever(
        &self,
        scope: &ApiPath,
    ) -> impl Iterator<Item = &ApiPath> + use<'_> {
        let prefix = scope.child("");
        let entries = self.files.iter().flat_map(move |file| entries_under(file, prefix.clone()));
        entries.filter(|entry| entry.has_symbol()).map(PathEntry::path)
    }

    /// The symbols whose path is `prefix` and one more name, with releases around this one that
    /// surely have the same.
    pub(crate) fn listing(
        &self,
        release: ReleaseIndex,
        prefix: ApiPath,
    ) -> (Vec<(&ApiPath, &Symbol)>, ReleaseRange) {
        let (file, at) = self.place(release);
        let (mut symbols, mut unchanged) = (Vec::new(), 0..usize::MAX);
        for entry in entries_under(file, prefix) {
            let (symbol, positions) = entry.symbol(at);
            symbols.extend(symbol.map(|symbol| (entry.path(), symbol)));
            unchanged = overlap(&unchanged, &positions);
        }
        (symbols, self.range_of(release, &unchanged))
    }

    /// The names directly in a module or class, without inherited members and submodules.
    pub(crate) fn children(
        &self,
        release: ReleaseIndex,
        scope: &ApiPath,
    ) -> impl Iterator<Item = (&ApiPath, &Symbol)> {
        self.directly_under(release, scope.child(""))
    }

    pub(crate) fn submodules(
        &self,
        release: ReleaseIndex,
        package: &ApiPath,
    ) -> impl Iterator<Item = (&ApiPath, &Symbol)> {
        self.directly_under(release, package.submodule(""))
    }

    /// Whether any release sets an attribute of this name on an object other than `self`.
    pub(crate) fn assigns(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.assigns(name))
    }

    /// What loading a module needs. `None` if it needs nothing that may be missing.
    pub(crate) fn loading(&self, release: ReleaseIndex, module: &str) -> Option<FileFacts<Need>> {
        let (file, at) = self.place(release);
        file.loading(at, module)
    }

    /// What a module's functions need.
    pub(crate) fn routines(
        &self,
        release: ReleaseIndex,
        module: &str,
    ) -> Option<FileFacts<Routine>> {
        let (file, at) = self.place(release);
        file.routines(at, module)
    }

    /// Whether the release may set this name, or what it lies in, in another distribution.
    pub(crate) fn patches(&self, release: ReleaseIndex, path: &ApiPath) -> bool {
        let (file, at) = self.place(release);
        let Some(patches) = file.patches(at, path.top_level()) else { return false };
        let mut names = Vec::from_iter(path.parent().map(|owner| owner.child("*").dotted()));
        names
            .extend(std::iter::successors(Some(path.clone()), ApiPath::parent).map(|p| p.dotted()));
        patches.lines.iter().any(|(_, patched)| names.contains(patched))
    }

    /// Every rename that any of the releases show, in order of the old path.
    pub(crate) fn renames(&self) -> impl Iterator<Item = &Rename> {
        let find = || {
            // Each file has compared its own releases already.
            let seams = (1..self.places.len())
                .filter(|&next| self.places[next - 1].0 != self.places[next].0)
                .flat_map(|next| {
                    let (file, at) = self.place(next - 1);
                    file.renames_towards(at, self.place(next))
                });
            let stored = self.files.iter().flat_map(|file| file.renames());
            renames::distinct(stored.chain(seams).collect())
        };
        self.renames.get_or_init(find).iter()
    }

    /// The paths at which this release may define a class of this name.
    pub(crate) fn classes_named(
        &self,
        release: ReleaseIndex,
        name: &str,
    ) -> impl Iterator<Item = &ApiPath> {
        self.place(release).0.classes_named(name)
    }

    fn directly_under(
        &self,
        release: ReleaseIndex,
        prefix: ApiPath,
    ) -> impl Iterator<Item = (&ApiPath, &Symbol)> {
        let (file, at) = self.place(release);
        entries_under(file, prefix)
            .filter_map(move |entry| Some((entry.path(), entry.symbol(at).0?)))
    }

    /// Turns the positions around a release in its file into the releases around it here.
    fn range_of(&self, release: ReleaseIndex, positions: &Range<usize>) -> ReleaseRange {
        let at = self.places[release].1;
        let start = release.saturating_sub(at - positions.start);
        overlap(&(start..release.saturating_add(positions.end - at)), &self.stretches[release])
    }

    fn place(&self, index: ReleaseIndex) -> (&HistoryFile, usize) {
        let (file, at) = self.places[index];
        (&self.files[file], at)
    }
}

fn entries_under(file: &HistoryFile, prefix: ApiPath) -> impl Iterator<Item = PathEntry<'_>> {
    let length = prefix.as_str().len();
    let is_direct = |rest: &str| !rest.contains(['.', ':']);
    (file.with_prefix(prefix))
        .filter(move |entry| entry.path().as_str().get(length..).is_some_and(is_direct))
}
