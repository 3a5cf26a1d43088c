//! Task files, and the lists of model outputs in them.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| versicode_lsp::internals::fuzz::tasks(bytes));
