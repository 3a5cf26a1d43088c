//! pylock.toml, the standard lock file of PEP 751.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Declared, Reader};
use crate::pins::merge::Role;
use crate::pins::{Entry, Requirement, TomlItem};
use crate::source::Document;

/// A test for an extra or a group. They all count, and the marker parser does not know the form.
static SELECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'][^"']*["']\s+(?:not\s+)?in\s+(?:extras|dependency_groups)"#)
        .expect("the pattern is valid")
});

pub(in crate::pins) fn read(reader: &mut Reader, document: &Arc<Document>) -> Option<Declared> {
    let toml = reader.toml(document);
    let format = toml.root().get("lock-version");
    if let Some(other) = format.text().filter(|text| text.split('.').next() != Some("1")) {
        let message = format!("this lock has format {other}, so it is not used; update versicode");
        reader.report(format.place(), message);
        return Some(Declared::default());
    }
    let entries = toml.root().get("packages").elements().filter_map(|one| package(reader, one));
    let declared = Declared::locked(entries, toml.root().get("requires-python").text());
    // A name such as pylock.dev.toml marks a lock for one purpose.
    let is_main = document.path().ends_with("pylock.toml");
    Some(declared.in_role(if is_main { Role::Main } else { Role::Optional }))
}

fn package(reader: &mut Reader, package: TomlItem) -> Option<Entry> {
    let archive = package.get("archive");
    let is_release = !package.get("vcs").exists()
        && !package.get("directory").exists()
        && location(archive).is_none_or(Requirement::is_release);
    let marker = package.get("marker").text();
    let marker = marker.map(|marker| SELECTION.replace_all(marker, "extra == 'any'"));
    let mut entry = reader.locked(package, is_release, marker.as_deref().into_iter())?;
    // The version is optional, and `pip lock` leaves it out for a wheel at a URL.
    let mut files = package.get("wheels").elements().chain([archive]).filter_map(location);
    if !package.get("version").exists()
        && let Some(wheel) = files.find_map(Requirement::from_wheel)
    {
        (entry.requirement.specifier, entry.requirement.doubt) = (wheel.specifier, None);
    }
    Some(entry)
}

fn location(file: TomlItem<'_>) -> Option<&str> {
    ["name", "url", "path"].into_iter().find_map(|key| file.get(key).text())
}
