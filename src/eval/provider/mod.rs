//! Whatever writes completions: an endpoint, a command, a language server or an editor.

mod command;
mod endpoint;
mod language_server;
mod reply;
mod rpc;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use command::{CommandLine, CommandProvider};
pub(crate) use endpoint::{Endpoint, EndpointSettings};
pub(crate) use language_server::LanguageServer;

use super::monitor::Monitor;

pub(crate) trait Provider: Sync {
    /// It goes into the report, so it holds no secret. A run resumes only under an equal one.
    fn description(&self) -> Description;

    fn style(&self) -> Style;

    /// At least one reply and at most `request.samples`. An empty text means no suggestion.
    ///
    /// It must return soon after a cancellation, and by itself if no reply comes.
    fn complete(&self, request: &Request, monitor: &Monitor) -> Result<Vec<String>, Failure>;

    fn samples_per_request(&self) -> usize {
        1
    }

    fn requests_at_once(&self) -> usize {
        1
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) name: String,
    pub(crate) settings: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Style {
    /// It continues `prefix`, and may look at `suffix`.
    Inline,
    /// It replies to `prompt`.
    Chat,
}

/// One question, in both styles.
#[derive(Clone, Serialize)]
pub(crate) struct Request {
    pub(crate) prompt: String,
    pub(crate) prefix: String,
    pub(crate) suffix: String,
    pub(crate) max_tokens: usize,
    #[serde(skip)]
    pub(crate) samples: usize,
}

/// The provider could not be asked. That is reported apart, and never scored.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    pub(crate) message: String,
    /// Whether every later request would fail too, so that the run should stop.
    pub(crate) is_fatal: bool,
}

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_fatal: false }
    }

    pub(crate) fn fatal(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_fatal: true }
    }
}
