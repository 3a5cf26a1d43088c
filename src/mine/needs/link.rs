//! Resolves each need through the release's own modules, to an own definition or a foreign name.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::trace;

use super::bindings::Meaning;
use super::prune::prune;
use super::scan::ModuleScan;
use super::standard::is_always_met;
use crate::lifecycle::{ApiPath, FileFacts, Need, Needs, PythonFeature, Routine, Surface};
use crate::mine::files::ModuleFiles;

/// A longer chain of imports is taken for a cycle.
const MAX_HOPS: usize = 12;

/// `scans` has the modules that could be scanned, and `surface` the release's classes.
pub(in crate::mine) fn link<'a>(
    modules: &'a [ModuleFiles],
    scans: FxHashMap<&'a str, &'a ModuleScan>,
    surface: &Surface,
) -> Needs {
    let linker = NeedsLinker::new(modules, scans);
    let mut needs = Needs { patches: linker.patches(), ..Needs::default() };
    let each = linker.scans.par_iter().map(|(module, scan)| {
        let routine = |(line, routine): &(u32, Routine)| {
            (*line, Routine { name: routine.name.clone(), needs: linker.needs(&routine.needs) })
        };
        let (is_package, routines) = (scan.is_package, scan.routines.iter().map(routine));
        let loading = FileFacts { is_package, lines: linker.needs(&scan.loading) };
        (ApiPath::new(*module), loading, FileFacts { is_package, lines: routines.collect() })
    });
    for (module, loading, routines) in each.collect::<Vec<_>>() {
        needs.loading.insert(module.clone(), loading);
        needs.routines.insert(module, routines);
    }
    let attributes = linker.scans.values().flat_map(|scan| &scan.stores.attributes);
    let attributes = attributes.map(String::as_str).collect();
    prune(&mut needs, surface, &attributes, &|module| linker.is_own(module));
    for (module, file) in &needs.loading {
        trace!("loading {module:?} needs {:?}", file.lines);
    }
    for (module, file) in &needs.routines {
        trace!("the functions of {module:?} need {:?}", file.lines);
    }
    needs
}

/// A dotted name, and each package around it.
fn with_packages(module: &str) -> impl Iterator<Item = &str> {
    module.match_indices('.').map(|(end, _)| &module[..end]).chain([module])
}

struct NeedsLinker<'a> {
    modules: FxHashSet<&'a str>,
    /// The packages that have modules and no file.
    folders: FxHashSet<&'a str>,
    /// The packages in a plain folder or a `vendor` package of the release, which may be put on `sys.path`.
    vendored: FxHashSet<&'a str>,
    scans: FxHashMap<&'a str, &'a ModuleScan>,
}

impl<'a> NeedsLinker<'a> {
    fn new(files: &'a [ModuleFiles], scans: FxHashMap<&'a str, &'a ModuleScan>) -> Self {
        let modules = FxHashSet::from_iter(files.iter().map(|module| module.name.as_str()));
        let packages = modules.iter().flat_map(|module| with_packages(module));
        let folders = packages.filter(|package| !modules.contains(package)).collect();
        let mut linker = Self { modules, folders, vendored: FxHashSet::default(), scans };
        for (parent, name) in files.iter().filter_map(|module| module.name.rsplit_once('.')) {
            let is_named_so = parent.rsplit('.').next().is_some_and(|last| last.contains("vendor"));
            if is_named_so || linker.folders.contains(parent) && linker.is_own(parent) {
                linker.vendored.insert(name);
            }
        }
        linker
    }

    fn is_own(&self, module: &str) -> bool {
        with_packages(module).any(|package| self.modules.contains(package))
    }

    fn exists(&self, module: &str) -> bool {
        self.modules.contains(module) || self.folders.contains(module)
    }

    fn patches(&self) -> BTreeMap<ApiPath, FileFacts<String>> {
        let all = self.scans.values().flat_map(|scan| &scan.stores.patched);
        let mut names = Vec::from_iter(all.filter_map(|name| self.foreign_name(name)));
        names.sort();
        names.dedup();
        let mut patches = BTreeMap::new();
        for name in names {
            let top_level = ApiPath::new(name.split('.').next().unwrap_or_default());
            let empty = FileFacts { is_package: false, lines: Vec::new() };
            patches.entry(top_level).or_insert(empty).lines.push((0, name));
        }
        patches
    }

    /// What a patched name is in another distribution, also through an own module that imports it.
    fn foreign_name(&self, dotted: &str) -> Option<String> {
        let Some(own) = with_packages(dotted).filter(|one| self.modules.contains(one)).last()
        else {
            return Some(dotted.to_owned());
        };
        let (owner, name) = dotted[own.len()..].strip_prefix('.')?.rsplit_once('.')?;
        let owner = self.resolve(&ApiPath::new(own).child(owner), 0)?;
        (!self.is_own(owner.module())).then(|| owner.child(name).dotted())
    }

    fn needs(&self, scanned: &[(u32, Need)]) -> Vec<(u32, Need)> {
        let (mut needs, mut seen) = (Vec::new(), FxHashSet::default());
        for (line, need) in scanned {
            let Some(need) = self.need(need) else { continue };
            let is_implied = match &need {
                Need::Read(path) | Need::Annotation(path) => {
                    seen.contains(&Need::Import(path.clone()))
                }
                _ => false,
            };
            if !is_implied && seen.insert(need.clone()) {
                needs.push((*line, need));
            }
        }
        needs
    }

