//! Names from Python's standard library, over every supported version of Python.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::ApiPath;

/// The name under which Python has a history.
pub(crate) const DISTRIBUTION: &str = "python";

/// Names with spaces between them, and the set that they are split into on first use.
type NameList = (&'static str, OnceLock<FxHashSet<&'static str>>);

/// The lists of names by key. scripts/stdlib_names.py writes the file, with one key and its names
/// on each line.
static NAMES: LazyLock<FxHashMap<&str, NameList>> = LazyLock::new(|| {
    (include_str!("../../data/stdlib.txt").lines())
        .filter_map(|line| line.split_once(' '))
        .map(|(key, names)| (key, (names, OnceLock::new())))
        .collect()
});

/// Whether the list with this key has the name; `None` if there is no such list.
fn lists(key: &str, name: &str) -> Option<bool> {
    let (names, set) = NAMES.get(key)?;
    Some(set.get_or_init(|| names.split(' ').collect()).contains(name))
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

/// Whether a dotted name starts with one of Python's modules.
pub(crate) fn is_within_module(dotted: &str) -> bool {
    dotted.split('.').next().is_some_and(is_module)
}

pub(crate) fn has_path(path: &ApiPath) -> bool {
    is_module(path.top_level())
}

/// A distribution as sentences name it.
pub(crate) fn title(distribution: &str) -> &str {
    if distribution == DISTRIBUTION { "Python" } else { distribution }
}

/// data/standard-modules.toml, which explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct PythonFacts {
    extensible: Vec<String>,
    platform_only: Vec<String>,
    supplier_names: Vec<String>,
    suppliers: BTreeMap<String, Vec<String>>,
    run_with: BTreeMap<String, String>,
}

static FACTS: LazyLock<PythonFacts> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/standard-modules.toml")).expect("the file is valid")
});

/// Whether other code often adds names to this module.
pub(crate) fn is_extensible(module: &str) -> bool {
    FACTS.extensible.iter().any(|listed| listed == module)
}

/// The distributions that may supply a module where Python lacks it.
pub(crate) fn suppliers(module: &str) -> impl Iterator<Item = String> {
    let usual = FACTS.supplier_names.iter().map(move |name| name.replace("{}", module));
    usual.chain(named_suppliers(module).iter().cloned())
}

/// Those of the [`suppliers`] that are not named after the module.
pub(crate) fn named_suppliers(module: &str) -> &'static [String] {
    FACTS.suppliers.get(module).map_or(&[], Vec::as_slice)
}

/// The supplier that is present whenever a file of this name runs.
pub(crate) fn runs_with(file_name: &str) -> Option<&'static str> {
    FACTS.run_with.get(file_name).map(String::as_str)
}

pub(crate) fn is_platform_only(dotted: &str) -> bool {
    FACTS.platform_only.iter().any(|listed| listed == dotted)
}
