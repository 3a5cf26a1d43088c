//! What the Python half of the probe writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::lifecycle::{ApiPath, write_atomically};

/// A position in [`Report::objects`].
pub(super) type ObjectId = usize;

#[derive(Deserialize)]
pub(in crate::mine) struct Report {
    pub(super) modules: BTreeMap<ApiPath, ProbedModule>,
    pub(super) objects: Vec<Object>,
    pub(super) observations: Vec<Observation>,
}

impl Report {
    /// The report in `file`. If there is none, `probe` gives its JSON, which is then kept there.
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
    /// Importing this name gives that module.
    pub(super) same_as: Option<ApiPath>,
    pub(super) names: BTreeMap<String, ObjectId>,
    /// What reading a name warned.
    pub(super) deprecations: BTreeMap<String, String>,
    /// What reading a name raised, if the module lists it or has a message for it.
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
    /// Each one's name, kind as `inspect` names it, and default.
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
pub(super) struct Observation {
    pub(super) scope: ObjectId,
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) fact: Fact,
}

#[derive(Deserialize)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub(super) enum Fact {
    Attribute,
    /// Reading it neither warned nor raised.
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
    /// It holds whatever the arguments are.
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
