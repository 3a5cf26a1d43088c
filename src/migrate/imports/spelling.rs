//! Writes a full name as the file would: through its imports, or with a new one in their style.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::placement::add_import;
use super::shadowing::{
    check_star_imports, doubt_of_builtin, doubt_of_cells, doubt_of_new_name, is_bound_unseen,
    is_free, is_own_module, is_submodule,
};
use crate::lifecycle::{Kind, Symbols, stdlib};
use crate::migrate::code::{ImportBinding, prefixes};
use crate::migrate::context::{FileContext, FixContext, LibraryContext};
use crate::resolve::is_within;
use crate::source::Edit;
use crate::syntax::{Node, NodeKind};

/// The alias that a module usually gets, such as `np`.
static USUAL_ALIASES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/import-aliases.toml")).expect("the file is valid")
});

pub(crate) struct Spelling {
    pub(crate) text: String,
    /// The import that the spelling needs, if the file lacks it.
    pub(crate) import: Option<Edit>,
    /// Why the name may mean something else here.
    pub(crate) doubt: Option<&'static str>,
}

/// Spells a full name for use at `place`. `None` if the name is shadowed there, or no import can be
/// added. `modules` lists the prefixes that are modules, where no history can tell.
pub(crate) fn spell<'a>(
    cx: &mut FixContext<'a, '_>,
    dotted: &str,
    place: Node<'a>,
    modules: &[String],
) -> Option<Spelling> {
    if let Some(builtin) = dotted.strip_prefix("builtins.") {
        let name = builtin.split('.').next()?;
        let doubt = (check_star_imports(cx, name, &format!("builtins.{name}"))?)
            .or_else(|| doubt_of_builtin(&cx.file, name));
        let is_seen = cx.file.names.bindings_at(name, place).is_empty()
            && !is_submodule(&cx.file, name)
            && !is_bound_unseen(&cx.file, name);
        return is_seen.then(|| Spelling { text: builtin.to_owned(), import: None, doubt });
    }
    let module = module_of(&cx.libraries, dotted, modules);
    let (text, import) = match through_imports(cx, dotted, module, place) {
        Some(text) => (text, None),
        None => {
            let (text, import) = with_new_import(&cx.file, dotted, module, place)?;
            (text, Some(import))
        }
    };
    let (first, rest) = text.split_at(text.find('.').unwrap_or(text.len()));
    // A name that the old code uses here needs no test, since the checker has resolved it.
    let mut doubt = None;
    if cx.file.names.uses_in(first, place.range()).is_empty() {
        doubt =
            check_star_imports(cx, first, dotted.strip_suffix(rest)?)?.or(doubt_of_cells(&cx.file));
    }
    if doubt.is_none() && import.is_some() {
        doubt = doubt_of_new_name(&cx.file).or_else(|| doubt_of_optional(&cx.file, dotted, place));
    }
    Some(Spelling { text, import, doubt })
}

/// Doubts a new import of another library at the top of a file whose old code imports its own
/// library only on some paths. Both may be missing on the others.
fn doubt_of_optional<'a>(
    file: &FileContext<'a>,
    dotted: &str,
    place: Node<'a>,
) -> Option<&'static str> {
    let package = dotted.split('.').next()?;
    if stdlib::is_module(package) || file.names.imports.iter().any(|one| one.package() == package) {
        return None;
    }
    let old = place.descendants().find_map(Node::identifier)?;
    let mut imports = file.names.imports.iter().filter(|one| one.bound.text() == old).peekable();
    let is_optional = imports.peek().is_some() && imports.all(|one| one.block != file.root);
    is_optional.then_some("The new import always runs, and the old library may be optional.")
}

/// The longest prefix of a full name that is a module.
pub(crate) fn module_of<'d>(
    libraries: &LibraryContext,
    dotted: &'d str,
    modules: &[String],
) -> &'d str {
    let is_module = |prefix: &&str| {
        let found = libraries.world.resolve_dotted(prefix);
        !prefix.contains('.')
            || modules.iter().any(|module| module == prefix)
            || found.is_some_and(|found| matches!(found.kind, Some(Kind::Module(_))))
    };
    prefixes(dotted).rfind(is_module).unwrap_or(dotted)
}

