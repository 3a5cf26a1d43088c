//! Hover, completion, code lenses, settings and commands, against the real server.

use std::fs;

use serde_json::{Value, json};

use crate::editor::{Editor, edit, marks, uri};
use crate::project::Project;

const PINS: &str = "requirements.txt";
const FRAME: &str = "import pandas as pd\ndf = pd.DataFrame()\n";
const APPEND: &str = "import pandas as pd\npd.DataFrame().append({})\n";

/// A server whose workspace folder has these pins and files.
fn started(pins: &str, files: &[(&str, &str)], capabilities: Value) -> (Project, Editor) {
    let project = Project::new(files);
    project.write(PINS, pins);
    let params = json!({"rootUri": uri(&project, ""), "capabilities": capabilities});
    let editor = Editor::start(&project, params);
    (project, editor)
}

/// Opens code in which `|` marks the cursor, and sends a request for that position.
fn at_cursor(project: &Project, editor: &mut Editor, method: &str, code: &str) -> Value {
    let (before, after) = code.split_once('|').unwrap();
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    let file = uri(project, "cursor.py");
    editor.open(&file, "python", &[before, after].concat());
    editor.request_at(method, &file, (before.matches('\n').count() as u32, column as u32))
}

fn text(hover: &Value) -> &str {
    hover["contents"]["value"].as_str().unwrap_or_default()
}

fn labels(items: &Value) -> Vec<&str> {
    let items = items.as_array().into_iter().flatten();
    items.map(|item| item["label"].as_str().unwrap()).collect()
}

fn lenses(editor: &mut Editor, uri: &str) -> Vec<Value> {
    let lenses = editor.request("textDocument/codeLens", json!({"textDocument": {"uri": uri}}));
    lenses.as_array().unwrap().iter().map(|lens| lens["command"].clone()).collect()
}

#[test]
fn hover_gives_the_timeline_against_the_pin_and_the_signature() {
    let (project, mut editor) = started("pandas==1.5.3", &[], json!({}));
    let mut hover = |code: &str| at_cursor(&project, &mut editor, "textDocument/hover", code);
    let found = hover(&format!("{FRAME}'😀', df.app|end(x)"));
    assert_eq!(found["range"]["start"], json!({"line": 2, "character": 9}));
    for wanted in [
        "pandas.DataFrame.append(",
        "ignore_index=False",
        "with pandas 1.5.3 (pinned): **deprecated**",
        "- 1.4.0 to 1.5.3: deprecated",
        "← this project\n- 2.0.0 to ",
        ": removed",
    ] {
        assert!(text(&found).contains(wanted), "{wanted} in {}", text(&found));
    }
    for (code, wanted) in [
        ("from pandas import read_csv as r\n|r", "pandas.read_csv("),
        ("import os\nos.pa|th", "`os.path`"),
        ("from pandas import Data|Frame", "pandas.DataFrame("),
        ("import pandas as pd\np|d", "`pandas` with pandas 1.5.3 (pinned): **available**"),
        ("import pandas as pd\npd.read_csv(f, squ|eeze=True)", "pandas.read_csv(squeeze=)"),
        ("import pandas as pd\npd.Series().case_|when([])", "available (added in 2.2.0)"),
        ("import pandas as pd\nclass A(pd.Series): ...\nA().iter|items()", "**deprecated**"),
        (
            "from __future__ import annotations\nimport pandas\ndef f(a: pandas.Ser|ies): 0",
            "Series(",
        ),
    ] {
        let found = hover(code);
        assert!(text(&found).contains(wanted), "{code}: {found}");
    }
    for code in ["d|f", "df.invent|ed", "c = df.columns\n|c", "# df.app|end"] {
        assert_eq!(hover(&format!("{FRAME}{code}")), Value::Null, "{code}");
    }
}

#[test]
fn hover_groups_parameters_and_passes_no_partial_signature_off_as_whole() {
    let (project, mut editor) = started("pandas==1.5.3\nnumpy==1.26.4", &[], json!({}));
    let mut hover = |code| at_cursor(&project, &mut editor, "textDocument/hover", code);
    let found = hover("import pandas\npandas.read_|csv");
    assert!(text(&found).contains("- `verbose`, `keep_date_col`, "), "{found}");
    let found = hover("import numpy\nnumpy.ze|ros");
    assert!(!text(&found).contains("zeros(*"), "{found}");
}

