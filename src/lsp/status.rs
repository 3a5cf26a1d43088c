//! The command that says which pins are in force.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::Uri;
use tower_lsp_server::jsonrpc::Result;

use super::convert;
use super::snapshot::Snapshot;
use crate::workspace::insight::{PinStatus, Status};

#[derive(Deserialize)]
pub(super) struct Arguments {
    uri: Option<Uri>,
}

pub(super) async fn run(now: &Snapshot, Arguments { uri }: Arguments) -> Result<Value> {
    let anchor = now.anchor(uri.as_ref())?;
    let Status { project, pin_files, pins, unchecked } =
        now.query(&anchor, |workspace, anchor| workspace.status(anchor)).await?;
    let uri_of = |path: &Path| now.open.uri_of(path, None);
    let library = |pin: &PinStatus| {
        json!({
            "name": pin.name,
            "specifier": pin.specifier,
            "release": pin.choice.as_ref().map(|choice| &choice.version),
            "data": pin.knowledge.name(),
            "location": pin.place.as_ref().and_then(|place| convert::location(&now.open, place)),
            "isDirect": pin.is_direct,
            "releases": pin.releases,
        })
    };
    let unchecked = unchecked.iter().map(|(name, reason)| json!({"name": name, "reason": reason}));
    Ok(json!({
        "root": project.root.as_deref().and_then(uri_of),
        "pinFiles": Vec::from_iter(pin_files.iter().filter_map(|path| uri_of(path))),
        "python": project.python.version,
        "environment": project.environment.as_ref().map(|found| found.prefix.to_string_lossy()),
        "libraries": Vec::from_iter(pins.iter().map(library)),
        "unchecked": Vec::from_iter(unchecked),
    }))
}
