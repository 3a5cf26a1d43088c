//! What a project's releases require of each other, and the pins that this forbids.

use pep440_rs::VersionSpecifiers;

use crate::lifecycle::Coverage;
use crate::pins::{Pin, Requirement, exact_version, intersection};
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
        let is_chosen =
            libraries.choice(dependent).is_some_and(|choice| choice.version == *version);
        if !is_chosen || !is_always_from_index(pin) {
            continue;
        }
        for (library, required) in libraries.requirements_of(dependent).unwrap_or_default() {
            if let Some(pin) = pins.get(&library).filter(|pin| is_always_from_index(pin))
                && let Some((_, allowed)) = pin.declared()
                && !libraries.project.resolver.overridden.contains(&library)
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

/// Optional pins may never be installed together. A file that was compiled with overrides, and conda,
/// don't go by the metadata that we read.
fn is_always_from_index(pin: &Pin) -> bool {
    let is_overridden = |place: &Place| place.document.text().contains("--override");
    !pin.is_optional && !pin.is_for_conda() && !pin.place.as_ref().is_some_and(is_overridden)
}
