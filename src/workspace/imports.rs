//! The modules that a project's code imports, and the pins that they need.

use std::collections::BTreeSet;
use std::sync::Arc;

use text_size::TextRange;

use super::guesses::ever_has;
use super::providers::top_level;
use super::supply::Supply;
use super::sync_request::sync_request_for;
use super::{Diagnostic, FileError, FileReport, Knowledge, Scope, Workspace};
use crate::lifecycle::{ApiPath, stdlib};
use crate::mine::SyncRequest;
use crate::pins::normalize_name;
use crate::resolve::EntryPoint;
use crate::source::Document;
use crate::syntax::{Node, NodeKind, Tree};

/// One name of an absolute import.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ImportedPath {
    module: String,
    /// The module, with the name that `from` takes from it.
    path: String,
    /// Whether it stands in a `try`, so that the project may well do without it.
    is_optional: bool,
}

impl ImportedPath {
    pub(super) fn entry_point(&self) -> EntryPoint {
        let module = ApiPath::new(self.module.as_str());
        let name = self.path.strip_prefix(&self.module).and_then(|rest| rest.strip_prefix('.'));
        EntryPoint::Import(name.map_or(module.clone(), |name| module.child(name)))
    }
}

/// What some imports ask of a scope's pins.
#[derive(Default)]
pub(super) struct ImportNeeds {
    /// The distributions that supply the imports, or whose names suggest it.
    pub(super) providers: BTreeSet<String>,
    /// The import names that no pinned release is known or thought to have.
    pub(super) unsupplied: BTreeSet<String>,
    /// Such names that are only imported in a `try`. One guess is made for each.
    pub(super) optional: BTreeSet<String>,
    /// The modules that are missing from a known package. Another distribution may put them there.
    pub(super) missing_modules: BTreeSet<String>,
}

impl Workspace {
    /// What a document imports from outside the project and Python.
    pub(super) fn imports(&self, document: &Arc<Document>) -> Result<Vec<ImportedPath>, FileError> {
        // Only a sync asks, so no check pays for this parse. It must not load any library, since
        // that could start reading a release that is about to be fetched.
        self.in_project(document, |_, project| {
            let all = imported_paths(document.code().clone()).into_iter().map(|(one, _)| one);
            let is_foreign = |one: &ImportedPath| {
                let top = top_level(&one.module);
                !stdlib::is_module(top) && project.find_module(document.path(), 0, top).is_none()
            };
            all.filter(is_foreign).collect()
        })
    }

    /// A `no-data` on the first import of each library that the report says is not checked at all.
    /// An editor shows the code and seldom the pin, and has no summary.
    pub(crate) fn unchecked_imports(
        &self,
        document: &Arc<Document>,
        report: &FileReport,
    ) -> Vec<Diagnostic> {
        let unchecked = report.unchecked.iter().filter(|(_, why)| why.starts_with("Not checked"));
        let mut unmarked = BTreeSet::from_iter(unchecked.map(|(name, _)| name.as_str()));
        if unmarked.is_empty() {
            return Vec::new();
        }
        let (scope, mut marks) = (self.document_scope(document), Vec::new());
        for (import, range) in imported_paths(document.code().clone()) {
            for origin in scope.libraries.origins_of(&import.path) {
                if unmarked.remove(origin.import_name)
                    && let Some(on_pin) = scope.why_unchecked(origin.import_name, origin.supply)
                {
                    let (place, pin) = (document.place(range), Some(on_pin.place.clone()));
                    marks.push(Diagnostic { place, pin, ..on_pin });
                }
            }
        }
        marks
    }
}

impl Scope {
    /// The pins that the project itself names. With `takes_all`, also those of its lock file.
    pub(crate) fn sync_requests(&self, takes_all: bool) -> Vec<SyncRequest> {
        let pins = &self.project.pins;
        let takes_all = takes_all || pins.values().all(|pin| pin.is_only_locked);
        let wanted = pins.iter().filter(|(_, pin)| takes_all || !pin.is_only_locked);
        wanted.filter_map(|(name, _)| sync_request_for(&self.project, name)).collect()
    }

