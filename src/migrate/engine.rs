//! Tries rewrites on a copy of the file, and keeps those after which nothing new is found.

use std::sync::Arc;

use pep440_rs::Version;
use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::import_edits::drop_orphans;
use super::names::Names;
use super::site::Site;
use super::{Applicability, Fix, Offer, text};
use crate::check::{self, Cause, Finding, Input, Rule};
use crate::patterns::{Matcher, RewriteRule, Rulebook};
use crate::resolve::{Context, Evaluator, Project, Summaries, World};
use crate::source::{Document, Patch};
use crate::syntax::{Argument, Node, Tree};

/// A fix may lead to a finding with a fix of its own, this many times over.
const MAX_CHAIN: usize = 8;
/// Fixes that touch each other take a round each.
const MAX_ROUNDS: usize = 100;

/// One file's project.
pub(crate) struct Fixer<'a> {
    pub(crate) project: &'a dyn Project,
    pub(crate) summaries: &'a Summaries,
    pub(crate) rulebook: &'a Rulebook,
    /// Whether the configuration leaves a rule on.
    pub(crate) is_on: &'a dyn Fn(Rule) -> bool,
    /// Whether the project declares a distribution.
    pub(crate) is_declared: &'a dyn Fn(&str) -> bool,
    /// The release of a library that a migration leaves.
    pub(crate) starting_release: &'a dyn Fn(&str) -> Option<Version>,
    /// Whether another file may take this name from the file.
    pub(crate) is_exported: &'a dyn Fn(&str) -> bool,
}

/// The ways to end one finding.
pub(crate) struct Remedies {
    pub(crate) finding: Finding,
    /// Best first.
    pub(crate) fixes: Vec<Fix>,
    /// The nearest release of the finding's library in which the code works as it is.
    pub(crate) working_release: Option<Version>,
}

/// Many fixes as one patch.
#[derive(Default)]
pub(crate) struct Fixed {
    pub(crate) patch: Patch,
    /// Each with the range of its finding, in the text before the patch.
    pub(crate) offers: Vec<(TextRange, Offer)>,
}

/// One version of the file, checked.
struct Survey {
    document: Arc<Document>,
    tree: Tree,
    findings: Vec<Finding>,
    /// With fixes that have not been tried.
    remedies: Vec<Remedies>,
}

/// A fix, and the finding that it must end.
type Job<'s> = (&'s Finding, &'s Fix);

