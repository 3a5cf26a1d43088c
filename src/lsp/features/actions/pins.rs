//! The code actions that move a pin.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::timeout;
use tower_lsp_server::gen_lsp_types::{self as lsp, CodeAction};
use tower_lsp_server::jsonrpc::Result;

use super::request::{ActionRequest, quick_fix, running};
use crate::check::Rule;
use crate::lsp::features::buttons;
use crate::lsp::present::markdown::new_findings;
use crate::lsp::present::{edits, summaries};
use crate::lsp::threads::task::{BackgroundTask, ShowProgress};
use crate::pins::Requirement;
use crate::source::{Patch, Place};
use crate::workspace::insight::{Narrowing, ReleaseChange};
use crate::workspace::migration::{Migration, Remedied};
use crate::workspace::{Diagnostic, PinFix};

/// A selection may hold findings for many releases, and each count is a check of the project.
const MAX_RELEASES: usize = 3;
/// How long the actions wait for a count over the whole project. After that, only this file is
/// counted.
const COUNT_TIMEOUT: Duration = Duration::from_secs(2);
const COUNT_TIMEOUT_WHILE_TYPING: Duration = Duration::from_millis(500);

/// The actions on a pin's line. They repeat its code lenses, which some editors do not show.
pub(crate) async fn on_pin(
    request: &ActionRequest<'_>,
    range: lsp::Range,
) -> Result<Vec<CodeAction>> {
    let Some(selected) = request.place(range) else { return Ok(Vec::new()) };
    let pins = request.now.query(&request.anchor, |all, anchor| all.pins_in(anchor)).await?;
    let is_here = |place: &Place| {
        place.line() == selected.line()
            && place
                .document
                .cell_at(place.range.start())
                .contains_inclusive(selected.range.start())
    };
    let here = Vec::from_iter(pins.iter().filter(|pin| pin.place.as_ref().is_some_and(is_here)));
    let mut actions = Vec::new();
    for change in here.iter().filter_map(|pin| pin.upgrade()) {
        let title = format!("List what {} {} would break", change.library, change.release);
        actions.push(running(buttons::impact(title, &request.uri, &change), None));
        actions.push(migration(request, &change, None));
    }
    let is_named = |moved: &Requirement| here.iter().any(|pin| pin.name == moved.name);
    if let Some(last) = request.now.applied.iter().rfind(|one| one.pins.iter().any(is_named)) {
        actions.push(running(buttons::undo(last), None));
    }
    if here.iter().any(|pin| request.now.left.is_about(&pin.name)) {
        actions.push(running(buttons::dismiss(), None));
    }
    Ok(actions)
}

pub(crate) async fn for_findings(
    request: &ActionRequest<'_>,
    found: &[(&lsp::Diagnostic, Remedied)],
) -> Result<Vec<CodeAction>> {
    let (mut actions, mut done) = (Vec::new(), Vec::new());
    for (mark, Remedied { diagnostic, working_release, .. }) in found {
        let fixes = diagnostic.dependency.iter().flat_map(|one| &one.fixes);
        actions.extend(fixes.filter_map(|fix| way_out(request, mark, fix)));
        let wanted = diagnostic.library.clone().zip(working_release.clone());
        let (Some((library, release)), Some(_)) = (wanted, &diagnostic.pin) else {
            continue;
        };
        let change = ReleaseChange { library, release };
        if done.contains(&change) || done.len() >= MAX_RELEASES {
            continue;
        }
        if diagnostic.rule == Rule::OutsideRange {
            actions.extend(narrow(request, mark, diagnostic, &change).await?);
        } else {
            actions.extend(change_pin(request, mark, &change).await?);
            actions.push(migration(request, &change, Some(mark)));
        }
        done.push(change);
    }
    Ok(actions)
}

fn way_out(request: &ActionRequest, mark: &lsp::Diagnostic, fix: &PinFix) -> Option<CodeAction> {
    let mut by_file = BTreeMap::<_, (_, Vec<_>)>::new();
    for (pin, edit) in &fix.edits {
        by_file.entry(pin.path()).or_insert((&pin.document, Vec::new())).1.push(edit.clone());
    }
    let patches = by_file.into_values().map(|(file, edits)| Some((file, Patch::new(edits)?)));
    let patches: Vec<_> = patches.collect::<Option<_>>()?;
    let changes = patches.iter().map(|(file, patch)| (*file, patch));
    let edit = if patches.is_empty() { None } else { edits::workspace_edit(request.now, changes) };
    let reason = fix.note.as_deref().unwrap_or("Change the pin by hand");
    request.with_edit(quick_fix(fix.title.clone(), Some(mark)), edit, reason)
}

async fn change_pin(
    request: &ActionRequest<'_>,
    mark: &lsp::Diagnostic,
    change: &ReleaseChange,
) -> Result<Option<CodeAction>> {
    let ActionRequest { now, anchor, is_automatic, .. } = request;
    let Some((wanted, document)) = change.requirement().zip(anchor.code.clone()) else {
        return Ok(None);
    };
    let time_limit = if *is_automatic { COUNT_TIMEOUT_WHILE_TYPING } else { COUNT_TIMEOUT };
    let count = match timeout(time_limit, now.cached_impacts(anchor, vec![change.clone()])).await {
        Ok(Ok(impacts)) => summaries::count(&impacts[0]),
        _ => {
            let (workspace, wanted) = (now.fork(anchor).await?, wanted.clone());
            let work = move |_: &BackgroundTask| workspace.impact_on(&document, wanted);
            let findings = now.server.tasks.run("", ShowProgress::Never, work).await?;
            format!("{} in this file", new_findings(&findings))
        }
    };
    repin(request, mark, format!("Change the pin to {wanted} ({count})"), wanted).await
}

async fn narrow(
    request: &ActionRequest<'_>,
    mark: &lsp::Diagnostic,
    diagnostic: &Diagnostic,
    change: &ReleaseChange,
) -> Result<Option<CodeAction>> {
    let (workspace, place, own) =
        (request.now.fork(&request.anchor).await?, diagnostic.place.clone(), change.clone());
    let work = move |_: &BackgroundTask| workspace.narrowing(&place, &own);
    let (title, wanted) = match request.now.server.tasks.run("", ShowProgress::Never, work).await? {
        Some(Narrowing::Floor(pin)) => (format!("Raise the floor to {pin}"), pin),
        Some(Narrowing::Ceiling(pin)) => (format!("Lower the ceiling to {pin}"), pin),
        None => return Ok(None),
    };
    repin(request, mark, title, wanted).await
}

async fn repin(
    request: &ActionRequest<'_>,
    mark: &lsp::Diagnostic,
    title: String,
    wanted: Requirement,
) -> Result<Option<CodeAction>> {
    let moved = request
        .now
        .query(&request.anchor, move |all, at| Migration::of_pin(&[all.scope_of(at)], &wanted));
    let moved = moved.await?;
    // Editing only some of the lines would leave pins that contradict each other.
    let edit = if moved.notes.is_empty() { edits::of_migration(request.now, &moved) } else { None };
    Ok(request.with_edit(quick_fix(title, Some(mark)), edit, &moved.notes.join("; ")))
}

fn migration(
    request: &ActionRequest,
    change: &ReleaseChange,
    mark: Option<&lsp::Diagnostic>,
) -> CodeAction {
    let title = format!("Migrate the project to {} {}", change.library, change.release);
    running(buttons::migration(title, &request.uri, change), mark)
}
