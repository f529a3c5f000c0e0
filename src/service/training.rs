//! The worker: takes training jobs from the queue, and fits each while a watcher reports its progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use thread_priority::{ThreadPriority, set_current_thread_priority};
use tokio::sync::oneshot;
use tokio::time::sleep;

use super::{Code, Error, Result, Service};
use crate::history::History;
use crate::methods::{Cancelled, Model, Progress, Recipe, Trained};
use crate::store::{Job, ModelRecord, Outcome, Queue};

/// Two, so that a short training need not wait for a long one.
const JOBS_AT_ONCE: usize = 2;
const MAX_ATTEMPTS: i64 = 3;
const PROGRESS_EVERY: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(600);
const ROWS_A_READ: i64 = 10_000;

pub(super) fn fitting_pool() -> Result<rayon::ThreadPool> {
    let lower_priority = |_| {
        if let Err(cause) = set_current_thread_priority(ThreadPriority::Min) {
            tracing::debug!(?cause, "fits run at normal priority");
        }
    };
    let pool =
        rayon::ThreadPoolBuilder::new().thread_name(|index| format!("fit-{index}")).start_handler(lower_priority);
    pool.build().map_err(|cause| Error::internal(&cause))
}

/// Stops a fit when whoever waits for it goes away.
struct StopOnDrop(Arc<Progress>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Service {
    /// Runs jobs until the service stops.
    pub async fn work(self: Arc<Self>) {
        tokio::join!(self.run_queue(), self.stop.run_until_cancelled(self.tidy()));
    }

    async fn run_queue(self: &Arc<Self>) {
        while !self.stop.is_cancelled() {
            let service = self.clone();
            let handler = move |job| {
                let service = service.clone();
                async move { service.run_training(job).await }
            };
            if let Err(cause) = self.store.work(Queue::Training, JOBS_AT_ONCE, self.stop.clone(), handler).await {
                tracing::warn!(%cause, "the worker stopped, and will start again");
                self.stop.run_until_cancelled(sleep(RETRY_AFTER)).await;
            }
        }
    }

    async fn tidy(&self) {
        loop {
            if let Err(cause) =
                self.store.discard_abandoned_uploads().await.and(self.store.forget_finished_jobs().await)
            {
                tracing::warn!(%cause, "the database could not be tidied");
            }
            sleep(TIDY_EVERY).await;
        }
    }

    /// An error puts the job back in the queue.
    async fn run_training(&self, Job { id }: Job) -> Result<()> {
        let stopping = || Code::Unavailable.because("the service is stopping");
        if self.stop.is_cancelled() {
            return Err(stopping());
        }
        let Some(model) = self.store.start_training(id).await? else { return Ok(()) };
        let outcome = if model.attempts > MAX_ATTEMPTS {
            Outcome::Failed(format!("training was cut off {MAX_ATTEMPTS} times; the service may be short of memory"))
        } else if let Some(outcome) = self.stop.run_until_cancelled(self.fit_and_watch(&model)).await {
            outcome?
        } else {
            self.store.suspend_training(id).await?;
            return Err(stopping());
        };
        if self.end_training(id, &outcome).await? {
            tracing::info!(model = ?model.to_string(), status = %outcome.status(), "training ended");
        }
        Ok(())
    }

    async fn fit_and_watch(&self, model: &ModelRecord) -> Result<Outcome> {
        let progress = StopOnDrop(Arc::default());
        let watch = async {
            loop {
                sleep(PROGRESS_EVERY).await;
                // A database that is away for a moment is no reason to throw a fit away.
                if let Ok(false) = self.store.report_progress(model.id, progress.0.fraction()).await {
                    return Outcome::Cancelled;
                }
            }
        };
        tokio::select! {
            outcome = self.fit(model, progress.0.clone()) => outcome,
            outcome = watch => Ok(outcome),
        }
    }

    async fn fit(&self, model: &ModelRecord, progress: Arc<Progress>) -> Result<Outcome> {
        let Some(history) = self.history_of(model).await? else { return Ok(Outcome::Cancelled) };
        let (recipe, (sender, receiver)) = (model.recipe.0.clone(), oneshot::channel());
        self.fitting_pool.spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| fit(&history, &recipe, &progress)));
            sender
                .send(
                    outcome.unwrap_or_else(|_| {
                        Outcome::Failed("the fit broke down; the service's log has the cause".into())
                    }),
                )
                .ok();
        });
        receiver.await.map_err(|cause| Error::internal(&cause))
    }

    /// The history as it stood when the model was asked for. Gives `None` if it has been deleted.
    async fn history_of(&self, model: &ModelRecord) -> Result<Option<History>> {
        let mut projects = Vec::new();
        while projects.len() as i64 % ROWS_A_READ == 0 {
            let start = projects.len() as i64;
            match self.store.projects(model.dataset_id, model.dataset_revision, start..start + ROWS_A_READ).await? {
                more if more.is_empty() => break,
                more => projects.extend(more),
            }
        }
        // Asked last, so that a deletion in the middle of the reading is seen.
        let dataset = self.store.dataset(&model.dataset_id.to_string()).await?;
        Ok(dataset.map(|dataset| History { columns: dataset.details.0.columns, projects }))
    }
}

fn fit(history: &History, recipe: &Recipe, progress: &Progress) -> Outcome {
    let Trained { model, report } = match Model::fit(history, recipe, progress) {
        Ok(trained) => trained,
        Err(Cancelled) => return Outcome::Cancelled,
    };
    // JSON has no infinity, so a model that reads back holds none.
    match model.to_stored().ok().filter(|fitted| Model::from_stored(fitted).is_ok()) {
        Some(fitted) => Outcome::Ready { fitted, report: Box::new(report) },
        None => {
            Outcome::Failed("the fit gave numbers that are not finite; look for extreme values in the history".into())
        }
    }
}