impl Fixer<'_> {
    /// The remedies for each wanted finding. A fix that would leave a new finding is only shown.
    pub(crate) fn remedies(
        &self,
        document: &Arc<Document>,
        is_wanted: &dyn Fn(&Finding) -> bool,
    ) -> Vec<Remedies> {
        let survey = self.survey(document.clone(), is_wanted);
        let tried = self.tried(&survey, MAX_CHAIN);
        let names = Names::read(survey.tree.root());
        let complete =
            |fix: Fix| Fix { patch: self.without_orphans(document, &names, fix.patch), ..fix };
        let remedies = survey.remedies.iter().zip(tried).map(|(one, fixes)| Remedies {
            finding: one.finding.clone(),
            fixes: fixes.into_iter().map(complete).collect(),
            working_release: one.working_release.clone(),
        });
        remedies.collect()
    }

    /// Applies the best fix of each wanted finding, if it is trusted enough, until none is left.
    pub(crate) fn fix_all(
        &self,
        document: &Arc<Document>,
        least: Applicability,
        is_wanted: &dyn Fn(&Finding) -> bool,
    ) -> Fixed {
        let (mut fixed, mut current) = (Fixed::default(), document.clone());
        for _ in 0..MAX_ROUNDS {
            let survey = self.survey(current.clone(), is_wanted);
            // Nobody looks at the result first, so nothing is guessed about half-written code.
            if survey.tree.root().has_error() {
                break;
            }
            let tried = self.tried(&survey, MAX_CHAIN);
            let best = survey.remedies.iter().zip(&tried).filter_map(|(one, fixes)| {
                Some((&one.finding, fixes.first().filter(|fix| fix.offer.applicability >= least)?))
            });
            let Some(mut jobs) = batches(best.collect()).into_iter().next() else { break };
            while jobs.len() > 1
                && !self.attempt(&survey, &jobs).is_some_and(|(_, new)| new.remedies.is_empty())
            {
                jobs.truncate(jobs.len() / 2);
            }
            let patch =
                self.without_orphans(&current, &Names::read(survey.tree.root()), joined(&jobs));
            let offers: Vec<_> = jobs
                .iter()
                .map(|(finding, fix)| (fixed.patch.origin_of(finding.range), fix.offer.clone()))
                .collect();
            fixed.offers.extend(offers);
            fixed.patch = fixed.patch.then(current.text(), &patch);
            current = current.patched(&patch);
        }
        fixed
    }

    fn survey(&self, document: Arc<Document>, is_wanted: &dyn Fn(&Finding) -> bool) -> Survey {
        let tree = Tree::parse(document.code().clone());
        let (project, summaries, rulebook) = (self.project, self.summaries, self.rulebook);
        let context = Context::new(document.path(), &tree, project, summaries);
        let world = World::pinned(&context);
        let mut evaluator = Evaluator::new(&world);
        let input = Input { path: document.path(), tree: &tree, project, summaries, rulebook };
        let (mut findings, causes) = check::examine(input, &world, &mut evaluator);
        let matcher = &mut Matcher { world: &world, evaluator: &mut evaluator };
        findings.extend(check::from_rules(input, matcher, &findings, &|rule, at| {
            self.crosses(rule, at)
        }));
        findings.retain(|finding| (self.is_on)(finding.rule));
        let wanted: Vec<_> = findings.iter().filter(|finding| is_wanted(finding)).collect();
        let mut remedies = Vec::new();
        if !wanted.is_empty() {
            let repaired = tree.repaired();
            let mut site = Site {
                fixer: self,
                document: &document,
                root: repaired.root(),
                names: Names::read(repaired.root()),
                findings: &findings,
                matcher: Matcher { world: &world, evaluator: &mut evaluator },
                modules: Default::default(),
                usual_quote: Default::default(),
            };
            for finding in wanted {
                let cause = causes.get(&(finding.range, finding.rule));
                let mut fixes: Vec<Fix> = Vec::new();
                for rewrite in site.rewrites(finding, cause) {
                    let patch = Patch::new(rewrite.edits)
                        .filter(|patch| fixes.iter().all(|fix| fix.patch != *patch));
                    fixes.extend(patch.map(|patch| Fix { offer: rewrite.offer, patch }));
                }
                let working_release =
                    cause.and_then(|cause: &Cause| cause.working_release(&context));
                remedies.push(Remedies { finding: finding.clone(), fixes, working_release });
            }
        }
        drop(evaluator);
        Survey { document, tree, findings, remedies }
    }

    /// A rule may be for code that still runs after a migration, but does something else.
    fn crosses(&self, rule: &RewriteRule, target: &Version) -> Option<(Rule, String)> {
        rule.to.as_ref().filter(|to| to.contains(target))?;
        let start = (self.starting_release)(&rule.library)?;
        rule.from.as_ref().filter(|from| from.contains(&start))?;
        Some((Rule::Deprecated, format!("does not do what it did in {} {start}", rule.library)))
    }

    /// Each finding's fixes as they stand after trying them, best first.
    fn tried(&self, survey: &Survey, chain: usize) -> Vec<Vec<Fix>> {
        let jobs =
            survey.remedies.iter().flat_map(|one| one.fixes.iter().map(|fix| (&one.finding, fix)));
        let mut pending = batches(
            jobs.filter(|(_, fix)| fix.offer.applicability > Applicability::Display).collect(),
        );
        let mut failed: Vec<(&Fix, Option<Fix>)> = Vec::new();
        // Nearly every fix is sound, so many are tried at once, and a batch is halved if it fails.
        while let Some(mut jobs) = pending.pop() {
            match (self.attempt(survey, &jobs), jobs.len()) {
                (Some((_, new)), _) if new.remedies.is_empty() => {}
                (outcome, 1) => failed.push((
                    jobs[0].1,
                    outcome.map(|(_, new)| self.continued(jobs[0].1, &new, chain)),
                )),
                (_, count) => pending.extend([jobs.split_off(count / 2), jobs]),
            }
        }
        let outcome = |fix: &Fix| match failed.iter().find(|(one, _)| std::ptr::eq(*one, fix)) {
            Some((_, outcome)) => outcome.clone(),
            None => Some(fix.clone()),
        };
        let sorted = |one: &Remedies| {
            let mut fixes: Vec<_> = one.fixes.iter().filter_map(outcome).collect();
            let is_shown_only = |fix: &Fix| fix.offer.applicability == Applicability::Display;
            fixes.sort_by_key(is_shown_only);
            // Guesses are noise beside a fix that works.
            fixes.truncate(fixes.iter().position(is_shown_only).map_or(usize::MAX, |at| at.max(1)));
            fixes
        };
        survey.remedies.iter().map(sorted).collect()
    }

    /// The file after these fixes, with remedies for what is new or not ended; `None` if it is broken.
    fn attempt(&self, before: &Survey, jobs: &[Job]) -> Option<(Patch, Survey)> {
        let patch = joined(jobs);
        let key = |finding: &Finding, start| (start, finding.rule, finding.symbol.clone());
        let is_job = |finding: &Finding| jobs.iter().any(|(job, _)| job.range == finding.range);
        let others = before.findings.iter().filter(|finding| !is_job(finding));
        let known: FxHashSet<_> =
            others.map(|finding| key(finding, finding.range.start())).collect();
        let is_new = |finding: &Finding| {
            patch.wrote(finding.range)
                || !known.contains(&key(finding, patch.origin(finding.range.start())))
        };
        let after = self.survey(before.document.patched(&patch), &is_new);
        (faults(&after.tree) <= faults(&before.tree)).then_some((patch, after))
    }

    /// A fix together with the fixes for what it leads to, or else only to be shown.
    fn continued(&self, fix: &Fix, after: &Survey, chain: usize) -> Fix {
        let tried = if chain > 0 { self.tried(after, chain - 1) } else { Vec::new() };
        let next = after.remedies.iter().zip(&tried).filter_map(|(one, fixes)| {
            Some((
                &one.finding,
                fixes.first().filter(|fix| fix.offer.applicability > Applicability::Display)?,
            ))
        });
        let jobs: Vec<Job> = next.collect();
        let is_whole = jobs.len() == after.remedies.len() && batches(jobs.clone()).len() == 1;
        if is_whole
            && let Some((patch, last)) = self.attempt(after, &jobs)
            && last.remedies.is_empty()
        {
            let offer =
                jobs.iter().fold(fix.offer.clone(), |offer, (_, next)| offer.and(&next.offer));
            return Fix { offer, patch: fix.patch.then(after.document.text(), &patch) };
        }
        let stuck = after
            .remedies
            .iter()
            .find(|one| jobs.iter().all(|(finding, _)| **finding != one.finding));
        let note =
            format!("That is not enough: {}.", stuck.unwrap_or(&after.remedies[0]).finding.message);
        Fix {
            offer: fix.offer.clone().limited(Applicability::Display, note),
            patch: fix.patch.clone(),
        }
    }

    /// Also drops the imports whose last use the patch takes away.
    fn without_orphans(&self, document: &Arc<Document>, names: &Names, patch: Patch) -> Patch {
        let is_edited =
            |node: &Node| patch.edits().iter().any(|edit| edit.range.contains_range(node.range()));
        let mut words =
            patch.edits().iter().flat_map(|edit| text::words(&document.code()[edit.range]));
        if !words.any(|word| !names.uses(word).is_empty() && names.uses(word).iter().all(is_edited))
        {
            return patch;
        }
        let patched = document.patched(&patch);
        let tree = Tree::parse(patched.code().clone());
        let dropped =
            Patch::new(drop_orphans(&patched, names, &Names::read(tree.root()), self.is_exported));
        dropped.map_or(patch.clone(), |dropped| patch.then(patched.text(), &dropped))
    }
}

