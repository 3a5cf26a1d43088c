//! Runs the steps of a check on one file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use text_size::TextRange;

use super::cause::Causes;
use super::changes::add_behaviour_changes;
use super::finding::Finding;
use super::input::{Input, Releases};
use super::rule_findings::{by_lifetime, from_rules};
use super::suppressions::Suppressions;
use super::{at_pins, dependencies, ranges, unchecked};
use crate::patterns::Matcher;
use crate::resolve::{Context, Evaluator, World};
use crate::source::Digest;

/// The result of checking one file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct CheckReport {
    /// The findings in source order, with suppression comments applied. Every rule is on.
    pub(crate) findings: Vec<Finding>,
    /// The imported dotted paths that are neither the project's nor Python's, known to us or not.
    pub(crate) imports: BTreeSet<String>,
    /// Whether the code imports from the standard library.
    pub(crate) imports_python: bool,
    /// Pairs of a library and one of its modules, in which the code looks up a name that may or may
    /// not exist.
    pub(crate) unknown_modules: Vec<(String, String)>,
    /// The uses that fail if they run, where we can't tell whether they do.
    pub(crate) undecided: Vec<TextRange>,
    /// The project's other modules that the findings rest on, each with the digest of its code.
    pub(crate) modules: Vec<(Arc<Path>, Digest)>,
}

pub(crate) fn check_file(input: Input) -> CheckReport {
    check_file_and(input, &Releases::new(), &|_, _, _| {})
}

/// Like [`check_file`], and also reports what has changed since `start`, the releases that the code
/// was written for. `reword` lets a later layer add to the messages.
pub(crate) fn check_file_and(
    input: Input,
    start: &Releases,
    reword: &dyn Fn(Matcher, &mut [Finding], &Causes),
) -> CheckReport {
    let context = Context::new(input.path, input.tree, input.project, input.summaries);
    let world = World::pinned(&context);
    let mut evaluator = Evaluator::new(&world);
    let imports = evaluator.third_party_imports();
    let imports_python = evaluator.imports_python();
    let (mut findings, causes) = examine(input, &world, &mut evaluator);
    let named = |(id, module)| (context.library(id).history().distribution().to_owned(), module);
    let unknown_modules = evaluator.unknown_modules().into_iter().map(named).collect();
    let undecided = evaluator.undecided();
    let mut matcher = Matcher { world: &world, evaluator: &mut evaluator };
    if !start.is_empty() {
        add_behaviour_changes(input, &mut matcher, (&mut findings, &causes), start, &|_| true);
        findings.sort_by_key(Finding::order);
    }
    reword(matcher, &mut findings, &causes);
    CheckReport {
        findings,
        imports,
        imports_python,
        unknown_modules,
        undecided,
        modules: context.modules_read(),
    }
}

/// The findings and their causes, for a caller that has more to ask of the evaluator afterwards.
pub(crate) fn examine<'w>(
    input: Input,
    world: &'w World<'w>,
    evaluator: &mut Evaluator<'w>,
) -> (Vec<Finding>, Causes) {
    let mut causes = Causes::default();
    let mut findings = at_pins::findings(evaluator, world, &mut causes);
    let matcher = &mut Matcher { world, evaluator };
    let by_rules = from_rules(input, matcher, &findings, &by_lifetime);
    // A rule only reports at the place of a known finding if its own is graver.
    findings.retain(|known| by_rules.iter().all(|graver| graver.range != known.range));
    findings.extend(by_rules);
    findings.extend(ranges::outside_range(evaluator, world, &findings, &mut causes));
    findings.extend(super::unloaded::findings(evaluator, world));
    findings.extend(dependencies::findings(evaluator, input.project));
    findings.extend(unchecked::too_deep(world.context));
    findings.extend(unchecked::broken(input.tree, world.context).into_iter().map(|(_, one)| one));
    let mut findings = Suppressions::read(input.tree).apply(findings);
    findings.sort_by_key(Finding::order);
    (findings, causes)
}
