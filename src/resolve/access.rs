//! One look-up of a name in a library, in a form that can be repeated in any release.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::on_demand::module_attribute;
use super::pinned_library::LibraryId;
use super::summary::Name;
use super::world::World;
use crate::lifecycle::{
    Ancestry, ApiPath, Class, Found, Kind, Lookalike, Lookup, Receiver, Symbols, lookalikes, stdlib,
};

/// The search of a class's descendants stops after this many.
const MAX_DESCENDANTS: usize = 500;

/// A name, with the module or classes in which it is looked up. It holds no release, so the same
/// look-up can be tried in each release of a history.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) owner: Owner,
    pub(crate) name: Name,
}

/// Where a name is looked up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    /// `module.name` or `from module import name`.
    Module(ModuleName),
    /// `import package.name`.
    Package(ModuleName),
    /// `import name`, where the name is a library's outermost one. It is dotted in a namespace.
    SearchPath,
    /// A member of a class, or of a user's class that has these bases.
    Members { classes: Rc<[ApiPath]>, on_instance: bool, origin: ClassOrigin },
}

/// A library's module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ModuleName {
    pub(crate) path: ApiPath,
    /// The dotted name by which the code reached the module. It stays valid in a release that has
    /// moved the module and left an alias.
    pub(crate) spelled: Rc<str>,
}

/// Where the knowledge of an object's class comes from. The variants go from most to least exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ClassOrigin {
    /// The code names this very class.
    Exact,
    /// The library made the object, so it has this class or one of the library's subclasses.
    Returned,
    /// The library made the object from arguments that are unknown, so it may have their class.
    Derived,
    /// Only an annotation names the class. The object may have any subclass, or merely the same
    /// interface.
    Declared,
    /// The object has one of the project's classes, which inherits from this class.
    Inherited,
}

impl ClassOrigin {
    pub(super) fn may_be_library_subclass(self) -> bool {
        matches!(self, Self::Returned | Self::Derived | Self::Declared)
    }
}

impl Access {
    /// The look-up of a name on an instance of a class.
    pub(super) fn member(class: &ApiPath, name: &str, origin: ClassOrigin) -> Self {
        let owner = Owner::Members { classes: Rc::new([class.clone()]), on_instance: true, origin };
        Self { owner, name: name.into() }
    }

