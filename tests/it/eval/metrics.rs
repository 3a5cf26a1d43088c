//! The values of the metrics.

use serde_json::{Value, json};

use super::{answered, column, line_task, scored, with_fields, with_tasks};

/// Scores each answer to a line that stands alone. A case is a reference, a key name and an answer.
fn lines(cases: &[[&str; 3]]) -> Value {
    let task = |(at, [line, name, answer]): (usize, &[&str; 3])| {
        answered(line_task(&at.to_string(), "acme==1.0", "", line, name), &[answer])
    };
    scored(&Vec::from_iter(cases.iter().enumerate().map(task)))["tasks"].take()
}

#[test]
fn ism_and_pm_follow_the_tokeniser_of_python_3_11() {
    let (cases, expected): (Vec<_>, Vec<_>) = [
        (["y = lib.load(path)", "load", "y = lib.load(other)"], [1.0, 0.75]),
        (["load(p)", "load", "loader(q)"], [4.0 / 6.0, 0.0]),
        (["load(p)", "load", "read(p)"], [0.0, 0.0]),
        // An open bracket fails the tokeniser: ISM has no names, and PM splits on spaces.
        (["y = load(p,", "load", "y = load(q,"], [0.0, 2.0 / 3.0]),
        (["load(f'{p}')", "load", "load(f'{q}')"], [1.0, 1.0]),
        (["load(2e3, 0x1f, p)", "load", "load(b'#', p) # q"], [1.0, 1.0]),
        (["load(p)", "load", "if p:\n    p\n  load(p)"], [0.0, 1.0]),
        (["load(p)", "load", "'''load(p)\n'''"], [0.0, 0.0]),
    ]
    .into_iter()
    .unzip();
    let tasks = lines(&cases);
    for (at, values) in expected.iter().enumerate() {
        let metrics = &tasks[at]["metrics"];
        assert_eq!(json!([metrics["ISM@1"], metrics["PM@1"]]), json!(values), "{:?}", cases[at]);
    }
}

#[test]
fn the_tree_version_of_cdc_mends_what_the_text_version_misjudges() {
    // Each case ends with EM, CDC and TreeCDC.
    let (cases, expected): (Vec<_>, Vec<_>) = [
        (["load(p, mode=1)", "load", "load(q, mode=2)"], [1, 1, 1]),
        (["load(p, mode=1)", "load", "load(q, 2)"], [1, 0, 0]),
        (["load(p)", "load", "load(p, q)"], [1, 0, 0]),
        (["load(p)", "load", "return load(p)"], [1, 0, 0]),
        (["load(p)", "load", "with load(p): pass"], [1, 0, 0]),
        (["load(p)", "load", "reload(p)"], [0, 0, 0]),
        (["from acme import load", "load", "from acme import load"], [1, 0, 1]),
        (["load((1, 2))", "load", "load(pair)"], [1, 0, 1]),
        (["load(p)", "load", " load(p)"], [1, 0, 1]),
        (["read('load')", "load", "read('load')"], [1, 0, 1]),
        (["load(len(p), 2)", "load", "load(len(p))"], [1, 1, 0]),
        (["load(n=1)", "load", "load(length=1)"], [1, 1, 0]),
        (["load(p)", "load", "pass  # load(p)"], [1, 1, 0]),
        // These are newer than 3.11, and the last is not.
        (["load(p)", "load", "type T = load(p)"], [1, 0, 0]),
        (["load(p)", "load", "f'{load('p')}'"], [1, 0, 0]),
        (["load(p)", "load", "(x := load(p))"], [1, 1, 1]),
    ]
    .into_iter()
    .unzip();
    let tasks = lines(&cases);
    for (at, values) in expected.iter().enumerate() {
        let got = ["EM@1", "CDC@1", "TreeCDC@1"].map(|name| tasks[at]["metrics"][name].as_f64());
        assert_eq!(got, values.map(|value| Some(f64::from(value))), "{:?}", cases[at]);
    }
}

#[test]
fn a_block_is_judged_on_its_first_line_that_uses_the_name() {
    let task = line_task("b", "acme==1.0", "import acme", "acme.load(p)", "load");
    let task = with_fields(task, json!({"granularity": "block"}));
    let skipped = "# load(1, 2)\n'''\nload(1, 2)\n'''\nload = 1\nacme.load(q)";
    let answers = [skipped, "acme.load(1, 2)\nacme.load(q)", "acme.load(q)\n  indented"];
    let tasks = scored(&answers.map(|answer| answered(task.clone(), &[answer])))["tasks"].take();
    assert_eq!(column(&tasks, "/metrics/CDC@1"), [1.0, 0.0, 0.0]);
    assert_eq!(column(&tasks, "/metrics/TreeCDC@1"), [1.0, 1.0, 0.0]);
    assert_eq!(column(&tasks, "/metrics/ISM@1"), [1.0, 1.0, 0.0]);
}

#[test]
fn k_takes_the_expected_best_and_may_not_exceed_the_samples() {
    let task = line_task("t", "acme==1.0", "", "load(p)", "load");
    let project = with_tasks(&[answered(task, &["load(p)", "load(q)", "read(p)", "read(p)"])]);
    let report = project.json("eval score tasks.json --k 1,2,4");
    for (name, expected) in [("EM@1", 0.5), ("EM@2", 5.0 / 6.0), ("EM@4", 1.0), ("PM@2", 4.0 / 6.0)]
    {
        assert!((report["metrics"][name].as_f64().unwrap() - expected).abs() < 1e-12, "{name}");
    }
    let (status, output) = project.run("eval score tasks.json --k 5");
    assert_eq!(status, 2);
    assert!(output.contains("k is 5, but the task t has only 4 samples"), "{output}");
}

#[test]
fn the_interval_is_wilsons_over_tasks() {
    let task = |at: usize| {
        let task = line_task(&at.to_string(), "acme==1.0", "", "load(p)", "load");
        answered(task, &[if at < 8 { "load(p)" } else { "read(p)" }; 3])
    };
    let report = scored(&Vec::from_iter((0..10).map(task)));
    let bounds = column(&report["intervals"]["EM@1"], "");
    let bounds: Vec<_> =
        bounds.iter().map(|bound| format!("{:.3}", bound.as_f64().unwrap())).collect();
    assert_eq!(bounds, ["0.490", "0.943"]);
}
