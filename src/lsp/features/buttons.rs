//! The commands that code lenses and code actions run when the user picks them.

use serde::Serialize;
use tower_lsp_server::gen_lsp_types::{Command, Uri};

use crate::lsp::names;
use crate::lsp::state::applied::{AppliedMigration, goal};
use crate::mine::SyncRequest;
use crate::workspace::insight::ReleaseChange;

/// Asks the server to talk to the user itself, since no plugin reads the result.
#[derive(Serialize)]
struct Interactive<T> {
    #[serde(flatten)]
    argument: T,
    interactive: bool,
}

/// Lists what a release would break.
pub(crate) fn impact(title: String, uri: &Uri, change: &ReleaseChange) -> Command {
    #[derive(Serialize)]
    struct ImpactArgument<'a> {
        uri: &'a Uri,
        library: &'a str,
        release: String,
    }
    let argument =
        ImpactArgument { uri, library: &change.library, release: change.release.to_string() };
    command(title, names::IMPACT, Interactive { argument, interactive: true })
}

pub(crate) fn migration(title: String, uri: &Uri, change: &ReleaseChange) -> Command {
    #[derive(Serialize)]
    struct MigrateArgument<'a> {
        uri: &'a Uri,
        to: [String; 1],
    }
    let argument = MigrateArgument { uri, to: [change.pin()] };
    command(title, names::MIGRATE, Interactive { argument, interactive: true })
}

pub(crate) fn undo(applied: &AppliedMigration) -> Command {
    #[derive(Serialize)]
    struct UndoArgument<'a> {
        id: &'a str,
    }
    let title = format!("Undo the migration to {}", goal(&applied.pins));
    let argument = UndoArgument { id: &applied.id };
    command(title, names::UNDO, Interactive { argument, interactive: true })
}

/// Clears the diagnostics that migrations have left.
pub(crate) fn dismiss() -> Command {
    Command {
        title: "Dismiss all that the migration left".to_owned(),
        command: names::DISMISS.to_owned(),
        ..Command::default()
    }
}

pub(crate) fn sync(uri: &Uri, request: &SyncRequest) -> Command {
    #[derive(Serialize)]
    struct SyncArgument<'a> {
        uri: &'a Uri,
        #[serde(flatten)]
        request: &'a SyncRequest,
    }
    let title = format!("Fetch and read {}", request.pin());
    let argument = SyncArgument { uri, request };
    command(title, names::SYNC, Interactive { argument, interactive: true })
}

fn command(title: String, name: &str, argument: impl Serialize) -> Command {
    let arguments = serde_json::to_value(argument).ok().map(|argument| vec![argument]);
    Command { title, command: name.to_owned(), arguments, tooltip: None }
}
