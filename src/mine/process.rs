//! Runs other programs away from the user's files.

use std::fs::{self, File};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

/// A program that ended with an error. The message has only the end of what it said.
#[derive(Debug, thiserror::Error)]
#[error("{program} failed ({status}): {}", last_lines(said))]
pub(super) struct Failed {
    program: String,
    pub(super) status: ExitStatus,
    pub(super) said: String,
}

/// The program's standard output, or [`Failed`].
///
/// It runs in an empty folder, so that no repository can configure it or supply its modules.
pub(super) fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let (stdout, stderr) = (scratch.path().join("stdout"), scratch.path().join("stderr"));
    let mut child = command
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?)
        .spawn()
        .with_context(|| format!("cannot start {program}"))?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        bail!("{program} did not finish in {} minutes", TIME_LIMIT.as_secs() / 60);
    };
    let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if !status.success() {
        bail!(Failed { program, status, said: text(stderr)? });
    }
    Ok(text(stdout)?)
}

fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(3)..].join("\n")
}
