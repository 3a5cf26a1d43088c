//! What a project's releases require of each other, and the pins that this forbids.

use pep440_rs::VersionSpecifiers;

use crate::lifecycle::Coverage;
use crate::pins::{Requirement, exact_version, intersection};
use crate::source::Place;
use crate::workspace::libraries::Libraries;
use crate::workspace::resolution::dependencies;

impl Libraries {
    /// Whether the chosen release is the one in the project's environment.
    pub(in crate::workspace) fn is_installed_as_chosen(&self, name: &str) -> bool {
        let both = self.project.installed(name).zip(self.choice(name));
        both.is_some_and(|(installed, choice)| {
            installed.version.clone().without_local() == choice.version.clone().without_local()
        })
    }

    /// What the chosen release requires without extras. `None` if that is unknown.
    pub(super) fn requirements_of(&self, name: &str) -> Option<Vec<(String, VersionSpecifiers)>> {
        let (python, version) = (&self.project.python, &self.choice(name)?.version);
        if let Some(installed) = self.project.installed(name)
            && self.is_installed_as_chosen(name)
        {
            let all = self.installed_requirements.get(name, || installed.requirements())?;
            let needed = all.iter().filter(|one| python.meets(&one.marker));
            return Some(needed.map(|one| (one.name.clone(), one.specifier.clone())).collect());
        }
        let history = self.histories.get(name)?;
        let is_read =
            matches!(history.coverage(version), Coverage::Exact(_) | Coverage::WithinSeries(..));
        is_read.then(|| dependencies(&history, version, python))
    }
}

/// Two pins that no installer accepts together.
#[derive(Clone, PartialEq)]
pub(in crate::workspace) struct PinConflict {
    /// The library whose pin is forbidden.
    pub(in crate::workspace) library: String,
    /// The library whose release forbids it.
    pub(in crate::workspace) dependent: String,
    pub(in crate::workspace) message: String,
}

impl PinConflict {
    /// The forbidden line, or else the other one. A pin from the command line has none.
    pub(in crate::workspace) fn place(&self, libraries: &Libraries) -> Option<Place> {
        let place = |name: &String| libraries.project.pins.get(name)?.declared()?.0.cloned();
        place(&self.library).or_else(|| place(&self.dependent))
    }
}

/// Only what the user wrote counts, since a lock's tool moves the rest.
pub(in crate::workspace) fn conflicts(libraries: &Libraries) -> Vec<PinConflict> {
    let (pins, mut conflicts) = (&libraries.project.pins, Vec::new());
    for (dependent, pin) in pins {
        let Some(version) = pin.declared().and_then(|(_, allowed)| exact_version(allowed)) else {
            continue;
        };
        if libraries.choice(dependent).is_none_or(|choice| choice.version != *version) {
            continue;
        }
        for (library, required) in libraries.requirements_of(dependent).unwrap_or_default() {
            if let Some((_, allowed)) = pins.get(&library).and_then(|pin| pin.declared())
                && intersection(allowed, &required).is_none()
            {
                let [pinned, required] =
                    [allowed.clone(), required].map(|one| Requirement::new(&library, one));
                let message = format!(
                    "`{pinned}` cannot be installed with {dependent} {version}, \
                     which requires `{required}`; move one of the two pins"
                );
                conflicts.push(PinConflict { library, dependent: dependent.clone(), message });
            }
        }
    }
    conflicts
}
