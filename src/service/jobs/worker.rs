//! The worker: takes jobs from the queues, and tidies the database.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::sleep;

use super::attempt::RETRY_AFTER;
use super::job::{Job, Run};
use super::places::Places;
use crate::service::{Service, SyncJob};
use crate::store::{EvaluationRecord, ModelRecord, Queue, Stale};

const KINDS: [(Queue, Run); 3] = [kind::<ModelRecord>(), kind::<EvaluationRecord>(), kind::<SyncJob>()];
const TIDY_EVERY: Duration = Duration::from_secs(600);

const fn kind<J: Job>() -> (Queue, Run) {
    (J::QUEUE, J::run)
}

impl Service {
    /// Runs jobs until the service stops.
    pub async fn work(self: Arc<Self>) {
        // apalis asks the database whenever its task is woken, so queues in one task would wake each other for ever.
        let queues: JoinSet<_> = KINDS.into_iter().map(|(queue, run)| self.clone().run_queue(queue, run)).collect();
        tokio::join!(
            queues.join_all(),
            self.shared.stop.run_until_cancelled(self.keep_schedules()),
            self.shared.stop.run_until_cancelled(self.keep_delivering_alerts()),
            self.shared.stop.run_until_cancelled(self.keep_tidy())
        );
    }

    async fn run_queue(self: Arc<Self>, queue: Queue, run: Run) {
        while self.shared.stop.run_until_cancelled(self.shared.reachability.within_reach()).await.is_some() {
            let service = self.clone();
            let handler = move |task| service.clone().run_task(queue, run, task);
            tokio::select! {
                ended = self.store.work(queue, Places::in_all(queue), self.shared.stop.clone(), handler) => if let Err(cause) = ended {
                    tracing::warn!(%cause, queue = queue.name(), "the worker stopped, and will start again");
                },
                () = self.shared.reachability.lost() => {}
            }
            self.shared.stop.run_until_cancelled(sleep(RETRY_AFTER)).await;
        }
    }

    async fn keep_tidy(&self) {
        loop {
            let tidy = async {
                for workspace in self.all_workspaces().await? {
                    workspace.retrain_stale(Stale::All).await;
                    workspace.store.discard_abandoned_uploads().await?;
                }
                self.store.forget_finished_jobs().await?;
                self.store.forget_what_has_expired().await?;
                self.store.reclaim_space().await;
                Ok(())
            };
            if let Err(cause) = self.unless_cut_off(tidy).await {
                tracing::warn!(%cause, "the database could not be tidied");
            }
            sleep(TIDY_EVERY).await;
        }
    }
}
