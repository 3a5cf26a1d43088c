//! What the code at one position refers to, and what else could stand there.

use std::collections::BTreeMap;
use std::rc::Rc;

use text_size::TextRange;

use crate::lifecycle::{ApiPath, Found, Status, Symbols};
use crate::resolve::arguments::{CallArguments, Passed};
use crate::resolve::binding::ArgumentValue;
use crate::resolve::callee::Callee;
use crate::resolve::context::SourceModule;
use crate::resolve::infer::value::Value;
use crate::resolve::infer::values::attributes::MemberLookup;
use crate::resolve::summary::{ArgumentKind, ArgumentTerm, Term, TermId, Use, UseRole};
use crate::resolve::{Access, Aspect, Evaluator, Owner, UseState, World};

/// What a name in the code means in a library.
pub(crate) enum Referent {
    /// A module, by its dotted name.
    Module(String),
    Name(Rc<Access>),
    /// A keyword argument, with the callee.
    Keyword(Rc<Access>, String),
}

/// A name that could be written at a position.
pub(crate) struct Candidate<'w> {
    pub(crate) name: String,
    /// [`UseState::Works`], [`UseState::Warns`] or [`UseState::Varies`].
    pub(crate) state: UseState,
    /// `None` for a keyword.
    pub(crate) found: Option<Found<'w>>,
}

/// What the checked file has at a position.
enum Spot<'w> {
    /// A name that is imported, or looked up on an object.
    Name(TermId),
    Variable(TermId),
    Keyword {
        callee: TermId,
        arguments: &'w [ArgumentTerm],
        index: usize,
    },
}

impl<'w> Evaluator<'w> {
    /// What the identifier at `word` means in a library. `word` must cover the whole identifier.
    pub(crate) fn referent_at(&mut self, word: TextRange) -> Option<Referent> {
        let file = self.world.context.file();
        match spot(file, word)? {
            Spot::Name(term) => self.referent(file, term, Some(file.summary.term(term))),
            Spot::Variable(term) => {
                // A variable that merely holds an attribute's value is not that attribute.
                let underlying = Some(file.summary.underlying(term));
                self.referent(
                    file,
                    term,
                    underlying.filter(|t| !matches!(t, Term::Attribute { .. })),
                )
            }
            Spot::Keyword { callee, arguments, index } => {
                let ArgumentKind::Keyword(name) = &arguments[index].kind else { return None };
                Some(Referent::Keyword(self.callee_access(file, callee)?, name.to_string()))
            }
        }
    }

    /// What could replace the member or the keyword at `word`. `None` if neither is there.
    pub(crate) fn candidates_at(&mut self, word: TextRange) -> Option<Vec<Candidate<'w>>> {
        let file = self.world.context.file();
        Some(match spot(file, word)? {
            Spot::Variable(_) => Vec::new(),
            Spot::Name(term) => {
                let accesses = self.lookups_by(file, file.summary.term(term));
                let all = accesses.iter().flat_map(|access| siblings(self.world, access));
                let by_name: BTreeMap<_, _> = all.map(|one| (one.name.clone(), one)).collect();
                by_name.into_values().collect()
            }
            Spot::Keyword { callee, arguments, index } => {
                let access = self.callee_access(file, callee);
                let keywords = access.and_then(|one| keywords(self.world, &one, arguments, index));
                keywords.unwrap_or_default()
            }
        })
    }

    fn referent(
        &mut self,
        file: &'w SourceModule,
        term: TermId,
        lookup: Option<&'w Term>,
    ) -> Option<Referent> {
        if let Some(access) = lookup.and_then(|one| self.lookups_by(file, one).into_iter().next()) {
            return Some(Referent::Name(access));
        }
        let value = self.value(file, term);
        match self.with_history(value) {
            Value::Api(api) => Some(Referent::Name(api.access.clone())),
            Value::Module(module) => Some(Referent::Module(module.spelled.to_string())),
            _ => None,
        }
    }

    /// The look-ups in libraries that a term makes. Those that succeed come first.
    fn lookups_by(&mut self, file: &'w SourceModule, term: &'w Term) -> Vec<Rc<Access>> {
        let in_library = |member| match member {
            MemberLookup::Library { access, lookup, .. } => {
                Some((lookup.found().is_none(), access))
            }
            MemberLookup::Other(_) => None,
        };
        let mut all: Vec<_> =
            self.judged_members(file, term).into_iter().filter_map(in_library).collect();
        all.sort_by_key(|(fails, _)| *fails);
        all.into_iter().map(|(_, access)| access).collect()
    }

    fn callee_access(&mut self, file: &'w SourceModule, callee: TermId) -> Option<Rc<Access>> {
        let function = self.value(file, callee);
        let function = self.with_history(function);
        let called = function.objects().find_map(|one| self.called_api(one));
        // A callee that the pinned release lacks has no value, but it has a history.
        let spelled = || self.lookups_by(file, file.summary.underlying(callee)).into_iter().next();
        called.map(|api| api.access.clone()).or_else(spelled)
    }
}

