//! Finds the names that an import may bind to something else than their own statement does.

use super::{Entry, Linker};
use crate::lifecycle::{ApiPath, directly_under};
use crate::mine::reader::outline::{Context, Expr, ModuleOutline, What};

impl Linker<'_> {
    /// A star import that may not run, or whose names are unknown, leaves it open what a name means.
    pub(super) fn find_disputed(&mut self) {
        let mut disputed = Vec::new();
        for (module, outline) in &self.modules {
            disputed.extend(self.with_other_fallback(module, outline));
            disputed.extend(named_to_others(outline).map(|name| module.child(name)));
            for star in outline.star_imports.iter().filter(|s| s.context < Context::TypeChecking) {
                let may_lose = |entry: &Entry| {
                    entry.offset() < star.offset || entry.context() != Context::Always
                };
                let source = self.modules.get(&star.module);
                if source.is_none_or(|source| !source.is_source()) {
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
        disputed.extend(self.entries.keys().filter(|path| self.may_come_early(path)).cloned());
        disputed.extend(self.modules.keys().filter_map(|module| self.hidden_by(module)));
        self.disputed.extend(disputed);
    }

    /// The names that are imported from Python code, and from other code if that fails.
    fn with_other_fallback(&self, module: &ApiPath, outline: &ModuleOutline) -> Vec<ApiPath> {
        let rivalled = |(name, from, imported): &(String, ApiPath, String)| {
            let path = module.child(name);
            let usual = self.follow(&path, 0)?;
            let is_read = self.outline(&usual).is_some_and(ModuleOutline::is_source);
            (is_read && self.attribute(from, imported, 0) != Some(usual)).then_some(path)
        };
        outline.fallbacks.iter().filter_map(rivalled).collect()
    }

    /// `from . import name` gives the submodule, if the package has not yet rebound that name.
    fn may_come_early(&self, path: &ApiPath) -> bool {
        let Some(What::Imported { module: package, name }) = self.what(path) else { return false };
        let importer = ApiPath::new(path.module());
        (importer == *package || importer.parent().as_ref() == Some(package))
            && self.modules.contains_key(&package.submodule(name))
            && self.follow(path, 0).is_some_and(|target| !target.is_module())
    }

    /// The package's function or class whose place this submodule takes once it is imported.
    fn hidden_by(&self, submodule: &ApiPath) -> Option<ApiPath> {
        let package = submodule.parent()?;
        let path = package.child(submodule.name());
        let target = self.follow(&path, 0)?;
        let is_within = |module: &str| {
            module
                .strip_prefix(submodule.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        // A package that has imported the submodule by then binds the name for good.
        let (outline, entry) = (self.modules.get(&package)?, self.entries.get(&path)?);
        let bound = entry.offset();
        let stars = outline.star_imports.iter().map(|star| (&star.module, star.offset));
        let imports = outline.scope.values().filter_map(|one| match &one.what {
            What::Imported { module, .. } => Some((module, one.offset)),
            _ => None,
        });
        let is_loaded = is_within(target.module())
            || stars
                .chain(imports)
                .any(|(module, offset)| offset <= bound && is_within(module.as_str()));
        let is_definition = matches!(self.what(&target)?, What::Function(_) | What::Class(_));
        let is_on_demand = entry.context() == Context::TypeChecking && self.is_lazy(&package);
        (is_definition && (is_on_demand || !is_loaded)).then_some(path)
    }
}

/// The module's names that it hands to a function along with its own `__name__`.
fn named_to_others(outline: &ModuleOutline) -> impl Iterator<Item = &str> {
    let calls = outline.calls.iter().filter(|call| call.is_given_own_name());
    let strings = calls.flat_map(|call| call.values().filter_map(Expr::as_str));
    strings.filter(|name| outline.scope.contains_key(*name))
}
