//! Values that depend on versions, though we can't compute them.
//!
//! A guard comes from what its value is made of. Only for a name that another package computes is its
//! spelling all that we have.

use super::Evaluator;
use super::value::{Subject, Value};
use crate::lifecycle::Literal;
use crate::resolve::idioms;
use crate::resolve::summary::{Argument, ArgumentKind, Summary, Term, TermId};

impl Evaluator<'_> {
    /// Whether the name of another package's flag or function says that it tests a version.
    pub(super) fn is_version_flag(&self, name: &str) -> bool {
        if idioms::is_about_versions(name) {
            return true;
        }
        // A number makes a version only of a library: `IS_NUMPY_2`, but not `USE_FP16`.
        let name = name.to_ascii_lowercase();
        let mut words =
            name.split('_').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
        (name.contains(|c: char| c.is_ascii_digit()) || name.contains("version"))
            && words.any(|word| {
                matches!(word, "py" | "python")
                    || word.len() > 1 && self.world.context.library_named(word).is_some()
            })
    }

    /// The library that a call such as `has("numpy", "2.0")` or `has("numpy>=2")` asks about.
    pub(super) fn required_library(
        &self,
        summary: &Summary,
        written: &[Argument],
    ) -> Option<Subject> {
        let has_version = written.iter().any(|one| is_version_literal(summary, one.value));
        let library = written.iter().find_map(|one| {
            let text = summary.text_of(one.value)?;
            let name = idioms::required_name(text).or(has_version.then_some(text))?;
            let imported = || Some(self.world.context.library_named(name)?.id);
            self.world.context.distribution(name).or_else(imported)
        });
        library.map(Subject::Library)
    }
}

/// The subject of a version that is an argument as it is, and not as part of some message.
pub(super) fn version_subject(value: &Value) -> Option<Subject> {
    match value {
        Value::Version(_, subject) | Value::Constant(_, Some(subject)) => Some(subject.clone()),
        _ => None,
    }
}

/// Whether it is the outcome of a test of versions or features.
pub(super) fn is_outcome(value: &Value) -> bool {
    matches!(value, Value::Constant(Literal::Bool(_), Some(_)))
}

/// Whether the code is like `Version("2.0")`. What it is compared with is a version too.
pub(super) fn is_parsed_version(summary: &Summary, term: TermId) -> bool {
    let Term::Call { callee, arguments } = summary.origin(term) else { return false };
    let (Term::Attribute { name, .. } | Term::Imported { name, .. }) = summary.origin(*callee)
    else {
        return false;
    };
    // A date is parsed by that name too.
    let is_version = |text: &str| {
        idioms::spells_version(text) && (&**name != "parse" || text.len() < 3 || text.contains('.'))
    };
    idioms::parses_versions(name)
        && matches!(&arguments[..], [only] if summary.text_of(only.value).is_some_and(is_version))
}

/// A quick test of whether a call's arguments are worth evaluating for the versions in them.
pub(super) fn may_pass_version(summary: &Summary, written: &[Argument]) -> bool {
    written
        .iter()
        .any(|one| one.kind != ArgumentKind::DoubleStar && names_version(summary, one.value, 4))
}

fn names_version(summary: &Summary, term: TermId, depth: usize) -> bool {
    let inside = |term: TermId| depth > 0 && names_version(summary, term, depth - 1);
    let is_version = |name: &str| name.to_ascii_lowercase().contains("version");
    match summary.origin(term) {
        Term::Attribute { object, name } => is_version(name) || inside(*object),
        Term::Imported { name, .. } | Term::Starred { name, .. } => is_version(name),
        Term::Call { callee, arguments } => {
            inside(*callee) || arguments.iter().any(|one| inside(one.value))
        }
        Term::Compare { left, right, .. } => inside(*left) || inside(*right),
        Term::Subscript { object, .. } => inside(*object),
        _ => false,
    }
}

/// `"2.0"`, `">=2"` or `(2, 0)`.
fn is_version_literal(summary: &Summary, term: TermId) -> bool {
    let is_number = |&item: &TermId| matches!(summary.term(item), Term::Constant(Literal::Int(_)));
    match summary.origin(term) {
        Term::Constant(Literal::Str(text)) => {
            idioms::spells_version(text) && text.parse::<u64>().is_err()
        }
        Term::Tuple(items) => !items.is_empty() && items.iter().all(is_number),
        _ => false,
    }
}
