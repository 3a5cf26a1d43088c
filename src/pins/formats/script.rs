//! The `# /// script` block of PEP 723.

use std::sync::Arc;

use super::{Declared, Reader, pyproject};
use crate::pins::Toml;
use crate::pins::merge::Role;
use crate::source::{Document, range_within};

const OPENING: &str = "# /// script";

pub(in crate::pins) fn read(reader: &mut Reader, document: &Arc<Document>) -> Option<Declared> {
    let text = document.text();
    let mut starts = text.match_indices(OPENING).map(|(at, _)| at);
    let start = starts.find(|&at| at == 0 || text[..at].ends_with('\n'))?;
    let mut lines = text[start..].lines();
    let opening = lines.next().filter(|line| line.trim_end() == OPENING)?;
    let comments: Vec<_> = lines.take_while(|line| line.starts_with('#')).collect();
    let Some(end) = comments.iter().rposition(|line| line.trim_end() == "# ///") else {
        let message = "this block is not closed; end it with a line `# ///`";
        reader.report(document.place_of(opening), message);
        return Some(Declared::default());
    };
    // Spaces stand in for all that is not TOML, so that offsets stay the script's.
    let mut block = String::new();
    for content in comments[..end].iter().map(|line| &line[1..]) {
        let offset = usize::from(range_within(text, content).start());
        block.extend(std::iter::repeat_n(' ', offset - block.len()));
        block.extend([content, "\n"]);
    }
    let toml = Toml::parse_text(document, &block);
    reader.problems.extend(toml.error.clone());
    let requires_python = toml.root().get("requires-python").text().and_then(|t| t.parse().ok());
    let mut declared = Declared { requires_python, ..Declared::default() };
    declared.add(Role::Main, reader.array(toml.root().get("dependencies")));
    pyproject::apply_uv_settings(reader, toml.root().get("tool.uv"), &mut declared);
    Some(declared)
}
