//! What a project says about one library, once all its files are merged.

use pep440_rs::{Version, VersionSpecifiers};

use super::PinDoubt;
use crate::source::Place;

/// The releases of one library that a project allows.
#[derive(Clone)]
pub(crate) struct Pin {
    pub(crate) specifier: VersionSpecifiers,
    /// The line that decides the pin, or `None` for the command line.
    pub(crate) place: Option<Place>,
    pub(crate) doubt: Option<PinDoubt>,
    /// What outranked files demand as well. These do not change the pin, but an installer obeys
    /// them.
    pub(crate) limits: Vec<VersionSpecifiers>,
    /// Whether nothing but a lock file names it, as with the dependencies of dependencies.
    pub(crate) is_only_locked: bool,
    /// Whether only extras, optional groups, further files or a lock name it.
    pub(crate) is_optional: bool,
    /// Every line that names it, even an outranked one, with the releases that the line allows.
    pub(crate) lines: Vec<(Place, VersionSpecifiers)>,
    /// If the range stands for the releases that a lock has for several Pythons: those releases, in
    /// order.
    pub(crate) forks: Vec<Version>,
}

impl Pin {
    /// A pin that no file has.
    pub(crate) fn unwritten(specifier: VersionSpecifiers) -> Self {
        let (limits, lines, forks) = Default::default();
        Self {
            specifier,
            place: None,
            doubt: None,
            limits,
            is_only_locked: false,
            is_optional: false,
            lines,
            forks,
        }
    }

    /// Conda installs its own builds, with requirements of their own.
    pub(crate) fn is_for_conda(&self) -> bool {
        let name = self.place.as_ref().and_then(|place| place.path().file_name());
        let name = name.unwrap_or_default().to_string_lossy();
        name.ends_with(".yml") || name.ends_with(".yaml") || name.starts_with("pixi.")
    }

    /// Whether a line may ask for extras of the library, which has this name.
    pub(crate) fn has_extras(&self, name: &str) -> bool {
        self.lines.iter().any(|(place, _)| {
            let text = place.document.text();
            let start = text.get(..place.range.start().into()).and_then(|t| t.rfind('\n'));
            let line = text[start.map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
            line.contains("extras")
                || line.to_lowercase().replace('_', "-").contains(&format!("{name}["))
        })
    }
}
