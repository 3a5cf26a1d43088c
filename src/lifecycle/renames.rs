//! Definitions that took each other's place, as the code itself shows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{ApiPath, Kind, Lookup, Receiver, Status, Symbols};

/// Both paths are where a function, a method or a class is defined.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rename {
    pub(crate) old: ApiPath,
    pub(crate) new: ApiPath,
    pub(crate) evidence: Evidence,
}

/// The stronger comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Evidence {
    /// In some release `old` does nothing but warn and pass its arguments on to `new`.
    Forwards,
    /// `old` went or became deprecated as `new` came, and no other definition is like them.
    SameBody,
}

/// What is kept of a definition's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    /// `None` for code so short that a match would prove nothing.
    pub(crate) fingerprint: Option<Fingerprint>,
    /// What it passes every call on to, unchanged.
    pub(crate) forwards_to: Option<ApiPath>,
}

/// A hash of parameters and statements, without docstrings, annotations and warnings.
pub(crate) type Fingerprint = [u8; 6];

pub(crate) type Bodies = BTreeMap<ApiPath, Body>;

/// One release.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) symbols: &'a dyn Symbols,
    pub(super) bodies: &'a Bodies,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Current,
    Deprecated,
    Gone,
}

/// The deprecated wrappers of one release.
pub(super) fn within(release: Side) -> Vec<Rename> {
    release.forwards().filter(|rename| release.state(&rename.old) == State::Deprecated).collect()
}

/// What only two consecutive releases show.
pub(super) fn between(before: Side, after: Side) -> Vec<Rename> {
    let declines = |path: &ApiPath| after.state(path) > before.state(path);
    let is_new = |path: &ApiPath| before.state(path) == State::Gone;
    // A wrapper that stays is no rename, and one that later got code of its own proves nothing.
    let went = |rename: &Rename| after.state(&rename.old) == State::Gone;
    let came = |rename: &Rename| is_new(&rename.old) && !is_new(&rename.new);
    let mut renames: Vec<_> =
        before.forwards().filter(went).chain(after.forwards().filter(came)).collect();

    let later = after.by_fingerprint();
    for (key, earlier) in before.by_fingerprint() {
        let [old] = earlier[..] else { continue };
        let mut others = later.get(&key).into_iter().flatten().filter(|path| **path != old);
        let (Some(&new), None) = (others.next(), others.next()) else { continue };
        // A method that moves with its class is not renamed, and nor is a namesake class's.
        let is_renamed = class_of(old).is_none_or(|class| {
            old.name() != new.name()
                && (class_of(new).as_ref() == Some(&class) || !after.defines(&class))
        });
        if is_renamed && declines(old) && is_new(new) && after.state(new) == State::Current {
            let (old, new) = (old.clone(), new.clone());
            renames.push(Rename { old, new, evidence: Evidence::SameBody });
        }
    }
    renames
}

/// In order, with each pair once, under its stronger evidence.
pub(super) fn distinct(mut renames: Vec<Rename>) -> Vec<Rename> {
    renames.sort();
    renames.dedup_by(|a, b| a.old == b.old && a.new == b.new);
    renames
}

fn class_of(member: &ApiPath) -> Option<ApiPath> {
    member.parent().filter(|scope| !scope.is_module())
}

impl<'a> Side<'a> {
    fn state(self, path: &ApiPath) -> State {
        // A member may have moved to a base, or its class to another module.
        let found = match class_of(path).filter(|class| self.symbols.symbol(class).is_some()) {
            Some(class) => match self.symbols.member(&class, path.name(), Receiver::Instance) {
                Lookup::Unknown => return State::Current,
                lookup => lookup.found(),
            },
            None => self.symbols.follow(path),
        };
        match found.map(|found| found.status) {
            None | Some(Status::Tombstone(_)) => State::Gone,
            Some(Status::Deprecated(_)) => State::Deprecated,
            Some(Status::Present | Status::Uncertain) => State::Current,
        }
    }

    /// The probe may have found that a `def` is not what its name ends up meaning.
    fn defines(self, path: &ApiPath) -> bool {
        self.symbols.symbol(path).is_some_and(|symbol| {
            !matches!(symbol.kind, Kind::Alias(_)) && !matches!(symbol.status, Status::Tombstone(_))
        })
    }

    fn forwards(self) -> impl Iterator<Item = Rename> + use<'a> {
        self.bodies.iter().filter_map(move |(old, body)| {
            let new = self.symbols.follow(body.forwards_to.as_ref()?)?.path;
            (self.defines(old) && self.defines(&new) && new != *old).then(|| Rename {
                old: old.clone(),
                new,
                evidence: Evidence::Forwards,
            })
        })
    }

    /// A method is compared only with those of classes that have its class's name.
    fn by_fingerprint(self) -> FxHashMap<(Fingerprint, &'a str), Vec<&'a ApiPath>> {
        let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (path, body) in self.bodies {
            if let Some(fingerprint) = body.fingerprint.filter(|_| self.defines(path)) {
                let class = path.qualified_name().rsplit_once('.').map_or("", |(class, _)| class);
                groups.entry((fingerprint, class)).or_default().push(path);
            }
        }
        groups
    }
}
