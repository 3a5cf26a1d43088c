//! The real server under bad input, slow work and its own bugs.

mod edits;
mod failures;
#[cfg(debug_assertions)]
mod faults;
mod protocol;
mod untrusted;

/// A figure of the server's memory, by its name in `/proc`.
#[cfg(target_os = "linux")]
fn kilobytes(editor: &crate::editor::Editor, name: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}
