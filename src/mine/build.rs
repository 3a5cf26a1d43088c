//! Builds a library's history from the releases that libraries.toml lists.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pep440_rs::Version;
use pep508_rs::PackageName;

use super::installer::Installer;
use super::probe::{self, Examples, NamesByModule, Probe};
use super::reader::OutlineCache;
use super::recipes::{PlannedRelease, Recipes};
use super::{Mined, python, reader, sdist};
use crate::lifecycle::{
    HistoryFile, HistoryWriter, Inspection, Status, Surface, Symbol, Type, write_atomically,
};

pub(crate) struct Build<'a> {
    pub(crate) recipes: &'a Recipes,
    pub(crate) installer: &'a Installer,
    /// Import each release as well as reading it. This runs the library's code.
    pub(crate) probe: bool,
    /// Mine again the releases that the history already has.
    pub(crate) redo: bool,
}

pub(crate) enum BuildProgress<'a> {
    Starting {
        version: &'a Version,
        done: usize,
        total: usize,
    },
    /// Something in a release could not be read, and is unknown.
    Note(String),
}

pub(crate) struct BuildSummary {
    pub(crate) path: PathBuf,
    pub(crate) releases: usize,
    /// How many of the releases were not in the history before.
    pub(crate) mined: usize,
    pub(crate) bytes: usize,
}

impl Build<'_> {
    /// The history file is replaced only once every release is done.
    pub(crate) fn run(
        &self,
        name: &PackageName,
        progress: &dyn Fn(BuildProgress),
    ) -> Result<BuildSummary> {
        let folder = &self.recipes.folder;
        let recipe = self.recipes.get(name)?;
        ensure!(!recipe.releases.is_empty(), "no releases are listed; run with --update");
        let examples = Examples::load(&folder.join("examples").join(format!("{name}.toml")))?;
        let probe = Probe { name, recipe, examples: &examples };
        let probe = (self.probe && !recipe.read_only).then_some(&probe);
        let path = folder.join("histories").join(format!("{name}.history"));
        let old = if self.redo { None } else { fs::read(&path).ok() };
        let old = old.and_then(|bytes| HistoryFile::open(bytes).ok());

        let mut planned: Vec<_> = recipe.releases.iter().collect();
        planned.sort_by_key(|release| &release.version);
        planned.dedup_by_key(|release| &release.version);
        let (mut writer, mut mined) = (HistoryWriter::default(), 0);
        let (mut earlier, outlines) = (NamesByModule::new(), OutlineCache::default());
        for (done, release) in planned.iter().enumerate() {
            let version = &release.version;
            progress(BuildProgress::Starting { version, done, total: planned.len() });
            let probe = if release.can_be_probed() { probe } else { None };
            let reused = old.as_ref().and_then(|old| {
                let position = old.releases().iter().position(|known| {
                    known.version == *version
                        && (probe.is_none() || known.evidence == Inspection::Probed)
                })?;
                Some(old.surface(position))
            });
            let context = || format!("{name} {version}");
            let mut surface = match reused {
                Some(surface) => {
                    add_module_names(&surface, &mut earlier);
                    surface
                }
                None => {
                    let Mined { surface, notes } = self
                        .mine(name, release, probe, &mut earlier, &outlines)
                        .with_context(context)?;
                    for note in notes {
                        progress(BuildProgress::Note(format!("{name} {version}: {note}")));
                    }
                    mined += 1;
                    surface
                }
            };
            surface.release.date = Some(release.date.clone());
            add_platform_names(&mut surface, &recipe.platform_names);
            writer.add(surface);
        }
        let bytes = writer.finish(name.as_ref());
        write_atomically(&path, &bytes)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(BuildSummary { path, releases: planned.len(), mined, bytes: bytes.len() })
    }

    fn mine(
        &self,
        name: &PackageName,
        release: &PlannedRelease,
        probe: Option<&Probe>,
        earlier: &mut NamesByModule,
        outlines: &OutlineCache,
    ) -> Result<Mined> {
        if python::is_python(name) {
            let data = &self.recipes.folder;
            return python::mine(&release.version, data, self.installer, probe.is_some());
        }
        let (files, download) = if release.sdist {
            (sdist::fetch(self.installer, name, &release.version)?, None)
        } else {
            let download = self.installer.fetch(name, &release.version, release.target())?;
            (download.open()?, Some(download))
        };
        let files = files.verified(name, &release.version)?;
        let report = probe.zip(download.as_ref());
        let report =
            report.map(|(probe, download)| probe.report(release, download, &files, earlier));
        let report = report.transpose()?;
        let mut draft = reader::read_with(&files, &self.recipes.get(name)?.layout, outlines)?;
        if let Some(report) = report {
            probe::merge(&mut draft, &report);
        }
        Ok(draft.finish())
    }
}

fn add_module_names(surface: &Surface, known: &mut NamesByModule) {
    for path in surface.symbols.keys().filter(|path| path.name() == path.qualified_name()) {
        known.entry(path.module().into()).or_default().insert(path.name().into());
    }
}

/// Adds each platform-specific name as uncertain, in every module that has one of them. The probe
/// sees only one platform, so it can't tell these from names that don't exist.
fn add_platform_names(surface: &mut Surface, names: &[String]) {
    let known = surface.symbols.keys().filter(|path| names.iter().any(|name| name == path.name()));
    let scopes: Vec<_> = known.filter_map(|path| path.parent()).collect();
    for path in scopes.iter().flat_map(|scope| names.iter().map(|name| scope.child(name))) {
        let uncertain = Symbol { status: Status::Uncertain, ..Symbol::attribute(Type::Unknown) };
        surface.symbols.entry(path).or_insert(uncertain);
    }
}
