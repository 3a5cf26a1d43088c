//! Asks a provider for every task's completions, saves them, and scores them.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::monitor::{Monitor, Progress};
use super::provider::{Failure, Provider, Request};
use super::report::{About, Report};
use super::results::{Journal, Sample, Saved};
use super::score::{Scorer, Scoring};
use super::tasks::{Selection, Task, task_file};
use super::{lock, prompt};
use crate::lifecycle::{cache_folder, digest};
use crate::wording::counted;

/// After so many failed requests in a row, the provider is taken to be down.
const FAILURES_IN_A_ROW: usize = 10;

pub(crate) struct Options {
    /// Files, folders and zip files; none for the starter suite.
    pub(crate) tasks: Vec<PathBuf>,
    pub(crate) selection: Selection,
    /// Completions for each task.
    pub(crate) samples: usize,
    pub(crate) scoring: Scoring,
    /// The results folder; by default a new one in the cache.
    pub(crate) output: Option<PathBuf>,
    /// Whether to continue an unfinished run with the same provider and tasks.
    pub(crate) resume: bool,
}

/// What a run would do. Making it writes nothing and asks for nothing.
pub(crate) struct Plan<'a> {
    options: Options,
    provider: &'a dyn Provider,
    about: About,
    identity: String,
    earlier: Saved,
    pub(crate) tasks: Vec<Task>,
    pub(crate) folder: PathBuf,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(options: Options, provider: &'a dyn Provider) -> Result<Self> {
        options.scoring.require_samples(options.samples, "each task")?;
        let mut tasks = Vec::new();
        let suite = options.selection.read(&options.tasks, &mut |entry| {
            tasks.push(entry.task);
            Ok(())
        })?;
        let description = provider.description();
        let identity = digest(&serde_json::to_vec(&(&description, &tasks))?);
        let about = About {
            suite,
            selection: options.selection.clone(),
            narrowed_to: None,
            provider: Some(description),
            samples: Some(options.samples),
        };
        let (folder, earlier) = (PathBuf::new(), Saved::default());
        let mut plan = Self { options, provider, about, identity, earlier, tasks, folder };
        plan.choose_folder()?;
        Ok(plan)
    }

    fn choose_folder(&mut self) -> Result<()> {
        if let Some(folder) = &self.options.output {
            self.folder = std::path::absolute(folder)?;
            self.earlier = Saved::of(folder, &self.identity)?;
            ensure!(
                self.options.resume || self.saved() == 0,
                "{} already has answers; resume that run, or choose another folder",
                folder.display()
            );
            return Ok(());
        }
        let runs = cache_folder().join("eval").join("runs");
        let ending = format!("-{}-{}", &self.identity[..8], self.options.samples);
        let paths = fs::read_dir(&runs).into_iter().flatten().flatten().map(|entry| entry.path());
        let last = paths.filter(|path| path.to_string_lossy().ends_with(&ending)).max();
        if let Some(folder) = last.filter(|_| self.options.resume)
            && let Ok(earlier) = Saved::of(&folder, &self.identity)
        {
            (self.folder, self.earlier) = (folder, earlier);
            if self.requests() > 0 {
                return Ok(());
            }
        }
        let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%3f");
        (self.folder, self.earlier) = (runs.join(format!("{now}{ending}")), Saved::default());
        Ok(())
    }

    fn missing(&self, task: &Task) -> usize {
        self.options.samples.saturating_sub(self.earlier.counts(task).0)
    }

    /// How many requests the run will make, if none has to be repeated.
    pub(crate) fn requests(&self) -> usize {
        let each = self.provider.samples_per_request();
        self.tasks.iter().map(|task| self.missing(task).div_ceil(each)).sum()
    }

    /// How many answers an earlier run has left.
    pub(crate) fn saved(&self) -> usize {
        self.tasks.iter().map(|task| self.options.samples - self.missing(task)).sum()
    }

    /// What to tell the user before the run starts.
    pub(crate) fn message(&self) -> String {
        let (samples, saved) = (self.options.samples, self.saved());
        let mut message = format!(
            "This run makes {} to {}, for {} from {} with {} each.",
            counted(self.requests(), "request"),
            self.provider.description().name,
            counted(self.tasks.len(), "task"),
            self.about.suite.name,
            counted(samples, "sample"),
        );
        if samples.min(self.provider.samples_per_request()) > 1 {
            let most = self.tasks.len() * samples - saved;
            message += &format!(
                " If the provider limits the samples in a request, it makes about {most}."
            );
        }
        if saved > 0 {
            message += &format!(" It continues a run that has saved {}.", counted(saved, "answer"));
        }
        message
    }

    /// Runs it, and leaves both reports in the folder, also if the provider gave up on the way.
    ///
    /// A cancelled run ends with [`Cancelled`](super::monitor::Cancelled), and can be resumed.
    pub(crate) fn run(self, monitor: &Monitor) -> Result<Report> {
        // Whatever scoring lacks should show before any request is paid for.
        let mut scorer = Scorer::new(&self.options.scoring, monitor)?;
        let origin = self.about.suite.origins.first().map(String::as_str);
        let tasks = task_file(origin, &self.tasks)?;
        let journal = Journal::open(&self.folder, &self.identity, &self.about, &tasks)?;
        let stopped = self.ask(journal, monitor)?;
        monitor.go_on()?;
        let mut saved = Saved::of(&self.folder, &self.identity)?;
        for task in self.tasks {
            scorer.add(saved.take(task, self.options.samples))?;
        }
        let mut report = scorer.finish(self.about)?;
        report.stopped = stopped;
        report.save(&self.folder)?;
        Ok(report)
    }

    /// Gives the reason, if it stopped early.
    fn ask(&self, journal: Journal, monitor: &Monitor) -> Result<Option<String>> {
        let mut queue: Vec<_> = self.tasks.iter().filter(|task| self.missing(task) > 0).collect();
        // Tasks that keep failing go last, so that they cannot stop every resumed run at its start.
        queue.sort_by_key(|task| self.earlier.counts(task).1);
        let total = queue.iter().map(|task| self.missing(task)).sum();
        let queue = queue.into_iter();
        let asking = Asking { queue, journal, total, done: 0, failed: 0, streak: 0, stopped: None };
        (monitor.progress)(asking.progress());
        let asking = Mutex::new(asking);
        std::thread::scope(|scope| {
            let workers = (0..self.provider.requests_at_once().max(1))
                .map(|_| scope.spawn(|| self.work(&asking, monitor)));
            let mut results = Vec::from_iter(workers).into_iter().map(|worker| worker.join());
            results.try_for_each(|result| {
                result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        Ok(lock(&asking).stopped.take())
    }

    fn work<'t>(&self, asking: &Mutex<Asking<'t>>, monitor: &Monitor) -> Result<()> {
        let next = || lock(asking).queue.next();
        while let Some(task) = next() {
            let (question, mut missing) = (prompt::request(task), self.missing(task));
            while missing > 0 {
                if monitor.go_on().is_err() || lock(asking).stopped.is_some() {
                    return Ok(());
                }
                let samples = missing.min(self.provider.samples_per_request());
                let request = Request { samples, ..question.clone() };
                let replies = match self.provider.complete(&request, monitor) {
                    Ok(replies) if replies.is_empty() => Err(Failure::new("it sent no completion")),
                    replies => replies,
                };
                let mut asking = lock(asking);
                missing -= match replies {
                    Ok(mut replies) => {
                        replies.truncate(missing);
                        asking.answered(task, self.provider, replies)?
                    }
                    Err(_) if monitor.go_on().is_err() => return Ok(()),
                    Err(failure) => asking.failed(task, samples, failure)?,
                };
                (monitor.progress)(asking.progress());
            }
        }
        Ok(())
    }
}

/// What the workers share.
struct Asking<'t> {
    queue: std::vec::IntoIter<&'t Task>,
    journal: Journal,
    total: usize,
    done: usize,
    failed: usize,
    streak: usize,
    stopped: Option<String>,
}

impl Asking<'_> {
    /// Gives how many completions that settles.
    fn answered(
        &mut self,
        task: &Task,
        provider: &dyn Provider,
        replies: Vec<String>,
    ) -> Result<usize> {
        let count = replies.len();
        for reply in replies {
            let answer = prompt::answer(task, provider.style(), &reply);
            self.journal.append(&Sample::Answer { task: task.id.clone(), answer, reply })?;
        }
        (self.done, self.streak) = (self.done + count, 0);
        Ok(count)
    }

    fn failed(&mut self, task: &Task, count: usize, failure: Failure) -> Result<usize> {
        let Failure { message, is_fatal } = failure;
        for _ in 0..count {
            self.journal
                .append(&Sample::Failure { task: task.id.clone(), failure: message.clone() })?;
        }
        (self.done, self.failed, self.streak) =
            (self.done + count, self.failed + count, self.streak + 1);
        if is_fatal {
            self.stopped = Some(message);
        } else if self.streak >= FAILURES_IN_A_ROW && self.done < self.total {
            self.stopped =
                Some(format!("{} requests in a row failed, the last with: {message}", self.streak));
        }
        Ok(count)
    }

    fn progress(&self) -> Progress<'static> {
        Progress::Asking { done: self.done, total: self.total, failed: self.failed }
    }
}
