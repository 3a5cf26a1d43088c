//! What each release of a library contains, and where that knowledge is kept.
//!
//! `mine` produces these types, and every later layer reads them.
//!
//! # The model
//!
//! A release is a map from an [`ApiPath`], such as `numpy.linalg:norm`, to a [`Symbol`]. A symbol
//! has a [`Kind`] (module, class, function, attribute or alias) and a [`Status`] (present,
//! uncertain, deprecated, or a *tombstone*, which exists but only raises). A function has a
//! [`Signature`] and a result [`Type`]. A module or a class is *open* if it may have names that
//! aren't listed.
//!
//! [`Symbols`] applies Python's look-up rules to such a map: aliases, submodules and base classes.
//! Its [`Lookup`] tells a name that is absent from one that is merely not listed.
//!
//! A release also has [`Needs`]: what its code surely asks of other distributions and of Python.
//!
//! # Storage
//!
//! | Type | What it is |
//! |---|---|
//! | [`Surface`] | One release in memory, as the miner builds it |
//! | [`HistoryWriter`] | Turns surfaces into the bytes of a file, and finds each [`Rename`] between them |
//! | [`HistoryFile`] | Such a file, which is decoded block by block as look-ups need it |
//! | [`History`] | All known releases of one library, merged from several files |
//! | [`Store`] | The files on disk. `bundled` has those that are built into the binary |
//!
//! The files are CBOR, in which each field and variant has the number that its `n` attribute gives.
//! Names can change freely. A new fact is a field with a new number and a default, and no number is
//! ever used for anything else. `layout` describes the file, and only `format1` knows the first one.
//!
//! `quirks`, `rare` and `stdlib` load what no history shows, from files in data/.

mod block;
mod bundled;
mod cache_dir;
mod file;
mod format1;
mod history;
mod layout;
mod lookup;
mod needs;
mod needs_table;
mod packing;
mod path;
mod quirks;
mod rare;
mod renames;
mod shared_list;
mod signature;
mod spans;
mod status;
pub(crate) mod stdlib;
mod store;
mod surface;
mod symbol;
#[cfg(test)]
mod tests;
mod types;
mod writer;

pub(crate) use bundled::{bundled_history, bundled_names};
pub(crate) use cache_dir::{cache_folder, write_atomically};
pub(crate) use file::HistoryFile;
pub(crate) use history::{
    Coverage, History, ReleaseIndex, ReleaseRange, is_calendar_version, is_same_series,
};
pub(crate) use layout::FormatError;
pub(crate) use lookup::{Ancestry, Found, Lookup, Reached, Receiver, Symbols};
pub(crate) use needs::{CallShape, FileFacts, Need, Needs, PythonFeature, Routine};
pub(crate) use path::ApiPath;
pub(crate) use quirks::{LateCheck, quirks};
pub(crate) use rare::{Lookalike, RareDefault, RareKind, lookalikes, rare_defaults, rare_kinds};
pub(crate) use renames::{Bodies, BodyFacts, BodyFingerprint, Rename, RenameEvidence};
pub(crate) use shared_list::SharedList;
pub(crate) use signature::{Choices, Forward, Overload, Parameter, Signature, parameter_named};
pub(crate) use spans::overlap;
pub(crate) use status::{Notice, Status, Trigger};
pub(crate) use store::{Store, digest};
pub(crate) use surface::{Inspection, Release, Surface, directly_under};
pub(crate) use symbol::{Attribute, Class, Function, Kind, MethodBinding, Module, Symbol};
pub(crate) use types::{Literal, Type};
pub(crate) use writer::HistoryWriter;
