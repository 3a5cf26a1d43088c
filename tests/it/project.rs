//! A throwaway project, and the binary run in it.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Project {
    folder: TempDir,
    /// More environment variables for the binary.
    pub(crate) variables: Vec<(&'static str, OsString)>,
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() };
        fs::create_dir(project.path(".git")).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// The binary, kept apart from the environment and the store of whoever runs the tests.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_versicode"));
        command.args(arguments.split(' ')).current_dir(self.folder.path());
        command.env("VERSICODE_CACHE_DIR", self.path(".cache")).env("NO_COLOR", "1");
        command.env_remove("VERSICODE_HISTORIES").env("VERSICODE_OFFLINE", "1");
        command.env("XDG_CONFIG_HOME", self.path(".cache/config"));
        for name in ["VIRTUAL_ENV", "CONDA_PREFIX", "PRE_COMMIT", "PIXI_ENVIRONMENT_NAME"] {
            command.env_remove(name);
        }
        command.env_remove("UV_PROJECT_ENVIRONMENT").env_remove("UV_EXCLUDE_NEWER");
        command.env_remove("UV_RESOLUTION");
        command.envs(self.variables.iter().cloned());
        command
    }

    /// The exit status, and stdout followed by stderr.
    pub(crate) fn run(&self, arguments: &str) -> (i32, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    pub(crate) fn json(&self, arguments: &str) -> Value {
        let output = self.command(arguments).args(["--output-format", "json"]).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    /// Each finding as `path:line rule`.
    pub(crate) fn findings(&self, arguments: &str) -> Vec<String> {
        let describe = |found: &Value| {
            format!("{}:{} {}", found["path"], found["line"], found["rule"]).replace('"', "")
        };
        self.json(arguments).as_array().unwrap().iter().map(describe).collect()
    }
}
