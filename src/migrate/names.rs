//! Which names a file binds, imports and uses, by its syntax alone.
//!
//! The checker's summary has values in place of names, but a rewrite must know the names.

use rustc_hash::FxHashMap;

use crate::syntax::Node;

#[derive(Default)]
pub(super) struct Names<'t> {
    /// Each with the function, class or module that holds it.
    bindings: FxHashMap<&'t str, Vec<(Node<'t>, Node<'t>)>>,
    uses: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// In source order.
    pub(super) imports: Vec<Import<'t>>,
    pub(super) star_modules: Vec<String>,
    /// The strings other than docstrings.
    pub(super) strings: Vec<Node<'t>>,
}

/// One name of an import statement.
#[derive(Clone)]
pub(super) struct Import<'t> {
    pub(super) statement: Node<'t>,
    /// `a.b` or `a.b as c`.
    pub(super) item: Node<'t>,
    /// The identifier that it binds.
    pub(super) bound: Node<'t>,
    /// What follows `from`.
    pub(super) source: Option<String>,
    /// The full name of what is imported.
    pub(super) full: String,
    pub(super) has_alias: bool,
}

impl Import<'_> {
    /// The full name of what the bound name holds: `import a.b` binds only `a`.
    pub(super) fn target(&self) -> &str {
        if self.source.is_none() && !self.has_alias { self.bound.text() } else { &self.full }
    }

    pub(super) fn package(&self) -> &str {
        self.full.split('.').next().unwrap_or_default()
    }
}

