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
use crate::patterns::{Matcher, RewriteRule};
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

    let (world, tree) = (matcher.world, input.tree.repaired());
    for (range, access) in matcher.evaluator.references() {
        let Some(span) = Span::of(world, &access, start) else { continue };
        let call = tree.root().covering(range).and_then(call_of);
        let Some(change) = span.new_meaning(range).or_else(|| span.new_defaults(range, call?))
        else {
            continue;
        };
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

    fn new_defaults(&self, range: TextRange, call: Node) -> Option<BehaviourChange> {
        let arguments = call.arguments();
        let left_out = |release| {
            self.at(release, |access, world| omitted(access.parameters(world)?, &arguments))
        };
        let (before, after) = (left_out(self.first)?, left_out(self.last)?);
        let (mut defaults, mut clauses) = (Vec::new(), Vec::new());
        for (name, old) in before {
            if let Some(new) = after.get(&name).filter(|new| is_other_value(&old, new)) {
                clauses.push(format!("`{name}={new}` in place of `{old}`"));
                defaults.push((name, old));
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

/// Only two values of one type prove a change. Anything else, such as `None` or `"warn"` in place
/// of a number, mostly stands for a choice that the body makes.
fn is_other_value(old: &str, new: &str) -> bool {
    let is_bool = |text| matches!(text, "True" | "False");
    let string =
        |text: &str| text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']).map(str::to_owned);
    if let (Ok(old), Ok(new)) = (old.parse::<f64>(), new.parse::<f64>()) {
        return old != new;
    }
    if let (Some(old), Some(new)) = (string(old), string(new)) {
        let is_stand_in = |text: &str| text.contains("warn") || text.contains("deprecat");
        return old != new && !is_stand_in(&old) && !is_stand_in(&new);
    }
    is_bool(old) && is_bool(new) && old != new
}