    /// The other class that the receiver has if it holds a rare kind of data. `None` if its class
    /// is exact.
    pub(crate) fn lookalike(&self) -> Option<&'static Lookalike> {
        let Owner::Members { classes, origin, .. } = &self.owner else { return None };
        if *origin == ClassOrigin::Exact {
            return None;
        }
        lookalikes().iter().find(|one| classes.contains(&one.class))
    }

    pub(super) fn origin(&self) -> ClassOrigin {
        match self.owner {
            Owner::Members { origin, .. } => origin,
            Owner::Module(_) | Owner::Package(_) | Owner::SearchPath => ClassOrigin::Exact,
        }
    }

    /// The owner's classes and their bases, in method resolution order. It is empty for a module.
    pub(crate) fn ancestry<'w>(&self, world: &'w World) -> Ancestry<'w> {
        let Owner::Members { classes, .. } = &self.owner else { return Vec::new() };
        let mut order: Ancestry = Vec::new();
        for ancestry in classes.iter().map(|class| world.ancestry(class)) {
            order.retain(|(seen, _)| ancestry.iter().all(|(path, _)| path != seen));
            order.extend(ancestry);
        }
        order
    }

    /// Looks the name up in the releases of `world`. Unless the receiver's class is exact, the
    /// library's subclasses count too.
    pub(crate) fn look_up<'w>(&self, world: &'w World) -> Lookup<'w> {
        let (on_instance, origin) = match &self.owner {
            Owner::Module(module) => return module_attribute(world, &module.path, &self.name),
            Owner::Package(package) => return world.submodule(&package.path, &self.name),
            Owner::SearchPath => return world.import(&self.name),
            Owner::Members { on_instance, origin, .. } => (*on_instance, *origin),
        };
        let ancestry = self.ancestry(world);
        let classes = || ancestry.iter().filter_map(|(_, class)| *class);
        let receiver = if on_instance { Receiver::Instance } else { Receiver::Class };
        match world.member_in(&ancestry, &self.name, receiver) {
            _ if classes().next().is_none() => Lookup::Unknown,
            // A protocol lists only some members of whatever object stands for it.
            Lookup::Absent(None) | Lookup::Unlisted
                if on_instance
                    && origin.may_be_library_subclass()
                    && classes().next().is_some_and(is_protocol) =>
            {
                Lookup::Unknown
            }
            Lookup::Unknown if !classes().any(|class| class.is_open) => {
                self.inherited_from_python(world, &ancestry, receiver).unwrap_or(Lookup::Unknown)
            }
            // Only `__getattr__` and the like leave every method of a class known.
            Lookup::Unlisted if classes().any(|class| class.is_open) => Lookup::Unknown,
            missing @ (Lookup::Absent(None) | Lookup::Unlisted)
                if origin.may_be_library_subclass() =>
            {
                let definers = self.overriders(world);
                let mut found =
                    definers.iter().map(|class| world.member(class, &self.name, receiver));
                match found.next() {
                    None => missing,
                    Some(_) if self.was_retired(world, &ancestry) => missing,
                    Some(Lookup::Found(first))
                        if found.all(|other| {
                            other.found().is_some_and(|other| other.status == first.status)
                        }) =>
                    {
                        // The signature and the type depend on the subclass, so they are unknown.
                        Lookup::Found(Found { kind: None, ..first })
                    }
                    Some(_) => Lookup::Unknown,
                }
            }
            other => other,
        }
    }

    /// The look-up in the standard bases of a library's class, if some Python gives them the name.
    fn inherited_from_python<'w>(
        &self,
        world: &'w World,
        ancestry: &Ancestry<'w>,
        receiver: Receiver,
    ) -> Option<Lookup<'w>> {
        if self.name.starts_with('_') || receiver == Receiver::Class {
            return None;
        }
        let history = world.context.python()?.history();
        let mut whole = Vec::new();
        for (path, class) in ancestry {
            match class {
                Some(_) => whole.push((path.clone(), *class)),
                None if stdlib::has_path(path) => whole.extend(world.ancestry(path)),
                None => return None,
            }
        }
        let ever_has_it = |(class, _): &(ApiPath, _)| {
            let path = class.child(&self.name);
            stdlib::has_path(class) && history.ever_has(&path)
        };
        whole.iter().any(ever_has_it).then(|| world.member_in(&whole, &self.name, receiver))
    }

    /// Whether the name is looked up in one of Python's own modules or classes.
    pub(super) fn is_standard(&self) -> bool {
        match &self.owner {
            Owner::Module(module) | Owner::Package(module) => stdlib::has_path(&module.path),
            Owner::SearchPath => stdlib::is_module(&self.name),
            Owner::Members { classes, .. } => classes.iter().all(stdlib::has_path),
        }
    }

    /// Whether an earlier release announced that the class would lose the member. Code that is
    /// written for the class is then broken, even if some subclass keeps its own.
    pub(super) fn was_retired(&self, world: &World, ancestry: &Ancestry) -> bool {
        ancestry.iter().any(|(class, _)| {
            let last = world.earlier_symbol(&class.child(&self.name));
            last.is_some_and(|symbol| symbol.status.notice().is_some())
        })
    }

    /// The library's subclasses of the receiver's class that may give the name another meaning.
    pub(crate) fn overriders(&self, world: &World) -> Vec<ApiPath> {
        let Owner::Members { classes, .. } = &self.owner else { return Vec::new() };
        let own = |class: &ApiPath| world.follow(&class.child(&self.name)).is_some();
        let mut seen = FxHashSet::default();
        let roots =
            classes.iter().flat_map(|path| combined_bases(world, path).iter().chain([path]));
        let mut pending: Vec<_> = roots.filter_map(|path| class_at(world, path)).collect();
        let mut overriders = Vec::new();
        while seen.len() < MAX_DESCENDANTS
            && let Some(class) = pending.pop()
        {
            for path in class.subclasses.iter().filter(|&path| seen.insert(path)) {
                let Some(subclass) = class_at(world, path) else { continue };
                let from_mixin = || {
                    let found = world.member(path, &self.name, Receiver::Instance).found();
                    found.is_some()
                };
                if own(path) || subclass.bases.len() > 1 && from_mixin() {
                    overriders.push(path.clone());
                }
                pending.push(subclass);
            }
        }
        overriders
    }

    /// The classes that inherit `__getattr__` from the same base as the receiver. Such classes hold
    /// data, and the data's shape decides which of them a function returns, whatever it declares.
    pub(super) fn siblings<'w>(&self, world: &'w World) -> Vec<&'w ApiPath> {
        let mut bases = self.ancestry(world).into_iter().skip(1);
        let family = bases.find(|(path, _)| world.symbol(&path.child("__getattr__")).is_some());
        family
            .and_then(|(_, class)| class)
            .map_or_else(Vec::new, |class| class.subclasses.iter().collect())
    }

    /// Whether other packages are likely to add names to this module or class.
    pub(super) fn is_extensible(&self, world: &World) -> bool {
        match &self.owner {
            Owner::Module(module) => {
                !module.spelled.contains('.')
                    && world.context.library_of(&module.path).is_some_and(|one| one.has_plugins())
            }
            Owner::Package(_) | Owner::SearchPath => false,
            Owner::Members { .. } => {
                self.ancestry(world).iter().filter_map(|(_, class)| *class).any(|class| {
                    let is_custom = |metaclass: &ApiPath| {
                        (self.is_standard() || !stdlib::has_path(metaclass))
                            && class_at(world, metaclass).is_some()
                    };
                    class.has_open_instances || class.metaclass.as_ref().is_some_and(is_custom)
                })
            }
        }
    }

    /// The same access in `to`, where `library` has another release. `None` if that release lacks
    /// the owner.
    pub(crate) fn moved(&self, library: LibraryId, from: &World, to: &World) -> Option<Self> {
        let module_in = |module: &ModuleName| {
            let is_module = |found: &Found| matches!(found.kind, Some(Kind::Module(_)));
            let spelled = to.resolve_dotted(&module.spelled).filter(is_module);
            let found = spelled.or_else(|| to.follow(&module.path).filter(is_module))?;
            Some(ModuleName { path: found.path, ..module.clone() })
        };
        let owner = match &self.owner {
            Owner::Module(module) => Owner::Module(module_in(module)?),
            Owner::Package(package) => Owner::Package(module_in(package)?),
            Owner::SearchPath => Owner::SearchPath,
            &Owner::Members { ref classes, on_instance, origin } => {
                let classes = classes.iter().map(|class| moved_class(class, library, from, to));
                Owner::Members { classes: classes.collect::<Option<_>>()?, on_instance, origin }
            }
        };
        Some(Self { owner, name: self.name.clone() })
    }

    /// The owner's name as users would write it in full.
    pub(crate) fn owner_name(&self, world: &World) -> String {
        match &self.owner {
            Owner::Module(module) | Owner::Package(module) => module.spelled.to_string(),
            Owner::SearchPath => String::new(),
            Owner::Members { classes, .. } => {
                let known =
                    classes.iter().rev().find_map(|path| Some((path, class_at(world, path)?)));
                known.map_or_else(String::new, |(path, class)| {
                    class.public_path.as_ref().unwrap_or(path).dotted()
                })
            }
        }
    }

    /// The lookup of a dotted name's last part, if this world has the module or class before it.
    pub(crate) fn named(world: &World, dotted: &str) -> Option<Self> {
        let (owner, name) = dotted.rsplit_once('.')?;
        let found = world.resolve_dotted(owner)?;
        match found.kind? {
            Kind::Module(_) => {
                let owner = Owner::Module(ModuleName { path: found.path, spelled: owner.into() });
                Some(Self { owner, name: name.into() })
            }
            _ => Some(Self::member(&found.path, name, ClassOrigin::Exact)),
        }
    }

    /// Whether the receiver has one of the project's own classes.
    pub(crate) fn is_inherited(&self) -> bool {
        self.origin() == ClassOrigin::Inherited
    }

    pub(crate) fn exact_member(class: &ApiPath, name: &str) -> Self {
        Self::member(class, name, ClassOrigin::Exact)
    }

    /// Whether the receiver's class is known to be no subclass.
    pub(crate) fn is_exact(&self) -> bool {
        self.origin() == ClassOrigin::Exact
    }

    /// Whether the receiver may have anybody's subclass, or only look like one.
    pub(crate) fn is_declared(&self) -> bool {
        self.origin() == ClassOrigin::Declared
    }
}

