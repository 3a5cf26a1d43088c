//! A fix, and the forms that it has on its way: the data that all stages pass to each other.

use std::rc::Rc;

use super::edit::spaced;
use crate::patterns::Applicability;
use crate::source::{Edit, Patch};

/// A way to end a finding.
#[derive(Clone)]
pub(crate) struct Fix {
    pub(crate) offer: Offer,
    /// Empty if the fix is only advice.
    pub(crate) patch: Patch,
}

/// What a user is told of a fix.
#[derive(Clone)]
pub(crate) struct Offer {
    pub(crate) title: String,
    pub(crate) applicability: Applicability,
    /// Says when the result differs, or why the fix is only shown.
    pub(crate) note: Option<String>,
    /// The rewrite rule behind the fix; `None` if the fix comes from the history.
    pub(crate) rule_id: Option<String>,
}

/// A candidate fix while it is made and graded. Its edits may still overlap.
#[derive(Clone)]
pub(crate) struct Rewrite {
    pub(crate) offer: Offer,
    pub(crate) edits: Vec<Edit>,
}

/// A name that the history shows can replace another.
#[derive(Clone)]
pub(crate) struct Successor {
    pub(crate) name: String,
    pub(crate) offer: Offer,
    /// The prefixes of the name that are modules, where no history can tell.
    pub(crate) modules: Vec<String>,
}

impl Fix {
    /// Whether the fix may be applied, and is not only shown.
    pub(crate) fn is_applied(&self) -> bool {
        self.offer.applicability > Applicability::Display
    }
}

impl Offer {
    pub(crate) fn safe(title: String) -> Self {
        Self { title, applicability: Applicability::Safe, note: None, rule_id: None }
    }

    /// Lowers the grade to `applicability`, with this note. An offer that is already as low keeps
    /// its own note.
    pub(crate) fn limited(self, applicability: Applicability, note: impl Into<String>) -> Self {
        if applicability >= self.applicability {
            return self;
        }
        Self { applicability, note: Some(note.into()), ..self }
    }

    /// Makes a safe offer unsafe if there is a doubt, which becomes its note.
    pub(crate) fn doubted(self, doubt: Option<impl Into<String>>) -> Self {
        match doubt {
            Some(note) => self.limited(Applicability::Unsafe, note),
            None => self,
        }
    }

    /// Makes the offer one that is only shown, because the project lacks a package.
    pub(crate) fn needing(self, package: &str) -> Self {
        let note = format!("It needs {package}; add that to the project's dependencies first.");
        self.limited(Applicability::Display, note)
    }

    /// Combines two offers that are applied together. The lower grade wins.
    pub(crate) fn and(self, other: &Self) -> Self {
        let rule_id = self.rule_id.clone().or(other.rule_id.clone());
        Self {
            rule_id,
            ..self.limited(other.applicability, other.note.clone().unwrap_or_default())
        }
    }

    /// Combines this offer with others that fix its result. The rule's id stays this one's.
    pub(crate) fn followed_by<'o>(
        self,
        title: String,
        others: impl Iterator<Item = &'o Self>,
    ) -> Self {
        Self { title, rule_id: self.rule_id.clone(), ..others.fold(self, Self::and) }
    }

    /// The title, and the note if there is one.
    pub(crate) fn summary(&self) -> String {
        match &self.note {
            Some(note) if *note != self.title => format!("{}. {note}", self.title),
            _ => self.title.clone(),
        }
    }
}

impl Rewrite {
    /// A rewrite that is only shown, and has no edits.
    pub(crate) fn advice(offer: Offer, note: &str) -> Self {
        Self { offer: offer.limited(Applicability::Display, note), edits: Vec::new() }
    }
}

/// Turns rewrites into fixes. It drops those whose edits overlap, and those that repeat an earlier
/// patch.
pub(super) fn into_fixes(
    source: &str,
    rewrites: impl IntoIterator<Item = Rewrite>,
) -> Vec<Rc<Fix>> {
    let mut fixes: Vec<Rc<Fix>> = Vec::new();
    for Rewrite { offer, edits } in rewrites {
        let Some(patch) = Patch::new(edits) else { continue };
        let patch = spaced(source, patch);
        if fixes.iter().all(|fix| fix.patch != patch) {
            fixes.push(Rc::new(Fix { offer, patch }));
        }
    }
    fixes
}
