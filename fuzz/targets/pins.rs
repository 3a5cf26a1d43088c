//! Pin, configuration and rule files. An input's first line names its kind of file.

#![no_main]

use versicode_lsp::internals::fuzz::project_file;

const NAMES: &str = "requirements.txt pyproject.toml uv.lock poetry.lock pylock.toml Pipfile \
    Pipfile.lock setup.cfg setup.py environment.yml conda-lock.yml conda-linux-64.lock pixi.toml \
    pixi.lock uv.toml .python-version a.py versicode.toml rules.toml";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let named = |name: &'static str| {
        Some((name, input.strip_prefix(name.as_bytes())?.strip_prefix(b"\n")?))
    };
    let (name, bytes) = NAMES.split(' ').find_map(named).unwrap_or(("requirements.txt", input));
    project_file(name, bytes);
});
