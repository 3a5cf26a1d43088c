//! Remembers what was looked for in the history.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::history::Successor;
use super::site::Site;
use crate::check::Cause;
use crate::lifecycle::{ApiPath, ReleaseIndex};
use crate::resolve::{Access, LibraryId};

/// The searches of the history that one file has needed so far. Findings repeat, and so do trials.
#[derive(Default)]
pub(crate) struct Searches {
    modules: RefCell<ModuleLists>,
    successors: RefCell<FxHashMap<Question, Vec<Successor>>>,
}

/// The public modules of a distribution's release.
type ModuleLists = FxHashMap<(String, ReleaseIndex), Rc<[ApiPath]>>;

#[derive(PartialEq, Eq, Hash)]
struct Question {
    access: Rc<Access>,
    distribution: String,
    release: ReleaseIndex,
    suggestion: Option<String>,
    /// `None` for a member of a class.
    dotted: Option<String>,
}

impl Site<'_, '_> {
    /// Full names, best first, that work under the pin in place of a module's attribute.
    pub(super) fn successors(&self, cause: &Cause, dotted: &str) -> Vec<Successor> {
        self.remembered(cause, Some(dotted), || self.search_names(cause, dotted))
    }

    /// Other members of the same class, best first.
    pub(super) fn member_successors(&self, cause: &Cause) -> Vec<Successor> {
        self.remembered(cause, None, || self.search_members(cause))
    }

    fn remembered(
        &self,
        cause: &Cause,
        dotted: Option<&str>,
        search: impl FnOnce() -> Vec<Successor>,
    ) -> Vec<Successor> {
        let question = Question {
            access: cause.problem.access.clone(),
            distribution: self
                .world()
                .context
                .library(cause.library)
                .history()
                .distribution()
                .into(),
            release: cause.release,
            suggestion: cause.suggestion.clone(),
            dotted: dotted.map(str::to_owned),
        };
        self.fixer.searches.successors.borrow_mut().entry(question).or_insert_with(search).clone()
    }

    pub(super) fn public_modules(
        &self,
        library: LibraryId,
        release: ReleaseIndex,
    ) -> Rc<[ApiPath]> {
        let history = self.world().context.library(library).history();
        let list = || {
            let mut modules: Vec<_> = history
                .release(release)
                .import_names
                .iter()
                .map(|name| ApiPath::new(&**name))
                .collect();
            let mut next = 0;
            while let Some(package) = modules.get(next).cloned() {
                let inner = history.submodules(release, &package).map(|(path, _)| path);
                modules.extend(
                    inner
                        .filter(|path| {
                            !path.is_private() && !matches!(path.name(), "tests" | "conftest")
                        })
                        .cloned(),
                );
                next += 1;
            }
            modules.into()
        };
        let key = (history.distribution().to_owned(), release);
        self.fixer.searches.modules.borrow_mut().entry(key).or_insert_with(list).clone()
    }
}
