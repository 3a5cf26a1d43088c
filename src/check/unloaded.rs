//! Submodules that code reaches as attributes, though importing their package doesn't load them.

use super::at_pins::pin_label;
use super::finding::{Finding, Rule};
use crate::lifecycle::Kind;
use crate::resolve::{Evaluator, World};

/// These are only warnings, since any other code may have imported the submodule by then.
pub(super) fn findings(evaluator: &mut Evaluator, world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (range, module) in evaluator.unloaded_submodules() {
        let Some(library) = world.context.library_of(&module) else { continue };
        let history = library.history();
        let loads_it = |&release: &usize| {
            let kind = history.symbol(release, &module).map(|symbol| &symbol.kind);
            matches!(kind, Some(Kind::Module(one)) if one.is_loaded == Some(true))
        };
        let mut others = library.releases_from(world.release(library.id).unwrap_or(0)).into_iter();
        let Some(other) = others.find(loads_it) else { continue };
        let (name, distribution) = (module.dotted(), history.distribution());
        findings.push(Finding {
            dependency: None,
            rule: Rule::ChangedBehaviour,
            range,
            message: format!(
                "`import {}` does not load `{name}`, as it does in {distribution} {} ({}); \
                add `import {name}`",
                module.top_level(),
                history.release(other).version,
                pin_label(library.pin()),
            ),
            library: Some(distribution.to_owned()),
            symbol: Some(name),
            value: None,
        });
    }
    findings
}
