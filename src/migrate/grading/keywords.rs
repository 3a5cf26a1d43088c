//! Doubts that another callee takes the keywords that the calls pass.
//!
//! A trial can't tell this for a callee with no known signature, nor for one whose `**kwargs`
//! swallows a keyword and gives it another meaning.

use crate::check::Cause;
use crate::lifecycle::{ApiPath, Parameter};
use crate::migrate::context::LibraryContext;
use crate::resolve::{Access, LibraryId, World};
use crate::syntax::{Argument, Node, ParameterKind};

/// `has_unseen_calls` says that other files import the name, and so may call it with any keyword.
pub(super) fn doubt_of_function_keywords(
    libraries: &LibraryContext,
    (old, new): (&str, &str),
    uses: &[Node],
    has_unseen_calls: bool,
) -> Option<String> {
    let world = libraries.world;
    let library = world.context.library_of(&ApiPath::new(old))?.id;
    let taken = Access::named(world, new).and_then(|access| access.parameters(world));
    let passed = PassedKeywords::at(uses, has_unseen_calls);
    passed.doubt(world, library, |then| Access::named(then, old), taken)
}

/// For the method `new` in place of the one that the finding is about.
pub(crate) fn doubt_of_method_keywords(
    libraries: &LibraryContext,
    cause: &Cause,
    new: &str,
    used: Node,
) -> Option<String> {
    let (old, here) = (&cause.problem.access, cause.world(libraries.world.context));
    let taken = Access { name: new.into(), ..(**old).clone() }.parameters(&here);
    let passed = PassedKeywords::at(&[used], false);
    passed.doubt(&here, cause.library, |then| old.moved(cause.library, &here, then), taken)
}

struct PassedKeywords<'t> {
    spelled: Vec<&'t str>,
    may_be_any: bool,
}

impl<'t> PassedKeywords<'t> {
    fn at(uses: &[Node<'t>], has_unseen_calls: bool) -> Self {
        let calls =
            uses.iter().filter_map(|used| used.parent().filter(|one| one.callee() == Some(*used)));
        let arguments = Vec::from_iter(calls.flat_map(Node::arguments));
        let is_unpacked = |one: &Argument| matches!(one, Argument::DoubleStar(_));
        Self {
            spelled: arguments.iter().filter_map(|one| one.keyword()).collect(),
            may_be_any: has_unseen_calls || arguments.iter().any(is_unpacked),
        }
    }

    /// `old` finds the old callee in a release, and `taken` are the new one's parameters.
    fn doubt(
        &self,
        world: &World,
        library: LibraryId,
        old: impl Fn(&World) -> Option<Access>,
        taken: Option<&[Parameter]>,
    ) -> Option<String> {
        if self.spelled.is_empty() && !self.may_be_any {
            return None;
        }
        let taken = taken.unwrap_or_default();
        let has_keyword = |one: &Parameter| {
            matches!(one.kind, ParameterKind::Ordinary | ParameterKind::KeywordOnly)
        };
        let swallows = taken.iter().any(|one| one.kind == ParameterKind::DoubleStar);
        let is_in_doubt = |one: &&Parameter| {
            let is_spelled = self.spelled.contains(&one.name.as_str());
            let is_required = one.default.is_none() && !matches!(&*one.name, "self" | "cls");
            has_keyword(one)
                && (is_required && (is_spelled || self.may_be_any) || swallows && is_spelled)
                && !taken.iter().any(|new| new.name == one.name && has_keyword(new))
        };
        let releases = world.context.library(library).history().indices();
        let keyword = World::across(world.context, library, releases, |then| {
            old(then)?.parameters(then)?.iter().find(is_in_doubt).map(|one| one.name.clone())
        })
        .find_map(|answer| answer.value)?;
        Some(format!("The new callee is not known to take `{keyword}` by that name."))
    }
}
