//! Guesses from its name which modules a pin supplies, if it has no history and is not installed.
//!
//! A guess never leads to a finding in code. It decides where `no-data` is shown, what is synced,
//! and which errors are withheld.

use std::collections::BTreeSet;

use super::libraries::Libraries;
use crate::lifecycle::{ApiPath, History};
use crate::pins::normalize_name;

/// What a distribution's name often has before and after its import name.
const AFFIXES: [(&str, &str); 6] =
    [("", ""), ("python-", ""), ("py", ""), ("", "-python"), ("", "-py"), ("", "-binary")];
/// A shorter import name would match the end of a distribution's name by chance.
const MIN_LETTERS: usize = 4;

impl Libraries {
    /// The pins whose import names are not known.
    pub(super) fn unread_pins(&self) -> impl Iterator<Item = &String> {
        self.project.pins.keys().filter(|name| self.is_unread(name))
    }

    /// The unread pin that is named just like the module.
    pub(super) fn namesake(&self, module: &str) -> Option<String> {
        let name = normalize_name(module);
        let mut guesses = AFFIXES.iter().map(|(before, after)| format!("{before}{name}{after}"));
        guesses.find(|guess| self.project.pins.contains_key(guess) && self.is_unread(guess))
    }

    /// The unread pin whose name is the module's, or ends in it.
    pub(super) fn guess_provider(&self, module: &str) -> Option<String> {
        if let Some(namesake) = self.namesake(module) {
            return Some(namesake);
        }
        let wanted = letters(module);
        if wanted.len() < MIN_LETTERS || self.is_known_by_name(module) {
            return None;
        }
        let alike = self.project.pins.keys().filter(|pin| letters(pin).ends_with(&wanted));
        alike.filter(|pin| self.is_unread(pin)).min_by_key(|pin| pin.len()).cloned()
    }

    /// Whether the database has a distribution of the module's own name.
    pub(super) fn is_known_by_name(&self, module: &str) -> bool {
        self.histories.get(&normalize_name(module)).is_some()
    }

    /// The modules that unread pins may put in a host's packages: `host.guest` for `host-guest`.
    pub(super) fn guess_guests(&self, host: &History) -> Vec<String> {
        let packages = self.import_names(host.distribution());
        let mut guests = Vec::new();
        for package in packages.iter() {
            let prefix = format!("-{}-", normalize_name(package));
            for pin in self.project.pins.keys() {
                let pin_with_dash = format!("-{pin}");
                let Some((_, rest)) = pin_with_dash.split_once(&prefix) else { continue };
                if !self.is_unread(pin) {
                    continue;
                }
                let spellings = [".", "_"].map(|to| format!("{package}.{}", rest.replace('-', to)));
                guests.extend(spellings.into_iter().filter(|guest| !ever_has(host, guest)));
            }
        }
        guests
    }

    /// The distributions that may put something under a top-level name. Nothing is read for this.
    pub(super) fn possible_providers(&self, top_level: &str) -> BTreeSet<String> {
        let mut providers: BTreeSet<_> = self.neighbours(top_level).cloned().collect();
        providers.extend(self.guess_provider(top_level));
        // The parts of a namespace or of a split package mostly have its name as a word of theirs.
        if !providers.iter().any(|name| self.histories.known(name).is_curated()) {
            let word = format!("-{}-", normalize_name(top_level));
            let parts = self.unread_pins().filter(|pin| format!("-{pin}-").contains(&word));
            providers.extend(parts.cloned());
        }
        providers
    }

    fn is_unread(&self, pin: &str) -> bool {
        self.project.installed(pin).is_none() && self.histories.get(pin).is_none()
    }
}

/// Whether any release has this module, or a name that is spelled like it.
pub(super) fn ever_has(history: &History, dotted: &str) -> bool {
    let as_name = dotted.rsplit_once('.').map(|(module, name)| ApiPath::new(module).child(name));
    as_name.into_iter().chain([ApiPath::new(dotted)]).any(|path| history.ever_has(&path))
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
