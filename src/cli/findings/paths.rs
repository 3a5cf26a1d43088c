//! Paths for files that other machines read.

use std::path::Path;

use percent_encoding::percent_decode_str;
use url::Url;

/// Code hosts match paths from the top of the repository, wherever the command ran.
pub(super) fn repository_top(folder: &Path) -> &Path {
    folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder)
}

/// The way from a folder to a file, with `/` on every platform. Both must be absolute.
pub(in crate::cli) fn portable_path(folder: &Path, file: &Path) -> String {
    let relative = || {
        let base = Url::from_directory_path(folder).ok()?;
        let encoded = base.make_relative(&Url::from_file_path(file).ok()?)?;
        Some(percent_decode_str(&encoded).decode_utf8_lossy().into_owned())
    };
    relative().unwrap_or_else(|| file.display().to_string())
}
