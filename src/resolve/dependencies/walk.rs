//! Goes through all that surely runs behind an entry point, in the order in which Python does.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;
use tracing::debug;

use super::judge::{NeedOutcome, judge};
use crate::lifecycle::{
    ApiPath, Kind, Lookup, Need, PythonFeature, Reached, ReleaseIndex, Symbols, stdlib,
};
use crate::resolve::breakage::{DependencyFailure, DependencyLine, EntryPoint, Fault, SelfClass};
use crate::resolve::context::Context;
use crate::resolve::pinned_library::{LibraryId, PinnedLibrary};
use crate::resolve::project::{LibraryPin, ProjectView};
use crate::resolve::summaries::Summaries;
use crate::resolve::world::World;
use crate::syntax::Tree;

/// Python's own limit on recursion ends a longer chain of imports.
const MAX_DEPTH: usize = 250;
/// Of more failures between two libraries, the later ones add nothing.
const MAX_FAILURES_OF_A_PAIR: usize = 8;

/// What the walks under one set of pins have learnt.
#[derive(Default)]
pub(crate) struct WalkMemory {
    /// Nothing fails behind these, so no walk enters them again.
    clean: Mutex<FxHashSet<EntryPoint>>,
    unread: Mutex<BTreeSet<String>>,
}

impl WalkMemory {
    /// The top-level modules that a dependency imports, and that no known release supplies.
    pub(crate) fn unread(&self) -> BTreeSet<String> {
        lock(&self.unread).clone()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What surely fails behind the entry point. `None` if the pinned release doesn't have that.
pub(crate) fn failures_behind(
    project: &dyn ProjectView,
    entry: &EntryPoint,
    memory: &WalkMemory,
) -> Option<Vec<DependencyFailure>> {
    let summaries = Summaries::default();
    let context = Context::new(Path::new(""), &Tree::parse(""), project, &summaries);
    let world = World::pinned(&context);
    let first = Walk::run(&world, entry, memory, WalkPurpose::Find);
    if first.failures.is_empty() {
        lock(&memory.clean).extend(first.visited);
        let is_there = match entry {
            EntryPoint::Import(path) => !matches!(world.reach(path), Reached::Missing(_)),
            EntryPoint::Call(path, _) => world.symbol(path).is_some(),
        };
        return is_there.then(Vec::new);
    }
    // Any library that gets loaded may put back what is missing, so this walk skips nothing.
    let mut failures = Walk::run(&world, entry, &WalkMemory::default(), WalkPurpose::Find).failures;
    failures.retain(|failure| !context.is_patched_by_a_library(&failure.subject));
    // If a pin stands for several read releases, a failure only counts if all of them have it.
    for library in context.libraries() {
        let name = library.history().distribution();
        if !failures.iter().any(|failure| failure.libraries.iter().any(|one| one == name)) {
            continue;
        }
        let hear = |witness: &World| {
            let others = Walk::run(witness, entry, memory, WalkPurpose::Confirm).failures;
            failures.retain(|one| {
                others.iter().any(|o| o.dependent == one.dependent && o.subject == one.subject)
            });
        };
        World::across_witnesses(&context, library.id, hear).for_each(drop);
    }
    Some(failures)
}

#[derive(Clone, Copy, PartialEq)]
enum WalkPurpose {
    Find,
    /// Sees whether known failures hold in another release, and so needs no proof of them.
    Confirm,
}

/// The place of a need.
#[derive(Clone)]
struct NeedSite {
    library: LibraryId,
    release: ReleaseIndex,
    /// A module or a function.
    holder: ApiPath,
    is_package: bool,
    line: u32,
}

struct Walk<'w> {
    world: &'w World<'w>,
    memory: &'w WalkMemory,
    purpose: WalkPurpose,
    visited: FxHashSet<EntryPoint>,
    /// The modules and functions that are running, outermost first.
    stack: Vec<(LibraryId, ApiPath)>,
    /// The loaded modules that make their submodules with [`PythonFeature::FindModule`].
    hooks: Vec<NeedSite>,
    failures: Vec<DependencyFailure>,
}

impl<'w> Walk<'w> {
    fn run(
        world: &'w World<'w>,
        entry: &EntryPoint,
        memory: &'w WalkMemory,
        purpose: WalkPurpose,
    ) -> Self {
        let (visited, stack, hooks, failures) = Default::default();
        let mut walk = Self { world, memory, purpose, visited, stack, hooks, failures };
        walk.enter(entry);
        // A hook only fails at a later import, so every walk must meet it.
        for hook in &walk.hooks {
            walk.visited.remove(&EntryPoint::Import(hook.holder.clone()));
        }
        walk
    }

