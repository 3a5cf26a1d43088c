//! pylock.toml, the standard lock file of PEP 751.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Declared, Reader};
use crate::pins::merge::Role;
use crate::source::Document;

/// A test for an extra or a group. They all count, and the marker parser does not know the form.
static SELECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'][^"']*["']\s+(?:not\s+)?in\s+(?:extras|dependency_groups)"#)
        .expect("the pattern is valid")
});

pub(in crate::pins) fn read(reader: &mut Reader, document: &Arc<Document>) -> Option<Declared> {
    let toml = reader.toml(document);
    let entries = toml.root().get("packages").elements().filter_map(|package| {
        let is_from_index = !package.get("vcs").exists() && !package.get("directory").exists();
        let marker = package.get("marker").text();
        let marker = marker.map(|marker| SELECTION.replace_all(marker, "extra == 'any'"));
        reader.locked(package, is_from_index, marker.as_deref().into_iter())
    });
    let declared = Declared::locked(entries, toml.root().get("requires-python").text());
    // A name such as pylock.dev.toml marks a lock for one purpose.
    let is_main = document.path().ends_with("pylock.toml");
    Some(declared.in_role(if is_main { Role::Main } else { Role::Optional }))
}
