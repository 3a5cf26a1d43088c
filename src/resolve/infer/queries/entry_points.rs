//! The checked file's imports and calls that run a library's code, and whether they surely do.

use text_size::TextRange;

use crate::lifecycle::{ApiPath, stdlib};
use crate::resolve::breakage::{DependencyFailure, EntryPoint, Fault};
use crate::resolve::context::SourceModule;
use crate::resolve::dependencies::entered;
use crate::resolve::failure::Failures;
use crate::resolve::infer::guards::filter::GuardFilter;
use crate::resolve::infer::value::Value;
use crate::resolve::summary::{Term, TermId, UseId, UseRole};
use crate::resolve::{Evaluator, Occurrence, Reason};

impl<'w> Evaluator<'w> {
    /// Each use that enters a library, with the range to mark.
    pub(crate) fn entry_points(&mut self) -> Vec<(UseId, TextRange, EntryPoint)> {
        let (file, mut entries) = (self.world.context.file(), Vec::new());
        for (id, used) in file.summary.uses.iter().enumerate() {
            self.refuel();
            let entry = match (used.role, file.summary.underlying(used.term)) {
                (UseRole::Call, Term::Call { callee, .. }) => self.called_function(file, *callee),
                (UseRole::Read, _) => self.imported_path(file, used.term).map(EntryPoint::Import),
                _ => None,
            };
            entries.extend(entry.map(|entry| (id, used.range, entry)));
        }
        entries
    }

    /// What an import names, if that is neither the project's nor Python's.
    fn imported_path(&mut self, file: &'w SourceModule, import: TermId) -> Option<ApiPath> {
        match file.summary.term(import) {
            Term::Import { level: 0, name } if !stdlib::is_module(name) => {
                let is_foreign =
                    matches!(self.value(file, import), Value::Module(_) | Value::External(_));
                is_foreign.then(|| ApiPath::new(&**name))
            }
            Term::Submodule { package, name } => {
                Some(self.imported_path(file, *package)?.submodule(name))
            }
            Term::Imported { module, name } => Some(self.imported_path(file, *module)?.child(name)),
            _ => None,
        }
    }

    fn called_function(&mut self, file: &'w SourceModule, callee: TermId) -> Option<EntryPoint> {
        let function = self.callee(file, callee);
        let api = self.called_api(&function)?;
        if api.access.is_standard() {
            return None;
        }
        entered(self.world, &api.access, api.found.as_ref()?)
    }

    /// Why a failure behind a use of the checked file is no finding, if there is a reason.
    pub(crate) fn reason_to_drop(
        &mut self,
        used: UseId,
        failure: &DependencyFailure,
    ) -> Option<Reason> {
        let (context, file) = (self.world.context, self.world.context.file());
        let point = file.summary.uses[used].point;
        // On its way out, a library may turn any failure into an `ImportError`.
        let raised = match failure.fault {
            Fault::Missing => Failures::ATTRIBUTE,
            Fault::Raises => Failures::ERROR,
            _ => Failures::CALL,
        };
        let filter = GuardFilter::ANY.with_failures(raised | Failures::ANY_IMPORT);
        self.refuel();
        if let Some(reason) = self.guard_in(file, point, &filter) {
            return Some(reason);
        }
        if let Some(module) = self.module_making_up_for(failure) {
            return Some(Reason::Patched(module.path.clone()));
        }
        let own = context.project.find_module(&file.path, 0, failure.subject.top_level());
        if let Some(module) = own {
            return Some(Reason::Patched(module));
        }
        if context.is_patched_by_a_library(&failure.subject) {
            return Some(Reason::SetElsewhere);
        }
        self.guard_elsewhere(point, &filter)
    }

    /// A module that sets the name that fails, what has that name, or a function on the way to it.
    /// The name alone counts, since the project may reach a library's inner parts in many ways.
    fn module_making_up_for(&mut self, failure: &DependencyFailure) -> Option<&'w SourceModule> {
        let paths = failure.callers.iter().chain([&failure.subject]);
        let owners = Vec::from_iter(paths.clone().filter_map(ApiPath::parent));
        let mut names = Vec::from_iter(paths.chain(&owners).map(ApiPath::name));
        names.push(failure.holder.name());
        let sets = |module: &SourceModule, name: &str| {
            module.summary.patches.contains_key(&Some(name.into()))
        };
        for module in self.neighbours() {
            let computed = module.summary.patches.get(&None).into_iter().flatten();
            for patch in computed {
                if let Value::Module(patched) = self.value(module, patch.object)
                    && patched.path.top_level() == failure.subject.top_level()
                {
                    return Some(module);
                }
            }
            if names.iter().any(|name| sets(module, name)) {
                return Some(module);
            }
        }
        names.into_iter().find_map(|name| {
            self.modules_with(Occurrence::Defines, name).find(|module| sets(module, name))
        })
    }
}
