//! The releases that a project gets once it is installed, and what fails among them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use pep440_rs::{Version, VersionSpecifiers};

use crate::lifecycle::{Coverage, stdlib};
use crate::pins::{Pin, Project, Python, Requirement, exact_version, intersection, normalize_name};
use crate::resolve::{
    DependencyFailure, EntryPoint, Library, Occurrence, ProjectView, WalkMemory, failures_behind,
};
use crate::syntax::Tree;
use crate::workspace::libraries::Libraries;

/// Each round goes one level deeper into the requirements, or mends an earlier pick.
const MAX_ROUNDS: usize = 8;

/// For each distribution, what others require of it.
type Demands = BTreeMap<String, Vec<(String, VersionSpecifiers)>>;

pub(super) struct FullInstall {
    /// The project's own pins.
    pub(super) own: Libraries,
    /// The same with a pin for each library that is left to the installer, if there are any.
    completed: Option<Libraries>,
    /// The names of those libraries.
    pub(super) unpinned: BTreeSet<String>,
    pub(super) memory: WalkMemory,
    demands: OnceLock<Demands>,
}

impl FullInstall {
    /// `project` is that of `base`, or differs from it in some pins.
    pub(super) fn new(base: &Libraries, project: Arc<Project>) -> Self {
        let own = base.with_project(project);
        let (mut completed, mut added) = (None, BTreeMap::new());
        for _ in 0..MAX_ROUNDS {
            let next = left_to_installer(&own, completed.as_ref().unwrap_or(&own));
            if next == added {
                break;
            }
            added = next;
            let mut project = Project::clone(&own.project);
            for (name, allowed) in &added {
                let pin = Pin { is_only_locked: true, ..Pin::unwritten(allowed.clone()) };
                project.pins.insert(name.clone(), pin);
            }
            completed = Some(base.with_project(Arc::new(project)));
        }
        let (unpinned, memory) = (added.into_keys().collect(), WalkMemory::default());
        Self { own, completed, unpinned, memory, demands: OnceLock::new() }
    }

    pub(super) fn libraries(&self) -> &Libraries {
        self.completed.as_ref().unwrap_or(&self.own)
    }

    /// What fails behind an entry point. `None` if the pinned release doesn't have that.
    pub(super) fn failures(&self, entry: &EntryPoint) -> Option<Vec<DependencyFailure>> {
        let mut failures = failures_behind(self, entry, &self.memory)?;
        failures.retain(|failure| self.can_meet(failure));
        Some(failures)
    }

    /// Whether the two releases can end up in one environment. If not, the installer refuses them
    /// or takes others, and the failure never happens.
    fn can_meet(&self, failure: &DependencyFailure) -> bool {
        let (libraries, DependencyFailure { dependent, provider, .. }) =
            (self.libraries(), failure);
        let Some(choice) = libraries.choice(provider) else { return true };
        if provider == stdlib::DISTRIBUTION {
            return self.runs_on(dependent, &choice.version);
        }
        let forbids = |(by, allowed): &(String, VersionSpecifiers)| {
            by == dependent && !allowed.contains(&choice.version)
        };
        [dependent, provider].iter().all(|name| libraries.is_installed_as_chosen(name))
            || !self.demands_on(provider).iter().any(forbids)
    }

    /// Whether the `Requires-Python` of a library's chosen release allows this series.
    pub(super) fn runs_on(&self, name: &str, python: &Version) -> bool {
        let libraries = self.libraries();
        let Some(library) = libraries.library(name) else { return true };
        let python = Python::of_series(python);
        let releases = libraries.possible_releases(name, &library.history).into_iter();
        let mut required =
            releases.map(|at| library.history.release(at).requires_python.as_deref());
        required.all(|required| python.can_install(required))
    }

