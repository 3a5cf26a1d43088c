//! A long file is parsed one top-level definition at a time, so that an edit costs only its own.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use text_size::TextSize;

use super::node::{Entries, Entry};
use super::scan::definition_starts;
use super::strict;
use crate::source::Digest;

/// A shorter file takes under a millisecond as a whole.
const MIN_BYTES: usize = 32 << 10;

thread_local! {
    /// The sound pieces of the last long file that this thread parsed.
    static LAST: RefCell<FxHashMap<Digest, Vec<Entry>>> = RefCell::default();
}

/// As [`strict::parse`].
pub(super) fn parse(text: &str) -> Result<Vec<Entry>, Vec<usize>> {
    let starts = if text.len() < MIN_BYTES { Vec::new() } else { definition_starts(text) };
    if starts.is_empty() {
        return strict::parse(text);
    }
    let (mut earlier, mut sound) = (LAST.take(), FxHashMap::default());
    let (mut pieces, mut faults) = (Vec::new(), None::<Vec<_>>);
    let mut start = 0;
    for end in starts.into_iter().chain([text.len()]) {
        let (piece, digest) = (&text[start..end], Digest::of(&text[start..end]));
        let known = sound.remove(&digest).or_else(|| earlier.remove(&digest));
        match known.map_or_else(|| strict::parse(piece), Ok) {
            Ok(entries) => drop(sound.insert(digest, entries)),
            // A fault at a piece's end belongs to its last line, and not to the next piece.
            Err(own) => {
                let placed = own.into_iter().map(|fault| (start + fault).min(end - 1));
                faults.get_or_insert_default().extend(placed);
            }
        }
        pieces.push((TextSize::new(start as u32), digest));
        start = end;
    }
    let parts =
        || Vec::from_iter(pieces.iter().map(|(start, digest)| (*start, &sound[digest][..])));
    let whole = faults.map_or_else(|| Ok(Entries::joined(&parts(), TextSize::of(text))), Err);
    LAST.set(sound);
    whole
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Tree;
    use crate::syntax::node::outline;

    const UNIT: &str = "\
        @a\n@b(\n1)\ndef f():\n    '''\ndef g():\n'''\n    # Its own.\n# class A:\n\
        class B:\n    def h(): pass\nclassy = 1\nasync def i(): pass\n";

    #[test]
    fn the_pieces_add_up_to_the_whole() {
        for last in ["", "x = 1\n", "def j(): pass"] {
            let text = UNIT.repeat(400) + last;
            assert!(text.len() > MIN_BYTES && definition_starts(&text).len() >= 1199);
            let whole = outline(&strict::parse(&text).unwrap(), &text);
            assert!(outline(&parse(&text).unwrap(), &text) == whole);
        }
    }

    #[test]
    fn a_fault_costs_only_its_statement() {
        for (broken, stub) in [("x = f(1,\n", "x=0     \n"), ("if x\n", "0   \n")] {
            let around = |middle| UNIT.repeat(200) + middle + &UNIT.repeat(200);
            assert!(Tree::parse(around(broken)).repaired().text() == around(stub));
        }
    }
}