#[test]
fn hover_follows_a_member_into_the_library_of_its_base() {
    let (project, mut editor) = started("flask==2.0.3\nwerkzeug==2.0.3", &[], json!({}));
    let code = "import flask\nflask.Request({}).get_d|ata()";
    let found = at_cursor(&project, &mut editor, "textDocument/hover", code);
    assert!(text(&found).contains("with werkzeug 2.0.3 (pinned)"), "{found}");
}

#[test]
fn hover_on_a_pin_says_what_an_upgrade_would_break() {
    let pins = "pandas==1.5.3\nacme==1\n";
    let (project, mut editor) = started(pins, &[("[x](y)<b>.py", APPEND)], json!({}));
    let file = uri(&project, PINS);
    editor.open(&file, "pip-requirements", pins);
    // The lenses wait for the count, which a hover gives up on.
    lenses(&mut editor, &file);
    let found = editor.request_at("textDocument/hover", &file, (0, 3));
    for wanted in ["Fully checked", "1 new error in 1 file", r"[\[x\](y)\<b\>.py:2](<file:"] {
        assert!(text(&found).contains(wanted), "{wanted} in {found}");
    }
    assert!(text(&editor.request_at("textDocument/hover", &file, (1, 0))).contains("no data"));
}

#[test]
fn members_are_completed_at_the_pin_in_half_typed_code() {
    let (project, mut editor) = started("pandas==1.5.3", &[], json!({}));
    let mut complete = |code: &str| {
        at_cursor(&project, &mut editor, "textDocument/completion", &format!("{FRAME}{code}"))
    };
    for code in [
        "df.|",
        "df.|\nprint(1)",
        "df.app|",
        "print(1, [df.|\ny = 2",
        "if df.|",
        "x = (\n    df.dropna()  # it's (\n    .|\n)",
        "def f():\n    for row in df.|\n    return 1",
        "broken(\nprint('é)', df.|",
        "f'{df.|}'",
        "x = 1 if df.|",
        "@df.|",
        "def f():\n    try:\n        g(df.|\nx = 1",
    ] {
        let items = complete(code);
        let labels = labels(&items);
        assert!(labels.contains(&"append") && labels.contains(&"head"), "{code}: {labels:?}");
        assert!(!labels.contains(&"map") && !labels.contains(&"_append"), "{code}");
    }
    let items = complete("df.app|e");
    let item = |name| items.as_array().unwrap().iter().find(|item| item["label"] == name).unwrap();
    assert_eq!([&item("append")["tags"], &item("head")["tags"]], [&json!([1]), &Value::Null]);
    assert_eq!(item("head")["textEdit"]["range"], edit((2, 3), (2, 7), "")["range"]);
    for code in ["pd.|", "from pandas import |", "from pandas import (Series,\n  |"] {
        assert!(labels(&complete(code)).contains(&"read_csv"), "{code}");
    }
    for code in ["import pandas.|", "from pandas.|"] {
        let items = complete(code);
        assert!(labels(&items).contains(&"testing") && !labels(&items).contains(&"read_csv"));
    }
    for code in ["# df.|", "'df.|'", "unknown.|", "1.|", "x = |", "def f(a, |", "df.head(n=|"] {
        assert_eq!(labels(&complete(code)), [""; 0], "{code}");
    }
}

#[test]
fn keywords_are_completed_unless_given_and_completion_can_be_switched_off() {
    let (project, mut editor) = started("pandas==1.5.3", &[], json!({}));
    let complete = |editor: &mut Editor, call: &str| {
        at_cursor(
            &project,
            editor,
            "textDocument/completion",
            &format!("{FRAME}pd.read_csv({call}"),
        )
    };
    for call in ["f, sep=',', |", "f, sep=',', pr|)", "\n    f,\n    |\n    , sep=',')"] {
        let items = complete(&mut editor, call);
        let labels = labels(&items);
        let prefix = labels.iter().position(|label| *label == "prefix=").expect(call);
        assert_eq!(items[prefix]["tags"], json!([1]));
        for absent in ["sep=", "filepath_or_buffer=", "dtype_backend="] {
            assert!(!labels.contains(&absent), "{call}: {absent}");
        }
    }
    assert!(labels(&complete(&mut editor, "f, s|ep=',')")).contains(&"sep"));
    editor.configure(json!({"completion": false}));
    assert_eq!(complete(&mut editor, "|"), Value::Null);
}