    /// What the other chosen releases require of a library, each with its name.
    pub(super) fn demands_on(&self, name: &str) -> &[(String, VersionSpecifiers)] {
        let demands = self.demands.get_or_init(|| demands_of(self.libraries(), &|_| true));
        demands.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the installer chooses the library's release from a range.
    pub(super) fn is_open(&self, name: &str) -> bool {
        let libraries = self.libraries();
        let is_range = |pin: &Pin| exact_version(&pin.specifier).is_none() && !pin.is_in_lock();
        libraries.project.pins.get(name).is_some_and(is_range)
            && !libraries.is_installed_as_chosen(name)
    }

    /// The project's pins whose requirements are unknown. Any of them may hold a library back.
    pub(super) fn unread_pins(&self) -> Vec<&str> {
        let is_unread = |name: &&String| {
            !self.unpinned.contains(*name) && self.libraries().requirements_of(name).is_none()
        };
        self.own.project.pins.keys().filter(is_unread).map(String::as_str).collect()
    }

    /// Whether a known requirement, perhaps of an extra, speaks against the release that was picked.
    pub(super) fn is_disputed(&self, name: &str) -> bool {
        let libraries = self.libraries();
        let Some(choice) = libraries.choice(name) else { return false };
        let forbids_by_extra = |(other, pin): (&String, &Pin)| {
            let Some(history) = libraries.histories.get(other) else { return false };
            let releases = libraries.possible_releases(other, &history).into_iter();
            let lines = releases.flat_map(|at| history.release(at).requires.iter());
            let mut required = lines.flat_map(|line| line.parse::<Requirement>());
            pin.has_extras(other)
                && required.any(|one| one.name == name && !one.specifier.contains(&choice.version))
        };
        self.demands_on(name).iter().any(|(_, allowed)| !allowed.contains(&choice.version))
            || self.own.project.pins.iter().any(forbids_by_extra)
    }

    /// The read release that is the chosen one, or comes last before it.
    pub(super) fn position(&self, library: &Library) -> Option<usize> {
        let version = &self.libraries().choice(library.history.distribution())?.version;
        match library.history.coverage(version) {
            Coverage::Exact(at) | Coverage::After(at) => Some(at),
            Coverage::WithinSeries(at, _) | Coverage::BetweenSeries(at, _) => Some(at),
            Coverage::Before => None,
        }
    }
}

/// What the chosen releases of some libraries require.
fn demands_of(libraries: &Libraries, counts: &dyn Fn(&str) -> bool) -> Demands {
    let mut demands = Demands::new();
    for name in libraries.chosen().filter(|name| counts(name)) {
        for (other, allowed) in libraries.requirements_of(name).unwrap_or_default() {
            if !libraries.project.resolver.overridden.contains(&other) {
                demands.entry(other).or_default().push((name.to_owned(), allowed));
            }
        }
    }
    demands
}

/// The libraries whose release the installer would choose, each with what is required of it. Those
/// have no release yet, or one from a lock or an environment that a new pin forbids. `so_far` has
/// the picks of the last round.
fn left_to_installer(own: &Libraries, so_far: &Libraries) -> BTreeMap<String, VersionSpecifiers> {
    // What is locked or installed has its requirements there too.
    let is_new = |name: &str| {
        let pin = so_far.project.pins.get(name);
        pin.is_some_and(|pin| !pin.is_in_lock()) && !so_far.is_installed_as_chosen(name)
    };
    let mut left = BTreeMap::new();
    for (name, demands) in demands_of(so_far, &is_new) {
        let pin = own.project.pins.get(&name);
        let declared = pin.and_then(Pin::declared).map(|(_, allowed)| allowed);
        let is_settled = match own.choice(&name) {
            _ if pin.is_some_and(|pin| !pin.is_in_lock()) => true,
            Some(choice) => demands.iter().all(|(_, one)| one.contains(&choice.version)),
            None => pin.is_some(),
        };
        if is_settled {
            continue;
        }
        let constraints = own.project.resolver.constraints.get(&name).into_iter().flatten();
        let mut limits =
            demands.iter().map(|(_, allowed)| allowed).chain(declared).chain(constraints);
        let allowed =
            limits.try_fold(VersionSpecifiers::empty(), |all, one| intersection(&all, one));
        left.extend(allowed.map(|allowed| (name, allowed)));
    }
    left
}

/// The project as a dependency sees it: only its libraries.
impl ProjectView for FullInstall {
    fn library(&self, import_name: &str) -> Option<Arc<Library>> {
        self.libraries().imported(import_name)
    }

    fn distribution(&self, name: &str) -> Option<Arc<Library>> {
        self.libraries().library(&normalize_name(name))
    }

    fn surely_lacks(&self, distribution: &str) -> bool {
        self.own.surely_lacks(distribution)
    }

    fn find_module(&self, _: &Path, _: usize, _: &str) -> Option<Arc<Path>> {
        None
    }

    fn parse_module(&self, _: &Path) -> Option<Tree> {
        None
    }

    fn search(&self, _: Occurrence, _: &str) -> Arc<[Arc<Path>]> {
        Arc::default()
    }

    fn python_version(&self) -> Option<Version> {
        self.own.project.python.known().cloned()
    }
}
