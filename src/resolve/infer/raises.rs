//! Whether the body of a `try` raises what its handlers expect.

use super::Evaluator;
use super::attributes::Member;
use super::conditions::Truth;
use super::guards::Start;
use super::value::Subject;
use crate::lifecycle::{Lookup, Status};
use crate::resolve::context::Module;
use crate::resolve::failure::Failures;
use crate::resolve::summary::{Guard, Role, Term, Use, UseId};
use crate::resolve::{Aspect, Owner, Problem};

/// How a use in the body of a `try` ends.
#[derive(Default)]
struct Verdict {
    /// The library that it uses, if any.
    subject: Option<Subject>,
    fails: bool,
    may_fail: bool,
}

fn ways_to_fail(module: &Module, used: &Use) -> Failures {
    match (used.role, module.summary.origin(used.term)) {
        (Role::Call, _) => Failures::ERROR,
        (Role::Passed | Role::Base | Role::Store, _) => Failures::empty(),
        (_, Term::Import { .. } | Term::Submodule { .. }) => Failures::MODULE,
        (_, Term::Imported { .. }) => Failures::IMPORT,
        (_, Term::Attribute { .. }) => Failures::ATTRIBUTE,
        _ => Failures::NAME,
    }
}

/// The exceptions with which a problem fails, or would fail once it is more than a warning.
pub(super) fn failures_of(module: &Module, used: &Use, problem: &Problem) -> Failures {
    match problem.aspect {
        Aspect::Name => ways_to_fail(module, used),
        // What a tombstone raises may be of any class.
        Aspect::Call if problem.state.fails() => Failures::ERROR,
        Aspect::Call => Failures::ATTRIBUTE,
        Aspect::Value(..) => Failures::VALUE,
        _ => Failures::CALL,
    }
}

impl<'w> Evaluator<'w> {
    /// Whether one of the uses in the body of a `try` fails in a way that a handler expects.
    pub(super) fn raises(
        &mut self,
        module: &'w Module,
        uses: &[UseId],
        start: Guard,
        failures: Failures,
    ) -> Truth {
        let mut subject: Option<Subject> = None;
        let (mut may_fail, mut is_doubtful) = (false, false);
        for used in uses.iter().map(|&at| &module.summary.uses[at]) {
            let ways = ways_to_fail(module, used) & failures;
            if ways.is_empty() {
                continue;
            }
            let reach = self.reach(module, used.place.guard, Start::Step(start));
            if reach.is_blocked {
                continue;
            }
            let verdict = self.verdict(module, used, ways);
            if let Some(library) = verdict.subject {
                if verdict.fails && !reach.is_conditional {
                    return Truth::Known(true, library);
                }
                is_doubtful |= verdict.fails || verdict.may_fail;
                subject = Some(subject.map_or(library.clone(), |known| known.join(&library)));
            }
            may_fail |= verdict.may_fail;
        }
        match subject {
            Some(subject) if is_doubtful => Truth::Doubtful(subject),
            Some(subject) if !may_fail => Truth::Known(false, subject),
            _ => Truth::Open,
        }
    }

    fn verdict(&mut self, module: &'w Module, used: &Use, expected: Failures) -> Verdict {
        let problems = self.examine(module, used);
        let is_expected = |problem: &&Problem| {
            problem.state.fails() && failures_of(module, used, problem).intersects(expected)
        };
        if let Some(problem) = problems.iter().find(is_expected) {
            let fails = (problem.doubt.is_none() || problem.has_history(self.world))
                && self.nearby_patches(module, used, problem).is_empty();
            return Verdict {
                subject: Some(self.subject_of(&problem.access)),
                fails,
                may_fail: true,
            };
        }
        let term = module.summary.origin(used.term);
        if let Term::Call { callee, .. } = *term {
            let callee = self.value(module, callee);
            let subject = self.library_behind(&callee);
            // A library's function may reject its arguments, but is unlikely to miss a name.
            let may_fail =
                subject.is_none() || expected.intersects(Failures::CALL | Failures::VALUE);
            return Verdict { subject, fails: false, may_fail };
        }
        match (term, &self.members(module, term)[..]) {
            (Term::Import { .. }, _) => {
                let imported = self.value(module, used.term);
                let subject = self.library_behind(&imported);
                Verdict { may_fail: subject.is_none(), subject, fails: false }
            }
            (_, [Member::Library { access, lookup, .. }]) => {
                let is_there =
                    matches!(lookup, Lookup::Found(found) if *found.status != Status::Uncertain);
                let is_unlisted =
                    matches!((lookup, &access.owner), (Lookup::Unlisted, Owner::Members { .. }));
                let fails = is_unlisted && self.exists_elsewhere(access);
                Verdict { subject: Some(self.subject_of(access)), fails, may_fail: !is_there }
            }
            _ => Verdict { may_fail: true, ..Verdict::default() },
        }
    }
}
