//! Long runs of edits.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::editor::{Editor, edit, uri};
use crate::project::Project;

const SEEDS: u64 = 6;
const ROUNDS: usize = 25;

const NAMES: [&str; 2] = ["a.py", "helper.py"];
const TEXTS: [&str; 2] = [
    "import numpy as np\r\nfrom helper import make, lib\r\
     x = '😀', np.float, np.in1d([1], [2])\n\
     def f(a, b='𝒳'):\r\n    y = make()\r\n    if a:\r\n        return y.ptp(), np.NaN\r\n    return lib.Inf\r\n\
     class C:\n    def __init__(self):\n        self.v = np.zeros(3)\n    def g(self):\n        return self.v.itemset(0)\n\
     try:\r    np.int\rexcept AttributeError:\r    pass\r\
     print(f(1), 'é', np.product([1]))  # 🐍\nnp.cast  # versicode: ignore[removed]\n",
    "import numpy as lib\ndef make():\n    return lib.array(['🐍'])\nlib.float_\n",
];
const FRAGMENTS: &[&str] = &[
    "\n", "\r", "\r\n", "😀", "𝒳", "é", "(", ")", "[", "]", "'", "\"\"\"", "#", ":", ".", ",",
    "\\", "    ", "\t", "x", "np.", "def ", "if ", "\u{2028}", "\u{c}",
];
const LINES: &[&str] = &[
    "'😀😀'; np.float",
    "np = None",
    "import numpy as np",
    "lib = 0",
    "x = np.array(1)",
    "x.ptp()",
    "def make(): return 1",
    "    np.Inf",
    "if hasattr(np, 'NaN'):",
    "def h():",
    "# versicode: ignore-file[deprecated]",
    "from numpy import *",
    "",
];

/// What a column counts, by its name in the protocol.
#[derive(Clone, Copy)]
struct Encoding(&'static str);

impl Encoding {
    fn width(self, text: &str) -> u32 {
        (if self.0 == "utf-8" { text.len() } else { text.encode_utf16().count() }) as u32
    }

    fn position(self, text: &str, offset: usize) -> (u32, u32) {
        let before = lines(&text[..offset]);
        (before.len() as u32 - 1, self.width(before.last().unwrap()))
    }

    /// The smallest edit that leads from one text to the other.
    fn edit(self, old: &str, new: &str) -> Value {
        // No position lies within a character, or between `\r` and `\n`.
        let is_position = |at| {
            old.is_char_boundary(at) && !(old[..at].ends_with('\r') && old[at..].starts_with('\n'))
        };
        let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let start = (0..=same).rfind(|&at| is_position(at)).unwrap();
        let tails = old[start..].bytes().rev().zip(new[start..].bytes().rev());
        let same = tails.take_while(|(a, b)| a == b).count();
        let end = (old.len() - same..).find(|&at| is_position(at)).unwrap();
        let text = &new[start..new.len() - (old.len() - end)];
        edit(self.position(old, start), self.position(old, end), text)
    }
}

fn lines(text: &str) -> Vec<String> {
    text.replace("\r\n", "\n").split(['\r', '\n']).map(str::to_owned).collect()
}

/// Breaks the last text, extends it, or goes back to an earlier one, which mends it.
fn next_text(random: &mut Rng, history: &[String]) -> String {
    let mut text = history.last().unwrap().clone();
    let offsets = Vec::from_iter((0..=text.len()).filter(|&at| text.is_char_boundary(at)));
    let index = random.usize(..offsets.len());
    let (at, later) =
        (offsets[index], offsets[(index + random.usize(1..12)).min(offsets.len() - 1)]);
    let line_start = text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1);
    match random.u8(..10) {
        0 | 1 => text.insert_str(at, random.choice(FRAGMENTS).unwrap()),
        2 => text.replace_range(at..later, ""),
        3 => text.replace_range(at..later, random.choice(FRAGMENTS).unwrap()),
        4..=6 => {
            let line = [*random.choice(LINES).unwrap(), FRAGMENTS[random.usize(..3)]];
            text.insert_str(line_start, &line.concat());
        }
        7 | 8 => text = history[history.len().saturating_sub(random.usize(2..5))].clone(),
        _ => text = random.choice(history).unwrap().clone(),
    }
    text
}

