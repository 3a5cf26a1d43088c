//! Code actions: rewrites, changes to a pin, suppressions and commands.

use std::sync::Arc;

use serde_json::{Value, json};
use text_size::TextRange;
use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::snapshot::Snapshot;
use super::task::{self, Shown, Task};
use super::{convert, edits, pin_actions, sync};
use crate::check::Rule;
use crate::migrate::{Applicability, Fix, ignore_on_its_line};
use crate::source::{Document, Patch, Place};
use crate::workspace;
use crate::workspace::insight::Anchor;
use crate::workspace::migration::Remedied;

const QUICK_FIX: &str = "quickfix";
const FIX_ALL: &str = "source.fixAll.versicode";
const FIX_NOTEBOOK: &str = "notebook.source.fixAll.versicode";
pub(super) const KINDS: [&str; 3] = [QUICK_FIX, FIX_ALL, FIX_NOTEBOOK];

/// What a request for actions is about.
pub(super) struct Asked<'a> {
    pub(super) now: &'a Snapshot,
    pub(super) uri: Uri,
    pub(super) anchor: Anchor,
    /// The editor asked by itself, when the cursor moved or the file was saved.
    pub(super) is_automatic: bool,
}

pub(super) async fn at(now: &Snapshot, params: lsp::CodeActionParams) -> Result<Value> {
    let (uri, context) = (params.text_document.uri, json!(params.context));
    let all = now.editor.diagnostics(uri.clone(), false).await?;
    let Ok(anchor) = now.anchor(Some(&uri)) else { return Ok(json!([])) };
    let is_automatic = context["triggerKind"] == json!(lsp::CodeActionTriggerKind::Automatic);
    let asked = Asked { now, uri, anchor, is_automatic };
    let only = context["only"].as_array().filter(|only| !only.is_empty());
    let is_named = |kind: &str| {
        let mut named = only.into_iter().flatten().filter_map(Value::as_str);
        named.any(|named| format!("{kind}.").starts_with(&format!("{named}.")))
    };
    let mut actions = Vec::new();
    if only.is_none() || is_named(QUICK_FIX) {
        actions = asked.quick_fixes(&nearest(&all, params.range)).await?;
        actions.extend(pin_actions::on_pin(&asked, params.range).await?);
    }
    if is_named(FIX_NOTEBOOK) {
        actions.extend(asked.fix_all(FIX_NOTEBOOK).await?);
    } else if is_named(FIX_ALL) || (only.is_none() && !is_automatic && !all.is_empty()) {
        actions.extend(asked.fix_all(FIX_ALL).await?);
    }
    Ok(json!(actions))
}

/// The diagnostics that a range touches, or else those on its lines.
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

pub(super) fn quick_fix(title: String, diagnostic: Option<&lsp::Diagnostic>) -> Value {
    json!({"title": title, "kind": QUICK_FIX, "diagnostics": diagnostic.map(|one| [one])})
}

