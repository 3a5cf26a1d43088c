//! The miner's reader of Python source.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| versicode_lsp::internals::fuzz::library(source));
