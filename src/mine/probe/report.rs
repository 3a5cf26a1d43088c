//! What the Python half of the probe writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::request::NamesByModule;
use crate::lifecycle::{ApiPath, write_atomically};

/// A position in [`ProbeReport::objects`].
pub(super) type ObjectId = usize;

#[derive(Deserialize)]
pub(in crate::mine) struct ProbeReport {
    pub(super) modules: BTreeMap<ApiPath, ProbedModule>,
    pub(super) objects: Vec<Object>,
    pub(super) observations: Vec<ExampleObservation>,
    /// For each import name, the submodules that are loaded once just it has been imported.
    #[serde(default)]
    pub(super) loaded: BTreeMap<String, BTreeSet<String>>,
}

impl ProbeReport {
    /// Adds the names that each module answered to.
    pub(in crate::mine) fn add_names_to(&self, known: &mut NamesByModule) {
        for (path, module) in &self.modules {
            known.entry(path.as_str().into()).or_default().extend(module.names.keys().cloned());
        }
    }

    /// Loads the report in `file`. If there is none, `probe` makes its JSON, which is then saved
    /// there.
    pub(super) fn cached(file: &Path, probe: impl FnOnce() -> Result<Vec<u8>>) -> Result<Self> {
        let kept = fs::File::open(file).and_then(zstd::decode_all);
        if let Some(report) = kept.ok().and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(report);
        }
        let json = probe()?;
        write_atomically(file, &zstd::encode_all(&json[..], 3)?)
            .with_context(|| format!("cannot write {}", file.display()))?;
        serde_json::from_slice(&json).context("the probe's report is malformed")
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ProbedModule {
    /// The module that importing this name really gives, if that is another one.
    pub(super) same_as: Option<ApiPath>,
    pub(super) names: BTreeMap<String, ObjectId>,
    /// The warning that reading a name gave.
    pub(super) deprecations: BTreeMap<String, String>,
    /// The exception that reading a name raised, if the module lists the name or has a message for
    /// it.
    pub(super) errors: BTreeMap<String, AccessError>,
    pub(super) exports: Option<Vec<String>>,
    pub(super) is_open: bool,
}

#[derive(Deserialize)]
pub(super) struct AccessError {
    pub(super) is_attribute_error: bool,
    pub(super) message: String,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Object {
    /// A built-in value, whose identity means nothing.
    Plain,
    Module {
        path: ApiPath,
    },
    /// A class or function of another library.
    Foreign {
        path: ApiPath,
    },
    Class(ProbedClass),
    Function(ProbedFunction),
    Property {
        class: Option<ObjectId>,
        doc: Option<String>,
        deprecation: Option<String>,
    },
    Value {
        class: ObjectId,
        doc: Option<String>,
    },
}

#[derive(Deserialize)]
pub(super) struct ProbedClass {
    pub(super) path: ApiPath,
    pub(super) bases: Vec<ObjectId>,
    pub(super) metaclass: Option<ObjectId>,
    pub(super) members: BTreeMap<String, ObjectId>,
    pub(super) doc: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ProbedFunction {
    pub(super) path: Option<ApiPath>,
    pub(super) binding: ProbedBinding,
    /// Each parameter's name, its kind as `inspect` spells it, and its default.
    pub(super) parameters: Option<Vec<(String, String, Option<String>)>>,
    #[serde(default)]
    pub(super) is_exact: bool,
    pub(super) doc: Option<String>,
    pub(super) deprecation: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ProbedBinding {
    Instance,
    Class,
    Static,
    /// A method of some object, kept under a name of its own.
    Bound,
}

/// What an example showed about one name in a module or class.
#[derive(Deserialize)]
pub(super) struct ExampleObservation {
    pub(super) scope: ObjectId,
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) fact: Fact,
}

#[derive(Deserialize)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub(super) enum Fact {
    Attribute,
    /// Reading the name neither warned nor raised.
    Quiet,
    Error {
        message: String,
    },
    Warning {
        is_call: bool,
        message: String,
    },
    Result(ObservedResult),
    Values(ObservedValues),
}

#[derive(Deserialize)]
pub(super) struct ObservedResult {
    pub(super) is_call: bool,
    /// The result is the same whatever the arguments are.
    pub(super) is_general: bool,
    /// The class of the first argument, if there was one.
    pub(super) argument: Option<ObjectId>,
    pub(super) result: Option<ObservedType>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ObservedType {
    Instance(ObjectId),
    Sequence(Box<ObservedType>),
    Tuple(Vec<ObservedType>),
}

#[derive(Deserialize)]
pub(super) struct ObservedValues {
    pub(super) parameter: String,
    pub(super) is_first: bool,
    pub(super) allows_count: bool,
    pub(super) accepted: Vec<String>,
    /// Each value with its warning.
    pub(super) deprecated: Vec<(String, String)>,
    pub(super) rejected: Vec<String>,
}
