//! `db audit`, on small packages in a local folder for an index.

use std::process::Command;

use serde_json::json;

use crate::project::Project;
use crate::sync::{publish, with_index};

/// No reader can see through `eval` of a computed text.
const SLY: &str = r#"
def plain(a): return a
def loose(a): return a
class Cart:
    def add(self): return 1
eval("slabolg"[::-1])()["hidden"] = 1
eval("rttates"[::-1])(eval("loose"), "__defaults__", (1,))
"#;

#[test]
#[ignore = "needs Python and uv"]
fn python_contradicts_an_absent_name_and_an_exact_signature() {
    let project = with_index("", "uv", "py3-none-any");
    publish(&project, "acme", "4.0", "py3-none-any", ("gadget/__init__.py", SLY));
    let audited = &project.json("db audit acme==4.0")[0];
    assert_eq!(
        audited["contradictions"],
        json!([
            {"name": "gadget.hidden", "message": "is called absent, but is there"},
            {
                "name": "gadget.loose",
                "message": "has an exact signature, but also takes a call without `a`",
            },
        ])
    );
    let counts = ["closed_modules", "closed_classes", "exact_signatures"];
    assert_eq!(counts.map(|name| audited[name].as_u64().unwrap()), [1, 1, 3]);
    assert_eq!(project.run("db audit acme==4.0").0, 1);

    let (status, output) = project.run("db audit acme==1.0");
    assert!(status == 0 && output.contains("Contradictions: 0"), "{output}");
}

#[test]
#[ignore = "needs Python and uv"]
fn an_environment_is_audited_as_it_is_and_what_python_showed_is_kept() {
    let project = with_index("", "uv", "py3-none-any");
    let script = "open(__file__ + '.ran', 'w')";
    publish(&project, "script", "1.0", "py3-none-any", ("script.py", script));
    publish(&project, "fatal", "1.0", "py3-none-any", ("fatal.py", "import os\nos._exit(3)"));
    for arguments in ["venv env", "pip install --python env acme==1.0 script fatal"] {
        let mut uv = Command::new("uv");
        uv.args(arguments.split(' ')).envs(project.variables.iter().cloned());
        assert!(uv.current_dir(project.path("")).output().unwrap().status.success());
    }
    let audited = project.json("db audit --environment env --reports kept");
    let failed = [0, 1, 2].map(|at| audited[at]["unimportable_modules"].clone());
    assert_eq!(failed, [json!([]), json!(["fatal"]), json!(["script"])]);
    assert_eq!(project.path("kept").read_dir().unwrap().count(), 3);
    assert_eq!(project.json("db audit --environment env --reports kept"), audited);

    let (status, output) = project.run("db audit --environment env other");
    assert!(status == 2 && output.contains("other is not installed"), "{output}");
}

#[test]
fn a_folder_that_is_no_environment_is_named() {
    let (status, output) = Project::new(&[]).run("db audit --environment nowhere");
    assert!(status == 2 && output.contains("nowhere has no bin/python"), "{output}");
}
