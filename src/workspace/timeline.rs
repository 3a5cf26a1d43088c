//! The history of one dotted name and of its parameters.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use pep440_rs::Version;

use super::Scope;
use super::release::Choice;
use super::resolution::requirements;
use crate::check::closest;
use crate::lifecycle::{
    ApiPath, History, Kind, Lookup, Notice, Parameter, Receiver, ReleaseIndex, ReleaseRange,
    Signature, Status, Symbol, Symbols, stdlib,
};
use crate::resolve::{Access, LibraryId, Owner, World};
use crate::syntax::ParameterKind;

pub(crate) struct Timeline {
    /// The dotted name.
    pub(crate) name: String,
    pub(crate) library: String,
    pub(crate) choice: Option<Choice>,
    pub(crate) spans: Vec<Span>,
    /// The parameters, in the order in which they appeared. Their spans cover only releases that
    /// have the name.
    pub(crate) parameters: Vec<(String, Vec<Span>)>,
    /// The parameters as Python spells them, in the read release that stands for the project's.
    pub(crate) signature: Option<(Version, Vec<String>)>,
}

impl Timeline {
    /// Whether the project's release lies in this span.
    pub(crate) fn has_pin(&self, span: &Span) -> bool {
        let version = self.choice.as_ref().map(|choice| choice.version.clone().without_local());
        version.is_some_and(|version| span.first <= version && version <= span.last)
    }
}

/// Consecutive known releases that agree.
pub(crate) struct Span {
    pub(crate) first: Version,
    pub(crate) last: Version,
    pub(crate) state: ApiState,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct ApiState {
    /// `present`, `deprecated`, `raises`, `uncertain`, `absent` or `unknown`.
    pub(crate) name: &'static str,
    pub(crate) replacement: Option<String>,
    /// For a parameter, how it must be passed.
    pub(crate) details: Vec<&'static str>,
}

impl ApiState {
    fn new(name: &'static str, notice: Option<&Notice>) -> Self {
        Self { name, replacement: notice.and_then(|n| n.replacement.clone()), details: Vec::new() }
    }

    fn of(status: &Status) -> Self {
        let name = match status {
            Status::Present => "present",
            Status::Uncertain => "uncertain",
            Status::Deprecated(_) => "deprecated",
            Status::Tombstone(_) => "raises",
        };
        Self::new(name, status.notice())
    }

    fn of_parameter(signature: &Signature, name: &str) -> Self {
        let Some(parameter) = signature.parameter(name) else {
            let may_exist = !signature.is_exact || signature.has(ParameterKind::DoubleStar);
            return Self::new(if may_exist { "unknown" } else { "absent" }, None);
        };
        let details = [
            (parameter.default.is_none(), "required"),
            (parameter.kind == ParameterKind::KeywordOnly, "keyword-only"),
            (parameter.kind == ParameterKind::PositionalOnly, "positional-only"),
            (parameter.deprecated_by_position, "warns by position"),
            (parameter.deprecated_to_omit, "warns if omitted"),
        ];
        let details = details.into_iter().filter_map(|(holds, word)| holds.then_some(word));
        Self { details: details.collect(), ..Self::of(&parameter.status) }
    }
}

/// One release of a library, then one of each library that it may inherit from.
struct ReleaseWithDependencies<'a> {
    history: &'a History,
    release: ReleaseIndex,
    dependencies: &'a [(Arc<History>, ReleaseIndex)],
    /// The first later release that may differ in what was read so far.
    next_change: Cell<ReleaseIndex>,
}

impl Symbols for ReleaseWithDependencies<'_> {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        let (symbol, unchanged) = self.history.symbol_span(self.release, path);
        self.next_change.set(self.next_change.get().min(unchanged.end));
        symbol.or_else(|| self.dependencies.iter().find_map(|(other, at)| other.symbol(*at, path)))
    }
}

