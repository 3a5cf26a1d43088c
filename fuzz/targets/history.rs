//! A damaged history in a team's folder, and the questions that commands ask of it.

#![no_main]

use std::{env, fs};

use versicode_lsp::internals::fuzz::{Checker, tampered_history};

/// The smallest one.
const SOUND: &[u8] = include_bytes!("../../data/histories/markupsafe.history");
const CODE: &str = "
from markupsafe import *
import markupsafe as m
class Own(m.Markup): pass
Own('a', errors=1).format(1).striptags().invented, m.soft_unicode(1), m.__version__
m.escape(1, 2).split(sep='')[0].title(), m.EscapeFormatter(escape).format_field(), m._native
";

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let team = tempfile::tempdir().unwrap();
    fs::write(team.path().join("acme.history"), tampered_history(SOUND, edits)).unwrap();
    // SAFETY: no other thread reads the environment.
    unsafe { env::set_var("VERSICODE_HISTORIES", team.path()) };
    let checker = Checker::new(&["acme>=1.1"]);
    checker.check(CODE.as_bytes());
    checker.survey("markupsafe.Markup.format", CODE);
});
