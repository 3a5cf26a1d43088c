//! Builds a release's environment and runs the Python half of the probe in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use pep508_rs::PackageName;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::report::Report;
use crate::lifecycle::{cache_folder, digest, write_atomically};
use crate::mine::ReleaseFiles;
use crate::mine::files::{ModuleFiles, import_names};
use crate::mine::installer::{Download, Installer, program};
use crate::mine::process::run;
use crate::mine::recipes::{PlannedRelease, Recipe};

const SCRIPTS: [(&str, &str); 6] = [
    ("__init__.py", include_str!("versicode_probe/__init__.py")),
    ("__main__.py", include_str!("versicode_probe/__main__.py")),
    ("examples.py", include_str!("versicode_probe/examples.py")),
    ("modules.py", include_str!("versicode_probe/modules.py")),
    ("objects.py", include_str!("versicode_probe/objects.py")),
    ("watch.py", include_str!("versicode_probe/watch.py")),
];

/// Importing a module with one of these names runs a program.
const PROGRAMS: [&str; 3] = ["__main__", "conftest", "setup"];

/// A file in data/examples. docs/database.md describes the keys.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all(deserialize = "kebab-case"))]
pub(in crate::mine) struct Examples {
    setup: String,
    samples: Vec<String>,
    always: Vec<String>,
    by_argument: Vec<String>,
    varies: Vec<String>,
    values: Vec<ValueExamples>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all(deserialize = "kebab-case"))]
struct ValueExamples {
    candidates: Vec<String>,
    #[serde(default)]
    allows_count: bool,
    examples: Vec<String>,
}

impl Examples {
    /// A library needs no such file.
    pub(in crate::mine) fn load(path: &Path) -> Result<Self> {
        let examples = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => text.map_err(anyhow::Error::from).and_then(|text| Ok(toml::from_str(&text)?)),
        };
        examples.with_context(|| format!("cannot read {}", path.display()))
    }
}

pub(in crate::mine) struct Probe<'a> {
    pub(in crate::mine) name: &'a PackageName,
    pub(in crate::mine) recipe: &'a Recipe,
    pub(in crate::mine) examples: &'a Examples,
}

impl Probe<'_> {
    /// Reports are cached under all that they depend on, so an interrupted build resumes.
    pub(in crate::mine) fn report(
        &self,
        release: &PlannedRelease,
        download: &Download,
        files: &ReleaseFiles,
    ) -> Result<Report> {
        let Recipe { companions, skip, .. } = self.recipe;
        let inputs = json!([SCRIPTS, self.examples, release, companions, skip]).to_string();
        let key = &digest(inputs.as_bytes())[..16];
        let file = format!("{}-{}-{key}.json.zst", self.name, release.version);
        let cached = cache_folder().join("probes").join(file);
        let read_cached = || {
            serde_json::from_slice(&zstd::decode_all(fs::File::open(&cached)?)?)
                .map_err(io::Error::from)
        };
        if let Ok(report) = read_cached() {
            return Ok(report);
        }
        let json = self.import(release, download, &files.modules())?;
        write_atomically(&cached, &zstd::encode_all(&json[..], 3)?)
            .with_context(|| format!("cannot write {}", cached.display()))?;
        serde_json::from_slice(&json).context("the probe's report is malformed")
    }

    fn import(
        &self,
        release: &PlannedRelease,
        download: &Download,
        modules: &[ModuleFiles],
    ) -> Result<Vec<u8>> {
        let is_suited = cfg!(all(target_os = "linux", target_arch = "x86_64"));
        ensure!(is_suited, "the probe imports wheels for x86-64 Linux; run `--probe` there");
        let python = interpreter(&release.python)?;
        let home = tempfile::tempdir()?;
        let site_packages = home.path().join("site-packages");
        self.install(release, download, &python, &site_packages)?;

        let package = home.path().join("versicode_probe");
        fs::create_dir(&package)?;
        for (name, text) in SCRIPTS {
            fs::write(package.join(name), text)?;
        }
        let importable = modules.iter().filter(|module| self.may_import(module));
        let (request, report) = (home.path().join("request"), home.path().join("report"));
        let content = json!({
            "site_packages": site_packages,
            "import_names": import_names(modules),
            "modules": importable.map(|module| &module.name).collect::<Vec<_>>(),
            "examples": self.examples,
        });
        fs::write(&request, content.to_string())?;
        // A bare environment keeps secrets from the library, and the report the same everywhere.
        run(Command::new(python)
            .args(["-S", "-B", "-m", "versicode_probe"])
            .args([&request, &report])
            .env_clear()
            .envs([("HOME", home.path()), ("PYTHONPATH", home.path())])
            .envs([("PYTHONHASHSEED", "0"), ("LC_ALL", "C.UTF-8"), ("PATH", "/usr/bin:/bin")])
            .env("OMP_NUM_THREADS", "1"))?;
        fs::read(&report).context("an import ended the probe; add the module to `skip`")
    }

    /// Where a dependency had no wheel yet on the release's day, later years are tried.
    fn install(
        &self,
        release: &PlannedRelease,
        download: &Download,
        python: &Path,
        site_packages: &Path,
    ) -> Result<()> {
        let uv = Installer::uv()?;
        let install_as_of = |date: &str| {
            let mut install = uv.for_wheels(&["install"], release.target());
            install.arg("--python").arg(python).arg("--target").arg(site_packages);
            install.arg(format!("--exclude-newer={date}T23:59:59Z")).arg("--");
            match download {
                Download::Wheel(wheel) => install.arg(wheel),
                Download::Unpacked { .. } => {
                    install.arg(format!("{}=={}", self.name, release.version))
                }
            };
            run(install.args(&self.recipe.companions)).map(drop)
        };
        install_as_of(&release.date).or_else(|error| {
            let year: u32 = release.date.split('-').next().unwrap_or_default().parse()?;
            let mut later = (year..year + 4).map(|year| install_as_of(&format!("{year}-12-31")));
            later.find(Result::is_ok).unwrap_or(Err(error))
        })
    }

    fn may_import(&self, module: &ModuleFiles) -> bool {
        let is_under = |package: &String| {
            (module.name.strip_prefix(package)).is_some_and(|r| r.is_empty() || r.starts_with('.'))
        };
        let last = module.name.rsplit('.').next().unwrap_or_default();
        (module.source.is_some() || module.is_compiled)
            && !module.is_in_tests()
            && !PROGRAMS.contains(&last)
            && !self.recipe.skip.iter().any(is_under)
    }
}

fn interpreter(version: &str) -> Result<PathBuf> {
    let advice = || format!("this release is probed under python{version}; put it on PATH");
    let mut command = Command::new(program(&format!("python{version}")).with_context(advice)?);
    // pyenv's shims run only the selected version.
    command.env("PYENV_VERSION", version).args(["-c", "import sys; print(sys.executable)"]);
    Ok(run(&mut command).with_context(advice)?.trim().into())
}
