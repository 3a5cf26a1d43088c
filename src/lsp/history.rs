//! A name's timeline in Markdown, and the command that gives it.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{Position, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::convert::failure;
use super::markdown::{code, plain, python_block};
use super::snapshot::Snapshot;
use crate::workspace::insight::Described;
use crate::workspace::{Options, Span, Timeline, Workspace};

/// A longer signature is wrapped, since editors do not wrap code.
const SIGNATURE_WIDTH: usize = 72;
/// A hover lists no more changed parameters than this.
const BRIEF_PARAMETERS: usize = 4;

#[derive(Deserialize)]
pub(super) struct Arguments {
    uri: Option<Uri>,
    name: Option<String>,
    position: Option<Position>,
}

pub(super) async fn run(
    now: &Snapshot,
    Arguments { uri, name, position }: Arguments,
) -> Result<Value> {
    let timeline = match (name, &uri, position) {
        (Some(name), ..) => Some(by_name(now, uri.as_ref(), name.trim().to_owned()).await?),
        (_, Some(uri), Some(at)) => describe(now, uri, at).await?.map(|found| found.timeline),
        _ => return Err(failure("Give a dotted name, such as `package.Class.method`.")),
    };
    Ok(json!(timeline.map(|timeline| {
        let page = format!("# {}\n\n{}\n", code(&timeline.name), page(&timeline, usize::MAX));
        json!({"name": timeline.name, "markdown": page})
    })))
}

pub(super) async fn describe(now: &Snapshot, uri: &Uri, at: Position) -> Result<Option<Described>> {
    let anchor = now.anchor(Some(uri))?;
    match now.open.locate(uri, at).filter(|_| anchor.code.is_some()) {
        Some((document, at)) => now.query(&anchor, move |all, _| all.describe(&document, at)).await,
        None => Ok(None),
    }
}

/// A library that the project does not pin has a history all the same.
async fn by_name(now: &Snapshot, uri: Option<&Uri>, name: String) -> Result<Timeline> {
    let anchor = now.anchor(uri)?;
    let look_up = move |workspace: &Workspace, anchor: &_| {
        workspace.scope_of(anchor).timeline(&name).or_else(|_| {
            let options =
                Options { assumes_any_release: true, never_waits: true, ..Options::default() };
            Workspace::new(options).scope_of(anchor).timeline(&name)
        })
    };
    now.query(&anchor, look_up).await?.map_err(failure)
}

/// `None` for a keyword that no known release lists.
pub(super) fn brief(Described { timeline, keyword, .. }: &Described) -> Option<String> {
    let Some(keyword) = keyword else { return Some(page(timeline, BRIEF_PARAMETERS)) };
    let (_, spans) = timeline.parameters.iter().find(|(name, _)| name == keyword)?;
    let head = python_block(&format!("{}({keyword}=...)", timeline.name));
    Some(format!("{head}\n\n{}", releases(timeline, spans)))
}

fn page(timeline: &Timeline, parameter_limit: usize) -> String {
    let mut parts = vec![python_block(&signature(timeline)), releases(timeline, &timeline.spans)];
    let mut changed: Vec<_> = (timeline.parameters.iter())
        .map(|(name, spans)| (name, changes(spans)))
        .filter(|(_, changes)| !changes.is_empty())
        .map(|(name, changes)| format!("- {}: {}", code(name), changes.join("; ")))
        .collect();
    if changed.len() > parameter_limit {
        let more = changed.split_off(parameter_limit - 1).len();
        changed.push(format!("- and {more} more"));
    }
    if !changed.is_empty() {
        parts.push(format!("Parameters that changed:\n\n{}", changed.join("\n")));
    }
    parts.join("\n\n")
}

fn signature(Timeline { name, signature, .. }: &Timeline) -> String {
    let Some((release, parameters)) = signature else { return name.clone() };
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

/// What the pinned release has, and then each run of releases.
fn releases(timeline: &Timeline, spans: &[Span]) -> String {
    let library = plain(&timeline.library);
    let pinned = spans.iter().position(|span| timeline.has_pin(span));
    let head = match (&timeline.choice, pinned) {
        (Some(choice), Some(at)) => {
            format!("**{}** in {library} {} ({})", state(spans, at), choice.version, choice.reason)
        }
        (Some(choice), None) => {
            format!("**Not known** in {library} {} ({})", choice.version, choice.reason)
        }
        (None, _) => format!("{library} is not pinned here"),
    };
    let row = |(at, span): (usize, &Span)| {
        let releases = match span.first == span.last {
            true => span.first.to_string(),
            false => format!("{} to {}", span.first, span.last),
        };
        let mut words = vec![state(spans, at).to_lowercase()];
        words.extend(span.state.details.iter().map(|detail| (*detail).to_owned()));
        words.extend(span.state.replacement.iter().map(|other| format!("use {}", code(other))));
        let mark = if pinned == Some(at) { " ← this project" } else { "" };
        format!("- {releases}: {}{mark}", words.join(", "))
    };
    format!("{head}\n\n{}", spans.iter().enumerate().map(row).collect::<Vec<_>>().join("\n"))
}

fn state(spans: &[Span], at: usize) -> &'static str {
    let existed = spans[..at].iter().any(|span| !matches!(span.state.name, "absent" | "unknown"));
    match spans[at].state.name {
        "present" => "Available",
        "deprecated" => "Deprecated",
        "raises" => "Raises an error",
        "uncertain" => "Only in some installations",
        "absent" if existed => "Removed",
        "absent" => "Not yet added",
        _ => "Not known",
    }
}

/// What happened to a parameter, as in "deprecated in 1.4.0".
fn changes(spans: &[Span]) -> Vec<String> {
    let change = |at: usize| {
        let (before, now) = (&spans[at - 1].state, &spans[at].state);
        let what = match (before.name, now.name) {
            ("unknown", _) | (_, "unknown") => return None,
            ("absent", "present") => "added".to_owned(),
            (old, new) if old != new => state(spans, at).to_lowercase(),
            _ => {
                let new = now.details.iter().filter(|detail| !before.details.contains(detail));
                Some(new.copied().collect::<Vec<_>>().join(", ")).filter(|new| !new.is_empty())?
            }
        };
        Some(format!("{what} in {}", spans[at].first))
    };
    (1..spans.len()).filter_map(change).collect()
}
