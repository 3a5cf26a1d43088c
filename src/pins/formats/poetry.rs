//! Poetry's tables in pyproject.toml, and its own spelling of versions.

use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifiers};
use pep508_rs::{MarkerExpression, MarkerTree, MarkerValueVersion};
use regex::Regex;

use super::{Declared, Reader};
use crate::pins::marker::parse_marker;
use crate::pins::merge::Role;
use crate::pins::specifiers::union;
use crate::pins::{Requirement, TomlItem};

static CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([<>=!~^]*)\s*([^\s,<>=~^]+)").expect("the pattern is valid"));

pub(super) fn read(reader: &mut Reader, poetry: TomlItem, declared: &mut Declared) {
    let python = poetry.get("dependencies.python").text().and_then(|text| constraint(text).ok());
    declared.requires_python = declared.requires_python.take().or(python);
    let groups = poetry.get("group").entries().map(|(_, group)| group.get("dependencies"));
    let optional = groups.chain([poetry.get("dev-dependencies")]).map(|t| (Role::Optional, t));
    for (role, table) in [(Role::Main, poetry.get("dependencies"))].into_iter().chain(optional) {
        for (name, choices) in table.entries().filter(|(name, _)| *name != "python") {
            // Choices may differ in ways that are not markers, so they need not agree.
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
        (None, Some(versions)) => Requirement::new(name, constraint(versions)?),
        (None, None) if item.is_table() => Requirement::new(name, VersionSpecifiers::empty()),
        (None, None) => return Err("write the version as a string, as in `\"^1.2\"`".to_owned()),
    };
    requirement.marker = parse_marker(text("markers").unwrap_or(""))?;
    if let Some(platform) = text("platform") {
        requirement.marker.and(parse_marker(&format!("sys_platform == '{platform}'"))?);
    }
    requirement.marker.and(python_marker(text("python").unwrap_or("*"))?);
    Ok(requirement)
}

/// The marker for the versions of Python that a constraint allows.
pub(super) fn python_marker(text: &str) -> Result<MarkerTree, String> {
    let mut marker = MarkerTree::TRUE;
    for specifier in constraint(text)? {
        let key = match specifier.version().release() {
            [_] | [_, _] => MarkerValueVersion::PythonVersion,
            _ => MarkerValueVersion::PythonFullVersion,
        };
        marker.and(MarkerTree::expression(MarkerExpression::Version { key, specifier }));
    }
    Ok(marker)
}

/// Reads PEP 440, and also `^1.2`, `~1.2`, a bare version, spaces for commas and `||`.
pub(super) fn constraint(text: &str) -> Result<VersionSpecifiers, String> {
    let alternative = |text: &str| -> Option<VersionSpecifiers> {
        let clauses = CLAUSE.captures_iter(text).map(|found| clause(&found[1], &found[2]));
        let clauses: Vec<_> = clauses.collect::<Option<_>>()?;
        let clauses: Vec<_> = clauses.into_iter().filter(|clause| !clause.is_empty()).collect();
        clauses.join(",").parse().ok()
    };
    let alternatives: Option<Vec<_>> =
        text.replace("||", "|").split('|').map(alternative).collect();
    let invalid = || format!("`{text}` is not a version constraint; write one like `^1.2`");
    alternatives.map(|alternatives| union(&alternatives)).ok_or_else(invalid)
}

fn clause(operator: &str, text: &str) -> Option<String> {
    match operator {
        _ if text == "*" => Some(String::new()),
        "" | "=" => Some(format!("=={}", text.replace(".x", ".*").replace(".*.*", ".*"))),
        "==" | "!=" => Some(format!("{operator}{text}")),
        "^" | "~" => {
            let version: Version = text.trim_end_matches(".*").parse().ok()?;
            let parts = version.release();
            // A caret holds the first part that is not zero, and a tilde the minor version.
            let held = match operator {
                "^" => parts.iter().take(3).position(|&part| part != 0).unwrap_or(2),
                _ => 1,
            };
            let mut upper = parts[..=held.min(parts.len() - 1)].to_vec();
            *upper.last_mut()? = upper.last()?.checked_add(1)?;
            Some(format!(">={version},<{}", Version::new(upper).with_epoch(version.epoch())))
        }
        _ => Some(format!("{operator}{}", text.trim_end_matches(".*"))),
    }
}
