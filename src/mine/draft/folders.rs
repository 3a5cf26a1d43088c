//! Adds the folders without an `__init__.py`, which Python imports as namespace packages.

use std::collections::BTreeSet;

use super::SurfaceDraft;
use crate::lifecycle::{ApiPath, Kind, Module, Status, Symbol};
use crate::mine::files::ModuleFiles;
use crate::mine::messages::is_identifier;

impl SurfaceDraft {
    /// Python imports any folder, even one that holds only data.
    pub(in crate::mine) fn add_folders<'a>(
        &mut self,
        modules: &[ModuleFiles],
        files: impl Iterator<Item = &'a str>,
    ) {
        let with_code = modules.iter().filter(|module| !module.is_in_tests());
        let mut folders: BTreeSet<String> = with_code
            .flat_map(|module| {
                module.name.match_indices('.').map(|(end, _)| module.name[..end].to_owned())
            })
            .collect();
        let is_module = |name: &str| self.surface.symbols.contains_key(name);
        let holds_data = files.filter_map(|file| {
            let ends = file.match_indices('/').map(|(end, _)| file[..end].replace('/', "."));
            ends.into_iter().find(|folder| !is_module(folder))
        });
        let is_importable = |folder: &String| {
            folder
                .rsplit_once('.')
                .is_some_and(|(_, name)| is_identifier(name) && name != "__pycache__")
                && !folder.split('.').any(|part| part == "tests" || part.contains('-'))
                && is_module(folder.split('.').next().unwrap_or_default())
        };
        folders.extend(holds_data.filter(is_importable));
        for folder in folders {
            let is_inside = |package: &String| folder.starts_with(&format!("{package}."));
            // Other distributions may install into a folder that is outside all our packages.
            let is_shared = !self.surface.release.import_names.iter().any(is_inside);
            let module =
                Module { is_open: is_shared, has_open_path: is_shared, ..Module::default() };
            let symbol = Symbol { kind: Kind::Module(module), status: Status::Present };
            self.surface.symbols.entry(ApiPath::new(folder)).or_insert(symbol);
        }
    }
}
