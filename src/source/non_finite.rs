//! Python's `json` writes a bare `NaN` or `Infinity`, which other parsers refuse.

use std::collections::VecDeque;
use std::io::{self, Read};

const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];

/// JSON with a stand-in for each of those words. A shorter one is padded, so that offsets stay.
pub(crate) struct WithoutNonFinite<R> {
    stream: R,
    stand_in: &'static str,
    state: State,
    /// What has been seen of one of the words.
    word: Vec<u8>,
    ready: VecDeque<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    InString,
    InEscape,
}

impl<R: Read> WithoutNonFinite<R> {
    pub(crate) fn new(stream: R, stand_in: &'static str) -> Self {
        Self { stream, stand_in, state: State::Outside, word: Vec::new(), ready: VecDeque::new() }
    }

    fn push(&mut self, byte: u8) {
        if self.state == State::Outside && (!self.word.is_empty() || b"NI-".contains(&byte)) {
            self.word.push(byte);
            if WORDS.contains(&&self.word[..]) {
                let width = self.word.drain(..).len();
                return self.ready.extend(format!("{:width$}", self.stand_in).bytes());
            }
            if WORDS.iter().any(|word| word.starts_with(&self.word)) {
                return;
            }
            self.ready.extend(self.word.drain(..));
        } else {
            self.ready.push_back(byte);
        }
        self.state = match (self.state, byte) {
            // No string spans lines, so a line that was cut short does not spoil the next.
            (_, b'\n') | (State::InString, b'"') => State::Outside,
            (State::Outside, b'"') | (State::InEscape, _) => State::InString,
            (State::InString, b'\\') => State::InEscape,
            (state, _) => state,
        };
    }
}

impl<R: Read> Read for WithoutNonFinite<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            let length = self.stream.read(buffer)?;
            if length == 0 {
                self.ready.extend(self.word.drain(..));
                break;
            }
            buffer[..length].iter().for_each(|&byte| self.push(byte));
        }
        self.ready.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_words_change_however_the_stream_is_cut() {
        let json = "[NaN,-Infinity,-1,\"NaN\\\"NaN\",Infinity,\"cut\nNaN,Na";
        let wanted = "[0  ,0        ,-1,\"NaN\\\"NaN\",0       ,\"cut\n0  ,Na";
        for cut in 0..json.len() {
            let (head, tail) = json.as_bytes().split_at(cut);
            let stream = WithoutNonFinite::new(head.chain(tail), "0");
            assert_eq!(io::read_to_string(stream).unwrap(), wanted);
        }
    }
}
