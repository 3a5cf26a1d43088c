//! Runs the probe on an interpreter's own standard library.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Examples;
use super::report::ProbeReport;
use super::request::{NamesByModule, ProbeRequest, SCRIPTS};
use crate::lifecycle::{cache_folder, digest};

/// Imports `modules` from the folder `library`. The report is cached.
pub(in crate::mine) fn probe_standard_library(
    python: &Path,
    library: &Path,
    import_names: Vec<String>,
    modules: Vec<&str>,
) -> Result<ProbeReport> {
    let key = digest(json!([library, import_names, modules]).to_string().as_bytes());
    let scripts = digest(json!(SCRIPTS).to_string().as_bytes());
    let file = cache_folder().join("probes").join(scripts).join(format!("python-{key}.json.zst"));
    let request = ProbeRequest {
        site_packages: library,
        import_names,
        modules,
        earlier_names: &NamesByModule::new(),
        examples: &Examples::default(),
        // An audit calls no function, and lets no import start a program or open a socket.
        is_audit: true,
        bytecode: cache_folder().join("bytecode"),
    };
    ProbeReport::cached(&file, || request.send(python))
}
