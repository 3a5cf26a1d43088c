//! `versicode eval generate`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::options::{ProviderOptions, SandboxOptions};
use super::terminal::monitored;
use crate::cli::CommandStatus;
use crate::cli::output::{Format, note, print, print_sorted_json, table};
use crate::cli::project::{WorkingFolder, library_hint};
use crate::eval::generate::{GenerateOptions, Generated, LibraryRelease, WantedLibrary, generate};
use crate::eval::monitor::{Monitor, Progress};
use crate::eval::tasks::task_file;
use crate::lifecycle::stdlib;
use crate::lifecycle::{History, write_atomically};
use crate::mine::SyncRequest;
use crate::pins::Requirement;
use crate::source::Document;
use crate::wording::counted;
use crate::workspace::{self, Scope, Workspace};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("provider").requires("describe"))]
pub(super) struct Arguments {
    /// Releases such as name==1.2.3; two of one library also give migration tasks [default: this
    /// project's pins]
    #[arg(value_name = "SPEC")]
    releases: Vec<Requirement>,
    /// The task file to write
    #[arg(short, long, value_name = "FILE", default_value = "versicode-tasks.json")]
    output: PathBuf,
    /// Replace the task file if it exists
    #[arg(long)]
    force: bool,
    /// Use the examples in the releases' docstrings [default, unless another source is named]
    #[arg(long)]
    docstrings: bool,
    /// Use your own code in this file or folder. Running such tasks sends it to the provider
    /// (repeatable)
    #[arg(long, value_name = "PATH")]
    code: Vec<PathBuf>,
    /// Use the answers that name a release in a Stack Exchange dump's Posts.xml
    #[arg(long, value_name = "FILE")]
    posts: Option<PathBuf>,
    /// The most examples to take for each library. Each gives up to three tasks
    #[arg(long, value_name = "COUNT", default_value = "100")]
    examples: NonZeroUsize,
    /// The seed of the choice among examples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Run the doctests, and make tests of those that pass. This runs the libraries' code
    #[arg(long)]
    execute: bool,
    #[command(flatten)]
    sandbox: SandboxOptions,
    /// Have the provider write the descriptions that are missing
    #[arg(long, requires = "provider")]
    describe: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    output_format: Format,
    #[command(flatten)]
    provider: ProviderOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<CommandStatus> {
    let output = arguments.output.display();
    ensure!(!arguments.output.is_dir(), "{output} is a folder; give --output a file's name");
    ensure!(
        arguments.force || !arguments.output.exists(),
        "{output} exists; name another file with --output, or replace it with --force"
    );
    let here = WorkingFolder::get()?;
    let workspace = Workspace::new(workspace::Options::default());
    let scope = workspace.folder_scope(here.path());
    here.require_valid_configuration(&scope)?;

    let uses_docstrings =
        arguments.docstrings || arguments.code.is_empty() && arguments.posts.is_none();
    let needs_releases = uses_docstrings || !arguments.code.is_empty();
    let wishes = wishes(&arguments.releases, &scope)?;
    ensure!(
        !wishes.is_empty() || !needs_releases,
        "found no pins for this folder; name releases, as in `versicode eval generate name==1.2.3`"
    );
    let own_code = own_code(&arguments.code, &here, &workspace)?;
    let posts =
        arguments.posts.as_ref().map(|path| here.existing(path).map(|_| path)).transpose()?;
    let provider = arguments.describe.then(|| arguments.provider.provider()).transpose()?;

    let generated = monitored(|monitor| {
        let wanted = if needs_releases { &wishes[..] } else { &[] };
        let (releases, has_failures) = releases(wanted, &here, monitor)?;
        let options = GenerateOptions {
            releases,
            uses_docstrings,
            own_code,
            posts: posts.map(|path| (path.clone(), histories(&wishes))),
            examples: arguments.examples.get(),
            seed: arguments.seed,
            execute: arguments.execute,
            allows_unsandboxed: arguments.sandbox.allow_unsandboxed,
            describer: provider.as_deref(),
        };
        let generated = generate(&options, monitor)?;
        Ok(Generated { has_failures: generated.has_failures || has_failures, ..generated })
    })?;

    for (reason, count) in &generated.left_out {
        note(format_args!("Left out {}: {reason}.", counted(*count, "snippet")));
    }
    ensure!(!generated.tasks.is_empty(), "found nothing to make a task of");
    let text = task_file(Some("generated"), &generated.tasks)?;
    write_atomically(&std::path::absolute(&arguments.output)?, text.as_bytes())
        .with_context(|| format!("cannot write {output}"))?;
    show(&generated, arguments)?;
    Ok(if generated.has_failures { CommandStatus::Errors } else { CommandStatus::Clean })
}

/// The named releases, or else the project's. A bare name means the project's pin, if it has one.
fn wishes(named: &[Requirement], scope: &Scope) -> Result<Vec<WantedLibrary>> {
    let pinned = |takes_all| scope.sync_requests(takes_all).into_iter();
    if named.is_empty() {
        return Ok(pinned(false).map(|need| WantedLibrary { need, pin: None }).collect());
    }
    let wish = |pin: &Requirement| {
        ensure!(
            pin.doubt.is_none(),
            "give {} as a name and a version, not as a location",
            pin.name
        );
        let own = pinned(true).find(|need| need.name.as_ref() == pin.name);
        if pin.specifier.is_empty()
            && let Some(need) = own
        {
            return Ok(WantedLibrary { need, pin: None });
        }
        let (specifier, python) = (pin.specifier.clone(), scope.project.python.series());
        Ok(WantedLibrary {
            need: SyncRequest { name: pin.name.parse()?, specifier, python },
            pin: Some(pin.clone()),
        })
    };
    named.iter().map(wish).collect()
}

/// Fetches the releases. A failure doesn't stop the others, and the flag says whether there was
/// one.
fn releases(
    wishes: &[WantedLibrary],
    here: &WorkingFolder,
    monitor: &Monitor,
) -> Result<(Vec<Arc<LibraryRelease>>, bool)> {
    let mut releases = Vec::new();
    for wish in wishes {
        monitor.go_on()?;
        match LibraryRelease::of(wish, here.path(), monitor) {
            Ok(release) => releases.push(Arc::new(release)),
            Err(error) => {
                let SyncRequest { name, specifier, .. } = &wish.need;
                let message = format!("error: cannot get {name}{specifier}: {error:#}");
                (monitor.progress)(Progress::Note(&message));
            }
        }
    }
    let has_failures = releases.len() < wishes.len();
    Ok((releases, has_failures))
}

/// The libraries to look for in posts. Without wishes, they are all that the database has.
fn histories(wishes: &[WantedLibrary]) -> Vec<Arc<History>> {
    let workspace = Workspace::new(workspace::Options::default());
    let mut names: BTreeSet<_> = wishes.iter().map(|wish| wish.need.name.to_string()).collect();
    if names.is_empty() {
        names.extend(
            workspace.known_names().into_iter().filter(|name| name != stdlib::DISTRIBUTION),
        );
    }
    let history = |name: &String| {
        let history = workspace.known(name).history.clone();
        if history.is_none() {
            let hint = library_hint(&workspace, name);
            note(format_args!(
                "note: no posts are taken for {name}, which is not in the database{hint}"
            ));
        }
        history
    };
    names.iter().filter_map(history).collect()
}

fn own_code(
    paths: &[PathBuf],
    here: &WorkingFolder,
    workspace: &Workspace,
) -> Result<Vec<(String, Arc<Document>)>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    note("note: these tasks will hold your code, and running them sends it to the provider");
    let paths: Vec<_> = paths.iter().map(|path| here.existing(path)).collect::<Result<_>>()?;
    let found = workspace.discover(&paths);
    found.errors.iter().for_each(|error| note(format_args!("warning: {error}")));
    let read = |path: &PathBuf| {
        let name = here.show(path);
        let skipped = |error: &_| note(format_args!("warning: skipped {name}: {error}"));
        let document = workspace.read_code(path).inspect_err(skipped).ok()?;
        Some((name, document))
    };
    Ok(found.code.iter().filter_map(read).collect())
}

