//! What a recipe says about a library that is too heavy to probe, and whose packages are put
//! together in ways that the reader can't follow.
//!
//! The recipe states only the mechanism: which folder is served under another name, which module
//! stands for which, and where a scope's names are spelled. The names come from each release.

mod aliases;
mod closing;
mod spelling;
mod table;

use anyhow::Result;

use super::ReleaseFiles;
use super::draft::SurfaceDraft;
use super::files::ModuleFiles;

pub(super) use table::Layout;

impl Layout {
    /// The release's modules, under the names by which code imports them.
    pub(super) fn modules<'a>(&self, files: &'a ReleaseFiles) -> Vec<ModuleFiles<'a>> {
        let (mut moved, mut modules) = (Vec::new(), Vec::new());
        for module in files.modules() {
            let top_level = module.name.split('.').next().unwrap_or_default();
            match self.served_as.get(top_level) {
                Some(served) => {
                    let name = format!("{served}{}", &module.name[top_level.len()..]);
                    moved.push(ModuleFiles { name, ..module });
                }
                None => modules.push(module),
            }
        }
        // The sort is stable, so a moved module takes the place of the one that forwards to it.
        moved.append(&mut modules);
        moved.sort_by(|a, b| a.name.cmp(&b.name));
        moved.dedup_by(|later, kept| later.name == kept.name);
        moved
    }

    pub(super) fn apply(
        &self,
        draft: &mut SurfaceDraft,
        files: &ReleaseFiles,
        modules: &[ModuleFiles],
    ) -> Result<()> {
        let version = draft.surface.release.version.clone();
        for (package, folders) in &self.search_path {
            aliases::extend_path(draft, package, folders);
        }
        for aliases in self.aliases.iter().filter(|one| one.releases.contains(&version)) {
            for (module, target) in &aliases.modules {
                aliases::redirect(draft, module, target);
            }
        }
        for closed in self.closed.iter().filter(|one| one.releases.contains(&version)) {
            closing::close(draft, closed, files, modules)?;
        }
        Ok(())
    }
}
