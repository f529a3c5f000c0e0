//! Watching whether the database answers, so that nothing hangs on a cut connection.

use std::time::{Duration, Instant};

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::reachability::{PATIENCE, Reach};
use super::{Pool, Store};

const ASK_EVERY: Duration = Duration::from_millis(500);

impl Store {
    /// Runs for ever. It has a connection of its own, so that a busy pool is not taken for an outage.
    pub async fn watch_reachability(&self) {
        let Pool::Postgres(pool) = &self.readers else { return };
        let mut connection = None;
        loop {
            connection = timeout(PATIENCE, working(connection, &pool.connect_options())).await.ok().flatten();
            let is_lost = connection.is_none();
            if is_lost != self.reach.borrow().is_lost {
                self.reach.send_replace(Reach { is_lost, changed_at: Some(Instant::now()) });
                tracing::warn!("the database is {}", if is_lost { "out of reach" } else { "back" });
            }
            sleep(ASK_EVERY).await;
        }
    }

    pub fn reachability(&self) -> Reachability {
        Reachability(self.reach.clone())
    }
}

/// Tells whether the database is within reach, but cannot run queries.
pub struct Reachability(watch::Sender<Reach>);

impl Reachability {
    pub async fn lost(&self) {
        self.0.subscribe().wait_for(|reach| reach.is_lost).await.ok();
    }

    pub async fn within_reach(&self) {
        self.0.subscribe().wait_for(|reach| !reach.is_lost).await.ok();
    }
}

/// That connection, or a new one if it has been closed. One that is silent makes this wait, and so counts as an
/// outage even if a new one would work, as after a failover.
async fn working(connection: Option<PgConnection>, options: &PgConnectOptions) -> Option<PgConnection> {
    if let Some(mut connection) = connection
        && connection.ping().await.is_ok()
    {
        return Some(connection);
    }
    options.connect().await.ok()
}
