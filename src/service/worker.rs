//! The worker: takes jobs from the queues, and runs each while a watcher reports its progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use thread_priority::{ThreadPriority, set_current_thread_priority};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

use super::{Code, Error, Result, Service, evaluations, models};
use crate::history::History;
use crate::methods::Progress;
use crate::store::{self, Job, Outcome, Queue, Started, Status};

/// Two, so that a short job need not wait for a long one.
const JOBS_AT_ONCE: usize = 2;
/// Syncs that are alike wait as one, and there are fewer kinds than this.
const WAITING_SYNCS: usize = 16;
const MAX_ATTEMPTS: i64 = 3;
const PROGRESS_EVERY: Duration = Duration::from_millis(250);
/// How soon a job that another instance ended is noticed.
const POLL: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(600);
const ROWS_A_READ: i64 = 10_000;

/// What a job computes, from its history and its recipe.
type Work = fn(&History, &str, &Progress) -> serde_json::Result<Outcome>;

/// Jobs run at low priority, so that estimates keep flowing. Each queue has its own threads, so that
/// a long evaluation does not starve training.
pub(super) struct Pools {
    training: rayon::ThreadPool,
    evaluation: rayon::ThreadPool,
}

impl Pools {
    pub fn new() -> Result<Self> {
        let lower_priority = |_| {
            if let Err(cause) = set_current_thread_priority(ThreadPriority::Min) {
                tracing::debug!(?cause, "jobs run at normal priority");
            }
        };
        let pool = || {
            rayon::ThreadPoolBuilder::new()
                .start_handler(lower_priority)
                .build()
                .map_err(|cause| Error::internal(&cause))
        };
        Ok(Self { training: pool()?, evaluation: pool()? })
    }
}

