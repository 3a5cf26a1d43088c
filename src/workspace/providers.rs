//! Which distribution supplies a module.
//!
//! A distribution's import names are its outermost modules with code. Several distributions may
//! meet under one top-level name, in three ways:
//!
//! - In a namespace package, each has its own dotted import names.
//! - A guest's import name lies inside a host's package. The longest name that fits a module
//!   counts.
//! - Rivals install the same package. Only the modules in it that one of them alone has are judged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pep440_rs::Version;

use super::libraries::Libraries;
use super::supply::{NameSet, Supply};
use crate::lifecycle::{ApiPath, Coverage, History, ReleaseIndex, quirks, stdlib};
use crate::mine::ReleaseFiles;
use crate::resolve::is_within;

impl Libraries {
    pub(super) fn supply(&self, name: &str) -> Supply {
        self.providers.answers.get(name, || {
            let suppliers =
                self.neighbours(name).filter(|one| self.import_names(one).contains(name));
            let suppliers: Vec<_> = suppliers.cloned().collect();
            if !suppliers.is_empty() {
                return self.choose_among(suppliers, name);
            }
            if let Some((parent, _)) = name.rsplit_once('.')
                && let Supply::Contested(rivals) = self.supply(parent)
            {
                return self.supply_inside_contested(rivals, name);
            }
            self.supply_in_other_releases(name)
        })
    }

    /// Whether Python or a library has a module of this top-level name, which goes before a mere folder.
    pub(super) fn has_module(&self, top_level: &str) -> bool {
        if stdlib::is_module(top_level) {
            // Where a Python may lack the module, the project may have its own.
            let python = self.library(stdlib::DISTRIBUTION);
            let mut releases = python.iter().flat_map(|python| python.history.releases());
            return releases.all(|one| one.import_names.iter().any(|name| name == top_level));
        }
        matches!(self.supply(top_level), Supply::Current(_)) || self.namesake(top_level).is_some()
    }

    /// Whether known distributions have their import names beneath this one.
    pub(super) fn is_namespace(&self, name: &str) -> bool {
        let mut names = self.neighbours(name).map(|one| self.import_names(one));
        names.any(|names| names.iter().any(|given| given != name && is_within(given, name)))
    }

    /// The modules that other distributions put inside this one's packages, or may replace.
    pub(super) fn guests(&self, host: &str) -> Vec<String> {
        let packages = self.import_names(host);
        let mut guests = NameSet::new();
        let top_levels: BTreeSet<_> = packages.iter().map(|name| top_level(name)).collect();
        let others = top_levels.into_iter().flat_map(|name| self.neighbours(name));
        for other in others.filter(|other| *other != host) {
            let is_inside = |name: &&String| {
                packages.iter().any(|package| *name != package && is_within(name, package))
            };
            guests.extend(self.import_names(other).iter().filter(is_inside).cloned());
        }
        for (substitute, modules) in &quirks().substitutes {
            let is_inside = |name: &&String| packages.iter().any(|one| is_within(name, one));
            let replaced: Vec<_> = modules.iter().filter(is_inside).cloned().collect();
            if !replaced.is_empty() && self.candidates().contains(substitute) {
                guests.extend(replaced);
            }
        }
        Vec::from_iter(guests)
    }

