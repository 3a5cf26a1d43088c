//! The release of Python that a project's code is judged at.

use std::sync::Arc;

use super::release::Choice;
use crate::lifecycle::History;
use crate::pins::{Python, series};
use crate::resolve::{Library, LibraryPin};

/// The project's Python, if its history covers that.
pub(super) struct JudgedPython {
    pub(super) choice: Choice,
    pub(super) library: Arc<Library>,
}

impl JudgedPython {
    pub(super) fn of(python: &Python, history: Arc<History>) -> Option<Self> {
        let known = || history.releases().map(|release| &release.version);
        let (version, choice, label) = match (python.known(), python.range()) {
            (Some(version), _) => {
                let in_series: Vec<_> =
                    known().filter(|read| series(read) == series(version)).collect();
                let (first, last) = (*in_series.first()?, *in_series.last()?);
                // A series is judged at its last patch, and `resolve` asks its others too.
                let is_series = version.release().len() == 2;
                let judged = if is_series { last } else { version.clamp(first, last) };
                let reason = python.source.label();
                (judged, Choice::new(version, reason), format!("{reason}: {version}"))
            }
            (None, Some(range)) => {
                let oldest = known().find(|read| range.contains(read))?;
                let label = format!("requires-python: {}", range.to_string().replace(' ', ""));
                (oldest, Choice::new(oldest, "oldest allowed"), label)
            }
            (None, None) => return None,
        };
        let range = python.range().cloned();
        let pin = LibraryPin::Declared { version: version.clone(), range, label };
        Some(Self { choice, library: python_library(history, pin) })
    }
}

pub(super) fn python_library(history: Arc<History>, pin: LibraryPin) -> Arc<Library> {
    Arc::new(Library { history, pin, has_plugins: false, guests: Vec::new() })
}
