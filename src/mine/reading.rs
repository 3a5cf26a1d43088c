//! Reads one release on a user's machine, where a bad release must never crash the program.

use std::thread;

use anyhow::{Result, anyhow};
use pep440_rs::Version;
use rayon::prelude::*;

use super::absences::{keep_compiled_names, keep_known_absences};
use super::layout::Layout;
use super::recipes::bundled_layout;
use super::{Mined, ReleaseFiles, reader};
use crate::lifecycle::{Coverage, History, HistoryWriter, Inspection};
use crate::source::decode_python;

const STACK_BYTES: usize = 64 << 20;
/// A release with more unreadable files than this gets a count of the rest.
const MAX_NOTES: usize = 3;

pub(crate) struct ReleaseReading {
    /// A history of this one release.
    pub(crate) bytes: Vec<u8>,
    pub(crate) notes: Vec<String>,
}

/// Whether the history already knows all that reading this version could show. Two probed releases
/// of a series say more about a release between them than the reader would.
pub(crate) fn is_covered(history: &History, version: &Version) -> bool {
    let is_probed = |at| history.release(at).evidence == Inspection::Probed;
    match history.coverage(version) {
        Coverage::Exact(_) => true,
        Coverage::WithinSeries(before, after) => is_probed(before) && is_probed(after),
        _ => false,
    }
}

/// A release's Python files, except its own tests, by their paths from site-packages.
pub(crate) fn python_files(files: &ReleaseFiles) -> impl ParallelIterator<Item = (&str, String)> {
    let modules = files.modules().into_iter().filter(|module| !module.is_in_tests());
    let names: Vec<_> = modules.flat_map(|module| [module.source, module.stub]).flatten().collect();
    names
        .into_par_iter()
        .filter_map(|name| Some((name, decode_python(&files.read(name).ok()?).ok()?)))
}

/// Reads a release into a history of its own. `known` is the library's bundled or shared history.
pub(crate) fn read_release(
    name: &str,
    files: &ReleaseFiles,
    known: Option<&History>,
) -> Result<ReleaseReading> {
    let read = || {
        let Mined { mut surface, mut notes } = reader::read(files)?.finish();
        // A history is searched by the public version: `2.1+cpu` is a build of 2.1.
        surface.release.version = surface.release.version.without_local();
        if let Some(known) = known {
            let compiled = bundled_layout(files).into_iter().flat_map(Layout::compiled_scopes);
            keep_compiled_names(&mut surface, known, compiled);
            keep_known_absences(&mut surface, known);
        }
        if notes.len() > MAX_NOTES {
            let rest = notes.drain(MAX_NOTES..).count();
            notes.push(format!("{rest} more files are unknown"));
        }
        let mut writer = HistoryWriter::default();
        writer.add(surface);
        Ok(ReleaseReading { bytes: writer.finish(name), notes })
    };
    on_own_pool(read)
}

/// Runs the reader with the stack that it needs, and makes an error of a panic.
pub(super) fn on_own_pool<T: Send>(read: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // A thread of the caller's pool would take up the caller's other jobs while it waits, and one
    // of those may need this very result. So a plain thread waits, on a pool of its own.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let outcome = thread::scope(|scope| scope.spawn(|| pool.install(read)).join());
    outcome.map_err(|_| anyhow!("the reader failed on it; please report this as a bug"))?
}
