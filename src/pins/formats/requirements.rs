//! requirements.txt, as pip reads it.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::listings::ListingFormat;
use super::pip_line::{self, PipLine};
use super::{Declared, PinReader};
use crate::pins::layer::GroupRole;
use crate::pins::{Requirement, RequirementEntry};
use crate::source::{Document, Place, check_decoded, normalize};

const INCLUDE_DEPTH_LIMIT: usize = 50;
const INCLUDED_FILES_LIMIT: usize = 1000;

pub(in crate::pins) fn read(reader: &mut PinReader, document: &Arc<Document>) -> Option<Declared> {
    let mut walk = Walk::new(reader);
    walk.file(document);
    let mut declared = walk.declared;
    declared.add(GroupRole::Main, walk.entries);
    Some(declared)
}

/// Reads one line of pip's syntax from a file of another format.
pub(super) fn line(reader: &mut PinReader, text: &str, place: Place) -> Vec<RequirementEntry> {
    let mut walk = Walk::new(reader);
    walk.line(without_comment(text).trim(), place);
    walk.entries
}

/// Reads the requirements file that a file of another format names at `place`.
pub(super) fn included(
    reader: &mut PinReader,
    target: &str,
    place: Place,
) -> Vec<RequirementEntry> {
    let mut walk = Walk::new(reader);
    walk.include(target, place);
    walk.entries
}

/// A pass over one file and those that it includes.
struct Walk<'r, 'f> {
    reader: &'r mut PinReader<'f>,
    entries: Vec<RequirementEntry>,
    declared: Declared,
    open: Vec<PathBuf>,
    visited: FxHashSet<PathBuf>,
}

impl<'r, 'f> Walk<'r, 'f> {
    fn new(reader: &'r mut PinReader<'f>) -> Self {
        let (entries, declared, open, visited) = Default::default();
        Self { reader, entries, declared, open, visited }
    }

    fn file(&mut self, document: &Arc<Document>) {
        self.open.push(document.path().to_owned());
        let listing = ListingFormat::detect(document.text());
        for (text, place) in logical_lines(document) {
            match listing.row(&text) {
                Some(row) => self.entries.extend(self.declared.conda_entry(row, place)),
                None => self.line(&text, place),
            }
        }
        self.open.pop();
    }

    fn line(&mut self, text: &str, place: Place) {
        match pip_line::parse(text) {
            Ok(PipLine::Requirement(requirement)) => self.entries.push(requirement.at(place)),
            Ok(PipLine::Include(target)) => self.include(&target, place),
            Ok(PipLine::Other) if installs_another_project(text) => {
                self.reader.resolver.unfollowed.insert(text.to_owned());
            }
            Ok(PipLine::Other) => {}
            Err(message) => {
                self.reader.report(place.clone(), message);
                self.entries.extend(Requirement::salvage(text).map(|salvaged| salvaged.at(place)));
            }
        }
    }

    fn include(&mut self, target: &str, place: Place) {
        match self.open_included(target, &place) {
            Ok(Some(document)) => self.file(&document),
            Ok(None) => {}
            Err(cause) => {
                self.reader.resolver.unfollowed.insert(target.to_owned());
                self.reader.report(place, format!("cannot include this file: {cause}"));
            }
        }
    }

    /// Returns `None` for a file that this pass has read already.
    fn open_included(
        &mut self,
        target: &str,
        from: &Place,
    ) -> Result<Option<Arc<Document>>, String> {
        check_decoded(target)?;
        let path = match url::Url::parse(target) {
            Ok(url) if target.contains("://") => url.to_file_path().map_err(
                |()| "versicode does not use the network here; save a copy and include that",
            )?,
            _ => normalize(&from.document.folder().join(target.replace('\\', "/"))),
        };
        if self.open.contains(&path) {
            return Err("it leads back to this one; remove the cycle".to_owned());
        }
        if self.open.len() > INCLUDE_DEPTH_LIMIT || self.visited.len() > INCLUDED_FILES_LIMIT {
            let limits = format!("{INCLUDE_DEPTH_LIMIT} levels or {INCLUDED_FILES_LIMIT} files");
            return Err(format!("the includes are past the limit of {limits}"));
        }
        if self.visited.contains(&path) {
            return Ok(None);
        }
        let document = self.reader.open(&path).map_err(|error| error.to_string())?;
        self.visited.insert(path);
        Ok(Some(document))
    }
}

/// Whether a line that names no library installs a folder or an archive other than the project.
fn installs_another_project(line: &str) -> bool {
    let target = line.strip_prefix("--editable").or(line.strip_prefix("-e")).unwrap_or(line);
    let target = target.trim_start_matches([' ', '=']);
    !target.starts_with('-') && !matches!(target.split('[').next(), Some("" | "." | "./"))
}

/// Lines joined at backslashes and then stripped of comments, in that order as in pip.
///
/// Each place is that of the first physical line, since the others usually hold only hashes.
fn logical_lines(document: &Arc<Document>) -> Vec<(String, Place)> {
    let mut lines = Vec::new();
    let mut physical = document.text().lines();
    while let Some(first) = physical.next() {
        // Joining files leaves a byte order mark at the start of a line.
        let first = first.trim_start_matches('\u{feff}');
        let (mut text, mut last) = (String::new(), first);
        while !last.trim_start().starts_with('#') {
            text.push_str(last.trim_end_matches('\\'));
            if !last.ends_with('\\') {
                break;
            }
            let Some(next) = physical.next() else { break };
            last = next;
        }
        let text = without_comment(&text).trim();
        if text.contains(|c: char| !c.is_control()) {
            let shown = without_comment(first).trim_end_matches('\\').trim();
            lines.push((text.to_owned(), document.place_of(shown)));
        }
    }
    lines
}

pub(super) fn without_comment(line: &str) -> &str {
    let starts_comment = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let start = line.match_indices('#').map(|(at, _)| at).find(starts_comment);
    &line[..start.unwrap_or(line.len())]
}
