//! What the project's other files need of the file that is being fixed.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::mentions::{ImportMention, MentionKind, Mentions};
use super::names::NameIndex;
use super::reflection::{MAIN, signs_of_loading};
use super::words::words;
use crate::lifecycle::stdlib;
use crate::resolve::{Occurrence, ProjectView, import_name};

/// A name is followed through at most this many star imports.
const MAX_STARS: usize = 3;

type Paths = Vec<Arc<Path>>;

/// The contents of a project's doctests, settings and other files that aren't Python.
type Texts = Arc<Vec<String>>;

/// The mentions of the files that were read for one request. Any number of threads may share it.
#[derive(Default)]
pub(crate) struct MentionCache {
    code: Mutex<FxHashMap<Arc<Path>, Arc<Mentions>>>,
    /// The texts of each project, by its folder.
    texts: Mutex<FxHashMap<PathBuf, Texts>>,
}

impl MentionCache {
    pub(crate) fn texts(&self, folder: &Path, read: impl FnOnce() -> Vec<String>) -> Texts {
        let mut known = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.to_owned()).or_insert_with(|| Arc::new(read())).clone()
    }
}

/// Searches the rest of the project on behalf of one file, and remembers the answers.
pub(crate) struct OtherFiles<'a> {
    project: &'a dyn ProjectView,
    file: &'a Path,
    cache: &'a MentionCache,
    texts: &'a dyn Fn() -> Texts,
    mentioning_files: RefCell<FxHashMap<(MentionKind, String), Paths>>,
    /// The answers of `imports_name`.
    taken: RefCell<FxHashMap<String, bool>>,
    is_used_as_value: OnceCell<bool>,
    loaders: OnceCell<Paths>,
}

impl<'a> OtherFiles<'a> {
    pub(crate) fn new(
        project: &'a dyn ProjectView,
        file: &'a Path,
        cache: &'a MentionCache,
        texts: &'a dyn Fn() -> Texts,
    ) -> Self {
        let (mentioning_files, taken, is_used_as_value, loaders) = Default::default();
        Self { project, file, cache, texts, mentioning_files, taken, is_used_as_value, loaders }
    }

    /// The files that refer to a name, or to `owner.name`, in this way.
    pub(crate) fn mentioning(&self, kind: MentionKind, name: &str) -> Paths {
        let search = || {
            let mut paths = self.with_word(name.rsplit('.').next().unwrap_or(name));
            paths.retain(|path| self.mentions(path).has(kind, name));
            paths
        };
        let mut known = self.mentioning_files.borrow_mut();
        known.entry((kind, name.to_owned())).or_insert_with(search).clone()
    }

    /// The other files whose text has this word.
    pub(crate) fn with_word(&self, word: &str) -> Paths {
        let paths = self.project.search(Occurrence::Mentions, word);
        paths.iter().filter(|path| ***path != *self.file).cloned().collect()
    }

    /// Whether code outside the file may take this name from it. A package's names are public.
    pub(crate) fn may_need(&self, name: &str) -> bool {
        let path = format!("{}.{name}", import_name(self.file));
        is_package(self.file)
            || self.imports_name(name)
            || !self.mentioning(MentionKind::Path, &path).is_empty()
            || self.use_module_as_value()
            || !self.mentioning(MentionKind::Unbound, name).is_empty()
            || (self.texts)().iter().any(|text| names_member(text, import_name(self.file), name))
    }

    /// Whether the name must stay in the module. Beyond [`Self::may_need`], that is so if code that
    /// may load the module by a computed name may then read this name, or a text has it in a formula.
    pub(crate) fn may_look_up(&self, name: &str) -> bool {
        let computes_names = |path: &Arc<Path>| {
            let mentions = self.mentions(path);
            mentions.computes_attributes || mentions.lists_names
        };
        // A loader may hand the module on to the files that use it.
        let reads_any_name = |loader: &Arc<Path>| {
            computes_names(loader) || self.with_word(import_name(loader)).iter().any(computes_names)
        };
        let is_read = |kind| !self.mentioning(kind, name).is_empty();
        self.may_need(name)
            || (self.texts)().iter().any(|text| is_in_expression(text, name))
            || self.loaders().iter().any(reads_any_name)
            || !self.loaders().is_empty()
                && [MentionKind::Field, MentionKind::Text].into_iter().any(is_read)
    }

