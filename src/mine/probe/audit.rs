//! Reads an installed release and imports it, so that the two can be compared.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pep508_rs::PackageName;
use tempfile::TempDir;

use super::claims::{self, Audit};
use super::report::ProbeReport;
use super::request::{FatalImport, ProbeRequest, importable, interpreter};
use super::{Examples, NamesByModule};
use crate::lifecycle::cache_folder;
use crate::mine::installer::Installer;
use crate::mine::reading::on_own_pool;
use crate::mine::{ReleaseFiles, reader};
use crate::process::run_tool;

/// Part of a cached report's file name. Raise it when the probe records something else.
const REPORT_VERSION: u32 = 1;
/// The probe starts again after each module that ends the interpreter, at most this often.
const MAX_FATAL_IMPORTS: usize = 8;

/// A Python, and a folder of distributions that it can import.
pub(crate) struct Installation {
    python: PathBuf,
    site_packages: PathBuf,
    _scratch: Option<TempDir>,
}

impl Installation {
    /// Installs wheels and their dependencies in a temporary folder, which is deleted on drop.
    pub(crate) fn throwaway(requirements: &[String], python_version: &str) -> Result<Self> {
        let (python, scratch) = (interpreter(python_version)?, tempfile::tempdir()?);
        let site_packages = scratch.path().join("site-packages");
        let mut install = Installer::uv()?.command();
        install.args(["install", "--only-binary=:all:", "--python"]).arg(&python);
        run_tool(install.arg("--target").arg(&site_packages).arg("--").args(requirements))
            .with_context(|| format!("cannot install {}", requirements.join(" ")))?;
        Ok(Self { python, site_packages, _scratch: Some(scratch) })
    }

    pub(crate) fn existing(environment: &Path) -> Result<Self> {
        let python = std::path::absolute(environment)?.join("bin/python");
        let folder = environment.display();
        ensure!(python.is_file(), "{folder} has no bin/python; name a virtual environment");
        let ask = "import sysconfig; print(sysconfig.get_path('purelib'))";
        let site_packages =
            run_tool(Command::new(&python).args(["-I", "-B", "-c", ask]))?.trim().into();
        Ok(Self { python, site_packages, _scratch: None })
    }

    /// Each distribution's name, and its `.dist-info` folder.
    pub(crate) fn distributions(&self) -> Result<Vec<(PackageName, PathBuf)>> {
        let entries = fs::read_dir(&self.site_packages)
            .with_context(|| format!("cannot list {}", self.site_packages.display()))?;
        let named = |entry: fs::DirEntry| {
            let file = entry.file_name().into_string().ok()?;
            let (name, _) = file.strip_suffix(".dist-info")?.split_once('-')?;
            Some((name.parse().ok()?, entry.path()))
        };
        let mut found: Vec<_> = entries.flatten().filter_map(named).collect();
        found.sort();
        Ok(found)
    }

    /// Audits one distribution. The probe's report is cached in the folder `reports`.
    pub(crate) fn audit(&self, dist_info: &Path, reports: &Path) -> Result<Audit> {
        let files = ReleaseFiles::from_installed(dist_info)?;
        let modules = files.modules();
        let is_test =
            |name: &&str| name.split('.').any(|part| part == "test" || part.starts_with("test_"));
        let wanted: Vec<_> = importable(&modules).filter(|name| !is_test(name)).collect();
        let release = dist_info.file_stem().unwrap_or_default().to_string_lossy();
        let file = reports.join(format!("{release}.v{REPORT_VERSION}.json.zst"));
        let report = ProbeReport::cached(&file, || self.import(&files, wanted.clone()))?;
        let surface = on_own_pool(|| Ok(reader::read(&files)?.finish().surface))?;
        Ok(claims::check(&surface, &report, &wanted))
    }

    fn import(&self, files: &ReleaseFiles, modules: Vec<&str>) -> Result<Vec<u8>> {
        let mut import_names = files.import_names();
        import_names.retain(|name| modules.contains(&name.as_str()));
        let mut request = ProbeRequest {
            site_packages: &self.site_packages,
            import_names,
            modules,
            earlier_names: &NamesByModule::new(),
            examples: &Examples::default(),
            is_audit: true,
            bytecode: cache_folder().join("bytecode"),
        };
        for _ in 0..MAX_FATAL_IMPORTS {
            match request.send(&self.python).map_err(|error| error.downcast()) {
                Ok(json) => return Ok(json),
                Err(Ok(FatalImport(fatal))) => request.modules.retain(|name| *name != fatal),
                Err(Err(error)) => return Err(error),
            }
        }
        anyhow::bail!("{MAX_FATAL_IMPORTS} of its modules ended the interpreter")
    }
}