    fn enter(&mut self, entry: &EntryPoint) {
        match entry {
            EntryPoint::Import(path) => self.import(path),
            EntryPoint::Call(function, receiver) => {
                if self.is_new(entry) {
                    self.call(function, receiver.as_ref());
                }
            }
        }
    }

    fn is_new(&mut self, entry: &EntryPoint) -> bool {
        self.stack.len() < MAX_DEPTH
            && !lock(&self.memory.clean).contains(entry)
            && self.visited.insert(entry.clone())
    }

    /// The library and the release whose needs are those of the code at this path.
    fn release_of(&self, path: &ApiPath) -> Option<(&'w PinnedLibrary, ReleaseIndex)> {
        if stdlib::has_path(path) {
            return None;
        }
        let library = self.world.context.library_of(path)?;
        if !library.is_fully_known {
            return None;
        }
        Some((library, self.world.release(library.id)?))
    }

    fn import(&mut self, path: &ApiPath) {
        let module = path.module();
        for end in module.match_indices('.').map(|(end, _)| end).chain([module.len()]) {
            let package = ApiPath::new(&module[..end]);
            let parent = package.parent();
            if let Some(hook) = self.hooks.iter().find(|one| Some(&one.holder) == parent.as_ref()) {
                return self.meet(&Need::Python(PythonFeature::FindModule), &hook.clone(), None);
            }
            self.load(&package);
        }
        if !stdlib::has_path(path) && self.release_of(path).is_none() {
            lock(&self.memory.unread).insert(path.top_level().to_owned());
        } else if !path.is_module() && self.means_submodule(path) {
            self.load(&ApiPath::new(path.dotted()));
        }
    }

    /// Whether `from package import name` gets a submodule, and not an attribute that hides it.
    fn means_submodule(&self, path: &ApiPath) -> bool {
        if stdlib::has_path(path) {
            return false;
        }
        let submodule = ApiPath::new(path.dotted());
        self.world.symbol(&submodule).is_some()
            && self.world.symbol(path).is_none_or(|one| one.kind == Kind::Alias(submodule))
    }

    fn load(&mut self, module: &ApiPath) {
        if !self.is_new(&EntryPoint::Import(module.clone())) {
            return;
        }
        let Some((library, release)) = self.release_of(module) else { return };
        let Some(file) = library.history().loading(release, module.as_str()) else { return };
        let (library, is_package) = (library.id, file.is_package);
        let site = NeedSite { library, release, holder: module.clone(), is_package, line: 0 };
        self.meet_all(&file.lines, &site, None);
    }

    fn call(&mut self, function: &ApiPath, receiver: Option<&SelfClass>) {
        let Some((library, release)) = self.release_of(function) else { return };
        let Some(file) = library.history().routines(release, function.module()) else { return };
        let mut routines = file.lines.iter();
        if let Some((line, routine)) = routines.find(|(_, r)| r.name == function.qualified_name()) {
            let (library, is_package, line) = (library.id, file.is_package, *line);
            let site = NeedSite { library, release, holder: function.clone(), is_package, line };
            self.meet_all(&routine.needs, &site, receiver);
        }
    }

    /// The lines of the needs count from that of `start`.
    fn meet_all(&mut self, needs: &[(u32, Need)], start: &NeedSite, receiver: Option<&SelfClass>) {
        self.stack.push((start.library, start.holder.clone()));
        for (line, need) in needs {
            let site = NeedSite { line: start.line.saturating_add(*line), ..start.clone() };
            match need {
                Need::Python(PythonFeature::FindModule) => self.hooks.push(site),
                _ => self.meet(need, &site, receiver),
            }
        }
        self.stack.pop();
    }

    fn meet(&mut self, need: &Need, site: &NeedSite, receiver: Option<&SelfClass>) {
        if let Need::Import(path) = need {
            self.import(path);
            if self.world.context.library_of(path).is_none_or(|one| one.id == site.library) {
                return;
            }
        }
        match judge(self.world, need, &site.holder, receiver) {
            NeedOutcome::Met(Some(callee)) => self.enter(&callee),
            NeedOutcome::Fails(subject, fault) => {
                let failure = self.failure(need, site, receiver, subject, fault);
                self.failures.extend(failure);
            }
            NeedOutcome::Met(None) | NeedOutcome::Unknown => {}
        }
    }