    /// The other files that may get this module by a name that they compute.
    fn loaders(&self) -> &[Arc<Path>] {
        let may_hold_it = |package: &Option<String>| {
            package.as_ref().is_none_or(|name| self.file.iter().any(|part| *part == **name))
        };
        self.loaders.get_or_init(|| {
            let mut paths = Vec::from_iter(signs_of_loading().flat_map(|one| self.with_word(one)));
            paths.extend(self.project.search(Occurrence::Imports, MAIN).iter().cloned());
            paths.retain(|path| **path != *self.file);
            paths.sort();
            paths.dedup();
            paths.retain(|path| self.mentions(path).computed_modules.iter().any(may_hold_it));
            paths
        })
    }

    /// Whether another file uses the module as a value, or loads it by its name or its file's, so
    /// that anything may list or read its names.
    pub(crate) fn use_module_as_value(&self) -> bool {
        let stem = import_name(self.file);
        let uses_it_as_value = |path: &Arc<Path>| {
            let mentions = self.mentions(path);
            let takes_all = |one: &ImportMention| {
                one.name.as_deref() == Some("*")
                    && self.leads_to(path, one.level, &one.module, self.file)
            };
            let is_in_package = mentions.lists_names && mentions.has(MentionKind::Passed, stem);
            (mentions.has(MentionKind::Value, stem) || is_in_package)
                && self.namesakes(path, self.file).contains(&true)
                || mentions.is_reflective && mentions.imports.iter().any(takes_all)
                || mentions.has(MentionKind::Target, stem)
                || mentions.has(MentionKind::Path, &format!("{stem}.py"))
                    && mentions.has(MentionKind::Quoted, stem)
        };
        let lists_its_package = |loader: &Arc<Path>| {
            let mentions = self.mentions(loader);
            mentions.lists_names && mentions.computed_modules.iter().any(Option::is_some)
        };
        *self.is_used_as_value.get_or_init(|| {
            self.with_word(stem).iter().any(uses_it_as_value)
                || self.loaders().iter().any(lists_its_package)
        })
    }

    /// Whether another file may choose what to do by a function's `__name__`, and knows this one.
    pub(crate) fn dispatch_on(&self, name: &str) -> bool {
        let paths = [self.with_word(name), self.with_word(&format!("_{name}"))].concat();
        paths.iter().any(|path| self.mentions(path).dispatches_on(name))
    }

    /// Whether another file may apply this function or attribute to something of this module: it
    /// names the module too, or runs what it gets.
    pub(crate) fn may_apply(&self, name: &str) -> bool {
        let having = self.with_word(name);
        let has_too = |word| self.with_word(word).iter().any(|path| having.contains(path));
        !having.is_empty() && [import_name(self.file), "exec"].into_iter().any(has_too)
    }

    /// Whether another file binds this top-level package itself, and so may reach any submodule.
    pub(crate) fn bind_package(&self, package: &str) -> bool {
        let is_plain = |one: &ImportMention| {
            one.name.is_none() && one.module.split('.').next() == Some(package)
        };
        self.with_word(package).iter().any(|path| self.mentions(path).imports.iter().any(is_plain))
    }

    /// Whether another file imports or reads this name from the file, or would if the file had it.
    pub(crate) fn imports_name(&self, name: &str) -> bool {
        let is_module = self.file.extension().is_none_or(|ending| ending != "ipynb");
        let search = || is_module && self.import_from(self.file, name, MAX_STARS);
        *self.taken.borrow_mut().entry(name.to_owned()).or_insert_with(search)
    }

