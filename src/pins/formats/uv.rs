//! uv's settings: `[tool.uv]` in pyproject.toml or in a script, and uv.toml.

use std::collections::BTreeSet;
use std::path::Path;

use globset::GlobBuilder;
use pep440_rs::{Operator, VersionSpecifier};
use pep508_rs::MarkerTree;

use super::{Declared, PinReader, toml_array};
use crate::pins::layer::GroupRole;
use crate::pins::marker::parse_marker;
use crate::pins::{
    Cutoffs, PinDoubt, Requirement, RequirementEntry, Strategy, Toml, TomlItem, exact_version,
    normalize_name,
};

const MANIFEST: &str = "pyproject.toml";
pub(in crate::pins) const OWN_FILE: &str = "uv.toml";

/// An extra or a dependency group: the word that uv uses for its kind, and its normalised name.
pub(super) type ExtraOrGroup = (&'static str, String);

pub(super) const EXTRA: &str = "extra";
pub(super) const GROUP: &str = "group";

/// The extras and groups that `uv sync` installs: those that are asked for, and the default groups
/// that do not conflict with them.
pub(super) fn installed_parts(extras: &[String], manifest: TomlItem) -> BTreeSet<ExtraOrGroup> {
    let asked = extras.iter().flat_map(|name| [EXTRA, GROUP].map(|kind| (kind, name.clone())));
    let mut parts: BTreeSet<_> = asked.collect();
    let conflicts = conflicts(manifest.get("tool.uv"));
    let rivals: BTreeSet<_> =
        conflicts.iter().filter(|set| !set.is_disjoint(&parts)).flatten().cloned().collect();
    let listed = manifest.get("tool.uv.default-groups");
    let defaults: Vec<_> = match listed.text() {
        Some("all") => manifest.get("dependency-groups").entries().map(|(name, _)| name).collect(),
        _ if listed.exists() => listed.texts().collect(),
        _ => vec!["dev"],
    };
    for group in defaults.into_iter().map(normalize_name) {
        let included = with_included(manifest, group);
        if included.is_disjoint(&rivals) {
            parts.extend(included);
        }
    }
    parts
}

fn with_included(manifest: TomlItem, group: String) -> BTreeSet<ExtraOrGroup> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![group]);
    while let Some(group) = pending.pop() {
        let lists = manifest.get("dependency-groups").entries();
        let list = lists.filter(|(name, _)| normalize_name(name) == group);
        let items: Vec<_> = list.flat_map(|(_, list)| list.elements()).collect();
        if found.insert((GROUP, group)) {
            let included = items.iter().filter_map(|item| item.get("include-group").text());
            pending.extend(included.map(normalize_name));
        }
    }
    found
}

/// The sets of extras and groups of which only one member can be installed.
pub(super) fn conflicts(uv: TomlItem) -> Vec<BTreeSet<ExtraOrGroup>> {
    let part = |item: TomlItem| {
        let named = |kind| Some((kind, normalize_name(item.get(kind).text()?)));
        named(EXTRA).or_else(|| named(GROUP))
    };
    uv.get("conflicts").elements().map(|set| set.elements().filter_map(part).collect()).collect()
}

/// Marks the ranges that a conflicting extra or group may decide. uv resolves these in turn, and
/// prefers a release that an earlier turn chose. So an upper bound in one that is off may also
/// limit a range that is on.
pub(super) fn doubt_shared_ranges(declared: &mut Declared) {
    let is_cap = |clause: &VersionSpecifier| {
        use Operator::{GreaterThan, GreaterThanEqual};
        !matches!(clause.operator(), GreaterThan | GreaterThanEqual)
    };
    let (mut capped, mut exact) = (BTreeSet::new(), BTreeSet::new());
    for (role, RequirementEntry { requirement, .. }) in declared.entries() {
        if role == GroupRole::Alternative && requirement.specifier.iter().any(is_cap) {
            capped.insert(requirement.name.clone());
        } else if exact_version(&requirement.specifier).is_some() {
            exact.insert(requirement.name.clone());
        }
    }
    let groups = declared.groups.iter_mut().filter(|group| group.role != GroupRole::Alternative);
    for RequirementEntry { requirement, .. } in groups.flat_map(|group| &mut group.entries) {
        if capped.contains(&requirement.name) && !exact.contains(&requirement.name) {
            requirement.doubt.get_or_insert(PinDoubt::Conflicting);
        }
    }
}

/// Whether `part` is among `others`, or is a group that includes one of them.
pub(super) fn involves(
    manifest: TomlItem,
    part: &ExtraOrGroup,
    others: &BTreeSet<ExtraOrGroup>,
) -> bool {
    others.contains(part)
        || (part.0 == GROUP && !with_included(manifest, part.1.clone()).is_disjoint(others))
}