/// Stops a job when whoever waits for it goes away.
struct StopOnDrop(Arc<Progress>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Service {
    /// Runs jobs until the service stops.
    pub async fn work(self: Arc<Self>) {
        tokio::join!(
            self.run_queue(Queue::Training),
            self.run_queue(Queue::Evaluation),
            self.run_queue(Queue::Sync),
            self.stop.run_until_cancelled(self.keep_schedules()),
            self.stop.run_until_cancelled(self.tidy())
        );
    }

    /// A job's record as it stands when the job ends, or when `patience` runs out.
    pub(super) async fn wait<T, F>(
        &self,
        mut record: T,
        patience: Duration,
        status: fn(&T) -> Status,
        reload: impl Fn() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let deadline = Instant::now() + patience;
        let mut job_ended = self.job_ended.subscribe();
        job_ended.mark_changed();
        while !status(&record).has_ended() && Instant::now() < deadline && !self.stop.is_cancelled() {
            timeout(POLL.min(deadline - Instant::now()), job_ended.changed()).await.ok();
            record = reload().await?;
        }
        Ok(record)
    }

    pub(super) async fn end_job(&self, queue: Queue, id: Uuid, outcome: &Outcome) -> Result<()> {
        if self.store.end_job(queue, id, outcome).await? {
            tracing::info!(?queue, %id, status = %outcome.status(), "job ended");
        }
        self.serving.forget();
        self.job_ended.send_replace(());
        if matches!(queue, Queue::Training) {
            self.retrain_stale().await;
        }
        Ok(())
    }

    async fn run_queue(self: &Arc<Self>, queue: Queue) {
        while !self.stop.is_cancelled() {
            let service = self.clone();
            let handler = move |job| {
                let service = service.clone();
                async move { service.run_job(queue, job).await }
            };
            // A sync that waits its turn holds a place, and must not keep the one before it from running.
            let at_once =
                JOBS_AT_ONCE + if matches!(queue, Queue::Sync) { WAITING_SYNCS * self.connections.len() } else { 0 };
            if let Err(cause) = self.store.work(queue, at_once, self.stop.clone(), handler).await {
                tracing::warn!(%cause, "the worker stopped, and will start again");
                self.stop.run_until_cancelled(sleep(RETRY_AFTER)).await;
            }
        }
    }

    async fn tidy(&self) {
        loop {
            let tidied = self.store.discard_abandoned_uploads().await.and(self.store.forget_finished_jobs().await);
            if let Err(cause) = tidied.and(self.store.forget_expired_sign_ins().await) {
                tracing::warn!(%cause, "the database could not be tidied");
            }
            self.retrain_stale().await;
            sleep(TIDY_EVERY).await;
        }
    }

    /// An error puts the job back in the queue.
    async fn run_job(&self, queue: Queue, Job { id }: Job) -> Result<()> {
        let stopping = || Code::Unavailable.because("the service is stopping");
        if self.stop.is_cancelled() {
            return Err(stopping());
        }
        let job = loop {
            match self.store.start_job(queue, id).await {
                Ok(Some(job)) => break job,
                Ok(None) => return Ok(()),
                Err(store::Error::NameTaken) => {
                    self.stop.run_until_cancelled(sleep(POLL)).await.ok_or_else(stopping)?
                }
                Err(cause) => return Err(cause.into()),
            }
        };
        let outcome = if job.attempts > MAX_ATTEMPTS {
            Outcome::Failed(format!("the job was cut off {MAX_ATTEMPTS} times; the service may be short of memory"))
        } else if let Some(outcome) = self.stop.run_until_cancelled(self.compute_and_watch(queue, id, job)).await {
            outcome?
        } else {
            self.store.suspend_job(queue, id).await?;
            return Err(stopping());
        };
        self.end_job(queue, id, &outcome).await
    }

    async fn compute_and_watch(&self, queue: Queue, id: Uuid, job: Started) -> Result<Outcome> {
        let progress = StopOnDrop(Arc::default());
        let watch = async {
            loop {
                sleep(PROGRESS_EVERY).await;
                // A database that is away for a moment is no reason to throw the work away.
                if let Ok(false) = self.store.report_progress(queue, id, progress.0.fraction()).await {
                    return Outcome::Cancelled;
                }
            }
        };
        tokio::select! {
            outcome = self.compute(queue, job, progress.0.clone()) => outcome,
            outcome = watch => Ok(outcome),
        }
    }

    async fn compute(&self, queue: Queue, job: Started, progress: Arc<Progress>) -> Result<Outcome> {
        let (pool, work): (_, Work) = match queue {
            Queue::Training => (&self.pools.training, models::fit),
            Queue::Evaluation => (&self.pools.evaluation, evaluations::evaluate),
            Queue::Sync => return Box::pin(self.run_sync(&job.recipe, &progress)).await,
        };
        let Some(history) = self.history(job.dataset_id, job.dataset_revision).await? else {
            return Ok(Outcome::Cancelled);
        };
        let (sender, receiver) = oneshot::channel();
        pool.spawn(move || {
            let outcome = match catch_unwind(AssertUnwindSafe(|| work(&history, &job.recipe, &progress))) {
                Ok(Ok(outcome)) => outcome,
                Ok(Err(cause)) => Outcome::Failed(format!(
                    "the result could not be stored ({cause}); look for extreme values in the history"
                )),
                Err(_) => Outcome::Failed("the job broke down; the service's log has the cause".into()),
            };
            sender.send(outcome).ok();
        });
        receiver.await.map_err(|cause| Error::internal(&cause))
    }

    /// A history as it stood at a revision. Gives `None` if it has been deleted.
    pub(super) async fn history(&self, dataset: Uuid, revision: i64) -> Result<Option<History>> {
        let mut projects = Vec::new();
        for start in (0..).step_by(ROWS_A_READ as usize) {
            let places = self.store.projects(dataset, revision, start..start + ROWS_A_READ).await?;
            let is_last = places.len() < ROWS_A_READ as usize;
            projects.extend(places.into_iter().flatten());
            if is_last {
                break;
            }
        }
        // Asked last, so that a deletion in the middle of the reading is seen.
        let dataset = self.store.dataset(&dataset.to_string()).await?;
        Ok(dataset.map(|dataset| History { columns: dataset.details.0.columns, projects }))
    }
}
