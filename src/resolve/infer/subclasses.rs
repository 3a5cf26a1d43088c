//! The project's subclasses, which may have what a library's class lacks.

use super::Evaluator;
use super::value::{Definition, Value};
use crate::resolve::access::Origin;
use crate::resolve::context::Module;
use crate::resolve::summary::{Name, Use};
use crate::resolve::{Owner, Problem, Sign};

fn classes_of(module: &Module) -> impl Iterator<Item = Definition<'_>> {
    (0..module.summary.classes.len()).map(move |id| Definition { module, id })
}

impl<'w> Evaluator<'w> {
    /// A class of the project that the receiver may have, and that defines the name.
    pub(super) fn own_subclass_for(
        &mut self,
        used: &Use,
        problem: &Problem,
    ) -> Option<Definition<'w>> {
        let file = self.world.context.file();
        let Owner::Members { classes, origin, .. } = &problem.access.owner else { return None };
        if *origin < Origin::Derived {
            return None;
        }
        let own_receiver = match self.value(file, file.summary.receiver_of(used.term)?) {
            Value::OwnInstance(class) | Value::OwnClass(class) => Some(class),
            Value::Super(..) => return None,
            _ => None,
        };
        let mut modules = vec![file];
        // The library's own class is the likely one, so a warning stands against distant subclasses.
        if *origin > Origin::Derived && problem.state.fails() {
            modules.extend(self.modules_with_member(&problem.access.name));
        }
        modules.into_iter().flat_map(classes_of).find(|&class| {
            self.steps = 0;
            let lineage = self.lineage(class);
            lineage.defines(&problem.access.name)
                && match own_receiver {
                    Some(receiver) => lineage.own.iter().any(|(base, _)| *base == receiver),
                    None => classes.iter().any(|base| {
                        self.is_instance(&Value::OwnInstance(class), base) == Some(true)
                    }),
                }
        })
    }

    /// The modules with a class that defines the name, or that takes it from a mixin.
    fn modules_with_member(&mut self, name: &Name) -> Vec<&'w Module> {
        let file = self.world.context.file();
        let mut modules = Vec::new();
        for module in self.modules_with(Sign::Defines, name).chain([file]) {
            for class in module.summary.classes.iter().filter(|class| class.defines(name)) {
                modules.push(module);
                modules.extend(self.modules_with(Sign::Extends, &class.name));
            }
        }
        modules.sort_by(|one, other| one.path.cmp(&other.path));
        modules.dedup();
        modules
    }
}
