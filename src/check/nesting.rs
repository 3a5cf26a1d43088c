//! Says where code is nested too deeply to check, so that it does not pass for clean.

use super::{Finding, Rule};
use crate::resolve::{Context, MAX_NESTING};

/// The first such place in a file.
pub(super) fn too_deep(context: &Context) -> Option<Finding> {
    let range = context.first_too_deep()?;
    let message = format!(
        "this code is nested past the limit of {MAX_NESTING} levels, so mistakes in it \
         may be missed; split it into several statements"
    );
    Some(Finding { rule: Rule::NoData, range, library: None, symbol: None, message })
}
