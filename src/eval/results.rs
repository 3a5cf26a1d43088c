//! A run's folder: what was run, the tasks, and each sample as it arrives.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::report::About;
use super::score::Scoring;
use super::tasks::{Selection, Task, require_format};
use crate::lifecycle::write_atomically;

const FORMAT: &str = "1.0.0";
const MANIFEST: &str = "run.json";
const TASKS: &str = "tasks.json";
const SAMPLES: &str = "samples.jsonl";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: String,
    /// A digest of the provider and the tasks. A run continues only one with the same.
    identity: String,
    #[serde(flatten)]
    about: About,
}

/// A line of the samples file.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Sample {
    /// `answer` is the part of `reply` that is scored.
    Answer {
        task: String,
        answer: String,
        reply: String,
    },
    Failure {
        task: String,
        failure: String,
    },
}

/// A task and what became of each completion that was wanted for it.
pub(super) struct Answered {
    pub(super) task: Task,
    pub(super) answers: Vec<String>,
    pub(super) failures: Vec<String>,
    pub(super) unasked: usize,
}

/// The answers and the failures so far, by task.
#[derive(Default)]
pub(super) struct Saved(HashMap<String, (Vec<String>, Vec<String>)>);

impl Saved {
    /// What a run with this identity has left in the folder. Any other content is an error.
    pub(super) fn of(folder: &Path, identity: &str) -> Result<Self> {
        if !folder.join(MANIFEST).exists() {
            let is_free = [TASKS, SAMPLES].iter().all(|name| !folder.join(name).exists());
            ensure!(
                is_free,
                "{} has files that a run would replace; choose another folder",
                folder.display()
            );
            return Ok(Self::default());
        }
        let (is_same_run, saved) = (manifest(folder)?.identity == identity, Self::load(folder)?);
        // A run without answers, as after a mistyped model, has nothing to lose.
        ensure!(
            is_same_run || saved.0.values().all(|(answers, _)| answers.is_empty()),
            "{} holds a run with another provider, other settings or other tasks; choose another folder",
            folder.display()
        );
        Ok(if is_same_run { saved } else { Self::default() })
    }

    fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(SAMPLES);
        let readable = || format!("cannot read {}", path.display());
        let mut saved = Self::default();
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(saved),
            file => file.with_context(readable)?,
        };
        for line in BufReader::new(file).split(b'\n') {
            // A line that a crash cut short is as good as never asked.
            match serde_json::from_slice(&line.with_context(readable)?) {
                Ok(Sample::Answer { task, answer, .. }) => {
                    saved.0.entry(task).or_default().0.push(answer)
                }
                Ok(Sample::Failure { task, failure }) => {
                    saved.0.entry(task).or_default().1.push(failure)
                }
                Err(_) => {}
            }
        }
        Ok(saved)
    }

    /// How many answers and how many failures a task has had.
    pub(super) fn counts(&self, task: &Task) -> (usize, usize) {
        self.0.get(&task.id).map_or((0, 0), |(answers, failures)| (answers.len(), failures.len()))
    }

    /// A failure no longer counts once a later answer has made up for it.
    pub(super) fn take(&mut self, task: Task, samples: usize) -> Answered {
        let (mut answers, mut failures) = self.0.remove(&task.id).unwrap_or_default();
        answers.truncate(samples);
        let missing = samples - answers.len();
        failures.drain(..failures.len().saturating_sub(missing));
        Answered { task, answers, unasked: missing - failures.len(), failures }
    }
}

/// The samples file, locked against other runs until it is dropped.
pub(super) struct Journal(File);

impl Journal {
    pub(super) fn open(folder: &Path, identity: &str, about: &About, tasks: &str) -> Result<Self> {
        let open = || -> Result<Self> {
            fs::create_dir_all(folder)?;
            let path = folder.join(SAMPLES);
            let mut file = File::options().create(true).read(true).append(true).open(path)?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another run is using it");
            }
            if manifest(folder).is_ok_and(|earlier| earlier.identity != identity) {
                // Answers may have come since the run was planned.
                Saved::of(folder, identity)?;
                File::create(folder.join(SAMPLES))?;
            }
            let mut last = *b"\n";
            if file.seek(SeekFrom::End(-1)).is_ok() {
                file.read_exact(&mut last)?;
            }
            if last != *b"\n" {
                file.write_all(b"\n")?;
            }
            let (format, identity) = (FORMAT.to_owned(), identity.to_owned());
            let manifest = Manifest { format, identity, about: about.clone() };
            write_atomically(&folder.join(MANIFEST), &serde_json::to_vec_pretty(&manifest)?)?;
            write_atomically(&folder.join(TASKS), tasks.as_bytes())?;
            Ok(Self(file))
        };
        open().with_context(|| format!("cannot write to {}", folder.display()))
    }

    pub(super) fn append(&mut self, sample: &Sample) -> Result<()> {
        let line = serde_json::to_string(sample)? + "\n";
        self.0.write_all(line.as_bytes()).context("cannot save a sample")
    }
}

pub(super) fn is_folder(path: &Path) -> bool {
    [MANIFEST, SAMPLES].iter().all(|name| path.join(name).is_file())
}

fn manifest(folder: &Path) -> Result<Manifest> {
    let path = folder.join(MANIFEST);
    let read = || -> Result<Manifest> {
        let value: serde_json::Value = serde_json::from_slice(&fs::read(&path)?)?;
        require_format(value["format"].as_str().context("it is not a run's record")?, FORMAT)?;
        Ok(serde_json::from_value(value)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads the folders of one run's shards as one run.
pub(super) fn read(
    folders: &[PathBuf],
    selection: &Selection,
    scoring: &Scoring,
    take: &mut dyn FnMut(Answered) -> Result<()>,
) -> Result<About> {
    let (mut whole, mut seen): (Option<About>, _) = (None, HashSet::new());
    let mut saved = Saved::default();
    for folder in folders {
        ensure!(is_folder(folder), "{} is not a run's folder; score it apart", folder.display());
        let about = manifest(folder)?.about;
        let first = whole.get_or_insert_with(|| about.clone());
        ensure!(
            (&first.provider, first.samples) == (&about.provider, about.samples),
            "{} has another provider or other settings; `versicode eval compare` compares runs",
            folder.display()
        );
        let own = Saved::load(folder)?.0;
        let repeated = own.keys().filter(|id| !seen.insert((*id).clone())).min();
        if let Some(id) = repeated {
            bail!("{} repeats the task {id}; give only the shards of one run", folder.display());
        }
        saved.0.extend(own);
    }
    let mut about = whole.context("there is no folder to read")?;
    let samples = about.samples.unwrap_or(1);
    scoring.require_samples(samples, "the run")?;
    let files: Vec<_> = folders.iter().map(|folder| folder.join(TASKS)).collect();
    let suite = selection.read(&files, &mut |entry| take(saved.take(entry.task, samples)))?;
    about.suite.bad_records.merge(suite.bad_records);
    about.selection.shard = about.selection.shard.filter(|_| folders.len() == 1);
    about.narrowed_to = Some(selection.clone()).filter(|own| !own.terms().is_empty());
    Ok(about)
}
