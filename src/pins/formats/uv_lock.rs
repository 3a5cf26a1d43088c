//! uv.lock, the same format beside a script, and the workspaces that share one.

use std::path::Path;
use std::sync::Arc;

use globset::GlobBuilder;

use super::{Declared, Reader};
use crate::pins::{Requirement, Toml, TomlItem};
use crate::source::{Document, Files};

pub(in crate::pins) fn read(reader: &mut Reader, document: &Arc<Document>) -> Option<Declared> {
    let toml = reader.toml(document);
    let entries = toml.root().get("package").elements().filter_map(|package| {
        let source = |kind| package.get("source").get(kind);
        if source("virtual").exists() || source("editable").text() == Some(".") {
            return None;
        }
        let is_release = !["git", "directory", "editable"].iter().any(|k| source(k).exists())
            && source("url").text().or(source("path").text()).is_none_or(Requirement::is_release);
        let markers = package.get("resolution-markers").elements().filter_map(TomlItem::text);
        reader.locked(package, is_release, markers)
    });
    Some(Declared::locked(entries, toml.root().get("requires-python").text()))
}

/// The root of the workspace above a project that lists it as a member.
pub(in crate::pins) fn workspace_of<'p>(files: &Files, member: &'p Path) -> Option<&'p Path> {
    const MANIFEST: &str = "pyproject.toml";
    let has_manifest = |folder: &&Path| files.list(folder).files.contains(MANIFEST);
    let mut folders = Some(member).filter(has_manifest)?.ancestors().skip(1).filter(has_manifest);
    folders.find(|root| {
        let (Ok(manifest), Ok(path)) =
            (files.text(&root.join(MANIFEST)), member.strip_prefix(root))
        else {
            return false;
        };
        let toml = Toml::parse(&manifest);
        let lists = |key| {
            let patterns = toml.root().get("tool.uv.workspace").get(key).elements();
            patterns.filter_map(TomlItem::text).any(|pattern| {
                let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
                let glob = GlobBuilder::new(pattern).literal_separator(true).build();
                glob.is_ok_and(|glob| glob.compile_matcher().is_match(path))
            })
        };
        lists("members") && !lists("exclude")
    })
}
