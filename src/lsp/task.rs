//! Long work on a thread of its own, with progress and cancellation.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};
use tower_lsp_server::gen_lsp_types::ProgressToken;
use tower_lsp_server::jsonrpc::{Error, Result};

use super::convert::failure;
use super::editor::Editor;
use super::system;
use crate::workspace::{ANALYSIS_STACK_BYTES, FileError};

/// Work that the user did not ask for shows no progress unless it takes this long.
const NOTICEABLE: Duration = Duration::from_secs(1);
const REPORT_INTERVAL: Duration = Duration::from_millis(100);

/// How the user hears of a task.
pub(super) enum Shown {
    /// Under the request's token, or else a new one.
    AtOnce(Option<ProgressToken>),
    IfSlow,
    Never,
}

/// The work's side of a task.
pub(super) struct Task {
    is_stopped: watch::Sender<bool>,
    /// A message and a percentage.
    step: watch::Sender<(String, u32)>,
}

/// Those whose progress the editor shows, so that the user can cancel them.
#[derive(Default)]
pub(super) struct Tasks(Mutex<Vec<(ProgressToken, Arc<Task>)>>);

/// Stops the work when its request is answered or cancelled.
struct StopOnDrop(Arc<Task>);

impl Task {
    pub(super) fn is_cancelled(&self) -> bool {
        *self.is_stopped.borrow()
    }

    pub(super) fn report(&self, message: String, done: usize, total: usize) {
        let percentage = (done * 100 / total.max(1)).min(100) as u32;
        // The protocol wants it never to fall.
        self.step.send_modify(|step| *step = (message, percentage.max(step.1)));
    }

    /// Reports on work that goes file by file. Gives whether it should go on.
    pub(super) fn count_files(&self, done: usize, total: usize) -> bool {
        self.report(format!("{done} of {total} files"), done, total);
        !self.is_cancelled()
    }

    pub(super) async fn stopped(&self) {
        let _ = self.is_stopped.subscribe().wait_for(|is_stopped| *is_stopped).await;
    }
}

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.is_stopped.send_replace(true);
    }
}

impl Tasks {
    pub(super) fn cancel(&self, token: &ProgressToken) {
        for (_, task) in self.lock().iter().filter(|(own, _)| own == token) {
            task.is_stopped.send_replace(true);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(ProgressToken, Arc<Task>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping the future cancels the work, which should then return soon.
pub(super) async fn run<T: Send + 'static>(
    editor: &Arc<Editor>,
    title: impl Into<String>,
    shown: Shown,
    work: impl FnOnce(&Task) -> T + Send + 'static,
) -> Result<T> {
    let task = Arc::new(Task { is_stopped: Default::default(), step: Default::default() });
    let stop = StopOnDrop(task.clone());
    let has_own_token = matches!(shown, Shown::AtOnce(Some(_)));
    let is_unasked = matches!(shown, Shown::IfSlow);
    let progress = tokio::spawn(show(editor.clone(), title.into(), shown, task.clone()));
    let ((reply, answer), own) = (oneshot::channel(), task.clone());
    let thread = thread::Builder::new().name("task".into()).stack_size(ANALYSIS_STACK_BYTES);
    let run = move || {
        #[cfg(debug_assertions)]
        super::faults::inject("task");
        if is_unasked {
            system::give_way();
        }
        let _ = reply.send(work(&own));
    };
    thread.spawn(run).map_err(failure)?;
    let result = tokio::select! {
        // What cancelled work returns is incomplete.
        biased;
        () = task.stopped() => Err(Error::request_cancelled()),
        result = answer => result.map_err(|_| failure(FileError::Panicked)),
    };
    drop(stop);
    // A request's token is valid only until the answer.
    if has_own_token {
        let _ = progress.await;
    }
    result
}

async fn show(editor: Arc<Editor>, title: String, shown: Shown, task: Arc<Task>) {
    let client = &editor.client;
    let token = match shown {
        Shown::AtOnce(Some(token)) => token,
        Shown::Never => return,
        _ if !editor.shows_progress => return,
        Shown::IfSlow if timeout(NOTICEABLE, task.stopped()).await.is_ok() => return,
        _ => {
            let token = ProgressToken::String(format!("versicode/{}", client.next_request_id()));
            if client.create_work_done_progress(token.clone()).await.is_err() {
                return;
            }
            token
        }
    };
    editor.tasks.lock().push((token.clone(), task.clone()));
    let progress = client.progress(token.clone(), title).with_percentage(0).with_cancel_button();
    let (progress, mut steps) = (progress.begin().await, task.step.subscribe());
    steps.mark_changed();
    let report = async {
        while steps.changed().await.is_ok() {
            let (message, percentage) = steps.borrow_and_update().clone();
            if !message.is_empty() {
                progress.report_with_message(message, percentage, None).await;
                sleep(REPORT_INTERVAL).await;
            }
        }
    };
    tokio::select! {
        () = report => {}
        () = task.stopped() => {}
    }
    editor.tasks.lock().retain(|(own, _)| *own != token);
    progress.finish().await;
}
