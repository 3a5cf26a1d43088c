//! Code that runs under the pin, but does something else than under the release it was written for.

use std::collections::{BTreeMap, BTreeSet};

use pep440_rs::Version;
use text_size::TextRange;

use super::lifetimes::from_rules;
use super::suppressions::Suppressions;
use super::survey::pin_label;
use super::{Finding, Input, Rule};
use crate::lifecycle::{
    ApiPath, Coverage, Found, History, Kind, Lookup, Parameter, ReleaseIndex, Status,
};
use crate::patterns::{Matcher, RewriteRule, Rulebook};
use crate::resolve::{Access, LibraryId, Owner, Pin, World};
use crate::syntax::{Argument, Node, ParameterKind};

/// One release for each of some libraries.
pub(crate) type Releases = BTreeMap<String, Version>;

pub(crate) struct BehaviourChange {
    pub(crate) finding: Finding,
    pub(crate) evidence: Evidence,
}

pub(crate) enum Evidence {
    /// A rewrite rule with `from` and `to`.
    Rule,
    /// The name went, and came back for another object.
    Meaning,
    /// The call leaves out these parameters, each given with the default that it had.
    Defaults(Vec<(String, String)>),
}

/// What has changed since `start`. Where a known finding marks the same code, that one stands alone.
pub(crate) fn behaviour_changes(
    input: Input,
    matcher: &mut Matcher,
    known: &[Finding],
    start: &Releases,
) -> Vec<BehaviourChange> {
    let by_rules = from_rules(input, matcher, known, &|rule, pinned| crossing(rule, start, pinned));
    let mut taken = BTreeSet::from_iter(known.iter().chain(&by_rules).map(|one| one.range.start()));
    let by_rule = |finding| BehaviourChange { finding, evidence: Evidence::Rule };
    let mut changes = Vec::from_iter(by_rules.into_iter().map(by_rule));

    for change in from_histories(input, matcher, start) {
        let range = change.finding.range;
        if matcher.evaluator.is_unguarded(range) && taken.insert(range.start()) {
            changes.push(change);
        }
    }
    if !changes.is_empty() {
        let suppressions = Suppressions::read(input.tree);
        changes.retain(|change| !suppressions.covers(&change.finding));
    }
    changes
}

fn from_histories(input: Input, matcher: &mut Matcher, start: &Releases) -> Vec<BehaviourChange> {
    let (world, mut changes) = (matcher.world, Vec::new());
    let has_moved = |id| {
        let library = world.context.library(id);
        let Pin::Declared { version, .. } = library.pin() else { return false };
        start.get(library.history().distribution()).is_some_and(|start| start != version)
    };
    if !world.consulted().into_iter().any(has_moved) {
        return changes;
    }
    for (range, access) in matcher.evaluator.references() {
        changes.extend(Span::of(world, &access, start).and_then(|span| span.new_meaning(range)));
    }
    let tree = input.tree.repaired();
    for call in tree.root().descendants().filter(|node| node.kind() == "call") {
        let Some(callee) = call.field("function") else { continue };
        let name = callee.field("attribute").unwrap_or(callee).range();
        let accesses = matcher.evaluator.accesses_at(callee.range());
        let span = accesses.first().and_then(|access| Span::of(world, access, start));
        changes.extend(span.and_then(|span| span.new_defaults(name, call, input.rulebook)));
    }
    changes
}

fn crossing(rule: &RewriteRule, start: &Releases, pinned: &Version) -> Option<(Rule, String)> {
    let (from, to, library) = (rule.from.as_ref()?, rule.to.as_ref()?, &rule.library);
    let start = start.get(library)?;
    if !from.contains(start) || !to.contains(pinned) {
        return None;
    }
    // A release in both ranges still does the old thing.
    Some(match from.contains(pinned) {
        true => (Rule::Deprecated, format!("changes or goes in a later release of {library}")),
        false => (Rule::ChangedBehaviour, format!("does not do what it did in {library} {start}")),
    })
}

/// The call whose callee ends in this name.
pub(crate) fn call_of(name: Node) -> Option<Node> {
    let attribute = name.parent().filter(|parent| parent.field("attribute") == Some(name));
    let callee = attribute.unwrap_or(name);
    callee.parent().filter(|call| call.field("function") == Some(callee))
}