    fn need(&self, need: &Need) -> Option<Need> {
        let need = match need {
            Need::Import(path) => Need::Import(self.import(path)?),
            Need::Read(path) => Need::Read(self.resolve(path, 0)?),
            Need::Annotation(path) => Need::Annotation(self.resolve(path, 0)?),
            Need::Call(path, shape) => Need::Call(self.resolve(path, 0)?, shape.clone()),
            Need::Method(..) | Need::Super(..) | Need::Python(_) => return Some(need.clone()),
        };
        let path = need.path()?;
        let counts = if self.is_own(path.module()) {
            matches!(need, Need::Import(_) | Need::Call(..))
        } else {
            !self.vendored.contains(path.top_level()) && !is_always_met(&need)
        };
        counts.then_some(need)
    }

    /// A foreign import as it is, or the own module that an import loads.
    fn import(&self, path: &ApiPath) -> Option<ApiPath> {
        let module = ApiPath::new(path.module());
        let submodule = module.submodule(path.qualified_name());
        if self.modules.contains(submodule.as_str()) && self.means_submodule(&module, path.name()) {
            return Some(submodule);
        }
        if !self.is_own(module.as_str()) {
            return (!module.as_str().is_empty()).then(|| path.clone());
        }
        let hook = Need::Python(PythonFeature::FindModule);
        let has_hook = |package: &str| {
            self.scans.get(package).is_some_and(|one| one.loading.iter().any(|(_, n)| *n == hook))
        };
        let counts = self.exists(module.as_str()) || with_packages(module.as_str()).any(has_hook);
        counts.then_some(module)
    }

    /// Whether nothing in a package can give this name another meaning than its submodule.
    fn means_submodule(&self, package: &ApiPath, name: &str) -> bool {
        let Some(scan) = self.scans.get(package.as_str()) else {
            return !self.modules.contains(package.as_str());
        };
        let submodule = package.submodule(name);
        match scan.bindings.get(name) {
            Some(Meaning::Imported(path)) => path.dotted() == submodule.as_str(),
            Some(_) => false,
            None => !self.may_bind(package.as_str(), name, Some(&submodule), 0),
        }
    }

    /// Whether the module may have the name, by any statement but an import of `harmless`.
    fn may_bind(&self, module: &str, name: &str, harmless: Option<&ApiPath>, hops: usize) -> bool {
        let Some(scan) = self.scans.get(module) else { return true };
        let counts = |meaning: &Meaning| match (meaning, harmless) {
            (Meaning::Imported(path), Some(harmless)) => path.dotted() != harmless.as_str(),
            _ => true,
        };
        hops > MAX_HOPS / 3
            || scan.stores.edits_globals
            || scan.bindings.get(name).is_some_and(counts)
            || scan.bindings.get("__getattr__").is_some()
            || scan
                .bindings
                .stars
                .iter()
                .any(|(star, _)| self.may_bind(star.as_str(), name, harmless, hops + 1))
    }

    /// The own definition or the foreign name that a path surely means.
    fn resolve(&self, path: &ApiPath, hops: usize) -> Option<ApiPath> {
        if path.is_module() || hops > MAX_HOPS {
            return None;
        }
        let module = ApiPath::new(path.module());
        let mut names = path.qualified_name().split('.');
        let first = names.next()?;
        let submodule = module.submodule(first);
        let start = if self.exists(submodule.as_str()) && self.means_submodule(&module, first) {
            submodule
        } else if !self.is_own(module.as_str()) {
            return Some(path.clone());
        } else {
            match self.meaning(module.as_str(), first)? {
                Meaning::Imported(target) => target,
                Meaning::Defined => return Some(path.clone()),
                Meaning::Unknown => return None,
            }
        };
        let path = names.fold(start, |path, name| path.child(name));
        if path.is_module() && !self.is_own(path.as_str()) {
            return Some(path);
        }
        self.resolve(&path, hops + 1)
    }

    /// What a global name means once the module's star imports are done.
    fn meaning(&self, module: &str, name: &str) -> Option<Meaning> {
        let scan = self.scans.get(module)?;
        let stars = &scan.bindings.stars;
        let gives = |(star, _): &&(ApiPath, bool)| self.may_bind(star.as_str(), name, None, 1);
        if let Some((meaning, earlier)) = scan.bindings.names.get(name) {
            // A star import may well bind a module's name again, but to the same module.
            let is_module = matches!(meaning, Meaning::Imported(path) if path.is_module());
            let stays = is_module || !stars[*earlier..].iter().any(|star| gives(&star));
            return stays.then(|| meaning.clone());
        }
        let [(star, true)] = Vec::from_iter(stars.iter().filter(gives))[..] else { return None };
        let is_exported = match &self.scans.get(star.as_str())?.exports {
            Some(exports) => exports.contains(name),
            None => !name.starts_with('_'),
        };
        is_exported.then(|| Meaning::Imported(star.child(name)))
    }
}
