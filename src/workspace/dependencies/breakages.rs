//! The failures behind each entry point under one set of pins, each worked out once.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use super::installation::FullInstall;
use super::messages::{advice, doubt};
use super::ways_out::is_same_pair;
use crate::mine::SyncRequest;
use crate::pins::{Project, normalize_name};
use crate::resolve::{Breakage, DependencyFailure, EntryPoint, WayOut};
use crate::source::Digest;
use crate::workspace::libraries::Libraries;
use crate::workspace::memo::Memo;
use crate::workspace::sync_request::sync_request_for;

/// Which libraries a sync fetches, of those that have no pin and that only other libraries load.
#[derive(Clone, Copy)]
pub(in crate::workspace) enum UnpinnedToFetch {
    None,
    /// A project of bundled libraries then needs no network.
    BehindUnbundled,
    All,
}

/// Every method must be given the libraries of the same pins.
#[derive(Default)]
pub(in crate::workspace) struct Breakages {
    install: OnceLock<FullInstall>,
    found: Memo<EntryPoint, Arc<[Breakage]>>,
    /// By dependent, provider and failing names, which many entry points have in common.
    ways_out: Memo<[String; 3], Vec<WayOut>>,
    digest: OnceLock<Digest>,
}

impl Breakages {
    fn install(&self, libraries: &Libraries) -> &FullInstall {
        self.install.get_or_init(|| FullInstall::new(libraries, libraries.project.clone()))
    }

    pub(in crate::workspace) fn behind(
        &self,
        libraries: &Libraries,
        entry: &EntryPoint,
    ) -> Arc<[Breakage]> {
        self.found.get(entry, || {
            let install = self.install(libraries);
            let all = install.failures(entry).unwrap_or_default();
            all.iter().filter_map(|failure| self.worded(install, entry, failure, &all)).collect()
        })
    }

    fn worded(
        &self,
        install: &FullInstall,
        entry: &EntryPoint,
        failure: &DependencyFailure,
        all: &[DependencyFailure],
    ) -> Option<Breakage> {
        let open = Vec::from_iter(failure.libraries.iter().filter(|name| install.is_open(name)));
        if open.iter().any(|name| install.is_disputed(name)) {
            return None;
        }
        let unread = if open.is_empty() { Vec::new() } else { install.unread_pins() };
        let (mut message, mut ways_out) = (install.describe(failure), Vec::new());
        let unfollowed = install.unfollowed_input(entry, failure, &open);
        if let Some(input) = &unfollowed {
            message += &format!(
                "; that is an error unless {input} leads to other releases, so lock or install the project"
            );
        } else if unread.is_empty() {
            let of_pair = all.iter().filter(|one| is_same_pair(one, failure));
            let names = format!("{:?}", Vec::from_iter(of_pair.map(|one| &one.subject)));
            let key = [failure.dependent.clone(), failure.provider.clone(), names];
            ways_out = self.ways_out.get(&key, || install.ways_out(entry, failure, all));
            message += &advice(&ways_out);
        } else {
            message += &doubt(&unread);
        }
        Some(Breakage {
            failure: failure.clone(),
            message,
            is_certain: unread.is_empty() && unfollowed.is_none(),
            ways_out,
        })
    }

    /// The releases that would have to be read to follow these entry points further, and then those
    /// whose other releases may date a failure or lead out of it.
    pub(in crate::workspace) fn sync_requests(
        &self,
        libraries: &Libraries,
        entries: impl Iterator<Item = EntryPoint>,
        unpinned: UnpinnedToFetch,
    ) -> [Vec<SyncRequest>; 2] {
        let install = self.install(libraries);
        let (mut to_read, mut to_date) = (BTreeSet::new(), BTreeSet::new());
        for entry in entries {
            for Breakage { failure, is_certain, .. } in self.behind(libraries, &entry).iter() {
                to_date.extend([failure.dependent.clone(), failure.provider.clone()]);
                if !is_certain {
                    to_read.extend(install.unread_pins().into_iter().map(str::to_owned));
                }
            }
        }
        let (all, unread) = (install.libraries(), install.memory.unread());
        let unread = BTreeSet::from_iter(unread.iter().map(|module| normalize_name(module)));
        // Fetching every requirement would cost too much, so a name must suggest the module.
        let is_suggested = |name: &&String| {
            let bare = ["python-", "py"].iter().find_map(|prefix| name.strip_prefix(prefix));
            let counts = |(by, _): &(String, _)| match unpinned {
                _ if !install.unpinned.contains(*name) => true,
                UnpinnedToFetch::All => true,
                UnpinnedToFetch::BehindUnbundled => !all.histories.known(by).is_curated(),
                UnpinnedToFetch::None => false,
            };
            (unread.contains(*name) || bare.is_some_and(|bare| unread.contains(bare)))
                && install.demands_on(name).iter().any(counts)
        };
        to_read.extend(all.project.pins.keys().filter(is_suggested).cloned());
        to_date.retain(|name| !all.histories.known(name).is_curated());
        [to_read, to_date].map(|names| {
            names.iter().filter_map(|name| sync_request_for(&all.project, name)).collect()
        })
    }

    /// Stands for all that the results rest on, at much less cost than they have.
    pub(in crate::workspace) fn digest(&self, libraries: &Libraries) -> Digest {
        *self.digest.get_or_init(|| {
            let project = &libraries.project;
            let mut text = pins_as_text(project) + &libraries.histories.store.stamp();
            for (name, installed) in project.all_installed() {
                let written = installed.metadata.metadata().and_then(|one| one.modified()).ok();
                // An editable package changes without being installed again.
                let own = installed.is_own_build(&libraries.files).then(|| libraries.library(name));
                let code = own.flatten().map(|library| library.history.digest());
                let _ = write!(text, "{:?}", (&installed.metadata, written, code));
            }
            Digest::of(text)
        })
    }

    /// Tells apart the pins of documents that are in the same folder.
    pub(in crate::workspace) fn key(project: &Project) -> String {
        pins_as_text(project)
    }
}

fn pins_as_text(project: &Project) -> String {
    let Project { python, cutoffs, strategy, named, resolver, .. } = project;
    let python = (&python.version, python.source.label(), python.known(), python.range());
    let is_assumed = project.python.is_assumed();
    let environment = project.environment.as_ref().map(|one| &one.prefix);
    let mut text = format!(
        "{:?}",
        (python, is_assumed, environment, cutoffs.last_day(""), strategy, named, resolver)
    );
    for (name, pin) in &project.pins {
        let declared = pin.declared().map(|(_, allowed)| allowed);
        let origin = (pin.is_in_lock(), pin.is_only_locked, project.is_stale(pin), pin.doubt);
        let limits = (&pin.limits, &pin.forks, cutoffs.last_day(name), pin.has_extras(name));
        let _ = write!(text, "{:?}", (name, &pin.specifier, declared, origin, limits));
    }
    text
}
