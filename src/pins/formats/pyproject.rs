//! pyproject.toml: the standard tables, and the tools that keep dependencies in their own.

use std::sync::Arc;

use super::{Declared, Reader, poetry, requirements};
use crate::pins::merge::Role;
use crate::pins::{Doubt, Entry, Requirement, TomlItem, normalize_name};
use crate::source::Document;

/// Arrays of requirements.
const ARRAYS: [(&str, Role); 5] = [
    ("project.dependencies", Role::Main),
    ("tool.flit.metadata.requires", Role::Main),
    ("tool.uv.dev-dependencies", Role::Optional),
    ("tool.rye.dev-dependencies", Role::Optional),
    ("tool.uv.constraint-dependencies", Role::Limit),
];

/// Tables of named, optional arrays.
const TABLES: [&str; 3] =
    ["project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"];

pub(in crate::pins) fn read(reader: &mut Reader, document: &Arc<Document>) -> Option<Declared> {
    let toml = reader.toml(document);
    let root = toml.root();
    let name = root.get("project.name").text().or(root.get("tool.poetry.name").text());
    let mut declared = Declared {
        own_name: name.map(normalize_name),
        requires_python: root.get("project.requires-python").text().and_then(|t| t.parse().ok()),
        groups: Vec::new(),
    };
    for (path, role) in ARRAYS {
        declared.add(role, reader.array(root.get(path)));
    }
    for (_, array) in TABLES.iter().flat_map(|path| root.get(path).entries()) {
        declared.add(Role::Optional, reader.array(array));
    }
    dynamic(reader, root, &mut declared);
    poetry::read(reader, root.get("tool.poetry"), &mut declared);
    apply_uv_settings(reader, root.get("tool.uv"), &mut declared);
    // A file that only configures tools leaves its folder to the project above.
    let is_project = ["project", "tool.poetry"].iter().any(|path| root.get(path).exists())
        || declared.groups.iter().any(|group| !group.entries.is_empty())
        || (toml.error.is_some() && document.text().contains("dependencies"));
    is_project.then_some(declared)
}

/// Lists that setuptools or Hatch read from other files.
fn dynamic(reader: &mut Reader, root: TomlItem, declared: &mut Declared) {
    let setuptools = root.get("tool.setuptools.dynamic");
    let hatch = root.get("tool.hatch.metadata.hooks.requirements_txt");
    let main = [setuptools.get("dependencies.file"), hatch.get("files")];
    let extras = (setuptools.get("optional-dependencies").entries())
        .map(|(_, extra)| extra.get("file"))
        .chain(hatch.get("optional-dependencies").entries().map(|(_, files)| files));
    let lists = main.map(|files| (Role::Main, files)).into_iter();
    for (role, files) in lists.chain(extras.map(|files| (Role::Optional, files))) {
        let read =
            |file: TomlItem| Some(requirements::included(reader, file.text()?, file.place()));
        declared.add(role, files.elements().filter_map(read).flatten().collect());
    }
}

/// An override, or a source other than an index, replaces what the lists say about a library.
pub(super) fn apply_uv_settings(reader: &mut Reader, uv: TomlItem, declared: &mut Declared) {
    let mut replacements = reader.array(uv.get("override-dependencies"));
    for (name, source) in uv.get("sources").entries() {
        if source.elements().any(|source| !source.get("index").exists()) {
            let location = source.get("url").text().or(source.get("path").text());
            let requirement = match location {
                Some(location) => Requirement::at_location(name, location),
                None => Requirement::doubtful(name, Doubt::NotFromIndex),
            };
            replacements.push(requirement.at(source.place()));
        }
    }
    let is_replaced = |entry: &Entry| {
        replacements.iter().any(|other| other.requirement.name == entry.requirement.name)
    };
    for group in &mut declared.groups {
        group.entries.retain(|entry| !is_replaced(entry));
    }
    declared.add(Role::Main, replacements);
}
