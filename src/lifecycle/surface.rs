//! The whole API of one release.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use minicbor::{Decode, Decoder, Encode, decode};
use pep440_rs::Version;

use super::packing::{is_default, version_text};
use super::{ApiPath, Bodies, Needs, SharedList, Symbol, Symbols};

/// What is known of a release apart from its symbols.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Release {
    #[cbor(n(0), with = "version_text")]
    pub(crate) version: Version,
    #[cbor(n(1), decode_with = "known_inspection")]
    pub(crate) evidence: Inspection,
    /// The packages and modules that it installs. Inside a shared namespace they are dotted.
    #[cbor(n(2), skip_if = "is_default")]
    pub(crate) import_names: Vec<String>,
    /// `Requires-Python` from its metadata.
    #[n(3)]
    pub(crate) requires_python: Option<String>,
    /// Each `Requires-Dist` from its metadata.
    #[cbor(skip)]
    pub(crate) requires: SharedList<String>,
    /// The day of its upload, as `2024-06-16`. Only `db build` knows it.
    #[n(4)]
    pub(crate) date: Option<String>,
    /// Whether its [`Needs`] were mined. Older files have none.
    #[cbor(n(5), skip_if = "is_default")]
    pub(crate) has_needs: bool,
}

/// How the facts about a release were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum Inspection {
    /// The release's sources were parsed.
    #[n(0)]
    Read,
    /// The release was also imported and inspected.
    #[n(1)]
    Probed,
}

/// A way that only a later versicode knows counts as the one that proves least.
fn known_inspection<C>(
    decoder: &mut Decoder,
    context: &mut C,
) -> Result<Inspection, decode::Error> {
    match Inspection::decode(decoder, context) {
        Err(error) if error.is_unknown_variant() => Ok(Inspection::Read),
        other => other,
    }
}

/// One release with all of its symbols in memory, as the miner builds it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Surface {
    pub(crate) release: Release,
    pub(crate) symbols: BTreeMap<ApiPath, Symbol>,
    /// Attribute names that the library sets on objects other than `self`.
    pub(crate) assigned_names: BTreeSet<String>,
    pub(crate) bodies: Bodies,
    pub(crate) needs: Needs,
}

impl Surface {
    /// The names directly in a module or class.
    pub(crate) fn children(&self, scope: &ApiPath) -> impl Iterator<Item = (&ApiPath, &Symbol)> {
        directly_under(&self.symbols, scope.child(""))
    }
}

/// The entries whose path is `prefix` and one more name.
pub(crate) fn directly_under<T>(
    map: &BTreeMap<ApiPath, T>,
    prefix: ApiPath,
) -> impl Iterator<Item = (&ApiPath, &T)> {
    let length = prefix.as_str().len();
    map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
        .take_while(move |(path, _)| path.as_str().starts_with(prefix.as_str()))
        .filter(move |(path, _)| !path.as_str()[length..].contains(['.', ':']))
}

impl Symbols for Surface {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        self.symbols.get(path)
    }
}