impl Asked<'_> {
    async fn quick_fixes(&self, marks: &[&lsp::Diagnostic]) -> Result<Vec<Value>> {
        let mut actions = Vec::from_iter(marks.iter().copied().filter_map(sync::action));
        let remedied = self.remedied(marks).await?;
        for (mark, Remedied { diagnostic, fixes, .. }) in &remedied {
            let best = preferred(fixes);
            let rewrite =
                |(at, fix)| self.rewrite(mark, &diagnostic.place.document, fix, Some(at) == best);
            actions.extend(fixes.iter().enumerate().filter_map(rewrite));
        }
        actions.extend(pin_actions::for_findings(self, &remedied).await?);
        for ignore in marks.iter().filter_map(|mark| self.ignore(mark)) {
            if actions.iter().all(|other| other["edit"] != ignore["edit"]) {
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
        let work = move |_: &Task| left.remedies(&workspace, &document, range).unwrap_or_default();
        let found = task::run(&self.now.editor, "", Shown::Never, work).await?;
        let with_mark = |one: Remedied| {
            let (_, own) = convert::diagnostic(&self.now.open, one.diagnostic.clone())?;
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
    ) -> Option<Value> {
        // A menu has no room for the reason why a guess is only a guess.
        let is_guess = offer.applicability == Applicability::Display && !patch.is_empty();
        let title =
            if is_guess { format!("{} (check the result)", offer.title) } else { offer.summary() };
        let mut action = quick_fix(title, Some(mark));
        action["isPreferred"] = json!(is_preferred);
        self.with_edit(
            action,
            edits::workspace_edit(self.now, [(document, patch)]),
            "Change this by hand",
        )
    }

    /// An action without an edit is only shown, in an editor that can show it as disabled.
    pub(super) fn with_edit(
        &self,
        mut action: Value,
        edit: Option<Value>,
        reason: &str,
    ) -> Option<Value> {
        match edit {
            Some(edit) => action["edit"] = edit,
            None if self.now.editor.shows_disabled_actions => {
                action["disabled"] = json!({"reason": reason})
            }
            None => return None,
        }
        Some(action)
    }

    fn ignore(&self, mark: &lsp::Diagnostic) -> Option<Value> {
        let rule: Rule = json!(mark.code).as_str()?.parse().ok()?;
        let is_code = self.anchor.code.is_some();
        // A tool writes a lock file, and some of them are JSON.
        let is_lock = self.anchor.path.file_name()?.to_string_lossy().contains("lock");
        let takes_comment = match rule {
            Rule::NoData => !is_code && !is_lock && !workspace::is_code(&self.anchor.path),
            Rule::InvalidPin | Rule::UnusedIgnore => false,
            _ => is_code,
        };
        let place = self.place(mark.range).filter(|_| takes_comment)?;
        let patch = Patch::new([ignore_on_its_line(&place, rule, is_code)?])?;
        let mut action = quick_fix(format!("Ignore `{rule}` on this line"), Some(mark));
        action["edit"] = edits::workspace_edit(self.now, [(&place.document, &patch)])?;
        Some(action)
    }

    async fn fix_all(&self, kind: &str) -> Result<Option<Value>> {
        let Some(document) = self.anchor.code.clone() else { return Ok(None) };
        let (workspace, own) = (self.now.fork(&self.anchor).await?, document.clone());
        let work = move |_: &Task| {
            let is_ours = !workspace.is_foreign(own.path());
            is_ours.then(|| workspace.fix_all(&own, Applicability::Safe).ok())?
        };
        let fixed = task::run(&self.now.editor, "", Shown::Never, work).await?.unwrap_or_default();
        // On a save, an editor asks for each cell at once, and would apply the edit once for each.
        let first = fixed.patch.edits().first().map(|edit| document.place(edit.range));
        let first = first.and_then(|place| convert::location(&self.now.open, &place));
        if kind == FIX_ALL && self.is_automatic && first.is_some_and(|at| at.uri != self.uri) {
            return Ok(None);
        }
        let edit = edits::workspace_edit(self.now, [(&document, &fixed.patch)]);
        Ok(edit.map(
            |edit| json!({"title": "Apply every safe versicode fix", "kind": kind, "edit": edit}),
        ))
    }

    pub(super) fn place(&self, range: lsp::Range) -> Option<Place> {
        let (document, start) = self.now.open.locate(&self.uri, range.start)?;
        let (_, end) = self.now.open.locate(&self.uri, range.end)?;
        Some(document.place(TextRange::new(start.min(end), start.max(end))))
    }
}

/// The position of the best safe fix, or else of an unsafe one that has no rival.
fn preferred(fixes: &[Fix]) -> Option<usize> {
    let grade =
        |at: usize| fixes.get(at).map_or(Applicability::Display, |fix| fix.offer.applicability);
    let safe = (0..fixes.len()).find(|&at| grade(at) == Applicability::Safe);
    safe.or((grade(0) > grade(1)).then_some(0))
}
