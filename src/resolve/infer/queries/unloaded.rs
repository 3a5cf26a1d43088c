//! Finds the submodules that a file takes for attributes, though nothing is seen to load them.

use text_size::TextRange;

use crate::lifecycle::{ApiPath, Kind, Symbols};
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::summary::{Term, UseRole};
use crate::resolve::{Aspect, Evaluator, Occurrence, Owner, Problem, UseState};

impl Evaluator<'_> {
    /// The first unguarded use of each such submodule.
    pub(crate) fn unloaded_submodules(&mut self) -> Vec<(TextRange, ApiPath)> {
        let (world, mut found) = (self.world, Vec::<(TextRange, ApiPath)>::new());
        let file = world.context.file();
        for (id, used) in file.summary.uses.iter().enumerate() {
            let term = file.summary.underlying(used.term);
            if used.role != UseRole::Read || !matches!(term, Term::Attribute { .. }) {
                continue;
            }
            self.refuel();
            let Value::Module(module) = self.value(file, used.term) else { continue };
            if self.is_loaded(&module.path) != Some(false)
                || found.iter().any(|(_, path)| *path == module.path)
            {
                continue;
            }
            let members = self.members(file, term);
            let [MemberLookup::Library { access, .. }] = &members[..] else {
                continue;
            };
            let problem = Problem::new(used.range, access, Aspect::Name, UseState::Fails(None));
            let is_in_parent = matches!(&access.owner, Owner::Module(owner) if owner.path.submodule(&access.name) == module.path);
            if is_in_parent
                && world.context.project.search(Occurrence::Imports, module.path.name()).is_empty()
                && !self.imports_more_of(module.path.top_level())
                && self.suppression_reason(id, &problem).is_none()
            {
                found.push((used.range, module.path.clone()));
            }
        }
        found
    }

    fn is_loaded(&self, module: &ApiPath) -> Option<bool> {
        match &self.world.symbol(module)?.kind {
            Kind::Module(module) => module.is_loaded,
            _ => None,
        }
    }

    /// Whether the file imports a part of the package that isn't loaded anyway, and so may load
    /// other parts.
    fn imports_more_of(&mut self, package: &str) -> bool {
        let file = self.world.context.file();
        file.summary.uses.iter().any(|used| {
            let term = file.summary.underlying(used.term);
            matches!(term, Term::Submodule { .. } | Term::Imported { .. })
                && matches!(self.value(file, used.term), Value::Module(module)
                    if module.path.top_level() == package
                        && self.is_loaded(&module.path) != Some(true))
        })
    }
}
