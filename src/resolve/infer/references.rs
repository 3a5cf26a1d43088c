//! What the expressions of the checked file refer to, for those who rewrite or describe them.

use std::rc::Rc;

use pep440_rs::VersionSpecifiers;
use text_size::TextRange;

use super::Evaluator;
use super::attributes::{Member, without_sequences};
use super::reachability::Hazard;
use super::value::Value;
use crate::lifecycle::{ApiPath, Kind, Parameter, ReleaseIndex, Symbols, stdlib};
use crate::resolve::access::{ModuleName, Origin};
use crate::resolve::binding::Callee;
use crate::resolve::context::PinnedLibrary;
use crate::resolve::summary::{Role, Term, TermId};
use crate::resolve::{Access, Owner, Pin, World};

/// No module or class is nested more deeply.
const MAX_NAME_PARTS: usize = 20;

impl<'w> Evaluator<'w> {
    /// The ways in which the expression at `range` looks a name up in a library: one for each class
    /// that its receiver may have. The name need not exist.
    pub(crate) fn accesses_at(&mut self, range: TextRange) -> Vec<Rc<Access>> {
        self.term_at(range).map_or_else(Vec::new, |term| self.accesses_of(term))
    }

    /// Each name in the checked file that is looked up in a library, in the order of evaluation.
    pub(crate) fn references(&mut self) -> Vec<(TextRange, Rc<Access>)> {
        let uses = self.world.context.file().summary.uses.iter();
        uses.filter(|used| matches!(used.role, Role::Read | Role::Callee))
            .filter_map(|used| {
                self.steps = 0;
                Some((used.range, self.accesses_of(used.term).into_iter().next()?))
            })
            .collect()
    }

    /// The full name, such as `numpy.linalg.norm`, that the expression reaches through imports. It
    /// need not exist.
    pub(crate) fn dotted_name(&mut self, range: TextRange) -> Option<String> {
        let file = self.world.context.file();
        let (mut term, mut parts) = (self.term_at(range)?, Vec::new());
        let root = loop {
            match (file.summary.origin(term), self.value(file, term)) {
                _ if parts.len() > MAX_NAME_PARTS => return None,
                (_, Value::Module(module)) => break module.spelled,
                (Term::Import { .. } | Term::Builtin(_), Value::External(dotted)) => break dotted,
                (
                    Term::Attribute { object: owner, name }
                    | Term::Imported { module: owner, name }
                    | Term::Submodule { package: owner, name },
                    _,
                ) => {
                    parts.push(&**name);
                    term = *owner;
                }
                (Term::Starred { name, .. }, Value::Api(api)) => {
                    parts.push(&**name);
                    break api.access.owner_name(self.world).into();
                }
                _ => return None,
            }
        };
        parts.push(&root);
        parts.reverse();
        Some(parts.join("."))
    }

    /// Whether the expression at `range` gives an instance of one of these classes; `None` if that
    /// is unknown. Each is a dotted name, a built-in class, `None`, or `type[...]` for the class.
    /// `member` is the attribute that the code takes from it, if any.
    pub(crate) fn has_class(
        &mut self,
        range: TextRange,
        classes: &[String],
        member: Option<&str>,
    ) -> Option<bool> {
        let term = self.term_at(range)?;
        let value = self.operand(self.world.context.file(), term);
        let value = member.into_iter().fold(value, without_sequences);
        // Code tests an optional object for `None` before it uses it.
        let objects: Vec<_> = match value.is_none() {
            true => vec![&value],
            false => value.objects().collect(),
        };
        let mut verdicts = objects.into_iter().map(|object| {
            let each: Vec<_> = classes.iter().map(|class| self.is_of(object, class)).collect();
            let is_one = each.contains(&Some(true));
            (is_one || !each.contains(&None)).then_some(is_one)
        });
        let first = verdicts.next()??;
        verdicts.all(|other| other == Some(first)).then_some(first)
    }

