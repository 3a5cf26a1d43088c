//! Whether an expression of the checked file has a pattern's form, names and classes.

use std::collections::BTreeMap;

use super::binding::{bind_arguments, positional_names};
use super::captures::{Attempt, Capture, Match, Spliced};
use super::literals::{LITERAL_STRING, is_literal};
use super::pattern::{Pattern, PatternPart};
use super::rule::RewriteRule;
use crate::lifecycle::{ApiPath, Symbols};
use crate::resolve::{Evaluator, World};
use crate::syntax::{Node, NodeKind, Token};

/// Matches patterns against the checked file, under one release of each library.
pub(crate) struct Matcher<'a, 'w> {
    pub(crate) world: &'w World<'w>,
    pub(crate) evaluator: &'a mut Evaluator<'w>,
}

impl Matcher<'_, '_> {
    /// Tries one of the rule's patterns, under the rule's conditions.
    pub(crate) fn find<'t>(
        &mut self,
        rule: &RewriteRule,
        pattern: &Pattern,
        node: Node<'t>,
    ) -> Option<Match<'t>> {
        let conditions = &rule.conditions;
        let mut attempt = Attempt { pattern, conditions, captures: BTreeMap::new() };
        self.node(&mut attempt, pattern.root(), node)?;
        let mut matched = Match { node, captures: attempt.captures };
        for (name, wanted) in &conditions.strings {
            let value = matched.nodes_of(name).first()?.unparenthesized().string_value()?;
            wanted.find(&value)?;
        }
        if let Some(class) = &conditions.inside {
            let (bases, wanted) = (node.enclosing_class()?.arguments(), [format!("type[{class}]")]);
            bases.iter().find(|base| {
                self.evaluator.has_class(base.value().range(), &wanted, None) == Some(true)
            })?;
        }
        rename_keywords(&mut matched, &conditions.renames);
        let mut has_class = |(name, classes): (&String, &Vec<String>)| {
            let verdict = |node: Node| {
                if is_literal(node, classes) {
                    return Some(true);
                }
                if classes == &[LITERAL_STRING] {
                    return Some(false);
                }
                let member = node.parent().and_then(Node::attribute_name);
                self.evaluator.has_class(node.range(), classes, member.map(Node::text))
            };
            matched.nodes_of(name).into_iter().map(verdict).collect::<Vec<_>>()
        };
        let fits = conditions
            .decorated_parameters
            .is_none_or(|count| decorated_parameters(node) == Some(count))
            && conditions.literals.iter().all(|literals| matched.is_written_as(literals))
            && conditions.classes.iter().flat_map(&mut has_class).all(|one| one == Some(true))
            && !conditions
                .other_classes
                .iter()
                .flat_map(&mut has_class)
                .any(|one| one == Some(true));
        fits.then_some(matched)
    }

    /// Whether two full names are the same, or in any release name one object in the same way.
    pub(crate) fn is_same_name(&self, one: &str, other: &str) -> bool {
        let in_some_release = || {
            let library = self.world.context.library_of(&ApiPath::new(one))?;
            let agrees = |world: &World| {
                let path = |name| world.resolve_dotted(name).map(|found| found.path);
                path(one).is_some_and(|path_of_one| Some(path_of_one) == path(other))
            };
            let all = library.history().indices();
            Some(World::across(self.world.context, library.id, all, agrees).any(|one| one.value))
        };
        one == other
            || one.rsplit('.').next() == other.rsplit('.').next() && in_some_release() == Some(true)
    }

    /// Matches one node of the pattern with one of the code. Brackets around either don't count.
    fn node<'t>(
        &mut self,
        attempt: &mut Attempt<'_, 't>,
        wanted: Node,
        written: Node<'t>,
    ) -> Option<()> {
        let (wanted, code) = (wanted.unparenthesized(), written.unparenthesized());
        let is_same = match attempt.pattern.part(wanted) {
            PatternPart::Capture(name) => {
                // A capture that stands twice in the pattern must get the same text both times.
                match attempt.captures.insert(name.to_owned(), Capture::One(written)) {
                    Some(Capture::One(earlier)) => earlier.text() == written.text(),
                    earlier => earlier.is_none(),
                }
            }
            PatternPart::Name(name) => {
                // An attribute's own name settles most cases without inference.
                let last = code.attribute_name().map(Node::text);
                matches!(code.kind(), NodeKind::Identifier | NodeKind::Attribute)
                    && last.is_none_or(|last| name.rsplit('.').next() == Some(last))
                    && (self.evaluator.dotted_name(code.range()))
                        .is_some_and(|spelled| self.is_same_name(&name, &spelled))
            }
            PatternPart::Syntax => return self.syntax(attempt, wanted, code),
        };
        is_same.then_some(())
    }

    /// Matches a node that is neither a capture nor a full name, by its kind and its children.
    fn syntax<'t>(
        &mut self,
        attempt: &mut Attempt<'_, 't>,
        wanted: Node,
        code: Node<'t>,
    ) -> Option<()> {
        match wanted.kind() {
            NodeKind::String => (code.string_value()? == wanted.string_value()?).then_some(()),
            kind if kind != code.kind() => None,
            NodeKind::List | NodeKind::Tuple | NodeKind::Dictionary => {
                self.display(attempt, wanted, code)
            }
            NodeKind::ClassDefinition => settings(attempt, wanted, code),
            NodeKind::Call => {
                self.node(attempt, wanted.callee()?, code.callee()?)?;
                let names = positional_names(self.world, self.evaluator, code).unwrap_or_default();
                bind_arguments(attempt, wanted, code, &names, |attempt, wanted, code| {
                    self.node(attempt, wanted, code)
                })
            }
            NodeKind::Attribute => {
                let (wanted, code) = (wanted.as_attribute()?, code.as_attribute()?);
                if wanted.name.text() != code.name.text() {
                    return None;
                }
                self.node(attempt, wanted.object, code.object)
            }
            _ if wanted.tokens().next().is_none() => (wanted.text() == code.text()).then_some(()),
            _ => {
                let matters = |node: &Node| {
                    !matches!(node.kind(), NodeKind::Token(Token::Comma) | NodeKind::Comment)
                };
                let mut tokens = code.tokens().filter(matters);
                for token in wanted.tokens().filter(matters) {
                    self.node(attempt, token, tokens.next()?)?;
                }
                tokens.next().is_none().then_some(())
            }
        }
    }

    /// Items match in order and entries by key. A starred capture takes the rest.
    fn display<'t>(
        &mut self,
        attempt: &mut Attempt<'_, 't>,
        wanted: Node,
        code: Node<'t>,
    ) -> Option<()> {
        let mut left: Vec<_> = code.children().collect();
        for item in wanted.children() {
            let is_splat = |node: Node| node.kind().is_splat();
            if is_splat(item)
                && let PatternPart::Capture(name) = attempt.pattern.part(item.first_child()?)
            {
                let rest = left.drain(..).map(|node| Spliced { node, keyword: None });
                attempt.captures.insert(name.to_owned(), Capture::Many(rest.collect()));
                continue;
            }
            let key = |pair: Node| pair.as_pair()?.key.string_value();
            let at = left.iter().position(|one| key(*one) == key(item))?;
            self.node(attempt, item, Some(left.remove(at)).filter(|one| !is_splat(*one))?)?;
        }
        left.is_empty().then_some(())
    }
}

