//! What every kind of job shares: it is queued, runs, and ends, and meanwhile it can be looked up, waited for and cancelled.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};
use uuid::Uuid;

use super::threads;
use crate::error::{Code, Error, Result};
use crate::history::History;
use crate::methods::Progress;
use crate::service::{Workspace, names};
use crate::store::DatasetId;
use crate::store::{Ending, Queue, Stale, Started, Status};

/// How soon a job that another instance ended is noticed.
pub const POLL: Duration = Duration::from_millis(250);

/// A job's record. A new kind implements this, and gets a line in `worker.rs`.
pub trait Job: Sized + Send + Sync {
    const QUEUE: Queue;

    fn id(&self) -> Uuid;

    fn status(&self) -> Status;

    fn load(workspace: &Workspace, id: Uuid) -> impl Future<Output = Result<Option<Self>>> + Send;

    /// The work itself. It may run more than once.
    fn run(workspace: &Workspace, job: Started, progress: Arc<Progress>) -> BoxFuture<'_, Result<Ending>>;
}

/// The type of [`Job::run`].
pub type Run = fn(&Workspace, Started, Arc<Progress>) -> BoxFuture<'_, Result<Ending>>;

impl Workspace {
    pub async fn job<J: Job>(&self, id: &str) -> Result<J> {
        let missing = || names::not_found(J::QUEUE.name(), id);
        J::load(self, Uuid::try_parse(id).map_err(|_| missing())?).await?.ok_or_else(missing)
    }

    /// The job as it stands when it ends, or when the time is up.
    pub async fn wait_for<J: Job>(&self, mut job: J, limit: Duration) -> Result<J> {
        let (deadline, mut job_ended) = (Instant::now() + limit, self.shared.job_ended.subscribe());
        job_ended.mark_changed();
        while !job.status().has_ended() && Instant::now() < deadline && !self.shared.stop.is_cancelled() {
            timeout(POLL.min(deadline - Instant::now()), job_ended.changed()).await.ok();
            job = self.job(&job.id().to_string()).await?;
        }
        if job.status().has_ended() && !limit.is_zero() {
            // Another instance may have trained a model, and the client's next step is to use its name here.
            self.shared.models.expire_fresh();
        }
        Ok(job)
    }

    pub async fn cancel<J: Job>(&self, job: J) -> Result<J> {
        self.end_job(J::QUEUE, job.id(), &Ending::Cancelled).await?;
        let job: J = self.job(&job.id().to_string()).await?;
        match job.status() {
            Status::Cancelled => Ok(job),
            status => {
                Err(Code::JobEnded
                    .because(format!("the {} cannot be cancelled, since it is {status}", J::QUEUE.name())))
            }
        }
    }

    pub(in crate::service) async fn check_queue(&self, queue: Queue) -> Result<()> {
        let (waiting, name) = (self.store.pending_jobs(queue).await?.waiting, queue.name());
        if waiting < self.admission().limits.queue_depth.into() {
            return Ok(());
        }
        Err(Code::Busy
            .because(format!("the {name} queue is full, with {waiting} waiting; try again later, or cancel some")))
    }

    pub(super) async fn end_job(&self, queue: Queue, id: Uuid, outcome: &Ending) -> Result<()> {
        if self.store.end_job(queue, id, outcome).await? {
            // Why it failed may quote the history, so that stands in its record alone.
            tracing::info!(queue = queue.name(), job = %id, status = %outcome.status(), "job ended");
            self.shared.metrics.count_job(queue, outcome.status());
        }
        self.shared.models.expire_fresh();
        self.shared.job_ended.send_replace(());
        if queue == Queue::Training {
            self.retrain_stale(Stale::Uploaded).await;
        }
        Ok(())
    }

    /// Runs a computation on a revision of a dataset, off the async threads.
    pub(in crate::service) async fn compute(
        &self,
        (dataset, revision): (DatasetId, i64),
        progress: Arc<Progress>,
        computation: impl FnOnce(&History, &Progress) -> serde_json::Result<Ending> + Send + 'static,
    ) -> Result<Ending> {
        #[cfg(debug_assertions)]
        hold_for_tests(dataset, &progress).await;
        let Some(history) = self.history(dataset, revision).await? else {
            return Ok(Ending::Cancelled);
        };
        let (sender, receiver) = oneshot::channel();
        threads::for_one_job()?.spawn(move || {
            let ending = match catch_unwind(AssertUnwindSafe(|| computation(&history, &progress))) {
                Ok(Ok(ending)) => ending,
                Ok(Err(cause)) => Ending::Failed(format!(
                    "the result could not be stored ({cause}); look for extreme values in the history"
                )),
                Err(_) => Ending::Failed("the job broke down; the service's log has the cause".into()),
            };
            sender.send(ending).ok();
        });
        receiver.await.map_err(|cause| Error::internal(&cause))
    }
}

/// A test keeps a job running for as long as it likes, by making a file that is named after the job's dataset.
#[cfg(debug_assertions)]
async fn hold_for_tests(dataset: DatasetId, progress: &Progress) {
    let file =
        std::env::var_os("EFFORTCAST_TEST_HOLDS").map(|folder| std::path::Path::new(&folder).join(dataset.to_string()));
    while file.as_ref().is_some_and(|file| file.exists()) && progress.whole().part(1e-6).finish().is_ok() {
        tokio::time::sleep(POLL).await;
    }
}
