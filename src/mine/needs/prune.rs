//! Drops the calls and imports inside a release that lead to no other distribution.

use rustc_hash::FxHashSet;

use crate::lifecycle::{ApiPath, Kind, Need, Needs, Reached, Receiver, Surface, Symbols, stdlib};

/// How many calls inside the release may lie between a function and what it needs.
const CALL_DEPTH: usize = 4;

/// `attributes` are the names that the release sets on its objects.
pub(super) fn prune(
    needs: &mut Needs,
    surface: &Surface,
    attributes: &FxHashSet<&str>,
    is_own: &dyn Fn(&str) -> bool,
) {
    let mut live = Live {
        surface,
        is_own,
        routines: FxHashSet::default(),
        methods: FxHashSet::default(),
        modules: FxHashSet::default(),
    };
    for routine in needs.routines.values_mut().flat_map(|file| &mut file.lines) {
        // An attribute of the instance hides a method.
        let is_hidden =
            |need: &Need| matches!(need, Need::Method(n, _) if attributes.contains(&**n));
        routine.1.needs.retain(|(_, need)| !is_hidden(need));
    }
    for _ in 0..CALL_DEPTH {
        while live.add_modules(needs) {}
        live.add_routines(needs);
    }
    while live.add_modules(needs) {}

    for (module, file) in &mut needs.routines {
        for (_, routine) in &mut file.lines {
            let path = module.child(&routine.name);
            routine
                .needs
                .retain(|(_, need)| live.leads_out(need, &path) || live.is_hook(need, &path));
        }
        file.lines.retain(|(_, routine)| !routine.needs.is_empty());
    }
    for (module, file) in &mut needs.loading {
        file.lines.retain(|(_, need)| live.leads_out(need, module));
    }
    needs.routines.retain(|_, file| !file.lines.is_empty());
    needs.loading.retain(|_, file| !file.lines.is_empty());
}

/// What is known so far to lead to another distribution.
struct Live<'a> {
    surface: &'a Surface,
    is_own: &'a dyn Fn(&str) -> bool,
    routines: FxHashSet<ApiPath>,
    /// The last names of those routines that are methods.
    methods: FxHashSet<String>,
    modules: FxHashSet<ApiPath>,
}

impl Live<'_> {
    fn add_routines(&mut self, needs: &Needs) {
        for (module, file) in &needs.routines {
            for (_, routine) in &file.lines {
                let path = module.child(&routine.name);
                if !self.routines.contains(&path)
                    && routine.needs.iter().any(|(_, need)| self.leads_out(need, &path))
                {
                    self.methods.extend(routine.name.rsplit_once('.').map(|(_, n)| n.to_owned()));
                    self.routines.insert(path);
                }
            }
        }
    }

    /// Gives whether any was added.
    fn add_modules(&mut self, needs: &Needs) -> bool {
        let before = self.modules.len();
        for (module, file) in &needs.loading {
            if !self.modules.contains(module)
                && file.lines.iter().any(|(_, need)| self.leads_out(need, module))
            {
                self.modules.insert(module.clone());
            }
        }
        self.modules.len() > before
    }

    /// `place` is the module or the routine that has the need.
    fn leads_out(&self, need: &Need, place: &ApiPath) -> bool {
        match need {
            Need::Import(path) if (self.is_own)(path.module()) => {
                // The packages around the importer are loaded already.
                let is_loaded = |package: &ApiPath| {
                    let rest = place.module().strip_prefix(package.as_str());
                    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                };
                let packages = std::iter::successors(Some(path.clone()), ApiPath::parent);
                packages.take_while(|one| !is_loaded(one)).any(|one| self.modules.contains(&one))
            }
            Need::Call(path, _) if (self.is_own)(path.module()) => match self.surface.reach(path) {
                Reached::Found(found, _) if matches!(found.kind, Some(Kind::Class(_))) => {
                    self.method_leads_out(&found.path, "__init__", 0)
                }
                Reached::Found(found, _) => self.routines.contains(&found.path),
                Reached::Missing(_) | Reached::Unknown => false,
            },
            Need::Method(name, _) => {
                self.methods.contains(name)
                    || place.parent().is_some_and(|class| self.method_leads_out(&class, name, 0))
            }
            Need::Super(name, _) => {
                place.parent().is_some_and(|class| self.method_leads_out(&class, name, 1))
            }
            _ => true,
        }
    }

    /// Whether it calls a public method, which another distribution's subclass may override with
    /// another signature.
    fn is_hook(&self, need: &Need, routine: &ApiPath) -> bool {
        let (Need::Method(name, _), Some(class)) = (need, routine.parent()) else { return false };
        let method = self.surface.member(&class, name, Receiver::Instance).found();
        !name.starts_with('_') && matches!(method.and_then(|one| one.kind), Some(Kind::Function(_)))
    }

    /// Whether the method is live or foreign, if the first `skipped` classes are passed over.
    fn method_leads_out(&self, class: &ApiPath, name: &str, skipped: usize) -> bool {
        for (ancestor, known) in self.surface.ancestry(class).into_iter().skip(skipped) {
            if known.is_none() && !stdlib::is_module(ancestor.top_level()) {
                return !(self.is_own)(ancestor.module());
            }
            if let Some(method) = self.surface.follow(&ancestor.child(name)) {
                return self.routines.contains(&method.path);
            }
        }
        false
    }
}
