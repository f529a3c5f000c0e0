//! The use cases: upload, train, estimate, evaluate, sync, keep forecasts and sign in. Nothing here knows HTTP or SQL.

mod choice;
mod connections;
mod datasets;
mod demo;
mod error;
mod estimates;
mod evaluations;
mod forecasts;
mod group_totals;
mod keys;
mod models;
mod names;
mod question;
mod recent;
mod serving;
mod sign_ins;
mod sync;
mod track_record;
mod versions;
mod worker;

pub use choice::Choice;
pub use connections::{ConnectionState, SyncJob, SyncOptions};
pub use datasets::{Reading, Revision};
pub use demo::DEMO;
pub use error::{Code, Error, Result};
pub use estimates::{Inquiry, MAX_BATCH, Together};
pub use forecasts::{KeptForecast, Subject};
pub use group_totals::{GroupSummary, GroupTotal};
pub use keys::{AdminKey, permit};
pub use models::Training;
pub use question::{Asked, Question, parameter};
pub use serving::{ModelName, Served};
pub use sign_ins::{Token, Viewer};
pub use sync::SyncReport;
pub use track_record::{Slicing, Standing};

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::store::Store;
use crate::trackers::Connection;

/// One running instance.
pub struct Service {
    store: Store,
    keys: keys::Keys,
    serving: serving::Serving,
    pools: worker::Pools,
    connections: Vec<Connection>,
    /// Tells those who wait that this instance has ended a job; they poll for other instances'.
    job_ended: watch::Sender<()>,
    stop: CancellationToken,
}

impl Service {
    /// Cancelling `stop` hands running jobs back to the queue, and ends all waiting.
    pub fn new(
        store: Store,
        admin_key: &AdminKey,
        connections: Vec<Connection>,
        stop: CancellationToken,
    ) -> Result<Arc<Self>> {
        connections
            .iter()
            .try_for_each(|connection| names::check(&connection.name).map_err(|error| error.at("a connection")))?;
        Ok(Arc::new(Self {
            store,
            keys: keys::Keys::new(admin_key),
            serving: serving::Serving::new(),
            pools: worker::Pools::new()?,
            connections,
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
