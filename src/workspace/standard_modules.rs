//! Which of Python's modules are judged by its history. Another distribution may supply one that
//! some Pythons lack.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::libraries::Libraries;
use crate::lifecycle::stdlib;
use crate::pins::Requirement;
use crate::resolve::Library;

impl Libraries {
    /// Python, if a standard module of this name surely comes from it.
    pub(super) fn standard_module(&self, name: &str) -> Option<Arc<Library>> {
        self.providers.standard_modules.get(name, || {
            let python = self.library(stdlib::DISTRIBUTION)?;
            let has_it = |names: &[String]| names.iter().any(|given| given == name);
            let all = python.history.releases();
            let (total, count) = (all.len(), all.filter(|one| has_it(&one.import_names)).count());
            (count == total || count > 0 && !self.may_supply(name)).then_some(python)
        })
    }

    /// Whether a distribution that the project has, or that one of its libraries needs, may give a
    /// module that some Pythons lack.
    fn may_supply(&self, module: &str) -> bool {
        let is_present = |one: &&String| {
            self.project.installed(one).is_some() || self.project.pins.contains_key(*one)
        };
        if self.neighbours(module).filter(is_present).any(|one| self.gives(one, module)) {
            return true;
        }
        stdlib::suppliers(module).any(|supplier| self.reaches(&supplier))
    }

    /// Whether the project is known to have a distribution, even as a dependency's dependency.
    pub(super) fn reaches(&self, distribution: &str) -> bool {
        self.providers.reached.get_or_init(|| self.reached_distributions()).contains(distribution)
    }

    fn gives(&self, distribution: &str, module: &str) -> bool {
        self.import_names(distribution).contains(module)
    }

    /// Every distribution that the project names or has installed, with what those are known to
    /// need in turn. Markers are ignored, since a supplier's is for the very Pythons that need it.
    fn reached_distributions(&self) -> BTreeSet<String> {
        let installed = self.project.all_installed().map(|(name, _)| name);
        let mut reached: BTreeSet<_> =
            self.project.named.iter().chain(installed).cloned().collect();
        let mut pending = Vec::from_iter(self.project.named.iter().cloned());
        while let Some(name) = pending.pop() {
            let Some(history) = self.histories.get(&name) else { continue };
            let mut releases = self.possible_releases(&name, &history);
            // Without a pin, an installer takes the newest.
            releases.drain(..releases.len().saturating_sub(2));
            let lines = releases.into_iter().flat_map(|at| history.release(at).requires.iter());
            for line in lines.filter(|line| !line.contains("extra ==")) {
                if let Ok(Requirement { name, .. }) = line.parse()
                    && reached.insert(name.clone())
                {
                    pending.push(name);
                }
            }
        }
        reached
    }
}
