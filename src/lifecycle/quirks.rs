//! data/quirks.toml: what libraries do that their histories don't show.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pep440_rs::Version;
use serde::Deserialize;

use super::{ApiPath, Status, Symbol};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Quirks {
    /// Callees that read positional arguments by their values, whatever their signatures call them.
    pub(crate) ignores_positions: Vec<String>,
    /// Parameters, as `callee(name)`, whose recommended replacement suits only some values.
    pub(crate) partial_advice: Vec<String>,
    /// Parameters whose string a method's result keeps as it was written.
    pub(crate) echoed_parameters: Vec<String>,
    /// Functions that add no name to any module, and keep the signature of what they decorate.
    pub(crate) inert: Vec<String>,
    /// Class decorators that add members with computed names, and replace none.
    pub(crate) adds_members: Vec<String>,
    /// Class decorators that only replace the methods that have an empty body.
    pub(crate) fills_placeholders: Vec<String>,
    /// Packages that are private, though their names don't say so.
    pub(crate) internal: Vec<String>,
    delegating: Vec<Delegating>,
    shared_values: Vec<SharedValues>,
    pub(crate) moved: Vec<MovedPackage>,
    pub(crate) late_checks: Vec<LateCheck>,
    pub(crate) scalar_results: Vec<ScalarResult>,
    /// The names that a history calls deprecated by mistake, each with the replacement that it
    /// gives.
    false_deprecations: BTreeMap<ApiPath, String>,
    /// For each callee, the parameters that refuse every value but their new default.
    pub(crate) forced_defaults: BTreeMap<String, Vec<String>>,
    /// For a package, the methods through which an argument takes over a call of its functions.
    pub(crate) dispatch_hooks: BTreeMap<String, Vec<String>>,
    /// The functions that add a member of the given name to a class, each with that class.
    pub(crate) registrars: BTreeMap<String, String>,
    /// For a distribution, the modules of other libraries whose place it may take.
    pub(crate) substitutes: BTreeMap<String, Vec<String>>,
    pub(crate) binary_breaks: Vec<BinaryBreak>,
}

/// A release under which the compiled code of other libraries' earlier releases no longer loads.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BinaryBreak {
    pub(crate) library: String,
    pub(crate) since: Version,
    /// The first release of each of those libraries that loads again.
    pub(crate) rebuilt: BTreeMap<String, Version>,
}

/// A package whose old contents live on in another package, under the same inner names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MovedPackage {
    pub(crate) package: String,
    /// The first release without them.
    pub(crate) since: Version,
    pub(crate) to: String,
    /// The modules and names that were dropped instead, without the package's name.
    pub(crate) except: Vec<String>,
}

/// Classes whose constructors only store their arguments, and that check the values later.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LateCheck {
    pub(crate) base: ApiPath,
    /// The methods that check the object's values.
    pub(crate) methods: Vec<String>,
    /// The functions that check the values of an argument.
    pub(crate) functions: Vec<String>,
    /// The classes and functions that make an object whose check includes its arguments' checks.
    pub(crate) wrappers: Vec<String>,
    /// The method whose keywords replace values. It gives the object back.
    pub(crate) setter: String,
}

/// Methods that may give any object, whatever they declare, if their first argument is a string.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ScalarResult {
    pub(crate) class: ApiPath,
    pub(crate) methods: Vec<String>,
    /// Whether that also holds for any other first argument, except a list or a dictionary.
    pub(crate) for_functions: bool,
}

/// Functions that leave the work to their first argument, whose class then decides the result's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Delegating {
    package: String,
    functions: Vec<String>,
}

/// Functions whose parameter takes the same strings as that of another in their package.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SharedValues {
    like: String,
    parameter: String,
    functions: Vec<String>,
}

impl Quirks {
    /// The function whose known strings for the parameter also hold for this one.
    pub(crate) fn source_of_values(&self, function: &ApiPath, parameter: &str) -> Option<&str> {
        let shared = self.shared_values.iter().find(|one| {
            one.parameter == parameter
                && one.like.split('.').next() == Some(function.top_level())
                && one.functions.iter().any(|name| name == function.qualified_name())
        })?;
        Some(&shared.like)
    }

    pub(crate) fn delegates_to_argument(&self, function: &ApiPath) -> bool {
        self.delegating.iter().any(|Delegating { package, functions }| {
            package == function.top_level()
                && functions.iter().any(|name| name == function.qualified_name())
        })
    }
}

pub(crate) fn quirks() -> &'static Quirks {
    static FILE: LazyLock<Quirks> = LazyLock::new(|| {
        toml::from_str(include_str!("../../data/quirks.toml")).expect("the file is valid")
    });
    &FILE
}

/// Corrects a stored symbol that data/quirks.toml lists as deprecated by mistake.
pub(super) fn amend(path: &ApiPath, symbol: &mut Symbol) {
    if let Status::Deprecated(notice) = &symbol.status
        && notice.replacement.is_some()
        && quirks().false_deprecations.get(path) == notice.replacement.as_ref()
    {
        symbol.status = Status::Present;
    }
}
