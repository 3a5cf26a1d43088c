//! Names from Python's standard library, over every supported version of Python.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Lines of a key and its names, written by scripts/stdlib_names.py.
static NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    (include_str!("../../data/stdlib.txt").lines())
        .filter_map(|line| line.split_once(' '))
        .collect()
});

fn lists(key: &str, name: &str) -> Option<bool> {
    Some(NAMES.get(key)?.split(' ').any(|listed| listed == name))
}

pub(crate) fn is_module(top_level: &str) -> bool {
    lists("modules", top_level) == Some(true)
}

pub(crate) fn is_builtin(name: &str) -> bool {
    lists("builtins", name) == Some(true)
}

/// Whether any Python gives this class, such as `builtins:dict`, the member; `None` if unknown.
pub(crate) fn class_has(class: &str, name: &str) -> Option<bool> {
    Some(lists(class, name)? || lists("builtins:object", name)?)
}
