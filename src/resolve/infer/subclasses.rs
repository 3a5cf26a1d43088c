//! The project's subclasses, which may have what a library's class lacks.

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::value::{Definition, Value};
use crate::lifecycle::ApiPath;
use crate::resolve::access::{Origin, class_at};
use crate::resolve::summary::Use;
use crate::resolve::{Owner, Problem, Sign};

/// Of a library's own subclasses, no more are looked for among the bases of the project's.
const MAX_LIBRARY_CLASSES: usize = 200;

impl<'w> Evaluator<'w> {
    /// A class of the project that the receiver may have, and that defines the name.
    pub(super) fn own_subclass_for(
        &mut self,
        used: &Use,
        problem: &Problem,
    ) -> Option<Definition<'w>> {
        let (file, name) = (self.world.context.file(), &problem.access.name);
        let Owner::Members { classes, origin, .. } = &problem.access.owner else { return None };
        if *origin < Origin::Derived {
            return None;
        }
        let own_receiver = match self.value(file, file.summary.receiver_of(used.term)?) {
            Value::OwnInstance(class) | Value::OwnClass(class) => Some(class),
            Value::Super(..) => return None,
            _ => None,
        };
        // The library's own class is the likely one, so a warning stands against distant subclasses.
        let looks_further = *origin > Origin::Derived
            && problem.state.fails()
            && !self.search(Sign::Defines, name).is_empty();
        let mut bases = match own_receiver {
            Some(class) => vec![class.class().name.to_string()],
            None if looks_further => self.names_in_family(classes),
            None => Vec::new(),
        };
        let (mut modules, mut seen) = (vec![file], FxHashSet::default());
        loop {
            let Some(module) = modules.pop() else {
                let base = bases.pop().filter(|_| looks_further)?;
                modules.extend(self.modules_with(Sign::Extends, &base));
                continue;
            };
            if !seen.insert(module.id) {
                continue;
            }
            for class in (0..module.summary.classes.len()).map(|id| Definition { module, id }) {
                self.steps = 0;
                let lineage = self.lineage(class);
                let is_subclass = match own_receiver {
                    Some(receiver) => lineage.own.iter().any(|(base, _)| *base == receiver),
                    None => classes.iter().any(|base| {
                        self.is_instance(&Value::OwnInstance(class), base) == Some(true)
                    }),
                };
                if is_subclass && lineage.defines(name) {
                    return Some(class);
                }
                bases.extend(is_subclass.then(|| class.class().name.to_string()));
            }
        }
    }

    /// The names of some library classes and of the library's own subclasses of them.
    fn names_in_family(&self, classes: &[ApiPath]) -> Vec<String> {
        let (mut pending, mut names) = (Vec::from_iter(classes), Vec::new());
        while let Some(path) = pending.pop().filter(|_| names.len() < MAX_LIBRARY_CLASSES) {
            names.push(path.name().to_owned());
            pending.extend(class_at(self.world, path).iter().flat_map(|class| &class.subclasses));
        }
        names
    }
}
