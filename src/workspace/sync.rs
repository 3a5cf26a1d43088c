//! Decides what to sync for some code, and syncs it.
//!
//! 1. **The pinned releases** of the libraries that the code imports. A pin's import names are known
//!    only once it is read, so this goes in rounds. The pins that are named like an import come
//!    first. Others follow only while some import has no supplier.
//!    The libraries that those import in turn are read too, where no environment has them.
//! 2. **Other releases**, only of a library in which a use fails or warns under the pin. They date
//!    the finding, or confirm one that a single release cannot prove.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::dependencies::UnpinnedToFetch;
use super::histories::Histories;
use super::imports::{ImportNeeds, ImportedPath, likeliest};
use super::memo::Memo;
use super::providers::top_level;
use super::sync_request::sync_request_for;
use super::{Knowledge, Scope, Workspace};
use crate::check::Input;
use crate::mine::{SyncGoal, SyncMonitor, SyncRequest, Synced, Syncer};
use crate::pins::normalize_name;
use crate::resolve::{Context, Evaluator, World};
use crate::source::Document;

/// How many pins are tried at once for an import name, after the likeliest one.
const GUESSES_AT_ONCE: usize = 8;
/// Any library may have dropped an import name that nothing supplies. In a project with more
/// candidates than this, it is likelier to be an optional dependency.
const FEW_LIBRARIES: usize = 4;

/// Which pins to sync.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum SyncExtent {
    /// Every pin, imported or not.
    All,
    #[default]
    Imported,
    /// The imported ones that cannot be read from the project's environment.
    NotInstalled,
    /// The imported ones that have `no-data`.
    Unknown,
    /// Only those in [`SyncOptions::named`].
    Named,
}

#[derive(Default)]
pub(crate) struct SyncOptions {
    pub(crate) extent: SyncExtent,
    /// Pins that are synced in any case.
    pub(crate) named: Vec<SyncRequest>,
    /// Fetches other releases of every synced library, with or without a finding.
    pub(crate) wants_history: bool,
}

/// The syncs that have been started. None of them is started again.
pub(crate) type TriedSyncs = BTreeSet<(SyncRequest, SyncGoal)>;
pub(crate) type SyncResults = BTreeMap<SyncRequest, Synced>;

struct ImportingFile {
    document: Arc<Document>,
    imports: Vec<ImportedPath>,
}

/// The files that share one set of pins.
struct ScopeFiles<'f> {
    scope: Arc<Scope>,
    files: Vec<&'f ImportingFile>,
    needs: ImportNeeds,
}

impl Workspace {
    /// Syncs what the `code` needs, and takes up the result. `folders` add their pins to those that
    /// may be synced. If there is no code at all, their own pins are synced.
    pub(crate) fn sync(
        &mut self,
        (code, folders): (&[PathBuf], &[PathBuf]),
        options: &SyncOptions,
        tried: &mut TriedSyncs,
        monitor: &dyn SyncMonitor,
    ) -> SyncResults {
        self.reload_histories();
        let files = self.each_file(code, &|_, _| !monitor.is_cancelled(), |document| {
            Some(ImportingFile {
                document: document.clone(),
                imports: self.imports(document).ok()?,
            })
        });
        let (syncer, mut results) = (Syncer::default(), SyncResults::new());
        for round in 0.. {
            let mut wanted = BTreeSet::from_iter(options.named.iter().cloned());
            for group in self.by_scope(&files, folders) {
                wanted.extend(group.pins_to_read(options.extent, tried, round == 0));
                let [to_read, _] = group.dependency_requests(options.extent);
                wanted.extend(to_read);
                if code.is_empty() && options.extent == SyncExtent::Imported {
                    wanted.extend(group.scope.sync_requests(false));
                }
            }
            let wanted = untried(wanted, SyncGoal::Pinned, tried);
            if wanted.is_empty() || monitor.is_cancelled() {
                break;
            }
            let synced = syncer.sync(&wanted, SyncGoal::Pinned, monitor);
            results.extend(wanted.into_iter().zip(synced));
            self.reload_histories();
        }

        let mut wanted = BTreeSet::new();
        if options.wants_history {
            wanted.extend(results.keys().cloned());
        } else {
            for group in self.by_scope(&files, folders) {
                wanted.extend(self.pins_to_date(&group, monitor));
                let [_, to_date] = group.dependency_requests(options.extent);
                wanted.extend(to_date);
            }
        }
        wanted.retain(|request| {
            results.get(request).is_none_or(|pinned| pinned.error.is_none())
                && (options.extent != SyncExtent::Named || options.named.contains(request))
        });
        let wanted = untried(wanted, SyncGoal::History, tried);
        if !wanted.is_empty() {
            let synced = syncer.sync(&wanted, SyncGoal::History, monitor);
            for (request, Synced { read, notes, error }) in wanted.into_iter().zip(synced) {
                // The pinned release is known by now, so a failure costs only the dates.
                let failure =
                    error.map(|error| format!("cannot date {}: {error:#}", request.pin()));
                let result = results.entry(request).or_default();
                result.read.extend(read);
                result.notes.extend(notes.into_iter().chain(failure));
            }
            self.reload_histories();
        }
        results
    }

    fn reload_histories(&mut self) {
        self.histories = Arc::new(Histories::new(self.histories.notes.clone()));
        self.scopes = Memo::default();
    }