impl ReleaseWithDependencies<'_> {
    fn look_up(&self, import_name: &str, rest: &[&str]) -> Lookup<'_> {
        let top =
            self.follow(&ApiPath::new(import_name)).map_or(Lookup::Absent(None), Lookup::Found);
        rest.iter().fold(top, |scope, name| match scope {
            Lookup::Found(found) => match found.kind {
                Some(Kind::Module(_)) => self.module_attribute(&found.path, name),
                Some(Kind::Class(_)) => match self.member(&found.path, name, Receiver::Instance) {
                    // Instances may take any name, but the class knows its own members.
                    Lookup::Unlisted => self.member(&found.path, name, Receiver::Class),
                    other => other,
                },
                _ => Lookup::Unknown,
            },
            Lookup::Absent(_) => Lookup::Absent(None),
            other => other,
        })
    }
}

/// A function's signature, or that of a class's constructor.
fn signature<'v>(symbols: &'v impl Symbols, lookup: Lookup<'v>) -> Option<&'v Signature> {
    let mut found = lookup.found()?;
    if let Some(Kind::Class(_)) = found.kind {
        found = symbols.member(&found.path, "__init__", Receiver::Class).found()?;
    }
    match found.kind? {
        Kind::Function(function) => function.signature.as_ref(),
        _ => None,
    }
}

fn is_receiver(parameter: &Parameter) -> bool {
    matches!(&*parameter.name, "self" | "cls")
}

/// The parameters that a caller passes, with `/` and `*` where Python has them.
pub(super) fn spelled(signature: &Signature) -> Vec<String> {
    let mut parts = Vec::new();
    let mut previous = ParameterKind::Ordinary;
    // Of a compiled function, only a few keywords may have been seen.
    let is_keyword = |p: &Parameter| p.kind == ParameterKind::KeywordOnly || is_receiver(p);
    if !signature.is_exact && signature.parameters.iter().all(is_keyword) {
        parts.push("...".to_owned());
        previous = ParameterKind::Star;
    }
    let is_shown = |p: &&Parameter| !is_receiver(p) && !matches!(p.status, Status::Tombstone(_));
    for Parameter { name, kind, default, .. } in signature.parameters.iter().filter(is_shown) {
        if previous == ParameterKind::PositionalOnly && *kind != previous {
            parts.push("/".to_owned());
        }
        if *kind == ParameterKind::KeywordOnly && previous < ParameterKind::Star {
            parts.push("*".to_owned());
        }
        parts.push(match (kind, default) {
            (ParameterKind::Star, _) => format!("*{name}"),
            (ParameterKind::DoubleStar, _) => format!("**{name}"),
            (_, Some(default)) => format!("{name}={default}"),
            (_, None) => name.clone(),
        });
        previous = *kind;
    }
    parts.extend((previous == ParameterKind::PositionalOnly).then(|| "/".to_owned()));
    parts
}

fn is_listed(lookup: &Lookup) -> bool {
    matches!(lookup, Lookup::Found(_) | Lookup::Absent(Some(_)))
}

