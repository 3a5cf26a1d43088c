//! Keeps outlines from one release to the next, since most files don't change between them.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::outline::ModuleOutline;
use crate::mine::files::ModuleFiles;
use crate::mine::needs::ModuleScan;
use crate::source::{Digest, decode_python};
use crate::syntax::Tree;

/// The last outline of each file of one library, with a digest of all that it was made from.
#[derive(Default)]
pub(in crate::mine) struct OutlineCache(Mutex<FxHashMap<String, (Digest, Arc<ModuleOutline>)>>);

impl OutlineCache {
    pub(super) fn outline(
        &self,
        file: &str,
        bytes: &[u8],
        module: &ModuleFiles,
        is_stub: bool,
    ) -> anyhow::Result<Arc<ModuleOutline>> {
        let place = format!("{} {} {is_stub}", module.name, module.is_package);
        let digest = Digest::of(bytes).and(Digest::of(place));
        let outlines = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, outline)) = outlines().get(file)
            && *known == digest
        {
            return Ok(outline.clone());
        }
        let tree = Tree::parse(decode_python(bytes)?);
        let needs = if is_stub { None } else { ModuleScan::of(&tree, module) };
        let outline =
            Arc::new(ModuleOutline { needs, ..ModuleOutline::of(&tree, module, is_stub) });
        outlines().insert(file.to_owned(), (digest, outline.clone()));
        Ok(outline)
    }
}
