//! Settles what several lines and files say about each library.

use std::collections::BTreeMap;

use pep440_rs::VersionSpecifiers;

use super::layer::{GroupRole, LayerKind, PinLayer, RequirementGroup};
use super::specifiers::{exact_version, intersection, union};
use super::{Environment, FileProblem, Pin, PinDoubt, Python, RequirementEntry};

pub(super) fn merge<'l>(
    layers: impl Iterator<Item = &'l PinLayer>,
    python: &Python,
    environment: Option<&Environment>,
    problems: &mut Vec<FileProblem>,
) -> BTreeMap<String, Pin> {
    let mut said: BTreeMap<&str, Vec<(usize, GroupRole, Pin)>> = BTreeMap::new();
    let mut kinds = Vec::new();
    let mut entries: BTreeMap<&str, Vec<&RequirementEntry>> = BTreeMap::new();
    for (rank, layer) in layers.enumerate() {
        kinds.push(layer.kind);
        for group in &layer.groups {
            for entry in &group.entries {
                entries.entry(&entry.requirement.name).or_default().push(entry);
            }
            for (name, pin) in merge_group(group, python, problems) {
                said.entry(name).or_default().push((rank, group.role, pin));
            }
        }
    }
    let settle = |(name, said): (&str, Vec<(usize, GroupRole, Pin)>)| {
        let (first, ..) = *said.iter().find(|(_, role, _)| *role != GroupRole::Limit)?;
        let limits = said.iter().filter(|&&(rank, role, _)| {
            role == GroupRole::Limit
                || (rank > first && kinds[rank] == LayerKind::Manifest && role == GroupRole::Main)
        });
        let limits: Vec<_> = limits.map(|(.., pin)| pin.specifier.clone()).collect();
        let deciding =
            said.iter().filter(|&&(rank, role, _)| rank == first && role != GroupRole::Limit);
        let deciding: Vec<_> = deciding.map(|(_, role, pin)| (*role, pin)).collect();
        let mut pin = merge_layer(deciding.clone(), &limits);
        // If the installed release is that of an extra which is off by default, the extra is on.
        if let Some(installed) = environment.and_then(|found| found.installed.get(name))
            && !pin.specifier.contains(&installed.version)
            && let Some((_, alternative)) = deciding.iter().find(|(role, pin)| {
                *role == GroupRole::Alternative
                    && exact_version(&pin.specifier) == Some(&installed.version)
            })
        {
            pin = (*alternative).clone();
        }
        let sibling_layers =
            kinds[first + 1..].iter().take_while(|kind| **kind == LayerKind::Siblings);
        let sibling_ranks = first + 1..=first + sibling_layers.count();
        let siblings = said.iter().filter(|(rank, ..)| sibling_ranks.contains(rank));
        let pin =
            narrowed(&pin, siblings.map(|(rank, _, pin)| (*rank, pin)), &limits).unwrap_or(pin);
        let is_only_locked = said.iter().all(|(rank, ..)| kinds[*rank] == LayerKind::Lock);
        let is_optional = said.iter().all(|(rank, role, _)| {
            *role > GroupRole::Default
                || matches!(kinds[*rank], LayerKind::Lock | LayerKind::Siblings)
        });
        let mut lines: Vec<_> = (entries[name].iter())
            .filter(|entry| python.meets(&entry.requirement.marker))
            .filter_map(|entry| Some((entry.place.clone()?, entry.requirement.specifier.clone())))
            .collect();
        lines.dedup_by(|(a, _), (b, _)| a.key() == b.key());
        Some((name.to_owned(), Pin { limits, is_only_locked, is_optional, lines, ..pin }))
    };
    said.into_iter().filter_map(settle).collect()
}