/// Applies `[tool.uv.sources]`. A source other than an index replaces what a list says about its
/// library.
///
/// `settings` are those of the project, then those of its workspace.
pub(super) fn with_sources(
    reader: &mut PinReader,
    settings: &[TomlItem],
    part: Option<&ExtraOrGroup>,
    entries: Vec<RequirementEntry>,
) -> Vec<RequirementEntry> {
    let all = settings.iter().flat_map(|uv| uv.get("sources").entries());
    let all: Vec<_> = all.map(|(name, sources)| (normalize_name(name), sources)).collect();
    let is_for_part = |source: &TomlItem| {
        [EXTRA, GROUP].into_iter().all(|kind| {
            let named = source.get(kind).text();
            named.is_none_or(|name| part == Some(&(kind, normalize_name(name))))
        })
    };
    let mut result = Vec::new();
    for mut entry in entries {
        let sources = all.iter().find(|(name, _)| *name == entry.requirement.name);
        for source in sources.iter().flat_map(|(_, list)| list.elements()).filter(is_for_part) {
            if source.get("index").exists() {
                continue;
            }
            let marker = source.get("marker");
            let marker = parse_marker(marker.text().unwrap_or("")).unwrap_or_else(|message| {
                reader.report(marker.place(), message);
                MarkerTree::TRUE
            });
            let name = &entry.requirement.name;
            let mut replacement = match source.get("url").text().or(source.get("path").text()) {
                Some(location) => Requirement::at_location(name, location),
                None => Requirement::doubtful(name, PinDoubt::NotFromIndex),
            };
            replacement.marker = entry.requirement.marker.clone();
            entry.requirement.marker.and(marker.negate());
            replacement.marker.and(marker);
            result.push(replacement.at(source.place()));
        }
        result.push(entry);
    }
    result
}

/// Adds uv's constraints and overrides.
pub(super) fn add_limits(reader: &mut PinReader, settings: &[TomlItem], declared: &mut Declared) {
    // In a workspace, only the root's settings count.
    let Some(uv) = settings.last() else { return };
    declared.add(GroupRole::Limit, toml_array::read(reader, uv.get("constraint-dependencies")));
    let overrides = toml_array::read(reader, uv.get("override-dependencies"));
    reader.resolver.overridden.extend(overrides.iter().map(|one| one.requirement.name.clone()));
    let unfollowed =
        ["dependency-metadata", "fork-strategy"].into_iter().filter(|key| uv.get(key).exists());
    reader.resolver.unfollowed.extend(unfollowed.map(str::to_owned));
    declared.replace(with_sources(reader, settings, None, overrides));
}

/// The settings that choose within a range. uv.toml replaces `[tool.uv]` of the same folder.
pub(in crate::pins) fn preferences(
    reader: &mut PinReader,
    folder: &Path,
) -> (Cutoffs, Option<Strategy>) {
    let listing = reader.files.list(folder);
    let name = [OWN_FILE, MANIFEST].into_iter().find(|name| listing.files.contains(*name));
    let document = name.and_then(|name| reader.read_optional(&folder.join(name)));
    let steers =
        |text: &str| ["-dependencies", "dependency-", "fork-"].iter().any(|one| text.contains(one));
    if name == Some(OWN_FILE) && document.as_ref().is_some_and(|file| steers(file.text())) {
        reader.resolver.unfollowed.insert(OWN_FILE.to_owned());
    }
    let has_any = |text: &str| text.contains("exclude-newer") || text.contains("resolution");
    let Some(document) = document.filter(|file| has_any(file.text())) else {
        return Default::default();
    };
    let toml = reader.toml(&document);
    let settings = if name == Some(OWN_FILE) { toml.root() } else { toml.root().get("tool.uv") };
    let problems = &mut reader.problems;
    (Cutoffs::of_uv(settings, problems), Strategy::of_uv(settings, problems))
}

/// The root of the workspace above a project that lists it as a member.
pub(in crate::pins) fn workspace_of<'p>(
    reader: &mut PinReader,
    member: &'p Path,
) -> Option<&'p Path> {
    let files = reader.files;
    let has_manifest = |folder: &&Path| files.list(folder).files.contains(MANIFEST);
    if !has_manifest(&member) {
        return None;
    }
    member.ancestors().skip(1).filter(has_manifest).find(|root| {
        let (Some(manifest), Ok(path)) =
            (reader.read_optional(&root.join(MANIFEST)), member.strip_prefix(root))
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