/// Groups of jobs that can be done together. Each job is in the first that it fits.
fn batches(jobs: Vec<Job>) -> Vec<Vec<Job>> {
    let mut batches: Vec<Vec<Job>> = Vec::new();
    for job in jobs {
        let fits = |other: &Job| other.0 != job.0 && !other.1.patch.clashes_with(&job.1.patch);
        match batches.iter_mut().find(|batch| batch.iter().all(fits)) {
            Some(batch) => batch.push(job),
            None => batches.push(vec![job]),
        }
    }
    batches
}

fn joined(jobs: &[Job]) -> Patch {
    Patch::new(jobs.iter().flat_map(|(_, fix)| fix.patch.edits().to_vec())).unwrap_or_default()
}

/// How many things Python would refuse, among those that a rewrite could bring about.
fn faults(tree: &Tree) -> usize {
    let is_faulty = |node: &Node| match node.kind() {
        "call" => {
            let arguments = node.arguments();
            let mut keywords = arguments.iter().filter_map(|one| one.keyword());
            let (mut seen, mut late) =
                (FxHashSet::default(), arguments.iter().skip_while(|one| one.keyword().is_none()));
            !keywords.all(|keyword| seen.insert(keyword))
                || late.any(|one| matches!(one, Argument::Positional(_)))
        }
        "dictionary" => {
            let (mut seen, mut keys) = (
                FxHashSet::default(),
                node.children().filter_map(|pair| pair.field("key")?.string_value()),
            );
            !keys.all(|key| seen.insert(key))
        }
        "block" => node.first_child().is_none(),
        _ => false,
    };
    tree.root().descendants().filter(|node| is_faulty(node) || node.has_error()).count()
}
