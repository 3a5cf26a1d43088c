//! Python's rules for finding a name: aliases, submodules and base classes.

use super::{ApiPath, Class, Kind, Notice, Status, Symbol, Trigger, stdlib};

/// A longer chain of aliases or bases is taken for a cycle.
const MAX_ALIASES: usize = 40;
const MAX_BASES: usize = 1000;

/// The outcome of looking a name up. Only `Absent` proves that the name is missing.
#[derive(Clone, Debug)]
pub(crate) enum Lookup<'a> {
    Found(Found<'a>),
    /// The name is missing. A tombstone leaves the library's advice.
    Absent(Option<&'a Notice>),
    /// The name is not among the known ones, but the scope may have others.
    Unlisted,
    /// The scope itself is unknown.
    Unknown,
}

/// A name that exists.
#[derive(Clone, Debug)]
pub(crate) struct Found<'a> {
    /// Where the name is bound; for a member, in the class that has it.
    pub(crate) bound_at: ApiPath,
    /// Where the object is defined, after following aliases as far as is known.
    pub(crate) path: ApiPath,
    /// `None` if the object is defined outside the known libraries.
    pub(crate) kind: Option<&'a Kind>,
    /// The binding's own status, or else what calling the object does.
    pub(crate) status: &'a Status,
}

impl<'a> Lookup<'a> {
    pub(crate) fn found(self) -> Option<Found<'a>> {
        match self {
            Self::Found(found) => Some(found),
            _ => None,
        }
    }
}

/// Where importing a module and reading attributes from it ends.
pub(crate) enum Reached<'a> {
    /// The object, and the class from which it was read, if any.
    Found(Found<'a>, Option<ApiPath>),
    /// The first part that surely isn't there, at the path of the module or class that lacks it.
    Missing(ApiPath),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Receiver {
    Class,
    Instance,
}

/// A class and its bases in method resolution order. `None` marks one that isn't known.
pub(crate) type Ancestry<'a> = Vec<(ApiPath, Option<&'a Class>)>;

/// A source of symbols, with one release of each library. Python's look-up rules are its provided
/// methods.
pub(crate) trait Symbols {
    /// What is stored at exactly this path.
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol>;

    /// Whether a look-up that starts at one path follows an alias or a base to another.
    fn leads(&self, _start: &ApiPath, _to: &ApiPath) -> bool {
        true
    }