impl Scope {
    /// The history of a dotted name. The error says why there is none.
    pub(crate) fn timeline(&self, dotted: &str) -> Result<Timeline, String> {
        let mut parts: Vec<_> = dotted.split('.').collect();
        if stdlib::is_builtin(parts[0]) && self.libraries.imported(parts[0]).is_none() {
            parts.insert(0, "builtins");
        }
        let python = if stdlib::is_module(parts[0]) { self.libraries.any_python() } else { None };
        let found = python.map(|python| (1, python)).or_else(|| {
            (1..=parts.len())
                .find_map(|end| Some((end, self.libraries.imported(&parts[..end].join("."))?)))
        });
        let Some((end, library)) = found else {
            return Err(format!(
                "no known library gives `{}`; start with its import name, \
                 or pin it and run `versicode db sync`",
                parts[0]
            ));
        };
        let (import_name, rest, history) =
            (parts[..end].join("."), &parts[end..], &*library.history);
        let companions = self.companions(history);
        let (mut views, mut release, end) = (Vec::new(), 0, history.releases().len());
        while release < end {
            let (dependencies, next_change) = (&companions[..], Cell::new(end));
            let view = ReleaseWithDependencies { history, release, dependencies, next_change };
            signature(&view, view.look_up(&import_name, rest));
            release = view.next_change.get();
            views.push(view);
        }
        let lookups: Vec<_> = views.iter().map(|view| view.look_up(&import_name, rest)).collect();
        if !lookups.iter().any(is_listed) {
            let advice = suggestion(history, &views, &import_name, rest)
                .map(|name| format!("; did you mean `{name}`?"));
            return Err(format!(
                "no known release of {} lists `{dotted}`{}",
                history.distribution(),
                advice.unwrap_or_default()
            ));
        }
        let runs = Vec::from_iter(views.iter().map(|view| view.release..view.next_change.get()));
        Ok(self.assemble(dotted.to_owned(), history, &runs, &views, &lookups))
    }

    /// The history of a lookup that some code makes. It follows a class that moves, and a member
    /// that comes from a base in another library. `None` if no release has the name.
    pub(super) fn timeline_of(&self, pinned: &World, access: &Access) -> Option<Timeline> {
        let context = pinned.context;
        let mut homes = Vec::from_iter(access.look_up(pinned).found().map(|found| found.bound_at));
        match &access.owner {
            Owner::Module(module) | Owner::Package(module) => homes.push(module.path.clone()),
            _ => homes.extend(access.ancestry(pinned).into_iter().map(|(class, _)| class)),
        }
        let mut libraries: Vec<_> = homes.iter().filter_map(|at| context.library_of(at)).collect();
        libraries.dedup_by_key(|library| library.id);
        libraries.into_iter().find_map(|library| {
            let read = |world: &World| {
                signature(world, look_up_moved(access, library.id, pinned, world));
            };
            let answers = World::across(context, library.id, library.history().indices(), read);
            let runs = Vec::from_iter(answers.map(|one| one.release..one.unchanged.end));
            let worlds: Vec<_> =
                runs.iter().map(|run| World::at(context, library.id, run.start)).collect();
            let look_up = |world| look_up_moved(access, library.id, pinned, world);
            let lookups: Vec<_> = worlds.iter().map(look_up).collect();
            let name = format!("{}.{}", access.owner_name(pinned), access.name);
            let is_known = lookups.iter().any(is_listed);
            is_known.then(|| self.assemble(name, library.history(), &runs, &worlds, &lookups))
        })
    }

    /// `views` and `lookups` have one entry for each run of releases that agree.
    fn assemble<'v>(
        &self,
        name: String,
        history: &History,
        runs: &[ReleaseRange],
        views: &'v [impl Symbols],
        lookups: &[Lookup<'v>],
    ) -> Timeline {
        let states = lookups.iter().map(|lookup| match lookup {
            Lookup::Found(found) => Some(ApiState::of(found.status)),
            Lookup::Absent(notice) => Some(ApiState::new("absent", *notice)),
            Lookup::Unlisted | Lookup::Unknown => Some(ApiState::new("unknown", None)),
        });
        let signatures: Vec<_> =
            views.iter().zip(lookups).map(|(view, one)| signature(view, one.clone())).collect();
        let mut parameters: Vec<(String, _)> = Vec::new();
        let is_passed = |p: &&Parameter| !p.is_variadic() && !is_receiver(p);
        for Parameter { name, .. } in
            signatures.iter().flatten().flat_map(|s| &s.parameters).filter(is_passed)
        {
            if parameters.iter().all(|(listed, _)| listed != name) {
                let states = signatures
                    .iter()
                    .map(|signature| Some(ApiState::of_parameter((*signature)?, name)));
                parameters.push((name.clone(), spans(history, runs, states)));
            }
        }
        let library = history.distribution().to_owned();
        let choice = self.libraries.choice(&library).cloned();
        let is_in_reach = |version: &Version| {
            choice.as_ref().is_none_or(|c| *version <= c.version.clone().without_local())
        };
        let at = history.releases().rposition(|release| is_in_reach(&release.version));
        let signature = at.and_then(|at| {
            let signature = signatures[runs.partition_point(|run| run.end <= at)]?;
            Some((history.release(at).version.clone(), spelled(signature)))
        });
        Timeline {
            name,
            library,
            choice,
            spans: spans(history, runs, states),
            parameters,
            signature,
        }
    }

