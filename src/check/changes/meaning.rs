//! Names that were removed, and came back for another object.

use text_size::TextRange;

use super::change::{BehaviourChange, ChangeEvidence};
use super::span::ReleaseSpan;
use crate::lifecycle::{ApiPath, Found, Kind, Lookup};
use crate::resolve::{Access, Owner, World};

pub(super) fn new_meaning(span: &ReleaseSpan, range: TextRange) -> Option<BehaviourChange> {
    if !matches!(span.access.owner, Owner::Module(_)) {
        return None;
    }
    let meaning =
        |release| span.at(release, |access, world| Meaning::of(access.look_up(world).found()?));
    let is_absent =
        |access: &Access, world: &World| Some(matches!(access.look_up(world), Lookup::Absent(_)));
    meaning(span.first)?;
    let mut absences = span.across(span.releases(), is_absent);
    let (gone, _) = absences.find(|(_, is_absent)| *is_absent == Some(true))?;
    let (back, _) = absences.find(|(_, is_absent)| *is_absent != Some(true))?;
    // A name that was removed by accident comes back as it was.
    if meaning(gone.checked_sub(1)?)? == meaning(back)? {
        return None;
    }
    let message = format!(
        "`{}` is not what it was in {}: the name was removed, and came back with another meaning",
        span.name(),
        span.starting_release(),
    );
    let finding = span.finding(range, span.name(), &message, "");
    Some(BehaviourChange { finding, evidence: ChangeEvidence::Meaning, name: range })
}

/// Enough of an object to tell it from another across releases. The path won't do for a library's
/// own objects, since definitions move.
#[derive(PartialEq)]
enum Meaning {
    /// An object of Python or of another library.
    Foreign(ApiPath),
    Own(std::mem::Discriminant<Kind>),
}

impl Meaning {
    /// `None` for a variable, which may hold anything.
    fn of(found: Found) -> Option<Self> {
        match found.kind {
            Some(Kind::Attribute(_)) => None,
            Some(kind) => Some(Self::Own(std::mem::discriminant(kind))),
            None => Some(Self::Foreign(found.path)),
        }
    }
}
