//! The thread that answers short requests, such as a hover, so that no check waits for one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::{io, thread};

use crate::source::Document;
use crate::workspace::{ANALYSIS_STACK_BYTES, Workspace};

/// Work that takes about as long as one check.
pub(super) struct Query {
    /// The file or folder that it is about, which decides the environment.
    pub(super) path: PathBuf,
    pub(super) work: Box<dyn FnOnce(&Workspace) + Send>,
}

/// What the thread that checks hands over with a query.
pub(super) struct View {
    pub(super) workspace: Workspace,
    /// Two views with the same one have the same environment and the same libraries' data.
    pub(super) edition: u64,
    pub(super) open: Vec<Arc<Document>>,
}

/// The thread ends when the returned sender is dropped.
pub(super) fn start() -> io::Result<mpsc::Sender<(Query, View)>> {
    let (queries, inbox) = mpsc::channel::<(Query, View)>();
    let work = move || {
        let mut last = None::<View>;
        for (query, new) in inbox {
            let old = last.take().filter(|old| old.edition == new.edition);
            let answer = || {
                #[cfg(debug_assertions)]
                super::faults::inject("query");
                let view = match old {
                    Some(old) => old.with_texts(new.open),
                    None => new,
                };
                (query.work)(&view.workspace);
                view
            };
            last = catch_unwind(AssertUnwindSafe(answer)).ok();
        }
    };
    thread::Builder::new().name("queries".into()).stack_size(ANALYSIS_STACK_BYTES).spawn(work)?;
    Ok(queries)
}

impl View {
    /// Keeps what was read for earlier queries and has not changed.
    fn with_texts(mut self, open: Vec<Arc<Document>>) -> Self {
        let mut changed = self.workspace.changes_on_disk();
        for (these, those) in [(&self.open, &open), (&open, &self.open)] {
            let differing = these.iter().filter(|one| !those.iter().any(|o| Arc::ptr_eq(one, o)));
            changed.extend(differing.map(|document| document.path().to_owned()));
        }
        self.workspace.update(&open, &changed);
        Self { open, ..self }
    }
}
