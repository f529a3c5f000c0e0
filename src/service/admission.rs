//! Letting large requests and new jobs in, as far as the limits allow.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::{Load, Permit, Service};
use crate::error::{Code, Result};
use crate::store::Queue;

impl Service {
    /// How long a client may keep the service waiting.
    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.limits.client_seconds.into())
    }

    /// Waits its turn, for a while.
    pub async fn permit_for(&self, load: Load) -> Result<Permit> {
        let (places, what) = match load {
            Load::File => (&self.gates.files, "files"),
            Load::Batch => (&self.gates.batches, "large batches"),
            Load::Webhook => (&self.gates.webhooks, "large webhooks"),
        };
        let place = timeout(self.patience(), places.clone().acquire_owned()).await.ok().and_then(|place| place.ok());
        place.map(Arc::new).ok_or_else(|| {
            let limit = self.limits.uploads;
            Code::Busy.because(format!(
                "the service is reading all the {what} that it may at once ({limit}); try again shortly"
            ))
        })
    }

    pub(super) async fn check_queue(&self, queue: Queue) -> Result<()> {
        let (waiting, name) = (self.store.pending_jobs(queue).await?.waiting, queue.name());
        if waiting < self.limits.queue_depth.into() {
            return Ok(());
        }
        Err(Code::Busy
            .because(format!("the {name} queue is full, with {waiting} waiting; try again later, or cancel some")))
    }
}
