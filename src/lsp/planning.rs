//! Works a migration out for the editor, with all that it could not check.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp_server::gen_lsp_types::ProgressToken;
use tower_lsp_server::jsonrpc::Result;

use super::convert::failure;
use super::edits::Change;
use super::left::Route;
use super::markdown::without_links;
use super::snapshot::Snapshot;
use super::task::{self, Shown, Task};
use crate::check::Rule;
use crate::migrate::Applicability;
use crate::pins::Requirement;
use crate::source::{Document, identity};
use crate::workspace::insight::Anchor;
use crate::workspace::migration::{Extras, Goal, Migration};
use crate::workspace::{Knowledge, Scope, Workspace, is_code};

/// What the user asks for.
#[derive(Clone)]
pub(super) struct Order {
    pub(super) anchor: Anchor,
    pub(super) to: Vec<Requirement>,
    pub(super) from: Vec<Requirement>,
    pub(super) least: Applicability,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Its changes and its notes are taken out.
    pub(super) migration: Migration,
    pub(super) changes: Vec<Change>,
    pub(super) route: Route,
    /// The files that could not be checked in full.
    pub(super) skipped: Vec<PathBuf>,
    /// The names of those, and of the releases that could not be. Each has a note.
    pub(super) unchecked: Vec<String>,
    pub(super) notes: Vec<String>,
}

pub(super) async fn plan(
    now: &Snapshot,
    order: &Order,
    token: Option<ProgressToken>,
) -> Result<Plan> {
    let workspace = now.fork(&order.anchor).await?;
    let planner = Planner { now: now.clone(), workspace, order: order.clone() };
    let work = move |task: &Task| planner.plan(task);
    task::run(&now.editor, "Migrating", Shown::AtOnce(token), work).await?
}

struct Planner {
    now: Snapshot,
    workspace: Workspace,
    order: Order,
}

impl Planner {
    fn plan(&self, task: &Task) -> Result<Plan> {
        let Order { anchor, to, from, least } = &self.order;
        let scope = self.workspace.scope_of(anchor);
        if let Some(error) = scope.configuration_errors().first() {
            return Err(failure(format!("{}: {}", error.place, error.message)));
        }
        for pin in to.iter().chain(from) {
            // The server uses the network only to sync.
            let exists = self.workspace.require_release(&scope, pin, &|_| None);
            exists.map_err(|cause| failure(format!("Cannot migrate: {cause}.")))?;
        }
        let mut plan = Plan::default();
        self.note_unknown_releases(&mut plan);
        let documents = self.documents(&mut plan);
        let goes_on = &|document: &Document| {
            let done = documents.partition_point(|other| other.path() < document.path());
            task.count_files(done, documents.len())
        };
        let (goal, extras) =
            (Goal { pins: to, least: *least, goes_on }, Extras { from, bystanders: &[] });
        let mut migration = self.workspace.migrate(&documents, &[scope], &goal, &extras);
        for (path, cause) in &migration.failures {
            self.skip(&mut plan, path, cause);
        }
        let gaps = migration.left.iter().filter(|left| left.diagnostic.rule == Rule::NoData);
        for path in BTreeSet::from_iter(gaps.map(|gap| gap.diagnostic.place.path())) {
            self.skip(&mut plan, path, "it has a syntax error or deep nesting");
        }
        plan.changes =
            self.under_one_name(mem::take(&mut migration.changes).into_values().collect());
        plan.route = self.route(&plan.changes);
        let notes = mem::take(&mut migration.notes).into_iter().chain(mem::take(&mut plan.notes));
        Ok(Plan { notes: notes.map(|note| without_links(&note)).collect(), migration, ..plan })
    }

    fn note_unknown_releases(&self, plan: &mut Plan) {
        let target = self.workspace.with_pins(&self.order.to).scope_of(&self.order.anchor);
        for pin in &self.order.to {
            let note = match target.libraries.knowledge(&pin.name) {
                Knowledge::Exact | Knowledge::Series => continue,
                Knowledge::Partial | Knowledge::Installed => {
                    format!("{pin} is only partly known, so some mistakes are missed")
                }
                _ => format!("there is no data for {pin}, so no code is changed for it"),
            };
            plan.notes.push(note);
            plan.unchecked.push(pin.to_string());
        }
    }

    /// The code that runs under the pins which move, by path.
    fn documents(&self, plan: &mut Plan) -> Vec<Arc<Document>> {
        let Self { now, workspace, order: Order { anchor, to: pins, .. } } = self;
        let own = workspace.scope_of(anchor);
        let moves = |scope: Arc<Scope>| pins.iter().any(|pin| own.shares_pin(&scope, &pin.name));
        let found = workspace.found_around(anchor, &now.texts);
        if !found.errors.is_empty() {
            plan.unchecked.push("some folders".to_owned());
            plan.notes.extend(found.errors);
        }
        let mut documents = Vec::new();
        for path in found.code {
            match workspace.read_code(&path) {
                Ok(document) if moves(workspace.document_scope(&document)) => {
                    documents.push(document)
                }
                Err(cause) if moves(workspace.folder_scope(path.parent().unwrap_or(&path))) => {
                    self.skip(plan, &path, cause)
                }
                _ => {}
            }
        }
        documents
    }

    fn skip(&self, plan: &mut Plan, path: &Path, cause: impl Display) {
        let name = self.now.show(path);
        plan.notes.push(format!("{name} is not fully checked: {cause}"));
        plan.unchecked.push(name);
        plan.skipped.push(path.to_owned());
    }

    /// Several links may lead to one file, which must be edited once, and where it is open.
    fn under_one_name(&self, mut changes: Vec<Change>) -> Vec<Change> {
        let is_open = |one: &Document| self.now.open.uri_if_open(one.path()).is_some();
        let real = |one: &Document| identity(one.path()).ok_or(one.path().to_owned());
        let open = changes.iter().filter(|(one, _)| is_open(one));
        let mut files = BTreeSet::from_iter(open.map(|(one, _)| real(one)));
        changes.retain(|(one, _)| is_open(one) || files.insert(real(one)));
        changes
    }

    fn route(&self, changes: &[Change]) -> Route {
        let Self { now, workspace, order: Order { anchor, to: pins, .. } } = self;
        let before = workspace.scope_of(anchor);
        let start = |pin: &Requirement| {
            let release = &before.libraries.choice(&pin.name)?.version;
            (!pin.specifier.contains(release)).then(|| (pin.name.clone(), release.clone()))
        };
        let mut route = Route {
            libraries: pins.iter().map(|pin| pin.name.clone()).collect(),
            from: pins.iter().filter_map(start).collect(),
            ..Route::default()
        };

        let patched = changes.iter().map(|(document, patch)| document.patched(patch));
        let edited = workspace.fork(&Vec::from_iter(now.texts.iter().cloned().chain(patched)));
        // A script or a notebook may have pins of its own.
        let code = changes.iter().find(|(one, _)| one.path() == anchor.path && is_code(one.path()));
        let code = code.map(|(one, patch)| one.patched(patch)).or(anchor.code.clone());
        let after = edited.scope_of(&Anchor { code, ..anchor.clone() });
        route.awaited =
            pins.iter().filter(|pin| route.is_at_start(&after, &pin.name)).cloned().collect();
        route
    }
}
