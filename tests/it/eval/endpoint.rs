//! An OpenAI-compatible endpoint, played by a server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::{column, outcome, product_tasks, with_tasks};
use crate::project::Project;

const KEY: &str = "made-up-key-0123456789";

/// Gives its address, and each request's head and body. `reply` also gets the request's number.
fn serve(reply: fn(usize, &Value) -> (u16, Value)) -> (String, Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, requests)) =
        (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for (number, stream) in listener.incoming().enumerate() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            let body = stream.by_ref().take(length.unwrap().parse().unwrap());
            let body: Value = serde_json::from_reader(body).unwrap();
            let (status, answer) = reply(number, &body);
            sender.send((head.join("\n"), body)).unwrap();
            let head =
                format!("HTTP/1.1 {status} -\r\nRetry-After: 0\r\nConnection: close\r\n\r\n");
            stream.get_mut().write_all(format!("{head}{answer}").as_bytes()).unwrap();
        }
    });
    (url, requests)
}

fn run(project: &Project, arguments: &str) -> (i32, Value, String) {
    let arguments =
        format!("eval run tasks.json -o out --model m --output-format json {arguments}");
    outcome(project.command(&arguments).env("OPENAI_API_KEY", KEY))
}

fn assert_key_is_not_kept(project: &Project, notes: &str) {
    assert!(!notes.contains(KEY), "{notes}");
    let files = Vec::from_iter(std::fs::read_dir(project.path("out")).unwrap().flatten());
    assert_eq!(files.len(), 5);
    for file in files {
        assert!(!std::fs::read_to_string(file.path()).unwrap().contains(KEY), "{file:?}");
    }
}

#[test]
fn it_waits_out_errors_and_learns_the_cap_on_n() {
    let (url, requests) = serve(|number, body| match (number, body["n"].as_u64().unwrap_or(1)) {
        (0, _) => (429, json!({})),
        (1, _) => (503, json!({})),
        (_, 3..) => (400, json!({"error": {"message": "too many"}})),
        (_, n) => {
            let choice = json!({"message": {"content": "<start>x = np.prod([1, 2])<end>"}});
            (200, json!({"choices": vec![choice; n as usize]}))
        }
    });
    let project = with_tasks(&product_tasks(2));
    let options = "-n 4 --k 4 --parameter temperature=0 --parameter top_p=null";
    let (status, report, notes) = run(&project, &format!("--chat {url}/v1/?token={KEY} {options}"));
    assert_eq!((status, &report["verdicts"]), (0, &json!({"valid": 8})), "{notes}");
    let (heads, bodies): (Vec<_>, Vec<_>) = requests.try_iter().unzip();
    assert_eq!(column(&json!(bodies), "/n"), [4, 4, 4, 2, 2, 2, 2]);
    assert!(heads[0].starts_with("post /v1/chat/completions?token="), "{}", heads[0]);
    assert!(heads[0].contains(&format!("authorization: bearer {KEY}")));
    assert_eq!((&bodies[0]["temperature"], bodies[0].get("top_p")), (&json!(0), None));
    assert_eq!(report["provider"]["settings"]["temperature"], 0);
    assert_key_is_not_kept(&project, &notes);
}

#[test]
fn a_refused_key_stops_the_run_and_is_not_repeated() {
    let (url, requests) =
        serve(|_, _| (401, json!({"error": {"message": format!("{KEY} is wrong")}})));
    let project = with_tasks(&product_tasks(3));
    let (status, report, notes) = run(&project, &format!("--chat {url}"));
    assert!(status == 2 && notes.contains("check the key in OPENAI_API_KEY"), "{notes}");
    assert_eq!((requests.try_iter().count(), &report["metrics"]), (1, &json!({})));
    assert_key_is_not_kept(&project, &notes);
}

#[test]
fn a_completion_endpoint_may_ignore_n_and_run_on() {
    let (url, requests) = serve(|number, _| match number {
        0 => {
            (200, json!({"choices": [{"text": " x = np.prod(\n  [1, 2])\nprint(x)\n```\nDone."}]}))
        }
        _ => (200, json!({"choices": [{"text": "", "finish_reason": "length"}]})),
    });
    let project = with_tasks(&product_tasks(1));
    let (status, report, _) =
        run(&project, &format!("--completions {url} -n 2 --parameter suffix=true"));
    let task = &report["tasks"][0];
    assert_eq!((status, &task["answers"][0]["text"]), (1, &json!("x = np.prod(\n  [1, 2])")));
    assert!(task["provider_failures"][0].as_str().unwrap().contains("ran out of tokens"));
    let (head, body) = requests.recv().unwrap();
    assert!(head.starts_with("post /v1/completions "), "{head}");
    assert_eq!(
        body["prompt"],
        "# Requires numpy==2.0.2\n# Does the job of t0.\nimport numpy as np\n"
    );
    assert_eq!(body["suffix"], "\n");
}
