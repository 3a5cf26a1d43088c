//! The project's subclasses, which may have what a library's class lacks.

use rustc_hash::FxHashSet;

use crate::lifecycle::ApiPath;
use crate::resolve::access::{ClassOrigin, class_at};
use crate::resolve::infer::definition::OwnDefinition;
use crate::resolve::infer::value::Value;
use crate::resolve::summary::Use;
use crate::resolve::{Evaluator, Occurrence, Owner, Problem};

/// The search for the project's subclasses starts from at most this many of a library's classes.
const MAX_LIBRARY_CLASSES: usize = 200;

impl<'w> Evaluator<'w> {
    /// A class of the project that the receiver may have, and that defines the name.
    pub(super) fn own_subclass_for(
        &mut self,
        used: &Use,
        problem: &Problem,
    ) -> Option<OwnDefinition<'w>> {
        let (file, name) = (self.world.context.file(), &problem.access.name);
        let Owner::Members { classes, origin, .. } = &problem.access.owner else { return None };
        if *origin < ClassOrigin::Derived {
            return None;
        }
        let own_receiver = match self.value(file, file.summary.receiver_of(used.term)?) {
            Value::OwnInstance(class) | Value::OwnClass(class) => Some(class),
            Value::Super(..) => return None,
            _ => None,
        };
        // The library's own class is the likely one, so a warning stands against distant
        // subclasses.
        let looks_further = *origin > ClassOrigin::Derived
            && problem.state.fails()
            && !self.search(Occurrence::Defines, name).is_empty();
        let mut bases = match own_receiver {
            Some(class) => vec![class.class().name.to_string()],
            None if looks_further => self.names_in_family(classes),
            None => Vec::new(),
        };
        let (mut modules, mut seen) = (vec![file], FxHashSet::default());
        loop {
            let Some(module) = modules.pop() else {
                if !looks_further {
                    return None;
                }
                let base = bases.pop()?;
                modules.extend(self.modules_with(Occurrence::Extends, &base));
                continue;
            };
            if !seen.insert(module.id) {
                continue;
            }
            for class in (0..module.summary.classes.len()).map(|id| OwnDefinition { module, id }) {
                self.refuel();
                let mro = self.mro(class);
                let is_subclass = match own_receiver {
                    Some(receiver) => mro.own.iter().any(|(base, _)| *base == receiver),
                    None => classes.iter().any(|base| {
                        self.is_instance(&Value::OwnInstance(class), base) == Some(true)
                    }),
                };
                if is_subclass && mro.defines(name) {
                    return Some(class);
                }
                bases.extend(is_subclass.then(|| class.class().name.to_string()));
            }
        }
    }

    /// The names of some library classes and of the library's own subclasses of them.
    fn names_in_family(&self, classes: &[ApiPath]) -> Vec<String> {
        let (mut pending, mut names) = (Vec::from_iter(classes), Vec::new());
        while names.len() < MAX_LIBRARY_CLASSES
            && let Some(path) = pending.pop()
        {
            names.push(path.name().to_owned());
            pending.extend(
                class_at(self.world, path).iter().flat_map(|class| class.subclasses.iter()),
            );
        }
        names
    }
}