    /// `None` if the failure is no matter of two releases, or isn't proved.
    fn failure(
        &self,
        need: &Need,
        site: &NeedSite,
        receiver: Option<&SelfClass>,
        subject: ApiPath,
        fault: Fault,
    ) -> Option<DependencyFailure> {
        let context = self.world.context;
        let name = |library| context.library(library).history().distribution().to_owned();
        let (history, provider) =
            (context.library(site.library).history(), context.library_of(&subject)?);
        let pair = (name(site.library), name(provider.id));
        let known = self.failures.iter().filter(|f| f.dependent == pair.0 && f.provider == pair.1);
        let known = Vec::from_iter(known.map(|failure| &failure.subject));
        let is_finding = self.purpose == WalkPurpose::Find;
        if provider.id == site.library
            || known.contains(&&subject)
            || is_finding && known.len() >= MAX_FAILURES_OF_A_PAIR
            || history.patches(site.release, &subject)
        {
            return None;
        }
        let is_met = |other: &World| {
            matches!(judge(other, need, &site.holder, receiver), NeedOutcome::Met(_))
        };
        let is_met_in =
            if is_finding { World::in_each_release(context, provider.id, is_met) } else { vec![] };
        let ending = if site.is_package { "/__init__.py" } else { ".py" };
        let libraries = self.stack.iter().map(|(library, _)| *library);
        let libraries = libraries.chain([site.library, provider.id]).map(name);
        let callers = self.stack.iter().map(|(_, holder)| holder).filter(|one| !one.is_module());
        let failure = DependencyFailure {
            dependent: pair.0,
            provider: pair.1,
            need: need.clone(),
            holder: site.holder.clone(),
            line: DependencyLine {
                release: history.release(site.release).version.clone(),
                file: site.holder.module().replace('.', "/") + ending,
                number: site.line,
            },
            subject,
            fault,
            is_met_in,
            libraries: Vec::from_iter(BTreeSet::from_iter(libraries)),
            callers: callers.cloned().collect(),
        };
        if is_finding && !self.is_proved(&failure, provider) {
            debug!("dropped the unproved {failure:?}");
            return None;
        }
        Some(failure)
    }

    fn is_proved(&self, failure: &DependencyFailure, provider: &PinnedLibrary) -> bool {
        let DependencyFailure { subject, is_met_in, .. } = failure;
        let Some(release) = provider.release else { return false };
        if stdlib::has_path(subject) {
            return is_met_in.contains(&true) && self.is_pythons_lack(failure);
        }
        if !provider.is_fully_known {
            // A release that wasn't read may have gained a name, but hardly got one back.
            return is_met_in[..release].contains(&true)
                && (matches!(provider.pin(), LibraryPin::Dependency { .. })
                    || !is_met_in[release..].contains(&true));
        }
        if is_met_in.contains(&true) {
            return true;
        }
        // No other release backs it, so nothing else may be able to supply the name.
        match failure.fault {
            Fault::Missing => {
                let is_in_module =
                    subject.name() == subject.qualified_name() || subject.is_module();
                let is_at_top = subject.parent().is_none_or(|one| one.as_str() == one.top_level());
                is_in_module
                    && (matches!(failure.need, Need::Import(_)) || !subject.name().starts_with('_'))
                    && !(is_at_top && provider.has_plugins())
                    && !provider.history().assigns(subject.name())
            }
            Fault::Keyword(_) | Fault::TooManyPositional | Fault::Omitted(_) => true,
            Fault::Raises | Fault::Feature(_) => false,
        }
    }

    /// Whether every Python that the project may be running lacks it, and nothing makes up for that.
    fn is_pythons_lack(&self, failure: &DependencyFailure) -> bool {
        let (subject, project) = (&failure.subject, self.world.context.project);
        let is_extensible =
            failure.fault == Fault::Missing && stdlib::is_extensible(subject.module());
        let is_gone = matches!(self.world.import(subject.top_level()), Lookup::Absent(_));
        let mut suppliers = stdlib::named_suppliers(subject.top_level()).iter();
        !is_extensible
            && !stdlib::is_platform_only(&subject.dotted())
            && (!is_gone || suppliers.all(|supplier| project.surely_lacks(supplier)))
            && self.world.possible_pythons().into_iter().all(|at| !failure.is_met_in[at])
    }
}
