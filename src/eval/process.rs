//! Runs other programs under a time limit, and lets the user cancel.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result};

/// How often a wait looks at whether it should go on.
const POLL: Duration = Duration::from_millis(10);
/// A program that prints more than this is stopped before it fills the disk.
const OUTPUT_LIMIT: u64 = 256 << 20;
/// Only so much of the end of each stream is read back.
const OUTPUT_KEPT: u64 = 1 << 20;

/// Its clones share one flag, which any thread may set.
#[derive(Clone, Default)]
pub(crate) struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub(crate) fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Sleeps, but wakes when cancelled.
    pub(crate) fn sleep(&self, duration: Duration) {
        let start = Instant::now();
        while start.elapsed() < duration && !self.is_cancelled() {
            thread::sleep(POLL);
        }
    }

    /// The next message. Being cancelled counts as a timeout.
    pub(crate) fn receive<T>(
        &self,
        messages: &Receiver<T>,
        limit: Duration,
    ) -> Result<T, RecvTimeoutError> {
        let start = Instant::now();
        loop {
            match messages.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout)
                    if start.elapsed() < limit && !self.is_cancelled() => {}
                result => return result,
            }
        }
    }
}

/// A child in a process group of its own. Dropping it ends the child and all that it started.
pub(crate) struct Group(pub(crate) Child);

impl Group {
    pub(crate) fn spawn(command: &mut Command) -> Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn();
        child.map(Self).with_context(|| format!("cannot start {}", command.get_program().display()))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Each of these fails only if there is nothing left to end.
        #[cfg(unix)]
        // SAFETY: `killpg` takes no pointer, and the group is the one that `spawn` made.
        unsafe {
            libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL);
        }
        #[cfg(windows)]
        let _ =
            Command::new("taskkill").args(["/T", "/F", "/PID", &self.0.id().to_string()]).output();
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Cancelled,
    TooMuchOutput,
}

pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }

    /// How it ended and what it last said, to follow the program's name in a message.
    pub(crate) fn complaint(&self) -> String {
        let lines: Vec<_> = self.stderr.lines().map(str::trim).filter(|l| !l.is_empty()).collect();
        match lines[lines.len().saturating_sub(3)..].join(" ") {
            said if said.is_empty() => self.ending.to_string(),
            said => format!("{}: {}", self.ending, shortened(&said)),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(formatter, "ended ({status})"),
            Self::TimedOut => formatter.write_str("timed out"),
            Self::Cancelled => formatter.write_str("was cancelled"),
            Self::TooMuchOutput => formatter.write_str("printed too much"),
        }
    }
}

/// Runs a command with `input` on its stdin. However it ends, nothing that it started lives on.
pub(crate) fn run_limited(
    command: &mut Command,
    input: &str,
    limit: Duration,
    cancellation: &Cancellation,
) -> Result<Finished> {
    // Files, unlike pipes, cannot fill up or be held open by a grandchild.
    let file = || tempfile::tempfile().context("cannot make a temporary file");
    let (mut stdin, stdout, stderr) = (file()?, file()?, file()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let (mut group, start) = (Group::spawn(command)?, Instant::now());
    let ending = loop {
        match group.0.try_wait()? {
            Some(status) => break Ending::Exited(status),
            None if cancellation.is_cancelled() => break Ending::Cancelled,
            None if start.elapsed() >= limit => break Ending::TimedOut,
            None if stdout.metadata()?.len() + stderr.metadata()?.len() > OUTPUT_LIMIT => {
                break Ending::TooMuchOutput;
            }
            None => thread::sleep(POLL),
        }
    };
    drop(group);
    Ok(Finished { ending, stdout: end_of(stdout)?, stderr: end_of(stderr)? })
}

fn end_of(mut file: File) -> io::Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_KEPT)))?;
    let mut bytes = Vec::new();
    file.take(OUTPUT_KEPT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Another program's words, cut to fit in a message.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(400) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}
