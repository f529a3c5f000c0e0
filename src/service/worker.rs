//! The worker: takes jobs from the queues, tidies the database, and lets callers wait for a job.

use std::sync::Arc;
use std::time::Duration;

use strum::VariantArray;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use uuid::Uuid;

use super::{Result, Service};
use crate::store::{Outcome, Queue, Status};

/// Two, so that a short job need not wait for a long one.
const JOBS_AT_ONCE: usize = 2;
/// Syncs that are alike wait as one, and there are fewer kinds than this.
const WAITING_SYNCS: usize = 16;
/// How soon a job that another instance ended is noticed.
pub(super) const POLL: Duration = Duration::from_millis(250);
pub(super) const RETRY_AFTER: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(600);

impl Service {
    /// Runs jobs until the service stops.
    pub async fn work(self: Arc<Self>) {
        // apalis asks the database whenever its task is woken, so queues in one task would wake each other for ever.
        let queues: JoinSet<_> = Queue::VARIANTS.iter().map(|&queue| self.clone().run_queue(queue)).collect();
        tokio::join!(
            queues.join_all(),
            self.stop.run_until_cancelled(self.keep_schedules()),
            self.stop.run_until_cancelled(self.keep_tidy())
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
            // Why it failed may quote the history, so that stands in its record alone.
            tracing::info!(queue = queue.name(), job = %id, status = %outcome.status(), "job ended");
            self.metrics.count_job(queue, outcome.status());
        }
        self.serving.forget();
        self.job_ended.send_replace(());
        if queue == Queue::Training {
            self.retrain_stale().await;
        }
        Ok(())
    }

    async fn run_queue(self: Arc<Self>, queue: Queue) {
        // A sync that waits its turn holds a place, and must not keep the one before it from running.
        let at_once = JOBS_AT_ONCE + if queue == Queue::Sync { WAITING_SYNCS * self.connections.len() } else { 0 };
        while self.stop.run_until_cancelled(self.store.within_reach()).await.is_some() {
            let service = self.clone();
            let handler = move |job| service.clone().run_job(queue, job);
            tokio::select! {
                ended = self.store.work(queue, at_once, self.stop.clone(), handler) => if let Err(cause) = ended {
                    tracing::warn!(%cause, queue = queue.name(), "the worker stopped, and will start again");
                },
                () = self.store.lost() => {}
            }
            self.stop.run_until_cancelled(sleep(RETRY_AFTER)).await;
        }
    }

    async fn keep_tidy(&self) {
        loop {
            let tidy = async {
                self.retrain_stale().await;
                self.store.discard_abandoned_uploads().await?;
                self.store.forget_finished_jobs().await?;
                self.store.forget_old_receipts().await?;
                Ok(self.store.forget_expired_sign_ins().await?)
            };
            if let Err(cause) = self.unless_cut_off(tidy).await {
                tracing::warn!(%cause, "the database could not be tidied");
            }
            sleep(TIDY_EVERY).await;
        }
    }
}
