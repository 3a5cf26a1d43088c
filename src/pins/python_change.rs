//! Moves the lines that name a project's Python, and keeps their style.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};
use regex::{Captures, Regex};

use super::{PinChange, Requirement, Toml, series};
use crate::source::{Document, Edit, Files, Place};

pub(crate) const VERSION_FILE: &str = ".python-version";

/// How a line names Pythons.
#[derive(Clone, Copy, PartialEq)]
enum Notation {
    /// One version, as in `3.12`.
    Single,
    /// Clauses in the manner of pip or Poetry.
    Clauses,
    /// Clauses in the manner of conda, where `=3.12` is a whole series.
    Conda,
}

const TOML_KEYS: [(&str, &str, Notation); 8] = [
    ("pyproject.toml", "project.requires-python", Notation::Clauses),
    ("pyproject.toml", "tool.poetry.dependencies.python", Notation::Clauses),
    ("pyproject.toml", "tool.pixi.dependencies.python", Notation::Clauses),
    ("pyproject.toml", "tool.versicode.python-version", Notation::Single),
    ("versicode.toml", "python-version", Notation::Single),
    ("pixi.toml", "dependencies.python", Notation::Clauses),
    ("Pipfile", "requires.python_version", Notation::Single),
    ("Pipfile", "requires.python_full_version", Notation::Single),
];

const CONDA_LINE: &str =
    r#"(?m)^[ \t]*-[ \t]*["']?(?:[\w-]+::)?python[ \t]*([=<>~!\d][^#"'\r\n]*)"#;
const VERSION_LINE: &str = r"(?m)^[ \t]*(?:c?python|pypy)?[-@]?([23]\.\d+(?:\.\d+)?)";
const SCRIPT_LINE: &str = r#"(?m)^# /// script\s*\n(?:#.*\n)*?# *requires-python *= *["']([^"']*)"#;

/// In each of these files, the first group of the pattern is the versions.
const PATTERNS: [(&str, &str, Notation); 5] = [
    ("setup.cfg", r#"(?m)^python_requires[ \t]*=\s*["']?([^#"'\r\n]+)"#, Notation::Clauses),
    ("setup.py", r#"\bpython_requires\s*=\s*["']([^"']*)"#, Notation::Clauses),
    ("environment.yml", CONDA_LINE, Notation::Conda),
    ("environment.yaml", CONDA_LINE, Notation::Conda),
    ("runtime.txt", VERSION_LINE, Notation::Single),
];

/// Lock files record the Pythons too. Each is given with the command that writes it again.
const LOCKS: [(&str, &str); 6] = [
    ("uv.lock", "uv lock"),
    ("poetry.lock", "poetry lock"),
    ("pdm.lock", "pdm lock"),
    ("Pipfile.lock", "pipenv lock"),
    ("pixi.lock", "pixi lock"),
    ("conda-lock.yml", "conda-lock lock"),
];

static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?<operator>[=<>~!^]*)(?<gap>\s*)(?<version>\d+(?:\.\d+)*)(?<star>\.\*)?";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A move to another Python.
pub(crate) struct PythonChange<'a> {
    /// The request, whose name is given to each changed line.
    pub(crate) wanted: &'a Requirement,
    /// The series or the release to run under.
    pub(crate) version: &'a Version,
    /// A move to an older Python only widens a range.
    pub(crate) is_downgrade: bool,
}

