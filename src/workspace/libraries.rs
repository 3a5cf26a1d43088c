//! From an import name to a distribution, its history and the release that the project runs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use pep440_rs::{Version, VersionSpecifiers};

use super::histories::Histories;
use super::memo::Memo;
use super::release::{Choice, Knowledge};
use crate::lifecycle::{Coverage, History, Release};
use crate::pins::{Installed, Project, Requirement, intersection, normalize_name, union};
use crate::resolve::{self, Library};
use crate::source::Files;

/// Distributions by the import names that they give.
type Providers = BTreeMap<String, BTreeSet<String>>;

/// The libraries of one project. Each answer is worked out when it is first needed.
pub(crate) struct Libraries {
    project: Arc<Project>,
    histories: Arc<Histories>,
    assumes_any_release: bool,
    resolution: OnceLock<Resolution>,
    known_providers: OnceLock<Providers>,
    installed_providers: OnceLock<Providers>,
    provider_of: Memo<String, Option<String>>,
    libraries: Memo<String, Option<Arc<Library>>>,
}

#[derive(Default)]
struct Resolution {
    chosen: BTreeMap<String, Choice>,
    /// What the chosen releases require of each library.
    demands: BTreeMap<String, Vec<VersionSpecifiers>>,
}

impl Libraries {
    pub(super) fn new(
        project: Arc<Project>,
        histories: Arc<Histories>,
        assumes_any_release: bool,
    ) -> Self {
        Self {
            project,
            histories,
            assumes_any_release,
            resolution: OnceLock::new(),
            known_providers: OnceLock::new(),
            installed_providers: OnceLock::new(),
            provider_of: Memo::default(),
            libraries: Memo::default(),
        }
    }

    /// The release that errors are judged at.
    pub(crate) fn choice(&self, distribution: &str) -> Option<&Choice> {
        self.resolution().chosen.get(distribution)
    }

    pub(crate) fn knowledge(&self, distribution: &str) -> Knowledge {
        let doubt = self.project.pins.get(distribution).and_then(|pin| pin.doubt);
        match (self.choice(distribution), self.library(distribution)) {
            (Some(choice), Some(library)) => Knowledge::of(&library.history, &choice.version),
            (None, _) => doubt.map_or(Knowledge::None, Knowledge::Undecided),
            (Some(_), None) => Knowledge::None,
        }
    }

    /// A distribution that has both a history and something to judge it at.
    pub(super) fn library(&self, distribution: &str) -> Option<Arc<Library>> {
        self.libraries.get(distribution, || {
            let declared = self.project.pins.get(distribution);
            let demands = self.resolution().demands.get(distribution);
            let pin = match (self.choice(distribution), demands) {
                (Some(choice), _) => choice.clone().into_pin(declared),
                (None, Some(demands)) if declared.is_none() => resolve::Pin::Dependency {
                    allowed: demands.iter().cloned().flatten().collect(),
                },
                _ if self.assumes_any_release => {
                    resolve::Pin::Dependency { allowed: VersionSpecifiers::empty() }
                }
                _ => return None,
            };
            Some(Arc::new(Library { history: self.histories.get(distribution)?, pin }))
        })
    }

    /// The distribution that an import name comes from, if the project has one that gives it.
    pub(super) fn provider(&self, files: &Files, import_name: &str) -> Option<String> {
        self.provider_of.get(import_name, || {
            let known = self.known_providers.get_or_init(|| self.providers_in_histories());
            let installed =
                || self.installed_providers.get_or_init(|| self.providers_on_disk(files));
            let Some(all) = known.get(import_name).or_else(|| installed().get(import_name)) else {
                return self.guess_provider(import_name);
            };
            let standing =
                |name: &str| (self.project.pins.contains_key(name), self.choice(name).is_some());
            let best = all.iter().map(|name| standing(name)).max()?;
            let mut rivals = all.iter().filter(|name| standing(name) == best);
            // Builds of one release are as good as each other. Otherwise either may be in use.
            let version = |name: &str| self.choice(name).map(|choice| &choice.version);
            let first = rivals.next()?;
            rivals.all(|rival| version(rival) == version(first)).then(|| first.clone())
        })
    }

    /// A pin with no history and no installation has only its name to go by. The guess decides
    /// nothing but where `no-data` is shown.
    fn guess_provider(&self, import_name: &str) -> Option<String> {
        let name = normalize_name(import_name);
        let affixes =
            [("", ""), ("python-", ""), ("py", ""), ("", "-python"), ("", "-py"), ("", "-binary")];
        let mut guesses = affixes.iter().map(|(before, after)| format!("{before}{name}{after}"));
        guesses.find(|guess| {
            self.project.pins.contains_key(guess) && self.histories.get(guess).is_none()
        })
    }

