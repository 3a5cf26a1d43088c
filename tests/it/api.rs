//! `api` and `db list`, on the bundled histories.

use serde_json::{Value, json};

use crate::project::Project;

fn states(timeline: &Value) -> Value {
    let state = |span: &Value| json!([span["first"], span["state"], span["pinned"]]);
    timeline.as_array().unwrap().iter().skip(1).map(state).collect()
}

#[test]
fn a_timeline_marks_the_pin() {
    let project = Project::new(&[("requirements.txt", "numpy==1.22.2")]);
    let wanted = json!([["1.20.0", "deprecated", true], ["1.24.0", "absent", false]]);
    assert_eq!(states(&project.json("api numpy.float")["timeline"]), wanted);
    assert!(project.run("api numpy.float").1.contains("<- pinned: 1.22.2"));
}

#[test]
fn a_method_of_an_open_class_can_be_absent() {
    let found = Project::new(&[]).json("api pandas.DataFrame.append");
    assert_eq!(
        states(&found["timeline"]),
        json!([["1.4.0", "deprecated", false], ["2.0.0", "absent", false]])
    );
}

#[test]
fn a_parameter_has_its_own_timeline() {
    let found = Project::new(&[]).json("api pandas.read_csv(squeeze)");
    let last = found["parameters"][0]["timeline"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["first"], &last["state"]], ["2.0.0", "absent"]);
}

#[test]
fn a_name_that_no_release_has_gets_a_suggestion() {
    let (status, output) = Project::new(&[]).run("api pandas.DataFrame.sort_valeus");
    assert!(status == 2 && output.contains("did you mean `sort_values`"), "{output}");
}

#[test]
fn the_list_says_where_each_release_is_from() {
    let listed = Project::new(&[]).json("db list NumPy");
    let first = &listed[0]["releases"][0];
    assert_eq!([&first["version"], &first["source"]], ["1.16.0", "bundled"]);
}

#[test]
fn a_private_name_is_suggested_only_for_a_private_one() {
    for (typed, wanted) in [("apend", "append"), ("_apend", "_append")] {
        let (_, output) = Project::new(&[]).run(&format!("api pandas.DataFrame.{typed}"));
        assert!(output.contains(&format!("did you mean `{wanted}`")), "{output}");
    }
}

#[test]
fn the_list_suggests_a_library() {
    let project = Project::new(&[]);
    let (status, output) = project.run("db list nmpy");
    assert!(status == 2 && output.contains("did you mean `numpy`"), "{output}");
}
