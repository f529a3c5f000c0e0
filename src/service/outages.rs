//! Not waiting for a database that is out of reach.

use super::{Service, Workspace};
use crate::error::{Error, Result};

impl Service {
    /// Whether the database answers.
    pub async fn ready(&self) -> Result<()> {
        self.unless_cut_off(async { self.store.ping().await.map_err(|cause| Error::unavailable(&cause)) }).await
    }

    pub async fn unless_cut_off<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.default_workspace.unless_cut_off(work).await
    }
}

impl Workspace {
    /// Gives the work up if the database is out of reach, or goes out of reach meanwhile.
    pub async fn unless_cut_off<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.shared.reachability.lost() => Err(Error::cut_off()),
            done = work => done,
        }
    }
}
