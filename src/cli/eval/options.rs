//! The options that several of the `eval` commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::Value;
use url::Url;

use crate::cli::project::WorkingFolder;
use crate::eval::execute::Limits;
use crate::eval::provider::{
    CommandLine, CommandProvider, Endpoint, EndpointSettings, LanguageServer, Provider, Style,
};
use crate::eval::score::Scoring;
use crate::eval::tasks::{Kind, Selection, Shard};
use crate::workspace::{Options, Workspace};

#[derive(Args)]
#[command(next_help_heading = "Tasks")]
pub(super) struct SelectionOptions {
    /// Keep only the tasks for these libraries
    #[arg(long = "library", value_name = "NAME", value_delimiter = ',')]
    libraries: Vec<String>,
    /// Keep only the tasks of these kinds
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<Kind>,
    /// Keep only the tasks for the releases that this project pins
    #[arg(long)]
    pinned: bool,
    /// Take a random sample of this many tasks
    #[arg(long, value_name = "TASKS")]
    sample: Option<NonZeroUsize>,
    /// The seed of the sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take one of several parts, as in 1/4
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl SelectionOptions {
    pub(super) fn selection(&self) -> Result<Selection> {
        let mut pins = None;
        if self.pinned {
            let here = WorkingFolder::get()?;
            let scope = Workspace::new(Options::default()).folder_scope(here.path());
            here.require_valid_configuration(&scope)?;
            ensure!(!scope.project.pins.is_empty(), "`--pinned` found no pins for this folder");
            pins = Some(Selection::pins_of(&scope.project));
        }
        let (libraries, kinds) = (self.libraries.clone(), self.kinds.clone());
        let sample = self.sample.map(NonZeroUsize::get);
        Ok(Selection { libraries, kinds, pins, sample, seed: self.seed, shard: self.shard })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub(super) struct ScoringOptions {
    /// Score the best of k samples, for each k in a list such as 1,3,6
    #[arg(long, value_delimiter = ',', default_value = "1")]
    k: Vec<NonZeroUsize>,
    /// Run the answers against the tasks' tests. This runs model-written code
    #[arg(long)]
    execute: bool,
    /// The time that one answer may take with its tests
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().seconds)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    time_limit: u64,
    /// The memory that one answer may take with its tests
    #[arg(long, value_name = "MB", default_value_t = Limits::default().megabytes)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    memory_limit: u64,
}

impl ScoringOptions {
    pub(super) fn scoring(&self) -> Scoring {
        let limits = Limits { seconds: self.time_limit, megabytes: self.memory_limit };
        Scoring {
            k: self.k.iter().map(|k| k.get()).collect(),
            execute: self.execute.then_some(limits),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Provider")]
pub(super) struct ProviderOptions {
    /// Ask an OpenAI-compatible chat endpoint, as in `http://localhost:8080/v1`
    #[arg(long, value_name = "URL", group = "provider", requires = "model", value_parser = url)]
    chat: Option<Url>,
    /// Ask an OpenAI-compatible endpoint that continues text
    #[arg(long, value_name = "URL", group = "provider", requires = "model", value_parser = url)]
    completions: Option<Url>,
    /// Ask a language server for inline completions, as in "copilot-language-server --stdio"
    #[arg(long, value_name = "COMMAND", group = "provider")]
    language_server: Option<CommandLine>,
    /// Ask a command, which reads a prompt on standard input and prints its reply
    #[arg(long, value_name = "COMMAND", group = "provider")]
    command: Option<CommandLine>,
    /// The endpoint's model
    #[arg(long, conflicts_with_all = ["language_server", "command"])]
    model: Option<String>,
    /// The environment variable that holds the endpoint's key
    #[arg(long, value_name = "NAME", default_value = "OPENAI_API_KEY", value_parser = variable_name)]
    key_variable: String,
    /// Set a field of the endpoint's requests, as in temperature=0; null removes it (repeatable)
    #[arg(long = "parameter", value_name = "NAME=VALUE", value_parser = parameter)]
    #[arg(conflicts_with_all = ["language_server", "command"])]
    parameters: Vec<(String, Value)>,
    /// Sign in to the language server first
    #[arg(long, conflicts_with_all = ["chat", "completions", "command"])]
    sign_in: bool,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How many requests an endpoint or a command gets at once
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
}

impl ProviderOptions {
    pub(super) fn provider(&self) -> Result<Box<dyn Provider>> {
        let (timeout, jobs) = (Duration::from_secs(self.timeout.into()), self.jobs.into());
        if let Some(command) = self.command.clone() {
            return Ok(Box::new(CommandProvider { command, timeout, jobs }));
        }
        if let Some(command) = self.language_server.clone() {
            return Ok(Box::new(LanguageServer::new(command, self.sign_in, timeout)));
        }
        let (url, style) = match (self.chat.clone(), self.completions.clone()) {
            (Some(url), _) => (url, Style::Chat),
            (_, Some(url)) => (url, Style::Inline),
            _ => {
                bail!("name a provider with --chat, --completions, --language-server or --command")
            }
        };
        Ok(Box::new(Endpoint::new(EndpointSettings {
            url,
            style,
            model: self.model.clone().unwrap_or_default(),
            parameters: self.parameters.iter().cloned().collect(),
            key_variable: self.key_variable.clone(),
            timeout,
            jobs,
        })))
    }
}

fn url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("write a whole address, as in http://localhost:8080/v1")
}

/// Messages repeat the name, so a key that is given in its place must not get that far.
fn variable_name(text: &str) -> Result<String, &'static str> {
    let is_name = text.chars().all(|one| one.is_ascii_alphanumeric() || one == '_');
    is_name.then(|| text.to_owned()).ok_or("give the name of a variable, not the key itself")
}

fn parameter(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in temperature=0")?;
    Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}
