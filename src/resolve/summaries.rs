//! The lowered forms of the project's modules, shared between threads.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

/// What is known of the modules that checked files import. A summary depends on its module's text
/// alone, so a change of pins or of another file leaves it valid.
#[derive(Default)]
pub(crate) struct Summaries {
    modules: Mutex<FxHashMap<Arc<Path>, ()>>,
}

impl Summaries {
    /// Call this when a module's text changes, or its file comes or goes.
    pub(crate) fn invalidate(&self, module: &Path) {
        self.lock().remove(module);
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<Arc<Path>, ()>> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