    /// What is bound at `path`, with aliases followed.
    fn follow(&self, path: &ApiPath) -> Option<Found<'_>> {
        let mut symbol = self.symbol(path)?;
        let mut found = Found {
            bound_at: path.clone(),
            path: path.clone(),
            kind: None,
            status: &symbol.status,
        };
        for _ in 0..MAX_ALIASES {
            let Kind::Alias(target) = &symbol.kind else {
                found.kind = Some(&symbol.kind);
                break;
            };
            found.path = target.clone();
            if !self.leads(path, target) {
                break;
            }
            let Some(next) = self.symbol(target) else {
                break;
            };
            symbol = next;
            let on_call = |notice: &Notice| notice.trigger == Trigger::Call;
            if *found.status == Status::Present && symbol.status.notice().is_some_and(on_call) {
                found.status = &symbol.status;
            }
        }
        Some(found)
    }

    /// `import package.name`.
    fn submodule(&self, package: &ApiPath, name: &str) -> Lookup<'_> {
        if let Some(found) = self.follow(&package.submodule(name)) {
            return unless_tombstone(found);
        }
        match self.symbol(package).map(|symbol| &symbol.kind) {
            Some(Kind::Module(module)) if module.has_open_path => Lookup::Unlisted,
            Some(Kind::Module(_)) => Lookup::Absent(None),
            _ => Lookup::Unknown,
        }
    }

    /// `module.name` or `from module import name`. A submodule counts: anything may import it.
    fn module_attribute(&self, module: &ApiPath, name: &str) -> Lookup<'_> {
        let attribute = self.follow(&module.child(name)).map(unless_tombstone);
        if let Some(Lookup::Found(found)) = attribute {
            return Lookup::Found(found);
        }
        match (self.submodule(module, name), attribute) {
            (Lookup::Absent(None), Some(tombstone)) => tombstone,
            (Lookup::Absent(None), None) => match self.symbol(module).map(|s| &s.kind) {
                Some(Kind::Module(module)) if module.is_open => match &module.delegate {
                    Some(delegate) if self.surely_lacks(delegate, name) => Lookup::Absent(None),
                    _ => Lookup::Unlisted,
                },
                _ if stdlib::class_has("types:ModuleType", name) == Some(true) => Lookup::Unknown,
                _ => Lookup::Absent(None),
            },
            (other, _) => other,
        }
    }

    /// Whether the module is closed and lacks the name.
    fn surely_lacks(&self, module: &ApiPath, name: &str) -> bool {
        matches!(self.symbol(module).map(|s| &s.kind), Some(Kind::Module(one)) if !one.is_open)
            && matches!(self.module_attribute(module, name), Lookup::Absent(_))
    }

    /// The class and its bases, in method resolution order.
    fn ancestry(&self, class: &ApiPath) -> Ancestry<'_> {
        // This is not C3 linearisation: each class keeps its last place in a depth-first walk. That
        // gives Python's order for all but contrived hierarchies, and can't fail on an inconsistent
        // one.
        let mut order: Ancestry = Vec::new();
        let mut pending = vec![class.clone()];
        let mut steps = 0;
        while let Some(path) = pending.pop() {
            steps += 1;
            let found = if self.leads(class, &path) { self.follow(&path) } else { None };
            let (path, class) = match found {
                Some(found) => match found.kind {
                    Some(Kind::Class(class)) if steps < MAX_BASES => (found.path, Some(class)),
                    _ => (found.path, None),
                },
                None => (path, None),
            };
            order.retain(|(seen, _)| *seen != path);
            order.push((path, class));
            pending.extend(class.iter().flat_map(|c| c.bases.iter().rev().cloned()));
        }
        order
    }

    /// `Class.name` or `instance.name`.
    fn member(&self, class: &ApiPath, name: &str, receiver: Receiver) -> Lookup<'_> {
        self.member_in(&self.ancestry(class), name, receiver)
    }

    /// Like [`member`](Self::member), over any list of classes, such as those after `super()`.
    fn member_in(
        &self,
        ancestry: &[(ApiPath, Option<&Class>)],
        name: &str,
        receiver: Receiver,
    ) -> Lookup<'_> {
        let mut is_open = false;
        for (path, class) in ancestry {
            let Some(class) = class else {
                // An unknown base may define it, and would hide any later definition.
                if stdlib::class_has(path.as_str(), name) == Some(false) {
                    continue;
                }
                return Lookup::Unknown;
            };
            is_open |= class.is_open || receiver == Receiver::Instance && class.has_open_instances;
            let on_instances = |found: &Found| match found.kind {
                Some(Kind::Attribute(attribute)) => attribute.only_on_instances,
                _ => false,
            };
            match self.follow(&path.child(name)) {
                Some(found) if receiver == Receiver::Class && on_instances(&found) => {}
                Some(found) => return unless_tombstone(found),
                None => {}
            }
        }
        let metaclass = (ancestry.iter()).find_map(|(_, class)| (*class)?.metaclass.as_ref());
        let fallback = match (receiver, metaclass) {
            // `object` is the last base of every class, and so comes before the metaclass.
            _ if stdlib::class_has("builtins:object", name) == Some(true) => Lookup::Unknown,
            (Receiver::Class, Some(metaclass)) if !self.leads(&ancestry[0].0, metaclass) => {
                absent_unless_in(metaclass.as_str(), name)
            }
            (Receiver::Class, Some(metaclass)) => self.member(metaclass, name, Receiver::Instance),
            (Receiver::Class, None) => absent_unless_in("builtins:type", name),
            (Receiver::Instance, _) => absent_unless_in("builtins:object", name),
        };
        match fallback {
            Lookup::Absent(_) if is_open => Lookup::Unlisted,
            other => other,
        }
    }

    /// Imports the path's module, and reads the rest of the path from it.
    fn reach(&self, path: &ApiPath) -> Reached<'_> {
        // A shared namespace is no symbol, so the first package may have a dotted name.
        let module = path.module();
        let mut ends = module.match_indices('.').map(|(end, _)| end).chain([module.len()]);
        let first = ends.find_map(|end| Some((end, self.follow(&ApiPath::new(&module[..end]))?)));
        let Some((end, mut found)) = first else { return Reached::Unknown };
        let submodules = module[end..].split('.').map(|name| (name, true));
        let attributes = path.qualified_name().split('.').map(|name| (name, false));
        let mut class = None;
        for (name, is_imported) in submodules.chain(attributes).filter(|(n, _)| !n.is_empty()) {
            let owner = found.path;
            class = matches!(found.kind, Some(Kind::Class(_))).then(|| owner.clone());
            let lookup = match found.kind {
                Some(Kind::Module(_)) if is_imported => self.submodule(&owner, name),
                Some(Kind::Module(_)) => self.module_attribute(&owner, name),
                Some(Kind::Class(_)) if !is_imported => self.member(&owner, name, Receiver::Class),
                _ => Lookup::Unknown,
            };
            found = match lookup {
                Lookup::Found(next) => next,
                Lookup::Absent(_) if is_imported => return Reached::Missing(owner.submodule(name)),
                Lookup::Absent(_) => return Reached::Missing(owner.child(name)),
                Lookup::Unlisted | Lookup::Unknown => return Reached::Unknown,
            };
        }
        Reached::Found(found, class)
    }

    /// What a dotted name such as `numpy.linalg.norm` refers to.
    fn resolve_dotted(&self, dotted: &str) -> Option<Found<'_>> {
        let mut parts = dotted.split('.');
        let top_level = self.follow(&ApiPath::new(parts.next()?))?;
        parts.try_fold(top_level, |scope, name| match scope.kind? {
            Kind::Module(_) => self.module_attribute(&scope.path, name).found(),
            Kind::Class(_) => self.member(&scope.path, name, Receiver::Instance).found(),
            _ => None,
        })
    }
}

fn unless_tombstone(found: Found<'_>) -> Lookup<'_> {
    match found.status {
        Status::Tombstone(notice) if notice.trigger == Trigger::Access => {
            Lookup::Absent(Some(notice))
        }
        _ => Lookup::Found(found),
    }
}

fn absent_unless_in(class: &str, name: &str) -> Lookup<'static> {
    match stdlib::class_has(class, name) {
        Some(false) => Lookup::Absent(None),
        _ => Lookup::Unknown,
    }
}
