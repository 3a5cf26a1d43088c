//! A name's timeline in Markdown.

use pep440_rs::Version;

use super::markdown::{code, plain, python_block, shortened};
use crate::workspace::insight::Described;
use crate::workspace::{Span, Timeline};

/// A longer signature is wrapped, since editors do not wrap code.
const SIGNATURE_WIDTH: usize = 72;
/// A hover lists no more changes than this, and no more parameters for each.
const BRIEF_ITEMS: usize = 5;
/// A hover lists no more runs of releases than this.
const BRIEF_RUNS: usize = 8;

/// The whole history, as a document.
pub(crate) fn full(timeline: &Timeline) -> String {
    format!("# {}\n\n{}\n", code(&timeline.name), page(timeline, usize::MAX))
}

/// The short form for a hover. `None` for a keyword that no known release lists.
pub(crate) fn brief(Described { timeline, keyword, .. }: &Described) -> Option<String> {
    let Some(keyword) = keyword else { return Some(page(timeline, BRIEF_ITEMS)) };
    let (_, spans) = timeline.parameters.iter().find(|(name, _)| name == keyword)?;
    Some(releases(&format!("{}({keyword}=)", timeline.name), timeline, spans, BRIEF_RUNS))
}

/// Renders a timeline. Its releases come first, since a signature may fill the whole hover.
fn page(timeline: &Timeline, limit: usize) -> String {
    let mut parts =
        vec![releases(&timeline.name, timeline, &timeline.spans, limit.max(BRIEF_RUNS))];
    if let Some((release, parameters)) = &timeline.signature {
        parts.push(python_block(&signature(&timeline.name, release, parameters)));
    }
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for (name, spans) in &timeline.parameters {
        let story = shortened(changes(spans), limit).join("; ");
        match groups.iter_mut().find(|(other, _)| *other == story) {
            Some((_, names)) => names.push(code(name)),
            None if story.is_empty() => {}
            None => groups.push((story, vec![code(name)])),
        }
    }
    groups.sort_by_key(|(story, _)| !story.contains("removed") && !story.contains("deprecated"));
    let line = |(story, names): (String, Vec<String>)| {
        format!("{}: {story}", shortened(names, limit).join(", "))
    };
    let lines = shortened(groups.into_iter().map(line).collect(), limit);
    if !lines.is_empty() {
        parts.push(format!("Parameters that changed:\n\n- {}", lines.join("\n- ")));
    }
    parts.join("\n\n")
}

fn signature(name: &str, release: &Version, parameters: &[String]) -> String {
    let line = format!("{name}({})", parameters.join(", "));
    if line.len() <= SIGNATURE_WIDTH {
        return format!("{line}  # in {release}");
    }
    let mut lines = vec![String::new()];
    for parameter in parameters {
        match lines.last_mut().filter(|line| line.len() + parameter.len() < SIGNATURE_WIDTH) {
            Some(line) => *line += &format!(" {parameter},"),
            None => lines.push(format!(" {parameter},")),
        }
    }
    format!("{name}(  # in {release}\n   {}\n)", lines.join("\n   "))
}

/// The name's state in the pinned release, and then in the `limit` spans around it.
fn releases(name: &str, timeline: &Timeline, spans: &[Span], limit: usize) -> String {
    let (name, library) = (code(name), plain(&timeline.library));
    let pinned = spans.iter().position(|span| timeline.has_pin(span));
    let head = match &timeline.choice {
        Some(choice) => {
            let state = pinned.map_or("not known", |at| state(spans, at));
            format!("{name} with {library} {} ({}): **{state}**", choice.release(), choice.reason)
        }
        None => format!("{name} ({library} is not pinned here)"),
    };
    let row = |(at, span): (usize, &Span)| {
        let releases = match span.first == span.last {
            true => span.first.to_string(),
            false => format!("{} to {}", span.first, span.last),
        };
        let mut words = vec![state(spans, at).to_owned()];
        if at > 0 && spans[at - 1].state.name == "absent" && span.state.name == "present" {
            words[0] += &format!(" (added in {})", span.first);
        }
        words.extend(span.state.details.iter().map(|detail| (*detail).to_owned()));
        words.extend(span.state.replacement.iter().map(|other| format!("use {}", code(other))));
        let mark = if pinned == Some(at) { " ← this project" } else { "" };
        format!("- {releases}: {}{mark}", words.join(", "))
    };
    let last_start = spans.len().saturating_sub(limit);
    let start = pinned.map_or(last_start, |at| at.saturating_sub(limit / 2).min(last_start));
    let mut rows = Vec::from_iter((start > 0).then(|| format!("- {start} earlier")));
    rows.extend(spans.iter().enumerate().skip(start).take(limit).map(row));
    rows.extend((start < last_start).then(|| format!("- {} later", last_start - start)));
    format!("{head}\n\n{}", rows.join("\n"))
}

fn state(spans: &[Span], at: usize) -> &'static str {
    let existed = spans[..at].iter().any(|span| !matches!(span.state.name, "absent" | "unknown"));
    match spans[at].state.name {
        "present" => "available",
        "deprecated" => "deprecated",
        "raises" => "raises an error",
        "uncertain" => "only in some installations",
        "absent" if existed => "removed",
        "absent" => "not yet added",
        _ => "not known",
    }
}

/// What happened to a parameter, as in "deprecated in 1.4.0".
fn changes(spans: &[Span]) -> Vec<String> {
    let change = |at: usize| {
        let (before, now) = (&spans[at - 1].state, &spans[at].state);
        let what = match (before.name, now.name) {
            ("unknown", _) | (_, "unknown") => return None,
            ("absent", "present") => "added".to_owned(),
            (old, new) if old != new => state(spans, at).to_owned(),
            _ => {
                let new = now.details.iter().filter(|detail| !before.details.contains(detail));
                Some(new.copied().collect::<Vec<_>>().join(", ")).filter(|new| !new.is_empty())?
            }
        };
        Some(format!("{what} in {}", spans[at].first))
    };
    (1..spans.len()).filter_map(change).collect()
}
