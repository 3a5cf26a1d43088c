//! The problems of the checked file that neither a guard nor a patch excuses.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::guards::Start;
use super::raises::failures_of;
use super::value::{Definition, Subject, Value};
use crate::lifecycle::{Literal, RareKind, rare_kinds};
use crate::resolve::access::Origin;
use crate::resolve::binding::choosing;
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::summary::{Place, Role, Term, TermId, Use};
use crate::resolve::{Aspect, Owner, Problem, State, UseId};

/// Guards around the calls of a function are looked for this many callers up.
const MAX_CALLERS: usize = 3;

/// What else the checked file sets up. It is gathered at the first problem.
pub(super) struct Surroundings<'w> {
    /// The file, the project's modules that it imports, and its packages.
    modules: Vec<&'w Module>,
    /// Every module that an `import a.b.c` names.
    imported: FxHashSet<String>,
}

impl<'w> Evaluator<'w> {
    /// What goes wrong at one use of the checked file, if it runs. [`Self::is_excused`] tells that.
    pub(crate) fn problems(&mut self, used: UseId) -> Vec<Problem> {
        let file = self.world.context.file();
        self.steps = 0;
        self.examine(file, &file.summary.uses[used])
    }

    /// Whether the problem can't happen, is expected, or has its finding elsewhere.
    pub(crate) fn is_excused(&mut self, id: UseId, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let used = &file.summary.uses[id];
        self.steps = 0;
        let mut failures = failures_of(file, used, problem);
        failures.set(Failures::WARNING, problem.state.warns());
        self.is_guarded(used.place, problem, failures, MAX_CALLERS)
            || used.role != Role::Store && self.is_patched(problem)
            || self.is_in_own_subclass(used, problem)
            || self.repeats_import(used, problem)
            || self.rests_on_other_inputs(id, problem)
            || self.suits_a_rare_kind(problem)
    }

    /// Whether the string is right for a kind of receiver that the code may be working with.
    fn suits_a_rare_kind(&mut self, problem: &Problem) -> bool {
        let (Aspect::Value(_, text), Owner::Members { classes, .. }) =
            (&problem.aspect, &problem.access.owner)
        else {
            return false;
        };
        let world = self.world;
        rare_kinds().iter().any(|kind| {
            let choices = classes.iter().find_map(|c| kind.choices(world, c, &problem.access.name));
            choices.is_some_and(|choices| choosing(choices, text) == State::Works)
                && self.shows(kind)
        })
    }

    /// Whether the file, or one of the project's modules that it imports, mentions the kind.
    pub(super) fn shows(&mut self, kind: &'static RareKind) -> bool {
        if let Some(&is_shown) = self.shown.get(&kind.shown_by[..]) {
            return is_shown;
        }
        let context = self.world.context;
        let file = context.file();
        let is_sign = |term: &Term| {
            let text: &str = match term {
                Term::Attribute { name, .. }
                | Term::Imported { name, .. }
                | Term::Starred { name, .. } => name,
                Term::Constant(Literal::Str(text)) => text.as_str(),
                _ => return false,
            };
            kind.shown_by.iter().any(|sign| text.starts_with(sign))
        };
        let mut modules = vec![file];
        for &import in &file.summary.imports {
            modules.extend(self.own_module_behind(file, import).map(|path| context.module(&path)));
        }
        let is_shown = modules.iter().any(|module| module.summary.terms.iter().any(is_sign));
        *self.shown.entry(&kind.shown_by).or_insert(is_shown)
    }

    fn is_guarded(
        &mut self,
        place: Place,
        problem: &Problem,
        failures: Failures,
        callers: usize,
    ) -> bool {
        let file = self.world.context.file();
        let reach = self.reach(file, place.guard, Start::Module);
        let concerns = |subject: &Subject| match subject {
            Subject::Library(library) => problem.libraries(self.world).contains(library),
            Subject::Attribute(name) => *name == problem.access.name,
            Subject::Any => true,
        };
        if place.caught.intersects(failures)
            || reach.is_blocked
            || reach.doubts.iter().any(concerns)
        {
            return true;
        }
        // A function that the file mentions only under guards is itself guarded.
        let Some(id) = place.function.filter(|_| callers > 0) else { return false };
        let function = Definition { module: file, id };
        let names = [
            Some(&function.function().name),
            function.enclosing_class().map(|class| &class.class().name),
        ];
        names.into_iter().flatten().filter_map(|name| file.summary.mentions.get(name)).any(
            |mentions| {
                let mut outside =
                    mentions.iter().filter(|mention| mention.place.function != Some(id)).peekable();
                outside.peek().is_some()
                    && outside.all(|mention| {
                        self.is_guarded(mention.place, problem, failures, callers - 1)
                    })
            },
        )
    }

    /// A type that comes from a function's callers proves nothing under a condition, which may be
    /// there to tell their arguments apart.
    fn rests_on_other_inputs(&mut self, id: UseId, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let place = file.summary.uses[id].place;
        if place.function.is_none()
            || !self.reach(file, place.guard, Start::Function).is_conditional
        {
            return false;
        }
        let mut strict = Self { follows_arguments: false, ..Self::new(self.world) };
        strict.problems(id).iter().all(|same| same.range != problem.range)
    }

