//! Poetry's tables in pyproject.toml.

use pep440_rs::VersionSpecifiers;

use super::{Declared, PinReader, poetry_constraint};
use crate::pins::layer::GroupRole;
use crate::pins::marker::parse_marker;
use crate::pins::{Requirement, TomlItem};

pub(super) fn read(reader: &mut PinReader, poetry: TomlItem, declared: &mut Declared) {
    let python = poetry
        .get("dependencies.python")
        .text()
        .and_then(|text| poetry_constraint::parse(text).ok());
    // Poetry takes one release for the whole range of Pythons, and so an older one than pip.
    if python.is_some() {
        reader.resolver.unfollowed.insert("tool.poetry.dependencies.python".to_owned());
    }
    declared.requires_python = declared.requires_python.take().or(python);
    let groups = poetry.get("group").entries().map(|(_, group)| group.get("dependencies"));
    let optional = groups.chain([poetry.get("dev-dependencies")]).map(|t| (GroupRole::Optional, t));
    for (role, table) in [(GroupRole::Main, poetry.get("dependencies"))].into_iter().chain(optional)
    {
        for (name, choices) in table.entries().filter(|(name, _)| *name != "python") {
            // The alternatives for one library may differ in ways that no marker shows, so each is
            // a group of its own.
            for choice in choices.elements() {
                let entry = reader.named(name, dependency(name, choice), choice.place());
                declared.add(role, vec![entry]);
            }
        }
    }
}

fn dependency(name: &str, item: TomlItem) -> Result<Requirement, String> {
    let text = |key| item.get(key).text();
    let location = ["git", "path", "url", "file"].into_iter().find_map(text);
    let mut requirement = match (location, item.text().or(text("version"))) {
        (Some(location), _) => Requirement::at_location(name, location),
        (None, Some(versions)) => Requirement::new(name, poetry_constraint::parse(versions)?),
        (None, None) if item.is_table() => Requirement::new(name, VersionSpecifiers::empty()),
        (None, None) => return Err("write the version as a string, as in `\"^1.2\"`".to_owned()),
    };
    requirement.marker = parse_marker(text("markers").unwrap_or(""))?;
    if let Some(platform) = text("platform") {
        requirement.marker.and(parse_marker(&format!("sys_platform == '{platform}'"))?);
    }
    requirement.marker.and(poetry_constraint::python_marker(text("python").unwrap_or("*"))?);
    Ok(requirement)
}
