//! Writes patches to files, all or none, and leaves every other byte as it was.

use std::fs;
use std::path::{Path, PathBuf};

use super::encoding::Codec;
use super::transaction::Transaction;
use super::{Document, Files, Patch, decode_text, notebook};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    #[error("it changed meanwhile; run the command again")]
    Changed,
    #[error("its encoding cannot be kept; save it as UTF-8 and run the command again")]
    Encoding,
    #[error("it is read-only; make it writable and run the command again")]
    ReadOnly,
    #[error(
        "it is the same file as {}, which needs other changes; exclude one, or make it a copy",
        .0.display()
    )]
    Twin(PathBuf),
    #[error(
        "{0}; see that it and its folder are writable and have room, and run the command again"
    )]
    Io(std::io::Error),
}

impl From<std::io::Error> for SaveError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

/// Why nothing was saved.
#[derive(Debug)]
pub(crate) struct SaveFailure {
    pub(crate) file: PathBuf,
    pub(crate) cause: SaveError,
    /// The files that could not be put back either, each with a copy of its old content.
    pub(crate) unrestored: Vec<(PathBuf, PathBuf)>,
}

/// Patches the files that the documents were read from, in this order, if they still read the same.
pub(crate) fn save_all<'c>(
    changes: impl IntoIterator<Item = (&'c Document, &'c Patch)>,
) -> Result<(), SaveFailure> {
    let mut transaction = Transaction::default();
    for (document, patch) in changes {
        let mut stage = || {
            let before = fs::read(document.path())?;
            transaction.stage(document.path(), &before, &patched_bytes(document, patch, &before)?)
        };
        stage().map_err(|cause| SaveFailure::of(document.path(), cause))?;
    }
    transaction.commit()
}

/// Gives a file new content, if it still has the old.
pub(crate) fn replace(file: &Path, before: &[u8], after: &[u8]) -> Result<(), SaveFailure> {
    let mut transaction = Transaction::default();
    transaction.stage(file, before, after).map_err(|cause| SaveFailure::of(file, cause))?;
    transaction.commit()
}

impl SaveFailure {
    pub(super) fn of(file: &Path, cause: SaveError) -> Self {
        Self { file: file.to_owned(), cause, unrestored: Vec::new() }
    }
}

/// What the bytes that the document was read from become.
pub(crate) fn patched_bytes(
    document: &Document,
    patch: &Patch,
    bytes: &[u8],
) -> Result<Vec<u8>, SaveError> {
    let as_code = Files::code_from(document.path(), bytes);
    let is_same_code = as_code.is_ok_and(|now| now.text() == document.text());
    let as_text = decode_text(bytes);
    let (text, patch) = match document.is_notebook() {
        true if is_same_code => {
            (&*as_text, &notebook::json_patch(&as_text, document, patch).ok_or(SaveError::Changed)?)
        }
        false if is_same_code || as_text == document.text() => (document.text(), patch),
        _ => return Err(SaveError::Changed),
    };
    let (codec, mark) = Codec::between(bytes, text).ok_or(SaveError::Encoding)?;
    let encode = |part: &str| codec.encode(part).ok_or(SaveError::Encoding);
    let has_old_mac_lines = text.contains('\n') && !bytes.contains(&b'\n');
    let (mut result, mut rest, mut done) = (bytes[..mark].to_vec(), &bytes[mark..], 0);
    for edit in patch.edits() {
        let kept = encode(&text[done..edit.range.start().into()])?.len();
        let dropped = encode(&text[edit.range])?.len();
        result.extend(rest.get(..kept).ok_or(SaveError::Encoding)?);
        let newline = if has_old_mac_lines { "\r" } else { "\n" };
        result.extend(encode(&edit.text.replace('\n', newline))?);
        rest = rest.get(kept + dropped..).ok_or(SaveError::Encoding)?;
        done = edit.range.end().into();
    }
    result.extend(rest);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Edit;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.py");
        fs::write(&path, "b = 2\n").unwrap();
        let patch = Patch::new([Edit::insert(0.into(), "x")]).unwrap();
        let saved = save_all([(&*Document::new(&path, "a = 1\n"), &patch)]);
        assert!(matches!(saved.unwrap_err().cause, SaveError::Changed));
        assert_eq!(fs::read_to_string(&path).unwrap(), "b = 2\n");
    }
}