/// The shortest spelling that needs no new import.
fn through_imports<'a>(
    cx: &mut FixContext<'a, '_>,
    dotted: &str,
    module: &str,
    place: Node<'a>,
) -> Option<String> {
    // A root is a name in the file, with the full name that it stands for.
    let (mut roots, mut seen) = (Vec::new(), FxHashSet::default());
    for import in imports_before(&cx.file, place) {
        let (name, target) = (import.bound.text(), import.target());
        if !is_within(dotted, target) || !seen.insert((name, target)) {
            continue;
        }
        let same = cx.file.names.imports_at(name, place);
        if !same.is_empty()
            && same.iter().all(|other| other.target() == target)
            && !is_imported_too_late(&cx.file, name, place)
        {
            roots.push((name, target.to_owned()));
        }
    }
    // The old code shows what works here, also through the project's own modules.
    for name in place.descendants().filter(|node| node.kind() == NodeKind::Identifier) {
        let Some(full) = cx.matcher.evaluator.dotted_name(name.range()) else { continue };
        // An optional import has a second binding, such as `None`.
        let bound = cx.file.names.bindings_at(name.text(), place);
        let is_module = module_of(&cx.libraries, &full, &[]) == full;
        let is_own = |import: &&ImportBinding| {
            import.bound.text() == name.text() && (is_module || bound.contains(&import.bound))
        };
        let imports: Vec<_> = cx.file.names.imports.iter().filter(is_own).collect();
        // A parameter that holds the module is kept, since its callers choose the module.
        let is_parameter = is_module && cx.prover.dotted_name(name.range()).is_none();
        if is_parameter || !imports.is_empty() && imports.iter().all(|one| !cx.file.is_broken(one))
        {
            roots.insert(0, (name.text(), full));
        }
    }
    // If the name can be added to a `from` import of its module, that is preferred.
    let own_name = dotted[module.len()..].split('.').nth(1);
    let can_join = own_name.is_some_and(|name| is_free(&cx.file, name));
    let loads_module = |import: &ImportBinding| {
        is_within(&import.full, module) && !(can_join && import.source.as_deref() == Some(module))
    };
    // Importing a package need not load its submodules, so the file must import or use that one. A
    // use proves nothing if the file has another import for it.
    let is_imported_elsewhere = cx
        .file
        .names
        .imports
        .iter()
        .any(|one| is_within(&one.full, module) && !one.runs_before(place));
    let reaches = |(name, root): &(&str, String)| {
        let rest = module.strip_prefix(&**root).filter(|rest| !rest.is_empty());
        is_within(dotted, root)
            && rest.is_none_or(|rest| {
                let area = if is_imported_elsewhere { place } else { cx.file.root };
                cx.file.names.has_path_in(&format!("{name}{rest}"), area.range())
                    || imports_before(&cx.file, place).any(loads_module)
            })
    };
    let (name, root) =
        roots.into_iter().filter(reaches).min_by_key(|(_, root)| dotted.len() - root.len())?;
    Some(format!("{name}{}", &dotted[root.len()..]))
}

/// A spelling with the import that it needs: by the usual alias, as `import module`, or as
/// `from module import name`.
fn with_new_import<'a>(
    file: &FileContext<'a>,
    dotted: &str,
    module: &str,
    place: Node<'a>,
) -> Option<(String, Edit)> {
    let package = module.split('.').next()?;
    if is_own_module(file, package) {
        return None;
    }
    let mut before = file.names.imports.iter().filter(|import| import.runs_before(place));
    let prefers_from = before.any(|one| one.package() == package && one.source.is_some());
    let has_imports = file.names.imports.iter().any(|one| one.package() == package);
    if let Some(alias) = USUAL_ALIASES
        .get(module)
        .filter(|alias| (!has_imports || module != package) && is_free(file, alias))
    {
        let import = add_import(file, place, None, &format!("{module} as {alias}"))?;
        return Some((dotted.replacen(module, alias, 1), import));
    }
    let is_plain = |import: &&ImportBinding| import.target() == package;
    let plain =
        file.names.imports.iter().filter(|one| one.bound.text() == package).filter(is_plain);
    let may_bind_package = is_free(file, package)
        || file.names.binding_count(package) > 0
            && plain.count() == file.names.binding_count(package)
            && !is_imported_too_late(file, package, place)
            && !would_become_local(file, package, place);

    let rest = dotted[module.len()..].trim_start_matches('.');
    let (source, rest) = match rest {
        "" => module.rsplit_once('.').unwrap_or(("", module)),
        _ => (module, rest),
    };
    let name = rest.split('.').next()?;
    let wants_from = (prefers_from || module.contains('.')) && is_free(file, name);
    if may_bind_package && (source.is_empty() || !wants_from) {
        let import = add_import(file, place, None, module)?;
        return Some((dotted.to_owned(), import));
    }
    let alias = format!("{}_{name}", source.rsplit('.').next()?);
    let bound =
        [name, &alias].into_iter().find(|bound| is_free(file, bound) && !source.is_empty())?;
    let item = if bound == name { name.to_owned() } else { format!("{name} as {bound}") };
    let import = add_import(file, place, Some(source), &item)?;
    Some((format!("{bound}{}", &rest[name.len()..]), import))
}

/// Whether a function imports the name only below `place`. That makes it local, and so unbound
/// here.
fn is_imported_too_late<'a>(file: &FileContext<'a>, name: &str, place: Node<'a>) -> bool {
    let imports = file.names.imports_at(name, place);
    imports.iter().any(|one| one.scope != file.root)
        && !imports.iter().any(|one| one.runs_before(place))
}

/// Whether a new import would hide the module's name for the package. It goes beside the package's
/// last import, which may be in a function.
fn would_become_local<'a>(file: &FileContext<'a>, package: &str, place: Node<'a>) -> bool {
    let mut before = file.names.imports.iter().filter(|one| one.runs_before(place));
    before.rfind(|one| one.package() == package).is_some_and(|last| {
        let bound = file.names.imports_at(package, place);
        last.scope != file.root && bound.iter().all(|one| one.scope != last.scope)
    })
}

/// The imports that have no finding, and have surely run by the time that `place` runs.
fn imports_before<'f, 'a>(
    file: &'f FileContext<'a>,
    place: Node<'a>,
) -> impl Iterator<Item = &'f ImportBinding<'a>> {
    file.names.imports.iter().filter(move |one| one.runs_before(place) && !file.is_broken(one))
}
