//! Heuristics for values that depend on versions, though they can't be computed.
//!
//! Taint normally comes from what a value is made of. For a name that another package computes, its
//! spelling is the only evidence.

use crate::lifecycle::{Literal, stdlib};
use crate::resolve::infer::taint::Taint;
use crate::resolve::infer::value::Value;
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, Summary, Term, TermId};
use crate::resolve::{Evaluator, idioms};

impl Evaluator<'_> {
    /// Whether the name of another package's flag or function says that it tests a version.
    pub(super) fn is_version_flag(&self, name: &str) -> bool {
        if idioms::is_about_versions(name) {
            return true;
        }
        // A number only means a version next to a library's name: `IS_NUMPY_2` counts, and
        // `USE_FP16` doesn't.
        let name = name.to_ascii_lowercase();
        let mut words =
            name.split('_').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
        (name.contains(|c: char| c.is_ascii_digit()) || name.contains("version"))
            && words.any(|word| {
                matches!(word, "py" | "python")
                    || word.len() > 1
                        && !stdlib::is_module(word)
                        && self.world.context.library_named(word).is_some()
            })
    }

    /// The library that a call such as `has("numpy", "2.0")` or `has("numpy>=2")` asks about.
    pub(super) fn required_library(
        &self,
        summary: &Summary,
        written: &[ArgumentTerm],
    ) -> Option<Taint> {
        let has_version = written.iter().any(|one| is_version_literal(summary, one.value));
        let library = written.iter().find_map(|one| {
            let text = summary.text_of(one.value)?;
            let name = idioms::required_name(text).or(has_version.then_some(text))?;
            if stdlib::is_module(name) {
                return None;
            }
            let imported = || Some(self.world.context.library_named(name)?.id);
            self.world.context.distribution(name).or_else(imported)
        });
        library.map(Taint::Library)
    }
}

/// The taint of an argument that is itself a version or a part of one, and not some message that
/// has one in it.
pub(super) fn version_taint(value: &Value) -> Option<Taint> {
    match value {
        Value::Version(_, taint) | Value::Constant(_, Some(taint)) => Some(taint.clone()),
        _ => None,
    }
}

/// Whether a value is the outcome of a test of versions or features.
pub(super) fn is_outcome(value: &Value) -> bool {
    matches!(value, Value::Constant(Literal::Bool(_), Some(_)))
}

/// Whether the code is like `Version("2.0")`. What it is compared with is a version too.
pub(in crate::resolve) fn is_parsed_version(summary: &Summary, term: TermId) -> bool {
    let Term::Call { callee, arguments } = summary.underlying(term) else { return false };
    let (Term::Attribute { name, .. } | Term::Imported { name, .. }) = summary.underlying(*callee)
    else {
        return false;
    };
    // Dates are parsed by functions called `parse` too.
    let is_version = |text: &str| {
        idioms::spells_version(text) && (&**name != "parse" || text.len() < 3 || text.contains('.'))
    };
    idioms::parses_versions(name)
        && matches!(&arguments[..], [only] if summary.text_of(only.value).is_some_and(is_version))
}

/// A quick test of whether a call's arguments are worth evaluating for the versions in them.
pub(super) fn may_pass_version(summary: &Summary, written: &[ArgumentTerm]) -> bool {
    written
        .iter()
        .any(|one| one.kind != ArgumentKind::DoubleStar && names_version(summary, one.value, 4))
}

fn names_version(summary: &Summary, term: TermId, depth: usize) -> bool {
    let inside = |term: TermId| depth > 0 && names_version(summary, term, depth - 1);
    let is_version = |name: &str| name.to_ascii_lowercase().contains("version");
    match summary.underlying(term) {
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

/// Whether a term is a literal such as `"2.0"`, `">=2"` or `(2, 0)`.
fn is_version_literal(summary: &Summary, term: TermId) -> bool {
    let is_number = |&item: &TermId| matches!(summary.term(item), Term::Constant(Literal::Int(_)));
    match summary.underlying(term) {
        Term::Constant(Literal::Str(text)) => {
            idioms::spells_version(text) && text.parse::<u64>().is_err()
        }
        Term::Tuple(items) => !items.is_empty() && items.iter().all(is_number),
        _ => false,
    }
}
