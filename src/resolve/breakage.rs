//! Where the project enters its dependencies, and what fails behind that.

use pep440_rs::Version;
use serde::{Deserialize, Serialize};

use crate::lifecycle::{ApiPath, History, Need, PythonFeature, ReleaseIndex};

/// Code of a library that starts to run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum EntryPoint {
    /// `import module`, or `from module import name`.
    Import(ApiPath),
    /// A function, by where it is defined.
    Call(ApiPath, Option<SelfClass>),
}

/// The class of a method's `self`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SelfClass {
    pub(super) class: ApiPath,
    /// If not, a subclass may override any method.
    pub(super) is_exact: bool,
}

/// A need of one distribution that another doesn't meet.
#[derive(Clone, Debug)]
pub(crate) struct DependencyFailure {
    /// The distribution that has the need.
    pub(crate) dependent: String,
    /// The distribution that lacks something, or Python.
    pub(crate) provider: String,
    pub(crate) need: Need,
    /// The module or the function that has the need.
    pub(crate) holder: ApiPath,
    pub(crate) line: DependencyLine,
    /// What is missing, or is called wrongly.
    pub(crate) subject: ApiPath,
    pub(crate) fault: Fault,
    /// Whether each release of the provider's history meets the need.
    pub(crate) is_met_in: Vec<bool>,
    /// The distributions that lead to it, with the dependent and the provider.
    pub(crate) libraries: Vec<String>,
    /// The functions that lead to it.
    pub(crate) callers: Vec<ApiPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    Missing,
    /// The callee exists, but only raises.
    Raises,
    Keyword(String),
    TooManyPositional,
    Omitted(String),
    Feature(PythonFeature),
}

/// A line in a release's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DependencyLine {
    /// The release that was read, which may only stand for the pinned one.
    pub(crate) release: Version,
    /// The path from site-packages.
    pub(crate) file: String,
    pub(crate) number: u32,
}

/// A failure as the user is told of it.
#[derive(Debug)]
pub(crate) struct Breakage {
    pub(crate) failure: DependencyFailure,
    pub(crate) message: String,
    /// False if it rests on a choice of the installer that can't be foreseen.
    pub(crate) is_certain: bool,
    pub(crate) ways_out: Vec<WayOut>,
}

/// A release at which a failure is gone, and which the other pins allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WayOut {
    pub(crate) library: String,
    pub(crate) release: Version,
    /// A range that ends at the release, such as `<3`.
    pub(crate) bound: String,
}

impl DependencyFailure {
    /// Whether another release of the dependent has the same need in the same place.
    pub(crate) fn is_also_in(&self, history: &History, release: ReleaseIndex) -> bool {
        let has_it = |needs: &[(u32, Need)]| needs.iter().any(|(_, need)| *need == self.need);
        let module = self.holder.module();
        if self.holder.is_module() {
            return history.loading(release, module).is_some_and(|file| has_it(&file.lines));
        }
        let mut routines = history.routines(release, module).into_iter().flat_map(|f| f.lines);
        routines.any(|(_, one)| one.name == self.holder.qualified_name() && has_it(&one.needs))
    }
}
