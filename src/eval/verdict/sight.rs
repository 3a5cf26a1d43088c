//! Whether the checker can follow an answer, so that its silence means something.

use crate::eval::metrics::has_word;
use crate::eval::snippet::Pinned;
use crate::eval::tasks::Task;
use crate::lifecycle::stdlib;
use crate::syntax::{Node, Tree};
use crate::workspace::{Scope, Workspace};

/// A task's pinned libraries.
pub(super) struct Sight(Pinned);

impl Sight {
    pub(super) fn new(workspace: &Workspace, scope: &Scope) -> Self {
        let release = |name: &String| {
            let version = scope.libraries.choice(name)?.version.clone();
            Some((workspace.known(name).history.clone()?, version))
        };
        Self(Pinned::new(scope.project.pins.keys().filter_map(release)))
    }

    /// Whether the answer is seen to use a library, and has no member that may be one's unseen.
    pub(super) fn follows(&self, task: &Task, answer: &str) -> bool {
        let (program, target) = (task.program(answer), &task.target);
        let tree = Tree::parse(program.code.as_str());
        let found = self.0.uses(&tree, |range, _, _| Some(range));

        // The key name may be a keyword or a string that the code around it gives to the library.
        let has_key_name = has_word(answer, &target.name);
        let is_used =
            found.iter().any(|range| has_key_name || program.answer_overlaps((*range).into()));
        let is_settled = |name: Node| {
            !program.answer_overlaps(name.range().into())
                || (name.text() != target.name && has_word(&target.code, name.text()))
                || found.iter().any(|range| range.end() == name.range().end())
        };
        let members = tree.root().descendants().filter(|node| may_be_in_library(*node));
        is_used
            && members.filter_map(|node| node.field("attribute")).all(is_settled)
            && !self
                .0
                .unproved_errors(&tree)
                .into_iter()
                .any(|at| program.answer_overlaps(at.into()))
    }
}

fn may_be_in_library(node: Node) -> bool {
    node.kind() == "attribute"
        && node.field("object").is_none_or(|object| object.kind() != "string")
        && node.dotted_name().is_none_or(|parts| !stdlib::is_module(parts[0]))
}
