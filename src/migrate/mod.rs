//! From findings to edits.
//!
//! `candidates` proposes rewrites for a finding, from rules and from the history. `trials` tries
//! them on copies of the file, and keeps only those after which the checker finds nothing new.
//! `engine` is the way in.

mod argument;
mod blame;
mod calls;
mod candidates;
mod chains;
mod changes;
mod draft;
mod engine;
mod grading;
mod history;
mod ignore;
mod import_edits;
mod import_fixes;
mod jobs;
mod layout;
mod leftovers;
mod mentions;
mod names;
mod origin;
mod others;
mod passing;
mod replacements;
mod rules;
mod searches;
mod shadowing;
mod site;
mod spelling;
mod survey;
mod template;
mod text;
mod tidying;
mod trace;
mod trials;

pub(crate) use draft::Draft;
pub(crate) use engine::{Fixed, Fixer, Remedies};
pub(crate) use ignore::ignore_on_its_line;
pub(crate) use origin::Origin;
pub(crate) use others::{MentionCache, OtherFiles};
pub(crate) use replacements::check_file;

pub(crate) use crate::patterns::Applicability;
use crate::source::Patch;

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
    /// When the result differs, or why the fix is only shown.
    pub(crate) note: Option<String>,
    /// The rewrite rule behind it; `None` if it comes from the history.
    pub(crate) rule_id: Option<String>,
}

impl Fix {
    /// Whether it is more than shown.
    fn is_applied(&self) -> bool {
        self.offer.applicability > Applicability::Display
    }
}

impl Offer {
    fn safe(title: String) -> Self {
        Self { title, applicability: Applicability::Safe, note: None, rule_id: None }
    }

    /// The same offer, trusted no further than this, for the given reason.
    fn limited(self, applicability: Applicability, note: impl Into<String>) -> Self {
        match applicability < self.applicability {
            true => Self { applicability, note: Some(note.into()), ..self },
            false => self,
        }
    }

    /// The same offer, but not safe if there is a reason for doubt.
    fn doubted(self, doubt: Option<impl Into<String>>) -> Self {
        match doubt {
            Some(note) => self.limited(Applicability::Unsafe, note),
            None => self,
        }
    }

    fn needing(self, package: &str) -> Self {
        let note = format!("It needs {package}; add that to the project's dependencies first.");
        self.limited(Applicability::Display, note)
    }

    /// An offer to do this and the other at once.
    fn and(self, other: &Self) -> Self {
        let rule_id = self.rule_id.clone().or(other.rule_id.clone());
        Self {
            rule_id,
            ..self.limited(other.applicability, other.note.clone().unwrap_or_default())
        }
    }

    /// An offer to do this, and then the others to its result. It stays this one's rule.
    fn followed_by<'o>(self, title: String, others: impl Iterator<Item = &'o Self>) -> Self {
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
