//! Whether other files of a project take a name from a module, so that a fix must keep it.

use std::path::PathBuf;
use std::sync::Arc;

use regex::{Regex, escape};

use super::memo::Memo;
use super::{Scope, Workspace, is_code};
use crate::source::Document;

/// The code under each root, read when it is first asked about.
#[derive(Default)]
pub(super) struct Exports(Memo<PathBuf, Arc<[Arc<Document>]>>);

impl Exports {
    /// It goes by the text alone, and errs towards yes.
    pub(super) fn has(
        &self,
        workspace: &Workspace,
        scope: &Scope,
        module: &Document,
        name: &str,
    ) -> bool {
        let stem = module.path().file_stem().unwrap_or_default().to_string_lossy();
        if stem == "__init__" || module.is_notebook() {
            return !module.is_notebook();
        }
        let root = scope.project.root.as_deref();
        let code = self.0.get(root.unwrap_or(module.folder()), || {
            // Outside a project, the folder may be a home or a drive.
            let beside = || {
                workspace
                    .sources
                    .list(module.folder())
                    .files
                    .iter()
                    .map(|name| module.folder().join(name))
                    .collect()
            };
            let paths =
                root.map_or_else(beside, |root| workspace.discover(&[root.to_owned()]).code);
            paths
                .iter()
                .filter(|path| is_code(path))
                .filter_map(|path| workspace.read_code(path).ok())
                .collect()
        });
        let mentions = |other: &&Arc<Document>| {
            other.path() != module.path()
                && other.text().contains(&*stem)
                && other.text().contains(name)
        };
        let mut suspects = code.iter().filter(mentions).peekable();
        let (stem, name) = (escape(&stem), escape(name));
        let listed =
            format!(r"\b{stem}\s+import\s*(?:\*|(?:\([^)]*|(?:[^\n]|\\\r?\n)*)\b{name}\b)");
        let taking = format!(r"{listed}|\b{stem}\.{name}\b|\b{stem}\s+as\s(?s:.*)\.{name}\b");
        suspects.peek().is_some()
            && Regex::new(&taking)
                .is_ok_and(|taking| suspects.any(|other| taking.is_match(other.text())))
    }
}