/// One look-up, over the read releases from the start to the pin.
struct Span<'a> {
    world: &'a World<'a>,
    access: &'a Access,
    library: LibraryId,
    start: &'a Version,
    first: ReleaseIndex,
    last: ReleaseIndex,
}

impl<'a> Span<'a> {
    /// `None` unless the name exists, and its library has moved.
    fn of(world: &'a World<'a>, access: &'a Access, start: &'a Releases) -> Option<Self> {
        let library = world.context.library_of(&access.look_up(world).found()?.bound_at)?;
        let Pin::Declared { version: pinned, .. } = library.pin() else { return None };
        let history = library.history();
        let start = start.get(history.distribution())?;
        let (first, last) = (nearest(history, start, pinned)?, nearest(history, pinned, start)?);
        let has_moved = first != last && first.cmp(&last) == start.cmp(pinned);
        has_moved.then_some(Self { world, access, library: library.id, start, first, last })
    }

    /// Asks about the look-up as one release has it.
    fn at<T>(
        &self,
        release: ReleaseIndex,
        ask: impl FnOnce(&Access, &World) -> Option<T>,
    ) -> Option<T> {
        let other = World::at(self.world.context, self.library, release);
        ask(&self.access.moved(self.library, self.world, &other)?, &other)
    }

    /// The releases from the one end to the other, oldest first.
    fn releases(&self) -> std::ops::RangeInclusive<ReleaseIndex> {
        self.first.min(self.last)..=self.first.max(self.last)
    }

    fn new_meaning(&self, range: TextRange) -> Option<BehaviourChange> {
        if !matches!(self.access.owner, Owner::Module(_)) {
            return None;
        }
        let meaning =
            |release| self.at(release, |access, world| Meaning::of(access.look_up(world).found()?));
        let is_absent = |&release: &ReleaseIndex| {
            let absence = |access: &Access, world: &World| {
                Some(matches!(access.look_up(world), Lookup::Absent(_)))
            };
            self.at(release, absence) == Some(true)
        };
        meaning(self.first)?;
        let gone = self.releases().find(is_absent)?;
        let back = (gone..=*self.releases().end()).find(|release| !is_absent(release))?;
        // A name that went by accident comes back as it was.
        if meaning(gone.checked_sub(1)?)? == meaning(back)? {
            return None;
        }
        let message = format!(
            "`{}` is not what it was in {}: the name was removed, and came back with another meaning",
            self.name(),
            self.starting_release(),
        );
        let finding = self.finding(range, self.name(), &message, "");
        Some(BehaviourChange { finding, evidence: Evidence::Meaning })
    }

    fn new_defaults(
        &self,
        range: TextRange,
        call: Node,
        rulebook: &Rulebook,
    ) -> Option<BehaviourChange> {
        let arguments = call.arguments();
        let left_out = |release| {
            self.at(release, |access, world| omitted(access.parameters(world)?, &arguments))
        };
        let (before, after) = (left_out(self.first)?, left_out(self.last)?);
        let (mut defaults, mut clauses) = (Vec::new(), Vec::new());
        for (name, spelled) in &before {
            if after.get(name).is_none_or(|new| new == spelled) {
                continue;
            }
            let default_at = |release| left_out(release)?.remove(name);
            let value_at = |release| {
                let mut earlier = (0..=release).rev().map_while(default_at);
                earlier.find(|default| !is_stand_in(default))
            };
            let (Some(old), Some(new)) = (value_at(self.first), value_at(self.last)) else {
                continue;
            };
            let is_announced = self.releases().filter_map(default_at).any(|one| is_warning(&one));
            if (is_announced && old != new || is_other_value(&old, &new))
                && !self.is_left_to_rules(name, rulebook)
            {
                clauses.push(format!("`{name}={new}` in place of `{old}`"));
                defaults.push((name.clone(), old));
            }
        }
        let symbol = format!("{}({})", self.name(), defaults.first()?.0);
        let message = format!(
            "`{}` has other defaults than in {}: {}",
            self.access.name,
            self.starting_release(),
            clauses.join(", "),
        );
        let finding = self.finding(range, symbol, &message, "; pass the value that you mean");
        Some(BehaviourChange { finding, evidence: Evidence::Defaults(defaults) })
    }

