//! The lowered forms of the project's modules, shared between threads.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::Project;
use super::lower::lower;
use super::summary::Summary;
use crate::source::Digest;
use crate::syntax::Tree;

type Slots = FxHashMap<Arc<Path>, Arc<OnceLock<Arc<Summary>>>>;

/// What is known of the modules that checked files import. A summary depends on its module's text
/// alone, so a change of pins or of another file leaves it valid.
#[derive(Default)]
pub(crate) struct Summaries {
    modules: Mutex<Slots>,
}

impl Summaries {
    /// Call this when a module's text changes, or its file comes or goes.
    pub(crate) fn invalidate(&self, module: &Path) {
        self.lock().remove(module);
    }

    pub(super) fn get(&self, module: &Arc<Path>, project: &dyn Project) -> Arc<Summary> {
        // The slot is filled outside the lock, so that other modules can be read meanwhile.
        let slot = self.lock().entry(module.clone()).or_default().clone();
        let read = || project.parse_module(module).map(|tree| lower(&tree, is_stub(module)));
        slot.get_or_init(|| Arc::new(read().unwrap_or_default())).clone()
    }

    /// For the file under analysis, whose text may be an edited copy of its module's.
    pub(super) fn of(&self, module: &Path, tree: &Tree) -> Arc<Summary> {
        let known = self.lock().get(module).and_then(|slot| slot.get().cloned());
        let same = known.filter(|known| known.digest == Digest::of(tree.text()));
        same.unwrap_or_else(|| Arc::new(lower(tree, is_stub(module))))
    }

    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_stub(module: &Path) -> bool {
    module.extension().is_some_and(|ending| ending == "pyi")
}