/// The tasks for one release.
#[derive(Default, Serialize)]
struct Counts<'a> {
    tasks: usize,
    with_tests: usize,
    kinds: BTreeMap<&'a str, usize>,
    types: BTreeMap<&'a str, usize>,
}

#[derive(Serialize)]
struct TaskFileSummary<'a> {
    file: &'a str,
    tasks: usize,
    releases: &'a BTreeMap<String, Counts<'a>>,
}

fn show(generated: &Generated, arguments: &Arguments) -> Result<()> {
    let mut releases: BTreeMap<String, Counts> = BTreeMap::new();
    for task in &generated.tasks {
        let counts =
            releases.entry(format!("{}{}", task.library, task.target.version)).or_default();
        counts.tasks += 1;
        counts.with_tests += usize::from(!task.tests.is_empty());
        *counts.kinds.entry(task.kind().name()).or_default() += 1;
        *counts.types.entry(task.lifecycle.as_deref().unwrap_or_default()).or_default() += 1;
    }
    let (file, total) = (arguments.output.display().to_string(), generated.tasks.len());
    if arguments.output_format == Format::Json {
        return print_sorted_json(&TaskFileSummary {
            file: &file,
            tasks: total,
            releases: &releases,
        });
    }
    let listed = |counts: &BTreeMap<&str, usize>| {
        Vec::from_iter(counts.iter().map(|(name, count)| format!("{count} {name}"))).join(", ")
    };
    let rows = releases.iter().map(|(release, one)| {
        let [tasks, with_tests] = [one.tasks, one.with_tests].map(|count| count.to_string());
        [release.clone(), tasks, with_tests, listed(&one.kinds), listed(&one.types)]
    });
    let heading = ["Release", "Tasks", "With tests", "Kinds", "Types"].map(String::from);
    print(&table(&Vec::from_iter([heading].into_iter().chain(rows))))?;
    note(format_args!("Wrote {}; `versicode eval run {file}` runs them.", counted(total, "task")));
    Ok(())
}
