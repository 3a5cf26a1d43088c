//! Builds a release's environment and runs the Python half of the probe in it.

use std::path::Path;

use anyhow::{Result, ensure};
use pep508_rs::PackageName;
use serde_json::json;
use tracing::debug;

use super::Examples;
use super::report::ProbeReport;
use super::request::{NamesByModule, ProbeRequest, SCRIPTS, importable, interpreter};
use crate::lifecycle::{cache_folder, digest};
use crate::mine::ReleaseFiles;
use crate::mine::files::{ModuleFiles, import_names};
use crate::mine::installer::{Download, Installer};
use crate::mine::recipes::{PlannedRelease, Recipe};
use crate::process::run_tool;

pub(in crate::mine) struct Probe<'a> {
    pub(in crate::mine) name: &'a PackageName,
    pub(in crate::mine) recipe: &'a Recipe,
    pub(in crate::mine) examples: &'a Examples,
}

impl Probe<'_> {
    /// Probes a release. The report is cached under a hash of all its inputs, so an interrupted
    /// build resumes. `known` has the names of the earlier releases, and gains this one's.
    pub(in crate::mine) fn report(
        &self,
        release: &PlannedRelease,
        download: &Download,
        files: &ReleaseFiles,
        known: &mut NamesByModule,
    ) -> Result<ProbeReport> {
        let modules = files.modules();
        let compiled = modules.iter().filter(|module| module.compiled.is_some());
        let earlier = compiled.filter_map(|module| known.get_key_value(&module.name));
        let earlier_names: NamesByModule =
            earlier.map(|(module, names)| (module.clone(), names.clone())).collect();
        let Recipe { companions, skip, .. } = self.recipe;
        let inputs = json!([self.examples, release, companions, skip, earlier_names]);
        let key = &digest(inputs.to_string().as_bytes())[..16];
        let file = format!("{}-{}-{key}.json.zst", self.name, release.version);
        let scripts = digest(json!(SCRIPTS).to_string().as_bytes());
        let cached = cache_folder().join("probes").join(scripts).join(file);
        let import = || self.import(release, download, &modules, &earlier_names);
        let report = ProbeReport::cached(&cached, import)?;
        report.add_names_to(known);
        Ok(report)
    }

    fn import(
        &self,
        release: &PlannedRelease,
        download: &Download,
        modules: &[ModuleFiles],
        earlier_names: &NamesByModule,
    ) -> Result<Vec<u8>> {
        let is_suited = cfg!(all(target_os = "linux", target_arch = "x86_64"));
        ensure!(is_suited, "the probe imports wheels for x86-64 Linux; run `--probe` there");
        debug!("probing {} {}", self.name, release.version);
        let python = interpreter(&release.python)?;
        let home = tempfile::tempdir()?;
        let site_packages = home.path().join("site-packages");
        self.install(release, download, &python, &site_packages)?;

        let is_skipped = |name: &&str| {
            let is_under = |package: &String| {
                (name.strip_prefix(package)).is_some_and(|r| r.is_empty() || r.starts_with('.'))
            };
            self.recipe.skip.iter().any(is_under)
        };
        let request = ProbeRequest {
            site_packages: &site_packages,
            import_names: import_names(modules),
            modules: importable(modules).filter(|name| !is_skipped(name)).collect(),
            earlier_names,
            examples: self.examples,
            is_audit: false,
            bytecode: cache_folder().join("bytecode"),
        };
        request.send(&python)
    }

    /// Installs a release with its dependencies as of its upload day. If one of them had no wheel
    /// yet, later years are tried.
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
            run_tool(install.args(&self.recipe.companions)).map(drop)
        };
        install_as_of(&release.date).or_else(|error| {
            let year: u32 = release.date.split('-').next().unwrap_or_default().parse()?;
            let mut later = (year..year + 4).map(|year| install_as_of(&format!("{year}-12-31")));
            later.find(Result::is_ok).unwrap_or(Err(error))
        })
    }
}