/// `class Name: $settings` takes a class of plain assignments as if they were keywords.
fn settings<'t>(attempt: &mut Attempt<'_, 't>, wanted: Node, code: Node<'t>) -> Option<()> {
    let capture = attempt.pattern.settings()?;
    let is_plain =
        code.arguments().is_empty() && code.parent()?.kind() != NodeKind::DecoratedDefinition;
    if !is_plain || code.definition_name()?.text() != wanted.definition_name()?.text() {
        return None;
    }
    let allowed = attempt.conditions.keywords.get(capture);
    let setting = |statement: Node<'t>| {
        let assignment = statement.first_child()?.as_assignment()?;
        let name = assignment.target.identifier()?.to_owned();
        let node = assignment.value.filter(|value| value.kind() != NodeKind::Assignment)?;
        allowed
            .is_none_or(|all| all.contains(&name))
            .then_some(Spliced { node, keyword: Some(name) })
    };
    let all: Option<_> = code.body()?.children().map(setting).collect();
    attempt.captures.insert(capture.to_owned(), Capture::Many(all?));
    Some(())
}

/// How many parameters the function has that this expression decorates, unless any is starred.
fn decorated_parameters(node: Node) -> Option<usize> {
    let decorator = node.parent().filter(|parent| parent.kind() == NodeKind::Decorator)?;
    let parameters = decorator.parent()?.undecorated().parameter_list()?;
    parameters
        .children()
        .try_fold(0, |count, one| (!one.text().starts_with('*')).then_some(count + 1))
}

/// Gives the keywords that starred captures took the new names from the rule's `renames`.
fn rename_keywords(matched: &mut Match, renames: &BTreeMap<String, String>) {
    for capture in matched.captures.values_mut() {
        let Capture::Many(items) = capture else { continue };
        for item in items {
            let written = item.node.as_keyword_argument();
            let name = item.keyword.as_deref().or(written.map(|one| one.name.text()));
            let Some(new) = name.and_then(|name| renames.get(name)) else { continue };
            let node = match written {
                Some(whole) if item.keyword.is_none() => whole.value,
                _ => item.node,
            };
            *item = Spliced { node, keyword: Some(new.clone()) };
        }
    }
}