impl PythonChange<'_> {
    /// The changes to a project's manifests, or `None` if none of them names a Python.
    pub(crate) fn in_project(&self, files: &Files, root: &Path) -> Option<Vec<PinChange>> {
        let read = |name: &str| files.text(&root.join(name)).ok();
        let mut lines = Vec::new();
        for (file, key, notation) in TOML_KEYS {
            lines.extend(read(file).and_then(|file| toml_string(&file, key)).zip(Some(notation)));
        }
        for (file, pattern, notation) in PATTERNS {
            lines.extend(
                read(file).and_then(|file| first_match(&file, pattern)).zip(Some(notation)),
            );
        }
        if lines.is_empty() {
            return None;
        }
        let mut changes =
            Vec::from_iter(lines.into_iter().filter_map(|(at, how)| self.edit(at, how)));
        let listing = files.list(root);
        for (lock, command) in LOCKS {
            if !changes.is_empty() && listing.files.contains(lock) {
                changes.push(PinChange::ByHand(format!(
                    "{lock} is written by a tool, so it is not edited; run `{command}`"
                )));
            }
        }
        Some(changes)
    }

    /// Like [`Self::in_project`], for a `.python-version`.
    pub(crate) fn in_version_file(&self, file: &Arc<Document>) -> Option<Vec<PinChange>> {
        Some(Vec::from_iter(self.edit(first_match(file, VERSION_LINE)?, Notation::Single)))
    }

    /// Like [`Self::in_project`], for the metadata block of a script.
    pub(crate) fn in_script(&self, script: &Arc<Document>) -> Option<Vec<PinChange>> {
        if !script.text().contains("# /// script") {
            return None;
        }
        Some(Vec::from_iter(self.edit(first_match(script, SCRIPT_LINE)?, Notation::Clauses)))
    }

    fn edit(&self, place: Place, notation: Notation) -> Option<PinChange> {
        let old = place.text();
        let new = match notation {
            Notation::Single if self.is_named_by(old) => return None,
            Notation::Single => self.version.to_string(),
            Notation::Clauses | Notation::Conda => self.moved_clauses(old, notation),
        };
        if new == old {
            return None;
        }
        // Poetry's and conda's operators are reported as the request was written.
        let specifier = new.parse().unwrap_or_else(|_| self.wanted.specifier.clone());
        let written = Requirement { specifier, ..self.wanted.clone() };
        let edit = Edit::new(place.range, new);
        Some(PinChange::Edit(place, edit, written))
    }

    /// Whether the text is the wanted release, or any release of the wanted series.
    fn is_named_by(&self, text: &str) -> bool {
        text.parse().is_ok_and(|old: Version| old.release().starts_with(self.version.release()))
    }

    fn moved_clauses(&self, old: &str, notation: Notation) -> String {
        let clauses: Option<Vec<_>> =
            old.split(',').map(|one| CLAUSE.captures(one.trim())).collect();
        let Some(clauses) = clauses.filter(|_| !old.contains('|')) else {
            // Such as `*`, or a choice of ranges.
            return format!(">={}", self.version);
        };
        let moved =
            Vec::from_iter(clauses.iter().filter_map(|one| self.moved_clause(one, notation)));
        if moved.iter().eq(clauses.iter().map(|clause| &clause[0])) {
            return old.to_owned();
        }
        if moved.is_empty() {
            return format!(">={}", self.version);
        }
        moved.join(if old.contains(", ") { ", " } else { "," })
    }

    /// `None` drops the clause.
    fn moved_clause(&self, clause: &Captures, notation: Notation) -> Option<String> {
        let (whole, operator, gap) = (&clause[0], &clause["operator"], &clause["gap"]);
        let (version, [major, minor]) = (self.version, series(self.version));
        let is_series = version.release().len() < 3;
        // A series stands for its latest patch.
        let latest = Version::new(version.release().iter().chain(&[99]).take(3));
        let allows = |version: &Version| {
            let clause = whole.parse::<VersionSpecifier>().map(VersionSpecifiers::from);
            clause.is_ok_and(|clause| clause.contains(version))
        };
        let has_patch = clause["version"].matches('.').count() > 1;
        let has_star = clause.name("star").is_some();
        let starts_no_later =
            clause["version"].parse().is_ok_and(|floor: Version| floor <= *version);
        let is_there = self.is_named_by(&clause["version"]);
        Some(match operator {
            "!=" if allows(&latest) => whole.to_owned(),
            "!=" => return None,
            "<" | "<=" if allows(&latest) => whole.to_owned(),
            "<" | "<=" => format!("<{gap}{major}.{}", minor.saturating_add(1)),
            ">" | ">=" if allows(&latest) && (self.is_downgrade || is_there) => whole.to_owned(),
            ">" | ">=" => format!(">={gap}{version}"),
            "^" if self.is_downgrade && starts_no_later => whole.to_owned(),
            "~=" if self.is_downgrade && starts_no_later && !has_patch => whole.to_owned(),
            _ if is_there => whole.to_owned(),
            "~=" if has_patch && is_series => format!("~={gap}{version}.0"),
            "~=" if !has_patch => format!("~={gap}{major}.{minor}"),
            "~=" | "~" | "^" => format!("{operator}{gap}{version}"),
            "" | "=" if notation == Notation::Conda && !has_star => {
                format!("{operator}{gap}{version}")
            }
            _ => format!("{operator}{gap}{version}{}", if is_series { ".*" } else { "" }),
        })
    }
}

/// The inside of the quotes of a TOML string.
fn toml_string(document: &Arc<Document>, key: &str) -> Option<Place> {
    let toml = Toml::parse(document);
    let item = toml.root().get(key);
    item.text()?;
    let quoted = &document.text()[item.place().range];
    Some(document.place_of(quoted.trim_matches(['"', '\''])))
}

fn first_match(document: &Arc<Document>, pattern: &str) -> Option<Place> {
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    Some(document.place_of(pattern.captures(document.text())?.get(1)?.as_str().trim_end()))
}
