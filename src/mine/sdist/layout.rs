//! Which files of an sdist are installed, and under which names.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use pep508_rs::PackageName;

use super::contents::SdistContents;
use crate::mine::files::{FileContent, is_source};
use crate::pins::normalize_name;

/// Folders and modules at the top of a project that are seldom part of what it installs.
const AUXILIARY: [&str; 14] = [
    "bench",
    "benchmarks",
    "bin",
    "build",
    "conftest",
    "doc",
    "docs",
    "example",
    "examples",
    "scripts",
    "setup",
    "test",
    "tests",
    "tools",
];

/// The files by their paths from site-packages. A module that only the build makes is an empty
/// compiled file, so that it exists and nothing is known of its names.
pub(super) fn installed_files(
    contents: &SdistContents,
    name: &PackageName,
) -> Result<Vec<(String, FileContent)>> {
    let info = egg_info(contents, name);
    let info_root = info.map(|info| &info[..info.rfind('/').map_or(0, |at| at + 1)]);
    let listed = info.and_then(|info| contents.text(&format!("{info}/top_level.txt")));
    let tops = match &listed {
        Some(listed) => listed.split_whitespace().filter(|top| is_identifier(top)).collect(),
        None => guess_top_levels(contents, name),
    };
    ensure!(
        listed.is_some() || !tops.is_empty(),
        "its sdist does not show which modules it installs; install it in the project's environment"
    );
    let roots = roots(contents, info_root);
    let mut files = Vec::new();
    for top in tops {
        let has_it = |root: &&str| modules_in(contents, root).contains(top);
        let root = match Vec::from_iter(roots.iter().copied().filter(has_it))[..] {
            [only] => Some(only),
            // Copies for several Pythons lie in folders with other names.
            ref several => ["src/", ""].into_iter().find(|root| several.contains(root)),
        };
        let Some(root) = root else {
            files.push((format!("{top}.so"), Ok(Vec::new())));
            continue;
        };
        for (path, content) in &contents.files {
            let Some(path) = path.strip_prefix(root) else { continue };
            let rest = path.strip_prefix(top).unwrap_or_default();
            if !rest.starts_with('/') && !is_module_ending(rest) {
                continue;
            }
            match path.strip_suffix(".pyx") {
                Some(stem) => files.push((format!("{stem}.so"), Ok(Vec::new()))),
                None => files.push((path.to_owned(), content.clone())),
            }
        }
    }
    Ok(files)
}

/// The folder in which setuptools has described the release.
pub(super) fn egg_info<'c>(contents: &'c SdistContents, name: &PackageName) -> Option<&'c str> {
    let folders = contents.files.keys().filter_map(|path| Some(path.rsplit_once('/')?.0));
    let is_own = |folder: &&str| {
        let stem = folder.rsplit('/').next().and_then(|last| last.strip_suffix(".egg-info"));
        stem.is_some_and(|stem| normalize_name(stem) == name.as_ref())
    };
    folders.filter(is_own).min_by_key(|folder| folder.len())
}

/// The folders that may hold the top-level modules. Each is empty or ends in `/`.
fn roots<'c>(contents: &'c SdistContents, info_root: Option<&'c str>) -> BTreeSet<&'c str> {
    let folders = contents.files.keys().filter_map(|path| Some(&path[..=path.find('/')?]));
    let is_root = |folder: &&str| {
        !AUXILIARY.contains(&folder.trim_end_matches('/'))
            && !contents.files.contains_key(&format!("{folder}__init__.py"))
    };
    folders.filter(is_root).chain([""]).chain(info_root).collect()
}

/// The modules in a folder, and the folders in it that have Python files at any depth.
fn modules_in<'c>(contents: &'c SdistContents, root: &str) -> BTreeSet<&'c str> {
    let paths =
        contents.files.range(root.to_owned()..).map_while(|(path, _)| path.strip_prefix(root));
    let first_name = |path: &'c str| match path.split_once('/') {
        Some((folder, _)) => Some(folder),
        None => Some(path.rsplit_once('.')?.0),
    };
    let names = paths.filter(|path| is_source(path)).filter_map(first_name);
    names.filter(|name| is_identifier(name)).collect()
}

/// Without a list, the habits of the build tools decide: a module that is named like the
/// distribution or starts its name, else all in src/, else the packages at the top.
fn guess_top_levels<'c>(contents: &'c SdistContents, name: &PackageName) -> BTreeSet<&'c str> {
    let usual = |root: &str| {
        let mut modules = modules_in(contents, root);
        modules.retain(|module| !AUXILIARY.contains(module) && *module != "__init__");
        modules
    };
    let with_dash = format!("{name}-");
    let is_namesake = |module: &&str| with_dash.starts_with(&(normalize_name(module) + "-"));
    let all = roots(contents, None).into_iter().flat_map(|root| modules_in(contents, root));
    if let Some(namesake) = all.filter(is_namesake).max_by_key(|module| module.len()) {
        return [namesake].into();
    }
    let (in_src, at_top) = (usual("src/"), usual(""));
    let is_package = |module: &&str| contents.files.contains_key(&format!("{module}/__init__.py"));
    let packages: BTreeSet<_> = at_top.iter().copied().filter(is_package).collect();
    let is_lone_module = at_top.len() == 1
        && at_top.iter().all(|module| contents.files.contains_key(&format!("{module}.py")));
    if !in_src.is_empty() {
        in_src
    } else if is_lone_module {
        at_top
    } else {
        packages
    }
}

fn is_module_ending(ending: &str) -> bool {
    matches!(ending, ".py" | ".pyi" | ".pyx")
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
