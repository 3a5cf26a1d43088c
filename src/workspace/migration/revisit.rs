//! Another look at a migrated file, which may have been edited since.

use std::sync::Arc;

use super::{MentionCache, Remedied};
use crate::check::{self, Finding, Input, Releases};
use crate::migrate::{Draft, Origin};
use crate::source::{Document, Patch};
use crate::workspace::{Diagnostic, FileError, Scope, Workspace};

impl Workspace {
    /// The findings, if all of the code was written for these releases.
    pub(crate) fn findings_from(
        &self,
        start: &Releases,
        document: &Arc<Document>,
    ) -> Result<Vec<Diagnostic>, FileError> {
        self.analyse(document, |scope: &Scope, input: Input| {
            let all = check::check_move(input, start).into_iter();
            all.filter_map(|one| scope.diagnostic(document.place(one.range), one)).collect()
        })
    }

    /// The wanted ones of those, each with its remedies.
    pub(crate) fn remedies_from(
        &self,
        start: &Releases,
        document: &Arc<Document>,
        is_wanted: &dyn Fn(&Finding) -> bool,
    ) -> Result<Vec<Remedied>, FileError> {
        let mut origin = Origin::new(start.clone(), document.clone(), Patch::default());
        // Some of the code is a fix's result, which must not be rewritten again.
        origin.is_certain = false;
        let (draft, mentions) = (Draft::new(document), MentionCache::default());
        self.remedies_of(&draft, &[origin], &mentions, &|_, one| is_wanted(one))
    }
}
