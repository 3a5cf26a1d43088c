//! Runs the example on the page of `resolve`, so that the page can't go stale.

use std::path::Path;
use std::sync::Arc;

use pep440_rs::Version;

use super::lower::lower;
use super::summary::TermId;
use super::{Context, Evaluator, Library, LibraryPin, Occurrence, ProjectView, Summaries, World};
use crate::lifecycle::{ApiPath, History, Symbols, bundled_history};
use crate::syntax::Tree;

/// A project that pins one library, and has no modules of its own.
struct OneLibrary(Arc<Library>);

impl OneLibrary {
    fn new(name: &str, version: &str) -> Self {
        let history = Arc::new(History::merge(vec![bundled_history(name).unwrap()]).unwrap());
        let version = version.parse().unwrap();
        let pin = LibraryPin::Declared { version, range: None, label: String::new() };
        Self(Arc::new(Library { history, pin, has_plugins: false, guests: Vec::new() }))
    }
}

impl ProjectView for OneLibrary {
    fn library(&self, import_name: &str) -> Option<Arc<Library>> {
        self.distribution(import_name)
    }

    fn distribution(&self, name: &str) -> Option<Arc<Library>> {
        (name == self.0.history.distribution()).then(|| self.0.clone())
    }

    fn find_module(&self, _: &Path, _: usize, _: &str) -> Option<Arc<Path>> {
        None
    }

    fn parse_module(&self, _: &Path) -> Option<Tree> {
        None
    }

    fn search(&self, _: Occurrence, _: &str) -> Arc<[Arc<Path>]> {
        Arc::default()
    }

    fn python_version(&self) -> Option<Version> {
        None
    }
}

/// The page's code blocks: the source, its summary, some values, and the problems.
fn blocks_of_the_page() -> [String; 4] {
    let mut page = String::new();
    for line in include_str!("mod.rs").lines().filter_map(|line| line.strip_prefix("//! ")) {
        page.push_str(line);
        page.push('\n');
    }
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks = fenced.map(|block| block.split_once('\n').unwrap().1.to_owned());
    Vec::from_iter(blocks).try_into().unwrap()
}

#[test]
fn the_example_has_the_summary_on_the_page() {
    let [source, summary, ..] = blocks_of_the_page();
    assert_eq!(lower(&Tree::parse(source.as_str()), false).to_string(), summary);
}

#[test]
fn the_example_has_the_values_and_problems_on_the_page() {
    let [source, _, values, problems] = blocks_of_the_page();
    let (project, summaries) = (OneLibrary::new("numpy", "1.26.4"), Summaries::default());
    let tree = Tree::parse(source.as_str());
    let context = Context::new(Path::new("example.py"), &tree, &project, &summaries);
    let world = World::pinned(&context);
    let mut evaluator = Evaluator::new(&world);

    let mut printed = String::new();
    for term in [4, 5, 7, 11].map(TermId) {
        printed += &format!("{term} = {}\n", evaluator.value(context.file(), term));
    }
    assert_eq!(printed, values);

    let mut printed = String::new();
    for used in context.uses() {
        for problem in evaluator.problems(used) {
            let reason = evaluator.suppression_reason(used, &problem);
            let reason = reason.map_or("none", |reason| reason.name());
            printed += &format!("u{used}: {problem}; reason to drop it: {reason}\n");
        }
    }
    assert_eq!(printed, problems);
}

#[test]
fn functions_and_classes_are_printed() {
    let source = "class A(B):\n    def f(self, x=1):\n        self.y = x\n        return x\n";
    let printed = lower(&Tree::parse(source), false).to_string();
    for part in
        ["\n  f0 = def f(self: t", " in c0, returns when [g0]\n", "\n  c0 = class A(t3) {f = t"]
    {
        assert!(printed.contains(part), "{part:?} is not in:\n{printed}");
    }
}

#[test]
fn the_logged_value_comes_from_the_cache_alone() {
    let (project, summaries) = (OneLibrary::new("numpy", "1.26.4"), Summaries::default());
    let tree = Tree::parse("import numpy\nnumpy.float\n");
    let context = Context::new(Path::new("example.py"), &tree, &project, &summaries);
    let world = World::pinned(&context);
    let mut evaluator = Evaluator::new(&world);
    let (file, used) = (context.file(), &context.file().summary.uses[1]);

    assert_eq!(evaluator.examined_value(file, used), "t3 was not evaluated");
    assert!(context.libraries().is_empty());
    evaluator.problems(1);
    assert_eq!(evaluator.examined_value(file, used), "t3 = module numpy");
}

#[test]
fn a_search_by_change_points_gives_what_each_release_would() {
    let source = "import pandas as pd\n\
        frame = pd.read_csv('a', squeeze=True)\n\
        frame.append(frame).groupby('a').mad()\n\
        pd.DataFrame().iteritems(), pd.Series([1]).str.split('a', 1), pd.Int64Index, pd.np\n\
        if pd.__version__ >= '2.1': pd.DataFrame().map(len)\n";
    let (project, summaries) = (OneLibrary::new("pandas", "1.5.3"), Summaries::default());
    let tree = Tree::parse(source);
    let context = Context::new(Path::new("example.py"), &tree, &project, &summaries);
    let library = context.library_named("pandas").unwrap();
    let all = library.history().indices();
    for used in context.uses() {
        let ask =
            |world: &World| {
                let mut evaluator = Evaluator::new(world);
                let problems = evaluator.problems(used).into_iter();
                Vec::from_iter(problems.map(|one| {
                    (one.to_string(), evaluator.suppression_reason(used, &one).is_some())
                }))
            };
        let each = all.clone().map(|release| ask(&World::at(&context, library.id, release)));
        assert_eq!(World::in_each_release(&context, library.id, ask), Vec::from_iter(each));
    }

    let has_it = |world: &World| world.symbol(&ApiPath::new("pandas:Int64Index")).is_some();
    assert!(World::across(&context, library.id, all.clone(), has_it).count() < all.len() / 3);
}
