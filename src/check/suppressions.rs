//! `# versicode: ignore[rule]` and `# versicode: ignore-file[rule]`.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use text_size::{TextRange, TextSize};

use super::finding::{Finding, Rule};
use crate::syntax::{Node, NodeKind, Tree};

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"#\s*versicode\s*:\s*ignore(?<file>-file)?(?:\s*\[(?<rules>[^\]]*)\]|\s|$)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// One rule of one comment.
struct Suppression {
    /// `None` stands for every rule. An error says that there is no such rule.
    rule: Option<Result<Rule, String>>,
    /// The code that the suppression applies to; `None` for the whole file.
    scope: Option<TextRange>,
    /// The part of the comment to mark if the suppression is unused.
    range: TextRange,
}

pub(super) struct Suppressions {
    whole_file: Vec<Suppression>,
    /// The suppressions that apply to some lines, in source order.
    by_line: Vec<Suppression>,
}

impl Suppression {
    fn has_rule(&self, rule: Rule) -> bool {
        match &self.rule {
            Some(named) => *named == Ok(rule),
            // Otherwise a bare comment could never be found unused.
            None => rule != Rule::UnusedIgnore,
        }
    }

    fn unused(&self) -> Finding {
        let place = if self.scope.is_some() { "on this line" } else { "in this file" };
        let message = match &self.rule {
            Some(Ok(rule)) => {
                format!("there is no `{rule}` finding {place} to ignore; remove the suppression")
            }
            Some(Err(no_such_rule)) => no_such_rule.clone(),
            None => format!("there is no finding {place} to ignore; remove the suppression"),
        };
        Finding {
            dependency: None,
            rule: Rule::UnusedIgnore,
            range: self.range,
            library: None,
            symbol: None,
            value: None,
            message,
        }
    }
}

impl Suppressions {
    pub(super) fn read(tree: &Tree) -> Self {
        let mut all = Vec::new();
        if DIRECTIVE.is_match(tree.text()) {
            for comment in
                tree.repaired().root().descendants().filter(|node| node.kind() == NodeKind::Comment)
            {
                read_comment(tree.text(), comment, &mut all);
            }
        }
        let (by_line, whole_file) =
            all.into_iter().partition(|one: &Suppression| one.scope.is_some());
        Self { whole_file, by_line }
    }

    pub(super) fn covers(&self, finding: &Finding) -> bool {
        self.matching(finding).next().is_some()
    }

    /// Drops what is suppressed, and adds a finding for each suppression that did nothing.
    pub(super) fn apply(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let mut used = FxHashSet::default();
        findings.retain(|finding| {
            let mut is_kept = true;
            for suppression in self.matching(finding) {
                used.insert(suppression.range);
                is_kept = false;
            }
            is_kept
        });
        let is_unused = |one: &&Suppression| {
            // Only a migration shows a change of behaviour, so a plain check can't call this
            // unused.
            let is_for_moves = one.rule == Some(Ok(Rule::ChangedBehaviour));
            !used.contains(&one.range) && !one.has_rule(Rule::UnusedIgnore) && !is_for_moves
        };
        let unused =
            self.whole_file.iter().chain(&self.by_line).filter(is_unused).map(Suppression::unused);
        findings.extend(unused.filter(|finding| !self.covers(finding)));
        findings
    }

    fn matching(&self, finding: &Finding) -> impl Iterator<Item = &Suppression> {
        let range = finding.range;
        let first = self
            .by_line
            .partition_point(|one| one.scope.is_some_and(|scope| scope.end() < range.start()));
        let overlaps =
            move |one: &&Suppression| one.scope.is_some_and(|scope| scope.start() < range.end());
        let on_its_lines = self.by_line[first..].iter().take_while(overlaps);
        self.whole_file.iter().chain(on_its_lines).filter(|one| one.has_rule(finding.rule))
    }
}

fn read_comment(source: &str, comment: Node, all: &mut Vec<Suppression>) {
    let start = usize::from(comment.range().start());
    let range = |from: usize, length: usize| {
        TextRange::at(TextSize::new(from as u32), TextSize::new(length as u32))
    };
    for directive in DIRECTIVE.captures_iter(comment.text()) {
        let scope = directive.name("file").is_none().then(|| {
            let lines = lines_governed(source, start);
            range(lines.start, lines.len())
        });
        let Some(whole) = directive.get(0) else { continue };
        let whole = range(start + whole.start(), whole.as_str().trim_end().len());
        let Some(list) = directive.name("rules").filter(|list| !list.as_str().trim().is_empty())
        else {
            all.push(Suppression { rule: None, scope, range: whole });
            continue;
        };
        let mut offset = start + list.start();
        for entry in list.as_str().split(',') {
            let name = entry.trim();
            let own = range(offset + entry.len() - entry.trim_start().len(), name.len());
            let range = if list.as_str().contains(',') { own } else { whole };
            if !name.is_empty() {
                all.push(Suppression { rule: Some(name.parse()), scope, range });
            }
            offset += entry.len() + 1;
        }
    }
}

/// The lines that a comment applies to: its own, and if it stands alone, all up to the next line of
/// code.
fn lines_governed(source: &str, comment: usize) -> std::ops::Range<usize> {
    let start = source[..comment].rfind('\n').map_or(0, |newline| newline + 1);
    let mut end = start;
    for line in source[start..].split_inclusive('\n') {
        end += line.len();
        if !line.trim_start().starts_with('#') {
            break;
        }
    }
    start..end - usize::from(source[..end].ends_with('\n'))
}