/// The exact pin within `range` that the best ranked siblings agree on.
fn narrowed<'p>(
    range: &Pin,
    siblings: impl Iterator<Item = (usize, &'p Pin)>,
    limits: &[VersionSpecifiers],
) -> Option<Pin> {
    if range.doubt.is_some() || exact_version(&range.specifier).is_some() {
        return None;
    }
    let mut fitting = siblings.filter(|(_, pin)| {
        let allows = |version| limits.iter().chain([&range.specifier]).all(|s| s.contains(version));
        pin.doubt.is_none() && exact_version(&pin.specifier).is_some_and(allows)
    });
    let (best, first) = fitting.next()?;
    let mut rivals = fitting.take_while(|(rank, _)| *rank == best);
    rivals.try_fold(first.clone(), |agreed, (_, pin)| both(&agreed, pin))
}

fn merge_group<'g>(
    group: &'g RequirementGroup,
    python: &Python,
    problems: &mut Vec<FileProblem>,
) -> BTreeMap<&'g str, Pin> {
    let mut pins: BTreeMap<&str, Pin> = BTreeMap::new();
    for RequirementEntry { requirement, place } in &group.entries {
        if !python.meets(&requirement.marker) {
            continue;
        }
        let name = &requirement.name;
        let mut pin = Pin {
            specifier: requirement.specifier.clone(),
            place: place.clone(),
            doubt: requirement.doubt,
            limits: Vec::new(),
            is_only_locked: false,
            is_optional: false,
            lines: Vec::new(),
            forks: Vec::new(),
        };
        let earlier = pins.remove(name.as_str());
        let merged = both(earlier.as_ref().unwrap_or(&pin), &pin).unwrap_or_else(|| {
            let written = format!("`{name}{}`", pin.specifier);
            let message = match earlier {
                Some(Pin { specifier, place: Some(place), .. }) => {
                    format!("{written} contradicts `{name}{specifier}` at {place}; keep one")
                }
                _ => format!("no release fits {written}; correct its bounds"),
            };
            problems.extend(place.clone().map(|place| FileProblem { place, message }));
            (pin.specifier, pin.doubt) = (VersionSpecifiers::empty(), Some(PinDoubt::Invalid));
            pin.clone()
        });
        pins.insert(name, merged);
    }
    pins
}

/// Merges what the groups of one layer say about a library. While they disagree, the weakest role
/// is dropped. `said` must not be empty.
fn merge_layer(mut said: Vec<(GroupRole, &Pin)>, limits: &[VersionSpecifiers]) -> Pin {
    let agreed = |said: &[(GroupRole, &Pin)]| {
        let ((_, first), rest) = said.split_first()?;
        rest.iter().try_fold((*first).clone(), |merged, (_, pin)| both(&merged, pin))
    };
    for last in [GroupRole::Optional, GroupRole::Default, GroupRole::Main] {
        if said.iter().any(|(role, _)| *role <= last) {
            said.retain(|(role, _)| *role <= last);
        }
        if let Some(pin) = agreed(&said) {
            return pin;
        }
    }
    // An old lock file lists a release for each Python without markers, so the manifest's limits
    // must choose among them.
    let fits = |pin: &Pin| limits.iter().all(|limit| intersection(&pin.specifier, limit).is_some());
    let fitting: Vec<_> = said.iter().copied().filter(|(_, pin)| fits(pin)).collect();
    agreed(&fitting).unwrap_or_else(|| {
        let alternatives: Vec<_> = said.iter().map(|(_, pin)| pin.specifier.clone()).collect();
        Pin { specifier: union(&alternatives), doubt: Some(PinDoubt::Differs), ..said[0].1.clone() }
    })
}

fn both(first: &Pin, second: &Pin) -> Option<Pin> {
    let precision =
        |pin: &Pin| (pin.doubt, exact_version(&pin.specifier).is_some(), !pin.specifier.is_empty());
    let telling = if precision(second) > precision(first) { second } else { first };
    Some(Pin { specifier: intersection(&first.specifier, &second.specifier)?, ..telling.clone() })
}