    /// Whether `a.b` has its finding at an `import a.b` already.
    fn repeats_import(&mut self, used: &Use, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let (Owner::Module(module), Term::Attribute { .. }) =
            (&problem.access.owner, file.summary.term(used.term))
        else {
            return false;
        };
        problem.aspect == Aspect::Name
            && self
                .surroundings()
                .imported
                .contains(&format!("{}.{}", module.spelled, problem.access.name))
    }

    /// Whether the project puts the name there itself.
    pub(super) fn is_patched(&mut self, problem: &Problem) -> bool {
        let name = Some(problem.access.name.clone());
        for &module in &self.surroundings().modules {
            let patches = &module.summary.patches;
            let mut named = patches.get(&name).into_iter().flatten();
            let mut computed =
                patches.get(&None).into_iter().flatten().filter(|_| problem.aspect == Aspect::Name);
            if named.any(|patch| self.is_patch_of(module, patch, problem, true))
                || computed.any(|patch| self.is_patch_of(module, patch, problem, false))
            {
                return true;
            }
        }
        false
    }

    fn is_patch_of(
        &mut self,
        module: &'w Module,
        object: &TermId,
        problem: &Problem,
        is_named: bool,
    ) -> bool {
        let target = self.value(module, *object);
        let access = &problem.access;
        target.objects().any(|one| match (&access.owner, one) {
            (Owner::Module(owner) | Owner::Package(owner), Value::Module(patched)) => {
                owner.path == patched.path
            }
            (
                Owner::Members { on_instance, .. },
                Value::Unknown | Value::Doubt(_) | Value::Missing(_),
            ) => {
                is_named
                    && *on_instance
                    && problem.aspect == Aspect::Name
                    && module == self.world.context.file()
            }
            (Owner::Members { origin, .. }, Value::OwnClass(_) | Value::OwnInstance(_)) => {
                is_named && *origin == Origin::Inherited
            }
            (Owner::Members { .. }, _) => {
                let class = if let Value::Instance(class, _) = one {
                    Some(class)
                } else {
                    one.library_class()
                };
                class.is_some_and(|class| {
                    access.ancestry(self.world).iter().any(|(path, _)| path == class)
                })
            }
            _ => false,
        })
    }

    /// Whether the receiver may have one of the file's classes that defines the name.
    fn is_in_own_subclass(&mut self, used: &Use, problem: &Problem) -> bool {
        let file = self.world.context.file();
        let Owner::Members { classes, origin: Origin::Declared | Origin::Inherited, .. } =
            &problem.access.owner
        else {
            return false;
        };
        let term = file.summary.origin(used.term);
        let term =
            if let Term::Call { callee, .. } = term { file.summary.origin(*callee) } else { term };
        let Term::Attribute { object, .. } = *term else { return false };
        let receiver = match self.value(file, object) {
            Value::OwnInstance(class) | Value::OwnClass(class) => Some(class),
            Value::Super(..) => return false,
            _ => None,
        };
        (0..file.summary.classes.len()).map(|id| Definition { module: file, id }).any(|class| {
            let lineage = self.lineage(class);
            lineage.defines(&problem.access.name)
                && match receiver {
                    Some(receiver) => lineage.own.iter().any(|(base, _)| *base == receiver),
                    None => classes.iter().any(|base| {
                        self.is_instance(&Value::OwnInstance(class), base) == Some(true)
                    }),
                }
        })
    }

    fn surroundings(&mut self) -> Rc<Surroundings<'w>> {
        if let Some(known) = &self.surroundings {
            return known.clone();
        }
        let context = self.world.context;
        let file = context.file();
        let packages =
            (1..).map_while(|level| context.project.find_module(&file.path, level, "")).take(8);
        let mut paths: Vec<_> =
            packages.chain(context.project.find_module(&file.path, 1, "conftest")).collect();
        for &import in &file.summary.imports {
            paths.extend(self.own_module_behind(file, import));
        }
        let others = paths.iter().map(|path| context.module(path)).filter(|module| *module != file);
        let mut modules: Vec<_> =
            others.filter(|module| !module.summary.patches.is_empty()).chain([file]).collect();
        modules.sort_by_key(|module| module.id);
        modules.dedup();
        let imported = file
            .summary
            .dotted_imports
            .iter()
            .flat_map(|&import| dotted_prefixes(file, import))
            .collect();
        self.surroundings.insert(Rc::new(Surroundings { modules, imported })).clone()
    }
}

/// `a`, `a.b` and `a.b.c` for `import a.b.c`.
fn dotted_prefixes(module: &Module, mut import: TermId) -> Vec<String> {
    let mut parts = Vec::new();
    while let Term::Submodule { package, name } = module.summary.term(import) {
        parts.push(&**name);
        import = *package;
    }
    if let Term::Import { name, .. } = module.summary.term(import) {
        parts.push(name);
    }
    parts.reverse();
    (1..=parts.len()).map(|length| parts[..length].join(".")).collect()
}
