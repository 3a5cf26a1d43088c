//! A limit on how much a parser may read from a stream that it owns.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The bytes that may still be read. Clones share them.
#[derive(Clone)]
pub(crate) struct Allowance(Arc<AtomicU64>);

/// A stream that fails once its allowance is spent. The last read may overdraw it.
pub(crate) struct Metered<R>(R, Allowance);

impl Allowance {
    pub(crate) fn new(bytes: u64) -> Self {
        Self(Arc::new(bytes.into()))
    }

    pub(crate) fn set(&self, bytes: u64) {
        self.0.store(bytes, Ordering::Relaxed);
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.left() == 0
    }

    pub(crate) fn meter<R>(&self, stream: R) -> Metered<R> {
        Metered(stream, self.clone())
    }

    fn left(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(stream, allowance) = self;
        if allowance.is_spent() {
            return Err(io::Error::other("it is longer than it should be"));
        }
        let length = stream.read(buffer)?;
        allowance.set(allowance.left().saturating_sub(length as u64));
        Ok(length)
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}
