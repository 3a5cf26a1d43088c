//! Runs a Python script that reads one JSON file and writes another, and caches its answer.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::lifecycle::{cache_folder, digest, write_atomically};
use crate::process::run_tool;

/// `key` must determine the request, which is only made if no answer is cached.
pub(super) fn ask<T: DeserializeOwned>(
    python: &Path,
    script: &str,
    key: &Value,
    request: impl FnOnce() -> Result<Value>,
) -> Result<T> {
    let key = digest(json!([script, key]).to_string().as_bytes());
    let cached = cache_folder().join("probes").join(format!("python-{key}.json.zst"));
    let kept = fs::File::open(&cached).and_then(zstd::decode_all);
    if let Some(answer) = kept.ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(answer);
    }
    let home = tempfile::tempdir()?;
    let [program, question, answer] =
        ["script.py", "request", "answer"].map(|name| home.path().join(name));
    fs::write(&program, script)?;
    fs::write(&question, request()?.to_string())?;
    let mut command = Command::new(python);
    command.args(["-I", "-S"]).args([&program, &question, &answer]);
    run_tool(command.env_clear().env("HOME", home.path()).env("LC_ALL", "C.UTF-8"))?;
    let json = fs::read(&answer)?;
    write_atomically(&cached, &zstd::encode_all(&json[..], 3)?)
        .with_context(|| format!("cannot write {}", cached.display()))?;
    serde_json::from_slice(&json).context("the script's answer is malformed")
}