    /// The libraries that a library requires, each at the project's release or else the newest.
    fn companions(&self, history: &History) -> Vec<(Arc<History>, ReleaseIndex)> {
        let newest = history.releases().next_back().into_iter();
        let required = newest.flat_map(|release| requirements(release, &self.project.python));
        let companion = |name: String| {
            let history = self.libraries.histories.get(&name)?;
            let is_in_reach = |version: &Version| {
                self.libraries.choice(&name).is_none_or(|c| *version <= c.version)
            };
            let at = history.releases().rposition(|release| is_in_reach(&release.version))?;
            Some((history, at))
        };
        required.filter_map(|requirement| companion(requirement.name)).collect()
    }
}

fn look_up_moved<'w>(
    access: &Access,
    library: LibraryId,
    from: &World,
    to: &'w World,
) -> Lookup<'w> {
    access.moved(library, from, to).map_or(Lookup::Absent(None), |moved| look_up_listed(to, moved))
}

/// Instances may take any name, but their class knows its own members.
fn look_up_listed<'w>(world: &'w World, mut access: Access) -> Lookup<'w> {
    match (access.look_up(world), &mut access.owner) {
        (Lookup::Unlisted, Owner::Members { on_instance, .. }) => {
            *on_instance = false;
            access.look_up(world)
        }
        (lookup, _) => lookup,
    }
}

/// `states` has one entry for each run. Those without a state are left out.
fn spans(
    history: &History,
    runs: &[ReleaseRange],
    states: impl Iterator<Item = Option<ApiState>>,
) -> Vec<Span> {
    let known: Vec<_> = runs.iter().zip(states).collect();
    let version = |release| history.release(release).version.clone();
    let span = |run: &[(&ReleaseRange, Option<ApiState>)]| {
        let ((first, _), (last, _)) = (run.first()?, run.last()?);
        let states = run.iter().filter_map(|(_, state)| state.as_ref());
        let state = states.max_by_key(|state| state.replacement.is_some())?.clone();
        Some(Span { first: version(first.start), last: version(last.end - 1), state })
    };
    // A release that only starts or stops giving advice has not changed the name.
    let agree = |a: &Option<ApiState>, b: &Option<ApiState>| {
        a.as_ref().map(|s| (s.name, &s.details)) == b.as_ref().map(|s| (s.name, &s.details))
    };
    known.chunk_by(|a, b| agree(&a.1, &b.1)).filter_map(span).collect()
}

fn suggestion<'h>(
    history: &'h History,
    views: &[ReleaseWithDependencies],
    import_name: &str,
    rest: &[&str],
) -> Option<&'h str> {
    let (name, scope) = rest.split_last()?;
    let mut scopes = BTreeSet::new();
    for view in views {
        let Some(found) = view.look_up(import_name, scope).found() else { continue };
        scopes.extend(view.ancestry(&found.path).into_iter().map(|(path, _)| path));
    }
    let siblings = scopes.iter().flat_map(|scope| history.children_ever(scope));
    let is_known = |path: &&ApiPath| {
        history.symbols_before(history.releases().len(), path).any(|symbol| !symbol.is_guess())
    };
    let siblings = siblings.filter(is_known);
    let is_offered = |other: &&str| name.starts_with('_') || !other.starts_with('_');
    closest(name, siblings.map(ApiPath::name).filter(is_offered))
}
