//! An OpenAI-compatible chat or completion endpoint.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use url::{Host, Url};

use super::{Description, Failure, Provider, Request, Style};
use crate::eval::monitor::{Monitor, Progress};
use crate::eval::process::shortened;

/// The most samples that OpenAI's own API takes in one request.
const MOST_SAMPLES: usize = 128;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// Enough to outlast a limit per minute.
const RETRIES_WHEN_LIMITED: u32 = 7;
const RETRIES_WHEN_BROKEN: u32 = 4;

pub(crate) struct EndpointSettings {
    /// The base, such as `https://example.com/v1`, or the whole address.
    pub(crate) url: Url,
    pub(crate) style: Style,
    pub(crate) model: String,
    /// Fields to set in each request's body. A null removes one.
    pub(crate) parameters: Map<String, Value>,
    /// The environment variable that holds the key.
    pub(crate) key_variable: String,
    pub(crate) timeout: Duration,
    pub(crate) jobs: usize,
}

pub(crate) struct Endpoint {
    settings: EndpointSettings,
    key: Option<String>,
    agent: ureq::Agent,
    /// How many samples it has proved to take in one request.
    cap: AtomicUsize,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Endpoint {
    pub(crate) fn new(mut settings: EndpointSettings) -> Result<Self> {
        let url = &mut settings.url;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the URL must start with http:// or https://"
        );
        if !url.path().trim_end_matches('/').ends_with("/completions") {
            let last =
                if settings.style == Style::Chat { "chat/completions" } else { "completions" };
            let base = Some(url.path().trim_end_matches('/')).filter(|base| !base.is_empty());
            url.set_path(&format!("{}/{last}", base.unwrap_or("/v1")));
        }
        // The paper's way of sampling.
        for (name, value) in [("temperature", 0.8), ("top_p", 0.95)] {
            settings.parameters.entry(name).or_insert(value.into());
        }
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            other => other == Some(Host::Domain("localhost")),
        };
        // Following a redirect could take the tasks to a host that the user did not name.
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
        let config = if is_local { config.proxy(None) } else { config };
        let agent = config.timeout_global(Some(settings.timeout)).build().into();
        let key = env::var(&settings.key_variable).ok().map(|key| key.trim().to_owned());
        let key = key.filter(|key| !key.is_empty());
        Ok(Self { settings, key, agent, cap: AtomicUsize::new(MOST_SAMPLES) })
    }

    /// Without the password or query, which may be secret.
    fn address(&self) -> String {
        let url = &self.settings.url;
        url.origin().ascii_serialization() + url.path()
    }

    fn body(&self, request: &Request, samples: usize) -> String {
        let EndpointSettings { model, parameters, style, .. } = &self.settings;
        let mut body = Map::new();
        body.insert("model".into(), json!(model));
        match style {
            Style::Chat => {
                body.insert("messages".into(), json!([{"role": "user", "content": request.prompt}]))
            }
            // A model's tokens begin with their space, so it stumbles after one.
            Style::Inline => {
                body.insert("prompt".into(), json!(request.prefix.trim_end_matches(' ')))
            }
        };
        body.insert("max_tokens".into(), json!(request.max_tokens));
        body.extend((samples > 1).then(|| ("n".into(), json!(samples))));
        body.extend(parameters.clone());
        // Few models take a suffix, and the others refuse the request.
        if body.get("suffix") == Some(&json!(true)) {
            body.insert("suffix".into(), json!(request.suffix));
        }
        body.retain(|_, value| !value.is_null());
        Value::Object(body).to_string()
    }

    /// The request runs on a thread of its own, since nothing else can interrupt it.
    fn post(&self, body: String, monitor: &Monitor) -> Result<Reply, Failure> {
        let mut post = self.agent.post(self.settings.url.as_str()).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            sender.send(post.send(body).and_then(|mut response| {
                let wait = response.headers().get("retry-after");
                let seconds = wait.and_then(|text| text.to_str().ok()?.parse().ok());
                Ok(Reply {
                    status: response.status().as_u16(),
                    retry_after: seconds
                        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
                    body: response.body_mut().read_to_string()?,
                })
            }))
        });
        match monitor.cancellation.receive(&receiver, self.settings.timeout) {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(ureq::Error::Timeout(_))) | Err(_) => Err(Failure::new("the request timed out")),
            Ok(Err(error)) => Err(Failure {
                is_fatal: matches!(&error, ureq::Error::HostNotFound)
                    || matches!(&error, ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::ConnectionRefused),
                message: self.without_key(&format!("cannot reach {}: {error}", self.address())),
            }),
        }
    }

    fn post_patiently(&self, body: &str, monitor: &Monitor) -> Result<Reply, Failure> {
        let mut retries = 0;
        loop {
            let reply = self.post(body.to_owned(), monitor)?;
            let allowed = match reply.status {
                429 => RETRIES_WHEN_LIMITED,
                408 | 500 | 502.. => RETRIES_WHEN_BROKEN,
                _ => 0,
            };
            if retries >= allowed {
                return Ok(reply);
            }
            let doubled = (FIRST_PAUSE * 2u32.pow(retries)).mul_f64(1.0 + fastrand::f64() / 4.0);
            let pause = reply.retry_after.unwrap_or(doubled).min(LONGEST_PAUSE);
            let note =
                format!("HTTP {}; trying again in {:.1} s.", reply.status, pause.as_secs_f64());
            (monitor.progress)(Progress::Note(&note));
            monitor.cancellation.sleep(pause);
            monitor.go_on().map_err(|cancelled| Failure::new(cancelled.to_string()))?;
            retries += 1;
        }
    }

    fn texts(&self, body: &str) -> Result<Vec<String>, Failure> {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let choices = json["choices"].as_array().map_or(&[][..], Vec::as_slice);
        let is_cut = |choice: &Value| choice["finish_reason"] == "length";
        let text = |choice: &Value| {
            let text = choice["message"]["content"].as_str().or(choice["text"].as_str())?;
            // A reasoning model may spend all its tokens before it starts to answer.
            (!text.is_empty() || !is_cut(choice)).then(|| self.without_key_in_code(text))
        };
        match Vec::from_iter(choices.iter().filter_map(text)) {
            texts if !texts.is_empty() => Ok(texts),
            _ if choices.iter().any(is_cut) => Err(Failure::new(
                "the model ran out of tokens before it answered; set `--parameter max_tokens=4000`",
            )),
            _ => Err(Failure::new(format!("the reply has no completion: {}", self.said(body)))),
        }
    }

    fn refusal(&self, Reply { status, body, .. }: &Reply) -> Failure {
        let advice = match status {
            401 | 403 => format!("; check the key in {}", self.settings.key_variable),
            300..=399 | 404 | 405 => format!("; check the model and the URL, {}", self.address()),
            _ => String::new(),
        };
        let is_fatal = !advice.is_empty() || *status == 402;
        Failure { message: format!("HTTP {status} ({}){advice}", self.said(body)), is_fatal }
    }

    fn said(&self, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        shortened(&self.without_key(json["error"]["message"].as_str().unwrap_or(body).trim()))
    }

    /// Some servers repeat the key.
    fn without_key(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }

    /// A short key is a placeholder for a local server, and may well be a word in the code.
    fn without_key_in_code(&self, text: &str) -> String {
        let is_real = self.key.as_ref().is_some_and(|key| key.len() >= 12);
        if is_real { self.without_key(text) } else { text.to_owned() }
    }
}

impl Provider for Endpoint {
    fn description(&self) -> Description {
        let kind =
            if self.style() == Style::Chat { "chat endpoint" } else { "completion endpoint" };
        let own = [("kind".into(), kind.into()), ("url".into(), self.address().into())];
        let settings = self.settings.parameters.clone().into_iter().chain(own).collect();
        Description { name: self.settings.model.clone(), settings }
    }

    fn style(&self) -> Style {
        self.settings.style
    }

    fn complete(&self, request: &Request, monitor: &Monitor) -> Result<Vec<String>, Failure> {
        let mut samples = request.samples;
        loop {
            let reply = self.post_patiently(&self.body(request, samples), monitor)?;
            match reply.status {
                200..300 => {
                    if samples < request.samples {
                        self.cap.fetch_min(samples, Ordering::Relaxed);
                    }
                    return self.texts(&reply.body);
                }
                // Servers word their limit on `n` in many ways, so only trying fewer tells.
                400 | 422 | 500 if samples > 1 => samples /= 2,
                _ => return Err(self.refusal(&reply)),
            }
        }
    }

    fn samples_per_request(&self) -> usize {
        self.cap.load(Ordering::Relaxed)
    }

    fn requests_at_once(&self) -> usize {
        self.settings.jobs
    }
}
