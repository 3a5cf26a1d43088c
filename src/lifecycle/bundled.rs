//! The histories in data/histories, which build.rs embeds in the binary.

use std::sync::{Arc, LazyLock, OnceLock};

use super::HistoryFile;

static EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/histories.rs"));

static OPENED: LazyLock<Vec<OnceLock<Option<Arc<HistoryFile>>>>> =
    LazyLock::new(|| EMBEDDED.iter().map(|_| OnceLock::new()).collect());

/// The bundled distributions, by PEP 503 name.
pub(crate) fn bundled_names() -> impl Iterator<Item = &'static str> {
    EMBEDDED.iter().map(|(name, _)| *name)
}

pub(crate) fn bundled_history(distribution: &str) -> Option<Arc<HistoryFile>> {
    let at = bundled_names().position(|name| name == distribution)?;
    let open = || HistoryFile::open(EMBEDDED[at].1).ok().map(Arc::new);
    OPENED[at].get_or_init(open).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_history_is_intact() {
        for (name, bytes) in EMBEDDED {
            // A copy has its checksum and its size limits checked too.
            assert_eq!(HistoryFile::open(bytes.to_vec()).unwrap().distribution(), *name);
        }
    }
}