    pub(super) fn import_needs<'i>(
        &self,
        imports: impl IntoIterator<Item = &'i ImportedPath>,
    ) -> ImportNeeds {
        let (libraries, mut needs) = (&self.libraries, ImportNeeds::default());
        let imports = BTreeSet::from_iter(imports);
        for top in BTreeSet::from_iter(imports.iter().map(|one| top_level(&one.module))) {
            needs.providers.extend(libraries.possible_providers(top));
        }
        for ImportedPath { module, path, is_optional } in imports {
            let mut host = None;
            for origin in libraries.origins_of(path) {
                let name = origin.import_name;
                match origin.supply {
                    Supply::Current(library) => {
                        host = libraries.histories.get(&library);
                        needs.providers.insert(library);
                    }
                    Supply::Contested(rivals) => needs.providers.extend(rivals),
                    Supply::Unknown if self.is_only_unpinned(name) => {}
                    _ if *is_optional => _ = needs.optional.insert(name.to_owned()),
                    _ => _ = needs.unsupplied.insert(name.to_owned()),
                }
            }
            if host.is_some_and(|history| !ever_has(&history, module)) {
                needs.missing_modules.insert(module.clone());
            }
        }
        needs
    }

    /// Whether an import is named like a bundled or shared library that has no pin.
    fn is_only_unpinned(&self, import_name: &str) -> bool {
        let name = normalize_name(import_name);
        self.libraries.histories.known(&name).is_curated() && !self.project.pins.contains_key(&name)
    }

    /// The project's own pins that may supply any import name, since their releases are not read.
    pub(super) fn pins_with_unknown_imports(&self) -> Vec<SyncRequest> {
        let mut requests = self.sync_requests(false);
        requests.retain(|request| {
            let name = request.name.as_ref();
            matches!(self.libraries.knowledge(name), Knowledge::None | Knowledge::Partial)
                && !self.libraries.histories.known(name).is_curated()
        });
        requests
    }

    /// The `no-data` on the pin that keeps an import from being checked.
    fn why_unchecked(&self, import_name: &str, supply: Supply) -> Option<Diagnostic> {
        match supply {
            Supply::Current(library) => {
                self.no_data(&library, self.libraries.knowledge_in_use(&library))
            }
            Supply::Unknown if !self.is_only_unpinned(import_name) => {
                let pins = self.pins_with_unknown_imports();
                let request = likeliest(&pins, import_name)?.clone();
                let message = format!(
                    "`{import_name}` is not checked, since no known release supplies it; \
                     it may come from a pin with no data, such as {}",
                    request.pin()
                );
                let on_pin = self.no_data_because(request.name.as_ref(), message)?;
                Some(Diagnostic { sync_request: Some(request), ..on_pin })
            }
            _ => None,
        }
    }
}

/// The pin whose name is most like an import name.
pub(super) fn likeliest<'r>(pins: &'r [SyncRequest], import_name: &str) -> Option<&'r SyncRequest> {
    let name = normalize_name(import_name);
    let likeness = |pin: &SyncRequest| {
        let (own, name) = (pin.name.as_ref(), name.as_str());
        // An import name is often a word of the distribution's name, or some of its letters.
        let mut letters = own.chars();
        let is_abbreviation = name.chars().all(|letter| letters.any(|other| other == letter));
        let shares_word = own.split('-').any(|word| name.split('-').any(|other| other == word));
        strsim::jaro(own, name) + f64::from(u8::from(is_abbreviation) + u8::from(shares_word))
    };
    pins.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Each name of each absolute import, with the range of its module.
fn imported_paths(code: Arc<str>) -> Vec<(ImportedPath, TextRange)> {
    let tree = Tree::parse(code);
    let mut paths = Vec::new();
    add_paths(tree.root(), &mut paths);
    if !tree.faults().is_empty() {
        // An error may swallow later imports, and a repair drops those in a broken block.
        add_paths(tree.repaired().root(), &mut paths);
    }
    paths
}

fn add_paths(root: Node, paths: &mut Vec<(ImportedPath, TextRange)>) {
    let mut add = |module: Node, name: Option<Node>| {
        let is_optional = module.ancestors().any(|one| one.kind() == NodeKind::TryStatement);
        let (range, module) = (module.range(), module.module_name());
        let path = name.map_or_else(|| module.clone(), |name| format!("{module}.{}", name.text()));
        paths.push((ImportedPath { module, path, is_optional }, range));
    };
    for node in root.descendants() {
        if node.kind() == NodeKind::ImportStatement {
            node.imported_names().iter().for_each(|one| add(one.name, None));
        } else if node.kind() == NodeKind::ImportFromStatement
            && let Some(from) = node.as_from_import()
            && let (0, Some(module)) = (from.level, from.module)
        {
            from.names.iter().for_each(|one| add(module, Some(one.name)));
            if from.names.is_empty() {
                add(module, None);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(code: &str) -> String {
        let all = imported_paths(code.into()).into_iter().map(|(one, _)| one.path);
        Vec::from_iter(BTreeSet::from_iter(all)).join(" ")
    }

    #[test]
    fn every_absolute_import_counts_and_no_text_does() {
        let code = "import a.x, b as y\nif x: from c.x import y\ndef f():\n  x; import d\n";
        assert_eq!(paths(code), "a.x b c.x.y d");
        assert_eq!(paths("from . import a\nfrom .b import c\n'''\nimport d\n'''\n"), "");
    }

    #[test]
    fn a_syntax_error_hides_no_import() {
        assert_eq!(paths("import a\nx = f(1,\nimport b\nfrom c import y\n"), "a b c.y");
    }
}
