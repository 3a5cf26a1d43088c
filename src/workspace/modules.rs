//! The project's own modules, found as Python's import system finds them.

use std::path::{Path, PathBuf};

use crate::source::Files;

pub(super) struct Modules<'a> {
    pub(super) files: &'a Files,
    /// The folder of the project's pin files.
    pub(super) root: Option<&'a Path>,
}

enum Module {
    File(PathBuf),
    /// A folder and its `__init__` file.
    Package(PathBuf, PathBuf),
    /// A folder without one. Any real module of its name goes first.
    Namespace(PathBuf),
}

impl Modules<'_> {
    pub(super) fn relative(&self, importer: &Path, level: usize, dotted: &str) -> Option<PathBuf> {
        let package = self.folder(importer.ancestors().nth(level)?.to_owned());
        self.descend(package, dotted.split('.').filter(|name| !name.is_empty()))
    }

    /// `is_taken` says whether a library or Python itself has a module of the top-level name.
    pub(super) fn absolute(
        &self,
        importer: &Path,
        dotted: &str,
        is_taken: impl FnOnce(&str) -> bool,
    ) -> Option<PathBuf> {
        let mut names = dotted.split('.');
        let (top, folder) = (names.next()?, importer.parent()?);
        let search = self.search_path(folder);
        let is_real = |module: &Module| !matches!(module, Module::Namespace(_));
        if let Some(module) = search.iter().filter_map(|root| self.child(root, top)).find(is_real) {
            return self.descend(module, names);
        }
        if is_taken(top) {
            return None;
        }
        // Nothing else has the name, so the project must reach it in some unwritten way.
        let nearby = folder.ancestors().take_while(|f| f.starts_with(self.root.unwrap_or(folder)));
        let mut roots = search.iter().map(PathBuf::as_path).chain(nearby);
        roots.find_map(|root| self.descend(self.child(root, top)?, names.clone()))
    }

    /// A script's own folder is on the path. For a module in a package, it is the package's parent.
    fn search_path(&self, folder: &Path) -> Vec<PathBuf> {
        let outside = folder.ancestors().find(|folder| self.initializer(folder).is_none());
        let mut roots: Vec<_> = outside.map(Path::to_owned).into_iter().collect();
        if let Some(root) = self.root {
            roots.extend([root.to_owned(), root.join("src")]);
        }
        roots.dedup();
        roots
    }

    fn descend<'n>(
        &self,
        top: Module,
        mut names: impl Iterator<Item = &'n str>,
    ) -> Option<PathBuf> {
        let found = names.try_fold(top, |parent, name| match parent {
            Module::Package(folder, _) | Module::Namespace(folder) => self.child(&folder, name),
            Module::File(_) => None,
        });
        let (Module::File(path) | Module::Package(_, path) | Module::Namespace(path)) = found?;
        Some(path)
    }

    fn child(&self, parent: &Path, name: &str) -> Option<Module> {
        let is_folder = self.files.list(parent).folders.contains(name);
        match is_folder.then(|| self.folder(parent.join(name))) {
            Some(package @ Module::Package(..)) => Some(package),
            namespace => self.file(parent, name).map(Module::File).or(namespace),
        }
    }

    fn folder(&self, path: PathBuf) -> Module {
        match self.initializer(&path) {
            Some(initializer) => Module::Package(path, initializer),
            None => Module::Namespace(path),
        }
    }

    fn initializer(&self, folder: &Path) -> Option<PathBuf> {
        self.file(folder, "__init__")
    }

    fn file(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let (listing, prefix) = (self.files.list(folder), format!("{name}."));
        let namesakes = listing.files.range(prefix.clone()..);
        // In this order source comes before its stub, and a compiled module first as in Python.
        let file = namesakes.take_while(|file| file.starts_with(&prefix)).find(|file| {
            let ending = &file[prefix.len()..];
            matches!(ending, "py" | "pyi" | "pyx")
                || file.ends_with(".so")
                || file.ends_with(".pyd")
        });
        file.map(|file| folder.join(file))
    }
}