pub(super) fn class_at<'w>(world: &'w World, path: &ApiPath) -> Option<&'w Class> {
    match world.follow(path)?.kind? {
        Kind::Class(class) => Some(class),
        _ => None,
    }
}

fn is_protocol(class: &Class) -> bool {
    let mut bases = class.bases.iter();
    bases.any(|base| matches!(base.as_str(), "typing:Protocol" | "typing_extensions:Protocol"))
}

/// The bases of a class that only combines them and adds no name; empty for any other class. A
/// library makes such classes on demand, so the recorded one stands for the same combination with
/// any subclasses of those bases.
fn combined_bases<'w>(world: &'w World, path: &ApiPath) -> &'w [ApiPath] {
    let Some(class) = class_at(world, path) else { return &[] };
    if class.bases.len() < 2 {
        return &[];
    }
    let Some(found) = world.follow(path) else { return &[] };
    let is_inherited = |name: &str| {
        let has_it = |base| world.member(base, name, Receiver::Instance).found().is_some();
        class.bases.iter().any(has_it)
    };
    let mut own = world.children(&found.path).into_iter();
    let adds_nothing =
        own.all(|(member, _)| member.name().starts_with('_') || is_inherited(member.name()));
    if adds_nothing { &class.bases } else { &[] }
}