    fn providers_in_histories(&self) -> Providers {
        let Resolution { chosen, demands } = self.resolution();
        let assumed = if self.assumes_any_release { self.histories.names() } else { Vec::new() };
        let names = self.project.pins.keys().chain(chosen.keys()).chain(demands.keys());
        let mut providers = Providers::new();
        for name in names.chain(&assumed).collect::<BTreeSet<_>>() {
            let Some(history) = self.histories.get(name) else { continue };
            let given: BTreeSet<_> = history.releases().flat_map(|r| &r.import_names).collect();
            for import_name in given {
                providers.entry(import_name.clone()).or_default().insert(name.clone());
            }
        }
        providers
    }

    fn providers_on_disk(&self, files: &Files) -> Providers {
        let mut providers = Providers::new();
        for (name, installed) in self.installed() {
            for import_name in installed.import_names(files) {
                providers.entry(import_name).or_default().insert(name.clone());
            }
        }
        providers
    }

    fn installed(&self) -> impl Iterator<Item = (&String, &Installed)> {
        self.project.environment.iter().flat_map(|environment| &environment.installed)
    }

    fn resolution(&self) -> &Resolution {
        self.resolution.get_or_init(|| {
            let Project { pins, python, .. } = &*self.project;
            let installed: BTreeMap<_, _> =
                self.installed().map(|(n, i)| (n, &i.version)).collect();
            let mut resolution = Resolution::default();
            for name in pins.keys().chain(installed.keys().copied()).collect::<BTreeSet<_>>() {
                let choice = Choice::certain(pins.get(name), installed.get(name).copied());
                self.choose(&mut resolution, name, choice);
            }
            let mut open: Vec<_> = (pins.iter())
                .filter(|(name, pin)| pin.doubt.is_none() && !resolution.chosen.contains_key(*name))
                .filter_map(|(name, pin)| Some((name, pin, self.histories.get(name)?)))
                .collect();
            // A library goes before those that it depends on, since its release limits theirs.
            let needed = open.iter().filter_map(|(.., history)| history.releases().next_back());
            let needed: Vec<_> = needed.flat_map(|r| self.requirements(&r.requires)).collect();
            open.sort_by_cached_key(|(name, ..)| {
                needed.iter().filter(|r| r.name == **name).count()
            });
            for (name, pin, history) in open {
                let demands = resolution.demands.get(name).map_or(&[][..], Vec::as_slice);
                let suits_other_pins = |release: &Release| {
                    self.requirements(&release.requires).all(|needed| {
                        pins.get(&needed.name).is_none_or(|pin| {
                            intersection(&pin.specifier, &needed.specifier).is_some()
                        })
                    })
                };
                let choice = Choice::newest(pin, &history, python, suits_other_pins, demands);
                self.choose(&mut resolution, name, choice);
            }
            resolution
        })
    }

    fn choose(&self, resolution: &mut Resolution, name: &str, choice: Option<Choice>) {
        let Some(choice) = choice else { return };
        // What is merely installed may be left over from something else.
        if let Some(history) =
            self.histories.get(name).filter(|_| self.project.pins.contains_key(name))
        {
            for (dependency, allowed) in self.dependencies(&history, &choice.version) {
                resolution.demands.entry(dependency).or_default().push(allowed);
            }
        }
        resolution.chosen.insert(name.to_owned(), choice);
    }

    /// What a version requires. If it was not read, that is whatever its neighbours allow.
    fn dependencies(
        &self,
        history: &History,
        version: &Version,
    ) -> Vec<(String, VersionSpecifiers)> {
        let requires = |index| self.requirements(&history.release(index).requires);
        let (before, after) = match history.coverage(version) {
            Coverage::Exact(at) => return requires(at).map(|r| (r.name, r.specifier)).collect(),
            Coverage::WithinSeries(a, b) | Coverage::BetweenSeries(a, b) => (a, Some(b)),
            Coverage::After(newest) => (newest, None),
            Coverage::Before => return Vec::new(),
        };
        let later: Vec<_> = after.into_iter().flat_map(requires).collect();
        let widen = |earlier: Requirement| {
            let later = later.iter().find(|later| later.name == earlier.name);
            let either = later.map(|later| union(&[earlier.specifier, later.specifier.clone()]));
            (earlier.name, either.unwrap_or_default())
        };
        requires(before).map(widen).collect()
    }

    fn requirements<'a>(&'a self, lines: &'a [String]) -> impl Iterator<Item = Requirement> + 'a {
        // Most lines are for extras, and parsing their markers is the slow part.
        let unconditional = lines.iter().filter(|line| !line.contains("extra =="));
        let parsed = unconditional.filter_map(|line| line.parse::<Requirement>().ok());
        parsed.filter(|requirement| self.project.python.meets(&requirement.marker))
    }
}
