//! Views of import statements.

use super::Node;

/// `a.b` or `a.b as c`.
#[derive(Clone, Copy)]
pub(crate) struct ImportedName<'t> {
    /// A `dotted_name`, whose children are its parts.
    pub(crate) name: Node<'t>,
    pub(crate) alias: Option<Node<'t>>,
}

pub(crate) struct FromImport<'t> {
    /// The number of leading dots.
    pub(crate) level: usize,
    /// A `dotted_name`; `None` in `from . import a`.
    pub(crate) module: Option<Node<'t>>,
    pub(crate) names: Vec<ImportedName<'t>>,
    pub(crate) is_star: bool,
}

impl<'t> Node<'t> {
    /// The names of an `import_statement`.
    pub(crate) fn imported_names(self) -> Vec<ImportedName<'t>> {
        self.children().filter_map(Node::imported_name).collect()
    }

    /// The parts of an `import_from_statement`.
    pub(crate) fn as_from_import(self) -> Option<FromImport<'t>> {
        let source = self.field("module_name")?;
        let (level, module) = match source.kind() {
            "relative_import" => {
                let mut parts = source.children();
                (parts.next()?.text().matches('.').count(), parts.next())
            }
            _ => (0, Some(source)),
        };
        let after_source = || self.children().skip(1);
        Some(FromImport {
            level,
            module,
            names: after_source().filter_map(Node::imported_name).collect(),
            is_star: after_source().any(|node| node.kind() == "wildcard_import"),
        })
    }

    /// The text of a `dotted_name`, without any spaces around its dots.
    pub(crate) fn module_name(self) -> String {
        self.children().map(Node::text).collect::<Vec<_>>().join(".")
    }

    fn imported_name(self) -> Option<ImportedName<'t>> {
        match self.kind() {
            "dotted_name" => Some(ImportedName { name: self, alias: None }),
            "aliased_import" => {
                Some(ImportedName { name: self.field("name")?, alias: self.field("alias") })
            }
            _ => None,
        }
    }
}
