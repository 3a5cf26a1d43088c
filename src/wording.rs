//! Pieces of sentences that every front needs.

/// A number and a noun that agrees with it.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
