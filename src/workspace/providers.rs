//! Which distribution an import name comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::libraries::Libraries;
use super::memo::Memo;
use crate::lifecycle::{ApiPath, Coverage};
use crate::mine::ReleaseFiles;
use crate::pins::normalize_name;

/// By top-level name, each distribution that puts something there.
type ByTopLevel = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
pub(super) struct Providers {
    in_histories: OnceLock<ByTopLevel>,
    on_disk: OnceLock<ByTopLevel>,
    import_names: Memo<String, BTreeSet<String>>,
    answers: Memo<String, Option<String>>,
}

impl Libraries {
    /// The distribution that gives this import name, if the project has exactly one.
    pub(super) fn provider(&self, import_name: &str) -> Option<String> {
        self.providers.answers.get(import_name, || {
            let top_level = top_level(import_name);
            let known = self.providers.in_histories.get_or_init(|| self.index_histories());
            let mut candidates = known.get(top_level).cloned().unwrap_or_default();
            // The environment is only searched when it must be, since that reads every RECORD.
            let is_settled = |name: &String| {
                self.histories.known(name).is_curated() && self.gives(name, import_name)
            };
            if !candidates.iter().any(is_settled) {
                let installed = self.providers.on_disk.get_or_init(|| self.index_environment());
                candidates.extend(installed.get(top_level).into_iter().flatten().cloned());
            }
            if candidates.is_empty() {
                return self.guess_provider(import_name);
            }
            // When one distribution installs into another's package, neither knows all of it.
            let inside = format!("{import_name}.");
            let extends = |name: &String| {
                !self.gives(name, import_name)
                    && self.import_names(name).iter().any(|n| n.starts_with(&inside))
            };
            if candidates.iter().any(extends) {
                return None;
            }
            candidates.retain(|name| self.gives(name, import_name));
            let standing =
                |name: &str| (self.choice(name).is_some(), self.project.pins.contains_key(name));
            let best = candidates.iter().map(|name| standing(name)).max()?;
            let mut rivals = candidates.iter().filter(|name| standing(name) == best);
            let first = rivals.next()?;
            let layout = |name| self.layout(name, import_name);
            // Builds of one release are as good as each other. Otherwise either may be in use.
            rivals
                .all(|rival| layout(rival).is_some() && layout(rival) == layout(first))
                .then(|| first.clone())
        })
    }

    fn gives(&self, distribution: &str, import_name: &str) -> bool {
        self.import_names(distribution).contains(import_name)
    }

    /// Those of any known release, and of the installed one.
    fn import_names(&self, distribution: &str) -> BTreeSet<String> {
        self.providers.import_names.get(distribution, || {
            let known = self.histories.known(distribution);
            let releases = known.history.iter().flat_map(|history| history.releases());
            let mut names: BTreeSet<_> = releases.flat_map(|r| r.import_names.clone()).collect();
            if let Some(installed) =
                self.project.installed(distribution).filter(|_| !known.is_curated())
            {
                let files = ReleaseFiles::from_installed(&installed.metadata);
                names.extend(files.iter().flat_map(ReleaseFiles::import_names));
            }
            names
        })
    }

    /// The chosen version and the modules directly in a package, to tell builds from parts.
    fn layout(&self, distribution: &str, package: &str) -> Option<(String, Vec<ApiPath>)> {
        let (version, history) =
            (&self.choice(distribution)?.version, self.histories.get(distribution)?);
        let Coverage::Exact(release) = history.coverage(version) else { return None };
        let package = ApiPath::new(package);
        let modules = history.submodules(release, &package);
        Some((version.to_string(), modules.map(|(path, _)| path.clone()).collect()))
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

    fn index_histories(&self) -> ByTopLevel {
        let mut index = ByTopLevel::new();
        for name in self.candidates() {
            let Some(history) = self.histories.get(&name) else { continue };
            let given: BTreeSet<_> = history.releases().flat_map(|r| &r.import_names).collect();
            for import_name in given {
                index.entry(top_level(import_name).to_owned()).or_default().insert(name.clone());
            }
        }
        index
    }

    fn index_environment(&self) -> ByTopLevel {
        let mut index = ByTopLevel::new();
        for (name, installed) in self.project.all_installed() {
            let mut names = installed.top_level_names(&self.files);
            if installed.is_own_build(&self.files) {
                names.extend(self.import_names(name));
            }
            for import_name in names {
                index.entry(top_level(&import_name).to_owned()).or_default().insert(name.clone());
            }
        }
        index
    }
}

fn top_level(import_name: &str) -> &str {
    import_name.split('.').next().unwrap_or(import_name)
}
