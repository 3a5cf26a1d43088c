//! A page for each rule, written to the cache so that a diagnostic's code can link to it offline.

use std::fs;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use tower_lsp_server::gen_lsp_types::Uri;

use super::convert;
use crate::check::Rule;
use crate::lifecycle::cache_folder;

const MANUAL: &str = include_str!("../../docs/rules.md");

/// The pages that these lead to are not in the cache.
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[([^\]]+)\]\([a-z0-9.#-]+\)").expect("the pattern is valid"));

/// `None` if the cache cannot be written.
pub(super) fn uri(rule: Rule) -> Option<Uri> {
    static URIS: [OnceLock<Option<Uri>>; Rule::ALL.len()] =
        [const { OnceLock::new() }; Rule::ALL.len()];
    URIS[rule as usize].get_or_init(|| write(rule)).clone()
}

fn write(rule: Rule) -> Option<Uri> {
    let heading = format!("## {rule}");
    let section = MANUAL.lines().skip_while(|line| *line != heading).skip(1);
    let mut is_in_code = false;
    let section = section.take_while(|line| {
        is_in_code ^= line.starts_with("```");
        is_in_code || !line.starts_with('#')
    });
    let page = format!(
        "# versicode: {rule}\n{}\n\nTo silence one finding, end its line with \
         `# versicode: ignore[{rule}]`.\n",
        LINK.replace_all(&section.collect::<Vec<_>>().join("\n"), "$1").trim_end()
    );
    let folder = cache_folder().join("rules");
    let path = folder.join(format!("{rule}.md"));
    if fs::read_to_string(&path).ok().as_ref() != Some(&page) {
        // The first diagnostics wait for this, so it is not flushed. The next start mends half a page.
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, page)).ok()?;
    }
    convert::uri(&path)
}
