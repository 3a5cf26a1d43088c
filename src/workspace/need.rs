//! What `db sync` should fetch for a project.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{FileError, Scope, Workspace};
use crate::mine::Need;
use crate::pins::Project;
use crate::source::Document;

/// The choice of what to fetch needs no more than this, and must not start any reading itself.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^|[:;])[ \t]*(?:from[ \t]+(\w+)[\w. \t]*import|import[ \t]+([\w., \t]+))")
        .expect("the pattern is valid")
});

/// `None` for a pin that names no release of an index.
pub(super) fn need_of(project: &Project, name: &str) -> Option<Need> {
    let pin = project.pins.get(name).filter(|pin| pin.doubt.is_none())?;
    Some(Need {
        name: name.parse().ok()?,
        specifier: pin.specifier.clone(),
        python: project.python.series(),
    })
}

impl Workspace {
    /// A document's scope, and the top-level names that it imports.
    pub(crate) fn imports(
        &self,
        document: &Arc<Document>,
    ) -> Result<(Arc<Scope>, BTreeSet<String>), FileError> {
        let lists = IMPORT.captures_iter(document.code()).map(|found| found.extract::<1>().1[0]);
        let names = lists
            .flat_map(|list| list.split(','))
            .filter_map(|name| name.trim().split(['.', ' ']).next());
        Ok((self.document_scope(document), names.map(str::to_owned).collect()))
    }
}

impl Scope {
    /// The pins to sync. Of those that a lock file alone names, only the imported ones are needed.
    pub(crate) fn needs(&self, imports: &BTreeSet<String>, takes_all: bool) -> Vec<Need> {
        let pins = &self.project.pins;
        let imported: BTreeSet<_> =
            imports.iter().flat_map(|name| self.libraries.possible_providers(name)).collect();
        let takes_all = takes_all || pins.values().all(|pin| pin.is_only_locked);
        let wanted = pins
            .iter()
            .filter(|(name, pin)| takes_all || !pin.is_only_locked || imported.contains(*name));
        wanted.filter_map(|(name, _)| need_of(&self.project, name)).collect()
    }
}
