//! A repository's text stays text, and its code does not run.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use serde_json::json;

use crate::editor::{Editor, uri};
use crate::project::Project;
use crate::server::PIN;
use crate::sync::{with_index, with_stand_in};

const SITE: &str = ".venv/lib/python3.11/site-packages";

/// Plants code wherever Python or a careless tool would run it, and uses every feature.
fn runs_nothing(mut project: Project) {
    let trace = project.path("ran");
    let python = format!("import os; open({trace:?}, 'a').write('Python code')\n");
    for name in ["setup.py", "pip.py", "sitecustomize.py", "usercustomize.py", "conftest.py"] {
        project.write(name, &python);
    }
    project.write(&format!("{SITE}/start.pth"), &python);
    project.write(&format!("{SITE}/sitecustomize.py"), &python);
    project.write(&format!("{SITE}/local.py"), &python);
    project.write(&format!("{SITE}/local-1.dist-info/METADATA"), "Name: local\nVersion: 1");
    project.write(&format!("{SITE}/local-1.dist-info/RECORD"), "local.py,,\nstart.pth,,");
    project.write(".venv/pyvenv.cfg", "version = 3.11.0");
    for folder in [".venv/bin", "."] {
        for program in ["python", "python3", "python3.11", "pip", "pip3", "uv", "git"] {
            let name = format!("{folder}/{program}");
            project.write(&name, format!("#!/bin/sh\necho {name} >> {trace:?}"));
            fs::set_permissions(project.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    let own_path = project.variables.iter().find(|(name, _)| *name == "PATH");
    let path = own_path.map_or(env::var_os("PATH").unwrap(), |(_, path)| path.clone());
    project.variables.push(("PATH", format!(".:.venv/bin:{}", path.display()).into()));
    project.variables.push(("PYTHONPATH", ".".into()));

    let settings =
        json!({"diagnosticMode": "workspace", "environment": project.path(".venv/bin/python")});
    let params = json!({"rootUri": uri(&project, ""), "initializationOptions": settings});
    let mut editor = Editor::start(&project, params);
    let [code, pins] = ["b.py", "requirements.txt"].map(|name| uri(&project, name));
    editor.open(&uri(&project, "setup.py"), "python", &python);
    editor.open(&code, "python", "import local, pip, setup\nlocal.invented");
    editor.expect(&code, &["1:6 unknown-api"]);
    editor.request_at("textDocument/completion", &code, (1, 6));
    let synced = editor.command("sync", json!({"libraries": ["acme"]})).unwrap();
    assert_eq!(synced["libraries"][0]["read"][0], "2.0", "{synced}");
    editor.expect(&uri(&project, "a.py"), &["1:7 removed", "3:7 not-yet-added"]);
    editor.open(&pins, "pip-requirements", "acme==2.0\n-e .\n");
    editor.request("textDocument/codeLens", json!({"textDocument": {"uri": pins}}));
    editor.command("status", json!({})).unwrap();
    editor.command("migrate", json!({"to": ["acme==3.0"]})).unwrap();
    assert_eq!(fs::read_to_string(trace).ok(), None);
}

#[test]
fn opening_and_syncing_a_repository_runs_none_of_its_code() {
    runs_nothing(with_stand_in("acme==2.0\n-e .\n"));
}

#[test]
#[ignore = "needs pip and uv on PATH"]
fn syncing_runs_none_of_a_repositorys_code_with_real_installers() {
    for installer in ["pip", "uv"] {
        runs_nothing(with_index("acme==2.0\n-e .\n", installer, "py3-none-any"));
    }
}

#[test]
fn a_files_name_is_no_link_in_a_hover_or_a_notification() {
    let name = "[a](command:b) <img src=c> www.d.example\n# e.py";
    let project = Project::new(&[PIN, (name, "import numpy\nnumpy.NaN")]);
    let mut editor = Editor::start(&project, json!({"rootUri": uri(&project, "")}));
    editor.command("impact", json!({"library": "numpy", "interactive": true})).unwrap();
    let shown = editor.hear("window/showMessage", 1)["message"].to_string();
    assert!(shown.contains("[a] (command:b)"), "{shown}");

    let pins = uri(&project, PIN.0);
    editor.open(&pins, "pip-requirements", PIN.1);
    // The lenses wait for the count, which a hover gives up on.
    editor.request("textDocument/codeLens", json!({"textDocument": {"uri": pins}}));
    let hover = editor.request_at("textDocument/hover", &pins, (0, 0));
    let label = r"[\[a\](command:b) \<img src=c\> www\.d.example # e.py:2](<file:";
    assert!(hover["contents"]["value"].as_str().unwrap().contains(label), "{hover}");
}
