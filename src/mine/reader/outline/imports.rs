//! What import statements bind.

use super::DefinitionKind;
use crate::lifecycle::ApiPath;
use crate::mine::files::{ModuleFiles, absolute_module};
use crate::syntax::{ImportedName, Node, NodeKind};

/// The names that an import statement binds.
pub(super) fn imported<'t>(
    node: Node<'t>,
    importer: &ModuleFiles,
) -> Vec<(&'t str, DefinitionKind)> {
    let Some(import) = node.as_from_import() else {
        let bound = |imported: ImportedName<'t>| {
            let module = ApiPath::new(imported.name.module_name());
            match imported.alias {
                Some(alias) => (alias.text(), DefinitionKind::Module(module)),
                None => {
                    let top_level = imported.name.descendants().find_map(Node::identifier);
                    (
                        top_level.unwrap_or_default(),
                        DefinitionKind::Module(ApiPath::new(module.top_level())),
                    )
                }
            }
        };
        return node.imported_names().into_iter().map(bound).collect();
    };
    let from = import.module.map(Node::module_name);
    let module = absolute_module(&importer.name, importer.is_package, import.level, from);
    let bound = |imported: ImportedName<'t>| {
        let kind =
            DefinitionKind::Imported { module: module.clone(), name: imported.name.text().into() };
        (imported.alias.unwrap_or(imported.name).text(), kind)
    };
    import.names.into_iter().map(bound).collect()
}

pub(super) fn inner_imports(root: Node, module: &ModuleFiles) -> Vec<(String, DefinitionKind)> {
    let mut found = Vec::new();
    let is_inner = |node: &Node| {
        node.kind().is_import()
            && node.ancestors().any(|outer| outer.kind() == NodeKind::FunctionDefinition)
    };
    for node in root.descendants().filter(is_inner) {
        found
            .extend(imported(node, module).into_iter().map(|(name, kind)| (name.to_owned(), kind)));
    }
    found
}