    /// The distributions that put something under the same top-level name.
    pub(super) fn neighbours(&self, name: &str) -> impl Iterator<Item = &String> + use<'_> {
        let index = self.providers.by_top_level.get_or_init(|| self.index());
        index.get(top_level(name)).into_iter().flatten()
    }

    /// The import names of the release that the project runs, or else of any release that may be
    /// it.
    pub(super) fn import_names(&self, distribution: &str) -> Arc<NameSet> {
        self.providers.import_names.get(distribution, || {
            let known = self.histories.known(distribution);
            let installed = match known.history {
                Some(_) => self.installation_to_read(distribution),
                None => self.project.installed(distribution),
            };
            if let Some(installed) = installed {
                let files = ReleaseFiles::from_installed(&installed.metadata);
                let names: NameSet = files.iter().flat_map(ReleaseFiles::import_names).collect();
                if !names.is_empty() || !known.is_curated() {
                    return Arc::new(names);
                }
            }
            let Some(history) = &known.history else { return Arc::default() };
            let releases = self.possible_releases(distribution, history).into_iter();
            Arc::new(releases.flat_map(|at| history.release(at).import_names.clone()).collect())
        })
    }

    /// The read releases that stand for the one that the project runs.
    pub(super) fn possible_releases(&self, name: &str, history: &History) -> Vec<ReleaseIndex> {
        match self.choice(name).map(|choice| history.coverage(&choice.version)) {
            Some(Coverage::Exact(at) | Coverage::After(at)) => vec![at],
            Some(Coverage::WithinSeries(a, b) | Coverage::BetweenSeries(a, b)) => vec![a, b],
            Some(Coverage::Before) | None => Vec::from_iter(0..history.releases().len()),
        }
    }

    fn choose_among(&self, mut rivals: Vec<String>, name: &str) -> Supply {
        let standing =
            |one: &str| (self.choice(one).is_some(), self.project.pins.contains_key(one));
        let is_installed = |one: &str| self.project.installed(one).is_some();
        let Some(best) = rivals.iter().max_by_key(|one| standing(one)).cloned() else {
            return Supply::Unknown;
        };
        // Once two are installed, a pin doesn't say whose files are on disk.
        rivals.retain(|one| {
            standing(one) == standing(&best) || (is_installed(one) && is_installed(&best))
        });
        if rivals.len() == 1 {
            return Supply::Current(best);
        }
        // Builds of one release are as good as each other.
        let version = |one: &str| self.choice(one).map(|c| c.version.clone().without_local());
        let first: Option<Version> = version(&rivals[0]);
        if first.is_none() || rivals.iter().any(|one| version(one) != first) {
            return Supply::Contested(rivals);
        }
        if let Some(curated) = rivals.iter().find(|one| self.histories.known(one).is_curated()) {
            return Supply::Current(curated.clone());
        }
        let modules = self.modules_in(&best, name);
        if modules.is_some() && rivals.iter().all(|one| self.modules_in(one, name) == modules) {
            return Supply::Current(best);
        }
        Supply::Contested(rivals)
    }

    fn supply_inside_contested(&self, rivals: Vec<String>, name: &str) -> Supply {
        let mut suppliers = Vec::new();
        for rival in &rivals {
            let Some((history, release)) = self.read_release(rival) else {
                return Supply::Unknown;
            };
            if history.symbol(release, &ApiPath::new(name)).is_some() {
                suppliers.push(rival.clone());
            }
        }
        match suppliers.len() {
            0 => Supply::Unknown,
            1 => Supply::Current(suppliers.remove(0)),
            _ => Supply::Contested(suppliers),
        }
    }

    fn supply_in_other_releases(&self, name: &str) -> Supply {
        let is_related = |given: &String| is_within(given, name) || is_within(name, given);
        let is_there =
            self.neighbours(name).any(|one| self.import_names(one).iter().any(is_related));
        if is_there || self.guess_provider(name).is_some() {
            return Supply::Unknown;
        }
        self.giver_in_any_release(name).map_or(Supply::Unknown, Supply::OtherReleases)
    }

    /// A distribution that has this import name in some release, and a pinned one if there is any.
    pub(super) fn giver_in_any_release(&self, name: &str) -> Option<String> {
        let has_it = |one: &&String| {
            let history = self.histories.get(one);
            let mut releases = history.iter().flat_map(|history| history.releases());
            releases.any(|release| release.import_names.iter().any(|given| given == name))
        };
        let suppliers = self.neighbours(name).filter(has_it);
        suppliers.max_by_key(|one| self.project.pins.contains_key(*one)).cloned()
    }

    /// A package and all the modules in it, to tell builds from parts.
    fn modules_in(&self, distribution: &str, package: &str) -> Option<Vec<ApiPath>> {
        let (history, release) = self.read_release(distribution)?;
        let (mut modules, mut pending) = (Vec::new(), vec![ApiPath::new(package)]);
        while let Some(module) = pending.pop() {
            pending.extend(history.submodules(release, &module).map(|(path, _)| path.clone()));
            modules.push(module);
        }
        Some(modules)
    }

    fn read_release(&self, distribution: &str) -> Option<(Arc<History>, ReleaseIndex)> {
        let history = self.library(distribution)?.history.clone();
        match history.coverage(&self.choice(distribution)?.version) {
            Coverage::Exact(release) | Coverage::WithinSeries(_, release) => {
                Some((history, release))
            }
            _ => None,
        }
    }

    fn index(&self) -> BTreeMap<String, NameSet> {
        let mut index = BTreeMap::<_, NameSet>::new();
        let mut add = |import_name: &str, distribution: &String| {
            index.entry(top_level(import_name).to_owned()).or_default().insert(distribution.clone())
        };
        for name in self.candidates() {
            let Some(history) = self.histories.get(&name) else { continue };
            let given: BTreeSet<_> = history.releases().flat_map(|r| &r.import_names).collect();
            for import_name in given {
                add(import_name, &name);
            }
        }
        for (name, installed) in self.project.all_installed() {
            let mut names = installed.top_level_names(&self.files);
            if installed.is_own_build(&self.files) {
                names.extend(self.import_names(name).iter().cloned());
            }
            for import_name in names {
                add(&import_name, name);
            }
        }
        index
    }
}

pub(super) fn top_level(import_name: &str) -> &str {
    import_name.split('.').next().unwrap_or(import_name)
}