#[test]
fn hover_and_completion_work_in_a_later_cell() {
    let (project, mut editor) = started("pandas==1.5.3", &[], json!({}));
    let cells = editor.open_notebook(&uri(&project, "a.ipynb"), &[FRAME, "!ls\ndf.append(1)\ndf."]);
    let found = editor.request_at("textDocument/hover", &cells[1], (1, 4));
    assert_eq!(found["range"], edit((1, 3), (1, 9), "")["range"]);
    let items = editor.request_at("textDocument/completion", &cells[1], (2, 3));
    assert_eq!(items[0]["textEdit"]["range"], edit((2, 3), (2, 3), "")["range"]);
}

#[test]
fn a_lens_counts_for_its_own_project_and_leads_to_the_list() {
    let files =
        [("a.py", APPEND), ("other/b.py", APPEND), ("other/requirements.txt", "pandas==1.3.5")];
    let can = json!({
        "window": {"showDocument": {"support": true}},
        "workspace": {"codeLens": {"refreshSupport": true}},
    });
    let (project, mut editor) = started("pandas==1.5.3\n", &files, can);
    editor.answer = Box::new(|_, _| Some(json!({"success": true})));
    let file = uri(&project, PINS);
    editor.open(&file, "pip-requirements", "pandas==1.5.3\n");
    let [list, migrate] = &lenses(&mut editor, &file)[..] else { panic!() };
    assert!(list["title"].as_str().unwrap().ends_with(": 1 new error"), "{list}");
    assert_eq!(migrate["command"], "versicode.migrate");
    editor.request("workspace/executeCommand", list.clone());
    let shown: url::Url =
        editor.hear("window/showDocument", 1)["uri"].as_str().unwrap().parse().unwrap();
    let page = fs::read_to_string(shown.to_file_path().unwrap()).unwrap();
    assert!(page.contains("[a.py:2]") && !page.contains("b.py"), "{page}");

    editor.open(&uri(&project, "a.py"), "python", "");
    let title = lenses(&mut editor, &file)[0]["title"].clone();
    assert!(title.as_str().unwrap().ends_with(": no new findings"), "{title}");
    editor.configure(json!({"codeLens": false}));
    editor.hear("workspace/codeLens/refresh", 1);
    assert!(lenses(&mut editor, &file).is_empty());
}

#[test]
fn a_manifest_has_lenses_although_its_lock_file_decides() {
    let manifest = "[project]\nname = 'a'\ndependencies = ['pandas>=1']\n";
    let lock = "[[package]]\nname = 'pandas'\nversion = '1.5.3'";
    let (project, mut editor) = started("", &[("uv.lock", lock), ("a.py", APPEND)], json!({}));
    let file = uri(&project, "pyproject.toml");
    editor.open(&file, "toml", manifest);
    assert!(lenses(&mut editor, &file)[0]["title"].as_str().unwrap().ends_with("1 new error"));
}