fn served(diagnostics: &Value) -> BTreeSet<String> {
    let describe = |one: &Value| format!("{} {} {}", one["range"], one["code"], one["message"]);
    diagnostics.as_array().unwrap().iter().map(describe).collect()
}

/// A line of `check --output-format github` as the server should give it. JSON would say the same,
/// but only after trying every fix.
fn as_diagnostic(annotation: &str, text: &str, encoding: Encoding) -> Value {
    let between = |start: &str, end: &[char]| {
        annotation.split_once(start).unwrap().1.split(end).next().unwrap()
    };
    let position = |keys: [&str; 2]| {
        let [line, column] =
            keys.map(|key| between(key, &[',', ':']).parse::<usize>().unwrap() - 1);
        (line as u32, encoding.width(&String::from_iter(lines(text)[line].chars().take(column))))
    };
    let range = edit(position([",line=", ",col="]), position([",endLine=", ",endColumn="]), "");
    json!({"range": range["range"], "code": between("(", &[')']), "message": between(": ", &[])})
}

fn agrees_with_check(encoding: Encoding, first_seed: u64) {
    let project = Project::new(&[("requirements.txt", "numpy==2.0.2")]);
    let can = json!({"general": {"positionEncodings": [encoding.0]}});
    let mut editor = Editor::start(&project, json!({"capabilities": can}));
    assert_eq!(editor.capabilities["positionEncoding"], encoding.0);
    let mut cases = Vec::new();
    for seed in first_seed..first_seed + SEEDS {
        let mut random = Rng::with_seed(seed);
        let uris = NAMES.map(|name| uri(&project, &format!("open/{name}")));
        let mut histories = TEXTS.map(|text| vec![text.to_owned()]);
        uris.iter().zip(TEXTS).for_each(|(uri, text)| editor.open(uri, "python", text));
        for round in 0..ROUNDS {
            for _ in 0..random.u8(1..3) {
                let file = usize::from(random.u8(..5) == 0);
                let history = &mut histories[file];
                let changes = Vec::from_iter((0..random.u8(1..3)).map(|_| {
                    history.push(next_text(&mut random, history));
                    encoding.edit(&history[history.len() - 2], &history[history.len() - 1])
                }));
                editor.change_all(&uris[file], &changes);
            }
            for ((name, uri), history) in NAMES.iter().zip(&uris).zip(&histories) {
                let (path, text) =
                    (format!("seed{seed}/round{round}/{name}"), history.last().unwrap());
                project.write(&path, text);
                cases.push((path, text.clone(), served(&editor.pull(uri))));
            }
        }
        uris.iter().for_each(|uri| editor.close(uri));
    }
    let fresh = project.run("check --output-format github").1;
    for (path, text, given) in &cases {
        let own = fresh.lines().filter(|line| line.contains(&format!(",file={path},")));
        let wanted = served(&own.map(|found| as_diagnostic(found, text, encoding)).collect());
        assert_eq!(*given, wanted, "{path}: {text:?}");
    }
    let results = BTreeSet::from_iter(cases.iter().map(|(_, _, given)| given));
    assert!(results.len() > cases.len() / 4, "the edits hardly change the findings");
}

#[test]
fn random_edits_in_utf16_give_what_check_gives() {
    agrees_with_check(Encoding("utf-16"), 0);
}

#[test]
fn random_edits_in_utf8_give_what_check_gives() {
    agrees_with_check(Encoding("utf-8"), SEEDS);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_flat_over_ten_thousand_edits() {
    let (_project, mut editor, code) = crate::server::started();
    // To keep a text for each check would take 20 MB.
    editor.change(&code, edit((2, 0), (2, 0), &format!("x00000 = 1\n#{}", "-".repeat(20_000))));
    let mut kilobytes_after = |edits: std::ops::Range<u32>| {
        for number in edits {
            editor.change(&code, edit((2, 1), (2, 6), &format!("{number:05}")));
            if number % 10 == 0 {
                editor.pull(&code);
            }
            if number % 100 == 0 {
                editor.request_at("textDocument/hover", &code, (1, 4));
            }
        }
        super::kilobytes(&editor, "VmRSS")
    };
    let (before, after) = (kilobytes_after(0..500), kilobytes_after(500..10_500));
    assert!(after < before + 4096, "from {before} kB to {after} kB");
}