    /// A rule for this move that passes the parameter knows better which calls need it.
    fn is_left_to_rules(&self, parameter: &str, rulebook: &Rulebook) -> bool {
        let history = self.world.context.library(self.library).history();
        let passes_it = |call: Node| {
            let callee = call.field("function").and_then(|callee| callee.field("attribute"));
            callee.is_some_and(|name| name.text() == &*self.access.name)
                && call.arguments().iter().any(|one| one.keyword() == Some(parameter))
        };
        rulebook.rules(history.distribution()).any(|rule| {
            let template = rule.expression().and_then(|one| one.template.as_ref());
            rule.from.as_ref().is_some_and(|from| from.contains(self.start))
                && rule
                    .to
                    .as_ref()
                    .is_some_and(|to| to.contains(&history.release(self.last).version))
                && template.is_some_and(|template| passes_it(template.root()))
        })
    }

    fn name(&self) -> String {
        format!("{}.{}", self.access.owner_name(self.world), self.access.name)
    }

    fn starting_release(&self) -> String {
        let history = self.world.context.library(self.library).history();
        format!("{} {}", history.distribution(), self.start)
    }

    fn finding(&self, range: TextRange, symbol: String, claim: &str, advice: &str) -> Finding {
        let library = self.world.context.library(self.library);
        Finding {
            rule: Rule::ChangedBehaviour,
            range,
            library: Some(library.history().distribution().to_owned()),
            symbol: Some(symbol),
            message: format!("{claim} ({}){advice}", pin_label(library.pin())),
        }
    }
}

/// The read release that stands for a version. Of two, it is the one towards the other end of the
/// move, so that only a change which surely lies on the way counts.
fn nearest(history: &History, version: &Version, other_end: &Version) -> Option<ReleaseIndex> {
    match history.coverage(version) {
        Coverage::Exact(release) | Coverage::After(release) => Some(release),
        Coverage::WithinSeries(older, newer) | Coverage::BetweenSeries(older, newer) => {
            Some(if other_end > version { newer } else { older })
        }
        Coverage::Before => None,
    }
}

/// What tells one object from another across releases, between which definitions move.
#[derive(PartialEq)]
enum Meaning {
    /// An object of Python or of another library.
    Foreign(ApiPath),
    Own(std::mem::Discriminant<Kind>),
}

impl Meaning {
    /// `None` for a variable, which may hold anything.
    fn of(found: Found) -> Option<Self> {
        match found.kind {
            Some(Kind::Attribute(_)) => None,
            Some(kind) => Some(Self::Own(std::mem::discriminant(kind))),
            None => Some(Self::Foreign(found.path)),
        }
    }
}

/// The defaults that a call relies on, by name. `None` if it unpacks its arguments.
fn omitted(parameters: &[Parameter], arguments: &[Argument]) -> Option<BTreeMap<String, String>> {
    if arguments.iter().any(|one| matches!(one, Argument::Star(_) | Argument::DoubleStar(_))) {
        return None;
    }
    let by_position = arguments.iter().filter(|one| one.keyword().is_none()).count();
    let mut defaults = BTreeMap::new();
    for (at, Parameter { name, kind, default, status, .. }) in parameters.iter().enumerate() {
        let is_passed = at < by_position && *kind != ParameterKind::KeywordOnly
            || arguments.iter().any(|one| one.keyword() == Some(name));
        if let Some(default) = default
            && !is_passed
            && *status == Status::Present
        {
            defaults.insert(name.clone(), default.clone());
        }
    }
    Some(defaults)
}

/// Before a default changes, a library gives the parameter one that shows whether it was passed.
/// That stands for the default before it.
fn is_stand_in(default: &str) -> bool {
    matches!(default, "..." | "None") || is_warning(default)
}

fn is_warning(default: &str) -> bool {
    default.trim_matches(['"', '\'']) == "warn"
}

/// Another string proves nothing, since it is often a new name for the same choice.
fn is_other_value(old: &str, new: &str) -> bool {
    if let (Ok(old), Ok(new)) = (old.parse::<f64>(), new.parse::<f64>()) {
        return old != new;
    }
    matches!((old, new), ("True", "False") | ("False", "True"))
}