/// Where `to` defines the class that `from` has at this path.
pub(super) fn moved_class(
    class: &ApiPath,
    library: LibraryId,
    from: &World,
    to: &World,
) -> Option<ApiPath> {
    if from.context.library_of(class).is_none_or(|owner| owner.id != library) {
        return Some(class.clone());
    }
    let path = counterpart(&from.follow(class)?.path, library, from, to)?;
    Some(to.follow(&path)?.path)
}

/// Where `to` keeps the class that `from` defines at `class`. Classes move between private modules,
/// so the public path is tried first. It may be an alias.
fn counterpart(class: &ApiPath, library: LibraryId, from: &World, to: &World) -> Option<ApiPath> {
    let defines = |world: &World, path: &ApiPath| {
        world.symbol_in(library, path).is_some_and(|one| matches!(one.kind, Kind::Class(_)))
    };
    let public = match from.symbol_in(library, class).map(|symbol| &symbol.kind) {
        Some(Kind::Class(definition)) => definition.public_path.as_ref(),
        _ => None,
    };
    let mut known_paths = public.into_iter().chain([class]);
    if let Some(path) = known_paths.find(|path| to.symbol_in(library, path).is_some()) {
        return Some(path.clone());
    }
    // Otherwise the class is found by its name, if exactly one class of that name is new in `to`.
    let history = to.context.library(library).history();
    let namesakes = history.classes_named(to.untracked_release(library)?, class.name());
    let mut moved = namesakes.filter(|path| defines(to, path) && !defines(from, path));
    match (moved.next(), moved.next()) {
        (Some(only), None) => Some(only.clone()),
        _ => None,
    }
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.owner {
            Owner::Module(module) | Owner::Package(module) => write!(out, "{}.", module.spelled)?,
            Owner::SearchPath => {}
            Owner::Members { classes, .. } => match &classes[..] {
                [class] => write!(out, "{class:?}.")?,
                several => write!(out, "{several:?}.")?,
            },
        }
        out.write_str(&self.name)
    }
}
