//! Writes a patch to a file, and leaves every other byte as it was.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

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
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Patches the file that the document was read from, if it still reads the same.
pub(crate) fn save(document: &Document, patch: &Patch) -> Result<(), SaveError> {
    // Writing beside the target of a link keeps the link.
    let path = fs::canonicalize(document.path())?;
    let before = fs::read(&path)?;
    replace(&path, &before, &patched_bytes(document, patch, &before)?)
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

fn replace(path: &Path, before: &[u8], after: &[u8]) -> Result<(), SaveError> {
    let metadata = fs::metadata(path)?;
    if metadata.permissions().readonly() {
        return Err(SaveError::ReadOnly);
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(after)?;
    file.as_file().sync_all()?;
    if fs::read(path)? != before {
        return Err(SaveError::Changed);
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // A new file would part from the other hard links. The copy has shown that there is room.
        if metadata.nlink() > 1 {
            drop(file);
            return Ok(fs::write(path, after)?);
        }
        // Only root may give a file away, and only root has to.
        let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.persist(path).map_err(|error| error.error)?;
    Ok(())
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
