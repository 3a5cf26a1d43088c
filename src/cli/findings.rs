//! The forms in which a finding is printed.

mod github;

mod paths;
mod sarif;
mod statistics;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(super) use github::github;

pub(super) use paths::portable_path;
pub(super) use sarif::sarif;
pub(super) use statistics::Statistics;

use super::output::{one_line, without_commands};
use super::project::WorkingFolder;
use crate::check::Severity;
use crate::source::{Columns, Place, is_control};
use crate::workspace::Diagnostic;

pub(super) fn concise(here: &WorkingFolder, diagnostic: &Diagnostic) -> String {
    let Diagnostic { place, severity, rule, message, .. } = diagnostic;
    let column = place.location(Columns::Characters).start.column + 1;
    let line = format!("{}:{column}: {}[{rule}] {message}", here.show_line(place), severity.name());
    without_commands(&one_line(&line)) + "\n"
}

pub(super) fn full(here: &WorkingFolder, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
    };
    let excerpt = |place: &Place, kind: AnnotationKind, label: Option<&'static str>| {
        let (lines, span) = place.excerpt();
        Snippet::source(lines.to_owned())
            .line_start(place.line() as usize)
            .path(here.show_file(place))
            .annotation(kind.span(span).label(label))
    };
    let pin =
        diagnostic.pin.iter().map(|pin| excerpt(pin, AnnotationKind::Context, Some("the pin")));
    let dependency = diagnostic.dependency.as_deref();
    let links = dependency.into_iter().flat_map(|one| {
        let pin = one.pin.iter().filter(|pin| pin.key() != diagnostic.place.key());
        pin.map(|pin| (pin, "the pin of the dependency"))
            .chain(one.code.iter().map(|code| (code, "fails here")))
    });
    let links = links.map(|(place, label)| excerpt(place, AnnotationKind::Context, Some(label)));
    let mut footer = Vec::new();
    if let Some(one) = dependency {
        if one.code.is_none() {
            footer.push(Level::NOTE.message(one_line(&format!("it fails at {}", one.location()))));
        }
        let notes = one.fixes.iter().filter_map(|fix| fix.note.as_deref());
        footer.extend(notes.map(|note| Level::HELP.message(one_line(note))));
    }
    let group = (level.primary_title(one_line(&diagnostic.message)).id(diagnostic.rule.name()))
        .element(excerpt(&diagnostic.place, AnnotationKind::Primary, None))
        .elements(pin)
        .elements(links)
        .elements(footer);
    // The renderer replaces only some control characters, and adds escapes of its own for colour.
    let is_left = |character| is_control(character) && !['\n', '\x1b'].contains(&character);
    without_commands(&Renderer::styled().render(&[group]).replace(is_left, "\u{fffd}")) + "\n\n"
}
