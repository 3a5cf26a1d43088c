//! Lists and installs conda-forge's builds of CPython, through micromamba.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pep440_rs::Version;
use pep508_rs::PackageName;
use serde::Deserialize;

use crate::lifecycle::cache_folder;
use crate::mine::recipes::{PlannedRelease, Recipes};
use crate::process::{program, run_tool};

pub(super) struct Interpreter {
    pub(super) version: Version,
    /// As in `3.12`.
    pub(super) series: String,
    pub(super) program: PathBuf,
    /// The folder that has os.py.
    pub(super) library: PathBuf,
}

impl Interpreter {
    /// Installs the interpreter in the cache folder, unless it is there already.
    pub(super) fn install(version: &Version) -> Result<Self> {
        let is_suited = cfg!(all(target_os = "linux", target_arch = "x86_64"));
        ensure!(is_suited, "Python is mined from its builds for x86-64 Linux; run this there");
        let prefix = cache_folder().join("pythons").join(version.to_string());
        let series = series_of(version);
        let program = prefix.join("bin").join(format!("python{series}"));
        if !program.is_file() {
            let mut create = micromamba("create")?;
            create.args(["--yes", "--no-pyc", "--prefix"]).arg(&prefix);
            run_tool(create.arg(format!("python=={version}")))?;
        }
        let library = prefix.join("lib").join(format!("python{series}")).canonicalize();
        let library = library.with_context(|| format!("{} has no Python", prefix.display()))?;
        Ok(Self { version: version.clone(), series, program, library })
    }
}

#[derive(Deserialize)]
struct SearchAnswer {
    result: SearchResult,
}

#[derive(Deserialize)]
struct SearchResult {
    pkgs: Vec<CondaBuild>,
}

#[derive(Deserialize)]
struct CondaBuild {
    version: String,
    /// In seconds since 1970.
    timestamp: i64,
}

/// Adds to libraries.toml the first and the last release of each series.
pub(in crate::mine) fn plan_interpreters(recipes: &mut Recipes, name: &PackageName) -> Result<()> {
    let recipe = recipes.get(name)?;
    let answer = run_tool(micromamba("search")?.args(["--json", "python"]))?;
    let answer: SearchAnswer =
        serde_json::from_str(&answer).context("micromamba's list of builds is malformed")?;
    let mut first_built: BTreeMap<Version, i64> = BTreeMap::new();
    for build in answer.result.pkgs {
        let Ok(version) = build.version.parse::<Version>() else { continue };
        if !version.any_prerelease() && recipe.from.as_ref().is_none_or(|from| version >= *from) {
            let time = first_built.entry(version).or_insert(build.timestamp);
            *time = build.timestamp.min(*time);
        }
    }
    let published = Vec::from_iter(first_built);
    let mut releases: BTreeMap<_, _> =
        recipe.releases.iter().map(|one| (one.version.clone(), one.clone())).collect();
    for series in published.chunk_by(|a, b| series_of(&a.0) == series_of(&b.0)) {
        for (version, time) in series.first().into_iter().chain(series.last()) {
            let release = PlannedRelease {
                version: version.clone(),
                python: series_of(version),
                platform: None,
                date: jiff::Timestamp::from_second(*time)?.strftime("%F").to_string(),
                read_only: false,
                sdist: false,
            };
            releases.entry(version.clone()).or_insert(release);
        }
    }
    recipes.set_releases(name, releases.into_values().collect())
}

fn series_of(version: &Version) -> String {
    Version::new(version.release().iter().take(2)).to_string()
}

fn micromamba(subcommand: &str) -> Result<Command> {
    let advice = "Python's releases are installed with micromamba; put it on PATH";
    let mut command = Command::new(program("micromamba").context(advice)?);
    command.args([subcommand, "--override-channels", "--channel", "conda-forge"]);
    Ok(command)
}
