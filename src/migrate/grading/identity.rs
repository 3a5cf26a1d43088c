//! Doubts about putting one function or class in place of another.

use super::keywords::doubt_of_function_keywords;
use super::observers::file_dispatching;
use crate::lifecycle::{ApiPath, Kind, Symbols, stdlib};
use crate::migrate::code::{MentionKind, member_of};
use crate::migrate::context::{FileContext, FixContext, LibraryContext};
use crate::migrate::fix::Offer;
use crate::patterns::Applicability;
use crate::resolve::World;
use crate::syntax::{Node, NodeKind};

/// Grades an offer to put the name `new` in place of `old` at these uses.
///
/// Unless both name one object, the change shows wherever the object is more than called: by its
/// `__name__`, in an `except`, or as a key. `has_unseen_uses` says that other files import the
/// name, and so may use it in any way.
pub(crate) fn graded_for_uses<'a>(
    cx: &FixContext<'a, '_>,
    offer: Offer,
    (old, new): (&str, &str),
    uses: &[Node<'a>],
    has_unseen_uses: bool,
) -> Offer {
    if offer.applicability < Applicability::Safe {
        return offer;
    }
    // A plain use is one at which the object's identity doesn't show.
    let is_plain = |used: &Node, is_class: bool| {
        let Some(parent) = used.parent() else { return true };
        match parent.kind() {
            NodeKind::Call | NodeKind::Decorator | NodeKind::Type => true,
            NodeKind::Attribute => {
                is_class && !member_of(*used).is_some_and(|name| name.starts_with("__"))
            }
            NodeKind::ArgumentList => {
                is_class && parent.parent().is_some_and(|one| one.kind() != NodeKind::Call)
            }
            _ => is_class && used.ancestors().take(6).any(|one| one.kind() == NodeKind::Type),
        }
    };
    let offer =
        offer.doubted(doubt_of_function_keywords(&cx.libraries, (old, new), uses, has_unseen_uses));
    if uses.iter().any(|used| has_later_base(&cx.file, *used))
        && other_object(&cx.libraries, old, new) == Some(true)
    {
        let note = "If a later base is the new class or derives from it, remove this base instead.";
        return offer.limited(Applicability::Unsafe, note);
    }
    let name = old.rsplit('.').next().unwrap_or(old);
    if let Some(place) = cx.file.file_testing(name)
        && other_object(&cx.libraries, old, new) == Some(true)
    {
        let note = format!("It is another class, and code in {place} may test for the old one.");
        return offer.limited(Applicability::Unsafe, note);
    }
    let are_plain = |is_class| !has_unseen_uses && uses.iter().all(|one| is_plain(one, is_class));
    let is_recognised = may_be_recognised(&cx.file, old);
    if are_plain(false) && !is_recognised {
        return offer;
    }
    match other_object(&cx.libraries, old, new) {
        Some(is_class) if !are_plain(is_class) || is_recognised && !is_class => offer.limited(
            Applicability::Unsafe,
            "It is another object, which shows where it is compared, caught or asked its name.",
        ),
        _ => offer,
    }
}

/// Whether this is a base of a class, and a later base may be related to it. Python then may find
/// no order for the bases. Those from the standard library, such as `Generic[T]`, are not related.
fn has_later_base<'a>(file: &FileContext<'a>, used: Node<'a>) -> bool {
    let Some(class) = used.parent().and_then(Node::parent).filter(|one| one.as_class().is_some())
    else {
        return false;
    };
    let is_standard = |base: Node<'a>| {
        let named = base.as_subscript().map_or(base, |subscript| subscript.object);
        let first = named.dotted_name().and_then(|path| path.first().copied());
        let imports = first.map(|name| file.names.imports_at(name, base)).unwrap_or_default();
        !imports.is_empty() && imports.iter().all(|one| stdlib::is_module(one.package()))
    };
    let bases = class.arguments().into_iter().filter(|one| one.keyword().is_none());
    let mut later = bases.map(|one| one.value()).skip_while(|base| *base != used).skip(1);
    later.any(|base| !is_standard(base))
}

/// `None` if `new` may be the same object as `old`, or `old` is neither a function nor a class.
/// Otherwise it says whether `old` is a class.
fn other_object(libraries: &LibraryContext, old: &str, new: &str) -> Option<bool> {
    let context = libraries.world.context;
    let library = context.library_of(&ApiPath::new(old))?;
    // A definition that moved within its package keeps its name, and no release has it in both
    // places.
    let may_have_moved = old.rsplit('.').next() == new.rsplit('.').next()
        && old.split('.').next() == new.split('.').next();
    let mut is_class = None;
    // An alias may later have become a wrapper, so the code's own release decides if it is known.
    let (history, all) = (library.history(), 0..library.history().releases().len());
    let start = libraries.starting_release(history.distribution());
    let own = start.and_then(|start| all.clone().find(|&at| history.release(at).version == start));
    World::across(context, library.id, own.map_or(all, |own| own..own + 1), |world| {
        let Some(found) = world.resolve_dotted(old) else { return };
        let new_found = world.resolve_dotted(new);
        let is_same = found.path.dotted() == new
            || new_found.as_ref().is_some_and(|one| one.path == found.path);
        match found.kind {
            _ if is_same || may_have_moved && new_found.is_none() => {}
            Some(Kind::Class(_)) => is_class = Some(true),
            Some(Kind::Function(_)) => is_class = is_class.or(Some(false)),
            _ => {}
        }
    })
    .for_each(drop);
    is_class
}

/// Whether code may recognise a function when it is called, by its identity or its name, as an
/// object that overrides a library's functions does.
fn may_be_recognised(file: &FileContext, function: &str) -> bool {
    let (name, others) = (function.rsplit('.').next().unwrap_or(function), file.others);
    file.mentions().has(MentionKind::Passed, name)
        || file.mentions().dispatches_on(name)
        || !others.mentioning(MentionKind::Passed, name).is_empty()
        || others.dispatch_on(name)
        || file_dispatching(file, function).is_some()
}
