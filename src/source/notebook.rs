//! Jupyter's file format.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Document;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Option<Source>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a cell's source must be a string or a list of strings")]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

/// The Python cells. A notebook in another language has none.
pub(super) fn parse(path: &Path, json: &str) -> serde_json::Result<Arc<Document>> {
    // Editors create a notebook as an empty file.
    if json.trim().is_empty() {
        return Ok(Document::from_cells(path, []));
    }
    let Notebook { cells, metadata } = serde_json::from_str(json)?;
    let language = metadata["kernelspec"]["language"].as_str();
    let language = language.or(metadata["language_info"]["name"].as_str());
    let python_source = |cell: Cell| {
        let language = cell.metadata["vscode"]["languageId"].as_str().or(language);
        let is_python = language.is_none_or(|name| name.to_lowercase().contains("python"));
        Some(match cell.source.filter(|_| is_python && cell.cell_type == "code")? {
            Source::Whole(text) => text,
            Source::Lines(lines) => lines.concat(),
        })
    };
    let sources: Vec<_> = cells.into_iter().map(python_source).collect();
    let numbered = (1..).zip(&sources).filter_map(|(n, source)| Some((n, source.as_deref()?)));
    Ok(Document::from_cells(path, numbered))
}
