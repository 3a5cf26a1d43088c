//! What the checker says of answers and references, and how reports show it.

use serde_json::json;

use super::{answered, column, line_task, product_tasks, scored, with_fields, with_tasks};

const NUMPY: &str = "import numpy as np";

#[test]
fn answers_are_sorted_by_what_is_wrong_for_the_release() {
    let (answers, verdicts): (Vec<_>, Vec<_>) = [
        ("x = np.prod([3])", "valid"),
        ("x = np.multiply(1, math.floor(2))", "valid"),
        ("x = np.product([1, 2])", "removed"),
        ("x = np.product([1])  # versicode: ignore[removed]", "removed"),
        ("x = np.unstack([1, 2])", "too-new"),
        ("x = np.multiply_all([1, 2])", "invented"),
        ("x = np.trapz([1, 2])", "deprecated"),
        ("x = np.prod([1, 2]", "broken"),
        ("", "broken"),
        ("x = 2", "unknown"),
        ("x = mystery.product(np.ones(2))", "unknown"),
    ]
    .into_iter()
    .unzip();
    let project = with_tasks(&[answered(product_tasks(1).remove(0), &answers)]);
    // The project around the command has no say.
    project.write("requirements.txt", "numpy==1.19.5");
    project.write("versicode.toml", "[rules]\nremoved = 'off'");
    let report = project.json("eval score tasks.json");
    assert_eq!(column(&report["tasks"][0]["answers"], "/verdict"), verdicts);
    assert!((report["metrics"]["Valid@1"].as_f64().unwrap() - 2.0 / 9.0).abs() < 1e-12);
    assert_eq!(report["verdicts"]["unknown"], 2);
}

#[test]
fn a_task_may_name_its_library_as_it_is_imported() {
    let line = "from sklearn.datasets import load_iris";
    let task = line_task("t", "sklearn==1.3.2", "", line, "load_iris");
    let report = scored(&[answered(task, &[line, "from sklearn.externals import joblib"])]);
    assert_eq!(report["verdicts"], json!({"valid": 1, "removed": 1}));
}

#[test]
fn nothing_is_judged_where_a_right_answer_could_not_be() {
    let answers = ["x = np.prod([1])", "x = ("];
    let task = |id, pin, import| answered(line_task(id, pin, import, answers[0], "prod"), &answers);
    let report =
        scored(&[task("no-data", "acme==1.0", NUMPY), task("fragment", "numpy==2.0.2", "")]);
    assert_eq!(report["verdicts"], json!({"unknown": 4}));
    assert_eq!(report["metrics"].get("Valid@1"), None);
}

#[test]
fn a_reference_that_is_wrong_for_its_release_is_flagged() {
    let old = "x = np.product([1])";
    let beside = format!("{NUMPY}\n{old}");
    let report = scored(&[
        answered(line_task("wrong", "numpy==2.0.2", NUMPY, old, "product"), &[old]),
        answered(line_task("range", "numpy>=1.x", NUMPY, old, "product"), &[old]),
        answered(
            line_task("beside", "numpy==2.0.2", &beside, "np.ones(1)", "ones"),
            &["np.ones(1)"],
        ),
    ]);
    let tasks = &report["tasks"];
    assert_eq!(column(tasks, "/answers/0/verdict"), ["removed", "unknown", "valid"]);
    assert_eq!(report["flawed_references"], 2);
    assert!(tasks[0]["reference_flaws"][0].as_str().unwrap().contains("was removed in numpy 2.0"));
    assert_eq!(tasks[1]["reference_flaws"], json!([]));
}

#[test]
fn reports_show_the_reason_and_escape_what_others_wrote() {
    let markup = "</pre><script>alert(1)</script>`<img src=x>`\u{1b}[2J";
    let answer = format!("x = np.product('{markup}')");
    let fields = json!({"id": markup, "description": markup, "type": markup});
    let mut tasks = product_tasks(2);
    tasks[0] = with_fields(tasks[0].clone(), fields);
    let project =
        with_tasks(&Vec::from_iter(tasks.into_iter().map(|one| answered(one, &[&answer]))));
    let (_, table) = project.run("eval score tasks.json -o out");
    assert!(table.contains("2 removed") && !table.contains('\u{1b}'), "{table}");
    assert!(table.starts_with(&project.run("eval report out").1));

    let page = std::fs::read_to_string(project.path("out/report.html")).unwrap();
    assert!(!page.contains("<script") && !page.contains("<img"));
    for part in
        ["&lt;script&gt;", "was removed in numpy 2.0", "x = np.prod([1, 2])", "Release year"]
    {
        assert!(page.contains(part), "{part}");
    }
    let printed = project.run("eval report out/report.json --output-format html").1;
    assert!(printed == page);
    assert_eq!(project.run("eval report tasks.json").0, 2);
}
