//! Fixes that wait to be tried, and which of them fit into one copy of the file.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use text_size::TextSize;

use super::Fix;
use crate::check::Finding;
use crate::source::{Edit, Patch};

/// A fix, and the findings that it must end.
#[derive(Clone)]
pub(super) struct Job<'s> {
    pub(super) fix: Rc<Fix>,
    pub(super) findings: Vec<&'s Finding>,
}

/// One job for each fix, however many findings share it.
pub(super) fn jobs<'s>(pairs: impl IntoIterator<Item = (&'s Finding, Rc<Fix>)>) -> Vec<Job<'s>> {
    let (mut jobs, mut positions) = (Vec::new(), FxHashMap::default());
    for (finding, fix) in pairs {
        let at = *positions.entry(Rc::as_ptr(&fix)).or_insert(jobs.len());
        if at == jobs.len() {
            jobs.push(Job { fix, findings: Vec::new() });
        }
        jobs[at].findings.push(finding);
    }
    jobs
}

/// Groups of jobs that can be done together. Each job is in the first that it fits.
pub(super) fn batches<'j, 's>(jobs: &'j [Job<'s>]) -> Vec<Vec<&'j Job<'s>>> {
    let mut batches: Vec<(Vec<&Job>, Taken)> = Vec::new();
    for job in jobs {
        let edits = job.fix.patch.edits();
        let fits = |(_, taken): &(_, Taken)| edits.iter().all(|edit| taken.has_room_for(edit));
        let at = batches.iter().position(fits).unwrap_or(batches.len());
        if at == batches.len() {
            batches.push(Default::default());
        }
        batches[at].0.push(job);
        batches[at].1.0.extend(edits.iter().map(Taken::entry));
    }
    batches.into_iter().map(|(jobs, _)| jobs).collect()
}

/// The patch of one batch, or of a part of one.
pub(super) fn joined(batch: &[&Job]) -> Patch {
    Patch::new(batch.iter().flat_map(|job| job.fix.patch.edits().to_vec())).unwrap_or_default()
}

/// The start, the end and the text of each edit of a batch.
#[derive(Default)]
struct Taken<'j>(BTreeSet<(TextSize, TextSize, &'j str)>);

impl<'j> Taken<'j> {
    fn entry(edit: &'j Edit) -> (TextSize, TextSize, &'j str) {
        (edit.range.start(), edit.range.end(), &edit.text)
    }

    /// Edits that were made apart and touch can't both be applied, or only in an unknown order.
    fn has_room_for(&self, edit: &'j Edit) -> bool {
        let past = (edit.range.end() + TextSize::new(1), TextSize::new(0), "");
        let earlier = self.0.range(..past).rev();
        let mut touching = earlier.take_while(|(_, end, _)| *end >= edit.range.start());
        touching.all(|other| *other == Self::entry(edit))
    }
}
