//! Notes on what was not judged, so that silence is not taken for a clean result.

use std::collections::{BTreeMap, BTreeSet};

use super::output::{note, one_line};
use super::project::WorkingFolder;
use crate::source::Place;

const SHOWN_PLACES: usize = 10;

/// One line for each reason, with the imported names that it holds for.
pub(super) fn note_names<'a>(names: impl Iterator<Item = &'a (String, &'static str)>) {
    let mut by_reason: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (name, reason) in names {
        by_reason.entry(reason).or_default().insert(name.as_str());
    }
    for (reason, names) in by_reason {
        note(format_args!("{reason}: {}", Vec::from_iter(names).join(", ")));
    }
}

pub(super) fn note_python<'a>(reasons: impl Iterator<Item = &'a str>) {
    for reason in BTreeSet::from_iter(reasons) {
        note(format_args!("The standard library is not checked: {reason}."));
    }
}

pub(super) fn note_unreadable<'a>(here: &WorkingFolder, places: impl Iterator<Item = &'a Place>) {
    let files: BTreeSet<_> = places.map(|place| here.show(place.path())).collect();
    if !files.is_empty() {
        let files = one_line(&Vec::from_iter(files).join(", "));
        note(format_args!("Partly checked (syntax error or deep nesting): {files}"));
    }
}

pub(super) fn note_undecided<'a>(here: &WorkingFolder, places: impl Iterator<Item = &'a Place>) {
    undecided(here, places).into_iter().for_each(note);
}

pub(super) fn undecided<'a>(
    here: &WorkingFolder,
    places: impl Iterator<Item = &'a Place>,
) -> Option<String> {
    let mut places = Vec::from_iter(places);
    places.sort_by_key(|place| place.key());
    let mut lines: Vec<_> = places.into_iter().map(|place| here.show_line(place)).collect();
    lines.dedup();
    let more = match lines.len().saturating_sub(SHOWN_PLACES) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    lines.truncate(SHOWN_PLACES);
    if lines.is_empty() {
        return None;
    }
    let lines = one_line(&lines.join(", "));
    Some(format!(
        "Not judged (may fail under the pins): {lines}{more}; `versicode explain PATH:LINE` says why"
    ))
}
