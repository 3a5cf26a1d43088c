//! Hands jobs to the analysis thread, and sends their results to the editor.

use std::mem;

use tower_lsp_server::gen_lsp_types::{self as lsp, Uri};

use super::data::Session;
use crate::lsp::errors::in_editor_terms;
use crate::lsp::present::diagnostics;
use crate::lsp::threads::worker::{CheckJob, CheckTarget, JobResult};

impl Session {
    pub(super) fn next_job(&mut self) -> Option<CheckJob> {
        let target = self.stale.pop_front().and_then(|uri| {
            Some(CheckTarget {
                document: self.open.snapshot(&uri)?,
                is_code: self.open.is_code(&uri),
                uri,
            })
        });
        let (changed, queries) = (mem::take(&mut self.changed), mem::take(&mut self.queries));
        let looks_at_disk = mem::take(&mut self.should_look_at_disk);
        if target.is_none() && changed.is_empty() && queries.is_empty() && !looks_at_disk {
            return None;
        }
        let (open, settings) = (self.open.snapshots(), self.settings.clone());
        Some(CheckJob {
            open,
            settings,
            left: self.left.clone(),
            changed,
            looks_at_disk,
            target,
            queries,
        })
    }

    pub(super) async fn finish(
        &mut self,
        JobResult { affects_others, project_changed, checked, notes }: JobResult,
    ) {
        self.is_working = false;
        if project_changed {
            self.note_project_changed();
        }
        for note in notes {
            self.editor.client.log_message(lsp::MessageType::Warning, in_editor_terms(&note)).await;
        }
        if affects_others {
            let is_fresh = |uri: &Uri| checked.as_ref().is_some_and(|(target, _)| target == uri);
            let others = self.open.uris().filter(|uri| !is_fresh(uri) && !self.stale.contains(uri));
            self.stale.extend(others.cloned().collect::<Vec<_>>());
        }
        // A result for text that has changed or closed since would mark the wrong places.
        let is_current =
            |(uri, _): &(Uri, _)| !self.stale.contains(uri) && self.open.path(uri).is_some();
        if let Some((uri, found)) = checked.filter(is_current) {
            self.sync_if_wanted(&uri, &found);
            let found = found
                .into_iter()
                .filter_map(|one| diagnostics::marked(&self.open, &self.left, one));
            self.delivery.record(uri.clone(), found);
            self.needs_delivery = true;
            if self.open.is_code(&uri) {
                self.delivery.push(&self.editor, &self.open, self.open.parts(&uri)).await;
            }
        }
    }

    /// Answers the waiting requests and pushes diagnostics, where no pending work can change them.
    pub(super) async fn deliver(&mut self) {
        if !self.changed.is_empty()
            || (self.should_look_at_disk && !self.waiting_requests.is_empty())
        {
            return;
        }
        for request in mem::take(&mut self.waiting_requests) {
            // A pin file's diagnostics come from every open document.
            let code = self.open.owner(&request.uri).filter(|owner| self.open.is_code(owner));
            if code.map_or(self.stale.is_empty(), |owner| !self.stale.contains(&owner)) {
                let diagnostics = match request.is_pull {
                    true => self.delivery.for_pull(&self.open, &request.uri),
                    false => self.delivery.current(&self.open, &request.uri),
                };
                // The editor may have cancelled the request.
                if request.reply.send(diagnostics).is_ok() && request.is_pull {
                    self.delivery.note_pull(&self.open, &request.uri);
                }
                self.needs_delivery = true;
            } else {
                self.waiting_requests.push(request);
            }
        }
        if self.stale.is_empty() && mem::take(&mut self.needs_delivery) {
            self.delivery.send_all(&self.editor, &self.open).await;
        }
    }
}
