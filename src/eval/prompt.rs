//! What a provider is asked, and which part of its reply is the answer.

use super::provider::{Request, Style};
use super::tasks::{Form, LINE_MASK, TOKEN_MASK, Task, between_tags};

const FENCE: &str = "```";

/// It has the library, the release, the description and the code around the answer, and no more.
pub(super) fn request(task: &Task) -> Request {
    let pin = |version: &str| format!("{}{}", task.library.trim(), version.trim());
    let (target, description) = (pin(&task.target.version), task.description.trim());
    let shown = |code: &str| format!("{FENCE}python\n{}\n{FENCE}\n\n", code.trim_end());
    let mut heading = format!("Requires {target}\n{description}");
    // The limits are those of the paper.
    let (job, code, wanted, max_tokens) = match &task.form {
        Form::Token { masked_code } => {
            let wanted = format!("the one name that belongs at every {TOKEN_MASK}");
            ("Complete this Python code".to_owned(), shown(masked_code), wanted, 64)
        }
        Form::Line { masked_code, .. } => {
            let wanted = format!("the one line that belongs at {LINE_MASK}");
            ("Complete this Python code".to_owned(), shown(masked_code), wanted, 128)
        }
        Form::Block { .. } => {
            ("Write Python code".to_owned(), String::new(), "the whole code".to_owned(), 512)
        }
        Form::Migration { from, .. } => {
            let (old, code) = (pin(&from.version), from.code.trim_end());
            heading = format!(
                "Written for {old}:\n\n{code}\n\n{description}\nThe same code for {target}:"
            );
            let job = format!("This Python code was written for {old}. Rewrite it");
            (job, shown(code), "the whole rewritten code".to_owned(), 512)
        }
    };
    let comment = heading.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n");
    let (before, after) =
        task.masked().and_then(|(code, mask)| code.split_once(mask)).unwrap_or_default();
    Request {
        prompt: format!(
            "{job} so that it works with {target}.\n\nWhat the code does: {description}\n\n{code}\
             Reply with only {wanted}. Put <start> before your answer and <end> after it."
        ),
        prefix: comment.collect::<String>() + before,
        suffix: after.replace(TOKEN_MASK, "___"),
        max_tokens,
        samples: 1,
    }
}

pub(super) fn answer(task: &Task, style: Style, reply: &str) -> String {
    let text = match style {
        Style::Chat => {
            let reply = reply.rsplit("</think>").next().unwrap_or(reply);
            if let Some(tagged) = between_tags(reply) {
                return tagged.trim().to_owned();
            }
            let untagged = reply.replace("<start>", "").replace("<end>", "");
            let code = fenced(&untagged).unwrap_or(&untagged).trim().trim_matches('`');
            if matches!(task.form, Form::Token { .. }) {
                return code.to_owned();
            }
            code.to_owned()
        }
        // A model that only continues text runs on into Markdown once the code is done.
        Style::Inline => match reply.trim_start().starts_with(FENCE) {
            true => fenced(reply),
            false => reply.split(FENCE).next(),
        }
        .unwrap_or_default()
        .trim()
        .to_owned(),
    };
    match &task.form {
        Form::Token { .. } => {
            text.chars().take_while(|&next| next.is_alphanumeric() || next == '_').collect()
        }
        Form::Line { masked_line, .. } => first_statement(&text, masked_line).trim().to_owned(),
        Form::Block { .. } | Form::Migration { .. } => text,
    }
}

/// The content of the first Markdown code block, which may be left open.
fn fenced(text: &str) -> Option<&str> {
    let (_language, code) = text.split_once(FENCE)?.1.split_once('\n')?;
    code.split(FENCE).next()
}

/// The first line, and more only to close brackets that the reference does not leave open.
fn first_statement<'t>(text: &'t str, reference: &str) -> &'t str {
    let depth = |code: &str| {
        code.matches(['(', '[', '{']).count().saturating_sub(code.matches([')', ']', '}']).count())
    };
    let mut starts = text.match_indices('\n').map(|(at, _)| &text[..at]).chain([text]);
    let closed = starts.find(|start| depth(start) <= depth(reference));
    closed.or(text.lines().next()).unwrap_or_default()
}