impl<'t> Names<'t> {
    pub(super) fn read(root: Node<'t>) -> Self {
        let mut names = Self::default();
        let mut pending = vec![(root, root, false)];
        while let Some((node, scope, is_target)) = pending.pop() {
            let start = pending.len();
            let inner = if is_scope(node) { node } else { scope };
            let target = match node.kind() {
                "identifier" if is_target => {
                    names.bind(node, scope);
                    continue;
                }
                "identifier" => {
                    names.uses.entry(node.text()).or_default().push(node);
                    continue;
                }
                "import_statement" | "import_from_statement" => {
                    names.read_import(node, scope);
                    continue;
                }
                "global_statement" | "nonlocal_statement" => {
                    node.children().for_each(|name| names.bind(name, root));
                    continue;
                }
                "expression_statement" if is_docstring(node) => continue,
                "future_import_statement" => continue,
                "string" => {
                    names.strings.push(node);
                    None
                }
                "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
                    node.field("left")
                }
                "named_expression"
                | "default_parameter"
                | "typed_parameter"
                | "typed_default_parameter" => node.first_child(),
                _ => None,
            };
            let all_are_targets = match node.kind() {
                "parameters" | "lambda_parameters" | "as_pattern_target" | "delete_statement" => {
                    true
                }
                "attribute" | "subscript" => false,
                // A name alone in a `case` captures.
                "case_pattern" => node.first_child().is_some_and(|one| one.children().count() == 1),
                _ => is_target && target.is_none(),
            };
            let label = match node.kind() {
                "attribute" => node.field("attribute"),
                "member_type" => node.children().last(),
                "keyword_argument" => node.field("name"),
                "function_definition" | "class_definition" => {
                    node.field("name").inspect(|name| names.bind(*name, scope))
                }
                _ => None,
            };
            let children = node.children().filter(|child| Some(*child) != label);
            pending
                .extend(children.map(|one| (one, inner, all_are_targets || Some(one) == target)));
            pending[start..].reverse();
        }
        names
    }

    /// The identifiers that may have bound the name, as the code at `place` sees it.
    pub(super) fn bindings_at(&self, name: &str, place: Node<'t>) -> Vec<Node<'t>> {
        let Some(all) = self.bindings.get(name) else { return Vec::new() };
        let scopes = place.ancestors().filter(|node| is_scope(*node)).enumerate();
        // A method doesn't see the names of its class.
        let seen =
            scopes.filter(|(depth, scope)| *depth == 0 || scope.kind() != "class_definition");
        let bound_in = |(_, scope)| {
            all.iter().filter(|(_, own)| *own == scope).map(|(name, _)| *name).collect::<Vec<_>>()
        };
        seen.map(bound_in).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The imports that bind the name at `place`; empty if anything else does too.
    pub(super) fn imports_at(&self, name: &str, place: Node<'t>) -> Vec<&Import<'t>> {
        let import_of = |bound| self.imports.iter().find(|import| import.bound == bound);
        let imports: Option<Vec<_>> =
            self.bindings_at(name, place).into_iter().map(import_of).collect();
        imports.unwrap_or_default()
    }

    /// The uses that may mean this binding.
    pub(super) fn uses_of(&self, bound: Node<'t>) -> Vec<Node<'t>> {
        let is_only = self.binding_count(bound.text()) == 1;
        let means =
            |used: &Node<'t>| is_only || self.bindings_at(used.text(), *used).contains(&bound);
        self.uses(bound.text()).iter().copied().filter(means).collect()
    }

    /// The uses that need this import: for `import a.b`, those that go on to `b`.
    pub(super) fn uses_through(&self, import: &Import<'t>) -> Vec<Node<'t>> {
        let mut uses = self.uses_of(import.bound);
        let path: Vec<_> = import.full.split('.').collect();
        if import.target() != import.full {
            uses.retain(|used| {
                used.ancestors().any(|node| node.dotted_name().as_ref() == Some(&path))
            });
        }
        uses
    }

    pub(super) fn uses(&self, name: &str) -> &[Node<'t>] {
        self.uses.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn binding_count(&self, name: &str) -> usize {
        self.bindings.get(name).map_or(0, Vec::len)
    }

    /// Whether a class of the file defines the name.
    pub(super) fn is_member(&self, name: &str) -> bool {
        self.bindings.get(name).into_iter().flatten().any(|(_, of)| of.kind() == "class_definition")
    }

    /// Whether a string may refer to the name, as in `__all__` or a quoted annotation.
    pub(super) fn is_quoted(&self, name: &str) -> bool {
        let is_code = |text: &str| !text.contains(' ') || text.contains(['[', '|']);
        let mut texts = self.strings.iter().filter(|string| string.text().contains(name));
        texts.any(|string| {
            string
                .string_value()
                .is_some_and(|text| is_code(&text) && super::text::words(&text).contains(&name))
        })
    }

    fn bind(&mut self, name: Node<'t>, scope: Node<'t>) {
        self.bindings.entry(name.text()).or_default().push((name, scope));
    }

    fn read_import(&mut self, statement: Node<'t>, scope: Node<'t>) {
        let from = statement.as_from_import();
        let source = from.as_ref().map(|from| {
            ".".repeat(from.level) + &from.module.map(Node::module_name).unwrap_or_default()
        });
        self.star_modules
            .extend(source.clone().filter(|_| from.as_ref().is_some_and(|f| f.is_star)));
        for imported in from.map_or_else(|| statement.imported_names(), |from| from.names) {
            let Some(bound) = imported.alias.or(imported.name.first_child()) else { continue };
            let name = imported.name.module_name();
            self.bind(bound, scope);
            self.imports.push(Import {
                statement,
                item: imported.alias.and_then(Node::parent).unwrap_or(imported.name),
                bound,
                full: source.as_ref().map_or(name.clone(), |source| format!("{source}.{name}")),
                source: source.clone(),
                has_alias: imported.alias.is_some(),
            });
        }
    }
}

pub(super) fn is_docstring(statement: Node) -> bool {
    let only = statement.first_child().filter(|_| statement.kind() == "expression_statement");
    let only = only.filter(|only| only.range() == statement.range());
    only.is_some_and(|only| only.kind() == "string" && only.string_value().is_some())
}

pub(super) fn is_scope(node: Node) -> bool {
    node.kind().ends_with("_comprehension")
        || matches!(
            node.kind(),
            "module"
                | "function_definition"
                | "class_definition"
                | "lambda"
                | "generator_expression"
        )
}
