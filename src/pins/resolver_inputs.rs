//! What steers an installer's choice of releases, beside the pins and the libraries' requirements.

use std::collections::{BTreeMap, BTreeSet};

use pep440_rs::VersionSpecifiers;

use super::Python;
use super::layer::{GroupRole, PinLayer};

#[derive(Clone, Debug, Default)]
pub(crate) struct ResolverInputs {
    /// The limits on each library, which hold even if only another library requires it.
    pub(crate) constraints: BTreeMap<String, Vec<VersionSpecifiers>>,
    /// The libraries whose pin replaces what others require of them.
    pub(crate) overridden: BTreeSet<String>,
    /// The lines and settings that may steer the choice, and that we don't follow.
    pub(crate) unfollowed: BTreeSet<String>,
}

impl ResolverInputs {
    pub(super) fn add_constraints(&mut self, layers: &[&PinLayer], python: &Python) {
        let groups = layers.iter().flat_map(|layer| &layer.groups);
        let limits = groups.filter(|group| group.role == GroupRole::Limit);
        let all = limits.flat_map(|group| &group.entries).map(|entry| &entry.requirement);
        for limit in all.filter(|limit| python.meets(&limit.marker)) {
            self.constraints.entry(limit.name.clone()).or_default().push(limit.specifier.clone());
        }
    }
}
