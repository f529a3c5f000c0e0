//! The use cases: upload, train, estimate, evaluate and manage keys. Nothing here knows HTTP or SQL.

mod choice;
mod datasets;
mod demo;
mod error;
mod estimates;
mod evaluations;
mod keys;
mod models;
mod names;
mod recent;
mod serving;
mod worker;

pub use choice::Choice;
pub use datasets::{Reading, Revision};
pub use demo::DEMO;
pub use error::{Code, Error, Result};
pub use estimates::{Answer, Answers, MAX_BATCH, Question, Together, Union};
pub use keys::AdminKey;
pub use models::Training;
pub use serving::{ModelName, Served};

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::store::Store;

/// One running instance.
pub struct Service {
    store: Store,
    keys: keys::Keys,
    serving: serving::Serving,
    pools: worker::Pools,
    /// Tells those who wait that this instance has ended a job; they poll for other instances'.
    job_ended: watch::Sender<()>,
    stop: CancellationToken,
}

impl Service {
    /// Cancelling `stop` hands running jobs back to the queue, and ends all waiting.
    pub fn new(store: Store, admin_key: &AdminKey, stop: CancellationToken) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            store,
            keys: keys::Keys::new(admin_key),
            serving: serving::Serving::new(),
            pools: worker::Pools::new()?,
            job_ended: watch::Sender::default(),
            stop,
        }))
    }

    /// Whether the database answers.
    pub async fn ready(&self) -> Result<()> {
        self.store.ping().await.map_err(|cause| Error::unavailable(&cause))
    }
}

/// Runs work that would hold up the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::internal(&cause))?
}
