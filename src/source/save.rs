//! Writes a patch to a file, and leaves every other byte as it was.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::encoding::Codec;
use super::{Document, Files, Patch, decode_text, notebook};

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    #[error("it changed meanwhile, so it is left alone; run the command again")]
    Changed,
    #[error("its encoding cannot be kept; save it as UTF-8 and run the command again")]
    Encoding,
    #[error("it is read-only; make it writable and run the command again")]
    ReadOnly,
    #[cfg(unix)]
    #[error("{cause}, and it may be half written; its old content is in {}", copy.display())]
    HalfWritten { cause: io::Error, copy: std::path::PathBuf },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Patches the file that the document was read from, if it still reads the same.
pub(crate) fn save(document: &Document, patch: &Patch) -> Result<(), SaveError> {
    let before = fs::read(document.path())?;
    replace(document.path(), &before, &patched_bytes(document, patch, &before)?)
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

/// Gives a file new content, if it still has the old. A failure never costs the old content.
pub(crate) fn replace(path: &Path, before: &[u8], after: &[u8]) -> Result<(), SaveError> {
    // Writing beside the target of a link keeps the link.
    let path = &fs::canonicalize(path)?;
    let metadata = fs::metadata(path)?;
    if metadata.permissions().readonly() {
        return Err(SaveError::ReadOnly);
    }
    // A new file would part from the other hard links.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return overwrite(path, before, after);
    }
    let file = write_beside(path, after)?;
    require_unchanged(path, before)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only root has to.
        let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.persist(path).map_err(|error| error.error)?;
    Ok(())
}

/// Writes in place. A copy of the old content lies beside the file until it is whole again.
#[cfg(unix)]
fn overwrite(path: &Path, before: &[u8], after: &[u8]) -> Result<(), SaveError> {
    use std::os::unix::fs::FileExt;
    let copy = write_beside(path, before)?;
    require_unchanged(path, before)?;
    // It is not emptied first, so the old content needs no new room on the disk.
    let file = fs::File::options().write(true).open(path)?;
    let fill = |bytes: &[u8]| {
        file.write_all_at(bytes, 0)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    let Err(cause) = fill(after) else { return Ok(()) };
    if fill(before).is_ok() {
        return Err(cause.into());
    }
    let (_, copy) = copy.keep().map_err(|error| error.error)?;
    Err(SaveError::HalfWritten { cause, copy })
}

fn write_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_prefix_in(".versicode-", path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn require_unchanged(path: &Path, before: &[u8]) -> Result<(), SaveError> {
    if fs::read(path)? == before { Ok(()) } else { Err(SaveError::Changed) }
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
        let saved = save(&Document::new(&path, "a = 1\n"), &patch);
        assert!(matches!(saved, Err(SaveError::Changed)));
        assert_eq!(fs::read_to_string(&path).unwrap(), "b = 2\n");
    }
}