    /// Whether the first name in `range` is surely evaluated, with no handler or test of versions around.
    pub(crate) fn is_unguarded(&mut self, range: TextRange) -> bool {
        let file = self.world.context.file();
        let Some(used) = file.summary.uses.iter().find(|used| range.contains_range(used.range))
        else {
            return false;
        };
        self.guard_in(file, used.place, &Hazard::ANY).is_none()
            && self.guard_elsewhere(used.place, &Hazard::ANY).is_none()
    }

    fn term_at(&mut self, range: TextRange) -> Option<TermId> {
        self.steps = 0;
        self.world.context.file().summary.term_at(range)
    }

    fn accesses_of(&mut self, term: TermId) -> Vec<Rc<Access>> {
        let file = self.world.context.file();
        let members = self.members(file, file.summary.origin(term)).into_iter();
        let access = |member| match member {
            Member::Library { access, .. } => Some(access),
            Member::Other(_) => None,
        };
        members.filter_map(access).collect()
    }

    pub(super) fn is_of(&mut self, object: &Value<'w>, class: &str) -> Option<bool> {
        if let Some(inner) = class.strip_prefix("type[").and_then(|rest| rest.strip_suffix(']')) {
            let instance = match (object, object.library_class()) {
                (Value::OwnClass(own), _) => Value::OwnInstance(*own),
                (_, Some(class)) => Value::Instance(class.clone(), Origin::Exact),
                _ => return None,
            };
            return self.is_of(&instance, inner);
        }
        if let Some(builtin) = object.builtin_class().or(object.is_none().then_some("None")) {
            return Some(builtin == class);
        }
        let path = match stdlib::is_builtin(class) {
            true => ApiPath::new("builtins").child(class),
            false => self.world.resolve_dotted(class)?.path,
        };
        self.is_instance(object, &path)
    }
}

impl Access {
    /// The lookup of a dotted name's last part, if this world has the module or class before it.
    pub(crate) fn named(world: &World, dotted: &str) -> Option<Self> {
        let (owner, name) = dotted.rsplit_once('.')?;
        let found = world.resolve_dotted(owner)?;
        match found.kind? {
            Kind::Module(_) => {
                let owner = Owner::Module(ModuleName { path: found.path, spelled: owner.into() });
                Some(Self { owner, name: name.into() })
            }
            _ => Some(Self::member(&found.path, name, Origin::Exact)),
        }
    }

    /// The parameters that a call's arguments go to; `None` without a signature.
    pub(crate) fn parameters<'w>(&self, world: &'w World) -> Option<&'w [Parameter]> {
        let callee = Callee::new(world, self, &self.look_up(world).found()?)?;
        let is_known = callee.is_bound.is_some() && callee.function.signature.is_some();
        is_known.then(|| callee.parameters())
    }

    /// Whether the receiver has one of the project's own classes.
    pub(crate) fn is_inherited(&self) -> bool {
        self.origin() == Origin::Inherited
    }
}

impl PinnedLibrary {
    /// Every release, the nearest to this one first, and of two as near the older.
    pub(crate) fn releases_from(&self, start: ReleaseIndex) -> Vec<ReleaseIndex> {
        let mut releases = Vec::from_iter(0..self.history().releases().len());
        releases.sort_by_key(|release| release.abs_diff(start));
        releases
    }

    /// The read releases that stand for all that the pin allows.
    pub(crate) fn allowed_releases(&self) -> Vec<ReleaseIndex> {
        let is_in_range = |at: &ReleaseIndex| match self.pin() {
            Pin::Declared { range: Some(range), .. } => {
                range.contains(&self.history().release(*at).version)
            }
            _ => false,
        };
        let is_allowed = |at: &ReleaseIndex| {
            self.release == Some(*at) || self.witnesses.contains(at) || is_in_range(at)
        };
        (0..self.history().releases().len()).filter(is_allowed).collect()
    }

    /// Whether every release that the pin allows is among these.
    pub(crate) fn allows_only(&self, releases: &VersionSpecifiers) -> bool {
        if let Pin::Declared { version, range: None, .. } = self.pin() {
            return releases.contains(version);
        }
        self.allowed_releases()
            .into_iter()
            .all(|at| releases.contains(&self.history().release(at).version))
    }
}
