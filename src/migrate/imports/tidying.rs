//! Tidies the imports after fixes: it drops those that lost their uses, and merges new ones.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::statements::{add_item, change_items};
use crate::migrate::code::{
    ImportBinding, MentionKind, NameIndex, OtherFiles, is_docstring, is_reflective, prefixes, words,
};
use crate::migrate::edit::{Trace, line_at};
use crate::source::{Document, Edit, Patch};
use crate::syntax::{Node, NodeKind, Tree};

/// Tidies patches of one document. Its fields describe the text before the patch.
pub(crate) struct Tidier<'a> {
    pub(crate) document: &'a Arc<Document>,
    pub(crate) names: &'a NameIndex<'a>,
    pub(crate) others: &'a OtherFiles<'a>,
}

/// The same document after the patch.
struct Patched<'a> {
    document: &'a Document,
    root: Node<'a>,
    names: NameIndex<'a>,
    trace: Trace<'a>,
}

impl Tidier<'_> {
    /// Tidies the joint patch of a batch of fixes.
    pub(crate) fn many_fixes(&self, patch: &Patch) -> Patch {
        let merged = self.followed_by(&self.without_orphans(patch), merge_imports);
        self.without_passes(self.followed_by(&merged, drop_repeats))
    }

    /// Tidies the patch of a single fix. A file may have thousands of fixes, so this parses no more
    /// than it must.
    pub(crate) fn one_fix(&self, patch: &Patch) -> Patch {
        self.without_passes(self.without_own_orphans(patch))
    }

    fn without_passes(&self, patch: Patch) -> Patch {
        let is_joined = |edit: &Edit| {
            let code = self.document.code();
            let lines = line_at(code, edit.range.start()).cover(line_at(code, edit.range.end()));
            edit.text.contains("pass") && code[lines].contains(';')
        };
        if !patch.edits().iter().any(is_joined) {
            return patch;
        }
        self.followed_by(&patch, drop_joined_passes)
    }

    fn without_own_orphans(&self, patch: &Patch) -> Patch {
        let mut emptied = self.imports_at_stake(patch);
        emptied.retain(|import| !self.may_have_hidden_use(import));
        let Some(scope) = emptied.iter().map(|one| one.scope.range()).reduce(TextRange::cover)
        else {
            return patch.clone();
        };
        let is_function = |one: &&ImportBinding| {
            one.scope.kind() == NodeKind::FunctionDefinition && one.scope.range() == scope
        };
        if !emptied.iter().any(is_function) {
            return self.without_orphans(patch);
        }
        // All these imports are in one function, so only that function is parsed again.
        let (inside, outside): (Vec<_>, Vec<_>) =
            patch.edits().iter().cloned().partition(|edit| scope.contains_range(edit.range));
        let inside =
            inside.into_iter().map(|edit| Edit::new(edit.range - scope.start(), edit.text));
        let function = Document::new(self.document.path(), &self.document.text()[scope]);
        let tree = Tree::parse(&self.document.code()[scope]);
        let names = &NameIndex::read(tree.root());
        let tidier = Tidier { document: &function, names, others: self.others };
        let tidy = tidier.without_orphans(&Patch::new(inside).unwrap_or_default());
        let back =
            tidy.edits().iter().map(|edit| Edit::new(edit.range + scope.start(), &edit.text));
        Patch::new(back.chain(outside)).unwrap_or_else(|| patch.clone())
    }

    /// The imports whose every use the patch edits.
    fn imports_at_stake(&self, patch: &Patch) -> Vec<&ImportBinding<'_>> {
        let (names, edits) = (self.names, patch.edits());
        let is_edited = |used: &Node| {
            let next = edits.partition_point(|edit| edit.range.end() < used.range().end());
            edits.get(next).is_some_and(|edit| edit.range.contains_range(used.range()))
        };
        let uses = edits.iter().flat_map(|edit| {
            let words = words(&self.document.code()[edit.range]).into_iter();
            words.filter_map(|word| names.uses_in(word, edit.range).first())
        });
        let mut seen = FxHashSet::default();
        let imports = uses.filter_map(|used| names.imports_at(used.text(), *used).pop());
        let distinct = imports.filter(|import| seen.insert(import.bound.range()));
        distinct
            .filter(|one| names.uses_in(one.bound.text(), one.scope.range()).iter().all(is_edited))
            .collect()
    }

    fn without_orphans(&self, patch: &Patch) -> Patch {
        self.followed_by(patch, |now| self.drop_orphans(now))
    }

    /// Applies the patch, asks for further edits of the result, and composes the two.
    fn followed_by(&self, patch: &Patch, edits: impl Fn(&Patched) -> Vec<Edit>) -> Patch {
        let document = self.document.patched(patch);
        let tree = Tree::parse(document.code().clone());
        let now = Patched {
            document: &document,
            root: tree.root(),
            names: NameIndex::read(tree.root()),
            trace: Trace::new(patch),
        };
        let later = Patch::new(edits(&now)).unwrap_or_default();
        now.trace.then(document.text(), &later)
    }

    /// Whether something that the syntax doesn't show as a use may need the import. A notebook's
    /// cells come and go, so there anything may.
    fn may_have_hidden_use(&self, import: &ImportBinding) -> bool {
        let name = import.bound.text();
        self.document.is_notebook()
            || is_reflective(self.names)
            || self.names.is_in_text(name)
            || import.scope.kind() == NodeKind::Module && self.others.may_look_up(name)
            || !self.others.mentioning(MentionKind::Code, name).is_empty()
    }

    /// Whether code may reach, through the package, a submodule that only this import loads.
    fn may_load_for_others(&self, names: &NameIndex, import: &ImportBinding) -> bool {
        let package = import.package();
        let binds_package = |one: &ImportBinding| {
            one.target() == package && !names.uses(one.bound.text()).is_empty()
        };
        import.full != package
            && (names.imports.iter().any(binds_package) || self.others.bind_package(package))
    }

    /// Drops the imports that had uses and have none now. Of `import a.b.c`, what is used stays.
    fn drop_orphans<'n>(&self, now: &Patched<'n>) -> Vec<Edit> {
        let had_uses = self.names.imports.iter().filter(|old| is_used(self.names, old, old.path()));
        let had_uses: FxHashSet<_> =
            had_uses.map(|old| (local_start(old), &*old.full, old.bound.text())).collect();
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        now.names.imports.iter().for_each(|one| *counts.entry(one.bound.text()).or_default() += 1);
        let is_orphan = |import: &ImportBinding<'n>| {
            let (name, start) = (import.bound.text(), local_start(import));
            // `del` counts as a binding, and needs the name.
            now.names.binding_count(name) == counts[name]
                && !is_used(&now.names, import, import.path())
                && had_uses.contains(&(start.map(|at| now.trace.origin(at)), &*import.full, name))
                && import.scope.kind() != NodeKind::ClassDefinition
                && !self.may_have_hidden_use(import)
                && (!self.may_load_for_others(&now.names, import)
                    || part_in_use(&now.names, import).is_some())
                && !holds_its_place(import.statement)
                // An import in a `try` may be there to test for the package.
                && !import.statement.ancestors().any(|node| node.kind() == NodeKind::TryStatement)
        };
        let by_statement = now.names.imports.chunk_by(|a, b| a.statement == b.statement);
        let edits =
            by_statement.filter(|imports| imports.iter().any(is_orphan)).flat_map(|imports| {
                change_items(now.document, &now.names, imports[0].statement, &[], |item| {
                    match imports.iter().find(|one| one.item.range() == item && is_orphan(one)) {
                        Some(orphan) => part_in_use(&now.names, orphan).map(str::to_owned),
                        None => Some(now.document.code()[item].to_owned()),
                    }
                })
            });
        edits.collect()
    }
}

