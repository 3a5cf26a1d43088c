//! What versicode itself says of the files that an agent left.

use std::path::Path;
use std::thread;

use anyhow::{Result, anyhow};
use pep440_rs::release_specifiers_to_ranges;

use super::scenario::Threshold;
use crate::check::Severity;
use crate::pins::Requirement;
use crate::workspace::{ANALYSIS_STACK_BYTES, Diagnostic, Options, Workspace};

/// A message for each wrong pin. A pin is right if every release that it allows is among those
/// wanted.
pub(super) fn wrong_pins(folder: &Path, wanted: &[Requirement]) -> Vec<String> {
    let scope = Workspace::new(Options::default()).folder_scope(folder);
    let fault = |Requirement { name, specifier, .. }: &Requirement| {
        let Some(pin) = scope.project.pins.get(name).filter(|pin| pin.doubt.is_none()) else {
            return Some(format!("{name} has no clear pin"));
        };
        let [own, wanted] =
            [&pin.specifier, specifier].map(|one| release_specifiers_to_ranges(one.clone()));
        let fault = format!("the pin `{name}{}` is not within `{specifier}`", pin.specifier);
        (!own.subset_of(&wanted)).then_some(fault)
    };
    wanted.iter().filter_map(fault).collect()
}

pub(super) fn findings(folder: &Path, threshold: Threshold) -> Result<Vec<String>> {
    let failing = match threshold {
        Threshold::NoErrors => Severity::Error,
        Threshold::NoWarnings => Severity::Warning,
    };
    let shown = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let describe = |diagnostics: Vec<Diagnostic>| {
        diagnostics
            .into_iter()
            .filter(move |one| one.severity >= failing)
            .map(|one| format!("{}:{}: {}", shown(one.place.path()), one.place.line(), one.message))
    };
    let check = || {
        let workspace = Workspace::new(Options {
            ignores_python: true,
            ignores_dependencies: true,
            ..Options::default()
        });
        let mut faults = Vec::from_iter(describe(workspace.folder_scope(folder).pin_diagnostics()));
        for path in workspace.discover(&[folder.to_owned()]).code {
            let document = workspace.read_code(&path).map_err(Into::into);
            match document.and_then(|document| workspace.check(&document)) {
                Ok(report) => faults.extend(describe(report.diagnostics)),
                Err(error) => faults.push(format!("{}: {error}", shown(&path))),
            }
        }
        faults
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(ANALYSIS_STACK_BYTES);
        thread.spawn_scoped(scope, check)?.join().map_err(|_| anyhow!("the checker failed"))
    })
}
