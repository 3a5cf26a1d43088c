//! Says which code could not be checked, so that it does not pass for clean.

use text_size::{TextRange, TextSize};

use super::finding::{Finding, Rule};
use crate::resolve::{Context, MAX_NESTING};
use crate::syntax::Tree;

/// The first place in a file that is nested too deeply.
pub(super) fn too_deep(context: &Context) -> Option<Finding> {
    let message = format!(
        "this code is nested past the limit of {MAX_NESTING} levels, so mistakes in it \
         may be missed; split it into several statements"
    );
    Some(no_data(context.first_too_deep()?, message))
}

/// Each stretch of code that a syntax error hides, with the finding on its first line.
pub(super) fn broken(tree: &Tree, context: &Context) -> Vec<(TextRange, Finding)> {
    let mut ranges = tree.blanked();
    ranges.extend(context.broken_statements());
    ranges.sort_by_key(|range| range.start());
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start() < earlier.end();
        if overlaps {
            *earlier = earlier.cover(*later);
        }
        overlaps
    });
    let finding = |range: TextRange| {
        let mut lines =
            tree.text().get(range.start().into()..range.end().into())?.trim_end().lines();
        let first = TextRange::at(range.start(), TextSize::of(lines.next()?.trim_end()));
        let message = match lines.count() {
            0 => "this line is not checked, since it has a syntax error".to_owned(),
            more => {
                format!("these {} lines are not checked, since they have a syntax error", more + 1)
            }
        };
        Some((range, no_data(first, message)))
    };
    ranges.into_iter().filter_map(finding).collect()
}

fn no_data(range: TextRange, message: String) -> Finding {
    Finding {
        dependency: None,
        rule: Rule::NoData,
        range,
        library: None,
        symbol: None,
        value: None,
        message,
    }
}
