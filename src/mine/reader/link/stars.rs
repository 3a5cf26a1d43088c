//! Expands `from module import *`.

use super::{Entry, Linker};
use crate::lifecycle::{ApiPath, directly_under};
use crate::mine::reader::outline::{Context, What};

/// Star imports can form cycles, so they are repeated until nothing changes, or this often.
const MAX_STAR_ROUNDS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Certainty {
    Sure,
    Conditional,
    /// It is bound only if a list that we can't evaluate has it.
    Guess,
}

impl Linker<'_> {
    pub(super) fn expand_star_imports(&mut self) {
        let modules = self.modules.clone();
        for _ in 0..MAX_STAR_ROUNDS {
            let before = (self.entries.len(), self.starred_open.len());
            // Submodules sort after their packages, and mostly feed them.
            for (module, outline) in modules.iter().rev() {
                for star in &outline.star_imports {
                    let (names, is_complete) = self.starred_names(&star.module);
                    if !is_complete && star.context < Context::TypeChecking {
                        self.starred_open.insert(module.clone());
                        if !self.modules.contains_key(star.module.top_level())
                            || self.starred_foreign.contains(&star.module)
                        {
                            self.starred_foreign.insert(module.clone());
                        }
                    }
                    for (name, certainty) in names {
                        let context = if certainty == Certainty::Sure {
                            star.context
                        } else {
                            star.context.max(Context::Sometimes)
                        };
                        let replaces = |old: &Entry| {
                            old.context() >= Context::TypeChecking && context < old.context()
                                || old.is_guess() && certainty != Certainty::Guess
                                || context == Context::Always && old.offset() < star.offset
                        };
                        let path = module.child(&name);
                        // A name that comes back round a cycle must not replace its own source.
                        let is_own =
                            || self.attribute(&star.module, &name, 0).as_ref() == Some(&path);
                        if self.entries.get(&path).is_none_or(|old| replaces(old) && !is_own()) {
                            let (from, offset) = (star.module.clone(), star.offset);
                            self.entries.insert(
                                path,
                                Entry::Starred {
                                    from,
                                    context,
                                    offset,
                                    is_guess: certainty == Certainty::Guess,
                                },
                            );
                        }
                    }
                }
            }
            if before == (self.entries.len(), self.starred_open.len()) {
                return;
            }
        }
    }

    /// A star import that may not run, or whose names are unknown, leaves it open what a name means.
    pub(super) fn find_disputed(&mut self) {
        let mut disputed = Vec::new();
        for (module, outline) in &self.modules {
            for star in outline.star_imports.iter().filter(|s| s.context < Context::TypeChecking) {
                let may_lose = |entry: &Entry| {
                    entry.offset() < star.offset || entry.context() != Context::Always
                };
                let source = self.modules.get(&star.module);
                if source.is_none_or(|source| source.is_unknown || source.is_stub) {
                    let is_rival = |entry: &Entry| match entry {
                        Entry::Starred { from, context, .. } => {
                            *from != star.module
                                && *context != Context::Always
                                && star.context != Context::Always
                        }
                        Entry::Defined(one) => {
                            matches!(one.what, What::Function(_) | What::Class(_))
                        }
                    };
                    let names = directly_under(&self.entries, module.child(""));
                    let names = names.filter(|(_, entry)| may_lose(entry) && is_rival(entry));
                    disputed.extend(names.map(|(path, _)| path.clone()));
                } else if star.context != Context::Always {
                    for (name, _) in self.starred_names(&star.module).0 {
                        let path = module.child(&name);
                        if self.entries.get(&path).is_some_and(may_lose)
                            && self.follow(&path, 0) != self.attribute(&star.module, &name, 0)
                        {
                            disputed.push(path);
                        }
                    }
                }
            }
        }
        self.disputed.extend(disputed);
    }

    /// What `from module import *` may bind, and whether that is all.
    fn starred_names(&self, module: &ApiPath) -> (Vec<(String, Certainty)>, bool) {
        let Some(outline) = self.modules.get(module) else { return (Vec::new(), false) };
        if let Some(exports) = self.exports(module) {
            return (
                exports.into_iter().map(|name| (name, Certainty::Sure)).collect(),
                !outline.is_stub && !self.filled.contains(module),
            );
        }
        let has_computed_list = outline.exports.is_some();
        let certainty = |entry: &Entry| match entry.context() {
            _ if has_computed_list || entry.is_guess() => Certainty::Guess,
            Context::Always => Certainty::Sure,
            _ => Certainty::Conditional,
        };
        let visible = if self.is_lazy(module) { Context::TypeChecking } else { Context::Fallback };
        let own = directly_under(&self.entries, module.child(""))
            .filter(|(_, entry)| entry.context() <= visible)
            .map(|(path, entry)| (path.name(), certainty(entry)));
        // Any submodule that was imported by then is among its package's names.
        let submodules = directly_under(&self.modules, module.submodule(""));
        let names = own
            .chain(submodules.map(|(path, _)| (path.name(), Certainty::Guess)))
            .filter(|(name, _)| !name.starts_with(if has_computed_list { "__" } else { "_" }))
            .map(|(name, certainty)| (name.to_owned(), certainty));
        (names.collect(), !self.has_unseen_names(module))
    }
}