/// The start of the import's function or class, which identifies that scope across a patch.
fn local_start(import: &ImportBinding) -> Option<TextSize> {
    (import.scope.kind() != NodeKind::Module).then(|| import.scope.range().start())
}

fn is_used(names: &NameIndex, import: &ImportBinding, path: &str) -> bool {
    names.has_path_in(path, import.scope.range())
}

/// The submodule at the start of `import a.b.c` that every use of `a` now goes through.
fn part_in_use<'i, 't>(names: &NameIndex<'t>, orphan: &'i ImportBinding<'t>) -> Option<&'i str> {
    let uses = names.uses_of(orphan.bound);
    let goes_through = |path: &str, used: &Node| used.ancestors().any(|one| one.text() == path);
    let mut submodules = prefixes(orphan.path()).filter(|path| path.contains('.'));
    submodules.rfind(|path| !uses.is_empty() && uses.iter().all(|used| goes_through(path, used)))
}

/// Whether this import ends a run of imports that can't all go: their block would be empty, or the
/// string after them would become a docstring.
fn holds_its_place(statement: Node) -> bool {
    let Some(block) = statement.parent() else { return false };
    let mut rest = block.children().skip_while(|one| *one != statement).skip(1);
    let is_needed = match rest.next() {
        Some(next) => is_docstring(next),
        None => block.kind() == NodeKind::Block && block.first_child() != Some(statement),
    };
    let mut earlier = block.children().take_while(|one| *one != statement);
    is_needed && earlier.all(|one| one.kind().is_import())
}

/// Moves the names of a statement that a fix wrote to another statement for the same module.
fn merge_imports<'a>(now: &Patched<'a>) -> Vec<Edit> {
    let mut alike: FxHashMap<_, Vec<&[ImportBinding]>> = FxHashMap::default();
    for statement in now.names.imports.chunk_by(|a, b| a.statement == b.statement) {
        let ImportBinding { block, source, item, .. } = &statement[0];
        let plain = source.is_none().then(|| item.text());
        if source.is_some() || statement.len() == 1 {
            alike.entry((block.range(), source, plain)).or_default().push(statement);
        }
    }
    let source = &**now.document.code();
    let is_movable = |statement: &&[ImportBinding<'a>]| {
        let ImportBinding { statement: node, module, item, .. } = &statement[0];
        let head = module
            .map_or(item.range(), |_| TextRange::new(node.range().start(), item.range().start()));
        let lines = node.range().cover(line_at(source, node.range().end()));
        now.trace.changed(head)
            && !source[lines].contains(['#', ';'])
            // Another binding of the name may stand between the two.
            && statement.iter().all(|one| one.source.is_none() || now.names.is_only_binding(one))
            && now.names.star_modules.is_empty()
    };
    let mut edits = Vec::new();
    for statements in alike.values().filter(|statements| statements.len() > 1) {
        let home = statements.iter().copied().find(|one| !is_movable(one)).unwrap_or(statements[0]);
        let moving = statements.iter().copied().filter(is_movable).filter(|other| {
            let cell = |import: &ImportBinding| now.document.cell_at(import.item.range().start());
            other[0].statement != home[0].statement
                && home[0].can_stand_for(&other[0])
                && cell(&home[0]) == cell(&other[0])
        });
        let mut items = Vec::new();
        for other in moving {
            edits.extend(change_items(now.document, &now.names, other[0].statement, &[], |_| None));
            items
                .extend(other.iter().filter(|one| one.source.is_some()).map(|one| one.item.text()));
        }
        items.sort_unstable();
        edits.extend(
            items.iter().filter_map(|item| add_item(source, &now.names, home[0].statement, item)),
        );
    }
    edits
}

