//! Detects renamed definitions by comparing their code, within one release and between two.

use std::collections::BTreeMap;

use minicbor::{Decode, Encode};
use rustc_hash::FxHashMap;

use super::{ApiPath, Kind, Lookup, Receiver, Status, Symbols};

/// A definition and the one that took its place. Both paths are where a function, a method or a
/// class is defined.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Rename {
    #[n(0)]
    pub(crate) old: ApiPath,
    #[n(1)]
    pub(crate) new: ApiPath,
    #[n(2)]
    pub(crate) evidence: RenameEvidence,
}

/// What shows a rename. The stronger evidence comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum RenameEvidence {
    /// In some release `old` does nothing but warn and pass its arguments on to `new`.
    #[n(0)]
    Forwards,
    /// `old` went or became deprecated as `new` came, and no other definition is like them.
    #[n(1)]
    SameBody,
}

/// What is kept of a definition's code.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct BodyFacts {
    /// `None` for code so short that a match would prove nothing.
    #[cbor(n(0), with = "minicbor::bytes")]
    pub(crate) fingerprint: Option<BodyFingerprint>,
    /// The function to which this one passes every call on, unchanged.
    #[n(1)]
    pub(crate) forwards_to: Option<ApiPath>,
}

/// A hash of parameters and statements, without docstrings, annotations and warnings.
pub(crate) type BodyFingerprint = [u8; 6];

pub(crate) type Bodies = BTreeMap<ApiPath, BodyFacts>;

/// The symbols and bodies of one release.
#[derive(Clone, Copy)]
pub(super) struct ReleaseView<'a> {
    pub(super) symbols: &'a dyn Symbols,
    pub(super) bodies: &'a Bodies,
}

/// How far a definition is on its way out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Availability {
    Current,
    Deprecated,
    Gone,
}

/// The renames that one release shows: deprecated functions that only call another.
pub(super) fn within(release: ReleaseView) -> Vec<Rename> {
    release
        .forwards()
        .filter(|rename| release.state(&rename.old) == Availability::Deprecated)
        .collect()
}

/// The renames that only a comparison of two consecutive releases shows.
pub(super) fn between(before: ReleaseView, after: ReleaseView) -> Vec<Rename> {
    let declines = |path: &ApiPath| after.state(path) > before.state(path);
    let is_new = |path: &ApiPath| before.state(path) == Availability::Gone;
    // A wrapper that stays is no rename, and one that later got code of its own proves nothing.
    let went = |rename: &Rename| after.state(&rename.old) == Availability::Gone;
    let came = |rename: &Rename| is_new(&rename.old) && !is_new(&rename.new);
    let mut renames: Vec<_> =
        before.forwards().filter(went).chain(after.forwards().filter(came)).collect();

    let later = after.by_fingerprint();
    for (key, earlier) in before.by_fingerprint() {
        let [old] = earlier[..] else { continue };
        let mut others = later.get(&key).into_iter().flatten().filter(|path| **path != old);
        let (Some(&new), None) = (others.next(), others.next()) else { continue };
        // A method that moves with its class is not renamed. Nor is one whose match is in another
        // class of the same name, while its own class stays.
        let is_renamed = class_of(old).is_none_or(|class| {
            old.name() != new.name()
                && (class_of(new).as_ref() == Some(&class) || !after.defines(&class))
        });
        if is_renamed && declines(old) && is_new(new) && after.state(new) == Availability::Current {
            let (old, new) = (old.clone(), new.clone());
            renames.push(Rename { old, new, evidence: RenameEvidence::SameBody });
        }
    }
    renames
}

/// Sorts the renames, and keeps each pair once, with its stronger evidence.
pub(super) fn distinct(mut renames: Vec<Rename>) -> Vec<Rename> {
    renames.sort();
    renames.dedup_by(|a, b| a.old == b.old && a.new == b.new);
    renames
}

fn class_of(member: &ApiPath) -> Option<ApiPath> {
    member.parent().filter(|scope| !scope.is_module())
}

impl<'a> ReleaseView<'a> {
    fn state(self, path: &ApiPath) -> Availability {
        // A member may have moved to a base, or its class to another module.
        let found = match class_of(path).filter(|class| self.symbols.symbol(class).is_some()) {
            Some(class) => match self.symbols.member(&class, path.name(), Receiver::Instance) {
                Lookup::Unknown => return Availability::Current,
                lookup => lookup.found(),
            },
            None => self.symbols.follow(path),
        };
        match found.map(|found| found.status) {
            None | Some(Status::Tombstone(_)) => Availability::Gone,
            Some(Status::Deprecated(_)) => Availability::Deprecated,
            Some(Status::Present | Status::Uncertain) => Availability::Current,
        }
    }

    /// Whether the definition at this path counts. The probe may have found that the name ends up
    /// meaning something other than its `def`.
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
                evidence: RenameEvidence::Forwards,
            })
        })
    }

    /// Groups the definitions by fingerprint and class name, so that a method is only compared with
    /// those of classes of the same name.
    fn by_fingerprint(self) -> FxHashMap<(BodyFingerprint, &'a str), Vec<&'a ApiPath>> {
        let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (path, body) in self.bodies {
            if let Some(fingerprint) = body.fingerprint
                && self.defines(path)
            {
                let class = path.qualified_name().rsplit_once('.').map_or("", |(class, _)| class);
                groups.entry((fingerprint, class)).or_default().push(path);
            }
        }
        groups
    }
}
