//! Code actions: rewrites, changes to a pin, suppressions and commands.

mod pins;
mod request;

use std::sync::Arc;

use text_size::TextRange;
use tower_lsp_server::gen_lsp_types::{self as lsp, CodeAction};
use tower_lsp_server::jsonrpc::Result;

use self::request::{ActionRequest, quick_fix, running};
use super::buttons;
use crate::check::Rule;
use crate::lsp::names::{FIX_ALL, FIX_NOTEBOOK, QUICK_FIX};
use crate::lsp::present::{diagnostics, edits};
use crate::lsp::request::context::RequestContext;
use crate::lsp::threads::task::{BackgroundTask, ShowProgress};
use crate::migrate::{Applicability, Fix, ignore_on_its_line};
use crate::mine::SyncRequest;
use crate::source::{Document, Patch};
use crate::workspace;

use crate::workspace::migration::Remedied;

pub(crate) async fn at(
    now: &RequestContext,
    params: lsp::CodeActionParams,
) -> Result<Vec<CodeAction>> {
    let (uri, context) = (params.text_document.uri, params.context);
    let all = now.server.diagnostics(uri.clone(), false).await?;
    let Ok(anchor) = now.anchor(Some(&uri)) else { return Ok(Vec::new()) };
    let is_automatic = context.trigger_kind == Some(lsp::CodeActionTriggerKind::Automatic);
    let request = ActionRequest { now, uri, anchor, is_automatic };
    let only = context.only.unwrap_or_default();
    // Kinds form a hierarchy, so `source` asks for `source.fixAll` too.
    let is_named = |kind: &str| {
        only.iter().any(|named| format!("{kind}.").starts_with(&format!("{}.", named.as_str())))
    };
    let mut actions = Vec::new();
    if only.is_empty() || is_named(QUICK_FIX) {
        actions = request.quick_fixes(&nearest(&all, params.range)).await?;
        actions.extend(pins::on_pin(&request, params.range).await?);
    }
    if is_named(FIX_NOTEBOOK) {
        actions.extend(request.fix_all(FIX_NOTEBOOK).await?);
    } else if is_named(FIX_ALL) || (only.is_empty() && !is_automatic && !all.is_empty()) {
        actions.extend(request.fix_all(FIX_ALL).await?);
    }
    Ok(actions)
}

/// The diagnostics that a range touches. If there are none, the diagnostics on its lines.
fn nearest(all: &[lsp::Diagnostic], range: lsp::Range) -> Vec<&lsp::Diagnostic> {
    let touching = |key: fn(lsp::Position) -> (u32, u32)| {
        let touches = |one: &&lsp::Diagnostic| {
            key(one.range.start) <= key(range.end) && key(range.start) <= key(one.range.end)
        };
        Vec::from_iter(all.iter().filter(touches))
    };
    let exact = touching(|at| (at.line, at.character));
    if exact.is_empty() { touching(|at| (at.line, 0)) } else { exact }
}

/// The quick fix for a `no-data` diagnostic, which carries what to sync as its data.
fn sync_action(uri: &lsp::Uri, diagnostic: &lsp::Diagnostic) -> Option<CodeAction> {
    let request: SyncRequest = serde_json::from_value(diagnostic.data.clone()?).ok()?;
    Some(CodeAction {
        is_preferred: Some(true),
        ..running(buttons::sync(uri, &request), Some(diagnostic))
    })
}

/// Whether this is the `no-data` on an import, which is ignored only on the pin.
fn repeats_its_pin(mark: &lsp::Diagnostic) -> bool {
    mark.related_information.is_some()
        && mark.code == Some(lsp::Code::String(Rule::NoData.name().to_owned()))
}