#[test]
fn impact_lists_only_what_is_new_with_progress() {
    let code = "import pandas as pd\npd.Panel9\npd.DataFrame().append({})\n";
    let (project, mut editor) = started("pandas==1.5.3", &[("a.py", code)], json!({}));
    let impact =
        editor.command("impact", json!({"library": "Pandas", "release": "2.1.4"})).unwrap();
    assert_eq!(marks(&impact["findings"]), ["2:15 removed"]);
    assert_eq!([&impact["from"], &impact["findings"][0]["uri"]], ["1.5.3", &uri(&project, "a.py")]);
    assert!(impact["findings"][0]["message"].as_str().unwrap().contains("(tried: 2.1.4)"));
    let progress = editor.heard("$/progress");
    let kinds = [progress.first(), progress.last()].map(|step| &step.unwrap()["value"]["kind"]);
    assert_eq!(kinds, ["begin", "end"]);
    for (argument, wanted) in [
        (json!({"library": "numpy"}), "does not pin numpy"),
        (json!({"library": "pandas", "release": "0.1"}), "No release of pandas before"),
        (json!({}), "missing field `library`"),
    ] {
        let message = editor.command("impact", argument).unwrap_err();
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn status_and_history_answer_for_the_project() {
    let files = [("a.py", "import acme, pandas, other")];
    let (project, mut editor) = started("pandas>=1.5,<2\nacme==1", &files, json!({}));
    let status = editor.command("status", json!({})).unwrap();
    assert_eq!(status["pinFiles"], json!([uri(&project, PINS)]));
    assert_eq!(status["unchecked"], json!([{"name": "acme", "reason": "Not checked (no data)"}]));
    let pandas = &status["libraries"][1];
    assert_eq!([&pandas["release"], &pandas["data"]], ["1.5.3", "exact"]);
    assert!(pandas["releases"].as_array().unwrap().contains(&json!("2.0.0")));
    let of_file = editor.command("status", json!({"uri": uri(&project, "a.py")})).unwrap();
    assert_eq!(of_file["unchecked"][1]["name"], "other");

    let history = editor.command("history", json!({"name": "numpy.float"})).unwrap();
    assert!(history["markdown"].as_str().unwrap().contains("numpy is not pinned"), "{history}");
    let misspelt = editor.command("history", json!({"name": "pandas.read_cvs"})).unwrap_err();
    assert!(misspelt.contains("did you mean `read_csv`"), "{misspelt}");
    let file = uri(&project, "b.py");
    editor.open(&file, "python", APPEND);
    let mut at = |character| {
        let position = json!({"line": 1, "character": character});
        editor.command("history", json!({"uri": file, "position": position})).unwrap()
    };
    assert_eq!([&at(16)["name"], &at(23)], [&json!("pandas.DataFrame.append"), &Value::Null]);
}

#[test]
fn a_sync_of_the_project_fetches_nothing_that_is_known() {
    let (_project, mut editor) = started("pandas==1.5.3", &[("a.py", APPEND)], json!({}));
    let synced = editor.command("sync", json!({})).unwrap();
    assert_eq!(synced["libraries"], json!([{"name": "pandas", "read": [], "error": null}]));
    let refusal = editor.command("sync", json!({"libraries": ["acme"]})).unwrap_err();
    assert_eq!(refusal, "This project pins no release of acme.");
}

#[test]
fn workspace_diagnostics_follow_the_setting_the_disk_and_the_folders() {
    let (project, mut editor) = started("pandas==2.1.4", &[("a.py", APPEND)], json!({}));
    let (first, second) = (uri(&project, "a.py"), uri(&project, "new/b.py"));
    editor.configure(json!({"diagnosticMode": "workspace"}));
    editor.expect(&first, &["1:15 removed"]);
    project.write("new/b.py", APPEND);
    editor.expect(&second, &["1:15 removed"]);
    editor.open(&first, "python", "");
    editor.expect(&first, &[]);
    editor.close(&first);
    editor.expect(&first, &["1:15 removed"]);
    project.write(PINS, "pandas==1.5.3\nnumpy<2\n");
    editor.expect(&second, &["1:15 deprecated"]);

    let other = Project::new(&[(PINS, "pandas==2.1.4"), ("c.py", APPEND)]);
    let folder = |project| json!([{"uri": uri(project, ""), "name": ""}]);
    let event = json!({"added": folder(&other), "removed": folder(&project)});
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    editor.expect(&uri(&other, "c.py"), &["1:15 removed"]);
    editor.expect(&first, &[]);
    editor.configure(json!({"diagnosticMode": "openFiles"}));
    editor.expect(&uri(&other, "c.py"), &[]);
}

#[test]
fn each_folder_is_judged_in_the_environment_that_the_editor_chose() {
    let project =
        Project::new(&[("one/requirements.txt", "pandas"), ("two/requirements.txt", "pandas")]);
    for release in ["1.3.5", "1.5.3"] {
        let metadata = format!("lib/python3.10/site-packages/pandas-{release}.dist-info/METADATA");
        project.write(&format!("envs/{release}/{metadata}"), "");
    }
    let mut editor = Editor::start(&project, json!({}));
    let [one, two] = ["one/a.py", "two/a.py"].map(|name| uri(&project, name));
    for file in [&one, &two] {
        editor.open(file, "python", APPEND);
        editor.expect(file, &["1:15 removed"]);
    }
    editor.configure(json!({
        "environment": project.path("envs/1.3.5"),
        "environments": {uri(&project, "two"): project.path("envs/1.5.3/bin/python")},
    }));
    editor.expect(&one, &[]);
    editor.expect(&two, &["1:15 deprecated"]);
    editor.configure(json!({"environment": ""}));
    editor.expect(&one, &["1:15 removed"]);
}

#[test]
fn settings_are_fetched_and_a_wrong_one_is_named() {
    let can = json!({"workspace": {"configuration": true}});
    let (project, mut editor) = started("pandas==2.1.4", &[("a.py", APPEND)], can);
    let settings = json!([{"diagnosticMode": "workspace", "codeLens": "no", "path": "x"}]);
    editor.answer = Box::new(move |_, _| Some(settings.clone()));
    editor.expect(&uri(&project, "a.py"), &["1:15 removed"]);
    let warning = editor.hear("window/showMessage", 1);
    assert_eq!(editor.heard("window/showMessage").len(), 1);
    assert!(warning["message"].as_str().unwrap().contains("versicode.codeLens must be true or"));
}

#[test]
fn a_code_links_to_the_page_of_its_rule() {
    let (project, mut editor) = started("pandas==2.1.4", &[], json!({}));
    let file = uri(&project, "a.py");
    editor.open(&file, "python", APPEND);
    let href = editor.pull(&file)[0]["codeDescription"]["href"].clone();
    let page = href.as_str().unwrap().parse::<url::Url>().unwrap().to_file_path().unwrap();
    let page = fs::read_to_string(page).unwrap();
    assert!(page.starts_with("# removed\n") && page.contains("np.float"), "{page}");
    assert!(!page.contains("not-yet-added"), "{page}");
}

/// The arguments of a run of three tasks.
fn evaluation(more: Value) -> Value {
    let provider = json!({"name": "stand-in", "style": "chat"});
    let mut all = json!({"provider": provider, "sample": 3, "kinds": ["token"]});
    all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    all
}

/// Makes the editor give these answers to `versicode/completion`, and then none.
fn answer_with(editor: &mut Editor, answers: Value) {
    let mut answers = answers.as_array().unwrap().clone().into_iter();
    editor.answer = Box::new(move |method, _| match method {
        "versicode/completion" => answers.next(),
        _ => Some(Value::Null),
    });
}

#[test]
fn an_evaluation_asks_the_editor_and_reports_its_failures_apart() {
    let (project, mut editor) = started("", &[], json!({}));
    let task = |id, answer| {
        json!({
            "id": id, "dependency": "numpy", "version": "==1.26.4", "description": "Do it.",
            "granularity": "token", "answer": answer, "code": format!("import numpy\nnumpy.{answer}(1)"),
            "masked_code": "import numpy\nnumpy.<token_mask>(1)",
        })
    };
    let tasks = json!([task("a", "sqrt"), task("b", "exp"), task("c", "log")]);
    project.write("tasks.json", tasks.to_string());
    let provider = json!({"name": "stand-in", "style": "inline"});
    let arguments =
        |plan| json!({"provider": provider, "tasks": ["tasks.json"], "timeout": 1, "plan": plan});
    assert_eq!(editor.command("evaluate", arguments(true)).unwrap()["requests"], 3);
    assert!(editor.heard("versicode/completion").is_empty());

    answer_with(&mut editor, json!([{"text": "sqrt"}, {"text": "cos"}]));
    let mut result = editor.command("evaluate", arguments(false)).unwrap();
    let asked = &editor.heard("versicode/completion")[0];
    assert!(
        asked["prefix"].as_str().unwrap().ends_with("numpy.")
            && !asked.to_string().contains("sqrt")
    );
    assert_eq!(result["failures"], 1, "{result}");
    let late = editor.heard.iter().rfind(|one| one["method"] == "versicode/completion").unwrap();
    assert_eq!(editor.heard("$/cancelRequest"), [json!({"id": late["id"]})]);
    let mut read = |key: &str| fs::read_to_string(result[key].take().as_str().unwrap()).unwrap();
    assert_eq!(read("json").parse::<Value>().unwrap()["metrics"]["EM@1"], 0.5);
    assert!(read("html").contains("no answer in 1 second"));
}

#[test]
fn an_evaluation_is_cancelled_in_either_way_and_resumed() {
    let (project, mut editor) = started("pandas==2.1.4", &[], json!({}));
    for (saved, method) in [(1, "$/cancelRequest"), (2, "window/workDoneProgress/cancel")] {
        answer_with(&mut editor, json!([{"text": "x"}]));
        let id = editor.start_command("evaluate", evaluation(json!({})));
        editor.hear("versicode/completion", 2 * saved);
        // The run is waiting for the editor, and holds nothing else up.
        editor.open(&uri(&project, "a.py"), "python", APPEND);
        assert_eq!(marks(&editor.pull(&uri(&project, "a.py"))), ["1:15 removed"]);
        editor.notify(method, json!({"id": id, "token": "evaluate"}));
        assert_eq!(editor.response(id).unwrap_err()["code"], -32800);
        let plan = editor.command("evaluate", evaluation(json!({"plan": true}))).unwrap();
        assert_eq!([&plan["saved"], &plan["requests"]], [saved, 3 - saved]);
    }
    answer_with(&mut editor, json!([{"failure": "signed out", "fatal": true}, {"text": "x"}]));
    assert_eq!(editor.command("evaluate", evaluation(json!({}))).unwrap()["stopped"], "signed out");
    let result = editor.command("evaluate", evaluation(json!({}))).unwrap();
    assert_eq!(result["message"], "Scored 3 answers from stand-in.");
    let wrong = editor.command("evaluate", evaluation(json!({"k": [2]}))).unwrap_err();
    assert!(wrong.contains("k is 2"), "{wrong}");
}

#[test]
fn past_evaluations_are_listed_resumed_opened_compared_and_deleted() {
    let (_project, mut editor) = started("", &[], json!({}));
    let provider = json!({"name": "An Assistant", "id": "maker/model", "style": "chat"});
    answer_with(&mut editor, json!([{"text": "x"}]));
    let id = editor.start_command("evaluate", evaluation(json!({"provider": provider})));
    editor.hear("versicode/completion", 2);
    let listed = editor.command("runs", json!({})).unwrap()["runs"][0].take();
    assert_eq!([&listed["state"], &listed["provider"]], [&json!("running"), &provider]);
    assert_eq!([&listed["answers"], &listed["wanted"]], [1, 3]);
    assert!(listed["started"].as_i64().unwrap() > 1_700_000_000, "{listed}");
    let run = json!({"run": listed["id"]});
    assert!(editor.command("deleteRun", run.clone()).unwrap_err().contains("still going on"));
    editor.notify("$/cancelRequest", json!({"id": id}));
    editor.response(id).unwrap_err();
    let opened = editor.command("openRun", run.clone()).unwrap();
    assert_eq!(opened["message"], "Scored 1 answer from An Assistant.");
    assert!(fs::read_to_string(opened["html"].as_str().unwrap()).unwrap().contains("An Assistant"));

    // Nothing but the id says which tasks are meant.
    let resume = |provider: &Value| json!({"run": listed["id"], "provider": provider});
    let namesake = json!({"name": "An Assistant", "id": "other/model", "style": "chat"});
    let refusal = editor.command("evaluate", resume(&namesake)).unwrap_err();
    assert!(refusal.contains("another provider"), "{refusal}");
    answer_with(&mut editor, json!([{"text": "x"}, {"text": "x"}]));
    let result = editor.command("evaluate", resume(&provider)).unwrap();
    assert_eq!(result["message"], "Scored 3 answers from An Assistant.");

    answer_with(&mut editor, json!([{"text": "y"}, {"text": "y"}, {"text": "y"}]));
    editor.command("evaluate", evaluation(json!({}))).unwrap();
    let runs = editor.command("runs", json!({})).unwrap()["runs"].take();
    assert_eq!([&runs[0]["name"], &runs[1]["state"]], ["stand-in", "finished"]);
    assert!(runs[1]["score"].as_str().unwrap().contains("EM@1 0.0"), "{runs}");
    let pair = json!({"a": runs[0]["id"], "b": runs[1]["id"]});
    let summary = editor.command("compareRuns", pair).unwrap()["summary"].to_string();
    assert!(summary.contains("B: An Assistant") && summary.contains("+0.0 points"), "{summary}");

    editor.command("deleteRun", run.clone()).unwrap();
    assert_eq!(editor.command("runs", json!({})).unwrap()["runs"], json!([runs[0]]));
    assert!(editor.command("openRun", run).unwrap_err().contains("there is no run"));
}
