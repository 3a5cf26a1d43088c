//! The history of one dotted name and of its parameters.

use std::sync::Arc;

use pep440_rs::Version;

use super::Scope;
use super::release::Choice;
use super::resolution::requirements;
use crate::check::closest;
use crate::lifecycle::{
    ApiPath, History, Kind, Lookup, Notice, Parameter, Receiver, ReleaseIndex, Signature, Status,
    Symbol, Symbols,
};
use crate::syntax::ParameterKind;

pub(crate) struct Timeline {
    pub(crate) library: String,
    pub(crate) choice: Option<Choice>,
    pub(crate) spans: Vec<Span>,
    /// In the order in which they appeared. Their spans cover only releases that have the name.
    pub(crate) parameters: Vec<(String, Vec<Span>)>,
}

/// Consecutive known releases that agree.
pub(crate) struct Span {
    pub(crate) first: Version,
    pub(crate) last: Version,
    pub(crate) state: State,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct State {
    /// `present`, `deprecated`, `raises`, `uncertain`, `absent` or `unknown`.
    pub(crate) name: &'static str,
    pub(crate) replacement: Option<String>,
    /// For a parameter, how it must be passed.
    pub(crate) details: Vec<&'static str>,
}

impl State {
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
struct View<'a>(Vec<(&'a History, ReleaseIndex)>);

impl Symbols for View<'_> {
    fn symbol(&self, path: &ApiPath) -> Option<&Symbol> {
        self.0.iter().find_map(|(history, release)| history.symbol(*release, path))
    }
}

impl View<'_> {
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

    /// A function's signature, or that of a class's constructor.
    fn signature<'v>(&'v self, lookup: Lookup<'v>) -> Option<&'v Signature> {
        let mut found = lookup.found()?;
        if let Some(Kind::Class(_)) = found.kind {
            found = self.member(&found.path, "__init__", Receiver::Class).found()?;
        }
        match found.kind? {
            Kind::Function(function) => function.signature.as_ref(),
            _ => None,
        }
    }
}

impl Scope {
    /// The error says why there is none.
    pub(crate) fn timeline(&self, dotted: &str) -> Result<Timeline, String> {
        let parts: Vec<_> = dotted.split('.').collect();
        let found = (1..=parts.len())
            .find_map(|end| Some((end, self.libraries.imported(&parts[..end].join("."))?)));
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
        let view = |release| {
            View(
                [(history, release)]
                    .into_iter()
                    .chain(companions.iter().map(|(h, at)| (&**h, *at)))
                    .collect(),
            )
        };
        let views: Vec<_> = (0..history.releases().len()).map(view).collect();
        let lookups: Vec<_> = views.iter().map(|view| view.look_up(&import_name, rest)).collect();
        if !lookups
            .iter()
            .any(|lookup| matches!(lookup, Lookup::Found(_) | Lookup::Absent(Some(_))))
        {
            let advice = suggestion(history, &views, &import_name, rest)
                .map(|name| format!("; did you mean `{name}`?"));
            return Err(format!(
                "no known release of {} lists `{dotted}`{}",
                history.distribution(),
                advice.unwrap_or_default()
            ));
        }
        let states = lookups.iter().map(|lookup| match lookup {
            Lookup::Found(found) => Some(State::of(found.status)),
            Lookup::Absent(notice) => Some(State::new("absent", *notice)),
            Lookup::Unlisted | Lookup::Unknown => Some(State::new("unknown", None)),
        });
        let signatures: Vec<_> =
            views.iter().zip(&lookups).map(|(view, one)| view.signature(one.clone())).collect();
        let mut parameters: Vec<(String, _)> = Vec::new();
        let is_passed = |p: &&Parameter| !p.is_variadic() && !matches!(&*p.name, "self" | "cls");
        for Parameter { name, .. } in
            signatures.iter().flatten().flat_map(|s| &s.parameters).filter(is_passed)
        {
            if parameters.iter().all(|(listed, _)| listed != name) {
                let states = signatures
                    .iter()
                    .map(|signature| Some(State::of_parameter((*signature)?, name)));
                parameters.push((name.clone(), spans(history, states)));
            }
        }
        let library = history.distribution().to_owned();
        let choice = self.libraries.choice(&library).cloned();
        Ok(Timeline { library, choice, spans: spans(history, states), parameters })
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

/// `states` has one entry for each release. Those without a state are left out.
fn spans(history: &History, states: impl Iterator<Item = Option<State>>) -> Vec<Span> {
    let known: Vec<_> = history.releases().map(|release| &release.version).zip(states).collect();
    let span = |run: &[(&Version, Option<State>)]| {
        let ((first, _), (last, _)) = (run.first()?, run.last()?);
        let states = run.iter().filter_map(|(_, state)| state.as_ref());
        let state = states.max_by_key(|state| state.replacement.is_some())?.clone();
        Some(Span { first: (*first).clone(), last: (*last).clone(), state })
    };
    // A release that only starts or stops giving advice has not changed the name.
    let agree = |a: &Option<State>, b: &Option<State>| {
        a.as_ref().map(|s| (s.name, &s.details)) == b.as_ref().map(|s| (s.name, &s.details))
    };
    known.chunk_by(|a, b| agree(&a.1, &b.1)).filter_map(span).collect()
}

fn suggestion<'h>(
    history: &'h History,
    views: &[View],
    import_name: &str,
    rest: &[&str],
) -> Option<&'h str> {
    let (name, scope) = rest.split_last()?;
    let siblings = views.iter().enumerate().flat_map(|(release, view)| {
        let scope = view.look_up(import_name, scope).found().map(|found| found.path);
        let scopes = scope.iter().flat_map(|path| view.ancestry(path)).collect::<Vec<_>>();
        scopes
            .into_iter()
            .flat_map(move |(path, _)| history.children(release, &path).collect::<Vec<_>>())
    });
    let is_offered = |other: &&str| name.starts_with('_') || !other.starts_with('_');
    closest(name, siblings.map(|(path, _)| path.name()).filter(is_offered))
}
