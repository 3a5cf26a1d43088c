//! The checker and the fixes.

#![no_main]

use std::sync::LazyLock;

use versicode_lsp::internals::fuzz::Checker;

static CHECKER: LazyLock<Checker> = LazyLock::new(|| {
    Checker::new(&["numpy==2.0.2", "pandas==2.1.4", "flask>=2.2", "pydantic==2.5.3", "django==4.2"])
});

libfuzzer_sys::fuzz_target!(|source: &[u8]| CHECKER.check(source));