/// Drops an import that repeats an earlier one, as when two old names have one successor.
fn drop_repeats(now: &Patched) -> Vec<Edit> {
    let mut by_name: FxHashMap<_, Vec<&ImportBinding>> = FxHashMap::default();
    for import in &now.names.imports {
        by_name.entry((import.bound.text(), &import.full)).or_default().push(import);
    }
    let mut repeats = FxHashSet::default();
    for ((name, _), alike) in by_name {
        // Another binding of the name may stand between two statements.
        let is_steady =
            now.names.binding_count(name) == alike.len() && now.names.star_modules.is_empty();
        let cell = |import: &ImportBinding| now.document.cell_at(import.item.range().start());
        let first = alike[0];
        for later in &alike[1..] {
            let is_covered = later.statement == first.statement
                || is_steady && later.block == first.block && cell(later) == cell(first);
            if is_covered && [first, *later].iter().any(|one| now.trace.changed(one.item.range())) {
                repeats.insert(later.item.range());
            }
        }
    }
    let mut edits = Vec::new();
    for imports in now.names.imports.chunk_by(|a, b| a.statement == b.statement) {
        if imports.iter().any(|one| repeats.contains(&one.item.range())) {
            edits.extend(change_items(
                now.document,
                &now.names,
                imports[0].statement,
                &[],
                |item| (!repeats.contains(&item)).then(|| now.document.code()[item].to_owned()),
            ));
        }
    }
    edits
}

/// Drops each `pass` that took an import's place on a line with other statements.
fn drop_joined_passes(now: &Patched) -> Vec<Edit> {
    let code = now.document.code();
    let is_filler = |one: &Node| one.text() == "pass" && now.trace.changed(one.range());
    let gap = |a: &Node, b: &Node| TextRange::new(a.range().end(), b.range().start());
    let blocks = now.root.descendants().filter(|node| node.kind() == NodeKind::Block);
    let mut edits = Vec::new();
    for block in blocks.chain([now.root]) {
        let statements = Vec::from_iter(block.children());
        for line in statements.chunk_by(|a, b| code[gap(a, b)].trim_matches([' ', '\t']) == ";") {
            let kept = line.iter().position(|one| !is_filler(one)).unwrap_or(0);
            // A string must not move up to be a docstring.
            if kept > 0 && !is_docstring(line[kept]) {
                let before = TextRange::new(line[0].range().start(), line[kept].range().start());
                edits.push(Edit::new(before, ""));
            }
            for pair in line[kept..].windows(2).filter(|pair| is_filler(&pair[1])) {
                edits.push(Edit::new(gap(&pair[0], &pair[1]).cover(pair[1].range()), ""));
            }
        }
    }
    edits
}