    /// Whether any file gets `name` from `module`, through at most `stars` further star imports.
    fn import_from(&self, module: &Path, name: &str, stars: usize) -> bool {
        let having = self.with_word(name);
        let mut near = self.project.search(Occurrence::Mentions, import_name(module)).to_vec();
        // A relative import need not spell a package's name.
        if is_package(module)
            && let Some(folder) = module.parent()
        {
            near.extend(having.iter().filter(|one| one.starts_with(folder)).cloned());
        }
        near.iter().filter(|path| ***path != *module).any(|path| {
            let mentions = self.mentions(path);
            let is_from_it = |one: &ImportMention, name: &str| {
                one.name.as_deref() == Some(name)
                    && self.leads_to(path, one.level, &one.module, module)
            };
            if mentions.imports.iter().any(|one| is_from_it(one, "*"))
                && (having.contains(path) || stars > 0 && self.import_from(path, name, stars - 1))
            {
                return true;
            }
            mentions.imports.iter().any(|one| is_from_it(one, name))
                || self.reads_attribute(path, module, name)
        })
    }

    /// Whether a file gets at `module.name`, in code or in a string.
    fn reads_attribute(&self, path: &Arc<Path>, module: &Path, name: &str) -> bool {
        let (mentions, stem) = (self.mentions(path), import_name(module));
        let (namesakes, pair) = (self.namesakes(path, module), format!("{stem}.{name}"));
        // A module that is used as a value, or loaded by its name or path, may be any object
        // anywhere.
        let escapes = namesakes.contains(&true) && mentions.has(MentionKind::Value, stem)
            || mentions.has(MentionKind::Quoted, stem);
        let is_read = |kind| !self.mentioning(kind, name).is_empty();
        if escapes && (is_read(MentionKind::Field) || is_read(MentionKind::Target)) {
            return true;
        }
        if namesakes.contains(&true) || mentions.has(MentionKind::Reflected, stem) {
            return mentions.computes_names
                || mentions.has(MentionKind::Attribute, name)
                || mentions.has(MentionKind::Reflected, name);
        }
        mentions.has(MentionKind::Path, &pair)
            || namesakes.is_empty() && mentions.has(MentionKind::Attribute, &pair)
    }

    /// For each import of a file that ends in the module's name, whether it is that module.
    fn namesakes(&self, path: &Arc<Path>, module: &Path) -> Vec<bool> {
        let mentions = self.mentions(path);
        let namesakes = mentions.imports.iter().filter_map(|one| {
            let parts = [&*one.module].into_iter().chain(one.name.as_deref());
            let full = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
            (full.rsplit('.').next() == Some(import_name(module)))
                .then(|| self.leads_to(path, one.level, &full, module))
        });
        namesakes.collect()
    }

    /// Whether an import refers to `module`. One that can't be resolved counts by its last part,
    /// since the code may change `sys.path`.
    fn leads_to(&self, importer: &Path, level: usize, dotted: &str, module: &Path) -> bool {
        if let Some(found) = self.project.find_module(importer, level, dotted) {
            return *found == *module;
        }
        let top = dotted.split('.').next().unwrap_or_default();
        dotted.rsplit('.').next() == Some(import_name(module))
            && !stdlib::is_module(top)
            && self.project.library(top).is_none()
    }

    fn mentions(&self, path: &Arc<Path>) -> Arc<Mentions> {
        let cache = || self.cache.code.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(path) {
            return known.clone();
        }
        let tree = self.project.parse_module(path);
        let read = tree.map(|tree| Mentions::read(tree.root(), &NameIndex::read(tree.root())));
        let mentions = Arc::new(read.unwrap_or_default());
        cache().insert(path.clone(), mentions.clone());
        mentions
    }
}

/// Whether a text has `module.name`, `module:name` or `module import name`.
fn names_member(text: &str, module: &str, name: &str) -> bool {
    text.match_indices(module).any(|(at, _)| {
        let line = text[at + module.len()..].lines().next().unwrap_or_default();
        match line.strip_prefix(" import ") {
            Some(names) => words(names).iter().any(|word| [name, "*"].contains(word)),
            None => line.strip_prefix(['.', ':']).is_some_and(|rest| rest.starts_with(name)),
        }
    })
}

/// Whether a text has `@name` or `y ~ name`, which a library looks up among its caller's variables.
fn is_in_expression(text: &str, name: &str) -> bool {
    text.contains(name)
        && text.lines().filter(|line| line.contains(name)).any(|line| {
            let words = words(line);
            let mut formula = words.iter().skip_while(|word| **word != "~");
            words.windows(2).any(|pair| pair == ["@", name]) || formula.any(|word| *word == name)
        })
}

pub(crate) fn is_package(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "__init__")
}
