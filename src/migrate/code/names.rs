//! Which names a file binds, imports and uses, by its syntax alone.
//!
//! The checker's summary has values in place of names, but a rewrite must know the names.
//! `read_names` builds the index, and this file answers questions about it.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::expressions::{last_name, member_of};
use super::import::ImportBinding;
use super::scopes::{is_in_head, is_scope};
use super::words::words_of_string;
use crate::lifecycle::stdlib;
use crate::syntax::{Node, NodeKind};

/// A string with spaces and none of these is prose.
const SIGNS_OF_CODE: &str = "[(|~@+*<>=";

/// The symbol table of one file. Its lists are in source order, so a range is found by binary
/// search.
#[derive(Default)]
pub(crate) struct NameIndex<'t> {
    /// The identifiers that bind each name, each with the function, class or module that holds it.
    pub(super) bindings: FxHashMap<&'t str, Vec<(Node<'t>, Node<'t>)>>,
    pub(super) uses: FxHashMap<&'t str, Vec<Node<'t>>>,
    pub(crate) imports: Vec<ImportBinding<'t>>,
    /// The module of each `from module import *`.
    pub(crate) star_modules: Vec<String>,
    /// The strings other than docstrings.
    pub(crate) strings: Vec<Node<'t>>,
    /// The attribute expressions, such as `a.b`, by their text.
    pub(super) attributes: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// The `b` of every `a.b`.
    pub(super) attribute_names: FxHashSet<&'t str>,
    /// The docstrings, and the comments that give a type.
    pub(super) prose: Vec<Node<'t>>,
    /// The words of all strings and of `prose`.
    in_text: OnceCell<FxHashSet<&'t str>>,
    /// The words of the strings that may be code.
    quoted: OnceCell<FxHashSet<&'t str>>,
}

