//! Which fix of a batch causes what is wrong after the batch.
//!
//! Each trial costs a check of the whole file, so their number must not grow with that of the
//! fixes. Trouble in a fix's own text needs no further trial, and all other trouble shares a few.

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextSize;

use super::engine::Fixer;
use super::jobs::{Job, joined};
use super::survey::Survey;
use super::trace::Trace;
use crate::check::{Finding, Rule};

/// Something that is wrong after a patch, by its place before the patch.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Trouble {
    at: TextSize,
    /// The rule and the symbol of a finding; `None` if Python would refuse the code.
    finding: Option<(Rule, Option<String>)>,
}

impl Trouble {
    pub(super) fn of(finding: &Finding, trace: &Trace) -> Self {
        Self::at(trace.origin(finding.range.start()), finding)
    }

    fn at(at: TextSize, finding: &Finding) -> Self {
        Self { at, finding: Some((finding.rule, finding.symbol.clone())) }
    }

    pub(super) fn breaks_the_code(&self) -> bool {
        self.finding.is_none()
    }
}

impl Fixer<'_> {
    /// What is new after these fixes, or is not ended by them.
    pub(super) fn troubles(&self, before: &Survey, batch: &[&Job]) -> Vec<Trouble> {
        let patch = joined(batch);
        let (after, trace) =
            (self.survey(before.draft.patched(&patch), &|_| false), Trace::new(&patch));
        let ended: FxHashSet<_> =
            batch.iter().flat_map(|job| &job.findings).map(|finding| finding.range).collect();
        let others = before.findings.iter().filter(|finding| !ended.contains(&finding.range));
        let known: FxHashSet<_> = others.map(|one| Trouble::at(one.range.start(), one)).collect();
        let new = after.findings.iter().filter_map(|finding| {
            // A fix may show a type, and so a change of behaviour that was there all along.
            let is_due = || ended.contains(&trace.origin_of(finding.range));
            if finding.rule == Rule::ChangedBehaviour && !is_due() {
                return None;
            }
            let trouble = Trouble::of(finding, &trace);
            (trace.wrote(finding.range) || !known.contains(&trouble)).then_some(trouble)
        });
        // The parser's recovery may move an old syntax error, so only more of them count.
        let mut faults = Vec::new();
        if after.faults().len() > before.faults().len() {
            faults.extend(after.faults().iter().map(|&at| trace.origin(at)));
            let is_new = |at: &TextSize| before.faults().binary_search(at).is_err();
            if faults.iter().any(is_new) {
                faults.retain(is_new);
            }
        }
        new.chain(faults.into_iter().map(|at| Trouble { at, finding: None })).collect()
    }

    /// For each job, the troubles that it would cause by itself.
    pub(super) fn blame(&self, before: &Survey, batch: &[&Job]) -> Vec<Vec<Trouble>> {
        let troubles = self.troubles(before, batch);
        if batch.len() == 1 {
            return vec![troubles];
        }
        let mut owners: FxHashMap<TextSize, Vec<usize>> = FxHashMap::default();
        for (at, job) in batch.iter().enumerate() {
            let edited = job.fix.patch.edits().iter().map(|edit| edit.range);
            for range in edited.chain(job.findings.iter().map(|finding| finding.range)) {
                owners.entry(range.start()).or_default().push(at);
            }
        }
        let (mut blamed, mut distant) = (vec![Vec::new(); batch.len()], Vec::new());
        for trouble in troubles {
            match owners.get(&trouble.at).filter(|_| !trouble.breaks_the_code()) {
                Some(owners) => owners.iter().for_each(|&at| blamed[at].push(trouble.clone())),
                None => distant.push(trouble),
            }
        }
        if distant.is_empty() {
            return blamed;
        }
        let codes = codes(batch.len());
        let shown = self.trials_showing(before, batch, &codes, &distant);
        for (trouble, trials) in distant.into_iter().zip(shown) {
            match codes.binary_search(&trials) {
                Ok(at) => blamed[at].push(trouble),
                // It takes several jobs together, and those are never applied untried.
                Err(_) if trials.count_ones() < codes[0].count_ones() => {}
                Err(_) => return self.blame_by_halves(before, batch),
            }
        }
        blamed
    }

    /// Puts each job in the trials whose bits its code has, and gives each trouble's trials as bits.
    fn trials_showing(
        &self,
        before: &Survey,
        batch: &[&Job],
        codes: &[u64],
        troubles: &[Trouble],
    ) -> Vec<u64> {
        let mut shown = vec![0; troubles.len()];
        let highest = codes[codes.len() - 1];
        for bit in (0..=highest.ilog2()).map(|trial| 1 << trial) {
            let part = batch.iter().zip(codes).filter(|(_, code)| *code & bit != 0);
            let part: Vec<_> = part.map(|(job, _)| *job).collect();
            let found: FxHashSet<_> = self.troubles(before, &part).into_iter().collect();
            for (trials, trouble) in shown.iter_mut().zip(troubles) {
                *trials |= if found.contains(trouble) { bit } else { 0 };
            }
        }
        shown
    }

    /// For a trouble that several jobs cause. They are often neighbours, so those are parted.
    fn blame_by_halves(&self, before: &Survey, batch: &[&Job]) -> Vec<Vec<Trouble>> {
        let mut halves = [0, 1].map(|first| {
            let half: Vec<_> = batch.iter().copied().skip(first).step_by(2).collect();
            self.blame(before, &half).into_iter()
        });
        (0..batch.len()).filter_map(|at| halves[at % 2].next()).collect()
    }
}

/// So many ascending numbers with equally many bits set. The trials that show a trouble then spell
/// the code of its one cause, and have more bits if several jobs each cause it.
fn codes(count: usize) -> Vec<u64> {
    let with_weight = |weight: u32| {
        let all = (0..1u64 << (2 * weight)).filter(|code| code.count_ones() == weight);
        Some(Vec::from_iter(all.take(count))).filter(|codes| codes.len() == count)
    };
    (1..).find_map(with_weight).unwrap_or_default()
}