impl ActionRequest<'_> {
    async fn quick_fixes(&self, marks: &[&lsp::Diagnostic]) -> Result<Vec<CodeAction>> {
        let mut actions =
            Vec::from_iter(marks.iter().filter_map(|mark| sync_action(&self.uri, mark)));
        let remedied = self.remedied(marks).await?;
        for (mark, Remedied { diagnostic, fixes, .. }) in &remedied {
            let best = preferred(fixes);
            let rewrite =
                |(at, fix)| self.rewrite(mark, &diagnostic.place.document, fix, Some(at) == best);
            actions.extend(fixes.iter().enumerate().filter_map(rewrite));
        }
        actions.extend(pins::for_findings(self, &remedied).await?);
        let ignorable = marks.iter().filter(|mark| !repeats_its_pin(mark));
        for ignore in ignorable.filter_map(|mark| self.ignore(mark)) {
            if actions.iter().all(|other| other.edit != ignore.edit) {
                actions.push(ignore);
            }
        }
        Ok(actions)
    }

    async fn remedied<'m>(
        &self,
        marks: &[&'m lsp::Diagnostic],
    ) -> Result<Vec<(&'m lsp::Diagnostic, Remedied)>> {
        let ranges = marks.iter().filter_map(|mark| Some(self.place(mark.range)?.range));
        let Some((document, range)) = self.anchor.code.clone().zip(ranges.reduce(TextRange::cover))
        else {
            return Ok(Vec::new());
        };
        let workspace = self.now.fork(&self.anchor).await?;
        let left = self.now.left.clone();
        let work = move |_: &BackgroundTask| {
            left.remedies(&workspace, &document, range).unwrap_or_default()
        };
        let found = self.now.server.tasks.run("", ShowProgress::Never, work).await?;
        let with_mark = |one: Remedied| {
            let (_, own) = diagnostics::diagnostic(&self.now.open, one.diagnostic.clone())?;
            Some((
                *marks.iter().find(|mark| mark.range == own.range && mark.code == own.code)?,
                one,
            ))
        };
        Ok(found.into_iter().filter_map(with_mark).collect())
    }

    fn rewrite(
        &self,
        mark: &lsp::Diagnostic,
        document: &Arc<Document>,
        Fix { offer, patch }: &Fix,
        is_preferred: bool,
    ) -> Option<CodeAction> {
        // A menu has no room for the reason why a guess is only a guess.
        let is_guess = offer.applicability == Applicability::Display && !patch.is_empty();
        let title =
            if is_guess { format!("{} (check the result)", offer.title) } else { offer.summary() };
        let mut action = quick_fix(title, Some(mark));
        action.is_preferred = Some(is_preferred);
        self.with_edit(
            action,
            edits::workspace_edit(self.now, [(document, patch)]),
            "Change this by hand",
        )
    }

    fn ignore(&self, mark: &lsp::Diagnostic) -> Option<CodeAction> {
        let Some(lsp::Code::String(code)) = &mark.code else { return None };
        let rule: Rule = code.parse().ok()?;
        let is_code = self.anchor.code.is_some();
        // A tool writes a lock file, and some of them are JSON.
        let is_lock = self.anchor.path.file_name()?.to_string_lossy().contains("lock");
        let takes_comment = match rule {
            Rule::NoData => !is_code && !is_lock && !workspace::is_code(&self.anchor.path),
            Rule::InvalidPin | Rule::UnusedIgnore => false,
            _ => is_code,
        };
        if !takes_comment {
            return None;
        }
        let place = self.place(mark.range)?;
        let patch = Patch::new([ignore_on_its_line(&place, rule, is_code)?])?;
        let mut action = quick_fix(format!("Ignore `{rule}` on this line"), Some(mark));
        action.edit = Some(edits::workspace_edit(self.now, [(&place.document, &patch)])?);
        Some(action)
    }

    async fn fix_all(&self, kind: &'static str) -> Result<Option<CodeAction>> {
        let Some(document) = self.anchor.code.clone() else { return Ok(None) };
        let (workspace, own) = (self.now.fork(&self.anchor).await?, document.clone());
        let work = move |_: &BackgroundTask| {
            if workspace.is_foreign(own.path()) {
                return None;
            }
            workspace.fix_all(&own, Applicability::Safe).ok()
        };
        let fixed =
            self.now.server.tasks.run("", ShowProgress::Never, work).await?.unwrap_or_default();
        // On a save, an editor asks for each cell at once, and would apply the edit once for each.
        let first = fixed.patch.edits().first().map(|edit| document.place(edit.range));
        let first = first.and_then(|place| diagnostics::location(&self.now.open, &place));
        if kind == FIX_ALL && self.is_automatic && first.is_some_and(|at| at.uri != self.uri) {
            return Ok(None);
        }
        let edit = edits::workspace_edit(self.now, [(&document, &fixed.patch)]);
        Ok(edit.map(|edit| CodeAction {
            title: "Apply every safe versicode fix".to_owned(),
            kind: Some(kind.into()),
            edit: Some(edit),
            ..CodeAction::default()
        }))
    }
}

/// The index of the first safe fix, or else of an unsafe fix if it is the only one of its grade.
fn preferred(fixes: &[Fix]) -> Option<usize> {
    let grade =
        |at: usize| fixes.get(at).map_or(Applicability::Display, |fix| fix.offer.applicability);
    let safe = (0..fixes.len()).find(|&at| grade(at) == Applicability::Safe);
    safe.or((grade(0) > grade(1)).then_some(0))
}