    fn by_scope<'f>(&self, files: &'f [ImportingFile], folders: &[PathBuf]) -> Vec<ScopeFiles<'f>> {
        let of_files = files.iter().map(|file| (self.document_scope(&file.document), Some(file)));
        let of_folders = folders.iter().map(|folder| (self.folder_scope(folder), None));
        let mut groups = BTreeMap::new();
        for (scope, file) in of_files.chain(of_folders) {
            groups.entry(Arc::as_ptr(&scope)).or_insert((scope, Vec::new())).1.extend(file);
        }
        let group = |(scope, files): (Arc<Scope>, Vec<&'f ImportingFile>)| {
            let needs = scope.import_needs(files.iter().flat_map(|file| &file.imports));
            ScopeFiles { scope, files, needs }
        };
        groups.into_values().map(group).collect()
    }

    /// The pins for which other releases may date or confirm a finding.
    fn pins_to_date(&self, group: &ScopeFiles, monitor: &dyn SyncMonitor) -> Vec<SyncRequest> {
        let ScopeFiles { scope, files, needs } = group;
        let is_undated = |request: &SyncRequest| {
            let name = request.name.as_ref();
            !self.histories.known(name).is_curated()
                && scope.libraries.knowledge(name) != Knowledge::None
                && self.histories.store.completed(name, &request.key(SyncGoal::History)).is_none()
        };
        let mut undated = scope.sync_requests(true);
        undated.retain(is_undated);
        let mut wanted = BTreeSet::new();
        if undated.iter().any(|request| needs.providers.contains(request.name.as_ref())) {
            let paths = Vec::from_iter(files.iter().map(|file| file.document.path().to_owned()));
            let found = self.each_file(&paths, &|_, _| !monitor.is_cancelled(), |document| {
                self.analyse(document, |_, input| libraries_with_problems(input)).ok()
            });
            wanted.extend(found.into_iter().flatten());
        }
        let dependencies = scope.libraries.candidates();
        for name in &needs.unsupplied {
            let top = top_level(name);
            wanted.extend(scope.libraries.neighbours(name).cloned());
            wanted.insert(normalize_name(top));
            let mut suspects = scope.sync_requests(false);
            suspects.retain(is_undated);
            if suspects.len() <= FEW_LIBRARIES && !dependencies.contains(&normalize_name(top)) {
                wanted.extend(suspects.iter().map(|request| request.name.to_string()));
            }
        }
        undated.retain(|request| wanted.contains(request.name.as_ref()));
        undated
    }
}

impl ScopeFiles<'_> {
    /// The releases that the imports load in turn, and those that fail there.
    fn dependency_requests(&self, extent: SyncExtent) -> [Vec<SyncRequest>; 2] {
        let Self { scope, files, .. } = self;
        // Following the imports would read installed libraries that are about to be fetched.
        if matches!(extent, SyncExtent::Named | SyncExtent::Unknown)
            || scope.project.environment.is_some()
            || !scope.follows_dependencies()
        {
            return Default::default();
        }
        let entries = files.iter().flat_map(|file| &file.imports).map(ImportedPath::entry_point);
        let unpinned = match extent {
            SyncExtent::All => UnpinnedToFetch::All,
            // Listing their releases would take most of a check's time.
            SyncExtent::NotInstalled => UnpinnedToFetch::None,
            _ => UnpinnedToFetch::BehindUnbundled,
        };
        scope.breakages.sync_requests(&scope.libraries, entries, unpinned)
    }

    fn pins_to_read(
        &self,
        extent: SyncExtent,
        tried: &TriedSyncs,
        is_first: bool,
    ) -> Vec<SyncRequest> {
        let Self { scope, needs, .. } = self;
        let is_wanted = |name: &&String| match (extent, scope.libraries.knowledge(name)) {
            (SyncExtent::NotInstalled, known) => known != Knowledge::Installed,
            (SyncExtent::Unknown, known) => matches!(known, Knowledge::None | Knowledge::Partial),
            _ => true,
        };
        let mut wanted: Vec<_> = match extent {
            SyncExtent::All => return scope.sync_requests(true),
            SyncExtent::Named => return Vec::new(),
            _ => (needs.providers.iter().filter(is_wanted))
                .filter_map(|name| sync_request_for(&scope.project, name))
                .collect(),
        };
        let mut candidates = scope.pins_with_unknown_imports();
        candidates.retain(|request| {
            !wanted.contains(request) && !tried.contains(&(request.clone(), SyncGoal::Pinned))
        });
        let mut names = Vec::from_iter(needs.unsupplied.iter().chain(&needs.missing_modules));
        if is_first {
            names.extend(&needs.optional);
        }
        let count = if is_first { names.len() } else { names.len().max(GUESSES_AT_ONCE) };
        for name in names.iter().cycle().take(count) {
            let Some(guess) = likeliest(&candidates, name).cloned() else { break };
            candidates.retain(|other| *other != guess);
            wanted.push(guess);
        }
        wanted
    }
}

/// Keeps the requests that have not been tried, and records them.
fn untried(all: BTreeSet<SyncRequest>, goal: SyncGoal, tried: &mut TriedSyncs) -> Vec<SyncRequest> {
    all.into_iter().filter(|request| tried.insert((request.clone(), goal))).collect()
}

/// The libraries in which some unguarded use fails or warns, whether or not that is proved yet.
fn libraries_with_problems(input: Input) -> BTreeSet<String> {
    let context = Context::new(input.path, input.tree, input.project, input.summaries);
    let world = World::pinned(&context);
    let (mut evaluator, mut names) = (Evaluator::new(&world), BTreeSet::new());
    for used in context.uses() {
        for problem in evaluator.problems(used) {
            if evaluator.suppression_reason(used, &problem).is_none() {
                let libraries = problem.libraries(&world).into_iter().map(|id| context.library(id));
                names.extend(libraries.map(|one| one.history().distribution().to_owned()));
            }
        }
    }
    names
}
