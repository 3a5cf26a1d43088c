//! Each of our readers, with what is done next to its result. A panic is a finding: libFuzzer
//! aborts on it before any `catch_unwind` can hide it.

use std::fs;
use std::path::Path;

use serde_json::json;

pub use super::Checker;
use super::{FOLDER, path};
use crate::eval::tasks::Selection;
use crate::lifecycle::HistoryFile;
use crate::mine::{ReleaseFiles, read_release};
use crate::source::{Columns, Document, Files, Place, decode_text};
use crate::workspace::{Options, Workspace};

/// Reads one file of a project as its pins, its configuration or its rewrite rules.
pub fn project_file(name: &str, bytes: &[u8]) {
    let Ok(text) = decode_text(bytes) else { return };
    let document = Document::new(path(name), text);
    let settings = Document::new(path("versicode.toml"), "migrations = ['rules.toml']");
    let settings = (name == "rules.toml").then_some(settings);
    let mut workspace = Workspace::new(Options::default());
    workspace.update(&Vec::from_iter(settings.into_iter().chain([document.clone()])), &[]);
    let scope = workspace.document_scope(&document);
    scope.pin_diagnostics().iter().for_each(|diagnostic| show(&diagnostic.place));
    scope.project.pins.values().filter_map(|pin| pin.place.as_ref()).for_each(show);
}

impl Checker {
    /// Takes the bytes as a file, and as a notebook's cell if a line may be a magic.
    pub fn check(&self, bytes: &[u8]) {
        let Ok(file) = Files::code_from(&path("a.py"), bytes) else { return };
        let has_magic = file.text().lines().any(|line| line.starts_with(['%', '!']));
        let cell = has_magic.then(|| Document::from_cells(path("a.ipynb"), [(1, file.text())]));
        for document in cell.iter().chain([&file]) {
            for remedied in self.0.remedies(document, None).unwrap() {
                show(&remedied.diagnostic.place);
            }
        }
    }

    /// What `api` and `compat` ask of a history.
    pub fn survey(&self, name: &str, code: &str) {
        let _ = self.0.folder_scope(Path::new(FOLDER)).timeline(name);
        let compatibility = self.0.compatibility(&Document::new(path("a.py"), code)).unwrap();
        compatibility.libraries.values().for_each(|fit| drop((fit.bounds(), fit.specifier())));
    }
}

/// Mines a library whose one module has these bytes. Its history must read back.
pub fn library(source: &[u8]) {
    let site = tempfile::tempdir().unwrap();
    let info = site.path().join("acme-1.dist-info");
    fs::create_dir(&info).unwrap();
    fs::write(info.join("METADATA"), "Version: 1").unwrap();
    fs::write(info.join("RECORD"), "acme.py").unwrap();
    fs::write(site.path().join("acme.py"), source).unwrap();
    let reading = read_release("acme", &ReleaseFiles::from_installed(&info).unwrap(), None);
    HistoryFile::open(reading.unwrap().bytes).unwrap().surface(0);
}

/// A history with edits inside its compressed parts, which zstd would otherwise refuse.
///
/// Each edit has eight bytes: a part, an offset, how much to remove and to insert, and what.
pub fn tampered_history(sound: &'static [u8], edits: &[u8]) -> Vec<u8> {
    let mut parts = (0..4).cycle();
    HistoryFile::open(sound).unwrap().tampered(|plain| {
        let own = parts.next();
        for &[part, low, high, counts, ref new @ ..] in edits.as_chunks::<8>().0 {
            if Some(part % 4) == own {
                let start = usize::from(u16::from_le_bytes([low, high])) % (plain.len() + 1);
                let end = plain.len().min(start + usize::from(counts % 5));
                plain.splice(start..end, new[..usize::from(counts / 5 % 5)].iter().copied());
            }
        }
    })
}

/// Reads the bytes as a task file, and as the list of model outputs in a sound record.
pub fn tasks(bytes: &[u8]) {
    let record = json!({
        "dependency": "acme", "version": "1", "masked_code": "<token_mask>", "answer": "a",
        "model_output": String::from_utf8_lossy(bytes),
    });
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jsonl"), bytes).unwrap();
    fs::write(folder.path().join("b.json"), record.to_string()).unwrap();
    let _ = Selection::default().read(&[folder.path().to_owned()], &mut |entry| {
        let _ = (entry.task.pin(), entry.task.year());
        entry.answers.iter().for_each(|answer| drop(entry.task.program(answer)));
        Ok(())
    });
}

/// What the fronts ask of a place.
fn show(place: &Place) {
    let (lines, marked) = place.excerpt();
    assert!(lines.get(marked).is_some());
    place.location(Columns::Utf16);
}
