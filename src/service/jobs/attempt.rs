//! One attempt at one job: it is counted, computed while a watcher reports its progress, and ended or handed back.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::MutexGuard;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::job::{POLL, Run};
use crate::error::{Code, Error, Result};
use crate::methods::Progress;
use crate::service::Service;
use crate::store::{self, Attempt, Ending, Queue, Started, Task};

pub const RETRY_AFTER: Duration = Duration::from_secs(1);
/// Only those count that end with the worker's death.
const MAX_ATTEMPTS: i64 = 3;
const PROGRESS_EVERY: Duration = Duration::from_millis(250);

/// Stops a job when whoever waits for it goes away.
struct StopOnDrop(Arc<Progress>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Service {
    /// An error puts the job back in the queue. The attempt is a task of its own, so that it can still hand the job
    /// back when the queue's worker loses the database and drops this.
    pub(super) async fn run_job(self: Arc<Self>, queue: Queue, run: Run, Task { id }: Task) -> Result<()> {
        let interrupt = self.stop.child_token();
        let _on_drop = interrupt.clone().drop_guard();
        let attempt = async move {
            let ended = self.attempt(Attempt::at(queue, id), run, &interrupt).await;
            if ended.is_err() {
                // The queue would offer it again at once.
                interrupt.run_until_cancelled(sleep(RETRY_AFTER)).await;
            }
            ended
        };
        let span = tracing::info_span!("job", queue = queue.name(), job = %id);
        tokio::spawn(attempt.instrument(span)).await.map_err(|cause| Error::internal(&cause))?
    }

    async fn attempt(&self, attempt: Attempt, run: Run, interrupt: &CancellationToken) -> Result<()> {
        let interrupted = || Code::Unavailable.because("the job was interrupted");
        let _turn = interrupt.run_until_cancelled(self.turn_if_last(attempt)).await.transpose()?;
        let job = loop {
            if interrupt.is_cancelled() {
                return Err(interrupted());
            }
            match self.store.start_job(attempt).await {
                Ok(Some(job)) => break job,
                Ok(None) => return Ok(()),
                Err(store::Error::NameTaken) => sleep(POLL).await,
                Err(cause) => return Err(cause.into()),
            }
        };
        let ended = match interrupt.run_until_cancelled(self.outcome(attempt, run, job)).await {
            Some(Some(outcome)) => self.unless_cut_off(self.conclude(attempt, outcome)).await,
            Some(None) => Ok(()),
            None => Err(interrupted()),
        };
        if ended.is_err() {
            self.hand_back(attempt).await;
        }
        ended
    }

    async fn turn_if_last(&self, attempt: Attempt) -> Result<Option<MutexGuard<'_, ()>>> {
        // A sync waits for a training, so it must not hold the turn.
        let is_last = attempt.queue != Queue::Sync && self.store.attempts(attempt).await? + 1 == MAX_ATTEMPTS;
        Ok(if is_last { Some(self.pools.last_attempt.lock().await) } else { None })
    }

    /// Only the database's absence is no fault of the job's.
    async fn conclude(&self, Attempt { queue, job, .. }: Attempt, outcome: Result<Ending>) -> Result<()> {
        match async { self.end_job(queue, job, &outcome?).await }.await {
            Err(error) if error.code != Code::Unavailable => {
                self.end_job(queue, job, &Ending::Failed(error.to_string())).await
            }
            ended => ended,
        }
    }

    /// Takes the attempt off the count, as soon as the database lets it.
    async fn hand_back(&self, attempt: Attempt) {
        while self.unless_cut_off(async { Ok(self.store.suspend_job(attempt).await?) }).await.is_err()
            && self.stop.run_until_cancelled(sleep(RETRY_AFTER)).await.is_some()
        {}
    }

    /// Gives `None` if the job has been cancelled, or another attempt has taken it over.
    async fn outcome(&self, attempt: Attempt, run: Run, job: Started) -> Option<Result<Ending>> {
        if job.attempts > MAX_ATTEMPTS {
            return Some(Ok(Ending::Failed(format!(
                "its worker died {MAX_ATTEMPTS} times while running it; the service may be short of memory"
            ))));
        }
        tracing::info!(attempt = job.attempts, "job started");
        let (progress, start, seconds) = (StopOnDrop(Arc::default()), Instant::now(), self.limits.job_seconds);
        // One report that fails is no reason to throw the work away.
        let unwanted = async {
            sleep(PROGRESS_EVERY).await;
            while self.store.report_progress(attempt, progress.0.fraction()).await.unwrap_or(true) {
                sleep(PROGRESS_EVERY).await;
            }
        };
        let outcome = tokio::select! {
            outcome = run(self, job, progress.0.clone()) => Some(outcome),
            () = unwanted => None,
            () = sleep(Duration::from_secs(seconds.into())) => Some(Ok(Ending::Failed(format!(
                "it ran for {seconds} s, which is the limit; the operator can raise EFFORTCAST_JOB_SECONDS"
            )))),
        };
        self.metrics.time_job(attempt.queue, start.elapsed());
        outcome
    }
}
