//! Builds a [`NameIndex`] in one walk over the tree.

use super::expressions::is_docstring;
use super::import::ImportBinding;
use super::names::NameIndex;
use super::scopes::is_scope;
use crate::syntax::{Node, NodeKind};

/// Longer attribute expressions are not indexed. No module's name is that long, and a chain of
/// calls would be hashed once for each link.
const MAX_PATH_BYTES: usize = 200;

impl<'t> NameIndex<'t> {
    pub(crate) fn read(root: Node<'t>) -> Self {
        let mut names = Self::default();
        let gives_type =
            |node: &Node| node.kind() == NodeKind::Comment && node.text().contains("type:");
        names.prose.extend(root.descendants().filter(gives_type));
        // A depth-first walk with its own stack, since code may be nested deeply. Each node comes
        // with its scope, and with whether it is the target of a binding.
        let mut pending = vec![(root, root, false)];
        while let Some((node, scope, is_target)) = pending.pop() {
            let start = pending.len();
            let inner = if is_scope(node) { node } else { scope };
            let target = match node.kind() {
                NodeKind::Identifier if is_target => {
                    names.bind(node, scope);
                    continue;
                }
                NodeKind::Identifier => {
                    names.uses.entry(node.text()).or_default().push(node);
                    continue;
                }
                NodeKind::ImportStatement | NodeKind::ImportFromStatement => {
                    names.read_import(node, scope);
                    continue;
                }
                NodeKind::GlobalStatement | NodeKind::NonlocalStatement => {
                    node.children().for_each(|name| names.bind(name, root));
                    continue;
                }
                NodeKind::ExpressionStatement if is_docstring(node) => {
                    names.prose.push(node);
                    continue;
                }
                NodeKind::CasePattern => {
                    names.read_case(node, scope);
                    continue;
                }
                NodeKind::FutureImportStatement => continue,
                // The scope of a type parameter reaches into methods, so it counts everywhere.
                NodeKind::TypeParameter if declares_types(node) => {
                    let declared = node.children().filter_map(first_identifier);
                    declared.for_each(|name| names.bind(name, root));
                    None
                }
                NodeKind::TypeAliasStatement => {
                    first_identifier(node).inspect(|name| names.bind(*name, scope));
                    None
                }
                NodeKind::String => {
                    names.strings.push(node);
                    None
                }
                NodeKind::Assignment
                | NodeKind::AugmentedAssignment
                | NodeKind::ForStatement
                | NodeKind::ForInClause => node.bound_target(),
                // Inside a comprehension, `:=` binds in the enclosing scope.
                NodeKind::NamedExpression if scope.kind().is_comprehension() => {
                    let mut around = scope.ancestors();
                    let outer = around.find(|one| is_scope(*one) && !one.kind().is_comprehension());
                    pending.extend(node.as_named_expression().map(|one| (one.value, scope, false)));
                    pending
                        .extend(node.first_child().map(|one| (one, outer.unwrap_or(root), true)));
                    continue;
                }
                NodeKind::NamedExpression
                | NodeKind::DefaultParameter
                | NodeKind::TypedParameter
                | NodeKind::TypedDefaultParameter => node.first_child(),
                _ => None,
            };
            let all_are_targets = match node.kind() {
                NodeKind::Parameters
                | NodeKind::LambdaParameters
                | NodeKind::AsPatternTarget
                | NodeKind::DeleteStatement => true,
                NodeKind::Attribute | NodeKind::Subscript => false,
                _ => is_target && target.is_none(),
            };
            // This child is an identifier, but no use of a variable.
            let label = match node.kind() {
                NodeKind::Attribute => {
                    node.attribute_name().inspect(|name| names.note_attribute(node, *name))
                }

                NodeKind::KeywordArgument => {
                    node.as_keyword_argument().map(|argument| argument.name)
                }
                NodeKind::FunctionDefinition | NodeKind::ClassDefinition => {
                    node.definition_name().inspect(|name| names.bind(*name, scope))
                }
                _ => None,
            };
            let children = node.children().filter(|child| Some(*child) != label);
            pending
                .extend(children.map(|one| (one, inner, all_are_targets || Some(one) == target)));
            // The first child must be popped first, to keep the lists in source order.
            pending[start..].reverse();
        }
        names
    }

    fn note_attribute(&mut self, whole: Node<'t>, name: Node<'t>) {
        self.attribute_names.insert(name.text());
        if whole.text().len() <= MAX_PATH_BYTES {
            self.attributes.entry(whole.text()).or_default().push(whole);
        }
    }

    fn bind(&mut self, name: Node<'t>, scope: Node<'t>) {
        self.bindings.entry(name.text()).or_default().push((name, scope));
    }

    /// A name in a `case` captures, unless it is a class, a label or a part of a dotted name.
    fn read_case(&mut self, pattern: Node<'t>, scope: Node<'t>) {
        for name in pattern.descendants().filter(|node| node.kind() == NodeKind::Identifier) {
            let Some(parent) = name.parent() else { continue };
            let is_read = parent.kind() == NodeKind::DottedName
                && (parent.children().count() > 1
                    || parent.parent().is_some_and(|one| one.kind() == NodeKind::ClassPattern));
            if is_read {
                self.uses.entry(name.text()).or_default().push(name);
            } else if parent.kind() != NodeKind::KeywordPattern {
                self.bind(name, scope);
            }
        }
    }

    fn read_import(&mut self, statement: Node<'t>, scope: Node<'t>) {
        let (from, block) = (statement.as_from_import(), statement.parent().unwrap_or(scope));
        let module = from.as_ref().map(|from| from.source.range());
        let source = from.as_ref().map(|from| {
            ".".repeat(from.level) + &from.module.map(Node::module_name).unwrap_or_default()
        });
        if from.as_ref().is_some_and(|from| from.is_star) {
            self.star_modules.extend(source.clone());
        }
        for imported in from.map_or_else(|| statement.imported_names(), |from| from.names) {
            let Some(bound) = imported.alias.or(imported.name.first_child()) else { continue };
            let name = imported.name.module_name();
            self.bind(bound, scope);
            self.imports.push(ImportBinding {
                statement,
                block,
                scope,
                module,
                item: imported.alias.and_then(Node::parent).unwrap_or(imported.name),
                bound,
                full: source.as_ref().map_or(name.clone(), |source| format!("{source}.{name}")),
                source: source.clone(),
                has_alias: imported.alias.is_some(),
            });
        }
    }
}

/// Whether these brackets follow the name of a definition or of a type alias.
fn declares_types(list: Node) -> bool {
    let is_alias = |one: Node| {
        one.kind() == NodeKind::TypeAliasStatement
            && one.first_child().is_some_and(|left| left.range().contains_range(list.range()))
    };
    list.parent().is_some_and(|one| one.kind().is_definition())
        || list.ancestors().take(3).any(is_alias)
}

fn first_identifier(node: Node) -> Option<Node> {
    node.descendants().find(|one| one.kind() == NodeKind::Identifier)
}
