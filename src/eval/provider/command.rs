//! Any program that reads a prompt and prints a reply.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;
use std::time::Duration;

use super::{Description, Failure, Provider, Request, Style};
use crate::eval::monitor::Monitor;
use crate::eval::process::run_limited;

/// A program and its arguments, quoted as in a POSIX shell but run without one.
#[derive(Clone)]
pub(crate) struct CommandLine {
    pub(super) text: String,
    words: Vec<OsString>,
}

impl FromStr for CommandLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let escaped = if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() };
        let words = shlex::split(&escaped).ok_or("a quote in the command is not closed")?;
        if words.is_empty() {
            return Err("the command is empty");
        }
        // As an argument it would be ignored, and the wrong output would be scored.
        let is_operator = |word: &str| {
            ["|", "||", "&&", "<", ">", "2>", "2>&1", "2>/dev/null"].contains(&word)
                && text.split_whitespace().any(|unquoted| unquoted == word)
        };
        if words.iter().any(|word| is_operator(word)) {
            return Err(
                "no shell runs the command; for a pipe or a redirection, write sh -c '...'",
            );
        }
        // The program will run in another folder, where a script's relative path would be lost.
        let anchored = |word: String| {
            let is_file = word.contains(['.', '/']) && Path::new(&word).is_file();
            let absolute = std::path::absolute(&word).ok().filter(|_| is_file);
            absolute.map_or(word.into(), Into::into)
        };
        Ok(Self { text: text.to_owned(), words: words.into_iter().map(anchored).collect() })
    }
}

impl CommandLine {
    /// `folder` should be empty, so that an agent finds none of the user's files around it.
    pub(super) fn in_folder(&self, folder: &Path) -> Command {
        // This finds the `.cmd` files that npm installs on Windows.
        let program = which::which(&self.words[0]).map_or(self.words[0].clone(), Into::into);
        let mut command = Command::new(program);
        command.args(&self.words[1..]).current_dir(folder).env("PWD", folder);
        command
    }
}

pub(crate) struct CommandProvider {
    pub(crate) command: CommandLine,
    pub(crate) timeout: Duration,
    pub(crate) jobs: usize,
}

impl Provider for CommandProvider {
    fn description(&self) -> Description {
        Description {
            name: self.command.text.clone(),
            settings: [("kind".into(), "command".into())].into(),
        }
    }

    fn style(&self) -> Style {
        Style::Chat
    }

    fn complete(&self, request: &Request, monitor: &Monitor) -> Result<Vec<String>, Failure> {
        let run = || {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("request.json");
            fs::write(&file, serde_json::to_vec(request)?)?;
            let mut command = self.command.in_folder(folder.path());
            command.env("VERSICODE_REQUEST", file);
            run_limited(&mut command, &request.prompt, self.timeout, &monitor.cancellation)
        };
        match run() {
            Ok(finished) if finished.succeeded() => Ok(vec![finished.stdout]),
            Ok(finished) => Err(Failure::new(format!("the command {}", finished.complaint()))),
            Err(error) => Err(Failure::fatal(format!("{error:#}"))),
        }
    }

    fn requests_at_once(&self) -> usize {
        self.jobs
    }
}
