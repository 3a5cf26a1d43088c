//! Whether a name that a rewrite brings in would hide another, or be hidden itself.

use crate::lifecycle::stdlib;
use crate::migrate::code::{MentionKind, is_package, is_reflective, sets_variables};
use crate::migrate::context::{FileContext, FixContext};
use crate::resolve::StarEffect;

/// The commands that fill a notebook's scope as a star import does.
const STARRING_COMMANDS: [&str; 2] = ["pylab", "run"];

/// The commands that run a cell in a scope of its own, or remove names.
const SCOPING_COMMANDS: [&str; 5] = ["timeit", "memit", "reset", "reset_selective", "xdel"];

/// Whether a new import may bind the name. Star imports are left to [`check_star_imports`].
pub(crate) fn is_free(file: &FileContext, name: &str) -> bool {
    file.names.binding_count(name) == 0
        && file.names.uses(name).is_empty()
        && !stdlib::is_builtin(name)
        && !file.others.imports_name(name)
        && !is_submodule(file, name)
        && !is_bound_unseen(file, name)
}

/// Whether the file may bind the name where no identifier spells it: with other characters, or by
/// a notebook's command such as `%%capture name`.
pub(super) fn is_bound_unseen(file: &FileContext, name: &str) -> bool {
    let may_bind = |command: &str| {
        let mut parts = command.split_whitespace();
        parts.next().is_some_and(|one| one != "pip") && parts.any(|one| one == name)
    };
    file.disguised_names().iter().any(|one| one == name) || file.document.commands().any(may_bind)
}

/// Why a built-in's name may mean something else, though the file doesn't bind it.
pub(crate) fn doubt_of_builtin(file: &FileContext, name: &str) -> Option<&'static str> {
    if sets_variables(&file.names) {
        return Some("The file sets variables by computed names, which may hide the built-in.");
    }
    let is_set = file.others.imports_name(name)
        || file.file_mentioning(MentionKind::Replaced, name, &[]).is_some();
    is_set.then_some("Other code may set this name in the module, or replace the built-in.")
}

/// Whether the file is a package with such a submodule, whose import would rebind the name.
pub(super) fn is_submodule(file: &FileContext, name: &str) -> bool {
    let path = file.document.path();
    is_package(path) && file.project.find_module(path, 1, name).is_some()
}

/// Whether an import of this top-level name would get a module of the project.
pub(super) fn is_own_module(file: &FileContext, name: &str) -> bool {
    file.project.find_module(file.document.path(), 0, name).is_some()
}

/// Checks `name` against the file's star imports. `None` if one makes it something else than the
/// object `meant`. Otherwise it gives a doubt if one may do so.
pub(crate) fn check_star_imports(
    cx: &mut FixContext,
    name: &str,
    meant: &str,
) -> Option<Option<&'static str>> {
    match cx.matcher.evaluator.effect_of_stars(name, meant) {
        StarEffect::Shadowed => None,
        StarEffect::Unknown => Some(Some("A star import may give the new name another meaning.")),
        StarEffect::Harmless if has_command(&cx.file, &STARRING_COMMANDS) => {
            Some(Some("A command of the notebook may give the new name another meaning."))
        }
        StarEffect::Harmless => Some(None),
    }
}

/// Why an import in a notebook may not last until a later cell.
pub(super) fn doubt_of_cells(file: &FileContext) -> Option<&'static str> {
    let note = "A command of the notebook may keep an import from reaching this cell.";
    has_command(file, &SCOPING_COMMANDS).then_some(note)
}

/// Why one more name in the module may be noticed.
pub(super) fn doubt_of_new_name(file: &FileContext) -> Option<&'static str> {
    let is_listed = is_reflective(&file.names) || file.others.use_module_as_value();
    is_listed.then_some("Code that lists the module's names would see the new import.")
}

fn has_command(file: &FileContext, names: &[&str]) -> bool {
    let mut commands = file.document.commands().filter_map(|one| one.split_whitespace().next());
    commands.any(|one| names.contains(&one))
}
