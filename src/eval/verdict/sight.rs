//! Whether the checker can follow an answer, so that its silence means something.

use std::path::Path;
use std::sync::Arc;

use pep440_rs::Version;

use crate::eval::metrics::has_word;
use crate::eval::tasks::Task;
use crate::lifecycle::stdlib;
use crate::pins::normalize_name;
use crate::resolve::{Context, Evaluator, Library, Pin, Project, Summaries, World};
use crate::syntax::{Node, Tree};
use crate::workspace::{Scope, Workspace};

/// A task's pinned libraries, as a project with no modules of its own.
pub(super) struct Sight(Vec<Arc<Library>>);

impl Sight {
    pub(super) fn new(workspace: &Workspace, scope: &Scope) -> Self {
        let library = |name: &String| {
            let version = scope.libraries.choice(name)?.version.clone();
            let pin = Pin::Declared { version, range: None, label: String::new() };
            let history = workspace.known(name).history.clone()?;
            Some(Arc::new(Library { history, pin, has_plugins: false }))
        };
        Self(scope.project.pins.keys().filter_map(library).collect())
    }

    /// Whether the answer is seen to use a library, and has no member that may be one's unseen.
    pub(super) fn follows(&self, task: &Task, answer: &str) -> bool {
        let (program, target) = (task.program(answer), &task.target);
        let (tree, summaries) = (Tree::parse(program.code.as_str()), Summaries::default());
        let context = Context::new(Path::new("answer.py"), &tree, self, &summaries);
        let world = World::pinned(&context);
        let mut found = Evaluator::new(&world).references();
        found.retain(|(_, access)| access.look_up(&world).found().is_some());

        // The key name may be a keyword or a string that the code around it gives to the library.
        let has_key_name = has_word(answer, &target.name);
        let is_used =
            found.iter().any(|(range, _)| has_key_name || program.answer_overlaps((*range).into()));
        let is_settled = |name: Node| {
            !program.answer_overlaps(name.range().into())
                || (name.text() != target.name && has_word(&target.code, name.text()))
                || found.iter().any(|(range, _)| range.end() == name.range().end())
        };
        let members = tree.root().descendants().filter(|node| may_be_in_library(*node));
        is_used && members.filter_map(|node| node.field("attribute")).all(is_settled)
    }
}

fn may_be_in_library(node: Node) -> bool {
    node.kind() == "attribute"
        && node.field("object").is_none_or(|object| object.kind() != "string")
        && node.dotted_name().is_none_or(|parts| !stdlib::is_module(parts[0]))
}

impl Project for Sight {
    fn library(&self, import_name: &str) -> Option<Arc<Library>> {
        let gives = |library: &&Arc<Library>| {
            let mut names = library.history.releases().flat_map(|release| &release.import_names);
            names.any(|name| name == import_name)
        };
        self.0.iter().find(gives).cloned()
    }

    fn distribution(&self, name: &str) -> Option<Arc<Library>> {
        self.0.iter().find(|one| one.history.distribution() == normalize_name(name)).cloned()
    }

    fn find_module(&self, _: &Path, _: usize, _: &str) -> Option<Arc<Path>> {
        None
    }

    fn parse_module(&self, _: &Path) -> Option<Tree> {
        None
    }

    fn python_version(&self) -> Option<Version> {
        None
    }
}
