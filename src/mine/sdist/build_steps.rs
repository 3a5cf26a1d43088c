//! Whether the build of an sdist only copies its Python files. Anything that isn't understood counts
//! as a step that may generate or compile modules.

use super::contents::SdistContents;
use crate::lifecycle::stdlib;
use crate::mine::ReleaseFiles;
use crate::pins::requirement_name;
use crate::syntax::{Node, NodeKind, Tree};

const BUILD_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];
/// Files that a backend runs, with or without being told to.
const BUILD_SCRIPTS: [&str; 3] = ["build.py", "hatch_build.py", "pdm_build.py"];
const COMPILED_ENDINGS: [&str; 10] =
    ["c", "cc", "cpp", "cxx", "f", "f90", "go", "proto", "pyx", "rs"];
/// The build requirements that add no step of their own, unless a setting asks for one.
const PLAIN_TOOLS: [&str; 11] = [
    "flit-core",
    "hatch-fancy-pypi-readme",
    "hatch-vcs",
    "hatchling",
    "pdm-backend",
    "poetry",
    "poetry-core",
    "setuptools",
    "setuptools-scm",
    "uv-build",
    "wheel",
];
/// Settings that add a step or a file, with `-` spelled as `_`.
const STEP_SETTINGS: [&str; 14] = [
    "backend_path",
    "build.hooks",
    "cmdclass",
    "distclass",
    "ext_modules",
    "force_include",
    "poetry.build",
    "setup_requires",
    "use_2to3",
    "version_file",
    "wheel.hooks",
    "write_to",
    "\nbuild =",
    "\nbuild=",
];
/// Names by which a setup.py runs code that we don't see.
const RUNNERS: [&str; 10] = [
    "__import__",
    "eval",
    "exec",
    "execfile",
    "imp",
    "importlib",
    "popen",
    "runpy",
    "subprocess",
    "system",
];
/// Parts of the names by which it makes a file.
const WRITERS: [&str; 7] = ["write", "copy", "move", "rename", "link", "dump", "print"];

/// Every package, since the build may put a module in any of them, and each module that the build's
/// files name, since it may be rewritten.
pub(super) fn unfinished_modules(contents: &SdistContents, files: &ReleaseFiles) -> Vec<String> {
    let texts = BUILD_FILES.into_iter().chain(BUILD_SCRIPTS).filter_map(|name| contents.text(name));
    let text = Vec::from_iter(texts).join("\n");
    if only_copies(contents, &text.replace('-', "_")) {
        return Vec::new();
    }
    let mut unfinished = Vec::new();
    for module in files.modules() {
        let ends = module.name.match_indices('.').map(|(end, _)| module.name[..end].to_owned());
        unfinished.extend(ends);
        let file_name = module.source.and_then(|path| path.rsplit('/').next());
        if module.is_package || file_name.is_some_and(|name| text.contains(name)) {
            unfinished.push(module.name);
        }
    }
    unfinished
}

fn only_copies(contents: &SdistContents, settings: &str) -> bool {
    let is_compiled = |path: &String| {
        path.rsplit_once('.').is_some_and(|(_, ending)| COMPILED_ENDINGS.contains(&ending))
    };
    let is_unreadable = |name: &&str| contents.files.get(*name).is_some_and(Result::is_err);
    // Projects often link to their licence or their README, and those are no modules.
    let may_link_to_code = |link: &String| link.contains('/') && !link.starts_with("doc");
    !contents.files.keys().any(is_compiled)
        && !contents.links.iter().any(may_link_to_code)
        && !BUILD_FILES.iter().any(is_unreadable)
        && !BUILD_SCRIPTS.iter().any(|name| contents.files.contains_key(*name))
        && !STEP_SETTINGS.iter().any(|setting| settings.contains(setting))
        && contents.text("pyproject.toml").is_none_or(|text| needs_plain_tools(&text))
        && contents.text("setup.py").is_none_or(is_plain_script)
}

fn needs_plain_tools(pyproject: &str) -> bool {
    let Ok(table) = pyproject.parse::<toml::Table>() else { return false };
    let requires = table.get("build-system").and_then(|system| system.get("requires")?.as_array());
    requires.into_iter().flatten().all(|requirement| {
        let name = requirement.as_str().map(requirement_name);
        name.is_some_and(|name| PLAIN_TOOLS.contains(&name.as_str()))
    })
}

/// Whether a setup.py runs no other code, and writes no module.
fn is_plain_script(code: String) -> bool {
    let tree = Tree::parse(code);
    let nodes = || tree.root().descendants();
    let names = || nodes().filter_map(Node::identifier);
    let is_known = |module: Node| {
        let top = module.first_child().map_or("", Node::text);
        stdlib::is_module(top) || matches!(top, "setuptools" | "distutils")
    };
    let imports_only_known = nodes().all(|node| match node.kind() {
        NodeKind::ImportStatement => node.imported_names().iter().all(|one| is_known(one.name)),
        NodeKind::ImportFromStatement => {
            node.as_from_import().and_then(|from| from.module).is_some_and(is_known)
        }
        _ => true,
    });
    let writes = names().any(|name| WRITERS.iter().any(|part| name.contains(part)));
    let names_module = nodes().any(|node| {
        node.kind() == NodeKind::String
            && node.text().trim_end_matches(['"', '\'']).ends_with(".py")
    });
    let may_write_module = writes && (names_module || names().any(|name| name == "copytree"));
    tree.faults().is_empty()
        && imports_only_known
        && !may_write_module
        && !names().any(|name| RUNNERS.contains(&name))
}