impl<'t> NameIndex<'t> {
    /// The identifiers that may have bound the name, as the code at `place` sees it.
    pub(crate) fn bindings_at(&self, name: &str, place: Node<'t>) -> Vec<Node<'t>> {
        let Some(all) = self.bindings.get(name) else { return Vec::new() };
        let scopes = place.ancestors().filter(|node| is_scope(*node) && !is_in_head(place, *node));
        for (depth, scope) in scopes.enumerate() {
            // A method doesn't see the names of its class.
            if depth > 0 && scope.kind() == NodeKind::ClassDefinition {
                continue;
            }
            let inside = within(all, scope.range(), |(name, _)| *name).iter();
            let found: Vec<_> =
                inside.filter(|(_, own)| *own == scope).map(|(name, _)| *name).collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// The identifiers in a range that bind the name.
    pub(crate) fn bindings_in(&self, name: &str, range: TextRange) -> Vec<Node<'t>> {
        let all = self.bindings.get(name).map_or(&[][..], Vec::as_slice);
        within(all, range, |(name, _)| *name).iter().map(|(name, _)| *name).collect()
    }

    /// Whether a call or an expression may rebind the name, by `global`, `nonlocal` or `:=`.
    pub(crate) fn is_volatile(&self, name: &str) -> bool {
        let parents =
            self.bindings.get(name).into_iter().flatten().filter_map(|one| one.0.parent());
        parents.map(Node::kind).any(|kind| {
            matches!(
                kind,
                NodeKind::GlobalStatement | NodeKind::NonlocalStatement | NodeKind::NamedExpression
            )
        })
    }

    /// The imports that bind the name at `place`; empty if anything else does too.
    pub(crate) fn imports_at(&self, name: &str, place: Node<'t>) -> Vec<&ImportBinding<'t>> {
        let import_of = |bound: Node| self.imports_in(bound.range()).first();
        let imports: Option<Vec<_>> =
            self.bindings_at(name, place).into_iter().map(import_of).collect();
        imports.unwrap_or_default()
    }

    /// The imports whose bound names are in the range.
    pub(crate) fn imports_in(&self, range: TextRange) -> &[ImportBinding<'t>] {
        within(&self.imports, range, |import| import.bound)
    }

    /// The uses that may refer to this binding.
    pub(crate) fn uses_of(&self, bound: Node<'t>) -> Vec<Node<'t>> {
        let name = bound.text();
        let all = self.bindings.get(name).map_or(&[][..], Vec::as_slice);
        let own = within(all, bound.range(), |(name, _)| *name).first();
        let scope = match own {
            Some(&(_, scope)) if all.len() > 1 => scope,
            _ => return self.uses(name).to_vec(),
        };
        let inside = within(all, scope.range(), |(name, _)| *name);
        let is_hidden = |used: &Node<'t>| {
            let holds_it = |own: &Node| *own != scope && own.range().contains_range(used.range());
            (scope.kind() == NodeKind::ClassDefinition
                || inside.iter().any(|(_, own)| holds_it(own)))
                && !self.bindings_at(name, *used).contains(&bound)
        };
        self.uses_in(name, scope.range()).iter().copied().filter(|used| !is_hidden(used)).collect()
    }

    /// The uses that need this import: for `import a.b`, those that go on to `b`.
    pub(crate) fn uses_through(&self, import: &ImportBinding<'t>) -> Vec<Node<'t>> {
        let mut uses = self.uses_of(import.bound);
        let path: Vec<_> = import.full.split('.').collect();
        if import.target() != import.full {
            uses.retain(|used| {
                used.ancestors().any(|node| node.dotted_name().as_ref() == Some(&path))
            });
        }
        uses
    }

    pub(crate) fn uses(&self, name: &str) -> &[Node<'t>] {
        self.uses.get(name).map_or(&[], Vec::as_slice)
    }

    /// The first use of each name that the file never binds and that isn't built in.
    pub(crate) fn unbound(&self) -> impl Iterator<Item = Node<'t>> {
        let is_known = |name: &str| self.bindings.contains_key(name) || stdlib::is_builtin(name);
        let unknown = self.uses.iter().filter(move |(name, _)| !is_known(name));
        unknown.filter_map(|(_, uses)| uses.first().copied())
    }

    pub(crate) fn uses_in(&self, name: &str, range: TextRange) -> &[Node<'t>] {
        within(self.uses(name), range, |used| *used)
    }

    /// Whether the range has this name or this path of attributes, such as `np.linalg`.
    pub(crate) fn has_path_in(&self, path: &str, range: TextRange) -> bool {
        let all = self.attributes.get(path).map_or(self.uses(path), Vec::as_slice);
        !within(all, range, |node| *node).is_empty()
    }

    /// Whether the name is looked up on any object.
    pub(crate) fn is_attribute(&self, name: &str) -> bool {
        self.attribute_names.contains(name)
    }

    /// The last name of `a.b` or `b`. For an import's alias, it is the name that was imported.
    pub(crate) fn original_name<'n>(&'n self, node: Node<'n>) -> Option<&'n str> {
        let import = self.imports.iter().find(|one| {
            one.has_alias && node.identifier().is_some_and(|name| name == one.bound.text())
        });
        import.map_or(last_name(node), |one| one.full.rsplit('.').next())
    }

    pub(crate) fn binding_count(&self, name: &str) -> usize {
        self.bindings.get(name).map_or(0, Vec::len)
    }

    /// Whether a class of the file defines the name.
    pub(crate) fn is_member(&self, name: &str) -> bool {
        self.bindings
            .get(name)
            .into_iter()
            .flatten()
            .any(|(_, of)| of.kind() == NodeKind::ClassDefinition)
    }

    /// The identifiers that the classes of the file define.
    pub(crate) fn members(&self) -> impl Iterator<Item = Node<'t>> {
        let all = self.bindings.values().flatten();
        all.filter(|(_, scope)| scope.kind() == NodeKind::ClassDefinition).map(|(name, _)| *name)
    }

    /// Whether the file has this variable, or this attribute of any object.
    pub(crate) fn has_name(&self, name: &str) -> bool {
        !self.uses(name).is_empty() || self.is_attribute(name)
    }

    /// Whether a string may refer to the name, as in `__all__`, an annotation or a formula.
    pub(crate) fn is_quoted(&self, name: &str) -> bool {
        let words = || {
            let splits = self.is_attribute("split") && self.binding_count("__all__") > 0;
            let is_code = |part: &Node| {
                let text = part.text();
                splits
                    || !text.contains(' ')
                    || text.contains(|c| SIGNS_OF_CODE.contains(c))
                    || text.contains("import ")
                    || part.parent().and_then(member_of) == Some("split")
            };
            let parts = self.strings.iter().flat_map(|string| string.children());
            let parts = parts.filter(|part| part.kind() == NodeKind::StringContent);
            parts.filter(is_code).map(Node::text).flat_map(words_of_string).collect()
        };
        self.quoted.get_or_init(words).contains(name)
    }

    /// Whether the name is a word of any string, docstring or type comment.
    pub(crate) fn is_in_text(&self, name: &str) -> bool {
        let words = || {
            let parts = self.strings.iter().flat_map(|string| string.children());
            let parts = parts.filter(|part| part.kind() == NodeKind::StringContent);
            let texts = parts.chain(self.prose.iter().copied()).map(Node::text);
            texts.flat_map(words_of_string).collect()
        };
        self.in_text.get_or_init(words).contains(name)
    }

    /// Whether nothing else gives the imported name a meaning in its scope.
    pub(crate) fn is_only_binding(&self, import: &ImportBinding<'t>) -> bool {
        let name = import.bound.text();
        // Until a class binds a name, its body sees the module's.
        self.bindings_at(name, import.statement).len() == 1
            && !self.is_volatile(name)
            && !self.is_member(name)
    }
}

/// The items of a list in source order whose nodes start in the range.
fn within<'l, 't, T>(all: &'l [T], range: TextRange, node: impl Fn(&T) -> Node<'t>) -> &'l [T] {
    let before = |end| all.partition_point(|one| node(one).range().start() < end);
    &all[before(range.start())..before(range.end())]
}