fn spot(file: &SourceModule, word: TextRange) -> Option<Spot<'_>> {
    let summary = &file.summary;
    let keyword = summary.terms.iter().find_map(|term| {
        let Term::Call { callee, arguments } = term else { return None };
        let is_here = |one: &ArgumentTerm| one.range == word && one.value_range != word;
        Some(Spot::Keyword {
            callee: *callee,
            arguments,
            index: arguments.iter().position(is_here)?,
        })
    });
    // Imports have uses but are no expressions, and code after a `return` has no uses.
    let is_here = |used: &&Use| {
        used.range == word && !matches!(used.role, UseRole::Passed | UseRole::Base | UseRole::Call)
    };
    let used = || Some(Spot::Name(summary.uses.iter().find(is_here)?.term));
    let spanned = || {
        let &(range, term) = summary.spans.iter().find(|(range, _)| range.end() == word.end())?;
        let is_attribute = matches!(summary.term(term), Term::Attribute { .. });
        if range == word {
            Some(Spot::Variable(term))
        } else {
            is_attribute.then_some(Spot::Name(term))
        }
    };
    keyword.or_else(used).or_else(spanned)
}

/// The public names that the owner of a lookup has in every release that stands for the pin.
fn siblings<'w>(world: &'w World, access: &Access) -> Vec<Candidate<'w>> {
    let scopes = match &access.owner {
        Owner::Module(module) | Owner::Package(module) => vec![module.path.clone()],
        Owner::Members { .. } => access.ancestry(world).into_iter().map(|(path, _)| path).collect(),
        Owner::SearchPath => Vec::new(),
    };
    let mut candidates = Vec::new();
    for name in scopes.iter().flat_map(|scope| names_in(world, scope)) {
        if name.starts_with('_') {
            continue;
        }
        let access = Access { name: name.into(), ..access.clone() };
        let Some(found) = access.look_up(world).found() else { continue };
        // What a module merely imports from Python or from an unknown library is not its API.
        let is_own = world.context.library_of(&found.path).is_some()
            && world.leads(&found.bound_at, &found.path);
        let state = UseState::of(found.status);
        let is_offered = (is_own || state.warns()) && !state.fails();
        if is_offered && is_in_oldest_witness(world, &access, &found.bound_at, |_, _| true) {
            candidates.push(Candidate { name: name.to_owned(), state, found: Some(found) });
        }
    }
    candidates
}

fn names_in<'w>(world: &'w World, scope: &ApiPath) -> Vec<&'w str> {
    let library = world.context.library_of(scope);
    let Some((library, release)) = library.and_then(|one| Some((one, world.release(one.id)?)))
    else {
        return Vec::new();
    };
    let mut symbols = Vec::from_iter(library.history().children(release, scope));
    if scope.is_module() {
        symbols.extend(library.history().submodules(release, scope));
    }
    symbols.retain(|(_, symbol)| !symbol.is_guess());
    symbols.into_iter().map(|(path, _)| path.name()).collect()
}

/// The keywords that a call could still take in place of its argument at `index`.
fn keywords<'w>(
    world: &'w World,
    access: &Access,
    arguments: &[ArgumentTerm],
    index: usize,
) -> Option<Vec<Candidate<'w>>> {
    let found = access.look_up(world).found()?;
    let callee = Callee::new(world, access, &found)?;
    let by_position = arguments[..index].iter().filter(|one| one.kind == ArgumentKind::Positional);
    let filled = callee.positional_parameters().zip(by_position);
    let mut taken: Vec<&str> = filled.map(|(parameter, _)| &*parameter.name).collect();
    taken.extend(["self", "cls"]);
    taken.extend(arguments.iter().filter_map(|one| match &one.kind {
        ArgumentKind::Keyword(name) => Some(&**name),
        _ => None,
    }));
    let mut candidates = Vec::new();
    for name in Callee::new(world, access, &found)?.keywords() {
        let state = passing(&callee, name);
        let is_taken_there = |world: &World, access: &Access| {
            let callee = access.look_up(world).found().and_then(|f| Callee::new(world, access, &f));
            callee.is_none_or(|callee| !passing(&callee, name).fails())
        };
        if !taken.contains(&name)
            && !name.starts_with('_')
            && state.runs()
            && is_in_oldest_witness(world, access, &found.bound_at, is_taken_there)
        {
            taken.push(name);
            candidates.push(Candidate { name: name.to_owned(), state, found: None });
        }
    }
    Some(candidates)
}

/// The state of passing some object for this keyword.
fn passing(callee: &Callee, keyword: &str) -> UseState {
    let (mut arguments, range) = (CallArguments::default(), TextRange::default());
    arguments.set_keyword(
        keyword.into(),
        Passed { value: ArgumentValue::Object, range, value_range: range },
    );
    callee.state(&Aspect::Parameter(keyword.into()), &arguments)
}

/// Whether the name also exists, and satisfies `test`, in the oldest of the known releases that
/// stand in for the pinned one. It is true if the pin needs no stand-in.
fn is_in_oldest_witness(
    world: &World,
    access: &Access,
    home: &ApiPath,
    test: impl Fn(&World, &Access) -> bool,
) -> bool {
    let Some(library) = world.context.library_of(home) else { return true };
    library.witnesses.first().is_none_or(|&release| {
        let other = World::witness(world.context, library.id, release);
        access.moved(library.id, world, &other).is_some_and(|moved| {
            let found = moved.look_up(&other).found();
            found.is_some_and(|found| !matches!(found.status, Status::Tombstone(_)))
                && test(&other, &moved)
        })
    })
}
